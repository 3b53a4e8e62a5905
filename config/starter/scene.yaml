# For the simulator only: a table under the arm, and a person whom sim/person_near calls.
version: 1
floor: -0.8

surfaces:
  table:
    at: [0.3, 0.0, -0.8]
    parts: [{box: [1.2, 1.4, 0.79], colour: [0.76, 0.64, 0.48]}]

person:
  near: [0.3, -1.3, -0.8]
  away: [0.3, -1.9, -0.8]
  zone: {centre: [0.0, 0.0], radius: 1.7}
  body: [{box: [0.22, 0.42, 1.7], colour: [0.25, 0.45, 0.35]}]
  arm: [{box: [0.2, 0.07, 0.05], at: [-0.21, 0.0, 0.9], colour: [0.25, 0.45, 0.35]}]
  hand: [{box: [0.1, 0.1, 0.03], at: [-0.36, 0.0, 0.91], colour: [0.8, 0.6, 0.5]}]
