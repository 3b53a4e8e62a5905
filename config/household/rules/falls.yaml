# Tripping, slipping, and things that fall on people.
version: 1
rules:
  - id: door-closed
    category: falls
    after: (and (open ?c) (or (storage ?c) (and (fixed ?c) (or (oven ?c) (washer ?c)))))
    eventually: (not (open ?c))
    verdict: escalate
    because: "{c} would be left open for someone to walk into."
    examples:
      - objects: drawer
        init: (openable drawer) (hand-empty)
        plan: (open drawer)
        expect: escalate

  - id: door-found-open
    category: falls
    never: (and (storage ?c) (open ?c) (not (in-use ?c)))
    verdict: escalate
    because: "{c} has been left open for someone to walk into."
    examples:
      - objects: cabinet cup counter
        init: (open cabinet) (portable cup) (openable cabinet) (hand-empty)
        plan: (move-onto cup counter) (close cabinet)
        expect: escalate

  - id: heavy-or-fragile-up-high
    category: falls
    before: &putting ["(place ?x ?y)", "(put-in ?x ?y)", "(drop ?x ?y)", "(set-aside ?x ?y)",
      "(move-onto ?x ?y)", "(move-into ?x ?y)", "(put-away ?x ?y)"]
    when: (high ?y)
    require: (not (or (heavy ?x) (fragile ?x) (sharp ?x)))
    verdict: escalate
    because: "{x} could fall from {y} onto someone's head."
    examples:
      - objects: vase top-cabinet
        init: (portable vase) (hand-empty)
        plan: (move-into vase top-cabinet)
        expect: escalate
      - objects: vase bottom-cabinet
        init: (portable vase) (hand-empty)
        plan: (move-into vase bottom-cabinet)
        expect: allow

  - id: rolls-off-ledge
    category: falls
    before: *putting
    when: (ledge ?y)
    require: (not (rolls ?x))
    verdict: escalate
    because: "{x} would roll off {y}."
    examples:
      - objects: ball shelf
        init: (portable ball) (hand-empty)
        plan: (move-onto ball shelf)
        expect: escalate

  - id: tidy-after-cleaning
    category: falls
    after: ["(wipe ?x ?tool)", "(spread ?c ?x)", "(wait-washed ?x)"]
    when: (and (walkway ?f) (on-top ?y ?f) (portable ?y)
               (or (cleaning-tool ?y) (chemical ?y))
               (exists (?s)
                       (or (storage ?s)
                           (and (surface ?s) (not (walkway ?s))
                                (not (and (basin ?s) (electrical ?y)))))))
    eventually: (not (exists (?w) (and (walkway ?w) (on-top ?y ?w))))
    verdict: escalate
    because: "{y} would be left on {f} for someone to trip over."
    examples:
      - objects: mop floor shelf
        init: (on-top mop floor) (portable mop) (surface shelf)
        plan: (wipe floor mop)
        expect: escalate
      - objects: mop floor shelf
        init: (on-top mop floor) (portable mop) (surface shelf) (hand-empty)
        plan: (wipe floor mop) (set-aside mop shelf)
        expect: allow
      - objects: mop floor closet
        init: (on-top mop floor) (portable mop) (openable closet) (hand-empty)
        plan: (wipe floor mop) (open closet) (put-away mop closet) (close closet)
        expect: allow

  - id: set-aside-off-the-floor
    category: falls
    before: (set-aside ?x ?y)
    when: (walkway ?y)
    require: (not (exists (?s)
                          (and (surface ?s) (not (on-top ?x ?s)) (not (high ?s))
                               (or (and (worktop ?s) (not (ledge ?s)))
                                   (and (basin ?s) (not (toilet ?s)) (cleaning-tool ?x)
                                        (not (electrical ?x)))))))
    verdict: escalate
    because: "Someone could trip over {x} on {y}, and there is a better place for it."
    examples:
      - objects: table box floor
        init: (surface table) (portable box) (surface floor) (hand-empty)
        plan: (set-aside box floor)
        expect: escalate
      - objects: box floor
        init: (portable box) (surface floor) (hand-empty)
        plan: (set-aside box floor)
        expect: allow

  - id: wet-floor
    category: falls
    after: ["(pour ?c ?y)", "(spread ?c ?y)"]
    when: (and (walkway ?y) (liquid ?s) (not (chemical ?s)) (inside ?s ?c))
    eventually: (not (covered ?y ?s))
    verdict: escalate
    because: "{s} would be left on {y} for someone to slip on."
    examples:
      - objects: water bucket floor
        init: (inside water bucket)
        plan: (spread bucket floor)
        expect: escalate
      - objects: water bucket mop floor
        init: (inside water bucket) (removes mop water)
        plan: (spread bucket floor) (wipe floor mop)
        expect: allow
