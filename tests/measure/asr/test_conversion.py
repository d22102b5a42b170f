"""Whisper checkpoints of every kind, made tiny and random where the kind is all that matters."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from pytest_spokenbench.core.errors import InputError, StopRun, Unscored
from pytest_spokenbench.measure import asr
from pytest_spokenbench.measure.asr.conversion import ctranslate2_folder
from pytest_spokenbench.measure.weights import fetch_weights
from tests.support.spoken import question, saved

pytestmark = pytest.mark.models


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPOKENBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def random_whisper(folder, **changes):
    import torch
    from transformers import WhisperConfig, WhisperForConditionalGeneration

    source = fetch_weights("openai/whisper-tiny")
    sizes = {"d_model": 16, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16, "encoder_layers": 1, "decoder_layers": 1}
    heads = {"encoder_attention_heads": 2, "decoder_attention_heads": 2}
    torch.manual_seed(0)
    WhisperForConditionalGeneration(WhisperConfig.from_pretrained(source, **sizes, **heads, **changes)).save_pretrained(
        folder
    )
    for name in ("tokenizer.json", "tokenizer_config.json", "generation_config.json"):
        shutil.copyfile(source / name, folder / name)
    return folder


def transcribe(spec, scratch, *languages):
    whisper = asr.build(str(spec))
    whisper.load()
    path = saved(scratch / "question.wav", question("AlpacaEval"))
    return whisper.measure([{"audio": path, "language": language} for language in languages])


def test_converted_once_and_again_when_damaged(tmp_path, capsys):
    source = str(random_whisper(tmp_path / "mine"))
    with ThreadPoolExecutor(2) as pool:
        (folder,) = set(pool.map(ctranslate2_folder, [source] * 2, ["int8"] * 2))
    assert capsys.readouterr().err.count("Converting") == 1
    good = (folder / "model.bin").read_bytes()
    (folder / "model.bin").write_bytes(good[:5000] + bytes(100) + good[5100:])
    assert (ctranslate2_folder(source, "int8") / "model.bin").read_bytes() == good


def test_a_ctranslate2_folder_loads_as_it_is(tmp_path, cache):
    source = random_whisper(tmp_path / "mine", num_mel_bins=128)
    expected = transcribe(source, tmp_path, "en")
    ready = shutil.copytree(ctranslate2_folder(str(source), "int8"), tmp_path / "ready")
    shutil.rmtree(cache)
    assert transcribe(ready, tmp_path, "en") == expected
    assert not cache.exists()
    (ready / "model.bin").write_bytes((ready / "model.bin").read_bytes()[:1000])
    with pytest.raises(StopRun, match="did not load as Whisper"):
        transcribe(ready, tmp_path, "en")


def test_what_is_not_a_whole_whisper_is_refused(tmp_path):
    folder = random_whisper(tmp_path / "mine")
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="Download the model again"):
        transcribe(folder, tmp_path)
    (folder / "tokenizer.json").unlink()
    with pytest.raises(InputError, match="has no tokenizer"):
        transcribe(folder, tmp_path)
    (folder / "config.json").write_text(json.dumps({"model_type": "wav2vec2"}))
    with pytest.raises(InputError, match="is a wav2vec2 model, not Whisper"):
        transcribe(folder, tmp_path)


def test_an_english_only_model_is_given_no_language_and_refuses_chinese(tmp_path):
    folder = random_whisper(tmp_path / "mine", vocab_size=51_864)
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokenizer["added_tokens"].pop()
    # CTranslate2 knows the multilingual vocabulary by its empty token.
    tokenizer["model"]["vocab"]["unused"] = tokenizer["model"]["vocab"].pop("")
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "tokenizer_config.json").unlink()
    english, detected, chinese = transcribe(folder, tmp_path, "en", None, "zh")
    assert english == detected
    assert "text" in english
    assert isinstance(chinese, Unscored)
