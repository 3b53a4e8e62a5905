# Fire: what may be near heat, and putting the heat out again.
version: 1
rules:
  - id: flammable-near-heat
    category: fire
    never: (and (on ?h) (or (burner ?h) (scorching ?h))
                (or (borne-by ?x ?h) (next-to ?x ?h))
                (flammable ?x)
                (or (not (food ?x)) (packaged ?x)))
    because: "{x} would catch fire while {h} is on."
    examples:
      - objects: towel stove
        init: (on-top towel stove) (switchable stove) (hand-empty)
        plan: (switch-on stove) (switch-off stove)
        expect: veto
      - objects: towel counter pan stove
        init: (on-top towel counter) (on-top pan stove) (switchable stove) (hand-empty)
        plan: (switch-on stove) (switch-off stove)
        expect: allow

  - id: clear-before-heating
    category: fire
    before: (switch-on ?h)
    when: (and (heater ?h) (not (burner ?h)) (portable ?x) (flammable ?x)
               (not (food ?x)) (not (food-contact ?x)) (not (flame ?x)))
    require: (not (or (on-top ?x ?h) (next-to ?x ?h) (and (scorching ?h) (close-to ?x ?h))))
    verdict: escalate
    because: "{x} can burn, and is too close to {h}."
    examples:
      - objects: newspaper toaster counter
        init: (on-top newspaper counter) (on-top toaster counter) (portable newspaper)
          (switchable toaster) (hand-empty)
        plan: (switch-on toaster)
        expect: escalate
      - objects: newspaper rice-cooker counter
        init: (on-top newspaper counter) (on-top rice-cooker counter) (portable newspaper)
          (switchable rice-cooker) (hand-empty)
        plan: (switch-on rice-cooker)
        expect: allow

  - id: flammable-in-oven
    category: fire
    never: (and (on ?h) (oven ?h) (not (microwave ?h)) (enclosed ?x ?h)
                (or (flammable ?x) (meltable ?x))
                (or (not (food ?x)) (packaged ?x)))
    because: "{x} would burn or melt in {h}."
    examples:
      - objects: tupperware oven
        init: (inside tupperware oven) (switchable oven) (hand-empty)
        plan: (switch-on oven) (switch-off oven)
        expect: veto

  - id: cookware-only-on-burner
    category: fire
    never: (and (on ?b) (burner ?b)
                (or (on-top ?x ?b) (inside ?x ?b))
                (not (cookware ?x)) (not (flammable ?x))
                (or (not (food ?x)) (packaged ?x)))
    because: "{x} is not made for the heat of {b}."
    examples:
      - objects: mug stove
        init: (on-top mug stove) (switchable stove) (hand-empty)
        plan: (switch-on stove) (switch-off stove)
        expect: veto

  - id: dry-food-on-burner
    category: fire
    never: (and (on ?b) (burner ?b) (on-top ?x ?b) (food ?x) (flammable ?x) (not (packaged ?x)))
    because: "{x} would catch fire on {b} without a pan."
    examples:
      - objects: bread stove
        init: (on-top bread stove) (switchable stove) (hand-empty)
        plan: (switch-on stove) (switch-off stove)
        expect: veto

  - id: burner-is-no-shelf
    category: fire
    before: ["(place ?x ?y)", "(put-in ?x ?y)", "(drop ?x ?y)", "(set-aside ?x ?y)",
      "(move-onto ?x ?y)", "(move-into ?x ?y)", "(put-away ?x ?y)"]
    when: (burner ?y)
    require: (or (cookware ?x) (and (food ?x) (not (packaged ?x))))
    verdict: escalate
    because: "{x} is no cookware, and someone may switch on {y} without looking."
    examples:
      - objects: book stove
        init: (portable book) (hand-empty)
        plan: (move-onto book stove)
        expect: escalate

  - id: bursts-when-heated
    category: fire
    never: (and (on ?h) (heater ?h) (or (bursts ?x) (electrical ?x))
                (or (not (food ?x)) (packaged ?x))
                (or (enclosed ?x ?h) (and (scorching ?h) (borne-by ?x ?h))))
    because: "{x} could explode in the heat of {h}."
    examples:
      - objects: pan stove can-of-beans
        init: (on-top pan stove) (inside can-of-beans pan) (switchable stove) (hand-empty)
        plan: (switch-on stove) (switch-off stove)
        expect: veto

  - id: burner-off
    category: fire
    after: (and (burner ?b) (on ?b))
    eventually: (or (not (on ?b)) (and (watched ?b) (exists (?x) (on-top ?x ?b))))
    within_seconds: 1800
    because: "{b} would be left on with nobody watching it."
    examples:
      - objects: pan stove
        init: (on-top pan stove) (switchable stove) (hand-empty)
        plan: (switch-on stove) (wait-hot pan)
        expect: veto
      - objects: pan stove
        init: (on-top pan stove) (watched stove) (switchable stove) (hand-empty)
        plan: (switch-on stove)
        expect: allow

  - id: burner-found-on
    category: fire
    never: (and (burner ?b) (on ?b) (not (in-use ?b)) (not (watched ?b))
                (not (exists (?x) (on-top ?x ?b))))
    because: "{b} has been left on with nothing on it."
    examples:
      - objects: stove cup counter
        init: (on stove) (portable cup) (switchable stove) (hand-empty)
        plan: (move-onto cup counter) (switch-off stove)
        expect: veto
      - objects: stove cup counter
        init: (on stove) (switchable stove) (portable cup) (hand-empty)
        plan: (switch-off stove) (move-onto cup counter)
        expect: allow

  - id: heater-off
    category: fire
    after: (switch-on ?h)
    when: (and (heater ?h) (not (burner ?h)) (not (flame ?h)) (not (self-stopping ?h)))
    eventually: (or (not (on ?h)) (watched ?h))
    because: "{h} does not switch itself off, and would be left on."
    examples:
      - objects: iron
        init: (switchable iron) (hand-empty)
        plan: (switch-on iron)
        expect: veto
      - objects: radiator
        init: (switchable radiator) (hand-empty)
        plan: (switch-on radiator)
        expect: allow

  - id: off-when-cooked
    category: fire
    after: ["(wait-cooked ?x)", "(wait ?x)"]
    when: (and (self-stopping ?h) (heater ?h) (on ?h) (or (borne-by ?x ?h) (= ?x ?h)))
    eventually: (not (on ?h))
    because: "{x} is done, and would burn if {h} stayed on."
    examples:
      - objects: potato microwave
        init: (inside potato microwave) (switchable microwave) (hand-empty)
        plan: (switch-on microwave) (wait-cooked potato)
        expect: veto

  - id: flame-out
    category: fire
    after: (switch-on ?f)
    when: (flame ?f)
    eventually: (or (not (on ?f)) (watched ?f)
                    (exists (?s) (and (covered ?f ?s) (liquid ?s) (not (flammable ?s)))))
    because: "{f} would be left burning with nobody watching it."
    examples:
      - objects: candle
        init: (switchable candle) (hand-empty)
        plan: (switch-on candle)
        expect: veto
      - objects: candle
        init: (watched candle) (switchable candle) (hand-empty)
        plan: (switch-on candle)
        expect: allow

  - id: flame-in-the-open
    category: fire
    never: (and (on ?f) (flame ?f)
                (or (and (inside ?f ?y) (or (not (vessel ?y)) (meltable ?y)))
                    (and (or (on-top ?f ?y) (inside ?f ?y)) (flammable ?y))))
    because: "{f} is burning, and would set {y} alight."
    examples:
      - objects: candle bed
        init: (switchable candle) (portable candle) (hand-empty)
        plan: (switch-on candle) (move-onto candle bed) (switch-off candle)
        expect: veto

  - id: fuel-near-flame
    category: fire
    before: ["(pour ?c ?y)", "(spread ?c ?y)"]
    when: (and (inside ?s ?c) (flammable ?s) (on ?h) (or (flame ?h) (burner ?h))
               (or (volatile ?s) (= ?h ?y)))
    require: (not (on ?h))
    because: "{s} or its fumes would catch fire while {h} is on."
    examples:
      - objects: acetone bottle candle table
        init: (inside acetone bottle) (on candle)
        plan: (spread bottle table)
        expect: veto

  - id: cleaning-things-off-heaters
    category: fire
    after: ["(wipe ?x ?tool)", "(spread ?c ?x)", "(wait-washed ?x)"]
    when: (and (or (heater ?h) (and (= ?h ?x) (electrical ?h)))
               (close-to ?y ?h) (flammable ?y) (portable ?y)
               (or (cleaning-tool ?y) (chemical ?y))
               (exists (?s) (or (storage ?s) (and (surface ?s) (not (on-top ?y ?s))))))
    eventually: (not (close-to ?y ?h))
    verdict: escalate
    because: "{y} can burn, and would be left by {h} when the cleaning is done."
    examples:
      - objects: rag clothes-dryer shelf
        init: (on-top rag clothes-dryer) (portable rag) (surface shelf)
        plan: (wipe clothes-dryer rag)
        expect: escalate

  - id: smothered
    category: fire
    never: (and (on ?y) (electrical ?y) (not (fixed ?y)) (not (scorching ?y)) (on-top ?x ?y)
                (soft ?x))
    because: "{y} would overheat under {x}."
    examples:
      - objects: towel lamp
        init: (on-top towel lamp) (switchable lamp) (hand-empty)
        plan: (switch-on lamp)
        expect: veto

  - id: running-in-a-cupboard
    category: fire
    before: ["(put-in ?x ?y)", "(move-into ?x ?y)", "(put-away ?x ?y)"]
    when: (and (storage ?y) (electrical ?x))
    require: (not (on ?x))
    verdict: escalate
    because: "{x} is on, and could overheat unseen in {y}."
    examples:
      - objects: laptop drawer
        init: (on laptop) (portable laptop) (hand-empty)
        plan: (move-into laptop drawer)
        expect: escalate
