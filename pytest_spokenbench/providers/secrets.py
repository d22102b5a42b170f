"""Keeps keys out of messages, logs and run folders."""

import os
import re
from functools import lru_cache
from urllib.parse import quote

REDACTED = "[redacted]"
_MIN_SECRET_CHARS = 8
"""Shorter values are placeholders such as `EMPTY` or `1`, and removing them would damage ordinary text."""

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_ENDINGS = ("apikey", "accesskey", "token", "secret", "password", "passwd", "passphrase")
_SECRET_WORDS = {"key", "auth", "authorization", "credential", "credentials", "sig", "signature", "pass"}
_ORDINARY_WORDS = {
    *("bos", "eos", "pad", "sep", "unk", "mask", "stop", "start", "end", "max", "min", "num", "per", "first"),
    *("audio", "text", "speech", "sort", "cache", "public", "use", "second"),
}
"""Before `token` or `key`, these name a setting of a model or a program."""
_KEY_SHAPES = re.compile(
    r"(?<![A-Za-z0-9])(?:sk-[\w-]{16,}|AIza[\w-]{30,}|(?:hf|gsk|gh[pousr])_[A-Za-z0-9]{30,}|xai-[A-Za-z0-9]{30,}"
    r"|ya29\.[\w.-]{20,}|AKIA[A-Z0-9]{16})|(?<=Bearer )[\w.~+/=-]{16,}",
    re.ASCII,
)
_URL_LOGIN = re.compile(r"(?<=://)[^/?#\s\"']+(?=@)")
_URL_PARAMETER = re.compile(r"(?<=[?&])([\w.-]{1,64})=[^&#\s\"']+")

_kept: set[str] = set()


def keep_secret(value: str) -> None:
    """Have `redact` remove this value from now on, in this process."""
    _kept.add(value)


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """Whether an option or variable of this name holds a secret: `api_key` does, `max_tokens` and `eos_token` don't."""
    words = [word.lower() for word in _WORD.findall(name)]
    if not words or words[-1] in {"file", "path", "dir", "url", "id"}:
        return False
    if {"secret", "password"} & set(words):
        return True
    if words[-1] in {"token", "key", "pass"} and len(words) > 1 and words[-2] in _ORDINARY_WORDS:
        return name.isupper()  # AZURE_SPEECH_KEY is a variable, and `speech_token` is an option.
    return words[-1] in _SECRET_WORDS or words[-1].endswith(_SECRET_ENDINGS) or "apikey" in "".join(words)


def redact(text: str) -> str:
    """Remove secret environment values, registered secrets, key-shaped strings and credentials in URLs."""
    if len(text) < _MIN_SECRET_CHARS:
        return text
    values = {value.strip() for value in (*_kept, *(os.environ[name] for name in os.environ if is_secret_name(name)))}
    for value in sorted(values, key=len, reverse=True):
        if len(value) >= _MIN_SECRET_CHARS:
            text = text.replace(value, REDACTED).replace(quote(value, safe="", errors="replace"), REDACTED)
    if "://" in text:
        text = _URL_LOGIN.sub(REDACTED, text)
    if "?" in text:
        text = _URL_PARAMETER.sub(
            lambda found: f"{found[1]}={REDACTED}" if is_secret_name(found[1]) else found[0], text
        )
    return _KEY_SHAPES.sub(REDACTED, text)
