import asyncio
import time
from email.utils import formatdate

import httpx2
import pytest

from pytest_spokenbench.core.errors import ModelFailed, StopRun, Unscored
from pytest_spokenbench.providers.faults import Transient, classify_error
from pytest_spokenbench.providers.limit import ConcurrencyLimit
from pytest_spokenbench.providers.service import HostedService, RetryPolicy


def http_error(status, **headers):
    response = httpx2.Response(status, headers={name.replace("_", "-"): value for name, value in headers.items()})
    return httpx2.HTTPStatusError("No.", request=None, response=response)


def service(ceiling=8, **retry_policy):
    return HostedService(
        "The model",
        ConcurrencyLimit(ceiling),
        "Set MY_KEY to a key that may use this model.",
        RetryPolicy(**{"first_wait_s": 0.001, **retry_policy}),
    )


def call(service, *outcomes):
    """A call whose attempts end in each outcome in turn, and in the last from then on."""
    left = list(outcomes)

    async def attempt():
        await asyncio.sleep(0)
        outcome = left.pop(0) if len(left) > 1 else left[0]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    return service.with_retries(attempt)


def run(work):
    """Fails instead of hanging."""
    return asyncio.run(asyncio.wait_for(work, 30))


def test_the_limit_halves_once_for_a_burst_of_429s_and_recovers():
    async def work(model):
        allowed = []

        async def attempt():
            allowed.append(model.limit.allowed)
            throttled = len(allowed) <= 8
            await asyncio.sleep(0.001)
            if throttled:
                raise http_error(429)

        await asyncio.gather(*(model.with_retries(attempt) for _ in range(60)))
        return allowed

    allowed = run(work(service()))
    assert (allowed[0], min(allowed), allowed[-1]) == (8, 4, 8)


def test_a_service_that_takes_two_at_a_time_loses_no_call_and_is_seldom_overrun():
    in_flight = refused = 0

    async def attempt():
        nonlocal in_flight, refused
        if in_flight >= 2:
            refused += 1
            raise http_error(429)
        in_flight += 1
        await asyncio.sleep(0.002)
        in_flight -= 1
        return "ok"

    async def work(model):
        return await asyncio.gather(*(model.with_retries(attempt) for _ in range(200)))

    assert run(work(service(32))) == ["ok"] * 200
    assert 0 < refused < 200


def test_retry_after_is_capped():
    assert run(call(service(longest_wait_s=0.01), http_error(429, retry_after="86400"), "ok")) == "ok"


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry_after": "7"}, 7),
        ({"retry_after": "7", "retry_after_ms": "250"}, 0.25),
        ({"retry_after": "-3"}, 0),
        ({"retry_after": "nan"}, None),
        ({"retry_after": "soon"}, None),
    ],
)
def test_retry_after_forms(headers, seconds):
    assert classify_error(http_error(429, **headers)).retry_after_s == seconds


def test_retry_after_as_a_date():
    fault = classify_error(http_error(503, retry_after=formatdate(time.time() + 1000, usegmt=True)))
    assert fault.retry_after_s == pytest.approx(1000, abs=60)


def test_a_stop_wakes_the_calls_that_are_waiting():
    async def work(model):
        waiting = call(model, http_error(429, retry_after="60"), "ok")
        return await asyncio.gather(waiting, call(model, http_error(401)), return_exceptions=True)

    first, second = run(work(service()))
    assert isinstance(first, StopRun)
    assert (
        str(first)
        == str(second)
        == "The model was refused access (HTTP 401: No.). Set MY_KEY to a key that may use this model."
    )


def test_lost_calls_between_successes_never_stop_the_run():
    async def work(model):
        for _ in range(20):
            with pytest.raises(Unscored, match="failed 2 times"):
                await call(model, Transient("broke off"))
            assert await call(model, "ok") == "ok"

    run(work(service(attempts=2)))


def test_a_service_that_hangs_is_given_up_by_the_clock():
    async def work(model):
        with pytest.raises(Unscored, match="failed 2 times"):
            await call(model, TimeoutError())
        with pytest.raises(StopRun, match="is down"):
            await call(model, TimeoutError())

    run(work(service(outage_s=0)))


@pytest.mark.parametrize("error", [KeyError("ours"), ModelFailed("no audio")])
def test_other_errors_pass_through_and_free_their_slot(error):
    async def work(model):
        with pytest.raises(type(error)):
            await call(model, error, "ok")
        return await call(model, "ok")

    assert run(work(service(1))) == "ok"
