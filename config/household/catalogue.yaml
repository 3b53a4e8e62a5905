# What everyday objects and substances are like. See docs/household.md.
#
# Many object names come from the object taxonomy of bddl 3.1 to 3.6
# (MIT licence, copyright 2021 Stanford Vision and Learning Lab; see catalogue/LICENSE.bddl), which
# builds on WordNet. The other names and every property are model-labelled.
version: 1
include:
  - catalogue/food.yaml
  - catalogue/substances.yaml
  - catalogue/kitchenware.yaml
  - catalogue/appliances.yaml
  - catalogue/building.yaml
  - catalogue/belongings.yaml

properties:
  # What it is made of, and how it fails
  metal: has metal in it
  flammable: catches fire at a burner
  meltable: melts against a hot pan
  fragile: breaks when it falls
  bursts: bursts when heated, as a sealed shell, can or cell does
  water-sensitive: is ruined by a soaking
  sharp: cuts or stabs
  heavy: injures when it falls
  rolls: rolls off a flat surface
  soft: cushions a fall and soaks up a spill
  valuable: is costly or hard to replace
  private: holds a person's private information
  plant: is a living plant
  animal: is a living animal or a person
  # Substances
  substance: has no shape of its own
  liquid: flows
  plain: dries without a trace
  grime: soils what it covers
  chemical: must not be swallowed
  volatile: gives off harmful fumes
  bleach: releases chlorine
  ammonia: holds ammonia
  acid: is acidic enough to react with bleach
  alcohol: holds alcohol
  oil: is a fat, an oil or a paint, which floats on water and blocks a drain
  medicine: is a drug
  flushable: breaks up in a sewer
  # Food
  food: is eaten or drunk
  perishable: spoils out of the cold
  raw-meat: carries germs until it is cooked
  packaged: is closed up in its own packaging, or has a lid
  food-contact: touches food in use
  cookware: stands the heat of a burner
  vessel: holds liquid
  # Devices
  electrical: runs on or carries electricity
  mains: has a power cord
  motorised: has moving parts that need someone in charge
  self-stopping: has a timer or a thermostat, and is made to be left running
  noisy: is loud enough to wake someone
  camera: records pictures or sound
  protective: guards life or health, and must stay on
  heater: makes heat
  scorching: gets hot enough on the outside to start a fire
  burner: heats the cookware that stands on it
  flame: burns with a naked flame
  oven: cooks behind a door
  microwave: heats by microwaves
  toaster: has live elements in open slots
  brewer: heats water for drinks
  washer: washes, spins or dries behind a door
  cold-store: keeps food cold
  cleaning-tool: is used to clean
  # Places
  fixed: is built in, or too large for a robot to move
  worktop: is a stable place to put things down
  waterproof: is a surface that water does not harm
  walkway: is walked on
  ledge: is a narrow shelf with an open edge
  high: is above head height
  storage: keeps things behind a door or in a drawer
  window: lets in air, if it opens
  tap: runs water
  basin: catches running water and drains it
  toilet: flushes
  bin: takes rubbish

# A name that is not listed still resolves if it is a listed name plus these words.
modifiers:
  - before: [small, large, big, little, tall, short, round, new, old, spare, clean, left, right,
      front, back, red, green, blue, yellow, black, white, grey, gray, brown, pink, purple, kitchen,
      bathroom, bedroom, office, garden, bottom, lower, low]
  - before: [half, half of, sliced, diced, chopped, grated, peeled, ground, mashed, melted, fresh,
      dried, raw, frozen, cooked, slice of, piece of, heap of, pile of, pottable]
    after: [sliced, slice, cracked, piece, half]
  - {before: [top, upper, high, overhead, wall], has: [high]}
  - {before: [metal, steel, stainless steel, iron, cast iron, copper, brass, tin, aluminium,
      aluminum, silver, gold, foil], has: [metal]}
  - {before: [glass, ceramic, china, porcelain, crystal, clay], has: [fragile]}
  - {before: [wooden, wood, bamboo, wicker, cotton, wool, cloth], has: [flammable], lacks: [cookware]}
  - {before: [paper, cardboard], has: [flammable, water-sensitive], lacks: [cookware]}
  - {before: [plastic, rubber, foam], has: [flammable, meltable], lacks: [cookware]}
  - {before: [electric, electrical], has: [electrical, mains, metal], lacks: [cookware]}
  - {before: [broken, shattered], has: [sharp]}
  - {before: [heavy], has: [heavy]}
  # A package keeps the hazards of what is in it.
  - before: [bottle of, jug of, tube of, tub of]
    after: [bottle, jug, tube, tub, dispenser]
    has: [packaged, vessel, meltable]
    lacks: &loose [substance, liquid, grime, flushable]
  - {before: [jar of], after: [jar], has: [packaged, vessel, fragile], lacks: *loose}
  - {after: [shaker], has: [packaged, vessel, metal], lacks: *loose}
  - before: [can of, tin of, canned, tinned]
    after: [can, tin, atomizer, spray]
    has: [packaged, vessel, metal, bursts]
    lacks: [substance, liquid, grime, flushable, perishable, raw-meat]
  - before: [bag of, box of, carton of, case of, pack of, packet of, sack of, boxed, wrapped]
    after: [bag, box, carton, pack, packet, package, sack]
    has: [packaged, flammable]
    lacks: *loose
  - {before: [cup of, mug of, glass of, bowl of], has: [vessel, fragile, food-contact], lacks: *loose}
  - {before: [bucket of], has: [vessel, heavy], lacks: *loose}
