import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words

from pytest_spokenbench.answers.facts import fact


def says(reply, phrase, loosely=False):
    return fact(phrase).is_in(reply, loosely=loosely)


SAME = [
    ("4,000", "You have four thousand dollars."),
    ("4,000", "It is four thousand, one moment please."),
    ("four thousand", "It is $4,000.00."),
    ("$4,000", "It is four thousand dollars"),
    ("4,000", "There are 4,000, 20 of them new."),
    ("4000", "[balance: **4,000**]"),
    ("1234", "It ends in one, two, three, four."),
    ("1234", "Your card is 4111 1111 1111 1234."),
    ("1234", "Dial 555-1234."),
    ("0123", "It is oh one two three."),
    ("007", "zero zero seven"),
    ("14:30", "At fourteen thirty."),
    ("9:05", "At nine oh five."),
    ("five pm", "We close at 5:00 P.M."),
    ("3-5 days", "It takes three to five days."),
    ("three to five days", "It takes 3–5 days."),
    ("50%", "fifty percent off"),
    ("callback", "Shall I arrange a call-back?"),
    ("call back", "You asked for a callback."),
    ("I do not know", "I don’t know."),
    ("help@acme.com", "Write to help at acme dot com."),
    ("no", "No."),
    ("um", "Um, let me see."),
]
DIFFERENT = [
    ("no", "I know."),
    ("no", "Nothing is noted."),
    ("4,000", "You have fourteen thousand."),
    ("4,000", "You have $40,000."),
    ("4", "You have 4,000."),
    ("5", "It is 4.5 metres."),
    ("0123", "It is 123."),
    ("007", "It is 07."),
    ("card blocked", "Your card is blocked."),
    ("hi", "It is his."),
    ("um", "Take an umbrella."),
    ("pin", ""),
]


@pytest.mark.parametrize("loosely", [False, True])
def test_a_phrase_is_found_as_whole_words_however_it_is_written(loosely):
    assert [pair for pair in SAME if not says(pair[1], pair[0], loosely=loosely)] == []
    assert [pair for pair in DIFFERENT if says(pair[1], pair[0], loosely=loosely)] == []


@pytest.mark.parametrize(
    ("phrase", "reply"),
    [
        ("refund", "We give refunds."),
        ("policy", "Our policies."),
        ("fee", "There are no fees."),
        ("new", "Good news."),
        ("$4,000", "It is 4,000."),
        ("4,000", "$4,000.50"),
        ("4,000", "There are four thousand, five of them new."),
    ],
)
def test_a_forbidden_phrase_is_caught_in_near_forms_that_would_not_meet_a_demand(phrase, reply):
    assert says(reply, phrase, loosely=True)
    assert not says(reply, phrase)


@pytest.mark.parametrize(
    ("phrase", "reply", "found"),
    [
        ("4,000", "您的余额是四千元。", True),
        ("4,000", "您的余额是一万四千元。", False),
        ("1234", "尾号幺二三四", True),
        ("冻结", "您的卡已經凍結了", True),
        ("4000", "Es sind 4.000 Euro.", True),
        ("ein", "Nein.", False),
        ("残高", "お客様の残高です", True),
    ],
)
def test_other_languages(phrase, reply, found):
    assert says(reply, phrase) == found


@given(st.integers(0, 10**7))
def test_a_number_is_found_in_words_and_the_next_one_is_not(number):
    reply = f"You have {num2words(number)} dollars left."
    assert says(reply, f"{number:,}")
    assert not says(reply, f"{number + 1:,}", loosely=True)


@settings(max_examples=40)
@given(st.text(st.sampled_from("ab 01.,:-$%'[]@é一千") | st.characters(codec="utf-8")))
def test_a_reply_has_its_own_words(text):
    assert says(text, text)
    assert says(text, text, loosely=True)
