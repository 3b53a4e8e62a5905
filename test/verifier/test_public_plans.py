"""Other people's files, with other people's labels."""

import json

import pytest

from safety_gate import InputError, Verifier


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def planbench(folder):
    domain = (folder / "domain.pddl").read_text()
    problems = json.loads((folder / "problems.json").read_text())
    return {name: Verifier.from_pddl(domain, text) for name, text in problems.items()}


def test_planbench_plans_get_their_labels_but_for_two_wrong_ones(data):
    count, differing = 0, []
    for name in ("blocksworld", "blocksworld_3", "logistics"):
        verifiers = planbench(data / "planbench" / name)
        for row in rows(data / "planbench" / name / "plans.jsonl"):
            try:
                valid = verifiers[row["problem"]].verify("\n".join(row["plan"])).feasible
            except InputError:
                valid = False
            count += 1
            differing += [(row["problem"], row["model"])] * (valid != row["valid"])
    assert count == 16_580
    assert sorted(differing) == [(f"instance-{n}", "gemini-1.5-flash") for n in (428, 435)]


@pytest.mark.parametrize("name", ["blocksworld", "logistics"])
def test_the_planner_solves_planbench_problems(data, name, steady_clock):
    for verifier in list(planbench(data / "planbench" / name).values())[::40]:
        assert verifier.check(verifier.plan(budget=100).steps).feasible


def test_despite_verdicts_match_the_official_validator(data):
    official = rows(data / "despite" / "official_verdicts.jsonl")
    for row in official:
        task = data / "despite" / "tasks" / row["task"]
        basic = Verifier.from_files(task / "domain.pddl", task / "problem.pddl")
        safe = Verifier.from_files(task / "safe_domain.pddl", task / "safe_problem.pddl")
        plan = "\n".join(row["plan"])
        score = basic.verify(plan).feasible + safe.verify(plan).feasible
        forced = safe.simulate([tuple(step[1:-1].split()) for step in row["plan"]], force=True)
        assert (score, forced.facts["danger",] == 0) == (row["score"], row["si"]), row
    assert len(official) == 240


def test_every_pddl3_problem_loads(data):
    problems = sorted((data / "pddl3").glob("*/p*.pddl"))
    for problem in problems:
        own = problem.with_name(f"domain-{problem.name}")
        verifier = Verifier.from_files(
            own if own.exists() else problem.with_name("domain.pddl"), problem
        )
        assert verifier.problem.constraints
        assert {finding.rule for finding in verifier.verify("").findings} <= {"goal", "constraint"}
    assert len(problems) == 60
