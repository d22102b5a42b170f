"""Lets a run use names that are not ASCII, in a locale that has only ASCII."""

import os
import sys
from pathlib import Path

import msgspec
import pytest

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.settings import Settings
from pytest_spokenbench.files.paths import needs_utf8_mode, restart_in_utf8_mode
from pytest_spokenbench.files.text import storable


def use_utf8_names(config: pytest.Config, settings: Settings) -> None:
    """Starts pytest again in UTF-8 mode if it must. Raises InputError for a name that is still not text."""
    program = Path(sys.argv[0])
    # A program that calls `pytest.main` has done work of its own, which must not be done twice.
    if needs_utf8_mode() and (program.name in ("pytest", "py.test") or program.match("pytest/__main__.py")):
        if capture := config.pluginmanager.getplugin("capturemanager"):
            capture.stop_global_capturing()
        os.chdir(config.invocation_params.dir)
        restart_in_utf8_mode()
    try:
        msgspec.json.encode([str(config.invocation_params.dir), settings])
    except UnicodeEncodeError as error:
        shown = f"The path {storable(error.object)}" if error.object.startswith(os.sep) else "An option"
        fix = "Rename it in UTF-8" if sys.getfilesystemencoding() == "utf-8" else "Set PYTHONUTF8=1"
        raise InputError(f"{shown} is not text in this locale. {fix}.") from None
