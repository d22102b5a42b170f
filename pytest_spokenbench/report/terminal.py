"""The tables that end a run."""

from collections.abc import Iterator, Mapping, Sequence

from rich.text import Text

from pytest_spokenbench.benchmarks import CUSTOM_DATA, shown_groups
from pytest_spokenbench.benchmarks.tables import Grid
from pytest_spokenbench.core.formatting import number, one_line
from pytest_spokenbench.core.metrics import MetricDefinition, split_key
from pytest_spokenbench.core.records import STATUSES
from pytest_spokenbench.report import console
from pytest_spokenbench.report.console import Block, line, table
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import DatasetSummary, Statistic, Summary

_REASON_WIDTH = 110
_FLAGS = {
    "silent": "silent",
    "no_audio": "without audio",
    "unparsed": "unparsed",
    "wrong_language": "in another language",
    "estimate": "estimated",
}


def render(run: Run, summary: Summary, *, colour: bool = False) -> str:
    return console.render(_blocks(run, summary), colour=colour)


def _blocks(run: Run, summary: Summary) -> Iterator[Block]:
    yield from (line(f"{summary.name}: {summary.model} {run.manifest.model.checkpoint or ''}", "bold"), line())
    for each, present in shown_groups(run.manifest, summary.datasets).items():
        datasets = {dataset.key: summary.datasets[dataset.key] for dataset in present}
        if each.lists_datasets and datasets:
            yield from (line(f"{each.title} by dataset", "bold"), _dataset_table(datasets, summary.metrics), line())
        for grid in each.grids(summary):
            yield from (line(grid.title, "bold"), _grid_table(grid, summary), line())
        if datasets:
            yield from _coverage(each.title, list(datasets.values()), with_reasons=not each.lists_datasets)
    if rows := _metric_rows(summary):
        title = f"Metrics (latency as median / 95th percentile, at concurrency {run.manifest.concurrency})"
        yield from (line(title, "bold"), table(["", *map(_heading, summary.metrics.values())], rows), line())
    if any(stat.partial for stat in summary.aggregates.values()):
        yield line("* partial: some of its datasets are absent, or have skipped or unscored samples.")
    if any(dataset.flags.get("estimate") for dataset in summary.datasets.values()):
        yield line("~ estimate: the local judge is unsure of these. --judge=local+SPEC has another judge decide them.")
    for part in ("asr", "judge", "mos", "emotion"):
        if names := dict.fromkeys(d.signature[part] for d in summary.datasets.values() if part in d.signature):
            yield line(f"{part}: {'; '.join(names)}")
    for device in dict.fromkeys(summary.devices.values()):
        yield line(f"On {device}: {', '.join(name for name, each in summary.devices.items() if each == device)}")
    for judge, counts in run.manifest.usage.items():
        yield line(f"{judge}: " + ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items()))
    yield from (line(note, "yellow") for note in summary.notes)


def _dataset_table(datasets: Mapping[str, DatasetSummary], metrics: Mapping[str, MetricDefinition]) -> Block:
    """Latency belongs to the model rather than to a dataset, so only the table of aggregates has it."""
    shown = [
        name for name in metrics if not metrics[name].is_latency and any(name in d.metrics for d in datasets.values())
    ]
    rows: list[list[str | Text]] = [
        [
            key,
            "~" * bool(dataset.flags.get("estimate")) + _value(dataset),
            _interval(dataset),
            f"{dataset.scored + dataset.failed}/{sum(getattr(dataset, status) for status in STATUSES)}",
            *(_value(dataset.metrics.get(name)) for name in shown),
            line(_remark(dataset), "red" if dataset.failed or dataset.unscored or dataset.unmeasured else ""),
        ]
        for key, dataset in datasets.items()
    ]
    columns = ["Dataset", "Score", "95% CI", "Counted", *(_heading(metrics[name]) for name in shown), ""]
    styles = ("" if each.scored or each.failed or each.unscored else "dim" for each in datasets.values())
    return table(columns, rows, left=(0, len(columns) - 1), styles=styles)


def _remark(dataset: DatasetSummary) -> str:
    counts = {"failed": dataset.failed, "unscored": dataset.unscored, "skipped": dataset.skipped}
    counts |= {words: dataset.flags.get(flag, 0) for flag, words in _FLAGS.items()}
    counts |= {f"without {name}, which gave out": count for name, count in dataset.unmeasured.items()}
    remark = ", ".join(f"{count} {words}" for words, count in counts.items() if count)
    return f"{remark}: {one_line(dataset.reason, _REASON_WIDTH)}" if dataset.reason else remark


def _coverage(title: str, datasets: Sequence[DatasetSummary], *, with_reasons: bool) -> Iterator[Text]:
    counts = {status: sum(getattr(dataset, status) for dataset in datasets) for status in STATUSES}
    parts = [f"{count:,} {name}" for name, count in counts.items()]
    parts += [f"{n:,} {words}" for flag, words in _FLAGS.items() if (n := sum(d.flags.get(flag, 0) for d in datasets))]
    yield line(f"{title} coverage: {', '.join(parts)}.", "red" if counts["failed"] or counts["unscored"] else "")
    reasons = dict.fromkeys(one_line(each.reason, _REASON_WIDTH) for each in datasets if each.reason and with_reasons)
    yield from (Text(f"  {reason}") for reason in list(reasons)[:5])
    yield line()


def _grid_table(grid: Grid, summary: Summary) -> Block:
    rows: list[list[str | Text]] = [
        [label, *(_cell(summary.statistic(key), interval=len(keys) <= 4) for key in keys)]
        for label, keys in grid.rows
        if any(map(summary.statistic, keys))
    ]
    guides: list[list[str | Text]] = [[label, *(Text(f"{v:.1f} ") for v in values)] for label, values in grid.guides]
    return table(["", *grid.columns], rows + guides, styles=[""] * len(rows) + ["dim"] * len(guides))


def _cell(stat: Statistic | None, *, interval: bool) -> Text:
    cell = Text(_value(stat) + ("*" if getattr(stat, "partial", False) else " "))
    if interval and stat and stat.ci95:
        cell.append(f" {_interval(stat):>14}", "dim")
    return cell


def _metric_rows(summary: Summary) -> list[list[str]]:
    """A row for each aggregate that has metrics, unless a narrower one has the very same values."""
    groups = dict.fromkeys(key.rpartition("/")[0] for key in summary.aggregates if split_key(key, summary.metrics)[1])
    rows = {key: [summary.aggregates.get(f"{key}/{name}") for name in summary.metrics] for key in groups}
    values = {key: [stat and stat.score for stat in row] for key, row in rows.items()}
    return [
        [key, *map(_value, row)]
        for key, row in rows.items()
        if not any(other != key and _may_stand_for(other, key) and values[other] == values[key] for other in rows)
    ]


def _may_stand_for(narrower: str, key: str) -> bool:
    return key == f"{CUSTOM_DATA.name}/overall" or narrower.startswith(key.removesuffix("overall"))


def _heading(metric: MetricDefinition) -> str:
    """A percentage has its sign in each cell."""
    return metric.title if metric.unit == "%" else metric.heading


def _value(stat: Statistic | None) -> str:
    if stat is None or stat.score is None:
        return "-"
    shown = " / ".join(number(each, stat.unit) for each in (stat.score, stat.p95) if each is not None)
    return shown.replace("−", "-") + "%" * (stat.unit == "%")


def _interval(stat: Statistic) -> str:
    return f"[{stat.ci95[0]:.1f}, {stat.ci95[1]:.1f}]" if stat.ci95 else ""
