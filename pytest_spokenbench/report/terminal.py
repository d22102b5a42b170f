"""The tables that end a run."""

import io
from collections.abc import Iterator, Mapping, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from pytest_spokenbench.benchmarks import benchmarks_of
from pytest_spokenbench.benchmarks.tables import Grid
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.metrics import METRICS
from pytest_spokenbench.runs.folder import NEVER_RAN, Run
from pytest_spokenbench.runs.summary import DatasetSummary, Statistic, Summary

_DASH = "-"
_WIDTH = 240
"""Wide enough that nothing wraps: a row cut in two is worse than a long one."""
_REASON_WIDTH = 110
_FLAGS = {"silent": "silent", "no_audio": "without audio", "unparsed": "unparsed"}


def render(run: Run, summary: Summary, *, colour: bool = False) -> str:
    output = io.StringIO()
    console = Console(file=output, width=_WIDTH, force_terminal=colour, color_system="standard" if colour else None)
    for block in _blocks(run, summary):
        console.print(block, highlight=False, soft_wrap=isinstance(block, Text))
    return "".join(line.rstrip() + "\n" for line in output.getvalue().splitlines())


def _blocks(run: Run, summary: Summary) -> Iterator[Table | Text]:
    yield Text(one_line(f"{summary.name}: {summary.model} {run.manifest.model.checkpoint or ''}") + "\n", "bold")
    for each in benchmarks_of(summary.datasets):
        datasets = {key: figure for key, figure in summary.datasets.items() if key.startswith(f"{each.name}/")}
        if each.lists_datasets:
            yield from _titled(f"{each.title} by dataset", _datasets(datasets))
        for grid in each.grids(summary):
            yield from _titled(grid.title, _grid(grid, summary))
        yield from _coverage(each.title, datasets, with_reasons=not each.lists_datasets)
    if table := _measures(summary):
        title = f"Speech and latency (median / 95th percentile, at concurrency {run.manifest.concurrency})"
        yield from _titled(title, table)
    if any(figure.partial for figure in summary.aggregates.values()):
        yield Text("* partial: some of its datasets are absent, or have skipped or unscored samples.")
    if any(figure.flags.get("estimate") for figure in summary.datasets.values()):
        yield Text("~ estimate: the local judge can only approximate this. Use --judge=anthropic for a real verdict.")
    for line in (*_measured_with(summary), *_usage(run.manifest.usage)):
        yield Text(one_line(line, 2000))
    for note in summary.notes:
        yield Text(one_line(note, 2000), "yellow")


def _titled(title: str, table: Table) -> Iterator[Table | Text]:
    yield from (Text(title, "bold"), table, Text())


def _table(first: str, columns: Sequence[str]) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 0, 0, 2), header_style="dim")
    table.add_column(Text(first))
    for column in columns:
        table.add_column(Text(column), justify="right")
    return table


def _datasets(datasets: Mapping[str, DatasetSummary]) -> Table:
    shown = [name for name in ("mos", "error_rate") if any(name in figure.metrics for figure in datasets.values())]
    table = _table("Dataset", ["Score", "95% CI", "Counted", *(METRICS[name].title for name in shown)])
    table.add_column("")
    for key, figure in datasets.items():
        counted = figure.scored + figure.failed
        cells = [
            one_line(key),
            "~" * bool(figure.flags.get("estimate")) + _number(figure),
            _interval(figure),
            f"{counted}/{counted + figure.unscored + figure.skipped}",
            *(_number(figure.metrics.get(name)) for name in shown),
        ]
        remark = Text(_remark(figure), "red" if figure.failed or figure.unscored else "")
        table.add_row(*map(Text, cells), remark, style="dim" if not counted and not figure.unscored else "")
    return table


def _remark(figure: DatasetSummary) -> str:
    counts = {"failed": figure.failed, "unscored": figure.unscored, "skipped": figure.skipped}
    counts |= {words: figure.flags.get(flag, 0) for flag, words in _FLAGS.items()}
    remark = ", ".join(f"{count} {words}" for words, count in counts.items() if count)
    return f"{remark}: {one_line(figure.reason, _REASON_WIDTH)}" if figure.reason not in ("", NEVER_RAN) else remark


def _coverage(title: str, datasets: Mapping[str, DatasetSummary], *, with_reasons: bool) -> Iterator[Text]:
    figures = datasets.values()
    counts = {name: sum(getattr(f, name) for f in figures) for name in ("scored", "failed", "unscored", "skipped")}
    parts = [f"{count:,} {name}" for name, count in counts.items()]
    parts += [f"{n:,} {words}" for flag, words in _FLAGS.items() if (n := sum(f.flags.get(flag, 0) for f in figures))]
    yield Text(f"{title} coverage: {', '.join(parts)}.", "red" if counts["failed"] or counts["unscored"] else "")
    if with_reasons:
        for reason in list(
            dict.fromkeys(one_line(figure.reason, _REASON_WIDTH) for figure in figures if figure.reason)
        )[:5]:
            yield Text(f"  {reason}")
    yield Text()


def _grid(grid: Grid, summary: Summary) -> Table:
    table = _table("", grid.columns)
    for label, keys in grid.rows:
        figures = [summary.aggregates.get(key) or summary.datasets.get(key) for key in keys]
        if any(figure and figure.score is not None for figure in figures):
            table.add_row(Text(one_line(label)), *(_cell(figure, interval=len(keys) <= 4) for figure in figures))
    for label, values in grid.guides:
        table.add_row(Text(label), *(Text(f"{value:.1f} ") for value in values), style="dim")
    return table


def _cell(figure: Statistic | None, *, interval: bool) -> Text:
    cell = Text(_number(figure) + ("*" if getattr(figure, "partial", False) else " "))
    if interval and figure and figure.ci95:
        cell.append(f" {_interval(figure):>14}", "dim")
    return cell


def _measures(summary: Summary) -> Table | None:
    figures = summary.aggregates
    names = [name for name in METRICS if any(key.endswith(f"/{name}") for key in figures)]
    table = _table("", [f"{METRICS[name].title}{' (s)' * (METRICS[name].unit == 's')}" for name in names])
    rows = {key: [figures.get(f"{key}/{name}") for name in names] for key in figures}
    for key, row in rows.items():
        # A group with the very figures of a narrower one holds nothing else.
        narrower = (other for other in rows if other.startswith(key.removesuffix("overall")) and other != key)
        if any(row) and not any(_scores(rows[other]) == _scores(row) for other in narrower):
            table.add_row(Text(key), *(Text(_number(figure)) for figure in row))
    return table if table.row_count else None


def _scores(row: Sequence[Statistic | None]) -> list[float | None]:
    return [None if figure is None else figure.score for figure in row]


def _measured_with(summary: Summary) -> Iterator[str]:
    for part in ("asr", "judge", "mos", "emotion"):
        if names := dict.fromkeys(f.signature[part] for f in summary.datasets.values() if part in f.signature):
            yield f"{part}: {'; '.join(names)}"


def _usage(usage: Mapping[str, Mapping[str, int]]) -> Iterator[str]:
    for judge, counts in usage.items():
        yield f"{judge}: " + ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())


def _number(figure: Statistic | None) -> str:
    if figure is None or figure.score is None:
        return _DASH
    if figure.p95 is not None:
        return f"{figure.score:.2f} / {figure.p95:.2f}"
    return f"{figure.score:.2f}" if figure.unit == "MOS" else f"{figure.score:.1f}" + "%" * (figure.unit == "%")


def _interval(figure: Statistic) -> str:
    return f"[{figure.ci95[0]:.1f}, {figure.ci95[1]:.1f}]" if figure.ci95 else ""
