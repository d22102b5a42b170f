"""Decides what a run may store of the model's options, variables and addresses.

A value is stored as it is only if it is plainly a setting. A key becomes a placeholder, so that nothing can be guessed
from it and it can be rotated. Anything else becomes a hash, so that a change to it is still noticed.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from pytest_spokenbench.core.records import ModelInfo
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.providers.secrets import (
    REDACTED,
    is_secret_name,
    keep_secret,
    keys_in,
    without_keys,
    without_values,
    words_in,
)

_SETTING_NAMES = {
    *("voice", "speaker", "style", "persona", "prompt", "system", "instruction", "instructions", "template", "text"),
    *("language", "languages", "lang", "locale", "inputs", "output", "modalities", "format", "dialect", "stop"),
    *("model", "asr", "llm", "tts", "vocoder", "codec", "tokenizer", "revision", "version", "merged"),
    *("dtype", "precision", "quantization", "device", "backend", "implementation", "mode", "strategy", "type"),
    *("file", "path", "dir", "folder", "host", "region"),
}
"""The last word of a name whose value is a setting, whatever it looks like."""
_SENSITIVE_WORDS = {"key", "keys", "token", "auth", "header", "headers", "cookies", "login", "creds", "session", "pin"}
"""Under a name with one of these words, even a plain word may be a key."""

_SCRYPT_COST = 1 << 14
_MASKED = re.compile(r"\[redacted\]|\[hash:[0-9a-f]{5}\]")
_NUMBER_OR_FLAG = re.compile(r"|[-+]?(?:\d{1,10}(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|true|false|none|null|yes|no", re.I)
_SHORT_WORD = re.compile(r"[a-z_,-]{1,11}|[A-Z][a-z]{1,10}|[\w.-]{1,5}|[\d.,:x -]{1,10}", re.ASCII)
_PATH = re.compile(r"(?:~|\.{0,2})/[\w./:@ -]*|[\w./-]+\.(?:ya?ml|json|toml|txt|wav|pt|ckpt|onnx|safetensors)")
_URL = re.compile(r"(?<=://)([^/?#\s\"']*)([^?#\s\"']*)([^\s\"']*)")
_WHOLE_URL = re.compile(r"[a-z][\w+]{0,30}://[^\s\"';]*")
_PARAMETER = re.compile(r"([?&#])((?:[^=&#]*=)?)([^&#]*)")
_ASSIGNMENT = re.compile(r"""(?<![\w-])([\w-]+)["']?\s*[:=]\s*["']?(?:(?:Bearer|Basic|Token) )?(?=([^\s"',;&}]+))""")
_PIECE = re.compile(r"[\w.+/~-]+", re.ASCII)
_LONG_WORD = re.compile(r"[A-Za-z0-9]{14,}")
_RANDOM = re.compile(
    r"(?<![A-Za-z0-9])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{10}|[A-Za-z]{20}|\d{12}"
    r"|[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-"
)
"""What no word of a sentence or a path looks like."""


class Secrets(NamedTuple):
    """What was found in a model's settings."""

    keys: set[str]
    suspects: set[str]
    """Hashed values that look like keys, and so are removed from logs and replies too."""


def masked_model(model: ModelInfo) -> tuple[ModelInfo, Secrets]:
    """The model as a run stores it, and what was taken out. Masking it again changes nothing."""
    found = _secrets_in(model)
    masker = _Masker(_hash)

    def value(name: str, text: str) -> str:
        return masker.value(name, without_keys(without_values(text, found.keys)))

    def address(text: str) -> str:
        return masker.urls(without_keys(without_values(text, found.keys)))

    options = {name: without_values(value(name, text), found.suspects) for name, text in sorted(model.options.items())}
    env = {name: _hash(name, value(name, text)) for name, text in sorted(model.env.items())}
    checkpoint = model.checkpoint and address(model.checkpoint)
    return replace(model, spec=address(model.spec), checkpoint=checkpoint, options=options, env=env), found


def keep_model_secrets(settings: ModelSettings) -> None:
    """Have the keys in these settings removed from messages, logs and replies, in this process."""
    found = _secrets_in(ModelInfo(settings.spec, settings.options, settings.checkpoint, env=settings.env))
    for key in found.keys:
        keep_secret(key)
    for suspect in found.suspects:
        keep_secret(suspect, certain=False)


def _secrets_in(model: ModelInfo) -> Secrets:
    finder = _Masker(lambda name, text: text)
    for name, text in (*model.options.items(), *model.env.items()):
        finder.value(name, text)
    for text in (model.spec, model.checkpoint or ""):
        finder.urls(text)

    def forms(values: Iterable[str]) -> set[str]:
        return {form for value in values if not _MASKED.search(value) for form in (value, unquote(value))}

    return Secrets(forms(finder.keys), forms(filter(_looks_like_key, finder.hashed)))


class _Masker:
    """Masks values, and notes what it took out of them."""

    def __init__(self, hash_of: Callable[[str, str], str]) -> None:
        self._hash_of = hash_of
        self.keys: set[str] = set()
        self.hashed: set[str] = set()

    def value(self, name: str, text: str, *, sensitive: bool = False) -> str:
        """One value as it is stored. JSON and URLs are taken apart, so that the settings in them stay readable."""
        if _MASKED.fullmatch(text):
            return text
        if is_secret_name(name):
            self.keys |= {text, re.sub(r"^(?:Bearer|Basic|Token) ", "", text)}
            self.hashed.update(_PIECE.findall(text))
            return REDACTED
        words = [word for word in words_in(name) if word not in ("id", "name")]
        is_setting = not sensitive and bool(words) and words[-1] in _SETTING_NAMES
        sensitive = sensitive or not _SENSITIVE_WORDS.isdisjoint(words)
        if text.lstrip().startswith(("{", "[")):
            try:
                parsed = json.loads(text)
                masked = self._json(name, parsed, sensitive)
                return text if masked == parsed else json.dumps(masked, ensure_ascii=False)
            except (ValueError, RecursionError):
                pass
        if is_setting and len(text.split()) > 1:
            return _LONG_WORD.sub(
                lambda word: self._opaque(name, word[0]) if _is_token(word[0]) else word[0], self.urls(text)
            )
        if is_setting or _WHOLE_URL.fullmatch(text):
            return self.urls(text)
        if _NUMBER_OR_FLAG.fullmatch(text) or (not sensitive and _is_plain(text)):
            return text
        return self._opaque(name, text)

    def urls(self, text: str) -> str:
        """The text with each URL's keys masked, wherever they stand after its host."""
        self.keys |= keys_in(text)

        def segment(part: str) -> str:
            return self._opaque("", part) if _RANDOM.search(part) and not _PATH.fullmatch(part) else part

        def parameter(found: re.Match[str]) -> str:
            return found[1] + found[2] + self.value(found[2].removesuffix("="), found[3])

        return _URL.sub(
            lambda url: url[1] + "/".join(map(segment, url[2].split("/"))) + _PARAMETER.sub(parameter, url[3]), text
        )

    def _json(self, name: str, node: Any, sensitive: bool) -> Any:
        if isinstance(node, dict):
            sensitive = sensitive or is_secret_name(name) or not _SENSITIVE_WORDS.isdisjoint(words_in(name))
            return {key: self._json(key, child, sensitive) for key, child in node.items()}
        if isinstance(node, list):
            return [self._json(name, child, sensitive) for child in node]
        if node is None or isinstance(node, bool):
            return node
        text = node if isinstance(node, str) else json.dumps(node)
        masked = self.value(name, text, sensitive=sensitive)
        return node if masked == text else masked

    def _opaque(self, name: str, text: str) -> str:
        """The hash of a value that cannot be taken apart, without any key that it names, as `user=me;pwd=x` does."""
        self.keys |= keys_in(text)
        for found in reversed(list(_ASSIGNMENT.finditer(text))):
            if is_secret_name(found[1]):
                self.keys.add(found[2])
                text = text[: found.start(2)] + REDACTED + text[found.end(2) :]
        self.hashed |= {text, *_PIECE.findall(text)}
        return self._hash_of(name, text)


def _is_plain(text: str) -> bool:
    """Whether it is a short word, a path or a sentence, with nothing random and no assignment in it."""
    is_sentence = (len(text.split()) > 2 or not text.isascii()) and not re.search(r"[=:{]|(?:^| )--\w", text)
    return bool(_SHORT_WORD.fullmatch(text) or _PATH.fullmatch(text) or is_sentence) and not _RANDOM.search(text)


def _looks_like_key(text: str) -> bool:
    """Whether it can be removed from any text without harm, as a date, a name or a path cannot."""
    if not text.isascii() or len(text.split()) != 1 or "://" in text:
        return False
    if _PATH.fullmatch(text):
        return any(map(_is_token, _LONG_WORD.findall(text)))
    return bool(_RANDOM.search(text)) or len(text) >= (16 if re.search(r"\d", text) else 20)


def _is_token(word: str) -> bool:
    """Whether letters and digits take turns in it more often than in any name or word."""
    return len(re.findall(r"\d[A-Za-z]", word)) > 2


@lru_cache(maxsize=1024)
def _hash(name: str, text: str) -> str:
    """A hash that is the same on every machine, as shards need, and so cannot have a secret salt.

    To be of little use for guessing, it is slow to compute and only 20 bits long: one guess in a million fits it.
    """
    if _MASKED.fullmatch(text):
        return text
    value, salt = (each.encode(errors="backslashreplace") for each in (text, f"spokenbench/{name}"))
    return f"[hash:{hashlib.scrypt(value, salt=salt, n=_SCRYPT_COST, r=8, p=1).hex()[:5]}]"
