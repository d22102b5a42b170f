"""FunASR's models, through a stand-in with the calls and results of FunASR 1.4."""

import sys
from importlib.metadata import PackageNotFoundError
from types import SimpleNamespace

import numpy as np
import pytest

from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.measure import asr, emotion, funasr
from tests.support.spoken import noise, saved


@pytest.fixture
def stand_in(monkeypatch):
    seen = SimpleNamespace(options=None, results=[])

    def auto_model(**options):
        if options["model"] == "nothing":
            raise RuntimeError("model 'nothing' is not registered\nRegistered: many")
        seen.options = options
        return SimpleNamespace(generate=lambda input, **_: seen.results.pop(0))

    monkeypatch.setitem(sys.modules, "funasr", SimpleNamespace(AutoModel=auto_model))
    monkeypatch.setattr(funasr, "version", lambda _: "1.4.16")
    return seen


def test_paraformer_is_loaded_as_in_the_paper_and_never_hears_silence(stand_in, tmp_path):
    stand_in.results = [[{"key": "a", "text": "今天天气很好。"}], []]
    paraformer = asr.build("funasr:paraformer-zh")
    paraformer.load()
    clips = [np.zeros(16_000), noise(1, -20), noise(2, -20)]
    results = paraformer.measure([{"audio": saved(tmp_path / f"{n}.wav", clip)} for n, clip in enumerate(clips)])
    assert [result["text"] for result in results] == ["", "今天天气很好。", ""]
    assert paraformer.name() == "funasr:paraformer-zh+decoding/3"
    assert {
        "model": "paraformer-zh",
        "vad_model": "fsmn-vad",
        "punc_model": "ct-punc-c",
    }.items() <= stand_in.options.items()


@pytest.mark.parametrize(("name", "revision"), [("paraformer-zh", "v2.0.4"), ("iic/SenseVoiceSmall", None)])
def test_the_papers_three_models_are_pinned_and_the_cache_knows_it(stand_in, name, revision):
    (transcriber := asr.build(f"funasr:{name}")).load()
    for options in (stand_in.options, transcriber.identity()):
        revisions = [options.get(f"{part}_revision") for part in ("model", "vad_model", "punc_model")]
        assert revisions == [revision, "v2.0.4", "v2.0.4"]


@pytest.mark.parametrize(
    ("spec", "model", "hub"),
    [
        ("funasr:emotion2vec_plus_large", "emotion2vec_plus_large", None),
        ("iic/emotion2vec_plus_base", "iic/emotion2vec_plus_base", None),
        ("emotion2vec/emotion2vec_plus_large", "emotion2vec/emotion2vec_plus_large", "hf"),
    ],
)
def test_emotion2vec(stand_in, tmp_path, spec, model, hub):
    stand_in.results = [[{"labels": ["生气/angry", "开心/happy", "<unk>"], "scores": [0.25, 0.7, 0.05]}]]
    measuring_model = emotion.build(spec)
    measuring_model.load()
    (result,) = measuring_model.measure([{"audio": saved(tmp_path / "a.wav", noise(1, -20))}])
    assert result == {"emotions": {"angry": 0.25, "happy": 0.7, "unknown": 0.05}}
    assert (stand_in.options["model"], stand_in.options.get("hub")) == (model, hub)


@pytest.mark.usefixtures("stand_in")
def test_a_model_that_does_not_load_stops_the_run():
    with pytest.raises(StopRun, match=r"funasr:nothing.*not registered\)"):
        asr.build("funasr:nothing").load()


def test_without_funasr_the_error_says_how_to_install_it(monkeypatch):
    def missing(name):
        raise PackageNotFoundError(name)

    monkeypatch.setattr(funasr, "version", missing)
    with pytest.raises(InputError, match="pip install funasr"):
        asr.build("funasr:paraformer-zh").name()
