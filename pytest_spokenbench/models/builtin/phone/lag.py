"""Notices when this process is held up, so that the delay is not taken for the agent's."""

import asyncio
from collections import deque
from itertools import takewhile

from pytest_spokenbench.core.errors import SessionLost

_BEAT_S = 0.01
_REMEMBERED = 10_000


class LagMeter:
    """Wakes often, and keeps each stretch of the event loop's clock in which it could not."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._stalls: deque[tuple[float, float]] = deque(maxlen=_REMEMBERED)
        self._due = self._loop.time()
        self._beat()

    def worst_s(self, start: float, end: float) -> float:
        """The length of the longest stall that touches these times, including one that is only just ending."""
        recent = takewhile(lambda stall: stall[1] >= start, reversed(self._stalls))
        stalls = [(self._due, self._loop.time()), *recent]
        return max([0.0, *(woke - due for due, woke in stalls if due <= end)])

    def _beat(self) -> None:
        now = self._loop.time()
        if now - self._due > _BEAT_S:
            self._stalls.append((self._due, now))
        self._due = now + _BEAT_S
        self._loop.call_at(self._due, self._beat)


def lagged(lag_s: float) -> SessionLost:
    return SessionLost(
        f"this machine fell {lag_s:.2f} s behind the call, so the agent's times would be wrong. "
        "Free its processor or lower --concurrency, and continue with --resume"
    )
