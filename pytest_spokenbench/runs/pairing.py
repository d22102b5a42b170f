"""The samples on which runs can be compared: those that count in every run, with the same question in each.

The gate, the ranking, the arena and the reports all pair by this rule. `core.signatures.differences` then says
whether the runs were measured alike.
"""

from collections.abc import Iterator

from pytest_spokenbench.core.records import Record
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import by_dataset

Row = tuple[Record, ...]
"""One sample's record in each run."""


def same_question(*records: Record, exact: bool = False) -> bool:
    """Whether these records of one sample have the same input and reference.

    A sample that failed before it was read has no hash. It matches any question, unless `exact` is set.
    """
    return len({each.hash for each in records if exact or each.hash or each.status == "scored"}) <= 1


def shared_rows(*runs: Run, exact: bool = False) -> Iterator[Row]:
    """The samples that count in every run with the same question, in the first run's order."""
    for sample_id in runs[0].records:
        row = tuple([record for run in runs if (record := run.records.get(sample_id)) and record.counts])
        if len(row) == len(runs) and same_question(*row, exact=exact):
            yield row


def questions(run: Run) -> dict[str, dict[str, str]]:
    """The hash of every sample that counts, by dataset and id. Runs with equal ones share all their samples."""
    counted = by_dataset(record for record in run.records.values() if record.counts)
    return {key: {record.id: record.hash for record in records} for key, records in counted.items()}
