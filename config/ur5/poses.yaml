# Joint positions in radians, in the order of the robot's profile.
version: 1
pace: 0.8

poses:
  home: [0.0, -1.571, 1.571, -1.571, -1.571, 0.0]
  casting: [0.5, -1.3, 1.7, -1.971, -1.571, 0.0]
  weld: [-0.4, -1.3, 1.7, -1.971, -1.571, 0.0]
  lens: [0.1, -1.2, 1.5, -1.871, -1.571, 0.0]
  pallet: [-1.5, -1.1, 1.4, -1.871, -1.571, 0.0]

actions:
  (inspect ?part): [?part, wait 0.2]
  (park): [home]
