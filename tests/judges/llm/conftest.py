import asyncio
import json

import pytest

from pytest_spokenbench.benchmarks.uro.rules import PAPER
from pytest_spokenbench.core.settings import Preset
from pytest_spokenbench.judges.lookup import Judges
from pytest_spokenbench.providers import service
from tests.support.judge_server import PROVIDERS, judge_server  # noqa: F401
from tests.support.rubrics import RUBRICS


def opened(measurements=None, preset="quick", **options):
    settings = (PAPER if preset == "paper" else Preset()).resolve(preset, **options)
    return Judges(settings, measurements, RUBRICS.values())


class MemoryCache:
    def __init__(self):
        self.stored = {}

    async def cached(self, key, compute):
        key = json.dumps(key, sort_keys=True)
        if key not in self.stored:
            self.stored[key] = json.dumps(await compute())
        return json.loads(self.stored[key])


class Runs:
    """Each call is a run of its own, with new judges and the same cache."""

    def __init__(self, spec):
        self.spec = spec
        self.cache = MemoryCache()
        self.usage = None

    def run(self, work, **settings):
        async def whole():
            judges = opened(self.cache, **{"judge": self.spec, **settings})
            text, audio = judges.text, judges.audio
            self.usage = (audio or text).usage
            self.judges = judges
            try:
                return await work(text, audio)
            finally:
                await judges.close()

        return asyncio.run(whole())

    def judge(self, case, **settings):
        return self.run(lambda text, audio: audio.judge(case) if audio else self._by_text(case), **settings)

    def _by_text(self, case):
        return self.judges.text.judge(case) if case.audio else self.judges.judge(case)

    def judge_all(self, cases, **settings):
        """Each case's verdict or error."""
        return self.run(lambda text, _: asyncio.gather(*map(text.judge, cases), return_exceptions=True), **settings)

    def check(self, **settings):
        return self.run(lambda text, audio: (audio or text).check(), **settings)


@pytest.fixture(params=PROVIDERS)
def provider(request):
    return request.param


@pytest.fixture
def runs(provider, judge_server, monkeypatch):  # noqa: F811
    brief = service.RetryPolicy(first_wait_s=0.002)
    monkeypatch.setattr(service, "RetryPolicy", lambda: brief)
    return Runs(judge_server.spec(provider))
