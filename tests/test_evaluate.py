"""`evaluate`, from scripts such as a user would write."""

import json
import os
import re
import sys

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import pytest_spokenbench as sb
from pytest_spokenbench.benchmarks import BUILT_IN_BENCHMARKS
from tests.support.processes import processes_of, wait_until
from tests.support.project import LENIENT, REPOSITORY

EARS = """
import pytest_spokenbench as sb

class Ears(sb.Transcriber):
    version = "1"

    def load(self):
        print("load", file=open("calls.txt", "a"))

    def transcribe(self, frames, language):
        return f"It is {round(len(frames) / 1600)}."
"""
MODEL = """
import random
import numpy as np, soundfile
import pytest_spokenbench as sb

class Model:
    def __init__(self, hertz=440, right=0.6):
        self.hertz, self.right = hertz, right

    def respond(self, conversation):
        seconds = soundfile.info(conversation[-1].audio).duration + 5 * (random.random() > self.right)
        return sb.Reply(0.3 * np.sin(2 * np.pi * self.hertz * np.arange(round(seconds * 16000)) / 16000), 16000)

def load():
    return Model()
"""
SCRIPT = """
import asyncio, json, os, random, signal, warnings
import numpy as np
import pytest_spokenbench as sb
from mymodel import Model

def state():
    numbers = np.random.get_state()
    handlers = [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)]
    return random.getstate(), numbers[1].tolist(), numbers[2], handlers, os.getcwd(), dict(os.environ)

class Waiting(Model):
    async def respond(self, conversation):
        await asyncio.sleep(0)
        return super().respond(conversation)

async def in_a_loop():
    return sb.evaluate(Waiting(hertz=300), **options)

options = {"data": "data", "asr": "ears:Ears", "mos": "none"}
signal.signal(signal.SIGTERM, print)
before = state()
first = sb.evaluate(Model(), out="runs/first", **options)
assert state() == before
second = asyncio.run(in_a_loop())
with warnings.catch_warnings(record=True) as warned:
    worse = sb.evaluate(Model(right=0), baseline=first, **options)
found = {"first": first.scores, "second": second.scores, "gate": worse.gate.verdict, "warned": str(warned[-1].message)}
json.dump(found, open("found.json", "w"))
"""


@pytest.fixture
def speaking(project):
    project.counting_dataset(16)
    project.write("ears.py", EARS)
    project.write("mymodel.py", MODEL)
    return project


def test_calls_share_their_measuring_models_leave_the_caller_alone_and_score_as_pytest_does(speaking):
    speaking.write("script.py", SCRIPT)

    speaking.execute([sys.executable, "script.py"]).ok()

    found = json.loads((speaking.path / "found.json").read_text())
    assert speaking.calls == ["load"]
    assert found["gate"] == "failed"
    assert "the gate failed" in found["warned"]
    command = speaking.run("--model=mymodel", "--data=data", "--asr=ears:Ears", "--mos=none").ok()
    scores = sb.load_run(command.folder).scores
    assert 0 < scores["uro/MLC"] == found["first"]["uro/MLC"] == found["second"]["uro/MLC"] < 100
    untimed = {key: value for key, value in scores.items() if not key.endswith(("first_audio", "total_time", "rtf"))}
    assert untimed.items() <= found["first"].items()


def test_the_manuals_training_loop_logs_to_tensorboard(speaking):
    manual = (REPOSITORY / "docs/python.md").read_text()
    speaking.write("train.py", re.search(r'(?s)title="train.py"\n(.*?)```', manual)[1])
    speaking.write(
        "pytest.ini", "[pytest]\nspokenbench_data = data\nspokenbench_asr = ears:Ears\nspokenbench_mos = none\n"
    )
    speaking.write(
        "mytraining.py",
        """
        from mymodel import Model

        class Assistant(Model):
            def __init__(self, network):
                super().__init__(right=network["right"])

        def train(every):
            for step in (every, 2 * every):
                yield step, {"right": float(step > every)}
        """,
    )

    speaking.execute([sys.executable, "train.py"]).ok()

    logged = EventAccumulator(str(speaking.path / "logs")).Reload().Scalars("uro/MLC")
    assert [(event.step, event.value) for event in logged] == [(500, 0), (1000, 100)]


class Mute:
    def respond(self, conversation):
        return sb.Reply(text="")


@pytest.mark.parametrize(
    ("model", "options", "error", "message"),
    [
        (Mute, {}, TypeError, "Pass an instance"),
        (object(), {}, TypeError, "Pass an object with respond"),
        (Mute(), {"dataset": "MLC"}, TypeError, "Did you mean 'datasets'"),
        (Mute(), {"replicas": 2}, sb.InputError, "does not apply to a model object"),
        (Mute(), {"datasets": "NoSuchSet"}, sb.InputError, "NoSuchSet"),
    ],
)
def test_a_wrong_call_raises_with_the_fix(tmp_path, monkeypatch, model, options, error, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(error, match=message):
        sb.evaluate(model, keep_loaded=False, **options)


def test_options_in_addopts_apply_as_they_do_in_pytest(speaking, monkeypatch):
    speaking.write("pytest.ini", "[pytest]\naddopts = -ra --data=data --limit=9 --spokenbench-min-score uro/MLC=10\n")
    monkeypatch.chdir(speaking.path)
    model = Mute()
    model.text_only = True

    with pytest.warns(UserWarning, match="the gate failed"):
        run = sb.evaluate(model, limit=2, keep_loaded=False)

    assert run.gate.checks["uro/MLC:floor"] == "failed"
    assert list(run.samples_df()["dataset"]) == ["uro/MLC"] * 2


class Echo:
    text_only = True
    inputs = ("audio", "text", "image", "video")

    def respond(self, conversation):
        return sb.Reply(text="B")


def test_every_benchmark_gets_the_records_that_its_tests_give(tmp_path, monkeypatch):
    """`k` takes the run through pytest, and without it no pytest is involved."""
    monkeypatch.chdir(tmp_path)
    options = {"limit": 1, "judge": LENIENT.removeprefix("--judge="), "keep_loaded": False}
    direct = sb.evaluate(Echo(), **options)
    in_pytest = sb.evaluate(Echo(), k="not Repeat", n=2, html="page.html", junitxml="junit.xml", **options)

    def untimed(run):
        return {key: (each.status, each.score, each.hash, [*each.metrics]) for key, each in run._run.records.items()}

    assert untimed(in_pytest) == {key: each for key, each in untimed(direct).items() if "Repeat" not in key}
    assert len(untimed(direct)) > len(untimed(in_pytest)) > 100
    assert "spokenbench-sample" in (tmp_path / "page.html").read_text()
    assert "uro/overall" in (tmp_path / "junit.xml").read_text()


def test_evaluate_measures_speech_where_the_benchmarks_test_does():
    for name, each in BUILT_IN_BENCHMARKS.items():
        takes_speech = "speech.score(" in (REPOSITORY / f"bench/test_{name}.py").read_text()
        assert each.measures_speech == takes_speech, name


def test_an_edited_transcriber_is_loaded_again(speaking):
    script = """
        import pathlib, pytest_spokenbench as sb
        from mymodel import Model

        for _ in range(2):
            print("score", sb.evaluate(Model(right=1), data="data", asr="ears:Ears", mos="none").scores["uro/MLC"])
            (ears := pathlib.Path("ears.py")).write_text(ears.read_text().replace("1600", "16").replace('"1"', '"2"'))
    """
    output = speaking.execute([sys.executable, speaking.write("script.py", script)]).ok().output
    assert re.findall(r"score (.*)", output) == ["100.0", "0.0"]


def test_nothing_outlives_a_caller_that_is_killed_beside_its_forked_worker(speaking):
    script = """
        import os, time, pytest_spokenbench as sb
        from mymodel import Model

        sb.evaluate(Model(), data="data", limit=1, asr="ears:Ears", mos="none")
        if worker := os.fork():
            print("worker", worker, flush=True)
            os.kill(os.getpid(), 9)
        os.closerange(0, 3)
        time.sleep(600)
    """
    output = speaking.execute([sys.executable, speaking.write("script.py", script)]).ok(-9).output
    worker = int(re.search(r"worker (\d+)", output)[1])
    try:
        wait_until(lambda: [each.pid for each in processes_of(speaking)] == [worker])
    finally:
        os.kill(worker, 9)
