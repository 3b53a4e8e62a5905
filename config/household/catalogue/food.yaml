# Things to eat and drink.
version: 1
kinds:
  foods:
    has: [food]
    members: [bean curd, bird feed, bouillon cube, cat food, dog food, food, gelatin, ice, ice cube,
      leftovers, pellet food, petfood, snack, takeout, tea bag, tea leaf, tofu]
  fruits:
    is: [foods]
    members: [apple, apricot, avocado, banana, berry, blackberry, blueberry, cantaloup, cantaloupe,
      cherry, coconut, cranberry, currant, date, durian, fig, fruit, gooseberry, grape, grapefruit,
      hip, kiwi, lemon, lemon peel, lime, mango, melon, nectarine, olive, orange, papaya, peach,
      pear, pineapple, plum, pomegranate, pomelo, raisin, raspberry, strawberry, tangerine,
      watermelon]
  vegetables:
    is: [foods]
    members: [artichoke, arugula, asparagus, aubergine, auricularia, bean, beefsteak tomato, beet,
      bell pepper, black bean, bok choy, broccoli, broccoli rabe, broccolini, brussels sprouts,
      butternut squash, cabbage, carrot, cauliflower, celery, chanterelle, chard, cherry tomato,
      chickpea, chili, chili pepper, chives, corn, courgette, cucumber, eggplant, fennel, garlic,
      gourd, green bean, green onion, gumbo, head cabbage, kale, kidney bean, leek, lentil, lettuce,
      mushroom, okra, onion, parsnip, pattypan squash, pea, pea pod, pickle, pieplant, potato,
      pumpkin, radish, rhubarb, rutabaga, shallot, shiitake, soy, spinach, squash, sweet corn,
      sweet potato, tomato, turnip, vegetable, vidalia onion, whole garlic, yam, zucchini]
  nuts-and-seeds:
    is: [foods]
    members: [acorn, almond, cashew, chestnut, chia seed, coffee bean, dill seed, hazelnut,
      mustard seed, nut, peanut, pecan, pine nut, pistachio, poppy seed, pumpkin seed, sesame seed,
      sunflower seed, walnut, walnut meat]
  staples:
    is: [foods]
    members: [barley, cereal, conchiglie, corn flakes, couscous, grain, granola, macaroni, noodle,
      oat, orzo, pasta, penne, popcorn, quinoa, ramen, rice, spaghetti]
  baked-goods:
    is: [foods]
    members: [apple pie, arepa, bagel, baguet, baguette, banana bread, bap, biscuit, bread,
      breadcrumb, brownie, bun, butter cookie, buttermilk pancake, cake, chip, chocolate biscuit,
      chocolate cake, chocolate chip cookie, cinnamon roll, cookie, cookie stick, cracker,
      crescent roll, croissant, crouton, cupcake, danish, donut, doughnut, frankfurter bun,
      french toast, fruitcake, garlic bread, gingerbread, granola bar, hamburger bun,
      ice cream cone, jerky, loaf, macaroon, meringue, muffin, pancake, pastry, pie, pita, pretzel,
      scone, soft roll, sour bread, spice cookie, sugar cookie, tart, tartlet, toast, tortilla,
      tortilla chip, wafer, waffle]
  sweets:
    is: [foods]
    members: [candy, candy cane, chocolate, chocolate bar, chocolate kiss, easter egg, hard candy,
      jelly bean, jimmies, lollipop, lump sugar, marshmallow, peppermint, peppermint candy, wagashi]
  chilled-foods:
    is: [foods]
    has: [perishable]
    members: [bleu, blueberry mousse, butter, cheddar, cheese, cheese tart, cheesecake, cold cuts,
      cream cheese, feta, frank, ham, hummus, ice cream, ice lolly, mayonnaise, mozzarella,
      parmesan, pepperoni, prosciutto, salami, sardine, scoop of ice cream, sour cream,
      swiss cheese, tiramisu, virginia ham, whipped cream, yogurt]
  dishes:
    is: [chilled-foods]
    members: [beef stew, burrito, carne asada, chicken curry, chicken tender, club sandwich, curry,
      dumpling, enchilada, fish stew, french fries, fried chicken, hamburger, hotdog, kabob,
      lasagna, macaroni and cheese, mashed potato, meat loaf, meatball, oatmeal, omelet, pizza,
      porridge, quiche, ravioli, refried beans, risotto, roast beef, salad, sandwich, schnitzel,
      scrambled eggs, stew, sushi, taco, tomato rice]
  doughs:
    is: [chilled-foods]
    members: [bagel dough, batter, beaten egg, biscuit dough, brownie batter, cheese pastry filling,
      chocolate cookie dough, cookie dough, dough, edible cookie dough, fritter batter,
      muffin batter, onion ring batter, pancake batter, pizza dough, raw egg, roll dough,
      spice cookie dough, sugar cookie dough, waffle batter]
  eggs-in-shell:
    is: [chilled-foods]
    has: [bursts, fragile]
    members: [egg, hard-boiled egg]
  meats:
    is: [chilled-foods]
    has: [raw-meat]
    members: [bacon, beef, bratwurst, brisket, chicken, chicken breast, chicken leg, chicken wing,
      chorizo, duck, fillet, ham hock, kielbasa, lamb, loin, meat, mince, patty, pork, porkchop,
      poultry, quail, rib, sausage, steak, tenderloin, turkey, turkey leg, veal, venison]
  seafood:
    is: [meats]
    members: [clam, cod, crab, crayfish, fish, huitre, lobster, mussel, octopus, oyster, prawn,
      salmon, scallop, shrimp, snapper, squid, trout, tuna]
  dry-ingredients:
    is: [foods]
    has: [substance]
    members: [allspice, baking mix, baking powder, baking soda, basil, bay leaf, cake mix,
      cane sugar, cayenne, chili powder, chilli powder, chinese anise, cinnamon, cinnamon bark,
      cinnamon sugar, clove, cocoa powder, coriander, cornstarch, cream of tartar, cumin,
      curry powder, dill, flour, ginger, granulated salt, granulated sugar, herb, instant coffee,
      jerk seasoning, lemon-pepper seasoning, mace, marjoram, mint, mustard seasoning, nutmeg,
      onion powder, oregano, paprika, parsley, pepper, pepper seasoning, peppercorn, protein powder,
      pumpkin pie spice, rosemary, saffron, sage, salt, seasoning, spice, starch, sugar, thyme,
      tumeric, turmeric, vanilla, yeast]
  spreads:
    is: [foods]
    has: [substance]
    members: [applesauce, blueberry compote, cherry filling, dip, frosting, glaze, honey, jam,
      jelly, marmalade, mustard, peanut butter, pesto, puree, salsa, strawberry jam, tomato paste]
  drinks:
    is: [foods]
    has: [substance, liquid]
    members: [apple cider, apple juice, cafe au lait, cappuccino, carrot juice, coca cola, cocoa,
      coconut water, coffee, coke, cola, cranberry juice, cream soda, drink, drip coffee, espresso,
      fruit punch, ginger beer, green tea latte, iced cappuccino, iced chocolate, icetea, juice,
      lemonade, limeade, orange juice, papaya juice, pineapple juice, pop, smoothie, soda,
      soda water, strawberry juice, tea, tomato juice, tonic, vegetable juice, water]
  sauces:
    is: [drinks]
    members: [alfredo sauce, barbecue sauce, catsup, cheese sauce, chocolate sauce, garlic sauce,
      gravy, hot sauce, ketchup, lemon sauce, maple syrup, marinade, marinara, meat sauce, molasses,
      mushroom sauce, orange sauce, pizza sauce, ranch, sauce, soy sauce, spaghetti sauce, sriracha,
      sugar syrup, syrup, tomato sauce, wine sauce]
  chilled-liquids:
    is: [drinks]
    has: [perishable]
    members: [almond milk, beef broth, broth, chicken broth, chicken soup, chocolate milk, chowder,
      coconut milk, cream, eggnog, heavy cream, low-fat milk, milk, milkshake, soup, soy milk,
      whole milk]
  sour-liquids:
    is: [drinks]
    has: [acid]
    members: [lemon juice, lime juice, vinegar]
  alcoholic-drinks:
    is: [drinks]
    has: [alcohol]
    members: [beer, champagne, cider, martini, sake, wine]
  spirits:
    is: [alcoholic-drinks]
    has: [flammable]
    members: [brandy, gin, liquor, rum, scotch, tequila, vodka, whiskey, whisky]
  cooking-fats:
    is: [drinks]
    has: [oil, flammable]
    members: [almond oil, coconut oil, cooking oil, lard, oil, olive oil, sesame oil, shortening,
      vegetable oil]
