"""The last run's changes from its baseline."""

from collections import Counter
from typing import Literal, NamedTuple

from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.core.formatting import counted, listed, number
from pytest_spokenbench.core.metrics import SCORE_DEFINITION, split_key
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import is_silence
from pytest_spokenbench.gate.pairing import pair_up
from pytest_spokenbench.gate.series import KeySeries, Series, score_falls, series_of
from pytest_spokenbench.report.entry import SummarisedRun
from pytest_spokenbench.runs.pairing import same_question

_ALPHA_EACH_WAY = 0.025


class Change(NamedTuple):
    """How one key moved from the baseline to the candidate."""

    detail: str
    """The two figures, or why there are none."""
    before: float | None = None
    amount: float | None = None
    tone: Literal["worse", "better", "noise"] = "noise"


class RunChanges:
    """Pairs the samples of two runs as the gate would, and holds the change in each key."""

    def __init__(self, baseline: SummarisedRun, candidate: SummarisedRun) -> None:
        self._baseline, self._candidate = baseline, candidate
        self._pairing = pair_up(baseline.run, candidate.run, with_silence=True)
        self._paired = {after.id for pairs in self._pairing.pairs.values() for _, after in pairs}
        self._sides = _only(baseline, self._paired), _only(candidate, self._paired)
        self._series: dict[str, dict[str, Series]] = {}
        metrics = [f"{key}/{name}" for key, dataset in candidate.summary.datasets.items() for name in dataset.metrics]
        keys = [*candidate.summary.aggregates, *candidate.summary.datasets, *metrics]
        self.changes = {key: self._change(key) for key in keys if candidate.summary.statistic(key)}

    @property
    def notes(self) -> list[str]:
        """What was not compared, and what was lost."""
        pairing = self._pairing
        notes = [f"Not compared, {difference}: {listed(keys)}." for (_, difference), keys in pairing.mismatches.items()]
        if not self._paired:
            notes.append("The two runs have no scored sample that can be compared.")
        if pairing.lost:
            kinds = ", ".join(
                f"{count:,} {kind}" for kind, count in Counter(each.kind for each in pairing.lost).items()
            )
            notes.append(f"Lost since the baseline ({kinds}): {listed([each.id for each in pairing.lost])}.")
        return [*notes, *pairing.notes]

    def before(self, record: Record) -> Record | None:
        """The baseline's answer to the same question. A sample that has lost its score still has one to hear."""
        before = self._baseline.run.records.get(record.id)
        lost = before and before.counts and not record.counts and same_question(before, record)
        return before if lost or record.id in self._paired else None

    def moved(self) -> dict[str, list[str]]:
        """The samples that `fell`, `rose` or stayed the `same`, as the gate counts them, each by one reply's id."""
        datasets, allowed = self._candidate.summary.datasets, SCORE_DEFINITION.max_drop or 0.0
        pairs = (
            pair
            for key, each in self._pairing.pairs.items()
            if not is_silence(datasets[key].condition)
            for pair in each
        )
        found: dict[str, list[str]] = {"fell": [], "rose": [], "same": []}
        for fall in score_falls(pairs):
            found["fell" if fall.size > allowed else "rose" if fall.size < -allowed else "same"].append(fall.id)
        return found

    def why_apart(self, record: Record) -> str:
        before = self._baseline.run.records.get(record.id)
        if not before or not before.counts:
            return "the baseline has no score for it"
        if not same_question(before, record):
            return "its question or reference is not the one that the baseline answered"
        return "the baseline was measured differently"

    def _change(self, key: str) -> Change:
        behind = self._candidate.datasets_behind(key)
        if unlike := self._baseline.measured_unlike(self._candidate, key):
            return Change(f"the baseline had {'; '.join(unlike)}")
        if unpaired := [dataset for dataset in behind if not self._pairing.pairs.get(dataset)]:
            return Change(f"the runs share no scored sample of {listed(unpaired)}")
        old, new = (side.summary.statistic(key) for side in self._sides)
        if not old or not new or old.score is None or new.score is None:
            return Change("the baseline has no such figure")
        amount = new.score - old.score
        samples = counted(sum(len(self._pairing.pairs[dataset]) for dataset in behind), "shared sample")
        detail = f"{number(old.score, old.unit)} to {number(new.score, new.unit)} on {samples}"
        better = new.higher_is_better is (amount > 0)
        if not amount or not self._is_significant(key, fell=amount < 0):
            return Change(detail, old.score, amount)
        return Change(f"{detail}, unlikely to be chance", old.score, amount, "better" if better else "worse")

    def _is_significant(self, key: str, *, fell: bool) -> bool:
        """Whether the fall or the rise in this key is significant, by the gate's paired test.

        Latencies, differences and a benchmark's extra statistics are not tested.
        """
        group, metric = split_key(key, self._pairing.definitions)
        weights, definition = self._sides[1].weights(group), self._pairing.definitions[metric]
        if definition.is_latency or min(weights.values(), default=0) < 0:
            return False
        higher = definition.higher_is_better is not False
        if metric not in self._series:
            self._series[metric] = series_of(self._pairing, metric, higher_is_better=higher)
        found, sign = KeySeries(self._series[metric], weights, definition), 1 if fell == higher else -1
        return bool(found.series) and found.test(_ALPHA_EACH_WAY, sign=sign).p_value <= _ALPHA_EACH_WAY


def _only(entry: SummarisedRun, ids: set[str]) -> SummarisedRun:
    """The run with its figures computed over these samples."""
    if all(not record.counts or record.id in ids for record in entry.run.records.values()):
        return entry
    run = entry.run.only(record for record in entry.run.records.values() if record.id in ids)
    return SummarisedRun(entry.name, run, summary_of(run))
