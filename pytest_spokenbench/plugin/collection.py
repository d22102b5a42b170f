"""Makes a test of every sample, and tells the controller which of them survived deselection."""

import re
from collections.abc import Generator, Iterator
from functools import cached_property
from pathlib import Path

import msgspec
import pytest

from pytest_spokenbench.core.samples import Dataset
from pytest_spokenbench.core.selection import matches
from pytest_spokenbench.evaluation.client import Address
from pytest_spokenbench.evaluation.plan import Collected, Collection, Plan
from pytest_spokenbench.files.paths import write_atomically
from pytest_spokenbench.plugin import PROTOCOL

FIXTURES_MODULE = "pytest_spokenbench.plugin.fixtures"
_SCORERS = ("correctness", "speech")
_FIXTURES = ("sample", "model", *_SCORERS)


class Collector:
    def __init__(self, config: pytest.Config, address: Address) -> None:
        self._config = config
        self._scratch = Path(address.scratch)
        self._problem = ""

    @cached_property
    def plan(self) -> Plan:
        if not self._scratch.is_dir():
            raise pytest.UsageError("xdist workers must run on this machine. For several machines, use --shard.")
        plan = Plan(self._scratch)
        self._config.add_cleanup(plan.close)
        for name in plan.markers:
            self._config.addinivalue_line("markers", f"{name}: spokenbench samples of this kind")
        return plan

    def pytest_sessionstart(self) -> None:
        """`-m` checks its names against the markers, which must be known by then."""
        self.plan  # noqa: B018

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        marker = metafunc.definition.get_closest_marker("samples")
        if marker is None or "sample" not in metafunc.fixturenames:
            return
        replaced = [name for name in _FIXTURES if not _is_ours(metafunc.definition, name)]
        if metafunc.definition.get_closest_marker(PROTOCOL) and (clash := set(replaced) & set(metafunc.fixturenames)):
            self._problem = (
                f"{metafunc.definition.nodeid} needs spokenbench's `{min(clash)}` fixture, which a conftest or another "
                "plugin has replaced. Rename that fixture, or move it to a conftest.py that is not above bench/."
            )
        elif "sample" in replaced:
            return
        metafunc.parametrize("sample", list(self._parameters(marker, metafunc.definition.nodeid)), indirect=True)

    @pytest.hookimpl(wrapper=True)
    def pytest_pycollect_makeitem(self) -> Generator[None, object, object]:
        """pytest makes a skipped placeholder for a test with no samples, such as one of a benchmark not in `--data`."""
        made = yield
        return [item for item in made if not _is_placeholder(item)] if isinstance(made, list) else made

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if Collection.path(self._scratch).exists():
            return
        tests = [
            Collected(item.nodeid, sample_id, tuple(name for name in _SCORERS if _is_ours(item, name)), counts(item))
            for item in session.items
            if (sample_id := sample_id_of(item)) and _reaches_model(item)
        ]
        uses_model = bool(tests) or any(map(_reaches_model, session.items))
        write_atomically(
            Collection.path(self._scratch), msgspec.msgpack.encode(Collection(tests, uses_model, self._problem))
        )

    def _parameters(self, marker: pytest.Mark, nodeid: str) -> Iterator[object]:
        known = self.plan.benchmarks
        if len(marker.args) != 1 or marker.args[0] not in known:
            self._problem = f"{nodeid}: @pytest.mark.samples takes the name of one benchmark: {', '.join(known)}."
            return
        listings = [listing for listing in self.plan.listings if listing.dataset.benchmark == marker.args[0]]
        facets = {"mode", "dataset", *(name for listing in listings for name in listing.dataset.tags)}
        if listings and (unknown := marker.kwargs.keys() - facets):
            self._problem = (
                f"{nodeid}: @pytest.mark.samples has no {min(unknown)!r} here. Use {', '.join(sorted(facets))}."
            )
        for listing in listings:
            dataset = listing.dataset
            if _fits(dataset, marker):
                names = [name for name in (dataset.benchmark, *dataset.tags.values()) if name in self.plan.markers]
                marks = [getattr(pytest.mark, name) for name in dict.fromkeys(names)]
                # pytest-html shows node ids unescaped.
                for entry in listing.entries:
                    if entry.chosen:
                        yield pytest.param(entry.id, id=re.sub(r"[^\w/.+-]", "_", entry.id), marks=marks)


def sample_id_of(item: pytest.Item) -> str | None:
    callspec = getattr(item, "callspec", None)
    value = callspec.params.get("sample") if callspec else None
    return value if isinstance(value, str) and _is_ours(item, "sample") else None


def counts(item: pytest.Item) -> bool:
    return item.get_closest_marker(PROTOCOL) is not None


def _is_ours(item: pytest.Item, fixture: str) -> bool:
    """pytest has no public way to ask which definition of a fixture a test gets."""
    info = getattr(item, "_fixtureinfo", None)
    definitions = info.name2fixturedefs.get(fixture) if info else None
    return bool(definitions and definitions[-1].func.__module__ == FIXTURES_MODULE)


def _reaches_model(item: pytest.Item) -> bool:
    """Also through a project's own `model` fixture that wraps ours."""
    info = getattr(item, "_fixtureinfo", None)
    for definition in reversed(info.name2fixturedefs.get("model", ()) if info else ()):
        if definition.func.__module__ == FIXTURES_MODULE or "model" not in definition.argnames:
            return bool(definition.func.__module__ == FIXTURES_MODULE)
    return False


def _is_placeholder(item: pytest.Item) -> bool:
    """A user's own test keeps its placeholder, so that it is seen not to have run."""
    return sample_id_of(item) is None and _is_ours(item, "sample") and counts(item)


def _fits(dataset: Dataset, marker: pytest.Mark) -> bool:
    facts = {**dataset.tags, "mode": dataset.mode}
    wanted = {name: (value,) if isinstance(value, str) else value for name, value in marker.kwargs.items() if value}
    named = wanted.pop("dataset", ["*"])
    return any(matches(dataset, pattern) for pattern in named) and all(
        facts.get(name) in wanted[name] for name in wanted
    )
