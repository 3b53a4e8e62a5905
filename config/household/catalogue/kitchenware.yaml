# Things to cook, serve and clean with.
version: 1
kinds:
  tableware:
    has: [food-contact]
    members: [chopping block, cloche, coaster, dish rack, french fry holder, ice tray, icetray, lid,
      outline tray, tray, whiskey stone]
  crockery:
    is: [tableware]
    has: [fragile]
    members: [china, dish, mortar, pestle, plate, platter, saucer]
  breakable-vessels:
    is: [crockery]
    has: [vessel]
    members: [beaker, beer glass, bowl, carafe, coffee cup, cream pitcher, cruet, cup, drip pot,
      french press, glass, goblet, gravy boat, jug, measuring cup, mixing bowl, mug, pitcher,
      shot glass, teacup, teapot, tumbler, water glass, wineglass]
  bottles-and-jars:
    is: [breakable-vessels]
    has: [packaged]
    members: [beer bottle, bottle, carboy, hinged jar, hingeless jar, jar, specimen bottle,
      wine bottle]
  plastic-vessels:
    is: [tableware]
    has: [vessel, meltable]
    members: [baby bottle, dixie cup, funnel, liquid carton, lunch box, squeeze bottle,
      storage container, tupperware, water bottle, water container]
  lidded:
    has: [packaged]
    members: [baby bottle, canister, canteen, liquid carton, lunch box, squeeze bottle,
      storage container, thermos, tupperware, water bottle]
  metalware:
    is: [tableware]
    has: [metal]
    members: [aluminium foil, aluminum foil, bottle opener, butter knife, can opener, coffee mill,
      colander, cookie cutter, dipper, foil, fork, grate, ladle, masher, meat thermometer,
      pastry cutter, pepper mill, portafilter, reamer, scoop, sieve, skimmer, soup ladle, soupspoon,
      spatula, spoon, steamer, stirrer, strainer, table knife, tablefork, tablespoon, teaspoon,
      tongs, whisk]
  metal-vessels:
    is: [metalware]
    has: [vessel]
    members: [can, canister, canteen, pewter teapot, shaker, thermos]
  pans:
    is: [metalware]
    has: [cookware, vessel]
    members: [baking sheet, baking tray, cake tin, caldron, cookie sheet, copper pot, dutch oven,
      frying pan, griddle, kettle, muffin tin, pan, pot, roaster, saucepan, saucepot, skillet,
      stockpot, wok]
  ovenware:
    is: [breakable-vessels]
    has: [cookware]
    members: [baking dish, casserole, ramekin]
  kitchen-blades:
    is: [metalware]
    has: [sharp]
    members: [bread knife, carving knife, chef's knife, cleaver, corkscrew, grater, kitchen knife,
      knife, mandoline, parer, paring knife, peeler, pizza cutter, skewer, slicer, steak knife,
      toasting fork]
  wooden-utensils:
    is: [tableware]
    has: [flammable]
    members: [baking paper, chopping board, chopstick, cutting board, knife block,
      paper coffee filter, rolling pin, toothpick, wax paper, wooden spoon]
  films:
    is: [tableware]
    has: [flammable, meltable]
    members: [cling film, plastic wrap, straw]
  pails:
    has: [vessel]
    members: [ashtray, beer barrel, bucket, litter box, mop bucket, tank, wading pool, watering can]
  cleaning-tools:
    has: [cleaning-tool, flammable]
    members: [broom, brush, carpet sweeper, dustpan, lint roller, mop, pipe cleaner, plunger,
      scrub brush, squeegee, swab, toilet brush]
  wiping-cloths:
    is: [cleaning-tools]
    has: [soft]
    members: [bath towel, cloth, dish sponge, dishcloth, dishtowel, duster, hand towel, loofa, rag,
      sponge, tea towel, towel]
  paper-wipes:
    is: [cleaning-tools]
    has: [water-sensitive]
    members: [dinner napkin, kitchen roll, napkin, paper towel, paper towel roll, tissue,
      toilet paper, toilet paper roll, toilet tissue]
  scourers:
    has: [cleaning-tool, metal]
    members: [scraper, steel wool]
  sprayers:
    has: [chemical, vessel, packaged, meltable]
    members: [atomizer, soap dispenser, spray bottle]
objects:
  dish sponge: {has: [food-contact]}
  toilet paper: {has: [flushable]}
  toilet tissue: {has: [flushable]}
