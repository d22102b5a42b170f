"""Converts Chinese text to simplified characters, and between numerals and digits."""

import re
from decimal import Decimal
from functools import cache
from typing import Any

from pytest_spokenbench.text.numbers import plain, ungrouped

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
"""The inside of a regular expression's character class."""

_HAS_HAN = re.compile(f"[{HAN}]")
_DIGITS = "零一二三四五六七八九"
_TO_DIGITS = str.maketrans(_DIGITS + "〇幺两", "0123456789012")
_FROM_DIGITS = str.maketrans("0123456789", _DIGITS)
_D = f"[{_DIGITS}〇幺两]"
# 千 opens the unit in 五千米 but not in 一万五千米, and 百 opens the percentage in 百分之五.
_PLACE = f"(?:[十万亿]|百(?!分[之比点])|千(?![米克瓦卡赫])|(?<=万{_D})千(?=[米克瓦卡赫]))"
_NUMERAL = re.compile(
    rf"(?P<whole>(?:{_D}|十)(?:{_D}|{_PLACE})*)(?:点(?P<part>{_D}+)(?![十刻{_DIGITS}])(?P<big>[万亿])?)?"
)
_MIXED = re.compile(rf"(?<![\d.])\d{{1,8}}(?:\.\d{{1,8}})?(?={_PLACE})|(?<=[百千万亿])\d{{1,4}}(?![\d.])", re.ASCII)
# The numerals of a cheque. Alone, several are ordinary words, as in 大陆 and 收拾.
_FINANCIAL = re.compile(
    "(?:[壹贰叁肆伍陆柒捌玖](?=[拾佰仟万亿元圆角])|拾(?=[壹贰叁肆伍陆柒捌玖万元圆]))[零壹贰叁肆伍陆柒捌玖拾佰仟万亿]*|[壹贰叁柒捌玖]"
)
_FROM_FINANCIAL = str.maketrans("壹贰叁肆伍陆柒捌玖拾佰仟", "一二三四五六七八九十百千")
_ROUGH = re.compile("[一二两三四五六七八九]{2}")
_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_NUMBER = r"\d+(?:\.\d+)?"


def has_han(text: str) -> bool:
    return not text.isascii() and _HAS_HAN.search(text) is not None


def simplified(text: str) -> str:
    """Convert traditional characters to simplified ones. Other scripts pass unchanged."""
    return re.sub(f"[{HAN}]+", lambda run: str(_converter().convert(run[0])), text) if has_han(text) else text


def chinese_digits(text: str) -> str:
    """Write numerals as digits: 一百五十 is 150, 百分之五 5%, 三分之一 1/3. A rough count like 两三个 stays."""
    text = _FINANCIAL.sub(lambda match: match[0].translate(_FROM_FINANCIAL), text)
    text = _MIXED.sub(lambda match: _to_numerals(match[0]), ungrouped(text).replace("百分之百", "100%"))
    text = _NUMERAL.sub(_to_digits, text)
    text = re.sub(rf"百分之({_NUMBER})", r"\1%", text)
    return re.sub(r"(?<!\d)(\d+)分之(\d+)", r"\2/\1", text)


def chinese_numerals(text: str) -> str:
    """Write digits as they are read aloud: 150 is 一百五十, 1.2 一点二, 5% 百分之五, 2024年 二零二四年."""
    text = re.sub(rf"(?<![\d.])({_NUMBER}) ?%", r"百分之\1", text)
    text = re.sub(r"(?<!\d)(\d+)/(\d+)", r"\2分之\1", text)
    text = re.sub(r"(?<![\d.])[12]\d{3}(?= ?年)", lambda year: year[0].translate(_FROM_DIGITS), text)
    return re.sub(_NUMBER, lambda match: _to_numerals(match[0]), text, flags=re.ASCII)


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def _to_numerals(number: str) -> str:
    import cn2an

    whole, _, part = number.partition(".")
    is_code = whole.startswith("0") or len(whole) > 16 or (len(whole) > 8 and not whole.endswith("0000"))
    spelt = whole.translate(_FROM_DIGITS) if is_code else str(cn2an.an2cn(whole))
    return f"{spelt}点{part.translate(_FROM_DIGITS)}" if part else spelt


def _to_digits(match: re.Match[str]) -> str:
    import cn2an

    whole = match["whole"]
    if not any(unit in whole for unit in _UNITS):
        if _ROUGH.fullmatch(whole):
            return match[0]
        digits = whole.translate(_TO_DIGITS)
    elif _ROUGH.search(whole):
        return match[0]
    else:
        try:
            digits = str(int(cn2an.cn2an(whole.replace("两", "二").replace("〇", "零"), "normal")))
        except (ValueError, KeyError, IndexError):
            return match[0]
    if match["part"]:
        digits += "." + match["part"].translate(_TO_DIGITS)
    return plain(Decimal(digits) * _UNITS[match["big"]]) if match["big"] else digits
