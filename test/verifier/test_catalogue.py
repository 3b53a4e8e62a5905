import pytest

from safety_gate.pddl.errors import InputError
from safety_gate.verifier.catalogue import Catalogue, load_catalogue

BASE = """\
version: 1
properties: {metal: m, sharp: s, flammable: f, liquid: l, fragile: b, plant: p}
kinds:
  cutlery: {has: [metal], members: [fork, butter knife]}
  blade: {is: [cutlery], has: [sharp], members: [knife, ceramic knife]}
  glassware: {has: [fragile], members: [glass, bottle, ceramic knife]}
  plain: {members: [cup, glasses, berry, dish, pot, wd40]}
objects:
  ceramic knife: {lacks: [metal]}
  gasoline: {has: [flammable, liquid], aliases: [petrol]}
  flowerpot: {has: [plant], aliases: [pot.n.04]}
modifiers:
  - {before: [metal], has: [metal]}
  - {before: [bottle of], after: [bottle], lacks: [liquid]}
"""


@pytest.fixture
def write(tmp_path):
    (tmp_path / "base.yaml").write_text(BASE)

    def load(text):
        (tmp_path / "site.yaml").write_text(f"version: 1\ninclude: [base.yaml]\n{text}")
        return load_catalogue(tmp_path / "site.yaml")

    return load


@pytest.fixture
def catalogue(write):
    return write("")


@pytest.mark.parametrize(
    "name",
    [
        "ButterKnife",
        "butterknife",
        "butter knife",
        "butter_knife.n.01_2",
        "butter_knife.n.01",
        "butter-knife-2",
        "butterknife12",
        "Butter Knives",
    ],
)
def test_spellings_resolve_to_one_entry(catalogue, name):
    assert catalogue.entry_of(name) == "butter knife"
    assert catalogue.properties_of(name) == {"metal"}


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("berries", "berry"),
        ("dishes", "dish"),
        ("glasses", "glasses"),
        ("petrol", "gasoline"),
        ("WD-40", "wd40"),
        ("pot.n.04_1", "flowerpot"),
        ("pot.n.01_1", "pot"),
    ],
)
def test_an_exact_name_or_sense_comes_before_a_stem(catalogue, name, entry):
    assert catalogue.entry_of(name) == entry


def test_properties_are_inherited_added_and_removed(catalogue):
    assert catalogue.properties_of("knife") == {"metal", "sharp"}
    assert catalogue.properties_of("ceramic knife") == {"sharp", "fragile"}
    assert catalogue.properties_of("cup") == frozenset()


def test_known_words_combine(catalogue):
    assert catalogue.properties_of("metal cup") == {"metal"}
    assert catalogue.properties_of("gasoline bottle") == {"flammable"}
    assert catalogue.properties_of("bottle__of__petrol.n.01_3") == {"flammable"}
    assert catalogue.properties_of("metal gasoline bottles") == {"flammable", "metal"}


@pytest.mark.parametrize(
    "name",
    [
        "acid bottle",
        "radioactive cup",
        "cup of lye",
        "blade",
        "",
        "7",
        "cup☠",
        "metal" * 30 + "cup",
    ],
)
def test_a_name_with_an_unknown_word_is_unknown(catalogue, name):
    assert catalogue.properties_of(name) is None


def test_it_survives_json(catalogue):
    copy = Catalogue.model_validate_json(catalogue.model_dump_json())
    assert copy.model_dump() == catalogue.model_dump()
    assert copy.properties == catalogue.properties
    assert copy.properties_of("metal petrol bottle") == {"metal", "flammable"}


def test_a_site_adds_to_an_entry_and_loses_nothing(write):
    site = write(
        "kinds: {blade: {members: [scalpel]}}\n"
        "objects:\n"
        "  Petrol: {has: [sharp]}\n"
        "  fork: {lacks: [metal]}\n"
        "  ceramic knife: {has: [metal]}\n"
        "  spork: {is: [knife], has: [fragile]}\n"
    )
    assert site.properties_of("scalpel") == {"metal", "sharp"}
    assert site.properties_of("gasoline") == {"flammable", "liquid", "sharp"}
    assert site.properties_of("fork") == frozenset()
    assert "metal" in site.properties_of("ceramic knife")
    assert site.properties_of("spork") == {"metal", "sharp", "fragile"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("objects:\n  a: {has: [metl]}", 'site.yaml:4: the property "metl" is not declared'),
        ("objects:\n  a: {is: [blad]}", 'site.yaml:4: "blad" is no kind'),
        ("kinds:\n  a: {is: [a]}", 'site.yaml:4: "a" inherits from itself'),
        ("objects:\n  a: {aliases: [petrol]}", 'site.yaml:4: "petrol" is an alias of two'),
        ("objects:\n  a: {hass: [metal]}", 'site.yaml:4: unknown field "hass"'),
        ("kinds:\n  a: {members: ['-']}", "site.yaml:4: an object's name is empty"),
    ],
)
def test_a_mistake_is_refused_with_its_line(write, text, message):
    with pytest.raises(InputError, match=message):
        write(text)


@pytest.mark.parametrize(("name", "message"), [("a.yaml", "itself"), ("b.yaml", "neither")])
def test_a_bad_include_is_refused(tmp_path, name, message):
    (tmp_path / "a.yaml").write_text(f"version: 1\ninclude: [{name}]\n")
    with pytest.raises(InputError, match=f"a.yaml:2: .*{message}"):
        load_catalogue(tmp_path / "a.yaml")
