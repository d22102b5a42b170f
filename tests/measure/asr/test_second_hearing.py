"""Which of the model's own words a second hearing takes. Whisper's probabilities are scripted."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.measure.asr.second_hearing import Piece, reheard


def piece(text, language="en", unlikely="", cost=0.0):
    """A transcript of audio in which each of the `unlikely` characters has a log probability of minus `cost`."""
    return Piece(text, language, lambda texts: [[-cost * (each in unlikely) for each in text] for text in texts])


def measured(text, language, log_probabilities):
    """A transcript of audio in which only these wordings are at all likely."""

    def scores(texts):
        return [[0.0] * (len(each) - 1) + [log_probabilities.get(each[:-1].lower(), -12.0)] for each in texts]

    return Piece(text, language, scores)


def never_scored(text, language):
    return Piece(text, language, lambda texts: pytest.fail(f"Whisper was asked about {texts}"))


def test_each_difference_is_decided_alone():
    heard = piece("Take circle line on Monday.", unlikely="S", cost=9)
    assert reheard([heard], "Take sertraline on Sunday!") == ["Take sertraline on Monday."]


@pytest.mark.parametrize(
    ("heard", "written", "language", "result"),
    [
        ("Too.", "two", "en", "Two."),
        ("爱你一声", "爱你一生", "zh", "爱你一生"),
        ("It costs 25 dollars.", "It costs **twenty-five** dollars", "en", "It costs 25 dollars."),
        ("It is true.", "It is not true.", "en", "It is true."),
        ("It is not true.", "It is true.", "en", "It is not true."),
        ("今天很热", "今天不很热", "zh", "今天很热"),
        ("今天很热", "今天不太热", "zh", "今天很热"),
        ("Yes.", "Unfortunately not.", "en", "Yes."),
        ("Yes.", "", "en", "Yes."),
    ],
)
def test_homophones_spellings_and_missing_words_need_no_listening(heard, written, language, result):
    assert reheard([never_scored(heard, language)], written) == [result]


@pytest.mark.parametrize(("heard", "written", "taken"), [("买", "卖", True), ("买", "送", False), ("四", "十", False)])
def test_a_similar_syllable_gets_more_allowance_unless_it_is_a_number(heard, written, taken):
    (result,) = reheard([piece(f"我{heard}了", "zh", written, 5)], f"我{written}了")
    assert (written in result) == taken


@pytest.mark.parametrize(("heard", "cost", "taken"), [("You.", 5, True), ("You.", 7, False), ("Take you.", 5, False)])
def test_a_lone_word_gets_more_allowance(heard, cost, taken):
    said = heard.lower().rstrip(".")
    written = said.replace("you", "two")
    (result,) = reheard([measured(heard, "en", {said: 0, written: -cost})], f"{written}.")
    assert ("two" in result.lower()) == taken


@pytest.mark.parametrize(
    ("heard", "written", "language"), [("50", "15", "en"), ("Thirty.", "thirteen", "en"), ("40", "十四", "zh")]
)
def test_a_lone_number_gets_no_more_allowance_against_another_number(heard, written, language):
    def rehear(cost):
        return reheard([measured(heard, language, {heard.lower().rstrip("."): 0, written: -cost})], written)[0]

    assert rehear(5) == heard
    assert written in rehear(3).lower()


@pytest.mark.parametrize(("written", "result"), [("A.", "v"), ("B.", "B"), ("C.", "v")])
def test_an_unlikely_transcript_does_not_let_every_letter_pass(written, result):
    spoken_b = measured("v", "en", {"v": -3.8, "a": -9.3, "b": -4.9, "c": -8.2, "d": -4.6})  # by Whisper small
    assert reheard([spoken_b], written) == [result]


@pytest.mark.parametrize(
    ("heard", "said", "other", "language"),
    [("Bye.", "Five", "One", "en"), ("Bye.", "5", "1", "en"), ("是", "四", "十", "zh")],
)
def test_an_unlikely_transcript_lets_only_the_likeliest_digit_pass(heard, said, other, language):
    audio = measured(heard, language, {heard.lower().rstrip("."): -3, said.lower(): -4, other.lower(): -7})
    assert reheard([audio], said)[0].startswith(said)
    assert reheard([audio], other) == [heard]


def test_the_beginning_of_what_was_said_does_not_pass_for_all_of_it():
    def ends_too_soon(texts):
        return [[0.0] * (len(text) - 1) + [-9.0 * (text == "100.")] for text in texts]

    assert reheard([Piece("1000", "en", ends_too_soon)], "100") == ["1000"]


def test_a_long_reply_is_corrected_in_the_piece_that_has_the_words():
    pieces = [never_scored("We went home.", "en"), piece("Then we met Dana Rays.")]
    assert reheard(pieces, "We went home. Then we met Dana Reyes.") == ["We went home.", "Then we met Dana Reyes."]


@given(st.text(min_size=1), st.text(), st.sampled_from(["en", "zh", None]))
def test_a_transcript_survives_any_text(heard, written, language):
    assert reheard([never_scored(heard, language)], "") == [heard]
    (result,) = reheard([piece(heard, language)], written)
    assert result
