"""What broke in a run, with each fault and each sample named once."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from rich.text import Text

from pytest_spokenbench.benchmarks import aggregates_over
from pytest_spokenbench.core.formatting import listed, one_line
from pytest_spokenbench.core.metrics import OUTSIDE, SCORE, TEXT_SCORE
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.gate.cases import CASES
from pytest_spokenbench.gate.result import Check, GateResult
from pytest_spokenbench.report.terminal.console import Block, paragraph
from pytest_spokenbench.report.terminal.gate import commands, fall_in_words
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import counted_datasets

_LOST = "samples"
_MOST_PROBLEMS = 8
_MOST_CHARS = 270
_END_CHARS = 100
_SAMPLE = re.compile(r"(\S+/\S+)( (?:broke |\w+: |[\d.]+: ).*)", re.DOTALL)
"""A check's detail about one sample, as the id and the rest."""
_P_VALUE = re.compile(r" \(p [=<] [^)]*\)")


class Problem(NamedTuple):
    text: str
    samples: Mapping[str, str] = {}
    """What follows each sample's id on its line."""
    details: Sequence[str] = ()
    commands: Sequence[str] = ()
    name: str = ""
    """The check's."""
    least: int = 0
    """How many of its first samples are shown even where there is no room."""


def find(run: Run | None, result: GateResult | None, failures: Mapping[str, str]) -> list[Problem]:
    """The failed tests of samples, and the checks behind a verdict that is not a pass. Broken cases come first."""
    checks = [each for each in result.checks if each.verdict == result.verdict != "passed"] if result else []
    records = run.records if run else {}
    tests: dict[str, dict[str, str]] = {CASES: {}, _LOST: {}}
    for name, message in failures.items():
        is_case = name in records and records[name].status == "scored" and not records[name].metric_errors
        tests[CASES if is_case else _LOST][name] = message.removeprefix(name)
    checks += [Check(name, "failed", "") for name in tests if tests[name] and all(name != each.name for each in checks)]
    found, named = [], set[str]()
    for check in sorted(_widest(checks, run), key=_order):
        problem = _problem(check)
        given = {name: why for name, why in problem.samples.items() if name not in failures} | tests.get(check.name, {})
        one_repeat: dict[str, str] = {}
        for name in given:
            if (first := records[name].first_id if name in records else name) not in named:
                one_repeat.setdefault(first, name)
        samples = {name: given[name] for name in one_repeat.values()}
        if not check.drop or check.drop.metric in (SCORE, TEXT_SCORE):
            named.update(one_repeat)
            if problem.samples and not samples and (check.drop or check.name == CASES):
                continue  # It fell by the samples that another problem has.
        else:
            samples = dict(problem.samples)
        problem = problem._replace(samples=samples)
        found.append(_with_each_status_first(problem, records) if check.name == _LOST else problem)
    return found


def _with_each_status_first(problem: Problem, records: Mapping[str, Record]) -> Problem:
    """Keeps many crashes from crowding out the reason why another sample is unscored."""
    firsts: dict[str, str] = {}
    for name in problem.samples:
        firsts.setdefault(records[name].status if name in records else "", name)
    return problem._replace(samples=dict.fromkeys(firsts.values(), "") | dict(problem.samples), least=len(firsts))


def forms(found: Sequence[Problem], most_samples: int = 8) -> list[list[Block]]:
    """The problems in ever longer forms: first more of them, and then more of their samples."""
    most = min(len(found), _MOST_PROBLEMS)
    fewest = max((place for place, each in enumerate(found, 1) if each.least), default=1)
    sizes = [*((count, 1) for count in range(fewest, most)), *((most, each) for each in range(1, most_samples + 1))]
    made = []
    for count, samples in sizes:
        others = [each.name for each in found[count:]]
        rest = [paragraph(f"The same verdict (see -v): {listed(others)}.")] if others else []
        made.append([*(block for each in found[:count] for block in _blocks(each, samples)), *rest])
    return made


def clipped(text: str) -> str:
    """The text on one line. A long one loses its middle, since a traceback has its cause at the end."""
    text = one_line(text, sys.maxsize)
    return text if len(text) <= _MOST_CHARS else f"{text[: _MOST_CHARS - _END_CHARS]} ... {text[-_END_CHARS:]}"


def _blocks(problem: Problem, most: int) -> Iterator[Block]:
    """Samples with the same reason share a line."""
    alike = defaultdict(list)
    for name, why in problem.samples.items():
        alike[why].append(name)
    groups, most = list(alike.items()), max(most, problem.least)
    if problem.text:
        yield paragraph(problem.text)
    yield from (paragraph(clipped(detail), indent=2) for detail in problem.details[:most])
    yield from map(Text, problem.commands)
    for why, names in groups[:most]:
        yield paragraph(clipped(_named(names, 50) + why.removesuffix(": ")), indent=2)
    if rest := [name for _, names in groups[most:] for name in names]:
        yield paragraph(f"Also {_named(rest, 80)}", indent=2)


def _named(names: Sequence[str], chars: int) -> str:
    """As many of the names as fit. The rest are not counted, since a check lists only some of its samples."""
    fit = max(1, sum(length <= chars for length in accumulate(len(name) + 2 for name in names)))
    return ", ".join(names[:fit]) + " and others" * (fit < len(names))


def _problem(check: Check) -> Problem:
    text = _P_VALUE.sub("", check.message)
    if check.name == CASES:
        text = text.partition(". ")[0].removesuffix(".") + "." * bool(text)
    elif check.name != _LOST:
        text = f"{check.name}: {text}"
    samples, details = {fall.id: f": {fall_in_words(fall)}" for fall in check.falls}, []
    for detail in check.details:
        if not check.drop and (about := _SAMPLE.fullmatch(detail)):
            samples[about[1]] = about[2]
        elif not detail.startswith("and ") and detail.removeprefix(f"{check.name}: ") not in check.message:
            details.append(detail)
    return Problem(text, samples, details, commands(check), check.name)


def _order(check: Check) -> tuple[bool, ...]:
    """Cases and lost samples, then what else is not a drop, then drops. A limit goes last, as their outcome."""
    is_limit = check.name.endswith((":floor", ":ceiling"))
    is_metric = bool(check.drop and check.drop.metric)
    return check.name != CASES, check.name != _LOST, is_limit, check.drop is not None, is_metric


def _widest(checks: Sequence[Check], run: Run | None) -> Iterator[Check]:
    """The checks without each drop that is part of another: of the same measure, over the same datasets or more."""
    aggregates = aggregates_over(run.manifest, counted_datasets(run)) if run else []
    members = {each.key: set(each.weights) for each in aggregates}
    kept: list[tuple[str, set[str]]] = []

    def reach(check: Check) -> tuple[str, set[str]]:
        assert check.drop
        group = check.name.rpartition("/")[0] if check.drop.metric else check.name
        measure = check.drop.metric.removesuffix(OUTSIDE).partition(":")[0]
        return SCORE if measure == TEXT_SCORE else measure, members.get(group, {group})

    yield from (check for check in checks if not check.drop)
    for check in sorted((each for each in checks if each.drop), key=lambda each: -len(reach(each)[1])):
        measure, datasets = reach(check)
        if not any(measure == other and datasets <= wider for other, wider in kept):
            kept.append((measure, datasets))
            yield check
