"""The engine process's side of a run: checks everything that can be checked, loads the model, and starts the work."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.core.records import ModelInfo, Signature
from pytest_spokenbench.core.settings import Settings
from pytest_spokenbench.evaluation import manifest as manifests
from pytest_spokenbench.evaluation.open import open_measuring
from pytest_spokenbench.evaluation.plan import Collection, Plan
from pytest_spokenbench.evaluation.playback import Playback
from pytest_spokenbench.evaluation.replay import open_recording, recording_hash
from pytest_spokenbench.evaluation.resume import ResumeStore
from pytest_spokenbench.evaluation.scheduler import Evaluation
from pytest_spokenbench.evaluation.scoring import Scorer
from pytest_spokenbench.evaluation.steps import Steps, clean
from pytest_spokenbench.models.fingerprint import fingerprint
from pytest_spokenbench.models.lookup import REPLAY, find_adapter
from pytest_spokenbench.providers.secrets import is_secret_name, keep_secret
from pytest_spokenbench.runs.folder import MANIFEST, is_run, read_manifest, write_stored
from pytest_spokenbench.runs.media import MediaStore
from pytest_spokenbench.runtime.live_model import LiveModel
from pytest_spokenbench.runtime.measurement_queue import MeasurementQueue
from pytest_spokenbench.runtime.placement import Placement, ThisMachine
from pytest_spokenbench.runtime.ray.cluster import Cluster
from pytest_spokenbench.runtime.responder import Responder

_STAGED_AHEAD = 4
"""Samples made ready beyond those that the model is working on, so that it never waits for a file."""
_SCORED_AT_ONCE = 128
_DOWNMIXED = (
    "The model takes one channel, so the stereo questions were mixed down and lost their left and right. "
    "Expect chance on them, or leave them out with -m 'not stereo'."
)


class Service:
    def __init__(self, settings: Settings, scratch: Path, stack: AsyncExitStack) -> None:
        self._settings = settings
        self._scratch = scratch
        self._stack = stack
        self._stage = ""
        self._context: ScoringContext | None = None
        self._busy: list[Responder | MeasurementQueue] = []
        self.evaluation: Evaluation | None = None
        for name, value in (settings.model.options | settings.model.env).items():
            if is_secret_name(name):
                keep_secret(value)

    async def start(self, folder: Path) -> None:
        """What is cheap to check goes first, so that a mistake costs seconds rather than the loading of a model."""
        settings, plan, collection = self._settings, Plan(self._scratch), Collection.read(self._scratch)
        wanted: dict[str, tuple[str, ...]] = {}
        for test in collection.tests:
            wanted[test.sample_id] = tuple(dict.fromkeys(wanted.get(test.sample_id, ()) + test.scorers))
        placement = await self._placement()
        context, measuring = await self._stack.enter_async_context(open_measuring(settings.measure, placement))
        self._context, self._stage = context, "reading the model's files"
        responder, model, replayed_concurrency = await asyncio.to_thread(self._responder, plan, list(wanted), placement)
        self._stack.push_async_callback(responder.close)
        self._busy = [responder, measuring]
        before = read_manifest(folder) if is_run(folder) else None
        if before:
            manifests.require_same_model(before, model, settings.selection, folder)
        earlier = await asyncio.to_thread(ResumeStore, folder, before)
        if before:
            self._stage = "checking the data against the stored samples"
            await asyncio.to_thread(manifests.require_same_data, before, earlier.hashes(), plan, folder)
        self._stage = "checking the judges and measuring models"
        await context.check()
        scorer = Scorer(context)
        if before:
            signatures, unmeasurable = await _signatures(scorer, plan, wanted, before.spoken)
            manifests.require_same_signatures(before, signatures, folder)
        if not before or not all(map(earlier.covers, wanted)):
            await responder.start()
        spoken = before.spoken if before else responder.spoken
        signatures, unmeasurable = await _signatures(scorer, plan, wanted, spoken)
        counted = {test.sample_id for test in collection.tests if test.counts}
        manifest = manifests.new_manifest(settings, folder, model, plan.listings, signatures, counted)
        manifest = replace(manifest, spoken=spoken, concurrency=replayed_concurrency or responder.capacity)
        downmixes = isinstance(responder, LiveModel) and responder.capabilities.input_channels == 1
        stereo = any("stereo" in manifest.datasets[key].dataset.tags.values() for key in manifest.selected)
        if (downmixes and stereo) or (before and _DOWNMIXED in before.notes):
            manifest = replace(manifest, notes=(*manifest.notes, _DOWNMIXED))
        write_stored(folder / MANIFEST, manifests.continued(before, manifest, settings.name) if before else manifest)
        steps = Steps(folder, responder, scorer, earlier, MediaStore(folder), unmeasurable)
        scoring_width = max(_SCORED_AT_ONCE, 2 * settings.measure.judge_concurrency)
        self.evaluation = Evaluation(plan, steps, scoring_width=scoring_width, unload=settings.model.unload)
        self.evaluation.work_ahead(wanted, width=responder.capacity + _STAGED_AHEAD)
        self._stage = ""

    def status(self) -> dict[str, Any]:
        activity = next((doing for each in self._busy if (doing := each.activity())), self._stage)
        status: dict[str, Any] = {"activity": clean(activity)}
        if work := self.evaluation:
            status |= {"planned": work.planned, "replied": work.replied, "finished": work.finished}
            status["seconds_left"] = work.seconds_left()
        return status

    def costs(self) -> dict[str, Any]:
        """What each hosted judge was asked, and which measuring models had to be loaded."""
        usage: dict[str, Counter[str]] = {}
        for judge in filter(None, (self._context.judge, self._context.audio_judge) if self._context else ()):
            if judge.usage.requests:
                usage.setdefault(judge.name, Counter()).update(msgspec.structs.asdict(judge.usage))
        loaded = [name for each in self._busy if isinstance(each, MeasurementQueue) for name in each.loaded]
        return {"usage": {name: dict(counts) for name, counts in usage.items()}, "loaded": loaded}

    async def _placement(self) -> Placement:
        if self._settings.ray is None:
            return ThisMachine(self._scratch)
        cluster, self._stage = Cluster(self._settings.ray, self._scratch), "joining the Ray cluster"
        self._stack.push_async_callback(cluster.close)
        await cluster.connect(self._settings.model, self._settings.measure)
        return cluster

    def _responder(
        self, plan: Plan, wanted: list[str], placement: Placement
    ) -> tuple[Responder, ModelInfo, int | None]:
        settings = self._settings.model
        if settings.spec.startswith(REPLAY):
            recording = open_recording(settings, plan, wanted)
            return (
                Playback(recording),
                manifests.model_info(settings, recording_hash(recording), None),
                recording.concurrency,
            )
        adapter = find_adapter(settings)
        model = manifests.model_info(
            settings, fingerprint(adapter.source, "*.py"), settings.checkpoint or adapter.target
        )
        return LiveModel(settings, adapter, placement, self._scratch), model, None


async def _signatures(
    scorer: Scorer, plan: Plan, wanted: dict[str, tuple[str, ...]], spoken: bool
) -> tuple[dict[str, Signature], dict[str, str]]:
    """The signature of each dataset in the run, and the reason for each that cannot be measured."""
    signatures: dict[str, Signature] = {}
    unmeasurable = {}
    for listing in plan.listings:
        if any(entry.id in wanted for entry in listing.entries):
            try:
                signatures[listing.dataset.key] = await scorer.signature(listing.dataset, spoken=spoken)
            except Skipped as reason:
                signatures[listing.dataset.key], unmeasurable[listing.dataset.key] = {}, str(reason)
    return signatures, unmeasurable
