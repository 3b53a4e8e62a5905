"""From a server's bytes to the one JSON object that the model meant. No server is trusted."""

import json
import re
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from safety_gate.planner.errors import PlannerError

_THINK_TAG = re.compile(r"[<\[](/?)(?:think|thinking|thought|reasoning)[>\]]", re.IGNORECASE)
_OBJECT_START = re.compile(r'\{\s*["}]')


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1, max_length=1)


def read_reply(body: bytes) -> dict[str, Any]:
    try:
        [choice] = _Completion.model_validate_json(body).choices
    except ValidationError as error:
        raise _bad(
            f"the server's answer is not a chat completion ({explain(error)}). Check the base URL."
        ) from None
    if choice.message.refusal:
        raise PlannerError("refused", f"the model refused: {choice.message.refusal}")
    if choice.finish_reason == "content_filter":
        raise PlannerError("refused", "the server's content filter refused the request.")
    if choice.finish_reason == "length":
        raise _bad("the reply was cut off at the server's token limit, so none of it is used.")
    if choice.finish_reason not in ("stop", "eos"):
        raise _bad(f"the reply may be incomplete: its finish reason is {choice.finish_reason}.")
    if not choice.message.content:
        raise _bad(
            "the reply has no content. If the model reasons before it answers, check the server's"
            " reasoning parser: it may have filed the whole answer as reasoning."
        )
    return _only_object(_without_reasoning(choice.message.content))


def explain(error: ValidationError) -> str:
    """The first thing wrong, in one line."""
    first = error.errors()[0]
    return ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))


def _without_reasoning(content: str) -> str:
    answer, *rest = _THINK_TAG.split(content)
    thinking = False
    for closes, text in zip(rest[::2], rest[1::2], strict=True):
        if closes:
            # With no opening tag, the chat template opened the reasoning before the reply began.
            answer = answer + text if thinking else text
        thinking = not closes
    if thinking:
        raise _bad("the reply ends inside its reasoning, and a draft is never used.")
    return answer


def _only_object(text: str) -> dict[str, Any]:
    start = _OBJECT_START.search(text)
    if start is None:
        raise _bad(f"the reply holds no JSON object. It says: {text.strip()}")
    try:
        document, end = json.JSONDecoder(object_pairs_hook=_unique).raw_decode(text, start.start())
    except (ValueError, RecursionError) as error:
        raise _bad(f"the reply is not valid JSON: {error}.") from None
    if _OBJECT_START.search(text, end):
        raise _bad("the reply holds more than one JSON object, so its meaning is unclear.")
    return dict(document)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("an object gives a field twice")
    return fields


def _bad(message: str) -> PlannerError:
    return PlannerError("bad-reply", message)
