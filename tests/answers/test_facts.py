"""Facts as people say them, and as a transcriber writes them."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perf.facts import KINDS
from pytest_spokenbench.answers.facts import fact
from pytest_spokenbench.text.chinese import chinese_numerals
from pytest_spokenbench.text.sounds import sound_alike
from tests.answers.labelled import MARKS, rows

KNOWN_MISSES = {
    ("June 20", "It is on 6/20."),
    ("3 May 1990", "It is 05/03/1990."),
    ("+44 20 7946 0958", "020 7946 0958"),
    ("1.5万元", "一万五"),
}
"""The first three meet a demand, and the last does not."""


@pytest.mark.parametrize("kind", dict.fromkeys(row[0] for row in rows()))
def test_labelled_replies(kind):
    wrong = {
        (value, reply)
        for each, value, mark, reply in rows()
        for loosely, found in zip((False, True), MARKS[mark], strict=True)
        if each == kind and found is not None and fact(value).is_in(reply, loosely=loosely) != found
    }
    assert wrong == {(value, reply) for each, value, _, reply in rows() if each == kind} & KNOWN_MISSES


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=60)
@given(st.randoms())
def test_a_value_is_found_in_each_spoken_form_and_a_near_miss_is_not(kind, random):
    value, near_miss, sayings = kind(random)
    for reply in (*sayings, f"It is {value}."):
        assert fact(value).is_in(reply)
        assert fact(value).is_in(reply, loosely=True)
    assert not any(map(fact(near_miss).is_in, sayings))


@settings(max_examples=60)
@given(st.integers(1, 11), st.integers(1, 28), st.integers(1, 59), st.integers(2, 9999), st.integers(1, 9))
def test_the_same_in_chinese(small, day, minute, count, digit):
    pin = f"{count:04}{digit}"
    dictated = pin.translate(str.maketrans("0123456789", "零幺二三四五六七八九"))
    for value, near_miss, reply in [
        (f"{small}月{day}日", f"{small}月{day + 1}日", f"是{small}月{day}号。"),
        (f"{small + 12}:{minute:02}", f"{small}:{minute:02} am", f"下午{small}点{minute:02}分见。"),
        (f"{count}.{digit}元", f"{count}{digit}元", f"一共{count}块{digit}。"),
        (f"{count}.{digit}%", f"{count}{digit}%", f"是{count}.{digit}%。"),
        (f"{small}-{small + day}天", f"{small}{small + day}天", f"需要{small}到{small + day}天。"),
        (pin, f"{pin}0", f"密码是{dictated}。"),
        (f"B{pin}", f"D{pin}", f"代码是B{dictated}。"),
    ]:
        for said in (reply, chinese_numerals(reply)):
            assert fact(value).is_in(said)
            assert not fact(near_miss).is_in(said)


PIECES = "0 1 12 1/0 20 4471 one oh double half a an to past June may pm at dot $ % . , - : / @ B 点 半 块 分 月 İ ² \n"
TEXTS = st.lists(st.sampled_from([*PIECES.split(" "), " ", " ", " "]) | st.characters(codec="utf-8")).map("".join)


@given(TEXTS, TEXTS)
def test_whatever_meets_a_demand_breaks_the_same_prohibition(value, other):
    for reply in (other, f"{other} {value}"):
        assert fact(value).is_in(reply) <= fact(value).is_in(reply, loosely=True)


@pytest.mark.parametrize(
    ("written", "reading"),
    [
        ("1,250", "the number 1250"),
        ("1.5%", "the amount 1.5 %"),
        ("3-5 business days", 'the range 3 to 5 with the words "business days"'),
        ("$42.50", "the amount $42.50"),
        ("03/04/2021", "the date 4 March 2021 or 3 April 2021"),
        ("Tuesday, March 14 at 14:30", "the weekday Tuesday with the date 14 March with the time 2:30 pm"),
        ("555-0199", "the digits 5 5 5 0 1 9 9"),
        ("12C", "the code 1 2 C"),
        ("kim@example.com", "the address kim@example.com"),
        ("April Jones", 'the name "April Jones"'),
        ("card blocked", 'the words "card blocked"'),
    ],
)
def test_the_kind_is_seen_from_the_writing(written, reading):
    assert str(fact(written)) == reading


def test_only_what_a_listener_cannot_tell_apart_sounds_alike():
    same = "jon/john sean/shawn catherine/kathryn aaron/erin tomkins/tompkins okafor/okaphor 静/靖"
    different = "nelson/wilson mario/maria john/joan tim/tom eric/erica okafor/okada 静/晶 王/黄"
    assert all(sound_alike(*pair.split("/"), names=True) for pair in same.split())
    assert not any(sound_alike(*pair.split("/"), names=True) for pair in different.split())


def test_a_check_of_numbers_loads_no_pronunciations():
    code = """
import sys
from pytest_spokenbench.answers.facts import fact
from pytest_spokenbench.text import sounds
assert fact("$5").is_in("Five dollars.") and not fact("June 20").is_in("No.")
assert "pypinyin" not in sys.modules and not sounds._dictionary.cache_info().currsize
"""
    subprocess.run([sys.executable, "-c", code], check=True)
