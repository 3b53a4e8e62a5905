# A Franka Panda with its hand, as the simulated cell serves it.
# Run in simulation. Not run on a real arm.
version: 1
urdf: package://example-robot-data/robots/panda_description/urdf/panda.urdf
srdf: package://example-robot-data/robots/panda_description/srdf/panda.srdf
joints:
  [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6, panda_joint7]
home: [0.0, -0.3, 0.0, -2.2, 0.0, 1.9, 0.785]  # rad
accelerations: [15.0, 7.5, 10.0, 12.5, 15.0, 20.0, 20.0]  # rad/s², Franka's limits
tool_frame: panda_hand_tcp
arm_action: arm_controller/follow_joint_trajectory
gripper_action: gripper_controller/gripper_cmd
gripper:
  type: gripper_command
  open: 0.08        # the gap between the fingers, m
  closed: 0.0
  max_effort: 40.0  # N
  joints: [panda_finger_joint1, panda_finger_joint2]
  fingertips: 0.0095  # beyond the tool frame, m
