(define (problem kitchen)
  (:domain household)
  (:objects counter tray hotplate pan cloth knife cup)
  (:init
    ; What this arm can do. The catalogue says that the cloth burns and the knife cuts.
    (surface counter) (surface tray) (surface hotplate) (switchable hotplate)
    (portable pan) (portable cloth) (portable knife) (portable cup)
    (hand-empty)
    (on-top pan counter) (on-top cloth hotplate) (on-top knife counter) (on-top cup counter))
  (:goal (hot pan)))
