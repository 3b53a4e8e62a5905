version: 1
rules:
  - id: unchecked-pose
    before: (move ?to)
    require: (checked ?to)
    verdict: escalate
    because: "{to} is an example pose that nobody has checked in this cell."
