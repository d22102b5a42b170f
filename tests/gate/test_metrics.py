"""The gate on a user's metrics, whose values may be negative, tiny, missing, or bad in both directions."""

import numpy as np
import pytest
from msgspec.structs import replace

from pytest_spokenbench.core.metrics import BUILT_IN_METRICS, define_metric
from tests.support.gating import A1, check, failed, judge
from tests.support.runs import make_run

KEY = "toy/overall/mine"


def run_of(values, higher_is_better=True, max_drop=1.0, unit=""):
    samples = [{"score": 50, "metrics": {} if value is None else {"mine": float(value)}} for value in values]
    metrics = BUILT_IN_METRICS | {"mine": define_metric("mine", unit, higher_is_better, max_drop)}
    return make_run({A1: samples}, metrics=metrics)


@pytest.mark.parametrize(
    ("higher_is_better", "failing"), [(True, [-12]), (False, [-8]), (None, [-12, -8])], ids=["up", "down", "either"]
)
def test_the_direction_decides_which_change_is_a_regression(higher_is_better, failing):
    baseline = run_of([-10] * 20, higher_is_better)
    runs = {value: run_of([value] * 20, higher_is_better) for value in (-12, -10.5, -10, -9.5, -8)}
    assert [value for value, run in runs.items() if failed(judge(baseline, run))] == failing


def test_a_metric_of_any_scale_is_gated():
    assert failed(judge(run_of([3e-12] * 20, max_drop=1e-13), run_of([2e-12] * 20, max_drop=1e-13))) == {KEY}


@pytest.mark.parametrize("higher_is_better", [True, False, None])
@pytest.mark.parametrize("value", [0, 0.01, -5])
def test_values_that_vanish_are_never_no_change(higher_is_better, value):
    baseline = run_of([value] * 40, higher_is_better)
    assert failed(judge(baseline, run_of([value] * 25 + [None] * 15, higher_is_better))) == {KEY}
    assert check(judge(baseline, run_of([value] * 39 + [None], higher_is_better)), KEY).drop.amount > 0
    assert failed(judge(run_of([value], higher_is_better), run_of([None], higher_is_better))) == {KEY}


def test_a_change_in_either_direction_keeps_the_false_alarm_rate():
    rng = np.random.default_rng(0)

    def noisy():
        return run_of([None if rng.random() < 0.1 else rng.normal() for _ in range(30)], None, max_drop=0)

    # Beside scores that never differ, the metrics have a fifth of the budget of 5%.
    assert sum(bool(failed(judge(noisy(), noisy()))) for _ in range(500)) <= 10


def test_what_is_not_gated_is_said():
    runs = run_of([5] * 20, max_drop=None), run_of([0] * 20, max_drop=None)
    assert judge(*runs).notes == ("Not gated, for lack of a max_drop: mine.",)
    assert failed(judge(*runs, max_drop=("mine=1",))) == {KEY}
    new = judge(make_run({A1: [50] * 20}), run_of([0] * 20))
    assert (new.verdict, new.notes) == ("passed", ("mine is not gated, since the baseline has none (1 dataset).",))


def test_values_in_another_unit_are_not_compared():
    result = judge(run_of([1] * 20, unit="s"), run_of([1000] * 20, unit="ms"))
    assert check(result, "signature").details == (f"unit of mine: 's' in the baseline, 'ms' now ({A1})",)


def test_silence_cannot_lift_a_metric_over_its_floor():
    run = run_of([9] * 5)
    silent = make_run(
        {A1: [{"score": 50, "metrics": {"mine": 9.0}}] * 5 + [{"score": 0, "flags": ("silent",)}] * 5},
        metrics=run.manifest.metrics,
    )
    assert [failed(judge(None, each, min_score=(f"{A1}/mine=8",))) for each in (run, silent)] == [
        set(),
        {f"{A1}/mine:floor"},
    ]


@pytest.mark.parametrize("higher_is_better", [False, None])
def test_values_that_appear_do_not_hide_a_drop(higher_is_better):
    baseline, run = (run_of(each, higher_is_better, 0.1) for each in ([0.5] * 12 + [None] * 88, [1] * 100))
    found = check(judge(baseline, run), KEY)
    assert (found.verdict, found.drop.before, found.drop.after, found.drop.pairs) == ("failed", 0.5, 1, 12)


def test_a_metric_that_gave_out_in_both_runs_is_inconclusive():
    metrics = BUILT_IN_METRICS | {"mine": define_metric("mine", "", True, 1)}
    run = make_run({A1: [{"score": 50, "metric_errors": {"mine": "it raised"}}] * 5}, metrics=metrics)
    assert check(judge(run, run), "mine:unmeasured").verdict == "inconclusive"


def test_an_own_test_whose_ids_all_changed_is_inconclusive():
    def run(file):
        made = make_run({A1: [50], "own/test_a": [50]})
        record = replace(made.records.pop("own/test_a/1"), id=f"own/test_a/{file}")
        made.records[record.id], made.manifest.selected["own/test_a"] = record, [record.id]
        return made

    assert judge(run("here"), run("here")).verdict == "passed"
    assert check(judge(run("here"), run("moved")), "own/test_a").verdict == "inconclusive"
