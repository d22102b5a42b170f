"""Decides what a run may store of the model's options, variables and addresses.

Numbers, flags, paths that exist and the options that the adapter calls plain are stored as they are. A key becomes a
placeholder, so that nothing can be guessed from it and it can be rotated. Anything else becomes a hash, so that a
change to it is still noticed. JSON and URLs are taken apart first.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from pytest_spokenbench.core.records import ModelInfo
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.providers.secrets import (
    RANDOM,
    REDACTED,
    TOKEN,
    is_secret_name,
    keep_secret,
    keys_in,
    set_suspects,
    suspects_in,
    without_keys,
    without_values,
)

_BUILT_IN = re.compile(r"cascade$|(?:hf|gemini|openai|openai-realtime|openai-live|replay):")
_BUILT_IN_PLAIN = {
    *("base_url", "dialect", "inputs", "output", "languages", "voice", "system", "thinking"),
    *("vad", "eagerness", "backend", "dtype", "asr", "llm", "model"),
}
"""The options of the built-in adapters that are neither numbers, flags nor a place for a key."""

HASHED = re.compile(r"\[hash:[0-9a-f]{5}\]")
_SCRYPT_COST = 1 << 14
_MASKED = re.compile(rf"{re.escape(REDACTED)}|{HASHED.pattern}")
_NUMBER_OR_FLAG = re.compile(r"|[-+]?(?:\d{1,10}(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|true|false|none|null|yes|no", re.I)
_URL = re.compile(r"(?<=://)([^/?#\s\"']*)([^?#\s\"']*)([^\s\"']*)")
_WHOLE_URL = re.compile(r"[a-z][\w+]{0,30}://[^\s\"';]*")
_PARAMETER = re.compile(r"([?&#])((?:[^=&#]*=)?)([^&#]*)")
_ASSIGNMENT = re.compile(r"""(?<![\w-])([\w-]+)["']?\s*[:=]\s*["']?(?:(?:Bearer|Basic|Token) )?(?=([^\s"',;&}]+))""")


class Secrets(NamedTuple):
    """What was found in a model's settings."""

    keys: set[str]
    suspects: set[str]
    """Hashed values that look like keys, and so are removed from logs and replies too."""
    hidden: set[str]
    """Every value that is not stored as it is."""


def masked_model(model: ModelInfo, plain: Collection[str] = ()) -> ModelInfo:
    """The model as a run stores it. `plain` has the names, in lower case, of the options that its adapter declares."""
    found, plain = secrets_in(model, plain), _with_built_in(model, plain)
    masker = _Masker(hashed, found.keys, _path_finder(model))
    options = {
        name: without_values(masker.setting(name, text, plain=name.lower() in plain), found.suspects)
        for name, text in sorted(model.options.items())
    }
    env = {name: masker.variable(name, text) for name, text in sorted(model.env.items())}
    checkpoint = model.checkpoint and masker.address(model.checkpoint, plain=True)
    return replace(model, spec=masker.address(model.spec, plain=True), checkpoint=checkpoint, options=options, env=env)


def comparable(model: ModelInfo) -> ModelInfo:
    """The model with all its text hashed, which is the same whichever parts a release or a machine left readable."""
    masker = _Masker(hashed, secrets_in(model).keys)
    return replace(
        model,
        spec=masker.address(model.spec, plain=False),
        checkpoint=model.checkpoint and masker.address(model.checkpoint, plain=False),
        options={name: masker.setting(name, text, plain=False) for name, text in model.options.items()},
    )


def variable_hashes(name: str, text: str) -> set[str]:
    """What a variable may be stored as. Its hash is of its masked value, of which a release left more or less."""
    masker = _Masker(hashed, set())
    forms = [without_keys(text), *(masker.setting(name, text, plain=plain) for plain in (True, False))]
    return {hashed(name, form) for form in forms}


def keep_model_secrets(settings: ModelSettings, plain: Collection[str] = ()) -> None:
    """Have the keys in these settings removed from messages, logs and replies, in this process."""
    found = secrets_in(given_model(settings), plain)
    for key in found.keys:
        keep_secret(key)
    set_suspects(found.suspects, found.hidden)


def given_model(settings: ModelSettings) -> ModelInfo:
    """The settings that may hold keys, as they were given."""
    return ModelInfo(settings.spec, settings.options, settings.checkpoint, env=settings.env, cwd=settings.cwd)


def secrets_in(model: ModelInfo, plain: Collection[str] = ()) -> Secrets:
    finder, plain = _Masker(lambda name, text: text, set(), _path_finder(model)), _with_built_in(model, plain)
    for name, text in model.options.items():
        finder.value(name, text, plain=name.lower() in plain)
    for name, text in model.env.items():
        finder.value(name, text, plain=False)
    for text in (model.spec, model.checkpoint or ""):
        finder.urls(text, plain=True)

    def forms(values: Iterable[str]) -> set[str]:
        return {form for value in values if not _MASKED.search(value) for form in (value, unquote(value))}

    suspects = (each for text in finder.hidden for each in suspects_in(text))
    return Secrets(forms(finder.keys), forms(suspects), forms(finder.hidden))


@lru_cache(maxsize=1024)
def hashed(name: str, text: str) -> str:
    """A hash that is the same on every machine, as shards need, and so cannot have a secret salt.

    To be of little use for guessing, it is slow to compute and only 20 bits long: one guess in a million fits it.
    """
    if _MASKED.fullmatch(text):
        return text
    value, salt = (each.encode(errors="backslashreplace") for each in (text, f"spokenbench/{name}"))
    return f"[hash:{hashlib.scrypt(value, salt=salt, n=_SCRYPT_COST, r=8, p=1).hex()[:5]}]"


def _with_built_in(model: ModelInfo, plain: Collection[str]) -> Collection[str]:
    return {*plain, *_BUILT_IN_PLAIN} if _BUILT_IN.match(model.spec) else plain


def _path_finder(model: ModelInfo) -> Callable[[str], bool]:
    """Tells whether a text names a file or folder, here or in the model's working folder."""
    # Unlike pathlib, os.path takes any text without raising.
    return lambda text: any(
        os.path.exists(os.path.join(folder, os.path.expanduser(text)))  # noqa: PTH110, PTH111, PTH118
        for folder in ("", model.cwd or "")
    )


class _Masker:
    """Masks values, and notes what it took out of them."""

    def __init__(
        self, hash_of: Callable[[str, str], str], known: set[str], is_path: Callable[[str], bool] = lambda _: False
    ) -> None:
        """`known` are the keys that were found elsewhere in the same settings."""
        self._hash_of = hash_of
        self._known = known
        self._is_path = is_path
        self.keys: set[str] = set()
        self.hidden: set[str] = set()

    def setting(self, name: str, text: str, *, plain: bool) -> str:
        return self.value(name, without_keys(without_values(text, self._known)), plain=plain)

    def variable(self, name: str, text: str) -> str:
        """One hash for the whole value, with its keys left out so that they can be rotated."""
        has_parts = text.lstrip().startswith(("{", "[")) or bool(_WHOLE_URL.fullmatch(text))
        return self._hash_of(name, self.setting(name, text, plain=has_parts))

    def address(self, text: str, *, plain: bool) -> str:
        return self.urls(without_keys(without_values(text, self._known)), plain=plain)

    def value(self, name: str, text: str, *, plain: bool) -> str:
        """One value as it is stored. Even a `plain` one loses what is clearly a key."""
        if _MASKED.fullmatch(text):
            return text
        if is_secret_name(name):
            self.keys |= {text, re.sub(r"^(?:Bearer|Basic|Token) ", "", text)}
            self.hidden.add(text)
            return REDACTED
        if text.lstrip().startswith(("{", "[")):
            try:
                parsed = json.loads(text)
                masked = self._json(name, parsed, plain)
                return text if masked == parsed else json.dumps(masked, ensure_ascii=False)
            except (ValueError, RecursionError):
                pass
        if _WHOLE_URL.fullmatch(text):
            return self.urls(text, plain=plain)
        if _NUMBER_OR_FLAG.fullmatch(text) or self._is_path(text):
            return text
        if not plain:
            return self._opaque(name, text)
        text = self.urls(text, plain=True)
        return TOKEN.sub(lambda word: self._opaque(name, word[0]), text) if len(text.split()) > 1 else text

    def urls(self, text: str, *, plain: bool) -> str:
        """The text with each URL's parameters masked, and its path too, or only what is random in a `plain` one."""
        self.keys |= keys_in(text)

        def segment(part: str) -> str:
            return part if not part or (plain and not RANDOM.search(part)) else self._opaque("", part)

        def parameter(found: re.Match[str]) -> str:
            name = found[2].removesuffix("=")
            return found[1] + found[2] + self.value(name, found[3], plain=plain and name == "api-version")

        return _URL.sub(
            lambda url: url[1] + "/".join(map(segment, url[2].split("/"))) + _PARAMETER.sub(parameter, url[3]), text
        )

    def _json(self, name: str, node: Any, plain: bool) -> Any:
        if isinstance(node, dict):
            plain = plain and not is_secret_name(name)
            return {key: self._json(key, child, plain) for key, child in node.items()}
        if isinstance(node, list):
            return [self._json(name, child, plain) for child in node]
        if node is None or isinstance(node, bool):
            return node
        text = node if isinstance(node, str) else json.dumps(node)
        masked = self.value(name, text, plain=plain)
        return node if masked == text else masked

    def _opaque(self, name: str, text: str) -> str:
        """The hash of a value that cannot be taken apart, without any key that it names, as `user=me;pwd=x` does."""
        self.keys |= keys_in(text)
        for found in reversed(list(_ASSIGNMENT.finditer(text))):
            if is_secret_name(found[1]):
                self.keys.add(found[2])
                text = text[: found.start(2)] + REDACTED + text[found.end(2) :]
        self.hidden.add(text)
        return self._hash_of(name, text)
