"""A loopback stand-in for the Hugging Face Hub, which serves a folder as every dataset repository."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest


class Hub(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder = folder
        self.downloads = []
        """The repository and path of each, and the byte that it started from."""
        self.errors = []
        """The status of each of the next requests, or None for one that is answered."""
        self.cut_after = None
        """Send only this many bytes of the next download, and refuse the rest until this is None again."""
        self.env = {"HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}", "HF_TOKEN": "dummy", "HF_HUB_OFFLINE": "0"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, hub = unquote(urlsplit(self.path).path), self.server
        if hub.errors and (status := hub.errors.pop(0)):
            return self.answer(status, b"")
        if listing := re.fullmatch(r"/api/datasets/[^/]+/[^/]+/tree/main/?(.*)", path):
            files = sorted(file for file in (hub.folder / listing[1]).glob("*") if file.is_file())
            return self.answer(200, json.dumps([self.described(file) for file in files]).encode())
        wanted = re.fullmatch(r"/datasets/([^/]+/[^/]+)/resolve/main/(.*)", path)
        start = int(re.sub(r"\D", "", self.headers.get("Range", "")) or 0)
        if not wanted or (start and hub.cut_after):
            return self.answer(404, b"")
        hub.downloads.append((f"{wanted[1]}/{wanted[2]}", start))
        return self.answer(206 if start else 200, (hub.folder / wanted[2]).read_bytes()[start:], hub.cut_after)

    def described(self, file):
        digest, size = hashlib.sha256(file.read_bytes()).hexdigest(), file.stat().st_size
        path = file.relative_to(self.server.folder).as_posix()
        return {
            "type": "file",
            "path": path,
            "size": size,
            "oid": digest,
            "lfs": {"oid": digest, "size": size, "pointerSize": 9},
        }

    def answer(self, status, body, cut_after=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:cut_after])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, project):
    """The project's commands download from `hub.folder`."""
    with Hub(tmp_path / "hub") as server:
        server.folder.mkdir()
        project.env |= server.env
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        yield server
        server.shutdown()
