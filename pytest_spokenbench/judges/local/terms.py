"""The words of a text that carry its content, and those that put it in doubt.

Every rule reads the same few texts, so the lists are cached and must not be changed.
"""

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from rapidfuzz import fuzz

from pytest_spokenbench.answers.refusals import cannot_answer
from pytest_spokenbench.text.chinese import has_han
from pytest_spokenbench.text.tokens import TokenizedText, is_number

_ENGLISH = """a an the of in on at to for from by with as into and or but so if then than that this these those there
here it its he she they we you i his her their our your my me him them is are was were be been being am do does did
have has had can could would should not no yes what which who whom whose when where why how also very just about answer
called named known well sure think because ok okay um uh hmm one"""
_STOP_WORDS = {*_ENGLISH.split(), *"的了是在和与或吗呢吧啊呀嗯我你他她它们这那就都也很个把被而请", *"=+*×÷/"}
GRAMMAR_WORDS = _STOP_WORDS | {*"不没要会能可以有为多到从对给让得着过还再又但"}
_ENDINGS = {"e", "ed", "ing", "al", "ly", "ic", "ion"}
TAKES_BACK = re.compile(
    r"\b(?:wait|actually|i mean|sorry|correction|second thought|kidding|wrong|incorrect"
    r"|mistake\w*|misconception|myth)\b"
    r"|不 对|等 等|错 了|错 误|其 实|实 际 上|抱 歉|更 正"
)
_QUALIFIES = re.compile(
    r"\b(?:not|no|never|or|but|however|though|although|unlike|except|than|if|unless|maybe|perhaps|might|could"
    r"|(?:some|many|people)(?: \w+)? (?:say|think|believe))\b|[不没或但却]|并 非|虽 然|如 果|可 能|也 许|还 是|有 人"
)
ASKS = re.compile(r"\b(?:what|which|whom?|whose|when|where|why|how)\b|什 么|哪|几|多 少|谁|怎|如 何")
"""The words of an open question. Like the other patterns, it is for a text's words joined by spaces."""
_ASKS_ANYTHING = re.compile(f"{ASKS.pattern}|吗|是 否")
_ASKS_TO_EXPLAIN = re.compile(
    r"\b(?:why|how (?:do|does|did|can|is|are)|explain|describe)\b|为 什 么|为 何|怎 [么样]|如 何|原 因"
)
CONCLUDES = re.compile(r"\b(?:so|therefore|thus|hence)\b|所 以|因 此")
_AUXILIARY_VERBS = "is are was were do does did can could will would has have should"
AUXILIARIES = set(_AUXILIARY_VERBS.split())
NEGATIONS = {"not", "no", "never", "nobody", "nothing", "不", "没"}
SENTENCE_END = re.compile(r"(?<=[.!?]\s)|(?<=[\n。！？])")


class Term(NamedTuple):
    text: str
    at: int
    length: int = 1


@lru_cache(maxsize=512)
def terms(tokenized: TokenizedText, known: TokenizedText | None = None) -> list[Term]:
    """Content words in order, less those that `known` has. In Chinese, each pair of adjacent characters is a term."""
    words, known_words = tokenized.words, known.words if known else []
    # In a text as short as 成都, no character is there for grammar alone.
    stop_words = _STOP_WORDS if len(words) > 4 or not all(map(has_han, words)) else {*"的了是在"}
    seen = set(known_words)
    kept = [word not in stop_words and (has_han(word) or word not in seen) for word in words]
    for size in (2, 3):
        runs = {tuple(known_words[at : at + size]) for at in range(len(known_words))}
        for at in range(len(words) - size + 1):
            run = tuple(words[at : at + size])
            if run in runs and (size == 3 or stop_words.isdisjoint(run)):
                kept[at : at + size] = [False] * size

    def joins(at: int) -> bool:
        pair = range(at, at + 2)
        return (
            0 <= at < len(words) - 1
            and all(kept[i] and has_han(words[i]) for i in pair)
            and tokenized.clauses[at] == tokenized.clauses[at + 1]
        )

    found = []
    for at, word in enumerate(words):
        if joins(at):
            found.append(Term(word + words[at + 1], at, 2))
        elif kept[at] and not joins(at - 1):
            found.append(Term(word, at))
    return found


@lru_cache(maxsize=512)
def places(term: Term, tokenized: TokenizedText) -> list[int]:
    """Where the text has the term. A long word may differ in its ending or by a slip; a number or Chinese may not."""
    if has_han(term.text):
        return tokenized.find(term.text)
    if is_number(term.text):
        return tokenized.find([term.text])
    return [at for at, word in enumerate(tokenized.words) if _same_word(term.text, word)]


@lru_cache(maxsize=512)
def last_sentence(question: TokenizedText) -> TokenizedText:
    """The part of a question that asks: what follows any passage."""
    if not question.words:
        return question
    asking = [n for n in dict.fromkeys(question.sentences) if _ASKS_ANYTHING.search(_sentence(question, n))]
    start = question.sentences.index(asking[-1] if asking else question.sentences[-1])
    return TokenizedText(question.text[question.spans[start][0] :])


def grammar_share(text: TokenizedText) -> float:
    """The share of the words that are there for grammar, which is near 0 in a string of nouns."""
    return fmean(word in GRAMMAR_WORDS for word in text.words)


def asks_yes_or_no(question: TokenizedText) -> bool:
    asking = last_sentence(question)
    opens = bool(asking.words) and asking.words[0] in AUXILIARIES
    is_closed = opens or bool(re.search(r"吗|是否|(.)[不没]\1", asking.text))
    return is_closed and not ASKS.search(" ".join(asking.words)) and "or" not in asking.words


def asks_to_explain(question: TokenizedText) -> bool:
    return _ASKS_TO_EXPLAIN.search(" ".join(last_sentence(question).words)) is not None


def asks_twice(question: TokenizedText) -> bool:
    """Whether a question has two parts, so that a reply may get just one of them right."""
    asking = last_sentence(question).text
    chinese = len(re.findall("什么|哪|几(?:(?:分之|点|月)几)?|多少|谁", asking))
    twice = re.search(rf"\band (?:\w+ )?(?:{ASKS.pattern})|分别|各", asking)
    return question.text.count("?") > 1 or chinese > 1 or twice is not None


def restates(reply: TokenizedText, at: int, asking: TokenizedText) -> bool:
    """Whether the sentence of word `at` takes up at least half of what was asked."""
    asked = terms(asking)
    found = sum(any(reply.sentences[i] == reply.sentences[at] for i in places(term, reply)) for term in asked)
    return found * 2 >= len(asked)


def wavers(text: TokenizedText, at: int = 0, question: TokenizedText | None = None) -> bool:
    """Whether word `at` is denied, hedged or asked about in its sentence, or the text later takes something back.

    What only repeats the question, such as the "never" of a song's title, does not count.
    """
    if not text.words:
        return False
    number, asked = text.sentences[at], " ".join(question.words) if question else ""
    start, end = bisect_left(text.sentences, number), bisect_right(text.sentences, number)
    # A remark that follows in the same sentence casts doubt only by the way that it opens.
    near = " ".join(text.words[start : min(end, bisect_right(text.clauses, text.clauses[at]) + 2)])
    near = re.sub(r"^(?:however|but) " if number else "^$", "", near)
    doubts = any(" ".join(near[m.start() :].split()[:3]) not in asked for m in _QUALIFIES.finditer(near))
    asks = text.text.startswith("?", text.spans[end - 1][1]) and end - start <= 8
    turns = re.match(r"(?:but|however|or|no)\b|[但或]|不 过", _sentence(text, number + 1))
    takes_back = TAKES_BACK.search(" ".join(text.words[at:]))
    return bool(doubts or asks or turns or takes_back) or cannot_answer(text.text[text.spans[start][0] :])


def _sentence(text: TokenizedText, number: int) -> str:
    return " ".join(text.words[bisect_left(text.sentences, number) : bisect_right(text.sentences, number)])


@lru_cache(maxsize=2**16)
def _same_word(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if one == other or len(short) < 4:
        return one == other
    stem = short.removesuffix("e")
    if long.startswith(stem) and long[len(stem) :].lstrip(stem[-1]) in _ENDINGS:
        return True
    # Names get transcribed with other vowels or doubled letters. Austria is still not Australia.
    return len(short) > 5 and fuzz.ratio(one, other) >= 83 and _consonants(one) == _consonants(other)


def _consonants(word: str) -> str:
    phonetic = word.replace("ph", "f").replace("k", "c").replace("z", "s")
    return re.sub(r"(.)\1+", r"\1", re.sub("(?<=.)[aeiouy]", "", phonetic))
