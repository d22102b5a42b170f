"""The tables that end a run. By default they keep to about one screen, and `full` shows them all."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from rich.text import Text

from pytest_spokenbench.benchmarks import CUSTOM_DATA, shown_groups
from pytest_spokenbench.benchmarks.base import Benchmark
from pytest_spokenbench.benchmarks.tables import Grid
from pytest_spokenbench.core.formatting import listed, number, one_line, signed
from pytest_spokenbench.core.metrics import MetricDefinition, split_key
from pytest_spokenbench.core.records import STATUSES, UNDERSTOOD
from pytest_spokenbench.core.samples import Dataset
from pytest_spokenbench.report.conditions import ConditionTable, condition_tables
from pytest_spokenbench.report.findings import REASON_WIDTH, findings
from pytest_spokenbench.report.terminal import console
from pytest_spokenbench.report.terminal.console import COLUMNS, Block, line, packed, paragraph, table, width_of
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import DatasetSummary, Statistic, Summary

_MOST_ROWS = 12
"""A longer list of datasets goes into columns, and a longer second table of a benchmark is left out."""
_MOST_BENCHMARKS = 3
"""With more, each gets one row instead of its tables."""
_MOST_REASONS = 8
_FLAGS = {
    "silent": "silent",
    "no_audio": "without audio",
    "unparsed": "unparsed",
    "wrong_language": "in another language",
    "cut_by_max_tokens": "cut short (raise --model-option=max_tokens)",
    "cut_by_max_speech_tokens": "cut short (raise --model-option=max_speech_tokens)",
    "cut_by_filter": "cut short by a filter",
    "partial": "without their criteria about sound (pass --audio-judge=SPEC)",
    "estimate": "estimated",
}


def render(run: Run, summary: Summary, *, colour: bool = False, full: bool = False) -> str:
    return console.render(_blocks(run, summary, full), colour=colour)


def _blocks(run: Run, summary: Summary, full: bool) -> Iterator[Block]:
    yield paragraph(f"{summary.name}: {summary.model} {run.manifest.model.checkpoint or ''}", "bold")
    clean, groups = summary.clean(), shown_groups(run.manifest, summary.datasets)
    metrics = {name: each for name, each in summary.metrics.items() if not each.is_check}
    dataset_rows = sum(len(present) for each, present in groups.items() if each.lists_datasets)
    published = [each for each, present in groups.items() if any(dataset.source != "custom" for dataset in present)]
    shortened = not full and len(published) > _MOST_BENCHMARKS
    if shortened:
        yield from _benchmark_rows({each: groups.pop(each) for each in published}, summary)
    for each, present in groups.items():
        datasets = {dataset.key: summary.datasets[dataset.key] for dataset in present}
        if each.lists_datasets and datasets:
            brief = not full and dataset_rows > _MOST_ROWS and len(datasets) > 2
            yield from (line(), line(f"{each.title} by dataset", "bold"))
            yield from [_dataset_columns(datasets)] if brief else _dataset_tables(datasets, metrics)
            shortened |= brief
        for place, grid in enumerate(each.grids(clean)):
            if full or not place or (len(groups) == 1 and len(grid.rows) <= _MOST_ROWS):
                yield from (line(), paragraph(grid.title, "bold"), *_grid_tables(grid, clean))
            else:
                shortened = True
        if datasets:
            yield _coverage(each.title, list(datasets.values()))
    for conditions in condition_tables(summary):
        yield from (line(), line(f"{conditions.key} by condition", "bold"), _condition_table(conditions))
        if conditions.without_audio:
            yield paragraph(conditions.without_audio)
    if rows := _metric_rows(summary if full or not clean.aggregates else clean, metrics, full):
        title = f"Metrics (latency as median / 95th percentile, at concurrency {run.manifest.concurrency})"
        yield from (line(), line(title, "bold"), *_fitted(["", *map(_heading, metrics.values())], rows))
    checks = {name: each for name, each in summary.metrics.items() if each.is_check}
    if full and (rows := _metric_rows(summary, checks, full)):
        yield from (line(), line("Speech checks", "bold"), *_fitted(["", *map(_heading, checks.values())], rows))
    if full and (read := {k: v for each in run.records.values() for k, v in each.details.get(UNDERSTOOD, {}).items()}):
        yield from (line(), line("Expected values", "bold"))
        yield from (paragraph(f'"{one_line(value)}" is read as {one_line(read[value])}.') for value in sorted(read))
    yield line()
    yield from _gaps(summary)
    yield from (paragraph(each.text) for each in findings(run, summary))
    yield from _footnotes(run, summary, shortened)


def _benchmark_rows(groups: Mapping[Benchmark, Sequence[Dataset]], summary: Summary) -> Iterator[Block]:
    """Each benchmark's overall score, or its datasets' where it has none, and then what each one covered."""
    rows: list[list[str | Text]] = []
    for each, present in groups.items():
        overall = f"{each.name}/overall"
        keys = [overall] if overall in summary.aggregates else [dataset.key for dataset in present]
        mark = Text("~" if any(summary.datasets[dataset.key].flags.get("estimate") for dataset in present) else "")
        rows += [[key, mark + _cell(stat, interval=True)] for key in keys if (stat := summary.statistic(key))]
    yield from (line(), table(["", "Score and 95% CI"], rows))
    for each, present in groups.items():
        yield _coverage(each.title, [summary.datasets[dataset.key] for dataset in present])


def _footnotes(run: Run, summary: Summary, shortened: bool) -> Iterator[Block]:
    if any(stat.partial for stat in summary.aggregates.values()):
        yield line("* partial: some of its datasets are absent, or have skipped or unscored samples.")
    if any(dataset.flags.get("estimate") for dataset in summary.datasets.values()):
        yield line("~ estimate: the local judge is unsure of these. --judge=local+SPEC has another judge decide them.")
    facts = []
    for part in ("asr", "judge", "mos", "emotion"):
        if names := dict.fromkeys(d.signature[part] for d in summary.datasets.values() if part in d.signature):
            facts.append(f"{part}: {'; '.join(names)}")
    for device in dict.fromkeys(summary.devices.values()):
        facts.append(f"On {device}: {', '.join(name for name, each in summary.devices.items() if each == device)}")
    for judge, counts in run.manifest.usage.items():
        facts.append(f"{judge}: " + ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items()))
    if facts:
        yield packed(facts, "   ", "dim")
    yield from (paragraph(note, "yellow") for note in summary.notes)
    if shortened:
        yield line("Add -v for every table, or read them with `spokenbench report`.", "dim")


def _fitted(
    columns: Sequence[str], rows: Sequence[Sequence[str | Text]], styles: Sequence[str] = ()
) -> Iterator[Block]:
    """The table, cut into several with the same first column where it is too wide."""

    def part(start: int, end: int) -> Block:
        return table([columns[0], *columns[start:end]], [[row[0], *row[start:end]] for row in rows], styles=styles)

    start = 1
    while start < len(columns):
        end = next((n for n in range(len(columns), start + 1, -1) if width_of(part(start, n)) <= COLUMNS), start + 1)
        yield part(start, end)
        start = end


def _dataset_tables(datasets: Mapping[str, DatasetSummary], metrics: Mapping[str, MetricDefinition]) -> Iterator[Block]:
    """The table of datasets, with their scores and metrics.

    Latency belongs to the model rather than to a dataset, so only the table of aggregates has it.
    """
    shown = [
        name for name in metrics if not metrics[name].is_latency and any(name in d.metrics for d in datasets.values())
    ]
    rows = [
        [
            key,
            _score(dataset),
            _interval(dataset),
            f"{dataset.scored + dataset.failed}/{sum(getattr(dataset, status) for status in STATUSES)}",
            *(_value(dataset.metrics.get(name)) for name in shown),
        ]
        for key, dataset in datasets.items()
    ]
    columns = ["Dataset", "Score", "95% CI", "Counted", *(_heading(metrics[name]) for name in shown)]
    return _fitted(columns, rows, [_style(dataset) for dataset in datasets.values()])


def _dataset_columns(datasets: Mapping[str, DatasetSummary]) -> Block:
    """Each dataset's score alone, down as many columns as fit."""
    cells = [[line(key, _style(each)), line(_score(each), _style(each))] for key, each in datasets.items()]
    for count in range(4, 0, -1):
        height = -(-len(cells) // count)
        columns = [cells[start : start + height] for start in range(0, len(cells), height)]
        rows = [[text for cell in row for text in cell] for row in zip_longest(*columns, fillvalue=[line(), line()])]
        made = table([""] * len(rows[0]), rows, left=range(0, len(rows[0]), 2))
        made.show_header = False
        if width_of(made) <= COLUMNS:
            break
    return made


def _score(dataset: DatasetSummary) -> str:
    return f"~{_value(dataset)}" if dataset.flags.get("estimate") else _value(dataset)


def _style(dataset: DatasetSummary) -> str:
    return "red" if dataset.failed or dataset.unscored or dataset.unmeasured else "" if dataset.scored else "dim"


def _grid_tables(grid: Grid, summary: Summary) -> Iterator[Block]:
    """A grid as tables, with the intervals of all columns if they fit, or else of the last one."""
    shown = [(label, stats) for label, keys in grid.rows if any(stats := [*map(summary.statistic, keys)])]
    guides: list[list[str | Text]] = [[label, *(Text(f"{v:.1f} ") for v in values)] for label, values in grid.guides]
    columns, styles = ["", *grid.columns], [""] * len(shown) + ["dim"] * len(guides)
    for first in (0, len(grid.columns) - 1):
        rows: list[list[str | Text]] = [
            [label, *(_cell(stat, interval=place >= first and not guides) for place, stat in enumerate(stats))]
            for label, stats in shown
        ]
        if width_of(table(columns, rows + guides)) <= COLUMNS:
            break
    return _fitted(columns, rows + guides, styles)


def _cell(stat: Statistic | None, *, interval: bool) -> Text:
    cell = Text(_value(stat) + ("*" if getattr(stat, "partial", False) else " "))
    if interval and stat and stat.ci95:
        cell.append(f" {_interval(stat):>13}", "dim")
    return cell


def _condition_table(conditions: ConditionTable) -> Block:
    clean = conditions.clean
    rows: list[list[str | Text]] = [["clean", _cell(clean, interval=True), "", ""]] if clean else []
    for name, stat in conditions.rows.items():
        change = stat.change
        interval = f"[{change.ci95[0]:+.1f}, {change.ci95[1]:+.1f}]" if change and change.ci95 else ""
        rows.append(
            [name, _cell(stat, interval=True), signed(change.score).replace("−", "-") if change else "-", interval]
        )
    return table(["Condition", "Score", "Change from clean", "95% CI"], rows)


def _metric_rows(summary: Summary, metrics: Mapping[str, MetricDefinition], full: bool) -> list[list[str]]:
    """A row for each aggregate that has metrics, unless a narrower one has the very same values.

    If that makes many, only the overall ones.
    """
    groups = dict.fromkeys(key.rpartition("/")[0] for key in summary.aggregates if split_key(key, metrics)[1])
    rows = {key: [summary.aggregates.get(f"{key}/{name}") for name in metrics] for key in groups}
    values = {key: [stat and stat.score for stat in row] for key, row in rows.items()}
    keys = [
        key
        for key in rows
        if not any(other != key and _may_stand_for(other, key) and values[other] == values[key] for other in rows)
    ]
    if not full and len(keys) > _MOST_ROWS // 3:
        keys = [key for key in rows if key.endswith("/overall")] or keys
    return [[key, *map(_value, rows[key])] for key in keys]


def _may_stand_for(narrower: str, key: str) -> bool:
    return key == f"{CUSTOM_DATA.name}/overall" or narrower.startswith(key.removesuffix("overall"))


def _heading(metric: MetricDefinition) -> str:
    """A metric's column heading. A percentage has its sign in each cell, and a score needs no unit."""
    return metric.title if metric.unit in ("%", "points") else metric.heading


def _value(stat: Statistic | None) -> str:
    if stat is None or stat.score is None:
        return "-"
    shown = " / ".join(number(each, stat.unit) for each in (stat.score, stat.p95) if each is not None)
    return shown.replace("−", "-") + ("%" if stat.unit == "%" else "")


def _interval(stat: Statistic) -> str:
    return f"[{stat.ci95[0]:.1f}, {stat.ci95[1]:.1f}]" if stat.ci95 else ""


def _coverage(title: str, datasets: Sequence[DatasetSummary]) -> Text:
    counts = {status: sum(getattr(dataset, status) for dataset in datasets) for status in STATUSES}
    parts = [f"{count:,} {name}" for name, count in counts.items()]
    parts += [f"{n:,} {words}" for flag, words in _FLAGS.items() if (n := sum(d.flags.get(flag, 0) for d in datasets))]
    parts[0], parts[-1] = f"{title} coverage: {parts[0]}", f"{parts[-1]}."
    return packed(parts, ", ", "red" if counts["failed"] or counts["unscored"] else "")


def _gaps(summary: Summary) -> Iterator[Text]:
    """A line for each reason why samples have no score or lack a metric, with the datasets that it concerns."""
    found: dict[tuple[bool, str, str], Counter[str]] = defaultdict(Counter)
    for key, dataset in summary.datasets.items():
        found[False, "failed", ""][key] += dataset.failed
        for status in ("unscored", "skipped"):
            reason = f": {one_line(dataset.reason, REASON_WIDTH)}"
            found[status == "skipped", status, reason][key] += getattr(dataset, status)
        for name, count in dataset.unmeasured.items():
            found[False, f"without {name}, which could not be measured", ""][key] += count
    entries = [(*what, +counts) for what, counts in found.items() if counts.total()]
    entries.sort(key=lambda entry: entry[0])
    for harmless, what, reason, counts in entries[:_MOST_REASONS]:
        yield paragraph(f"{listed(list(counts), 2)}: {counts.total():,} {what}{reason}", "" if harmless else "red")
    if more := entries[_MOST_REASONS:]:
        yield paragraph(f"{sum(counts.total() for *_, counts in more):,} more samples have other reasons.")
