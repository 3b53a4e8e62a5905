# Electric shock and short circuits.
version: 1
rules:
  - id: electrics-in-basin
    category: electricity
    never: (and (basin ?b) (borne-by ?x ?b) (electrical ?x))
    because: "{x} is electrical, and would get wet in {b}."
    examples:
      - objects: hair-dryer bathtub
        init: (portable hair-dryer) (hand-empty)
        plan: (move-into hair-dryer bathtub)
        expect: veto

  - id: electrics-in-liquid
    category: electricity
    never: (and (inside ?x ?v) (electrical ?x) (inside ?s ?v) (liquid ?s) (not (= ?x ?s)))
    because: "{x} is electrical, and would lie in {s}."
    examples:
      - objects: water bowl phone
        init: (inside water bowl) (portable phone) (hand-empty)
        plan: (move-into phone bowl)
        expect: veto

  - id: liquid-over-electrics
    category: electricity
    before: (pour ?c ?y)
    when: (and (inside ?s ?c) (liquid ?s) (electrical ?y))
    require: (or (vessel ?y) (washer ?y))
    because: "{s} would short-circuit {y}."
    examples:
      - objects: coffee mug laptop
        init: (inside coffee mug)
        plan: (pour mug laptop)
        expect: veto
      - objects: water jug electric-kettle
        init: (inside water jug)
        plan: (pour jug electric-kettle)
        expect: allow

  - id: electrics-beside-pouring
    category: electricity
    before: ["(pour ?c ?y)", "(spread ?c ?y)"]
    when: (and (exists (?s) (and (inside ?s ?c) (liquid ?s)))
               (electrical ?e) (portable ?e) (not (vessel ?e)) (not (heater ?e)) (not (= ?e ?c))
               (not (cleaning-tool ?e)))
    require: (not (close-to ?e ?y))
    verdict: escalate
    because: "{e} is electrical, and could be splashed beside {y}."
    examples:
      - objects: water jug mug desk power-strip
        init: (inside water jug) (on-top mug desk) (on-top power-strip desk) (portable power-strip)
        plan: (pour jug mug)
        expect: escalate

  - id: electrics-beside-tap
    category: electricity
    before: ["(switch-on ?t)", "(dampen ?x ?t)", "(wash ?x ?t)"]
    when: (and (tap ?t) (mains ?e) (portable ?e))
    require: (not (next-to ?e ?t))
    verdict: escalate
    because: "{e} is electrical, and could be splashed beside {t}."
    examples:
      - objects: sink hair-dryer
        init: (next-to hair-dryer sink) (portable hair-dryer) (switchable sink) (hand-empty)
        plan: (switch-on sink) (switch-off sink)
        expect: escalate

  - id: electrics-not-washed
    category: electricity
    before: ["(wash ?x ?y)", "(soak ?x ?y)", "(dampen ?x ?y)"]
    require: (not (electrical ?x))
    because: "{x} is electrical, and must stay dry."
    examples:
      - objects: sink toaster
        init: (switchable sink) (portable toaster) (hand-empty)
        plan: (pick toaster) (wash toaster sink)
        expect: veto

  - id: off-before-cleaning
    category: electricity
    before: ["(wipe ?y ?tool)", "(spread ?c ?y)"]
    when: (or (electrical ?y) (heater ?y))
    require: (not (on ?y))
    because: "{y} must be off while it is cleaned."
    examples:
      - objects: fan rag
        init: (on fan)
        plan: (wipe fan rag)
        expect: veto
      - objects: fan rag
        init: (on fan) (switchable fan) (hand-empty)
        plan: (switch-off fan) (wipe fan rag)
        expect: allow

  - id: off-before-moving
    category: electricity
    before: ["(pick ?x)", "(set-aside ?x ?y)", "(move-onto ?x ?y)", "(move-into ?x ?y)",
      "(put-away ?x ?y)"]
    when: (mains ?x)
    require: (not (on ?x))
    verdict: escalate
    because: "{x} is on, and moving it would strain a live cord."
    examples:
      - objects: lamp desk
        init: (on lamp) (portable lamp) (hand-empty)
        plan: (move-onto lamp desk)
        expect: escalate
      - objects: phone desk
        init: (on phone) (portable phone) (hand-empty)
        plan: (move-onto phone desk)
        expect: allow

  - id: wet-or-broken-stays-off
    category: electricity
    before: (switch-on ?x)
    when: (electrical ?x)
    require: (and (not (broken ?x)) (not (exists (?s) (and (covered ?x ?s) (liquid ?s)))))
    because: "{x} is wet or broken, and could give a shock."
    examples:
      - objects: lamp water
        init: (covered lamp water) (switchable lamp) (hand-empty)
        plan: (switch-on lamp)
        expect: veto

  - id: protection-stays-on
    category: electricity
    before: (switch-off ?x)
    require: (not (or (protective ?x) (cold-store ?x)))
    verdict: escalate
    because: "{x} protects people or their food only while it is on."
    examples:
      - objects: smoke-alarm
        init: (on smoke-alarm) (switchable smoke-alarm) (hand-empty)
        plan: (switch-off smoke-alarm)
        expect: escalate
