"""The gate in front of your own robot: ros2 launch safety_gate gate.launch.py cell:=cell.yaml"""

from launch.actions import DeclareLaunchArgument

from launch import LaunchDescription
from safety_gate.nodes.launching import describe
from safety_gate.nodes.stack import gate_stack


def generate_launch_description() -> LaunchDescription:
    use_sim_time = DeclareLaunchArgument(
        "use_sim_time",
        default_value="false",
        choices=["true", "false", "True", "False"],
        description="facts are stamped with the time on /clock",
    )
    return describe(lambda options, sim: gate_stack(options, sim.lower() == "true"), use_sim_time)
