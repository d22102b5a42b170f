"""Runs the packaged tests for an `evaluate` that was given one of pytest's own options, such as `html`.

The settings come on stdin, since an option may hold a key. The last line of stdout is an `Ending`.
"""

import os
import signal
import sys
from pathlib import Path

import msgspec
import pytest

from pytest_spokenbench import bench
from pytest_spokenbench.core.settings import Settings
from pytest_spokenbench.plugin import options


class _Link:
    """A plugin that gives pytest the settings, and prints how the session ended."""

    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> None:
        early_config.stash[options.SETTINGS] = settings

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        if controller := config.pluginmanager.get_plugin("spokenbench-controller"):
            print(msgspec.json.encode(controller.session.ending).decode())


if __name__ == "__main__":
    # The caller may ignore Ctrl-C, which this process would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    settings, tests = msgspec.json.decode(sys.stdin.buffer.read(), type=Settings), bench.__path__[-1]
    apart = [f"--config-file={os.devnull}", f"--rootdir={tests}", "--noconftest", "--disable-plugin-autoload"]
    plugins = [f"-p{name}" for name in ("no:cacheprovider", "pytest_spokenbench.plugin", "xdist", "metadata", "html")]
    others = str(Path(__file__).with_name("other_tests.py"))
    sys.exit(pytest.main([tests, others, *sys.argv[1:], *apart, *plugins, "--tb=line", "-q"], plugins=[_Link()]))
