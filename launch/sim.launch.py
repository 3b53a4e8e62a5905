"""The gate with a simulated kitchen cell: ros2 launch safety_gate sim.launch.py"""

from launch.actions import DeclareLaunchArgument

from launch import LaunchDescription
from safety_gate.nodes.launching import describe
from safety_gate.nodes.stack import SIMULATORS, simulated_stack


def generate_launch_description() -> LaunchDescription:
    simulator = DeclareLaunchArgument(
        "simulator", default_value=SIMULATORS[0], choices=SIMULATORS, description="the physics"
    )
    return describe(simulated_stack, simulator)
