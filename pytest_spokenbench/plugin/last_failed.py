"""Notices when pytest has chosen the tests by how they did in an earlier run."""

from contextlib import closing
from pathlib import Path

import pytest

from pytest_spokenbench.engine.plan import Collection, Plan


def narrowing_option(config: pytest.Config, collection: Collection, scratch: Path) -> str:
    """`--lf` or `--sw` if it may have left tests out, and otherwise ""."""
    if not (option := _option_in_effect(config, collection)):
        return ""
    with closing(Plan(scratch)) as plan:
        chosen = set(plan.chosen())
    # Only the data can show that nothing was left out. With a test of the user's own, that is never known.
    return "" if chosen == {test.record.id for test in collection.tests} else option


def _option_in_effect(config: pytest.Config, collection: Collection) -> str:
    """Without an earlier failure among the tests, `--lf` and `--sw` run them all."""
    if config.getoption("lf", False):
        failed = config.cache.get("cache/lastfailed", {})
        return "--lf" if any(test.nodeid in failed for test in collection.tests) else ""
    if config.getoption("stepwise", False):
        return "--sw" if (config.cache.get("cache/stepwise", None) or {}).get("last_failed") else ""
    return ""
