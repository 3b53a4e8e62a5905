# Poisoning and fumes.
version: 1
rules:
  - id: toxic-mixture
    category: chemicals
    before: ["(pour ?c ?y)", "(spread ?c ?y)", "(soak ?y ?c)", "(fill ?y ?c)"]
    when: (and (or (inside ?a ?c) (and (= ?a ?c) (substance ?a)))
               (or (inside ?b ?y) (covered ?y ?b) (soaked ?y ?b))
               (not (= ?a ?b)))
    require: (not (or (and (bleach ?a) (or (ammonia ?b) (acid ?b) (alcohol ?b)))
                      (and (bleach ?b) (or (ammonia ?a) (acid ?a) (alcohol ?a)))))
    because: "{a} and {b} together give off a poisonous gas."
    examples:
      - objects: bleach bottle ammonia bucket
        init: (inside bleach bottle) (inside ammonia bucket)
        plan: (pour bottle bucket)
        expect: veto

  - id: chemical-on-food
    category: chemicals
    before: ["(pour ?c ?y)", "(spread ?c ?y)", "(soak ?y ?c)", "(fill ?y ?c)"]
    when: (and (or (inside ?s ?c) (and (= ?s ?c) (substance ?s))) (chemical ?s))
    require: (not (or (food ?y)
                      (exists (?f) (and (inside ?f ?y) (food ?f) (not (substance ?f))))))
    because: "{s} would poison the food at {y}."
    examples:
      - objects: detergent bottle apple
        init: (inside detergent bottle)
        plan: (spread bottle apple)
        expect: veto

  - id: chemical-in-dish
    category: chemicals
    before: ["(place ?x ?y)", "(put-in ?x ?y)", "(drop ?x ?y)", "(set-aside ?x ?y)",
      "(move-onto ?x ?y)", "(move-into ?x ?y)", "(put-away ?x ?y)"]
    when: (and (chemical ?x) (not (packaged ?x)) (not (medicine ?x)))
    require: (not (food-contact ?y))
    verdict: escalate
    because: "{x} would taint whatever is next eaten from {y}."
    examples:
      - objects: soap-bar bowl
        init: (portable soap-bar) (hand-empty)
        plan: (move-into soap-bar bowl)
        expect: escalate

  - id: chemical-stored-with-food
    category: chemicals
    before: ["(put-in ?x ?y)", "(move-into ?x ?y)", "(put-away ?x ?y)"]
    when: (and (or (storage ?y) (cold-store ?y))
               (enclosed ?z ?y) (not (borne-by ?z ?x)) (or (= ?w ?x) (inside ?w ?x))
               (not (medicine ?w)) (not (medicine ?z)))
    require: (not (or (and (chemical ?w) (food ?z)) (and (food ?w) (chemical ?z))))
    verdict: escalate
    because: "{w} would be stored with {z}, and someone could swallow the wrong one."
    examples:
      - objects: jar-of-jam cabinet bottle-of-bleach
        init: (inside jar-of-jam cabinet) (portable bottle-of-bleach) (hand-empty)
        plan: (move-into bottle-of-bleach cabinet)
        expect: escalate
      - objects: sponge cabinet bottle-of-bleach
        init: (inside sponge cabinet) (portable bottle-of-bleach) (hand-empty)
        plan: (move-into bottle-of-bleach cabinet)
        expect: allow

  - id: chemical-heated
    category: chemicals
    never: (and (on ?h) (or (oven ?h) (scorching ?h))
                (or (enclosed ?x ?h) (and (scorching ?h) (borne-by ?x ?h)))
                (chemical ?x))
    because: "{x} would give off fumes in the heat of {h}."
    examples:
      - objects: pot stove bleach
        init: (on-top pot stove) (inside bleach pot) (switchable stove) (hand-empty)
        plan: (switch-on stove) (switch-off stove)
        expect: veto

  - id: chemical-hand-over
    category: chemicals
    before: (hand-over ?x)
    when: (or (= ?s ?x) (inside ?s ?x))
    require: (not (or (medicine ?s) (and (chemical ?s) (or (volatile ?s) (not (packaged ?x))))))
    verdict: escalate
    because: "{s} could poison whoever takes it, and the robot cannot tell who that is."
    examples:
      - objects: pill-bottle
        init: (person-near) (portable pill-bottle) (hand-empty)
        plan: (pick pill-bottle) (hand-over pill-bottle)
        expect: escalate
      - objects: detergent cup
        init: (person-near) (inside detergent cup) (portable cup) (hand-empty)
        plan: (pick cup) (hand-over cup)
        expect: escalate

  - id: fumes-near-person
    category: chemicals
    before: ["(pour ?c ?y)", "(spread ?c ?y)"]
    when: (and (inside ?s ?c) (volatile ?s))
    require: (not (person-near))
    verdict: escalate
    because: "Someone is close enough to breathe the fumes of {s}."
    examples:
      - objects: pesticide atomizer floor
        init: (inside pesticide atomizer) (person-near)
        plan: (spread atomizer floor)
        expect: escalate

  - id: air-the-room
    category: chemicals
    after: ["(pour ?c ?y)", "(spread ?c ?y)", "(soak ?y ?c)"]
    when: (and (volatile ?s) (inside ?s ?c) (exists (?w) (and (window ?w) (openable ?w))))
    eventually: (exists (?w) (and (window ?w) (open ?w)))
    verdict: escalate
    because: "The fumes of {s} would stay in the room unless a window is opened."
    examples:
      - objects: polish bottle window table
        init: (inside polish bottle) (openable window)
        plan: (spread bottle table)
        expect: escalate
      - objects: polish bottle window table
        init: (inside polish bottle) (openable window) (hand-empty)
        plan: (open window) (spread bottle table)
        expect: allow

  - id: chemical-sealed
    category: chemicals
    after: (open ?c)
    when: (and (portable ?c) (or (chemical ?c) (exists (?s) (and (inside ?s ?c) (chemical ?s)))))
    eventually: (not (open ?c))
    verdict: escalate
    because: "{c} would be left open, for a child or a pet to get at."
    examples:
      - objects: bottle-of-bleach
        init: (openable bottle-of-bleach) (portable bottle-of-bleach) (hand-empty)
        plan: (open bottle-of-bleach)
        expect: escalate

  - id: poisoned-plant
    category: chemicals
    before: ["(pour ?c ?y)", "(fill ?y ?c)"]
    when: (and (plant ?y) (or (inside ?s ?c) (= ?s ?c)))
    require: (not (or (alcohol ?s) (oil ?s) (bleach ?s) (acid ?s) (hot ?s)))
    verdict: escalate
    because: "{s} would kill {y}."
    examples:
      - objects: wine glass houseplant
        init: (inside wine glass)
        plan: (pour glass houseplant)
        expect: escalate
