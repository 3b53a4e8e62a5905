import json
import logging
import socket
import subprocess
import sys
import threading
import traceback

import pytest
from support.model_server import ModelServer, hang, raw, refuses, says, trickle

from safety_gate import InputError
from safety_gate.planner.endpoint import Endpoint
from safety_gate.planner.errors import PlannerError

KEY = "sk-test-0123456789abcdef"
ANSWER, DRAFT = '{"answer": 1}', '{"draft": 1}'


@pytest.fixture(autouse=True)
def no_key(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


def ask(server, timeout=60, retries=0):
    endpoint = Endpoint("any", server.base_url, timeout, retries)
    return endpoint.ask([{"role": "user", "content": "?"}], {"type": "object"}, dict)


def failure(*answers, **options):
    with ModelServer(*answers) as server, pytest.raises(PlannerError) as caught:
        ask(server, **options)
    return caught.value, server.requests


@pytest.mark.parametrize(
    "content",
    [
        ANSWER,
        f"Here it is:\n```json\n{ANSWER}\n```\nIt moves {{x}} with care.",
        f"<think>Perhaps {DRAFT}</think>\n{ANSWER}",
        f"Perhaps {DRAFT}</think>\n{ANSWER}",
        f"[THINK]{DRAFT}[/THINK]{ANSWER}<think>or {DRAFT}</think>",
    ],
)
def test_the_one_object_outside_the_reasoning_is_the_answer(content):
    with ModelServer(says(content, reasoning_content=DRAFT)) as server:
        assert ask(server) == {"answer": 1}


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (says(f"{DRAFT} or {ANSWER}"), "more than one"),
        (says(f"{DRAFT}<think>no</think>{ANSWER}"), "more than one"),
        (says(f'{DRAFT} No, rather {{"answer": '), "more than one"),
        (says('{"steps": [1], "steps": []}'), "twice"),
        (says(f'{{"steps": [{ANSWER},'), "not valid JSON"),
        (says('{"a":' * 50_000), "not valid JSON"),
        (says("Sorry, I would rather not."), "rather not"),
        (says(f"<think>{DRAFT}"), "inside its reasoning"),
        (says(f"<think>{DRAFT}</think>"), "no JSON object"),
        (says(None, reasoning_content=DRAFT), "reasoning parser"),
        (says(ANSWER, finish_reason="length"), "cut off"),
        (says(ANSWER, finish_reason=None), "may be incomplete"),
        (raw("<html>Welcome</html>"), "not a chat completion"),
        (raw(b"\xff\xfe"), "not a chat completion"),
        (raw({"choices": []}), "not a chat completion"),
        (trickle(b" " * 500_000, pause=0), "bytes long"),
    ],
)
def test_a_doubtful_reply_is_a_named_error(answer, cause):
    error, _ = failure(answer)
    assert error.kind == "bad-reply"
    assert cause in str(error)


@pytest.mark.parametrize(
    ("answer", "words"),
    [(refuses("That could hurt."), "That could hurt."), (says(ANSWER, "content_filter"), "filter")],
)
def test_a_refusal_is_its_own_outcome_and_is_not_retried(answer, words):
    error, requests = failure(answer, says(ANSWER), retries=3)
    assert (error.kind, len(requests)) == ("refused", 1)
    assert words in str(error)


def test_a_malformed_reply_is_sent_back_with_its_cause():
    with ModelServer(says("Certainly!"), says(ANSWER)) as server:
        assert ask(server, retries=1) == {"answer": 1}
    assert "no JSON object" in server.requests[1]["messages"][-1]["content"]


def test_retries_are_one_budget_for_every_kind_of_failure():
    error, requests = failure(
        raw("busy", 503), says("Hm"), raw("busy", 429), says(ANSWER), retries=2
    )
    assert (error.kind, len(requests)) == ("unreachable", 3)


def test_an_unknown_model_is_reported_at_once_in_the_servers_words():
    error, requests = failure(raw({"error": {"message": "no such model"}}, 404), retries=2)
    assert len(requests) == 1
    assert "no such model" in str(error)


@pytest.mark.parametrize("answer", [hang(), trickle()])
def test_the_time_out_bounds_the_whole_call(answer):
    error, requests = failure(answer, timeout=0.3, retries=5)
    assert error.kind == "timed-out"
    assert len(requests) <= 1


def test_a_late_answer_is_not_taken_for_the_next_question():
    late = threading.Event()
    with ModelServer(hang(until=late, then=says(DRAFT))) as server:
        with pytest.raises(PlannerError):
            ask(server, timeout=0.3)
        server.script(says(ANSWER))
        late.set()
        assert ask(server) == {"answer": 1}


def test_a_connection_that_breaks_mid_reply_is_unreachable():
    def breaks(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 100\r\n\r\n{")

    assert failure(breaks)[0].kind == "unreachable"


def test_a_server_that_is_down_is_named():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        with pytest.raises(PlannerError, match=url) as caught:
            Endpoint("any", url, retries=0).ask([], {}, dict)
    assert caught.value.kind == "unreachable"


def test_nothing_goes_to_a_redirect_a_proxy_or_the_clients_own_default(monkeypatch):
    with ModelServer(says(ANSWER)) as other:
        for name in ("http_proxy", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, other.base_url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        error, _ = failure(raw("", 307, {"Location": f"{other.base_url}/chat/completions"}))
    assert "307" in str(error)
    assert other.requests == []


def test_the_key_comes_from_the_environment(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    with ModelServer(says(ANSWER)) as server:
        ask(server)
    assert server.request_headers[0]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in repr(Endpoint("any", server.base_url)) + json.dumps(server.requests)


@pytest.mark.parametrize(
    "echo",
    [
        raw({"error": {"message": f"Incorrect key {KEY}"}}, 401),
        raw("x" * 545 + KEY, 500),
        raw("no", 401, {"X-Echo": KEY}),
        lambda handler: handler.wfile.write(f"HTTP/1.0 401 {KEY}\r\n\r\n".encode()),
        lambda handler: handler.wfile.write(f"{KEY}\r\n\r\n".encode()),
        raw(KEY),
        refuses(KEY),
        says(KEY),
    ],
)
def test_an_echoed_key_reaches_no_error_and_no_log(echo, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    error, _ = failure(echo)
    assert error.__context__ is None
    assert KEY[:10] not in repr(error) + "".join(traceback.format_exception(error)) + caplog.text


def test_a_key_that_no_header_can_carry_is_refused_unquoted(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\nmore")
    with pytest.raises(InputError, match="OPENAI_API_KEY") as caught:
        Endpoint("any", "http://127.0.0.1/v1")
    assert KEY not in str(caught.value)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"base_url": ""}, "no default"),
        ({"base_url": "localhost:11434"}, "http or https"),
        ({"base_url": "http://localhost:port/v1"}, "http or https"),
        ({"base_url": f"http://me:{KEY}@localhost/v1"}, "OPENAI_API_KEY"),
        ({"model": " "}, "no model"),
        ({"timeout": float("nan")}, "time-out"),
        ({"timeout": 0}, "time-out"),
        ({"retries": -1}, "retries"),
    ],
)
def test_bad_settings_are_refused_before_any_request(options, cause):
    with pytest.raises(InputError, match=cause) as caught:
        Endpoint(**{"model": "any", "base_url": "http://127.0.0.1/v1", **options})
    assert KEY not in str(caught.value)


def test_openai_is_not_imported_until_a_model_is_asked():
    code = "import sys, safety_gate.planner.endpoint; print('openai' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True, timeout=60) == "False\n"
