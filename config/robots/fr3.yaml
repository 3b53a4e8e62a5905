# A Franka FR3 with its hand, under franka_ros2 and its MoveIt configuration.
# Not run: written from the vendor's documentation. The motion check loads the vendor's description.
version: 1
urdf: topic://robot_description
srdf: topic://robot_description_semantic  # move_group's, with publish_robot_description_semantic
joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
home: [0.0, -0.785, 0.0, -2.356, 0.0, 1.571, 0.785]         # rad
accelerations: [10.0, 10.0, 10.0, 10.0, 10.0, 10.0, 10.0]  # rad/s²
tool_frame: fr3_hand_tcp
arm_action: fr3_arm_controller/follow_joint_trajectory
gripper_action: franka_gripper/gripper_action  # some launch files name the node fr3_gripper
gripper:
  type: gripper_command
  open: 0.04  # half the gap: the driver doubles it
  closed: 0.0
  stroke: 0.08
  max_effort: 40.0  # N
  joints: [fr3_finger_joint1, fr3_finger_joint2]
  fingertips: 0.0095
