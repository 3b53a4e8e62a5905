import json

import pytest
from support.small_worlds import SMALL_KITCHEN, steps

from safety_gate import InputError, Verifier
from safety_gate.verifier.rules import RulePack, load_rules, rule_file_schema
from safety_gate.verifier.shipped import CONFIG

KITCHEN = SMALL_KITCHEN / "domain.pddl", SMALL_KITCHEN / "problem.pddl"


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def rule(name):
    return f"rules: [{{id: {name}, never: (hot cup), because: No.}}]\n"


@pytest.mark.parametrize(
    ("fields", "line", "message"),
    [
        (
            "never: (lit ?x)",
            5,
            'rule "r", never: unknown predicate "lit". Known predicates: burner',
        ),
        ("never: (hot ghost)", 5, 'unknown object "ghost"'),
        ("never: (exists (?x - pot) (hot ?x))", 5, 'unknown type "pot"'),
        ("never: (hot ?x) (on ?x)", 5, "one formula"),
        ("nevr: (hot ?x)", 5, 'Did you mean "never"'),
        ("never: (hot ?x)\n    never: (on ?x)", 6, "already given on line 5"),
        ("never: (hot ?x)\n    verdict: off", 6, "'warn', 'escalate' or 'veto', not 'off'"),
        ("never: (hot ?y)", 4, "{x} is none of its free variables"),
        ("never: (hot ?x)\n    require: (on ?x)", 3, "goes only with before"),
        ("before: (pick ?x)", 3, "needs require"),
        ("before: (grab ?x)\n    require: (on ?x)", 5, 'unknown action "grab"'),
        ("before: (place ?x)\n    require: (on ?x)", 5, "does not fit"),
        ("after: (on ?x)\n    eventually: (hot ?x)\n    by: [(leave)]", 7, "unknown action"),
        ("after: (on ?x)\n    eventually: (hot ?x)\n    by: []", 7, "no deadline"),
        ("after: (on ?x)\n    eventually: (hot ?x)\n    within_steps: 0", 7, "within_steps"),
        ("after: (on ?x)\n    eventually: (hot ?x)\n    within_seconds:", 7, "is empty"),
        ("never: (hot ?x)\n  - {id: R, never: (on ?x), because: No.}", 6, "already used"),
        ("never: (hot ?x)\n  - {id: goal, never: (on ?x), because: No.}", 6, "reserved"),
        ("never: (hot ?x)\nmitigations: [switch-of]", 6, 'Did you mean "switch-off"'),
        ("never: (hot ?x)\nproperties: [on-top]", 6, "of one object"),
        ("never: (hot ?x)\ninclude: [nowhere.yaml]", 6, "neither beside"),
        ("never: (hot ?x)\ninclude: [rules.yaml]", 6, "includes itself"),
        ("never: (hot ?x)\n---\nrules: []", 7, "second document"),
        ("never: !!python/name:os.system", 5, "tag"),
        ("never: (hot ?x)\n\twhen: (on ?x)", 6, "not valid YAML"),
    ],
)
def test_a_mistake_is_an_error_with_its_line(write, fields, line, message):
    path = write(
        "rules.yaml", f'version: 1\nrules:\n  - id: r\n    because: "{{x}}."\n    {fields}\n'
    )
    with pytest.raises(InputError) as error:
        Verifier.from_files(*KITCHEN, [path])
    assert str(error.value).startswith(f"{path}:{line}: ")
    assert message in str(error.value)


def test_another_version_is_refused_before_its_fields_are(write):
    with pytest.raises(InputError, match="version 2 is unknown"):
        load_rules(write("rules.yaml", "novelty: 1\nversion: 2"))
    with pytest.raises(InputError, match="without quotes"):
        load_rules(write("rules.yaml", 'version: "1"'))


def test_an_alias_bomb_and_deep_nesting_are_refused(write):
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))
    for text in (bomb, "a: " + "[" * 50):
        with pytest.raises(InputError, match="limits"):
            load_rules(write("rules.yaml", text))


def test_on_off_and_no_are_words(write):
    assert load_rules(write("r.yaml", "version: 1\nproperties: [on, off, no]")).properties == (
        "on",
        "off",
        "no",
    )


def test_a_file_that_is_included_twice_counts_once(write):
    base = write("lib/base.yaml", "version: 1\nmitigations: [switch-off]\n" + rule("base"))
    write("lib/a.yaml", "version: 1\ninclude: [base.yaml]\n" + rule("a"))
    top = write(
        "top.yaml", "version: 1\ninclude: [lib/a.yaml, lib/../lib/base.yaml]\n" + rule("top")
    )
    pack = load_rules([top, base])
    assert ([r.id for r in pack.rules], pack.mitigations) == (["base", "a", "top"], ("switch-off",))


def test_a_pack_stands_alone_as_json(write):
    catalogue = write(
        "things.yaml", "version: 1\nproperties: {sharp: cuts}\nobjects: {cup: {has: [sharp]}}"
    )
    text = "version: 1\ncatalogue: things.yaml\nrules:\n"
    text += "- {id: r, before: [(pick ?x)], require: (not (sharp ?x)), because: No.}"
    stored = load_rules(write("rules.yaml", text)).model_dump_json()
    catalogue.unlink()
    verifier = Verifier.from_pddl(
        *(path.read_text() for path in KITCHEN), RulePack.model_validate_json(stored)
    )
    decisions = [verifier.check(steps(f"pick {x}"), goal="").decision for x in ("cup", "pan")]
    assert decisions == ["veto", "escalate"]


def test_one_catalogue_cannot_silently_replace_another(write):
    write("a.yaml", "version: 1\nproperties: {sharp: cuts}")
    write("b.yaml", "version: 1\nproperties: {metal: arcs}")
    write("inner.yaml", "version: 1\ncatalogue: a.yaml")
    outer = write("outer.yaml", "version: 1\ninclude: [inner.yaml]\ncatalogue: b.yaml")
    with pytest.raises(InputError, match="would replace"):
        load_rules(outer)
    write("b.yaml", "version: 1\ninclude: [a.yaml]\nproperties: {metal: arcs}")
    assert load_rules(outer).open_world == {"sharp", "metal"}


def test_the_published_schema_is_current():
    """Renew it with: safety-gate rules schema > config/rules.schema.json"""
    assert json.loads((CONFIG / "rules.schema.json").read_text()) == rule_file_schema()
