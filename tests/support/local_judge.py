"""The engine's services for the local judge, in this process and with the real models."""

import asyncio
from functools import cache

from pytest_spokenbench.judges.local import LocalJudge
from pytest_spokenbench.measure.text_models import build


@cache
def loaded(spec):
    instrument = build(spec)
    instrument.load()
    return instrument


class InProcess:
    def __init__(self, models=True):
        self.models = models

    async def measure(self, kind, spec, request):
        assert self.models, f"the rules should have settled this without a model: {request}"
        return loaded(spec).measure([request])[0]

    async def model_name(self, kind, spec):
        return build(spec).name()


def judge_locally(case, models=True):
    return asyncio.run(LocalJudge(InProcess(models)).judge(case))
