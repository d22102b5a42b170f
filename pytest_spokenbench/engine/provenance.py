"""What another lab needs to repeat a run: its command, and the versions of the libraries that measured it."""

import platform
import re
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

from pytest_spokenbench.core.records import ModelInfo
from pytest_spokenbench.engine.redaction import safe_text
from pytest_spokenbench.providers.secrets import REDACTED, is_secret_name

_LIBRARIES = (
    *("torch", "torchaudio", "transformers", "sentence-transformers", "ctranslate2", "faster-whisper", "distillmos"),
    *("funasr", "lingua-language-detector", "whisper-normalizer", "cn2an", "opencc", "jiwer", "rapidfuzz"),
    *("tokenizers", "onnxruntime", "piper-tts"),
    *("numpy", "scipy", "soundfile", "soxr", "av", "anthropic", "openai", "google-genai", "pytest"),
)
_OVERRIDE = re.compile(r"-([lqsvx]*)o(.*)", re.DOTALL)
"""pytest's `-o`, which may follow other letters, as in `-qo`."""


def library_versions() -> dict[str, str]:
    """The versions of Python and of the measuring libraries that are installed."""
    found = {"python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


def storable_command(arguments: Sequence[str], model: ModelInfo) -> tuple[str, ...]:
    """pytest's arguments, in which the model's settings are as the run stores them.

    The value of `-o` or `--override-ini` is left out, since it can hold any setting. So is that of any other option or
    assignment with a secret's name, such as a project's own `--api-key`.
    """
    stored = {"model": model.spec, "checkpoint": model.checkpoint or "", "override-ini": "..."}
    pairs = {"model-option": model.options, "model-env": model.env}
    words, rest = [], iter(arguments)
    for word in rest:
        if short := _OVERRIDE.fullmatch(word):
            words += [f"-{short[1]}"] * bool(short[1])
        flag, equals, value = ("--override-ini", short[2], "") if short else word.partition("=")
        name = flag.removeprefix("--").removeprefix("spokenbench-") if flag.startswith("--") else ""
        if name in stored or name in pairs:
            key = (value if equals else next(rest, "")).partition("=")[0].strip()
            words.append(f"{flag}={key}={pairs[name].get(key, '...')}" if name in pairs else f"{flag}={stored[name]}")
        else:
            # In `--api-key VALUE`, the option is the word before.
            is_value = not word.startswith("--") and words and re.fullmatch(r"--[\w-]+", words[-1])
            words.append(REDACTED if is_value and is_secret_name(words[-1]) else _without_secret(word))
    return tuple(map(safe_text, words))


def _without_secret(word: str) -> str:
    """Cuts `--api-key=VALUE` or `--env=TOKEN=VALUE` after the secret's name. An address is left to `clean`."""
    names = re.finditer(r"([\w-]+)=", word.partition("://")[0])
    return next((word[: name.end()] + REDACTED for name in names if is_secret_name(name[1])), word)
