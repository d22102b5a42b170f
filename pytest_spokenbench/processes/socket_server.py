"""A child process that serves a Unix socket in a private folder."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from pytest_spokenbench.processes.watchdog import Watchdog

_LONGEST_FOLDER = 60
"""A socket's whole path may have only about 100 bytes."""
_KILL_S = 10


def socket_folder() -> str:
    """Makes a folder that only this user can open, with a path short enough for the sockets in it."""
    fits = len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_FOLDER
    return tempfile.mkdtemp(prefix="spokenbench-", dir=None if fits else "/tmp")


class SocketServer:
    """Runs one of our modules, which gets the descriptor of its socket as an argument, and `request` as its stdin.

    The socket is bound here, so clients can connect while the module still imports. The process has a session of its
    own, so that Ctrl-C reaches only its parent.
    """

    def __init__(
        self, module: str, address: str, *folders: str, request: bytes = b"", env: Mapping[str, str] | None = None
    ) -> None:
        """`folders` are removed if this process dies."""
        self.log = Path(f"{address}.log")
        with socket.socket(socket.AF_UNIX) as listener, self.log.open("ab") as log:
            listener.bind(address)
            listener.listen(1024)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(listener.fileno())],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=[listener.fileno()],
                env=env,
                start_new_session=True,
            )
        self.pid = self._process.pid
        self._watchdog = Watchdog(self.pid, *folders)
        assert self._process.stdin is not None
        with contextlib.suppress(BrokenPipeError), self._process.stdin:
            self._process.stdin.write(request)

    def has_ended(self, within_s: float = 0) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(within_s)
        return self._process.returncode is not None

    def send_signal(self, number: int) -> None:
        self._process.send_signal(number)

    def stop(self, grace_s: float = 0) -> None:
        """Asks it to end, and kills it with its group if it has not done so in time."""
        self._process.terminate()
        if not self.has_ended(grace_s):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
            self.has_ended(_KILL_S)
        self._watchdog.dismiss()
