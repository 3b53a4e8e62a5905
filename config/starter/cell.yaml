# Paths are relative to this file.
version: 1
name: $name
robot: robot.yaml
workspace: workspace.yaml
domain: domain.pddl
problem: problem.pddl
rules: [rules.yaml]
sensed: {}  # what your sensors report on the topic facts, with its maximum age: {person-near: 0.5}
actions:    # plans may use only these
  move: {skill: poses, time_limit: 120}
tasks:      # what the planner understands without a language model
  go left: (at left)
  go home: (at home)
