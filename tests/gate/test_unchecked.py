"""What was not checked is not passed, and what the user left out is no fault."""

import json

import pytest

from tests.support.gating import A1, check, judge
from tests.support.runs import make_run

RUN = ("--model=counter", "--data=data")
OWN = """
    import os

    def test_counts(model, correctness):
        for row in os.environ.get("ROWS", "1 2 3").split():
            correctness.score(model.respond(f"../data/MLC/audio/{row}.wav"), row)
"""
SILENT = {"score": 0, "flags": ("silent",)}


@pytest.fixture
def counting(project):
    project.counting_dataset(4)
    project.counting_model()
    return project


def test_a_test_that_is_gone_is_missing_and_one_that_is_left_out_is_not(counting):
    counting.dataset([{"target_text": "It is 1."}], "Repeat")
    counting.write("bench/test_own.py", OWN)
    counting.run(*RUN, out="good").ok()
    counting.spokenbench("baseline", "good", "--out=good.json").ok()
    gated = (*RUN, "--baseline=good.json")
    counting.run(*gated, path="bench/test_uro.py").ok()
    counting.run(*gated, "--ignore=bench/test_own.py", "-k", "MLC").ok()
    counting.run(*gated, path="bench/test_own.py").ok()

    counting.write(
        "bench/test_uro.py", "from pytest_spokenbench.bench.test_uro import pytestmark, test_repeats_exactly"
    )
    for path in ("bench", "bench/test_uro.py"):
        assert "4 samples lost (4 missing)" in counting.run(*gated, path=path).ok(1).output
    (counting.path / "bench/test_uro.py").unlink()
    assert "5 samples lost" in counting.run("--model=counter", "--baseline=good.json").ok(1).output


def test_a_deleted_test_of_the_users_is_missing_and_one_call_fewer_is_not(counting):
    counting.write("bench/test_own.py", OWN)
    counting.run(*RUN, out="good").ok()
    for rows in ("1 2", "1 3", "1 4 2 3", " "):
        counting.run(*RUN, "--baseline=good", env={"ROWS": rows}).ok()
    (counting.path / "bench/test_own.py").unlink()
    assert "was not collected from bench/test_own.py" in counting.run(*RUN, "--baseline=good").ok(1).output


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_a_gate_in_the_settings_file_needs_a_model(counting, workers):
    counting.write("pytest.ini", "[pytest]\nspokenbench_min_score = uro/MLC=50\n")
    counting.write("test_unit.py", "def test_unit(): pass")
    assert "no model is named" in counting.pytest("bench", workers).ok(4).output
    counting.pytest("--ignore=bench").ok()


@pytest.mark.parametrize(("call", "has_own_test"), [(30, False), (4, False), (8, True)])
def test_a_model_that_is_stuck_when_the_time_runs_out_fails(counting, call, has_own_test):
    counting.counting_model(f"if len(open('calls.txt').read().split()) == {call + 1}: time.sleep(600)")
    if has_own_test:
        counting.write("bench/test_own.py", OWN)
    result = counting.run(*RUN, "--repeats=10", "--time-budget=10s", timeout=120).ok(1)
    assert "stuck" in result.output


def test_a_baseline_of_zeros_is_refused(counting):
    counting.counting_model("return Reply(text='')")
    counting.run(*RUN, out="mute").ok()
    assert "every score in it is 0" in counting.spokenbench("baseline", "mute", "--out=b.json").ok(2).output
    assert "every score in it is 0" in counting.run(*RUN, "--baseline=mute").ok(4).output
    counting.spokenbench("compare", "mute", "mute").ok(1)


def test_a_floor_that_is_meant_as_a_share_is_refused(counting):
    assert "from 0 to 100. For 95%, write uro/MLC=95" in counting.run(*RUN, "--min-score=uro/MLC=0.95").ok(4).output
    counting.run(*RUN, out="good").ok()
    counting.spokenbench("compare", "good", "good", "--min-score=uro/MLC=1").ok(2)


def test_own_tests_hear_the_conditions_and_a_floor_and_the_baseline_cover_them(counting):
    counting.counting_model(
        """
        import numpy as np, soundfile
        heard, clean = (soundfile.read(path)[0] for path in (conversation[-1].audio, f"data/MLC/audio/{row}.wav"))
        if np.abs(heard - clean).max() > 0.01:
            return Reply(text=open("mode").read())
        """
    )
    counting.write("bench/test_own.py", OWN)
    counting.write("mode", "It is 99.")
    counting.run(*RUN, out="good").ok()
    noisy = (*RUN, "--conditions=clean,noise:5")

    result = counting.run(*noisy, "--repeats=2", "--min-score=own/test_counts=100").ok(1)
    scores = {key: each["score"] for key, each in result.summary["datasets"].items()}
    assert (scores["own/test_counts"], scores["own/test_counts@noise:5"]) == (100, 0)
    assert {"own/test_counts/test_own", "own/test_counts/test_own:2@noise:5#2"} < {r["id"] for r in result.own_records}
    assert "own/test_counts@noise:5:floor: 0.00 points is below" in result.output
    floors = ("--min-score=uro/MLC=100", "--min-score=uro/MLC@noise:5=0")
    result = counting.run(*noisy, *floors, "--baseline=good").ok(1)
    checks = json.loads((result.folder / "gate.json").read_text())["result"]["checks"]
    assert [each["name"] for each in checks if each["verdict"] == "failed"] == ["own/test_counts@noise:5:collapse"]

    counting.write("mode", "")
    assert "(7 silent)" in counting.run(*noisy, "--baseline=good").ok(1).output


@pytest.mark.parametrize(
    ("before", "after", "lost"),
    [
        ([100] * 600, [SILENT] + [100] * 599, True),
        ([SILENT] * 6 + [100] * 594, [100] * 592 + [SILENT] * 8, False),
        ([SILENT] * 6 + [100] * 594, [100] * 580 + [SILENT] * 20, True),
        ([SILENT] * 6 + [100] * 594, [SILENT] * 7 + [100] * 593, True),
    ],
)
def test_new_silences_are_lost_beyond_those_that_come_and_go_in_the_baseline(before, after, lost):
    assert (check(judge(make_run({A1: before}), make_run({A1: after})), "samples").verdict == "failed") is lost


def test_a_suite_with_a_skipped_case_is_not_called_passed():
    result = judge(None, make_run({"suite/support": [{"score": 100, "broken": {}}, "skipped"]}))
    assert (result.verdict, check(result, "suite/support:skipped").verdict) == ("inconclusive", "inconclusive")
