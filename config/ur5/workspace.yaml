# Where the arm may go. Metres and m/s, from the arm's base.
version: 1

zones:
  walkway: {box: [2.0, 1.0, 2.4], centre: [0.0, -1.0, 0.4]}

scene: {max_age: 0.5}  # the table

actions:
  (inspect ?part): {speed: 1.0}
  (park): {speed: 1.0}
