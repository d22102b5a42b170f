"""Loopback stand-ins for the two WebSocket protocols. Each entry of `requests` is what one session was sent."""

import base64
import datetime
import ipaddress
import json
import socket
import ssl
import time
from contextlib import suppress

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.support.model_servers import GEMINI_ERRORS, OPENAI_ERRORS, StandIn, b64, pieces


def make_certificate(path):
    """A self-signed certificate for 127.0.0.1 with its key. A client trusts it through SSL_CERT_FILE."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=loopback"), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    pem = serialization.Encoding.PEM
    path.write_bytes(
        builder.add_extension(address, critical=False).sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return path


class _SocketStandIn(StandIn):
    tls = None
    set_up_s = 0.0
    moved_to = None
    drop_in_turn = None
    """The first session to reach this turn is cut there."""

    def listen(self):
        return serve(self._session, "127.0.0.1", 0, process_request=self._greet, ssl=self.tls, max_size=None)

    def _greet(self, link, request):
        time.sleep(self.set_up_s)
        self.keys.add(request.headers.get("x-goog-api-key") or request.headers["authorization"].removeprefix("Bearer "))
        if self.moved_to:
            (response := link.respond(307, "")).headers["Location"] = self.moved_to
            return response
        self.requests.append([])
        link.received, link.fault, link.turns = self.requests[-1], self.next_fault(), 0
        return link.respond(429, "Too many sessions") if link.fault == "throttle-handshake" else None

    def _session(self, link):
        with suppress(ConnectionClosed):
            if link.fault == "drop":
                link.socket.shutdown(socket.SHUT_RDWR)
            for text in link:
                link.received.append(event := json.loads(text))
                self.on_event(link, event)

    def reply(self, link, events):
        link.turns += 1
        if link.turns == self.drop_in_turn:
            link.fault, self.drop_in_turn = "break", None
        self.think()
        for event in events[: len(events) // 2] if link.fault else events:
            link.send(json.dumps(event))
        if link.fault == "break":
            link.socket.shutdown(socket.SHUT_RDWR)
        elif link.fault == "stop":
            link.close()


class RealtimeServer(_SocketStandIn):
    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    def on_event(self, link, event):
        def send(kind, **fields):
            link.send(json.dumps({"type": kind, **fields}))

        if event["type"] == "session.update":
            send("session.created", session={})
            if link.fault in {"bad-key", "no-model", "reject"}:
                send("error", error=OPENAI_ERRORS[link.fault][1])
            else:
                send("session.updated", session=event["session"])
        elif event["type"] == "input_audio_buffer.commit":
            send("input_audio_buffer.committed", item_id="item_1")
            send("conversation.item.added", item={"id": "item_1"})
        elif event["type"] == "conversation.item.create":
            send("conversation.item.added", item={"id": event["item"]["id"]})
        elif event["type"] == "response.create":
            self.reply(link, self._events(speaks=link.received[0]["session"]["output_modalities"] == ["audio"]))
            if link.fault in OPENAI_ERRORS:
                details = {"type": "failed", "error": OPENAI_ERRORS[link.fault][1]}
                send("response.done", response={"status": "failed", "status_details": details})

    def _events(self, speaks):
        words = "response.output_audio_transcript.delta" if speaks else "response.output_text.delta"
        frames = pieces(self.speech.pcm16(), 3000) if speaks else []
        early = {"status": "incomplete", "status_details": {"type": "incomplete", "reason": self.ending}}
        return [
            {"type": "response.created", "response": {"status": "in_progress"}},
            *({"type": words, "delta": piece} for piece in pieces(self.words, 9)),
            *({"type": "response.output_audio.delta", "delta": b64(piece)} for piece in frames),
            {"type": "response.done", "response": early if self.ending else {"status": "completed"}},
        ]


class LiveServer(_SocketStandIn):
    """Gemini Live, over TLS because the SDK allows nothing else."""

    def __init__(self, certificate, *faults, **reply):
        super().__init__(*faults, **reply)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate)

    @property
    def url(self):
        return f"https://127.0.0.1:{self.port}"

    def on_event(self, link, event):
        if "setup" in event:
            codes = {"bad-key": 1007, "no-model": 1008, "reject": 1007, "quota": 1011, "throttle": 1011}
            if link.fault in codes:
                link.close(codes[link.fault], GEMINI_ERRORS[link.fault][2])
            else:
                link.send(json.dumps({"setupComplete": {}}))
        elif "activityEnd" in event.get("realtime_input", ()):
            self.reply(link, [{"serverContent": content} for content in self._contents()])
            if link.fault == "error":
                link.close(1011, GEMINI_ERRORS["error"][2])

    def _contents(self):
        kind = f"audio/pcm;rate={self.speech.rate}"
        blobs = [{"mimeType": kind, "data": b64(piece)} for piece in pieces(self.speech.pcm16(), 3000)]
        return [
            {"modelTurn": {"parts": [{"text": "Let me think.", "thought": True}]}},
            *({"outputTranscription": {"text": piece}} for piece in pieces(self.words, 9)),
            *({"modelTurn": {"parts": [{"inlineData": blob}]}} for blob in blobs),
            {"generationComplete": True},
            {"turnComplete": True},
        ]


def unpacked(letters):
    """Base64 in either alphabet: Google's SDK sends the URL-safe one."""
    return base64.urlsafe_b64decode(letters)
