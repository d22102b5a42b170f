"""Asynchronous clients of the three SDKs, with their own retries off. Each SDK takes a second or two to import.

Each client sends only the credentials that its `Access` allows, and none after a redirect to another host.
"""

import importlib
import os
from types import ModuleType
from typing import Any

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.providers.access import Access
from pytest_spokenbench.providers.secrets import redact

TIMEOUT_S = 300.0
_CONNECT_TIMEOUT_S = 5.0
_NO_KEY = "none"
"""Sent to a server of the user's own, which may want no key. Given none, an SDK would look in the environment."""
_PUBLIC_HEADERS = {
    *("host", "accept", "accept-encoding", "content-type", "content-length", "transfer-encoding", "user-agent"),
    "anthropic-version",
}


def anthropic_client(access: Access, timeout_s: float = TIMEOUT_S) -> Any:
    """Build an `anthropic.AsyncAnthropic`. With no key for its own service, the SDK's other ways to sign in apply."""
    sdk = _sdk("anthropic", "anthropic")
    try:
        client = sdk.AsyncAnthropic(
            base_url=access.url,
            api_key=access.key if access.uses_environment else access.key or _NO_KEY,
            max_retries=0,
            timeout=sdk.Timeout(timeout_s, connect=_CONNECT_TIMEOUT_S),
        )
    except sdk.AnthropicError as error:
        raise StopRun(redact(f"Cannot sign in to Anthropic ({error}). {access.advice}")) from None
    if not (client.api_key or client.auth_token or client.credentials):
        raise _missing_key("anthropic", access)
    return _confined(client, access)


def openai_client(access: Access, timeout_s: float = TIMEOUT_S) -> Any:
    """Build an `openai.AsyncOpenAI`."""
    sdk = _sdk("openai", "openai[realtime]")
    if not (access.url or access.key):
        raise _missing_key("openai", access)
    timeout = sdk.Timeout(timeout_s, connect=_CONNECT_TIMEOUT_S)
    client = sdk.AsyncOpenAI(base_url=access.url, api_key=access.key or _NO_KEY, max_retries=0, timeout=timeout)
    if not access.uses_environment:
        client.organization = client.project = client.admin_api_key = None
    return _confined(client, access)


def gemini_client(access: Access, timeout_s: float = TIMEOUT_S) -> Any:
    """Build a `google.genai.Client`. Use its `aio`, keep the client itself, and end it with `close_gemini`."""
    sdk = _sdk("google.genai", "google-genai")
    on_vertex = any(
        os.environ.get(f"GOOGLE_GENAI_USE_{name}", "").lower() in {"1", "true"} for name in ("VERTEXAI", "ENTERPRISE")
    )
    if not (on_vertex or access.url or access.key):
        raise _missing_key("gemini", access)
    import httpx2

    options = {
        "base_url": access.url,
        "timeout": round(timeout_s * 1000),
        # Without a client of ours, the SDK uses aiohttp where that is installed, which has no such hook.
        "httpx_async_client": httpx2.AsyncClient(follow_redirects=True, event_hooks={"response": [_drop_credentials]}),
        "async_client_args": {"create_connection": socket_without_redirects()},
    }
    if not on_vertex:
        # Aliases such as gemini-flash-latest are not in v1, the SDK's default.
        options["api_version"] = os.environ.get("GOOGLE_GENAI_API_VERSION") or "v1beta"
    signs_in_itself = on_vertex and access.uses_environment
    return sdk.Client(api_key=access.key if signs_in_itself else access.key or _NO_KEY, http_options=options)


def gemini_http(client: Any) -> Any:
    """The httpx client through which a Gemini client's `aio` sends its requests."""
    return client._api_client._async_httpx_client


async def close_gemini(client: Any) -> None:
    await client.aio.aclose()
    await gemini_http(client).aclose()
    client.close()


def _confined(client: Any, access: Access) -> Any:
    """Keep an Anthropic or OpenAI client's credentials from other hosts."""
    if not access.uses_environment:
        # These come from ANTHROPIC_CUSTOM_HEADERS or OPENAI_CUSTOM_HEADERS, where a gateway's key is put.
        client._custom_headers = {}
    client._client.event_hooks["response"].append(_drop_credentials)
    return client


async def _drop_credentials(response: Any) -> None:
    """Before httpx follows a redirect to another host, remove every header that may be a key. It knows only one."""
    if not response.has_redirect_location:
        return
    here, there = response.url, response.url.join(response.headers["location"])
    if (here.host, here.port) != (there.host, there.port) or there.scheme not in {here.scheme, "https"}:
        for name in set(response.request.headers) - _PUBLIC_HEADERS:
            del response.request.headers[name]


def socket_without_redirects() -> type:
    """A WebSocket connection that follows no redirect. websockets would take a key along to any host."""
    from websockets.asyncio.client import ClientConnection
    from websockets.exceptions import InvalidStatus

    class Connection(ClientConnection):
        async def handshake(self, *args: Any, **options: Any) -> None:
            try:
                await super().handshake(*args, **options)
            except InvalidStatus as error:
                if "Location" in error.response.headers:
                    del error.response.headers["Location"]
                raise

    return Connection


def _sdk(module: str, requirement: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise StopRun(f"The {module} SDK cannot be imported ({error}). Run: pip install '{requirement}'") from None


def _missing_key(provider: str, access: Access) -> StopRun:
    return StopRun(f"There is no key for {provider}. {access.advice}")
