from pathlib import Path

import pytest

from pytest_spokenbench.audio import Clip, read
from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.models.builtin import gemini
from tests.support.model_servers import TONE, GeminiServer
from tests.support.model_servers_client import ask, assistant, connect, film, noise, picture, user
from tests.support.model_servers_live import LiveServer, make_certificate, unpacked


@pytest.fixture
def live(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate := make_certificate(tmp_path / "loopback.pem")))
    with LiveServer(certificate) as server:
        yield server


def blob(part):
    """Google's SDK spells field names in both of the ways that the service accepts."""
    fields = part.get("inlineData") or part["inline_data"]
    return fields.get("mimeType") or fields["mime_type"], unpacked(fields["data"])


def test_every_part_and_the_history_go_in_order_and_unchanged(tmp_path):
    media = [picture(tmp_path / "a.jpg"), noise(tmp_path / "b.wav", 44_100, 2), film(tmp_path / "c.mp4")]
    with GeminiServer() as server:
        model = connect(gemini, server, system="Be brief.", temperature="0", max_tokens="50")
        ask(model, user("Hi"), assistant("Hello"), user("Well?"), assistant(""), user(*media, "Which?"))
    request = server.requests[0]
    *history, question = request["contents"]
    said = [(content["role"], content["parts"][0]["text"]) for content in history]
    assert said == [("user", "Hi"), ("model", "Hello"), ("user", "Well?")]
    files = [Path(part.path).read_bytes() for part in media]
    kinds = ["image/png", "audio/wav", "video/mp4"]
    assert [blob(part) for part in question["parts"][:3]] == list(zip(kinds, files, strict=True))
    assert question["parts"][3] == {"text": "Which?"}
    assert request["systemInstruction"]["parts"] == [{"text": "Be brief."}]
    assert request["generationConfig"] == {"temperature": 0, "maxOutputTokens": 50}


def test_media_too_large_for_one_request_is_uploaded_and_then_deleted(tmp_path, monkeypatch):
    monkeypatch.setattr(gemini, "_INLINE_BYTES", 20_000)
    monkeypatch.setattr(gemini, "_POLL_S", 0)
    first, second = noise(tmp_path / "a.wav"), noise(tmp_path / "b.wav")
    with GeminiServer() as server:
        ask(connect(gemini, server), user(first, second, "Which?"))
    inline, uploaded, _ = server.requests[0]["contents"][0]["parts"]
    assert blob(inline)[1] == Path(first.path).read_bytes()
    assert f"{server.url}/files/f1" in uploaded["fileData"].values()
    assert (server.uploads, server.deleted) == ([Path(second.path).read_bytes()], ["files/f1"])


def test_a_reply_that_takes_several_requests_is_timed_from_the_first():
    with GeminiServer("continue", "continue", words="La. ", delay_s=0.1) as server:
        heard = ask(connect(gemini, server), user("Hi"))
    assert (heard.text, heard.cut_by, len(server.requests)) == ("La. La. La. ", None, 3)
    assert heard.latency_s >= 0.3


def test_a_blocked_prompt_is_an_empty_reply_with_its_reason(capsys):
    with GeminiServer("block") as server:
        assert ask(connect(gemini, server), user("Hi")).text == ""
    assert "SAFETY" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("target", "text_only"),
    [("gemini-3.8-flash", True), ("gemini-3.8-live", False), ("gemini-2.5-flash-native-audio", False)],
)
def test_the_id_gives_the_default_output(live, target, text_only):
    assert connect(gemini, live, target).text_only == text_only


def test_live_is_sent_the_whole_question_with_voice_detection_off(live, tmp_path):
    question = noise(tmp_path / "a.wav", seconds=1.5)
    ask(connect(gemini, live, "gemini-3.8-live", voice="Kore"), user(question))
    opening, start, *speech, end = live.requests[0]
    assert "Kore" in str(opening["setup"]["generationConfig"]["speechConfig"])
    assert "'disabled': True" in str(opening["setup"]["realtimeInputConfig"])
    assert (start["realtime_input"], end["realtime_input"]) == ({"activityStart": {}}, {"activityEnd": {}})
    assert (
        b"".join(unpacked(event["realtime_input"]["audio"]["data"]) for event in speech) == read(question.path).pcm16()
    )


def test_live_takes_a_written_question_and_says_its_rate(live):
    live.speech = Clip(TONE.frames, 16_000)
    assert ask(connect(gemini, live, "gemini-3.8-live"), user("Hi")).clip.rate == 16_000
    assert {"realtime_input": {"text": "Hi"}} in live.requests[0]


def test_live_skips_a_question_in_several_parts(live, tmp_path):
    with pytest.raises(Skipped, match="order"):
        ask(connect(gemini, live, "gemini-3.8-live"), user("Which?", noise(tmp_path / "a.wav")))
