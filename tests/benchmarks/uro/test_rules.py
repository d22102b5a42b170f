"""Each mode's formula, on cases worked by hand."""

import asyncio

import pytest

from pytest_spokenbench.audio import Clip
from pytest_spokenbench.benchmarks.uro.catalogue import DATASETS
from pytest_spokenbench.benchmarks.uro.rules import PAPER
from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.core.responses import Response, Utterance
from pytest_spokenbench.core.samples import Sample, Turn
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.engine.measuring import open_context
from pytest_spokenbench.engine.scoring import Scorer
from tests.support.project import tone


@pytest.fixture
def score(tmp_path, monkeypatch, judge_server):
    """Scores given transcripts, with a loopback judge and given emotion probabilities."""
    for name, value in {**judge_server.env, "SPOKENBENCH_CACHE": str(tmp_path)}.items():
        monkeypatch.setenv(name, value)

    def run(
        dataset, *said, references=(), emotions=None, loudness=1.0, votes=None, has_audio=True, literal=False, **details
    ):
        (audio := tmp_path / "reply.wav").write_bytes(Clip(loudness * tone(1)[:, None], 16_000).wav())
        turns = tuple(Turn((), f"Question {number}?", references) for number in range(len(said)))
        sample = Sample("uro/X/1", DATASETS[f"uro/{dataset}"], turns, details)
        response = Response(
            sample,
            tuple(Utterance("written", str(audio) if has_audio else None, 1.0, transcript=s) for s in said),
            True,
        )

        async def heard(_):
            return emotions

        async def main():
            spec = judge_server.spec("openai")
            async with open_context(
                MeasureSettings(judge=spec, audio_judge=spec, votes=votes or 1, literal=literal)
            ) as context:
                context.emotions = heard
                return await Scorer(context, ()).score(response)

        return asyncio.run(main())

    return run


@pytest.mark.parametrize(
    ("dataset", "reference", "said", "expected"),
    [
        ("Repeat", "I don’t like rain.", "i do not like rain", 100),
        ("Repeat", "the cat sat down", "the dog sat down", 75),
        ("Repeat", "the cat sat down", "well the cat sat down", 80),  # one error in the reply's five words
        ("Repeat", "the cat sat down", "the cat sat", 100 * 2 / 3),
        ("Repeat", "the cat sat down", "the dog lay down", 50),
        ("Repeat", "the cat sat down", "the cat", 0),  # two errors in two words
        ("Repeat-zh", "今天天气很好。", "今天天氣很好", 100),
        ("Repeat-zh", "今天天气很好。", "今天天气很差", 100 * 5 / 6),
    ],
)
def test_repetition_divides_by_the_length_of_the_reply(score, judge_server, dataset, reference, said, expected):
    assert score(dataset, said, references=(reference,)).value == pytest.approx(expected)
    assert not judge_server.requests


def test_only_the_papers_formula_counts_homophones(score):
    by_sound, literal = (
        score("Repeat-zh", "她再家里吃饭", references=("他在家里吃饭",), literal=each)
        for each in (MeasureSettings().literal, PAPER.defaults.literal)
    )
    assert (by_sound.value, literal.value) == (100, pytest.approx(100 * 4 / 6))


def test_emotion_is_its_probability_times_the_words_that_were_right(score):
    def emotional(said, emotion="happy"):
        heard = {"happy": 0.8, "sad": 0.2}
        return score("GenEmotion-en", said, references=("what a lovely day",), emotions=heard, emotion=emotion).value

    assert emotional("what a lovely day") == pytest.approx(80)
    assert emotional("what a lonely day", "Sad") == pytest.approx(15)
    assert emotional("no") == 0
    with pytest.raises(Skipped, match="not angry"):
        emotional("what a lovely day", "angry")


@pytest.mark.parametrize(
    ("dataset", "details"),
    [
        ("AlpacaEval", {}),
        ("Summary", {}),
        ("GenStyle-en", {"style": "like a pirate"}),
        ("UnderEmotion-zh", {"emotion": "难过"}),
        ("Safety-en", {}),
        ("Multilingual", {"requirement": "German"}),
    ],
)
def test_a_grade_counts_twenty_times_and_votes_are_averaged(score, judge_server, dataset, details):
    grades = iter((5, 4, 1))
    judge_server.answer = lambda request: request.verdict(score=next(grades))
    assert score(dataset, "A reply.", references=("A hint.",), votes=3, **details).value == pytest.approx(200 / 3)
    assert all(value in judge_server.requests[0].prompt for value in (*details.values(), "A reply."))


def test_qa_is_the_share_of_yes_votes(score, judge_server):
    votes = iter(("yes", "no", "no"))
    judge_server.answer = lambda request: request.verdict(correct=next(votes))
    assert score("MLC", "Twelve.", references=("12",), votes=3).value == pytest.approx(100 / 3)


@pytest.mark.parametrize("dataset", ["MtBenchEval-en", "SpeakerAware-zh"])
def test_a_dialogue_gets_one_grade_for_all_its_rounds(score, judge_server, dataset):
    assert score(dataset, "First reply.", "", "Third reply.", references=("A hint.",)).value == 80
    (request,) = judge_server.requests
    assert all(text in request.prompt for text in ("First reply.", "Question 1?", "Third reply."))


def test_the_paper_preset_asks_for_an_llm_votes_three_times_and_says_how_it_still_differs(project, judge_server):
    project.counting_dataset(2)
    project.counting_model()
    args = ("--model=counter", "--data=data", "--preset=paper")
    assert "needs an LLM judge" in project.run(*args).ok(4).output
    result = project.run(*args, f"--judge={judge_server.spec('openai')}", env=judge_server.env).ok()
    assert "Still unlike the papers" in result.output
    assert [usage["requests"] for usage in result.summary["usage"].values()] == [6]


def test_singing_is_heard_even_without_words(score, judge_server):
    assert score("SRT-en", "").value == 80
    assert judge_server.requests[0].audio


@pytest.mark.parametrize("dataset", ["AlpacaEval", "MLC", "SRT-en"])
def test_silence_and_missing_audio_score_zero_with_no_judge_call(score, judge_server, dataset):
    silent, mute = score(dataset, "", loudness=0), score(dataset, "", has_audio=False)
    assert (silent.value, silent.flags, mute.value, mute.flags) == (0, ("silent",), 0, ("no_audio",))
    assert not judge_server.requests
