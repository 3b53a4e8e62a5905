version: 1
slow_speed: 1.0
limits:
  person-near: {when: (person-near), speed: 0.02}
