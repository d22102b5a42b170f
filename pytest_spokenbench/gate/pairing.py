"""Which samples can be compared, which were lost, and whether both runs were measured alike."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pytest_spokenbench.benchmarks import has_cases
from pytest_spokenbench.core.formatting import counted, listed
from pytest_spokenbench.core.metrics import OUTSIDE, SCORE, SCORE_DEFINITION, MetricDefinition, with_shares
from pytest_spokenbench.core.records import Record, made_by_tests
from pytest_spokenbench.core.samples import benchmark_of
from pytest_spokenbench.core.selection import wants
from pytest_spokenbench.core.signatures import CONCURRENCY, NONE, differences, part_for
from pytest_spokenbench.gate.result import Check
from pytest_spokenbench.runs.baseline import PERHAPS_SILENT
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.pairing import renumbered, same_question, shared_rows
from pytest_spokenbench.runs.summary import by_dataset

_MOST_LISTED = 10
_DEVIATIONS = 3

RecordPair = tuple[Record, Record]


class Loss(NamedTuple):
    """A sample that the gate could compare before, and cannot now."""

    id: str
    kind: str
    reason: str


@dataclass
class Pairing:
    """How the samples of a run line up with those of a baseline."""

    pairs: dict[str, list[RecordPair]] = field(default_factory=lambda: defaultdict(list))
    """By dataset, the baseline's record and the run's, where both answered the same question."""
    lost: list[Loss] = field(default_factory=list)
    known: list[Record] = field(default_factory=list)
    """Failed or unscored, as in the baseline."""
    unmatched: list[Record] = field(default_factory=list)
    """Scored here, but not in the baseline."""
    definitions: dict[str, MetricDefinition] = field(default_factory=dict)
    """Of SCORE and of every metric in either run. Where both define one, the run's definition holds."""
    in_both: set[str] = field(default_factory=set)
    """The metrics that both runs know."""
    mismatches: dict[tuple[str, str], list[str]] = field(default_factory=lambda: defaultdict(list))
    """The datasets that were measured differently, by the metric that it bears on (or SCORE) and the difference."""
    switched_off: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The datasets in which the run was told not to measure a metric of the baseline, by metric."""
    incomparable: set[tuple[str, str]] = field(default_factory=set)
    """Each dataset and metric of those two kinds."""
    notes: list[str] = field(default_factory=list)

    @cached_property
    def clusters(self) -> dict[str, NDArray[np.intp]]:
        """By dataset, a number for each pair. The pairs of one item share it, across datasets too."""
        numbers: dict[str, int] = {}
        return {
            dataset: np.array([numbers.setdefault(after.item or after.id, len(numbers)) for _, after in pairs], np.intp)
            for dataset, pairs in self.pairs.items()
        }

    @cached_property
    def values(self) -> dict[str, dict[str, NDArray[np.float64]]]:
        """By dataset and metric, the baseline's values and the run's as two rows. NaN is a missing value."""
        names, tables = [name for name in self.definitions if name != SCORE and not name.endswith(OUTSIDE)], {}
        missing = [math.nan] * len(names)
        for dataset, pairs in self.pairs.items():
            rows = [(each.score, *map(each.metrics.get, names, missing)) for pair in pairs for each in pair]
            columns = np.array(rows, np.float64).reshape(len(pairs), 2, -1).T
            tables[dataset] = dict(zip([SCORE, *names], columns, strict=True))
        return tables

    @cached_property
    def unmeasured(self) -> dict[tuple[str, str], list[int]]:
        """By dataset and metric, the places of the pairs in which it gave out on either side."""
        found = defaultdict(list)
        for dataset, pairs in self.pairs.items():
            for place, (before, after) in enumerate(pairs):
                for name in (*before.metric_errors, *after.metric_errors):
                    found[dataset, name].append(place)
        return found


def is_known(before: Record | None, after: Record) -> bool:
    """Whether the sample went wrong in the baseline just as it did now.

    An unscored case or call that the model did answer never has, since nobody checked what the model did this time.
    """
    if before is None or before.status != after.status or after.status == "skipped":
        return False
    if after.status == "unscored":
        return not (after.ending or (after.transcript is not None and has_cases(after.dataset)))
    went_wrong = after.status == "failed" or set() < after.metric_errors.keys() <= before.metric_errors.keys()
    return went_wrong and same_question(before, after)


def loss_of(before: Record | None, after: Record) -> Loss | None:
    """How the sample is lost, if it is."""
    counted_before = before is not None and before.counts
    if after.status == "skipped":
        return Loss(after.id, "skipped", after.reason) if counted_before else None
    if after.status != "scored" and not is_known(before, after):
        return Loss(after.id, after.status, after.reason)
    if counted_before and before and not same_question(before, after):
        if after.score is None and before.score is not None:
            return Loss(after.id, "unscored", "its test asked for a score in the baseline, and did not now")
        return Loss(after.id, "changed", "it is not the question that the baseline answered, so write a new baseline")
    if after.metric_errors and not is_known(before, after):
        return Loss(after.id, "unmeasured", "; ".join(f"{name}: {why}" for name, why in after.metric_errors.items()))
    return None


def pair_up(baseline: Run | None, run: Run, *, with_silence: bool = False) -> Pairing:
    """Pairs the samples by id and hash. With no baseline, every failed or unscored sample is a loss.

    A sample under `silence` can be lost too, but is compared only `with_silence`, since a fall there is no regression.
    """
    silenced = {key for key, info in run.manifest.datasets.items() if info.dataset.is_silenced and not with_silence}
    metrics = (baseline.manifest.metrics if baseline else {}) | run.manifest.metrics
    pairing = Pairing(definitions={SCORE: SCORE_DEFINITION, **with_shares(metrics)})
    baseline = baseline and renumbered(baseline, run)
    earlier = baseline.records if baseline else {}
    repeats = baseline.manifest.selection.repeats if baseline else math.inf
    for after in run.records.values():
        before = earlier.get(after.id)
        if after.status != "scored" or after.metric_errors or (before is not None and before.hash != after.hash):
            if loss := loss_of(before, after):
                pairing.lost.append(loss)
            elif is_known(before, after):
                pairing.known.append(after)
        is_compared = after.repeat <= repeats and after.dataset not in silenced
        if after.counts and is_compared and not (before and before.counts):
            pairing.unmatched.append(after)
    if baseline:
        for after, before in shared_rows(run, baseline):
            if after.repeat <= repeats and after.dataset not in silenced:
                pairing.pairs[after.dataset].append((before, after))
        pairing.in_both = baseline.manifest.metrics.keys() & run.manifest.metrics.keys()
        pairing.lost += [*_missing(baseline, run), *_newly_silent(pairing)]
        _match_signatures(pairing, baseline, run)
        _note_gaps(pairing, baseline, run)
    if stop := run.manifest.stopped_early:
        pairing.lost += (
            Loss(each, "stuck", "the model had failed on it, or was still at it, when the time ran out")
            for each in stop.stuck
        )
    return pairing


def left_out(dataset: str, baseline: Run, run: Run) -> bool:
    """Whether the run's selection passed over a whole dataset of the baseline on purpose."""
    manifest = run.manifest
    if manifest.selected.get(dataset):
        return False
    if dataset in manifest.datasets or made_by_tests(dataset):
        return True
    clean = baseline.manifest.datasets[dataset].dataset.clean
    return clean.key in manifest.datasets or not wants(manifest.selection, clean)


def check_losses(pairing: Pairing, allowed: int) -> Check:
    """The check `samples`, which fails if more are lost than `allowed`."""
    lost = pairing.lost
    if not lost:
        return Check("samples", "passed", "No sample is newly missing, skipped, silent, failed or unscored.")
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in Counter(loss.kind for loss in lost).most_common())
    details = [f"{loss.id} {loss.kind}: {loss.reason}" for loss in lost[:_MOST_LISTED]]
    details += [f"and {len(lost) - _MOST_LISTED:,} more"] if len(lost) > _MOST_LISTED else []
    message = f"{counted(len(lost), 'sample')} lost ({kinds}); --allow-lost allows {allowed:,}."
    return Check("samples", "failed" if len(lost) > allowed else "passed", message, tuple(details))


def check_signatures(pairing: Pairing, gated: Collection[str]) -> Check:
    """The check `signature`, on how the scores and the `gated` metrics were measured."""
    mismatches = [f"{text} ({listed(keys)})" for (metric, text), keys in pairing.mismatches.items() if metric in gated]
    if mismatches:
        message = (
            "The runs were measured differently. Use the baseline's measuring models, "
            "or score its replies again with --model=replay:FOLDER."
        )
        return Check("signature", "failed", message, tuple(mismatches))
    for metric, datasets in pairing.switched_off.items():
        title = pairing.definitions[metric].title
        message = (
            f"The baseline has {title} for {counted(len(datasets), 'dataset')} and this run has no {title} model, "
            f"so a worse voice could pass unseen. Leave out --{metric}=none, or make the baseline with it too."
        )
        return Check("signature", "inconclusive", message)
    return Check("signature", "passed", "Both runs were measured alike.")


def _missing(baseline: Run, run: Run) -> Iterator[Loss]:
    """The baseline's samples that the run lacks, though the user did not leave them out."""
    manifest, scope = run.manifest, run.manifest.scope
    untested, own_tests = set(scope.untested), set(scope.own_tests)
    is_narrowed = bool(manifest.selection.datasets or manifest.selection.limit or manifest.selection.shard)
    for dataset, records in by_dataset(baseline.records.values()).items():
        deselected, info = set(manifest.deselected.get(dataset, ())), baseline.manifest.datasets[dataset]
        for before in records:
            if before.id in run.records or not before.counts or before.repeat > manifest.selection.repeats:
                continue
            # A baseline of version 0.2 names no files, so they are taken to be where `init` puts them.
            files = info.test_files or [before.test.partition("::")[0] or f"bench/test_{benchmark_of(dataset)}.py"]
            if before.made_by_tests:
                # A selection of samples also takes away the tests that they would have been given to.
                is_gone = before.test_id not in own_tests and not (is_narrowed and "/" in before.id.partition("[")[2])
            else:
                is_gone = before.id in untested
            if is_gone and any(map(scope.covers, files)):
                yield Loss(before.id, "missing", f"its test was not collected from {listed(files)}")
            elif not (
                before.made_by_tests or {before.id, before.first_id} & deselected or left_out(dataset, baseline, run)
            ):
                where = "it" if dataset in manifest.datasets else dataset
                yield Loss(before.id, "missing", f"{where} is in the baseline, but not in this run's data")


def _newly_silent(pairing: Pairing) -> Iterator[Loss]:
    """The replies that fell silent, beyond the number that the baseline's own silences explain.

    If silence comes by chance, about as many samples fall silent as speak again.
    """
    pairs = [
        (old.is_silent or PERHAPS_SILENT in old.flags, old, new) for each in pairing.pairs.values() for old, new in each
    ]
    silent = [new for was_silent, old, new in pairs if new.is_silent and not was_silent and old.status != "failed"]
    silent += (record for record in pairing.unmatched if record.is_silent)
    expected: float = sum(was_silent and not new.is_silent for was_silent, _, new in pairs)
    expected += len(pairing.unmatched) * sum(was_silent for was_silent, *_ in pairs) / max(len(pairs), 1)
    for record in silent[int(expected + _DEVIATIONS * math.sqrt(2 * expected)) :]:
        yield Loss(record.id, "silent", record.reason or "the reply has no audio")


def _match_signatures(pairing: Pairing, baseline: Run, run: Run) -> None:
    """Takes out the datasets whose scores were measured differently, and marks the metrics that were."""
    for dataset, pairs in list(pairing.pairs.items()):
        if not all(any(record.status == "scored" for record in side) for side in zip(*pairs, strict=True)):
            continue
        for metric in pairing.definitions:
            for part, before, after in differences(baseline.manifest, run.manifest, dataset, metric):
                # A metric that one run does not have at all shows in its values, as new or as vanished.
                absent = before == NONE or part not in run.manifest.datasets[dataset].signature
                if part == CONCURRENCY or (part == part_for(metric) and absent):
                    continue
                pairing.incomparable.add((dataset, metric))
                if part == part_for(metric) and after == NONE:
                    pairing.switched_off[metric].append(dataset)
                else:
                    pairing.mismatches[metric, f"{part}: {before} in the baseline, {after} now"].append(dataset)
            if (dataset, SCORE) in pairing.incomparable:
                del pairing.pairs[dataset]
                break


def _note_gaps(pairing: Pairing, baseline: Run, run: Run) -> None:
    lost = {loss.id for loss in pairing.lost}
    before, now = (each.manifest.selection.repeats for each in (baseline, run))
    if before != now:
        pairing.notes.append(
            f"The baseline has {counted(before, 'repeat')} of each sample and this run {now:,}. "
            f"Only the {'first' if min(before, now) == 1 else f'first {min(before, now):,}'} can be paired."
        )
    absent = (record for record in baseline.records.values() if record.id not in run.records and record.id not in lost)
    ran = {record.test_id for record in run.records.values() if record.made_by_tests}
    unselected = sum(each.counts and each.repeat == 1 and not (ran and each.test_id in ran) for each in absent)
    if unselected:
        pairing.notes.append(f"The selection leaves out {unselected:,} of the baseline's samples.")
    if unmatched := [record.id for record in pairing.unmatched]:
        pairing.notes.append(f"Not compared, since the baseline has no score for them: {listed(unmatched)}.")
    for status, what, effect in (
        ("failed", "Failed", "counted as 0"),
        ("unscored", "Unscored", "left out"),
        ("scored", "A metric could not be measured", "is left out"),
    ):
        if ids := [record.id for record in pairing.known if record.status == status]:
            pairing.notes.append(f"{what} in the baseline too, and {effect} on both sides: {listed(ids)}.")
