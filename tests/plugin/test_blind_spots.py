"""Real runs in which the gate must not pass, because of how the samples were chosen or how latency was measured."""

import asyncio
import itertools
import re

import pytest
from hypothesis import given, settings, strategies

from pytest_spokenbench.core.settings import MeasureSettings, ModelSettings, Settings
from pytest_spokenbench.engine.contention import Alternation, Contention, shares_hardware
from tests.support.project import STARTER

DATA = ("--model=counter", "--data=data")


@pytest.mark.parametrize(("option", "workers"), [("--lf", 2), ("--sw", 0)])
def test_a_run_that_earlier_failures_narrowed_is_inconclusive(project, option, workers):
    project.counting_dataset(6)
    project.counting_model(before="assert row != 5 or 'CRASH' not in os.environ")
    baseline = f"--baseline={project.run(*DATA).ok().folder}"
    assert project.run(*DATA, option, env={"CRASH": "1"}).code
    narrowed = project.run(*DATA, baseline, option, f"-n{workers}").ok()
    assert len(narrowed.records) < 6
    assert f"{option} chose the run's samples" in narrowed.output
    assert "Gate inconclusive" in narrowed.output
    assert "Gate passed" in project.run(*DATA, baseline, option).ok().output
    assert project.spokenbench("compare", "run1", narrowed.folder, "--strict-gate").ok(1)


def test_a_run_cannot_be_its_own_baseline(project):
    project.counting_dataset(2)
    project.counting_model()
    project.run(*DATA, out="good").ok()
    assert "this run's own folder" in project.run(*DATA, "--baseline=good", "--resume", out="good").ok(4).output


SPEAKER = """
import os, time, numpy
from pytest_spokenbench import Reply, Transcriber

def busy(who, seconds):
    start = time.time()
    time.sleep(seconds)
    with open("spans.txt", "a") as file:
        print(who, start, time.time(), file=file)

class Model:
    def respond(self, conversation):
        busy("model", 0.15 * float(os.environ.get("SLOWER", 1)))
        return Reply(audio=numpy.random.default_rng().uniform(-0.3, 0.3, 8000), sample_rate=16_000)

class Slow(Transcriber):
    def transcribe(self, frames, language):
        busy("scoring", 0.1)
        return "words"

def load():
    return Model()
"""
OWN_TEST = f"""
import pytest

@pytest.mark.parametrize("number", range(3))
def test_own(model, number):
    assert model.respond({str(next((STARTER / "uro").rglob("*.ogg")))!r}).transcript
"""


def overlaps(project):
    path = project.path / "spans.txt"
    spans = [(who, float(start), float(end)) for who, start, end in map(str.split, path.read_text().splitlines())]
    path.unlink()
    return sum(a[0] != b[0] and a[1] < b[2] and b[1] < a[2] for a, b in itertools.combinations(spans, 2))


def test_latency_is_measured_apart_from_scoring(project):
    project.dataset([{"target_text": "words"}] * 12, name="Repeat")
    project.write("speaker.py", SPEAKER)
    project.write("bench/test_own.py", OWN_TEST)
    options = ("--model=speaker", "--data=data", "--asr=speaker:Slow", "--mos=none", "-n2")
    first = project.run(*options, env={"SLOWER": "2"}).ok()
    assert not overlaps(project)

    manifest = first.folder / "run.json"
    manifest.write_text(manifest.read_text().replace('"shared_hardware": false', '"shared_hardware": true'))
    against_old = project.run(*options, f"--baseline={first.folder}", "--max-drop=total_time=0.1", "-v").ok()
    assert re.search(r"uro/Repeat/total_time .* inconclusive", against_old.output)
    assert "hardware in the baseline, so a slower model could pass" in against_old.output


@pytest.mark.parametrize(
    ("model", "device", "shared"),
    [
        ({"spec": "mine"}, None, True),
        ({"spec": "mine", "devices": ("0",)}, None, True),
        ({"spec": "mine", "devices": ("0",)}, "cpu", True),
        ({"spec": "mine", "devices": ("0", "1")}, "1", True),
        ({"spec": "mine", "devices": ("cpu",)}, "1", True),
        ({"spec": "mine", "devices": ("0",)}, "1", False),
        ({"spec": "openai:x", "options": {"base_url": "http://127.0.0.1:8000/v1"}}, None, True),
        ({"spec": "openai:x", "options": {"base_url": "https://models.example/v1"}}, None, False),
        ({"spec": "replay:runs/a"}, None, False),
    ],
)
def test_when_the_hardware_counts_as_shared(model, device, shared):
    assert shares_hardware(Settings(model=ModelSettings(**model), measure=MeasureSettings(device=device))) is shared


@settings(derandomize=True, max_examples=100, deadline=None)
@given(strategies.lists(strategies.lists(strategies.tuples(strategies.booleans(), strategies.integers(0, 3)))))
def test_the_two_kinds_of_step_take_turns_and_all_finish(workers):
    contention, inside = Contention(None, keeps_apart=True), []

    async def work(steps):
        for replying, length in steps:
            async with contention.step(replying=replying):
                inside.append(replying)
                for _ in range(length):
                    await asyncio.sleep(0)
                assert len(set(inside)) == 1
                inside.pop()

    async def whole():
        await asyncio.wait_for(asyncio.gather(*map(work, workers)), 20)

    asyncio.run(whole())


def test_a_turn_that_is_ended_early_or_cancelled_holds_up_nothing():
    turns, order = Alternation(), []

    async def work(kind, name):
        async with turns.turn(kind):
            order.append(name)

    async def whole():
        async with turns.turn(True) as end_early:
            given_up, ours, later = (asyncio.create_task(work(*each)) for each in ((False, 0), (False, 1), (True, 2)))
            await asyncio.sleep(0)
            assert not order
            given_up.cancel()
            end_early()
            await asyncio.wait_for(asyncio.gather(ours, later), 20)

    asyncio.run(whole())
    assert order == [1, 2]
