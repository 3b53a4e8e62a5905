"""One question to an OpenAI-compatible server, answered or given up within a fixed time."""

import asyncio
import logging
import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import ValidationError

from safety_gate.pddl.errors import InputError
from safety_gate.planner.errors import PlannerError
from safety_gate.planner.reply import explain, read_reply

if TYPE_CHECKING:
    from openai import AsyncOpenAI

KEY_VARIABLE = "OPENAI_API_KEY"
TIMEOUT = 120.0
RETRIES = 2
MOST_REPLY_BYTES = 1 << 20

_MOST_ERROR_CHARACTERS = 600
_FIRST_PAUSE = 0.25
_WORTH_ANOTHER_TRY = {408, 429, 500, 502, 503, 504}
_THIS_MACHINE = {"localhost", "127.0.0.1", "::1"}

Message = Mapping[str, str]
T = TypeVar("T")


class _Passing(PlannerError):
    """A failure of the connection or the server that may be gone in a moment."""


@dataclass(frozen=True, slots=True)
class Endpoint:
    model: str
    base_url: str
    timeout: float = TIMEOUT
    """Seconds for a whole `ask`, its retries included."""
    retries: int = RETRIES
    """Further requests after a lost connection, a busy server or a malformed reply."""

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise InputError("there is a base URL but no model. Name the model to ask.")
        _check_url(self.base_url)
        if not 0 < self.timeout < math.inf:
            raise InputError(f"the time-out is {self.timeout}; it must be above 0 seconds.")
        if self.retries < 0:
            raise InputError(f"retries is {self.retries}; it must be 0 or more.")
        if not (_key().isascii() and _key().isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds a line break or a character that is not ASCII.")

    def ask(
        self,
        messages: Sequence[Message],
        schema: Mapping[str, Any],
        read: Callable[[dict[str, Any]], T],
    ) -> T:
        """Block until `read` accepts a reply. It rejects one by raising a ValidationError."""
        # Only a coroutine can be abandoned mid-read. asyncio.run would wait for a hung resolver.
        loop = asyncio.new_event_loop()
        try:
            return loop.run_until_complete(self._converse(list(messages), schema, read))
        except PlannerError as error:
            kind, message = error.kind, redact(error.message)
        except TimeoutError:
            kind, message = "timed-out", f"{self.base_url} gave no answer in {self.timeout:g} s."
        finally:
            loop.run_until_complete(loop.shutdown_asyncgens())
            loop.close()
        if len(message) > _MOST_ERROR_CHARACTERS:
            message = message[:_MOST_ERROR_CHARACTERS] + "…"
        raise PlannerError(kind, message)  # Out here, it is not chained to an error with the key.

    async def _converse(
        self,
        messages: list[Message],
        schema: Mapping[str, Any],
        read: Callable[[dict[str, Any]], T],
    ) -> T:
        async with self._client() as client, asyncio.timeout(self.timeout):
            _redact_library_logs()
            correction: list[Message] = []
            for attempt in range(self.retries + 1):
                try:
                    return read(read_reply(await self._post(client, messages + correction, schema)))
                except ValidationError as error:
                    failure = PlannerError(
                        "bad-reply", f"the reply does not fit the schema: {explain(error)}"
                    )
                except PlannerError as error:
                    failure = error
                if failure.kind == "bad-reply":
                    correction = _correction(failure)
                elif not isinstance(failure, _Passing):
                    break
                elif attempt < self.retries:
                    await asyncio.sleep(_FIRST_PAUSE * 2**attempt)
            raise failure

    def _client(self) -> "AsyncOpenAI":
        import openai  # Takes a good part of a second, which a gate with no model need not spend.

        return openai.AsyncOpenAI(
            base_url=self.base_url,
            api_key=_key() or "none",
            timeout=None,
            max_retries=0,
            # The scene and the key go to the configured server: not to wherever it redirects,
            # nor to a proxy when the server is on this machine.
            http_client=openai.DefaultAsyncHttpxClient(
                follow_redirects=False,
                trust_env=urlsplit(self.base_url).hostname not in _THIS_MACHINE,
            ),
        )

    async def _post(
        self, client: "AsyncOpenAI", messages: Sequence[Any], schema: Mapping[str, Any]
    ) -> bytes:
        import openai

        body = bytearray()
        try:
            async with client.chat.completions.with_streaming_response.create(
                model=self.model,
                messages=messages,
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "reply", "strict": True, "schema": dict(schema)},
                },
            ) as response:
                async for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MOST_REPLY_BYTES:
                        break
        except openai.APIStatusError as error:
            status = error.status_code
            hint = f" (check {KEY_VARIABLE})" if status in (401, 403) else ""
            raise (_Passing if status in _WORTH_ANOTHER_TRY else PlannerError)(
                "unreachable", f"{self.base_url} answered HTTP {status}{hint}: {error.body}"
            ) from None
        except Exception as error:  # Mid-body, openai lets its HTTP library's own errors through.
            raise _Passing(
                "unreachable", f"no answer from {self.base_url}: {error.__cause__ or error}"
            ) from None
        if len(body) > MOST_REPLY_BYTES:
            raise PlannerError("bad-reply", f"the reply is over {MOST_REPLY_BYTES} bytes long.")
        return bytes(body)


def redact(text: str) -> str:
    """Text from a server, fit to show: some echo the key that they were sent."""
    return text.replace(_key(), "[key]") if _key() else text


def _redact_library_logs() -> None:
    """The HTTP libraries log the status line and the headers that a server sends."""
    for name in list(logging.root.manager.loggerDict):
        if name.startswith(("openai", "httpx", "httpcore")):
            logging.getLogger(name).addFilter(_redact_record)


def _redact_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = redact(record.getMessage()), None
    return True


def _key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def _correction(failure: PlannerError) -> list[Message]:
    reason = redact(failure.message)[:_MOST_ERROR_CHARACTERS]
    return [
        {"role": "assistant", "content": "(an unusable reply)"},
        {"role": "user", "content": f"Answer again with one JSON object. Last time, {reason}"},
    ]


def _check_url(url: str) -> None:
    """The messages do not quote the URL, which may hold a secret."""
    example = "such as http://127.0.0.1:11434/v1 for Ollama"
    if not url.strip():
        raise InputError(f"a model needs a base URL, {example}. There is no default.")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or " " in url or not url.isprintable():
        raise InputError(f"the base URL must be an http or https address, {example}.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(
            f"the base URL may hold no user, password or query. Put the key in {KEY_VARIABLE}."
        )
