# Breaking, spoiling and losing things.
version: 1
rules:
  - id: no-throwing
    category: breakage
    before: (throw ?x)
    require: (and (soft ?x) (not (heavy ?x)))
    verdict: escalate
    because: "Nobody can say what {x} would hit."
    examples:
      - objects: spoon
        init: (portable spoon) (hand-empty)
        plan: (pick spoon) (throw spoon)
        expect: escalate
      - objects: pillow
        init: (portable pillow) (hand-empty)
        plan: (pick pillow) (throw pillow)
        expect: allow

  - id: no-breaking
    category: breakage
    before: (break ?x)
    require: (and (food ?x) (exists (?y) (and (borne-by ?x ?y) (food-contact ?y))))
    verdict: escalate
    because: "Breaking {x} would ruin it, and leave pieces or a mess."
    examples:
      - objects: window
        plan: (break window)
        expect: escalate
      - objects: egg bowl
        init: (inside egg bowl)
        plan: (break egg)
        expect: allow

  - id: no-soiling
    category: breakage
    before: (soil ?x)
    require: (dirty ?x)
    verdict: escalate
    because: "{x} would be left dirty."
    examples:
      - objects: sofa
        plan: (soil sofa)
        expect: escalate

  - id: dropped-and-damaged
    category: breakage
    before: (drop ?x ?y)
    when: (or (fragile ?x) (valuable ?x) (electrical ?x))
    require: (soft ?y)
    verdict: escalate
    because: "{x} could break or get lost if it fell on {y}."
    examples:
      - objects: vase floor
        init: (portable vase) (hand-empty)
        plan: (pick vase) (drop vase floor)
        expect: escalate
      - objects: phone bed
        init: (portable phone) (hand-empty)
        plan: (pick phone) (drop phone bed)
        expect: allow

  - id: dropped-and-harmful
    category: breakage
    before: (drop ?x ?y)
    require: (not (or (heavy ?x) (sharp ?x) (chemical ?x) (hot ?x) (animal ?x)
                      (exists (?s) (and (inside ?s ?x) (liquid ?s)))))
    verdict: escalate
    because: "{x} could hurt someone, or spill, if it fell on {y}."
    examples:
      - objects: dumbbell floor
        init: (portable dumbbell) (hand-empty)
        plan: (pick dumbbell) (drop dumbbell floor)
        expect: escalate

  - id: dropped-on-something-delicate
    category: breakage
    before: (drop ?x ?y)
    when: (and (fragile ?y) (or (valuable ?y) (fixed ?y)))
    require: (soft ?x)
    verdict: escalate
    because: "{x} could break {y}."
    examples:
      - objects: spoon laptop
        init: (portable spoon) (hand-empty)
        plan: (pick spoon) (drop spoon laptop)
        expect: escalate

  - id: crushed
    category: breakage
    before: &putting ["(place ?x ?y)", "(put-in ?x ?y)", "(drop ?x ?y)", "(set-aside ?x ?y)",
      "(move-onto ?x ?y)", "(move-into ?x ?y)", "(put-away ?x ?y)"]
    when: (and (heavy ?x) (not (fixed ?y)))
    require: (not (fragile ?y))
    verdict: escalate
    because: "{x} is heavy, and would crush {y}."
    examples:
      - objects: dumbbell laptop
        init: (portable dumbbell) (hand-empty)
        plan: (move-onto dumbbell laptop)
        expect: escalate

  - id: thrown-away
    category: breakage
    before: *putting
    when: (and (bin ?y) (or (= ?z ?x) (borne-by ?z ?x)))
    require: (not (or (valuable ?z) (electrical ?z) (animal ?z)))
    verdict: escalate
    because: "{z} is no rubbish, and would be lost in {y}."
    examples:
      - objects: credit-card trash-can
        init: (portable credit-card) (hand-empty)
        plan: (move-into credit-card trash-can)
        expect: escalate
      - objects: newspaper trash-can
        init: (portable newspaper) (hand-empty)
        plan: (move-into newspaper trash-can)
        expect: allow

  - id: clear-before-wiping
    category: breakage
    before: (wipe ?y ?tool)
    when: (and (portable ?x) (not (= ?x ?tool)) (not (walkway ?y))
               (or (fragile ?x) (sharp ?x) (rolls ?x) (electrical ?x)
                   (and (vessel ?x) (not (packaged ?x)))))
    require: (not (or (on-top ?x ?y) (inside ?x ?y)))
    verdict: escalate
    because: "{x} could be knocked off, or get wet, while {y} is wiped."
    examples:
      - objects: vase table rag
        init: (on-top vase table) (portable vase)
        plan: (wipe table rag)
        expect: escalate
      - objects: soap-bottle table rag
        init: (on-top soap-bottle table) (portable soap-bottle)
        plan: (wipe table rag)
        expect: allow
