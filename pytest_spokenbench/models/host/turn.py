"""Collects and times the model's reply to one turn, and lets built-in adapters reach the reply in progress."""

from __future__ import annotations

import array
import io
import itertools
import json
import math
import os
import time
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from pytest_spokenbench.core.errors import ModelFailed
from pytest_spokenbench.files.limits import MAX_AUDIO_S, MAX_MEDIA_BYTES, MAX_REPLY_CHARS, MAX_REPLY_CHUNKS, MIN_RATE
from pytest_spokenbench.models.contract import Reply
from pytest_spokenbench.models.host.messages import AudioChunk, RawCall, ReplyFields, RespondRequest

MAX_TOOL_ROUNDS = 8
MAX_TOOL_CALLS = 32
"""Both are for one turn of the user's."""

current: ContextVar[PendingReply | None] = ContextVar("reply", default=None)


def restart() -> None:
    """Discard what the adapter has yielded for this turn, and start its clock again. Adapters call it to retry."""
    pending = current.get()
    if pending is not None:
        pending.begin()


def stop_clock() -> None:
    """Note that the model has finished. What the adapter waits for after that is not timed, unless it is audio."""
    pending = current.get()
    if pending is not None:
        pending.stop_clock()


def set_times(audio_at_s: float, total_s: float) -> None:
    """Replace the clock's readings for what has been yielded. It is for an adapter that times a call by itself."""
    pending = current.get()
    if pending is not None:
        pending.set_times(audio_at_s, total_s)


def free_the_machine() -> None:
    """Tell the engine that the rest of this reply is not timed, so that its own work may go on meanwhile."""
    pending = current.get()
    if pending is not None:
        pending.send_notice()


def close_with_dialogue(closer: Callable[[], Awaitable[None]]) -> None:
    """Have this awaited when the dialogue ends or fails, in place of any that was given before. It must not raise."""
    pending = current.get()
    if pending is not None:
        pending.closer = closer


def is_last() -> bool:
    """Whether the user is known to have no further turn."""
    pending = current.get()
    return pending is not None and pending.request["last_turn"]


def time_limit_s() -> float:
    """Return `--timeout-per-reply`, so that an adapter can give up by itself before it is taken for hung."""
    pending = current.get()
    return math.inf if pending is None else pending.request["limit_s"]


class PendingReply:
    """The reply to one request, while the model produces it: its clock, and the chunks so far."""

    def __init__(self, request: RespondRequest) -> None:
        self.request = request
        self.printed = io.StringIO()
        self.takes_calls = False
        """Whether the model declares tools. If not, a reply's `tool_calls` are not read."""
        self.closer: Callable[[], Awaitable[None]] | None = None
        self.send_notice: Callable[[], None] = lambda: None
        self.begin()

    def begin(self) -> None:
        """Start the clock, with no chunks."""
        self.state: Any = None
        self.calls: list[RawCall] = []
        self._texts: list[str] = []
        self._chunks: list[AudioChunk] = []
        self._audio: list[bytes] = []
        self._rate: int | None = None
        self._bytes = self._chars = self._chunk_count = 0
        self._total_s = self._audio_s = 0.0
        self._cut_by: str | None = None
        self._hung_up = False
        self._stopped_s: float | None = None
        self._started = time.perf_counter()

    def stop_clock(self) -> None:
        self._stopped_s = time.perf_counter() - self._started

    def set_times(self, audio_at_s: float, total_s: float) -> None:
        for chunk in self._chunks:
            chunk["at_s"] = audio_at_s
        self._stopped_s = total_s

    def add(self, reply: Any) -> None:
        """Add what the model returned or yielded. Raises ModelFailed if it is unusable or over a limit."""
        at_s = time.perf_counter() - self._started
        self._chunk_count += 1
        if self._chunk_count > MAX_REPLY_CHUNKS:
            raise ModelFailed(f"the reply is over the limit of {MAX_REPLY_CHUNKS:,} chunks")
        if isinstance(reply, str):
            reply = Reply(text=reply)
        if not isinstance(reply, Reply):
            method = "converse" if "script" in self.request else "respond"
            raise ModelFailed(f"{method} gave {type(reply).__name__}; it must give Reply(audio=..., sample_rate=...)")
        if reply.state is not None:
            self.state = reply.state
        self._hung_up |= reply.hung_up
        if reply.cut_by is not None:
            self._cut_by = _option_name(reply.cut_by)
        if reply.sample_rate is not None:
            self._rate = _whole_rate(reply.sample_rate)
        if reply.text is not None:
            self._add_text(reply.text)
        if reply.audio is not None:
            self._add_audio(reply.audio, at_s)
        if self.takes_calls and (calls := reply.tool_calls) is not None:
            for call in [calls] if isinstance(calls, (dict, str)) else calls:
                self._add_call(call)

    def dialogue_goes_on(self, calls: int) -> bool:
        """Whether the model will be asked again, after a reply with this many tool calls."""
        return not self._exceeded_limit(calls) if calls else not self.request["last_turn"]

    def end(self) -> None:
        if self._stopped_s is None:
            self._total_s = time.perf_counter() - self._started
        else:
            self._total_s = max(self._stopped_s, self._chunks[-1]["at_s"] if self._chunks else 0.0)

    def finish(self) -> ReplyFields:
        """Write the audio to the request's file, and return the answer for the engine."""
        if self._chunks:
            with Path(self.request["audio_file"]).open("wb") as file:
                file.writelines(self._audio)
        text = "".join(self._texts) if self._texts else None
        answer = ReplyFields(
            text=text, chunks=self._chunks, calls=self.calls, total_s=self._total_s, printed=self.printed.getvalue()
        )
        if self._cut_by:
            answer["cut_by"] = self._cut_by
        if self._hung_up:
            answer["hung_up"] = True
        return answer

    def _add_call(self, call: Any) -> None:
        if not isinstance(call, dict) or not isinstance(call.get("name"), str):
            raise ModelFailed('the reply\'s tool_calls must be a list of dicts, each {"name": ..., "arguments": {...}}')
        if unknown := call.keys() - {"id", "name", "arguments", "type"}:
            raise ModelFailed(f"a tool call has the key {unknown.pop()!r}; it takes name, arguments and id")
        if limit := self._exceeded_limit(len(self.calls) + 1):
            raise ModelFailed(f"the model went over the limit of {limit} in one turn, calling {call['name']!r:.200}")
        raw = RawCall(id=str(call.get("id") or ""), name=call["name"], arguments=_json_text(call.get("arguments")))
        if len(raw["id"]) + len(raw["name"]) + len(raw["arguments"]) > MAX_REPLY_CHARS:
            raise ModelFailed(f"a tool call is over the limit of {MAX_REPLY_CHARS:,} characters")
        self.calls.append(raw)

    def _exceeded_limit(self, calls: int) -> str | None:
        """The limit that this turn would pass with that many further calls."""
        since_user = itertools.takewhile(lambda each: each["role"] != "user", reversed(self.request["messages"]))
        roles = [message["role"] for message in since_user]
        if roles.count("assistant") >= MAX_TOOL_ROUNDS:
            return f"{MAX_TOOL_ROUNDS} rounds of tool calls"
        return f"{MAX_TOOL_CALLS} tool calls" if roles.count("tool") + calls > MAX_TOOL_CALLS else None

    def _add_text(self, text: Any) -> None:
        if not isinstance(text, str):
            raise ModelFailed(f"the reply's text is a {type(text).__name__}; it must be a str")
        self._chars += len(text)
        if self._chars > MAX_REPLY_CHARS:
            raise ModelFailed(f"the reply's text is over the limit of {MAX_REPLY_CHARS:,} characters")
        self._texts.append(text)

    def _add_audio(self, audio: Any, at_s: float) -> None:
        """Copy the audio at once, since a model may reuse its buffer or its file."""
        chunk: AudioChunk = {"at_s": at_s, "size": 0, "rate": self._rate, "dtype": None, "shape": []}
        if isinstance(audio, (str, os.PathLike)):
            try:
                self._count_bytes(Path(audio).stat().st_size)
                data = Path(audio).read_bytes()
            except OSError as error:
                raise ModelFailed(f"the reply's audio file {audio} cannot be read ({error.strerror})") from None
        elif isinstance(audio, (bytes, bytearray, io.BytesIO)):
            data = audio.getvalue() if isinstance(audio, io.BytesIO) else bytes(audio)
            self._count_bytes(len(data))
        else:
            chunk["dtype"], chunk["shape"], data = self._array_bytes(audio)
            # A model that never stops is cut off here, before it fills the memory. The engine checks odd rates.
            if self._rate is not None and self._rate >= MIN_RATE:
                self._audio_s += max(chunk["shape"], default=1) / self._rate
            if self._audio_s > MAX_AUDIO_S:
                raise ModelFailed(f"the reply's audio is over the limit of {MAX_AUDIO_S:,} s")
        self._audio.append(data)
        self._chunks.append({**chunk, "size": len(data)})

    def _array_bytes(self, audio: Any) -> tuple[str, list[int], bytes]:
        """Return the dtype, shape and bytes of a tensor, an array or a list, without importing NumPy."""
        audio = without_tensor(audio)
        if hasattr(audio, "dtype") and hasattr(audio, "tobytes") and getattr(audio.dtype, "kind", "") in tuple("iuf"):
            self._count_bytes(audio.nbytes)
            return audio.dtype.str, list(audio.shape), audio.tobytes()
        if isinstance(audio, (list, tuple)) and all(isinstance(value, (int, float)) for value in audio):
            audio = array.array("q" if all(isinstance(value, int) for value in audio) else "d", audio)
        if isinstance(audio, array.array):
            self._count_bytes(len(audio) * audio.itemsize)
            return audio.typecode, [len(audio)], audio.tobytes()
        raise ModelFailed(
            f"the reply's audio is a {type(audio).__name__}; give an array, a tensor, encoded bytes or a path"
        )

    def _count_bytes(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_MEDIA_BYTES:
            raise ModelFailed(f"the reply's audio is over the limit of {MAX_MEDIA_BYTES:,} bytes")


def without_tensor(audio: Any) -> Any:
    """A tensor as a NumPy array, and anything else as it is."""
    if not hasattr(audio, "detach"):
        return audio
    audio = audio.detach().cpu()
    return (audio.float() if audio.is_floating_point() else audio).numpy()


def _json_text(arguments: Any) -> str:
    """A call's arguments as text. What JSON cannot hold is described, and the engine finds that malformed."""
    if arguments is None or isinstance(arguments, str):
        return arguments or ""
    try:
        return json.dumps(arguments, ensure_ascii=False, default=lambda array: array.tolist())
    except (AttributeError, TypeError, ValueError, RecursionError):
        return f"a {type(arguments).__name__} with values that JSON cannot hold"


def _option_name(name: Any) -> str:
    if not (isinstance(name, str) and name.isidentifier() and len(name) <= 64):
        raise ModelFailed(
            f'the reply\'s cut_by is {name!r:.80}; it must be the name of an option, such as "max_tokens"'
        )
    return name


def _whole_rate(rate: Any) -> int:
    try:
        return round(float(rate))
    except (TypeError, ValueError, OverflowError):
        raise ModelFailed(f"the reply's sample_rate is {rate!r}; it must be a number of Hz") from None
