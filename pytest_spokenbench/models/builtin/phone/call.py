"""Takes turns with an agent on an open line: finds where its speech ends, and times it from the caller's last word."""

import asyncio
import math
from collections.abc import Callable
from concurrent.futures import Executor
from typing import NamedTuple

from pytest_spokenbench.audio.clip import Clip, join
from pytest_spokenbench.core.errors import CallerTooSlow, LeftInSilence, ModelFailed, Unscored
from pytest_spokenbench.core.samples import Span
from pytest_spokenbench.measure.voice_activity import joined, speech_in
from pytest_spokenbench.models.builtin.phone.lag import lagged
from pytest_spokenbench.models.builtin.phone.line import Line
from pytest_spokenbench.models.builtin.phone.noise import NoiseFloor

_EARLY_S = 0.2
"""By how much an answer may begin before the caller's last sound has ended, as in a live conversation."""
_STOP_S = 1.0
"""Speech that began earlier, and goes on for this long after that sound, is the answer all the same."""
_BREATH_S = 0.5
_LEAD_S, _TAIL_S = 0.1, 0.2
"""What a reply's audio keeps before and after the speech."""
_SCAN_EVERY_S, _CONTEXT_S = 2.0, 1.0
_SCAN_FOR_ANSWER_S = 0.4
_LONGEST_HUSH_S = 10.0
"""For how long after a question the other calls' callers keep still, so that they do not slow its answer."""
_LOOK_AHEAD_S = 10.0
_SETTLING_S = 0.2
"""Speech that began this recently may be too short to be detected, or still unread."""
_YIELD_S = 1.0
"""The silence that the caller waits for if the agent has spoken again between two turns."""
_HOLDING_LINE_S, _HOLDING_PAUSES = 5.0, 2.5
"""A last reply that is this short may be only "One moment", and so gets this many times the usual pause."""
_SLOW_CALLER_S = 2.0
_LAG_IN_SPEECH = 4
"""How many times the allowed lag is harmless in the middle of the caller's speech."""


class Patience(NamedTuple):
    """How long the caller waits for each thing."""

    greeting_s: float
    answer_s: float
    pause_s: float
    """The silence that ends the agent's turn."""
    lag_s: float
    """For this machine, while a reply is being timed."""


class Said(NamedTuple):
    """One turn of the agent's."""

    clip: Clip | None = None
    """None if it did not speak."""
    first_s: float = 0.0
    """From the caller's last word to the start of the answer."""
    total_s: float = 0.0
    """From that word until the last of the speech had arrived, or the caller stopped waiting for any."""
    hung_up: bool = False


class Call:
    """One call. Each method must be over within its `limit_s`, and raises ModelFailed if the agent talks that long."""

    def __init__(self, line: Line, patience: Patience, detector: Executor) -> None:
        """The voice detector runs on `detector`, so that it holds up no line."""
        self.line = line
        self._patience = patience
        self._detector = detector
        self._speech: list[Span] = []
        """What the agent has said since its last turn was handed back."""
        self._noise = NoiseFloor()
        self._scanned_s = self._turn_ended_s = self._timed_to_s = 0.0

    async def greeting(self, limit_s: float) -> Said:
        """What the agent says when it answers the call."""
        await self._wait_for_turn(0.0, self._patience.greeting_s, self._patience.pause_s, limit_s)
        if self.line.ended_s is not None and not self._speech:
            raise Unscored(
                f"the agent closed the connection before anyone had spoken ({self.line.ending}). "
                "Check the address, and the options `headers` and `parameters`"
            )
        return self._hand_back(0.0)

    async def say(
        self, words: Clip | None, keys: str, limit_s: float, *, is_last: bool, timed: Callable[[], None] = lambda: None
    ) -> Said:
        """Says the words, presses the keys, and gives the agent's reply.

        `timed` is called as soon as the answer has begun, or is too late to be waited for by other calls.
        """
        line, patience = self.line, self._patience
        if words and words.duration_s > limit_s / 2:
            raise Unscored(f"the question takes {words.duration_s:.0f} s to say. Raise --timeout-per-reply")
        deadline_s = line.now_s + limit_s
        last_word_s = await self._last_word_s(words) if words else 0.0
        overdue = asyncio.get_running_loop().call_later(_LONGEST_HUSH_S, timed)
        try:
            await self._wait_for_turn(0.0, 0.0, min(_YIELD_S, patience.pause_s), deadline_s)
        finally:
            overdue.cancel()
        if line.ended_s is not None:
            if (silent_s := line.ended_s - self._turn_ended_s) > _SLOW_CALLER_S:
                # Words that it said meanwhile go unchecked, so that call must not pass.
                error = CallerTooSlow if self._speech else LeftInSilence
                raise error(f"the agent hung up while our caller took over {silent_s:.0f} s to go on")
            return self._hand_back(line.ended_s)

        start_s = line.say(words.pcm16() if words else b"")
        asked_s, end_s = start_s + last_word_s, start_s + (words.duration_s if words else 0.0)
        if keys:
            asked_s = end_s = line.press(keys, end_s)
        await line.wait_until(end_s)
        await self._wait_for_answer(asked_s, min(asked_s + min(patience.answer_s, _LONGEST_HUSH_S), deadline_s))
        timed()
        await self._wait_for_turn(asked_s, patience.answer_s, patience.pause_s, deadline_s)
        answer = self._speech_since(asked_s)
        if is_last and answer and answer[-1][1] - answer[0][0] < _HOLDING_LINE_S:
            await self._wait_for_more(_HOLDING_PAUSES * patience.pause_s, deadline_s)
        if not answer and line.ended_s is None:
            await line.require_alive()
            line.require_playable()
        self._require_punctuality(start_s, asked_s)
        said = self._hand_back(asked_s)
        # Silence must not pass for the quickest of replies.
        return said if said.clip else said._replace(total_s=max(0.0, self._scanned_s - asked_s))

    async def listen_on(self, limit_s: float) -> Said:
        """What the agent adds to a holding line. Its times count from where those of that line ended."""
        pause_s = self._patience.pause_s
        more_s = (_HOLDING_PAUSES - 1) * pause_s
        await self._wait_for_turn(self._turn_ended_s, more_s, pause_s, self.line.now_s + limit_s)
        return self._hand_back(self._timed_to_s)

    async def _last_word_s(self, words: Clip) -> float:
        """Where the speech in a question ends. In one without speech, such as a tune, it is where the sound does."""
        if speech := await self._detect(words):
            return speech[-1][1]
        return words.duration_s - (Clip(words.frames[::-1], words.rate).onset_s() or 0.0)

    async def _wait_for_answer(self, asked_s: float, until_s: float) -> None:
        line = self.line
        while line.ended_s is None and line.now_s < until_s and not self._speech_since(asked_s):
            await line.wait_until(min(line.now_s + _SCAN_FOR_ANSWER_S, until_s) + 1e-3)
            await self._scan(line.now_s)

    async def _wait_for_turn(self, asked_s: float, answer_s: float, pause_s: float, deadline_s: float) -> None:
        """Waits up to `answer_s` for speech after `asked_s`, and then until the agent is silent for `pause_s`."""
        line = self.line
        while True:
            is_over = line.ended_s is not None
            line.raise_fault()
            await self._scan(max(line.now_s, line.queued_to_s) if is_over else line.now_s)
            if is_over:
                return
            quiet_s = self._speech[-1][1] + pause_s if self._speech else 0.0
            due_s = quiet_s if self._speech_since(asked_s) else max(quiet_s, asked_s + answer_s)
            if self._scanned_s >= deadline_s:
                if self._speech and self._speech[-1][1] > self._scanned_s - min(pause_s, _SCAN_EVERY_S):
                    raise ModelFailed(
                        f"the agent did not stop talking in {self._scanned_s - self._speech[0][0]:.0f} s "
                        "(--timeout-per-reply). Voices in its background sound count as talk"
                    )
                return
            if self._scanned_s >= due_s and not await self._may_go_on():
                if line.ended_s is None:
                    return
                continue
            due_s = max(due_s, self._scanned_s + _SETTLING_S)
            await line.wait_until(min(due_s, self._scanned_s + _SCAN_EVERY_S, deadline_s) + 1e-3)

    async def _wait_for_more(self, answer_s: float, deadline_s: float) -> None:
        """Gives the agent that long after its latest words to go on, and hears it out if it does."""
        await self._wait_for_turn(self._speech[-1][1] + _BREATH_S, answer_s, self._patience.pause_s, deadline_s)

    async def _may_go_on(self) -> bool:
        """Whether speech is queued behind the silence, or may be unread because this process was just held up."""
        line, now_s = self.line, self._scanned_s
        if line.lag_s(now_s - _SETTLING_S, now_s) > _SETTLING_S:
            return True
        ahead_s = min(line.queued_to_s, now_s + _LOOK_AHEAD_S)
        return ahead_s > now_s and bool(await self._detect(line.heard(max(0.0, now_s - _SETTLING_S), ahead_s)))

    async def _scan(self, to_s: float) -> None:
        """Adds the speech up to that time. The detector hears a little of what it has heard, to find an edge whole."""
        if to_s > self._scanned_s:
            # If the last scan came right after a stall, the audio of that time had not been read.
            unread_s = self.line.lag_s(self._scanned_s - _SETTLING_S, self._scanned_s)
            from_s = max(self._scanned_s - _CONTEXT_S - unread_s, self._turn_ended_s - _SETTLING_S, 0.0)
            heard = self.line.heard(from_s, to_s)
            found = self._noise.trimmed(heard, await self._detect(heard))
            self._speech = joined(sorted([*self._speech, *((from_s + a, from_s + b) for a, b in found)]), 0.0)
            self._scanned_s = to_s

    async def _detect(self, clip: Clip) -> tuple[Span, ...]:
        return await asyncio.get_running_loop().run_in_executor(self._detector, speech_in, clip)

    def _speech_since(self, asked_s: float) -> list[Span]:
        """The answer: the speech from the first stretch that began after the caller's last word, or outlasted it."""
        stretches = joined(self._speech, _BREATH_S)
        return [(start, end) for start, end in stretches if start >= asked_s - _EARLY_S or end > asked_s + _STOP_S]

    def _require_punctuality(self, start_s: float, asked_s: float) -> None:
        """Raises SessionLost if a delay of ours broke up the caller's speech, or may be part of the agent's latency."""
        line, allowed_s = self.line, self._patience.lag_s
        if (lag_s := line.lag_s(start_s, asked_s)) > _LAG_IN_SPEECH * allowed_s:
            raise lagged(lag_s)
        answer = self._speech_since(asked_s)
        if answer and (lag_s := line.lag_s(asked_s, line.audible_s(answer[0][0]))) > allowed_s:
            raise lagged(lag_s)

    def _hand_back(self, asked_s: float) -> Said:
        """All that the agent has said since its last turn. What came before the answer is kept, but is not timed."""
        line, stretches, answer = self.line, joined(self._speech, _BREATH_S), self._speech_since(asked_s)
        self._speech, self._turn_ended_s = [], self._scanned_s
        hung_up = line.ended_s is not None
        if not stretches:
            return Said(hung_up=hung_up)
        timed = answer or stretches[-1:]
        start_s, end_s = timed[0][0], timed[-1][1]
        # An early start is as far from the mark as a late one, so it earns nothing.
        first_s = abs(line.audible_s(start_s) - asked_s)
        total_s = max(first_s, line.arrived_s(math.nextafter(end_s, 0)) - asked_s)
        self._timed_to_s = asked_s + total_s
        kept, lead_s = [*stretches[: -len(timed)], (start_s, end_s)], min(_LEAD_S, first_s)
        clip = join([line.heard(max(0.0, start - lead_s), end + _TAIL_S) for start, end in kept])
        return Said(clip, first_s, total_s, hung_up)
