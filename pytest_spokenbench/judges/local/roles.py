"""Overrules a match in which the reply has the reference's number or words, but says another thing with them."""

import re
from itertools import pairwise

from pytest_spokenbench.answers.amounts import UNITS
from pytest_spokenbench.answers.words import NAMES_THAT_ARE_WORDS
from pytest_spokenbench.judges.local.base import AnswerCheck
from pytest_spokenbench.judges.local.terms import CONCLUDES, last_sentence, restates, terms
from pytest_spokenbench.text.tokens import TokenizedText, is_number

_LABEL = r"gate|room|platform|seat|floor|extension|option|line|page|terminal|flight|desk|counter|track|aisle|row"
_ASKS_FOR_A_COUNT = re.compile(r"\bhow many\b|(?:几|多 少) [个件次人位张本只]")
_ASKS_FOR_A_LABEL = re.compile(rf"\b(?:which|what)(?: is (?:the|my|our))? (?:{_LABEL})\b")
_MONTH = "january|february|march|april|june|july|august|september|october|november|december"
_ROLES = {
    "a time": re.compile(r"(?:\b(?:at|until) #(?: in the .*)?$|# (?:[ap] ?m|o ?clock)\b|# 点)"),
    "a date": re.compile(rf"\b(?:{_MONTH}) #|# (?:of )?(?:{_MONTH})\b|# [月号日]"),
    "a key to press": re.compile(r"(?:\b(?:pres+|dial)|按) #"),
}
"""The words around a number, which is `#`. A plural's s is cut from them."""
_LABELLED = re.compile(rf"\b(?:{_LABEL})(?: number)? #")
_ASKS_FOR_A_NAME = re.compile(r"\b(?:who|whom|whose|month|(?:your|my|hi|his|her|their|first|last) name|surname)\b")
_DIRECTIONS = {"to", "from"}
_LONGEST_PHRASE = 12


def in_its_role(
    check: AnswerCheck, reply: TokenizedText, reference: TokenizedText, question: TokenizedText
) -> AnswerCheck:
    """The check, unless it finds the reply right for words that play another role there. That is never sure."""
    if not check.right:
        return check
    asking = last_sentence(question)
    if len(reference.words) == 1 and is_number(reference.words[0]):
        return _bare_number(check, reply, reference.words[0], asking)
    if reason := _common_word(reply, reference, asking) or _swapped(reply, reference):
        return AnswerCheck(False, reason)
    return check


def _bare_number(check: AnswerCheck, reply: TokenizedText, number: str, asking: TokenizedText) -> AnswerCheck:
    asked, found = " ".join(asking.words), reply.find([number])
    counts = _ASKS_FOR_A_COUNT.search(asked) is not None
    if not found or not (counts or _ASKS_FOR_A_LABEL.search(asked)):
        return check
    if all(roles := [_other_role(reply, at, asking, counts=counts) for at in found]):
        return AnswerCheck(False, f"It has {number} only as {roles[0]}.")
    # Only the meaning tells "He gave away 42" from "He keeps 42", so the language model reads such a reply.
    at = found[0]
    has_own_verb = any(term.at == at - 1 for term in terms(reply, asking)) and not restates(reply, at, asking)
    is_worked = sum(map(is_number, reply.words)) > 1 or CONCLUDES.search(" ".join(reply.words))
    return check._replace(sure=False, final=False) if counts and has_own_verb and not is_worked else check


def _other_role(reply: TokenizedText, at: int, asking: TokenizedText, *, counts: bool) -> str:
    """What the number at word `at` is, if that is plainly not what was asked for."""
    around = f"{reply.before(at, 2)} # {reply.after(at, 3)}".strip()
    if any(word in UNITS for word in asking.words):
        return ""
    if "$" in reply.written(at) or (reply.after(at, 1) in UNITS and reply.after(at, 1) not in ("st", "nd", "rd", "th")):
        return "an amount"
    if counts and _LABELLED.search(around) and reply.before(at, 1) not in asking.words:
        return "a label"
    return next((role for role, pattern in _ROLES.items() if pattern.search(around)), "")


def _common_word(reply: TokenizedText, reference: TokenizedText, asking: TokenizedText) -> str:
    """The reason, if a name was asked for and the reply has only the word, as "your bill" is for Bill."""
    name = reference.original.strip(" .")
    if name not in NAMES_THAT_ARE_WORDS or not _ASKS_FOR_A_NAME.search(" ".join(asking.words)):
        return ""
    written = [reply.written(at) for at in reply.find(reference.words)]
    is_word = written and all(map(str.islower, written)) and not reply.text.islower()
    return f'It has the word "{written[0]}", and not the name {name}.' if is_word else ""


def _swapped(reply: TokenizedText, reference: TokenizedText) -> str:
    """The reason, if the reply has all of the reference's parts and joins the wrong ones, as "4 Oak Street, Flat 12".

    Parts that only come in another order are no fault.
    """
    words = reference.words
    if len(words) > _LONGEST_PHRASE or not all(term.text in reply.words for term in terms(reference)):
        return ""
    parts = {term.text for term in terms(reference) if is_number(term.text) or reference.written(term.at).istitle()}
    wanted, given = _neighbours(reference), _neighbours(reply)
    for one, other in wanted - given:
        for pair in given - wanted:
            if pair[0] == one and (one in parts or one in _DIRECTIONS):
                meant, said = other, pair[1]
            elif pair[1] == other and other in parts:
                meant, said = one, pair[0]
            else:
                continue
            is_alike = said in parts or (is_number(said) and one not in _DIRECTIONS)
            if meant in parts and is_alike and is_number(said) == is_number(meant):
                return "It has the reference's parts, but puts one in another's place."
    return ""


def _neighbours(text: TokenizedText) -> set[tuple[str, str]]:
    """Each two words that follow each other within a clause."""
    return {pair for at, pair in enumerate(pairwise(text.words)) if text.clauses[at] == text.clauses[at + 1]}
