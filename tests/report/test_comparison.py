from pathlib import Path

import pytest

from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.report.comparison import RunChanges
from pytest_spokenbench.report.entry import SummarisedRun
from pytest_spokenbench.report.html.judging import Judging
from pytest_spokenbench.report.html.listing import SampleList
from pytest_spokenbench.report.leaderboard import standings
from pytest_spokenbench.report.overview import sections
from pytest_spokenbench.report.trends import trends
from tests.report.toy import LLM_JUDGED, everywhere
from tests.support.runs import DESELECTED, make_run

pytestmark = pytest.mark.usefixtures("toy")


def entry(scores, name="run", signature=LLM_JUDGED, **options):
    run = make_run(scores, folder=Path(name), signature=signature, **options)
    return SummarisedRun(name, run, summary_of(run))


def test_a_change_is_taken_over_shared_samples_only():
    changed = {"score": 100, "hash": "another question"}
    comparison = RunChanges(entry({"toy/a": [80, 0, 0, 0]}), entry({"toy/a": [60, "unscored", DESELECTED, changed]}))
    change = comparison.changes["toy/overall"]
    assert (change.before, change.amount, change.detail) == (80, -20, "80.0 to 60.0 on 1 shared sample")
    assert "Lost since the baseline (1 unscored, 1 changed): toy/a/2, toy/a/4." in comparison.notes


@pytest.mark.parametrize(
    ("before", "after", "tone"),
    [([100] * 3, [0] * 3, "noise"), ([100] * 8, [0] * 8, "worse"), ([0] * 8, [20] * 8, "better"), ([9], [9], "noise")],
)
def test_only_a_change_beyond_chance_is_coloured(before, after, tone):
    assert RunChanges(entry({"toy/a": before}), entry({"toy/a": after})).changes["toy/a"].tone == tone


def test_more_errors_are_worse():
    old, new = (entry({"toy/a": [{"score": 50, "metrics": {"error_rate": rate}}] * 8}) for rate in (2, 9))
    change = RunChanges(old, new).changes["toy/overall/error_rate"]
    assert (change.amount, change.tone) == (7, "worse")


def test_another_judge_compares_nothing():
    new = entry({"toy/a": [0]}, signature=LLM_JUDGED | {"judge": "other"})
    comparison = RunChanges(entry({"toy/a": [100]}), new)
    assert {change.amount for change in comparison.changes.values()} == {None}
    assert "judge: anthropic:some-model in the baseline, other now" in comparison.notes[0]
    assert SampleList(new.run, comparison, Judging({"new": new.run})).index()["change"] == [None]


def test_a_mean_over_other_datasets_is_not_compared():
    changes = RunChanges(entry({"toy/a": [100]}), entry({"toy/a": [90], "toy/b": [0]})).changes
    assert (changes["toy/a"].amount, changes["toy/b"].amount, changes["toy/overall"].amount) == (-10, None, None)


def test_the_mos_model_and_the_load_bear_only_on_their_own_measures():
    scores = {"toy/a": [{"score": 50, "metrics": {"mos": 4, "total_time": 1, "error_rate": 3}}]}
    changes = RunChanges(entry(scores), entry(scores, signature=LLM_JUDGED | {"mos": "utmos"}, concurrency=8)).changes
    apart = [key for key, change in changes.items() if change.amount is None]
    assert apart == ["toy/overall/mos", "toy/overall/total_time", "toy/a/mos", "toy/a/total_time"]


def test_a_trend_joins_only_runs_that_are_alike():
    entries = [
        entry({"toy/a": [10, 10]}, "first"),
        entry({"toy/a": [20, 20]}, "rejudged", LLM_JUDGED | {"asr": "tiny"}),
        entry({"toy/a": [30, DESELECTED]}, "limited"),
        entry({"toy/a": [40, 40]}, "last"),
    ]
    (chart,), notes, best = trends(entries, sections(entries[-1].run, entries[-1].summary))
    assert [(mark.name, mark.joined) for mark in chart.marks] == [("first", True), ("limited", False), ("last", True)]
    assert "rejudged is left out where it was measured differently: asr tiny, not whisper-small." in notes
    assert best == ["The best run is last, with a score of 40.0."]


@pytest.mark.parametrize(
    ("runs", "best"),
    [
        ([(90, 4), (91, 3), (60, 4)], "The best run is 0, with a score of 90.0. 1 scores 91.0, and trails in MOS."),
        ([(90, 4), (95, 3), (60, 4)], "The best run is 1, with a score of 95.0. 1 scores 95.0, and trails in MOS."),
        ([(90, 4), (90, 3.95), (60, 3)], "The best runs are 0, 1, with a score of 90.0."),
    ],
)
def test_the_best_run_leads_in_score_and_then_trails_in_least(runs, best):
    entries = [entry({"toy/a": [{"score": s, "metrics": {"mos": m}}]}, str(n)) for n, (s, m) in enumerate(runs)]
    assert trends(entries, sections(entries[-1].run, entries[-1].summary)).best == [best]


@pytest.mark.parametrize(
    ("scores", "judge", "apart"),
    [
        (everywhere([50, "failed"]), "anthropic:x", []),
        (everywhere([50]), "local/1", ["local judge"]),
        (everywhere([50, DESELECTED]), "anthropic:x", ["only part of the data"]),
        (everywhere([50, "unscored"]), "anthropic:x", ["only part of the data"]),
        ({"toy/a": [50]}, "anthropic:x", ["only part of the data"]),
        (everywhere([{"score": 50, "flags": ("estimate",)}]), "anthropic:x", ["estimated scores"]),
    ],
)
def test_what_keeps_a_run_out_of_the_published_ranking(scores, judge, apart):
    assert standings([entry(scores, signature={"judge": judge})])[0].apart == apart


def test_an_earlier_run_with_a_local_judge_does_not_ride_into_the_ranking():
    (standing,) = standings([entry(everywhere([99]), "old", {"judge": "local/1"}), entry(everywhere([50]), "new")])
    assert [row.label for row in standing.ranking] == ["Strong", "new", "Weak"]
    assert standing.left_out == ["old"]
