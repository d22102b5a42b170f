"""From `--judge` and `--audio-judge` to judges. Nothing here imports an SDK or makes a request."""

import re

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.judges.base import Judge
from pytest_spokenbench.judges.llm.endpoint import JudgeAddress
from pytest_spokenbench.judges.llm.judge import LlmJudge
from pytest_spokenbench.judges.llm.prompts import Rubrics
from pytest_spokenbench.judges.llm.providers import CHAT_CLIENTS
from pytest_spokenbench.measure.base import MeasurementClient
from pytest_spokenbench.providers.clients import base_url_of
from pytest_spokenbench.providers.limit import ConcurrencyLimit
from pytest_spokenbench.providers.secrets import redact

DEFAULT_CLAUDE = "claude-sonnet-5-6"
_PAPER_VOTES = 3
_LLM_SPECS = "anthropic[:ID], openai:ID or gemini:ID"
_AUDIO_SPECS = "gemini:ID or openai:ID, naming a model that takes audio"
_BEFORE_URL = re.compile(r"@(?=\w+:/|[\w.-]+:\d|localhost|\d+\.\d+\.\d+\.\d+|[\w-]+(?:\.[\w-]+)+/|$)")
"""A model id may have an @ of its own, as in `org/model@revision`."""


def open_judges(settings: MeasureSettings, measurements: MeasurementClient) -> tuple[Judge, Judge | None]:
    """The text judge and, if one is named, the audio judge. They share one limit on requests in flight."""
    for option, value in (("--votes", settings.votes), ("--judge-concurrency", settings.judge_concurrency)):
        if value is not None and value < 1:
            raise InputError(f"{option}={value}: give a whole number from 1 up.")
    limit, rubrics = ConcurrencyLimit(settings.judge_concurrency), Rubrics(settings.rubrics)
    audio_judge = None
    if settings.audio_judge:
        address = _audio_address(settings.audio_judge)
        audio_judge = LlmJudge(address, rubrics, measurements, limit, votes=settings.votes or 1, hears=True)
    if settings.judge.strip().lower() != "local":
        votes = settings.votes or (_PAPER_VOTES if settings.preset == "paper" else 1)
        address = _address("--judge", settings.judge, f"local, {_LLM_SPECS}")
        return LlmJudge(address, rubrics, measurements, limit, votes=votes, hears=False), audio_judge
    if settings.preset == "paper":
        raise InputError(f"--preset=paper needs an LLM judge, as the papers used. Add --judge={_LLM_SPECS}.")
    if audio_judge is None and (settings.rubrics or (settings.votes or 1) > 1):
        option = "--rubrics" if settings.rubrics else "--votes"
        raise InputError(f"{option} has no effect on the local judge. Remove it, or add --judge={_LLM_SPECS}.")
    from pytest_spokenbench.judges.local import LocalJudge

    return LocalJudge(measurements), audio_judge


def _audio_address(spec: str) -> JudgeAddress:
    deaf = {"local": "the local judge reads only transcripts", "anthropic": "Claude takes no audio"}
    if reason := deaf.get(re.split("[:@]", spec)[0].strip().lower()):
        raise InputError(redact(f"--audio-judge={spec}: {reason}. Use {_AUDIO_SPECS}."))
    return _address("--audio-judge", spec, _AUDIO_SPECS)


def _address(option: str, spec: str, choices: str) -> JudgeAddress:
    named, *url = _BEFORE_URL.split(spec.strip(), maxsplit=1)
    provider, _, model = named.partition(":")
    provider, model, typed = provider.strip().lower(), model.strip(), redact(f"{option}={spec}")
    if provider not in CHAT_CLIENTS:
        raise InputError(f"{typed}: there is no such judge. Use {choices}.")
    if provider == "anthropic":
        model = model or DEFAULT_CLAUDE
    if not model or "://" in model:
        raise InputError(f"{typed}: the model's id is missing. Write {provider}:ID or {provider}:ID@BASE_URL.")
    if url == [""]:
        raise InputError(f"{typed}: the base URL after the @ is missing. Add it, or remove the @.")
    return JudgeAddress(provider, model, base_url_of(provider, *url))
