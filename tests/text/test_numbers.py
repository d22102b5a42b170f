import cn2an
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words

from pytest_spokenbench.text.chinese import chinese_digits
from pytest_spokenbench.text.numbers import english_digits

quick = settings(max_examples=200)


@pytest.mark.parametrize(
    ("words", "digits"),
    [
        ("Twenty, thirty. Forty-one!", "20, 30. 41!"),
        ("six and seven", "6 and 7"),
        ("one hundred and two hundred", "100 and 200"),
        ("two thousand and three thousand", "2000 and 3000"),
        ("twelve hundred", "1200"),
        ("a thousand and one nights", "1001 nights"),
        ("1.5 million and half a million", "1500000 and 500000"),
        ("two and a half million", "2500000"),
        ("three point one four", "3.14"),
        ("zero point twenty-five", "0.25"),
        ("point five", "0.5"),
        ("at this point five people left", "at this point 5 people left"),
        ("twenty twenty-four, nineteen oh five", "2024, 1905"),
        ("two thirds, the twenty-third, twelve quarters", "2/3, the 23rd, 12 quarters"),
        ("one second, the second one", "1 second, the 2nd 1"),
        ("a thirty-second clip", "a 30-second clip"),
        ("someone often weighs 1,200 or 1,2", "someone often weighs 1200 or 1,2"),
    ],
)
def test_english(words, digits):
    assert english_digits(words) == digits


@pytest.mark.parametrize(
    ("numerals", "digits"),
    [
        ("一百零五", "105"),
        ("两万五", "25000"),
        ("九十千米", "90千米"),
        ("90千米", "90千米"),
        ("两千克", "2千克"),
        ("一万二千米", "12000米"),
        ("壹仟零伍拾元", "1050元"),
        ("在大陆收拾队伍", "在大陆收拾队伍"),
        ("三点一四", "3.14"),
        ("1.5万", "15000"),
        ("百分之二十", "20%"),
        ("四分之三", "3/4"),
        ("两三个", "两三个"),
        ("十一二岁", "十一二岁"),
        ("三点十五分", "3点15分"),
    ],
)
def test_chinese(numerals, digits):
    assert chinese_digits(numerals) == digits


@quick
@given(st.integers(0, 10**13))
def test_every_spelt_number_is_read_back(number):
    assert english_digits(f"It is {num2words(number)}.") == f"It is {number}."
    assert english_digits(num2words(number).replace(",", "").replace("-", " ").replace(" and", "")) == str(number)
    assert chinese_digits(f"是{cn2an.an2cn(number % 10**12)}个") == f"是{number % 10**12}个"


@quick
@given(st.integers(1, 99), st.integers(1100, 2099))
def test_ordinals_and_years_are_read_back(place, year):
    assert english_digits(num2words(place, to="ordinal")) == num2words(place, to="ordinal_num")
    assert english_digits(num2words(year, to="year")) == str(year)
