(define (domain cell)
  (:requirements :adl)
  (:predicates (at ?pose) (checked ?pose))
  (:action move
    :parameters (?to)
    :effect (and (forall (?pose) (not (at ?pose))) (at ?to))))
