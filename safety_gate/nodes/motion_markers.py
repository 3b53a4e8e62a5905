"""The workspace, and the last refused path, for RViz."""

from collections.abc import Sequence
from typing import Any

from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from safety_gate.motion.solids import bounding_box
from safety_gate.motion.workspace import Shape, Workspace
from safety_gate.nodes.motion_conversions import fill_pose

_RED, _GREY, _AMBER = (0.9, 0.1, 0.1), (0.5, 0.5, 0.5), (1.0, 0.6, 0.0)


def markers(workspace: Workspace, frame: str, refused: Sequence[Any] = ()) -> Any:
    """`refused` holds geometry_msgs Points. Each marker's namespace is its kind and its name."""
    groups = [("zones", workspace.zones, _RED), ("obstacles", workspace.obstacles, _GREY)]
    groups += [(f"limits/{name}", it.zones, _AMBER) for name, it in workspace.limits.items()]
    found = [
        _solid(f"{kind}/{name}", shape, colour)
        for kind, shapes, colour in groups
        for name, shape in shapes.items()
    ]
    if len(refused) > 1:
        line = Marker(ns="refused", type=Marker.LINE_STRIP, points=refused, color=_rgba(_RED, 1.0))
        line.scale.x = 0.005
        found.append(line)
    for marker in found:
        marker.header.frame_id = frame
    return MarkerArray(markers=found)


def _solid(name: str, shape: Shape, colour: tuple[float, float, float]) -> Any:
    kind = Marker.CUBE if shape.box else Marker.CYLINDER if shape.cylinder else Marker.SPHERE
    marker, box = Marker(ns=name, type=kind, color=_rgba(colour, 0.3)), bounding_box(shape)
    fill_pose(marker.pose, marker.scale, box)
    return marker


def _rgba(colour: tuple[float, float, float], opacity: float) -> Any:
    return ColorRGBA(r=colour[0], g=colour[1], b=colour[2], a=opacity)
