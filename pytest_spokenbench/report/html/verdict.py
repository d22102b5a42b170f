"""The first screen of both HTML views: whether the run can ship, what fell and why, and which samples to hear."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal, NamedTuple

from pytest_spokenbench.core import causes
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import counted, number
from pytest_spokenbench.core.metrics import SCORE_DEFINITION, MetricDefinition
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.gate.result import Check, GateVerdict, SampleDrop
from pytest_spokenbench.report.entry import SummarisedRun
from pytest_spokenbench.report.overview import with_unit
from pytest_spokenbench.report.terminal.gate import WORST_FIRST
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.repeats import repeats_of
from pytest_spokenbench.session.verdict import StoredGate, verdict_to_show

_MOST_EXAMPLES = 3


class Example(NamedTuple):
    """A sample that shows what went wrong."""

    id: str
    values: str
    why: str
    has_audio: bool


@dataclass(frozen=True)
class ReleaseVerdict:
    """What a page says first."""

    outcome: GateVerdict | Literal["none"]
    answer: str
    examples: Sequence[Example]
    lead: Sequence[str] = ()
    checks: Sequence[Check] = ()
    """Those that matter most come first."""
    notes: Sequence[str] = ()
    warning: str = ""
    """That the run is not whole."""

    @property
    def pressing(self) -> list[Check]:
        """The checks that kept the gate from passing. Of keys that are the very same comparison, only the first."""
        found: dict[object, Check] = {}
        for check in self.checks:
            if check.verdict == self.outcome != "passed":
                drop = check.drop
                found.setdefault((drop.metric, drop.before, drop.after, drop.pairs) if drop else check, check)
        return list(found.values())


def verdict_of(stored: StoredGate, run: Run | None) -> ReleaseVerdict:
    """The verdict of a gate that has run, or that there was none."""
    if not (result := stored.result):
        return _without_gate("No baseline was given, so no drop was checked.", run, stored.failed_tests)
    checks = sorted(result.checks, key=_importance)
    pressing = [check for check in checks if check.verdict == result.verdict != "passed"]
    count = f"{len(pressing):,} of {counted(len(checks), 'check')}"
    answer = {
        "failed": f"Do not ship this run: it failed {count}.",
        "inconclusive": f"This run is not shown to be safe to ship: {count} could not be settled.",
        "passed": "No check found a reason to hold this run back.",
    }[result.verdict]
    if not stored.baseline:
        answer += " No baseline was given, so no drop was checked."
    examples = _examples(pressing, run) if run else []
    warning = _warning(run, 0 if result.verdict == "failed" else stored.failed_tests)
    return ReleaseVerdict(result.verdict, answer, examples, result.lead, checks, result.notes, warning)


def verdict_between(baseline: Run | None, candidate: SummarisedRun) -> ReleaseVerdict:
    """The verdict on the last run of a static report."""
    run = candidate.run
    if unfit := baseline and _why_unfit(baseline):
        return _without_gate(f"The first run cannot be a baseline, because {unfit}.", run)
    try:
        return verdict_of(verdict_to_show(baseline, run, candidate.summary), run)
    except InputError as error:
        return _without_gate(f"The gate could not be run. {error}", run)


def _without_gate(answer: str, run: Run | None, failed_tests: int = 0) -> ReleaseVerdict:
    records = run.records.values() if run else ()
    lost = sorted((each for each in records if each.score is not None and each.score < 100), key=lambda r: r.score or 0)
    lead = ["The lowest scores"] if lost else []
    worst = [repeats[0] for repeats in repeats_of(lost)[:_MOST_EXAMPLES]]
    return ReleaseVerdict("none", answer, [*map(_lost, worst)], lead, warning=_warning(run, failed_tests))


def _why_unfit(baseline: Run) -> str:
    if baseline.manifest.stopped_early or any(record.pending for record in baseline.records.values()):
        return "it ended before its last sample"
    return "" if any(record.status == "scored" for record in baseline.records.values()) else "it has no scored sample"


def _warning(run: Run | None, failed_tests: int) -> str:
    if run and (stop := run.manifest.stopped_early):
        return f"The run stopped early, with {counted(stop.left, 'sample')} left. Finish it with --resume."
    if run and (left := sum(record.pending for record in run.records.values())):
        return f"The run is not finished: {counted(left, 'sample')} never ran. Finish it with --resume."
    return f"{counted(failed_tests, 'test')} failed, so pytest fails." if failed_tests else ""


def _importance(check: Check) -> tuple[int, bool, bool, int]:
    """By verdict. Within one, the scores come before the metrics, and the widest before the narrower."""
    drop = check.drop
    return WORST_FIRST.index(check.verdict), bool(drop), bool(drop and drop.metric), -drop.pairs if drop else 0


def _examples(checks: Sequence[Check], run: Run) -> list[Example]:
    """The largest falls, with one for each cause first, and then the samples that the other checks name.

    A sample is there once, however many of its repeats fell.
    """
    falls = sorted((fall for check in checks for fall in check.falls), key=lambda fall: -fall.size)
    firsts: dict[str, SampleDrop] = {}
    for fall in falls:
        firsts.setdefault(fall.cause if fall.definition == SCORE_DEFINITION else fall.definition.title, fall)
    found: dict[str, Example] = {}
    for fall in (*firsts.values(), *falls):
        found.setdefault(run.records[fall.id].first_id, _fallen(fall, run.records[fall.id]))
    for detail in (detail for check in checks for detail in check.details):
        starts = accumulate(detail.split(" "), lambda start, word: f"{start} {word}")
        if named := [start for start in starts if start in run.records]:
            record = run.records[named[-1]]
            later = [each for each in run.asked_again.get(record.id, ()) if _newly_prohibited(each, record)]
            example = _lost(later[0])._replace(why=f"Asked again: {later[0].reason}") if later else _lost(record)
            found.setdefault(record.first_id, example)
    return list(found.values())[:_MOST_EXAMPLES]


def _newly_prohibited(again: Record, first: Record) -> bool:
    return any(
        kind == "prohibition" and label not in (first.broken or ()) for label, kind in (again.broken or {}).items()
    )


def _fallen(fall: SampleDrop, record: Record) -> Example:
    definition = fall.definition
    values = f"{definition.title} {number(fall.before, definition.unit)} → {with_unit(fall.after, definition)}"
    why = _why(record) if definition == SCORE_DEFINITION else _which_way(definition)
    return Example(record.id, values, why, _has_audio(record))


def _which_way(definition: MetricDefinition) -> str:
    if definition.higher_is_better is None:
        return "A change either way counts."
    return f"{'Lower' if definition.higher_is_better else 'Higher'} is worse."


def _lost(record: Record) -> Example:
    return Example(record.id, f"Score {number(record.score)}", _why(record), _has_audio(record))


def _why(record: Record) -> str:
    cause = causes.WORDS[record.cause] if record.cause else "" if record.status == "scored" else record.status
    return ": ".join(filter(None, (cause.capitalize(), record.reason)))


def _has_audio(record: Record) -> bool:
    return any(turn.audio for turn in record.greeting_and_turns)
