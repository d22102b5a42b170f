"""A measuring process that serves one engine after another, and ends with the caller of `evaluate`."""

import contextlib
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from pytest_spokenbench.placement.lifeline import wait_for_caller


def _serve_engines(listener: socket.socket) -> None:
    """Serve one engine after another, greeting each with an empty line.

    The process ends instead if its code, such as a transcriber's, has been edited.
    """
    from pytest_spokenbench.measure.service.process import serve

    imported: dict[str, int] = {}
    while True:
        channel, _ = listener.accept()
        if _change_times(imported) != imported:
            return
        with channel, contextlib.suppress(ConnectionError, ValueError):
            channel.sendall(b"\n")
            serve(channel)
        # Asking a lazy module for an attribute may import it.
        files = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
        imported = _change_times(file for file in files if isinstance(file, str))


def _change_times(files: Iterable[str]) -> dict[str, int]:
    found = {}
    for file in files:
        with contextlib.suppress(OSError):
            found[file] = Path(file).stat().st_mtime_ns
    return found


def _end_group_after(wait: Callable[[], object]) -> None:
    try:
        wait()
    finally:
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    _, folder, descriptor = sys.argv
    if worker := os.fork():
        # The watchdog is a process of its own, since a model may hold the interpreter for a long time.
        os.close(int(descriptor))
        threading.Thread(target=_end_group_after, args=[lambda: wait_for_caller(Path(folder))]).start()
        _end_group_after(lambda: print(f"Its exit code was {os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])}."))
    else:
        os.nice(5)
        os.set_inheritable(int(descriptor), False)
        _serve_engines(socket.socket(fileno=int(descriptor)))
        os._exit(0)
