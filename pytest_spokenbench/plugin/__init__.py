"""The pytest plugin. This module loads in every pytest run, so it does and imports nothing until a model is named."""

from __future__ import annotations

from collections.abc import Generator

import pytest

from pytest_spokenbench.plugin import options

PROTOCOL = "spokenbench_protocol"
"""Marks the benchmarks' own tests, the only ones whose records count in the scores."""
_NO_MODEL = "no model is named: pass --model=NAME (or --spokenbench-model=NAME)"


def pytest_addoption(parser: pytest.Parser) -> None:
    options.add_options(parser)


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None]:
    try:
        yield
    finally:
        options.add_plain_forms(early_config, parser, args)
    options.require_none_mistyped(parser, args)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "samples(benchmark, mode=None, **tags): spokenbench runs the test on each sample"
    )
    config.addinivalue_line("markers", f"{PROTOCOL}: a benchmark's own test, which spokenbench counts in its scores")
    if options.model_is_named(config):
        from pytest_spokenbench.plugin.activation import activate

        activate(config)
    else:
        options.require_none_typed(config)
        config.pluginmanager.register(_Idle(config), "spokenbench-idle")


class _Idle:
    """Skips the spoken tests. `bench/` lies among a project's other tests, and a bare `pytest` must still pass."""

    def __init__(self, config: pytest.Config) -> None:
        self._demand = options.stored_demand(config)
        self._has_skipped = False

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if item.get_closest_marker(PROTOCOL) or _needs_us(item):
            item.add_marker(pytest.mark.skip(reason=_NO_MODEL))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._has_skipped |= report.skipped and _NO_MODEL in str(report.longrepr)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """A gate in the settings file must not pass because its tests were skipped."""
        if self._demand and self._has_skipped:
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
        if self._demand and self._has_skipped:
            advice = "To run only your other tests, leave out the spoken ones, as with --ignore=bench."
            terminalreporter.line(f"ERROR: {config.inipath} has {self._demand}, but {_NO_MODEL}. {advice}", red=True)
        elif self._has_skipped and not terminalreporter.stats.keys() & {"passed", "failed", "error"}:
            terminalreporter.line(f"Nothing ran. {options.name_a_model(config)}", yellow=True)


def _needs_us(item: pytest.Item) -> bool:
    """Whether the test is plainly one for this plugin. A missing `model` alone may be the project's own mistake."""
    info = getattr(item, "_fixtureinfo", None)
    missing = set(info.argnames).difference(info.name2fixturedefs) if info else set()
    scored = "model" in missing and not missing.isdisjoint(("correctness", "speech"))
    return scored or ("sample" in missing and item.get_closest_marker("samples") is not None)
