import cn2an
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_spokenbench.text.error_rate import error_rate
from pytest_spokenbench.text.normalise import normalise, signature
from tests.support.awkward_text import awkward_text

quick = settings(max_examples=120)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("forty-eight dollars", "$48"),
        ("five dollars and fifty cents", "$5.50"),
        ("It costs five dollars.", "It costs $5.00."),
        ("two million dollars", "$2 million"),
        ("one thousand, two hundred and five people", "1,205 people"),
        ("a hundred years", "100 years"),
        ("fifty percent", "50%"),
        ("two point five per cent", "2.5%"),
        ("two and a half hours", "2.5 hours"),
        ("two and a half cups", "2½ cups"),
        ("three quarters of it", "3/4 of it"),
        ("five kilometres", "5km"),
        ("four kilohertz", "4 kHz"),
        ("sixty decibels", "60dB"),
        ("Hello [laughs] there [", "Hello there<|im_end|>"),
        ("ten millimeters", "10 mm"),
        ("sixty miles per hour", "60 mph"),
        ("minus five degrees Celsius", "-5°C"),
        ("at three thirty p.m.", "at 3:30 PM"),
        ("at 3.30pm", "at 3:30 p.m."),
        ("at eleven fifteen", "at 11:15"),
        ("at eight oh five", "at 8:05"),
        ("at seven o'clock", "at 7:00"),
        ("in nineteen eighty-four", "in 1984"),
        ("the nineteen sixties", "the 1960s"),
        ("May twenty-first", "May 21"),
        ("one, two, three", "1 2 3"),
        ("five to ten minutes", "5-10 minutes"),
        ("call five five five one two one two", "call 555-1212"),
        ("seven plus five equals twelve", "7 + 5 = 12"),
        ("I don’t know the colour.", "I do not know the color"),
        ("**OK**, the U.S. (mostly) cannot", "Okay the US mostly can't"),
    ],
)
def test_english_spellings_of_the_same_speech_agree(one, other):
    assert normalise(one, "en") == normalise(other, "en")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("今天天气很好。", "今天天氣很好"),
        ("150人", "一百五十人"),
        ("150人", "一百五人"),
        ("两百", "200"),
        ("两个人", "2个人"),
        ("1.2年", "一点二年"),
        ("2024年5月1日", "二〇二四年五月一日"),
        ("2000年", "两千年"),
        ("增长了12.5%", "增长了百分之十二点五"),
        ("100%", "百分之百"),
        ("1/3", "三分之一"),
        ("1.5万元", "一万五千元"),
        ("3万5千", "35,000"),
        ("3:30", "三点半"),
        ("下午3点30分", "下午三点三十"),
        ("8:05", "八点零五分"),
        ("7:00", "七点钟"),
        ("5km", "五千米"),
        ("3kg", "三公斤"),
        ("3000克", "三千克"),
        ("12000米", "一万二千米"),
        ("4kHz", "四千赫兹"),
        ("叁佰贰拾元", "320元"),
        ("2百06", "二百零六"),
        ("他笑著看著我", "他笑着看着我"),
        ("-5℃", "零下五摄氏度"),
        ("3-5天", "三到五天"),
        ("拨打110", "拨打幺幺零"),
        ("8+9=17", "八加九等于十七"),
        ("２、３个", "两三个"),
        ("这个 Project 的 deadline", "这个project的Deadline"),
    ],
)
def test_chinese_spellings_of_the_same_speech_agree(one, other):
    assert normalise(one, "zh") == normalise(other, "zh")


@pytest.mark.parametrize(
    ("one", "other", "language"),
    [
        ("1.2年", "12年", "zh"),
        ("两三个", "23个", "zh"),
        ("三四百人", "340人", "zh"),
        ("5%", "5", "zh"),
        ("五千米", "五米", "zh"),
        ("1.2 years", "12 years", "en"),
        ("-5", "5", "en"),
        ("$48", "48%", "en"),
        ("fifteen", "fifty", "en"),
        ("10 mm", "10 cm", "en"),
    ],
)
def test_different_speech_stays_different(one, other, language):
    assert normalise(one, language) != normalise(other, language)


def test_signatures_name_the_rules():
    assert [signature(code) for code in ("en", "zh-CN", "de", None)] == ["en/3", "zh/3", "basic/3", "auto/3"]


@pytest.mark.parametrize(
    ("reference", "hypothesis", "language", "per_reference", "per_hypothesis"),
    [
        ("今天天气很好。", "今天天氣很好", "zh", 0, 0),
        ("今天天气很好。", "今天天气很差", "zh", 1 / 6, 1 / 6),
        ("今天天气很好。", "今天天气很差", None, 1 / 6, 1 / 6),
        ("the cat sat", "Sure! The cat sat.", "en", 1 / 3, 1 / 4),
        ("这个deadline很急", "这个headline很急", "zh", 1 / 5, 1 / 5),
        ("I love 北京", "I love 南京", "en", 1 / 4, 1 / 4),
        ("Schöne Grüße!", "schöne Füße", "de", 1 / 2, 1 / 2),
        ("Send the P D F.", "Send the PDF.", "en", 0, 0),
        ("your well-being matters today", "your wellbeing matters tonight", "en", 1 / 5, 1 / 4),
        ("Send the P D F.", "Send the PDA.", "en", 3 / 5, 1),
        ("hello", "", "en", 1, 1),
        ("...", "", "en", 0, 1),
        ("...", "hello there", "en", 1, 1),
        ("……", "你好", "zh", 1, 1),
    ],
)
def test_error_rates(reference, hypothesis, language, per_reference, per_hypothesis):
    assert error_rate(reference, hypothesis, language) == pytest.approx(per_reference)
    assert error_rate(reference, hypothesis, language, per="hypothesis") == pytest.approx(per_hypothesis)


@quick
@given(awkward_text, st.sampled_from(["en", "zh", "fr", None]))
def test_any_text_equals_itself_whatever_its_padding(text, language):
    assert error_rate(text, f"  {text} \n", language) == 0
    assert normalise(text, language) == " ".join(normalise(text, language).split())


@quick
@given(st.integers(0, 10**8), st.integers(0, 10**8))
def test_chinese_numbers_agree_exactly_when_they_are_equal(one, other):
    assert normalise(f"有{one}人", "zh") == normalise(f"有{cn2an.an2cn(one)}人", "zh")
    assert (normalise(f"有{one}人", "zh") == normalise(f"有{other}人", "zh")) == (one == other)


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("text", ["9" * 5000, "九" * 5000, "1." + "3" * 5000, "one thousand " * 500])
def test_a_model_stuck_on_a_number_is_still_scored(text, language):
    assert error_rate("hello", text, language) >= 1
