"""Listens again where a transcript differs from the model's own text, so that Whisper's errors are not the model's.

Whisper scores both wordings against the audio. The model's words replace the transcript's only where they are
nearly as likely. No word is ever added or removed, and the reference is never seen.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from pytest_spokenbench.text.chinese import HAN, has_han, simplified
from pytest_spokenbench.text.coverage import syllables
from pytest_spokenbench.text.normalise import normalise, tidy
from pytest_spokenbench.text.sounds import sound_alike

LogProbabilities = Callable[[Sequence[str]], list[list[float]]]
"""Scores texts as transcripts of one piece of audio, with a log probability for each character."""

_LETTER = rf"[^\W_{HAN}]"
_WORD = re.compile(rf"[{HAN}]|{_LETTER}+(?:(?:['’]|(?<=\d)[.,:](?=\d)){_LETTER}+)*")
_MOST_SYLLABLES = 10
"""A longer difference is other speech, and no mishearing."""
_ALLOWANCE = 4.0
"""By how much the log probability of the model's words may fall short of the transcript's."""
_LONE_WORD_ALLOWANCE = 6.0
"""With no context, Whisper spreads its probability over spellings, and leans to words such as "you" and "so"."""
_OPTION_LETTERS = tuple("ABCD")
_DIGITS = (
    ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"),
    tuple("0123456789"),
    tuple("零一二三四五六七八九十"),
)
_RIVAL_ALLOWANCE = 1.0
"""By how much the model's letter or digit may fall short of the likeliest one."""
_SIMILAR_SYLLABLE_ALLOWANCE = 2.5
"""More for each Chinese syllable that is heard nearly right, since Whisper finds the characters of a name unlikely."""
_MERGERS = (("(?<=[zcs])h", ""), ("ng", "n"), ("l", "n"))
"""Sounds that many speakers of Mandarin do not keep apart."""
_NUMERALS = frozenset("零一二三四五六七八九十百千万亿")


class Piece(NamedTuple):
    """The transcript of one chunk of a reply."""

    text: str
    language: str | None
    log_probabilities: LogProbabilities


class _Difference(NamedTuple):
    """A place in a piece's transcript where the model wrote other words."""

    start: int
    end: int
    heard: str
    written: str


def reheard(pieces: Sequence[Piece], written: str) -> list[str]:
    """Return each piece's transcript, with the model's own words wherever the audio supports them."""
    differences: list[list[_Difference]] = [[] for _ in pieces]
    for place, difference in _differences(pieces, simplified(written)):
        if _may_be_misheard(difference, pieces[place].language):
            differences[place].append(difference)
    return [
        _replaced(piece.text, _supported(piece, found))[0] for piece, found in zip(pieces, differences, strict=True)
    ]


def _differences(pieces: Sequence[Piece], written: str) -> Iterator[tuple[int, _Difference]]:
    """Align the two texts, and yield each run of words that stands for other words, with the number of its piece."""
    heard = [(place, word) for place, piece in enumerate(pieces) for word in _WORD.finditer(piece.text)]
    wrote = list(_WORD.finditer(written))
    steps = Levenshtein.opcodes([tidy(word[0]).lower() for _, word in heard], [tidy(word[0]).lower() for word in wrote])
    for equal, group in groupby(steps, key=lambda step: step.tag == "equal"):
        run = list(group)
        ours, theirs = heard[run[0].src_start : run[-1].src_end], wrote[run[0].dest_start : run[-1].dest_end]
        if equal or not ours or not theirs or (place := ours[0][0]) != ours[-1][0]:
            continue
        start, end = ours[0][1].start(), ours[-1][1].end()
        words = " ".join(written[theirs[0].start() : theirs[-1].end()].split())
        yield place, _Difference(start, end, pieces[place].text[start:end], words)


def _may_be_misheard(difference: _Difference, language: str | None) -> bool:
    """Whether the two wordings differ in more than their spelling, and take about as long to say."""
    heard, written = normalise(difference.heard, language), normalise(difference.written, language)
    if heard.replace(" ", "") == written.replace(" ", ""):
        return False
    lengths = syllables(heard, language), syllables(written, language)
    # Chinese syllables are counted exactly, and others are estimated.
    slack = 0 if re.fullmatch(f"[{HAN}]+", heard + written) else 1
    return max(lengths) <= _MOST_SYLLABLES and abs(lengths[0] - lengths[1]) <= slack


def _supported(piece: Piece, differences: Sequence[_Difference]) -> list[_Difference]:
    """The differences in which the model's words sound the same as the transcript's, or pass the likelihood test."""
    audible = [each for each in differences if not _are_homophones(each)]
    refuted = _refuted(piece, audible) if audible else []
    refuted += [each for each in audible if each not in refuted and _has_likelier_rival(piece, each)]
    return [each for each in differences if each not in refuted]


def _refuted(piece: Piece, differences: Sequence[_Difference]) -> list[_Difference]:
    """The differences that fail a likelihood ratio test of the model's words against the transcript's.

    Each side includes the word or the stop that follows, or "100" would pass as the beginning of "1000".
    """
    heard = _with_stop(piece.text)
    written, places = _replaced(heard, differences)
    (of_written,) = piece.log_probabilities([written])
    doubtful = []
    for difference, (start, end) in zip(differences, places, strict=True):
        following = _WORD.search(heard, difference.end)
        more = (following.end() if following else len(heard)) - difference.end
        if (margin := sum(of_written[start : end + more]) + _allowance(difference, piece)) < 0:
            doubtful.append((difference, more, margin))
    # Words that would pass against a certain transcript need no second decoder pass.
    if not doubtful:
        return []
    (of_heard,) = piece.log_probabilities([heard])
    return [each for each, more, margin in doubtful if margin < sum(of_heard[each.start : each.end + more])]


def _has_likelier_rival(piece: Piece, difference: _Difference) -> bool:
    """Whether the model wrote an option's letter or a lone digit, and another fits the audio better.

    A transcript such as "V" or "Bye" is itself unlikely, so against it alone almost any of them would pass.
    """
    written = difference.written
    if written in _OPTION_LETTERS:
        rivals = _OPTION_LETTERS
    elif _WORD.findall(piece.text) == _WORD.findall(difference.heard):
        written = written.lower()
        rivals = next((digits for digits in _DIGITS if written in digits), ())
    else:
        rivals = ()
    if not rivals:
        return False
    heard = _with_stop(piece.text)
    texts = [_replaced(heard, [difference._replace(written=rival)])[0] for rival in rivals]
    scores = dict(zip(rivals, map(sum, piece.log_probabilities(texts)), strict=True))
    return scores[written] + _RIVAL_ALLOWANCE < max(scores.values())


def _with_stop(text: str) -> str:
    if not text[-1].isalnum():
        return text
    return text + ("。" if has_han(text) else ".")


def _replaced(text: str, differences: Sequence[_Difference]) -> tuple[str, list[tuple[int, int]]]:
    """Put the model's words into the transcript, and return it with their places in it."""
    result, places, done = "", [], 0
    for start, end, heard, written in differences:
        result += text[done:start]
        if not start and heard[0].isupper():
            written = written[0].upper() + written[1:]
        places.append((len(result), len(result) + len(written)))
        result, done = result + written, end
    return result + text[done:], places


def _are_homophones(difference: _Difference) -> bool:
    heard, written = (_WORD.findall(each.lower()) for each in (difference.heard, difference.written))
    return len(heard) == len(written) and all(map(sound_alike, heard, written))


def _allowance(difference: _Difference, piece: Piece) -> float:
    heard, written = (normalise(each, piece.language) for each in (difference.heard, difference.written))
    if len(_WORD.findall(piece.text)) == 1:
        # Where Whisper heard another number, its doubt was not about spelling.
        return _ALLOWANCE if heard.isnumeric() and written.isnumeric() else _LONE_WORD_ALLOWANCE
    pairs = zip(re.findall(f"[{HAN}]", heard), re.findall(f"[{HAN}]", written), strict=False)
    similar = sum(map(_are_similar, pairs))
    return _ALLOWANCE + _SIMILAR_SYLLABLE_ALLOWANCE * similar


def _are_similar(characters: tuple[str, str]) -> bool:
    """Whether two characters sound nearly alike. Numerals such as 四 and 十 never do, since no name explains that."""
    one, other = characters
    return not _NUMERALS.issuperset(characters) and not _rough_sounds(one).isdisjoint(_rough_sounds(other))


@cache
def _rough_sounds(character: str) -> frozenset[str]:
    """The character's two most usual readings, without their tones and with the usual mergers made."""
    from pypinyin import Style, pinyin

    sounds = " ".join(pinyin(character, Style.NORMAL, heteronym=True)[0][:2])
    for pattern, replacement in _MERGERS:
        sounds = re.sub(pattern, replacement, sounds)
    return frozenset(sounds.split())
