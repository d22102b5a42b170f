"""What a run has to say beside its scores: what is missing, why points were lost, and what the speech checks heard."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.text import Text

from pytest_spokenbench.core import causes
from pytest_spokenbench.core.formatting import counted, listed, one_line
from pytest_spokenbench.core.metrics import MetricDefinition
from pytest_spokenbench.core.records import STATUSES
from pytest_spokenbench.engine.causes import UNANSWERED
from pytest_spokenbench.report.terminal.console import packed, paragraph
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import DatasetSummary, Summary

_REASON_WIDTH = 160
_MOST_REASONS = 8
_FLAGS = {
    "silent": "silent",
    "no_audio": "without audio",
    "unparsed": "unparsed",
    "wrong_language": "in another language",
    "estimate": "estimated",
}


class Finding(NamedTuple):
    text: str
    links: Sequence[tuple[str, str]] = ()
    """A label, and the choice in the report's list of samples that has those which it speaks of."""


def findings(run: Run, summary: Summary) -> Iterator[Finding]:
    """Why samples lost points, and a sentence for each speech check that found something."""
    if lost := sum((Counter(dataset.causes) for dataset in summary.datasets.values()), Counter[str]()):
        links = [(causes.WORDS[cause], f"cause:{cause}") for cause, _ in lost.most_common()]
        yield Finding(f"{counted(lost.total(), 'sample')} lost points: {causes.tally(lost)}.", links)
        if "spoke_badly" in lost:
            yield Finding(causes.SPOKE_BADLY)
    if unanswered := [record for record in run.records.values() if UNANSWERED in record.log]:
        why = one_line(unanswered[0].log.rpartition(UNANSWERED)[2], _REASON_WIDTH)
        count = counted(len(unanswered), "wrong answer")
        yield Finding(f"{count} may have been misheard, since {UNANSWERED}{why}")
    for name, check in summary.metrics.items():
        values = {record.id: record.metrics[name] for record in run.records.values() if name in record.metrics}
        if outside := [sample_id for sample_id, value in values.items() if check.is_outside(value)]:
            text = f"{check.title}{_range(check)} in {len(outside):,} of {len(values):,}: {listed(outside, 1)}."
            yield Finding(text, [(check.title.lower(), f"check:{name}")])


def _range(check: MetricDefinition) -> str:
    low, high = check.normal or (None, None)
    limits = f"over {high:g}" if low is None else f"under {low:g}" if high is None else f"outside {low:g} to {high:g}"
    return "" if check.is_yes_or_no else f" {limits} {check.unit}".replace(" %", "%")


def coverage(title: str, datasets: Sequence[DatasetSummary]) -> Text:
    counts = {status: sum(getattr(dataset, status) for dataset in datasets) for status in STATUSES}
    parts = [f"{count:,} {name}" for name, count in counts.items()]
    parts += [f"{n:,} {words}" for flag, words in _FLAGS.items() if (n := sum(d.flags.get(flag, 0) for d in datasets))]
    parts[0], parts[-1] = f"{title} coverage: {parts[0]}", f"{parts[-1]}."
    return packed(parts, ", ", "red" if counts["failed"] or counts["unscored"] else "")


def gaps(summary: Summary) -> Iterator[Text]:
    """A line for each reason why samples have no score or lack a metric, with the datasets that it concerns."""
    found: dict[tuple[bool, str, str], Counter[str]] = defaultdict(Counter)
    for key, dataset in summary.datasets.items():
        found[False, "failed", ""][key] += dataset.failed
        for status in ("unscored", "skipped"):
            reason = f": {one_line(dataset.reason, _REASON_WIDTH)}"
            found[status == "skipped", status, reason][key] += getattr(dataset, status)
        for name, count in dataset.unmeasured.items():
            found[False, f"without {name}, which could not be measured", ""][key] += count
    entries = [(*what, +counts) for what, counts in found.items() if counts.total()]
    entries.sort(key=lambda entry: entry[0])
    for harmless, what, reason, counts in entries[:_MOST_REASONS]:
        yield paragraph(f"{listed(list(counts), 2)}: {counts.total():,} {what}{reason}", "" if harmless else "red")
    if more := entries[_MOST_REASONS:]:
        yield paragraph(f"{sum(counts.total() for *_, counts in more):,} more samples have other reasons.")
