"""Latency is gated with no option, and by `:p95` and `--max-value`."""

import pytest

from pytest_spokenbench.core.errors import InputError
from tests.support.gating import A1, failed, judge
from tests.support.runs import make_run


def timed(seconds, hardware="one machine", **manifest):
    samples = [{"score": 100, "metrics": {"first_audio": each, "total_time": 4 * each}} for each in seconds]
    return make_run({A1: samples}, hardware=hardware, shared_hardware=False, **manifest)


MEDIAN, TAIL = "toy/overall/first_audio", "toy/overall/first_audio:p95"


@pytest.mark.parametrize(
    ("before", "after", "failures"),
    [
        ([0.01] * 4, [1.5] * 4, {MEDIAN, TAIL}),
        ([0.5] * 100, [0.5] * 91 + [30] * 9, {TAIL}),
        ([0.5] * 11, [0.5] * 10 + [30], {TAIL}),
        ([0.5] * 11, [0.5] * 10 + [3], set()),
        ([0.01] * 20, [0.4] * 20, set()),
        ([2] * 20, [3.5] * 20, set()),
    ],
)
def test_twice_as_long_and_half_a_second_longer_fails(before, after, failures):
    assert failed(judge(timed(before), timed(after))) == failures


def test_only_the_samples_that_got_slower_are_named():
    result = judge(timed([0.5] * 11), timed([0.501] * 10 + [30]))
    assert [fall.id for check in result.checks if check.name == TAIL for fall in check.falls] == [f"{A1}/11"]


@pytest.mark.parametrize("other", [{"hardware": "another"}, {"hardware": ""}, {"concurrency": 8}])
def test_unlike_runs_are_not_gated_and_say_so(other):
    result = judge(timed([0.1] * 9), timed([3] * 9, **other))
    assert result.verdict == "passed"
    assert any("first_audio is not gated" in note for note in result.notes)


@pytest.mark.parametrize("slow", [9, 45])
def test_a_named_median_does_not_hide_the_tail(slow):
    assert TAIL in failed(
        judge(timed([0.5] * 100), timed([30] * slow + [0.5] * (100 - slow)), max_drop="first_audio=0.2")
    )


def test_named_thresholds_replace_the_default():
    before, after = timed([0.5] * 20), timed([0.5] * 15 + [0.8] * 5, hardware="another")
    assert failed(judge(before, after, max_drop="first_audio:p95=0.2")) == {TAIL}
    assert failed(judge(before, after, max_drop=f"{A1}/first_audio:p95=0.2")) == {f"{A1}/first_audio:p95"}
    assert judge(before, timed([3] * 20), max_drop="first_audio=5").verdict != "failed"


def test_a_ceiling_needs_no_baseline_and_counts_silence_as_slow():
    run = timed([0.5] * 15 + [2] * 5)
    assert failed(judge(None, run, max_value={"first_audio": 1, "first_audio:p95": 1})) == {f"{TAIL}:ceiling"}
    mute = make_run({A1: [{"score": 100, "metrics": {"first_audio": 0.9}}] + [{"score": 0, "flags": ("silent",)}] * 3})
    assert judge(None, mute, max_value={f"{A1}/first_audio": 1}).verdict == "failed"


@pytest.mark.parametrize(
    ("keywords", "message"),
    [({"max_value": "mos=4"}, "higher is better"), ({"max_drop": "mos:p95=1"}, "only a latency")],
)
def test_a_threshold_that_cannot_work_is_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        judge(timed([1]), timed([1]), **keywords)


def test_a_slower_model_fails_a_real_run(project):
    project.counting_dataset(3)
    project.counting_model("time.sleep(float(os.environ.get('PAUSE', 0)))")
    options = ("--model=counter", "--data=data")
    project.run(*options, "--max-value=total_time:p95=60", out="good").ok()
    project.spokenbench("baseline", "good", "--out=good.json").ok()
    assert (
        "gate[uro/MLC/total_time]"
        in project.run(*options, "--baseline=good.json", "-rf", env={"PAUSE": "1.5"}).ok(1).output
    )
    assert "nothing for frist_audio" in project.run(*options, "--max-value=frist_audio=1").ok(4).output
