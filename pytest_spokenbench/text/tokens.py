"""Splits a text into normalised words, clauses and sentences, and detects negation."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import lru_cache
from string import ascii_letters, digits

from pytest_spokenbench.text.chinese import HAN, chinese_digits, has_han, simplified
from pytest_spokenbench.text.normalise import tidy, unaccented
from pytest_spokenbench.text.numbers import english_digits, plain

_TOKEN = re.compile(
    rf"(?P<number>(?:(?<![\w)%][ ])(?<![a-zA-Z\d)%])-|\b(?:negative|minus(?<![\d%] minus)) |负|零下)?\$?"
    r"(?:\d{1,30}/\d{1,30}(?![\d/]|\.\d)|\d{1,30}(?:\.\d{1,30})?|(?<![\w.])\.\d{1,30}))(?:st|nd|rd|th)?"
    rf"|(?P<word>[{HAN}]|[^\W\d_{HAN}]+(?:'[a-z]+)?|[=+*×÷/%])"
    r"|(?P<stop>[!?。\n]|\.(?<!\b[A-Z]\.)(?<!\b[DM]r\.)(?<!\bMrs\.)(?<!\bSt\.))|(?P<pause>[,;:.()、—])",
    re.IGNORECASE,
)
# Where "one" and 一 count nothing.
_NO_COUNT = re.compile(
    r"(?=[tnewaorcblg一十零唯统万之这那哪每另同])(?:\b(?:(?:the|this|that|which|no|each|every|any|another|other"
    r"|right|correct|best|last|good|easy|tricky) one"
    r"(?![ -](?:hundred|thousand|million|point|half|third|quarter))|one(?= (?:of|another|more thing|moment)\b))\b"
    r"|(?<![零一二三四五六七八九十百千万第期周点])(?:一(?=[共下起些样定般直切旦致边会]|点[儿点]|步一步)|十分(?![钟之])|零(?=[食件钱花售上下]))"
    r"|[唯统万之这那哪每另同]一(?![十百千万])(?<![一二两三四五六七八九十]万一)(?<!分之一))",
    re.IGNORECASE,
)
_AMOUNTS = re.compile(
    r"(?=[haot一])(?:(?P<six>\bhalf a dozen\b)|(?P<twelve>\b(?:a|one) dozen\b)|(?P<half>(?:^"
    r"|(?<=\bis ))half(?=\W*$)|一半)"
    r"|(?P<hour>\bhalf an hour\b)|(?P<two>\btwice(?=\W*$)))",
    re.IGNORECASE,
)
_AMOUNT_WORDS = {"six": "6", "twelve": "12", "half": "1/2", "hour": "0.5 hour", "two": "2 times"}
_ROMANS = ["II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIII", "XIV", "XV", "XVI"]
# As in "Henry VIII", which is said "Henry the eighth". A lone V or X is more often a letter.
_ROMAN = re.compile(rf"(?<=[a-z]{{3}} )(?:{'|'.join(n for n in _ROMANS if len(n) > 1)}|iii?|viii?)\b")
# Amounts and times that have several written forms.
_RESPELLINGS: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (re.compile(r"(?<![\d./])(\d+)(?: and (?:a half|1/2)\b|个半)"), r"\1.5"),
    (
        re.compile(r"(?<![\d./])(\d{1,9})(?: and |又| )(\d{1,3})/(\d{1,3})(?![\d/])"),
        lambda m: f"{int(m[1]) * int(m[3]) + int(m[2])}/{m[3]}",
    ),
    (re.compile(r"(?<![\d./])(?:\ban?|(\d+)) (\w+) and 1/2\b", re.I), lambda m: f"{m[1] or 1}.5 {m[2]}"),
    (re.compile(r"(?<![\d./])(\d+)块半"), r"\1.5元"),
    (re.compile(r"(?<![\d个])半(?=个?小时)"), "0.5"),
    (re.compile(r"(?<=\d)比(?=\d)"), ":"),
    (re.compile(r"(?<![\d./])(\d{1,9}) dozen\b"), lambda m: str(int(m[1]) * 12)),
    (re.compile(r"(?<![\d./])(\d)米(\d\d?)(?![\w.])"), r"\1.\2米"),
    (re.compile("(?:星期|礼拜|周)[天日](?![子期])"), "星期日"),
    (re.compile(r"(?<![\d./])(\d+)[块元](\d)(?:[毛角]|(?![\w.]))"), r"\1.\2元"),
    (re.compile(r"(?<![\d./])(\d+) dollars?(?: and)? (\d\d?) cents?\b"), lambda m: f"{m[1]}.{m[2]:0>2} dollars"),
    (re.compile(r"(?<=\d)[点.]([13])刻"), lambda m: f":{15 * int(m[1])}"),
    (re.compile(r"\bhalf past (\d\d?)\b", re.IGNORECASE), r"\1:30"),
    (re.compile(r"\b(?:a )?quarter past (\d\d?)\b", re.IGNORECASE), r"\1:15"),
    (re.compile(r"\b(?:a )?quarter to (\d\d?)\b", re.IGNORECASE), lambda m: f"{int(m[1]) - 1 or 12}:45"),
    (re.compile(r"° ?([CF])\b"), lambda m: " degrees Celsius" if m[1] == "C" else " degrees Fahrenheit"),
    # Whisper often writes 7:30 as 7.30.
    (re.compile(r"\b((?:at|until) [012]?\d)\.([0-5][05])(?=[.,!?]|$| (?:in the|o'clock))", re.I), r"\1:\2"),
]
_TIME = re.compile(
    r"(?<![\d.:])([012]?\d)(?:(?::|点|\.(?=\d\d ?[ap]\.?m\b))([0-5]\d)(?!\d)|(点半)| ([1-5]\d)(?= ?[ap]\.?m\b|[.!]?$))",
    re.IGNORECASE,
)
_DENIES = re.compile(
    r"(?:\b(?:not(?! only| just)|never|neither|nor|without|except|unlike|instead of|rather than)(?: (?!but\b)\S+){0,3}"
    r"(?: n?or(?: \S+){0,2})?|\b(?:no|non|(?<!none other )than)(?: (?:the|an?))?"
    r"|\b(?:al)?though (?:many|some|people)(?: \w+)? (?:think|say|believe)(?: \S+){0,2}"
    r"|(?:不(?! [过错仅但同断少久])|没(?! 错)|并 非|排 除|无 法)(?: (?![而但就])\S+){0,3}|比)$"
)
_DENIED_AFTER = re.compile(
    r"(?:is|are|was) (?:wrong|incorrect|not (?:it|right|correct|the))\b|(?:是 )?(?:不 对|错 [误的]|不 正 确)"
)
_KEPT_CHARACTERS = 3000
_IN_WORD = ascii_letters + digits
_PIECES = {"can't": ("can", "not"), "cannot": ("can", "not"), "won't": ("will", "not"), "%": ("percent",)}


class TokenizedText:
    """A text as lower-case words without accents or plural endings. A number or a Chinese character is one word."""

    spans: list[tuple[int, int]]
    """The start and end of each word in `text`."""

    def __init__(self, text: str) -> None:
        self.original = text
        self.text, self.words, self.spans, self.clauses, self.sentences = _tokenize(text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TokenizedText) and self.original == other.original

    def __hash__(self) -> int:
        return hash(self.original)

    def find(self, phrase: Sequence[str]) -> list[int]:
        """Return the index of each word at which the phrase starts."""
        wanted = list(phrase)
        starts = [at for at, word in enumerate(self.words) if word == wanted[0]] if wanted else []
        return [at for at in starts if self.words[at : at + len(wanted)] == wanted]

    def before(self, at: int, count: int) -> str:
        """Return up to `count` words before word `at`, within its clause."""
        return " ".join(self.words[i] for i in range(max(0, at - count), at) if self.clauses[i] == self.clauses[at])

    def after(self, at: int, count: int) -> str:
        following = range(at + 1, min(len(self.words), at + 1 + count))
        return " ".join(self.words[i] for i in following if self.clauses[i] == self.clauses[at])

    def denies(self, at: int, length: int = 1) -> bool:
        """Whether these words are named only to be rejected, as in "not Paris" or "Paris is wrong"."""
        return bool(_DENIES.search(self.before(at, 7)) or _DENIED_AFTER.match(self.after(at + length - 1, 4)))

    def written(self, at: int) -> str:
        """Return word `at` as it is written in `text`."""
        return self.text[slice(*self.spans[at])]


def is_number(word: str) -> bool:
    return word[-1].isdigit() and word.isascii()


def abridged(reply: str) -> str:
    """Shorten a very long reply to its start and its end, where an answer usually is."""
    if len(reply) <= 2 * _KEPT_CHARACTERS:
        return reply
    opening, close = reply[:_KEPT_CHARACTERS], reply[-_KEPT_CHARACTERS:]
    # Half of a word or a number could pass for a whole one.
    return f"{opening.rstrip(_IN_WORD) or opening}\n{close.lstrip(_IN_WORD)}"


@lru_cache(maxsize=512)
def _tokenize(written: str) -> tuple[str, list[str], list[tuple[int, int]], list[int], list[int]]:
    """Tokenize a text. Each rule reads the same few texts, so the lists are cached and must not be changed."""
    text = with_digits(written)
    for pattern, respelt in _RESPELLINGS:
        text = pattern.sub(respelt, text)
    text = _TIME.sub(_time, text)
    words, spans, clauses, sentences = [], [], [], []
    clause = sentence = 0
    for token in _TOKEN.finditer(text):
        if token["stop"] or token["pause"]:
            clause, sentence = clause + 1, sentence + bool(token["stop"])
            continue
        for word in (_number(token["number"]),) if token["number"] else _word_forms(token["word"]):
            words.append(word)
            spans.append(token.span())
            clauses.append(clause)
            sentences.append(sentence)
    return text, words, spans, clauses, sentences


def with_digits(written: str, *, years: bool = True) -> str:
    """Tidy a text and write its numbers in digits, except where "one" or 一 counts nothing."""
    text = simplified(tidy(written))

    def convert(piece: str) -> str:
        piece = _AMOUNTS.sub(lambda match: _AMOUNT_WORDS[match.lastgroup or ""], piece)
        piece = _ROMAN.sub(lambda match: str(_ROMANS.index(match[0].upper()) + 2), piece)
        return english_digits(chinese_digits(piece) if has_han(piece) else piece, years=years)

    pieces, end = [], 0
    for idiom in _NO_COUNT.finditer(text):
        pieces += [convert(text[end : idiom.start()]), idiom[0]]
        end = idiom.end()
    return "".join([*pieces, convert(text[end:])])


def _time(match: re.Match[str]) -> str:
    """Write a time of day as one number: 5:30, "five thirty" and 五点半 are 530, and 5:00 is 5."""
    minutes = match[2] or match[4] or "30"
    return match[1] if minutes == "00" else match[1] + minutes


def _number(written: str) -> str:
    size = re.sub(r"^[^\d.]+", "", written)
    sign = "" if written.lstrip("$") == size else "-"
    return sign + (size if "/" in size else plain(Decimal(size)))


def _word_forms(written: str) -> tuple[str, ...]:
    word = written.casefold()
    if word in _PIECES:
        return _PIECES[word]
    if word.endswith("n't") and len(word) > 3:
        return word[:-3], "not"
    word = unaccented(word.partition("'")[0])
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")) and word != "does":
        word = (
            re.sub(r"(?<=..)ies$", "y", word) if word.endswith("ies") else re.sub(r"(?<=[cs]h|ss|.x)es$|s$", "", word)
        )
    return (word,)
