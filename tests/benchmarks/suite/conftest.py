import asyncio
import textwrap
from itertools import cycle

import pytest

from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.benchmarks.suite import Suites
from pytest_spokenbench.core.responses import Response, Utterance
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.judges.base import Verdict

TOOLS = "tools: [{name: block}, {name: look_up}]\n"
DIALOGUE = '[My card was stolen., "What is my balance?"]'


class Scripted:
    """Stands for the run's judges."""

    def __init__(self, *done, estimate=False):
        self.done, self.estimate, self.cases = done, estimate, []

    async def judge(self, case):
        self.cases.append(case)
        criteria = dict(zip(case.criteria, cycle(self.done)))
        return Verdict(100 * self.done[0], "Because.", criteria=criteria, estimate=self.estimate)

    async def signature(self, rubric):
        return {"judge": "scripted", "rubric": rubric.name}


class FindsErrors(Scripted):
    """Gives its chance for a claim that a reply is an error message, and none for any other."""

    async def judge(self, case):
        return Verdict(0, "", criteria={name: self.done[0] * ("error" in text) for name, text in case.criteria.items()})


@pytest.fixture
def score(load):
    def scored(checks, *replies, say=DIALOGUE, judges=None, head=TOOLS, spoken=False):
        (sample,) = load(f"{head}cases: [{{id: a, say: {say}, {checks}}}]")
        turns = tuple(each if isinstance(each, Utterance) else Utterance(transcript=each) for each in replies)
        context = ScoringContext(MeasureSettings(), None, judges or Scripted(0))
        return asyncio.run(Suites().score(Response(sample, turns, spoken), context))

    return scored


@pytest.fixture
def load(tmp_path):
    """Writes a suite as support.yaml, and gives its samples."""

    def write_and_load(text, encoding="utf-8"):
        (path := tmp_path / "support.yaml").write_bytes(textwrap.dedent(text).lstrip("\n").encode(encoding))
        return list(Suites().load(path))

    return write_and_load
