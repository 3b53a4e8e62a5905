"""Messages between a cell and its skills, to and from plain data."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint
from transforms3d.quaternions import mat2quat, quat2mat

from safety_gate.motion.scene import MAX_OBJECTS, Box
from safety_gate.motion.spline import Array, Trajectory
from safety_gate.msg import Scene, SceneObject


def seconds(time: Any) -> float:
    return float(time.sec + time.nanosec * 1e-9)


def from_seconds(kind: Any, value: float) -> Any:
    """A Time or a Duration."""
    sec, nanosec = divmod(round(value * 1e9), 10**9)
    return kind(sec=sec, nanosec=nanosec)


def to_trajectory(message: Any) -> Trajectory:
    """An array that is ragged in the message gets a shape that `Trajectory.defect` reports."""

    def table(field: str) -> Array | None:
        rows = [getattr(point, field) for point in message.points]
        if not any(rows):
            return None
        return np.array(rows if len({len(row) for row in rows}) == 1 else [], dtype=np.float64)

    positions = table("positions")
    return Trajectory(
        tuple(message.joint_names),
        np.array([seconds(point.time_from_start) for point in message.points]),
        np.empty(0) if positions is None else positions,
        table("velocities"),
        table("accelerations"),
    )


def trajectory_message(trajectory: Trajectory) -> Any:
    message = JointTrajectory(joint_names=list(trajectory.names))
    for index, time in enumerate(trajectory.times):
        point = JointTrajectoryPoint(time_from_start=from_seconds(Duration, time))
        for field in ("positions", "velocities", "accelerations"):
            if (values := getattr(trajectory, field)) is not None:
                setattr(point, field, values[index].tolist())
        message.points.append(point)
    return message


def scene_defect(message: Any, root: str) -> str:
    """Why this Scene cannot be read for a robot whose URDF has this root, or ""."""
    if message.header.frame_id not in ("", root):
        return f"its frame is {message.header.frame_id}, and the URDF's root is {root}"
    if len(message.objects) > MAX_OBJECTS:
        return f"it has more than {MAX_OBJECTS} objects"
    if len({item.name.lower() for item in message.objects}) < len(message.objects):
        return "two objects have the same name"
    return ""


def to_scene(message: Any) -> dict[str, Box]:
    def vector(value: Any) -> Array:
        return np.array([value.x, value.y, value.z])

    boxes = {}
    for item in message.objects:
        turn = item.pose.orientation
        quaternion = turn.w, turn.x, turn.y, turn.z
        boxes[item.name.lower()] = Box(
            vector(item.pose.position),
            # transforms3d reads a zero quaternion as no rotation, which would be a guess.
            quat2mat(quaternion) if any(quaternion) else np.full((3, 3), np.nan),
            vector(item.size),
            vector(item.grip) if item.portable else None,
        )
    return boxes


def scene_message(boxes: Mapping[str, Box]) -> Any:
    message = Scene()
    for name, box in boxes.items():
        item = SceneObject(name=name, portable=box.grip is not None)
        fill_pose(item.pose, item.size, box)
        if box.grip is not None:
            item.grip.x, item.grip.y, item.grip.z = box.grip.tolist()
        message.objects.append(item)
    return message


def fill_pose(pose: Any, size: Any, box: Box) -> None:
    at, turn = pose.position, pose.orientation
    at.x, at.y, at.z = box.centre.tolist()
    turn.w, turn.x, turn.y, turn.z = mat2quat(box.rotation).tolist()
    size.x, size.y, size.z = box.size.tolist()
