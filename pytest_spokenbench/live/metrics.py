"""The metrics that are read off a live conversation's timeline."""

from collections.abc import Callable

from pytest_spokenbench.core.metrics import DECIMALS, MetricDefinition
from pytest_spokenbench.core.responses import Response, Timeline
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.live import timing
from pytest_spokenbench.models.interaction import Reading


def timeline_reading(
    name: str, title: str, unit: str, read: Callable[[Sample, Timeline], float | None], *, is_latency: bool = False
) -> Reading:
    """A metric of a timeline. Only a latency has a better direction."""

    def rounded(response: Response) -> float | None:
        timeline = response.turns[-1].timeline
        value = read(response.sample, timeline) if timeline else None
        return None if value is None else round(value, DECIMALS)

    better = False if is_latency else None
    definition = MetricDefinition(
        title=title, unit=unit, higher_is_better=better, minimum=0.0, decimals=DECIMALS, is_latency=is_latency
    )
    return Reading(name, definition, rounded)


def _latency(name: str, title: str, read: Callable[[str, Timeline], float | None]) -> Reading:
    return timeline_reading(name, title, "s", lambda sample, line: read(timing.task_of(sample), line), is_latency=True)


LATENCIES = (
    _latency("response_latency", "Response latency", timing.response_latency),
    _latency("stop_latency", "Stop latency", timing.stop_latency),
)
HOLDING_LINE = timeline_reading(
    "holding_line", "Holding line", "s", lambda sample, line: timing.holding_latency(timing.task_of(sample), line)
)
"""It is not gated as a latency is, since a model that needs no holding line has no value and is no worse."""
