"""Metrics: the numbers that a reply gets beside its score."""

import asyncio
import inspect
import statistics
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, overload

from pytest_spokenbench.core.metrics import MetricDefinition, define_metric, metric_value
from pytest_spokenbench.core.plugins import users_code
from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.core.versions import function_version

if TYPE_CHECKING:
    from pytest_spokenbench.benchmarks.context import ScoringContext

MetricStep = Literal["respond", "transcribe", "speech", "metrics"]
MetricFunction = Callable[[Response], Any]


class Metric(ABC):
    """Measures one reply."""

    step: MetricStep = "metrics"
    """When it is measured: as the reply arrives, if it is transcribed, for the `speech` fixture, or on every reply."""

    def __init__(self, name: str, definition: MetricDefinition) -> None:
        self.name = name
        self.definition = definition

    @abstractmethod
    async def measure(self, reply: Response, context: "ScoringContext") -> float | None:
        """The value for the response's last reply, or None where there is nothing to measure."""

    def combine(self, values: Sequence[float]) -> float:
        """A dialogue's value, from those of its replies that have one."""
        return statistics.fmean(values)

    async def version(self, context: "ScoringContext", *, spoken: bool) -> str | None:
        """What measures it, for the signature. None if the rest of the signature already says that."""
        return None


class FunctionMetric(Metric):
    """A user's function as a metric. It can still be called, as in a unit test."""

    def __init__(self, name: str, definition: MetricDefinition, function: MetricFunction, version: str) -> None:
        super().__init__(name, definition)
        self._function = function
        self._version = version
        self._one_at_a_time = asyncio.Lock()

    def __call__(self, reply: Response) -> Any:
        return self._function(reply)

    async def measure(self, reply: Response, context: "ScoringContext") -> float | None:
        async with self._one_at_a_time:
            call = users_code()(self._function)
            value = await asyncio.get_running_loop().run_in_executor(self._thread, call, reply)
            with users_code():
                return metric_value(self.name, await value if inspect.isawaitable(value) else value)

    async def version(self, context: "ScoringContext", *, spoken: bool) -> str:
        self._version = str(self._version) or function_version(self, self._function)
        return self._version

    @cached_property
    def _thread(self) -> ThreadPoolExecutor:
        """One thread, so that a slow function holds up no reply and need not be thread-safe."""
        return ThreadPoolExecutor(1, thread_name_prefix=self.name)


@overload
def metric(function: MetricFunction, /) -> FunctionMetric: ...
@overload
def metric(
    *,
    name: str | None = None,
    unit: str = "",
    higher_is_better: bool | None = None,
    max_drop: float | None = None,
    version: str = "",
) -> Callable[[MetricFunction], FunctionMetric]: ...
def metric(
    function: MetricFunction | None = None,
    /,
    *,
    name: str | None = None,
    unit: str = "",
    higher_is_better: bool | None = None,
    max_drop: float | None = None,
    version: str = "",
) -> FunctionMetric | Callable[[MetricFunction], FunctionMetric]:
    """Makes a metric of a function that takes a reply and returns a number, or None where there is none.

    With `higher_is_better=None`, a change in either direction is a regression. `max_drop` is the worsening that the
    gate allows; without it the metric is shown but not gated. The name defaults to the function's, and the version to
    a hash of its code.
    """

    def decorate(function: MetricFunction) -> FunctionMetric:
        if not callable(function):
            raise TypeError(f"@metric takes only keyword arguments, as in @metric(name={function!r}).")
        chosen = name or getattr(function, "__name__", "")
        return FunctionMetric(chosen, define_metric(chosen, unit, higher_is_better, max_drop), function, version)

    return decorate if function is None else decorate(function)
