# A Universal Robots UR5 without a gripper, as the simulated cell serves it.
# Run in simulation. Not run on a real arm: for one, start from ur.yaml.
version: 1
urdf: package://example-robot-data/robots/ur_description/urdf/ur5_robot.urdf
srdf: package://example-robot-data/robots/ur_description/srdf/ur5.srdf
joints:
  [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint, wrist_3_joint]
home: [0.0, -1.571, 1.571, -1.571, -1.571, 0.0]  # rad
accelerations: [5.0, 5.0, 5.0, 5.0, 5.0, 5.0]    # rad/s²
tool_frame: tool0
arm_action: arm_controller/follow_joint_trajectory
