"""Holds a call in which the simulated caller answers whatever the model says."""

import hashlib

from msgspec.structs import replace

from pytest_spokenbench.caller.base import Brief, Heard, Move
from pytest_spokenbench.core.errors import SampleError
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.core.samples import Ending, Input, Sample, Turn, Utterance
from pytest_spokenbench.engine.calls.line import Line, OurTurn
from pytest_spokenbench.engine.scoring import Scorer
from pytest_spokenbench.files.limits import MAX_AUDIO_S
from pytest_spokenbench.models.pool.dialogue import Attempt, AudioPath, Dialogue
from pytest_spokenbench.text.markup import without_markup

_AT_A_LOSS = ("goal", "repeat", "wait", "unknown")
"""The moves that do not show that the caller understood the reply before them."""


class SimulatedCall:
    """The Conductor of a suite's case that has a `caller`."""

    alone = False

    def __init__(self, sample: Sample, scorer: Scorer, our_turn: OurTurn, seed: int, log: list[str]) -> None:
        assert sample.call is not None
        self._sample = sample
        self._most_turns = sample.call.most_turns
        self._brief = Brief(sample.turns[0].question, sample.call.knows, sample.dataset.language)
        self._seed = int.from_bytes(hashlib.sha256(f"{seed}/{sample.seed_name}/caller".encode()).digest()[:4])
        self._scorer = scorer
        self._our_turn = our_turn
        self._log = log

    async def hold(self, talk: Dialogue, audio_path: AudioPath, as_written: Attempt) -> list[Utterance]:
        line = Line(talk, audio_path, self._sample, self._scorer, self._our_turn)
        try:
            ending = await self._converse(line, talk)
        except SampleError:
            self._log.append(line.story())
            raise
        return line.ended(ending)

    async def _converse(self, line: Line, talk: Dialogue) -> Ending:
        said: list[Heard | Move] = []
        if greeting := await talk.greet():
            said.append(await _heard(line, greeting))
        understood = False
        while True:
            async with self._our_turn():
                move = await self._scorer.context.caller.next_move(self._brief, said, self._seed)
            if line.replies:
                understood |= move.kind not in _AT_A_LOSS and not (move.fault or move.doubt)
            ending = Ending("caller", move.fault, move.doubt, understood)
            if line.replies and talk.hung_up:
                return replace(ending, by="agent")
            if line.replies and move.fault:
                return ending
            if move.kind != "end" and (limit := self._limit_reached(line)):
                return replace(ending, by="limit", fault=f"the call was not over after {limit}")
            reply = await line.say(_turn_of(move, takes_keys=talk.model.takes_keys))
            if move.kind == "end":
                _drop_unanswered_goodbye(line.replies)
                return ending
            said += [move, await _heard(line, reply)]

    def _limit_reached(self, line: Line) -> str:
        if len(line.replies) >= self._most_turns:
            return counted(self._most_turns, "turn")
        if sum(reply.duration_s or 0 for reply in line.replies) > MAX_AUDIO_S:
            return f"{MAX_AUDIO_S:,} s of the agent's speech"
        return ""


async def _heard(line: Line, reply: Utterance) -> Heard:
    return Heard(await line.hear(reply), without_markup(reply.text or "").strip())


def _turn_of(move: Move, *, takes_keys: bool) -> Turn:
    if move.keys and takes_keys:
        return Turn.pressing(move.keys)
    return Turn((Input("speech", move.speech),), move.text)


def _drop_unanswered_goodbye(replies: list[Utterance]) -> None:
    """A goodbye needs no answer, so silence after it is no reply. A tool called then joins the turn before."""
    if len(replies) > 1 and replies[-1].is_empty:
        last = replies.pop()
        replies[-1] = replace(replies[-1], tool_calls=replies[-1].tool_calls + last.tool_calls)
