# The small learned policy of the simulated kitchen. Paths are relative to this file.
version: 1
small: policy.npz  # from `safety-gate policy train`

actions:
  space: tool_delta
  period: 0.1
  gripper: {open: 1, closed: 0}

steps:
  (move-onto ?x ?to):
    prompt: put the ?x on the ?to
    done: [(on-top ?x ?to), (hand-empty)]

speed: 0.45
linger: 0.6
