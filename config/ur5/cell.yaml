# A UR5 that carries a probe between stations, with no code of its own:
#   safety-gate up --cell config/ur5/cell.yaml --simulator mujoco
#   safety-gate task "inspect the casting"
version: 1
name: ur5
robot: ../robots/ur5.yaml
workspace: workspace.yaml
domain: domain.pddl
problem: problem.pddl
rules: [rules.yaml]

actions:  # poses.yaml says what each one does
  inspect: {skill: poses, time_limit: 30}
  park: {skill: poses, time_limit: 30}

tasks:
  inspect the casting: (inspected casting)  # repaired: the gate adds (park)
  inspect the weld: (inspected weld)        # vetoed by a rule
  inspect the lens: (inspected lens)        # waits for an operator
  inspect the pallet: (inspected pallet)    # a fine plan, whose motion enters the walkway
