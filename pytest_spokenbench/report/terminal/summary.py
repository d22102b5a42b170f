"""All of a run's tables and notes, as `-v` shows them."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from rich.text import Text

from pytest_spokenbench.benchmarks import CUSTOM_DATA, shown_groups
from pytest_spokenbench.benchmarks.tables import Grid
from pytest_spokenbench.core.formatting import listed, number, one_line, signed
from pytest_spokenbench.core.metrics import MetricDefinition, split_key
from pytest_spokenbench.core.records import STATUSES, UNDERSTOOD
from pytest_spokenbench.report.conditions import ConditionTable, condition_tables
from pytest_spokenbench.report.findings import REASON_WIDTH, findings
from pytest_spokenbench.report.terminal import console
from pytest_spokenbench.report.terminal.console import COLUMNS, Block, line, packed, paragraph, table, width_of
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import DatasetSummary, Statistic, Summary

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
    "estimate": "estimated (~)",
    "in_doubt": "partly unchecked (the caller may have gone wrong)",
    "corrected": "corrected",
}


def render(run: Run, summary: Summary, *, colour: bool = False) -> str:
    return console.render(_blocks(run, summary), colour=colour)


def _blocks(run: Run, summary: Summary) -> Iterator[Block]:
    yield paragraph(f"{summary.name}: {summary.model} {run.manifest.model.checkpoint or ''}", "bold")
    clean, groups = summary.clean(), shown_groups(run.manifest, summary.datasets)
    metrics = {name: each for name, each in summary.metrics.items() if not each.is_check}
    for each, present in groups.items():
        datasets = {dataset.key: summary.datasets[dataset.key] for dataset in present}
        if each.lists_datasets and datasets:
            yield from (line(), line(f"{each.title} by dataset", "bold"))
            yield from _dataset_tables(datasets, metrics)
        for grid in each.grids(clean):
            yield from (line(), paragraph(grid.title, "bold"), *_grid_tables(grid, clean))
        if datasets:
            yield _coverage(each.title, list(datasets.values()))
    for conditions in condition_tables(summary):
        yield from (line(), line(f"{conditions.key} by condition", "bold"), _condition_table(conditions))
        if conditions.without_audio:
            yield paragraph(conditions.without_audio)
    if rows := _metric_rows(summary, metrics):
        title = f"Metrics (latency as median / 95th percentile, at concurrency {run.manifest.concurrency})"
        yield from (line(), line(title, "bold"), *_fitted(["", *map(heading, metrics.values())], rows))
    checks = {name: each for name, each in summary.metrics.items() if each.is_check}
    if rows := _metric_rows(summary, checks):
        yield from (line(), line("Speech checks", "bold"), *_fitted(["", *map(heading, checks.values())], rows))
    if read := {k: v for each in run.records.values() for k, v in each.details.get(UNDERSTOOD, {}).items()}:
        yield from (line(), line("Expected values", "bold"))
        yield from (paragraph(f'"{one_line(value)}" is read as {one_line(read[value])}.') for value in sorted(read))
    yield line()
    yield from gaps(summary)
    yield from (paragraph(each.text) for each in findings(run, summary))
    yield from flaky(summary, sys.maxsize)
    yield from _footnotes(run, summary)


def _footnotes(run: Run, summary: Summary) -> Iterator[Block]:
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
            bounds(dataset),
            f"{dataset.scored + dataset.failed}/{sum(getattr(dataset, status) for status in STATUSES)}",
            *(value(dataset.metrics.get(name)) for name in shown),
        ]
        for key, dataset in datasets.items()
    ]
    columns = ["Dataset", "Score", "95% CI", "Counted", *(heading(metrics[name]) for name in shown)]
    return _fitted(columns, rows, [_style(dataset) for dataset in datasets.values()])


def _score(dataset: DatasetSummary) -> str:
    return f"~{value(dataset)}" if dataset.flags.get("estimate") else value(dataset)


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
    cell = Text(value(stat) + ("*" if getattr(stat, "partial", False) else " "))
    if interval and stat and stat.ci95:
        cell.append(f" {bounds(stat):>13}", "dim")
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


def _metric_rows(summary: Summary, metrics: Mapping[str, MetricDefinition]) -> list[list[str]]:
    """A row for each aggregate that has metrics, unless a narrower one has the very same values."""
    groups = dict.fromkeys(key.rpartition("/")[0] for key in summary.aggregates if split_key(key, metrics)[1])
    rows = {key: [summary.aggregates.get(f"{key}/{name}") for name in metrics] for key in groups}
    values = {key: [stat and stat.score for stat in row] for key, row in rows.items()}
    keys = [
        key
        for key in rows
        if not any(other != key and _may_stand_for(other, key) and values[other] == values[key] for other in rows)
    ]
    return [[key, *map(value, rows[key])] for key in keys]


def _may_stand_for(narrower: str, key: str) -> bool:
    return key == f"{CUSTOM_DATA.name}/overall" or narrower.startswith(key.removesuffix("overall"))


def heading(metric: MetricDefinition) -> str:
    """A metric's column heading. A percentage has its sign in each cell, and a score needs no unit."""
    return metric.title if metric.unit in ("%", "points") else metric.heading


def value(stat: Statistic | None) -> str:
    if stat is None or stat.score is None:
        return "-"
    shown = " / ".join(number(each, stat.unit) for each in (stat.score, stat.p95) if each is not None)
    return shown.replace("−", "-") + ("%" if stat.unit == "%" else "")


def bounds(stat: Statistic) -> str:
    return f"[{stat.ci95[0]:.1f}, {stat.ci95[1]:.1f}]" if stat.ci95 else ""


def counts(datasets: Sequence[DatasetSummary], *, zeros: bool = True) -> list[str]:
    """How many samples have each status and each flag, such as "3 skipped"."""
    statuses = {status: sum(getattr(dataset, status) for dataset in datasets) for status in STATUSES}
    flags = {words: sum(dataset.flags.get(flag, 0) for dataset in datasets) for flag, words in _FLAGS.items()}
    return [f"{n:,} {words}" for words, n in (statuses | flags).items() if n or (zeros and words in statuses)]


def flaky(summary: Summary, most: int = 4) -> Iterator[Text]:
    """Names the samples whose verdict flips between repeats, if there are any."""
    if names := [f"{each.id} (passed {each.passed} of {each.total})" for each in summary.flaky]:
        yield packed(f"Flaky: {listed(names, most)}.".split(", "), ", ", "yellow")


def _coverage(title: str, datasets: Sequence[DatasetSummary]) -> Text:
    parts = counts(datasets)
    parts[0], parts[-1] = f"{title} coverage: {parts[0]}", f"{parts[-1]}."
    return packed(parts, ", ", "red" if any(each.failed or each.unscored for each in datasets) else "")


def gaps(summary: Summary, *, only_skipped: bool = False) -> Iterator[Text]:
    """A line for each reason why samples have no score or lack a metric, with the datasets that it concerns."""
    found: dict[tuple[bool, str, str], Counter[str]] = defaultdict(Counter)
    for key, dataset in summary.datasets.items():
        found[False, "failed", ""][key] += dataset.failed
        for status in ("unscored", "skipped"):
            reason = f": {one_line(dataset.reason, REASON_WIDTH)}"
            found[status == "skipped", status, reason][key] += getattr(dataset, status)
        for name, count in dataset.unmeasured.items():
            found[False, f"without {name}, which could not be measured", ""][key] += count
    entries = [(*what, +sizes) for what, sizes in found.items() if sizes.total() and (what[0] or not only_skipped)]
    entries.sort(key=lambda entry: entry[0])
    for harmless, what, reason, sizes in entries[:_MOST_REASONS]:
        yield paragraph(f"{listed(list(sizes), 2)}: {sizes.total():,} {what}{reason}", "" if harmless else "red")
    if more := entries[_MOST_REASONS:]:
        yield paragraph(f"{sum(sizes.total() for *_, sizes in more):,} more samples have other reasons.")
