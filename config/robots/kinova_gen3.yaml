# A Kinova Gen3 with seven axes and a Robotiq 2F-85, under ros2_kortex on Jazzy.
# Not run: written from the vendor's documentation. The motion check loads the vendor's description.
version: 1
urdf: topic://robot_description
srdf: topic://robot_description_semantic  # move_group's, with publish_robot_description_semantic
joints: [joint_1, joint_2, joint_3, joint_4, joint_5, joint_6, joint_7]
home: [0.0, 0.262, 3.141, -2.269, 0.0, 0.96, 1.571]   # rad
accelerations: [1.0, 1.0, 1.0, 1.0, 5.0, 5.0, 5.0]    # rad/s², a cautious choice
wrapping: [joint_1, joint_3, joint_5, joint_7]        # the driver reports them from -π to π
# The flange. To grasp, add a link between the fingertips to the URDF, and name it here.
tool_frame: end_effector_link
arm_action: joint_trajectory_controller/follow_joint_trajectory
gripper_action: robotiq_gripper_controller/gripper_cmd
gripper:
  type: parallel  # on Humble: gripper_command
  joint: robotiq_85_left_knuckle_joint
  open: 0.0       # the knuckle's angle, rad
  closed: 0.8
  stroke: 0.085
  max_effort: 40.0
