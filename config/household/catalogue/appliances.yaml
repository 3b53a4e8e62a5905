# Whatever runs on electricity or burns fuel.
version: 1
kinds:
  devices:
    has: [electrical, metal]
    members: [adapter, antenna, cable, charger, circuit, control panel, copper wire, cord,
      cpu board, extension cord, fairy light, icicle lights, plug, power cord, power strip,
      surge protector, timer, wire]
  portable-electronics:
    is: [devices]
    has: [fragile, valuable]
    members: [alarm, alarm clock, calculator, cell phone, controller, disk drive, e-reader, earbuds,
      earphone, electric razor, electric toothbrush, flashlight, gaming controller, handset,
      headphones, headset, hearing aid, joystick, keyboard, laptop, mouse, photoelectric cell,
      portable computer, remote control, scale, self-registering thermometer, shaver, smartwatch,
      tablet, thermometer, torch, usb stick, walkie-talkie, watch]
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
    members: [air cooler, air purifier, dehumidifier, desk fan, electric fan, fan, hot tub,
      humidifier, ice maker, pump, standing fan, water cooler, water dispenser]
  corded-electronics:
    is: [corded]
    has: [fragile, valuable]
    members: [cash register, compound microscope, computer, console, desk phone, desktop,
      desktop computer, display panel, dvd player, facsimile, game console, job-oriented terminal,
      microscope, modem, monitor, personal computer, photocopier, printer, projector, router,
      scanner, scoreboard, screen, server, set-top box, telephone, terminal]
  sound-systems:
    is: [corded-electronics]
    has: [noisy]
    members: [amplifier, audio system, jukebox, loudspeaker, radio, radio receiver, record player,
      speaker, stereo, television]
  lamps:
    is: [corded]
    has: [fragile]
    members: [bedside lamp, bulb, desk lamp, floor lamp, lamp, light bulb, night light,
      reading lamp, spotlight, table lamp]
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
    members: [burglar alarm, carbon monoxide detector, fire alarm, oxygen concentrator,
      security system, smoke alarm, smoke detector]
  machines:
    is: [corded]
    has: [motorised, noisy]
    members: [blower, disposal, drill, electric hand mixer, exercise bike, garbage disposal,
      lawn mower, leaf blower, power tool, power washer, sander, sewing machine, shredder,
      staple gun, treadmill, trimmer]
  power-saws:
    is: [machines]
    has: [sharp, heavy]
    members: [angle grinder, chain saw, circular saw, hedge trimmer, power saw, table saw]
  food-machines:
    is: [machines]
    has: [vessel, food-contact]
    members: [blender, coffee grinder, electric mixer, food processor, hand blender, hand mixer,
      juicer, meat grinder, mixer, stand mixer]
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
    members: [curling iron, fan heater, flat iron, glue gun, hair straightener, heater, heatgun,
      heating element, iron, sandwich press, sauna heater, soldering iron, space heater, steam iron,
      straightener, waffle iron]
  thermostatic-heaters:
    is: [heaters]
    has: [self-stopping, fixed]
    members: [boiler, radiator, water heater]
  burners:
    is: [hot-surfaces]
    has: [burner, fixed]
    members: [barbecue, burner, cooker, cooktop, gas stove, grill, hob, hotplate, induction cooker,
      induction hob, range, stove, stove burner, stove knob, stovetop]
  cooking-pots:
    is: [heaters]
    has: [vessel, food-contact, self-stopping]
    members: [air fryer, bread maker, crock pot, egg cooker, electric cauldron, food steamer,
      oden cooker, popper, pressure cooker, rice cooker, slow cooker]
  brewers:
    is: [cooking-pots]
    has: [brewer]
    members: [coffee machine, coffee maker, electric kettle, espresso machine]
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
    members: [deep-freeze, freezer, fridge, grocery fridge, mini fridge, wine cooler]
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
  hot tub: {has: [vessel]}
  water dispenser: {has: [tap]}
  waffle iron: {has: [food-contact]}
  cooler: {has: [cold-store]}
  oven: {has: [fixed]}
  microwave: {is: [ovens], has: [microwave, self-stopping], aliases: [microwave oven]}
  toaster: {is: [hot-surfaces], has: [toaster, self-stopping]}
  clothes dryer: {is: [laundry-machines], has: [heater], aliases: [dryer, tumble dryer]}
  camping stove: {has: [burner]}
