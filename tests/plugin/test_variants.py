"""`--conditions` and `--repeats`, through real runs."""

import re

import numpy as np
import pytest
import soundfile

from pytest_spokenbench import compare, load_run
from tests.support.browser import browser, page  # noqa: F401

LISTENER = """
import random, wave
import re

import numpy as np
from pytest_spokenbench import Reply

class Listener:
    text_only = True

    def __init__(self, luck):
        self.luck = float(luck)

    def respond(self, conversation):
        with wave.open(conversation[-1].audio) as file:
            row = round(10 * file.getnframes() / file.getframerate())
            power = np.abs(np.fft.rfft(np.frombuffer(file.readframes(-1), "<i2"))) ** 2
        is_clear = np.sort(power)[-8:].sum() > 0.6 * power.sum()
        return Reply(text=f"It is {row}." if is_clear and random.random() < self.luck else "It is 99.")

def load(luck=1):
    return Listener(luck)
"""


@pytest.fixture
def listening(project):
    project.write("listener.py", LISTENER)
    project.counting_dataset(12)
    return lambda *options: project.run("--model=listener", "--data=data", *options)


def test_each_condition_has_its_own_keys_a_paired_change_and_the_same_audio_in_every_run(project, listening, page):  # noqa: F811
    project.dataset([{"target_text": "a bell"}], name="ClothoEval-en")
    conditions = "--conditions=clean,noise:20,noise:-5"

    first, second = listening(conditions).ok(), listening(conditions, "--seed=1", "-n", "2").ok()

    datasets, aggregates = first.summary["datasets"], first.summary["aggregates"]
    assert [datasets[f"uro/MLC{name}"]["score"] for name in ("", "@noise:20", "@noise:-5")] == [100, 100, 0]
    assert aggregates["uro/overall"]["score"] == 50
    change = aggregates["uro/overall@noise:-5"]["change"]
    assert (change["score"], change["pairs"]) == (-100, 12)
    assert -100 <= change["ci95"][0] < change["ci95"][1] < -50
    assert "the sound is the question" in first.records["uro/ClothoEval-en/1@noise:20"]["reason"]
    assert first.records["uro/MLC/3@noise:20"]["item"] == "uro/MLC/3"
    assert re.search(r"From clean.*@noise:-5 .* −100.0", first.output, re.DOTALL)

    def heard(result, name):
        return soundfile.read(result.folder / result.records[name]["turns"][0]["inputs"][0]["path"])[0]

    clean, noisy = heard(first, "uro/MLC/9"), heard(first, "uro/MLC/9@noise:20")
    assert 10 * np.log10(np.var(clean) / np.var(noisy - clean)) == pytest.approx(20, abs=0.5)
    assert np.array_equal(noisy, heard(second, "uro/MLC/9@noise:20"))
    assert compare(first.folder, second.folder).verdict == "passed"

    project.write("listener.py", LISTENER.replace("0.6 *", "0.995 *"))
    fragile = listening(conditions, f"--baseline={first.folder}").ok(1)
    checks = compare(first.folder, fragile.folder).checks
    assert checks["uro/MLC"] == "passed"
    assert checks["uro/MLC@noise:20"] == "failed"

    project.spokenbench("report", first.folder).ok()
    page.goto((first.folder / "report/index.html").as_uri())
    assert page.locator("#conditions figure circle").count() == 3 * page.locator("#conditions figure").count() > 0
    page.locator("#conditions summary").last.click()
    page.locator('#conditions td[data-key="uro/MLC@noise:-5"] a').last.click()
    page.get_by_text("12 of 39").wait_for()
    assert page.locator(".row[open] .asked audio").count() == 1


def test_repeats_count_once_say_what_is_chance_and_compare_with_a_single_run(project, listening):
    once, steady = listening().ok(), listening("--repeats=3").ok()
    lucky = listening("--repeats=3", "--model-option=luck=0.5", "-v").ok()

    assert {"uro/MLC/1", "uro/MLC/1#2", "uro/MLC/1#3"} < steady.records.keys()
    assert list(steady.summary["datasets"]) == ["uro/MLC"]
    assert steady.summary["datasets"]["uro/MLC"]["ci95"] == once.summary["datasets"]["uro/MLC"]["ci95"]
    assert "every repeat scored alike" in steady.output
    assert any(len({lucky.scores[f"uro/MLC/{n}{repeat}"] for repeat in ("", "#2", "#3")}) > 1 for n in range(1, 13))
    assert lucky.summary["aggregates"]["uro/overall"]["randomness"] > 0.5
    assert "More repeats would help." in lucky.output
    assert load_run(lucky.folder).scores["uro/MLC"] == pytest.approx(np.mean(list(lucky.scores.values())))

    project.spokenbench("baseline", steady.folder, "--out=three.json").ok()
    for before, after in ((once.folder, steady.folder), (project.path / "three.json", once.folder)):
        comparison = compare(before, after)
        assert comparison.verdict == "passed"
        assert any("Only the first can be paired" in note for note in comparison.notes)
    assert compare(project.path / "three.json", lucky.folder).verdict == "failed"


def test_replies_are_not_replayed_under_another_recording_of_noise(project, listening):
    def with_noise(seed):
        soundfile.write(project.path / "cafe.wav", np.random.default_rng(seed).normal(0, 0.1, 32_000), 16_000)
        return "--conditions=file:cafe.wav:10"

    heard = listening(with_noise(1), "--limit=1").ok()

    refused = project.run(f"--model=replay:{heard.folder}", "--data=data", "--limit=1", with_noise(2)).ok(4)
    assert "Give it the noise file that the run had" in refused.output
