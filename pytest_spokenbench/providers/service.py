"""Retries calls to a hosted model with exponential backoff, and stops the run when no call can succeed."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn, TypeVar

from pytest_spokenbench.core.errors import StopRun, Unscored
from pytest_spokenbench.providers.faults import FaultKind, ProviderFault, Rejected, classify_error
from pytest_spokenbench.providers.limit import ConcurrencyLimit
from pytest_spokenbench.providers.secrets import redact

T = TypeVar("T")


@dataclass(frozen=True)
class RetryPolicy:
    attempts: int = 5
    throttled_attempts: int = 10
    """HTTP 429 responses are counted separately, since a per-minute limit needs over a minute of waiting."""
    first_wait_s: float = 0.5
    longest_wait_s: float = 60.0
    """Also caps Retry-After."""
    outage_calls: int = 12
    """The service is down when this many calls in a row have used up their attempts,"""
    outage_s: float = 300.0
    """or when several have, and nothing has succeeded for this long."""


class HostedService:
    """Runs the calls to one hosted model. `name` opens every message, and `key_advice` ends that of a bad key."""

    def __init__(
        self, name: str, limit: ConcurrencyLimit, key_advice: str, retry_policy: RetryPolicy | None = None
    ) -> None:
        self.name = name
        self.limit = limit
        self.retry_policy = retry_policy or RetryPolicy()
        self._key_advice = key_advice
        self._stopped = asyncio.Event()
        self._stop_message = ""
        self._paused_until = 0.0
        self._ever_answered = False
        self._failing_since: float | None = None
        self._lost_calls = 0

    async def with_retries(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Run `attempt`, which makes one request and reads all of its response, within the limit.

        Raises Unscored when this call is given up (Rejected, if the service refused the request itself), and StopRun
        when no call can succeed. After a StopRun, every call raises it at once.
        """
        async with self.limit.calls:
            failures = throttles = 0
            wait_s = 0.0
            while True:
                await self._wait(wait_s)
                async with self.limit.slot() as ticket:
                    await self._wait(0)
                    try:
                        result = await attempt()
                    except Exception as error:
                        if (fault := classify_error(error)) is None:
                            raise
                    else:
                        self.limit.grow()
                        self._note_response()
                        return result
                    if fault.kind is FaultKind.THROTTLED:
                        self.limit.shrink(ticket)
                self.raise_if_final(fault)
                self._failing_since = self._failing_since or time.monotonic()
                if fault.kind is FaultKind.THROTTLED:
                    throttles += 1
                else:
                    failures += 1
                spent = failures >= self.retry_policy.attempts or throttles >= self.retry_policy.throttled_attempts
                if spent or (failures > 1 and self._has_failed_for_long()):
                    self._give_up(fault, failures + throttles)
                wait_s = self._back_off(fault, failures + throttles)

    def stop(self, problem: str) -> NoReturn:
        """End the run. This and every later call raises StopRun with the first message given."""
        self._stop_message = self._stop_message or redact(f"{self.name} {problem}")
        self._stopped.set()
        raise StopRun(self._stop_message) from None

    def _has_failed_for_long(self) -> bool:
        return self._failing_since is not None and time.monotonic() - self._failing_since >= self.retry_policy.outage_s

    def _note_response(self) -> None:
        self._ever_answered, self._failing_since, self._lost_calls = True, None, 0

    def raise_if_final(self, fault: ProviderFault) -> None:
        """Raise if a retry cannot help: StopRun for a bad key, quota or model, and Rejected for a bad request."""
        if fault.kind is FaultKind.BAD_KEY:
            self.stop(f"was refused access ({fault.detail}). {self._key_advice}")
        if fault.kind is FaultKind.REDIRECTED:
            self.stop(f"redirects elsewhere ({fault.detail}), and no key follows that. Give the new base URL.")
        if fault.kind is FaultKind.NO_QUOTA:
            self.stop(f"has no quota left ({fault.detail}). Add credit or wait, then continue with --resume.")
        if fault.kind is FaultKind.NO_MODEL:
            self.stop(f"was not found ({fault.detail}). Check the model id and the base URL.")
        if fault.kind is FaultKind.REJECTED:
            self._note_response()
            raise Rejected(redact(f"{self.name} rejected the request ({fault.detail})."), fault)

    def _give_up(self, fault: ProviderFault, attempts: int) -> NoReturn:
        if fault.kind is FaultKind.UNREACHABLE and not self._ever_answered:
            self.stop(f"cannot be reached ({fault.detail}). Check the base URL, and that the server is running.")
        self._lost_calls += 1
        if self._lost_calls >= self.retry_policy.outage_calls or (self._lost_calls > 1 and self._has_failed_for_long()):
            self.stop(
                f"is down: {self._lost_calls} calls in a row failed every attempt ({fault.detail}). "
                "Continue with --resume when it is back."
            )
        raise Unscored(redact(f"{self.name} failed {attempts} times ({fault.detail})."))

    def _back_off(self, fault: ProviderFault, attempts: int) -> float:
        """Return how long to wait before the next attempt. A Retry-After header pauses the other calls too."""
        if fault.retry_after_s is not None:
            asked_s = min(fault.retry_after_s, self.retry_policy.longest_wait_s)
            self._paused_until = max(self._paused_until, time.monotonic() + asked_s)
            if asked_s:
                return asked_s
        # A generator of its own, since the global one is seeded for the model under test.
        jitter = random.SystemRandom().uniform(0.75, 1)
        return min(self.retry_policy.first_wait_s * 2.0 ** (attempts - 1), self.retry_policy.longest_wait_s) * jitter

    async def _wait(self, wait_s: float) -> None:
        until = time.monotonic() + wait_s
        while not self._stopped.is_set() and (left_s := max(until, self._paused_until) - time.monotonic()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopped.wait(), left_s)
        if self._stopped.is_set():
            raise StopRun(self._stop_message)
