"""Registers the plugin's working parts, once a model is named."""

import gc
from pathlib import Path

import msgspec
import pytest

from pytest_spokenbench.core.errors import SpokenbenchError
from pytest_spokenbench.engine.rpc.client import EngineAddress
from pytest_spokenbench.plugin import fixtures, options
from pytest_spokenbench.plugin.collection import Collector
from pytest_spokenbench.plugin.recording import Recorder
from pytest_spokenbench.plugin.stalls import end_worker_on_stall


def activate(config: pytest.Config) -> None:
    if config.option.help or config.option.markers:
        return
    _collect_garbage_less_often(config)
    if (worker := getattr(config, "workerinput", None)) is not None:
        address = msgspec.convert(worker["spokenbench"], EngineAddress)
        if worker.get("spokenbench_gated"):
            # Only the controller knows which failures the gate excuses, so `-x` is left to it.
            config.option.maxfail = 0
        paced = worker["spokenbench_paced"]
        if Path(address.scratch).is_dir():
            end_worker_on_stall(config, Path(address.scratch))
    else:
        try:
            address, paced = _activate_controller(config)
        except SpokenbenchError as error:
            raise pytest.UsageError(str(error)) from error
    collector = Collector(config, address)
    config.pluginmanager.register(collector, "spokenbench-collector")
    config.pluginmanager.register(Recorder(config, address, collector), "spokenbench-recorder")
    config.pluginmanager.register(fixtures, "spokenbench-fixtures")
    if paced:
        from pytest_spokenbench.plugin.early_stopping import Pacing

        config.pluginmanager.register(Pacing(config, address, collector), "spokenbench-pacing")


def _collect_garbage_less_often(config: pytest.Config) -> None:
    """60,000 tests are millions of objects that live to the end, and scanning them takes a fifth of the time."""
    before = gc.get_threshold()
    gc.set_threshold(max(before[0], 50_000), *before[1:])
    config.add_cleanup(lambda: gc.set_threshold(*before))


def _activate_controller(config: pytest.Config) -> tuple[EngineAddress, bool]:
    """Returns where the engine listens, and whether the run may end early."""
    from pytest_spokenbench.plugin.controller import Controller
    from pytest_spokenbench.plugin.gate import GatePlugin
    from pytest_spokenbench.plugin.terminal import Terminal
    from pytest_spokenbench.session.settings import read_settings

    settings = config.stash.get(options.SETTINGS, None) or read_settings(options.gather(config), config.args)
    controller = Controller(config, settings)
    config.pluginmanager.register(controller, "spokenbench-controller")
    config.pluginmanager.register(GatePlugin(controller), "spokenbench-gate")
    config.pluginmanager.register(Terminal(config, controller), "spokenbench-terminal")
    if getattr(config.option, "htmlpath", None):
        from pytest_spokenbench.plugin.html import HtmlReport

        config.pluginmanager.register(HtmlReport(controller), "spokenbench-html")
    return controller.session.address, settings.may_end_early
