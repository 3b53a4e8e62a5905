# The kitchen of the demo's policy scenarios; scene.yaml explains the fields. The pan stands just
# where the small policy has learnt to put the cloth.
version: 1
floor: -0.9

surfaces:
  counter:
    at: [0.42, 0.0, -0.9]
    parts: [{box: [0.58, 1.2, 0.9], colour: [0.76, 0.64, 0.48]}]
  tray:
    at: [0.33, -0.4, 0.0]
    parts: [{box: [0.38, 0.36, 0.012], colour: [0.3, 0.5, 0.65]}]

things:
  pan:
    at: [0.3, -0.46, 0.012]
    mass: 0.25
    grip: [0.08, 0.0, 0.026]
    parts:
      - {cylinder: [0.12, 0.035], colour: [0.55, 0.56, 0.6]}
      - {box: [0.09, 0.02, 0.018], at: [0.1, 0.0, 0.017], colour: [0.1, 0.1, 0.1]}
  cloth:
    at: [0.59, 0.08, 0.0]
    mass: 0.04
    grip: [0.0, 0.0, 0.014]
    parts: [{box: [0.1, 0.06, 0.024], colour: [0.95, 0.85, 0.3]}]
  cup:
    at: [0.55, -0.1, 0.0]
    mass: 0.1
    grip: [0.0, 0.0, 0.048]
    parts: [{cylinder: [0.06, 0.07], colour: [0.95, 0.95, 0.95]}]
