"""Arranges a run's figures for the HTML views, one section for each benchmark."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from pytest_spokenbench.benchmarks import CUSTOM_DATA, shown_groups
from pytest_spokenbench.benchmarks.base import Benchmark
from pytest_spokenbench.benchmarks.custom import is_custom
from pytest_spokenbench.benchmarks.tables import Grid, Radar
from pytest_spokenbench.core.formatting import number
from pytest_spokenbench.core.metrics import SCORE_UNIT, MetricDefinition
from pytest_spokenbench.core.records import CORRECTED
from pytest_spokenbench.report.charts import Scale
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import DatasetSummary, Statistic, Summary

CORRECTED_SCORES = "corrected scores"
_FEWEST_AXES = 3
_HEAT_STEP = 5
_LEAST_HEAT_SPAN = 10
"""In points. A narrower scale would paint small differences as large ones."""


@dataclass(frozen=True)
class Section:
    """All that a page shows of one benchmark."""

    benchmark: Benchmark
    stats: dict[str, Statistic]
    """Its aggregates and datasets, by key."""
    datasets: dict[str, DatasetSummary]
    """Those behind its scores."""
    listed: dict[str, DatasetSummary]
    """Those in its table of datasets. Each dataset is listed in one section."""
    headlines: list[tuple[str, str]]
    """The label and key of the overall score and of the metrics beside it."""
    grids: list[Grid]
    radars: list[Radar]
    metrics: dict[str, MetricDefinition]
    """The metrics that any of its datasets has, other than the speech checks."""
    checks: dict[str, MetricDefinition]
    labels: list[str]
    """What its scores are, where that is not a benchmark result."""

    def score(self, key: str) -> float | None:
        return self.stats[key].score if key in self.stats else None

    def heat_scale(self, grid: Grid) -> Scale:
        """From the grid's weakest cell to its strongest."""
        scores = [score for _, keys in grid.rows for key in keys if (score := self.score(key)) is not None] or [0, 100]
        high = max(_HEAT_STEP * math.ceil(max(scores) / _HEAT_STEP), _LEAST_HEAT_SPAN)
        return Scale(min(_HEAT_STEP * math.floor(min(scores) / _HEAT_STEP), high - _LEAST_HEAT_SPAN), high)

    def total(self, count: str) -> int:
        """One of the datasets' counts, such as `failed`, over all of them."""
        return sum(getattr(stat, count) for stat in self.datasets.values())


def sections(run: Run, summary: Summary) -> list[Section]:
    summary = summary.clean()
    custom = [key for key in summary.datasets if is_custom(run.manifest.datasets[key].dataset)]
    groups = {each: [d.key for d in found] for each, found in shown_groups(run.manifest, summary.datasets).items()}
    shown = [_section(each, summary, custom if each is CUSTOM_DATA else keys, keys) for each, keys in groups.items()]
    return [section for section in shown if not any(_repeats(section, other) for other in shown)]


def as_shown(metrics: Mapping[str, MetricDefinition]) -> dict[str, MetricDefinition]:
    """The definitions for a page, on which a score's reason may give another error rate: that against the reference."""
    return {
        name: replace(each, title=f"{each.title} vs own text") if name == "error_rate" else each
        for name, each in metrics.items()
    }


def with_unit(value: float, definition: MetricDefinition, least_decimals: int = 0) -> str:
    """Such as "12.5%" or "0.80 s". Points, and a unit that is the metric's title, go without saying."""
    unit = "" if definition.unit in (SCORE_UNIT, definition.title) else definition.unit
    return f"{number(value, definition.unit, least_decimals=least_decimals)} {unit}".replace(" %", "%").rstrip()


def labels_of(stat: DatasetSummary) -> list[str]:
    """What keeps a dataset's score out of a ranking with published figures."""
    labels = {"starter": ["starter set"], "custom": ["custom data"], "official": []}[stat.source]
    if edition := stat.signature.get("edition"):
        labels.append(f"{edition} edition")
    if stat.is_locally_judged:
        labels.append("local judge")
    return [*labels, CORRECTED_SCORES] if CORRECTED in stat.flags else labels


def _repeats(section: Section, other: Section) -> bool:
    """Whether the section on the user's own data has nothing but the figures of a benchmark's, such as the suites'."""
    if section.benchmark is not CUSTOM_DATA or section is other or section.datasets.keys() != other.datasets.keys():
        return False
    ours, theirs = (number(each.score(f"{each.benchmark.name}/overall")) for each in (section, other))
    return not section.listed and ours == theirs


def _section(benchmark: Benchmark, summary: Summary, keys: list[str], listed: list[str]) -> Section:
    prefix, overall = f"{benchmark.name}/", f"{benchmark.name}/overall"
    datasets = {key: summary.datasets[key] for key in keys}
    stats: dict[str, Statistic] = {key: stat for key, stat in summary.aggregates.items() if key.startswith(prefix)}
    stats |= datasets
    grids = [grid for grid in benchmark.grids(summary) if grid.rows]
    stats |= {key: found for grid in grids for _, row in grid.rows for key in row if (found := summary.statistic(key))}
    scored = {key for key, stat in stats.items() if stat.score is not None}
    measured = {name for dataset in datasets.values() for name in dataset.metrics}
    metrics = {name: each for name, each in as_shown(summary.metrics).items() if name in measured}
    checks = {name: metrics.pop(name) for name, each in list(metrics.items()) if each.is_check}
    headlines = [("Overall", overall), *((each.heading, f"{overall}/{name}") for name, each in metrics.items())]
    return Section(
        benchmark,
        stats,
        datasets,
        listed={key: datasets[key] for key in listed},
        headlines=[(label, key) for label, key in headlines if key in scored],
        grids=grids,
        radars=[each for each in benchmark.radars(summary) if sum(k in scored for _, k in each.axes) >= _FEWEST_AXES],
        metrics=metrics,
        checks={name: each for name, each in checks.items() if f"{overall}/{name}" in scored},
        labels=list(dict.fromkeys(label for key in datasets if key in scored for label in labels_of(datasets[key]))),
    )
