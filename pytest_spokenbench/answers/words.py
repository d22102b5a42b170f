"""Finds a phrase or a name as whole words, however it is spaced, abbreviated or spelled, and by its sound."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple

from pytest_spokenbench.answers.mentions import Said, Span, Value
from pytest_spokenbench.answers.spelling import Dictation
from pytest_spokenbench.text.chinese import HAN, has_han
from pytest_spokenbench.text.normalise import american, unaccented
from pytest_spokenbench.text.sounds import sound_alike

_UNSPACED = rf"{HAN}\u3040-\u30ff\u0e00-\u0e7f"
_WORD = re.compile(
    rf"[a-z]+(?:'[a-z]+)?(?![^\W\d_{_UNSPACED}])|\d+|[{_UNSPACED}&%$€£]|(?:[^\W\d_{_UNSPACED}]|[\u0900-\u0dff])+"
)
_IN_FULL = {
    "dr": "doctor", "mr": "mister", "mrs": "missus", "prof": "professor", "st": "street", "rd": "road", "ave": "avenue",
    "mt": "mount", "jr": "junior", "sr": "senior", "ok": "okay", "alright": "allright", "&": "and", "%": "percent",
    "can't": "cannot", "won't": "willnot", "let's": "letus", "gonna": "goingto", "wanna": "wantto", "著": "着",
}  # fmt: skip
_CONTRACTIONS = {"n't": "not", "'re": "are", "'m": "am", "'ll": "will", "'ve": "have", "'d": "would", "'s": "is"}
TITLES = {"dr", "doctor", "mr", "mister", "mrs", "missus", "ms", "miss", "prof", "professor", "sir", "the"}
_PARTICLES = {"of", "the", "van", "von", "de", "der", "da", "la", "al", "bin", "and"}
_HESITATIONS = {"um", "uh", "hmm", "嗯", "呃"}
_NUMERALS = str.maketrans("0123456789", "零一二三四五六七八九")
_SHORTEST_WITH_PLURAL = 3
_SHORTEST_HOMOPHONE = 4
"""A transcriber tells short, common words such as "no" and "know" apart by their sentence."""


class _Word(NamedTuple):
    span: Span
    text: str
    forms: tuple[str, ...]
    """The word in full, and then what else it may stand for."""


@dataclass(frozen=True)
class Words(Value):
    written: str

    @property
    def is_name(self) -> bool:
        words = [each for each in re.findall(r"[^\W\d_][\w']*", self.written) if each not in _PARTICLES]
        return bool(words) and all(each[0].isupper() for each in words)

    def find(self, said: Said, *, loosely: bool = False) -> list[Span]:
        wanted = words(Said.of(self.written, self.written))
        if not wanted:  # It is all signs, such as an emoji.
            return [Span(*match.span()) for match in re.finditer(re.escape(self.written.lower()), said.lower)]
        phrases = [wanted]
        if loosely and self.is_name and len(wanted) == 2:
            phrases.append(wanted[1:] if wanted[0].text in TITLES else wanted[::-1])
        found = [span for phrase in phrases for span in self._spans(phrase, said, loosely)]
        letters = "".join(each.text for each in wanted)
        if len(letters) <= 2 or not (letters.isascii() and letters.isalpha()):
            return found
        spelled = Dictation("spelling", letters)
        # Letters that are spelled out can be told apart, even where the two names cannot.
        others = {re.sub("[^a-z]", "", said.lower[slice(*span)]) for span in spelled.mentions(said)} - {letters}
        if not loosely and any(sound_alike(each, letters, names=True) for each in others):
            found = []
        return found or spelled.find(said, loosely=loosely)

    def mentions(self, said: Said) -> list[Span]:
        return []

    def __str__(self) -> str:
        return f'the {"name" if self.is_name else "words"} "{self.written}"'

    def _spans(self, wanted: list[_Word], said: Said, loosely: bool) -> list[Span]:
        heard, is_name = words(said), self.is_name
        letters = "".join(each.forms[0] for each in wanted)
        by_place = dict(zip(accumulate((len(each.forms[0]) for each in wanted), initial=0), wanted, strict=False))
        by_sound = len(wanted) > 1 or len(heard) == 1 or len(letters) >= _SHORTEST_HOMOPHONE - is_name
        by_sound = by_sound and not re.search("[\u3040-\u30ff]", said.text)  # Kanji are not read as pinyin.
        plurals = set()
        if loosely and len(letters) >= _SHORTEST_WITH_PLURAL and letters.isascii():
            plurals = {f"{letters}s", f"{letters}es", re.sub("y$", "ies", letters)}

        @cache
        def steps(text: str, done: int) -> frozenset[int]:
            """How much of the phrase is matched after this word, if `done` letters were before it."""
            forms = _forms(text)
            reached = {done + len(form) for form in forms if letters.startswith(form, done)}
            if letters[:done] + text in plurals:
                reached.add(len(letters))
            if text in _HESITATIONS and done:
                reached.add(done)
            if by_sound and (word := by_place.get(done)) and _sounds_as(text, word.text, is_name):
                reached.add(done + len(word.forms[0]))
            return frozenset(reached)

        found = []
        for first, word in enumerate(heard):
            reached, last = steps(word.text, 0), first
            while reached and len(letters) not in reached and last + 1 < min(len(heard), first + 2 * len(letters)):
                last += 1
                reached = frozenset().union(*(steps(heard[last].text, done) for done in reached))
            if len(letters) not in reached:
                continue
            # Single letters are left to the reader of spellings, which knows where they end.
            is_spelled = all(len(each.text) == 1 and each.text.isascii() for each in heard[first : last + 1])
            if not is_spelled or len(letters) <= max(2, len(wanted)):
                found.append(Span(word.span.start, heard[last].span.end))
        return found


@lru_cache(maxsize=64)
def words(said: Said) -> list[_Word]:
    return [_Word(Span(*match.span()), match[0], _forms(match[0])) for match in _WORD.finditer(said.lower)]


@lru_cache(maxsize=2**14)
def _forms(word: str) -> tuple[str, ...]:
    if word in _IN_FULL:
        return (_IN_FULL[word], word, "saint") if word == "st" else (_IN_FULL[word], word.replace("'", ""))
    word = unaccented(word)
    for short, full in _CONTRACTIONS.items():
        if (stem := word.removesuffix(short)) != word:
            return (stem + full, word.replace("'", "")) + (() if short == "n't" else (stem,))
    return american(word.replace("'", "")), word


def _sounds_as(heard: str, wanted: str, is_name: bool) -> bool:
    if has_han(heard + wanted):  # A numeral may be part of a name, as in 张三.
        return sound_alike(heard.translate(_NUMERALS), wanted.translate(_NUMERALS))
    return any(sound_alike(each, wanted, names=is_name) for each in {heard, heard.removesuffix("'s")})
