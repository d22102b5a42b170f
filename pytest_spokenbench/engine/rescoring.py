"""Scores a baseline's stored replies again, when only the versions of our own scorers keep it from being compared."""

import asyncio
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.core.errors import InputError, SampleError, Unscored
from pytest_spokenbench.core.formatting import counted, listed
from pytest_spokenbench.core.metrics import TEXT_SCORE, MetricDefinition
from pytest_spokenbench.core.records import DatasetInfo, Manifest, Record
from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.core.signatures import differences, part_for, upgrades
from pytest_spokenbench.engine.redaction import safe_text
from pytest_spokenbench.engine.scoring import Scorer
from pytest_spokenbench.runs.corrections import uncorrected
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.pairing import same_question
from pytest_spokenbench.runs.reply_keys import reply_key

_AT_ONCE = 128


class Rescored(Struct, frozen=True):
    """What takes the place of parts of a baseline, in memory. Its folder is never written to."""

    datasets: dict[str, DatasetInfo] = {}
    records: dict[str, Record] = {}
    notes: tuple[str, ...] = ()
    new_checks: dict[str, MetricDefinition] = {}
    """The speech checks that the baseline's version did not have."""

    def applied_to(self, baseline: Run) -> Run:
        old = baseline.manifest
        manifest = replace(old, datasets=old.datasets | self.datasets, metrics=old.metrics | self.new_checks)
        return Run(baseline.folder, manifest, baseline.records | self.records)


async def rescore(baseline: Run, now: Manifest, answered: Iterable[tuple[Record, Sample]], scorer: Scorer) -> Rescored:
    """Scores the baseline's replies to the samples that this run `answered`.

    A dataset in which one reply cannot be scored is left as it was, so that the gate refuses to compare it.
    """
    changes = upgrades(baseline.manifest, now)
    new_checks = {
        name: each for name, each in now.metrics.items() if each.is_check and name not in baseline.manifest.metrics
    }
    datasets = {}
    for key, found in changes.items():
        info, parts = baseline.manifest.datasets[key], {*(each.part for each in found), *map(part_for, new_checks)}
        signature = {part: value for part, value in info.signature.items() if part not in parts}
        signature |= {part: value for part, value in now.datasets[key].signature.items() if part in parts}
        datasets[key] = replace(info, signature=signature)
    upgraded = Rescored(datasets).applied_to(baseline).manifest
    records: dict[str, Record] = {}
    problems: dict[str, str] = {}
    waiting = (
        (before, after, sample)
        for after, sample in answered
        if after.dataset in changes and (before := baseline.records.get(after.id)) and before.status == "scored"
        if same_question(before, after)
    )

    async def work() -> None:
        for before, after, sample in waiting:
            if before.dataset in problems:
                continue
            names = before.metrics.keys() | before.metric_errors.keys() | after.metrics.keys()
            alike = {name for name in names if not differences(upgraded, now, before.dataset, name)}
            try:
                # A test of the user's own that failed never named its reference, so there is none to score against.
                records[before.id] = await _again(baseline, before, sample, scorer, alike) if after.hash else before
            except (SampleError, InputError) as error:
                problems[before.dataset] = safe_text(f"{before.id}: {error}")

    await asyncio.gather(*(work() for _ in range(_AT_ONCE)))
    records = {key: record for key, record in records.items() if record.dataset not in problems}
    datasets = {key: info for key, info in datasets.items() if key not in problems}
    notes = [f"The baseline's replies could not be scored again. {problem}" for problem in list(problems.values())[:3]]
    if records:
        changed = listed(sorted({each.part for key in datasets for each in changes[key]}), 10)
        notes.append(
            f"The baseline's stored replies to {counted(len(records), 'sample')} were scored again, since this version "
            f"of spokenbench measures differently ({changed}). Its folder is unchanged."
        )
    return Rescored(datasets, records, tuple(notes), new_checks)


async def _again(baseline: Run, record: Record, sample: Sample, scorer: Scorer, metrics: set[str]) -> Record:
    """The record with a new score, and new values of these metrics. Latency and attached values stay."""
    record = uncorrected(record)
    response = Response.of(sample, baseline.replies(record), baseline.manifest.spoken)
    if not response.turns or len(response.turns) != len(response.sample.turns):
        raise Unscored("its replies were not stored")
    response = await scorer.transcribed(response)
    heard = zip(record.turns, response.turns, strict=True)
    record = replace(record, turns=tuple(replace(turn, transcript=reply.transcript) for turn, reply in heard))
    if record.score is not None:
        score = await scorer.score(response)
        record = replace(record, score=score.value, reason=score.reason, flags=score.flags, verdicts=score.verdicts)
        record = replace(record, broken=score.broken if benchmark(sample.dataset.benchmark).has_cases else None)
        if TEXT_SCORE in record.metrics and (written := await scorer.text_score(response, score)) is not None:
            record = replace(record, metrics=record.metrics | {TEXT_SCORE: written})
    values, errors = dict(record.metrics), dict(record.metric_errors)
    for step in ("transcribe", "speech", "metrics"):
        if names := metrics.intersection(metric.name for metric in scorer.metrics[step]):
            found, new_errors = await scorer.measure(response, step)
            for name in names:
                if name in new_errors and name not in errors:
                    raise Unscored(new_errors[name])
                values.pop(name, None)
                values |= {name: found[name]} if name in found and name not in errors else {}
    key = reply_key(record, baseline.manifest.datasets[record.dataset].signature)
    return replace(record, metrics=values, reply_key=key, turns=(), greeting=None, ending=None, verdicts=(), log="")
