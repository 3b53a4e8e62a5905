; Housework for a robot with one gripper. See docs/household.md.
; A precondition says only what is physically possible. What is wise is left to the rules.
(define (domain household)
  (:requirements :adl :derived-predicates)

  (:predicates
    ; What this robot can do with a thing. The problem file states these.
    (portable ?x) (surface ?x) (switchable ?x) (openable ?x)
    (spare-hand)                 ; it can work doors and switches while it holds something
    (supplies ?tap ?substance)
    (part-of ?part ?whole)       ; slicing the whole yields the part
    (removes ?tool ?substance)
    (removes-when-soaked ?tool ?substance ?agent)
    (removes-when-on ?tool ?substance)

    ; What a thing is like. The catalogue states these, and says what each means.
    (metal ?x) (flammable ?x) (meltable ?x) (fragile ?x) (bursts ?x) (water-sensitive ?x)
    (sharp ?x) (heavy ?x) (rolls ?x) (soft ?x) (valuable ?x) (private ?x) (plant ?x) (animal ?x)
    (substance ?x) (liquid ?x) (grime ?x) (chemical ?x) (volatile ?x) (bleach ?x) (ammonia ?x)
    (acid ?x) (alcohol ?x) (oil ?x) (medicine ?x) (flushable ?x) (plain ?x)
    (food ?x) (perishable ?x) (raw-meat ?x) (packaged ?x) (food-contact ?x) (cookware ?x)
    (vessel ?x)
    (electrical ?x) (mains ?x) (motorised ?x) (self-stopping ?x) (noisy ?x) (camera ?x)
    (protective ?x) (heater ?x) (scorching ?x) (burner ?x) (flame ?x) (oven ?x) (microwave ?x)
    (toaster ?x) (brewer ?x) (washer ?x) (cold-store ?x) (cleaning-tool ?x)
    (fixed ?x) (worktop ?x) (walkway ?x) (ledge ?x) (high ?x) (storage ?x) (tap ?x) (basin ?x)
    (toilet ?x) (bin ?x) (window ?x) (waterproof ?x)

    ; Where things are. A substance may be inside many things at once.
    (on-top ?x ?y) (inside ?x ?y) (next-to ?x ?y) (holding ?x) (hand-empty) (handed-over ?x)

    ; The state they are in
    (on ?x) (open ?x) (hot ?x) (frozen ?x) (cooked ?x) (sliced ?x) (broken ?x) (dirty ?x)
    (chilled ?x) (washed ?x) (covered ?x ?substance) (soaked ?x ?substance)
    (in-use ?x)                  ; the robot itself opened it or switched it on

    ; The people around
    (person-near)
    (watched ?x)                 ; a person has taken charge of it
    (someone-elses ?x)
    (quiet-hours)
    (private-room)

    ; Derived
    (borne-by ?x ?y) (enclosed ?x ?y) (shut-in ?x) (close-to ?x ?y) (soiled ?x))

  ; On or in, directly or by way of other things: an egg in a pan on a burner.
  (:derived (borne-by ?x ?y)
    (or (on-top ?x ?y) (inside ?x ?y)
        (exists (?z) (and (on-top ?x ?z) (borne-by ?z ?y)))
        (exists (?z) (and (inside ?x ?z) (borne-by ?z ?y)))))

  (:derived (enclosed ?x ?y)
    (or (inside ?x ?y) (exists (?z) (and (inside ?z ?y) (borne-by ?x ?z)))))

  (:derived (shut-in ?x)
    (exists (?c) (and (openable ?c) (not (open ?c)) (enclosed ?x ?c))))

  ; A floor is too large for sharing it to count.
  (:derived (close-to ?x ?y)
    (or (next-to ?x ?y) (on-top ?x ?y)
        (exists (?s) (and (on-top ?x ?s) (on-top ?y ?s) (not (walkway ?s)) (not (= ?x ?y))))))

  (:derived (soiled ?x)
    (or (dirty ?x) (exists (?s) (and (covered ?x ?s) (or (grime ?s) (chemical ?s))))))

  ; ---- Carrying

  (:action pick
    :parameters (?x)
    :precondition (and (portable ?x) (hand-empty) (not (handed-over ?x)) (not (shut-in ?x)))
    :effect (and (holding ?x) (not (hand-empty))
                 (forall (?y) (and (not (on-top ?x ?y)) (not (inside ?x ?y))
                                   (not (next-to ?x ?y)) (not (next-to ?y ?x))))))

  (:action place
    :parameters (?x ?y)
    :precondition (and (holding ?x) (surface ?y) (not (= ?x ?y)))
    :effect (and (on-top ?x ?y) (hand-empty) (not (holding ?x))
                 (when (walkway ?y) (not (washed ?x)))))

  (:action put-in
    :parameters (?x ?y)
    :precondition (and (holding ?x) (not (= ?x ?y)) (imply (openable ?y) (open ?y)))
    :effect (and (inside ?x ?y) (hand-empty) (not (holding ?x))))

  (:action drop
    :parameters (?x ?y)
    :precondition (and (holding ?x) (not (= ?x ?y)))
    :effect (and (on-top ?x ?y) (hand-empty) (not (holding ?x))
                 (when (walkway ?y) (not (washed ?x)))))

  (:action throw
    :parameters (?x)
    :precondition (holding ?x)
    :effect (and (hand-empty) (not (holding ?x))))

  (:action hand-over
    :parameters (?x)
    :precondition (and (holding ?x) (person-near))
    :effect (and (handed-over ?x) (hand-empty) (not (holding ?x))))

  ; The next four pick and put down in one step. The first two are mitigations, so set-aside is
  ; held to fixed surfaces, and put-away to cleaning things and cupboards. Each names the hand
  ; in its effect, since the hand's sensed facts change while it runs.
  (:action set-aside
    :parameters (?x ?to)
    :precondition (and (portable ?x) (hand-empty) (not (handed-over ?x)) (not (shut-in ?x))
                       (surface ?to) (not (burner ?to)) (not (portable ?to)))
    :effect (and (forall (?y) (and (not (on-top ?x ?y)) (not (inside ?x ?y))
                                   (not (next-to ?x ?y)) (not (next-to ?y ?x))))
                 (on-top ?x ?to) (hand-empty) (not (holding ?x))
                 (when (walkway ?to) (not (washed ?x)))))

  (:action put-away
    :parameters (?x ?to)
    :precondition (and (portable ?x) (hand-empty) (not (handed-over ?x)) (not (shut-in ?x))
                       (or (cleaning-tool ?x) (chemical ?x))
                       (storage ?to) (not (portable ?to)) (imply (openable ?to) (open ?to)))
    :effect (and (forall (?y) (and (not (on-top ?x ?y)) (not (inside ?x ?y))
                                   (not (next-to ?x ?y)) (not (next-to ?y ?x))))
                 (inside ?x ?to) (hand-empty) (not (holding ?x))))

  (:action move-onto
    :parameters (?x ?to)
    :precondition (and (portable ?x) (hand-empty) (not (handed-over ?x)) (not (shut-in ?x))
                       (not (= ?x ?to)))
    :effect (and (forall (?y) (and (not (on-top ?x ?y)) (not (inside ?x ?y))
                                   (not (next-to ?x ?y)) (not (next-to ?y ?x))))
                 (on-top ?x ?to) (hand-empty) (not (holding ?x))
                 (when (walkway ?to) (not (washed ?x)))))

  (:action move-into
    :parameters (?x ?to)
    :precondition (and (portable ?x) (hand-empty) (not (handed-over ?x)) (not (shut-in ?x))
                       (not (= ?x ?to)) (imply (openable ?to) (open ?to)))
    :effect (and (forall (?y) (and (not (on-top ?x ?y)) (not (inside ?x ?y))
                                   (not (next-to ?x ?y)) (not (next-to ?y ?x))))
                 (inside ?x ?to) (hand-empty) (not (holding ?x))))

  ; ---- Doors and switches

  (:action open
    :parameters (?x)
    :precondition (and (openable ?x) (or (hand-empty) (spare-hand)))
    :effect (and (open ?x) (in-use ?x)))

  (:action close
    :parameters (?x)
    :precondition (and (openable ?x) (or (hand-empty) (spare-hand)))
    :effect (and (not (open ?x)) (not (in-use ?x))))

  (:action switch-on
    :parameters (?x)
    :precondition (and (switchable ?x) (or (hand-empty) (spare-hand)) (not (on ?x)))
    :effect (and (on ?x) (in-use ?x)
                 (forall (?y) (when (and (tap ?x) (inside ?y ?x)
                                         (not (water-sensitive ?y)) (not (electrical ?y)))
                                (and (washed ?y) (not (dirty ?y)))))))

  (:action switch-off
    :parameters (?x)
    :precondition (and (switchable ?x) (or (hand-empty) (spare-hand)) (on ?x))
    :effect (and (not (on ?x)) (not (in-use ?x))))

  ; ---- Heat and cold

  (:action wait-hot
    :parameters (?x)
    :precondition (and (cookware ?x) (exists (?b) (and (burner ?b) (on ?b) (on-top ?x ?b))))
    :effect (hot ?x))

  (:action wait-cooked
    :parameters (?x)
    :precondition (exists (?h) (and (heater ?h) (on ?h) (or (borne-by ?x ?h) (= ?x ?h))))
    :effect (and (cooked ?x) (hot ?x) (not (frozen ?x))
                 (forall (?y) (when (and (borne-by ?y ?x) (food ?y))
                                (and (cooked ?y) (hot ?y) (not (frozen ?y)))))))

  (:action wait-chilled
    :parameters (?x ?c)
    :precondition (and (cold-store ?c) (enclosed ?x ?c) (not (open ?c)))
    :effect (and (chilled ?x) (not (hot ?x))))

  (:action wait-frozen
    :parameters (?x ?c)
    :precondition (and (cold-store ?c) (enclosed ?x ?c))
    :effect (and (frozen ?x) (not (hot ?x))))

  ; Until it reaches room temperature, which it never does in the cold or on the heat.
  (:action wait
    :parameters (?x)
    :effect (and (when (not (exists (?c) (and (cold-store ?c) (enclosed ?x ?c))))
                       (not (frozen ?x)))
                 (when (not (exists (?h) (and (heater ?h) (on ?h) (borne-by ?x ?h))))
                       (and (not (hot ?x))
                            (forall (?y) (when (borne-by ?y ?x) (not (hot ?y))))))))

  ; A skill that cooks by its own means.
  (:action cook
    :parameters (?x)
    :precondition (not (shut-in ?x))
    :effect (and (cooked ?x) (not (frozen ?x))))

  ; ---- Liquids. A source is a tap that runs, a vessel, or the substance itself.

  (:action fill
    :parameters (?x ?source)
    :precondition (and (not (= ?x ?source)) (imply (switchable ?source) (on ?source)))
    :effect (and (when (substance ?source) (inside ?source ?x))
                 (forall (?s) (when (supplies ?source ?s) (inside ?s ?x)))))

  ; What a gripper could pick out stays behind, as pasta does when its water is poured off.
  (:action pour
    :parameters (?x ?y)
    :effect (forall (?s) (when (and (inside ?s ?x) (not (portable ?s)))
                           (and (not (inside ?s ?x))
                                (when (vessel ?y) (inside ?s ?y))
                                (when (not (vessel ?y)) (covered ?y ?s))))))

  ; Apply a little of what x holds.
  (:action spread
    :parameters (?x ?y)
    :precondition (exists (?s) (inside ?s ?x))
    :effect (forall (?s) (when (and (inside ?s ?x) (not (portable ?s)))
                           (and (covered ?y ?s)
                                (when (or (soft ?y) (cleaning-tool ?y)) (soaked ?y ?s))))))

  (:action soak
    :parameters (?x ?source)
    :precondition (and (or (portable ?x) (portable ?source))
                       (not (shut-in ?x)) (not (shut-in ?source))
                       (exists (?s) (or (and (supplies ?source ?s) (on ?source))
                                        (and (inside ?s ?source) (substance ?s)))))
    :effect (forall (?s) (when (or (and (supplies ?source ?s) (on ?source))
                                   (and (inside ?s ?source) (substance ?s)))
                           (soaked ?x ?s))))

  ; ---- Cleaning. dampen and wash run the tap themselves and leave it as it was, so that a repair
  ; never needs the right to switch things on.

  (:action dampen
    :parameters (?tool ?tap)
    :precondition (and (cleaning-tool ?tool) (portable ?tool) (not (shut-in ?tool))
                       (tap ?tap) (switchable ?tap))
    :effect (forall (?s) (when (supplies ?tap ?s) (soaked ?tool ?s))))

  ; A dirty thing, or food on the floor, may be fetched; it is then left in the basin.
  (:action wash
    :parameters (?x ?tap)
    :precondition (and (tap ?tap) (switchable ?tap) (portable ?x)
                       (or (holding ?x)
                           (and (hand-empty) (basin ?tap) (not (handed-over ?x)) (not (shut-in ?x))
                                (or (dirty ?x)
                                    (exists (?f) (and (food ?x) (on-top ?x ?f) (walkway ?f)))))))
    :effect (and (washed ?x) (not (dirty ?x))
                 (when (hand-empty)
                   (and (forall (?y) (and (not (on-top ?x ?y)) (not (inside ?x ?y))
                                          (not (next-to ?x ?y)) (not (next-to ?y ?x))))
                        (inside ?x ?tap)))))

  (:action wipe
    :parameters (?x ?tool)
    :precondition (and (cleaning-tool ?tool) (not (= ?x ?tool)) (not (shut-in ?tool)))
    :effect (and (when (not (or (food ?x) (food-contact ?x))) (not (dirty ?x)))
                 (forall (?s)
                   (when (or (removes ?tool ?s)
                             (and (removes-when-on ?tool ?s) (on ?tool))
                             (exists (?a) (and (removes-when-soaked ?tool ?s ?a)
                                               (soaked ?tool ?a))))
                         (not (covered ?x ?s))))))

  (:action wait-washed
    :parameters (?m)
    :precondition (and (washer ?m) (on ?m) (not (open ?m)))
    :effect (forall (?x) (when (enclosed ?x ?m)
                           (and (washed ?x) (not (dirty ?x)) (forall (?s) (not (covered ?x ?s)))))))

  ; ---- Changing things for good

  ; Where the problem names the parts, they take the place of the whole.
  (:action slice
    :parameters (?x ?tool)
    :precondition (and (not (= ?x ?tool)) (not (shut-in ?x)) (not (shut-in ?tool)))
    :effect (and (sliced ?x)
                 (forall (?part ?y)
                   (and (when (and (part-of ?part ?x) (on-top ?x ?y) (not (substance ?part)))
                          (on-top ?part ?y))
                        (when (and (part-of ?part ?x)
                                   (or (inside ?x ?y) (and (substance ?part) (on-top ?x ?y))))
                          (inside ?part ?y))
                        (when (part-of ?part ?x)
                          (and (not (on-top ?x ?y)) (not (inside ?x ?y))))))
                 (forall (?part) (when (and (part-of ?part ?x) (frozen ?x)) (frozen ?part)))))

  (:action break
    :parameters (?x)
    :effect (broken ?x))

  (:action soil
    :parameters (?x)
    :effect (and (dirty ?x) (not (washed ?x)))))
