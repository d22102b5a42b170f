"""A fall that may be chance, through real runs with default options, and the statistics behind it."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pytest_spokenbench as sb
from pytest_spokenbench.stats.paired import exchange_p_value
from tests.support.gating import A1, check, judge
from tests.support.runs import make_run

RUN = ("--model=counter", "--data=data")
MODEL = """
    fault = os.environ.get("FAULT", "")
    if fault == "mute":
        return Reply(text="")
    if fault == "reworded":
        return Reply(text=random.choice(["The answer is {}.", "That makes {}.", "{}."]).format(row))
    first_time = open("calls.txt").read().split().count(str(row)) == 1
    if row <= int(os.environ.get("WRONG", 0)) and (fault != "once" or first_time):
        row += 100
"""


def with_baseline(project, size, *options):
    project.counting_dataset(size)
    project.counting_model(MODEL)
    project.run(*RUN, *options, out="good").ok()

    def run(*more, out=None, **env):
        (project.path / "calls.txt").write_text("")
        return project.run(*RUN, *options, *more, out=out, env=env)

    return run


def test_three_of_sixty_fail_a_model_that_repeats_itself_and_rewording_passes(project):
    run = with_baseline(project, 60)
    worse = run("--baseline=good", "-n2", WRONG="3").ok(1)
    assert "the model repeats itself" in worse.output
    assert len(project.calls) == 1 + 60 + 60 + 3 * 3
    assert worse.summary["datasets"]["uro/MLC"]["score"] == 95
    assert "repeats itself" in project.spokenbench("compare", "good", worse.folder).ok(1).output
    run("--baseline=good", FAULT="reworded").ok()
    assert len(project.calls) == 1 + 60


def test_a_fall_that_does_not_come_back_passes_and_is_settled_for_compare_by_resuming(project):
    run = with_baseline(project, 12)
    unlucky = run(out="new", WRONG="2", FAULT="once").ok()
    refusal = project.spokenbench("compare", "good", "new").ok(1).output
    assert all(words in refusal for words in ("cannot rule out a drop of 10 points", "--resume"))
    project.run("--model=replay:new", "--data=data", "--baseline=good").ok(1)

    settled = project.run(*RUN, "--baseline=good", "--resume", out="new").ok()

    assert settled.scores == unlucky.scores, "further replies change no score"
    assert sb.compare(project.path / "good", settled.folder).verdict == "passed"


@pytest.mark.parametrize("options", [(), ("--repeats=5",), ("--unload-model",)])
def test_a_collapse_on_four_samples_fails(project, options):
    run = with_baseline(project, 4, *options)
    assert "silent" in run("--baseline=good", FAULT="mute").ok(1).output
    run("--baseline=good", WRONG="4").ok(1)


def test_a_test_of_the_users_own_is_asked_again_though_its_recording_is_gone(project):
    project.counting_dataset(1)
    project.counting_model(MODEL)
    source = """
        import shutil

        def test_counts(model, correctness, tmp_path):
            correctness.score(model.respond(shutil.copy("data/MLC/audio/1.wav", tmp_path)), 1)
            shutil.rmtree(tmp_path)
    """
    project.write("test_mine.py", source)
    project.run("--model=counter", path="test_mine.py", out="good").ok()
    worse = project.run("--model=counter", "--baseline=good", path="test_mine.py", env={"WRONG": "1"}).ok(1)
    assert "the model repeats itself" in worse.output
    assert len(worse.own_records) == len(worse.manifest["selected"]["own/test_counts"]) == 1


def test_a_metric_on_too_few_samples_is_asked_again(project):
    project.write(
        "mine.py",
        "import pytest_spokenbench as sb\nlength = sb.metric(name='length', max_drop=1)(lambda reply: len(reply.text))",
    )
    run = with_baseline(project, 3, "--metric=mine:length")
    project.counting_model("return Reply(text=f'Well, I would say that it is {row}.')")
    assert "gate[uro/MLC/length]" in run("--baseline=good", "-rf").ok(1).output


@pytest.mark.parametrize(("size", "fallen", "verdict"), [(60, 3, "failed"), (150, 4, "passed"), (600, 18, "failed")])
def test_unasked_a_fall_fails_unless_ten_points_are_ruled_out(size, fallen, verdict):
    result = judge(make_run({A1: [100] * size}), make_run({A1: [0] * fallen + [100] * (size - fallen)}))
    assert check(result, "toy/a").verdict == verdict


def asked_until_settled(before, wrong, key=A1, others=None):
    """The gate's result for a model that gets a sample wrong on the tries for which `wrong(sample, try)` holds."""

    def replies(attempt):
        return make_run({key: [0 if wrong(n, attempt) else 100 for n in range(len(before))], **(others or {})})

    run = replies(0)
    while wanted := (result := judge(make_run({key: before, **(others or {})}), run)).to_ask:
        for name in wanted:
            again = run.asked_again.setdefault(name, [])
            again.append(replies(len(again) + 1).records[name])
    return result


def test_a_flaky_sample_does_not_hide_falls_that_come_back_every_time():
    result = asked_until_settled([100] * 16 + [0] * 4, lambda n, attempt: n < 2 or n >= 16 or (n == 5 and attempt % 2))
    assert "repeats itself" in check(result, "toy/a").message


def test_a_perfect_model_that_is_now_wrong_one_time_in_five_fails():
    assert asked_until_settled([100] * 20, lambda n, attempt: (n + attempt) % 5 == 0).verdict == "failed"


@pytest.mark.parametrize(("datasets", "verdict"), [(1, "failed"), (20, "passed")])
def test_among_many_small_datasets_one_may_have_been_perfect_by_luck(datasets, verdict):
    others = {f"own/other{number}": [100, 0] * 2 for number in range(1, datasets)}
    result = asked_until_settled([100] * 4, lambda n, attempt: attempt != n + 1, "own/a", others)
    assert check(result, "own/a").verdict == verdict


def test_a_fall_that_looks_like_chance_is_not_blamed_in_a_run_that_fails_anyway():
    before, slip = make_run({"own/a": [100] * 30, "own/b": [100] * 4}), [0, 100, 100, 100]
    for first, verdict in (([100] * 30, "failed"), ([0] * 30, "inconclusive")):
        result = judge(before, make_run({"own/a": first, "own/b": slip}))
        assert (result.verdict, check(result, "own/b").verdict) == ("failed", verdict)


def test_a_gain_with_no_fall_passes_strictly():
    assert judge(make_run({A1: [0, 0] + [100] * 10}), make_run({A1: [100] * 12}), strict=True).verdict == "passed"


def test_a_large_benchmark_is_not_asked_again():
    result = judge(make_run({A1: [100, 0] * 300}), make_run({A1: [0, 100] * 280 + [0, 0] * 20}))
    assert (check(result, "toy/a").verdict, result.to_ask) == ("inconclusive", ())


def test_a_gain_whose_interval_is_clear_of_the_allowed_drop_passes():
    before, after = [0] * 7 + [100] + [50] * 16, [100] * 5 + [0] * 2 + [50] + [50] * 16
    assert judge(make_run({A1: before}), make_run({A1: after}), strict=True).verdict == "passed"


@given(st.lists(st.lists(st.sampled_from([0.0, 40.0, 100.0]), min_size=2, max_size=4), min_size=1, max_size=4))
def test_the_p_value_is_the_share_of_choices_of_a_baseline_that_fall_as_far(samples):
    def fall(choice):
        return sum(each[at] - np.delete(each, at).mean() for each, at in zip(samples, choice, strict=True))

    falls = np.array([fall(choice) for choice in itertools.product(*(range(len(each)) for each in samples))])
    expected = np.mean(falls >= falls[0] - 1e-9)
    assert exchange_p_value([(1.0, np.array(each)) for each in samples]) == pytest.approx(expected)
