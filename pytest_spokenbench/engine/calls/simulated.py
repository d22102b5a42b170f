"""Holds a call in which the simulated caller answers whatever the model says."""

import hashlib

from msgspec.structs import replace

from pytest_spokenbench.caller.base import Brief, Heard, Move
from pytest_spokenbench.core.errors import LeftInSilence, SampleError
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.core.responses import Ending, Utterance
from pytest_spokenbench.core.samples import Input, Sample, Turn
from pytest_spokenbench.engine.calls.line import Line
from pytest_spokenbench.engine.contention import CallContention
from pytest_spokenbench.engine.scoring import Scorer
from pytest_spokenbench.files.limits import MAX_AUDIO_S
from pytest_spokenbench.models.pool.dialogue import Attempt, AudioPath, Dialogue
from pytest_spokenbench.text.markup import without_markup

_AT_A_LOSS = ("goal", "repeat", "wait", "unknown")
"""The moves that do not show that the caller understood the reply before them."""
_MOST_HOLDS = 3
"""How often in one turn the caller listens on in silence, before it answers a holding line."""


class SimulatedCall:
    """The Conductor of a suite's case that has a `caller`."""

    alone = False

    def __init__(self, sample: Sample, scorer: Scorer, contention: CallContention, seed: int, log: list[str]) -> None:
        assert sample.call is not None
        self._sample = sample
        self._most_turns = sample.call.most_turns
        self._brief = Brief(sample.turns[0].question, sample.call.knows, sample.dataset.language)
        self._seed = int.from_bytes(hashlib.sha256(f"{seed}/{sample.seed_name}/caller".encode()).digest()[:4])
        self._scorer = scorer
        self._contention = contention
        self._log = log

    async def hold(self, talk: Dialogue, audio_path: AudioPath, as_written: Attempt) -> list[Utterance]:
        line = Line(talk, audio_path, self._sample, self._scorer)
        try:
            ending = await self._converse(line, talk)
        except SampleError:
            self._log.append(line.story())
            raise
        return line.ended(ending)

    async def _converse(self, line: Line, talk: Dialogue) -> Ending:
        said: list[Heard | Move] = []
        reply, understood, holds = await talk.greet(), False, 0
        while True:
            async with self._contention.our_turn():
                heard = [await _heard(line, reply)] if reply else []
                move = await self._scorer.context.caller.next_move(self._brief, [*said, *heard], self._seed)
                if line.replies:
                    understood |= move.kind not in _AT_A_LOSS and not (move.fault or move.doubt)
                ending = Ending("caller", move.fault, move.doubt, understood)
                if line.replies and talk.hung_up:
                    return replace(ending, by="agent")
                if line.replies and move.fault:
                    return ending
                if move.kind != "end" and (limit := self._limit_reached(line)):
                    return replace(ending, by="limit", fault=f"the call was not over after {limit}")
                question = await line.prepare(_turn_of(move, takes_keys=talk.model.takes_keys))
            if move.kind == "wait" and holds < _MOST_HOLDS and _may_go_on(line, talk):
                # The agent may have gone on by now, and would take an "Okay" for the answer to its next question.
                before_s, reply, holds = line.replies[-1].duration_s, await line.listen_on(), holds + 1
                if reply.duration_s != before_s or talk.hung_up:
                    continue
            try:
                reply, holds = await line.say(question), 0
            except LeftInSilence as error:
                if not line.replies or (talk.has_company and move.kind != "end"):
                    raise
                # After a goodbye, nothing was left to say. Otherwise the call passes only if all was done by then.
                return replace(ending, by="agent", doubt=ending.doubt if move.kind == "end" else str(error))
            if move.kind == "end":
                _drop_unanswered_goodbye(line.replies)
                return ending
            said += [*heard, move]

    def _limit_reached(self, line: Line) -> str:
        if len(line.replies) >= self._most_turns:
            return counted(self._most_turns, "turn")
        if sum(reply.duration_s or 0 for reply in line.replies) > MAX_AUDIO_S:
            return f"{MAX_AUDIO_S:,} s of the agent's speech"
        return ""


async def _heard(line: Line, reply: Utterance) -> Heard:
    return Heard(await line.hear(reply), without_markup(reply.text or "").strip())


def _may_go_on(line: Line, talk: Dialogue) -> bool:
    """Whether the agent has spoken on an open line, where it can say more without being asked."""
    return talk.model.real_time and bool(line.replies) and not line.replies[-1].is_empty


def _turn_of(move: Move, *, takes_keys: bool) -> Turn:
    if move.keys and takes_keys:
        return Turn.pressing(move.keys)
    return Turn((Input("speech", move.speech),), move.text)


def _drop_unanswered_goodbye(replies: list[Utterance]) -> None:
    """A goodbye needs no answer, so silence after it is no reply. A tool called then joins the turn before."""
    if len(replies) > 1 and replies[-1].is_empty:
        last = replies.pop()
        replies[-1] = replace(replies[-1], tool_calls=replies[-1].tool_calls + last.tool_calls)
