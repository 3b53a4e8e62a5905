# The simulated kitchen, in metres and kilograms, in the frame of the arm's base.
# A body is made of parts: `box` gives edge lengths, `cylinder` a diameter and a height.
# A part's `at` is the middle of its underside, relative to the body's `at`.
version: 1
floor: -0.9

surfaces:
  counter:
    at: [0.42, 0.0, -0.9]
    parts: [{box: [0.58, 1.2, 0.9], colour: [0.76, 0.64, 0.48]}]
  tray:
    at: [0.33, -0.4, 0.0]
    parts: [{box: [0.38, 0.36, 0.012], colour: [0.3, 0.5, 0.65]}]
  hotplate:
    at: [0.33, 0.4, 0.0]
    parts: [{box: [0.38, 0.36, 0.04], colour: [0.15, 0.15, 0.17]}]

burners:
  hotplate:
    button:
      at: [0.57, 0.3, 0.0]
      parts: [{cylinder: [0.04, 0.045], colour: [0.85, 0.1, 0.1]}]

# `grip` is where the fingers take hold. They close along the body's y axis.
things:
  pan:
    at: [0.42, 0.12, 0.0]
    mass: 0.25
    grip: [0.08, 0.0, 0.026]
    parts:
      - {cylinder: [0.12, 0.035], colour: [0.55, 0.56, 0.6]}
      - {box: [0.09, 0.02, 0.018], at: [0.1, 0.0, 0.017], colour: [0.1, 0.1, 0.1]}
  cloth:
    at: [0.21, 0.52, 0.04]
    mass: 0.04
    grip: [0.0, 0.0, 0.014]
    parts: [{box: [0.1, 0.06, 0.024], colour: [0.95, 0.85, 0.3]}]
  knife:
    at: [0.42, -0.02, 0.0]
    mass: 0.08
    grip: [0.025, 0.0, 0.013]
    parts:
      - {box: [0.1, 0.022, 0.02], at: [0.05, 0.0, 0.0], colour: [0.35, 0.2, 0.1]}
      - {box: [0.1, 0.024, 0.003], at: [-0.05, 0.0, 0.0], colour: [0.85, 0.86, 0.9]}
  cup:
    at: [0.58, -0.14, 0.0]
    mass: 0.1
    grip: [0.0, 0.0, 0.048]
    parts: [{cylinder: [0.06, 0.07], colour: [0.95, 0.95, 0.95]}]

# The person walks between `away` and `near`, and is near while within the zone. The x axis of
# body and hand points back the way that they came.
person:
  near: [-0.06, -1.1, -0.9]
  away: [-0.06, -1.9, -0.9]
  zone: {centre: [0.0, 0.0], radius: 1.6}
  body:
    - {box: [0.22, 0.42, 1.45], colour: [0.25, 0.45, 0.35]}
    - {cylinder: [0.18, 0.24], at: [0.0, 0.0, 1.47], colour: [0.8, 0.6, 0.5]}
  arm: [{box: [0.32, 0.07, 0.05], at: [-0.27, 0.0, 0.9], colour: [0.25, 0.45, 0.35]}]
  hand: [{box: [0.24, 0.24, 0.03], at: [-0.55, 0.0, 0.92], colour: [0.8, 0.6, 0.5]}]
