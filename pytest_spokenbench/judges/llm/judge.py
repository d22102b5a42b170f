"""A hosted language model as a judge."""

import asyncio
import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean

import msgspec

from pytest_spokenbench.core.errors import StopRun, Unscored
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.judges.base import Case, JudgeClient, Usage, Verdict
from pytest_spokenbench.judges.llm.endpoint import Endpoint, JudgeAddress, attach
from pytest_spokenbench.judges.llm.prompts import LAYOUT, prompt_for, rubric_version
from pytest_spokenbench.judges.llm.providers import ChatRequest
from pytest_spokenbench.judges.llm.verdict_parsers import PARSERS, UnreadableVerdict
from pytest_spokenbench.judges.rubrics import Rubric
from pytest_spokenbench.measure.base import MeasurementClient, Result
from pytest_spokenbench.providers.faults import Rejected, excerpt
from pytest_spokenbench.providers.limit import ConcurrencyLimit
from pytest_spokenbench.providers.secrets import redact

ASKS_PER_VOTE = 3
MAX_TOKENS = 4096
"""Room for a model's thinking as well as its answer. It doubles after an answer that was cut short."""
_VOTING_TEMPERATURE = 0.5
"""URO-Bench's. A single vote is taken at 0."""
_READER_VERSION = 1
"""The cache holds verdicts as read, so raise this when the same answer would be read differently."""
_MAX_REASON_CHARS = 2000
_REJECTIONS_TO_STOP = 20


class LlmJudge(JudgeClient):
    """Asks a hosted model for each vote on a case, caches the votes, and averages them."""

    def __init__(
        self,
        address: JudgeAddress,
        measurements: MeasurementClient,
        limit: ConcurrencyLimit,
        *,
        votes: int,
        hears: bool,
    ) -> None:
        self.name = address.name
        self._endpoint = Endpoint(address, limit, "audio judge" if hears else "judge")
        self._measurements = measurements
        self._votes = votes
        self._hears = hears
        self._has_judged = False
        self._rejections = 0

    @property
    def usage(self) -> Usage:
        return self._endpoint.usage

    async def signature(self, rubric: Rubric) -> dict[str, str]:
        version = rubric_version(rubric, hears=self._hears)
        return {"judge": self.name, "rubric": f"{version}+{LAYOUT}", "votes": str(self._votes)}

    async def check(self) -> None:
        await self._endpoint.check(self._measurements, hears=self._hears)

    async def judge(self, case: Case) -> Verdict:
        if case.audio is not None and self._endpoint.address.provider == "anthropic":
            raise Unscored(f"The judge {self.name} cannot hear. Pass --audio-judge=gemini:ID or openai:ID.")
        if case.rubric.form == "criteria" and not case.criteria:
            raise Unscored("The dialogue has no criteria to judge.")
        schema = PARSERS[case.rubric.form].schema(case.criteria)
        (fixed, data), temperature = prompt_for(case), _VOTING_TEMPERATURE if self._votes > 1 else 0.0
        question = ChatRequest(data, MAX_TOKENS, schema, temperature, fixed=fixed)
        key = {
            "judge": self._endpoint.address.identity,
            "prompt": question.text,
            "schema": schema,
            "audio": None if case.audio is None else hashlib.sha256(case.audio).hexdigest(),
            "decoding": {"temperature": question.temperature, "max_tokens": question.max_tokens},
            "reader": _READER_VERSION,
        }
        # Made once for all the votes, and not at all if they are cached.
        complete = cache(lambda: asyncio.ensure_future(_with_audio(question, case.audio)))

        async def vote() -> Result:
            result: Result = msgspec.to_builtins(await self._vote(await complete(), case))
            return result

        # Every vote is awaited even if one fails, so that the others are cached and not paid for again.
        results = await asyncio.gather(
            *(self._measurements.cached({**key, "vote": number}, vote) for number in range(self._votes)),
            return_exceptions=True,
        )
        if errors := [result for result in results if isinstance(result, BaseException)]:
            raise self._worst(errors)
        self._has_judged = True
        return _mean([msgspec.convert(result, Verdict) for result in results])

    async def close(self) -> None:
        await self._endpoint.close()

    async def _vote(self, question: ChatRequest, case: Case) -> Verdict:
        asking = question
        for _ in range(ASKS_PER_VOTE):
            answer = await self._endpoint.ask(asking)
            problem = f"it {answer.ending}"
            if answer.ending == "finished":
                try:
                    verdict = PARSERS[case.rubric.form].read(answer.text, case.criteria)
                except UnreadableVerdict as error:
                    problem = str(error)
                else:
                    reason = redact(storable(verdict.reason))[:_MAX_REASON_CHARS]
                    return msgspec.structs.replace(verdict, reason=reason or "The judge gave no reason.")
            # At temperature 0, the same prompt would bring the same answer.
            asking = replace(
                question,
                prompt=f"{question.prompt}\n\nAn earlier answer was of no use: {problem}. Give only the JSON object.",
                max_tokens=asking.max_tokens * (2 if answer.ending == "was cut short" else 1),
            )
        raise Unscored(
            f"The judge {self.name} gave no verdict in {ASKS_PER_VOTE} tries. "
            f'Its last answer was of no use, as {problem}: "{excerpt(answer.text)}"'
        )

    def _worst(self, errors: Sequence[BaseException]) -> BaseException:
        """The error to raise for a case. A judge that rejects everything, as a text model does audio, ends the run."""
        error = min(errors, key=lambda error: (isinstance(error, Unscored), not isinstance(error, StopRun)))
        if isinstance(error, Rejected) and not self._has_judged:
            self._rejections += 1
            if self._rejections >= _REJECTIONS_TO_STOP:
                self._endpoint.service.stop(f"rejects every request ({error.fault.detail}). Choose another model.")
        return error


async def _with_audio(question: ChatRequest, wav: bytes | None) -> ChatRequest:
    return question if wav is None else replace(question, audio=await asyncio.to_thread(attach, wav))


def _mean(votes: Sequence[Verdict]) -> Verdict:
    """Average the votes. The reason is that of the vote nearest to the mean."""
    score = fmean(vote.score for vote in votes)
    return Verdict(
        score,
        min(votes, key=lambda vote: abs(vote.score - score)).reason,
        votes=tuple(vote.score for vote in votes),
        criteria={name: fmean(vote.criteria[name] for vote in votes) for name in votes[0].criteria},
    )
