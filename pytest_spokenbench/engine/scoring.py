"""What every benchmark shares in scoring a response: transcribe it first, and give silence nothing."""

import asyncio
import inspect
from collections.abc import Awaitable, Iterable, Sequence
from functools import partial
from statistics import fmean
from typing import TypeVar, get_args

import msgspec
from msgspec.structs import replace

from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.benchmarks.context import Score, ScoringContext
from pytest_spokenbench.core.errors import Skipped, StopRun, Unscored
from pytest_spokenbench.core.plugins import user_traceback, users_code
from pytest_spokenbench.core.records import NO_REPLY, CheckKind, Manifest, Signature, VerdictRecord
from pytest_spokenbench.core.responses import Response, Utterance
from pytest_spokenbench.core.samples import Dataset, Sample
from pytest_spokenbench.core.settings import QuestionSettings
from pytest_spokenbench.core.signatures import part_for
from pytest_spokenbench.engine.interactions import TURN_BY_TURN, applies, interaction_of
from pytest_spokenbench.engine.questions import Questions
from pytest_spokenbench.engine.rpc.messages import Step
from pytest_spokenbench.metrics import Metric
from pytest_spokenbench.metrics.builtin import is_audible
from pytest_spokenbench.models.interaction import Transcribe
from pytest_spokenbench.text import normalise
from pytest_spokenbench.text.error_rate import error_rate
from pytest_spokenbench.text.markup import without_markup

T = TypeVar("T")

_NO_REPLY: dict[str, CheckKind] = {NO_REPLY: "prohibition"}
_CALLER = "caller"


class Scorer:
    """Transcribes responses, applies their benchmark's score rule, and measures their metrics."""

    def __init__(
        self,
        context: ScoringContext,
        metrics: Sequence[Metric],
        questions: Questions | None = None,
        timed_by: Signature | None = None,
    ) -> None:
        """`timed_by` is that of the responder whose replies it scores."""
        self._timed_by = timed_by or {}
        self._callers: dict[str, str] = {}
        self.context = context
        self.questions = questions or Questions(QuestionSettings())
        self._reads_alike: dict[tuple[str, str], bool] = {}
        self.metrics = {step: [metric for metric in metrics if metric.step == step] for step in get_args(Step)}

    def follow_callers(self, replayed: Manifest) -> None:
        """Signs each dataset with the caller that made its calls in that run, whatever `--caller` is now."""
        signatures = {key: info.signature for key, info in replayed.datasets.items()}
        self._callers = {key: each[_CALLER] for key, each in signatures.items() if _CALLER in each}

    async def signatures(
        self, datasets: Iterable[Dataset], *, spoken: bool
    ) -> tuple[dict[str, Signature], dict[str, str]]:
        """By key: the signature of each dataset, and the reason for each that this run cannot measure."""
        signatures, unmeasurable = {}, {}
        for dataset in datasets:
            try:
                # The score rule comes first, so that a dataset which is skipped needs no transcriber.
                rule = await self.signature(dataset, "correctness", spoken=spoken)
                parts = [await self.signature(dataset, step, spoken=spoken) for step in get_args(Step)]
                signatures[dataset.key] = {part: value for each in parts for part, value in each.items()} | rule
            except Skipped as reason:
                unmeasurable[dataset.key] = str(reason)
        return signatures, unmeasurable

    async def signature(self, dataset: Dataset, step: Step, *, spoken: bool) -> Signature:
        """The parts of the dataset's signature that one step depends on."""
        rules, interaction = benchmark(dataset.benchmark), interaction_of(dataset)
        if step == "respond":
            asking = {"output": "speech" if spoken else "text"} | interaction.asking_signature(self._timed_by)
            if dataset.has_caller:
                caller = self._callers.get(dataset.key) or await self.context.caller.signature(dataset.language)
                asking[_CALLER] = caller
            return asking
        if step == "correctness":
            return self.questions.signature(dataset) | await rules.signature(dataset.clean, self.context, spoken=spoken)
        parts = {}
        if step == "transcribe" and spoken:
            asr = await self.context.model_name("asr", rules.reply_language(dataset.clean))
            if self.context.literal:
                asr += "+literal/1"
            parts = {"asr": asr, "normaliser": normalise.signature(dataset.language or None)}
            parts |= interaction.hearing_signature()
        versions = {metric.name: await metric.version(self.context, spoken=spoken) for metric in self.metrics[step]}
        return parts | {part_for(name): version for name, version in versions.items() if version}

    async def transcribed(self, response: Response) -> Response:
        """The response with the transcript of each turn, and of the greeting."""
        sample = response.sample
        first, *later = await interaction_of(sample).transcribed(
            response, self._transcriber(sample), self.questions.as_heard
        )
        if response.greeting:
            first = replace(first, greeting=await self.heard(response.greeting, sample, spoken=response.spoken))
        return replace(response, turns=(first, *later))

    async def heard(self, reply: Utterance, sample: Sample, *, spoken: bool) -> Utterance:
        """One whole reply with its transcript."""
        alone = Response(sample, (reply,), spoken)
        return (await TURN_BY_TURN.transcribed(alone, self._transcriber(sample), self.questions.as_heard))[0]

    def _transcriber(self, sample: Sample) -> Transcribe:
        language = benchmark(sample.dataset.benchmark).reply_language(sample.dataset)
        return partial(self.context.transcribe_and_detect, language=language)

    async def score(self, response: Response) -> Score:
        """The score of a transcribed response."""
        if response.ending and response.ending.scored:
            return await self._mean_score(response, response.ending.scored)
        dataset = response.sample.dataset
        rules = benchmark(dataset.benchmark)
        if response.spoken and not any(turn.audio for turn in response.turns):
            reason = "the reply has no audio, and a model that speaks is scored on its speech alone"
            return Score(0.0, reason, flags=("no_audio",), broken=_NO_REPLY)
        wordless = interaction_of(response.sample).whole_replies and not any(turn.transcript for turn in response.turns)
        if wordless and not (rules.scores_wordless_sound(dataset) and any(map(is_audible, response.after_each_turn()))):
            return Score(
                0.0,
                "no words were heard" if response.spoken else "the reply is empty",
                flags=("silent",),
                broken=_NO_REPLY,
            )
        with users_code():
            given = rules.score(response, self.context)
            score = await given if inspect.isawaitable(given) else given
        if not isinstance(score, Score) or not 0 <= score.value <= 100:
            raise Unscored(f"the score rule gave {score!r:.80}, which is not a Score from 0 to 100")
        # A score rule may well compute with NumPy, whose numbers JSON cannot carry.
        plain = msgspec.json.encode(replace(score, value=float(score.value)), enc_hook=lambda number: number.item())
        return msgspec.json.decode(plain, type=Score)

    async def _mean_score(self, response: Response, modes: dict[int, str]) -> Score:
        """The mean score of those replies in a test's own call that it scored, each by itself and in its own mode."""
        scores = {}
        for place, mode in modes.items():
            dataset = replace(response.sample.dataset, mode=mode)
            sample = replace(response.sample, dataset=dataset, turns=(response.sample.turns[place],))
            reply = replace(response.turns[place], ending=None)
            scores[place + 1] = await self.score(Response(sample, (reply,), response.spoken))
        if len(scores) == 1:
            return scores.popitem()[1]
        verdicts = tuple(VerdictRecord(f"turn {number}", each.value, each.reason) for number, each in scores.items())
        flags = tuple(dict.fromkeys(flag for each in scores.values() for flag in each.flags))
        return Score(fmean(each.score for each in verdicts), f"The mean of {len(scores)} replies.", verdicts, flags)

    async def text_score(self, response: Response, score: Score) -> float | None:
        """What a spoken response's own text would have scored. None without a text, or where the rule listens."""
        texts = [without_markup(turn.text or "").strip() for turn in response.turns]
        if not (response.spoken and any(texts) and await self.reads_alike(response.sample)):
            return None
        language = response.sample.dataset.language or None
        pairs = zip(texts, response.turns, strict=True)
        if all(
            turn.transcript and not error_rate(text, turn.transcript, language, literal=True) for text, turn in pairs
        ):
            return score.value
        try:
            written = await self.score(await self.transcribed(as_written(response)))
        except (Unscored, StopRun):
            raise
        except Exception:
            return None  # The rule needs the audio, and did not say so in its signature.
        return None if "no_audio" in written.flags else written.value

    async def reads_alike(self, sample: Sample) -> bool:
        """Whether the sample's rule can score written text, with the same judge that scores the speech."""
        if not interaction_of(sample).whole_replies:
            return False
        dataset = sample.dataset
        if (key := (dataset.key, dataset.mode)) not in self._reads_alike:
            try:
                spoken, written = [await self.signature(dataset, "correctness", spoken=each) for each in (True, False)]
                self._reads_alike[key] = spoken.get("judge") == written.get("judge")
            except Skipped:
                self._reads_alike[key] = False
        return self._reads_alike[key]

    async def measure(self, response: Response, step: Step) -> tuple[dict[str, float], dict[str, str]]:
        """The values of one step's metrics, and the error of each that failed. An error affects only its metric."""
        replies = response.after_each_turn()
        values, errors = {}, {}
        for metric in self.metrics[step]:
            if not applies(metric, response.sample):
                continue
            try:
                measured = await _all(metric.measure(reply, self.context) for reply in replies)
            except StopRun:
                raise
            except Exception as error:
                errors[metric.name] = str(error) if isinstance(error, Unscored) else user_traceback(error)
            else:
                if found := [value for value in measured if value is not None]:
                    values[metric.name] = metric.combine(found)
        return values, errors


def as_written(response: Response) -> Response:
    """The response as a text-only model would have given it."""

    def written(reply: Utterance) -> Utterance:
        return Utterance(
            reply.text,
            total_s=reply.first_audio_s,
            tool_calls=reply.tool_calls,
            greeting=reply.greeting and written(reply.greeting),
            # Whose fault a lost call is has been settled on what was spoken.
            ending=reply.ending and replace(reply.ending, doubt=""),
        )

    return Response(response.sample, tuple(map(written, response.turns)), False)


async def _all(calls: Iterable[Awaitable[T]]) -> list[T]:
    """Awaits them side by side. A single one is awaited directly, which saves a task."""
    pending = list(calls)
    return [await pending[0]] if len(pending) == 1 else list(await asyncio.gather(*pending))
