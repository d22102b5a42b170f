"""Arranges a run's figures for the HTML views, one section for each benchmark."""

from dataclasses import dataclass

from pytest_spokenbench.benchmarks import benchmarks_of, is_locally_judged
from pytest_spokenbench.benchmarks.base import Benchmark
from pytest_spokenbench.benchmarks.tables import Grid, Radar
from pytest_spokenbench.core.metrics import METRICS
from pytest_spokenbench.report.numbers import heading
from pytest_spokenbench.runs.summary import DatasetSummary, Statistic, Summary

_FEWEST_AXES = 3


@dataclass(frozen=True)
class Section:
    benchmark: Benchmark
    figures: dict[str, Statistic]
    """Its aggregates and datasets, by key."""
    datasets: dict[str, DatasetSummary]
    headlines: list[tuple[str, str]]
    """The label and key of the overall score and of the measures beside it."""
    grids: list[Grid]
    radars: list[Radar]
    metrics: list[str]
    """The measures that any of its datasets has."""
    labels: list[str]
    """What its scores are, where that is not a benchmark result."""

    def score(self, key: str) -> float | None:
        return self.figures[key].score if key in self.figures else None

    def total(self, count: str) -> int:
        """One of the datasets' counts, such as `failed`, over all of them."""
        return sum(getattr(figure, count) for figure in self.datasets.values())


def sections(summary: Summary) -> list[Section]:
    return [_section(benchmark, summary) for benchmark in benchmarks_of(summary.datasets)]


def labels_of(figure: DatasetSummary) -> list[str]:
    """What keeps a dataset's score out of a ranking with published figures."""
    labels = {"starter": ["starter set"], "custom": ["custom data"], "official": []}[figure.source]
    if edition := figure.signature.get("edition"):
        labels.append(f"{edition} edition")
    return [*labels, "local judge"] if is_locally_judged(figure) else labels


def _section(benchmark: Benchmark, summary: Summary) -> Section:
    prefix, overall = f"{benchmark.name}/", f"{benchmark.name}/overall"
    datasets = {key: figure for key, figure in summary.datasets.items() if key.startswith(prefix)}
    figures: dict[str, Statistic] = {
        key: figure for key, figure in summary.aggregates.items() if key.startswith(prefix)
    }
    figures |= datasets
    scored = {key for key, figure in figures.items() if figure.score is not None}
    headlines = [("Overall", overall), *((heading(name), f"{overall}/{name}") for name in METRICS)]
    return Section(
        benchmark,
        figures,
        datasets,
        headlines=[(label, key) for label, key in headlines if key in scored],
        grids=[grid for grid in benchmark.grids(summary) if grid.rows],
        radars=[each for each in benchmark.radars(summary) if sum(k in scored for _, k in each.axes) >= _FEWEST_AXES],
        metrics=[name for name in METRICS if any(name in figure.metrics for figure in datasets.values())],
        labels=list(dict.fromkeys(label for key in datasets if key in scored for label in labels_of(datasets[key]))),
    )
