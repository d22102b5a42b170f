"""Classifies the errors of the three SDKs. It reads their attributes and names, so it imports no SDK."""

import json
import math
import re
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.providers.secrets import redact


class Transient(Exception):
    """Raised inside an attempt to have it retried, as for a stream that broke off or an empty 200 response."""


class Rejected(Unscored):
    """The service refused this one request with a 4xx status, and would refuse it again."""

    def __init__(self, message: str, fault: "ProviderFault") -> None:
        super().__init__(message)
        self.fault = fault


class FaultKind(Enum):
    BAD_KEY = auto()
    REDIRECTED = auto()
    NO_QUOTA = auto()
    NO_MODEL = auto()
    THROTTLED = auto()
    UNREACHABLE = auto()
    TRANSIENT = auto()
    REJECTED = auto()


@dataclass(frozen=True)
class ProviderFault:
    kind: FaultKind
    detail: str
    """One redacted line, with the status and the service's own words."""
    status: int | None = None
    retry_after_s: float | None = None


_BAD_KEY = re.compile(r"API_KEY_INVALID|invalid_api_key|authentication_error|API key (?:not valid|expired)", re.I)
_NO_QUOTA = re.compile(
    r"insufficient_quota|billing_(?:hard_limit|not_active|error)|credit balance|credits are depleted|spend(?:ing)?[ _]"
    r"(?:limit|cap)|API usage limits|quotaId\W+\w*PerDay|limit: 0\b",
    re.I,
)
"""Not "exceeded your current quota", which Gemini also says of a limit that lifts within the minute."""
_NO_MODEL = re.compile(
    r"model_not_found|(?:unknown|invalid|no such) model\b|not a valid model|server is pinned to"
    r"|\bmodel (?:\S+ )?(?:does not exist|(?:is |was )?not found)",
    re.I,
)
_REFUSED_REDIRECT = "WebSocket redirects are not allowed"
_THROTTLED = re.compile(r"rate_limit|RESOURCE_EXHAUSTED")
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")
_NETWORK_PACKAGES = {"openai", "anthropic", "google", "httpx", "httpx2", "httpcore2", "aiohttp", "websockets", "ssl"}
_CONNECT_ERRORS = {"ConnectError", "ConnectTimeout", "ConnectionRefusedError", "ClientConnectorError", "gaierror"}
_MAX_DETAIL_CHARS = 300


def classify_error(error: Exception) -> ProviderFault | None:
    """Classify an SDK's exception. Return None if it did not come from the network or the service."""
    if not _is_remote(error):
        return None
    status = _status(error)
    body = getattr(error, "body", None) or getattr(error, "details", None)
    # A 422 quotes the request, whose words may be anything.
    full_text = "" if status == 422 else f"{error} {body or ''}"
    message = _message(body) or str(error) or type(error).__name__
    if status is None and (cause := error.__cause__) is not None:
        message = f"{message} {str(cause) or type(cause).__name__}"
    response: Any = getattr(error, "response", None)
    if (earlier := getattr(response, "history", None)) and earlier[0].url.netloc != response.url.netloc:
        message = f"from {response.url.netloc.decode()}, after a redirect that no key follows: {message}"
    detail = excerpt(f"HTTP {status}: {message}" if status else message)
    return ProviderFault(_kind(error, status, full_text), detail, status, _retry_after_s(error, full_text))


def excerpt(text: str) -> str:
    """Shorten a service's message to one line with no secrets or control characters."""
    return one_line(redact(storable(text))[:5000], _MAX_DETAIL_CHARS)


def _is_remote(error: Exception) -> bool:
    return isinstance(error, Transient | TimeoutError | ConnectionError | json.JSONDecodeError) or any(
        kind.__module__.partition(".")[0] in _NETWORK_PACKAGES or kind.__name__ in _CONNECT_ERRORS
        for kind in type(error).__mro__
    )


def _kind(error: Exception, status: int | None, full_text: str) -> FaultKind:
    if status in {301, 302, 303, 307, 308} or _REFUSED_REDIRECT in f"{error} {error.__cause__}":
        return FaultKind.REDIRECTED
    if status == 402 or _NO_QUOTA.search(full_text):
        return FaultKind.NO_QUOTA
    if status in {401, 403} or _BAD_KEY.search(full_text) or type(error).__name__ == "CredentialsError":
        return FaultKind.BAD_KEY
    if status in {404, 410} or _NO_MODEL.search(full_text):
        return FaultKind.NO_MODEL
    if status in {429, 529} or _THROTTLED.search(full_text):
        return FaultKind.THROTTLED
    if status is not None and status < 500 and status not in {408, 409, 425, 499}:
        return FaultKind.REJECTED
    unreachable = any(type(cause).__name__ in _CONNECT_ERRORS for cause in (error, error.__cause__))
    return FaultKind.UNREACHABLE if unreachable else FaultKind.TRANSIENT


def _status(error: Exception) -> int | None:
    """Return the HTTP status of a failure. An error inside a 200 stream and a WebSocket's close code have none."""
    found = (
        getattr(error, "status_code", None),
        vars(error).get("code"),
        getattr(getattr(error, "response", None), "status_code", None),
    )
    return next((status for status in found if isinstance(status, int) and 300 <= status < 600), None)


def _message(body: Any) -> str:
    while isinstance(body, dict):
        body = body.get("message") or body.get("error") or body.get("detail")
    return str(body or "")


def _retry_after_s(error: Exception, full_text: str) -> float | None:
    headers = getattr(getattr(error, "response", None), "headers", None) or {}
    in_body = _RETRY_DELAY.search(full_text)
    for text, unit_s in (
        (headers.get("retry-after-ms"), 0.001),
        (headers.get("retry-after"), 1),
        (in_body and in_body[1], 1),
    ):
        if text and (seconds := _seconds(text, unit_s)) is not None:
            return max(0.0, seconds)
    return None


def _seconds(text: str, unit_s: float) -> float | None:
    try:
        return float(text) * unit_s if math.isfinite(float(text)) else None
    except ValueError:
        try:
            return parsedate_to_datetime(text).timestamp() - time.time()
        except ValueError:
            return None
