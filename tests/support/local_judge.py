"""The engine's services for the judges that load models, in this process and with the real models."""

import asyncio
import json
from functools import cache

from pytest_spokenbench.judges.local import LocalJudge
from pytest_spokenbench.measure import caller_model, chat_model, half_model, text_models


def built(kind, spec):
    builders = {
        chat_model.KIND: chat_model.ChatModel,
        half_model.KIND: half_model.HalfModel,
        caller_model.KIND: caller_model.CallerModel,
    }
    return builders.get(kind, text_models.build)(spec)


@cache
def loaded(spec, kind):
    model = built(kind, spec)
    model.load()
    return model


@cache
def _measured(kind, spec, request):
    return loaded(spec, kind).measure([json.loads(request)])[0]


class InProcess:
    def __init__(self, models=True):
        self.models = models

    async def measure(self, kind, spec, request):
        assert self.models, f"the rules should have settled this without a model: {request}"
        return _measured(kind, spec, json.dumps(request))

    async def model_name(self, kind, spec):
        return built(kind, spec).name()


def judge_locally(case, models=True, model="none"):
    """`model` is the language model that grades. With "none", there are only the rules."""
    return asyncio.run(LocalJudge(InProcess(models), model).judge(case))
