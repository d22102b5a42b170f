"""Which replies a figure counts, and where its interval ends."""

from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.benchmarks.breakdowns import TEXT_GAP, text_statistics
from pytest_spokenbench.core.metrics import BUILT_IN_METRICS, TEXT_SCORE_DEFINITION
from pytest_spokenbench.core.records import TurnRecord
from pytest_spokenbench.core.responses import Timeline
from tests.support.runs import make_run

METRICS = BUILT_IN_METRICS | {"text_score": TEXT_SCORE_DEFINITION}


def summary(*samples):
    return summary_of(make_run({"uro/Repeat": [{"score": 100.0, **each} for each in samples]}, metrics=METRICS))


def test_a_live_reply_has_no_text_score_and_one_without_a_text_has_zero():
    written = {"metrics": {"text_score": 100.0}}
    live = {"turns": (TurnRecord("", (), transcript="Yes.", timeline=Timeline((0.0,))),)}
    unwritten = {"turns": (TurnRecord("", (), transcript="Yes."),)}
    assert summary(written, live).statistic("uro/Repeat/text_score").score == 100
    run = make_run({"uro/Repeat": [{"score": 100.0, **written}, {"score": 100.0, **live}]}, metrics=METRICS)
    gaps = text_statistics({"uro/Repeat": list(run.records.values())}, [], summary_of(run))
    assert gaps[f"uro/Repeat/{TEXT_GAP}"].score == 0
    assert summary(written, live, unwritten).statistic("uro/Repeat/text_score").score == 50


def test_the_interval_of_mos_ends_at_five():
    low, high = summary({"metrics": {"mos": 3.5}}, {"metrics": {"mos": 4.9}}).statistic("uro/Repeat/mos").ci95
    assert low < 4.2 < high == 5
