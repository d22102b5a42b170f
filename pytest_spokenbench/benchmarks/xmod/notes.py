"""What a reader of XModBench's figures must know."""

from collections.abc import Iterator

from pytest_spokenbench.benchmarks.evidence import custom_note
from pytest_spokenbench.benchmarks.xmod.catalogue import DIRECTIONS, LITE, SIZES, Cell
from pytest_spokenbench.benchmarks.xmod.denominators import ALL_ROWS, ANSWERED
from pytest_spokenbench.benchmarks.xmod.sums import DIFFERENCES, key
from pytest_spokenbench.core.formatting import counted, listed
from pytest_spokenbench.runs.summary import Summary

_HANDFUL = 30


def notes(summary: Summary) -> Iterator[str]:
    cells = {name: each for name, each in summary.datasets.items() if name.startswith("xmod/")}
    scored = {name: each for name, each in cells.items() if each.score is not None}
    if not any("scoring" in each.signature for each in cells.values()):  # An import gives its own reason.
        yield from custom_note(summary, "XModBench", SIZES)
    if any(each.signature.get("edition") == LITE for each in scored.values()):
        yield "XModBench Lite: do not rank it beside the paper's figures, which are on the full set."
    thin = sorted((each.scored, name) for name, each in scored.items() if each.source != "starter")
    if named := [f"{name} ({replies})" for replies, name in thin if replies < _HANDFUL]:
        yield (
            f"Too few replies to trust (under {_HANDFUL}) in {counted(len(named), 'XModBench cell')}, which weigh as "
            f"much as any other: {listed(named, 5)}."
        )
    for name, status in ((ALL_ROWS, "unscored"), (ANSWERED, "failed")):
        own, other = (summary.aggregates.get(key(each, "overall")) for each in ("", name))
        if own and other and (failed := sum(getattr(each, status) for each in cells.values())):
            answered, all_rows = (own, other) if name == ALL_ROWS else (other, own)
            yield (
                f"XModBench overall is {answered.score:.2f} with {counted(failed, 'failed call')} left out, as in the "
                f"paper, and {all_rows.score:.2f} with every question counted. See {key(name, 'overall')}."
            )
    subtasks = {frozenset(c.subtask for c in map(Cell.of, scored) if c.direction == each) for each in DIRECTIONS}
    if len(subtasks - {frozenset()}) > 1 and any(key(name) in summary.aggregates for name in DIFFERENCES):
        yield (
            "XModBench's directions have scores in different subtasks here, so consistency, disparity and imbalance "
            "partly compare subtasks."
        )
