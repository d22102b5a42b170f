import numpy as np
import pytest

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.measure.asr.whisper import Whisper
from pytest_spokenbench.models.builtin import cascade
from pytest_spokenbench.models.contract import Message, Part
from tests.support.project import LENIENT
from tests.support.spoken import said, saved

SMALL = {"asr": "openai/whisper-base", "llm": "HuggingFaceTB/SmolLM2-135M-Instruct", "max_tokens": "12"}


@pytest.fixture(scope="module")
def model():
    import torch

    threads = torch.get_num_threads()
    yield cascade.load(**SMALL)
    torch.set_num_threads(threads)


@pytest.fixture
def spoken(tmp_path):
    return lambda text: Part("audio", path=saved(tmp_path / f"{len(list(tmp_path.iterdir()))}.wav", said(text)))


@pytest.mark.models
def test_answers_aloud_and_repeats_itself_exactly(model, spoken):
    conversation = [Message("user", [spoken("What is the capital of France?")])]
    first, second = model.respond(conversation), model.respond(conversation)
    assert "Paris" in first.text
    assert first.sample_rate == 22_050
    assert 1 < len(first.audio) / first.sample_rate < 6
    assert np.array_equal(first.audio, second.audio)
    assert (model.languages, model.text_only) == (["en"], False)


@pytest.mark.models
def test_keeps_the_dialogue_and_hears_each_part_in_place(model, spoken, monkeypatch):
    opening = Message(
        "user", [Part("text", text="A:"), spoken("Good morning to you."), Part("text", text="Who is it?")]
    )
    first = model.respond([opening])
    heard, measure = [], Whisper.measure
    monkeypatch.setattr(Whisper, "measure", lambda self, asked: heard.extend(asked) or measure(self, asked))
    answer = Message("assistant", [Part("text", text=first.text)], state=first.state)
    follow_up = Message("user", [spoken("What is the capital of France?")])
    second = model.respond([opening, answer, follow_up])
    assert [turn["content"] for turn in second.state] == [
        "A:\nGood morning to you.\nWho is it?",
        first.text,
        "What is the capital of France?",
        second.text,
    ]
    assert [request["audio"] for request in heard] == [follow_up.audio]
    assert model.respond([opening, Message("assistant", answer.parts), follow_up]).state == second.state


@pytest.mark.models
@pytest.mark.usefixtures("model")
def test_without_a_voice_it_is_the_text_baseline(spoken):
    baseline = cascade.load(SMALL["llm"], max_tokens="12", voice="none", languages="en, zh")
    reply = baseline.respond([Message("user", [spoken("What is the capital of France?")])])
    assert (baseline.text_only, baseline.languages, reply.audio) == (True, ["en", "zh"], None)
    assert "Paris" in reply.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_tokens": "many"}, "max_tokens=many"),
        ({"max_tokens": "0"}, "max_tokens=0"),
        ({"checkpoint": "a", "llm": "b"}, "Give one of them"),
        ({"voice": "john"}, "no Piper voice 'john'"),
        pytest.param({"voice": "none", "languages": "english"}, "languages=en,zh", marks=pytest.mark.models),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        cascade.load(**options)


def test_without_piper_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(cascade, "find_spec", lambda _: None)
    with pytest.raises(InputError, match="pip install piper-tts"):
        cascade.load()


@pytest.mark.parametrize(
    ("cut_off", "kept"),
    [
        ("It is red. It is also", "It is red."),
        ("It is 12. Then we add", "It is 12."),
        ('She said "Go!" and', 'She said "Go!"'),
        ("Try these.\n1. Sleep well.\n2. Eat", "Try these.\n1. Sleep well."),
        ("Yes. It costs 3.5 or 4.", "Yes."),
        ("天气很好。我们去", "天气很好。"),
        ("No sentence ends here", "No sentence ends here"),
    ],
)
def test_a_cut_off_reply_ends_on_a_sentence(cut_off, kept):
    assert cascade.whole_sentences(cut_off) == kept


@pytest.mark.models
@pytest.mark.slow
def test_holds_a_dialogue_in_a_real_run(project):
    options = [f"--model-option={name}={value}" for name, value in SMALL.items()]
    run = project.run(
        "--model=cascade",
        *options,
        "--model-option=voice=none",
        "--datasets=uro/MtBenchEval-en,uro/MLC-zh",
        "--limit=1",
        LENIENT,
    )
    run.ok()
    by_dataset = {record["dataset"]: record for record in run.records.values()}
    assert by_dataset["uro/MLC-zh"]["status"] == "skipped"
    dialogue = by_dataset["uro/MtBenchEval-en"]
    assert dialogue["status"] == "scored"
    assert len({turn["text"] for turn in dialogue["turns"]}) == len(dialogue["turns"]) > 1
