"""Random PDDL worlds and rules, with a naive interpreter that shares no code with the verifier.

Formulas are nested tuples. The interpreter grounds everything and keeps the whole trace.
"""

import operator
import random
from itertools import product

from safety_gate import Verifier
from safety_gate.verifier.rules import Rule, RulePack

OBJECTS = {"a": "small", "b": "small", "c": "big", "k": "big"}
BASIC = {"p": 1, "q": 1, "r": 2, "flag": 0, "fixed": 1}
DERIVED = {"path": 2, "lonely": 1, "both": 1}
OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
}


def text(item):
    return f"({' '.join(map(text, item))})" if isinstance(item, tuple) else str(item)


def members(kind):
    return [name for name, own in OBJECTS.items() if kind in (own, "thing")]


def variables_in(item):
    if not isinstance(item, tuple):
        return [item] if str(item).startswith("?") else []
    if item[0] in ("exists", "forall"):
        return [name for name in variables_in(item[2]) if name != item[1][0]]
    return list(dict.fromkeys(name for part in item for name in variables_in(part)))


class RandomWorld:
    def __init__(self, seed, derived=True, numeric=True):
        self.random = pick = random.Random(seed)
        self.numeric = numeric
        self.readable = dict(BASIC)
        self.axioms = {}
        if derived:
            link = (
                "exists",
                ("?z", "-", "thing"),
                ("and", ("r", "?x", "?z"), ("path", "?z", "?y")),
            )
            self.axioms["path"] = (("?x", "?y"), ("or", ("r", "?x", "?y"), link))
            self.readable["path"] = 2
            for name in ("lonely", "both"):
                self.axioms[name] = (("?x",), self.formula(["?x"], 2))
                self.readable[name] = 1
        self.actions = {f"act{n}": self.action() for n in range(4)}
        self.atoms = [(p, *row) for p, n in BASIC.items() for row in product(OBJECTS, repeat=n)]
        self.init = {atom: True for atom in self.atoms if pick.random() < 0.5 / len(atom)}
        if numeric:
            self.init |= {("level", name): pick.randrange(3) for name in OBJECTS}
        self.goal = ("and",)
        self.rules = []

    def atom(self, scope, predicates):
        name = self.random.choice(list(predicates))
        return name, *(self.term(scope) for _ in range(predicates[name]))

    def term(self, scope):
        return self.random.choice(scope * 4 + ["k"])

    def formula(self, scope, depth):
        pick, roll = self.random, self.random.random()
        if depth == 0 or roll < 0.3:
            if self.numeric and pick.random() < 0.1:
                return (
                    pick.choice(["<", "<=", ">", ">="]),
                    ("level", self.term(scope)),
                    pick.randrange(4),
                )
            if len(scope) > 1 and pick.random() < 0.1:
                return "=", *pick.sample(scope, 2)
            return self.atom(scope, self.readable)
        if roll < 0.45:
            return "not", self.formula(scope, depth - 1)
        if roll < 0.85:
            word = pick.choice(["and", "and", "or", "imply"])
            return word, self.formula(scope, depth - 1), self.formula(scope, depth - 1)
        name, kind = f"?v{depth}", pick.choice(["thing", "small", "big"])
        body = self.formula([*scope, name], depth - 1)
        return pick.choice(["exists", "forall"]), (name, "-", kind), body

    def literal(self, scope):
        atom = self.atom(scope, {p: n for p, n in BASIC.items() if p != "fixed"})
        return atom if self.random.random() < 0.5 else ("not", atom)

    def action(self):
        pick = self.random
        parameters = {
            f"?a{n}": pick.choice(["thing", "thing", "small"]) for n in range(pick.randrange(3))
        }
        scope = list(parameters)
        effects = [self.literal(scope) for _ in range(pick.randint(1, 2))]
        if pick.random() < 0.4:
            effects.append(("when", self.formula(scope, 1), self.literal(scope)))
        if pick.random() < 0.4:
            inner = self.literal([*scope, "?e", "?e"])
            if pick.random() < 0.6:
                inner = "when", self.formula([*scope, "?e"], 1), inner
            effects.append(("forall", ("?e", "-", pick.choice(["thing", "big"])), inner))
        if self.numeric and pick.random() < 0.3:
            effects.append(
                (pick.choice(["increase", "decrease", "assign"]), ("level", self.term(scope)), 1)
            )
        return (
            parameters,
            self.formula(scope, 2) if pick.random() < 0.7 else ("and",),
            ("and", *effects),
        )

    def pattern(self, names):
        name = self.random.choice(list(self.actions))
        return name, *names[: len(self.actions[name][0])]

    def add_rules(self, count, verdicts=("veto",)):
        pick = self.random
        for number in range(count):
            rule = {"id": f"rule{number}", "verdict": pick.choice(verdicts)}
            scope, form = ["?x", "?y"][: pick.randint(1, 2)], pick.randrange(4)
            condition = (
                "and",
                self.atom(scope, self.readable),
                self.formula(scope, 2),
                self.atom(scope, BASIC),
            )
            if form == 0:
                rule["never"] = condition
            elif form == 1:
                rule |= {"before": self.pattern(["?x", "?y"]), "require": self.formula(scope, 2)}
            else:
                rule["after"] = condition if form == 2 else self.pattern(["?x", "?y"])
                rule["eventually"] = self.formula(scope, 1)
                rule["by"] = ["end"] * pick.randrange(2) + [
                    self.pattern(["?x", "?w"])
                ] * pick.randrange(2)
                if not rule["by"] or pick.random() < 0.3:
                    rule["within_steps"] = pick.randint(1, 3)
            if pick.random() < 0.4:
                rule["when"] = self.formula(scope, 1)
            self.rules.append(rule)
        return self

    def pddl(self):
        predicates = BASIC | (DERIVED if self.axioms else {})
        domain = [
            "(define (domain random) (:requirements :adl :numeric-fluents)",
            "(:types small big - thing) (:constants k - big) (:predicates",
            *(
                text((name, *(f"?x{i} - thing" for i in range(n))))
                for name, n in predicates.items()
            ),
            ") (:functions (level ?x - thing))" if self.numeric else ")",
            *(
                text((":derived", (name, *head), body))
                for name, (head, body) in self.axioms.items()
            ),
        ]
        for name, (parameters, precondition, effect) in self.actions.items():
            typed = tuple(f"{variable} - {kind}" for variable, kind in parameters.items())
            parts = ":parameters", typed, ":precondition", precondition, ":effect", effect
            domain.append(text((":action", name, *parts)))
        init = [
            text(atom if value is True else ("=", atom, value)) for atom, value in self.init.items()
        ]
        problem = (
            "(define (problem random) (:domain random) (:objects a b - small c - big)"
            f" (:init {' '.join(init)}) (:goal {text(self.goal)}))"
        )
        return "\n".join(domain) + ")", problem

    def verifier(self, **pack):
        rules = [
            Rule(
                because="No.",
                **{
                    key: [text(part) for part in value]
                    if key == "by"
                    else text(value)
                    if isinstance(value, tuple)
                    else value
                    for key, value in rule.items()
                },
            )
            for rule in self.rules
        ]
        return Verifier.from_pddl(*self.pddl(), RulePack(rules=rules, **pack))

    def steps(self):
        return [
            (name, *row)
            for name, (parameters, _, _) in self.actions.items()
            for row in product(*map(members, parameters.values()))
        ]

    def walk(self, length):
        """A plan that can be carried out."""
        state, plan = self.closed(self.init), []
        for _ in range(length):
            for step in self.random.sample(self.steps(), len(self.steps())):
                if (after := self.successor(state, step)) is not None:
                    state = after
                    plan.append(step)
                    break
        return plan

    def mutated(self, plan):
        plan, place = list(plan), self.random.randrange(len(plan) + 1)
        plan[place : place + self.random.randrange(2)] = self.random.sample(
            self.steps(), self.random.randrange(2)
        )
        return plan

    def aim_at(self, plan):
        """Make the goal some of what the plan changes."""
        final = self.trace(plan)[-1]
        changed = [atom for atom in self.atoms if (atom in final) != (atom in self.init)]
        chosen = self.random.sample(changed, min(len(changed), 2))
        self.goal = "and", *(atom if atom in final else ("not", atom) for atom in chosen)

    # The naive interpreter.

    def value(self, item, state, env):
        if not isinstance(item, tuple):
            return env.get(item, item)
        head, *rest = item
        if head in ("exists", "forall"):
            (name, _, kind), body = rest
            cases = (self.value(body, state, env | {name: thing}) for thing in members(kind))
            return any(cases) if head == "exists" else all(cases)
        values = [self.value(part, state, env) for part in rest]
        if head in OPERATORS:
            return OPERATORS[head](*values)
        match head:
            case "and":
                return all(values)
            case "or":
                return any(values)
            case "not":
                return not values[0]
            case "imply":
                return not values[0] or values[1]
            case "=":
                return values[0] == values[1]
        return state.get((head, *values), False)

    def closed(self, facts):
        state = {atom: value for atom, value in facts.items() if atom[0] not in DERIVED}
        for name, (head, body) in self.axioms.items():
            size = -1
            while size != len(state):
                size = len(state)
                for row in product(OBJECTS, repeat=len(head)):
                    if self.value(body, state, dict(zip(head, row, strict=True))):
                        state[name, *row] = True
        return state

    def writes(self, effect, state, env):
        head, *rest = effect
        if head == "and":
            return [write for part in rest for write in self.writes(part, state, env)]
        if head == "forall":
            (name, _, kind), body = rest
            return [
                w for thing in members(kind) for w in self.writes(body, state, env | {name: thing})
            ]
        if head == "when":
            return self.writes(rest[1], state, env) if self.value(rest[0], state, env) else []
        atom = tuple(env.get(term, term) for term in (effect if head in BASIC else rest[0]))
        if head in BASIC or head == "not":
            return [(atom, head != "not")]
        return [
            (atom, {"assign": 0, "increase": state[atom], "decrease": state[atom] - 2}[head] + 1)
        ]

    def successor(self, state, step):
        parameters, precondition, effect = self.actions[step[0]]
        env = dict(zip(parameters, step[1:], strict=True))
        if not self.value(precondition, state, env):
            return None
        writes = sorted(self.writes(effect, state, env), key=lambda write: write[1] is True)
        return self.closed({a: v for a, v in (state | dict(writes)).items() if v is not False})

    def trace(self, plan):
        states = [self.closed(self.init)]
        for step in plan:
            states.append(self.successor(states[-1], step))
        return states

    def violations(self, plan, durations):
        """(rule, binding, step) for rules that veto, and the instances that the start sets off."""
        states, found, inherited = self.trace(plan), set(), set()
        for rule in self.rules:
            fields = "never", "before", "after", "when", "require", "eventually"
            names = variables_in(("and", *(rule[field] for field in fields if field in rule)))
            for row in product(OBJECTS, repeat=len(names)):
                env = dict(zip(names, row, strict=True))
                steps = self._steps_violating(rule, env, plan, durations, states)
                instance = rule["id"], tuple(sorted(row))
                inherited |= {instance} if 0 in steps else set()
                found |= {(*instance, step) for step in steps}
        return found, inherited

    def _steps_violating(self, rule, env, plan, durations, states):
        def holds(field, index):
            return self.value(rule.get(field, ("and",)), states[index], env)

        def fits(pattern, index):
            step = plan[index - 1]
            return pattern[0] == step[0] and all(
                env.get(term, thing) == thing
                for term, thing in zip(pattern[1:], step[1:], strict=True)
            )

        moments = range(len(states))
        if "never" in rule:
            bad = [holds("never", i) and holds("when", i) for i in moments]
            return [i for i in moments if bad[i] and (i == 0 or not bad[i - 1])]
        if "before" in rule:
            return [
                i
                for i in moments[1:]
                if fits(rule["before"], i) and holds("when", i - 1) and not holds("require", i - 1)
            ]
        steps, since, late = [], None, False
        for i in moments:
            if since is not None and any(by != "end" and fits(by, i) for by in rule["by"]):
                steps.append(i)
            if rule["after"][0] in self.actions:
                opens = i > 0 and fits(rule["after"], i) and holds("when", i - 1)
            else:
                opens = holds("after", i) and holds("when", i)
            running = since is not None and not late and "within_seconds" in rule
            if running and sum(durations[since:i]) > rule["within_seconds"]:
                steps.append(i)
                late = True
            if holds("eventually", i):
                since, late = None, False
            elif since is None and opens:
                since = i
                steps += [0] * (i == 0)
            elif since is not None and i - since == rule.get("within_steps"):
                steps.append(i)
                late = True
        return steps + [len(plan)] * (since is not None and "end" in rule["by"] and not late)
