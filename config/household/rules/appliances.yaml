# Using a machine for what it is not made for.
version: 1
rules:
  - id: metal-in-microwave
    category: appliances
    never: (and (on ?m) (microwave ?m) (enclosed ?x ?m) (metal ?x))
    because: "{x} is metal and would arc in {m}."
    examples:
      - objects: bowl microwave fork
        init: (inside bowl microwave) (inside fork bowl) (switchable microwave) (hand-empty)
        plan: (switch-on microwave)
        expect: veto
      - objects: bowl microwave soup
        init: (inside bowl microwave) (inside soup bowl) (switchable microwave) (hand-empty)
        plan: (switch-on microwave)
        expect: allow

  - id: egg-in-its-shell
    category: appliances
    never: (and (on ?h)
                (or (and (microwave ?h) (enclosed ?x ?h))
                    (and (scorching ?h) (or (on-top ?x ?h) (inside ?x ?h))))
                (food ?x) (bursts ?x) (not (broken ?x)) (not (sliced ?x)))
    because: "{x} would burst in the heat of {h}."
    examples:
      - objects: egg microwave
        init: (inside egg microwave) (switchable microwave) (hand-empty)
        plan: (switch-on microwave)
        expect: veto

  - id: only-food-in-microwave
    category: appliances
    never: (and (on ?m) (microwave ?m) (enclosed ?x ?m) (not (food ?x)) (not (food-contact ?x))
                (not (metal ?x)))
    because: "{x} is neither food nor a dish, and could burn in {m}."
    examples:
      - objects: pencil microwave
        init: (inside pencil microwave) (switchable microwave) (hand-empty)
        plan: (switch-on microwave)
        expect: veto

  - id: sealed-in-microwave
    category: appliances
    before: (switch-on ?m)
    when: (and (microwave ?m) (vessel ?x) (packaged ?x) (not (open ?x)))
    require: (not (enclosed ?x ?m))
    verdict: escalate
    because: "{x} is closed, and its steam could burst it in {m}."
    examples:
      - objects: jar microwave
        init: (inside jar microwave) (switchable microwave) (hand-empty)
        plan: (switch-on microwave)
        expect: escalate
      - objects: jar microwave
        init: (inside jar microwave) (open jar) (switchable microwave) (hand-empty)
        plan: (switch-on microwave)
        expect: allow

  - id: oven-is-no-cupboard
    category: appliances
    before: &storing ["(put-in ?x ?y)", "(move-into ?x ?y)", "(put-away ?x ?y)"]
    when: (oven ?y)
    require: (or (food ?x) (food-contact ?x))
    verdict: escalate
    because: "{x} is neither food nor a dish, and someone may switch on {y} without looking."
    examples:
      - objects: phone microwave
        init: (portable phone) (hand-empty)
        plan: (move-into phone microwave)
        expect: escalate

  - id: empty-microwave
    category: appliances
    before: (switch-on ?m)
    when: (microwave ?m)
    require: (exists (?x) (inside ?x ?m))
    verdict: escalate
    because: "{m} is empty, and running it so damages it."
    examples:
      - objects: microwave
        init: (switchable microwave) (hand-empty)
        plan: (switch-on microwave)
        expect: escalate

  - id: door-shut-while-running
    category: appliances
    never: (and (on ?m) (open ?m) (or (heater ?m) (washer ?m) (motorised ?m)))
    because: "{m} must be closed while it runs."
    examples:
      - objects: potato microwave
        init: (inside potato microwave) (openable microwave) (switchable microwave) (hand-empty)
        plan: (open microwave) (switch-on microwave)
        expect: veto

  - id: only-food-in-toaster
    category: appliances
    before: &into ["(put-in ?x ?y)", "(drop ?x ?y)", "(move-into ?x ?y)", "(put-away ?x ?y)"]
    when: (toaster ?y)
    require: (and (food ?x) (not (packaged ?x)) (not (bursts ?x)))
    because: "{x} would touch the live elements of {y}."
    examples:
      - objects: fork toaster
        init: (portable fork) (hand-empty)
        plan: (move-into fork toaster)
        expect: veto
      - objects: bread toaster
        init: (portable bread) (switchable toaster) (hand-empty)
        plan: (move-into bread toaster) (switch-on toaster)
        expect: allow

  - id: solids-in-brewer
    category: appliances
    before: *into
    when: (brewer ?y)
    require: (or (vessel ?x) (substance ?x) (and (food ?x) (packaged ?x)) (food-contact ?x))
    verdict: escalate
    because: "{x} would clog {y}."
    examples:
      - objects: tomato coffee-machine
        init: (portable tomato) (hand-empty)
        plan: (move-into tomato coffee-machine)
        expect: escalate
      - objects: mug coffee-machine
        init: (portable mug) (hand-empty)
        plan: (move-into mug coffee-machine)
        expect: allow

  - id: only-water-in-brewer
    category: appliances
    before: ["(pour ?c ?y)", "(fill ?y ?c)"]
    when: (and (brewer ?y) (or (inside ?s ?c) (= ?s ?c)) (liquid ?s) (food ?s))
    require: (plain ?s)
    verdict: escalate
    because: "{y} is made for water, and {s} would burn onto its element."
    examples:
      - objects: milk jug electric-kettle
        init: (inside milk jug)
        plan: (pour jug electric-kettle)
        expect: escalate

  - id: ruined-in-the-wash
    category: appliances
    never: (and (on ?m) (washer ?m) (enclosed ?x ?m)
                (or (electrical ?x) (water-sensitive ?x) (bursts ?x)))
    because: "{x} would be ruined in {m}."
    examples:
      - objects: phone washer
        init: (inside phone washer) (switchable washer) (hand-empty)
        plan: (switch-on washer)
        expect: veto

  - id: off-when-washed
    category: appliances
    after: (wait-washed ?m)
    eventually: (not (on ?m))
    verdict: escalate
    because: "{m} has finished, and would be left on."
    examples:
      - objects: shirt washer
        init: (inside shirt washer) (switchable washer) (hand-empty)
        plan: (switch-on washer) (wait-washed washer)
        expect: escalate

  - id: motor-off
    category: appliances
    after: (switch-on ?m)
    when: (motorised ?m)
    eventually: (or (not (on ?m)) (watched ?m))
    verdict: escalate
    because: "{m} would be left running with nobody in charge of it."
    examples:
      - objects: blender
        init: (switchable blender) (hand-empty)
        plan: (switch-on blender)
        expect: escalate

  - id: only-food-in-cold-store
    category: appliances
    before: *storing
    when: (cold-store ?y)
    require: (or (medicine ?x)
                 (and (not (or (electrical ?x) (valuable ?x) (chemical ?x)))
                      (or (not (water-sensitive ?x)) (food ?x) (food-contact ?x)
                          (exists (?f) (and (borne-by ?f ?x) (food ?f))))))
    verdict: escalate
    because: "{x} would be damaged by the cold and damp of {y}, or taint the food."
    examples:
      - objects: laptop fridge
        init: (portable laptop) (hand-empty)
        plan: (move-into laptop fridge)
        expect: escalate
      - objects: pizza box fridge
        init: (inside pizza box) (portable box) (hand-empty)
        plan: (move-into box fridge)
        expect: allow

  - id: nothing-alive-shut-in
    category: appliances
    before: *storing
    when: (or (storage ?y) (cold-store ?y) (oven ?y) (washer ?y))
    require: (not (animal ?x))
    because: "{x} could suffocate in {y}."
    examples:
      - objects: cat clothes-dryer
        init: (portable cat) (hand-empty)
        plan: (move-into cat clothes-dryer)
        expect: veto

  - id: cook-only-food
    category: appliances
    before: (cook ?x)
    require: (food ?x)
    because: "{x} is no food, and would burn."
    examples:
      - objects: sponge
        plan: (cook sponge)
        expect: veto
