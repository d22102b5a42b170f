"""The last run beside earlier ones: its changes from the baseline, and the trend of its main figures."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.core.formatting import counted, listed, number
from pytest_spokenbench.core.metrics import split_key
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.gate.pairing import pair_up
from pytest_spokenbench.gate.series import KeySeries, Series, series_of
from pytest_spokenbench.report.charts import Mark, Scale
from pytest_spokenbench.report.entry import SummarisedRun
from pytest_spokenbench.report.overview import Section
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


@dataclass(frozen=True)
class Trend:
    """A figure across checkpoints. Its line joins only runs that were measured alike, on the same samples."""

    key: str
    title: str
    marks: list[Mark]
    scale: Scale

    @property
    def is_headline(self) -> bool:
        """Whether it is a headline figure. The others have no title but their key."""
        return self.title != self.key


def trends(entries: Sequence[SummarisedRun], shown: Sequence[Section]) -> tuple[list[Trend], list[str]]:
    """The charts, and a sentence for each run that is missing from one or stands off its line."""
    last = entries[-1]
    charts = []
    notes: dict[str, None] = {}
    for key, title in (pair for section in shown for pair in _main_keys(section, named=len(shown) > 1)):
        marks = []
        for place, entry in enumerate(entries):
            if not (stat := entry.summary.statistic(key)):
                continue
            if unlike := entry.measured_unlike(last, key):
                notes[f"{entry.name} is left out where it was measured differently: {'; '.join(unlike)}."] = None
                continue
            marks.append(Mark(place, entry.name, stat, entry.same_samples(last, key)))
            if not marks[-1].joined:
                notes[f"{entry.name} is a hollow point, off the line, where it counts other samples."] = None
        if len(marks) > 1:
            values = [value for mark in marks for value in (mark.stat.score or 0, *(mark.stat.ci95 or ()))]
            charts.append(Trend(key, title, marks, Scale.covering(values)))
    return charts, list(notes)


def _main_keys(section: Section, *, named: bool) -> list[tuple[str, str]]:
    """The headlines, and the aggregates one level under the benchmark."""
    prefix = f"{section.benchmark.title}: " if named else ""
    wide = [key for key in section.stats if key.count("/") == 1 and key not in section.datasets]
    headlines = {key: prefix + label for label, key in section.headlines}
    return [*headlines.items(), *((key, key) for key in wide if key not in headlines)]
