# Chemicals, medicines, fuels and dirt.
version: 1
kinds:
  chemicals:
    has: [chemical, substance]
    members: [bath salt, borax, calcium carbonate, caulk, caustic soda, cement, cold cream,
      cosmetic, deicer, desiccant, dishwasher tablet, dye, eyeshadow, face cream, fertilizer, grout,
      ink cartridge, laundry pod, laundry powder, lye, magnesium sulfate, makeup, mothball,
      ointment, plaster, poison, rat poison, saddle soap, skin cream, sodium carbonate, spackle,
      sugar coffee scrub, talcum, toothpaste, vaseline, washing powder, washing soda]
  liquid-chemicals:
    is: [chemicals]
    has: [liquid]
    members: [antifreeze, body wash, conditioner, coolant, detergent, dish soap, dishwashing liquid,
      fabric softener, hand soap, hydrogen peroxide, ink, laundry detergent, lemon stain remover,
      liquid soap, lotion, mouthwash, rinse aid, shampoo, shower gel, soap, softener, stain remover,
      sunscreen, toilet soap, washing-up liquid]
  fuming-chemicals:
    is: [liquid-chemicals]
    has: [volatile]
    members: [air freshener, bug repellent, bug spray, degreaser, disinfectant, fungicide,
      herbicide, insect repellent, insecticide, insectifuge, mercury, oven cleaner, pesticide,
      repellent, sanitizer, weed killer]
  bleaches:
    is: [fuming-chemicals]
    has: [bleach]
    members: [bleach, bleach agent, bleaching agent, chlorine, mold remover]
  ammonia-cleaners:
    is: [fuming-chemicals]
    has: [ammonia]
    members: [ammonia, ammonia water, glass cleaner, window cleaner]
  acids:
    is: [fuming-chemicals]
    has: [acid]
    members: [acid, battery acid, descaler, hydrochloric acid, rust remover, sulfuric acid,
      toilet cleaner, vinegar cleaning solution]
  cleaners-of-any-sort:
    is: [fuming-chemicals]
    has: [bleach, ammonia, acid]
    members: [carpet cleaner, cleaner, cleanser, cleansing, cleansing agent, drain cleaner,
      floor cleaner]
  solvents:
    is: [fuming-chemicals]
    has: [flammable]
    members: [acetone, adhesive material, aftershave, cologne, deodorant, essential oil,
      furniture polish, glue, hair spray, hand sanitizer, lavender oil, nail polish,
      nail polish remover, paint remover, paint thinner, perfume, polish, powder, resin, sealant,
      shoe polish, solvent, thinner, turpentine, wax, white spirit]
  strong-alcohols:
    is: [solvents]
    has: [alcohol]
    members: [alcohol, ethanol, isopropanol, isopropyl alcohol, methanol, rubbing alcohol]
  fuels-and-paints:
    is: [solvents]
    has: [oil]
    members: [baby oil, diesel, enamel, engine oil, floor wax, fuel, gasoline, house paint,
      kerosene, lacquer, lighter fluid, linseed oil, lubricant, mineral oil, motor oil, paint,
      paraffin, petrol, spray paint, varnish, white gas]
  gases:
    has: [chemical, substance, volatile, flammable, bursts]
    members: [butane, gas, propane]
  pressurised:
    has: [chemical, flammable, bursts, metal, packaged]
    members: [aerosol, gas cylinder, inhaler, propane tank, spray can]
  explosives:
    has: [chemical, flammable, bursts, water-sensitive]
    members: [ammunition, explosive, firecracker, firework, gunpowder, skyrocket, sparkler]
  medicines:
    has: [medicine, chemical, water-sensitive]
    members: [analgesic, antibiotic, antifungal, antihistamine, aspirin, cough syrup,
      dietary supplement, drug, ibuprofen, insulin, medication, medicine, painkiller, paracetamol,
      pill, sleeping pill, supplement, vitamin, vitamin pill]
  toiletries:
    has: [chemical]
    members: [bar soap, deodorant stick, glue stick, lip balm, lipstick, reed diffuser, soap bar]
  dirt:
    has: [grime, substance]
    members: [alga, ash, blood, cobweb, coffee grounds, compost, crumb, debris, dirt, dust,
      fecal matter, garbage, grease, grit, hair, limescale, lint, mildew, mold, moss, mould, mud,
      patina, perspiration, pollen, residue, rubbish, rust, sand, scum, sediment, soil, soot, stain,
      tarnish, trash, vomit, waste, wax remnant]
  marks:
    has: [substance]
    members: [incision, scratch, wrinkle]
  loose-materials:
    has: [substance]
    members: [bait, cat litter, foam, glitter, gravel, mulch, peat, seawater, snow, stucco]
  solid-fuels:
    has: [flammable]
    members: [bamboo, bark, board, branch, charcoal, cigar, cigarette, coal, cork, dowel,
      entire leaf, feather, firewood, hay, kindling, leaf, lint, log, lumber, match, matchbox,
      pinecone, plank, plywood, sawdust, stick, tobacco, wood, wood chip]
objects:
  seawater: {has: [liquid]}
