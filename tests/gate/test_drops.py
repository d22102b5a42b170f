import numpy as np
import pytest

from pytest_spokenbench.core.errors import InputError
from tests.support.gating import A1, A2, ALL, B1, B2, check, failed, judge
from tests.support.runs import DESELECTED, SIGNATURE, make_run


def level(score, size=50, **changed):
    return make_run({key: [score] * size for key in ALL} | changed)


def spoken(size=10, **metrics):
    return {key: [{"score": 80, "metrics": metrics}] * size for key in ALL}


def noisy(seed, size, drop=0):
    rng = np.random.default_rng(seed)
    return make_run({key: rng.normal(60 - drop, 10, size).clip(0, 100).tolist() for key in ALL})


def test_identical_runs_pass_even_strictly_on_four_samples():
    run = make_run(spoken(4, mos=4.2, error_rate=3))
    result = judge(run, run, strict=True)
    assert result.verdict == "passed"
    assert [each.name for each in result.checks] == [
        *("samples", "signature", "toy/overall", "toy/a", "toy/b", "toy/overall/mos", "toy/overall/error_rate"),
        "datasets",
    ]


def test_a_drop_fails_only_when_it_is_both_real_and_over_the_allowance():
    assert not failed(judge(level(80), level(78)))
    assert failed(judge(level(80), level(77))) == {"toy/overall", "toy/a", "toy/b", *ALL}
    assert not failed(judge(level(80), level(77), max_drop=("3",)))


def test_a_key_has_its_own_allowance_and_the_last_entry_wins():
    assert failed(judge(level(80), level(79), max_drop=("toy/a=5", "toy/a=0.5"))) == {"toy/a"}


def test_one_dataset_that_collapses_fails_by_name_with_the_samples_that_fell_most():
    result = judge(level(80), level(80, **{A2: [70] * 48 + [0, 30]}), max_drop=("toy/a=50", "toy/overall=50"))
    assert failed(result) == {A2}
    assert [fall[:3] for fall in check(result, A2).falls[:2]] == [(f"{A2}/49", 80, 0), (f"{A2}/50", 80, 30)]


def test_four_samples_prove_nothing_alone_but_do_when_pooled():
    result = judge(level(100, 4), level(0, 4))
    assert "toy/overall" in failed(result)
    assert failed(result).isdisjoint(ALL)


def test_too_few_samples_are_inconclusive_and_fail_when_strict():
    few = noisy(2, 20), noisy(1, 20)
    overall = check(judge(*few), "toy/overall")
    assert overall.verdict == judge(*few).verdict == "inconclusive"
    assert f"minimum detectable drop is {overall.drop.detectable:.2f}" in overall.message
    assert "toy/overall" in failed(judge(*few, strict=True))
    assert judge(noisy(1, 1000), noisy(2, 1000), strict=True).verdict == "passed"


def test_a_clear_gain_passes_on_few_samples():
    assert judge(noisy(1, 30, drop=35), noisy(2, 30), strict=True).verdict == "passed"


def test_keys_that_are_one_figure_are_one_test():
    run = make_run({A1: [50] * 4, A2: [50] * 4})
    assert [each.name for each in judge(run, run).checks if each.drop] == ["toy/a"]


def test_mos_may_not_fall_and_the_error_rate_may_not_rise():
    baseline = make_run(spoken(mos=4.0, error_rate=10))
    assert failed(judge(baseline, make_run(spoken(mos=3.8, error_rate=0)))) == {"toy/overall/mos"}
    assert failed(judge(baseline, make_run(spoken(mos=4.5, error_rate=13)))) == {"toy/overall/error_rate"}
    assert not failed(judge(baseline, make_run(spoken(mos=3.8, error_rate=13)), max_drop=("mos=.3", "error_rate=4")))


def test_the_worst_replies_going_silent_is_no_improvement():
    good = {"score": 0, "metrics": {"mos": 4.5, "error_rate": 0}}
    poor = {"score": 0, "metrics": {"mos": 2.0, "error_rate": 40}}
    result = judge(make_run({A1: [good, poor] * 20}), make_run({A1: [good, {"score": 0}] * 20}))
    assert failed(result) == {"toy/overall/mos", "toy/overall/error_rate"}
    assert "20 no longer gave a value" in check(result, "toy/overall/mos").message


def test_a_model_that_is_silent_as_often_as_before_passes():
    said = {"score": 0, "metrics": {"mos": 4.0}}
    assert not failed(judge(make_run({A1: [said, 0] * 30}), make_run({A1: [0, said] * 30})))


def test_latency_is_gated_on_request_and_one_slow_warm_up_hides_nothing():
    before = spoken(first_audio=0.5)
    before[A1] = [{"score": 80, "metrics": {"first_audio": 60.0}}, *before[A1][1:]]
    runs = make_run(before), make_run(spoken(first_audio=0.8))
    assert not failed(judge(*runs))
    result = judge(*runs, max_drop=("first_audio=0.2",))
    assert check(result, "toy/overall/first_audio").drop.amount == pytest.approx(0.3)
    assert failed(result) == {"toy/overall/first_audio"}
    assert failed(judge(*runs, max_drop=("toy/b/first_audio=0.2",))) == {"toy/b/first_audio"}


def test_latency_under_another_load_is_not_compared():
    runs = make_run(spoken(rtf=0.5)), make_run(spoken(rtf=0.5), concurrency=8)
    assert (
        "1 replies in flight in the baseline, and 8"
        in check(judge(*runs, max_drop=("rtf=1",)), "toy/overall/rtf").message
    )


def test_another_mos_model_fails_but_the_scores_are_still_compared():
    result = judge(make_run(spoken(mos=4.0)), make_run(spoken(mos=3.0), signature=SIGNATURE | {"mos": "utmos"}))
    assert failed(result) == {"signature"}
    assert check(result, "signature").details[0].startswith("mos: distillmos in the baseline, utmos now")
    assert {each.name for each in result.checks if each.drop} == {"toy/overall", "toy/a", "toy/b"}


def test_a_run_without_the_baselines_mos_cannot_pass():
    runs = make_run(spoken(mos=4.0)), make_run(spoken(), signature=SIGNATURE | {"mos": "none"})
    assert {each.name for each in judge(*runs).checks if each.verdict != "passed"} == {"signature"}
    assert judge(*runs).verdict == "inconclusive"
    assert failed(judge(*runs, strict=True)) == {"signature"}


def test_a_baseline_without_mos_leaves_it_out_in_view():
    result = judge(make_run(spoken(), signature=SIGNATURE | {"mos": "none"}), make_run(spoken(mos=4.0)))
    assert result.verdict == "passed"
    assert result.notes == ("MOS is not gated, since the baseline has none (4 datasets).",)


def test_a_threshold_on_mos_fails_without_a_mos_model():
    runs = make_run(spoken(mos=4.0)), make_run(spoken(), signature=SIGNATURE | {"mos": "none"})
    assert failed(judge(*runs, max_drop=("mos=0.2",))) == {"mos"}
    assert failed(judge(*runs, max_drop=("toy/overall/mos=0.2",))) == {"toy/overall/mos"}


@pytest.mark.parametrize(
    ("key", "said"),
    [("toy/overal", "Did you mean toy/overall?"), ("toy/a/moss", "Did you mean toy/a/mos?"), ("toy/gap", "difference")],
)
def test_a_key_that_cannot_be_gated_is_refused(key, said):
    with pytest.raises(InputError) as refusal:
        judge(level(80), level(80), max_drop=(f"{key}=1",))
    assert said in str(refusal.value)


def test_a_threshold_outside_the_selection_is_noted():
    result = judge(level(80, 4), level(80, 4, **dict.fromkeys([B1, B2], [DESELECTED] * 4)), max_drop=("toy/b=1",))
    assert result.verdict == "passed"
    assert any("toy/b is not applied" in note for note in result.notes)


def test_a_change_that_is_the_same_in_every_sample_has_no_rounding_left_in_its_detectable_drop():
    before, after = (
        make_run({"uro/MLC": [{"score": 100, "metrics": {"mos": mos + n / 70}} for n in range(40)]})
        for mos in (4.1, 3.3)
    )
    assert {each.drop.detectable for each in judge(before, after).checks if each.drop and each.drop.metric} == {0}
