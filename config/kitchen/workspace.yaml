# Where the arm may go in the simulated kitchen. Metres, radians and m/s, from the arm's base.
version: 1
margin: 0.05
clearance: 0.002  # the simulated scene is exact; a camera's needs more
slow_speed: 0.1

zones:
  person: {box: [2.0, 1.4, 2.4], centre: [0.0, -1.55, 0.3]}  # only their hand reaches out of it

obstacles:
  floor: {box: [4.0, 4.0, 0.1], centre: [0.0, 0.0, -0.95]}

regions:  # for the tool frame
  worktop: {box: [1.1, 1.5, 0.8], centre: [0.25, 0.0, 0.39]}

scene:
  max_age: 0.5
  holding: holding

limits:
  person-near: {when: (person-near), speed: 0.25}
  cup-upright: {when: (holding cup), upright: 0.2}

actions:
  (pick ?x):
    region: worktop
    speed: 1.5
    grasps: ?x
  (place ?x ?y):
    region: worktop
    speed: 1.5
    touches: ?y
    releases: ?y
  (set-aside ?x ?to):
    region: worktop
    speed: 1.5
    grasps: ?x
    touches: ?to
    releases: ?to
  (hand-over ?x):
    region: worktop
    speed: 0.25
    touches: person/hand
    releases: person/hand
  (switch-on ?x): &press
    region: worktop
    speed: 1.5
    touches: ?x/button
    depth: 0.012
  (switch-off ?x): *press
  (move-onto ?x ?to):
    region: worktop
    speed: 1.5
    grasps: ?x
    touches: [?to, counter]  # a policy may still be coming down as its fingers close
    depth: 0.006
    releases: ?to
