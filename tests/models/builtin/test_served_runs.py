"""Each adapter in a real pytest run."""

import pytest

from pytest_spokenbench.audio import Clip, read
from tests.support.model_servers import KEY, TONE, ChatServer, GeminiServer
from tests.support.model_servers_live import LiveServer, RealtimeServer, make_certificate
from tests.support.project import CHEAP, STARTER


def run(project, spec, server, *args, **options):
    options = {"base_url": server.url, "api_key": KEY, **options}
    given = [f"--model-option={name}={value}" for name, value in options.items()]
    return project.run(f"--model={spec}", "--data=data", *given, *args)


@pytest.mark.models
def test_streamed_speech_is_scored_without_the_attempt_that_broke(project):
    words = "Please repeat after me: The morning train was late, so we walked to the office."
    speech = read(STARTER / "uro/basic/Repeat/audio/audio_0001.ogg").converted(24_000, 1)
    project.dataset([{"target_text": words}], "Repeat")
    with ChatServer("break", shape="vllm", words=words, speech=speech, delay_s=0.3) as server:
        result = run(project, "openai:omni", server, *CHEAP).ok()
    assert result.scores["uro/Repeat/1"] > 80
    turn = result.records["uro/Repeat/1"]["turns"][0]
    assert (read(result.folder / turn["audio"]).pcm16(), turn["text"]) == (speech.pcm16(), words)
    assert turn["total_s"] >= 0.3
    assert turn["first_audio_s"] >= 0.3 + speech.onset_s()
    assert not [path for path in result.folder.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    ("spec", "kind"), [("openai-realtime:m", RealtimeServer), ("gemini:m", GeminiServer)], ids=["realtime", "gemini"]
)
def test_written_replies_are_scored_and_a_rejection_counts_as_zero(project, spec, kind):
    project.dataset([{"target_text": 7}] * 3)
    with kind("throttle", "reject", words="It is 7.") as server:
        result = run(project, spec, server, output="text").ok(1)
    outcomes = sorted((record["status"], record["score"]) for record in result.records.values())
    assert outcomes == [("failed", 0), ("scored", 100), ("scored", 100)]


def test_live_is_scored_on_its_speech_and_not_its_transcript(project):
    project.dataset([{"target_text": 7}])
    certificate = make_certificate(project.path / "loopback.pem")
    with LiveServer(certificate, "error", words="It is 7.", speech=Clip(TONE.frames * 0, 24_000)) as server:
        result = run(project, "gemini:m-live", server, *CHEAP, f"--model-env=SSL_CERT_FILE={certificate}").ok()
    assert (result.statuses, result.scores) == ({"uro/MLC/1": "scored"}, {"uro/MLC/1": 0})
    assert "It is 7." in str(result.records)


@pytest.mark.parametrize("workers", [0, 2])
def test_concurrency_holds_that_many_requests_in_flight(project, workers):
    project.dataset([{"target_text": 7}] * 24)
    with ChatServer(words="It is 7.", delay_s=1) as server:
        result = run(project, "openai:m", server, "--concurrency=12", f"-n={workers}", output="text").ok()
    assert (server.most_in_flight, len(server.requests)) == (12, 24)
    assert list(result.scores.values()) == [100] * 24


def test_a_bad_key_stops_the_run_with_one_message(project):
    project.dataset([{"target_text": 7}] * 30)
    with ChatServer(*["bad-key"] * 30) as server:
        result = run(project, "openai:m", server, output="text")
    assert result.code in {pytest.ExitCode.INTERRUPTED, pytest.ExitCode.USAGE_ERROR}
    assert result.output.count("was refused access") == 1, result.output
    assert KEY not in result.output
    assert len(server.requests) <= 8


def test_a_server_that_only_writes_stops_the_run(project):
    project.dataset([{"target_text": 7}] * 2)
    with ChatServer(words="It is 7.", speech=None) as server:
        result = run(project, "openai:m", server, *CHEAP).ok(pytest.ExitCode.INTERRUPTED)
    assert result.output.count("--model-option=output=text") == 1
    assert "scored" not in result.statuses.values()


@pytest.mark.parametrize("spec", ["openai-realtime:m", "gemini:m-live"])
def test_a_dialogue_has_one_session_and_starts_again_if_that_is_lost(project, spec):
    turns = [{"source_wav": "audio/1.wav", "source_text": "Which?", "target_text": 7}] * 3
    project.dataset([{"dialogue": turns}])
    certificate, silence = make_certificate(project.path / "loopback.pem"), Clip(TONE.frames * 0, 24_000)
    with LiveServer(certificate, speech=silence) if "gemini" in spec else RealtimeServer(speech=silence) as server:
        server.drop_in_turn = 2
        result = run(project, spec, server, *CHEAP, f"--model-env=SSL_CERT_FILE={certificate}").ok()
    assert [turn["duration_s"] for turn in result.records["uro/MLC/1"]["turns"]] == [silence.duration_s] * 3
    ends = ("response.create", "activityEnd")
    assert [sum(end in str(event) for event in session for end in ends) for session in server.requests] == [2, 3]
    assert not any(history in str(server.requests) for history in ("assistant", "client_content"))


def test_a_chat_dialogue_carries_its_history(project):
    project.dataset([{"dialogue": [{"source_wav": "audio/1.wav", "source_text": "Which?", "target_text": 7}] * 2}])
    with ChatServer(words="It is 7.") as server:
        assert run(project, "openai:m", server, output="text").ok().scores == {"uro/MLC/1": 100}
    assert [message["role"] for message in server.requests[1]["messages"]] == ["user", "assistant", "user"]


@pytest.mark.parametrize(("words", "score", "cause"), [("", 0, "cut_off"), ("It is 7. And", 100, None)])
def test_a_reply_at_the_token_limit_says_so_and_still_does_when_replayed(project, words, score, cause):
    project.dataset([{"target_text": 7}])
    with ChatServer(words=words) as server:
        server.ending = "length"
        first = run(project, "openai:m", server, output="text").ok()
    for result in (first, project.run(f"--model=replay:{first.folder}", "--data=data").ok()):
        record = result.records["uro/MLC/1"]
        assert (record["score"], record.get("cause"), record["flags"][-1]) == (score, cause, "cut_by_max_tokens")
        assert "--model-option=max_tokens=N" in record["reason"]
        assert "--model-option=max_tokens" in result.output


def test_a_live_model_that_falls_silent_in_a_dialogue_is_scored_and_not_lost(project):
    class FallsSilent(LiveServer):
        def reply(self, link, events):
            super().reply(link, events[-1:] if link.turns else events)

    project.dataset([{"dialogue": [{"source_wav": "audio/1.wav", "source_text": "Which?", "target_text": 7}] * 3}])
    certificate = make_certificate(project.path / "loopback.pem")
    with FallsSilent(certificate, speech=Clip(TONE.frames * 0, 24_000)) as server:
        result = run(project, "gemini:m-live", server, *CHEAP, f"--model-env=SSL_CERT_FILE={certificate}").ok()
    assert (result.statuses, result.scores, len(server.requests)) == ({"uro/MLC/1": "scored"}, {"uro/MLC/1": 0}, 3)
