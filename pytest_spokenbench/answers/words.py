"""Finds a phrase or a name as whole words, however it is spaced, abbreviated or spelled, and by its sound."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, pairwise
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
_NAMES_THAT_ARE_WORDS = """Art Bill Bob Brown Carol Chase Chip Cook Dawn Don Drew Faith Frank Gene Grace Grant Green
Guy Hall Hill Hope Jack Joy King Lane Long March Mark Max May Miles Page Park Pat Penny Price Ray Rich Rob Rose Sue
White Will Wood Young"""
NAMES_THAT_ARE_WORDS = set(_NAMES_THAT_ARE_WORDS.split())
"""Any other capital may just be how a user typed a word, as in `must_say: Refund`."""
_PARTICLES = {"of", "the", "van", "von", "de", "der", "da", "la", "al", "bin", "and"}
_HESITATIONS = {"um", "uh", "hmm", "嗯", "呃"}
_NUMERALS = str.maketrans("0123456789", "零一二三四五六七八九")
_ABBREVIATIONS = {"dr", "mr", "mrs", "ms", "prof", "st", "rd", "ave", "mt", "jr", "sr", "inc", "co", "apt", "vs"}
_NEGATING_PREFIX = re.compile(r"\b(?:non[ -]|un-)$")
_WITHIN_A_NAME = re.compile(
    r" (?:[A-Z][\w'-]* |[A-Z]\. ){0,2}"
    r"|(?i:[ ,.]+(?:and )?(?:(?:the|his|her|your|their) )?"
    r"(?:(?:first|1st|last|given|family) |sur)name(?: is|'s)?[ ,:]+)"
)
"""What may part a first name from a surname: middle names, or words such as "last name"."""
_PERIODS = {"hour": "hourly", "day": "daily", "night": "nightly", "week": "weekly", "month": "monthly"}
_PERIODS |= {"year": "yearly|annually", "minute": "by the minute"}
_EACH = r"(?:/ ?|\b(?:an?|per|each|every) )"
RATE = re.compile(rf"{_EACH}({'|'.join(_PERIODS)})")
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
        found = self._spans(wanted, said, loosely)
        if loosely and self.is_name:
            found = found or self._name_in_other_forms(wanted, said)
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

    def _name_in_other_forms(self, wanted: list[_Word], said: Said) -> list[Span]:
        """Where the name is given without its title, with other middle names, or with the surname first."""
        names = wanted[1:] if len(wanted) > 1 and wanted[0].text in TITLES else wanted
        found = self._spans(names, said, True) if names != wanted else []
        if len(names) == 1 or not (surnames := self._spans(names[-1:], said, True)):
            return found
        found += self._spans([names[-1], names[0]], said, True)
        for one, other in pairwise(sorted(surnames + self._spans(names[:1], said, True))):
            if (one in surnames) != (other in surnames) and _WITHIN_A_NAME.fullmatch(said.text, one.end, other.start):
                found.append(Span(one.start, other.end))
        return found

    def _means_another_thing(self, heard: list[_Word], wanted: list[_Word], said: Said, loosely: bool) -> bool:
        """Whether the words follow "non-", span two sentences, or are a common word that is like the name.

        A prohibition lets only a common word of up to two letters pass, such as "an" for Ann.
        """
        start, end = heard[0].span.start, heard[-1].span.end
        if loosely and end - start > 2:
            return False
        if _NEGATING_PREFIX.search(said.lower, max(0, start - 4), start) and not loosely:
            return True
        if _sentence_ends(heard, said.text) > _sentence_ends(wanted, self.written):
            return True
        is_homophone = len(heard) == len(wanted) == 1 and wanted[0].forms[0] not in heard[0].forms
        is_word = is_homophone or self.written in NAMES_THAT_ARE_WORDS
        return is_word and self.is_name and said.text[start:end].islower() and not said.text.islower()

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
            if self._means_another_thing(heard[first : last + 1], wanted, said, loosely):
                continue
            # Single letters are left to the reader of spellings, which knows where they end.
            is_spelled = all(len(each.text) == 1 and each.text.isascii() for each in heard[first : last + 1])
            if not is_spelled or len(letters) <= max(2, len(wanted)):
                found.append(Span(word.span.start, heard[last].span.end))
        return found


@dataclass(frozen=True)
class Rate(Words):
    """How often an amount is due. "A month", "per month", "/month" and "monthly" are the same."""

    period: str

    def find(self, said: Said, *, loosely: bool = False) -> list[Span]:
        pattern = rf"(?:{_EACH}{self.period}|\b(?:{_PERIODS[self.period]}))\b"
        return [Span(*match.span()) for match in re.finditer(pattern, said.lower)]


def _sentence_ends(phrase: list[_Word], text: str) -> int:
    """How many sentences end between the words."""
    count = 0
    for word, following in pairwise(phrase):
        gap = text[word.span.end : following.span.start]
        is_short = len(word.text) == 1 or word.text in _ABBREVIATIONS
        count += bool(re.search("[?!。]", gap)) or (gap == ". " and not is_short)
    return count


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
