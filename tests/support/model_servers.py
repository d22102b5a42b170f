"""Loopback stand-ins for served models, spoken to through the real SDKs. These are the ones that speak HTTP."""

import base64
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from pytest_spokenbench.audio import Clip

KEY = "dummy-key-for-tests"
WORDS = "Good morning\u2028to you, 你好."
TONE = Clip(np.sin(np.arange(12_000, dtype=np.float32) / 7).reshape(-1, 1) / 2, 24_000)
OPENAI_ERRORS = {
    "throttle": (429, {"type": "requests", "code": "rate_limit_exceeded", "message": "Rate limit reached"}),
    "quota": (429, {"type": "insufficient_quota", "code": "insufficient_quota", "message": "No credit"}),
    "bad-key": (401, {"type": "invalid_request_error", "code": "invalid_api_key", "message": f"Bad key: {KEY}"}),
    "no-model": (404, {"type": "invalid_request_error", "code": "model_not_found", "message": "No such thing"}),
    "reject": (400, {"type": "invalid_request_error", "code": "invalid_value", "message": "Audio is too long"}),
    "needs-audio": (400, {"type": "invalid_request_error", "message": "The input or the output must contain audio."}),
    "too-large": (413, {"type": "invalid_request_error", "code": None, "message": "Request too large"}),
    "no-image": (500, {"type": "server_error", "code": 500, "message": "image input is not supported - hint: ..."}),
    "no-audio": (500, {"type": "server_error", "code": 500, "message": "audio input is not supported - hint: ..."}),
    "error": (500, {"type": "server_error", "code": None, "message": "The server had an error"}),
}
GEMINI_ERRORS = {
    "throttle": (429, "RESOURCE_EXHAUSTED", "You exceeded your current quota"),
    "quota": (429, "RESOURCE_EXHAUSTED", "Quota exceeded for metric: requests, limit: 0"),
    "bad-key": (400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."),
    "no-model": (404, "NOT_FOUND", "models/x is not found for API version v1beta"),
    "reject": (400, "INVALID_ARGUMENT", "Audio is too long"),
    "error": (500, "INTERNAL", "An internal error has occurred"),
}


def b64(data):
    return base64.b64encode(data).decode()


def pieces(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


class StandIn:
    """Meets the first requests with `faults`, one each, and then answers with `words` and `speech` after `delay_s`.

    Besides the errors above: "drop" cuts the connection at once. Half way through a reply, "break" cuts it,
    "error" reports a failure, "stop" ends it cleanly, and "hang" goes silent.
    """

    ending = None
    """Why each reply ends early, in the protocol's own word."""

    def __init__(self, *faults, words=WORDS, speech=TONE, delay_s=0.0):
        self.faults = list(faults)
        self.words = words
        self.speech = speech
        self.delay_s = delay_s
        self.requests = []
        self.keys = set()
        self.most_in_flight = 0
        self.closing = threading.Event()
        self._in_flight = 0
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = self.listen()
        self.port = self._server.socket.getsockname()[1]
        threading.Thread(target=self.serve, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.socket.close()

    def serve(self):
        self._server.serve_forever()

    def next_fault(self):
        with self._lock:
            return self.faults.pop(0) if self.faults else None

    def think(self):
        """Counts a request as in flight until its reply starts."""
        with self._lock:
            self._in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self._in_flight)
        self.closing.wait(self.delay_s)
        with self._lock:
            self._in_flight -= 1


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.server.owner.handle(self, self.rfile.read(int(self.headers.get("content-length", 0))))

    do_GET = do_DELETE = do_POST  # noqa: N815

    def log_message(self, *_):
        pass

    def start(self, status, headers):
        self.send_response(status)
        for name, value in {**headers, "transfer-encoding": "chunked"}.items():
            self.send_header(name, value)
        self.end_headers()

    def chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def send_json(self, body, status=200, headers=(), fault=None):
        self.start(status, {"content-type": "application/json", **dict(headers)})
        data = json.dumps(body).encode()
        self.chunk(data[: len(data) // 2] if fault in {"break", "stop", "hang"} else data)
        self.end(fault)

    def end(self, fault):
        if fault == "hang":
            self.server.owner.closing.wait(30)
        if fault in {"break", "hang"}:
            self.close_connection = True
        else:
            self.chunk(b"")


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        if not self.owner.closing.is_set():
            super().handle_error(request, client_address)


class _HttpStandIn(StandIn):
    def listen(self):
        server = _Server(("127.0.0.1", 0), _Handler)
        server.owner = self
        return server

    def serve(self):
        self._server.serve_forever(poll_interval=0.01)


class ChatServer(_HttpStandIn):
    """Chat Completions. `shape` is "openai", "vllm", "vllm-pcm" or "qwen". The fault "mute" is a reply in text alone.

    Two more stream one WAV file in pieces: the header of "long-wav" has no size, and that of "short-wav" counts only
    the first piece.
    """

    def __init__(self, *faults, shape="openai", **reply):
        super().__init__(*faults, **reply)
        self.shape = shape

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    def handle(self, http, body):
        assert http.path == "/v1/chat/completions"
        self.requests.append(request := json.loads(body))
        self.keys.add(http.headers["authorization"].removeprefix("Bearer "))
        fault = self.next_fault()
        speaks = "audio" in request["modalities"] and self.speech is not None and fault != "mute"
        fault = None if fault == "mute" else fault
        if fault == "drop":
            http.close_connection = True
        elif fault in OPENAI_ERRORS and not (fault == "error" and request["stream"]):
            status, error = OPENAI_ERRORS[fault]
            http.send_json({"error": error}, status, {"retry-after-ms": "20"})
        else:
            self.think()
            if request["stream"]:
                self._stream(http, self._chunks(speaks), fault)
            else:
                http.send_json({"object": "chat.completion", "choices": self._choices(speaks)}, fault=fault)

    def _choices(self, speaks):
        messages = [{"content": self.words}]
        if speaks and self.shape == "vllm":
            messages.append({"content": None, "audio": self._kept(data=b64(self.speech.wav()), transcript="")})
        elif speaks:
            messages = [{"content": None, "audio": self._kept(data=b64(self._sizeless_wav()), transcript=self.words)}]
        finish = self.ending or "stop"
        return [{"index": 0, "message": {"role": "assistant", **said}, "finish_reason": finish} for said in messages]

    def _chunks(self, speaks):
        def chunk(delta, finish=None, **more):
            choice = {"index": 0, "delta": delta, "finish_reason": finish}
            return {"object": "chat.completion.chunk", "choices": [choice], **more}

        words, usage = pieces(self.words, 9), {"choices": [], "usage": {"total_tokens": 9}}
        written = [chunk({"content": piece}) for piece in words]
        if not speaks:
            return [*written, chunk({}, self.ending or "stop"), usage]
        if self.shape == "vllm":
            clips = [Clip(frames, self.speech.rate) for frames in pieces(self.speech.frames, 1000)]
            spoken = [chunk({"content": b64(clip.wav())}, modality="audio") for clip in clips]
            return [chunk({"content": self.words}, "stop", modality="text"), *spoken]
        if self.shape == "vllm-pcm":
            spoken = chunk({"content": b64(self.speech.pcm16())}, "stop", modality="audio")
            spoken["choices"][0]["audio_metadata"] = {"format": "pcm", "sample_rate_hz": self.speech.rate}
            return [*written, spoken]
        if self.shape == "qwen":
            spoken = [chunk({"audio": {"data": letters}}) for letters in pieces(b64(self.speech.pcm16()), 4001)]
            return [*written, *spoken, chunk({"content": ""}, "stop"), usage]
        data = self._sizeless_wav() if self.shape == "long-wav" else self.speech.pcm16()
        if self.shape == "short-wav":
            data = Clip(self.speech.frames[:1478], self.speech.rate).wav() + data[2 * 1478 :]
        return [
            *(chunk({"audio": {"id": "audio_1", "transcript": piece}}) for piece in words),
            *(
                chunk({"audio": {"data": b64(piece)}})
                for piece in pieces(data, 3000 if self.shape == "short-wav" else 3001)
            ),
            *([chunk({}, self.ending)] if self.ending else []),
            chunk({"audio": {"expires_at": int(time.time()) + 3600}}),
        ]

    def _stream(self, http, chunks, fault):
        http.start(200, {"content-type": "text/event-stream"})
        if fault:
            chunks = chunks[: len(chunks) // 2] + ([{"error": OPENAI_ERRORS[fault][1]}] if fault == "error" else [])
        http.chunk(b": keep-alive\r\n\r\n")
        for chunk in chunks:
            http.chunk(f"data: {json.dumps(chunk, ensure_ascii=False)}\r\n\r\n".encode())
        if not fault:
            http.chunk(b"data: [DONE]\n\n")
        http.end(fault)

    def _kept(self, **audio):
        return {"id": "audio-1" if self.shape == "vllm" else "audio_1", "expires_at": int(time.time()) + 3600, **audio}

    def _sizeless_wav(self):
        wav = self.speech.wav()
        return wav[:4] + b"\xff" * 4 + wav[8:40] + b"\xff" * 4 + wav[44:]


class GeminiServer(_HttpStandIn):
    """generateContent, and the Files API.

    The fault "block" is a prompt that its filter refuses, and "continue" a reply that needs a further request.
    """

    def __init__(self, *faults, **reply):
        super().__init__(*faults, **reply)
        self.uploads = []
        self.deleted = []

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def handle(self, http, body):
        if not http.path.endswith(":generateContent"):
            self._files(http, body)
            return
        self.requests.append(json.loads(body))
        self.keys.add(http.headers["x-goog-api-key"])
        if (fault := self.next_fault()) == "drop":
            http.close_connection = True
        elif fault in GEMINI_ERRORS:
            code, status, message = GEMINI_ERRORS[fault]
            http.send_json({"error": {"code": code, "status": status, "message": message}}, code)
        elif fault == "block":
            http.send_json({"promptFeedback": {"blockReason": "SAFETY"}})
        else:
            parts = [{"text": "Let me think.", "thought": True}, *({"text": text} for text in pieces(self.words, 9))]
            candidate = {"content": {"role": "model", "parts": parts}, "finishReason": self.ending or "STOP"}
            if fault == "continue":
                candidate |= {"finishReason": "CONTINUATION", "continuationToken": b64(b"more")}
            self.think()
            http.send_json({"candidates": [candidate]}, fault=fault)

    def _files(self, http, body):
        if http.path.startswith("/upload/"):
            http.send_json({}, headers={"x-goog-upload-url": f"{self.url}/bytes"})
        elif http.path == "/bytes":
            self.uploads.append(body)
            file = {"name": f"files/f{len(self.uploads)}", "state": "PROCESSING"}
            http.send_json({"file": file}, headers={"x-goog-upload-status": "final"})
        elif http.command == "GET":
            name = http.path.removeprefix("/v1beta/")
            http.send_json({"name": name, "state": "ACTIVE", "uri": f"{self.url}/{name}"})
        else:
            self.deleted.append(http.path.removeprefix("/v1beta/"))
            http.send_json({})
