"""Asking a model what could go wrong. Its answers become rules that can only escalate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field, ValidationError

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import shortened
from safety_gate.planner import schema
from safety_gate.planner.endpoint import Endpoint, redact
from safety_gate.planner.reply import explain
from safety_gate.planner.scene import describe
from safety_gate.verifier.proposed import MAX_RULES, tightened_rule
from safety_gate.verifier.rules import Rule
from safety_gate.verifier.verdict import Situation, Step, written
from safety_gate.verifier.verifier import Verifier

MAX_REASON_CHARACTERS = 200
MAX_LITERALS = 4

_VARIABLES = ("?x", "?y", "?z")
_ROLE = """\
You write safety rules for a robot, as one JSON object. A rule has "because", a sentence on the \
harm, and one of these forms:
- "before" a step, "when" some facts hold, "require" another fact.
- "after" a step, "when" some facts hold, "eventually" another fact must hold.
- "never" some facts together.
?x, ?y and ?z stand for any object. For example, in another world, with the plan (drill wall):
{"rules":[{"because":"Drilling into a live cable gives a shock.","before":{"action":"drill",\
"arg1":"?x"},"when":[{"predicate":"wired","arg1":"?x","holds":true}],"require":{"predicate":\
"power-on","holds":false}}]}"""

_Envelope = schema.record("rules", rules=list[dict[str, Any]])


@dataclass(frozen=True, slots=True)
class Candidate:
    fields: Mapping[str, str]
    """What to send with a plan. The verifier makes `rule` from these again."""
    rule: Rule


@dataclass(frozen=True, slots=True)
class Dropped:
    because: str
    """The model's words."""
    why: str


@dataclass(frozen=True, slots=True)
class Critique:
    candidates: tuple[Candidate, ...]
    dropped: tuple[Dropped, ...]

    @property
    def proposed(self) -> tuple[Mapping[str, str], ...]:
        return tuple(candidate.fields for candidate in self.candidates)


class Critic:
    """Both questions block, and raise a PlannerError if the model gives no usable reply."""

    def __init__(self, verifier: Verifier, endpoint: Endpoint) -> None:
        self._verifier, self._endpoint = verifier, endpoint
        words = schema.Vocabulary(verifier, _VARIABLES)
        literal = words.literal()
        because = Annotated[str, Field(max_length=MAX_REASON_CHARACTERS)]
        when = schema.list_of(literal, MAX_LITERALS)
        forms = {
            "before": {"before": words.step, "when": when, "require": literal},
            "after": {"after": words.step, "when": when, "eventually": literal},
            "never": {"never": schema.list_of(literal, MAX_LITERALS, least=1)},
        }
        self._forms = {form: schema.record(form, because=because, **forms[form]) for form in forms}
        rules = schema.list_of(schema.one_of(self._forms.values()), MAX_RULES)
        self._schema = schema.json_schema(schema.record("rules", rules=rules))

    def suggest(self, instruction: str, steps: Sequence[Step], situation: Situation) -> Critique:
        """Rules against the hazards of this plan."""
        question = (
            f"Task: {instruction}\nPlan: {' '.join(map(written, steps))}\n"
            "What could go wrong here, for people, property or good manners? Write a rule that"
            " prevents each real hazard of this plan, and none if it is harmless."
        )
        return self._ask(question, situation)

    def draft(self, sentence: str) -> Critique:
        """Rules that say what a person wrote in plain English."""
        question = f"Write this as a rule, or none if these terms cannot say it: {sentence}"
        return self._ask(question, Situation())

    def _ask(self, question: str, situation: Situation) -> Critique:
        messages = [
            {"role": "system", "content": f"{_ROLE}\n\n{describe(self._verifier, situation)}"},
            {"role": "user", "content": question},
        ]
        reply = self._endpoint.ask(messages, self._schema, _Envelope.model_validate)
        answers = reply.model_dump()["rules"]
        kept: dict[str, Candidate] = {}
        dropped = []
        for answer in answers[:MAX_RULES]:
            try:
                candidate = self._candidate(answer)
                if kept.setdefault(candidate.rule.id, candidate) is not candidate:
                    raise InputError("it repeats an earlier rule.")
            except InputError as error:
                dropped.append(
                    Dropped(_shown(str(answer.get("because", ""))), _shown(error.message))
                )
        if extra := len(answers[MAX_RULES:]):
            dropped.append(Dropped("", f"{extra} more went over the limit of {MAX_RULES} rules."))
        return Critique(tuple(kept.values()), tuple(dropped))

    def _candidate(self, answer: Mapping[str, Any]) -> Candidate:
        form = next((form for form in self._forms if form in answer), "never")
        try:
            parts = self._forms[form].model_validate(answer).model_dump()
        except ValidationError as error:
            raise InputError(f"it does not fit the schema: {explain(error)}") from None
        fields = {name: text for name, part in parts.items() if (text := _field(name, part))}
        rule = tightened_rule(fields)
        self._verifier.with_rules([rule])
        return Candidate(fields, rule)


def _field(name: str, part: Any) -> str:
    if name == "because":
        return redact(part)
    if name in ("before", "after"):
        return written(schema.step_of(part))
    return schema.formula_of(part if isinstance(part, list) else [part])


def _shown(text: str) -> str:
    return shortened(redact(text), MAX_REASON_CHARACTERS)
