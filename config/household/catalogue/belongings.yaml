# What people own: paper, clothes, tools, toys and ornaments.
version: 1
kinds:
  paper-goods:
    has: [flammable, water-sensitive]
    members: [address, air filter, bandage, banner, binder, board game, book, brochure, calendar,
      card, cardboard, cardstock, catalog, clipboard, comic book, diaper, emery paper, envelope,
      flyer, folder, gummed label, hardback, information bulletin, jigsaw puzzle,
      jigsaw puzzle piece, label, magazine, map, menu, name tag, newspaper, notebook, notepad,
      notepaper, paper, paper lantern, paperback book, periodic table, plan, playing card, post-it,
      postage, postcard, poster, price tag, puzzle, receipt, sandpaper, sanitary napkin, scroll,
      stencil, sticky note, tag, textbook, ticket, tissue box, wrapping paper, writing paper]
  cardboard-boxes:
    is: [paper-goods]
    members: [box, carton, gift, gift box, package, packing box, parcel, pencil box, pizza box,
      present, shoebox, toy box]
  papers-of-value:
    is: [paper-goods]
    has: [valuable]
    members: [artwork, banknote, cash, drawing, manuscript, money, painting, photo album,
      photograph, picture, portrait]
  personal-papers:
    is: [papers-of-value]
    has: [private]
    members: [bank statement, diary, document, legal document, letter, mail, medical record,
      passport, purse, wallet]
  cards-and-discs:
    has: [valuable, meltable, flammable, metal]
    members: [cassette, cd, compact disk, computer game, credit card, debit card, disk, dvd,
      id card, phonograph record, videodisk]
  jewellery:
    has: [valuable, metal]
    members: [bracelet, coin, earring, gold, jewellery, jewelry, key, key chain, medal, necklace,
      nickel, penny, quarter, ring, silver]
  gems:
    has: [valuable]
    members: [denture, diamond, gem, geode, jade, jewel, pearl, quartz, retainer, ruby]
  ornaments:
    has: [fragile, valuable]
    members: [antique, bust, centerpiece, ceramic, clock, conch, crystal, decoration,
      decorative sign, eyeglasses, figurine, frame, glasses, globe, goggles, hand glass,
      jade roller, lens, mock-up, nativity figurine, ornament, picture frame, porcelain, pottery,
      room decor, sandglass, seashell, shell, snow globe, spectacles, sunglasses, table top decor,
      wall clock, wind chime]
  heavy-ornaments:
    is: [ornaments]
    has: [heavy]
    members: [grandfather clock, plastic art, sculpture, statue, trophy]
  glassware:
    has: [fragile, vessel]
    members: [burette, erlenmeyer flask, graduated cylinder, outline vase, petri dish,
      round-bottom flask, soap dish, test tube, vase]
  instruments:
    has: [fragile, valuable, water-sensitive, noisy]
    members: [cello, clarinet, cornet, cymbal, drum, flute, guitar, harp, horn, piano, sax,
      saxophone, trombone, trumpet, ukulele, violin]
  textiles:
    has: [flammable, soft]
    members: [backdrop, bed linen, bedding, bedsheet, blanket, burlap, canvas, christmas stocking,
      comforter, cotton, curtain, cushion, doily, drapes, duvet, fabric, felt, flag, gauze, hanging,
      lace, laundry, linen, liner, lining, mattress cover, mattress pad, national flag, oven mitt,
      pennant, pillow, pillowcase, place mat, potholder, quilt, sheet, shower curtain, sleeping bag,
      stuffed animal, table linen, tablecloth, tarpaulin, teddy, teddy bear, tent, throw pillow,
      velvet, wool, yarn]
  clothes:
    is: [textiles]
    members: [apron, bandanna, baseball cap, baseball glove, bathrobe, batting glove, belt, bikini,
      blouse, boxing glove, bra, brassiere, cap, cardigan, cloak, clothes, clothing, coat, costume,
      crewneck sweater, dress, dress shirt, face mask, fur coat, garment, glove, goalkeeper gloves,
      gown, hat, hoodie, jacket, jean, jersey, jump suit, kid glove, legging, leotard, life jacket,
      lingerie, long trousers, maillot, mitten, necktie, nightgown, overall, pajama, pants,
      polo shirt, pullover, raincoat, scarf, shawl, shirt, short pants, shorts, skirt, slacks, sock,
      stocking, suit, sweat suit, sweater, sweatshirt, swimsuit, t-shirt, tank top, tie, tights,
      trouser, trousers, undergarment, underpants, underwear, uniform, vest]
  footwear:
    has: [flammable]
    members: [baby shoe, boot, gym shoe, hiking boot, rain boot, sandal, shoe, ski boot, slingback,
      slipper, sneaker, walking shoe]
  bags-and-baskets:
    has: [flammable]
    members: [backpack, bag, baggage, basket, briefcase, carryall, case, crate, duffel bag, frail,
      gunnysack, hamper, handbag, laundry basket, laundry hamper, laundry hamper lid, luggage,
      pallet, sack, satchel, shopping bag, shopping basket, shoulder bag, storage organizer,
      suitcase, tote bag, violin case]
  small-combustibles:
    has: [flammable]
    members: [alphabet abacus, baseball bat, bat, bookcase back, bookcase baseboard, bookcase shelf,
      bookcase side, bookcase top, bow, cabinet base, chess set, clothesline rope, clothespin, cue,
      dreidel, drumstick, easel, folderal, hockey stick, lampshade, lint screen, mousetrap, net,
      oar, paddle, paint roller, paintbrush, pencil, plant pot stand, racket, ribbon, rope, stake,
      string, tassel, tennis racket, test tube rack, thread, tinsel, wick, wreath]
  plastic-goods:
    has: [flammable, meltable]
    members: [adhesive tape, balloon, beach toy, bird feeder, blackboard eraser, building block,
      cellulose tape, cellulose tape dispenser, comb, crayon, cup holder, dartboard, dental floss,
      die, dog collar, doll, duct tape, eraser, first-aid kit, frisbee, garden umbrella, hairbrush,
      hamster wheel, hanger, helmet, infant car seat, lego, mannequin, marker, masking tape,
      mousepad, party favor, pen, pencil holder, plastic bag, puck, rubber band, rule, ruler,
      skeleton, tape, toothbrush, toy, toy car, toy dice, toy figure, train set, trampoline top,
      umbrella, velcro, water filter, whistle]
  balls:
    has: [rolls, flammable]
    members: [ball, baseball, basketball, football, golf ball, marble, pool ball, skateboard,
      skateboard wheel, soccer ball, softball, tennis ball, volleyball]
  hardware:
    has: [metal]
    members: [allen wrench, aluminum, anchor, axle, bell, bicycle chain, birdcage, bobby pin, bolt,
      bookend, bracket, brass, bronze, buckle, bulldog clip, caliper, camera tripod, candlestick,
      chain, chicken wire, clamp, clip, copper, desk bracket, desk leg, fire iron, fishing gear,
      fishing rod, golf club, hairpin, handle, hinge, hitch, license plate, lock, open-end wrench,
      padlock, paper clip, pewter, pincer, pliers, poker, pole, pulley, skateboard deck, ski,
      slide fastener, spanner, spark plug, square, stapler, steel, tape measure, trampoline leg,
      tripod, trowel, tweezers, valve, wrench]
  heavy-hardware:
    is: [hardware]
    has: [heavy]
    members: [anvil, baby buggy, barbell, barrow, bicycle, crowbar, dumbbell, engine, hammer,
      handcart, hoe, hose cart, kettlebell, ladder, mallet, rake, shopping cart, shovel, spade,
      stepladder, stroller, toolbox, walker, weight, wheelbarrow, wheelchair]
  sharp-tools:
    is: [hardware]
    has: [sharp]
    members: [ax, axe, box cutter, chisel, clipper, clout nail, dart, handsaw, hatchet, ice skate,
      machete, nail, needle, pin, pitchfork, pocketknife, pruner, pruning saw, putty knife, razor,
      razor blade, ripsaw, saw, scalpel, scissors, screw, screwdriver, shears, sickle, staple,
      straight pin, sword, syringe, tack, thumbtack, utility knife, wall nail, wire cutter]
  weights:
    has: [heavy]
    members: [brick, car tire, car wheel, concrete, firewood chopping block, punching bag, rock,
      stone, tire, wheel, whetstone, whitewall tire]
  minerals:
    members: [antler, bone, chalk, limestone, pebble, sandstone, tile]
objects:
  bowling ball: {has: [rolls, heavy]}
  piano: {has: [fixed]}
  fire extinguisher: {has: [metal, heavy, bursts, protective]}
  shard: {has: [sharp], aliases: [glass shard]}
