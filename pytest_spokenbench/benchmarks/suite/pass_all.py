"""`suite/NAME/pass_all`: the share of a suite's cases that pass in every one of their repeats, known as pass^k."""

from pytest_spokenbench.benchmarks.breakdowns import score_statistic
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.runs.repeats import item_of
from pytest_spokenbench.runs.summary import AggregateStatistic, Summary, is_partial
from pytest_spokenbench.stats.intervals import Stratum

PASS_ALL = "pass_all"


def pass_all(key: str, cases: list[Record], summary: Summary) -> AggregateStatistic | None:
    """Each record has the mean score of a case's repeats, which is 100 only if none of them broke a check."""
    counted = [each for each in cases if each.score is not None]
    if not counted:
        return None
    passes = [100.0 if each.score == 100 else 0.0 for each in counted]
    return score_statistic([Stratum(1, passes, list(map(item_of, counted)))], is_partial([key], summary.datasets))
