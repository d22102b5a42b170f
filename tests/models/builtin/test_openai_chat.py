import base64
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.audio import Clip
from pytest_spokenbench.core.errors import InputError, Skipped, StopRun, Unscored
from pytest_spokenbench.models.builtin import openai_chat
from pytest_spokenbench.models.builtin._media import AudioStream
from tests.support.model_servers import TONE, WORDS, ChatServer, b64, pieces
from tests.support.model_servers_client import ask, assistant, connect, film, noise, picture, user


def request_for(*conversation, target="test-model", **options):
    with ChatServer() as server:
        ask(connect(openai_chat, server, target, **options), *conversation)
    return server.requests[0]


@pytest.mark.parametrize(
    ("shape", "stream"),
    [
        ("openai", "true"),
        ("openai", "false"),
        ("vllm", "true"),
        ("vllm", "false"),
        ("qwen", "true"),
        ("long-wav", "1"),
        ("short-wav", "yes"),
    ],
)
def test_words_and_speech_are_read_whole_in_every_shape(shape, stream):
    with ChatServer(shape=shape) as server:
        heard = ask(connect(openai_chat, server, stream=stream), user("Hello"))
    assert (heard.text, heard.clip.rate, heard.clip.pcm16()) == (WORDS, 24_000, TONE.pcm16())
    assert (heard.chunks > 1) == (stream != "false")


def test_a_vllm_stream_that_ends_after_its_text_is_asked_again():
    with ChatServer("stop", shape="vllm") as server:
        assert ask(connect(openai_chat, server), user("Hello")).clip.pcm16() == TONE.pcm16()


@pytest.mark.parametrize(("shape", "options"), [("vllm", {}), ("openai", {"output_rate": "16000"})])
def test_the_rate_comes_from_the_header_or_else_the_option(shape, options):
    with ChatServer(shape=shape, speech=Clip(TONE.frames, 16_000)) as server:
        assert ask(connect(openai_chat, server, **options), user("Hello")).clip.rate == 16_000


def test_one_reply_without_speech_does_not_stop_the_run():
    with ChatServer("mute") as server:
        heard = ask(model := connect(openai_chat, server), user("Hello"))
    assert (model.text_only, heard.clip, heard.text, len(server.requests)) == (False, None, WORDS, 2)


def test_the_rate_of_bare_audio_is_the_one_that_the_server_states():
    with ChatServer(shape="vllm-pcm", speech=Clip(TONE.frames, 44_100)) as server:
        clip = ask(connect(openai_chat, server, dialect="vllm"), user("Hello")).clip
    assert (clip.rate, clip.pcm16()) == (44_100, TONE.pcm16())


@pytest.mark.parametrize(
    ("fault", "error", "words"), [("no-image", Skipped, "no image"), ("no-audio", StopRun, "mmproj")]
)
def test_input_that_llama_cpp_does_not_support_is_not_retried(tmp_path, fault, error, words):
    with ChatServer(fault) as server, pytest.raises(error, match=words):
        ask(connect(openai_chat, server, output="text"), user(picture(tmp_path / "a.png"), noise(tmp_path / "b.wav")))
    assert len(server.requests) == 1


@pytest.mark.parametrize(("dialect", "fields"), [("vllm", ["voice"]), ("sglang", ["speaker"]), ("openai", [])])
def test_the_voice_goes_where_the_server_reads_it(dialect, fields):
    request = request_for(user("Hi"), dialect=dialect, voice="Chelsie")
    assert [name for name, value in request.items() if value == "Chelsie"] == fields


@pytest.mark.parametrize(
    ("target", "options", "system"),
    [
        ("Qwen/Qwen2.5-Omni-7B", {}, "You are Qwen"),
        ("ckpt/qwen2_5_omni-step9", {}, "You are Qwen"),
        ("Qwen/Qwen2.5-Omni-7B", {"system": "Be brief."}, "Be brief."),
        ("Qwen/Qwen3-Omni-30B-A3B-Instruct", {}, None),
    ],
)
def test_qwen_2_5_omni_gets_the_prompt_that_its_talker_needs(target, options, system):
    first = request_for(user("Hi"), target=target, dialect="vllm", **options)["messages"][0]
    assert first["content"].startswith(system) if system else first["role"] == "user"


def test_sglang_gets_recordings_in_the_field_that_ming_reads(tmp_path):
    sound = noise(tmp_path / "a.wav")
    request = request_for(user("Which?", sound), target="inclusionAI/Ming-flash-omni-2.0", dialect="sglang")
    assert request["audios"] == [f"data:audio/wav;base64,{b64(Path(sound.path).read_bytes())}"]
    assert request["messages"] == [{"role": "user", "content": [{"type": "text", "text": "Which?"}]}]
    for conversation in ([user(sound, "Which?")], [user(sound), assistant("Hello"), user(sound)]):
        assert "audios" not in request_for(*conversation, target="Qwen3-Omni-streaming", dialect="sglang")
        with pytest.raises(Skipped, match="Ming-Omni"):
            request_for(*conversation, target="inclusionAI/Ming-flash-omni-2.0", dialect="sglang")


@pytest.mark.parametrize("stream", ["true", "false"])
def test_text_output(stream):
    with ChatServer() as server:
        heard = ask(model := connect(openai_chat, server, output="text", stream=stream), user("Hello"))
    assert (model.text_only, heard.clip, heard.text) == (True, None, WORDS)
    assert "audio" not in server.requests[0]


def test_every_part_goes_in_order_and_unchanged(tmp_path):
    media = [picture(tmp_path / "a.jpg"), noise(tmp_path / "b.wav", 44_100, 2), film(tmp_path / "c.mp4")]
    request = request_for(user("Which?", *media, "Answer."), inputs="text, audio,image,video", system="Be brief.")
    image, audio, video = (b64(Path(part.path).read_bytes()) for part in media)
    assert request["messages"] == [
        {"role": "system", "content": "Be brief."},
        {
            "role": "user",
            "content": [
                {"type": "text", "text": "Which?"},
                {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{image}"}},
                {"type": "input_audio", "input_audio": {"data": audio, "format": "wav"}},
                {"type": "video_url", "video_url": {"url": f"data:video/mp4;base64,{video}"}},
                {"type": "text", "text": "Answer."},
            ],
        },
    ]


def test_an_audio_model_is_sent_no_pictures():
    with ChatServer() as server:
        assert connect(openai_chat, server, "gpt-audio-1.5").inputs == ("text", "audio")
        assert connect(openai_chat, server, "Qwen3-Omni").inputs == ("text", "audio", "image")


def test_a_missing_question_file_is_not_the_models_failure(tmp_path):
    Path((part := picture(tmp_path / "a.png")).path).unlink()
    with pytest.raises(Unscored, match="image file cannot be read"):
        request_for(user(part))


@pytest.mark.parametrize(
    ("dialect", "audio", "length", "prefix"),
    [
        ("openai", {"format": "pcm16", "voice": "alloy"}, "max_completion_tokens", "UklG"),
        ("vllm", {"format": "wav"}, "max_tokens", "UklG"),
        ("qwen", {"format": "wav", "voice": "Ethan"}, "max_tokens", "data:;base64,UklG"),
    ],
)
def test_each_dialect_is_asked_in_its_own_way(tmp_path, dialect, audio, length, prefix):
    options = {"max_tokens": "50", "temperature": "0", "extra_body": '{"top_k": 3}'}
    request = request_for(user(noise(tmp_path / "a.wav")), dialect=dialect, **options)
    assert (request["audio"], request[length], request["temperature"], request["top_k"]) == (audio, 50, 0, 3)
    assert request["messages"][0]["content"][0]["input_audio"]["data"].startswith(prefix)


@pytest.mark.parametrize(
    ("shape", "stream", "sent"),
    [
        ("openai", "true", {"audio": {"id": "audio_1"}}),
        ("openai", "false", {"audio": {"id": "audio_1"}}),
        ("vllm", "false", {"content": WORDS}),
        ("qwen", "true", {"content": WORDS}),
    ],
)
def test_history_names_earlier_speech_only_where_the_server_keeps_it(shape, stream, sent):
    with ChatServer(shape=shape) as server:
        first = ask(connect(openai_chat, server, stream=stream), user("Hi"))
    messages = request_for(user("Hi"), assistant(first.text, state=first.state), user("And?"))["messages"]
    assert [message["role"] for message in messages] == ["user", "assistant", "user"]
    assert messages[1] == {"role": "assistant", **sent}


def test_speech_that_has_expired_goes_as_text():
    earlier = assistant("Hello", state={"id": "audio_1", "expires_at": time.time()})
    assert request_for(user("Hi"), earlier, user("And?"))["messages"][1] == {"role": "assistant", "content": "Hello"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"inputs": "audio,smell"}, "inputs=smell: give one of text, audio"),
        ({"stream": "maybe"}, "stream=maybe"),
        ({"extra_body": "[1]"}, "give a JSON object"),
        ({"extra_body": '{"n": 2}'}, "cannot set n"),
        ({"temperature": "-1"}, "0 or more"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        request_for(user("Hi"), **options)


@given(st.lists(st.integers(-32768, 32767), min_size=1, max_size=40), st.integers(1, 20), st.integers(1, 20))
def test_frames_survive_any_cutting_and_padding(frames, encoded_every, sent_every):
    pcm = np.array([0, *frames], "<i2").tobytes()
    letters = "".join(base64.b64encode(piece).decode() for piece in pieces(pcm, encoded_every))
    chunks = map(AudioStream(24_000).feed_base64, pieces(letters, sent_every))
    assert b"".join(chunk.audio.tobytes() for chunk in chunks if chunk) == pcm


def test_words_in_place_of_audio_are_an_error_and_not_noise():
    with pytest.raises(ValueError, match="not base64"):
        AudioStream(24_000).feed_base64("Sorry, I can't speak.")


def test_a_typed_question_that_an_audio_model_will_not_answer_in_text_is_skipped():
    with ChatServer("needs-audio") as server, pytest.raises(Skipped, match="drop output=text"):
        ask(connect(openai_chat, server, "gpt-audio-1.5", output="text"), user("Hi"))
