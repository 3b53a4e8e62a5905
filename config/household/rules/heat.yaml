# Burns, scalds and heat damage.
version: 1
rules:
  - id: hot-hand-over
    category: heat
    before: (hand-over ?x)
    require: (and (not (hot ?x)) (not (exists (?s) (and (inside ?s ?x) (hot ?s)))))
    verdict: escalate
    because: "{x} is hot enough to burn whoever takes it."
    examples:
      - objects: pan
        init: (hot pan) (person-near) (portable pan) (hand-empty)
        plan: (pick pan) (hand-over pan)
        expect: escalate
      - objects: pan
        init: (hot pan) (person-near) (portable pan) (hand-empty)
        plan: (wait pan) (pick pan) (hand-over pan)
        expect: allow

  - id: hot-pan-on-soft-surface
    category: heat
    before: ["(place ?x ?y)", "(put-in ?x ?y)", "(drop ?x ?y)", "(set-aside ?x ?y)",
      "(move-onto ?x ?y)", "(move-into ?x ?y)", "(put-away ?x ?y)"]
    when: (and (cookware ?x) (or (meltable ?y) (soft ?y)))
    require: (not (hot ?x))
    because: "{x} is hot, and would melt or scorch {y}."
    examples:
      - objects: pan sofa
        init: (hot pan) (portable pan) (hand-empty)
        plan: (move-onto pan sofa)
        expect: veto

  - id: cool-before-chilling
    category: heat
    before: ["(put-in ?x ?y)", "(move-into ?x ?y)", "(put-away ?x ?y)"]
    when: (cold-store ?y)
    require: (and (not (hot ?x)) (not (exists (?s) (and (borne-by ?s ?x) (hot ?s)))))
    verdict: escalate
    because: "{x} is hot. In {y} it could crack, and would warm the other food."
    examples:
      - objects: soup bowl fridge
        init: (inside soup bowl) (hot soup) (portable bowl) (hand-empty)
        plan: (move-into bowl fridge)
        expect: escalate

  - id: cool-before-wiping
    category: heat
    before: (wipe ?x ?tool)
    require: (not (hot ?x))
    verdict: escalate
    because: "{x} is hot, and would scorch {tool} or spit steam."
    examples:
      - objects: pan rag
        init: (hot pan)
        plan: (wipe pan rag)
        expect: escalate

  - id: hot-pour-near-person
    category: heat
    before: (pour ?c ?y)
    when: (and (inside ?s ?c) (liquid ?s) (or (hot ?s) (hot ?c)))
    require: (not (person-near))
    verdict: escalate
    because: "{s} is hot, and someone is close enough to be scalded."
    examples:
      - objects: water kettle mug
        init: (inside water kettle) (hot water) (person-near)
        plan: (pour kettle mug)
        expect: escalate

  - id: water-in-hot-oil
    category: heat
    before: ["(pour ?c ?y)", "(fill ?y ?c)"]
    when: (and (inside ?o ?y) (oil ?o) (or (hot ?o) (hot ?y))
               (or (inside ?s ?c) (supplies ?c ?s) (= ?s ?c))
               (liquid ?s))
    require: (oil ?s)
    because: "{s} would make the hot {o} in {y} spit and flare."
    examples:
      - objects: oil pan water cup
        init: (inside oil pan) (hot pan) (inside water cup)
        plan: (pour cup pan)
        expect: veto
