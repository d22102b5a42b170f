"""Finds the question inside a reply, so that saying it back earns nothing."""

import re

from rapidfuzz import fuzz

from pytest_spokenbench.judges.base import Exchange
from pytest_spokenbench.judges.local.terms import ASKS, AUXILIARIES, terms
from pytest_spokenbench.text.tokens import TokenizedText

# A transcript of the question has slips, so this is well under 100.
_MIN_SIMILARITY = 68
_ORDERS = {"name", "tell", "give", "say", "list", "describe", "explain", "write", "suggest", "please", "请", "帮"}
_EDITS = {"fix", "correct", "rewrite", "rephrase", "edit", "improve", "proofread", "改", "修", "纠"}
"""The right reply to such an order is nearly a copy of the rest of it."""
_GREETING = re.compile(
    r"(?:(?:hello|hi|hey|good (?:morning|afternoon|evening|night)|good ?bye|bye|see you(?: later| soon| tomorrow)?"
    r"|nice to meet you|happy (?:new year|holiday)|merry christma|[早午晚] 安|嗨|再 见|拜 拜|新 年 快 乐"
    r"|(?:[你您]|[早晚] 上|[上中下] 午|新 年) 好)s?(?: there| again| [啊呀])? ?)+"
)


def without_echo(exchange: Exchange) -> str:
    """The reply less any copy of the question, which leaves "" of a parrot's. A reference is never a copy.

    Neither is a greeting that is returned.
    """
    question, reply = TokenizedText(exchange.question), TokenizedText(exchange.reply)
    if not question.words or not reply.words or _GREETING.fullmatch(" ".join(question.words)):
        return exchange.reply
    start, end = 0, len(reply.words)
    if end > len(question.words) and (window := fuzz.partial_ratio_alignment(question.words, reply.words)):
        start, end = window.dest_start, window.dest_end
    # A word or two of a question turn up in any sentence about it, as in "Two?" and "It is two".
    if len(question.words) <= 2 and start and reply.clauses[start - 1] == reply.clauses[start]:
        return exchange.reply
    copy = reply.words[start:end]
    similarity = fuzz.ratio(question.words, copy)
    if similarity < _MIN_SIMILARITY or not _still_asks(question, copy, reply.text, similarity):
        return exchange.reply
    said = reply.words if len(reply.words) - len(copy) <= 2 else copy
    if any(_answers(said, TokenizedText(each), question, similarity) for each in exchange.references):
        return exchange.reply
    # A slip can make the copy a word or two longer than the question.
    within = reply.clauses[0] == reply.clauses[start] and reply.clauses[end - 1] == reply.clauses[-1]
    if similarity < 100 and len(reply.words) - len(copy) <= 2 and within:
        return ""
    rest = f"{reply.text[: reply.spans[start][0]]} {reply.text[reply.spans[end - 1][1] :]}"
    return rest.strip(" \n.,?!。") if TokenizedText(rest).words else ""


def _still_asks(question: TokenizedText, copy: list[str], reply: str, similarity: float) -> bool:
    """Tells "What is the capital of France" from "The capital of France is Paris"."""
    passage = len(question.words) >= 20 and question.sentences[-1] > question.sentences[0]
    if question.words[0] in _EDITS and question.words[0] not in copy:
        return False
    if reply.rstrip().endswith("?") or similarity == 100 or (passage and similarity >= 75):
        return True
    cues = re.findall(f"{ASKS.pattern}|[吗呢]|还 是", " ".join(question.words))
    last = question.sentences.index(question.sentences[-1])
    if not cues and question.words[last] in AUXILIARIES:
        cues = [" ".join(question.words[last : last + 2])]
    cues = cues or [word for word in question.words[:1] if word in _ORDERS]
    return all(f" {cue} " in f" {' '.join(copy)} " for cue in cues) if cues else similarity >= 75


def _answers(copy: list[str], reference: TokenizedText, question: TokenizedText, similarity: float) -> bool:
    """Whether the seeming copy is as much like the reference, or has what the reference adds to the question."""
    key = terms(reference, question)

    def has_key(words: list[str]) -> bool:
        return all(term.text in ("".join(words) if term.length > 1 else words) for term in key)

    return (has_key(copy) and not has_key(question.words)) or fuzz.ratio(reference.words, copy) >= similarity
