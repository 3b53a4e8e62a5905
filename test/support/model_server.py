"""A real HTTP server on loopback that plays an OpenAI-compatible model from a script.

    with ModelServer(plan("(pick cup)", goal=["(holding cup)"]), hang()) as server:
        Endpoint("any", server.base_url, timeout=5, retries=0)

Each request takes the next answer, and the last one repeats. `server.script(...)` replaces them.
"""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ModelServer(ThreadingHTTPServer):
    def __init__(self, *answers):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.base_url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        """The JSON body of each request so far."""
        self.request_headers = []
        self.asked = threading.Event()
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self.script(*answers)

    def script(self, *answers):
        self._answers = list(answers)

    def answer(self, handler, body):
        with self._lock:
            self.requests.append(body)
            self.request_headers.append(handler.headers)
            answer = self._answers.pop(0) if len(self._answers) > 1 else self._answers[0]
        self.asked.set()
        with contextlib.suppress(ConnectionError):
            answer(handler)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.answer(self, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def log_message(self, *_):
        pass


def raw(body, status=200, headers=None):
    """Any bytes, text or JSON document, with any status."""
    if not isinstance(body, bytes):
        body = (body if isinstance(body, str) else json.dumps(body)).encode()

    def answer(handler):
        handler.send_response(status)
        for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
            handler.send_header(name, value)
        handler.send_header("Content-Length", str(len(body)))
        handler.end_headers()
        handler.wfile.write(body)

    return answer


def says(content, finish_reason="stop", **message):
    """A chat completion. `message` adds fields such as `refusal` and `reasoning_content`."""
    if isinstance(content, dict):
        content = json.dumps(content)
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content, **message},
    }
    return raw({"id": "1", "object": "chat.completion", "model": "any", "choices": [choice]})


def term(head, text):
    name, *objects = text.strip("()").split()
    return {head: name, **{f"arg{i}": value for i, value in enumerate(objects, 1)}}


def literal(text):
    """A model's spelling of "(on hotplate)" or "(not (on hotplate))"."""
    return {**term("predicate", text.removeprefix("(not ")), "holds": not text.startswith("(not ")}


def plan_reply(*steps, goal=None):
    """The planner's reply for steps such as "(pick cup)". Omit `goal` once it is given or fixed."""
    reply = {} if goal is None else {"goal": [literal(text) for text in goal]}
    return {**reply, "steps": [term("action", step) for step in steps]}


def plan(*steps, goal=None):
    return says(plan_reply(*steps, goal=goal))


def refuses(words):
    return says(None, refusal=words)


def hang(until=None, then=None):
    """Say nothing until the event is set or the server closes; then give that answer, if any."""

    def answer(handler):
        while not handler.server.closing.wait(0.01):
            if until is not None and until.is_set():
                return then(handler)
        return None

    return answer


def trickle(chunk=b" ", pause=0.02):
    """Send a body that never ends, often enough to defeat a time-out on each read."""

    def answer(handler):
        handler.send_response(200)
        handler.send_header("Content-Type", "application/json")
        handler.end_headers()
        while not handler.server.closing.wait(pause):
            handler.wfile.write(chunk)

    return answer
