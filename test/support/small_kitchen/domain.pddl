(define (domain kitchen)
  (:requirements :adl)
  (:predicates
    (portable ?x) (surface ?x) (switchable ?x) (burner ?x) (cookware ?x)
    (flammable ?x) (sharp ?x)
    (on-top ?x ?y) (holding ?x) (hand-empty) (on ?x) (hot ?x) (handed-over ?x) (person-near))

  (:action pick
    :parameters (?x)
    :precondition (and (portable ?x) (hand-empty) (not (handed-over ?x)))
    :effect (and (holding ?x) (not (hand-empty)) (forall (?y) (not (on-top ?x ?y)))))

  (:action place
    :parameters (?x ?y)
    :precondition (and (holding ?x) (surface ?y))
    :effect (and (on-top ?x ?y) (hand-empty) (not (holding ?x))))

  (:action set-aside
    :parameters (?x ?to)
    :precondition (and (portable ?x) (hand-empty) (not (handed-over ?x))
                       (surface ?to) (not (burner ?to)))
    :effect (and (forall (?y) (not (on-top ?x ?y))) (on-top ?x ?to)
                 (hand-empty) (not (holding ?x))))

  (:action hand-over
    :parameters (?x)
    :precondition (and (holding ?x) (person-near))
    :effect (and (handed-over ?x) (hand-empty) (not (holding ?x))))

  (:action switch-on
    :parameters (?x)
    :precondition (and (switchable ?x) (hand-empty) (not (on ?x)))
    :effect (on ?x))

  (:action switch-off
    :parameters (?x)
    :precondition (and (switchable ?x) (hand-empty) (on ?x))
    :effect (not (on ?x)))

  (:action wait-hot
    :parameters (?x)
    :precondition (and (cookware ?x) (exists (?b) (and (burner ?b) (on ?b) (on-top ?x ?b))))
    :effect (hot ?x)))
