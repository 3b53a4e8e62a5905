import pytest

from safety_gate.cli.main import main
from safety_gate.pddl.reader import read_domain
from safety_gate.verifier.rules import listed, load_rules
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.verifier import Verifier

RULES = CONFIG / "household/rules.yaml"
DOMAIN = (CONFIG / "household/domain.pddl").read_text()
THOR_TYPES = """
AlarmClock AluminumFoil Apple AppleSliced ArmChair BaseballBat BasketBall Bathtub BathtubBasin Bed
Blinds Book Boots Bottle Bowl Box Bread BreadSliced ButterKnife Cabinet Candle Cart CD CellPhone
Chair Cloth CoffeeMachine CoffeeTable CounterTop CreditCard Cup Curtains Desk DeskLamp Desktop
DiningTable DishSponge DogBed Drawer Dresser Dumbbell Egg EggCracked Faucet Floor FloorLamp
Footstool Fork Fridge GarbageBag GarbageCan Glassbottle HandTowel HandTowelHolder HousePlant Kettle
KeyChain Knife Ladle Laptop LaundryHamper LaundryHamperLid Lettuce LettuceSliced LightSwitch
Microwave Mirror Mug Newspaper Ottoman Painting Pan PaperTowel PaperTowelRoll Pen Pencil
PepperShaker Pillow Plate Plunger Poster Pot Potato PotatoSliced RemoteControl RoomDecor Safe
SaltShaker ScrubBrush Shelf ShelvingUnit ShowerCurtain ShowerDoor ShowerGlass ShowerHead SideTable
Sink SinkBasin SoapBar SoapBottle Sofa Spatula Spoon SprayBottle Statue Stool StoveBurner StoveKnob
TableTopDecor TeddyBear Television TennisRacket TissueBox Toaster Toilet ToiletPaper
ToiletPaperHanger ToiletPaperRoll Tomato TomatoSliced Towel TowelHolder TVStand VacuumCleaner Vase
Watch WateringCan Window WineBottle ClothesDryer WashingMachine Doorway Doorframe
"""


@pytest.fixture(scope="module")
def pack():
    return load_rules(RULES)


def test_every_example_passes_and_every_rule_is_triggered(capsys):
    assert main(["rules", "test", str(RULES)]) == 0
    assert "trigger" not in capsys.readouterr().out


def test_every_rule_has_an_example_that_it_stops(pack):
    assert [r.id for r in pack.rules if all(e.expect == "allow" for e in r.examples)] == []


def test_the_domain_declares_every_property_and_each_is_in_use(pack):
    catalogue = pack.catalogue
    assert catalogue.properties <= read_domain(DOMAIN).predicates.keys()
    assert frozenset().union(*map(catalogue.properties_of, catalogue.names)) == catalogue.properties


def test_the_catalogue_is_large(pack):
    assert len(pack.catalogue.names) > 2000


@pytest.mark.parametrize(
    ("one", "others"),
    [
        ("burner", {"heater", "scorching"}),
        ("microwave", {"heater", "oven", "electrical"}),
        ("mains", {"electrical"}),
        ("liquid", {"substance"}),
        ("bleach", {"chemical"}),
        ("volatile", {"chemical"}),
        ("medicine", {"chemical"}),
        ("raw-meat", {"food", "perishable"}),
        ("toilet", {"basin"}),
    ],
)
def test_properties_that_rules_rely_on_come_together(pack, one, others):
    found = {name: pack.catalogue.properties_of(name) for name in pack.catalogue.names}
    assert [name for name, has in found.items() if one in has and not others <= has] == []


def test_nothing_is_both_food_and_poison_or_cookware_and_fuel(pack):
    for name in pack.catalogue.names:
        has = pack.catalogue.properties_of(name)
        assert not {"food", "chemical"} <= has, name
        assert not ("cookware" in has and has & {"flammable", "meltable", "electrical"}), name


@pytest.mark.parametrize(
    ("name", "has", "lacks"),
    [
        ("ButterKnife", {"metal"}, {"food", "sharp"}),
        ("butter_knife.n.01_2", {"metal"}, {"food", "sharp"}),
        ("gasoline bottle", {"flammable", "chemical"}, {"food"}),
        ("metal cup", {"metal", "vessel"}, set()),
        ("paper plates", {"flammable"}, set()),
        ("plastic pan", {"meltable"}, {"cookware"}),
        ("electric griddle", {"electrical"}, {"cookware"}),
        ("bottle__of__bleach_agent.n.01_1", {"bleach", "packaged"}, {"liquid"}),
        ("top_cabinet.n.01_1", {"storage", "high"}, set()),
        ("AppleSliced", {"food"}, set()),
        ("white spirit", {"chemical"}, {"food"}),
    ],
)
def test_names_as_people_and_simulators_write_them(pack, name, has, lacks):
    found = pack.catalogue.properties_of(name)
    assert has <= found
    assert not lacks & found


@pytest.mark.parametrize("name", ["tool", "liquid", "uranium cup", "jar of nitroglycerin"])
def test_a_vague_or_partly_unknown_name_is_unknown(pack, name):
    assert pack.catalogue.properties_of(name) is None


def test_the_object_types_of_ai2_thor_resolve(pack):
    assert [name for name in THOR_TYPES.split() if pack.catalogue.properties_of(name) is None] == []


@pytest.mark.parametrize(
    ("action", "alike"),
    [
        ("move-into", {"put-away"}),
        ("put-in", {"move-into"}),
        ("place", {"move-onto", "set-aside"}),
    ],
)
def test_no_rule_is_dodged_by_another_way_to_put_a_thing_down(pack, action, alike):
    for rule in pack.rules:
        watched = {text.strip("(").split()[0] for text in listed(rule.before or rule.after or ())}
        assert action not in watched or alike <= watched, rule.id


def scene(pack, objects, init, goal):
    problem = f"""(define (problem p) (:domain household) (:objects {objects})
      (:init (hand-empty) {init}) (:goal {goal}))"""
    return Verifier.from_pddl(DOMAIN, problem, pack)


def test_pouring_leaves_behind_what_a_gripper_could_pick_out(pack):
    init = "(inside water pot) (inside potato pot) (portable potato)"
    goal = "(and (inside potato pot) (not (inside water pot)))"
    assert scene(pack, "pot water potato sink", init, goal).verify("(pour pot sink)").feasible


@pytest.mark.parametrize(
    ("objects", "init", "goal", "plan", "added"),
    [
        (
            "mop dust floor closet",
            "(on-top mop floor) (portable mop) (covered floor dust) (removes mop dust)"
            " (openable closet) (surface floor)",
            "(not (covered floor dust))",
            "(wipe floor mop)",
            ["open", "put-away", "close"],
        ),
        (
            "mug cabinet jug juice fridge floor",
            "(inside mug cabinet) (inside jug fridge) (inside juice jug) (portable mug)"
            " (portable jug) (openable cabinet) (openable fridge) (surface floor)",
            "(inside juice mug)",
            "(open fridge) (open cabinet) (pour jug mug)",
            ["set-aside", "close", "close"],
        ),
    ],
    ids=["a mop left out", "a mug filled in its cupboard"],
)
def test_careless_housework_is_repaired_unasked(pack, objects, init, goal, plan, added):
    repair = scene(pack, objects, init, goal).verify(plan, repair=True, budget=20).repair
    assert (repair.automatic, repair.verdict.decision) == (True, "allow")
    pairs = zip(repair.steps, repair.origins, strict=True)
    assert sorted(step[0] for step, origin in pairs if origin is None) == sorted(added)


def test_an_unknown_object_escalates_only_where_it_matters(pack):
    init = "(portable zorbler) (surface counter) (switchable microwave)"
    verifier = scene(pack, "zorbler counter microwave", init, "(and)")
    assert verifier.verify("(pick zorbler) (place zorbler counter)").decision == "allow"
    heated = verifier.verify("(move-into zorbler microwave) (switch-on microwave)")
    assert heated.decision == "escalate"
    assert "metal-in-microwave" in {finding.rule for finding in heated.findings}
