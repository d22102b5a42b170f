"""Serves a voting session to a browser on this machine. No part of a request is ever taken for a file's path."""

import errno
import re
import secrets
import sys
import threading
import zlib
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import msgspec

from pytest_spokenbench.arena.access import access_token
from pytest_spokenbench.arena.voting import Action, VotingSession
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.text import storable

_PAGE = Path(__file__).with_name("page")
_FILES = {
    "/": ("vote.html", "text/html; charset=utf-8"),
    "/vote.css": ("vote.css", "text/css; charset=utf-8"),
    "/vote.js": ("vote.js", "text/javascript; charset=utf-8"),
}
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
"""Any port, since a forwarded one may differ from ours. Any other name could be pointed here by a stranger."""
_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})")
_MAX_BODY_BYTES = 1024
_PORTS = range(20_000, 30_000)
"""Below the ports that the system hands out by itself, and clear of those that browsers refuse."""
_PORTS_TRIED = 20
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class VoteServer(ThreadingHTTPServer):
    """With no `port`, each vote file and voter has its own, so that an open tab finds a restarted server."""

    def __init__(self, session: VotingSession, port: int | None = None) -> None:
        self.session = session
        self.lock = threading.Lock()
        self.token = access_token(session.path, session.voter)
        usual = _PORTS[zlib.crc32(self.token.encode()) % len(_PORTS)]
        ports = range(usual, usual + _PORTS_TRIED) if port is None else [port]
        for each in ports:
            try:
                super().__init__(("127.0.0.1", each), _Handler)
                break
            except OSError as error:
                if error.errno != errno.EADDRINUSE or each == ports[-1]:
                    raise InputError(f"Port {each} cannot be used ({error.strerror}). Give --port another.") from error

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/{self.token}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Ignore dropped connections, since a browser closes one whenever it has enough of a clip."""
        if not isinstance(sys.exception(), ConnectionError | TimeoutError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: VoteServer
    timeout = 60

    def do_GET(self) -> None:
        if (path := self._allowed_path()) is None:
            return self._refuse()
        if not path:
            return self._send(HTTPStatus.FOUND, more={"Location": f"/{self.server.token}/"})
        if path in _FILES:
            name, kind = _FILES[path]
            return self._send(HTTPStatus.OK, (_PAGE / name).read_bytes(), kind)
        if path == "/ballot":
            return self._answer(self.server.session.state)
        ballot_id, _, name = path.removeprefix("/audio/").partition("/")
        with self.server.lock:
            clip = self.server.session.clip(ballot_id, name)
        return self._send_clip(clip) if clip else self._send(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        size = self.headers.get("Content-Length", "")
        if not re.fullmatch(r"[0-9]{1,9}", size) or int(size) > _MAX_BODY_BYTES:
            return self._send(HTTPStatus.BAD_REQUEST)
        body = self.rfile.read(int(size))
        if (path := self._allowed_path()) is None or "Origin" not in self.headers:
            return self._refuse()
        if path != "/vote":
            return self._send(HTTPStatus.NOT_FOUND)
        try:
            action = msgspec.json.decode(body, type=Action)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return self._send(HTTPStatus.BAD_REQUEST)
        return self._answer(lambda: self.server.session.act(action))

    def log_message(self, *_: Any, **__: Any) -> None:
        """Do not log requests to the terminal."""

    def _answer(self, ask: Callable[[], dict[str, Any]]) -> None:
        """Send the session's state, or why the vote file cannot be used."""
        try:
            with self.server.lock:
                state = ask()
        except InputError as error:
            return self._send(HTTPStatus.INSUFFICIENT_STORAGE, msgspec.json.encode({"error": storable(str(error))}))
        return self._send(HTTPStatus.CONFLICT if state.get("conflict") else HTTPStatus.OK, msgspec.json.encode(state))

    def _allowed_path(self) -> str | None:
        """What follows the token in the path. None without the token, or for another host or origin."""
        host = self.headers.get("Host", "")
        if not _LOOPBACK.fullmatch(host) or self.headers.get("Origin") not in (None, f"http://{host}"):
            return None
        token, slash, rest = self.path.partition("?")[0].removeprefix("/").partition("/")
        return slash + rest if secrets.compare_digest(token.encode(), self.server.token.encode()) else None

    def _refuse(self) -> None:
        self._send(HTTPStatus.FORBIDDEN, b"Open the whole address that `spokenbench vote` printed.", "text/plain")

    def _send_clip(self, clip: bytes) -> None:
        """Send the clip, or the byte range that was asked for. A player needs ranges to seek."""
        headers = {"Accept-Ranges": "bytes"}
        asked = _RANGE.fullmatch(self.headers.get("Range", ""))
        if not asked or not any(asked.groups()):
            return self._send(HTTPStatus.OK, clip, "audio/wav", headers)
        start = int(asked[1]) if asked[1] else max(0, len(clip) - int(asked[2]))
        part = clip[start : int(asked[2]) + 1 if all(asked.groups()) else None]
        headers["Content-Range"] = f"bytes {f'{start}-{start + len(part) - 1}' if part else '*'}/{len(clip)}"
        status = HTTPStatus.PARTIAL_CONTENT if part else HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
        return self._send(status, part, "audio/wav", headers)

    def _send(
        self, status: HTTPStatus, body: bytes = b"", kind: str = "application/json", more: dict[str, str] | None = None
    ) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": str(len(body)), **_HEADERS, **(more or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
