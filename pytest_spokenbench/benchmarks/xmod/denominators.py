"""The same figures with failed calls treated the other way, since that choice moves a score by whole points."""

from msgspec.structs import replace

from pytest_spokenbench.benchmarks.xmod.agreement import ScoreTables, agreement_statistics
from pytest_spokenbench.benchmarks.xmod.sums import aggregates
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import AggregateStatistic, Summary, summarise

PUBLISHED = "published"
ALL_ROWS = "all_rows"
ANSWERED = "answered"


def is_published(summary: Summary) -> bool:
    """Whether the run was imported under the authors' convention, in which a failed call is `unscored`."""
    return any(stat.signature.get("scoring") == PUBLISHED for stat in summary.datasets.values())


def other_denominator(run: Run, summary: Summary) -> dict[str, AggregateStatistic]:
    """`xmod/all_rows/...` where failed calls were left out, and `xmod/answered/...` where some counted as 0."""
    ours = [record for record in run.records.values() if record.dataset.startswith("xmod/")]
    if is_published(summary):
        name = ALL_ROWS
        ours = [each.with_status("failed") if each.status == "unscored" else each for each in ours]
    elif any(record.status == "failed" for record in ours):
        name = ANSWERED
        ours = [each.with_status("unscored") if each.status == "failed" else each for each in ours]
    else:
        return {}
    answers = ScoreTables(ours)
    other = summarise(
        Run(run.folder, run.manifest, {record.id: record for record in ours}),
        (replace(each, has_metrics=False) for each in aggregates(answers.cells)),
    )
    stats = other.aggregates | dict(agreement_statistics(answers, other))
    return {under(name, key): stat for key, stat in stats.items()}


def under(denominator: str, key: str) -> str:
    return key.replace("xmod/", f"xmod/{denominator}/", 1)
