"""The samples on which runs can be compared: those that count in every run, with the same question in each.

The gate, the ranking, the arena and the reports all pair by this rule. `core.signatures.differences` then says
whether the runs were measured alike.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pytest_spokenbench.core.records import Record
from pytest_spokenbench.runs.folder import Run

Row = tuple[Record, ...]
"""One sample's record in each run."""


class Overlap(NamedTuple):
    """The samples that count in every one of some runs."""

    rows: dict[str, Row]
    """Those with the same question, by id, in the first run's order."""
    changed: set[str]
    """The ids of the others."""


def same_question(*records: Record, exact: bool = False) -> bool:
    """Whether these records of one sample have the same input and reference.

    A sample that failed before it was read has no hash. It matches any question, unless `exact` is set.
    """
    return len({each.hash for each in records if exact or each.hash or each.status == "scored"}) <= 1


def overlap(runs: Sequence[Run], *, exact: bool = False) -> Overlap:
    """Lines up the runs' samples by id. `exact` is as in `same_question`."""
    found = Overlap({}, set())
    for sample_id in runs[0].records:
        row = tuple(record for run in runs if (record := run.records.get(sample_id)) and record.counts)
        if len(row) < len(runs):
            continue
        if same_question(*row, exact=exact):
            found.rows[sample_id] = row
        else:
            found.changed.add(sample_id)
    return found


def questions(run: Run) -> dict[str, dict[str, str]]:
    """The hash of every sample that counts, by dataset and id. Runs with equal ones overlap exactly and wholly."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for record in run.records.values():
        if record.counts:
            found[record.dataset][record.id] = record.hash
    return dict(found)
