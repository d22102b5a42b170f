"""Decides which key goes to which address. A key from the environment goes only to the service that it is for."""

import os
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.providers.secrets import keep_secret, keys_in, redact


class _Provider(NamedTuple):
    url: str
    url_variable: str
    key_variables: tuple[str, ...]
    """In the order in which the SDK reads them. Messages name the last."""


_PROVIDERS = {
    "anthropic": _Provider("https://api.anthropic.com", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY",)),
    "openai": _Provider("https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",)),
    "gemini": _Provider(
        "https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL", ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    ),
}


@dataclass(frozen=True)
class Access:
    """An address, and the key that may be sent there."""

    url: str | None
    """None for the provider's own service."""
    key: str | None = field(repr=False)
    uses_environment: bool
    """Whether the provider's variables and profiles, with all their credentials, are meant for this address."""
    advice: str
    """What to do when access is refused."""


def access_to(provider: str, base_url: str | None, key: str | None, key_option: str) -> Access:
    """Pair an address with its key. `base_url` and `key` are as options gave them, and `key_option` gives a key."""
    known, url = _PROVIDERS[provider], base_url_of(provider, base_url)
    is_own = not base_url or url == (base_url_of(provider) or known.url)
    if key and key.strip():
        advice = f"Give {key_option} a key that may use this model."
        return Access(url, _checked(key, key_option), is_own, advice)
    variable = next(filter(os.environ.get, known.key_variables), known.key_variables[-1])
    if is_own:
        advice = f"Set {variable} to a key that may use this model."
        return Access(url, _checked(os.environ.get(variable, ""), variable), True, advice)
    advice = (
        f"It was sent no key, since {variable} goes only to its own service: the provider's, or the one that "
        f"{known.url_variable} names. Give this address its key with {key_option}."
    )
    return Access(url, None, False, advice)


def base_url_of(provider: str, given: str | None = None) -> str | None:
    """Return the URL given, else the one in the SDK's usual variable, else None for the provider's own service."""
    variable = _PROVIDERS[provider].url_variable
    url = (given or os.environ.get(variable, "")).strip()
    if not url:
        return None
    try:
        parts = urlsplit(url)
        valid = parts.scheme in {"http", "https"} and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        valid = False
    if not valid:
        place = "The base URL" if given else variable
        raise InputError(redact(f"{place} {url!r} is not an HTTP address. Write it like http://localhost:8000/v1."))
    for key in keys_in(url):
        keep_secret(key)
    return url.rstrip("/")


def _checked(key: str, source: str) -> str | None:
    """Return the key, stripped of whitespace, and register it for redaction."""
    keep_secret(key := key.strip())
    if not (key.isascii() and key.isprintable()):
        raise StopRun(f"The key from {source} has a character that no key has. Set it again.")
    return key or None
