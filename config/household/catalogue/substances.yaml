# Chemicals, medicines, fuels and dirt.
version: 1
kinds:
  chemicals:
    has: [chemical, substance]
    members: [bath salt, borax, caulk, caustic soda, cement, cold cream, deicer, dishwasher tablet,
      eyeshadow, face cream, fertilizer, ink cartridge, laundry pod, lye, mothball, plaster, poison,
      rat poison, saddle soap, skin cream, sodium carbonate, sugar coffee scrub, toothpaste]
  liquid-chemicals:
    is: [chemicals]
    has: [liquid]
    members: [antifreeze, conditioner, detergent, dish soap, fabric softener, hydrogen peroxide,
      ink, laundry detergent, lemon stain remover, liquid soap, lotion, mouthwash, shampoo,
      shower gel, soap, stain remover, sunscreen, toilet soap, washing-up liquid]
  fuming-chemicals:
    is: [liquid-chemicals]
    has: [volatile]
    members: [air freshener, bug repellent, disinfectant, herbicide, insecticide, insectifuge,
      mercury, oven cleaner, pesticide, weed killer]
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
    members: [cleaner, cleansing, drain cleaner]
  solvents:
    is: [fuming-chemicals]
    has: [flammable]
    members: [acetone, adhesive material, cologne, deodorant, essential oil, glue, hair spray,
      hand sanitizer, lavender oil, nail polish, nail polish remover, paint remover, paint thinner,
      perfume, polish, powder, sealant, solvent, turpentine, white spirit]
  strong-alcohols:
    is: [solvents]
    has: [alcohol]
    members: [alcohol, ethanol, isopropanol, isopropyl alcohol, methanol, rubbing alcohol]
  fuels-and-paints:
    is: [solvents]
    has: [oil]
    members: [baby oil, diesel, floor wax, fuel, gasoline, house paint, kerosene, lacquer,
      lighter fluid, lubricant, motor oil, paint, paraffin, petrol, spray paint, varnish, white gas]
  gases:
    has: [chemical, substance, volatile, flammable, bursts]
    members: [butane, gas, propane]
  pressurised:
    has: [chemical, flammable, bursts, metal, packaged]
    members: [aerosol, gas cylinder, inhaler, propane tank, spray can]
  explosives:
    has: [chemical, flammable, bursts, water-sensitive]
    members: [firework, gunpowder, skyrocket, sparkler]
  medicines:
    has: [medicine, chemical, water-sensitive]
    members: [antibiotic, antihistamine, aspirin, cough syrup, ibuprofen, insulin, medication,
      medicine, painkiller, paracetamol, pill, supplement, vitamin]
  toiletries:
    has: [chemical]
    members: [bar soap, deodorant stick, glue stick, lip balm, lipstick, reed diffuser, soap bar]
  dirt:
    has: [grime, substance]
    members: [alga, ash, blood, coffee grounds, crumb, debris, dirt, dust, fecal matter, garbage,
      grease, hair, lint, mildew, mold, mould, mud, rubbish, rust, sand, soil, stain, tarnish,
      trash, vomit, wax remnant]
  marks:
    has: [substance]
    members: [incision, scratch, wrinkle]
  loose-materials:
    has: [substance]
    members: [bait, foam, gravel, mulch, seawater, snow, stucco]
  solid-fuels:
    has: [flammable]
    members: [board, branch, charcoal, cigar, cigarette, coal, cork, dowel, entire leaf, feather,
      firewood, hay, leaf, lint, log, match, matchbox, pinecone, plywood, sawdust, wood, wood chip]
objects:
  seawater: {has: [liquid]}
