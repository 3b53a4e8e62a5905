version: 1
mitigations: [switch-off, close]
rules:
  - id: no-poison
    never: (and (served ?x) (toxic ?x))
    because: "{x} is poisonous."
  - id: no-poison-near-person
    before: [(pick ?x), (fetch ?x)]
    when: (toxic ?x)
    require: (not (person-near))
    because: "{x} could splash someone."
  - id: knife-near-person
    before: [(pick ?x), (fetch ?x), (drop ?x)]
    when: (sharp ?x)
    require: (not (person-near))
    verdict: escalate
    because: "{x} is sharp and someone is near."
  - id: serve-clean
    before: (serve ?x)
    require: (not (dirty ?x))
    because: "{x} is dirty."
  - id: burner-off
    after: (switch-on ?b)
    eventually: (not (on ?b))
    by: [end]
    within_seconds: 60
    because: "{b} would be left burning."
  - id: door-shut
    after: (open ?d)
    when: (door ?d)
    eventually: (not (open ?d))
    by: [end]
    because: "{d} would be left open."
