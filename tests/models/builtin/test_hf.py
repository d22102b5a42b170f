import json
import shutil
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from pytest_spokenbench.core.errors import InputError, Skipped
from pytest_spokenbench.models.builtin import hf
from tests.support import tiny_checkpoints
from tests.support.model_servers_client import assistant, film, noise, picture, user

pytestmark = pytest.mark.models
SHORT = {"max_tokens": "6", "max_speech_tokens": "4"}


@pytest.fixture(scope="module")
def listener(tmp_path_factory):
    return str(tiny_checkpoints.qwen2_audio(tmp_path_factory.mktemp("qwen2-audio")))


@pytest.fixture(scope="module", params=["qwen2_5_omni", "qwen3_omni"])
def omni(request, tmp_path_factory):
    return str(getattr(tiny_checkpoints, request.param)(tmp_path_factory.mktemp(request.param)))


def watch(model):
    """Record what `generate` is given and what it returns."""
    calls, generate = [], model.model.generate

    def recorded(**inputs):
        calls.append((inputs, generate(**inputs)))
        return calls[-1][1]

    model.model.generate = recorded
    return calls


def test_qwen2_audio_hears_the_dialogue_and_returns_only_its_new_words(listener, tmp_path):
    calls = watch(model := hf.load(listener, system="Be brief.", **SHORT))
    assert (model.text_only, model.inputs, model.input_rate) == (True, ("text", "audio"), 16_000)
    first, second = noise(tmp_path / "a.wav"), noise(tmp_path / "b.wav", seconds=1)
    reply = model.respond([user(first), assistant("Hello", first), user("Which?", second)])
    ((inputs, tokens),), decode = calls, model.processor.tokenizer.decode
    prompt = decode(inputs["input_ids"][0], skip_special_tokens=True).split()
    assert " ".join(prompt) == "system Be brief. user Audio 1: assistant Hello user Which?Audio 2: assistant"
    assert inputs["feature_attention_mask"].sum(1).tolist() == [50, 100]
    assert (reply.audio, reply.text) == (None, decode(tokens[0, -6:], skip_special_tokens=True).strip())
    assert reply.text


def test_a_clip_that_would_be_cut_is_skipped(listener, tmp_path):
    with pytest.raises(Skipped, match="only the first 30 s"):
        hf.load(listener, **SHORT).respond([user(noise(tmp_path / "a.wav", seconds=31))])


@pytest.mark.parametrize(("name", "is_cut"), [("Gemma3nAudio", True), ("Gemma4Audio", True), ("GraniteSpeech", False)])
def test_other_feature_extractors_that_cut_a_clip_are_noticed(name, is_cut):
    import transformers

    reader = getattr(transformers, f"{name}FeatureExtractor")()
    processor = SimpleNamespace(feature_extractor=reader)
    model = hf.TransformersModel(None, processor, {}, text_only=True, system=None, video_fps=2)
    for seconds in (0.5, 29, 45):
        clips = [np.random.default_rng(0).uniform(-0.3, 0.3, int(16_000 * seconds)).astype(np.float32)]
        with pytest.raises(Skipped, match="first 30 s") if is_cut and seconds > 30 else nullcontext():
            model._check_not_truncated(clips, reader(clips))


def test_a_tuned_qwen_2_5_omni_takes_its_voices_from_the_base_model(tmp_path):
    base = str(tiny_checkpoints.qwen2_5_omni(tmp_path / "base"))
    whole = hf.load(base).model
    whole.save_pretrained(tuned := tmp_path / "tuned")
    assert sorted(hf.load(base, str(tuned), voice="Ethan").model.speaker_map) == ["Chelsie", "Ethan"]
    shutil.copytree(base, alone := tmp_path / "alone", ignore=shutil.ignore_patterns("spk_dict.pt"))
    assert hf.load(str(alone), output="text").text_only
    with pytest.raises(InputError, match=r"no spk_dict.pt.*--checkpoint="):
        hf.load(str(alone))

    whole.thinker.save_pretrained(thinker := tmp_path / "thinker")
    calls = watch(model := hf.load(base, str(thinker), **SHORT))
    model.respond([user(noise(tmp_path / "a.wav"))])
    tokenizer, inputs = model.processor.tokenizer, calls[0][0]
    assert "You are Qwen" in tokenizer.decode(inputs["input_ids"][0])
    assert inputs["eos_token_id"] == tokenizer.eos_token_id


def test_voxtral_hears_a_long_clip_in_a_dialogue(tmp_path):
    pytest.importorskip("mistral_common")
    calls = watch(model := hf.load(str(tiny_checkpoints.voxtral(tmp_path / "voxtral")), **SHORT))
    first, second = noise(tmp_path / "a.wav"), noise(tmp_path / "b.wav", seconds=45)
    reply = model.respond([user(first), assistant("Hello"), user(second, "Which?")])
    assert calls[0][0]["input_features"].shape == (3, 128, 3000)
    assert "Hello" in model.processor.tokenizer.decode(calls[0][0]["input_ids"][0])
    assert isinstance(reply.text, str)


def test_omni_speaks_about_every_kind_of_part(omni, tmp_path):
    calls = watch(model := hf.load(omni, voice="ethan", **SHORT))
    assert (model.text_only, model.inputs) == (False, ("text", "audio", "image", "video"))
    question = user(film(tmp_path / "a.mp4"), noise(tmp_path / "b.wav"), picture(tmp_path / "c.jpg"), "Which?")
    reply = model.respond([question])
    assert (reply.sample_rate, reply.audio.ndim) == (24_000, 1)
    assert len(reply.audio) > 1000
    assert np.isfinite(reply.audio).all()
    inputs = calls[0][0]
    prompt = model.processor.tokenizer.decode(inputs["input_ids"][0])
    places = [prompt.index(mark) for mark in ("<|VIDEO|>", "<|AUDIO|>", "<|IMAGE|>", "Which?")]
    assert places == sorted(places)
    assert ("You are Qwen" in prompt) == (model.model.config.model_type == "qwen2_5_omni")
    assert (inputs["speaker"].lower(), int(inputs["video_grid_thw"][0, 0])) == ("ethan", 2)


def test_omni_writes_without_loading_its_talker(omni, tmp_path):
    model = hf.load(omni, output="text", video_fps="4", **SHORT)
    calls = watch(model)
    reply = model.respond([user(noise(tmp_path / "a.wav"), film(tmp_path / "b.mp4"))])
    assert (model.text_only, reply.audio, hasattr(model.model, "talker")) == (True, None, False)
    assert reply.text
    assert calls[0][0]["video_second_per_grid"].tolist() == [0.5]


@pytest.mark.parametrize(("frames", "fps", "reds"), [(20, 2, [0, 50, 100, 150]), (2, 2, [0]), (2, 20, [0, 0, 10, 10])])
def test_video_is_sampled_evenly(tmp_path, frames, fps, reds):
    sampled = hf._read_video(film(tmp_path / "a.mp4", frames).path, fps)
    assert sampled[:, 32, 32, 0].tolist() == pytest.approx(reds, abs=4)


def test_a_checkpoint_gives_the_weights_and_may_lack_a_processor(listener, tmp_path):
    tuned = hf.load(listener).model
    tuned.get_input_embeddings().weight.data.fill_(0.25)
    tuned.save_pretrained(tmp_path)
    assert (hf.load(listener, str(tmp_path)).model.get_input_embeddings().weight == 0.25).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"output": "speech"}, "has no talker.*output=text"),
        ({"voice": "Ethan"}, "has no effect"),
        ({"max_tokens": "many"}, "max_tokens=many"),
        ({"dtype": "int3"}, "one of auto"),
    ],
)
def test_a_wrong_option_is_named(listener, options, message):
    with pytest.raises(InputError, match=message):
        hf.load(listener, **options)


def test_an_unknown_voice_lists_the_known(omni):
    with pytest.raises(InputError, match="one of chelsie, ethan"):
        hf.load(omni, voice="Bob")


def test_a_folder_that_is_no_audio_model_is_refused(listener, tmp_path):
    with pytest.raises(InputError, match="cannot be loaded"):
        hf.load(str(tmp_path))
    (tmp_path / "config.json").write_text('{"model_type": "qwen2"}')
    shutil.copy(Path(listener, "tokenizer.json"), tmp_path)
    with pytest.raises(InputError, match="does not take audio"):
        hf.load(str(tmp_path))


def test_a_real_run_in_the_models_own_python(listener, project):
    project.dataset([{"target_text": 7}] * 2)
    options = ("--model-option=max_tokens=6", "--model-option=languages=en", f"--model-python={sys.executable}")
    result = project.run(f"--model=hf:{listener}", "--data=data", *options).ok()
    assert list(result.statuses.values()) == ["scored"] * 2
    assert list(result.scores.values()) == [0, 0]


def test_a_reply_that_a_limit_ended_names_the_option(omni, tmp_path):
    question = [user(noise(tmp_path / "a.wav"))]
    model = hf.load(omni, **SHORT)
    assert model.respond(question).cut_by == "max_tokens"
    end = model.processor.tokenizer.eos_token_id
    model.generation |= {"thinker_forced_eos_token_id": end, "talker_min_new_tokens": 4}
    assert model.respond(question).cut_by == "max_speech_tokens"
    model.generation |= {
        "talker_max_new_tokens": 50,
        "talker_stopping_criteria": [lambda *_, **__: model._speech_tokens >= 4],
    }
    assert model.respond(question).cut_by is None


def test_a_written_reply_that_the_limit_ended_says_so(listener, tmp_path):
    model, question = hf.load(listener, **SHORT), [user(noise(tmp_path / "a.wav"))]
    assert model.respond(question).cut_by == "max_tokens"
    model.generation["forced_eos_token_id"] = model.processor.tokenizer.eos_token_id
    assert model.respond(question).cut_by is None


def test_the_default_limits_leave_room_for_a_benchmarks_replies(omni):
    model = hf.load(omni)
    tokens_a_second, longest_s = (50, 327) if model.model.config.model_type == "qwen2_5_omni" else (12.5, 600)
    assert model.generation["thinker_max_new_tokens"] >= 2048
    assert model.generation["talker_max_new_tokens"] // tokens_a_second == longest_s


def test_a_talker_that_never_ends_is_stopped_where_its_decoder_can_still_voice_it(tmp_path):
    folder = tiny_checkpoints.qwen2_5_omni(tmp_path / "omni")
    config = json.loads((folder / "config.json").read_text())
    config["token2wav_config"]["dit_config"]["max_position_embeddings"] = 24
    (folder / "config.json").write_text(json.dumps(config))
    model = hf.load(str(folder), max_tokens="6")
    end = model.processor.tokenizer.eos_token_id
    model.generation |= {"thinker_forced_eos_token_id": end, "talker_min_new_tokens": 13}
    reply = model.respond([user(noise(tmp_path / "a.wav"))])
    assert (reply.cut_by, len(reply.audio) > 0) == ("max_speech_tokens", True)
    with pytest.raises(InputError, match="max_speech_tokens=13: give at most 12"):
        hf.load(str(folder), max_speech_tokens="13")


@pytest.mark.parametrize(("kind", "name"), [("csm", "Csm"), ("dia", "Dia")])
def test_a_synthesiser_is_refused_before_its_weights_load(tmp_path, kind, name):
    (tmp_path / "config.json").write_text(
        json.dumps({"model_type": kind, "architectures": [f"{name}ForConditionalGeneration"]})
    )
    with pytest.raises(InputError, match="makes sound from a text"):
        hf.load(str(tmp_path))
