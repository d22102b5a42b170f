"""`--early-stop` and `--time-budget`, through real runs. The model counts its own calls."""

import json

import pytest
import soundfile

from pytest_spokenbench.engine.early_stopping import MOST_AHEAD
from tests.support.project import tone

SIZES = {"MLC": 200, "Gsm8kEval": 60}
ALL = sum(SIZES.values())
MODEL = """
import os, pathlib, random, time
from pytest_spokenbench import Reply

def note(what):
    with open(pathlib.Path(__file__).with_name("calls.txt"), "a") as file:
        print(what, file=file)

class Model:
    text_only = True
    concurrency = 4

    def respond(self, conversation):
        note("call")
        time.sleep(float(os.environ.get("PAUSE", 0)) * random.random())
        if os.environ.get("FAULT") == "crash":
            raise RuntimeError("broken")
        return Reply(text="It is 8." if os.environ.get("FAULT") else "It is 7.")

def load():
    note("load")
    return Model()
"""


@pytest.fixture
def run(project):
    """`run(*options, FAULT=...)` gives the result, and the calls that the model counted."""
    project.write("model.py", MODEL)
    for name, size in SIZES.items():
        rows = ({"id": n, "source_wav": "q.wav", "source_text": "How many?", "target_text": "7"} for n in range(size))
        manifest = project.write(f"data/{name}/test.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        soundfile.write(manifest.with_name("q.wav"), tone(0.1), 16_000)

    def run(*options, out=None, **env):
        (project.path / "calls.txt").unlink(missing_ok=True)
        return project.run("--model=model", "--data=data", *options, out=out, env=env), project.calls.count("call")

    return run


def test_a_broken_model_is_stopped_at_the_same_sample_for_any_number_of_workers(project, run):
    good, _ = run(out="good")
    options = (f"--baseline={good.ok().folder}", "--early-stop")

    stopped, calls = run(*options, out="bad", FAULT="wrong", PAUSE="0.02")
    parallel, parallel_calls = run(*options, "-n", "3", FAULT="wrong")

    for result, asked in ((stopped, calls), (parallel, parallel_calls)):
        assert result.code == 1, result.output
        assert result.summary["stopped_early"] is True
        assert len(result.records) == 16
        assert asked < ALL / 4
        assert "16 samples fell: 16 wrong answers." in result.output
        assert "lean towards that verdict" in result.output
        assert f"{ALL - 16} deselected" in result.output
        assert "samples lost (" not in result.output
    assert stopped.records.keys() == parallel.records.keys()
    assert [each["scored"] for each in stopped.summary["datasets"].values()] == [8, 8]
    assert sum(map(len, stopped.manifest["deselected"].values())) == ALL - 16

    refused = project.spokenbench("baseline", stopped.folder, "--out=b.json")
    assert refused.code == 2
    assert "stopped early, so it cannot be a baseline" in refused.output

    finished, more_calls = run(*options, "--resume", out="bad", FAULT="wrong")
    assert finished.code == 1
    assert (len(finished.records), finished.summary["stopped_early"]) == (ALL, False)
    assert ALL - calls <= more_calls <= ALL - 16

    unchanged, calls = run(*options, "--unload-model")
    assert (unchanged.code, calls, unchanged.summary["stopped_early"]) == (0, ALL, False), unchanged.output
    turns = "".join("|" if call == "load" else "." for call in project.calls).split("|")[1:]
    assert len(turns) > 2
    assert max(map(len, turns)) <= MOST_AHEAD


@pytest.mark.parametrize(
    ("fault", "scored", "reason"),
    [("crash", 3, "It lost 3 samples"), ("wrong", 7, "uro/Gsm8kEval cannot reach its floor of 95")],
)
def test_what_is_certain_stops_the_run_without_a_baseline(run, fault, scored, reason):
    result, _ = run("--early-stop", "--allow-lost=2", "--min-score=uro/Gsm8kEval=95", FAULT=fault)

    assert result.code == 1, result.output
    assert reason in result.output
    assert len(result.records) in (scored, scored + 1)


def test_a_time_budget_ends_the_run_with_a_verdict_that_its_samples_support(project, run):
    good, _ = run(out="good")

    result, calls = run(f"--baseline={good.folder}", "--time-budget=10s", "--concurrency=1", PAUSE="1")

    assert result.ok().summary["stopped_early"] is True
    assert 0 < len(result.records) <= calls < ALL / 2
    assert "too few to stand for the other" in result.output
    assert "Gate inconclusive" in result.output
    assert project.spokenbench("compare", good.folder, result.folder, "--strict-gate").code == 1


@pytest.mark.parametrize(
    ("option", "message"),
    [("--early-stop", "needs a gate that could fail"), ("--time-budget=20", "give a time with its unit")],
)
def test_an_option_that_could_do_nothing_is_refused(run, option, message):
    result, calls = run(option)

    assert (result.code, calls) == (4, 0)
    assert message in result.output


def test_a_floor_that_is_only_just_out_of_reach_fails(project):
    """The interval of the samples that ran still reaches the floor."""
    project.counting_dataset(20)
    project.counting_model("row += len(open('calls.txt').read().split()) in (14, 15)")

    result = project.run("--model=counter", "--data=data", "--early-stop", "--min-score=uro/MLC=95").ok(1)

    assert result.summary["stopped_early"] is True
    assert result.summary["datasets"]["uro/MLC"]["ci95"][1] > 95


def test_a_resume_neither_hides_that_a_run_stopped_nor_takes_samples_from_it(project):
    project.counting_dataset(6)
    project.counting_model("row = 0")
    options = ("--model=counter", "--data=data")
    stopped = project.run(*options, "--early-stop", "--min-score=uro/MLC=80", out="run").ok(1)
    had = list(stopped.records)

    again = project.run(*options, "--resume", "--time-budget=0.01s", "-k", had[0], out="run").ok()

    assert (len(had), again.manifest["stopped_early"]["left"]) == (2, 4)
    assert sorted(again.manifest["selected"]["uro/MLC"]) == sorted(had)


def test_a_time_budget_never_skips_a_test_of_the_users_own_recordings(project):
    project.counting_dataset(2)
    project.counting_model()
    project.write(
        "bench/test_own.py", 'def test_refuses(model): assert not model.respond("../data/MLC/audio/1.wav").text'
    )

    result = project.run("--model=counter", "--data=data", "--time-budget=0.01s").ok(1)

    assert result.summary["stopped_early"] is True
    assert "FAILED bench/test_own.py::test_refuses" in result.output
