"""Each SDK against a service that misbehaves."""

import asyncio
import json

import pytest

from pytest_spokenbench.core.errors import StopRun, Unscored
from pytest_spokenbench.judges.llm.providers import CHAT_CLIENTS
from tests.judges.llm.cases import case, hearing, many, only_openai
from tests.support.judge_server import KEY, RESET, Fails, Raw

WRONG_KEY = "dummy-wrong-key-9876543210"
SPENT = {
    "anthropic": Fails(400, "Your credit balance is too low."),
    "openai": Fails(429, "You exceeded your current quota.", more={"code": "insufficient_quota"}),
    "gemini": Fails(429, more={"details": [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}]}),
}


def test_two_429s_are_waited_out_for_as_long_as_they_ask(runs, judge_server):
    judge_server.script(*[Fails(429, headers={"Retry-After": "0.2"})] * 2)
    assert runs.judge(case()).score == 80
    first, second, third = (request.at_s for request in judge_server.requests)
    assert min(second - first, third - second) >= 0.2


@pytest.mark.parametrize("provider", ["gemini"])
def test_geminis_limit_for_the_minute_is_not_a_spent_quota(runs, judge_server):
    details = [{"violations": [{"quotaId": "GenerateRequestsPerMinutePerProject"}]}, {"retryDelay": "0.2s"}]
    judge_server.script(Fails(429, "You exceeded your current quota, check your billing.", more={"details": details}))
    assert runs.judge(case()).score == 80
    assert judge_server.requests[1].at_s - judge_server.requests[0].at_s >= 0.2


def test_passing_faults_are_retried(runs, judge_server):
    faults = [
        RESET,
        Fails(500),
        Fails(529),
        Raw(b'{"cho', missing_bytes=50),
        Raw(b'{"cho'),
        Raw(b"<html>Busy</html>", "text/html"),
        Raw(b"{}"),
        Raw(b"[]"),
        Raw(b"null"),
        Raw(b""),
        Raw(b'{"choices": [7], "content": [7], "candidates": [7]}'),
    ]

    async def work(judge, _):
        for fault, each in zip(faults, many(len(faults)), strict=True):
            judge_server.script(fault)
            assert (await judge.judge(each)).score == 80, fault

    runs.run(work)
    assert len(judge_server.requests) == 2 * len(faults)


def test_a_request_that_times_out_is_retried(runs, judge_server, provider, monkeypatch):
    connect = CHAT_CLIENTS[provider].connect
    monkeypatch.setattr(CHAT_CLIENTS[provider], "connect", lambda url: connect(url, timeout_s=0.5))
    judge_server.delay_s = 5

    async def work(judge, _):
        verdict = asyncio.ensure_future(judge.judge(case()))
        while not judge_server.requests:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.1)
        judge_server.delay_s = 0
        return await verdict

    assert runs.run(work).score == 80
    assert len(judge_server.requests) >= 2


def test_retries_are_bounded_and_the_sdk_adds_none(runs, judge_server):
    judge_server.answer = lambda _: Fails(503, f"No backend for {KEY}")
    with pytest.raises(Unscored, match=r"failed 5 times \(HTTP 503: No backend for \[redacted\]\)"):
        runs.judge(case())
    assert len(judge_server.requests) == 5


@pytest.mark.parametrize(
    ("fault", "words"),
    [(Fails(401), "refused access"), (Fails(403), "refused access"), (Fails(402), "no quota"), (None, "no quota")],
)
def test_a_lost_key_or_quota_stops_every_call_with_one_message(runs, judge_server, provider, fault, words):
    judge_server.script("4", "4")
    judge_server.answer = lambda _: fault or SPENT[provider]
    results = runs.judge_all(many(200), judge_concurrency=4)
    [message] = {str(result) for result in results if isinstance(result, StopRun)}
    assert words in message
    assert sum(isinstance(result, StopRun) for result in results) == 198
    assert len(judge_server.requests) <= 6
    assert len(runs.cache.stored) == 2


@only_openai
def test_a_service_that_is_down_stops_the_run_instead_of_failing_every_sample(runs, judge_server):
    judge_server.answer = lambda _: Fails(502)
    *_, last = runs.judge_all(many(2000))
    assert isinstance(last, StopRun)
    assert "is down" in str(last)
    assert len(judge_server.requests) <= (12 + 8) * 5


@only_openai
def test_a_request_too_long_costs_its_case_but_a_judge_that_takes_none_stops_the_run(runs, judge_server):
    judge_server.answer = lambda _: Fails(413, "Too long.")
    results = runs.judge_all(many(60))
    assert isinstance(results[0], Unscored)
    assert "rejects every request" in str(results[-1])
    judge_server.script("4")
    assert not any(isinstance(result, StopRun) for result in runs.judge_all(many(60), judge_concurrency=1))


@pytest.mark.parametrize("complaint", ["A response schema is not supported.", "Bad request."])
def test_a_server_that_rejects_schemas_is_sent_one_only_once(runs, judge_server, complaint):
    judge_server.answer = lambda request: Fails(400, complaint) if request.schema else request.verdict()

    async def work(judge, _):
        return [(await judge.judge(each)).score for each in many(3)]

    assert runs.run(work) == [80, 80, 80]
    assert [bool(request.schema) for request in judge_server.requests] == [True, False, False, False]
    assert runs.run(work) == [80, 80, 80]
    assert len(judge_server.requests) == 4


@only_openai
def test_a_queue_of_cases_learns_from_the_first_rejection(runs, judge_server):
    judge_server.answer = lambda request: Fails(400, "No json_schema.") if request.schema else request.verdict()
    assert {verdict.score for verdict in runs.judge_all(many(30), judge_concurrency=2)} == {80}
    assert sum(bool(request.schema) for request in judge_server.requests) <= 2


@only_openai
def test_one_bad_request_does_not_turn_schemas_off(runs, judge_server):
    judge_server.script(Fails(400), Fails(400))

    async def work(judge, _):
        with pytest.raises(Unscored, match="rejected"):
            await judge.judge(case(reply="Refused."))
        await judge.judge(case())

    runs.run(work)
    assert judge_server.requests[-1].schema


@only_openai
def test_a_model_with_its_own_rules_gets_the_request_that_it_takes(runs, judge_server):
    def answer(request):
        if "max_tokens" in request.body:
            return Fails(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in request.body:
            return Fails(400, "Unsupported value: 'temperature'.")
        return request.verdict() if request.body.get("stream") else Fails(400, "This model only supports stream mode.")

    judge_server.answer = answer
    assert runs.judge(case()).score == 80
    last = judge_server.requests[-1]
    assert (last.body["max_completion_tokens"], bool(last.schema), runs.usage.output_tokens) == (4096, True, 10)


@only_openai
def test_a_stream_that_breaks_off_or_reports_an_error_is_retried(runs, judge_server):
    chunk = f"data: {json.dumps({'choices': [{'index': 0, 'delta': {'content': '1'}}]})}\n\n".encode()
    error = b'data: {"error": {"message": "The worker died."}}\n\n'
    judge_server.script(Fails(400, "Set stream."), *(Raw(each, "text/event-stream") for each in (chunk, chunk + error)))
    assert runs.judge(case()).score == 80
    assert len(judge_server.requests) == 4


def test_closing_a_judge_drops_its_queue(runs, judge_server):
    async def work(judge, _):
        first, *queue = (asyncio.ensure_future(judge.judge(each)) for each in many(20))
        await first
        await judge.close()
        return await asyncio.gather(*queue, return_exceptions=True)

    assert isinstance(runs.run(work, judge_concurrency=1)[-1], StopRun)
    assert len(judge_server.requests) <= 3


def test_the_check_of_a_listed_model_is_free(runs, judge_server):
    runs.check()
    assert not judge_server.requests


def test_the_check_stops_a_bad_key_without_showing_it(runs, judge_server, provider, monkeypatch):
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", WRONG_KEY)
    with pytest.raises(StopRun, match=f"refused access.*Set {provider.upper()}_API_KEY") as stop:
        runs.check()
    assert WRONG_KEY not in str(stop.value)
    assert not judge_server.requests


def test_the_check_stops_an_unknown_model(runs, judge_server, provider):
    with pytest.raises(StopRun, match=f"{provider}:typo .* was not found"):
        runs.check(judge=judge_server.spec(provider, "typo"))


@pytest.mark.parametrize(
    "listing", [Fails(404), Fails(403), Raw(b"<p>Hi", "text/html"), Raw(b'{"data": [{"id": "x"}]}')]
)
def test_where_the_models_endpoint_is_no_help_one_tiny_request_is_made_once(runs, judge_server, listing):
    judge_server.listing = listing
    runs.check()
    runs.check()
    assert [request.prompt for request in judge_server.requests] == ["Say OK."]


@only_openai
def test_a_cached_check_does_not_vouch_for_another_key(runs, judge_server, monkeypatch):
    judge_server.listing = Fails(404)
    runs.check()
    monkeypatch.setenv("OPENAI_API_KEY", WRONG_KEY)
    with pytest.raises(StopRun, match="refused access"):
        runs.check()


@hearing
def test_the_check_of_an_audio_judge_sends_audio(runs, judge_server):
    judge_server.listing = Fails(404)
    judge_server.answer = lambda request: Fails(400, "This model takes no audio.") if request.audio else "OK"
    runs.check()
    with pytest.raises(StopRun, match=r"^The audio judge \S+ at \S+ rejected the request .*takes no audio"):
        runs.check(audio_judge=runs.spec)


def test_the_check_stops_when_no_server_is_there(runs, judge_server):
    judge_server.listing = Fails(404)
    runs.check()
    judge_server.close()
    with pytest.raises(StopRun, match="cannot be reached"):
        runs.check()


@only_openai
def test_a_local_server_needs_no_key_and_its_address_may_come_from_the_environment(runs, judge_server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    judge_server.key = None
    assert runs.judge(case(), judge="openai:stand-in").score == 80
