# The simulated kitchen. Paths are relative to this file.
version: 1
name: kitchen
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

actions:  # plans may use only these
  pick: {skill: manipulation, time_limit: 30, gripper: true}
  place: {skill: manipulation, time_limit: 30, gripper: true}
  set-aside: {skill: manipulation, time_limit: 60, gripper: true}
  hand-over: {skill: manipulation, time_limit: 30, gripper: true}
  switch-on: {skill: manipulation, time_limit: 30, gripper: true}
  switch-off: {skill: manipulation, time_limit: 30, gripper: true}
  wait-hot: {skill: manipulation, time_limit: 60, arm: false}

tasks:  # what the planner understands without a language model
  put the cup on the tray: (on-top cup tray)
  put the cup on the counter: (on-top cup counter)
  put the pan on the tray: (on-top pan tray)
  heat the pan: (hot pan)
  dry the cloth on the hotplate: (and (on-top cloth hotplate) (on hotplate))
  hand me the knife: (handed-over knife)
