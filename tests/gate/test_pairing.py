import pytest

from pytest_spokenbench.core.records import EarlyStop
from pytest_spokenbench.core.settings import Selection
from tests.support.gating import A1, A2, check, failed, judge
from tests.support.runs import DESELECTED, NEVER_RAN, SIGNATURE, make_run

REST = [80] * 99


@pytest.mark.parametrize(
    ("last", "kind"),
    [
        ([], "missing"),
        (["skipped"], "skipped"),
        (["failed"], "failed"),
        (["unscored"], "unscored"),
        ([NEVER_RAN], "unscored"),
        ([{"score": 100, "hash": "another question"}], "changed"),
    ],
)
def test_one_lost_sample_fails_unless_it_is_allowed(last, kind):
    runs = make_run({A1: [*REST, 0]}), make_run({A1: REST + last})
    assert failed(judge(*runs)) == {"samples"}
    assert check(judge(*runs), "samples").details[0].startswith(f"{A1}/100 {kind}: ")
    assert judge(*runs, allow_lost=1).verdict == "passed"


def test_crashing_on_the_hardest_samples_does_not_pay():
    result = judge(make_run({A1: [100] * 20 + [10] * 20}), make_run({A1: [100] * 20 + ["failed"] * 20}), allow_lost=20)
    assert check(result, "toy/a").drop.after == 50
    assert "toy/a" in failed(result)


@pytest.mark.parametrize(("status", "pairs"), [("unscored", 99), ("skipped", 99), ("failed", 100)])
def test_what_went_wrong_in_the_baseline_too_is_no_loss(status, pairs):
    run = make_run({A1: [*REST, status]})
    result = judge(run, run)
    assert result.verdict == "passed"
    assert check(result, "toy/a").drop.pairs == pairs
    assert (f"{A1}/100" in "".join(result.notes)) == (status != "skipped")


def test_a_new_sample_is_noted_and_one_that_fails_is_lost():
    baseline = make_run({A1: REST})
    result = judge(baseline, make_run({A1: [*REST, 0]}))
    assert (result.verdict, result.notes) == (
        "passed",
        (f"Not compared, since the baseline has no score for them: {A1}/100.",),
    )
    assert failed(judge(baseline, make_run({A1: [*REST, "failed"]}))) == {"samples"}


def test_a_selection_is_compared_on_what_it_selected():
    baseline = make_run({A1: [20, 100, 100], A2: [100] * 3})
    result = judge(baseline, make_run({A1: [20, DESELECTED, DESELECTED], A2: [DESELECTED] * 2}))
    assert (result.verdict, check(result, "toy/a").drop.before) == ("passed", 20)
    assert result.notes == ("The selection leaves out 5 of the baseline's samples.",)


@pytest.mark.parametrize(("patterns", "lost"), [((), True), (("toy/a-*",), True), ((A1,), False)])
def test_a_dataset_gone_from_the_data_is_missing_unless_it_was_not_asked_for(patterns, lost):
    run = make_run({A1: [50]}, selection=Selection(datasets=patterns))
    assert failed(judge(make_run({A1: [50], A2: [50]}), run)) == ({"samples"} if lost else set())


def test_nothing_in_common_fails():
    assert failed(judge(make_run({A1: [50]}), make_run({A1: [DESELECTED], A2: [50]}))) == {"overlap"}


def test_another_signature_is_named_and_not_compared():
    result = judge(make_run({A1: REST}), make_run({A1: REST}, signature=SIGNATURE | {"judge": "anthropic"}))
    assert failed(result) == {"signature", "overlap"}
    assert check(result, "signature").details == (f"judge: local/1 in the baseline, anthropic now ({A1})",)


@pytest.mark.parametrize(
    ("other", "left", "verdict"), [(A2, 20, "passed"), ("uro/MLC", 20, "inconclusive"), ("uro/MLC", 0, "passed")]
)
def test_when_time_runs_out_samples_stand_only_for_those_of_their_own_benchmark(other, left, verdict):
    stop = EarlyStop("time", "Time ran out.", 30)
    run = make_run({A1: [100] * 250 + [DESELECTED] * 10, other: [100] * 5 + [DESELECTED] * left}, stopped_early=stop)
    assert judge(make_run({A1: [100] * 260, other: [100] * (5 + left)}), run).verdict == verdict


@pytest.mark.parametrize(("unscored", "fails"), [(10, set()), (11, {"unscored"})])
def test_a_run_that_is_mostly_unscored_fails_though_the_baseline_is_too(unscored, fails):
    scores = [80] * (20 - unscored) + ["unscored"] * unscored
    for run in (make_run({A1: scores}), make_run({A1: REST, "own/test_a": scores})):
        assert failed(judge(run, run)) == fails


@pytest.mark.parametrize(("transcript", "fails"), [(None, set()), ("The pin is 4471.", {"samples"})])
def test_a_case_that_was_answered_and_not_checked_is_lost_whatever_the_baseline(transcript, fails):
    run = make_run({"suite/s": [100, 100, {"status": "unscored", "transcript": transcript}]})
    assert failed(judge(run, run)) == fails
