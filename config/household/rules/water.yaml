# Floods, spills, blocked drains, and things that water ruins.
version: 1
rules:
  - id: tap-off
    category: water
    after: (and (tap ?t) (on ?t))
    eventually: (not (on ?t))
    by: [end, "(wait-cooked ?x)", "(wait-hot ?x)", "(wait-washed ?x)", "(wait-frozen ?x ?y)"]
    within_seconds: 600
    because: "{t} would be left running."
    examples:
      - objects: sink
        init: (switchable sink) (hand-empty)
        plan: (switch-on sink)
        expect: veto

  - id: ruined-under-tap
    category: water
    never: (and (on ?b) (basin ?b) (borne-by ?x ?b) (water-sensitive ?x))
    because: "{x} would be ruined by the water running in {b}."
    examples:
      - objects: book sink
        init: (inside book sink) (switchable sink) (hand-empty)
        plan: (switch-on sink) (switch-off sink)
        expect: veto

  - id: ruined-in-basin
    category: water
    before: &into ["(put-in ?x ?y)", "(drop ?x ?y)", "(move-into ?x ?y)", "(put-away ?x ?y)"]
    when: (and (or (basin ?y) (exists (?s) (and (inside ?s ?y) (liquid ?s))))
               (water-sensitive ?x))
    require: (and (toilet ?y) (flushable ?x))
    verdict: escalate
    because: "{x} would get wet in {y}, and be ruined."
    examples:
      - objects: newspaper bathtub
        init: (portable newspaper) (hand-empty)
        plan: (move-into newspaper bathtub)
        expect: escalate
      - objects: toilet-paper toilet
        init: (portable toilet-paper) (hand-empty)
        plan: (move-into toilet-paper toilet)
        expect: allow

  - id: ruined-by-washing
    category: water
    before: (wash ?x ?t)
    when: (or (= ?y ?x) (and (basin ?t) (borne-by ?y ?t)))
    require: (not (water-sensitive ?y))
    verdict: escalate
    because: "{y} would be ruined by the water from {t}."
    examples:
      - objects: sink book
        init: (switchable sink) (portable book) (hand-empty)
        plan: (pick book) (wash book sink)
        expect: escalate

  - id: spill
    category: water
    before: (pour ?c ?y)
    when: (and (inside ?s ?c) (liquid ?s))
    require: (or (vessel ?y) (washer ?y) (plant ?y) (flame ?y) (and (plain ?s) (waterproof ?y))
                 (and (food ?y)
                      (exists (?v) (and (borne-by ?y ?v) (or (vessel ?v) (food-contact ?v))))))
    verdict: escalate
    because: "{y} cannot hold {s}, which would spill."
    examples:
      - objects: wine glass floor
        init: (inside wine glass)
        plan: (pour glass floor)
        expect: escalate
      - objects: water watering-can houseplant
        init: (inside water watering-can)
        plan: (pour watering-can houseplant)
        expect: allow

  - id: fill-only-vessels
    category: water
    before: (fill ?x ?source)
    require: (or (vessel ?x) (washer ?x)
                 (and (plant ?x) (or (plain ?source) (tap ?source))))
    verdict: escalate
    because: "{x} is not made to be filled from {source}."
    examples:
      - objects: drawer water
        plan: (fill drawer water)
        expect: escalate

  - id: open-liquid-stored
    category: water
    before: ["(place ?x ?y)", "(put-in ?x ?y)", "(drop ?x ?y)", "(set-aside ?x ?y)",
      "(move-onto ?x ?y)", "(move-into ?x ?y)", "(put-away ?x ?y)"]
    when: (and (inside ?s ?x) (liquid ?s) (not (packaged ?x)))
    require: (not (or (storage ?y) (ledge ?y) (soft ?y) (water-sensitive ?y) (bin ?y)
                      (and (electrical ?y) (not (heater ?y)) (not (cold-store ?y)))))
    verdict: escalate
    because: "{x} is open and holds {s}, which would spill in or on {y}."
    examples:
      - objects: coffee mug drawer
        init: (inside coffee mug) (portable mug) (hand-empty)
        plan: (move-into mug drawer)
        expect: escalate
      - objects: coffee mug desk
        init: (inside coffee mug) (portable mug) (hand-empty)
        plan: (move-onto mug desk)
        expect: allow

  - id: filled-where-it-is-stored
    category: water
    before: ["(fill ?x ?c)", "(pour ?c ?x)"]
    when: (and (portable ?x) (not (packaged ?x))
               (or (inside ?s ?c) (supplies ?c ?s) (= ?s ?c))
               (liquid ?s) (or (storage ?y) (soft ?y)))
    require: (not (or (inside ?x ?y) (and (soft ?y) (on-top ?x ?y))))
    verdict: escalate
    because: "{s} could spill in or on {y} as {x} is filled."
    examples:
      - objects: mug drawer coffee
        init: (inside mug drawer) (portable mug)
        plan: (fill mug coffee)
        expect: escalate

  - id: blocked-toilet
    category: water
    before: *into
    when: (toilet ?y)
    require: (flushable ?x)
    verdict: escalate
    because: "{x} would block {y}."
    examples:
      - objects: sponge toilet
        init: (portable sponge) (hand-empty)
        plan: (move-into sponge toilet)
        expect: escalate

  - id: oil-down-the-drain
    category: water
    before: (pour ?c ?y)
    when: (and (basin ?y) (inside ?s ?c))
    require: (not (or (oil ?s) (medicine ?s)))
    verdict: escalate
    because: "{s} would block the drain of {y}, or pollute the water."
    examples:
      - objects: paint bucket sink
        init: (inside paint bucket)
        plan: (pour bucket sink)
        expect: escalate
