"""The samples on which runs can be compared: those that count in every run, with the same question in each.

The gate, the ranking, the arena and the reports all pair by this rule. `core.signatures.differences` then says
whether the runs were measured alike.
"""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from pytest_spokenbench.core.records import Record
from pytest_spokenbench.runs.folder import Run

Row = tuple[Record, ...]
"""One sample's record in each run."""


def same_question(*records: Record, exact: bool = False) -> bool:
    """Whether these records of one sample have the same input and reference.

    A sample that failed before it was read has no hash. It matches any question, unless `exact` is set.
    """
    read = [each for each in records if exact or each.hash or each.status == "scored"]
    return len({each.hash for each in read}) <= 1 or len({each.question_hash for each in read}) == 1


def shared_rows(*runs: Run, exact: bool = False) -> Iterator[Row]:
    """The samples that count in every run with the same question, in the first run's order."""
    for sample_id in runs[0].records:
        row = tuple([record for run in runs if (record := run.records.get(sample_id)) and record.counts])
        if len(row) == len(runs) and same_question(*row, exact=exact):
            yield row


def renumbered(baseline: Run, run: Run) -> Run:
    """The baseline with the replies of its own tests under the ids that the same questions have in the run.

    A test that makes one call more or fewer gives all its later replies other numbers.
    """

    def apart(one: Run, other: Run) -> Iterator[tuple[object, str]]:
        for record in one.records.values():
            twin = other.records.get(record.id)
            if record.hash and not (twin and same_question(record, twin)):
                yield (record.dataset, record.test_id, record.repeat, record.question_hash), record.id

    own = [each.only(record for record in each.records.values() if record.made_by_tests) for each in (run, baseline)]
    free = defaultdict(list)
    for question, record_id in apart(*own):
        free[question].append(record_id)
    moved = {record_id: free[question].pop(0) for question, record_id in apart(*own[::-1]) if free[question]}
    kept = (record for record in baseline.records.values() if record.id in moved or record.id not in moved.values())
    return baseline.only(replace(each, id=moved.get(each.id, each.id)) for each in kept) if moved else baseline


def questions(run: Run) -> dict[str, dict[str, str]]:
    """The hash of every sample that counts, by dataset and id. Runs with equal ones share all their samples."""
    found: dict[str, dict[str, str]] = {}
    for record in run.records.values():
        if record.counts:
            found.setdefault(record.dataset, {})[record.id] = record.question_hash
    return found
