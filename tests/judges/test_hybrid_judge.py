import asyncio

import pytest

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.judges.base import Judge, Verdict
from pytest_spokenbench.judges.hybrid_judge import HybridJudge
from pytest_spokenbench.judges.plugin_judge import PluginJudge
from tests.judges.llm.cases import case


class Second(Judge):
    def judge(self, case):
        return Verdict(60, "second")


class Rules:
    def __init__(self, outcome):
        self.outcome = outcome

    async def judge(self, case):
        if isinstance(self.outcome, Exception):
            raise self.outcome
        return self.outcome


@pytest.mark.parametrize(
    ("rubric", "outcome", "by"),
    [
        ("qa", Verdict(0, "rules"), "rules"),
        ("qa", Verdict(100, "rules", estimate=True), "second"),
        ("qa", Unscored("no reference"), "second"),
        ("ml", Verdict(100, "rules"), "second"),
    ],
)
def test_the_rules_keep_only_the_answers_that_they_are_sure_of(rubric, outcome, by):
    judge = HybridJudge(Rules(outcome), PluginJudge(Second(), 1, hears=False), (), votes=1)
    verdict = asyncio.run(judge.judge(case(rubric)))
    assert (verdict.reason, verdict.estimate, judge.usage.calls_saved) == (by, False, by == "rules")


@pytest.mark.models
def test_a_run_says_how_many_calls_were_saved(project, judge_server):
    project.env |= judge_server.env
    project.counting_dataset(3)
    project.dataset([{}], name="AlpacaEval")
    project.counting_model()
    options = ("--model=counter", "--data=data", f"--judge=local+{judge_server.spec()}", "--votes=2", "-v")
    result = project.run(*options).ok()
    assert len(judge_server.requests) == 2
    assert "6 calls saved" in result.output
    judges = {key: dataset["signature"]["judge"] for key, dataset in result.summary["datasets"].items()}
    assert judges["uro/AlpacaEval"] == "openai:stand-in"
    assert judges["uro/MLC"].startswith("local/9+")
    assert judges["uro/MLC"].endswith("+openai:stand-in")

    project.write("rubrics/qa.txt", "Say yes only to a polite reply.\n{conversation}\n{references}")
    own_rubric = project.run(*options, "--rubrics=rubrics").ok()
    assert len(judge_server.requests) == 2 + 6
    assert own_rubric.summary["datasets"]["uro/MLC"]["signature"]["judge"] == "openai:stand-in"
