"""Tells the processes behind `evaluate` when its caller has ended, however it ended.

The caller holds a POSIX record lock. Unlike a pipe's end, such a lock is not inherited by a fork, so data loader
workers that outlive the caller keep nothing alive.
"""

import contextlib
import fcntl
import os
import shutil
import tempfile
from pathlib import Path

MODEL_SOCKET = "model"
MEASURING_SOCKET = "measuring"
_LOCK = "alive"
_LONGEST_SOCKET_PATH = 100


class Lifeline:
    """The caller's end: the lock, in a folder that only this user can open and that also holds the sockets."""

    def __init__(self) -> None:
        fits = len(os.fsencode(f"{tempfile.gettempdir()}/spokenbench-12345678/{MEASURING_SOCKET}"))
        self.folder = Path(
            tempfile.mkdtemp(prefix="spokenbench-", dir=None if fits <= _LONGEST_SOCKET_PATH else "/tmp")
        )
        self._lock = os.open(self.folder / _LOCK, os.O_RDWR | os.O_CREAT, 0o600)
        fcntl.lockf(self._lock, fcntl.LOCK_EX)

    @property
    def is_intact(self) -> bool:
        """False once something has cleared the temporary folder."""
        return (self.folder / _LOCK).exists()

    def cut(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        os.close(self._lock)


def wait_for_caller(folder: Path) -> None:
    """Blocks until the caller has ended or cut its lifeline, and removes what it left."""
    with contextlib.suppress(FileNotFoundError), (folder / _LOCK).open("rb") as file:
        fcntl.lockf(file, fcntl.LOCK_SH)
    shutil.rmtree(folder, ignore_errors=True)
