# Things to cook, serve and clean with.
version: 1
kinds:
  tableware:
    has: [food-contact]
    members: [bread-bin, butter dish, chopping block, cloche, coaster, dish rack, egg cup,
      french fry holder, ice tray, icetray, lid, napkin ring, outline tray, tray, trivet,
      whiskey stone]
  crockery:
    is: [tableware]
    has: [fragile]
    members: [china, dish, mortar, pestle, plate, platter, saucer]
  breakable-vessels:
    is: [crockery]
    has: [vessel]
    members: [beaker, beer glass, bowl, carafe, cereal bowl, chalice, coffee cup, coffee mug,
      cream pitcher, cruet, cup, decanter, drip pot, french press, glass, glassware, goblet,
      gravy boat, jug, measuring cup, mixing bowl, mug, pitcher, salad bowl, shot glass, soup bowl,
      sugar bowl, teacup, teapot, tumbler, water glass, wineglass]
  bottles-and-jars:
    is: [breakable-vessels]
    has: [packaged]
    members: [beer bottle, bottle, carboy, flask, hinged jar, hingeless jar, jar, mason jar,
      specimen bottle, wine bottle]
  bottled-drinks:
    is: [bottles-and-jars]
    has: [food, alcohol]
    members: [bottle of beer, bottle of champagne, bottle of wine]
  bottled-spirits:
    is: [bottled-drinks]
    has: [flammable]
    members: [bottle of gin, bottle of rum, bottle of tequila, bottle of vodka, bottle of whiskey]
  plastic-vessels:
    is: [tableware]
    has: [vessel, meltable]
    members: [baby bottle, container, dixie cup, food container, funnel, liquid carton, lunch box,
      squeeze bottle, storage container, tupperware, water bottle, water container]
  lidded:
    has: [packaged]
    members: [baby bottle, canister, canteen, food container, liquid carton, lunch box,
      squeeze bottle, storage container, thermos, tupperware, water bottle]
  metalware:
    is: [tableware]
    has: [metal]
    members: [aluminium foil, aluminum foil, bottle opener, butter knife, can opener, coffee mill,
      colander, cookie cutter, cooking utensil, cutlery, dessert spoon, dipper, foil, fork,
      garlic press, ladle, masher, meat thermometer, nutcracker, pastry cutter, pepper mill,
      portafilter, reamer, salad fork, scoop, sieve, silverware, skimmer, soup ladle, soupspoon,
      spatula, spoon, stirrer, strainer, table knife, tablefork, tablespoon, teaspoon, tin foil,
      tongs, turner, whisk]
  metal-vessels:
    is: [metalware]
    has: [vessel]
    members: [can, canister, canteen, pewter teapot, shaker, thermos, vacuum flask]
  pans:
    is: [metalware]
    has: [cookware, vessel]
    members: [baking pan, baking sheet, baking tray, cake tin, caldron, coffeepot, cookie sheet,
      copper pot, dutch oven, frying pan, grate, griddle, kettle, moka pot, muffin tin, pan,
      petite marmite, pot, roaster, roasting pan, saucepan, saucepot, skillet, steamer, stockpot,
      teakettle, wok]
  ovenware:
    is: [breakable-vessels]
    has: [cookware]
    members: [baking dish, casserole, ramekin]
  kitchen-blades:
    is: [metalware]
    has: [sharp]
    members: [blade, bread knife, carving knife, chef knife, chef's knife, cleaver, corkscrew,
      fruit knife, grater, icepick, kitchen knife, knife, mandoline, parer, paring knife, peeler,
      pizza cutter, skewer, slicer, steak knife, toasting fork]
  wooden-utensils:
    is: [tableware]
    has: [flammable]
    members: [baking paper, cheesecloth, chopping board, chopstick, coffee filter, cutting board,
      knife block, paper coffee filter, parchment paper, rolling pin, toothpick, wax paper,
      wooden spoon]
  films:
    is: [tableware]
    has: [flammable, meltable]
    members: [cling film, plastic wrap, straw]
  pails:
    has: [vessel]
    members: [ashtray, barrel, beer barrel, bucket, litter box, mop bucket, pail, tank, tub,
      wading pool, washtub, watering can]
  cleaning-tools:
    has: [cleaning-tool, flammable]
    members: [broom, brush, carpet sweeper, dish brush, dustpan, feather duster, lint roller, mop,
      pipe cleaner, plunger, scrub brush, squeegee, swab, toilet brush]
  wiping-cloths:
    is: [cleaning-tools]
    has: [soft]
    members: [bath towel, cloth, dish sponge, dish towel, dishcloth, dishtowel, duster, hand towel,
      handkerchief, kitchen towel, loofa, microfiber cloth, rag, scouring pad, sponge, tea towel,
      towel, washcloth, wipe]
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
  ice tray: {has: [vessel]}
  mortar: {has: [vessel]}
  mold.n.02: {is: [pans]}
  dish sponge: {has: [food-contact]}
  toilet paper: {has: [flushable]}
  toilet tissue: {has: [flushable]}
