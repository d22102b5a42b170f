"""The main figures across three or more runs, and which of those runs is best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from pytest_spokenbench.core.formatting import listed, number, without_float_noise
from pytest_spokenbench.core.metrics import OUTSIDE, P95, SCORE_DEFINITION, split_key
from pytest_spokenbench.gate.latency import allowed_delay
from pytest_spokenbench.report.charts import Mark, Scale
from pytest_spokenbench.report.entry import SummarisedRun
from pytest_spokenbench.report.overview import Section
from pytest_spokenbench.runs.summary import Statistic


@dataclass(frozen=True)
class Trend:
    """A figure across checkpoints. Its line joins only runs that were measured alike, on the same samples."""

    key: str
    title: str
    marks: list[Mark]
    scale: Scale
    is_headline: bool
    behind: frozenset[int]
    """The places of the runs on the line that trail its best value by more than the gate allows by default."""


class Trends(NamedTuple):
    charts: list[Trend]
    notes: list[str]
    """A sentence for each run that is missing from a chart or stands off its line."""
    best: list[str]
    """For each benchmark, which run is best."""


class _Figure(NamedTuple):
    key: str
    title: str
    part: str = ""
    """P95 or OUTSIDE, for that figure in place of the key's own value."""


def trends(entries: Sequence[SummarisedRun], shown: Sequence[Section]) -> Trends:
    last, charts, best = entries[-1], [], []
    notes: dict[str, None] = {}
    for section in shown:
        prefix, own = f"{section.benchmark.title}: " * (len(shown) > 1), []
        for figure in _figures(section):
            marks = []
            for place, entry in enumerate(entries):
                if not (stat := _statistic(entry, figure)):
                    continue
                if unlike := "; ".join(entry.measured_unlike(last, figure.key)):
                    notes[f"{entry.name} is left out where it was measured differently: {unlike}."] = None
                    continue
                marks.append(Mark(place, entry.name, stat, entry.same_samples(last, figure.key)))
                if not marks[-1].joined:
                    notes[f"{entry.name} is a hollow point, off the line, where it counts other samples."] = None
            if len(marks) > 1 and (figure.part != OUTSIDE or any(mark.stat.score for mark in marks)):
                own.append(_chart(figure, prefix, marks, last))
        charts += own
        if own and own[0].key == f"{section.benchmark.name}/overall" and (sentence := _best(own, prefix)):
            best.append(prefix + sentence)
    return Trends(charts, list(notes), best)


def _figures(section: Section) -> Iterator[_Figure]:
    """The headlines with each latency's tail, the speech checks, and the aggregates one level under the benchmark."""
    for label, key in section.headlines:
        yield _Figure(key, label)
        if section.stats[key].p95 is not None:
            yield _Figure(key, f"{label}, p95", P95)
    for name, check in section.checks.items():
        if check.normal:
            title = check.title if check.is_yes_or_no else f"{check.title} out of range"
            yield _Figure(f"{section.benchmark.name}/overall/{name}", f"{title} (% of replies)", OUTSIDE)
    headlines = {key for _, key in section.headlines}
    for key in section.stats:
        if key.count("/") == 1 and key not in section.datasets and key not in headlines:
            yield _Figure(key, key)


def _statistic(entry: SummarisedRun, figure: _Figure) -> Statistic | None:
    stat = entry.summary.statistic(figure.key)
    if not stat or not figure.part:
        return stat
    if figure.part == P95:
        return replace(stat, score=stat.p95, ci95=None)
    name, datasets = figure.key.rpartition("/")[2], set(entry.datasets_behind(figure.key))
    checked = sum(name in each.metrics and each.dataset in datasets for each in entry.run.records.values())
    return Statistic(score=100 * (stat.outside or 0) / checked, ci95=None, unit="%", higher_is_better=False)


def _chart(figure: _Figure, prefix: str, marks: list[Mark], last: SummarisedRun) -> Trend:
    """Beside the overall score, a headline must move, and a latency's tail must set a run apart."""
    values = [value for mark in marks for value in (mark.stat.score or 0, *(mark.stat.ci95 or ()))]
    metric = split_key(figure.key, last.summary.metrics)[1]
    definition, direction = last.summary.metrics.get(metric, SCORE_DEFINITION), marks[-1].stat.higher_is_better
    line = {mark.place: mark.stat.score or 0 for mark in marks if mark.joined}
    top = (max if direction else min)(line.values())
    allowed = definition.max_outside if figure.part == OUTSIDE else definition.max_drop
    allowed = allowed_delay(top) if definition.is_latency else allowed
    is_ranked = allowed is not None and direction is not None
    behind = frozenset(
        place for place, value in line.items() if is_ranked and without_float_noise(abs(value - top)) > (allowed or 0)
    )
    if figure.title == figure.key:
        return Trend(figure.key, figure.key, marks, Scale.covering(values), False, behind)
    moves = len({number(mark.stat.score, mark.stat.unit) for mark in marks}) > 1
    is_headline = bool(behind) if figure.part == P95 else moves or not metric
    return Trend(figure.key + figure.part, prefix + figure.title, marks, Scale.covering(values), is_headline, behind)


def _best(charts: Sequence[Trend], prefix: str) -> str:
    """Of the runs that do not trail in the overall score, names the one that trails in the fewest other headlines."""
    overall, *others = (chart for chart in charts if chart.is_headline)
    line = [mark for mark in overall.marks if mark.joined]
    if len(line) < 2:
        return ""
    trails = {mark.place: [chart for chart in others if mark.place in chart.behind] for mark in line}

    def rank(mark: Mark) -> tuple[int, float]:
        return len(trails[mark.place]), -round(mark.stat.score or 0, 1)

    def faults(mark: Mark) -> str:
        return listed([chart.title.removeprefix(prefix) for chart in trails[mark.place]])

    leading = sorted((mark for mark in line if mark.place not in overall.behind), key=rank)
    winners = [mark for mark in leading if rank(mark) == rank(leading[0])]
    names = listed([mark.name for mark in winners])
    who = f"The best run is {names}" if len(winners) == 1 else f"The best runs are {names}"
    sentences = [f"{who}, with a score of {number(leading[0].stat.score)}."]
    for mark in [each for each in leading if trails[each.place]][:3]:
        sentences.append(f"{mark.name} scores {number(mark.stat.score)}, and trails in {faults(mark)}.")
    return " ".join(sentences)
