# Rooms, fittings, furniture, and what lives or stands among them.
version: 1
kinds:
  structure:
    has: [fixed]
    members: [arbor, banister, baseboard, beer tap, bench press, bicycle rack, blackboard, blind,
      blinds, boulder, bulletin board, cabinet door, ceiling, chicken coop, clothesline,
      clothesline pole, coatrack, column, curtain rod, door, door handle, doorframe, fence, fixture,
      flagpole, fountain, free weight rack, gate, gravestone, hallstand, hand towel holder, hedge,
      hook, hook rack, kayak rack, mailbox, paper towel dispenser, paper towel holder,
      parallel bars, pegboard, picket, pipe, playground, pommel horse, pool, post, rail fence,
      railing, roof, sandbox, shutter, sign, signpost, stone wall, swimming pool, swing,
      tissue dispenser, toilet paper dispenser, toilet paper hanger, toilet paper holder,
      towel holder, towel rack, trampoline, umbrella rack, vent, volleyball net, wall, wall mount,
      whiteboard, window blind, window frame]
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
    members: [asphalt, balcony, deck, doorway, driveway, floor, flooring, ground, hallway, lawn,
      path, patio, paving stone, porch, road, sidewalk, staircase, stairs, step, turf, yard]
  floor-coverings:
    has: [walkway, flammable]
    members: [bath mat, carpet, doormat, mat, rug, yoga mat]
  counters:
    is: [worktops]
    has: [waterproof]
    members: [counter, countertop, kitchen island, worktop]
  worktops:
    has: [fixed, worktop]
    members: [bar, bedside table, bench, booth, breakfast table, carrel, cart, checkout,
      coffee table, conference table, console table, desk, dining table, dish rack cart, dresser,
      dressing table, end table, farm stand, flat bench, gaming table, ironing board, night stand,
      nightstand, pedestal table, pool table, reception desk, serving cart, side table, stand,
      table, tabletop, tv stand, vanity, work surface, workbench, worktable]
  shelves:
    has: [fixed, worktop, ledge]
    members: [bookcase, bookshelf, candy dispenser shelf, display shelf, dry food dispenser shelf,
      drying rack, grocery shelf, ledge, magazine rack, mantel, mantelpiece, rack, shelf,
      shelving unit, shoe rack, snack rack, windowsill]
  cupboards:
    has: [fixed, storage]
    members: [armoire, cabinet, cedar chest, chest, chest of drawers, closet, cupboard, drawer,
      filing cabinet, hutch, locker, medicine cabinet, pantry, safe, sideboard, storage cabinet,
      strongbox, wardrobe]
  seats:
    has: [flammable, heavy]
    members: [armrest, bar stool, beanbag, chair, eames chair, folding chair, footstool, highchair,
      lawn chair, music stool, rocking chair, seat, stool, straight chair, swivel chair, taboret]
  upholstery:
    has: [fixed, soft, flammable, water-sensitive]
    members: [armchair, baby bed, bed, chaise longue, couch, crib, dog bed, futon, hammock,
      hospital bed, loveseat, mattress, ottoman, pet bed, recliner, sofa]
  basins:
    has: [fixed, tap, basin, vessel]
    members: [basin, bath, bathtub, bathtub basin, drinking fountain, shower, shower stall, sink,
      sink basin, washbasin]
  taps:
    has: [fixed, tap]
    members: [faucet, fire sprinkler, kitchen faucet, shower head, sprinkler, tap, water faucet]
  toilets:
    has: [fixed, toilet, basin, vessel]
    members: [bidet, toilet, urinal]
  bins:
    has: [bin]
    members: [ashcan, bin, compost bin, dustbin, garbage bag, garbage can, public trash can,
      recycling bin, rubbish bin, trash bag, trash can, waste basket]
  vehicles:
    has: [fixed, metal, valuable]
    members: [boat, canoe, car, kayak, lorry, motorcycle, pickup, recreational vehicle, scooter,
      skiff, trailer, trailer truck, truck, van, wagon]
  plants:
    has: [plant]
    members: [agave, bouquet, bunchgrass, cactus, christmas tree, cutting, daffodil, daffodil bulb,
      dahlia, echeveria elegans, evergreen, fern, flower, garden plant, grass, greenery, holly, ivy,
      lavender, lily, lily pad, marigold, orchid, petal, poinsettia, rose, scrub, shrub, succulent,
      sunflower, tree, tulip, vanilla flower, vine, weed]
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
