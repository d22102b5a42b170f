"""What the gate could not see: an inconclusive check where a drop may be hidden, and a note where none was sought."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from pytest_spokenbench.benchmarks import checked_alone
from pytest_spokenbench.core.formatting import counted, listed
from pytest_spokenbench.core.metrics import BUILT_IN_METRICS, TEXT_SCORE
from pytest_spokenbench.core.records import made_by_tests
from pytest_spokenbench.core.samples import benchmark_of, under
from pytest_spokenbench.gate.pairing import Pairing
from pytest_spokenbench.gate.result import Check
from pytest_spokenbench.runs.baseline import ONLY_ZEROS, has_only_zeros
from pytest_spokenbench.runs.folder import Run

EARLY_STOP = "early_stop"
_FINISH = "Finish it with --resume."
_LEAST_DETECTABLE_POINTS = 500
"""Five samples must fall for p to be under 0.05, so n pairs can miss a drop of 5 times 100 points over n."""


def check_selection(baseline: Run | None, run: Run, pairing: Pairing) -> Iterator[Check]:
    """A check that does not pass, if the samples that were compared cannot stand for the rest."""
    if run.is_all_skipped:
        reasons = tuple(dict.fromkeys(record.reason for record in run.records.values()))
        yield Check("selection", "failed", "Every sample was skipped, so nothing was checked.", reasons[:5])
        return
    for side, each in (("run", run), ("baseline", baseline)):
        if each and (option := each.manifest.narrowed_by):
            message = f"{option} chose the {side}'s samples by earlier results, so they cannot stand for the rest."
            yield Check("selection", "inconclusive", f"{message} Make the {side} without {option}.")
            return
    compared = {before.score for pairs in pairing.pairs.values() for before, _ in pairs} - {None}
    if baseline and has_only_zeros(baseline) and not any("mos" in each.metrics for each in baseline.records.values()):
        yield Check("selection", "failed", f"The baseline cannot be used, since {ONLY_ZEROS}")
    elif baseline and compared == {0} and not has_only_zeros(baseline):
        message = "The baseline scored 0 on every sample that was compared, so none could fall. Select more samples."
        yield Check("selection", "inconclusive", message)


def check_unpaired(pairing: Pairing, compared: Mapping[str, Collection[str]], baseline: Run) -> Iterator[Check]:
    """An inconclusive check for each thing that both runs set out to measure, and that has no pair of values.

    `compared` has the datasets that do have pairs, for the score and for each gated metric.
    """
    for name, datasets in compared.items():
        if unmeasured := {each.dataset for each in pairing.known if name in each.metric_errors}.difference(datasets):
            message = f"It could not be measured in either run, so it is not compared on {listed(sorted(unmeasured))}."
            yield Check(f"{name}:unmeasured", "inconclusive", message)
    unmatched = {dataset for dataset in baseline.manifest.selected if dataset not in pairing.pairs}
    for key in sorted(unmatched.intersection(record.dataset for record in pairing.unmatched)):
        if baseline.manifest.datasets[key].dataset.source == "custom":
            fix = "Was its file, class or parameter renamed?" if made_by_tests(key) else "Write a new baseline."
            yield Check(key, "inconclusive", f"Both runs have it, but no scored sample under the same id. {fix}")


def check_coverage(pairing: Pairing, baseline: Run, allowed: float) -> Iterator[Check]:
    """An inconclusive check if the baseline has few of the samples of the run, or of a dataset of the user's own.

    Equal scores on those few do not make the runs identical.
    """
    paired = Counter({key: len(pairs) for key, pairs in pairing.pairs.items()})
    new = Counter(record.dataset for record in pairing.unmatched)
    own = [key for key in paired if baseline.manifest.datasets[key].dataset.source == "custom"]
    groups = [("this run", paired.total(), new.total()), *((key, paired[key], new[key]) for key in own)]
    for name, pairs, others in groups:
        if others > pairs and pairs * allowed < _LEAST_DETECTABLE_POINTS:
            message = f"The baseline has only {pairs:,} of the {pairs + others:,} samples of {name}"
            yield Check("coverage", "inconclusive", f"{message}, too few to stand for the rest. Write a new baseline.")
            return


def check_unscored(pairing: Pairing, run: Run) -> Iterator[Check]:
    """A failed check if most of the run, or of a dataset of the user's own, is unscored in the baseline too.

    A judge that is down for both runs loses no sample, and would leave next to nothing to compare.
    """
    unscored = [record for record in pairing.known if record.status == "unscored"]
    asked = Counter(record.dataset for record in run.records.values() if record.status != "skipped")
    groups = {"this run": set(asked)} | {key: {key} for key in checked_alone(run.manifest, asked)}
    for name, datasets in groups.items():
        left_out, size = [each for each in unscored if each.dataset in datasets], sum(asked[key] for key in datasets)
        if 2 * len(left_out) > size:
            message = f"{len(left_out):,} of the {counted(size, 'sample')} of {name} are unscored in both runs"
            fix = "Remove the cause, and finish the baseline's run with --resume."
            details = (f"{left_out[0].id}: {left_out[0].reason}",)
            yield Check("unscored", "failed", f"{message}, so most of it was not checked. {fix}", details)
            return


def check_early_stop(run: Run, pairing: Pairing, others: Sequence[Check], allowed: float) -> Iterator[Check]:
    """A check for a run that stopped early and fails nothing else. Only one that ran out of time can still pass."""
    if not (stop := run.manifest.stopped_early) or any(check.verdict == "failed" for check in others):
        return
    if stop.by == "gate":
        yield Check(EARLY_STOP, "failed", f"The run was stopped, so it cannot pass. {stop.reason} {_FINISH}")
        return
    # Samples stand only for those of their own benchmark and condition, or of their own custom dataset.
    own, groups = checked_alone(run.manifest, pairing.pairs), defaultdict(list)
    for key in pairing.pairs:
        condition = run.manifest.datasets[key].dataset.condition
        groups[key if key in own else under(benchmark_of(key), condition)].append(key)
    parts = [(f" of {name}", keys, min(stop.left, sum(map(run.never_ran, keys)))) for name, keys in groups.items()]
    for name, keys, left in [("", list(pairing.pairs), stop.left), *parts]:
        pairs = sum(len(pairing.pairs[key]) for key in keys)
        if pairs and left and pairs * allowed < _LEAST_DETECTABLE_POINTS:
            message = f"Time ran out after {counted(pairs, 'sample')}{name}, too few to stand for the other {left:,}."
            yield Check(EARLY_STOP, "inconclusive", f"{message} {_FINISH}")
            return


def notes_on_gaps(pairing: Pairing, compared: Mapping[str, Collection[str]], run: Run) -> Iterator[str]:
    """Names the metrics that the gate did not test, and counts the samples that it skipped or could only estimate."""
    measured = {key: {name for _, after in pairs for name in after.metrics} for key, pairs in pairing.pairs.items()}
    unlimited, new_checks = [], []
    for name, definition in pairing.definitions.items():
        datasets = [key for key in measured if name in measured[key] and (key, name) not in pairing.incomparable]
        if definition.is_check:
            if datasets and name not in pairing.in_both:
                new_checks.append(name)
        elif name not in compared:
            if name not in (*BUILT_IN_METRICS, TEXT_SCORE) and any(name in each for each in measured.values()):
                unlimited.append(name)
        elif new := [key for key in datasets if key not in compared[name]]:
            yield f"{definition.title} is not gated, since the baseline has none ({counted(len(new), 'dataset')})."
    if new_checks:
        yield f"Speech checks that are not gated, since the baseline lacks them: {listed(new_checks, 10)}."
    if unlimited:
        yield f"Not gated, for lack of a max_drop: {listed(unlimited, 10)}."
    lost = {loss.id for loss in pairing.lost}
    if skipped := [each for each in run.records.values() if each.status == "skipped" and each.id not in lost]:
        where = listed(list(dict.fromkeys(each.dataset for each in skipped)))
        yield f"Not checked, since they were skipped: {counted(len(skipped), 'sample')} of {where}."
    records = [after for pairs in pairing.pairs.values() for _, after in pairs]
    if estimates := sum("estimate" in record.flags for record in records):
        yield f"Estimates, which a stronger --judge may overturn: {estimates:,} of {counted(len(records), 'score')}."
