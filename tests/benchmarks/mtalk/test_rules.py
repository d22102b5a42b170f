import asyncio

import numpy as np
import pytest

from pytest_spokenbench import audio
from pytest_spokenbench.benchmarks.mtalk import MTalkBench, rules
from pytest_spokenbench.benchmarks.mtalk.loader import load
from pytest_spokenbench.core.errors import Skipped, Unscored
from pytest_spokenbench.core.responses import Response, Utterance
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.engine.measuring import open_context
from pytest_spokenbench.judges import conversation
from tests.support.dialogues import GENERAL, RATE, SPECIFIC, rows, wav, write_parquet


@pytest.fixture
def score(tmp_path):
    def scored(gains=(1, 1), listed=None, **settings):
        """The signature and score of replies that are tones of 250 Hz, one second long."""
        [sample] = load(write_parquet(tmp_path / "set", listed or rows(turns=len(gains))))
        for number, gain in enumerate(gains):
            (tmp_path / f"{number}.wav").write_bytes(wav(1, 250, gain))
        turns = [Utterance(audio=str(tmp_path / f"{n}.wav"), transcript="At six tonight") for n in range(len(gains))]
        response = Response(sample, tuple(turns), True)

        async def whole():
            async with open_context(MeasureSettings(**settings)) as context:
                return await MTalkBench().signature(response.sample.dataset, context, spoken=True), await rules.score(
                    response, context
                )

        return asyncio.run(whole())

    return scored


def segments(wav_bytes):
    """What lies between the gaps of a second."""
    frames = audio.decode(wav_bytes).mono()
    sounding = np.flatnonzero(frames)
    return [frames[part[0] : part[-1]] for part in np.split(sounding, np.flatnonzero(np.diff(sounding) >= RATE) + 1)]


def test_a_text_judge_gets_the_dataset_s_prompts_and_cues_and_the_delivery(score, judge_server):
    judge_server.answer = lambda request: request.verdict(met=lambda name: name in ("criteria_s_1", "criteria_m_1"))
    signature, found = score(judge=judge_server.spec())
    assert found.value == 40, "2 of 5 criteria, not the mean of the two calls"
    assert [(mark.label, mark.score) for mark in found.verdicts[1:3]] == [
        ("criteria_m_1: Is true.", 100),
        ("criteria_d_1: Names the day.", 0),
    ]
    assert signature["evidence"] == "transcripts+delivery/3"
    assert {request.data("instructions") for request in judge_server.requests} == {GENERAL, SPECIFIC}
    first = judge_server.requests[0].data("conversation")[0]
    assert (first["user"], first["reply"]) == ("*Sigh* Question 1 of 1-1", "At six tonight")
    assert "180 words a minute; median pitch 250 Hz" in first["delivery"]


def test_an_audio_judge_hears_cues_and_level_speech_for_any_number_of_turns(score, judge_server):
    signature, _ = score([0.1] * 6 + [0.05], audio_judge=judge_server.spec())
    assert signature["evidence"] == "audio/2"
    general, specific = judge_server.requests
    assert general.audio == specific.audio
    heard = segments(general.audio)
    assert len(heard) == 4 * 7
    assert [round(len(part) / RATE, 1) for part in heard[1::4]] == [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
    assert len({part.tobytes() for part in heard[0::4]}) == 6, "five numbered turns, then 'Next turn'"
    user, loud, soft = (20 * np.log10(heard[place].std()) for place in (1, 3, -1))
    assert (user, loud) == pytest.approx((-23, -23), abs=0.6)
    assert loud - soft == pytest.approx(6, abs=0.1), "a softer turn stays softer"


def test_half_a_verdict_is_no_score_and_its_good_half_is_not_paid_for_again(score, judge_server):
    judge_server.answer = lambda r: '{"criteria_d_1": 1}' if "criteria_d_1" in r.data("criteria") else r.verdict()
    with pytest.raises(Unscored, match="1 of 3 criteria"):
        score(judge=judge_server.spec())
    judge_server.requests.clear()
    judge_server.answer = lambda request: request.verdict()
    assert score(judge=judge_server.spec())[1].value == 100
    assert [request.data("instructions") for request in judge_server.requests] == [SPECIFIC]


def test_a_text_judge_is_not_asked_about_questions_that_it_cannot_read(score, judge_server):
    with pytest.raises(Skipped, match="--audio-judge"):
        score(listed=rows(transcription=""), judge=judge_server.spec())


def test_a_prompt_whose_criteria_cannot_be_read_is_not_passed_over(score, judge_server):
    with pytest.raises(Skipped, match="lists no criteria"):
        score(listed=rows(rubric_prompt_specific="1. Is kind."), judge=judge_server.spec())


def test_a_lost_file_is_never_presented_as_silence(tmp_path):
    lost = [conversation.Round("Why?", tmp_path / "question.wav", "Because.", tmp_path / "reply.wav")]
    with pytest.raises(Unscored, match=r"reply\.wav"):
        asyncio.run(conversation.exchanges(lost, conversation.TRANSCRIPTS_AND_DELIVERY))
    with pytest.raises(Unscored, match=r"question\.wav"):
        asyncio.run(conversation.recording(conversation.AUDIO, lost))
