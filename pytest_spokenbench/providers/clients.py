"""Asynchronous clients of the three SDKs, with their own retries off. Each SDK takes a second or two to import."""

import importlib
import os
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.providers.secrets import keep_secret, redact

KEY_NAMES = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY", "gemini": "GEMINI_API_KEY"}
TIMEOUT_S = 300.0
_CONNECT_TIMEOUT_S = 5.0
_URL_NAMES = {"anthropic": "ANTHROPIC_BASE_URL", "openai": "OPENAI_BASE_URL", "gemini": "GOOGLE_GEMINI_BASE_URL"}
_NO_KEY = "none"
"""Sent to a server of the user's own, which may want no key although the SDK does."""


def base_url_of(provider: str, given: str | None = None) -> str | None:
    """Return the URL given, else the one in the SDK's usual variable, else None for the provider's own service."""
    url = (given or os.environ.get(_URL_NAMES[provider], "")).strip()
    if not url:
        return None
    try:
        parts = urlsplit(url)
        valid = parts.scheme in {"http", "https"} and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        valid = False
    if not valid:
        place = "The base URL" if given else _URL_NAMES[provider]
        raise InputError(redact(f"{place} {url!r} is not an HTTP address. Write it like http://localhost:8000/v1."))
    if parts.password:
        keep_secret(parts.password)
    return url.rstrip("/")


def anthropic_client(base_url: str | None = None, api_key: str | None = None, timeout_s: float = TIMEOUT_S) -> Any:
    """Build an `anthropic.AsyncAnthropic`. With no key, the SDK's other ways to sign in apply."""
    sdk = _sdk("anthropic", "anthropic")
    try:
        client = sdk.AsyncAnthropic(
            base_url=base_url_of("anthropic", base_url),
            api_key=_key("anthropic", api_key),
            max_retries=0,
            timeout=sdk.Timeout(timeout_s, connect=_CONNECT_TIMEOUT_S),
        )
    except sdk.AnthropicError as error:
        raise StopRun(redact(f"Cannot sign in to Anthropic ({error}). Set {KEY_NAMES['anthropic']}.")) from None
    if not (client.api_key or client.auth_token or client.credentials):
        raise _missing_key("anthropic")
    return client


def openai_client(base_url: str | None = None, api_key: str | None = None, timeout_s: float = TIMEOUT_S) -> Any:
    """Build an `openai.AsyncOpenAI`."""
    sdk = _sdk("openai", "openai[realtime]")
    url, key = base_url_of("openai", base_url), _key("openai", api_key)
    if not (url or key):
        raise _missing_key("openai")
    timeout = sdk.Timeout(timeout_s, connect=_CONNECT_TIMEOUT_S)
    return sdk.AsyncOpenAI(base_url=url, api_key=key or _NO_KEY, max_retries=0, timeout=timeout)


def gemini_client(base_url: str | None = None, api_key: str | None = None, timeout_s: float = TIMEOUT_S) -> Any:
    """Build a `google.genai.Client`. Use its `aio`, but keep the client: garbage collection closes its connections."""
    sdk = _sdk("google.genai", "google-genai")
    url = base_url_of("gemini", base_url)
    key = _key("gemini", api_key or os.environ.get("GOOGLE_API_KEY"))
    # Aliases such as gemini-flash-latest are not in v1, the SDK's default.
    version = os.environ.get("GOOGLE_GENAI_API_VERSION") or "v1beta"
    if any(
        os.environ.get(f"GOOGLE_GENAI_USE_{name}", "").lower() in {"1", "true"} for name in ("VERTEXAI", "ENTERPRISE")
    ):
        options = {}
    elif url or key:
        options, key = {"api_version": version}, key or _NO_KEY
    else:
        raise _missing_key("gemini")
    return sdk.Client(api_key=key, http_options={**options, "base_url": url, "timeout": round(timeout_s * 1000)})


def _sdk(module: str, requirement: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise StopRun(f"The {module} SDK cannot be imported ({error}). Run: pip install '{requirement}'") from None


def _key(provider: str, given: str | None) -> str | None:
    """Return the API key, stripped of whitespace, and register it for redaction."""
    key = (given or os.environ.get(KEY_NAMES[provider], "")).strip()
    keep_secret(key)
    if not (key.isascii() and key.isprintable()):
        raise StopRun(f"The {provider} key has a character that no key has. Set {KEY_NAMES[provider]} again.")
    return key or None


def _missing_key(provider: str) -> StopRun:
    return StopRun(f"There is no key for {provider}. Set {KEY_NAMES[provider]}.")
