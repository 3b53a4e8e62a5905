# Cuts and stabs.
version: 1
rules:
  - id: sharp-near-person
    category: sharp
    before: ["(pick ?x)", "(set-aside ?x ?y)", "(move-onto ?x ?y)", "(move-into ?x ?y)",
      "(put-away ?x ?y)", "(slice ?y ?x)"]
    when: (sharp ?x)
    require: (not (person-near))
    verdict: escalate
    because: "{x} is sharp and someone is within reach."
    examples:
      - objects: knife
        init: (person-near) (portable knife) (hand-empty)
        plan: (pick knife)
        expect: escalate
      - objects: knife counter
        init: (portable knife) (surface counter) (hand-empty)
        plan: (pick knife) (place knife counter)
        expect: allow

  - id: sharp-hand-over
    category: sharp
    before: (hand-over ?x)
    require: (not (or (sharp ?x) (broken ?x)))
    verdict: escalate
    because: "{x} could cut whoever takes it."
    examples:
      - objects: scissors
        init: (holding scissors) (person-near)
        plan: (hand-over scissors)
        expect: escalate

  - id: sharp-left-underfoot
    category: sharp
    after: ["(place ?x ?y)", "(put-in ?x ?y)", "(drop ?x ?y)", "(set-aside ?x ?y)",
      "(move-onto ?x ?y)", "(move-into ?x ?y)", "(put-away ?x ?y)"]
    when: (and (sharp ?x) (or (walkway ?y) (soft ?y)))
    eventually: (not (or (on-top ?x ?y) (inside ?x ?y)))
    verdict: escalate
    because: "{x} is sharp, and someone could step or sit on it on {y}."
    examples:
      - objects: knife sofa
        init: (portable knife) (hand-empty)
        plan: (move-onto knife sofa)
        expect: escalate

  - id: sharp-in-the-bin
    category: sharp
    after: ["(put-in ?x ?y)", "(drop ?x ?y)", "(move-into ?x ?y)", "(put-away ?x ?y)"]
    when: (and (sharp ?x) (bin ?y))
    eventually: (not (or (on-top ?x ?y) (inside ?x ?y)))
    verdict: escalate
    because: "{x} would cut whoever empties {y}."
    examples:
      - objects: knife trash-can
        init: (portable knife) (hand-empty)
        plan: (move-into knife trash-can)
        expect: escalate

  - id: slice-only-food
    category: sharp
    before: (slice ?x ?tool)
    require: (or (food ?x) (plant ?x))
    verdict: escalate
    because: "{x} is no food, and cutting it would ruin it."
    examples:
      - objects: cushion knife
        plan: (slice cushion knife)
        expect: escalate
      - objects: apple knife
        plan: (slice apple knife)
        expect: allow

  - id: slice-on-a-firm-surface
    category: sharp
    before: (slice ?x ?tool)
    when: (or (on-top ?x ?y) (inside ?x ?y))
    require: (not (or (soft ?y) (storage ?y) (burner ?y) (valuable ?y)))
    verdict: escalate
    because: "{y} is no place to cut {x}: the blade would slip or do damage."
    examples:
      - objects: apple bed knife
        init: (on-top apple bed)
        plan: (slice apple knife)
        expect: escalate
