"""Compares what a model wrote with what it was heard to say, to find what is missing at the end and what was added."""

import re
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from pytest_spokenbench.text.chinese import HAN
from pytest_spokenbench.text.markup import without_markup
from pytest_spokenbench.text.normalise import normalise, tidy, unaccented

_SYLLABIC = f"{HAN}\u3040-\u30ff\uac00-\ud7af"
"""Han, kana and Hangul, in which a character is a syllable."""
_UNIT = re.compile(rf"[{_SYLLABIC}]|\d|[^\W\d_{_SYLLABIC}]+")
_OPTIONAL = re.compile(
    r"```.*?(?:```|\Z)|\$\$.{0,2000}?\$\$|\\\[.{0,2000}?\\\]|\\[a-z]+|(?:https?://|www\.)[!-~]+|^[ \t]*\|[^\n]*"
    r"|<[^<>\n]{1,200}>|\[[^\[\]\n]{1,200}\]|[(（][^()（）\n]{1,200}[)）]|(?<!\*)\*[^*\n]{1,40}\*(?!\*)|\{[^{}]{1,500}\}",
    re.DOTALL | re.MULTILINE,
)
"""What one voice reads out and another skips: code, formulas, addresses, tables, tags, asides and stage directions."""
_SOUND_NOTE = re.compile(r"\[[^\[\]]{1,40}\]|\([^()]{1,40}\)|\*[^*]{1,40}\*")
"""A transcriber's note, such as "[Music]"."""
_MOST_UNITS = 6000
"""More than can be said in the longest reply."""
_SKIP_COST = 0.3
"""A transcriber drops whole phrases, so passing over a word costs less than getting it wrong."""
_SHORTEST_PHRASE = 3
_FEWEST_LOOPS = 3
_LONGEST_LOOP = 40

_PIECE = re.compile(
    rf"(?P<one>[{_SYLLABIC}])|(?P<number>\d+(?:,\d{{3}})*)|(?P<word>(?:[^\W\d_{_SYLLABIC}]'?)+)|(?P<sign>[%$€£¥+=×÷°@&]|(?<=\d)[./](?=\d))"
)
_VOWELS = re.compile(r"[aeiouyæøœаеёиоуыэюяіїєαεηιουω]+")
_SILENT_E = re.compile(
    r"(?:[^aeiouyl]|[aeiouyl]l)e(?:ly|ful|ment|ness)?$|(?:[^aeiouyscgzxhl]|[aeiouy]l)es$|[^aeiouytd]ed$"
)
_TWO_VOWELS = re.compile(r"(?<![ctsg])i[ao]|[aeiouy]ing$|(?<![qg])ua")
_LETTERS_IN_A_SYLLABLE = 2.2
"""For scripts whose vowels are not known here."""


class Coverage(NamedTuple):
    """Lengths are in syllables."""

    heard: float
    required: float
    """What any voice would say of the text. Without a text, the transcript less its loops."""
    allowed: float
    """The text with all that a voice may read out or skip."""
    agreement: float
    """The share of the shorter of the two that is also in the other."""
    unsaid: float
    """The end of the text, after the last of it that was heard."""
    added: float
    """Whole phrases beyond the text. A word here and there is a symbol read out, or the transcriber's error."""
    added_at: float
    """Where the longest addition starts, as a share of the transcript."""


def coverage(text: str | None, transcript: str, language: str | None) -> Coverage:
    """Compare a reply's text, if it has one, with its transcript."""
    text, transcript = without_markup(text or ""), _SOUND_NOTE.sub(" ", transcript)
    heard, found = syllables(transcript, language), _units(transcript, language)
    if allowed := syllables(text, language):
        text = _OPTIONAL.sub(" ", text)
        required, expected = syllables(text, language), _units(text, language)
    else:
        expected = _without_loops(found)
        required = allowed = heard * len(expected) / max(1, len(found))
    if not expected or not found:
        return Coverage(heard, required, allowed, 0.0, required, max(0, heard - allowed), 1.0)
    numbers = {unit: number for number, unit in enumerate(dict.fromkeys(expected + found))}
    written, said = ([numbers[unit] for unit in units] for units in (expected, found))
    same = LCSseq.editops(written, said).as_matching_blocks()
    agreement = sum(block.size for block in same) / min(len(written), len(said))
    unsaid = required * (1 - _reach(said, written) / len(written))
    ends = [(0, 0), *((block.a + block.size, block.b + block.size) for block in same)]
    surpluses = [((block.b - b) - (block.a - a), b) for (a, b), block in zip(ends, same, strict=False)]
    phrases = sum(size for size, _ in surpluses if size >= _SHORTEST_PHRASE) * heard / len(said)
    added = max(0, min(phrases, heard - allowed))
    return Coverage(heard, required, allowed, agreement, unsaid, added, max(surpluses)[1] / len(said))


def _units(text: str, language: str | None) -> list[str]:
    return _UNIT.findall(normalise(text, language))[:_MOST_UNITS]


def _reach(said: list[int], written: list[int]) -> int:
    """The length of the start of `written` that is closest to `said` by edit distance."""
    units, skips = np.array(written), _SKIP_COST * np.arange(len(written) + 1)
    costs = skips
    for unit in said:
        costs = np.concatenate([costs[:1] + 1, np.minimum(costs[1:] + 1, costs[:-1] + (units != unit))])
        costs = np.minimum.accumulate(costs - skips) + skips
    return int(np.flatnonzero(costs <= costs.min() + 1e-6)[-1])


def _without_loops(units: list[str]) -> list[str]:
    """Keeps one round of each phrase that comes three times or more in a row."""
    kept: list[str] = []
    place = 0
    while place < len(units):
        size = rounds = 1
        for length in range(1, min(_LONGEST_LOOP, (len(units) - place) // _FEWEST_LOOPS) + 1):
            phrase, count = units[place : place + length], 1
            while units[place + count * length : place + (count + 1) * length] == phrase:
                count += 1
            if count >= _FEWEST_LOOPS and not "".join(phrase).isdigit():
                size, rounds = length, count
                break
        kept += units[place : place + size]
        place += size * rounds
    return kept


def syllables(text: str, language: str | None) -> float:
    """Estimate how many syllables it takes to say the text. It is meant for sentences, and may be off for one word.

    People say about as many syllables a second in English as in Chinese.
    """
    count = 0.0
    for piece in _PIECE.finditer(unaccented(tidy(text).lower())):
        if piece["word"]:
            count += _in_word(piece["word"].replace("'", ""), english=language in (None, "en", "zh"))
        elif piece["number"]:
            # Most digits are said with their place, as in "four hundred", and a run of zeros is a word at most.
            count += 1.7 * len(re.sub("0+", "0", piece["number"].replace(",", ""))) - 0.5
        else:
            count += 1 if piece["one"] else 1.5
    return count


def _in_word(word: str, *, english: bool) -> float:
    if not (count := len(_VOWELS.findall(word))):
        return min(len(word), 4) if word.isascii() else max(1, len(word) / _LETTERS_IN_A_SYLLABLE)
    if english:
        count += len(_TWO_VOWELS.findall(word)) - bool(_SILENT_E.search(word))
    return max(1, count)
