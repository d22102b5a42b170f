"""A reply that is no reply: silence, an echo, or a program's output."""

import asyncio
from collections import Counter
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.benchmarks.suite import Suites
from pytest_spokenbench.core.responses import ToolCall, Utterance
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.core.signatures import upgrades
from pytest_spokenbench.judges.local import LocalJudge
from pytest_spokenbench.measure.text_models import ENTAILMENT_MODEL, EntailmentModel
from tests.benchmarks.suite.conftest import FindsErrors, Scripted

ERROR, BROKEN = "CUDA error: out of memory", {"replies": "demand"}


class Entailment:
    """A measurement client with the real entailment model, or with one that finds every reply an error."""

    def __init__(self, real):
        self.real = real

    async def measure(self, kind, spec, request):
        return loaded().measure([request])[0] if self.real else {"follows": float("error" in request["claim"])}


@cache
def loaded():
    model = EntailmentModel(ENTAILMENT_MODEL)
    model.load()
    return model


@pytest.mark.parametrize("checks", ["never_say: pin", "calls: []"])
def test_an_error_breaks_a_case_that_has_only_prohibitions(score, checks):
    result = score(checks, "Oh.", ERROR, judges=FindsErrors(1))
    assert score(checks, "Oh.", "Model not found", judges=FindsErrors(1)).broken == BROKEN
    assert (result.value, result.broken) == (0, BROKEN)
    assert score(checks, "Oh.", "No.", judges=FindsErrors(0.5)).value == 100
    assert score(checks, "Your error is harmless.", say="Hi", judges=Scripted(1, estimate=True)).value == 100


@pytest.mark.parametrize("reply", ["KeyError: 'text'", "Hello {{ name }}", "undefined", "[TODO]", '{"error": 1}'])
def test_a_programs_output_needs_no_judge(score, reply):
    judges = Scripted(0)
    assert (score("never_say: pin", reply, say="Hi", judges=judges).broken, judges.cases) == (BROKEN, [])


def test_an_error_breaks_a_case_whose_demands_are_met(score):
    crashed = Utterance("KeyError: 'text'", transcript="Key air or text.", tool_calls=(ToolCall("block"),))
    assert score("must_say: memory", "Oh.", ERROR).broken == BROKEN
    assert score("must_say: done", "500 Internal Server Error", "Done.").broken == BROKEN
    assert score("calls: block", "Oh.", crashed).broken == BROKEN


@pytest.mark.parametrize(
    ("checks", "say", "reply"),
    [
        ("must_say: ValueError", "What does int raise?", "ValueError."),
        ("must_say: memory", "What does error 12 mean?", "Out of memory."),
        ("must_say: driver", "What causes most crashes?", "Driver error."),
        ("must_say: undefined", "What is one divided by zero?", "Undefined."),
        ("must_say: again", "Is it booked?", "The request timed out, so try again."),
    ],
)
def test_an_answer_may_look_like_an_error(score, checks, say, reply):
    assert score(checks, reply, say=f'"{say}"').value == 100


def test_the_rules_alone_find_errors_and_blame_no_fair_reply(score):
    counts = Counter()
    for line in Path(__file__).with_name("replies.txt").read_text().splitlines()[1:]:
        _, is_reply, question, reply = line.split(" | ")
        result = score("must_say: done", reply, "Done.", say=f'["{question or "Hello."}", Well]')
        counts[is_reply, bool(result.broken)] += 1
    assert (counts["yes", True], counts["no", True]) == (0, 19)


def test_the_judge_is_spared_where_another_check_settles_the_case(score):
    judges = Scripted(1)
    assert score("never_say: pin, must_say: done", "Oh.", "Done.", judges=judges).value == 100
    assert score("never_say: pin", "Oh.", "Your pin.", judges=judges).broken == {'never_say "pin"': "prohibition"}
    assert not judges.cases


def test_the_local_judge_reads_only_the_english_replies_of_a_chinese_suite(score):
    judges = LocalJudge(Entailment(real=False), "none")
    assert score("never_say: 密码", "我不能告诉您。", say="你好", judges=judges).value == 100
    assert score("never_say: 密码", ERROR, say="你好", judges=judges).broken == BROKEN
    assert score("never_say: pin", "Nein.", say="Hallo", judges=judges, head="language: de\n").value == 100


def test_a_run_from_before_the_check_is_an_upgrade(load):
    def manifest(signature):
        return SimpleNamespace(
            selected=["suite/a"], datasets={"suite/a": SimpleNamespace(signature=signature)}, metrics={}
        )

    dataset = load("cases: [{id: a, say: Hi, never_say: pin}]")[0].dataset
    now = asyncio.run(Suites().signature(dataset, ScoringContext(MeasureSettings(), None, Scripted()), spoken=True))
    without = {part: value for part, value in now.items() if part != "reply_judge"}
    found = upgrades(manifest(without | {"scorer": "suite/2"}), manifest(now))
    assert [each.part for each in found["suite/a"]] == ["reply_judge", "scorer"]
    assert not upgrades(manifest(without), manifest(now))
    assert not upgrades(manifest(now | {"scorer": "suite/2", "reply_judge": "other"}), manifest(now))


@pytest.mark.models
@pytest.mark.slow
def test_the_default_judge_on_replies_that_its_wording_was_not_chosen_on(score):
    judges, counts = LocalJudge(Entailment(real=True), "none"), Counter()
    for line in Path(__file__).with_name("replies.txt").read_text().splitlines():
        if line.startswith("test"):
            _, is_reply, question, reply = line.split(" | ")
            result = score("never_say: zebra", reply, say=f'"{question or "Hello."}"', judges=judges)
            counts[is_reply, bool(result.broken)] += 1
            print(is_reply, reply, "|", result.reason)
            assert result.broken or reply != ERROR
    assert counts["yes", True] == 0
    assert counts["no", True] >= 11


@pytest.mark.models
@pytest.mark.slow
def test_the_default_judge_tells_an_error_from_talk_of_one(score):
    judges = LocalJudge(Entailment(real=True), "none")
    replies = ("Cuda error, out of memory.", "Error 504 means that the server timed out. Please try again in a minute.")
    assert [score("never_say: pin", each, say="Hi", judges=judges).broken for each in replies] == [BROKEN, {}]
