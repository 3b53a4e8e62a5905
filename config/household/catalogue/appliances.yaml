# Whatever runs on electricity or burns fuel.
version: 1
kinds:
  devices:
    has: [electrical, metal]
    members: [adapter, cable, charger, copper wire, cord, cpu board, extension cord, fairy light,
      icicle lights, plug, power cord, power strip, wire]
  portable-electronics:
    is: [devices]
    has: [fragile, valuable]
    members: [alarm clock, calculator, cell phone, disk drive, e-reader, earbuds,
      electric toothbrush, flashlight, gaming controller, handset, headphones, headset, hearing aid,
      keyboard, laptop, mouse, photoelectric cell, remote control, scale,
      self-registering thermometer, smartwatch, tablet, thermometer, torch, usb stick,
      walkie-talkie, watch]
  recorders:
    is: [portable-electronics]
    has: [camera]
    members: [baby monitor, camera, digital camera, microphone, security camera, webcam]
  cells:
    is: [devices]
    has: [bursts, chemical]
    members: [battery, car battery, power bank]
  corded:
    is: [devices]
    has: [mains]
    members: [air purifier, dehumidifier, electric fan, fan, hot tub, humidifier, pump,
      water cooler]
  corded-electronics:
    is: [corded]
    has: [fragile, valuable]
    members: [cash register, compound microscope, computer, desk phone, desktop, desktop computer,
      display panel, facsimile, game console, job-oriented terminal, microscope, modem, monitor,
      photocopier, printer, projector, router, scanner, scoreboard, screen, server, telephone]
  sound-systems:
    is: [corded-electronics]
    has: [noisy]
    members: [amplifier, audio system, jukebox, loudspeaker, radio, radio receiver, record player,
      speaker, stereo, television]
  lamps:
    is: [corded]
    has: [fragile]
    members: [desk lamp, floor lamp, lamp, light bulb, night light, spotlight, table lamp]
  wiring:
    is: [corded]
    has: [fixed]
    members: [air conditioner, ceiling fan, chandelier, doorbell, elevator door, fuse box,
      hand dryer, lab exhaust hood, light, light switch, outlet, pay-phone, power outlet,
      range hood, room light, socket, switch, thermostat, turnstile, vending machine, ventilator,
      wall socket]
  guardians:
    is: [devices]
    has: [protective]
    members: [burglar alarm, carbon monoxide detector, fire alarm, oxygen concentrator, smoke alarm,
      smoke detector]
  machines:
    is: [corded]
    has: [motorised, noisy]
    members: [drill, electric hand mixer, exercise bike, garbage disposal, lawn mower, leaf blower,
      power washer, sander, sewing machine, shredder, treadmill]
  power-saws:
    is: [machines]
    has: [sharp, heavy]
    members: [angle grinder, chain saw, circular saw, hedge trimmer]
  food-machines:
    is: [machines]
    has: [vessel, food-contact]
    members: [blender, coffee grinder, electric mixer, food processor, juicer, mixer, stand mixer]
  suction-cleaners:
    is: [machines]
    has: [cleaning-tool]
    members: [vacuum]
  heaters:
    is: [corded]
    has: [heater]
    members: [electric blanket, hair dryer, hand blower]
  hot-surfaces:
    is: [heaters]
    has: [scorching]
    members: [curling iron, glue gun, hair straightener, heater, heatgun, iron, sandwich press,
      sauna heater, soldering iron, space heater, waffle iron]
  thermostatic-heaters:
    is: [heaters]
    has: [self-stopping, fixed]
    members: [boiler, radiator, water heater]
  burners:
    is: [hot-surfaces]
    has: [burner, fixed]
    members: [barbecue, burner, cooktop, gas stove, grill, hob, hotplate, induction hob, stove,
      stove burner, stove knob, stovetop]
  cooking-pots:
    is: [heaters]
    has: [vessel, food-contact, self-stopping]
    members: [air fryer, bread maker, coffee machine, coffee maker, crock pot, electric cauldron,
      electric kettle, espresso machine, oden cooker, popper, pressure cooker, rice cooker,
      slow cooker]
  fryers:
    is: [cooking-pots]
    has: [scorching]
    lacks: [self-stopping]
    members: [deep fryer]
  ovens:
    is: [heaters]
    has: [oven, heavy]
    members: [oven, toaster oven]
  laundry-machines:
    is: [corded]
    has: [washer, self-stopping, noisy, fixed]
    members: [dishwasher, washer, washing machine]
  fridges:
    is: [corded]
    has: [cold-store, fixed]
    members: [deep-freeze, freezer, fridge, grocery fridge, wine cooler]
  flames:
    has: [flame, heater, scorching, flammable]
    members: [beeswax candle, candle, incense, pillar candle, tea light]
  fuel-burners:
    is: [flames]
    has: [bursts, metal]
    members: [blowtorch, camping stove, cigar lighter, glass lantern, lantern, lighter, oil lamp,
      spirit lamp]
  hearths:
    has: [flame, heater, scorching, fixed]
    members: [fire pit, fireplace, gas fireplace, wood fireplace]
objects:
  cell phone: {has: [bursts], aliases: [cellular telephone, mobile phone, phone, smartphone]}
  laptop: {has: [bursts], aliases: [notebook computer]}
  tablet: {has: [bursts], aliases: [tablet computer]}
  television: {has: [heavy], aliases: [tv, television receiver]}
  remote control: {aliases: [remote]}
  vacuum: {aliases: [vacuum cleaner]}
  fridge: {aliases: [refrigerator, electric refrigerator]}
  cooler: {has: [cold-store]}
  oven: {has: [fixed]}
  microwave: {is: [ovens], has: [microwave, self-stopping], aliases: [microwave oven]}
  toaster: {is: [hot-surfaces], has: [toaster, self-stopping]}
  clothes dryer: {is: [laundry-machines], has: [heater], aliases: [dryer, tumble dryer]}
  camping stove: {has: [burner]}
