from importlib.util import find_spec

import pytest

from pytest_spokenbench.measure.text_models import EMBEDDING_MODEL
from pytest_spokenbench.measure.weights import fetch_weights, weights_name
from tests.placement.ray.rig import Rig
from tests.support.namespaces import why_not
from tests.support.project import TINY_CHAT_MODEL


@pytest.fixture(scope="package")
def rig(tmp_path_factory):
    """Ray looks for outside addresses by itself, so it never runs anywhere but here."""
    if reason := why_not() if find_spec("ray") else "ray is not installed":
        pytest.skip(reason)
    # Every run names the local judge's revision, which the hosts cannot ask the hub for.
    weights_name(EMBEDDING_MODEL)
    fetch_weights(TINY_CHAT_MODEL)
    made = Rig(hidden=tmp_path_factory.getbasetemp())
    yield made
    made.close()


@pytest.fixture
def cluster(rig):
    """With two workers, whatever earlier tests killed."""
    rig.ensure()
    return rig
