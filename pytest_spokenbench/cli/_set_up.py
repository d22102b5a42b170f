"""Hands a command's arguments to pytest, which alone knows how to read a run's options and its settings file."""

import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from typing import NoReturn

from pytest_spokenbench.core.errors import InputError

TAKES_RUN_OPTIONS = {"allow_extra_args": True, "ignore_unknown_options": True}
_PYTEST = "import pytest, sys; sys.exit(pytest.main() != 0)"


def run_in_pytest(command: str, arguments: Sequence[str]) -> NoReturn:
    """Replaces this process, which then exits with 0 or 1. pytest has other codes, such as 4 for an unknown option."""
    if not find_spec("pytest"):
        raise InputError("This command needs the full install, and not the light one. Install without --no-deps.")
    plugin = ["--noconftest", "-p", "pytest_spokenbench.plugin.set_up", f"--spokenbench-set-up={command}"]
    os.execv(sys.executable, [sys.executable, "-c", _PYTEST, *plugin, *arguments])
