import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_spokenbench.answers.facts import fact
from pytest_spokenbench.caller.speech import dictated, spelled, spoken


@pytest.mark.parametrize(
    ("text", "speech"),
    [
        ("Please move booking M638 to Monday.", "Please move booking M, 6 3 8 to Monday."),
        ("It is KA7-AB3.", "It is K, A, 7, A, B, 3."),
        ("Call 555-867-5309.", "Call 5 5 5, 8 6 7, 5 3 0 9."),
        ("Call +44 20 7946 0958.", "Call plus, 4 4, 2 0, 7 9 4 6, 0 9 5 8."),
        ("Order 48213, please.", "Order 4 8 2, 1 3, please."),
        ("I was born on 3 May 1990.", "I was born on May 3rd, 19 90."),
        ("It was 1905-11-22.", "It was November 22nd, 19 oh 5."),
        ("It was 03/04/1990.", "It was 3 slash 4 slash 19 90."),
        ("At 14:05, 9:30 am or 7:00.", "At 2 oh 5 PM, 9 30 AM or 7 o'clock."),
        ("Pay $42.50, $1 or £1,250.", "Pay 42 dollars and 50 cents, 1 dollar or 1,250 pounds."),
        ("It is j_smith42@mail.org.", "It is J, underscore smith 4 2, at mail dot org."),
        ("Dr. Lee, 12 Oak St", "Doctor Lee, 12 Oak Street"),
        ("A table for 4 on the 21st, 500mg, $12000.", "A table for 4 on the 21st, 500 milligrams, 12000 dollars."),
    ],
)
def test_values_are_written_as_people_say_them(text, speech):
    assert spoken(text) == speech


def test_a_short_number_is_dictated_only_if_it_is_a_code():
    assert spoken("My PIN is 1990, since 1991.", ["1990"]) == "My pin is 1 9 9 0, since 1991."


def test_spelling():
    assert spelled("B915") == "B, 9, 1, 5"
    assert spoken(spelled("A2", with_examples=True)) == "eigh as in alpha, 2"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.from_regex(r"[A-Z]{1,3}-?[0-9]{2,9}[A-Z]?", fullmatch=True))
def test_a_dictated_code_keeps_its_characters_and_is_read_as_itself(code):
    assert re.sub(r"\W", "", dictated(code)) == code.replace("-", "")
    assert fact(code).is_in(spoken(f"My code is {code}."))
