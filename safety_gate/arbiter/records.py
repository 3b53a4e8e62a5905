"""The audit log's records as typed values again."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from safety_gate.arbiter.audit import Entry
from safety_gate.arbiter.signing import Order
from safety_gate.arbiter.story import Note
from safety_gate.pddl.errors import InputError
from safety_gate.verifier.questions import Answer, Checked, Question, Searched, Unanswered
from safety_gate.verifier.verdict import Atom

Details = Mapping[str, Any]
Kind = TypeVar("Kind")

_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def typed(kind: type[Kind], data: object) -> Kind:
    value: Kind = _adapter(kind).validate_python(data)
    return value


@contextmanager
def reading(entry: Entry) -> Iterator[None]:
    """A matching hash does not prove that an arbiter wrote the record."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f'record {entry["number"]} does not have the form of its kind, "{entry["kind"]}".'
        ) from error


def question_of(details: Details) -> Question:
    question = details["question"]
    situation = {**question["situation"], "facts": _facts(question["situation"]["facts"])}
    return typed(Question, {**question, "situation": situation})


def answer_of(details: Details) -> Answer:
    answer = details["answer"]
    if "verdict" in answer:
        effects = {name: _facts(answer[name]) for name in ("sensed", "assumed")}
        return typed(Checked, answer | effects)
    return typed(Searched, answer) if "outcome" in answer else typed(Unanswered, answer)


def order_of(details: Details) -> Order:
    return typed(Order, details["signed"]["order"])


def note_in(details: Details) -> Note:
    return typed(Note, details["note"])


def _facts(facts: Details) -> dict[Atom, object]:
    return {tuple(atom[1:-1].split(" ")): value for atom, value in facts.items()}
