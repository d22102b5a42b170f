"""The first screen of both HTML views: whether the run can ship, what fell and why, and which samples to hear."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Literal, NamedTuple

from pytest_spokenbench.core import causes
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import counted, number
from pytest_spokenbench.core.metrics import SCORE_DEFINITION
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.settings import GateSettings
from pytest_spokenbench.gate.gate import Gate
from pytest_spokenbench.gate.result import Check, GateResult, GateVerdict, SampleDrop
from pytest_spokenbench.gate.settings_file import typed_thresholds, with_stored_settings
from pytest_spokenbench.gate.thresholds import parse_thresholds
from pytest_spokenbench.report.entry import SummarisedRun
from pytest_spokenbench.report.terminal.gate import WORST_FIRST
from pytest_spokenbench.runs.folder import Run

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


def verdict_of(result: GateResult | None, run: Run | None, *, has_baseline: bool) -> ReleaseVerdict:
    """The verdict of a gate that has run, or that there was none."""
    if not result:
        return _without_gate("No baseline was given, so no drop was checked.", run)
    checks = sorted(result.checks, key=_importance)
    pressing = [check for check in checks if check.verdict == result.verdict != "passed"]
    count = f"{len(pressing):,} of {counted(len(checks), 'check')}"
    answer = {
        "failed": f"Do not ship this run: it failed {count}.",
        "inconclusive": f"This run is not shown to be safe to ship: {count} could not be settled.",
        "passed": "No check found a reason to hold this run back.",
    }[result.verdict]
    if not has_baseline:
        answer += " No baseline was given, so no drop was checked."
    examples = _examples(pressing, run) if run else []
    return ReleaseVerdict(result.verdict, answer, examples, result.lead, checks, result.notes, _warning(run))


def verdict_between(baseline: Run | None, candidate: SummarisedRun) -> ReleaseVerdict:
    """Gates a finished run with the thresholds in pytest's settings file and on the run's own command line."""
    run = candidate.run
    if unfit := baseline and _why_unfit(baseline):
        return _without_gate(f"The first run cannot be a baseline, because {unfit}.", run)
    try:
        settings = _settings(run.manifest.command)
        gate = Gate(parse_thresholds(settings), baseline)
    except InputError as error:
        return _without_gate(f"The gate could not be run. {error}", run)
    result = gate.check(run, candidate.summary) if baseline or settings.min_score else None
    # The run may have failed against a baseline in pytest, so meeting its floors does not make it pass here.
    if not result or (not baseline and result.verdict == "passed"):
        floors = "The run meets its floors, but no" if result else "No"
        return _without_gate(f"{floors} drop was checked. To check it, name a baseline before this run.", run)
    verdict = verdict_of(result, run, has_baseline=bool(baseline))
    return replace(verdict, notes=(*verdict.notes, *_about(settings, run.manifest.command)))


def _without_gate(answer: str, run: Run | None) -> ReleaseVerdict:
    records = run.records.values() if run else ()
    lost = sorted((each for each in records if each.score is not None and each.score < 100), key=lambda r: r.score or 0)
    lead = ["The lowest scores"] if lost else []
    return ReleaseVerdict("none", answer, [*map(_lost, lost[:_MOST_EXAMPLES])], lead, warning=_warning(run))


def _why_unfit(baseline: Run) -> str:
    if baseline.manifest.stopped_early or any(record.pending for record in baseline.records.values()):
        return "it ended before its last sample"
    return "" if any(record.status == "scored" for record in baseline.records.values()) else "it has no scored sample"


def _settings(command: Sequence[str]) -> GateSettings:
    try:
        typed = typed_thresholds(command)
    except argparse.ArgumentError as error:
        raise InputError(f"The command in run.json has a threshold that cannot be read: {error}.") from error
    return with_stored_settings(typed.max_drop, typed.min_score, typed.allow_lost, typed.strict_gate)[1]


def _about(settings: GateSettings, command: Sequence[str]) -> Iterator[str]:
    options = [
        *(f"--max-drop={each}" for each in settings.max_drop),
        *(f"--min-score={each}" for each in settings.min_score),
        *[f"--allow-lost={settings.allow_lost}"] * bool(settings.allow_lost),
        *["--strict-gate"] * settings.strict,
    ]
    yield f"The gate used its default thresholds{', with ' * bool(options)}{' '.join(options)}."
    if any(word.startswith("--override-ini") for word in command):
        yield "The run's command had -o, whose value is not stored. A threshold that it set is not applied here."


def _warning(run: Run | None) -> str:
    if run and (stop := run.manifest.stopped_early):
        return f"The run stopped early, with {counted(stop.left, 'sample')} left. Finish it with --resume."
    if run and (left := sum(record.pending for record in run.records.values())):
        return f"The run is not finished: {counted(left, 'sample')} never ran. Finish it with --resume."
    return ""


def _importance(check: Check) -> tuple[int, bool, bool, int]:
    """By verdict. Within one, the scores come before the metrics, and the widest before the narrower."""
    drop = check.drop
    return WORST_FIRST.index(check.verdict), bool(drop), bool(drop and drop.metric), -drop.pairs if drop else 0


def _examples(checks: Sequence[Check], run: Run) -> list[Example]:
    """The largest falls, with one for each cause first, and then the samples that the other checks name."""
    falls = sorted((fall for check in checks for fall in check.falls), key=lambda fall: -fall.size)
    firsts: dict[str, SampleDrop] = {}
    for fall in falls:
        firsts.setdefault(fall.cause if fall.definition == SCORE_DEFINITION else fall.definition.title, fall)
    found: dict[str, Example] = {}
    for fall in (*firsts.values(), *falls):
        found.setdefault(fall.id, _fallen(fall, run.records[fall.id]))
    for detail in (detail for check in checks for detail in check.details):
        starts = accumulate(detail.split(" "), lambda start, word: f"{start} {word}")
        if named := [start for start in starts if start in run.records]:
            found.setdefault(named[-1], _lost(run.records[named[-1]]))
    return list(found.values())[:_MOST_EXAMPLES]


def _fallen(fall: SampleDrop, record: Record) -> Example:
    values = " → ".join(number(value, fall.definition.unit) for value in (fall.before, fall.after))
    why = _why(record) if fall.definition == SCORE_DEFINITION else fall.definition.heading
    return Example(record.id, values, why, _has_audio(record))


def _lost(record: Record) -> Example:
    return Example(record.id, number(record.score), _why(record), _has_audio(record))


def _why(record: Record) -> str:
    cause = causes.WORDS[record.cause] if record.cause else "" if record.status == "scored" else record.status
    return ": ".join(filter(None, (cause.capitalize(), record.reason)))


def _has_audio(record: Record) -> bool:
    return any(turn.audio for turn in record.turns)
