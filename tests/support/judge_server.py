"""A loopback server that speaks Anthropic's, OpenAI's and Gemini's protocols, and can be told what to answer.

    from tests.support.judge_server import Fails, judge_server  # noqa: F401

    judge_server.spec("gemini")                      # for --judge or --audio-judge
    judge_server.script(Fails(429), "Score: 4")      # the next two answers
    judge_server.answer = lambda request: request.verdict(score=5, winner="B")   # all later ones
    judge_server.requests[0].data("conversation")    # what the judge was shown

Left alone, it gives a valid verdict for any rubric: 4, yes, every criterion met, side A.
"""

import base64
import json
import re
import socket
import struct
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

PROVIDERS = ("anthropic", "openai", "gemini")
KEY = "dummy-judge-key-0123456789"
MODEL = "stand-in"
INPUT_TOKENS, OUTPUT_TOKENS = 100, 10
RESET = object()
"""Drop the connection without an answer."""


@dataclass
class Says:
    """A 200. A plain string in a script is the same as Says(string)."""

    text: str
    ending: str = "finished"
    """Or "truncated", or "refused"."""


@dataclass
class Fails:
    """An error in the provider's own shape. `more` goes into the error object."""

    status: int
    message: str = "The request failed."
    headers: dict = field(default_factory=dict)
    more: dict = field(default_factory=dict)


@dataclass
class Raw:
    content: bytes
    content_type: str = "application/json"
    missing_bytes: int = 0
    """How much more the headers promise than is sent."""


@dataclass
class Request:
    provider: str
    model: str
    body: dict
    at_s: float

    @property
    def parts(self):
        content = (
            self.body["contents"][0]["parts"] if self.provider == "gemini" else self.body["messages"][0]["content"]
        )
        return [{"text": content}] if isinstance(content, str) else content

    @property
    def prompt(self):
        return "".join(part.get("text", "") for part in self.parts)

    @property
    def audio(self):
        if "text" in (part := self.parts[-1]):
            return None
        return base64.urlsafe_b64decode((part.get("input_audio") or part.get("inlineData"))["data"])

    @property
    def schema(self):
        return (
            self.body.get("output_config", {}).get("format", {}).get("schema")
            or self.body.get("response_format", {}).get("json_schema", {}).get("schema")
            or self.body.get("generationConfig", {}).get("responseJsonSchema")
        )

    @property
    def temperature(self):
        return self.body.get("generationConfig", self.body).get("temperature")

    def data(self, name):
        """The value quoted as `conversation`, `rival`, `references`, `criteria`, `instructions` and so on."""
        return json.loads(re.search(rf'^<data name="{name}">\n(.*)\n</data>', self.prompt, re.M)[1])

    def verdict(self, score=4, correct="yes", winner="A", met=lambda criterion_id: True, reason="It fits."):
        """A valid answer in whichever form the prompt asks for."""
        form = self.prompt.rpartition('{"reason": "...", "')[2].partition('"')[0]
        if form == "criteria":
            return json.dumps({"reason": reason, form: {name: met(name) for name in self.data("criteria")}})
        values = {"score": score, "correct": correct, "winner": winner}
        return json.dumps({"reason": reason, form: values[form]}) if form in values else "OK"


class JudgeServer:
    def __init__(self):
        self.requests = []
        """Every POST, answered or not."""
        self.answer = Request.verdict
        self.key = KEY
        """None lets any key in."""
        self.keys = set()
        """Every key that it was sent."""
        self.models = [MODEL]
        self.listing = None
        """A `Fails` or `Raw` to answer the models endpoint with."""
        self.serves_any_model = False
        self.delay_s = 0.0
        self.peak_in_flight = 0
        self._in_flight = 0
        self._script = deque()
        self._lock = threading.Lock()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.judge = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def base_url(self, provider):
        return self.url + ("/v1" if provider == "openai" else "")

    def spec(self, provider="openai", model=MODEL):
        return f"{provider}:{model}@{self.base_url(provider)}"

    @property
    def env(self):
        """Dummy keys, and defaults that lead here, for every SDK."""
        return {
            **dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"), KEY),
            "ANTHROPIC_BASE_URL": self.base_url("anthropic"),
            "OPENAI_BASE_URL": self.base_url("openai"),
            "GOOGLE_GEMINI_BASE_URL": self.base_url("gemini"),
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }

    def script(self, *steps):
        self._script.extend(steps)

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def refusal(self, provider, headers, model=None):
        key = headers.get("x-goog-api-key") or headers.get("Authorization", "").removeprefix("Bearer ")
        self.keys.add(key)
        if self.key not in (None, key):
            if provider == "gemini":
                return Fails(400, f"API key not valid: {key}", more={"details": [{"reason": "API_KEY_INVALID"}]})
            return Fails(401, f"Incorrect API key provided: {key}")
        if model not in (None, *self.models) and not self.serves_any_model:
            return Fails(404, f"There is no {model} here.")
        return None

    def step_for(self, request, headers):
        with self._lock:
            self.requests.append(request)
            self._in_flight += 1
            self.peak_in_flight = max(self.peak_in_flight, self._in_flight)
            step = self.refusal(request.provider, headers, request.model)
            if step is None and self._script:
                step = self._script.popleft()
        try:
            time.sleep(self.delay_s)
            return self.answer(request) if step is None else step
        finally:
            with self._lock:
                self._in_flight -= 1


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    @property
    def provider(self):
        if "x-goog-api-key" in self.headers:
            return "gemini"
        return "anthropic" if "anthropic-version" in self.headers else "openai"

    def do_GET(self):
        judge = self.server.judge
        model = self.path.partition("/models/")[2] or None
        if step := judge.listing or judge.refusal(self.provider, self.headers, model):
            return self.send_step(step)
        listed = {"object": "list", "data": [{"id": name, "object": "model"} for name in judge.models]}
        found = {"name": f"models/{model}"} if self.provider == "gemini" else {"id": model, "type": "model"}
        return self.send_step(Raw(json.dumps(found if model else listed).encode()))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model = body.get("model") or self.path.partition("/models/")[2].partition(":")[0]
        step = self.server.judge.step_for(Request(self.provider, model, body, time.monotonic()), self.headers)
        step = Says(step) if isinstance(step, str) else step
        if isinstance(step, Says):
            response = _response(self.provider, model, step)
            step = _stream(response) if body.get("stream") else Raw(json.dumps(response).encode())
        self.send_step(step)

    def send_step(self, step):
        if step is RESET:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
            return
        status, headers = 200, {}
        if isinstance(step, Fails):
            status, headers = step.status, step.headers
            own = {"code": status, "status": "FAILED"} if self.provider == "gemini" else {"type": "api_error"}
            step = Raw(json.dumps({"error": {"message": step.message, **own, **step.more}}).encode())
        headers = {
            "Content-Type": step.content_type,
            "Content-Length": len(step.content) + step.missing_bytes,
            **headers,
        }
        try:
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(step.content)
        except ConnectionError:
            pass  # The client timed out, or its run was stopped.


def _response(provider, model, says):
    ending = ("finished", "truncated", "refused").index(says.ending)
    if provider == "anthropic":
        thinking = {"type": "thinking", "thinking": "Score: 1", "signature": "s"}
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [thinking, {"type": "text", "text": says.text}],
            "stop_reason": ("end_turn", "max_tokens", "refusal")[ending],
            "usage": {"input_tokens": INPUT_TOKENS - 30, "cache_read_input_tokens": 30, "output_tokens": OUTPUT_TOKENS},
        }
    if provider == "gemini":
        content = {"role": "model", "parts": [{"text": "Score: 1", "thought": True}, {"text": says.text}]}
        output = {"candidatesTokenCount": OUTPUT_TOKENS - 3, "thoughtsTokenCount": 3}
        return {
            "candidates": [{"content": content, "finishReason": ("STOP", "MAX_TOKENS", "SAFETY")[ending]}],
            "usageMetadata": {"promptTokenCount": INPUT_TOKENS, "cachedContentTokenCount": 30, **output},
        }
    message = {"role": "assistant", "refusal" if says.ending == "refused" else "content": says.text}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": ("stop", "length", "stop")[ending]}],
        "usage": {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "prompt_tokens_details": {"cached_tokens": 30},
        },
    }


def _stream(completion):
    """An OpenAI completion as server-sent events."""
    [choice] = completion["choices"]
    chunks = [{"choices": [{"index": 0, "delta": {"content": letter}}]} for letter in choice["message"]["content"]]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]})
    chunks.append({"choices": [], "usage": completion["usage"]})
    events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"
    return Raw(events.encode(), "text/event-stream")


@pytest.fixture
def judge_server(monkeypatch):
    """A running server, with the environment of this process and its children pointed at it."""
    server = JudgeServer()
    for name in ("GOOGLE_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_ENTERPRISE"):
        monkeypatch.delenv(name, raising=False)
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    yield server
    server.close()
