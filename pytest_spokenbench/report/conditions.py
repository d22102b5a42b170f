"""A run's scores under its conditions, as rows and as curves over levels."""

from collections import defaultdict
from dataclasses import dataclass

from pytest_spokenbench.benchmarks.suite.case_statistics import is_pass_all
from pytest_spokenbench.core.samples import CUSTOM, SILENCE, benchmark_of, under
from pytest_spokenbench.report.charts import Mark
from pytest_spokenbench.runs.summary import AggregateStatistic, DatasetSummary, Summary


@dataclass(frozen=True)
class ConditionTable:
    """One overall score or `pass_all`, clean and under each condition."""

    key: str
    clean: AggregateStatistic | None
    rows: dict[str, AggregateStatistic]
    """By condition."""
    datasets: dict[str, dict[str, DatasetSummary]]
    """The datasets behind it, by their clean key and condition."""

    @property
    def keys(self) -> list[str]:
        """Of all its figures."""
        return [self.key, *(under(key, name) for key in (self.key, *self.datasets) for name in self.rows)]

    @property
    def without_audio(self) -> str:
        """Says how much of the score survives under `silence`, beside chance. Empty if that was not run."""
        if not (silent := self.rows.get(SILENCE)) or silent.score is None:
            return ""
        found = f"With no audio, {self.key} is {silent.score:.1f}"
        chance = "" if silent.chance is None else f" Chance is {silent.chance:.1f}."
        if not silent.change:
            return f"{found}.{chance} Add clean to --conditions to see how much of the score that is."
        # The clean score of the same samples, since those with no audio to take away are skipped.
        heard = silent.score - silent.change.score
        if round(heard, 1) <= 0:
            return f"{found}, and with audio the same samples score 0.{chance}"
        return f"{found}, so {silent.score / heard:.0%} of the same samples' {heard:.1f} survives.{chance}"

    def curves(self) -> list["Curve"]:
        """One for each kind of condition that was run at two levels or more."""
        from pytest_spokenbench.audio.conditions import curve_of

        found = {name: point for name in self.rows if (point := curve_of(name))}
        families: dict[str, list[str]] = defaultdict(list)
        for name in sorted(found, key=lambda name: found[name].level * (-1 if found[name].harder == "lower" else 1)):
            families[found[name].family].append(name)
        clean, curves = [("clean", self.clean)] if self.clean else [], []
        for family, names in families.items():
            if len(names) > 1:
                points = [*clean, *((f"{found[name].level:g}", self.rows[name]) for name in names)]
                curves.append(Curve(family, found[names[0]].unit, [Mark(n, *each) for n, each in enumerate(points)]))
        return curves


@dataclass(frozen=True)
class Curve:
    family: str
    """Such as `babble:*+phone`."""
    unit: str
    marks: list[Mark]
    """The clean score if there is one, and then each level's, from the easiest to the hardest."""


def condition_tables(summary: Summary) -> list[ConditionTable]:
    """A table for each benchmark. The user's own data gets one unless a benchmark's has the very same scores.

    So does each suite's `pass_all`.
    """
    rows: dict[str, dict[str, AggregateStatistic]] = defaultdict(dict)
    for key, stat in summary.aggregates.items():
        clean = key.removesuffix(f"@{stat.condition}")
        if stat.condition and (clean == f"{benchmark_of(key)}/overall" or is_pass_all(clean)):
            rows[clean][stat.condition] = stat
    scores = {key: [stat.score for stat in found.values()] for key, found in rows.items() if not is_pass_all(key)}
    if list(scores.values()).count(scores.get(f"{CUSTOM}/overall", [])) > 1:
        del rows[f"{CUSTOM}/overall"]
    return [
        ConditionTable(key, summary.aggregates.get(key), found, {} if is_pass_all(key) else _behind(key, summary))
        for key, found in rows.items()
    ]


def _behind(overall: str, summary: Summary) -> dict[str, dict[str, DatasetSummary]]:
    found: dict[str, dict[str, DatasetSummary]] = defaultdict(dict)
    for key, dataset in summary.datasets.items():
        if dataset.condition and benchmark_of(overall) in (benchmark_of(key), dataset.source):
            found[key.removesuffix(f"@{dataset.condition}")][dataset.condition] = dataset
    return dict(found)
