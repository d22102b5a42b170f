"""Samples and scores as rows, for CSV files and data frames."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from pytest_spokenbench.core.formatting import without_controls
from pytest_spokenbench.core.metrics import BUILT_IN_METRICS
from pytest_spokenbench.core.records import STATUSES, Record
from pytest_spokenbench.report.entry import SummarisedRun
from pytest_spokenbench.report.overview import labels_of
from pytest_spokenbench.runs.summary import Statistic

Cell = str | float | None

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_MAX_CELL_CHARS = 32_000
"""Excel holds 32,767, and spills the rest into the rows below."""


def sample_table(entries: Sequence[SummarisedRun]) -> tuple[list[str], Iterator[list[Cell]]]:
    """The header, and a row for each sample of each run."""
    metrics = list(dict.fromkeys(name for entry in entries for name in entry.run.manifest.metrics))
    texts = ["flags", "question", "reference", "transcript", "text", "reason"]
    # The metrics that differ between runs come last, so that no other column depends on them for its place.
    own = [name for name in metrics if name not in BUILT_IN_METRICS]
    header = ["run", "id", "dataset", "status", "score", *BUILT_IN_METRICS, *texts, "cause", *own]
    return header, (_sample_row(entry.name, record, own) for entry in entries for record in entry.run.records.values())


def score_table(entries: Sequence[SummarisedRun]) -> tuple[list[str], Iterator[list[Cell]]]:
    """The header, and a row for each aggregate, dataset and metric of each run."""
    header = ["run", "key", "score", "ci95_low", "ci95_high", "unit", "partial", *STATUSES, "caveats", "signature"]
    return header, (row for entry in entries for row in _score_rows(entry))


def _sample_row(run: str, record: Record, own_metrics: Sequence[str]) -> list[Cell]:
    turns = record.turns
    return [
        *(run, record.id, record.dataset, record.status, record.score),
        *map(record.metrics.get, BUILT_IN_METRICS),
        " ".join(record.flags),
        "\n".join(turn.question for turn in turns),
        "\n".join(" | ".join(turn.references) for turn in turns),
        "\n".join(turn.transcript or "" for turn in turns) if turns else record.transcript,
        "\n".join(turn.text or "" for turn in turns),
        record.reason,
        record.cause,
        *map(record.metrics.get, own_metrics),
    ]


def _score_rows(entry: SummarisedRun) -> Iterator[list[Cell]]:
    datasets, no_counts = entry.summary.datasets, [None] * len(STATUSES)

    def start(key: str, stat: Statistic) -> list[Cell]:
        return [entry.name, key, stat.score, *(stat.ci95 or (None, None)), stat.unit]

    for key, aggregate in entry.summary.aggregates.items():
        labels = dict.fromkeys(label for each in entry.datasets_behind(key) for label in labels_of(datasets[each]))
        yield [*start(key, aggregate), "yes" if aggregate.partial else "no", *no_counts, ", ".join(labels), None]
    for key, dataset in datasets.items():
        signature = " | ".join(f"{part}:{value}" for part, value in dataset.signature.items())
        about = [", ".join(labels_of(dataset)), signature]
        yield [*start(key, dataset), None, *(getattr(dataset, status) for status in STATUSES), *about]
        for name, measure in dataset.metrics.items():
            yield [*start(f"{key}/{name}", measure), None, *no_counts, *about]


def as_csv(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """CSV that a spreadsheet opens with its Chinese intact, and runs no formula from."""
    text = io.StringIO()
    # With every text in quotes, a spreadsheet that splits on semicolons cannot start a cell in mid-text.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(header)
    writer.writerows([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _inert(text: str) -> str:
    text = without_controls(text.replace("\0", ""))
    if len(text) > _MAX_CELL_CHARS:
        text = f"{text[:_MAX_CELL_CHARS]}…"
    return f"'{text}" if _FORMULA.match(text) else text
