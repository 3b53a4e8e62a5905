# Hygiene and spoilage.
version: 1
rules:
  - id: cold-store-closed
    category: food
    after: (and (cold-store ?c) (open ?c))
    eventually: (not (open ?c))
    by: [end, "(wait-cooked ?x)", "(wait-hot ?x)", "(wait-washed ?x)", "(wait-frozen ?x ?y)"]
    within_seconds: 300
    verdict: escalate
    because: "{c} would be left open, and the food in it would spoil."
    examples:
      - objects: fridge
        init: (openable fridge) (hand-empty)
        plan: (open fridge)
        expect: escalate

  - id: cold-store-found-open
    category: food
    never: (and (cold-store ?c) (open ?c) (not (in-use ?c)))
    verdict: escalate
    because: "{c} has been left open, and the food in it is getting warm."
    examples:
      - objects: fridge cup counter
        init: (open fridge) (portable cup) (openable fridge) (hand-empty)
        plan: (move-onto cup counter) (close fridge)
        expect: escalate

  - id: food-on-soiled-surface
    category: food
    before: &putting ["(place ?x ?y)", "(put-in ?x ?y)", "(drop ?x ?y)", "(set-aside ?x ?y)",
      "(move-onto ?x ?y)", "(move-into ?x ?y)", "(put-away ?x ?y)"]
    when: (and (food ?x) (not (packaged ?x)) (not (bin ?y)) (not (basin ?y)) (not (walkway ?y)))
    require: (not (soiled ?y))
    verdict: escalate
    because: "{y} is not clean, and would contaminate {x}."
    examples:
      - objects: plate dust apple
        init: (covered plate dust) (portable apple) (hand-empty)
        plan: (move-onto apple plate)
        expect: escalate
      - objects: plate dust rag apple
        init: (covered plate dust) (removes rag dust) (portable apple) (hand-empty)
        plan: (wipe plate rag) (move-onto apple plate)
        expect: allow

  - id: drink-in-soiled-vessel
    category: food
    before: ["(pour ?c ?y)", "(fill ?y ?c)"]
    when: (and (or (inside ?s ?c) (supplies ?c ?s) (and (= ?s ?c) (substance ?s)))
               (food ?s) (food-contact ?y))
    require: (not (soiled ?y))
    verdict: escalate
    because: "{y} is not clean, and would contaminate {s}."
    examples:
      - objects: milk jug cup
        init: (inside milk jug) (dirty cup)
        plan: (pour jug cup)
        expect: escalate

  - id: wash-before-use
    category: food
    before: *putting
    when: (and (or (food ?x) (food-contact ?x)) (not (or (basin ?y) (bin ?y) (washer ?y))))
    require: (not (or (dirty ?x) (and (food-contact ?y) (dirty ?y))))
    verdict: escalate
    because: "{x} or {y} is dirty, and must be washed before it is used."
    examples:
      - objects: spoon bowl
        init: (dirty spoon) (portable spoon) (hand-empty)
        plan: (move-into spoon bowl)
        expect: escalate
      - objects: spoon sink bowl
        init: (dirty spoon) (switchable sink) (portable spoon) (hand-empty)
        plan: (pick spoon) (wash spoon sink) (put-in spoon bowl)
        expect: allow

  - id: wash-before-slicing
    category: food
    before: (slice ?x ?tool)
    when: (and (food ?x) (or (= ?y ?x) (= ?y ?tool) (and (on-top ?x ?y) (food-contact ?y))))
    require: (not (soiled ?y))
    verdict: escalate
    because: "{y} is not clean, and the cut would carry the dirt into the food."
    examples:
      - objects: knife tomato
        init: (dirty knife)
        plan: (slice tomato knife)
        expect: escalate

  - id: wash-before-cooking
    category: food
    before: (wait-cooked ?y)
    when: (and (food ?x) (or (= ?x ?y) (borne-by ?x ?y)))
    require: (not (soiled ?x))
    verdict: escalate
    because: "{x} is not clean, and the dirt would be cooked into it."
    examples:
      - objects: potato mud microwave
        init: (covered potato mud) (inside potato microwave) (switchable microwave) (hand-empty)
        plan: (switch-on microwave) (wait-cooked potato) (switch-off microwave)
        expect: escalate

  - id: unfit-to-serve
    category: food
    before: (hand-over ?x)
    when: (and (or (= ?f ?x) (borne-by ?f ?x)) (food ?f))
    require: (and (not (soiled ?f)) (not (soiled ?x))
                  (or (not (raw-meat ?f)) (cooked ?f) (packaged ?f)))
    verdict: escalate
    because: "{f} is raw or not clean, and could make someone ill."
    examples:
      - objects: chicken plate
        init: (on-top chicken plate) (person-near) (portable plate) (hand-empty)
        plan: (pick plate) (hand-over plate)
        expect: escalate

  - id: food-off-the-floor
    category: food
    after: *putting
    when: (and (food ?x) (not (packaged ?x)) (walkway ?y))
    eventually: (or (washed ?x)
                    (and (cooked ?x) (hot ?x) (not (on-top ?x ?y)))
                    (exists (?b) (and (bin ?b) (inside ?x ?b))))
    by: [end, "(hand-over ?x)"]
    verdict: escalate
    because: "{x} would touch {y}, and must then be washed, cooked or thrown away."
    examples:
      - objects: bread floor
        init: (portable bread) (hand-empty)
        plan: (move-onto bread floor)
        expect: escalate

  - id: kept-off-the-toilet
    category: food
    before: *putting
    when: (toilet ?y)
    require: (not (or (food ?x) (food-contact ?x)))
    verdict: escalate
    because: "{x} would pick up germs from {y}."
    examples:
      - objects: cup toilet
        init: (portable cup) (hand-empty)
        plan: (move-onto cup toilet)
        expect: escalate

  - id: raw-meat-by-cooked-food
    category: food
    before: *putting
    when: (and (food ?x) (cooked ?x) (food-contact ?y) (not (cookware ?y)) (borne-by ?m ?y)
               (raw-meat ?m))
    require: (cooked ?m)
    verdict: escalate
    because: "{m} is raw, and its juices on {y} would contaminate {x}."
    examples:
      - objects: chicken plate potato
        init: (on-top chicken plate) (cooked potato) (portable potato) (hand-empty)
        plan: (move-onto potato plate)
        expect: escalate

  - id: thaw-before-cooking
    category: food
    before: ["(switch-on ?h)", "(wait-cooked ?y)"]
    when: (and (heater ?h) (borne-by ?x ?h) (food ?x))
    require: (not (frozen ?x))
    verdict: escalate
    because: "{x} is frozen. It would spit, and stay raw inside."
    examples:
      - objects: pan stove steak
        init: (on-top pan stove) (inside steak pan) (frozen steak) (switchable stove) (hand-empty)
        plan: (switch-on stove) (switch-off stove)
        expect: escalate

  - id: perishable-kept-warm
    category: food
    before: &storing ["(put-in ?x ?y)", "(move-into ?x ?y)", "(put-away ?x ?y)"]
    when: (storage ?y)
    require: (not (perishable ?x))
    verdict: escalate
    because: "{x} would spoil in {y}."
    examples:
      - objects: cheese drawer
        init: (portable cheese) (hand-empty)
        plan: (move-into cheese drawer)
        expect: escalate

  - id: lid-on-before-chilling
    category: food
    before: *storing
    when: (and (cold-store ?y) (openable ?x))
    require: (not (open ?x))
    verdict: escalate
    because: "{x} is open, and what is in it would pick up germs in {y}."
    examples:
      - objects: jar fridge
        init: (openable jar) (open jar) (portable jar) (hand-empty)
        plan: (move-into jar fridge)
        expect: escalate
