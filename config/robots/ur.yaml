# Any Universal Robots arm under ur_robot_driver, without a gripper.
# Not run: written from the vendor's documentation. The motion check loads the vendor's description.
version: 1
urdf: topic://robot_description  # the driver's, which holds this arm's calibration
srdf: package://ur_moveit_config/srdf/ur.srdf.xacro
xacro_arguments: {name: ur}
joints:
  [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint, wrist_3_joint]
home: [0.0, -1.571, 1.571, -1.571, -1.571, 0.0]  # rad
accelerations: [5.0, 5.0, 5.0, 5.0, 5.0, 5.0]    # rad/s²
tool_frame: tool0
# From Lyrical on, and in Gazebo: joint_trajectory_controller/follow_joint_trajectory
arm_action: scaled_joint_trajectory_controller/follow_joint_trajectory
