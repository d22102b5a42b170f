"""A condition that the baseline lacks may cost points, but not most of them."""

import pytest
from msgspec.structs import replace

from pytest_spokenbench.core.records import DatasetInfo
from tests.support.gating import A1, check, failed, judge
from tests.support.runs import dataset_named, make_run


def run_of(**by_condition):
    """The same samples of one dataset, as `clean` and under each other condition."""
    keys = {name: A1 if name == "clean" else f"{A1}@{name}" for name in by_condition}
    run = make_run(
        {
            keys[name]: [{"score": score, "item": f"{A1}/{number}"} for number, score in enumerate(scores, 1)]
            for name, scores in by_condition.items()
        }
    )
    run.manifest.datasets.setdefault(A1, DatasetInfo(dataset_named(A1), {}, 0))
    for name in by_condition.keys() - {"clean"}:
        info = run.manifest.datasets[keys[name]]
        run.manifest.datasets[keys[name]] = replace(info, dataset=replace(info.dataset, condition=name))
    return run


@pytest.mark.parametrize(
    ("clean", "phone", "fails"),
    [
        ([100] * 20, [0] * 20, True),
        ([100] * 20, [100] * 4 + [0] * 16, True),
        ([80] * 20, [20] * 20, True),
        ([100, 100, 0], [0, 0, 0], True),
        ([100] * 20, [100] * 14 + [0] * 6, False),
        ([100, 100, 100, 0], [100, 0, 0, 0], False),
    ],
)
def test_a_collapse_fails_and_a_loss_or_chance_does_not(clean, phone, fails):
    result = judge(run_of(clean=clean), run_of(clean=clean, phone=phone))
    assert failed(result) == ({"toy@phone:collapse"} if fails else set())


def test_a_floor_of_its_own_says_what_a_condition_may_lose():
    runs = run_of(clean=[100] * 9), run_of(clean=[100] * 9, phone=[20] * 9)
    assert not failed(judge(*runs, min_score=[f"{A1}@phone=10"]))
    assert failed(judge(*runs, min_score=["toy/a@phone=10"])) == {"toy/a@phone:floor"}, "that mean is partial"


def test_silence_and_a_collapse_that_the_baseline_has_are_no_fault():
    run = run_of(clean=[100] * 9, phone=[0] * 9, silence=[0] * 9)
    assert not failed(judge(run_of(clean=[100] * 9, phone=[0] * 9), run))


def test_a_baseline_with_no_clean_samples_lends_its_other_conditions():
    result = judge(run_of(call=[90] * 9), run_of(call=[90] * 9, phone=[10] * 9))
    assert "scores 10.0 on 9 samples that scored 90.0" in check(result, "toy@phone:collapse").message


def test_it_ends_a_real_run_with_1(project):
    project.counting_dataset(3)
    project.counting_model()
    project.run("--model=counter", "--data=data", out="good").ok()
    result = project.run("--model=counter", "--data=data", "--conditions=clean,speed:2", "--baseline=good").ok(1)
    assert "@speed:2:collapse" in result.output
