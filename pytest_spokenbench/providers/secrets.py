"""Removes keys from messages, logs and replies."""

import base64
import json
import os
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote, unquote

REDACTED = "[redacted]"
_MIN_SECRET_CHARS = 8
"""Shorter values are mostly placeholders such as `EMPTY` or `1`, and removing them would damage ordinary text."""
_SHORT_PASSWORD = re.compile(r"(?=.*[A-Za-z])(?=.*\d)\S{6,}")
_PLACEHOLDER = r"(?i:empty|none|null|true|false|dummy|test|yes|no|on|off|.?)"
_SHORT_KEY = re.compile(rf"(?!{_PLACEHOLDER}$)(?=.*[^\W\d_]).{{4,7}}")
"""A key that is too short to be removed from a reply, and is none of the usual placeholders."""
_PLAIN_WORDS = re.compile(r"[^\W\d_]{1,12}(?: [^\W\d_]{1,12}){0,2}")

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_ENDINGS = ("apikey", "accesskey", "token", "secret", "password", "passwd", "passphrase")
_SECRET_WORDS = {
    *("key", "auth", "authorization", "credential", "credentials", "sig", "signature", "pass"),
    *("bearer", "cookie", "jwt", "pat", "pw", "pwd", "pin", "passcode"),
}
_ORDINARY_WORDS = {
    *("bos", "eos", "pad", "sep", "unk", "mask", "stop", "start", "end", "max", "min", "num", "per", "first"),
    *("audio", "text", "speech", "sort", "cache", "public", "use", "second"),
}
"""Before `token` or `key`, these name a setting of a model or a program."""
KEY_SHAPES = re.compile(
    r"(?<![A-Za-z0-9])(?:sk-[\w-]{16,}|AIza[\w-]{30,}|(?:hf|gsk|gh[pousr])_[A-Za-z0-9]{30,}|xai-[A-Za-z0-9]{30,}"
    r"|ya29\.[\w.-]{20,}|AKIA[A-Z0-9]{16})",
    re.ASCII,
)
_BEARER = re.compile(r"(?<=Bearer )[\w.~+/=-]{16,}", re.ASCII)
_URL_LOGIN = re.compile(r"(?<=://)(?:[^/?#:\s\"'\[]{0,200}:(?!\d+[/?#])[^\s\"']{1,500}|[^/?#\s\"']+)(?=@)")
"""A password may be typed with a `/`, `?` or `#` in it. A number before one of those is a port."""
_URL_PARAMETER = re.compile(r"(?<=[?&])([\w.-]{1,64})=([^&#\s\"']+)")
TOKEN = re.compile(r"(?<![A-Za-z0-9])(?=(?:[A-Za-z]*+\d++(?=[A-Za-z])){3})[A-Za-z0-9]{14,}")
"""A word in which letters and digits take turns more often than in any name or code."""
RANDOM = re.compile(
    r"(?<![A-Za-z0-9])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{10}|[A-Za-z]{20}|\d{12}"
    r"|[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-"
)
"""What no word of an address or a model's id looks like."""
_PIECE = re.compile(r"[\w.+/~-]+", re.ASCII)
_PROSE = re.compile(r"[A-Za-z] [A-Za-z]+ [A-Za-z]|[^\x00-\x7f]")
_PATH = re.compile(r"(?:~|\.{0,2})/|.*\.[a-z]{2,11}$")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_SHORTEST_PASSWORD = 6
_PRINTED_SETTING = re.compile(
    r"""(?<![\w-])([\w-]{1,64})["']?[ \t]*[:=][ \t]*(?=(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"',;&(){}=]+)))"""
)
_ALSO_JARGON = {"key", "token", "pass", "sig", "signature"}
"""Alone, these are as often a model's words for something else."""

_kept: set[str] = set()
_suspected: set[str] = set()
_hidden: set[str] = set()


def keep_secret(value: str) -> None:
    """Have this value removed from now on, in this process."""
    _kept.add(value)


def set_suspects(values: Iterable[str], hidden: Iterable[str] = ()) -> None:
    """Have the model's settings that may be keys removed too, in place of those that were named before.

    `hidden` are all the settings that a run does not store. They are removed only from the model's own output.
    """
    global _suspected, _hidden
    _suspected = set(values)
    _hidden = {each for each in hidden if len(each) >= _SHORTEST_PASSWORD and "/" not in each and not _PATH.match(each)}


def suspects_in(text: str) -> set[str]:
    """The parts of a hidden value that may be keys. A word, a name or a path is none, since a reply may need it."""
    if _PROSE.search(text):
        return set(TOKEN.findall(text))
    return {piece for piece in (*text.split(), *_PIECE.findall(text)) if _looks_like_key(piece)}


def words_in(name: str) -> list[str]:
    """The words of a name such as `apiKey` or `X-Api-Key`, in lower case."""
    return [word.lower() for word in _WORD.findall(name)]


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """Whether an option or variable of this name holds a secret: `api_key` does, `max_tokens` and `eos_token` don't."""
    words = words_in(name)
    if not words or words[-1] in {"file", "path", "dir", "url", "id"} or name == "PWD":
        return False
    if {"secret", "password"} & set(words) or words[-2:] == ["speech", "key"]:
        return True
    if words[-1] in {"token", "key", "pass"} and len(words) > 1 and words[-2] in _ORDINARY_WORDS:
        return name.isupper()  # AZURE_SPEECH_TOKEN is a variable, and `speech_token` is an option.
    return words[-1] in _SECRET_WORDS or words[-1].endswith(_SECRET_ENDINGS) or "apikey" in "".join(words)


def redact(text: str) -> str:
    """Remove all that is or may be a key from a message or a log. Colour codes go first, since they can split a key."""
    if not text:
        return text
    text = without_values(without_keys(_COLOUR.sub("", text)), _suspected)
    for key in sorted(filter(_SHORT_KEY.fullmatch, _kept), reverse=True):
        text = _without_word(text, key)
    return text


def redact_output(text: str) -> str:
    """Remove from what a model printed or raised whatever may be a password. No score depends on this text.

    That is a key of any length, a setting that a run does not store, and a value after a name such as `password`.
    """
    if not (text := redact(text)):
        return text
    for value in sorted({key.strip() for key in known_keys()} | _hidden, key=lambda value: (-len(value), value)):
        if not re.fullmatch(_PLACEHOLDER, value):
            text = _without_word(text, value)
    pieces, at = [], 0
    for found in _PRINTED_SETTING.finditer(text):
        start, end = found.span(found.lastindex or 0)
        if start >= at and is_secret_name(found[1]) and found[1].lower() not in _ALSO_JARGON:
            pieces += [text[at:start], REDACTED]
            at = end
    return "".join(pieces) + text[at:]


def without_keys(text: str) -> str:
    """Remove what is certainly a key: secret variables, registered keys, key-shaped strings and credentials in URLs."""
    text = without_values(text, known_keys())
    if "://" in text:
        text = _URL_LOGIN.sub(REDACTED, text)
    if "?" in text:
        text = _URL_PARAMETER.sub(lambda found: f"{found[1]}={REDACTED}" if _is_key(found) else found[0], text)
    return _BEARER.sub(REDACTED, KEY_SHAPES.sub(REDACTED, text))


def keys_in(text: str) -> set[str]:
    """The keys that `without_keys` knows by their place in this text, so that they can be known elsewhere too."""
    logins = [login.partition(":") for login in _URL_LOGIN.findall(text) if login != REDACTED]
    passwords = [password or user for user, _, password in logins]
    # A login travels in this form, after `Authorization: Basic`, and a server may quote that header.
    headers = [unquote(f"{user}:{password}").encode(errors="replace") for user, _, password in logins]
    encoded = [base64.b64encode(header).decode().rstrip("=") for header in headers]
    parameters = [found[2] for found in _URL_PARAMETER.finditer(text) if _is_key(found)] if "?" in text else []
    return {*passwords, *encoded, *parameters, *_BEARER.findall(text)}


def redact_reply(text: str, sample_text: str) -> str:
    """Remove known keys from a reply, which is then scored, so nothing goes that may be part of an answer.

    That leaves a key made of plain words, as in `api_key=anything`, and whatever the sample itself has in it.
    """
    values = not_words({*known_keys(), *_suspected, *KEY_SHAPES.findall(text)})
    return without_values(text, [value for value in values if value not in sample_text])


def not_words(values: Iterable[str]) -> set[str]:
    """The values that no reply would have by chance, as it may have up to three plain words."""
    return {value for value in map(str.strip, values) if not _PLAIN_WORDS.fullmatch(value)}


def without_values(text: str, values: Iterable[str]) -> str:
    """Remove these values, as they stand or as a URL or JSON writes them, unless they are too short to be told."""
    for value in sorted(map(str.strip, values), key=lambda value: (-len(value), value)):
        if len(value) >= _MIN_SECRET_CHARS:
            for written in (value, quote(value, safe="", errors="replace"), json.dumps(value)[1:-1]):
                text = text.replace(written, REDACTED)
        elif _SHORT_PASSWORD.fullmatch(value):
            text = _without_word(text, value)
    return text


def known_keys() -> set[str]:
    """The registered keys, the values of secret variables, and the keys in the SDKs' base URLs and headers."""
    keys = set(_kept)
    for name in os.environ:
        if is_secret_name(name):
            keys.add(os.environ[name])
        elif name.endswith("_BASE_URL"):
            keys |= keys_in(os.environ[name])
        elif name.endswith("_CUSTOM_HEADERS"):
            keys |= _keys_in_headers(os.environ[name])
    return keys


def _keys_in_headers(text: str) -> set[str]:
    """The keys in lines of `Name: value`. In a value such as `Bearer KEY`, the key is the last word."""
    keys: set[str] = set()
    for name, _, value in (line.partition(":") for line in text.splitlines()):
        keys.update(value.split()[-1:] if is_secret_name(name) else suspects_in(value))
    return keys


def _without_word(text: str, word: str) -> str:
    return re.sub(rf"(?<![A-Za-z0-9]){re.escape(word)}(?![A-Za-z0-9])", REDACTED, text)


def _looks_like_key(word: str) -> bool:
    if "://" in word:
        return False
    if _PATH.match(word):
        return bool(TOKEN.search(word))
    is_long = len(word) >= (16 if re.search(r"\d", word) else 20)
    return bool(RANDOM.search(word)) or (is_long and not re.search(r"[./,]", word))


def _is_key(parameter: re.Match[str]) -> bool:
    """Azure Functions and OAuth both call their key `code`."""
    return is_secret_name(parameter[1]) or parameter[1] == "code"
