# A cell with every kind of rule, for the arbiter's tests.
version: 1
name: pantry
robot: ../../../config/robots/panda.yaml
workspace: workspace.yaml
domain: domain.pddl
problem: problem.pddl
rules: [rules.yaml]
sensed: {holding: 0.5, on: 0.5, open: 0.5, person-near: 0.5}
actions:
  pick: {skill: hand, time_limit: 30, gripper: true}
  drop: {skill: hand, time_limit: 30, gripper: true}
  serve: {skill: hand, time_limit: 30}
  soil: {skill: hand, time_limit: 120}
  wash: {skill: hand, time_limit: 30, arm: false}
  switch-on: {skill: hand, time_limit: 30}
  switch-off: {skill: hand, time_limit: 30}
  close: {skill: hand, time_limit: 30}
  fetch: {skill: policy, time_limit: 30, gripper: true, monitored: true}
