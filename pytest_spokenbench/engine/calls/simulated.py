"""Holds a call in which the simulated caller answers whatever the model says."""

import hashlib
import re
from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from pytest_spokenbench.caller.base import Brief, Heard, Move
from pytest_spokenbench.caller.patience import quoted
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

_QUESTION = re.compile(r"[?？؟]\W*$")
_PARTING = re.compile(r"(?:, (?:ok|okay|alright|all right|yeah)|bye)\W*$", re.IGNORECASE)
"""It ends a goodbye, whether or not a question mark follows."""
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
        self.before_doubt: Callable[[], Awaitable[None]] | None = None
        """It is called at the last moment at which the caller cannot have misled the agent."""

    async def hold(self, talk: Dialogue, audio_path: AudioPath, as_written: Attempt) -> list[Utterance]:
        line = Line(talk, audio_path, self._sample, self._scorer)
        try:
            ending = await self._converse(line, talk)
        except SampleError:
            self._log.append(line.break_off())
            raise
        return line.ended(ending)

    async def _converse(self, line: Line, talk: Dialogue) -> Ending:
        said: list[Heard | Move] = []
        reply, holds, made_doubt, sure_turns = await talk.greet(), 0, "", 0
        while True:
            async with self._contention.our_turn():
                heard = [await _heard(line, reply)] if reply else []
                move = await self._scorer.context.caller.next_move(self._brief, [*said, *heard], self._seed)
                # What the agent has said may lift a doubt, but a move raises one only once it is made.
                doubt = made_doubt if move.doubt else ""
                sure_turns = sure_turns if made_doubt else len(line.replies)
                ending = Ending("caller", move.fault, doubt, move.understood, misreport=move.misreport)
                ending = replace(ending, turns_before_doubt=sure_turns if doubt else 0)
                if line.replies and talk.hung_up:
                    # An agent may give up on a caller who has kept silent.
                    return replace(ending, by="agent", fault=move.fault or ("" if holds else _cut_off(heard[0], move)))
                if line.replies and move.fault:
                    return ending
                if move.kind != "end" and (limit := self._limit_reached(line)):
                    return replace(ending, by="limit", fault=f"the call was not over after {limit}")
                if move.doubt and not made_doubt and self.before_doubt:
                    await self.before_doubt()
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
                if move.kind == "end":
                    return replace(ending, by="agent")
                if not made_doubt and self.before_doubt:
                    await self.before_doubt()
                return replace(ending, by="agent", doubt=str(error), turns_before_doubt=sure_turns)
            made_doubt = move.doubt
            if move.kind == "end":
                _drop_unanswered_goodbye(line.replies)
                return replace(ending, doubt=move.doubt, turns_before_doubt=sure_turns if move.doubt else 0)
            said += [*heard, move]

    def _limit_reached(self, line: Line) -> str:
        if len(line.replies) >= self._most_turns:
            return counted(self._most_turns, "turn")
        if sum(reply.duration_s or 0 for reply in line.replies) > MAX_AUDIO_S:
            return f"{MAX_AUDIO_S:,} s of the agent's speech"
        return ""


async def _heard(line: Line, reply: Utterance) -> Heard:
    return Heard(await line.hear(reply), without_markup(reply.text or "").strip())


def _cut_off(last: Heard, move: Move) -> str:
    """The fault of an agent that hung up after these words, if they called for an answer."""
    words = last.written or last.transcript
    is_asked = _QUESTION.search(words) or (move.kind in ("give", "press") and move.facts and not move.doubt)
    return f"the agent hung up on its own question, {quoted(words)}" if is_asked and not _PARTING.search(words) else ""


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
