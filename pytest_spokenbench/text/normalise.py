"""Normalises text, so that different ways of writing the same speech compare equal.

A change that alters any result must raise `_VERSION`, because scores made before and after it do not compare.
"""

import re
import unicodedata
from functools import cache
from typing import Any

from pytest_spokenbench.text.chinese import HAN, chinese_digits, chinese_numerals, has_han, simplified
from pytest_spokenbench.text.markup import without_markup
from pytest_spokenbench.text.numbers import english_digits, ungrouped

_VERSION = 3

# As written after a number, as said in English, and as said in Chinese.
_UNITS = (
    ("km/h|kph|kmh", "kilometer per hour", "公里每小时"),
    ("mph", "mile per hour", "英里每小时"),
    ("km", "kilometer", "公里"),
    ("cm", "centimeter", "厘米"),
    ("mm", "millimeter", "毫米"),
    ("m", "meter", "米"),
    ("kg|kilos?", "kilogram", "公斤"),
    ("mg", "milligram", "毫克"),
    ("g", "gram", "克"),
    ("ml", "milliliter", "毫升"),
    ("l", "liter", "升"),
    ("lbs?", "pound", "磅"),
    ("oz", "ounce", "盎司"),
    ("ft|feet", "foot", "英尺"),
    ("hrs?", "hour", "小时"),
    ("mins?", "minute", "分钟"),
    ("secs?", "second", "秒"),
    ("ms", "millisecond", "毫秒"),
    ("tb", "terabyte", "tb"),
    ("gb", "gigabyte", "gb"),
    ("mb", "megabyte", "mb"),
    ("kb", "kilobyte", "kb"),
    ("ghz", "gigahertz", "吉赫"),
    ("mhz", "megahertz", "兆赫"),
    ("khz", "kilohertz", "千赫"),
    ("hz", "hertz", "赫"),
    ("db", "decibel", "分贝"),
    ("kwh", "kilowatt hour", "千瓦时"),
    ("kw", "kilowatt", "千瓦"),
    ("kcal", "kilocalorie", "千卡"),
    ("° ?c", "degree celsius", "度"),
    ("° ?f", "degree fahrenheit", "华氏度"),
    ("°", "degree", "度"),
)
_PUNCTUATION = str.maketrans("’‘ʼ`−–⁄", "''''--/", "\u200b\u200c\u200d\ufeff\u00ad")


def _rules(*rules: tuple[str, str]) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), replacement) for pattern, replacement in rules]


_ENGLISH_WORDS = _rules(
    (r"[()<>]", " "),  # Whisper's normaliser would drop what they enclose, but a voice reads it out.
    (r"\b(?:[a-z]\.){2,}", r"\g<0> "),
    (r"(?<![a-z'])([a-z])\.(?=[a-z]\b)", r"\1"),
    (r"\bok\b", "okay"),
    (r"\bcannot\b", "can not"),
    (r"\balright\b", "all right"),
    (r"\b(kilo|centi|milli)?(met|lit)re(s?)\b", r"\1\2er\3"),
    ("&", " and "),
)
_ENGLISH_NUMBERS = _rules(
    (r"(?<=\d)[.:](?=\d\d ?[ap]m\b)", ":"),
    (r"(?<=\d):00\b|(?<=\d) o'? ?clock\b", ""),
    (r"(?<=\d)(?=[ap]m\b)", " "),
    (r"(?<=\d) oh? (?=\d\b)", " 0"),
    *((rf"(?<=\d)[ -]?(?:{short})(?![a-z])", f" {name}") for short, name, _ in _UNITS),
    *((r"(?<=\d)[ -]" + re.sub(r"^\w+", r"\g<0>s", name) + r"\b", f" {name}") for _, name, _ in _UNITS),
    (r"(?<![\w%])-(?=[$€£]?\d)|(?<=\d )-(?= \d)", " minus "),
    (r"(?<=\d)-(?=\d{1,4}\b(?!-))(?<!\d{3}-)|(?<=\b\d{4})-(?=\d{4}\b)", " to "),
    (r"\+", " plus "),
    ("=", " equals "),
    (r"×|(?<=\d) ?[x*] ?(?=\d)", " times "),
    ("÷", " divided by "),
    (r"(?<=\d) ?%", " percent"),
    (r"(?<!\d)(\d+) 1/2\b", r"\1.5"),
    (r"(?<=\d)/(?=\d)", " over "),
    (r"#(?=\d)", "number "),
    (r"(?<=\d)(?:st|nd|rd|th)\b", " "),  # "May 3" is read "May third".
    (r"(?<=\d)[ ,:-]+(?=\d)(?!\d+\.\d)", ""),  # Times, codes and counting: "three thirty", "3:30" and "330" agree.
    (r"\d{30}(?=\d)", r"\g<0> "),
)
_CHINESE_NUMBERS = _rules(
    (r"(?<!\d)0?(\d{1,2}):00(?!\d)", r"\1点"),
    (r"(?<!\d)0?(\d{1,2}):(\d\d)(?!\d)", r"\1点\2"),
    (r"(?<=\d)点半", "点30"),
    (r"(?<=\d)点[钟整]", "点"),
    (r"(?<=\d)(点\d\d|\.0\d)分(?!钟)", r"\1"),
    (r"(?<=\d)(\.\d*[1-9])0+(?!\d)", r"\1"),
    *((rf"(?<=\d) ?(?:{short})(?![a-z])", name) for short, _, name in _UNITS),
    # 三千克 is how both 3 kg and 3000 g are said.
    ("公里", "千米"),
    ("公斤", "千克"),
    ("赫兹", "赫"),
    ("摄氏度", "度"),
    (r"¥ ?([\d.]+)", r"\1元"),
    (r"\$ ?([\d.]+)", r"\1美元"),
    (r"(?<=\d)[-~](?=\d)(?![\d.]+ ?=)", "到"),
    (r"(?<=\d) ?- ?(?=\d)", "减"),
    (r"(?<![a-z])-(?=\d)", "负"),
    (r"\+", "加"),
    ("=", "等于"),
    (r"×|(?<=\d) ?[x*] ?(?=\d)|乘以", "乘"),
    ("÷", "除以"),
)


def signature(language: str | None) -> str:
    """Return the name and version of the rules that `normalise` applies to this language."""
    return f"{_rules_for(language) or 'auto'}/{_VERSION}"


def normalise(text: str, language: str | None) -> str:
    """Lower-case the text, drop punctuation and write each number one way. With no language, the script decides."""
    text = tidy(without_markup(text)).lower()
    match _rules_for(language or guess_language(text)):
        case "en":
            return _english(text)
        case "zh":
            return _chinese(text)
    return _letters_only(text)


def guess_language(text: str) -> str:
    """Guess "zh", "ja" or "en" from the text's script."""
    if re.search("[\u3040-\u30ff]", text):
        return "ja"
    return "zh" if has_han(text) else "en"


def tidy(text: str) -> str:
    """Replace full-width letters, curly apostrophes and unusual spaces with plain ones."""
    if text.isascii():
        return text
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    # A full-width comma never separates thousands.
    text = re.sub(r"(?<=\d)，(?=\d)", ", ", text)
    text = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)
    return re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text)


def unaccented(text: str) -> str:
    """Remove the accents from Latin letters."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", text)))


def american(word: str) -> str:
    """Return the American spelling of a lower-case word."""
    return str(_whisper().standardize_spellings.mapping.get(word, word))


def _rules_for(language: str | None) -> str | None:
    if not language:
        return None
    code = re.split("[-_]", language.lower())[0]
    return code if code in ("en", "zh") else "basic"


def _english(text: str) -> str:
    text = _apply(_ENGLISH_WORDS, " ".join(simplified(text).split()))
    text = _whisper_normalised(_apply(_ENGLISH_NUMBERS, english_digits(text)))
    text = re.sub(r"(?<=\d)\.0+\b|(?<=\d\.\d)0+\b", "", text)
    return " ".join(word for word in text.split() if any(char.isalnum() for char in word))


def _chinese(text: str) -> str:
    text = re.sub(rf"(?<=[{HAN}])\s+|(?<!\s)\s+(?=[{HAN}])", "", simplified(ungrouped(text)))
    text = text.replace("零下", "负")
    text = chinese_numerals(_apply(_CHINESE_NUMBERS, chinese_digits(text)))
    text = _letters_only(text.replace("'", "").translate(str.maketrans("两〇幺著", "二零一着")))
    return re.sub(rf"(?<=[{HAN}]) | (?=[{HAN}])", "", text)


def _letters_only(text: str) -> str:
    return " ".join("".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text).split())


def _apply(rules: list[tuple[re.Pattern[str], str]], text: str) -> str:
    for pattern, replacement in rules:
        text = pattern.sub(replacement, text)
    return text


def _whisper_normalised(text: str) -> str:
    """Apply Whisper's normaliser, first removing what takes it quadratic time: open brackets and runs of spaces."""
    closed, bracket, rest = text.rpartition("]")
    text = re.sub(r"\[[^\]]*\]", "", closed + bracket) + rest.replace("[", "{")
    return str(_whisper()(re.sub(r"\s{3,}", "  ", re.sub(_whisper().ignore_patterns, "", text))))


@cache
def _whisper() -> Any:
    from whisper_normalizer.english import EnglishTextNormalizer

    return EnglishTextNormalizer()
