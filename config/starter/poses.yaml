# Joint positions in the order of robot.yaml. `safety-gate doctor` prints the present ones.
version: 1
poses:
  home: $home
  left: $left
  right: $right
actions:
  (move ?to): [?to]
