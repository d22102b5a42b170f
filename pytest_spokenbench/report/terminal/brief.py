"""The few lines that end a plain run: its scores and their caveats, its verdict, and what broke."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from pytest_spokenbench.core.formatting import counted, listed, number
from pytest_spokenbench.core.metrics import OUTSIDE
from pytest_spokenbench.gate.cases import CASES
from pytest_spokenbench.gate.result import GateResult
from pytest_spokenbench.report.conditions import condition_tables
from pytest_spokenbench.report.findings import cause_findings, check_findings, lost_points
from pytest_spokenbench.report.terminal import console, problems
from pytest_spokenbench.report.terminal import summary as tables
from pytest_spokenbench.report.terminal.console import Block, line, packed, paragraph
from pytest_spokenbench.report.terminal.gate import COLOURS, caveats
from pytest_spokenbench.report.terminal.problems import Problem
from pytest_spokenbench.report.terminal.scores import score_tables
from pytest_spokenbench.runs.corrections import usage_note
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.repeats import advice, repeats_of
from pytest_spokenbench.runs.summary import Summary

_LINES_IF_PASSED, _LINES_IF_FAILED = 10, 20
"""With pytest's own lines and the command that opens the report, a run then fits 25 and 35.

Only what must always be said can exceed them.
"""
_MOST_REMARKS = 8
_MOST_LOSSES = 3
_LABEL = re.compile(r"([A-Z][\w-]*(?: [\w-]+){0,3}): ")
"""A note that opens with a label, such as "Starter set: ", is a standing one."""
_IN_COUNTS = ("Not checked, since they were skipped", "Estimates, which")
"""The gate's notes that only repeat the counts of samples."""

_Section = Sequence[Sequence[Block]]
"""The forms that a part of the output can take, from the shortest to the longest."""


class Outcome(NamedTuple):
    """How a run ended, beside its scores."""

    result: GateResult | None
    failures: Mapping[str, str] = {}
    """By sample id, the message of each failed test that pytest does not show. It begins with that id."""
    other_failures: int = 0
    """How many failed tests pytest shows itself."""
    is_stopped: bool = False
    said: Collection[str] = ()
    """The notes that were shown as the run began."""


def render(finished: tuple[Run, Summary] | None, outcome: Outcome, *, colour: bool = False) -> str:
    """`finished` is None if the model was asked nothing."""
    found = problems.find(finished[0] if finished else None, outcome.result, outcome.failures)
    verdict, has_failed = _verdict(outcome)
    sections: list[_Section] = [[[verdict]], problems.forms(found)]
    if finished:
        run, summary = finished
        losses = problems.forms([] if has_failed and found else _losses(run, summary), _MOST_LOSSES)
        sections[:0] = [score_tables(run, summary, outcome.result), _caveats(run, summary, outcome), losses]
    return console.render(_fit(sections, _LINES_IF_FAILED if has_failed else _LINES_IF_PASSED), colour=colour)


def _fit(sections: Sequence[_Section], lines: int) -> list[Block]:
    """The longest forms that fit together. The sections grow in turn, and the table of scores, which is first, last."""
    heights = [[console.render(form).count("\n") for form in section] for section in sections]
    chosen = [0] * len(sections)
    for _ in range(max(map(len, sections))):
        for place in (*range(1, len(sections)), 0):
            others = sum(each[chosen[at]] for at, each in enumerate(heights) if at != place)
            longer = range(chosen[place] + 1, len(heights[place]))
            chosen[place] = next((at for at in longer if others + heights[place][at] <= lines), chosen[place])
    return [block for section, at in zip(sections, chosen, strict=True) for block in section[at]]


def _verdict(outcome: Outcome) -> tuple[Block, bool]:
    """The verdict's line, and whether the run has failed."""
    gate = outcome.result.verdict if outcome.result else None
    failed = counted(len(outcome.failures) + outcome.other_failures, "test")
    if outcome.is_stopped:
        return line("The run did not finish.", "bold red"), True
    if gate != "failed" and (outcome.failures or outcome.other_failures):
        return line(f"Gate {gate}, but {failed} failed." if gate else f"{failed} failed.", "bold red"), True
    if gate is None:
        return line("No test failed. Scores are checked only with --baseline or --min-score.", "bold"), False
    return line(f"Gate {gate}.", f"bold {COLOURS[gate]}"), gate == "failed"


def _losses(run: Run, summary: Summary) -> list[Problem]:
    """The samples that lost points, with the lowest score first."""
    lost = sorted((each for each in run.records.values() if each.cause), key=lambda each: each.score or 0.0)
    samples = {worst.id: f" scored {number(worst.score)}: {worst.reason}" for worst, *_ in repeats_of(lost)}
    return [Problem(finding.text, samples) for finding in lost_points(summary)]


def _caveats(run: Run, summary: Summary, outcome: Outcome) -> _Section:
    """What bears on trust in the scores, which every form has, followed by more and more remarks."""
    result = outcome.result or GateResult(())
    advised = [advice(key, each.randomness) for key, each in summary.aggregates.items() if each.randomness is not None]
    looked_into = caveats([check for check in result.checks if check.verdict == "passed"])
    warnings = [*_gate_notes(result, run), *looked_into[:1]]
    remarks = [*looked_into[1:], *(each.text for each in cause_findings(run, summary))]
    warnings += () if run.is_all_skipped else (gap.plain for gap in tables.gaps(summary, only_skipped=True))
    labels = []
    for note in (note for note in summary.notes if note not in outcome.said):
        if label := _LABEL.match(note):
            labels.append(label[1])
        else:
            (remarks if note in advised else warnings).append(note)
    warnings += (each.without_audio for each in condition_tables(summary) if each.without_audio)
    failed = {
        each.drop.metric.removesuffix(OUTSIDE) for each in result.checks if each.drop and each.verdict == "failed"
    }
    remarks += (each.text for name, each in check_findings(run, summary).items() if name not in failed)
    counts = ", ".join(tables.counts(list(summary.datasets.values()), zeros=False))
    always = [*tables.flaky(summary), *(paragraph(note, "yellow") for note in warnings)]
    forms = []
    for shown in range(min(len(remarks), _MOST_REMARKS) + 1):
        rest = [*labels, counted(len(remarks) - shown, "remark")] if shown < len(remarks) else labels
        first = packed([counts and f"{counts}.", f"Caveats (see -v): {'; '.join(rest)}." if rest else ""], " ")
        forms.append([first, *always, *map(paragraph, remarks[:shown])])
    return forms


def _gate_notes(result: GateResult, run: Run) -> Iterator[str]:
    """What the gate let through or did not check, without what the counts of samples already say."""
    for check in result.checks:
        if check.verdict == "passed" and check.name == "samples" and check.details:
            yield f"{check.message} {problems.clipped(check.details[0])}"
        elif check.name == CASES and (excused := check.message.partition(". ")[2]):
            yield excused
    in_counts = (*_IN_COUNTS, *usage_note({"the run": run}))
    yield from (note for note in result.notes if not note.startswith(in_counts))
    if result.verdict == "failed":
        # A comparison with no details only lacks samples, which are not asked for once the run has failed.
        unsettled = [each for each in result.checks if each.verdict == "inconclusive"]
        if names := [each.name for each in unsettled if each.details or not each.drop]:
            yield f"Could not be checked (see -v): {listed(names)}."
