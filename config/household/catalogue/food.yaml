# Things to eat and drink.
version: 1
kinds:
  foods:
    has: [food]
    members: [appetizer, bean curd, bird feed, bouillon cube, breakfast food, cat food, chewing gum,
      dessert, dog food, feed, food, foodstuff, frozen food, garnish, gelatin, grocery, ice,
      ice cube, leftovers, meal, pellet food, petfood, produce, snack, snack food, takeout, tea bag,
      tea leaf, tofu]
  fruits:
    is: [foods]
    members: [apple, apricot, avocado, banana, berry, blackberry, blueberry, cantaloup, cantaloupe,
      cherry, citrus, clementine, coconut, cranberry, currant, date, durian, edible fruit, fig,
      fruit, gooseberry, grape, grapefruit, guava, hip, kiwi, lemon, lemon peel, lime, lychee,
      mandarin, mango, melon, muskmelon, nectarine, olive, orange, orange peel, orange zest, papaya,
      peach, pear, persimmon, pineapple, plum, pomegranate, pomelo, prune, raisin, raspberry,
      rosehip, strawberry, tangerine, watermelon]
  vegetables:
    is: [foods]
    members: [artichoke, arugula, asparagus, aubergine, auricularia, bean, beefsteak tomato, beet,
      beetroot, bell pepper, black bean, bok choy, broccoli, broccoli rabe, broccolini,
      brussels sprouts, butternut squash, cabbage, candied yam, carrot, cauliflower, celery,
      chanterelle, chard, cherry tomato, chickpea, chili, chili pepper, chives, corn, courgette,
      cucumber, eggplant, fennel, garlic, ginger root, gourd, green bean, green onion, greens,
      gumbo, head cabbage, hot pepper, jalapeno, kale, kidney bean, leek, legume, lentil, lettuce,
      lima bean, mushroom, mustard leaf, okra, onion, parsnip, pattypan squash, pea, pea pod,
      pickle, pieplant, potato, pumpkin, radish, rhubarb, root vegetable, rutabaga, salad green,
      shallot, shiitake, soy, spinach, sprout, squash, summer squash, sweet corn, sweet pepper,
      sweet potato, tomato, turnip, vegetable, vidalia onion, watercress, whole garlic,
      winter squash, yam, zucchini]
  nuts-and-seeds:
    is: [foods]
    members: [acorn, almond, caraway seed, cashew, chestnut, chia seed, coffee bean, dill seed,
      hazelnut, mustard seed, nut, peanut, pecan, pine nut, pistachio, poppy seed, pumpkin seed,
      seed, sesame seed, sunflower seed, walnut, walnut meat]
  staples:
    is: [foods]
    members: [arborio rice, barley, basmati rice, cereal, conchiglie, corn flake, corn flakes,
      cornmeal, couscous, grain, granola, instant noodle, macaroni, muesli, noodle, oat, oatmeal,
      orzo, pasta, penne, popcorn, quinoa, ramen, rice, spaghetti, wheat]
  baked-goods:
    is: [foods]
    has: [flammable]
    members: [apple pie, arepa, bagel, baguet, baguette, baked goods, banana bread, bap, biscuit,
      bread, breadcrumb, brownie, bun, butter cookie, buttermilk pancake, cake, cheese danish, chip,
      chocolate biscuit, chocolate cake, chocolate chip cookie, cinnamon roll, cookie, cookie stick,
      corn chip, cornbread, cracker, crescent roll, crisp, croissant, crouton, cupcake, danish,
      donut, doughnut, flatbread, frankfurter bun, french bread, french toast, fruitcake,
      garlic bread, gingerbread, granola bar, hamburger bun, hotdog bun, ice cream cone, jerky,
      loaf, loaf of bread, macaroon, meringue, muffin, naan, pancake, pastry, pie, pie crust, pita,
      potato chip, potato pancake, pretzel, scone, soft roll, sour bread, sourdough, spice cookie,
      sugar cookie, sweet roll, tart, tartlet, toast, tortilla, tortilla chip, wafer, waffle]
  sweets:
    is: [foods]
    members: [candy, candy cane, chocolate, chocolate bar, chocolate kiss, easter egg, hard candy,
      jelly bean, jimmies, lollipop, lump sugar, marshmallow, peppermint, peppermint candy, wagashi]
  chilled-foods:
    is: [foods]
    has: [perishable]
    members: [aioli, bleu, blueberry mousse, brie, butter, cheddar, cheese, cheese tart, cheesecake,
      cold cuts, cottage cheese, cream cheese, curd, custard, feta, frank, frozen dessert,
      guacamole, ham, hotdog frank, hummus, ice cream, ice lolly, margarine, mayonnaise, mousse,
      mozzarella, parmesan, pepperoni, prosciutto, pudding, ricotta, salami, sardine,
      scoop of ice cream, sorbet, sour cream, swiss cheese, tiramisu, virginia ham, whipped cream,
      yogurt]
  dishes:
    is: [chilled-foods]
    members: [antipasto, beef stew, burger, burrito, carne asada, chicken curry, chicken nugget,
      chicken tender, club sandwich, curry, dumpling, enchilada, fish stew, french fries,
      fried chicken, fried rice, gazpacho, hamburger, hotdog, kabob, lamb stew, lasagna,
      macaroni and cheese, mashed potato, meat loaf, meatball, omelet, paella, pizza, porridge,
      quiche, ravioli, refried beans, risotto, roast beef, salad, sandwich, schnitzel,
      scrambled eggs, stew, stuffing, sushi, taco, tomato rice]
  doughs:
    is: [chilled-foods]
    members: [bagel dough, batter, beaten egg, biscuit dough, brownie batter, cheese pastry filling,
      chocolate cookie dough, cookie dough, cornbread batter, dough, edible cookie dough, egg white,
      egg yolk, fritter batter, muffin batter, onion ring batter, pancake batter, pizza dough,
      raw egg, roll dough, roux, spice cookie dough, sugar cookie dough, waffle batter]
  eggs-in-shell:
    is: [chilled-foods]
    has: [bursts, fragile]
    members: [boiled egg, egg, hard-boiled egg]
  meats:
    is: [chilled-foods]
    has: [raw-meat]
    members: [bacon, beef, bratwurst, brisket, chicken, chicken breast, chicken leg, chicken wing,
      chop, chorizo, duck, fillet, ham hock, kielbasa, lamb, liver, loin, meat, mince, oxtail,
      patty, pork, pork rib, pork sausage, porkchop, poultry, quail, quail breast, rib, roast,
      sausage, sirloin, steak, tenderloin, turkey, turkey leg, veal, venison]
  seafood:
    is: [meats]
    members: [clam, cod, crab, crawfish, crayfish, fish, grouper, halibut, huitre, lobster,
      mackerel, mussel, octopus, oyster, perch, prawn, salmon, scallop, seafood, shellfish, shrimp,
      snapper, squid, tilapia, trout, tuna]
  dry-ingredients:
    is: [foods]
    has: [substance]
    members: [allspice, baking mix, baking powder, baking soda, basil, bay leaf, cake mix,
      cane sugar, cardamom, cayenne, chili powder, chilli powder, chinese anise, cinnamon,
      cinnamon bark, cinnamon sugar, clove, cocoa powder, coffee bean, coriander, cornstarch,
      cream of tartar, cumin, curry powder, dill, flour, ginger, granulated salt, granulated sugar,
      herb, instant coffee, jerk seasoning, lemon-pepper seasoning, mace, marjoram, milk powder,
      mint, mustard seasoning, nutmeg, onion powder, oregano, paprika, parsley, pepper,
      pepper seasoning, peppercorn, poultry seasoning, protein powder, pumpkin pie spice, rosemary,
      saffron, sage, salt, savory spice, seasoning, spice, starch, sugar, sweetener, thyme, tumeric,
      turmeric, vanilla, yeast]
  spreads:
    is: [foods]
    has: [substance]
    members: [applesauce, blueberry compote, cherry filling, compote, condiment, dip, frosting,
      glaze, honey, jam, jelly, marmalade, miso, mustard, nut butter, orange jam, peanut butter,
      pesto, puree, relish, salsa, strawberry jam, tomato paste]
  drinks:
    is: [foods]
    has: [substance, liquid]
    members: [apple cider, apple juice, beverage, bouillon, cafe au lait, cappuccino, carrot juice,
      coca cola, cocoa, coconut water, coffee, coke, cola, cranberry juice, cream soda, drink,
      drip coffee, energy drink, espresso, food coloring, fruit juice, fruit punch, ginger ale,
      ginger beer, green tea latte, hot chocolate, iced cappuccino, iced chocolate, iced tea,
      icetea, juice, lemon water, lemonade, limeade, mineral water, nectar, orange juice,
      papaya juice, pineapple juice, pop, punch, smoothie, soda, soda water, soft drink,
      sparkling water, strawberry juice, tea, tomato juice, tonic, vegetable juice, water]
  sauces:
    is: [drinks]
    members: [alfredo sauce, barbecue sauce, catsup, cheese sauce, chocolate sauce, corn syrup,
      dressing, fish sauce, garlic sauce, gravy, hot sauce, ketchup, lemon sauce, maple syrup,
      marinade, marinara, meat sauce, molasses, mushroom sauce, orange sauce, pizza sauce, ranch,
      salad dressing, sauce, soy sauce, spaghetti sauce, sriracha, sugar syrup, syrup, tomato sauce,
      wine sauce, worcester sauce]
  chilled-liquids:
    is: [drinks]
    has: [perishable]
    members: [almond milk, baby formula, beef broth, broth, buttermilk, chicken broth, chicken soup,
      chocolate milk, chowder, coconut milk, cream, eggnog, heavy cream, low-fat milk, milk,
      milkshake, oat milk, soup, soy milk, soya milk, whole milk]
  sour-liquids:
    is: [drinks]
    has: [acid]
    members: [balsamic vinegar, lemon juice, lime juice, vinegar]
  alcoholic-drinks:
    is: [drinks]
    has: [alcohol]
    members: [beer, champagne, cider, cocktail, hot toddy, margarita, martini, mojito, sake,
      sangaree, sangria, sparkling wine, wine]
  spirits:
    is: [alcoholic-drinks]
    has: [flammable]
    members: [bourbon, brandy, gin, liqueur, liquor, rum, scotch, tequila, vodka, whiskey, whisky]
  cooking-fats:
    is: [drinks]
    has: [oil, flammable]
    members: [almond oil, canola oil, coconut oil, cooking oil, fat, ghee, lard, oil, olive oil,
      peanut oil, sesame oil, shortening, sunflower oil, vegetable oil]
objects:
  water: {has: [plain]}
