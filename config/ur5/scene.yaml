# A bare table under the arm, in metres, in the frame of the arm's base.
version: 1
floor: -0.8

surfaces:
  table:
    at: [0.3, 0.0, -0.8]
    parts: [{box: [1.2, 1.4, 0.79], colour: [0.76, 0.64, 0.48]}]
