import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from pytest_spokenbench.core.settings import cache_dir
from pytest_spokenbench.measure.service.process import _return_free_memory
from tests.support.browser import browser, firefox, page, playwright  # noqa: F401
from tests.support.hub_server import hub  # noqa: F401
from tests.support.judge_server import judge_server  # noqa: F401
from tests.support.local_judge import loaded
from tests.support.project import Project

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(item, nextitem):
    """Frees a folder's models, of up to 4 GB, since the runs in other folders load their own beside them."""
    if nextitem and nextitem.path.parent != item.path.parent:
        loaded.cache_clear()
        gc.collect()
        _return_free_memory()


@pytest.fixture(scope="session")
def reference_data():
    """Real recordings, labels and published figures that are not part of this repository."""
    if not (folder := os.environ.get("SPOKENBENCH_REFERENCE_DATA")):
        pytest.skip("SPOKENBENCH_REFERENCE_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture
def project(tmp_path):
    """A user's project with `bench/`, and an empty measurement cache. Converted weights are shared between tests."""
    cache = tmp_path / "cache"
    cache.mkdir()
    (cache_dir() / "whisper").mkdir(parents=True, exist_ok=True)
    (cache / "whisper").symlink_to(cache_dir() / "whisper")
    (tmp_path / "project").mkdir()
    return Project(tmp_path / "project", cache)


@pytest.fixture
def warm_project(project, tmp_path_factory):
    """A `project` that shares its measurements with the others of this worker, and so may load no model."""
    (shared := tmp_path_factory.getbasetemp() / "measurements").mkdir(exist_ok=True)
    (project.cache / "measurements").symlink_to(shared)
    return project
