"""Makes a test of every sample, and tells the controller which of them survived deselection."""

import os
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from functools import cached_property
from pathlib import Path

import pytest
from msgspec.structs import replace

from pytest_spokenbench import bench
from pytest_spokenbench.core.records import Record, Scope
from pytest_spokenbench.core.samples import OWN, Dataset, Variant, repeated, under
from pytest_spokenbench.core.selection import matches
from pytest_spokenbench.engine.plan import CollectedTest, Collection, Plan, PlanEntry
from pytest_spokenbench.engine.rpc.client import EngineAddress
from pytest_spokenbench.engine.rpc.messages import Step
from pytest_spokenbench.plugin import PROTOCOL

FIXTURES_MODULE = "pytest_spokenbench.plugin.fixtures"
VARIANT = "spokenbench_variant"
"""The fixture through which a test of the user's own recordings gets its voice, condition and repeat."""
_OWN_ID = pytest.StashKey[str]()
_SCORERS: tuple[Step, ...] = ("correctness", "speech")
_FIXTURES = ("sample", "model", *_SCORERS)


class Collector:
    """Runs in every process that collects: the controller, or each xdist worker."""

    def __init__(self, config: pytest.Config, address: EngineAddress) -> None:
        self._config = config
        self._scratch = Path(address.scratch)
        self._problem = ""
        self._benchmarks: set[str] = set()
        self._customised = False
        self._own_tests: list[str] = []
        self._tested: set[str] = set()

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

    @pytest.hookimpl(trylast=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        marker = metafunc.definition.get_closest_marker("samples")
        if marker is None or "sample" not in metafunc.fixturenames:
            if VARIANT in metafunc.fixturenames and (variants := self.plan.variants_of_tests) != [Variant()]:
                ids = [_safe_suffix(_suffix(each)) or pytest.HIDDEN_PARAM for each in variants]
                metafunc.parametrize(VARIANT, variants, ids=ids, indirect=True)
            return
        replaced = [name for name in _FIXTURES if not _is_ours(metafunc.definition, name)]
        if metafunc.definition.get_closest_marker(PROTOCOL) and (clash := set(replaced) & set(metafunc.fixturenames)):
            self._problem = (
                f"{metafunc.definition.nodeid} needs spokenbench's `{min(clash)}` fixture, which a conftest or another "
                "plugin has replaced. Rename that fixture, or move it to a conftest.py that is not above bench/."
            )
        elif "sample" in replaced:
            return
        if metafunc.definition.get_closest_marker(PROTOCOL):
            self._benchmarks.update(map(str, marker.args))
            self._customised |= _runs_users_code(metafunc)
        metafunc.parametrize("sample", list(self._parameters(metafunc.definition, marker)), indirect=True)

    @pytest.hookimpl(wrapper=True)
    def pytest_pycollect_makeitem(self) -> Generator[None, object, object]:
        """pytest makes a skipped placeholder for a test with no samples, such as one of a benchmark not in `--data`."""
        made = yield
        return [item for item in made if not _is_placeholder(item)] if isinstance(made, list) else made

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Gives own tests their ids before any is deselected. Those that would share one get their files' paths."""
        own = [item for item in items if not counts(item) and reaches_model(item)]
        uses = Counter((_own_id(item), variant_of(item)) for item in own)
        for item in own:
            item.stash[_OWN_ID] = _own_id(item, whole_path=uses[_own_id(item), variant_of(item)] > 1)
        self._own_tests = list(dict.fromkeys(item.stash[_OWN_ID] for item in own))

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if Collection.path(self._scratch).exists():
            return
        tests = [
            CollectedTest(
                item.nodeid,
                self.first_record(item),
                sample_id_of(item) or "",
                tuple(name for name in _SCORERS if _is_ours(item, name)),
            )
            for item in session.items
            if reaches_model(item)
        ]
        Collection(tests, self._benchmarks, self._customised, self._problem, self._scope()).write(self._scratch)

    def _scope(self) -> Scope:
        """`--lf` and `--sw` pass over whole files, so with them nothing is known to be gone."""
        config = self._config

        def from_root(paths: Iterable[str] | None) -> tuple[str, ...]:
            return tuple(os.path.relpath(config.invocation_params.dir / each, config.rootpath) for each in paths or ())

        if config.getoption("lf", False) or config.getoption("stepwise", False):
            return Scope()
        return Scope(
            paths=from_root(each for each in config.args if "::" not in each),
            ignored=from_root(config.option.ignore) + from_root(config.option.ignore_glob),
            own_tests=tuple(self._own_tests),
            untested=tuple(each for each in self.plan.chosen() if each not in self._tested),
        )

    def first_record(self, item: pytest.Item) -> Record:
        """The pending record of the test's sample, or of the first reply in a test that has none."""
        if counts(item) and (sample_id := sample_id_of(item)):
            return self.plan.first_record(sample_id)
        return own_record(item)

    def _parameters(self, test: pytest.Item, marker: pytest.Mark) -> Iterator[object]:
        nodeid, counted = test.nodeid, counts(test)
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
            dataset = listing.dataset.clean
            if _fits(dataset, marker):
                names = [name for name in (dataset.benchmark, *dataset.tags.values()) if name in self.plan.markers]
                marks = [getattr(pytest.mark, name) for name in dict.fromkeys(names)]
                for entry in listing.entries:
                    if entry.chosen:
                        self._tested |= {entry.id} if counted else set()
                        own = [*marks, *(getattr(pytest.mark, tag) for tag in entry.tags)]
                        yield pytest.param(entry.id, id=_test_id(entry), marks=own)


def _test_id(entry: PlanEntry) -> str:
    """The sample's id in characters that are safe in pytest-html, which shows node ids unescaped."""
    original = entry.variant.original if entry.variant else entry.id
    return re.sub(r"[^\w/.+-]", "_", original) + _safe_suffix(entry.id.removeprefix(original))


def _safe_suffix(suffix: str) -> str:
    return re.sub(r"[^\w/.+@#:-]", "_", suffix)


def _suffix(variant: Variant) -> str:
    """What a voice, a condition and a repeat add to an id, such as `@phone#2`."""
    return repeated(under("", _way(variant)), variant.repeat)


def _way(variant: Variant) -> str:
    """What follows the `@` in the key of an own test's dataset."""
    if not variant.voice:
        return variant.condition
    from pytest_spokenbench.audio.synthesis import voice_name

    return "+".join(filter(None, [f"voice:{voice_name(variant.voice)}", variant.condition]))


def variant_of(item: pytest.Item) -> Variant:
    callspec = getattr(item, "callspec", None)
    return callspec.params.get(VARIANT, Variant()) if callspec else Variant()


def own_record(item: pytest.Item, number: int = 1) -> Record:
    """The pending record of a reply in a user's own test. The replies of one test are one item to the statistics."""
    first = item.stash.get(_OWN_ID, None) or _own_id(item)
    variant, name = variant_of(item), first if number == 1 else f"{first}:{number}"
    record = Record.start(name + _suffix(variant), under("/".join(first.split("/")[:2]), _way(variant)), item.nodeid)
    return replace(record, item=first, repeat=variant.repeat)


def _own_id(item: pytest.Item, *, whole_path: bool = False) -> str:
    """Such as `own/test_greets/test_file.TestClass[param]`. It is the same in every run, and so is the seed."""
    function = getattr(item, "originalname", "test")
    file = item.nodeid.partition("::")[0] if whole_path else item.path.stem
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    parameters = item.name.removeprefix(function)
    if suffix := _safe_suffix(_suffix(variant_of(item))):
        parameters = parameters.replace(f"-{suffix}]", "]").replace(f"[{suffix}]", "")
    return f"{OWN}/{function}/{'.'.join([file, *classes])}{parameters}"


def _runs_users_code(metafunc: pytest.Metafunc) -> bool:
    """Whether a benchmark's test is the user's own copy, or takes a fixture that is not ours."""
    folder = Path(metafunc.function.__code__.co_filename).resolve().parent
    ours = any(folder == Path(each).resolve() for each in bench.__path__)
    return not ours or not set(metafunc.fixturenames) <= {*_FIXTURES, VARIANT, "request"}


def sample_id_of(item: pytest.Item) -> str | None:
    callspec = getattr(item, "callspec", None)
    value = callspec.params.get("sample") if callspec else None
    return value if isinstance(value, str) and _is_ours(item, "sample") else None


def counts(item: pytest.Item) -> bool:
    """Whether it is a benchmark's test, rather than one of the user's own."""
    return item.get_closest_marker(PROTOCOL) is not None


def _is_ours(item: pytest.Item, fixture: str) -> bool:
    """Whether the test gets our fixture of that name. pytest has no public way to ask."""
    info = getattr(item, "_fixtureinfo", None)
    definitions = info.name2fixturedefs.get(fixture) if info else None
    return bool(definitions and definitions[-1].func.__module__ == FIXTURES_MODULE)


def reaches_model(item: pytest.Item) -> bool:
    """Whether the test gets our `model` fixture, directly or through one of the project's that wraps it."""
    info = getattr(item, "_fixtureinfo", None)
    for definition in reversed(info.name2fixturedefs.get("model", ()) if info else ()):
        if definition.func.__module__ == FIXTURES_MODULE or "model" not in definition.argnames:
            return bool(definition.func.__module__ == FIXTURES_MODULE)
    return False


def _is_placeholder(item: pytest.Item) -> bool:
    """Whether it stands for a benchmark's test with no samples. A user's own stays, to show that it did not run."""
    return sample_id_of(item) is None and _is_ours(item, "sample") and counts(item)


def _fits(dataset: Dataset, marker: pytest.Mark) -> bool:
    facts = {**dataset.tags, "mode": dataset.mode}
    wanted = {name: (value,) if isinstance(value, str) else value for name, value in marker.kwargs.items() if value}
    named = wanted.pop("dataset", ["*"])
    return any(matches(dataset, pattern) for pattern in named) and all(
        facts.get(name) in wanted[name] for name in wanted
    )
