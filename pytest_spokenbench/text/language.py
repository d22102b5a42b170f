"""Finds the language that a request names, and detects the languages that a text is in."""

import re
from collections import Counter
from functools import cache
from typing import Any

from pytest_spokenbench.text.chinese import HAN, has_han, simplified
from pytest_spokenbench.text.normalise import tidy, unaccented

# What a model is likely to drift into. All 75 of lingua's languages would take a gigabyte, and confuse short replies.
_USUAL = ("ar", "de", "en", "es", "fr", "hi", "it", "ja", "ko", "nl", "pt", "ru", "th", "zh")
_CLEARLY = 0.8
_OTHER_NAMES = {"mandarin": "zh", "汉语": "zh", "普通话": "zh", "farsi": "fa", "norwegian": "nb", "filipino": "tl"}
_OTHER_CODES = {"cn": "zh", "jp": "ja", "kr": "ko", "no": "nb", "ger": "de", "fre": "fr", "chi": "zh", "dut": "nl"}


def named_language(requirement: str) -> str | None:
    """Return the ISO 639-1 code for "German", "de-DE", "Deutsch" or 请用德语回答, if just one language is meant."""
    text = _folded(requirement).strip(" .\"'")
    codes, names = _spellings()
    if (tag := re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+(?:-\w+)*)?", text)) and tag[1] in codes:
        return codes[tag[1]]
    mentions = [
        (*match.span(), code)
        for name, code in names.items()
        if name in text
        for match in re.finditer(rf"(?<![a-z]){re.escape(name)}(?![a-z])", text)
    ]
    found, covered = [], 0
    for start, end, code in sorted(mentions, key=lambda mention: (mention[0], -mention[1])):
        if end > covered:  # A name inside a longer one does not count.
            found.append((text[max(0, start - 8) : start], code))
            covered = end
    asked = [(before, code) for before, code in found if re.search(r"(?:\b(?:in|into|to) |[用成])$", before)]
    meant = {code for before, code in asked or found if not re.search(r"(?:not (?:in )?|不要?用)$", before)}
    return meant.pop() if len(meant) == 1 else None


def language_shares(text: str, expected: str) -> dict[str, float]:
    """Return the share of the text's letters in each language, by ISO 639-1 code. Empty if none is detected.

    With no `expected` language, the text may be in any that lingua knows.
    """
    expected = expected or _unusual_language(text)
    detector = _detector(expected if expected not in _USUAL else "en")
    whole = detector.detect_language_of(text)
    letters: Counter[str] = Counter()
    for sentence in re.split(r"[.!?。！？:\n]+", text):
        # A character of Chinese, Japanese or Korean says about as much as three letters.
        size = sum(map(str.isalpha, sentence)) + 2 * len(re.findall(f"[{HAN}\u3040-\u30ff\uac00-\ud7af]", sentence))
        if not size or whole is None:
            continue
        confidences = detector.compute_language_confidence_values(sentence)
        overall = next(entry.value for entry in confidences if entry.language == whole)
        # A short sentence fits many languages, so it counts as the whole text's unless it clearly is not.
        kanji = whole.iso_code_639_1.name == "JA" and has_han(sentence)
        language = whole if kanji or overall * 4 >= confidences[0].value else confidences[0].language
        letters[language.iso_code_639_1.name.lower()] += size
    return {code: round(size / letters.total(), 3) for code, size in letters.most_common()}


def _unusual_language(text: str) -> str:
    """The language that the text is clearly in, if that is none of the usual ones, and otherwise English."""
    for guess in _rough_detector().compute_language_confidence_values(text)[:2]:
        code: str = guess.language.iso_code_639_1.name.lower()
        if code in _USUAL or not guess.value:
            break
        if _detector(code).compute_language_confidence(text, guess.language) >= _CLEARLY:
            return code
    return "en"


@cache
def _rough_detector() -> Any:
    """It has every language, and needs little memory since it reads only trigrams."""
    from lingua import LanguageDetectorBuilder

    return LanguageDetectorBuilder.from_all_spoken_languages().with_low_accuracy_mode().build()


def _folded(name: str) -> str:
    return unaccented(simplified(tidy(name)).casefold())


@cache
def _detector(extra: str) -> Any:
    from lingua import Language, LanguageDetectorBuilder

    wanted = {*_USUAL, extra}
    languages = [language for language in Language.all() if language.iso_code_639_1.name.lower() in wanted]
    return LanguageDetectorBuilder.from_languages(*languages).build()


@cache
def _spellings() -> tuple[dict[str, str], dict[str, str]]:
    """The codes and the names (English, Chinese and native) of every language that lingua can identify."""
    from babel import Locale, UnknownLocaleError
    from lingua import Language

    codes, names = dict(_OTHER_CODES), dict(_OTHER_NAMES)
    for language in Language.all():
        code = language.iso_code_639_1.name.lower()
        codes[code] = codes[language.iso_code_639_3.name.lower()] = names[language.name.lower()] = code
        if chinese := Locale("zh").languages.get(code):
            names[chinese] = names[chinese.replace("语", "文")] = code
        try:
            names[_folded(Locale(code).languages[code])] = code
        except (UnknownLocaleError, KeyError):
            continue
    return codes, names
