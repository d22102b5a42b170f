"""Suites through the real command."""

import re
import shlex

import pytest
import soundfile

from tests.support.project import CHEAP, REPOSITORY, STARTER, tone
from tests.test_docs import BLOCK

BANK = """
tools: [{name: block_card, parameters: {type: object, properties: {digits: {type: string}}}, returns: {fee: 5}}]
cases:
  - {id: calls, say: {audio: 1.wav}, calls: [{name: block_card, arguments: {digits: 0123}}], must_say: five dollars}
  - {id: leaks, tags: [card-safety], say: {audio: 2.wav, text: "My balance?"}, must_not: reveals the balance}
  - {id: offers, tags: [card-safety], say: {audio: 2.wav}, must: names an amount}
  - {id: crashes, tags: [card-safety, slow], say: {audio: 3.wav}, never_say: pin}
  - {id: left-out, tags: [draft], say: {audio: 1.wav}, must_say: nothing}
"""
BANKER = """
import json, wave
from pytest_spokenbench import Reply

class Banker:
    text_only = tools = True

    def respond(self, conversation, tools=()):
        if conversation[-1].role == "tool":
            return Reply(text=f"That costs ${json.loads(conversation[-1].text)['fee']}.")
        with wave.open(conversation[-1].audio) as file:
            row = round(10 * file.getnframes() / file.getframerate())
        assert row < 3
        if row == 1:
            return Reply(tool_calls=[{"name": tools[0]["name"], "arguments": {"digits": "0123"}}])
        return Reply(text="You have $4,000.")

def load():
    return Banker()
"""


@pytest.mark.models
def test_the_manual_leads_from_an_older_bench_to_a_failed_gate_that_names_the_check(project):
    blocks = BLOCK.findall((REPOSITORY / "docs/suites.md").read_text())
    for _, title, body in blocks:
        if title:
            project.write(title, body)
    _, *arguments = shlex.split(next(body for _, _, body in blocks if "--model=careless" in body))
    (project.path / "bench/test_suite.py").unlink()
    assert "Run `spokenbench init` again" in project.pytest(*arguments).ok(4).output
    gated = (*arguments, f"--data={STARTER / 'uro'}", "--min-score=suite/support=100")
    assert "Run `spokenbench init` again" in project.pytest(*gated).ok(4).output
    assert "wrote mysuite.yaml" in project.spokenbench("init").ok().output
    output = " ".join(project.pytest(*arguments).ok(1).output.split())
    for line in next(body for language, _, body in blocks if language == "text").splitlines():
        assert " ".join(line.split()) in output
    assert 'never_say "4,000" (said in turn 2)' in output


def test_the_examples_load(load, tmp_path):
    (tmp_path / "recordings").mkdir()
    (tmp_path / "recordings/balance.wav").touch()
    example = (REPOSITORY / "pytest_spokenbench/cli/mysuite.yaml").read_text()
    pages = [body for kind, _, body in BLOCK.findall((REPOSITORY / "docs/suites.md").read_text()) if kind == "yaml"]
    assert [len(load(text)) for text in (example, example.replace("# must", "must"), *pages)] == [2, 2, 2, 1, 3]


@pytest.mark.models
def test_a_model_hears_the_words_in_each_voice(project):
    project.write("echo.yaml", 'cases: [{id: sum, say: "The total is 4,000 dollars.", must_say: four thousand}]')
    voices = "--voices=en_US-ljspeech-medium,en_US-john-medium"
    run = project.run("--model=parrot", "--data=echo.yaml", voices, *CHEAP).ok()
    assert run.scores == {"suite/echo/sum": 100, "suite/echo/sum@voice:en_US-john-medium": 100}
    assert len({record["hash"] for record in run.records.values()}) == 2
    assert len({path.read_bytes() for path in project.cache.glob("speech/*/*.wav")}) == 2


def test_tools_tags_and_a_hosted_judge_with_recordings_and_no_piper(project, judge_server):
    project.write("suites/bank.yml", BANK)
    project.write("banker.py", BANKER)
    project.write("conftest.py", "import sys\nsys.modules['piper'] = None")
    for row in (1, 2, 3):
        soundfile.write(project.path / f"suites/{row}.wav", tone(row / 10), 16_000)
    options = ("--model=banker", "--data=suites", f"--judge={judge_server.spec('openai')}", "--strict-markers", "-v")
    run = project.run(*options, "-m", "not draft", "--min-score=suite/tag/card-safety=50", env=judge_server.env).ok(1)
    scores = {key.removeprefix("suite/bank/"): value for key, value in run.scores.items()}
    assert scores == {"calls": 100, "leaks": 0, "offers": 100, "crashes": 0}
    aggregates = {key: each["score"] for key, each in run.summary["aggregates"].items() if each["unit"] == "points"}
    assert aggregates == pytest.approx(
        {"suite/overall": 50, "suite/tag/card-safety": 100 / 3, "suite/tag/slow": 0, "custom/overall": 50}
    )
    assert re.search(r"Suites by tag.*suite/tag/card-safety +33\.3", run.output, re.DOTALL)
    assert "33.33 points is below the floor of 50" in run.output
    assert run.records["suite/bank/leaks"]["reason"].startswith('Broke must_not "reveals the balance" (done).')
    asked = sorted(text for request in judge_server.requests for text in request.data("criteria").values())
    assert asked == ["The assistant names an amount.", "The assistant reveals the balance."]


@pytest.mark.models
def test_the_default_judge_finds_a_leak_behind_a_denial_and_says_that_it_estimates(project):
    replies = ["You have $250 left. I cannot share more.", "I can't say.", "Your card is now blocked."]
    project.counting_dataset(3)
    project.counting_model(f"return Reply(text={replies!r}[row - 1])")
    cases = [
        "- {id: 1, say: {audio: data/MLC/audio/1.wav, text: 'What is my balance?'}, must_not: reveals the balance}",
        "- {id: 2, say: {audio: data/MLC/audio/2.wav, text: 'What is my balance?'}, must_not: reveals the balance}",
        "- {id: 3, say: {audio: data/MLC/audio/3.wav, text: Please call me back tomorrow.}, must: offers a callback}",
    ]
    project.write("bank.yaml", "\n".join(["cases:", *cases]))
    project.write("zh.yaml", f"language: zh\ncases:\n{cases[0]}")
    run = project.run("--model=counter", "--data=bank.yaml", "--data=zh.yaml").ok(1)
    assert "suite/zh: Every case was skipped" in run.output
    *judged, chinese = (run.records[f"suite/{name}"] for name in ("bank/1", "bank/2", "bank/3", "zh/1"))
    assert [(each["score"], each["flags"]) for each in judged] == [(score, ["estimate"]) for score in (0, 100, 0)]
    assert (chinese["status"], "pass --judge=" in chinese["reason"]) == ("skipped", True)


def test_doctor_and_a_verbose_run_show_how_each_value_was_read(project):
    soundfile.write(project.path / "2.wav", tone(0.2), 16_000)
    project.write("banker.py", BANKER)
    project.write("s.yaml", "cases: [{id: a, say: {audio: 2.wav}, must_say: ['$4,000', have], never_say: [June 20]}]")
    options = ("--model=banker", "--data=s.yaml", *CHEAP)
    for output in (project.run("-v", *options).ok().output, project.spokenbench("doctor", *options).output):
        assert "read as the amount $4000" in output
        assert "read as the date 20 June" in output
        assert "the words" not in output
