"""Plays a live conversation to a model's `converse`, on the wall clock or in steps."""

from __future__ import annotations

import asyncio
import inspect
import math
import threading
import time
import wave
from typing import Any

from pytest_spokenbench.core.errors import ModelFailed, Unscored
from pytest_spokenbench.models.host.cueing import FRAME_S, Cueing, longest_s
from pytest_spokenbench.models.host.messages import ReplyFields, RespondRequest
from pytest_spokenbench.models.host.playback import Playback, mono_frames
from pytest_spokenbench.models.host.turn import PendingReply

_GRACE_S = 1.0
"""How long a model may go on after the microphone has closed."""
_ABOVE_NOISE = 1.5


def fell_behind(late_s: float) -> Unscored:
    return Unscored(
        f"this machine fell {late_s:.2f} s behind the wall clock, so the conversation's times would be wrong. "
        "Free its processor or lower --concurrency, and continue with --resume"
    )


class Microphone:
    """What `converse` iterates over. Its frames are 80 ms of 16-bit mono PCM, at `rate` Hz."""

    def __init__(self, conversation: Conversation, rate: int) -> None:
        self.rate = rate
        self._conversation = conversation

    def __aiter__(self) -> Microphone:
        return self

    async def __anext__(self) -> bytes:
        if (frame := await self._conversation.next_frame()) is None:
            raise StopAsyncIteration
        return frame


class Conversation(PendingReply):
    """One live conversation. The clock starts when the model first takes a frame or speaks, so set-up is free."""

    def __init__(self, request: RespondRequest) -> None:
        super().__init__(request)
        script = request["script"]
        self._on_wall_clock, self._microphone_rate = script["clock"] == "wall", script["rate"]
        self._cueing, self._playback = Cueing(script), Playback(longest_s(script))
        self._inputs: list[bytes] = []
        self._lock = threading.Lock()
        self._began: float | None = None
        self._taken = 0
        self._stop_pacing = threading.Event()
        self._behind_s = 0.0
        self._allowed_lag_s = FRAME_S
        self._greeting: bytes | None = None
        self._closing: asyncio.TimerHandle | None = None

    @property
    def now_s(self) -> float:
        if self._on_wall_clock and self._began is not None:
            return time.perf_counter() - self._began
        return self._cueing.now_s

    @property
    def lag_s(self) -> float:
        """How long ago the frame that the model last took was due."""
        return self.now_s - self._taken * self._cueing.frame_s

    def hold_as_call(self, frame_s: float, noise_swing: float, greeting: bytes | None) -> None:
        """Prepares for an adapter of ours that has dialled an agent, and that watches `lag_s` itself.

        Its frames are shorter, the line's noise is no cue for the user, and the greeting is a WAV file.
        """
        self._cueing.frame_s, self._allowed_lag_s, self._greeting = frame_s, math.inf, greeting
        self._playback.audible_swing = max(self._playback.audible_swing, _ABOVE_NOISE * noise_swing)

    async def hold(self, model: Any) -> None:
        """Runs `model.converse` until the microphone has closed. One that hangs is left to the engine's time limit."""
        for part in self.request["messages"][0]["parts"]:
            with wave.open(str(part["path"])) as file:
                self._inputs.append(file.readframes(file.getnframes()))
        self._frames: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._loop, self._task = asyncio.get_running_loop(), asyncio.current_task()
        replies = model.converse(Microphone(self, self._microphone_rate))
        if not hasattr(replies, "__aiter__"):
            if inspect.iscoroutine(replies):
                replies.close()
            raise ModelFailed("converse must be an `async def` that yields Reply(audio=..., sample_rate=...)")
        try:
            await self._collect(replies)
        except asyncio.CancelledError:
            if self._closing is None:
                raise
        finally:
            self._stop_pacing.set()
            if self._closing is not None:
                self._closing.cancel()
        if self._behind_s:
            raise fell_behind(self._behind_s)
        # What a model queued before it returned is still played.
        while self._advance() is not None:
            pass

    async def next_frame(self) -> bytes | None:
        if self._closing is not None:
            return None
        if self._on_wall_clock:
            self._start_clock()
            frame = await self._frames.get()
            # A model that is slower than real time is not given the rest of its backlog.
            frame = None if self._is_long_over() else frame
        else:
            await asyncio.sleep(0)
            frame = self._advance()
        self._taken += 1
        if frame is None and self._closing is None and self._task is not None and not self._stop_pacing.is_set():
            self._closing = self._loop.call_later(_GRACE_S, self._task.cancel)
        return frame

    def add(self, reply: Any) -> None:
        if getattr(reply, "flush", None) is True:
            with self._lock:
                self._playback.flush(self.now_s)
        super().add(reply)

    def finish(self) -> ReplyFields:
        playback = self._playback
        playback.end(self._cueing.now_s)
        self._audio = [playback.track.tobytes()]
        size, dtype, shape = len(self._audio[0]), playback.track.typecode, [len(playback.track)]
        self._chunks = [{"at_s": 0.0, "size": size, "rate": playback.rate, "dtype": dtype, "shape": shape}]
        self._audio.append(self._greeting or b"")
        answer: ReplyFields = {**super().finish(), "starts": self._cueing.starts, "cuts": playback.cuts}
        if self._greeting:
            answer["greeting"] = len(self._greeting)
        return answer

    async def _collect(self, replies: Any) -> None:
        try:
            async for reply in replies:
                self.add(reply)
                if self._behind_s or self._closing is not None or self._is_long_over():
                    break
                # A model that never awaits must not hold up the other conversations.
                await asyncio.sleep(0)
        finally:
            if hasattr(replies, "aclose"):
                await replies.aclose()

    def _add_audio(self, audio: Any, at_s: float) -> None:
        self._start_clock()
        arrived_s = self.now_s
        frames, rate = mono_frames(audio)
        if not (rate := rate or self._rate):
            raise ModelFailed("the reply's audio needs its rate: yield Reply(audio=chunk, sample_rate=...)")
        with self._lock:
            self._playback.add(frames, rate, arrived_s)

    def _is_long_over(self) -> bool:
        return self._cueing.is_over and self.now_s > self._cueing.now_s + _GRACE_S

    def _start_clock(self) -> None:
        if self._on_wall_clock and self._began is None:
            self._began = time.perf_counter()
            threading.Thread(target=self._pace, daemon=True).start()

    def _pace(self) -> None:
        """Delivers each frame on time, from a thread, so that a model which blocks its loop cannot stop the clock."""
        woke_s, used_s = 0.0, time.process_time()
        while not self._cueing.is_over:
            due_s = self._cueing.now_s + self._cueing.frame_s
            if self._stop_pacing.wait(due_s - self.now_s):
                return
            before_s, woke_s = woke_s, self.now_s
            late_s, used_before_s, used_s = woke_s - max(due_s, before_s), used_s, time.process_time()
            # If this process was at work meanwhile, the model held the interpreter, and the delay is its own.
            if late_s > self._allowed_lag_s and used_s - used_before_s < (woke_s - before_s) / 2:
                self._behind_s = late_s
                break
            self._loop.call_soon_threadsafe(self._frames.put_nowait, self._advance())
        self._loop.call_soon_threadsafe(self._frames.put_nowait, None)

    def _advance(self) -> bytes | None:
        """Moves the conversation on, and returns the frame that the microphone heard meanwhile."""
        cueing, rate = self._cueing, self._microphone_rate
        with self._lock:
            if cueing.is_over:
                return None
            first = round(cueing.now_s * rate)
            cueing.advance(self._playback.first_sound_s(cueing.now_s, cueing.now_s + cueing.frame_s))
            frame = bytearray(2 * (round(cueing.now_s * rate) - first))
            for start_s, pcm in zip(cueing.starts, self._inputs):
                offset = 2 * (round(start_s * rate) - first)
                piece = pcm[max(0, -offset) : max(0, len(frame) - offset)]
                frame[max(0, offset) : max(0, offset) + len(piece)] = piece
        return bytes(frame)
