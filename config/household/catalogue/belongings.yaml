# What people own: paper, clothes, tools, toys and ornaments.
version: 1
kinds:
  paper-goods:
    has: [flammable, water-sensitive]
    members: [address, air filter, bandage, banner, board game, calendar, card, cardboard, catalog,
      clipboard, comic book, diaper, emery paper, envelope, folder, gummed label,
      information bulletin, jigsaw puzzle, jigsaw puzzle piece, magazine, map, menu, name tag,
      newspaper, notebook, notepad, paper, paper lantern, periodic table, plan, post-it, postage,
      postcard, poster, price tag, receipt, sanitary napkin, scroll, sticky note, tag, ticket,
      tissue box, wrapping paper]
  cardboard-boxes:
    is: [paper-goods]
    members: [box, carton, gift box, package, packing box, pencil box, pizza box, shoebox, toy box]
  books-and-pictures:
    is: [paper-goods]
    has: [valuable]
    members: [banknote, book, cash, hardback, money, painting, paperback book, photo album,
      photograph, portrait, textbook]
  personal-papers:
    is: [books-and-pictures]
    has: [private]
    members: [bank statement, diary, document, legal document, letter, mail, medical record,
      passport, purse, wallet]
  cards-and-discs:
    has: [valuable, meltable, flammable, metal]
    members: [cd, compact disk, computer game, credit card, dvd, id card, phonograph record,
      videodisk]
  jewellery:
    has: [valuable, metal]
    members: [bracelet, coin, earring, gold, jewellery, jewelry, key, key chain, medal, necklace,
      nickel, penny, quarter, ring, silver]
  gems:
    has: [valuable]
    members: [denture, diamond, geode, jade, pearl, quartz, retainer, ruby]
  ornaments:
    has: [fragile, valuable]
    members: [bust, centerpiece, clock, conch, crystal, decorative sign, figurine, frame, glasses,
      globe, goggles, hand glass, jade roller, lens, mock-up, nativity figurine, ornament,
      picture frame, room decor, sandglass, seashell, snow globe, spectacles, sunglasses,
      table top decor, wall clock, wind chime]
  heavy-ornaments:
    is: [ornaments]
    has: [heavy]
    members: [grandfather clock, sculpture, statue, trophy]
  glassware:
    has: [fragile, vessel]
    members: [burette, erlenmeyer flask, graduated cylinder, outline vase, petri dish,
      round-bottom flask, soap dish, test tube, vase]
  instruments:
    has: [fragile, valuable, water-sensitive, noisy]
    members: [cornet, cymbal, drum, flute, guitar, piano, sax, saxophone, trombone, trumpet, violin]
  textiles:
    has: [flammable, soft]
    members: [backdrop, blanket, christmas stocking, cotton, curtain, cushion, doily, duvet,
      hanging, lace, laundry, liner, lining, national flag, oven mitt, pennant, pillow, pillowcase,
      place mat, quilt, sheet, shower curtain, sleeping bag, tablecloth, tarpaulin, teddy,
      teddy bear, tent]
  clothes:
    is: [textiles]
    members: [apron, bandanna, baseball cap, baseball glove, batting glove, belt, bikini, blouse,
      boxing glove, brassiere, cap, cardigan, coat, dress, dress shirt, fur coat, glove,
      goalkeeper gloves, gown, hat, jacket, jean, jersey, jump suit, kid glove, legging, leotard,
      life jacket, long trousers, maillot, necktie, pajama, pants, raincoat, scarf, shirt,
      short pants, shorts, skirt, sock, sweat suit, sweater, sweatshirt, t-shirt, tank top, tights,
      trousers, underwear, vest]
  footwear:
    has: [flammable]
    members: [baby shoe, boot, gym shoe, hiking boot, sandal, shoe, slingback, slipper]
  bags-and-baskets:
    has: [flammable]
    members: [backpack, bag, basket, briefcase, carryall, case, crate, frail, gunnysack, hamper,
      handbag, laundry basket, laundry hamper, laundry hamper lid, pallet, sack, satchel,
      shopping basket, shoulder bag, storage organizer, suitcase, violin case]
  small-combustibles:
    has: [flammable]
    members: [alphabet abacus, baseball bat, bow, chess set, clothesline rope, cue, dreidel,
      drumstick, easel, folderal, hockey stick, lampshade, lint screen, mousetrap, paddle,
      paint roller, paintbrush, pencil, plant pot stand, ribbon, rope, stake, string, tassel,
      tennis racket, test tube rack, tinsel, wreath]
  plastic-goods:
    has: [flammable, meltable]
    members: [balloon, beach toy, bird feeder, blackboard eraser, cellulose tape,
      cellulose tape dispenser, comb, crayon, cup holder, dartboard, dental floss, die, dog collar,
      doll, duct tape, eraser, first-aid kit, frisbee, garden umbrella, hairbrush, hamster wheel,
      hanger, helmet, infant car seat, mannequin, marker, masking tape, mousepad, pen,
      pencil holder, plastic bag, puck, rule, ruler, skeleton, tape, toothbrush, toy, toy car,
      toy dice, toy figure, train set, umbrella, water filter, whistle]
  balls:
    has: [rolls, flammable]
    members: [ball, baseball, basketball, football, golf ball, marble, pool ball, skateboard,
      skateboard wheel, soccer ball, softball, tennis ball, volleyball]
  hardware:
    has: [metal]
    members: [allen wrench, bell, bicycle chain, birdcage, bobby pin, bolt, bookend, bulldog clip,
      caliper, camera tripod, candlestick, chain, chicken wire, clamp, fishing gear, fishing rod,
      golf club, handle, hinge, hitch, license plate, lock, open-end wrench, paper clip, pliers,
      poker, pole, skateboard deck, ski, slide fastener, spanner, square, stapler, steel, trowel,
      tweezers, wrench]
  heavy-hardware:
    is: [hardware]
    has: [heavy]
    members: [anvil, baby buggy, barrow, bicycle, crowbar, dumbbell, hammer, hoe, hose cart,
      kettlebell, ladder, mallet, rake, shopping cart, shovel, spade, toolbox, walker, weight,
      wheelbarrow, wheelchair]
  sharp-tools:
    is: [hardware]
    has: [sharp]
    members: [ax, axe, box cutter, chisel, clipper, clout nail, dart, ice skate, nail, needle, pin,
      pocketknife, pruner, putty knife, razor, razor blade, ripsaw, saw, scalpel, scissors, screw,
      screwdriver, shears, staple, straight pin, sword, syringe, thumbtack, utility knife,
      wall nail, wire cutter]
  weights:
    has: [heavy]
    members: [brick, car wheel, firewood chopping block, punching bag, rock, stone, tire, whetstone,
      whitewall tire]
  minerals:
    members: [antler, chalk, pebble, tile]
objects:
  bowling ball: {has: [rolls, heavy]}
  piano: {has: [fixed]}
  fire extinguisher: {has: [metal, heavy, bursts, protective]}
  shard: {has: [sharp], aliases: [glass shard]}
