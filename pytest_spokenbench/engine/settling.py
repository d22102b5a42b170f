"""The engine's part in the verdict: it scores an older baseline again, and asks again where a fall may be chance."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from pytest_spokenbench.core.records import Manifest, Record
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.core.signatures import upgrades
from pytest_spokenbench.engine.rescoring import Rescored, rescore
from pytest_spokenbench.engine.rpc.messages import CaseResult
from pytest_spokenbench.engine.scheduler import Scheduler
from pytest_spokenbench.engine.scoring import Scorer
from pytest_spokenbench.gate.asking_again import TRIES
from pytest_spokenbench.gate.cases import Cases, why_failed
from pytest_spokenbench.gate.gate import Gate
from pytest_spokenbench.runs.corrections import Corrections
from pytest_spokenbench.runs.folder import ASKED_AGAIN, Run, open_run, read_asked_again
from pytest_spokenbench.runs.journal import Journal

_TRIES_ONCE_RED = 2


class Settler:
    """`can_ask` is false for replies that are replayed."""

    def __init__(
        self,
        gate: Gate,
        manifest: Manifest,
        folder: Path,
        scheduler: Scheduler,
        scorer: Scorer,
        corrections: Corrections,
        *,
        can_ask: bool,
    ) -> None:
        self._gate = gate
        self._manifest = manifest
        self._folder = folder
        self._scheduler = scheduler
        self._scorer = scorer
        self._can_ask = can_ask
        self._corrections = corrections
        self._again = corrections.for_run(Run(folder, manifest, {}, read_asked_again(folder))).asked_again
        self._journal: Journal | None = None
        self._is_red = False
        self._cases = Cases(gate.baseline)

    async def case(self, record_id: str) -> CaseResult:
        """A demand that is newly missed is asked again until the miss is known to be rare, or too common for chance."""
        record, sample = self._scheduler.answer_to(record_id)
        before = self._cases.counterpart(record)
        if before and before.id == record.id:
            before = (await self._rescore(self._manifest, [(record, sample)])).records.get(record.id, before)
        while True:
            again = self._again.get(record_id, [])
            outcome = self._cases.outcome(record, again, before)
            tries = _TRIES_ONCE_RED if self._is_red else TRIES
            if not (outcome.is_open and len(again) < tries and await self._ask([record_id])):
                break
        if outcome.failed:
            self._is_red = True
            return CaseResult("failed", f"{record.id}: {why_failed(outcome, record, again)}")
        if outcome.known:
            return CaseResult("xfailed", f"broken in the baseline too: {'; '.join(outcome.known)}")
        if outcome.by_chance:
            return CaseResult("xfailed", f"missed, and met when asked again: {'; '.join(outcome.by_chance)}")
        if outcome.mended:
            return CaseResult("xpassed", f"broken in the baseline, and met now: {'; '.join(outcome.mended)}")
        return CaseResult("passed")

    async def falls(self, *, has_time: bool) -> Rescored:
        """Asks, round by round, for the replies that the gate wants. The run's manifest and records must be stored."""
        run = self._corrections.for_run(await asyncio.to_thread(open_run, self._folder))
        rescored = await self._rescore(run.manifest, self._scheduler.answered())
        if self._gate.baseline and self._can_ask and has_time:
            gate = Gate(self._gate.thresholds, rescored.applied_to(self._gate.baseline))
            run = Run(run.folder, run.manifest, run.records, self._again)
            while await self._ask((await asyncio.to_thread(gate.check, run)).to_ask):
                pass
        return rescored

    async def _ask(self, record_ids: Iterable[str]) -> bool:
        """Gets and stores one more reply to each. False if that cannot be done."""
        numbers = {each: len(self._again.get(each, ())) + 1 for each in record_ids if self._can_ask}
        records = await self._scheduler.ask_again(numbers) if numbers else []
        for record in records:
            self._journal = self._journal or Journal(self._folder / ASKED_AGAIN)
            self._journal.append(record)
            self._again.setdefault(record.id, []).append(record)
        return bool(records)

    async def _rescore(self, now: Manifest, answered: Iterable[tuple[Record, Sample]]) -> Rescored:
        baseline, path = self._gate.baseline, self._gate.baseline_path
        if not (baseline and path and path.is_dir() and upgrades(baseline.manifest, now)):
            return Rescored()
        rescored = await rescore(baseline, now, answered, self._scorer)
        records = {name: self._corrections.for_record(each, now) for name, each in rescored.records.items()}
        return replace(rescored, records=records)
