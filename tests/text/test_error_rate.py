"""The error rate compares what a listener would hear."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.text.error_rate import error_rate


@pytest.mark.parametrize(
    ("reference", "hypothesis", "language", "by_ear", "literally"),
    [
        ("孔乙己酒家", "孔以挤9家", "zh", 0, 3 / 5),
        ("他经常去银行", "她经尝去银航", "zh", 0, 3 / 6),
        ("我想买书", "我想卖书", "zh", 1 / 4, 1 / 4),
        ("他不在家", "她再家", "zh", 1 / 4, 3 / 4),
        ("科学です", "颗学です", "ja", 1 / 4, 1 / 4),
        ("call 415-555-0123 now", "call 415 555 123 now", "en", 1 / 12, 1 / 3),
        ("the code is 12345", "the code is 99999", "en", 5 / 8, 1 / 4),
        ("it costs 20000", "it costs 30000", "en", 1 / 3, 1 / 3),
    ],
)
def test_homophones_and_digit_strings(reference, hypothesis, language, by_ear, literally):
    assert error_rate(reference, hypothesis, language) == pytest.approx(by_ear)
    assert error_rate(reference, hypothesis, language, literal=True) == pytest.approx(literally)


@pytest.mark.parametrize("written", ["13628066930", "1362 8066 930", "136-2806-6930", "幺三六二八零六六九三零"])
def test_a_chinese_telephone_number_is_the_same_however_it_is_grouped(written):
    assert error_rate("一三六二八零六六九三零", written, "zh") == 0


@given(st.from_regex(r"[1-9][0-9]{4,10}[1-9]", fullmatch=True), st.sampled_from(["en", "zh"]))
def test_a_digit_string_is_compared_digit_by_digit(digits, language):
    assert error_rate(digits, " ".join(digits), language) == 0
    assert error_rate(digits, digits[:2] + digits[3:], language) == pytest.approx(1 / len(digits))
