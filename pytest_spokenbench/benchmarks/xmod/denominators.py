"""The same figures with failed calls treated the other way, since that choice moves a score by whole points."""

from dataclasses import replace as with_changes

from msgspec.structs import replace

from pytest_spokenbench.benchmarks.xmod.agreement import Answers, agreement_figures
from pytest_spokenbench.benchmarks.xmod.sums import aggregates
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import AggregateStatistic, Summary, summarise

PUBLISHED = "published"
ALL_ROWS = "all_rows"
ANSWERED = "answered"


def is_published(summary: Summary) -> bool:
    """Whether the run was imported under the authors' convention, in which a failed call is `unscored`."""
    return any(figure.signature.get("scoring") == PUBLISHED for figure in summary.datasets.values())


def other_denominator(run: Run, summary: Summary) -> dict[str, AggregateStatistic]:
    """`xmod/all_rows/...` where failed calls were left out, and `xmod/answered/...` where some counted as 0."""
    ours = [record for record in run.records.values() if record.dataset.startswith("xmod/")]
    if is_published(summary):
        name = ALL_ROWS
        ours = [replace(each, status="failed", score=0.0) if each.status == "unscored" else each for each in ours]
    elif any(record.status == "failed" for record in ours):
        name = ANSWERED
        ours = [replace(each, status="unscored", score=None) if each.status == "failed" else each for each in ours]
    else:
        return {}
    answers = Answers(ours)
    other = summarise(
        with_changes(run, records={record.id: record for record in ours}),
        (with_changes(each, measures=False) for each in aggregates(answers.cells)),
    )
    figures = other.aggregates | dict(agreement_figures(answers, other))
    return {under(name, key): figure for key, figure in figures.items()}


def under(denominator: str, key: str) -> str:
    return key.replace("xmod/", f"xmod/{denominator}/", 1)
