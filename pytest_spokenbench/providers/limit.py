"""An adaptive limit on the number of requests in flight."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class ConcurrencyLimit:
    """Additive increase, multiplicative decrease: halves on throttling, and grows by one per window of successes.

    Several services may share one. It belongs to one event loop.
    """

    def __init__(self, ceiling: int) -> None:
        self.ceiling = ceiling
        self.calls = asyncio.Semaphore(ceiling)
        """Held across all attempts of a call, so that a failing service sees a few calls and not the whole queue."""
        self._window = float(ceiling)
        self._in_flight = 0
        self._shrinks = 0
        self._freed = asyncio.Event()

    @property
    def allowed(self) -> int:
        return int(self._window)

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[int]:
        """Wait for room for one request. Gives a ticket for `shrink`."""
        while self._in_flight >= self.allowed:
            self._freed.clear()
            await self._freed.wait()
        self._in_flight += 1
        try:
            yield self._shrinks
        finally:
            self._in_flight -= 1
            self._freed.set()

    def shrink(self, ticket: int) -> None:
        """Halve the limit, but only once for requests that were in flight together, since one cause throttled them."""
        if ticket == self._shrinks:
            self._shrinks += 1
            self._window = max(1.0, self._window / 2)

    def grow(self) -> None:
        self._window = min(float(self.ceiling), self._window + 1 / self.allowed)
