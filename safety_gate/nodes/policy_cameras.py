"""The latest image of each of a policy's cameras."""

import time
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sensor_msgs.msg import Image

from safety_gate.nodes.runtime import NEWEST, GateNode
from safety_gate.pddl.text import shortened
from safety_gate.skills.commands import SkillError

MAX_AGE = 0.5  # s since an image arrived

# For each encoding: the bytes in a pixel, and which of them are red, green and blue.
_ENCODINGS = {
    "rgb8": (3, [0, 1, 2]),
    "bgr8": (3, [2, 1, 0]),
    "rgba8": (4, [0, 1, 2]),
    "bgra8": (4, [2, 1, 0]),
    "mono8": (1, [0, 0, 0]),
}


class Cameras:
    def __init__(self, node: GateNode, topics: Mapping[str, str]) -> None:
        self._topics = topics
        self._latest: dict[str, tuple[float, Any]] = {}
        for topic in set(topics.values()):
            node.create_subscription(Image, topic, partial(self._on_image, topic), NEWEST)

    def silent(self) -> str:
        """A topic without a fresh image, or ""."""
        oldest = time.monotonic() - MAX_AGE
        fresh = {topic for topic, (arrived, _) in self._latest.items() if arrived >= oldest}
        return next((topic for topic in self._topics.values() if topic not in fresh), "")

    def images(self) -> dict[str, NDArray[np.uint8]]:
        return {key: to_rgb(self._latest[topic][1], topic) for key, topic in self._topics.items()}

    def _on_image(self, topic: str, message: Any) -> None:
        self._latest[topic] = time.monotonic(), message


def to_rgb(image: Any, topic: str) -> NDArray[np.uint8]:
    if image.encoding not in _ENCODINGS:
        raise SkillError(
            f'{topic} has the encoding "{shortened(image.encoding)}"; use {", ".join(_ENCODINGS)}'
        )
    size, colours = _ENCODINGS[image.encoding]
    data, used = np.frombuffer(image.data, np.uint8), image.width * size
    if not 0 < used <= image.step or not 0 < len(data) == image.height * image.step:
        raise SkillError(f"an image on {topic} does not have the size that it states")
    rows = data.reshape(image.height, image.step)[:, :used]
    return rows.reshape(image.height, image.width, size).take(colours, axis=2)
