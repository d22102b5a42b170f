"""The one table of a plain run: its widest scores, and narrower ones where there is room."""

from collections.abc import Container, Iterator, Mapping, Sequence

from rich.text import Text

from pytest_spokenbench.benchmarks import aggregates_over
from pytest_spokenbench.benchmarks.suite.case_statistics import TAG, is_pass_all
from pytest_spokenbench.core.formatting import signed
from pytest_spokenbench.core.metrics import BUILT_IN_METRICS, SCORE, TEXT_SCORE
from pytest_spokenbench.core.records import Aggregate
from pytest_spokenbench.gate.result import GateResult
from pytest_spokenbench.report.terminal.console import COLUMNS, Block, table, width_of
from pytest_spokenbench.report.terminal.summary import bounds, heading, value
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import Summary, counted_datasets

_MOST_ROWS = 7
"""Rows beyond the widest are added only up to this number."""
_Figure = frozenset[tuple[str, float]]
"""A mean as its datasets with their weights. Two keys with the same figure are the same number."""


def score_tables(run: Run, summary: Summary, result: GateResult | None) -> list[list[Block]]:
    """The table in ever longer forms."""
    means = _means(run)
    figures = {each.key: frozenset((key, round(weight, 12)) for key, weight in each.weights.items()) for each in means}
    places = {key: place for place, key in enumerate(summary.datasets)}
    changes = {
        figures[check.name]: check.drop.after - check.drop.before
        for check in (result.checks if result else ())
        if check.drop and check.drop.metric == SCORE and check.name in figures
    }
    change_of = {key: changes[each] for key, each in figures.items() if each in changes}
    passes = list(filter(is_pass_all, summary.aggregates))
    forms: list[list[Block]] = []
    keys: list[str] = []
    for level in _levels(figures, {figures[each.key] for each in means if each.has_metrics}):
        keys = sorted(
            [*keys, *level], key=lambda key: (min(places[each] for each, _ in figures[key]), -len(figures[key]))
        )
        if forms and len(keys) > _MOST_ROWS:
            return forms
        forms.append([_table([*keys, *passes], figures, summary, change_of)])
    tags = [key for key in summary.aggregates if key.startswith(TAG)]
    if forms and len(keys) + len(tags) <= _MOST_ROWS:
        forms.append([_table([*keys, *passes, *tags], figures, summary, change_of)])
    return forms or [[]]


def _means(run: Run) -> list[Aggregate]:
    """Each dataset and each mean of datasets, with the narrowest first."""
    counted = counted_datasets(run)
    means = [each for each in aggregates_over(run.manifest, counted) if each.is_mean]
    return sorted([*(Aggregate.mean(key, [key], [key]) for key in counted), *means], key=lambda each: len(each.members))


def _levels(figures: Mapping[str, _Figure], main: Container[_Figure]) -> Iterator[list[str]]:
    """The keys that no other includes, then the widest of the rest, and so on, with the `main` figures first.

    A figure is given once, under its narrowest key.
    """
    narrowest = {figure: key for key, figure in reversed([*figures.items()])}
    left = {key: {dataset for dataset, _ in figure} for figure, key in narrowest.items()}
    among = list(left)
    while left:
        level = [key for key in among if not any(left[key] < left[other] for other in among)]
        yield level
        left = {key: datasets for key, datasets in left.items() if key not in level}
        among = [key for key in left if figures[key] in main] or list(left)


def _table(
    keys: Sequence[str], figures: Mapping[str, _Figure], summary: Summary, changes: Mapping[str, float]
) -> Block:
    """The keys' scores, with as many metrics as fit. A user's own metrics come first."""
    stats = [summary.statistic(key) for key in keys]
    from_clean = [getattr(stat, "change", None) for stat in stats]
    columns: dict[str, Sequence[str | Text]] = {
        "": keys,
        "Score (* partial)" if any(getattr(stat, "partial", False) for stat in stats) else "Score": [
            "~" * any(summary.datasets[each].flags.get("estimate") for each, _ in figures.get(key, ()))
            + value(stat)
            + ("*" if getattr(stat, "partial", False) else "")
            for key, stat in zip(keys, stats, strict=True)
        ],
        "95% CI": [bounds(stat) if stat else "" for stat in stats],
        "From baseline": [signed(changes[key]) if key in changes else "" for key in keys],
        "From clean": [signed(each.score) if each else "" for each in from_clean],
    }

    def build(shown: Mapping[str, Sequence[str | Text]]) -> Block:
        filled = {title: cells for title, cells in shown.items() if any(cells)}
        return table(list(filled), zip(*filled.values(), strict=True))

    own = [
        name for name, each in summary.metrics.items() if not (each.is_check or name in (*BUILT_IN_METRICS, TEXT_SCORE))
    ]
    latency = "first_audio" if "first_audio" in summary.metrics else "total_time"
    for name in (*own, "mos", latency, "error_rate", TEXT_SCORE):
        if metric := summary.metrics.get(name):
            title = f"{metric.title} p50 / p95 ({metric.unit})" if metric.is_latency else heading(metric)
            cells = [value(stat) if (stat := summary.statistic(f"{key}/{name}")) else "" for key in keys]
            if width_of(build(columns | {title: cells})) <= COLUMNS:
                columns.setdefault(title, cells)
    return build(columns)
