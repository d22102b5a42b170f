"""The measurement cache.

Each entry is one small file, renamed into place. That needs no lock, so runs can share a cache even on a network
disk, and damage costs only the entries that it touches.
"""

import asyncio
import contextlib
import hashlib
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import msgspec

from pytest_spokenbench.files.paths import write_atomically
from pytest_spokenbench.measure.base import Result


class Cache:
    """Stores results in a folder, under the hash of a key that may be any JSON value. Errors are never stored."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._computing: dict[str, asyncio.Future[Result]] = {}

    async def get(self, key: Any, compute: Callable[[], Awaitable[Result]]) -> Result:
        """Return the stored result, or else that of `compute`, which runs once however many callers are waiting."""

        async def entry() -> tuple[Any, Result]:
            return key, await compute()

        return await self.get_or_add(key, entry)

    async def get_or_add(self, key: Any, compute: Callable[[], Awaitable[tuple[Any, Result]]]) -> Result:
        """Like `get`, but `compute` also returns the key under which its result is stored."""
        name = _hash(key)
        if name not in self._computing:
            if (stored := self._read(name)) is not None:
                return stored
            self._computing[name] = asyncio.ensure_future(self._add(name, compute))
        return await asyncio.shield(self._computing[name])

    async def _add(self, requested: str, compute: Callable[[], Awaitable[tuple[Any, Result]]]) -> Result:
        try:
            key, result = await compute()
        finally:
            del self._computing[requested]
        name, body = _hash(key), msgspec.json.encode(result)
        # A cache that is full or read-only costs time in the next run, and nothing in this one.
        with contextlib.suppress(OSError):
            self._path(name).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._path(name), _checksum(name, body) + b"\n" + body)
        return result

    def _read(self, name: str) -> Result | None:
        try:
            checksum, _, body = self._path(name).read_bytes().partition(b"\n")
        except OSError:
            return None
        return msgspec.json.decode(body, type=dict[str, Any]) if checksum == _checksum(name, body) else None

    def _path(self, name: str) -> Path:
        return self._folder / name[:2] / name[2:]


def _hash(key: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(key, order="sorted")).hexdigest()


def _checksum(name: str, body: bytes) -> bytes:
    return hashlib.sha256(name.encode() + body).hexdigest()[:16].encode()
