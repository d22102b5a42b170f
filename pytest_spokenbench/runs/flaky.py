"""The samples whose verdict flips, between a run's repeats or between runs."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.settings import OBJECT
from pytest_spokenbench.core.signatures import differences
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.pairing import same_question

_PASS_MARK = 50
_LEAST_SPREAD = 50
"""In points. Grades on either side of the pass mark that are closer than this are one verdict."""


class Flaky(Struct, frozen=True):
    """A sample that passed with some of its replies, and not with others."""

    id: str
    """Without the number of a repeat."""
    passed: int
    total: int
    ids: tuple[str, ...]
    """Those of its records in the last run."""


def passes(record: Record) -> bool:
    """A suite's case passes if it broke no check, and any other sample if it scored over 50."""
    return not record.broken if record.broken is not None else (record.score or 0) > _PASS_MARK


def flaky_samples(*runs: Run) -> list[Flaky]:
    """The last run's flaky samples, with the most evenly split first. The runs come oldest first.

    A verdict must differ between replies of one model, or go back and forth. One change between two models is a
    regression or a gain. A run counts for a sample only if it asked the same question and measured it alike.
    """
    last = runs[-1]
    if len(runs) == 1 and last.manifest.selection.repeats == 1:
        return []
    replies = [_replies(run, last) for run in runs]
    models = [next(n for n, other in enumerate(runs) if _is_same_model(run, other)) for run in runs]
    found = []
    for name, latest in replies[-1].items():
        history = [
            (model, record)
            for model, of_run in zip(models, replies, strict=True)
            for record in of_run.get(name, ())
            if same_question(record, *latest)
        ]
        if _is_flaky(history):
            passed = sum(passes(record) for _, record in history)
            found.append(Flaky(name, passed, len(history), tuple(record.id for record in latest)))
    return sorted(found, key=lambda each: abs(each.passed / each.total - 0.5))


def _replies(run: Run, last: Run) -> dict[str, list[Record]]:
    """The records with a score of each sample that was measured as in the last run. Guesses at silence are left out."""
    alike = {
        key
        for key, info in run.manifest.datasets.items()
        if key in last.manifest.datasets
        and not info.dataset.is_silenced
        and not differences(run.manifest, last.manifest, key)
    }
    grouped = defaultdict(list)
    for record in run.records.values():
        if record.score is not None and record.dataset in alike:
            grouped[record.first_id].append(record)
    return grouped


def _is_flaky(history: Sequence[tuple[int, Record]]) -> bool:
    """`history` has each reply in order, with the number of its model."""
    if len({passes(record) for _, record in history}) < 2:
        return False
    if any(_flips([record for each, record in history if each == model]) for model in dict(history)):
        return True
    return sum(_flips([before, after]) for (_, before), (_, after) in pairwise(history)) > 1


def _flips(records: Sequence[Record]) -> bool:
    scores = [record.score or 0 for record in records]
    is_clear = max(scores) - min(scores) >= _LEAST_SPREAD or any(record.broken for record in records)
    return is_clear and len(set(map(passes, records))) > 1


def _is_same_model(run: Run, other: Run) -> bool:
    """Nothing is known of the weights of an object that `evaluate` was given."""
    ours, theirs = (replace(each.manifest.model, seed=0) for each in (run, other))
    return run is other or (ours == theirs and not ours.spec.startswith(OBJECT))
