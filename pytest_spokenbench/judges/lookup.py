"""Makes the judges that `--judge` and `--audio-judge` name. Nothing here imports an SDK or makes a request."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from pytest_spokenbench.core.errors import InputError, Skipped
from pytest_spokenbench.core.plugins import installed, is_plugin, resolve
from pytest_spokenbench.core.records import Signature
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.core.signatures import NONE
from pytest_spokenbench.judges.base import Case, Judge, JudgeClient, Verdict
from pytest_spokenbench.judges.hf_judge import HfJudge
from pytest_spokenbench.judges.hybrid_judge import HybridJudge
from pytest_spokenbench.judges.llm.endpoint import JudgeAddress
from pytest_spokenbench.judges.llm.judge import LlmJudge
from pytest_spokenbench.judges.llm.providers import CHAT_CLIENTS
from pytest_spokenbench.judges.plugin_judge import PluginJudge
from pytest_spokenbench.judges.rubrics import Rubric, read_replacements
from pytest_spokenbench.measure.base import MeasurementClient
from pytest_spokenbench.providers.access import access_to
from pytest_spokenbench.providers.limit import ConcurrencyLimit
from pytest_spokenbench.providers.secrets import redact

DEFAULT_CLAUDE = "claude-sonnet-5-6"
_HOSTED_SPECS = "anthropic[:ID], openai:ID or gemini:ID"
_LLM_SPECS = f"hf:ID, {_HOSTED_SPECS}"
_AUDIO_SPECS = "gemini:ID or openai:ID, naming a model that takes audio"
_BEFORE_URL = re.compile(r"@(?=\w+:/|[\w.-]+:\d|localhost|\d+\.\d+\.\d+\.\d+|[\w-]+(?:\.[\w-]+)+/|$)")
"""A model id may have an @ of its own, as in `org/model@revision`."""


class Judges:
    """A run's text judge and, if one is named, its audio judge. They share one limit on requests in flight."""

    def __init__(self, settings: MeasureSettings, measurements: MeasurementClient, rubrics: Iterable[Rubric]) -> None:
        """`rubrics` are those of the benchmarks, which `--rubrics` may replace."""
        self._settings = settings
        self._measurements = measurements
        self._limit = ConcurrencyLimit(settings.judge_concurrency)
        self._replaced = read_replacements(Path(settings.rubrics).expanduser(), rubrics) if settings.rubrics else {}
        self._text_key, self._audio_key = _given_keys(settings)
        self.audio = self._audio_judge(settings.audio_judge) if settings.audio_judge else None
        first, plus, second = settings.judge.strip().partition("+")
        hybrid = plus and first.strip().lower() == "local"
        self.text = asked = self._text_judge(second.strip() if hybrid else settings.judge.strip())
        if hybrid:
            if _is_local(second):
                raise InputError(f"--judge={settings.judge}: name another judge after the +, such as {_LLM_SPECS}.")
            votes = settings.votes if isinstance(asked, LlmJudge) else 1
            self.text = HybridJudge(self._local_judge(NONE), asked, self._replaced.values(), votes)
        self.all = [self.text, *filter(None, [self.audio])]
        votes_unused = (
            settings.votes > 1
            and "votes" in settings.named
            and not any(isinstance(each, LlmJudge) for each in (asked, self.audio))
        )
        if votes_unused or (settings.rubrics and not self.audio and _is_local(settings.judge)):
            raise InputError(
                f"{'--votes' if votes_unused else '--rubrics'} has no effect on the {self.text.name} judge. "
                f"Remove it, or add --judge={_HOSTED_SPECS if votes_unused else _LLM_SPECS}."
            )

    def choose(self, *, hears: bool) -> JudgeClient:
        """The audio judge or the text judge. Raises Skipped if there is no audio judge."""
        if not hears:
            return self.text
        if self.audio is None:
            raise Skipped("needs a judge that hears: pass --audio-judge=gemini:ID or openai:ID")
        return self.audio

    async def signature(self, rubric: Rubric, *, hears: bool = False) -> Signature:
        """The parts of a signature that name the judge and the rubric."""
        return await self.choose(hears=hears).signature(self._replaced.get(rubric, rubric))

    async def judge(self, case: Case) -> Verdict:
        """The verdict of the audio judge if the case has audio, and else that of the text judge."""
        rubric = self._replaced.get(case.rubric, case.rubric)
        return await self.choose(hears=case.audio is not None).judge(replace(case, rubric=rubric))

    async def close(self) -> None:
        for judge in self.all:
            await judge.close()

    def _text_judge(self, spec: str) -> JudgeClient:
        kind, colon, model = (part.strip() for part in spec.partition(":"))
        if _is_local(spec) and (model or not colon):
            return self._local_judge(model)
        if kind.lower() in ("local", "hf"):
            if not model:
                raise InputError(
                    f"--judge={spec}: the model is missing. Write {kind}:ID, with a Hugging Face id or a folder."
                )
            return HfJudge(model, self._measurements)
        if _is_users(spec):
            return PluginJudge(resolve("judge", spec, Judge), self._settings.judge_concurrency, hears=False)
        choices = ["local[:ID]", "local+SPEC", *installed("judge"), "module:attribute", _LLM_SPECS]
        address = judge_address("--judge", spec, ", ".join(choices), self._text_key)
        return LlmJudge(address, self._measurements, self._limit, votes=self._settings.votes, hears=False)

    def _local_judge(self, model: str = "") -> JudgeClient:
        from pytest_spokenbench.judges.local import LocalJudge

        return LocalJudge(self._measurements, model)

    def _audio_judge(self, spec: str) -> JudgeClient:
        deaf = {
            "local": "the local judge reads only transcripts",
            "hf": "an hf: judge reads only transcripts",
            "anthropic": "Claude takes no audio",
        }
        if reason := deaf.get(re.split("[:@+]", spec)[0].strip().lower()):
            raise InputError(redact(f"--audio-judge={spec}: {reason}. Use {_AUDIO_SPECS}."))
        if _is_users(spec):
            if not (judge := resolve("judge", spec, Judge)).hears:
                raise InputError(f"--audio-judge={spec}: it does not declare `hears = True`. Use {_AUDIO_SPECS}.")
            return PluginJudge(judge, self._settings.judge_concurrency, hears=True)
        address = judge_address("--audio-judge", spec, _AUDIO_SPECS, self._audio_key)
        return LlmJudge(address, self._measurements, self._limit, votes=self._settings.audio_votes, hears=True)


def _is_local(spec: str) -> bool:
    return spec.partition(":")[0].strip().lower() == "local"


def _is_users(spec: str) -> bool:
    """Whether the spec names a user's judge. A provider's name always means that provider."""
    return spec.partition(":")[0].strip().lower() not in CHAT_CLIENTS and is_plugin("judge", spec)


def _given_keys(settings: MeasureSettings) -> tuple[str | None, str | None]:
    """The keys that `--judge-key-env` gives the text judge and the audio judge. One key never goes to two addresses."""
    if not settings.judge_key_env:
        return None, None
    urls = [
        "".join(_BEFORE_URL.split(spec.strip(), maxsplit=1)[1:]).rstrip("/")
        for spec in (settings.judge, settings.audio_judge or "")
    ]
    names = [name.strip() for name in settings.judge_key_env.split(",")]
    if len(names) > 2 or not all(re.fullmatch(r"(?:[A-Za-z_]\w*)?", name) for name in names):
        raise InputError("--judge-key-env takes the name of an environment variable, and not the key itself.")
    if len(names) == 1 and all(urls) and urls[0] != urls[1]:
        raise InputError(
            "--judge-key-env has one key, and the two judges have different addresses. Name a variable for each, "
            "as in --judge-key-env=TEXT_KEY,AUDIO_KEY, and leave out the name for a judge that needs none."
        )
    if len(names) == 1 and any(urls):
        names = [names[0] if url else "" for url in urls]
    if any(name and not url for name, url in zip(names, urls, strict=False)):
        raise InputError(
            "--judge-key-env is for a judge at an address of its own, such as openai:ID@BASE_URL. "
            "Remove it, or add the address."
        )
    if any(name and not os.environ.get(name, "").strip() for name in names):
        # The name is not shown, in case it is a key that was given by mistake.
        raise InputError("--judge-key-env names a variable that is not set. Export the judge's key under that name.")
    return os.environ.get(names[0]), os.environ.get(names[-1])


def judge_address(option: str, spec: str, choices: str, key: str | None) -> JudgeAddress:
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
    return JudgeAddress(provider, model, access_to(provider, url[0] if url else None, key, "--judge-key-env"))
