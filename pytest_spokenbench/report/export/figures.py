"""The report's charts as SVG and PDF files, for a paper. Only this module needs Matplotlib."""

import io
import math
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pytest_spokenbench.benchmarks.tables import Grid, Radar
from pytest_spokenbench.core.formatting import number, one_line
from pytest_spokenbench.core.samples import benchmark_of
from pytest_spokenbench.report.charts import Mark
from pytest_spokenbench.report.comparison import Change
from pytest_spokenbench.report.conditions import ConditionTable, Curve
from pytest_spokenbench.report.overview import Section, labels_of
from pytest_spokenbench.report.trends import Trend
from pytest_spokenbench.runs.summary import Statistic

_COLUMN_INCHES = 3.4
_NOW, _BEFORE, _GREY = "#4053d6", "#a96a10", "#5f687b"
_CHINESE_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "PingFang SC", "WenQuanYi Zen Hei")
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_MOST_TICKS = 12


def figure_files(figures: Iterator[tuple[str, Figure]]) -> dict[str, bytes]:
    """Each figure in both formats, by file name. The iterator draws them, so that they are drawn in our style."""
    installed = font_manager.get_font_names()
    style: dict[Any, Any] = {
        "font.family": ["DejaVu Sans", *(name for name in _CHINESE_FONTS if name in installed)],
        "font.size": 8,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "text.parse_math": False,
        "text.usetex": False,
        # Publishers refuse the default, which is Type 3.
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "spokenbench",
    }
    files: dict[str, bytes] = {}
    with mpl.rc_context(style):
        for title, figure in figures:
            stem = re.sub(r"[^a-z0-9]+", "-", title.lower())[:80].strip("-")
            while f"{stem}.svg" in files:
                stem += "_"
            for kind, metadata in _NO_DATE.items():
                figure.savefig(buffer := io.BytesIO(), format=kind, metadata=metadata, bbox_inches="tight")
                files[f"{stem}.{kind}"] = buffer.getvalue()
    return files


def draw_figures(
    shown: Sequence[Section],
    trends: Sequence[Trend],
    conditions: Sequence[ConditionTable],
    changes: Mapping[str, Change],
    names: Sequence[str],
) -> Iterator[tuple[str, Figure]]:
    """Every chart with its title. `names` are those of the runs, oldest first."""
    names = [one_line(name, 40) for name in names]
    for section in shown:
        for radar in section.radars:
            yield f"radar {radar.title}", _radar(radar, section, changes, names)
        for grid in (grid for grid in section.grids if grid.heat):
            yield f"heat map {grid.title.partition(' (')[0]}", _heat_map(grid, section)
        for trend in (each for each in trends if each.is_headline and benchmark_of(each.key) == section.benchmark.name):
            yield f"trend {trend.key}", _trend(trend, section, names)
    for table in conditions:
        for curve in table.curves():
            yield f"conditions {table.key} {curve.family}", _curve(curve, table)


def _radar(radar: Radar, section: Section, changes: Mapping[str, Change], names: Sequence[str]) -> Figure:
    figure = Figure((_COLUMN_INCHES, 0.8 * _COLUMN_INCHES))
    axes = figure.add_subplot(projection="polar", theta_offset=math.pi / 2, theta_direction=-1)
    angles = np.linspace(0, 2 * math.pi, len(radar.axes), endpoint=False)
    stats = [section.stats.get(key) for _, key in radar.axes]
    now = [section.score(key) for _, key in radar.axes]
    before = [changes[key].before if key in changes else None for _, key in radar.axes]
    outlines = [(now, names[-1], _NOW, "o-")]
    if before.count(None) == now.count(None):
        outlines.insert(0, (before, names[0], _BEFORE, "--"))
    lines = []
    for scores, _, colour, line in outlines:
        points = [(angle, score) for angle, score in zip(angles, scores, strict=True) if score is not None]
        lines += axes.plot(*zip(*points, points[0], strict=True), line, color=colour, markersize=3, clip_on=False)
    axes.fill(*lines[-1].get_data(), color=_NOW, alpha=0.15)
    labels = [f"{_wrapped(label, 14)}\n{_value(stat)}" for (label, _), stat in zip(radar.axes, stats, strict=True)]
    axes.set_xticks(angles, labels)
    axes.tick_params(axis="x", pad=-2)
    for label, angle in zip(axes.get_xticklabels(), angles, strict=True):
        across, up = round(math.sin(angle), 2), math.cos(angle)
        label.set_horizontalalignment("left" if across > 0 else "right" if across < 0 else "center")
        label.set_verticalalignment("bottom" if up > 0.7 else "top" if up < -0.7 else "center")
    axes.set(ylim=(0, 100), rlabel_position=180 / len(angles))
    axes.set_yticks([25, 50, 75, 100], ["", "50", "", "100"], color=_GREY, fontsize=6)
    axes.spines["polar"].set_color("0.7")
    runs = [name for _, name, _, _ in outlines]
    axes.legend(lines, runs, loc="upper center", bbox_to_anchor=(0.5, -0.24), ncols=2, frameon=False)
    return _titled(figure, axes, radar.title, section.labels, stats)


def _heat_map(grid: Grid, section: Section) -> Figure:
    stats = [[section.stats.get(key) for key in keys] for _, keys in grid.rows]
    scores = np.array([[section.score(key) for key in keys] for _, keys in grid.rows], float)
    figure = Figure((1 + 0.55 * len(grid.columns), 0.4 + 0.3 * len(grid.rows)))
    axes, scale = figure.add_subplot(), section.heat_scale(grid)
    cells = axes.pcolormesh(scores, cmap="cividis", vmin=scale.low, vmax=scale.high, edgecolors="white", linewidth=1)
    for (row, column), score in np.ndenumerate(scores):
        ink = "white" if scale.share(score) < 0.55 else "black"
        axes.text(column + 0.5, row + 0.5, _value(stats[row][column]), ha="center", va="center", color=ink)
    axes.set_xticks(np.arange(len(grid.columns)) + 0.5, [_wrapped(label, 10) for label in grid.columns])
    axes.set_yticks(np.arange(len(grid.rows)) + 0.5, [_wrapped(label, 30) for label, _ in grid.rows])
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.set_frame_on(False)
    figure.colorbar(cells, label="Score", fraction=0.05, pad=0.02)
    return _titled(figure, axes, grid.title, section.labels, [stat for row in stats for stat in row])


def _trend(trend: Trend, section: Section, names: Sequence[str]) -> Figure:
    figure, axes = _line_chart([mark for mark in trend.marks if mark.joined])
    if apart := [(mark.place, mark.stat.score) for mark in trend.marks if not mark.joined]:
        axes.plot(*zip(*apart, strict=True), "o", color=_GREY, fillstyle="none", label="On other samples")
        axes.legend(frameon=False)
    places = range(0, len(names), math.ceil(len(names) / _MOST_TICKS))
    axes.set_xticks(places, [names[place] for place in places], rotation=30, ha="right", rotation_mode="anchor")
    axes.set_ylabel(_wrapped(trend.title.removeprefix(f"{section.benchmark.title}: "), 30))
    return _titled(figure, axes, section.benchmark.title, section.labels, [mark.stat for mark in trend.marks])


def _curve(curve: Curve, table: ConditionTable) -> Figure:
    figure, axes = _line_chart(curve.marks)
    axes.set_xticks(range(len(curve.marks)), [mark.name for mark in curve.marks])
    axes.set(xlabel=one_line(curve.unit), ylabel="Score", ylim=(-3, 103))
    labels = [label for found in table.datasets.values() for each in found.values() for label in labels_of(each)]
    title = f"{table.key} under {curve.family}"
    return _titled(figure, axes, title, list(dict.fromkeys(labels)), [mark.stat for mark in curve.marks])


def _line_chart(marks: Sequence[Mark]) -> tuple[Figure, Axes]:
    """A line through the statistics, with their 95% intervals as bars."""
    figure = Figure((_COLUMN_INCHES, 0.6 * _COLUMN_INCHES))
    axes = figure.add_subplot()
    axes.plot([m.place for m in marks], np.array([m.stat.score for m in marks]), "o-", color=_NOW, markersize=4)
    for x, _, stat, _ in marks:
        if stat.ci95:
            axes.plot([x, x], stat.ci95, "_-", color=_NOW, linewidth=0.8)
    axes.grid(axis="y", color="0.9")
    return figure, axes


def _titled(figure: Figure, axes: Axes, title: str, labels: Sequence[str], stats: Sequence[Statistic | None]) -> Figure:
    """Adds the title, and under it what keeps the figures from being benchmark results."""
    caveats = [*labels, "partial"] if any(getattr(stat, "partial", False) for stat in stats) else labels
    axes.set_title(_wrapped(title, 70) + (f"\n({', '.join(caveats)})" if caveats else ""), pad=10)
    return figure


def _value(stat: Statistic | None) -> str:
    return number(stat.score if stat else None) + ("*" if getattr(stat, "partial", False) else "")


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(one_line(text), width, break_long_words=False)
