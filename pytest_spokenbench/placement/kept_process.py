"""A measuring process that serves one engine after another, so that `evaluate` loads its measuring models once."""

import contextlib
import os
import select
import socket
import sys
from collections.abc import Iterable
from pathlib import Path

from pytest_spokenbench.measure.service.process import has_other_weights, serve


def _serve_engines(listener: socket.socket) -> None:
    """Starts afresh whenever its weights or its code, such as a transcriber's, have changed between two runs."""
    imported: dict[str, int] = {}
    while select.select([listener], [], []):
        if _change_times(imported) != imported or has_other_weights():
            listener.set_inheritable(True)
            os.execv(sys.executable, sys.orig_argv)
        with listener.accept()[0] as channel, contextlib.suppress(ConnectionError, ValueError):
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


if __name__ == "__main__":
    os.nice(max(0, 5 - os.nice(0)))
    os.set_inheritable(descriptor := int(sys.argv.pop()), False)
    _serve_engines(socket.socket(fileno=descriptor))
