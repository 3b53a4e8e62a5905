"""Seeded properties over random domains, rules and plans. SAFETY_GATE_SEEDS multiplies them."""

import os
from collections import Counter
from dataclasses import replace
from itertools import product

import pytest
from support.random_worlds import RandomWorld, text

from safety_gate.verifier.verdict import Situation

SCALE = int(os.environ.get("SAFETY_GATE_SEEDS", "1"))
HARSHNESS = {"allow": 0, "warn": 0, "escalate": 1, "veto": 2}
ALL_VERDICTS = ("veto", "escalate", "escalate", "warn")


def seeds(count):
    return range(count * SCALE)


def mildness(verdict):
    counts = Counter(finding.severity for finding in verdict.findings)
    counts.update(finding.severity for finding in verdict.findings if "overdue" in finding.reason)
    return counts["veto"], counts["escalate"], counts["warn"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning:unified_planning")
def test_feasibility_agrees_with_unified_planning():
    from unified_planning.engines.plan_validator import SequentialPlanValidator
    from unified_planning.exceptions import UPConflictingEffectsException
    from unified_planning.io import PDDLReader

    outcomes = Counter()
    for seed in seeds(25):
        world = RandomWorld(seed, derived=False)
        plan = world.walk(5)
        world.aim_at(plan)
        reader, verifier = PDDLReader(), world.verifier()
        try:
            problem = reader.parse_problem_string(*world.pddl())
        except UPConflictingEffectsException:
            continue
        for candidate in [plan, *(world.mutated(plan) for _ in range(5))]:
            written = "\n".join(map(text, candidate))
            result = SequentialPlanValidator().validate(
                problem, reader.parse_plan_string(problem, written)
            )
            assert verifier.verify(written).feasible == (result.status.name == "VALID"), seed
            outcomes[result.status.name] += 1
    assert min(outcomes["VALID"], outcomes["INVALID"]) > 20


def test_states_and_findings_agree_with_a_naive_evaluator_over_the_whole_trace():
    compared = 0
    for seed in seeds(250):
        world = RandomWorld(seed).add_rules(5)
        plan = world.walk(7)
        durations = [world.random.randrange(3) for _ in plan]
        for rule in world.rules[::2]:
            if "within_steps" in rule:
                rule["within_seconds"] = rule.pop("within_steps")
        verifier = world.verifier()
        facts = verifier.simulate(plan).facts
        verdict = verifier.verify("\n".join(map("{} [{}]".format, map(text, plan), durations)))
        final = world.trace(plan)[-1]
        assert facts == {a: v for a, v in final.items() if a[0] not in world.axioms}, seed
        expected, inherited = world.violations(plan, durations)
        got = {(f.rule, tuple(sorted(f.objects)), f.step) for f in verdict.findings}
        expected, got = ({f for f in side if f[:2] not in inherited} for side in (expected, got))
        assert got == expected, seed
        compared += len(got)
    assert compared > 500


def test_a_situation_equals_a_problem_that_starts_there():
    for seed in seeds(100):
        world = RandomWorld(seed).add_rules(4, ALL_VERDICTS)
        verifier = world.verifier()
        facts = {atom: atom not in world.init for atom in world.random.sample(world.atoms, 5)}
        world.init = {a: v for a, v in (world.init | facts).items() if v is not False}
        plan = world.walk(5)
        assert verifier.check(plan, Situation(facts)) == world.verifier().check(plan), seed


@pytest.mark.parametrize("properties", [(), ("fixed",)])
def test_making_a_fact_unknown_never_softens_a_decision(properties):
    hardened = 0
    for seed in seeds(200):
        world = RandomWorld(seed).add_rules(2, ALL_VERDICTS)
        verifier, plan = world.verifier(properties=properties), world.walk(seed % 5)
        sensed = [atom for atom in dict.fromkeys([*world.atoms, *world.init]) if atom[0] != "fixed"]
        for _ in range(6):
            stale = world.random.sample(sensed, 2)
            blind = verifier.check(plan, Situation(dict.fromkeys(stale)))
            choices = [(0.0, 3.0, None) if a[0] == "level" else (True, False, None) for a in stale]
            for values in product(*choices):
                seeing = verifier.check(plan, Situation(dict(zip(stale, values, strict=True))))
                assert HARSHNESS[blind.decision] >= HARSHNESS[seeing.decision], (
                    seed,
                    stale,
                    values,
                )
                hardened += blind.decision != seeing.decision
    assert hardened > 100


def after_step(verifier, step, situation):
    """What an executor does."""
    outlook = verifier.outlook(step, situation)
    owed = [
        replace(o, steps_left=None if o.steps_left is None else o.steps_left - 1)
        for o in outlook.owed
    ]
    return Situation({**situation.facts, **outlook.effects}, (*owed, *outlook.opens))


def test_checking_the_rest_of_an_approved_plan_brings_no_new_finding():
    rechecked = 0
    for seed in seeds(300):
        world = RandomWorld(seed).add_rules(3, ("escalate", "escalate", "warn", "veto"))
        verifier, plan = world.verifier(), world.walk(6)
        situation = Situation(dict.fromkeys(world.random.sample(world.atoms, seed % 2)))
        verdict = verifier.check(plan, situation)
        if verdict.decision == "veto":
            continue
        shown = {(f.rule, f.objects, f.step, f.severity) for f in verdict.findings}
        for done, step in enumerate(plan, 1):
            situation = after_step(verifier, step, situation)
            for f in verifier.check(plan[done:], situation).findings:
                assert (f.rule, f.objects, f.step + done, f.severity) in shown, (seed, done)
                rechecked += 1
    assert rechecked > 1000


def neighbours(plan, steps, may_drop):
    for place in range(len(plan) + 1):
        yield from ((*plan[:place], step, *plan[place:]) for step in steps)
    for index, step in enumerate(plan):
        rest = plan[:index] + plan[index + 1 :]
        yield from [rest] * may_drop
        yield from ((*rest[:place], step, *rest[place:]) for place in range(len(plan)))


@pytest.mark.parametrize("goal", [None, ""])
def test_repairs_verify_and_proofs_stand_up_to_brute_force(goal, steady_clock):
    outcomes = Counter()
    for seed in seeds(70):
        world = RandomWorld(seed, numeric=seed % 3 == 0).add_rules(2, ALL_VERDICTS)
        plan = world.walk(3)
        world.aim_at(plan)
        plan = tuple(world.mutated(plan) if seed % 4 == 0 else plan)
        verifier = world.verifier(mitigations=("act0", "act1"), properties=("fixed",) * (seed % 2))
        situation = Situation(dict.fromkeys(world.random.sample(world.atoms, seed % 5 == 0)))
        given = verifier.check(plan, situation, goal)
        if not given.findings:
            continue
        may_drop = goal is None and world.goal != ("and",)
        repair = verifier.repair(plan, situation, goal, budget=3)
        outcomes[repair.outcome] += 1
        best = min(mildness(given), (1, 0, 0))
        if repair.outcome == "found":
            assert repair.verdict == verifier.check(repair.steps, situation, goal), seed
            assert mildness(repair.verdict) < best, seed
            kept = [origin for origin in repair.origins if origin is not None]
            assert [plan[i] for i in kept] == [
                s for s, i in zip(repair.steps, repair.origins, strict=True) if i is not None
            ]
            if not may_drop or repair.automatic:
                assert sorted(kept) == list(range(len(plan))), seed
            assert verifier.is_automatic(plan, repair, situation, goal) == repair.automatic, seed
            best = mildness(repair.verdict)
        if repair.outcome == "none-exists" or repair.cheapest:
            near = set(neighbours(plan, world.steps(), may_drop))
            if repair.cheapest and not repair.automatic and repair.steps not in near:
                assert all(mildness(verifier.check(p, situation, goal)) > best for p in near), seed
            for other in world.random.sample(sorted(near), min(len(near), 6)):
                near.update(neighbours(other, world.steps(), may_drop))
            assert min(mildness(verifier.check(p, situation, goal)) for p in near) >= best, seed
    assert min(outcomes["found"], outcomes["none-exists"]) > 5


def test_the_planner_reaches_every_reachable_goal(steady_clock):
    for seed in seeds(60):
        world = RandomWorld(seed)
        world.aim_at(world.walk(6))
        found = world.verifier().plan(budget=60)
        assert found.outcome == "found", seed
        assert world.value(world.goal, world.trace(found.steps)[-1], {})
