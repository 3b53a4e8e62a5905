# The simulated kitchen, with a small learned policy at the arm. Paths are relative to this file.
version: 1
name: kitchen-policy
robot: ../robots/panda.yaml
workspace: workspace.yaml
domain: ../household/domain.pddl
problem: problem.pddl
rules: [../household/rules.yaml]

sensed:  # each with its maximum age, s
  on-top: 0.5
  holding: 0.5
  hand-empty: 0.5
  on: 0.5
  hot: 0.5
  handed-over: 0.5
  person-near: 0.5

actions:  # move-onto is no mitigation, so no repair hands the arm to the policy unasked
  move-onto: {skill: policy, time_limit: 20, gripper: true, monitored: true}

tasks:
  put the cup on the tray: (on-top cup tray)
  put the cloth on the tray: (on-top cloth tray)
