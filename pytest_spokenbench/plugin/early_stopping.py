"""In a run that may end early, puts the tests in the planned order, and passes over those beyond its end."""

from collections.abc import Generator

import pytest

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.engine.rpc.client import EngineAddress, EngineClient
from pytest_spokenbench.engine.rpc.messages import Admit
from pytest_spokenbench.plugin.collection import Collector, reaches_model, sample_id_of
from pytest_spokenbench.plugin.options import runs_tests


class Pacing:
    """Runs in every process that runs tests."""

    def __init__(self, config: pytest.Config, address: EngineAddress, collector: Collector) -> None:
        self._collector = collector
        self._client = EngineClient(address)
        config.add_cleanup(self._client.close)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        """It has the last word on the order. Tests that have no sample come first."""
        yield
        places = {sample_id: place for place, sample_id in enumerate(self._collector.plan.order or ())}
        items.sort(key=lambda item: places.get(sample_id_of(item) or "", -1))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> bool | None:
        try:
            asks = runs_tests(item.config) and reaches_model(item)
            if not asks or self._client.ask(Admit(self._collector.first_record(item).id), bool):
                return None
        except StopRun:
            return None  # The test will hear of it too, and say so.
        # The test before this one kept its fixtures for it. pytest has no public way to tear them down.
        item.session._setupstate.teardown_exact(None)
        return True
