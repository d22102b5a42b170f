"""The caller's end of a call, whoever chooses its words: the simulated caller, or a user's test."""

import asyncio
from typing import NamedTuple

from msgspec.structs import replace

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.responses import Ending, Utterance
from pytest_spokenbench.core.samples import Sample, Turn
from pytest_spokenbench.engine.scoring import Scorer
from pytest_spokenbench.models.capabilities import NO_KEYS
from pytest_spokenbench.models.host.messages import PartFields
from pytest_spokenbench.models.pool.dialogue import AudioPath, Dialogue

_LOGGED_CHARS = 300


class Question(NamedTuple):
    """A turn that is ready to be put to the model."""

    turn: Turn
    parts: list[PartFields]


class Line:
    """Speaks each turn in the sample's voice and under its condition, and keeps the replies.

    `prepare` and `hear` are our own work, which belongs in `CallContention.our_turn`.
    """

    def __init__(self, talk: Dialogue, audio_path: AudioPath, sample: Sample, scorer: Scorer) -> None:
        self.replies = talk.replies
        self._talk = talk
        self._audio_path = audio_path
        self._sample = sample
        self._scorer = scorer
        self._story: list[str] = []
        self._transcripts: dict[int, str] = {}

    async def prepare(self, turn: Turn) -> Question:
        """Makes the audio of the next turn."""
        if any(part.kind == "keys" for part in turn.inputs) and not self._talk.model.takes_keys:
            raise Unscored(NO_KEYS)
        return Question(turn, await asyncio.to_thread(self._staged, turn))

    async def say(self, question: Question) -> Utterance:
        """The model's reply to one more turn."""
        self._story.append(f"Caller: {question.turn.question or '(a recording)'}")
        await self._talk.take_turn(question.parts, last_turn=False)
        return await self._keep_reply(question.turn)

    async def listen_on(self) -> Utterance:
        """The latest reply, with whatever an agent on an open line adds to it while the caller keeps silent."""
        await self._talk.listen_on()
        return await self._keep_reply(self.replies.pop().asked)

    async def hear(self, reply: Utterance) -> str:
        """The transcript of a reply or of the greeting. Scoring later finds it in the cache."""
        heard = await self._scorer.heard(reply, self._sample, spoken=not self._talk.model.text_only)
        self._story.append(f"Agent: {heard.transcript}")
        if self.replies:
            self._transcripts[len(self.replies) - 1] = heard.transcript
        return heard.transcript

    def ended(self, ending: Ending) -> list[Utterance]:
        return [*self.replies[:-1], replace(self.replies[-1], ending=ending)]

    def break_off(self) -> str:
        """Gives the replies the transcripts that no scoring will now make, and returns all that was said, for a log."""
        for number, reply in enumerate(self.replies):
            self.replies[number] = replace(reply, transcript=self._transcripts.get(number, ""))
        return "".join(f"{one_line(each, _LOGGED_CHARS)}\n" for each in self._story)

    async def _keep_reply(self, asked: Turn | None) -> Utterance:
        reply = await self._talk.end_turn(self._audio_path(len(self.replies)))
        self.replies.append(replace(reply, asked=asked))
        return self.replies[-1]

    def _staged(self, turn: Turn) -> list[PartFields]:
        if all(part.kind == "keys" for part in turn.inputs):
            return list(map(self._talk.stager.stage, turn.inputs))
        alone = replace(self._sample, turns=(turn,))
        with self._scorer.questions.as_heard(alone, first_turn=len(self.replies)) as heard:
            return list(map(self._talk.stager.stage, heard.turns[0].inputs))
