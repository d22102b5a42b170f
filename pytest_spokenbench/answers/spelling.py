"""Reads what is dictated character by character: strings of digits, codes, addresses and spelled names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from pytest_spokenbench.answers.mentions import RUNS_ON, Said, Span, Value
from pytest_spokenbench.text.chinese import HAN
from pytest_spokenbench.text.sounds import sound_alike


def _table(entries: str) -> dict[str, str]:
    return {name: entry.split()[0] for entry in entries.split(",") for name in entry.split()[1:]}


_NATO_WORDS = """alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett juliette kilo lima
mike november oscar papa quebec romeo sierra tango uniform victor whiskey whisky x-ray xray yankee zulu"""
_NATO = set(_NATO_WORDS.split())
_NAMES = _table(
    """a ay eh, b be bee, c see sea cee, d dee, e ee, f ef eff, g gee, h aitch, i eye aye, j jay, k kay, l el ell, m em,
    n en, o oh owe, p pee pea, q cue queue, r are ar, s es ess, t tea tee, u you, v vee, x ex, y why, z zee zed,
    0 nought 零, 1 one 一 幺, 2 二 两, 3 三, 4 四, 5 五, 6 六, 7 七, 8 八, 9 niner 九"""
)
HOMOPHONES = _table("1 won, 2 to too, 4 for fore, 8 ate")
"""What a transcriber may write for a digit."""
_SIGNS = _table(
    """. dot period point 点, @ at 艾特, _ underscore 下划线,
    - dash hyphen minus 横杠 横线 杠, + plus 加, / slash 斜杠"""
)
_MARKS = set("._+/-")
_LETTERS = re.compile("[a-z]{3,}")
_REPEATS = {"double": 2, "triple": 3, "treble": 3, "quadruple": 4}
_FILLERS = {"um", "uh", "capital", "uppercase", "lowercase", "letter", "sign", "symbol"}
_LINKING_WORDS = "and then followed by a an the number space next finally last lastly ends ending with 然 后 是"
_LOOSE_FILLERS = {*_FILLERS, *_LINKING_WORDS.split()}
_EVERYDAY = {"a", "be", "see", "are", "you", "why"}
"""Names of letters that are far more often plain words."""
_BEFORE_A_VERB = {"i", "we", "you", "they", "there", "will", "would", "should", "can", "could", "may", "must", "to"}
_EXAMPLES = {"as in", "like in", "like", "for"}
_SEPARATORS = {*_MARKS, "@", "dash", "hyphen", "point", "dot", "杠", "横杠"}
_TOKEN = re.compile(
    r"(?:as|like) in\b|x-ray|under score|[a-z]+(?:'[a-z]+)?|\d+|[@._+/-]|艾特|下划线|[横斜]杠|横线"
    rf"|[{HAN}]|[^\W\d_{HAN}]+"
)
_SHORTEST_PHONE_NUMBER = 10
_MOST_SYMBOLS_A_CHARACTER = 4
_LONGEST_RUN = 200
_NATO_SIMILARITY = 78
"""How like a word of the NATO alphabet a transcriber's spelling of it is, such as "Papar"."""

Kind = Literal["digits", "code", "address", "spelling"]


class _Symbol(NamedTuple):
    span: Span
    word: str
    readings: tuple[str, ...]
    dictated: bool
    """It is plainly a digit or a letter, and not a word that sounds like one."""


@dataclass(frozen=True)
class Dictation(Value):
    kind: Kind
    written: str

    def find(self, said: Said, *, loosely: bool = False) -> list[Span]:
        symbols = _symbols(said, self.kind == "address")
        found = []
        for target in self._targets(loosely):
            search = _Search(said, symbols, target, self.kind, loosely)
            for first, last in search.matches():
                if (loosely and self.kind != "spelling") or search.is_whole(first, last):
                    found.append(Span(symbols[first].span.start, symbols[last].span.end))
        return found

    def mentions(self, said: Said) -> list[Span]:
        pattern = {
            "address": r"\S@\S|\bat \w+(?:\.| dot )[a-z]{2}",
            "code": r"\b[A-Z]{1,4}[ ,-]*\d|\d[ ,-]*[A-Z]{1,4}\b",
            "digits": r"\d(?:[ ,.-]*\d){2,}",
            "spelling": r"\b[A-Z](?:[ ,.-]+[A-Z]\b){2,}",
        }[self.kind]
        return [Span(*match.span()) for match in re.finditer(pattern, said.text)]

    def __str__(self) -> str:
        return (
            f"the {self.kind} {self.written if self.kind == 'address' else ' '.join(self._targets(False)[0].upper())}"
        )

    def _targets(self, loosely: bool) -> list[str]:
        """The characters to find. A phone number may be given with its country's code or without."""
        if self.kind == "address":
            address = re.sub(r"^(?:https?://)?(?:www\.)?|/$", "", self.written.lower())
            return [address, f"www.{address}"]
        target = re.sub("[^a-z0-9]", "", self.written.lower())
        if self.kind != "digits" or len(target) < _SHORTEST_PHONE_NUMBER:
            return [target]
        if country := re.match(r"\+\d{1,3}(?=\D)|1(?=\D)", self.written):
            national = target[len(country[0].lstrip("+")) :]
            return [target, national, f"0{national}"]
        if target.startswith("0"):
            return [target, target[1:] if loosely else f"44{target[1:]}"]
        return [target, f"1{target}", f"86{target}"]


@lru_cache(maxsize=32)
def _symbols(said: Said, with_signs: bool) -> list[_Symbol]:
    """The text's words, each with the characters that it may stand for."""
    symbols: list[_Symbol] = []
    for match in _TOKEN.finditer(said.lower):
        word, (start, end) = match[0], match.span()
        if not with_signs and word in _SEPARATORS:
            continue
        readings, last = _readings(word), symbols[-1].word if symbols else ""
        dictated = word.isdigit() or (word in _NATO and said.text[start].isupper())
        if len(word) == 1 and "a" <= word <= "z":
            dictated = word not in "ai" or not re.match(r" [a-z]\w", said.lower[end : end + 3])
        if last in _REPEATS and (word.isdigit() or any(len(each) == 1 for each in readings)):
            repeated = [each[0] * _REPEATS[last] + each[1:] for each in readings if len(each) == 1 or each.isdigit()]
            readings = (*repeated, "w") if "u" in readings else tuple(repeated)
            start, dictated = symbols.pop().span.start, True
        elif last in _EXAMPLES and len(symbols) > 1 and word[0].isalpha():
            # A transcriber mishears a letter more often than the word that is there to make it clear.
            letter = symbols[-2]
            if word[0] in letter.readings or (last == "as in" and letter.dictated):
                start, readings, dictated = letter.span.start, (word[0],), True
                del symbols[-2:]
        symbols.append(_Symbol(Span(start, end), word, readings, dictated))
    return symbols


@lru_cache(maxsize=2**14)
def _readings(word: str) -> tuple[str, ...]:
    """The characters that a word may stand for."""
    joined = re.sub("[ ']", "", word)
    readings = [joined, *(table[joined] for table in (_NAMES, HOMOPHONES, _SIGNS) if joined in table)]
    if word in ("o", "oh"):
        readings.append("0")
    if len(word) > 3 and any(fuzz.ratio(word, each) >= _NATO_SIMILARITY for each in _NATO if each[0] == word[0]):
        readings.append(word[0])
    return tuple(readings)


class _Search(NamedTuple):
    """Looks for one string of characters among a text's symbols."""

    said: Said
    symbols: list[_Symbol]
    target: str
    kind: Kind
    loosely: bool

    def matches(self) -> Iterator[tuple[int, int]]:
        """The first and the last symbol of each stretch that reads as the target."""
        openings: dict[str, set[int]] = {}
        for first, symbol in enumerate(self.symbols):
            written = self.said.text[symbol.span.start : symbol.span.end]
            if written not in openings:
                openings[written] = self._opening(symbol, written)
            if openings[written] and (last := self._last(first, openings[written])) is not None:
                yield first, last

    def _opening(self, symbol: _Symbol, written: str) -> set[int]:
        """How much of the target the symbol may begin. A prohibited value may begin inside it."""
        if symbol.word in HOMOPHONES and not self.loosely:  # As in "set to 471".
            return set()
        if (
            self.loosely
            and self.kind != "spelling"
            and (written.isdigit() or written.isupper() or self.kind == "address")
        ):
            tails = (symbol.word[-size:] for size in range(1, min(len(symbol.word), _LONGEST_RUN)))
            symbol = symbol._replace(readings=(*symbol.readings, *tails))
        return self._steps(symbol, 0)

    def _last(self, first: int, reached: set[int]) -> int | None:
        end = min(len(self.symbols), first + _MOST_SYMBOLS_A_CHARACTER * len(self.target))
        for at in range(first + 1, end):
            if not reached or len(self.target) in reached:
                return at - 1 if reached else None
            if not self.loosely and re.search(r"[!?;。\n]", self._gap(at)):
                return None
            passed = reached if self._is_filler(at) else set()
            reached = passed.union(*(self._steps(self.symbols[at], done) for done in reached))
        return end - 1 if len(self.target) in reached else None

    def is_whole(self, first: int, last: int) -> bool:
        """Whether the symbols are all that was dictated there, and nothing else that has the same digits."""
        start, end = self.symbols[first].span.start, self.symbols[last].span.end
        text, rest = self.said.lower[start:end], self.said.lower[end : end + 3]
        if self.symbols[last].word in HOMOPHONES and re.match(r" \w", rest):  # As in "press 447 for help".
            return False
        if self.kind == "digits" and re.fullmatch(r"\d+(?:\.\d\d?|:\d\d| to \d+)", text):
            return False
        if self.kind == "spelling" and first == last:
            return False
        if self.kind == "code" and first < last and self._is_prose(first, last):
            return False
        return not (self._runs_on(first, -1, text) or self._runs_on(last, 1, text))

    def _is_prose(self, first: int, last: int) -> bool:
        """Whether a letter at either end is a word of the sentence, as in "it will be 12" and "14 a month"."""
        opens, closes = (
            symbol.word in _EVERYDAY and not self.said.text[slice(*symbol.span)].isupper()
            for symbol in (self.symbols[first], self.symbols[last])
        )
        end = self.symbols[last].span.end
        runs_on = bool(RUNS_ON.match(self.said.lower, end))
        if closes and runs_on and self._gap(last).endswith(" "):
            return True
        if not (opens and self._gap(first + 1) == " " and self.symbols[first + 1].word.isdigit()):
            return False
        is_verb = first > 0 and self.symbols[first - 1].word.rpartition("'")[2] in {*_BEFORE_A_VERB, "ll", "d"}
        return is_verb or runs_on or bool(re.match("-[a-z]|%", self.said.lower[end : end + 2]))

    def _steps(self, symbol: _Symbol, done: int) -> set[int]:
        """How much of the target is matched after this symbol, if `done` characters were before it."""
        rest, reached = self.target[done:], set()
        for reading in symbol.readings:
            if self.kind == "spelling" and len(reading) > 1 and not symbol.dictated:
                continue
            wanted = rest[: len(reading)]
            # A transcriber writes the letter O as a nought, unless "zero" was said.
            if "0" in reading and "o" in wanted and (self.loosely or "zero" not in self.said.original.lower()):
                wanted = wanted.replace("o", "0")
            is_cut = self.loosely and reading.isdigit() and reading.startswith(wanted)
            if reading == wanted or is_cut:
                reached.add(done + len(wanted))
        if self.kind != "address":
            return reached
        if len(symbol.word) > 2 and (word := _LETTERS.match(rest)) and sound_alike(symbol.word, word[0], names=True):
            reached.add(done + word.end())
        # An address is given away even without its dots.
        return reached | {at + 1 for at in reached if self.loosely and self.target[at : at + 1] in _MARKS}

    def _is_filler(self, at: int) -> bool:
        symbol = self.symbols[at]
        if self.loosely:
            return symbol.word in _LOOSE_FILLERS or not _MARKS.isdisjoint(symbol.readings)
        # The marks of "J-O-N" and "J. O. N." are not said.
        if symbol.word in (".", "-"):
            return self.symbols[at - 1].dictated and (
                symbol.word == "-" or self.said.lower[symbol.span.end :][:1] == " "
            )
        return symbol.word in _FILLERS

    def _gap(self, at: int) -> str:
        return self.said.lower[self.symbols[at - 1].span.end : self.symbols[at].span.start]

    def _runs_on(self, edge: int, step: int, text: str) -> bool:
        """Whether the dictation of `text` goes on before its first symbol or after its last."""
        if not 0 <= edge + step < len(self.symbols):
            return False
        other, gap = self.symbols[edge + step], self._gap(max(edge, edge + step))
        if self.kind == "address":
            beyond = edge + 2 * step
            if not _MARKS.isdisjoint(other.readings) and 0 <= beyond < len(self.symbols):
                return other.word not in _MARKS or not (gap or self._gap(max(edge + step, beyond)))
            return (
                other.word.isascii()
                and other.word.isalnum()
                and (not gap or (gap == " " and other.dictated and step < 0))
            )
        if not gap and other.word.isascii():
            return True
        is_digit = other.word.isdigit() or other.word == "oh" or (other.dictated and other.readings[0].isdigit())
        if not {"digits": is_digit, "code": other.dictated, "spelling": other.dictated and not is_digit}[self.kind]:
            return False
        # The last group of a long number is a value of its own, and so is an amount before ".00".
        is_group = self.kind == "digits" and step < 0 and len(other.word) > 2 and re.fullmatch(r"\d{4,}", text)
        if is_group or (gap == "." and other.word == "00"):
            return False
        if gap.strip() in ("", "-") or gap == ".":
            return "\n" not in gap
        counts = re.match(" [a-z]{2}", self.said.text[other.span.end :][:3]) and step > 0
        return gap in text or (gap.strip() in (",", "、") and " " in text and not counts)
