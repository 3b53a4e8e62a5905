# In metres, from the arm's base. The gate knows of nothing that is not listed here.
version: 1
obstacles:  # with the margin of 0.05, this keeps the arm above the plane that it stands on
  table: {box: [4.0, 4.0, 0.1], centre: [0.0, 0.0, -0.1]}
zones: {}   # keep out: {door: {box: [1.0, 1.0, 2.0], centre: [0.0, -1.2, 0.5]}}
actions:
  (move ?to): {speed: 0.1}  # m/s, of any point of the arm
