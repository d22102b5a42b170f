"""The whole gate: what is checked before a run, and the checks of a finished one."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.core.metrics import METRICS
from pytest_spokenbench.core.samples import Dataset
from pytest_spokenbench.gate.comparisons import Comparison, levels, plan
from pytest_spokenbench.gate.drops import check_drop
from pytest_spokenbench.gate.floors import check_floors
from pytest_spokenbench.gate.pairing import Pairing, check_losses, check_signatures, left_out, pair_up
from pytest_spokenbench.gate.result import Check, GateResult
from pytest_spokenbench.gate.series import series_of
from pytest_spokenbench.gate.thresholds import Thresholds, split_key, suggestion
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import Aggregate, Summary, scored_datasets

AggregatesOver = Callable[[Sequence[Dataset]], Sequence[Aggregate]]


class Gate:
    """Raises InputError at once for a `--max-drop` key that the baseline does not have."""

    def __init__(self, thresholds: Thresholds, baseline: Run | None, aggregates_over: AggregatesOver) -> None:
        self.thresholds = thresholds
        self.baseline = baseline
        self._aggregates_over = aggregates_over
        self._members = self._gateable(baseline) if baseline else {}
        for key in thresholds.by_key if baseline else ():
            if split_key(key)[0] not in self._members:
                raise InputError(
                    f"--max-drop={key}=...: the baseline has no dataset or mean of datasets by that name (a difference "
                    f"or a spread cannot be gated by its drop). {suggestion(key, self._members)}"
                )

    def judge(self, run: Run, summarise: Callable[[], Summary]) -> GateResult:
        """`summarise` gives the run's summary, which only floors need."""
        pairing = pair_up(self.baseline, run)
        losses = check_losses(pairing, self.thresholds.allow_lost)
        checks = [losses]
        if pairing.pairs or pairing.mismatches:
            checks.append(check_signatures(pairing))
        if self.baseline:
            checks += self._compare(self.baseline, run, pairing)
        if self.thresholds.floors:
            excused = {record.id for record in pairing.known}
            excused |= {loss.id for loss in pairing.lost if losses.verdict == "passed"}
            aggregates = self._aggregates(run, scored_datasets(run))
            checks += check_floors(self.thresholds.floors, run, summarise(), aggregates, excused)
        return GateResult(tuple(self._strictly(check) for check in checks), tuple(pairing.notes))

    def _compare(self, baseline: Run, run: Run, pairing: Pairing) -> Iterator[Check]:
        # Samples that failed in both runs pair up, but say nothing of either model.
        if all("scored" not in (old.status, new.status) for pairs in pairing.pairs.values() for old, new in pairs):
            yield Check("overlap", "failed", "The run and the baseline have no scored sample that can be compared.")
            return
        thresholds = self.thresholds
        wanted = {*thresholds.by_metric, *(split_key(key)[1] for key in thresholds.by_key)}
        series = series_of(pairing, [metric for metric in ("", *METRICS) if metric in wanted])
        comparisons = plan(series, self._aggregates(run, pairing.pairs), thresholds)
        screened = []
        for comparison, alpha in zip(comparisons, levels(comparisons), strict=True):
            check = check_drop(comparison, series[comparison.metric], alpha)
            check = _unlike_load(comparison, baseline, run) or check
            if comparison.family == "datasets":
                screened.append(check)
            if comparison.family != "datasets" or comparison.named or check.verdict == "failed":
                yield check
        if all(check.verdict != "failed" for check in screened):
            yield _screen(screened)
        yield from self._unused(comparisons, baseline, run, pairing)

    def _unused(self, comparisons: Sequence[Comparison], baseline: Run, run: Run, pairing: Pairing) -> Iterator[Check]:
        """A threshold that met nothing fails, unless the selection left its datasets out."""
        used = {name for each in comparisons for name in (each.key, each.metric)}
        for key in (*self.thresholds.by_key, *sorted(self.thresholds.asked)):
            if key in used:
                continue
            members = self._members.get(split_key(key)[0])
            if members and all(left_out(dataset, baseline, run) for dataset in members):
                pairing.notes.append(f"--max-drop for {key} is not applied, since the selection leaves it out.")
            else:
                yield Check(key, "failed", f"--max-drop names {key}, but the two runs have no such values to compare.")

    def _strictly(self, check: Check) -> Check:
        if check.verdict == "inconclusive" and self.thresholds.strict:
            return replace(check, verdict="failed", message=f"Inconclusive, under --strict-gate. {check.message}")
        return check

    def _aggregates(self, run: Run, datasets: Iterable[str]) -> Sequence[Aggregate]:
        return self._aggregates_over([run.manifest.datasets[key].dataset for key in datasets])

    def _gateable(self, baseline: Run) -> dict[str, list[str]]:
        """The datasets behind each key that the baseline can be compared on."""
        datasets = scored_datasets(baseline)
        means = [each for each in self._aggregates(baseline, datasets) if each.is_mean]
        return {key: [key] for key in datasets} | {each.key: list(each.weights) for each in means}


def _unlike_load(comparison: Comparison, baseline: Run, run: Run) -> Check | None:
    before, after = baseline.manifest.concurrency, run.manifest.concurrency
    if before == after or not comparison.metric or METRICS[comparison.metric].centre != "median":
        return None
    message = f"Latency was measured with {before} replies in flight in the baseline, and {after} now."
    return Check(comparison.key, "failed", f"{message} Use the same --concurrency and --replicas.")


def _screen(checks: Sequence[Check]) -> Check:
    """Single datasets are seldom large enough to settle a small drop, so together they are one test for a large one."""
    counts = Counter(check.verdict for check in checks)
    message = f"None of {counted(len(checks), 'dataset')} shows a real drop by itself."
    if counts["inconclusive"]:
        message += f" {counts['inconclusive']:,} cannot rule out the allowed drop alone; their aggregates decide."
    return Check("datasets", "passed", message)
