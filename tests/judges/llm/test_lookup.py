import asyncio
import subprocess
import sys

import pytest

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.signatures import Difference
from pytest_spokenbench.judges.llm.prompts import rubric_version
from tests.judges.llm.conftest import opened
from tests.support.rubrics import RUBRICS

pytestmark = pytest.mark.usefixtures("judge_server")


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("anthropic", "anthropic:claude-sonnet-5-6"),
        ("anthropic@http://127.0.0.1:1", "anthropic:claude-sonnet-5-6"),
        ("OpenAI:qwen3:8b@http://me:password@127.0.0.1:1/v1", "openai:qwen3:8b"),
        ("openai:org/model@v1.2@http://127.0.0.1:1/v1", "openai:org/model@v1.2"),
        ("gemini:gemini-3.8-flash", "gemini:gemini-3.8-flash"),
        ("HF:org/model@v2", "hf:org/model@v2"),
        ("Local + openai:a+b@http://me:password@127.0.0.1:1/v1", "local+openai:a+b"),
    ],
)
def test_a_judge_is_named_without_its_address(spec, name):
    assert [judge.name for judge in opened(judge=spec).all] == [name]


def test_a_key_in_the_environment_selects_nothing():
    assert [type(judge).__name__ for judge in opened().all] == ["LocalJudge"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"judge": "claude"}, "--judge=claude: there is no such judge. Use local.*module:attribute, hf:ID"),
        ({"judge": "local:"}, "the model is missing"),
        ({"judge": "hf"}, "the model is missing. Write hf:ID"),
        ({"judge": "local+"}, "no such judge"),
        ({"judge": "local+local"}, "name another judge after the"),
        ({"judge": "local+hf:m", "votes": 3}, r"no effect on the local\+hf:m judge"),
        ({"judge": "local:m", "preset": "paper"}, "needs an LLM judge"),
        ({"audio_judge": "hf:m"}, "reads only transcripts"),
        ({"audio_judge": "local+gemini:g"}, "reads only transcripts"),
        ({"judge": "openai"}, "id is missing"),
        ({"judge": "openai:http://me:hunter2@127.0.0.1:1/v1"}, r"\[redacted\].*id is missing"),
        ({"judge": "openai:m@"}, "base URL after the @ is missing"),
        ({"judge": "openai:m@localhost:8000/v1"}, "not an HTTP address"),
        ({"judge": "openai:m@http://127.0.0.1:port"}, "not an HTTP address"),
        ({"audio_judge": "local"}, "reads only transcripts"),
        ({"audio_judge": "anthropic:claude-opus-5-6"}, "Claude takes no audio"),
        ({"preset": "paper"}, "needs an LLM judge"),
        ({"votes": 3}, "no effect on the local judge"),
    ],
)
def test_a_bad_choice_is_refused_with_the_reason(settings, message):
    with pytest.raises(InputError, match=message):
        opened(**settings)


@pytest.mark.parametrize(
    ("settings", "votes"), [({}, ["1", "1"]), ({"preset": "paper"}, ["3", "1"]), ({"votes": 2}, ["2", "2"])]
)
def test_the_signature_names_the_judge_the_rubric_and_the_votes(settings, votes):
    judges = opened(judge="gemini:g", audio_judge="gemini:g", **settings)
    signatures = [asyncio.run(judge.signature(RUBRICS["criteria"])) for judge in judges.all]
    assert [signature["votes"] for signature in signatures] == votes
    assert [signature["rubric"].partition("@")[0] for signature in signatures] == ["criteria", "criteria+audio"]
    assert {signature["judge"] for signature in signatures} == {"gemini:g"}


@pytest.mark.parametrize(("judge", "unused"), [("anthropic", "judges.local"), ("local", "judges.local.answers")])
def test_opening_judges_imports_no_sdk_and_no_rules(judge, unused):
    script = (
        "import sys; from pytest_spokenbench.judges.lookup import Judges, MeasureSettings;"
        f"Judges(MeasureSettings(judge={judge!r}, audio_judge='gemini:g'), None, ());"
        f"unused = {{'anthropic', 'openai', 'google.genai', 'torch', 'numpy', 'pytest_spokenbench.{unused}'}};"
        "print(unused & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_order_of_the_prompt_is_an_upgrade_from_the_last_release():
    now = asyncio.run(opened(judge="gemini:g").text.signature(RUBRICS["open"]))["rubric"]
    change = Difference("rubric", rubric_version(RUBRICS["open"], hears=False), now)
    assert (change.before != change.after, change.is_upgrade, change.is_downgrade) == (True, True, False)
    assert not Difference("rubric", "open@0123abcd", now).is_upgrade
