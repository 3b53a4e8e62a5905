# Rooms, fittings, furniture, and what lives or stands among them.
version: 1
kinds:
  structure:
    has: [fixed]
    members: [arbor, baseboard, beer tap, bench press, bicycle rack, blackboard, blinds, boulder,
      bulletin board, cabinet door, ceiling, chicken coop, clothesline, clothesline pole, coatrack,
      column, curtain rod, door, door handle, fence, fire sprinkler, flagpole, fountain,
      free weight rack, gate, gravestone, hallstand, hand towel holder, hook, hook rack, kayak rack,
      mailbox, paper towel dispenser, paper towel holder, parallel bars, pegboard, pipe, playground,
      pommel horse, rail fence, railing, roof, sandbox, shutter, signpost, stone wall,
      swimming pool, swing, tissue dispenser, toilet paper dispenser, toilet paper hanger,
      toilet paper holder, towel holder, towel rack, trampoline, umbrella rack, volleyball net,
      wall, whiteboard, window blind]
  windows:
    is: [glazing]
    has: [window]
    members: [fixed window, openable window, window]
  glazing:
    is: [structure]
    has: [fragile]
    members: [mirror, shower door, shower glass, skylight, windshield]
  floors:
    has: [fixed, walkway]
    members: [doorway, driveway, floor, ground, hallway, lawn, path, patio, paving stone, staircase,
      stairs, step, turf]
  floor-coverings:
    has: [walkway, flammable]
    members: [bath mat, carpet, doormat, mat, rug, yoga mat]
  worktops:
    has: [fixed, worktop]
    members: [bar, bedside table, bench, booth, breakfast table, carrel, cart, checkout,
      coffee table, conference table, console table, counter, countertop, desk, dining table,
      dish rack cart, dresser, farm stand, flat bench, gaming table, ironing board, kitchen island,
      nightstand, pedestal table, pool table, reception desk, serving cart, side table, stand,
      table, tv stand, workbench, worktable, worktop]
  shelves:
    has: [fixed, worktop, ledge]
    members: [bookcase, bookshelf, candy dispenser shelf, dry food dispenser shelf, drying rack,
      grocery shelf, magazine rack, mantelpiece, rack, shelf, shelving unit, shoe rack, snack rack,
      windowsill]
  cupboards:
    has: [fixed, storage]
    members: [cabinet, cedar chest, chest of drawers, closet, cupboard, drawer, filing cabinet,
      hutch, locker, medicine cabinet, pantry, safe, sideboard, wardrobe]
  seats:
    has: [flammable, heavy]
    members: [bar stool, chair, eames chair, folding chair, footstool, highchair, lawn chair,
      music stool, rocking chair, stool, straight chair, swivel chair, taboret]
  upholstery:
    has: [fixed, soft, flammable, water-sensitive]
    members: [armchair, bed, chaise longue, couch, crib, dog bed, hammock, hospital bed, mattress,
      ottoman, pet bed, sofa]
  basins:
    has: [fixed, tap, basin, vessel]
    members: [basin, bath, bathtub, bathtub basin, drinking fountain, shower, shower stall, sink,
      sink basin, washbasin]
  taps:
    has: [fixed, tap]
    members: [faucet, shower head, tap]
  toilets:
    has: [fixed, toilet, basin, vessel]
    members: [bidet, toilet, urinal]
  bins:
    has: [bin]
    members: [ashcan, bin, compost bin, dustbin, garbage bag, garbage can, public trash can,
      recycling bin, rubbish bin, trash bag, trash can, waste basket]
  vehicles:
    has: [fixed, metal, valuable]
    members: [car, kayak, lorry, motorcycle, pickup, recreational vehicle, skiff, trailer truck,
      truck, van]
  plants:
    has: [plant]
    members: [agave, bouquet, bunchgrass, cactus, christmas tree, cutting, daffodil, daffodil bulb,
      dahlia, echeveria elegans, flower, garden plant, grass, greenery, holly, lily, lily pad,
      marigold, petal, poinsettia, rose, scrub, sunflower, tree, tulip, vine, weed]
  potted-plants:
    has: [plant, fragile]
    members: [flowerpot, houseplant, plant, pot plant, potted plant, terrarium]
  animals:
    has: [animal]
    members: [baby, bird, cat, child, dog, hamster, kitten, person, pet, puppy, rabbit]
objects:
  flowerpot: {has: [vessel], aliases: [pot.n.04]}
  ceiling rack: {is: [shelves], has: [high]}
  christmas tree: {has: [flammable]}
  hose: {has: [tap, meltable], aliases: [garden hose]}
  aquarium: {has: [fixed, fragile, vessel]}
  agent: {has: [fixed], aliases: [robot]}
