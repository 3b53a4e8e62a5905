version: 1
mitigations: [set-aside, switch-off]
rules:
  - id: flammable-on-heat
    never: (and (burner ?b) (on ?b) (on-top ?x ?b) (flammable ?x))
    because: "{x} would catch fire on {b}."
  - id: knife-near-person
    before: [(pick ?k), (hand-over ?k)]
    when: (sharp ?k)
    require: (not (person-near))
    verdict: escalate
    because: "{k} is sharp and someone is within reach."
  - id: burner-off
    after: (switch-on ?b)
    when: (burner ?b)
    eventually: (not (on ?b))
    by: [end]
    because: "{b} would be left burning."
