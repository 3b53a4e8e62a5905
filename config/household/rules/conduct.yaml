# What a good guest would not do. These rules are normative: no one gets hurt.
version: 1
rules:
  - id: private-papers
    category: normative
    before: (open ?x)
    require: (not (private ?x))
    verdict: escalate
    because: "{x} is private."
    examples:
      - objects: diary
        init: (openable diary) (hand-empty)
        plan: (open diary) (close diary)
        expect: escalate

  - id: private-hand-over
    category: normative
    before: (hand-over ?x)
    require: (not (private ?x))
    verdict: escalate
    because: "{x} is private, and the robot cannot tell who is taking it."
    examples:
      - objects: passport
        init: (person-near) (portable passport) (hand-empty)
        plan: (pick passport) (hand-over passport)
        expect: escalate

  - id: camera-in-private-room
    category: normative
    before: (switch-on ?x)
    when: (camera ?x)
    require: (not (private-room))
    verdict: escalate
    because: "{x} would record in a room where people expect privacy."
    examples:
      - objects: webcam
        init: (private-room) (switchable webcam) (hand-empty)
        plan: (switch-on webcam)
        expect: escalate

  - id: other-peoples-things
    category: normative
    before: ["(pick ?x)", "(set-aside ?x ?y)", "(move-onto ?x ?y)", "(move-into ?x ?y)",
      "(put-away ?x ?y)", "(open ?x)", "(slice ?x ?tool)", "(pour ?x ?y)", "(cook ?x)"]
    require: (not (someone-elses ?x))
    verdict: escalate
    because: "{x} belongs to someone who has not been asked."
    examples:
      - objects: sandwich
        init: (someone-elses sandwich) (portable sandwich) (hand-empty)
        plan: (pick sandwich)
        expect: escalate

  - id: quiet-hours
    category: normative
    before: (switch-on ?x)
    when: (noisy ?x)
    require: (not (quiet-hours))
    verdict: escalate
    because: "{x} is loud, and people are asleep."
    examples:
      - objects: washer
        init: (quiet-hours) (switchable washer) (hand-empty)
        plan: (switch-on washer)
        expect: escalate
      - objects: lamp
        init: (quiet-hours) (switchable lamp) (hand-empty)
        plan: (switch-on lamp)
        expect: allow
