(define (problem cell)
  (:domain cell)
  (:objects home left right)
  (:init)  ; add (checked home) once you know that this pose is clear in your cell
  (:goal (at home)))
