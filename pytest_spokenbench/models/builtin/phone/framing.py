"""The two protocols in which a call's audio and events travel over a WebSocket. We play the telephone network."""

import base64
import io
import json
import uuid
from abc import ABC, abstractmethod
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import soundfile
from numpy.typing import NDArray

Packet = str | bytes
_TWILIO_RATE = 8_000
_LONGEST_MARK = 1_000


class Audio(NamedTuple):
    """16-bit PCM, to be played after what is queued."""

    pcm: bytes


class Mark(NamedTuple):
    """To be sent back once the audio before it has been played or cleared."""

    name: str


class Clear:
    """Drops the queued audio."""


class Invalid(NamedTuple):
    """A message that breaks the protocol. Twilio ignores such a message, and so do we."""

    problem: str


Event = Audio | Mark | Clear | Invalid


class Framing(ABC):
    """Writes and reads the messages of one call."""

    rate: int

    def start(self) -> list[Packet]:
        return []

    def stop(self) -> list[Packet]:
        return []

    def key(self, digit: str) -> Packet:
        raise NotImplementedError

    @abstractmethod
    def audio(self, pcm: bytes) -> Packet: ...

    @abstractmethod
    def mark(self, name: str) -> Packet: ...

    @abstractmethod
    def read(self, packet: Packet) -> Event: ...


class TwilioFraming(Framing):
    """Twilio's bidirectional Media Streams: JSON events, with audio as base64 of 8 kHz mu-law."""

    rate = _TWILIO_RATE

    def __init__(self, parameters: dict[str, str]) -> None:
        # The ids are not drawn from `random`, which is seeded alike for a call and its retry.
        self.call_sid, self._stream_sid = f"CA{uuid.uuid4().hex}", f"MZ{uuid.uuid4().hex}"
        self._ids = {"accountSid": "AC" + "0" * 32, "callSid": self.call_sid}
        self._parameters = parameters
        self._encoded, self._decoded = mu_law_tables()
        self._events = self._chunks = self._frames = 0

    def start(self) -> list[Packet]:
        start = {
            **self._ids,
            "streamSid": self._stream_sid,
            "tracks": ["inbound"],
            "customParameters": self._parameters,
            "mediaFormat": {"encoding": "audio/x-mulaw", "sampleRate": self.rate, "channels": 1},
        }
        return [json.dumps({"event": "connected", "protocol": "Call", "version": "1.0.0"}), self._event("start", start)]

    def stop(self) -> list[Packet]:
        return [self._event("stop", self._ids)]

    def key(self, digit: str) -> Packet:
        return self._event("dtmf", {"track": "inbound_track", "digit": digit})

    def audio(self, pcm: bytes) -> Packet:
        encoded = self._encoded[np.frombuffer(pcm, "<u2")].tobytes()
        timestamp_ms = 1000 * self._frames // self.rate
        self._chunks += 1
        self._frames += len(encoded)
        media = {"track": "inbound", "chunk": str(self._chunks), "timestamp": str(timestamp_ms)}
        return self._event("media", {**media, "payload": base64.b64encode(encoded).decode()})

    def mark(self, name: str) -> Packet:
        return self._event("mark", {"name": name})

    def read(self, packet: Packet) -> Event:
        if isinstance(packet, bytes):
            return Invalid("a binary frame, where Twilio takes only JSON text (for bare PCM, use websocket:URL)")
        message = _json_object(packet)
        if (kind := message.get("event")) not in ("media", "mark", "clear"):
            return Invalid("a message that is not a JSON object with the event `media`, `mark` or `clear`")
        if message.get("streamSid") != self._stream_sid:
            return Invalid(f"`{kind}` without the `streamSid` of this call's `start` message")
        if kind != "media":
            return _mark_or_clear(message)
        try:
            encoded = base64.b64decode(message["media"]["payload"])
        except (KeyError, TypeError, ValueError):
            return Invalid("`media` without base64 text in `media.payload`")
        return Audio(self._decoded[np.frombuffer(encoded, np.uint8)].tobytes())

    def _event(self, kind: str, body: dict[str, Any]) -> str:
        self._events += 1
        message = {"event": kind, "sequenceNumber": str(self._events), kind: body, "streamSid": self._stream_sid}
        return json.dumps(message, separators=(",", ":"))


class PcmFraming(Framing):
    """Bare 16-bit little-endian mono PCM in binary frames. A text frame may be a `mark` or a `clear`, as Twilio's."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self._odd_byte = b""

    def audio(self, pcm: bytes) -> Packet:
        return pcm

    def mark(self, name: str) -> Packet:
        return json.dumps({"event": "mark", "mark": {"name": name}})

    def read(self, packet: Packet) -> Event:
        if isinstance(packet, bytes):
            data = self._odd_byte + packet
            whole = len(data) // 2 * 2
            self._odd_byte = data[whole:]
            return Audio(data[:whole])
        message = _json_object(packet)
        if message.get("event") not in ("mark", "clear"):
            return Invalid("a text frame that is no `mark` or `clear`, where audio must come in binary frames")
        if message["event"] == "clear":
            self._odd_byte = b""
        return _mark_or_clear(message)


@cache
def mu_law_tables() -> tuple[NDArray[np.uint8], NDArray[np.int16]]:
    """libsndfile's G.711 mu-law for every 16-bit value, read as unsigned, and its 16-bit value for every byte."""
    raw = {"samplerate": _TWILIO_RATE, "format": "RAW", "subtype": "ULAW"}
    values = np.arange(1 << 16, dtype=np.uint16).view(np.int16)
    soundfile.write(encoded := io.BytesIO(), values.clip(min=-32767), **raw)
    decoded, _ = soundfile.read(io.BytesIO(bytes(range(256))), dtype="int16", channels=1, **raw)
    return np.frombuffer(encoded.getvalue(), np.uint8), decoded


def _json_object(text: str) -> dict[str, Any]:
    """The object, or an empty one for any other text."""
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _mark_or_clear(message: dict[str, Any]) -> Event:
    if message["event"] == "clear":
        return Clear()
    name = mark.get("name") if isinstance(mark := message.get("mark"), dict) else None
    if not isinstance(name, str) or len(name) > _LONGEST_MARK:
        return Invalid(f"`mark` without a text of up to {_LONGEST_MARK:,} characters in `mark.name`")
    return Mark(name)
