"""The language models that can word a caller's turns: one behind an API, or an open one on this machine."""

from typing import Any, Protocol

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.judges.base import Usage
from pytest_spokenbench.judges.llm.endpoint import Endpoint, JudgeAddress
from pytest_spokenbench.judges.llm.providers import ChatRequest, ChatResponse
from pytest_spokenbench.measure import chat_model
from pytest_spokenbench.measure.base import MeasurementClient
from pytest_spokenbench.providers.limit import ConcurrencyLimit

_LEAD = '{"move": "'
"""An open model is given the start of its answer, which does for it what a schema does for a hosted one."""
_MAX_TOKENS = 200


class Writer(Protocol):
    usage: Usage

    async def name(self) -> str:
        """For a signature."""

    async def identity(self) -> Any:
        """For a cache key."""

    async def check(self) -> None:
        """Raises StopRun for a bad key or model id."""

    async def ask(self, request: ChatRequest) -> ChatResponse: ...

    async def close(self) -> None: ...


class HostedWriter:
    def __init__(self, address: JudgeAddress, measurements: MeasurementClient, concurrency: int) -> None:
        self._endpoint = Endpoint(address, ConcurrencyLimit(concurrency), "caller")
        self._measurements = measurements
        self.usage = self._endpoint.usage

    async def name(self) -> str:
        return self._endpoint.address.name

    async def identity(self) -> Any:
        return self._endpoint.address.identity

    async def check(self) -> None:
        await self._endpoint.check(self._measurements, hears=False)

    async def ask(self, request: ChatRequest) -> ChatResponse:
        return await self._endpoint.ask(request)

    async def close(self) -> None:
        await self._endpoint.close()


class HfWriter:
    """A transformers chat model in the measuring process, where it is loaded once even if it is the judge too."""

    def __init__(self, model: str, measurements: MeasurementClient) -> None:
        self._model = model
        self._measurements = measurements
        self.usage = Usage()

    async def name(self) -> str:
        return f"hf:{await self._measurements.model_name(chat_model.KIND, self._model)}"

    async def identity(self) -> Any:
        return await self.name()

    async def check(self) -> None:
        await self.name()

    async def ask(self, request: ChatRequest) -> ChatResponse:
        asked = {"prompt": request.text, "lead": _LEAD, "stop": "}", "max_tokens": _MAX_TOKENS}
        result = await self._measurements.measure(chat_model.KIND, self._model, asked)
        if result.get("too_long"):
            raise Unscored(f"The call does not fit the context of the caller {self._model}. Name a model with more.")
        return ChatResponse(_LEAD + result["text"], "finished", 0, 0, 0)

    async def close(self) -> None:
        """The measuring process holds the model."""
