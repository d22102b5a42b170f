"""Sends one turn to a Gemini Live session, and tells when the reply to it is over.

`generation_complete` ends a reply, and stops the clock. `turn_complete` follows only when the service reckons that the
reply has been played, and sometimes never. It is awaited off the clock wherever more may depend on it.
"""

import asyncio
import re
import time
from collections.abc import Iterator
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

from pytest_spokenbench.models.builtin import _gemini_tools
from pytest_spokenbench.models.builtin._media import AudioStream, pcm_of
from pytest_spokenbench.models.builtin._served import FILTER, MAX_TOKENS, Emit
from pytest_spokenbench.models.contract import Part, Reply
from pytest_spokenbench.models.host import turn
from pytest_spokenbench.providers.faults import Transient

INPUT_RATE = 16_000
OUTPUT_RATE = 24_000
PCM = f"audio/pcm;rate={INPUT_RATE}"
_SEND_BYTES = 2 * INPUT_RATE
_TRAILING_S = 1.0
"""How long a transcript may follow the end of its reply."""
_AFTER_CALL_S = 0.3
"""How long the rest of a reply may follow a call that blocks."""
_LATE_S = 5.0
"""How long to wait for what is likely to come, but may not."""
_WAKE_S = 0.05
_NO_REASONS = {"TURN_COMPLETE_REASON_UNSPECIFIED", "MAX_REGENERATION_REACHED"}
_MODELS_OWN_REASONS = {"MALFORMED_FUNCTION_CALL", "NEED_MORE_INPUT", "RESPONSE_REJECTED"}
"""Every reason that is in neither set names a filter."""


@dataclass
class Received:
    """What has come of one reply."""

    calls: list[dict[str, Any]] = field(default_factory=list)
    spoke: bool = False
    generated: bool = False
    """Whether generation is complete, and no audio has come since."""
    goes_on: bool = False
    """Whether the service has said that more will follow, as it does after a holding phrase."""
    ended: bool = False
    reason: str | None = None
    """Why the service ended the turn, if it said."""
    plays_until: float = 0.0

    @property
    def is_empty(self) -> bool:
        return not (self.spoke or self.calls or self.reason)


class Turns:
    """One session, taken turn by turn."""

    def __init__(self, session: Any, *, has_tools: bool, thinks_aloud: bool, max_tokens: int | None) -> None:
        """A model that `thinks_aloud` says a holding phrase while it reasons or waits for a tool, and answers later."""
        self.was_silent = False
        """Whether an empty turn of this session was taken for the model's own silence."""
        self._session = session
        self._thinks_aloud = thinks_aloud
        self._max_tokens = max_tokens
        self._needs_turn_end = has_tools or thinks_aloud or max_tokens is not None
        self._end_is_owed = False
        """Whether the last turn's `turn_complete` may still come, and be taken for the end of the next."""

    async def ask(self, question: Part, emit: Emit, *, is_last: bool) -> Received:
        send = self._session.send_realtime_input
        await send(activity_start={})
        if question.kind == "text":
            await send(text=question.text)
        else:
            pcm = pcm_of(question, INPUT_RATE)
            for start in range(0, len(pcm), _SEND_BYTES):
                await send(audio={"data": pcm[start : start + _SEND_BYTES], "mime_type": PCM})
        # No message acknowledges the question, but a ping is answered only once all before it has arrived.
        await (await self._session._ws.ping())
        turn.restart()
        await send(activity_end={})
        return await self._receive(emit, to_turn_end=self._needs_turn_end or not is_last, may_be_silent=False)

    async def answer_calls(self, results: list[tuple[dict[str, Any], str]], emit: Emit) -> Received:
        turn.restart()
        await self._session.send_tool_response(function_responses=[_gemini_tools.response(*each) for each in results])
        return await self._receive(emit, to_turn_end=True, may_be_silent=True)

    async def _receive(self, emit: Emit, *, to_turn_end: bool, may_be_silent: bool) -> Received:
        """Emit the reply's audio and transcript, until its turn ends or nothing more is to be expected."""
        audio, reply = AudioStream(OUTPUT_RATE), Received()
        latest = time.monotonic() + 0.8 * turn.time_limit_s()
        until: float | None = None
        while not reply.ended and (message := await self._next(until and min(until, latest), emit)):
            content = message.server_content
            if content and self._end_is_owed and reply.is_empty and _only_ends(content):
                self._end_is_owed = not content.turn_complete
                turn.stop_clock()
                until = time.monotonic() + _LATE_S if may_be_silent and not _is_in_progress(content) else None
                continue
            if message.tool_call and message.tool_call.function_calls:
                reply.calls += map(_gemini_tools.call, message.tool_call.function_calls)
                turn.stop_clock()
            if content:
                _read(content, reply, audio, emit)
            if self._is_at_limit(message.usage_metadata):
                emit(Reply(cut_by=MAX_TOKENS))
            if not reply.is_empty or reply.generated or until is None:
                until = self._deadline(reply, to_turn_end)
        self._end_is_owed = not reply.ended
        return reply

    def _deadline(self, reply: Received, to_turn_end: bool) -> float | None:
        """When to stop waiting for the next message. None while the reply is sure to go on."""
        now = time.monotonic()
        after_playback = max(now, reply.plays_until) + _LATE_S
        if reply.calls:
            return after_playback if reply.generated or self._thinks_aloud else now + _AFTER_CALL_S
        if reply.goes_on or not reply.generated:
            return None
        return after_playback if to_turn_end or not reply.spoke else now + _TRAILING_S

    async def _next(self, until: float | None, emit: Emit) -> Any:
        """The next message, or None at `until`. A wait with an end is no silence for the option `timeout`."""
        while True:
            emit(None)
            async with aclosing(self._session.receive()) as messages:
                try:
                    async with asyncio.timeout(None if until is None else _WAKE_S) as waiting:
                        return await anext(messages)
                except TimeoutError:
                    if not waiting.expired():
                        raise
            if until is not None and time.monotonic() >= until:
                return None

    def _is_at_limit(self, usage: Any) -> bool:
        """Live gives no reason when the token limit ends a reply, so only the count of tokens tells."""
        if usage is None or self._max_tokens is None:
            return False
        return (usage.response_token_count or 0) + (usage.thoughts_token_count or 0) >= self._max_tokens


def chunks(content: Any, audio: AudioStream) -> Iterator[Reply]:
    """A message's audio and transcript. Text parts are ignored: in a spoken turn they are the model's thoughts."""
    for part in (content.model_turn and content.model_turn.parts) or ():
        if (blob := part.inline_data) and blob.data:
            if rate := re.search(r"rate=(\d+)", blob.mime_type or ""):
                audio.rate = int(rate[1])
            if chunk := audio.feed(blob.data):
                yield chunk
    if content.output_transcription and content.output_transcription.text:
        yield Reply(text=content.output_transcription.text)


def _is_in_progress(content: Any) -> bool:
    return bool(content.interaction_status == "IN_PROGRESS")


def _only_ends(content: Any) -> bool:
    return bool(content.interrupted or content.turn_complete) and not (
        content.model_turn or content.output_transcription or content.turn_complete_reason
    )


def _read(content: Any, reply: Received, audio: AudioStream, emit: Emit) -> None:
    """Emit what a message says, and note how far the reply has come."""
    if content.interrupted:
        raise Transient("the reply was interrupted")
    for chunk in chunks(content, audio):
        reply.spoke = True
        if chunk.sample_rate:
            reply.generated = reply.goes_on = False
            reply.plays_until = max(reply.plays_until, time.monotonic()) + len(chunk.audio) / chunk.sample_rate
        emit(chunk)
    is_complete = content.turn_complete or content.interaction_status == "IDLE"
    if content.generation_complete or (is_complete and not reply.generated):
        reply.generated = True
        turn.stop_clock()
    if (reason := content.turn_complete_reason) and reason.name not in _NO_REASONS:
        reply.reason = reason.name
        print(f"Gemini ended this reply for the reason {reason.name}.")
        if reason.name not in _MODELS_OWN_REASONS:
            emit(Reply(cut_by=FILTER))
    if is_complete and _is_in_progress(content) and not reply.calls:
        reply.goes_on = True
        emit(Reply(text=" ") if reply.spoke else None)
    elif is_complete:
        reply.ended = True
