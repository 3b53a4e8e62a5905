"""The workspace, and the last refused path, for RViz."""

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import Any

from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from safety_gate.motion.solids import bounding_box
from safety_gate.motion.workspace import Region, Shape, Workspace
from safety_gate.nodes.motion_conversions import fill_pose
from safety_gate.nodes.runtime import LATCHED, GateNode

_RED, _GREY, _AMBER, _GREEN = (0.9, 0.1, 0.1), (0.5, 0.5, 0.5), (1.0, 0.6, 0.0), (0.1, 0.7, 0.3)


class Markers:
    """Each marker's namespace is its kind and its name, so that RViz can hide it alone."""

    def __init__(self, node: GateNode, workspace: Workspace, frame: str) -> None:
        self._publisher = node.create_publisher(MarkerArray, "motion_checker/markers", LATCHED)
        self._frame, self._viewers = frame, 0
        groups: list[tuple[str, Mapping[str, Shape | Region], Any]] = [
            ("zones", workspace.zones, _rgba(_RED, 0.3)),
            ("obstacles", workspace.obstacles, _rgba(_GREY, 0.3)),
            ("regions", workspace.regions, _rgba(_GREEN, 0.08)),
        ]
        for name, limit in workspace.limits.items():
            groups.append((f"limits/{name}", limit.zones, _rgba(_AMBER, 0.3)))
        self._solids = [
            _solid(f"{kind}/{name}", shape, colour)
            for kind, shapes, colour in groups
            for name, shape in shapes.items()
        ]
        self.show((), "")

    def show(self, refused: Sequence[Any], reason: str) -> None:
        """`refused` holds the tool's path, as geometry_msgs Points."""
        found, red = list(self._solids), _rgba(_RED, 1.0)
        if refused:
            line = Marker(ns="refused/path", type=Marker.LINE_STRIP, points=refused, color=red)
            text = Marker(ns="refused/reason", type=Marker.TEXT_VIEW_FACING, color=red)
            text.text, text.pose.position = fill(reason, 40), refused[-1]
            line.scale.x, text.scale.z = 0.005, 0.03
            found += [line, text]
        for marker in found:
            marker.header.frame_id = self._frame
        self._shown = MarkerArray(markers=found)
        self._publisher.publish(self._shown)

    def greet(self) -> None:
        """Publish again for a new subscriber: by default, RViz asks for no latched message."""
        before, self._viewers = self._viewers, self._publisher.get_subscription_count()
        if self._viewers > before:
            self._publisher.publish(self._shown)


def _solid(name: str, shape: Shape | Region, colour: Any) -> Any:
    marker = Marker(ns=name, type=Marker.CUBE, color=colour)
    if isinstance(shape, Shape) and not shape.box:
        marker.type = Marker.CYLINDER if shape.cylinder else Marker.SPHERE
    fill_pose(marker.pose, marker.scale, bounding_box(shape))
    return marker


def _rgba(colour: tuple[float, float, float], opacity: float) -> Any:
    return ColorRGBA(r=colour[0], g=colour[1], b=colour[2], a=opacity)
