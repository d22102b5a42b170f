"""Finds out, before any reply is made, whether every measuring model that a run needs is there and can run."""

import uuid
from collections.abc import Mapping, Sequence

from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.caller.base import Brief, Heard
from pytest_spokenbench.caller.local import LocalCaller
from pytest_spokenbench.core.errors import InputError, Skipped, StopRun
from pytest_spokenbench.core.gpu import gpu_is_visible
from pytest_spokenbench.core.samples import Dataset
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.engine.plan import Plan
from pytest_spokenbench.engine.responder import Responder
from pytest_spokenbench.engine.scoring import Scorer
from pytest_spokenbench.measure.service.queue import MeasurementQueue
from pytest_spokenbench.measure.service.supervisor import MeasuringModelId
from pytest_spokenbench.measure.weights import is_offline
from pytest_spokenbench.models.pool.running_model import RunningModel

DOWNLOAD_ADVICE = "Where there is a network, run `spokenbench download models` with the same options."


class Readiness:
    """Checks the measuring models that some datasets need. `spoken` says whether the replies are speech."""

    def __init__(self, queue: MeasurementQueue, scorer: Scorer, datasets: Sequence[Dataset]) -> None:
        self._queue = queue
        self._scorer = scorer
        self._datasets = datasets
        self.warnings: list[str] = []
        self._unheard_question = f"How can I help you with {uuid.uuid4().hex}?"

    async def needed(self, *, spoken: bool) -> list[MeasuringModelId]:
        """The models that the options and the datasets' signatures name. None of them is looked up."""
        with self._queue.listing() as models:
            await self._scorer.context.look_up_named_models()
            await self._scorer.signatures(self._datasets, spoken=spoken)
        return list(models)

    async def require_all(self, earlier: str = "", *, spoken: bool) -> list[MeasuringModelId]:
        """The needed models. Raises one StopRun that names all that are missing, after any `earlier` error."""
        models, problems = await self.needed(spoken=spoken), []
        for model in models:
            try:
                await self._queue.prepare(model, "fetch" if is_offline() else "describe")
            except StopRun as error:
                problems.append(str(error))
        if problems:
            raise StopRun(
                "\n".join(dict.fromkeys([*earlier.splitlines(), *problems, *[DOWNLOAD_ADVICE] * is_offline()]))
            )
        return models

    async def start(self, model: RunningModel, settings: ModelSettings) -> None:
        """Loads the model under test, and proves that the measuring models can run on their GPU beside it."""
        if settings.unload:
            # Such a model may leave no room beside it, so the trial comes first.
            await self._try_all(spoken=True)
            await self._queue.unload()
        await model.start()
        if model.capabilities.device == "cpu" and "cpu" not in settings.devices and gpu_is_visible():
            self.warnings.append("The model runs on the CPU, though there is a GPU. `spokenbench doctor` may say why.")
        if not settings.unload:
            await self._try_all(spoken=model.spoken)

    async def try_on_gpu(self, model: MeasuringModelId) -> str:
        """Loads and runs a model that is meant for this machine's GPU, and gives a warning if it has to use the CPU.

        Raises StopRun if it fails there. Without a GPU nothing is loaded, so that a warm cache costs nothing.
        """
        if not (await self._queue.prepare(model, "describe"))["needs_trial"]:
            return ""
        why = (await self._queue.prepare(model, "load_weights"))["why_cpu"]
        return why and f"{model.spec} runs on the CPU, which is slow, since {why}."

    async def load_for_call(self, model: Responder, dataset: Dataset) -> None:
        """Loads the transcriber and the caller's models before a call in real time.

        The agent would otherwise wait for that on a silent line, and might hang up.
        """
        if not model.capabilities.real_time:
            return
        context = self._scorer.context
        with self._queue.listing() as models:
            await context.model_name("asr", dataset.language)
            if dataset.has_caller:
                await context.caller.signature(dataset.language)
        for each in models:
            await self._queue.prepare(each, "load_weights")
        if dataset.has_caller and isinstance(context.caller, LocalCaller):
            # The model's first pass is far slower than later ones, and words that are in the cache would need none.
            await context.caller.next_move(Brief("I have a question."), [Heard(self._unheard_question)], 0)

    async def _try_all(self, *, spoken: bool) -> None:
        for model in await self.require_all(spoken=spoken):
            self.warnings += filter(None, [await self.try_on_gpu(model)])


async def require_something_to_ask(
    plan: Plan, sample_ids: Sequence[str], responder: Responder, unmeasurable: Mapping[str, str]
) -> None:
    """Raises InputError for a suite of which every case would be skipped."""
    suites = {each.key: each.clean.key for each in plan.datasets_of(sample_ids) if benchmark(each.benchmark).has_cases}
    reasons: dict[str, str] = {}
    for sample_id in sample_ids:
        if (suite := suites.get(dataset := plan.dataset_of(sample_id))) and reasons.get(suite) != "":
            try:
                await responder.require_fit(plan.sample(sample_id))
                reasons[suite] = unmeasurable.get(dataset, "")
            except Skipped as reason:
                reasons[suite] = str(reason)
    for suite, why in reasons.items():
        if why:
            raise InputError(f"Every case of {suite} would be skipped, so nothing would be checked: {why}")
