"""Real Whisper on real speech."""

import numpy as np
import pytest

from pytest_spokenbench.core.errors import StopRun, Unscored
from pytest_spokenbench.measure import asr, hardware
from pytest_spokenbench.measure.asr import ctranslate2
from pytest_spokenbench.measure.asr.conversion import ctranslate2_folder
from pytest_spokenbench.measure.asr.failures import Attempt, Segment
from pytest_spokenbench.measure.audio_model import RATE
from pytest_spokenbench.text.error_rate import error_rate
from tests.support.spoken import noise, question, said, saved

pytestmark = pytest.mark.models

TRAIN = "Please repeat after me: The morning train was late, so we walked to the office."


@pytest.fixture(scope="module")
def whisper():
    measuring_model = asr.build("openai/whisper-base")
    measuring_model.load()
    return measuring_model


@pytest.fixture
def hear(whisper, tmp_path):
    def transcribe(*clips, language="en"):
        paths = [saved(tmp_path / f"{number}.wav", clip) for number, clip in enumerate(clips)]
        return [result["text"] for result in whisper.measure([{"audio": p, "language": language} for p in paths])]

    return transcribe


@pytest.fixture
def detect(whisper):
    """The text and the detected language of a clip that is expected to be in `language`."""

    def transcribe(clip, language):
        (result,) = whisper.measure_clips([clip], [{"language": language}])
        return result["text"], result.get("language")

    return transcribe


@pytest.mark.slow
def test_the_end_of_a_long_reply_is_heard_alone_and_in_a_batch(hear):
    opening = [question(dataset, number) for dataset in ("StoralEval", "Summary") for number in (1, 2, 3, 4)]
    long = np.concatenate(
        [np.concatenate(opening)[: 40 * RATE], said("My favourite fruit is the pineapple."), opening[0]]
    )
    assert len(long) >= 45 * RATE
    (alone,) = hear(long)
    assert alone.lower().count("pineapple") == 1
    assert hear(said("Good morning to you."), long) == ["Good morning to you.", alone]


def test_a_transcript_does_not_depend_on_its_batch(hear):
    clips = [question("GaokaoEval"), question("MLC"), question("Gsm8kEval"), question("AlpacaEval")]
    assert hear(*clips) == [hear(clip)[0] for clip in clips]


def test_clips_that_come_alone_get_all_the_cores_and_the_same_numbers(whisper, monkeypatch):
    monkeypatch.setattr(hardware, "cores", lambda: 8)
    backend = ctranslate2.CTranslate2Whisper(ctranslate2_folder(whisper.spec, "int8"))
    chunk, models, attempts = whisper._chunk(said("Good morning to you."), "en"), [], []
    for clips in (1, 1, 5):
        backend.expect(clips)
        models.append(backend._model)
        attempts += backend.transcribe([chunk])
    assert [each is models[0] for each in models] == [True, False, True]
    assert np.array_equal(attempts[0].states, attempts[1].states)
    assert attempts[0].log_probability == attempts[1].log_probability


def test_sound_without_speech_has_no_words(hear):
    tone = 0.3 * np.sin(2 * np.pi * 440 * np.arange(3 * RATE) / RATE)
    clips = [np.zeros(3 * RATE), noise(3, -60), np.zeros(0), noise(0.001, -10), noise(3, -25), tone]
    assert hear(*clips) == [""] * len(clips)
    assert hear(*clips[:3], language=None) == [""] * 3


def test_short_and_quiet_replies_survive(hear):
    padded = np.concatenate([np.zeros(20 * RATE), said("Thank you."), np.zeros(20 * RATE)])
    texts = hear(said("Thank you."), padded, said("Yes."), said("Thank you.") / 50)
    assert [text.lower().strip(".!") for text in texts] == ["thank you", "thank you", "yes", "thank you"]


def test_brief_noises_have_no_words(hear):
    times = np.arange(RATE // 2) / RATE
    beep, buzz = 0.3 * np.sin(2 * np.pi * 880 * times), 0.2 * np.sign(np.sin(2 * np.pi * 120 * times))
    assert hear(noise(0.4, -20), noise(0.5, -20) * np.hanning(RATE // 2), beep, buzz) == [""] * 4


def test_one_word_is_heard_in_one_brief_encoder_pass(whisper, hear, monkeypatch):
    hear(said("No."))
    real, lengths_s = whisper.backend._encoder, []
    monkeypatch.setattr(whisper.backend, "_encoder", lambda clips, s: lengths_s.append(s) or real(clips, s))
    (result,) = whisper.measure_clips([said("Seven.")], [{"language": "en", "written": "Eleven."}])
    assert error_rate("seven", result["text"], "en") == 0
    assert lengths_s == [3]


def test_peoples_digits_are_never_silent(whisper, reference_data):
    paths = sorted((reference_data / "read-speech/digits").glob("[68]_*_0.flac"))
    assert len(paths) == 12
    assert all(result["text"] for result in whisper.measure([{"audio": str(p), "language": "en"} for p in paths]))


def test_the_second_hearing_takes_only_the_words_that_were_said(whisper):
    def heard(clip, written):
        return whisper.measure_clips([clip], [{"language": "en", "written": written}])[0]["text"]

    clip, right = said("Your parcel goes to Katowice on Monday."), "Your parcel goes to Katowice on Monday."
    assert "Katowice" not in heard(clip, "")
    (result,) = whisper.measure_clips([clip], [{"language": "en", "written": right}])
    assert (result["text"], result["first_hearing"]) == (right, heard(clip, ""))
    assert heard(clip, "Your big parcel goes to Katowice on Sunday.") == right


def test_a_model_that_repeats_itself_does_not_pass_for_saying_it_once(hear):
    (text,) = hear(np.tile(said("I do not know the answer."), 6))
    assert 3 <= text.lower().count("the answer") <= 6


def test_chinese_comes_out_simplified(hear):
    (text,) = hear(question("Claude-zh"), language="zh")
    assert error_rate("怎样才能养成每天读书的习惯", text, "zh") < 0.1
    assert not set("樣養讀書習慣") & set(text)


def test_with_no_language_each_part_keeps_its_own(hear):
    (text,) = hear(np.concatenate([question("Repeat-zh"), question("Repeat"), question("Claude-zh")]), language=None)
    assert "天气很好" in text
    assert "we walked to the office" in text
    assert "读书" in text


def test_speech_in_another_language_is_not_translated(detect):
    assert detect(question("Repeat"), "zh") == detect(question("Repeat"), "en")
    text, language = detect(question("Claude-zh"), "en")
    assert language == "zh"
    assert error_rate("怎样才能养成每天读书的习惯", text, "zh") < 0.1


def test_one_word_keeps_the_expected_language(detect):
    text, language = detect(said("Paris."), "zh")
    assert text
    assert language is None


def test_a_reply_in_two_languages_keeps_both_and_has_no_one_language(detect):
    text, language = detect(np.concatenate([question("Repeat-zh"), question("Repeat")]), "en")
    assert "天气很好" in text
    assert "we walked to the office" in text
    assert language is None


def test_the_expected_language_costs_one_encoder_pass(whisper, detect, monkeypatch):
    real, encoded = whisper.backend._encode, []
    monkeypatch.setattr(whisper.backend, "_encode", lambda batch: encoded.extend(batch) or real(batch))
    assert detect(question("Repeat"), "en")[1] == "en"
    assert len(encoded) == 1


def test_a_reply_stuck_on_one_syllable_is_decoded_a_few_times_and_briefly(whisper, hear, monkeypatch):
    real, tokens = whisper.backend._generate, []

    def generate(*args):
        results = real(*args)
        tokens.extend(len(result.sequences_ids[0]) for result in results)
        return results

    monkeypatch.setattr(whisper.backend, "_generate", generate)
    seconds = 8
    (text,) = hear(np.tile(said("ba " * 30), 4)[: seconds * RATE])
    assert len(text) > 40
    assert len(tokens) <= 4
    assert sum(tokens) < 6 * 4 * seconds  # Ordinary speech has 4 tokens a second.


def test_speech_with_many_tokens_is_decoded_to_its_end(hear, monkeypatch):
    monkeypatch.setattr(ctranslate2, "_ORDINARY_ENGLISH_TOKENS_PER_S", 0)
    assert error_rate(TRAIN, *hear(question("Repeat")), "en") == 0


def test_any_rate_and_channel_count(whisper, tmp_path):
    path = saved(tmp_path / "stereo.wav", question("Repeat"), rate=44_100, channels=2)
    (result,) = whisper.measure([{"audio": path, "language": "en"}])
    assert error_rate(TRAIN, result["text"], "en") == 0


def test_a_bad_request_costs_only_itself(whisper, tmp_path):
    good = saved(tmp_path / "good.wav", said("Good morning to you."))
    (tmp_path / "bad.wav").write_text("not audio")
    asked = [(tmp_path / "bad.wav", "en"), (tmp_path / "gone.wav", "en"), (good, "klingon"), (good, "en")]
    *refused, heard = whisper.measure([{"audio": str(path), "language": language} for path, language in asked])
    for error, named in zip(refused, ("bad.wav", "gone.wav", "klingon"), strict=True):
        assert isinstance(error, Unscored)
        assert named in str(error)
    assert heard["text"] == "Good morning to you."


@pytest.mark.parametrize(("failing_above_s", "windows"), [(None, [10, 30]), (7, [10, 30, 30, 30])])
def test_dropped_words_are_transcribed_again(whisper, hear, monkeypatch, failing_above_s, windows):
    real, seen = whisper.backend.transcribe, []
    stopped_early = Attempt([Segment(0, 1.5, " Please repeat after me.", 5)], False, -0.1, 0.0)

    def transcribe(chunks, detect=False):
        if not chunks:
            return []
        seen.extend(chunk.window_s for chunk in chunks)
        if chunks[0].window_s < 30 or chunks[0].duration_s > (failing_above_s or 30):
            return [stopped_early]
        return real(chunks)

    monkeypatch.setattr(whisper.backend, "transcribe", transcribe)
    (text,) = hear(
        np.concatenate([question("Repeat"), said("Good morning to you."), said("Thank you.")])[: int(7.9 * RATE)]
    )
    assert "walked to the office" in text
    assert seen == windows


def test_a_worse_second_attempt_does_not_replace_the_first(whisper, hear, monkeypatch):
    attempts = {
        10: Attempt([Segment(0, 5, " Thank you.", 12)], False, -0.9, 0.0),
        30: Attempt([Segment(0, 30, " Thank" * 400, 400)], True, -0.1, 0.0),
    }
    monkeypatch.setattr(
        whisper.backend, "transcribe", lambda chunks, detect=False: [attempts.pop(c.window_s) for c in chunks]
    )
    assert hear(question("Repeat")) == ["Thank you."]
    assert not attempts


@pytest.mark.parametrize("fits", [1, 0])
def test_the_batch_is_halved_when_memory_runs_out(whisper, hear, monkeypatch, fits):
    real = whisper.backend._encode

    def encoded(batch):
        if len(batch) > fits:
            raise RuntimeError("CUDA failed with error out of memory")
        return real(batch)

    monkeypatch.setattr(whisper.backend, "_encode", encoded)
    monkeypatch.setattr(whisper.backend, "workers", 1)
    monkeypatch.setattr(whisper.backend, "batch_size", 8)
    clips = [said("Good morning to you."), question("AlpacaEval")]
    if fits:
        assert hear(*clips) == ["Good morning to you.", "How do I make a good cup of tea?"]
    else:
        with pytest.raises(StopRun, match="no memory left"):
            hear(*clips)
    assert whisper.backend.batch_size == 1


def test_replies_of_real_models(whisper, reference_data):
    asked = [("freeze-omni", "en"), ("glm4voice-1", "zh")]
    english, chinese = whisper.measure(
        [{"audio": str(reference_data / "real-speech" / f"{name}.wav"), "language": code} for name, code in asked]
    )
    swapped = [
        {"audio": str(reference_data / "real-speech" / f"{name}.wav"), "language": code}
        for name, code in [("freeze-omni", "zh"), ("zh-2", "en")]
    ]
    assert [result["language"] for result in whisper.measure(swapped)] == ["en", "zh"]
    assert english["text"] == "The capital of France is Paris."
    assert chinese["text"].startswith("世界上最高的山峰")
    assert chinese["text"].rstrip("。").endswith("挑战性的任务")
