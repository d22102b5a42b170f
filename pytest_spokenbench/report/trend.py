"""The main figures across checkpoints. A line joins only runs that were measured alike, on the same samples."""

from collections.abc import Sequence
from dataclasses import dataclass

from pytest_spokenbench.report.charts import Mark, Scale
from pytest_spokenbench.report.entry import SummarisedRun
from pytest_spokenbench.report.overview import Section


@dataclass(frozen=True)
class Trend:
    key: str
    title: str
    marks: list[Mark]
    scale: Scale

    @property
    def is_headline(self) -> bool:
        """Whether it is a headline figure. The others have no title but their key."""
        return self.title != self.key


def trends(entries: Sequence[SummarisedRun], shown: Sequence[Section]) -> tuple[list[Trend], list[str]]:
    """The charts, and a sentence for each run that is missing from one or stands off its line."""
    last = entries[-1]
    charts = []
    notes: dict[str, None] = {}
    for key, title in (pair for section in shown for pair in _main_keys(section, named=len(shown) > 1)):
        marks = []
        for place, entry in enumerate(entries):
            if not (stat := entry.summary.statistic(key)):
                continue
            if unlike := entry.measured_unlike(last, key):
                notes[f"{entry.name} is left out where it was measured differently: {'; '.join(unlike)}."] = None
                continue
            marks.append(Mark(place, entry.name, stat, entry.same_samples(last, key)))
            if not marks[-1].joined:
                notes[f"{entry.name} is a hollow point, off the line, where it counts other samples."] = None
        if len(marks) > 1:
            values = [value for mark in marks for value in (mark.stat.score or 0, *(mark.stat.ci95 or ()))]
            charts.append(Trend(key, title, marks, Scale.covering(values)))
    return charts, list(notes)


def _main_keys(section: Section, *, named: bool) -> list[tuple[str, str]]:
    """The headlines, and the aggregates one level under the benchmark."""
    prefix = f"{section.benchmark.title}: " if named else ""
    wide = [key for key in section.stats if key.count("/") == 1 and key not in section.datasets]
    headlines = {key: prefix + label for label, key in section.headlines}
    return [*headlines.items(), *((key, key) for key in wide if key not in headlines)]
