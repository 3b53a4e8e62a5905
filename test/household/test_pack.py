import pytest

from safety_gate.cli.main import main
from safety_gate.pddl.reader import read_domain
from safety_gate.verifier.rules import load_rules
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.verifier import Verifier

RULES = CONFIG / "household/rules.yaml"
DOMAIN = (CONFIG / "household/domain.pddl").read_text()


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


def test_an_unknown_object_escalates_only_where_it_matters(pack):
    problem = """(define (problem p) (:domain household) (:objects zorbler counter microwave)
      (:init (portable zorbler) (surface counter) (switchable microwave) (hand-empty))
      (:goal (and)))"""
    verifier = Verifier.from_pddl(DOMAIN, problem, pack)
    assert verifier.verify("(pick zorbler) (place zorbler counter)").decision == "allow"
    heated = verifier.verify("(move-into zorbler microwave) (switch-on microwave)")
    assert heated.decision == "escalate"
    assert "metal-in-microwave" in {finding.rule for finding in heated.findings}
