"""What a run has to say beside its scores: why points were lost, and what the speech checks heard."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_spokenbench.core import causes
from pytest_spokenbench.core.formatting import counted, listed, one_line
from pytest_spokenbench.core.metrics import MetricDefinition
from pytest_spokenbench.engine.causes import UNANSWERED
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import Summary

REASON_WIDTH = 160


class Finding(NamedTuple):
    text: str
    links: Sequence[tuple[str, str]] = ()
    """A label, and the choice in the report's list of samples that has those which it speaks of."""


def findings(run: Run, summary: Summary) -> Iterator[Finding]:
    """Why samples lost points, and a sentence for each speech check that found something."""
    yield from lost_points(summary)
    yield from cause_findings(run, summary)
    yield from check_findings(run, summary).values()


def lost_points(summary: Summary) -> Iterator[Finding]:
    """How many samples lost points for each cause, if any did."""
    if lost := sum((Counter(dataset.causes) for dataset in summary.datasets.values()), Counter[str]()):
        links = [(causes.WORDS[cause], f"cause:{cause}") for cause, _ in lost.most_common()]
        yield Finding(f"{counted(lost.total(), 'sample')} lost points: {causes.tally(lost)}.", links)


def cause_findings(run: Run, summary: Summary) -> Iterator[Finding]:
    """Where a cause is in doubt."""
    if any("spoke_badly" in dataset.causes for dataset in summary.datasets.values()):
        yield Finding(causes.SPOKE_BADLY)
    if unanswered := [record for record in run.records.values() if UNANSWERED in record.log]:
        why = one_line(unanswered[0].log.rpartition(UNANSWERED)[2], REASON_WIDTH)
        count = counted(len(unanswered), "wrong answer")
        yield Finding(f"{count} may have been misheard, since {UNANSWERED}{why}")


def check_findings(run: Run, summary: Summary) -> dict[str, Finding]:
    """By name, a sentence for each speech check that found something."""
    found = {}
    for name, check in summary.metrics.items():
        values = {record.id: record.metrics[name] for record in run.records.values() if name in record.metrics}
        if outside := [sample_id for sample_id, value in values.items() if check.is_outside(value)]:
            text = f"{check.title}{_range(check)} in {len(outside):,} of {len(values):,}: {listed(outside, 1)}."
            found[name] = Finding(text, [(check.title.lower(), f"check:{name}")])
    return found


def _range(check: MetricDefinition) -> str:
    low, high = check.normal or (None, None)
    limits = f"over {high:g}" if low is None else f"under {low:g}" if high is None else f"outside {low:g} to {high:g}"
    return "" if check.is_yes_or_no else f" {limits} {check.unit}".replace(" %", "%")
