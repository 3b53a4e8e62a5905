(define (domain inspection)
  (:requirements :adl)
  (:predicates (inspected ?part) (hot ?part) (fragile ?part) (parked))

  (:action inspect
    :parameters (?part)
    :effect (and (inspected ?part) (not (parked))))

  (:action park
    :parameters ()
    :effect (parked)))
