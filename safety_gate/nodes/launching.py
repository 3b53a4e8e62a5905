"""The stack as a description for `ros2 launch`."""

from collections.abc import Callable, Mapping
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from launch import LaunchDescription
from safety_gate.nodes.stack import OPTIONS, Process


def describe(
    stack: Callable[[Mapping[str, str], str], list[Process]], choice: DeclareLaunchArgument
) -> LaunchDescription:
    """`stack` gets the common options, and the value of the one argument that is its own."""

    def nodes(context: Any) -> list[Node]:
        given = context.launch_configurations
        return [
            Node(
                package="safety_gate",
                executable=process.executable,
                ros_arguments=list(process.ros_arguments),
                additional_env=dict(process.environment),
                output="screen",
                # The gate's other nodes stay, to stop the arm and say why. Shadow mode's would
                # only be in a real gate's way.
                on_exit=Shutdown() if process.executable == "shadow" else None,
            )
            for process in stack({name: given[name] for name in OPTIONS}, given[choice.name])
        ]

    arguments = [
        DeclareLaunchArgument(name, default_value="", description=description)
        for name, description in OPTIONS.items()
    ]
    return LaunchDescription([*arguments, choice, OpaqueFunction(function=nodes)])
