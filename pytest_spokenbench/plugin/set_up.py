"""Runs `spokenbench doctor` and `spokenbench download models` inside pytest, so that they take a run's very options.

The `spokenbench` command loads this module with `-p`. No test is collected.
"""

import asyncio
import os
from collections.abc import AsyncIterator

import pytest

from pytest_spokenbench.benchmarks import benchmarks
from pytest_spokenbench.core.errors import SpokenbenchError
from pytest_spokenbench.core.formatting import counted, one_line
from pytest_spokenbench.engine.redaction import describe
from pytest_spokenbench.plugin import options
from pytest_spokenbench.plugin.reading import read_settings
from pytest_spokenbench.session.doctor import Finding, download, examine


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(options.SET_UP, choices=("doctor", "download"))


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int:
    """Exits with 1 if anything is wrong, and otherwise with 0."""
    return int(asyncio.run(_report(_findings(config))) > 0)


async def _findings(config: pytest.Config) -> AsyncIterator[Finding]:
    downloads = config.getoption(options.SET_UP) == "download"
    if downloads:
        _name_a_hosted_judge_if_needed(config)
    else:
        os.environ["HF_HUB_OFFLINE"] = "1"
    try:
        options.require_none_lost(config)
        settings = read_settings(config)
        async for each in download(settings) if downloads else examine(settings):
            yield each
    except (SpokenbenchError, OSError) as error:
        yield Finding("The options and the data", False, describe(error))


def _name_a_hosted_judge_if_needed(config: pytest.Config) -> None:
    """A preset that needs an LLM judge can be downloaded before one is chosen, since a hosted one has no weights."""
    preset, judge = (options.from_command_line(config, n) or options.from_ini(config, n) for n in ("preset", "judge"))
    if not judge and any(
        preset in each.presets and each.presets[preset].needs_llm_judge for each in benchmarks().values()
    ):
        setattr(config.option, options.ini_name("judge"), "anthropic")


async def _report(findings: AsyncIterator[Finding]) -> int:
    problems = 0
    async for subject, ok, text in findings:
        problems += not ok
        first, *rest = (one_line(line, 1000) for line in f"{subject}: {text}".splitlines())
        print("ok      " if ok else "PROBLEM ", first, *(f"\n         {line}" for line in rest), flush=True)
    print(f"{counted(problems, 'problem')} found." if problems else "All is ready.")
    return problems
