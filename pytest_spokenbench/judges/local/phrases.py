"""Checks a reply against a reference in words: a name, a phrase or an explanation.

A verdict is sure only where the reply has just one candidate answer.
"""

import re
from typing import NamedTuple

from rapidfuzz import fuzz

from pytest_spokenbench.answers.refusals import cannot_answer
from pytest_spokenbench.answers.words import TITLES
from pytest_spokenbench.judges.local.base import AnswerCheck
from pytest_spokenbench.judges.local.terms import (
    CONCLUDES,
    NEGATIONS,
    SENTENCE_END,
    Term,
    asks_to_explain,
    asks_twice,
    last_sentence,
    places,
    restates,
    terms,
    wavers,
)
from pytest_spokenbench.text.chinese import has_han
from pytest_spokenbench.text.tokens import TokenizedText, is_number

_SHORT = 4
"""The most key terms in a reference that is a name or a phrase. One with more is an explanation."""

_EITHER = re.compile("(?:可能|也许|或许)[^。]{1,12}(?:也可能|也许|或)|不是[^,。]{1,8}就是|要么[^。]{1,12}要么")
_NEXT_CHOICE = re.compile(r",? or |,?或者?|[,、]")
_CHOICES = re.compile(
    r"(?:[^\s,、]+ ){0,2}[^\s,、]+(?:[,、] ?(?:[^\s,、]+ ){0,2}[^\s,、]+){0,20}?(?:,? or |,?或)(?:[^\s,]+ ?){1,4}"
)
_MAYBE = re.compile(r"(?i)\b(?:(?:could|might|may) (?:be|have been)|maybe|perhaps|possibly|probably)\b|可能|也许|大概")
_JOINTS = {"or", "and", "while", "whereas", "into", *"或和及与并而"}
_RELATIONS = {"of", "near", "with", "to", "after", "before", "like", "from", "in"}
_POINTERS = {"after", "before", "behind", "beside", "near"}
_NARROWING = {"north", "south", "east", "west", "northern", "southern", "new", "non", "anti", "half", "vice"}
_PREDICATE = re.compile(rf"\b(?:is|was|are|were|by|called)(?: (?!(?:{'|'.join(_RELATIONS)})\b)\S+){{0,5}}$")
_ASKS_FOR_NAME = re.compile(
    r"(?i)\b(?:who|capital|(?:which|what) (?:\w+ )?(?:city|town|planet|day|month|language|person|man|woman))\b"
)
_ASKS_FOR_PLACE = re.compile(r"(?i)^where\b|\b(?:country|nation)\b")
"""Questions for a place, where another name is not surely wrong, since a place may have several."""


class _Overlap(NamedTuple):
    key: list[Term]
    """What the reference adds to the question."""
    hits: list[Term]
    """The part of the key that the reply asserts."""
    own: list[Term]
    """What the reply adds to both."""


def by_words(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> AnswerCheck | None:
    """Compare the reply with the reference's key words. Return None if it takes their meaning to tell."""
    key, hits, own = _overlap(reply, reference, question)
    if not key:
        found = any(not reply.denies(at, len(reference.words)) for at in reply.find(reference.words))
        return AnswerCheck(found, f"It {'says' if found else 'does not say'} the reference.")
    short = len(key) <= _SHORT and not asks_to_explain(question)
    missing = [term for term in key if term not in hits]
    if short and any(places(term, reply) for term in missing):
        return AnswerCheck(False, "It has the reference's words, but denies what the reference says.")
    if short and hits and _is_guess(reply, own, reference, question):
        return AnswerCheck(False, "It offers the reference as one of several guesses.", unparsed=True, final=True)
    # With nothing else in the reply, a name may be spelt or ordered otherwise, or cut to its surname.
    bare_name = not own and all(_is_named(reference, term.at) and not places(term, question) for term in key)
    bare_name = bare_name and key[-1] in hits and not wavers(reply) and not asks_twice(question)
    if not missing or _spelt_alike(reply, reference):
        closed = short or _is_name(reference, key)
        sure = (closed and _gives_only(reply, reference, question)) or (bare_name and not missing)
        return AnswerCheck(True, "It has the reference's key words.", sure)
    if cannot_answer(reply.text) and not cannot_answer(reference.text) and len(hits) * 2 < len(key):
        return AnswerCheck(False, "It says that it cannot answer.", unparsed=True)
    if short and any(is_number(term.text) for term in missing):
        return AnswerCheck(False, "It lacks a number of the reference.")
    clipped = any(reply.words == [term.text[0]] for term in key if term.length > 1)  # 东 is short for 东方.
    if not own and (len(hits) > 1 or len(hits) * 3 >= len(key) or key[-1] in hits or clipped):
        surname = bare_name and len(reference.words) == 2 and question.words[:1] == ["who"]
        return AnswerCheck(True, "It gives a shorter form of the reference.", surname)
    if not own:
        copied = bool(question.find(reply.words))
        return AnswerCheck(False, "It adds nothing to the question's own words.", unparsed=True, final=copied)
    if not _is_name(reference, key):
        return None
    if all(term.text in TITLES for term in hits):
        hits = []
    enough = len(hits) * 2 >= len(key) or (key[-1] in hits and "and" not in reference.words)
    if enough and not _replaces(reply, reference, own, hits, missing):
        return AnswerCheck(True, "It has most of the name in the reference.")
    return AnswerCheck(
        False, "It does not give the name in the reference.", not hits and _names_another(reply, reference, question)
    )


def by_share(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> AnswerCheck:
    """Guess that a reply is right if it has half of what the reference adds to the question."""
    key, hits, own = _overlap(reply, reference, question)
    missing = [term for term in key if term not in hits]
    # "Plants give off nitrogen" has most of "Plants give off oxygen", and misses its point.
    swapped = len(own) <= 2 >= len(missing) and not {key[0], key[-1]} <= set(hits)
    if len(hits) >= len(missing) and not (swapped and _replaces(reply, reference, own, hits, missing)):
        return AnswerCheck(True, f"It has {len(hits) / len(key):.0%} of the reference's key words.")
    return AnswerCheck(False, "It lacks the reference's key words.")


def near_miss(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> str:
    """How the reply differs from a name or a phrase that it nearly gives, as "Premium" does from "Premium Plus".

    Empty if it does not. A person may go by a surname, or by a fuller name.
    """
    key, hits, own = _overlap(reply, reference, question)
    has_title = not (TITLES - {"the"}).isdisjoint((*reference.words, *reply.words))
    is_a_person = has_title or not {"who", "whom", "whose", "谁"}.isdisjoint(question.words)
    if not 0 < len(key) <= _SHORT or (is_a_person and key[-1] in hits):
        return ""
    if any(term not in hits and term.text not in TITLES for term in key) and not _spelt_alike(reply, reference):
        return f"It gives only a part of {reference.original.strip()}."

    def is_extended(start: int) -> bool:
        end = start + len(reference.words)
        beside = [term for term in own if reply.clauses[term.at] == reply.clauses[start]]
        return any(
            (term.at == end and _is_named(reply, end)) or (term.at == start - 1 and term.text in _NARROWING)
            for term in beside
        )

    starts = reply.find(reference.words)
    if starts and _is_name(reference, key) and all(map(is_extended, starts)):
        return f"It gives a longer name than {reference.original.strip()}."
    return ""


def _overlap(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> _Overlap:
    # A reference that is drawn from a passage adds something only to the sentence that asks.
    key = terms(reference, question) or terms(reference, last_sentence(question)) or terms(reference)
    hits = [
        term
        for term in key
        if any(
            len(key) > _SHORT or reply.denies(at, term.length) == reference.denies(term.at, term.length)
            for at in places(term, reply)
        )
    ]
    given = terms(reply, question) or terms(reply, last_sentence(question))
    return _Overlap(key, hits, [term for term in given if not places(term, reference)])


def _is_guess(reply: TokenizedText, own: list[Term], reference: TokenizedText, question: TokenizedText) -> bool:
    """Whether a short reply lists the reference beside other answers."""
    if not own or {"or", "或"} & set(reference.words) or len(set(reference.clauses)) > 1:
        return False
    clauses, plural = len(set(reply.clauses)), not {"are", "were", "list", "些"}.isdisjoint(question.words)
    listed = clauses >= 4 and len(reply.words) <= 2 * clauses and not plural
    return (
        listed
        or (not plural and any(_is_among_choices(each, reference, question) for each in SENTENCE_END.split(reply.text)))
        or bool(_EITHER.search(reply.text))
        or (len(own) <= 2 and not {"or", "maybe", "或"}.isdisjoint(reply.words))
    )


def _is_among_choices(sentence: str, reference: TokenizedText, question: TokenizedText) -> bool:
    """Whether the reference is one item of an "A, B or C" that follows a "maybe", or is all that a sentence says."""
    if not (run := _CHOICES.search(sentence)) or not NEGATIONS.isdisjoint(TokenizedText(run[0]).words):
        return False
    items = [each for each in map(TokenizedText, _NEXT_CHOICE.split(run[0])) if terms(each, question)]
    having = [any(places(term, item) for term in terms(reference, question)) for item in items]
    if _MAYBE.search(sentence[: run.end()]):
        return sum(having) == 1 < len(items)
    besides = terms(TokenizedText(sentence.replace(run[0], " ")), question)
    return sum(having) == 1 and len(items) >= 3 and len(besides) <= 1


def _is_name(text: TokenizedText, key: list[Term]) -> bool:
    """A name or a short Chinese word, which a reply either has or lacks."""
    if all(has_han(term.text) for term in key):
        return len(key) <= 2
    return 2 * sum(_is_named(text, term.at) for term in key) > len(key)


def _spelt_alike(reply: TokenizedText, reference: TokenizedText) -> bool:
    """Whether one has the other's letters split another way, as "Abid Ali" and "Abidali" do."""
    wanted = "".join(reference.words)
    split = len(wanted) > 3 and wanted.isalpha() and re.search(rf"\b{' ?'.join(wanted[:60])}\b", " ".join(reply.words))
    return bool(split) and not wavers(reply)


def _replaces(
    reply: TokenizedText, reference: TokenizedText, own: list[Term], hits: list[Term], missing: list[Term]
) -> bool:
    """Whether another word stands just where the reference has one, as in "Emmitt Smith" for "Timmy Smith"."""
    return any(
        new.at - at == lost.at - hit.at
        and abs(new.at - at) <= 3
        # A first name has short and foreign forms, which mostly keep its initial.
        and not (lost.at < hit.at and _is_named(reference, hit.at) and new.text[0] == lost.text[0])
        and (reply.clauses[new.at] == reply.clauses[at] or "and" in reference.words)
        for hit in hits
        for at in places(hit, reply)
        for lost in missing
        if not any(term.text.startswith(lost.text) or lost.text.startswith(term.text) for term in own)
        for new in own
    )


def _gives_only(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> bool:
    """Whether the reply gives the reference's phrase whole, as its first answer, and never goes back on it."""
    asking = last_sentence(question)
    key = terms(reference, asking)
    phrase = reference.words[key[0].at : key[-1].at + key[-1].length] if key else []
    if not (starts := reply.find(phrase)) or wavers(reference) or asks_twice(question):
        return False
    start, end = starts[0], starts[0] + len(phrase)
    if re.match("[A-Za-z0-9]", reply.text[reply.spans[end - 1][1] :]) or wavers(reply, start, question):
        return False
    # "The one after Mars" and "Mars's neighbour" only point to the answer.
    owns = reply.written(end - 1).endswith("'s") and "'" not in reference.text
    if owns or reply.before(start, 1) in _POINTERS - {*question.words}:
        return False
    others = [term for term in terms(reply, asking) if not places(term, reference)]
    if question.find(phrase) or CONCLUDES.search(" ".join(reply.words[end:])):
        return not others  # The question's passage names the rivals too, or a conclusion is still to come.
    named, framed, sentence = _is_named(reply, start), restates(reply, start, asking), reply.sentences[start]
    rivals = _names(reply, others, asking) if named else others
    # A sentence that takes up the question outranks the background given before it, unless that took it up too.
    if any(not (named and framed) or restates(reply, t.at, asking) for t in rivals if reply.sentences[t.at] < sentence):
        return False
    if any(_competes(reply, term, start, end, framed) for term in rivals if reply.sentences[term.at] == sentence):
        return False
    # If other things are named afterwards, the phrase must be put as the answer, and none of them may be.
    later = [term for term in rivals if term.at >= end]
    leads = {reply.before(t.at, 3) for t in later if not reply.after(t.at + t.length - 1, 1)}
    if any(re.search(r"\bit(?: is)?$|^(?:应 该 )?是$", lead) for lead in leads):
        return False
    if not later or _PREDICATE.search(reply.before(start, 3)) or (framed and named):
        return True
    alone = "" not in leads and all(reply.clauses[term.at] != reply.clauses[start] for term in others)
    return framed or alone


def _names_another(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> bool:
    """Whether the reference is a proper name, and the reply gives only names that are nothing like it.

    It goes by capitals, and so is never sure in Chinese, where a right name may be transcribed in other characters.
    """
    asking = last_sentence(question)
    key, own = terms(reference, asking), terms(reply, asking)
    names = _names(reply, own, asking)
    asked = _ASKS_FOR_NAME.search(asking.text) is not None
    # Any word has a capital at the start of a sentence.
    if _ASKS_FOR_PLACE.search(asking.text) or not any(reply.before(t.at, 1) or (asked and not t.at) for t in names):
        return False
    # So one capitalised word may be a common noun, which the reply may give in other words beside some name.
    if not asked and len(key) == 1 and len(own) > 2 * len(names):
        return False
    one, other = ("".join(term.text for term in each) for each in (key, names))
    initials = any(
        text.written(term.at).isupper() and any(word.text[0] == term.text[0] for word in name)
        for text, chosen, name in ((reply, names, key), (reference, key, names))
        for term in chosen
    )
    alike = any(fuzz.ratio(wanted.text, given.text) >= 70 for wanted in key for given in names)
    return not (initials or alike or fuzz.partial_ratio(one, other) >= 80)


def _is_named(text: TokenizedText, at: int) -> bool:
    return text.written(at)[0].isupper()


def _names(reply: TokenizedText, chosen: list[Term], asking: TokenizedText) -> list[Term]:
    """The capitalised terms, less those that fill out a name in the question, as "Greta" does for "Garbo"."""
    asked = {term.text for term in terms(asking) if _is_named(asking, term.at)}
    return [term for term in chosen if _is_named(reply, term.at) and reply.after(term.at, 1) not in asked]


def _competes(reply: TokenizedText, term: Term, start: int, end: int, framed: bool) -> bool:
    """Whether another word of the sentence may be its answer, in place of the words from `start` to `end`."""
    apart = reply.clauses[term.at] != reply.clauses[start]
    if term.at >= end:
        # "Carbon monoxide" is not "carbon", and in "Paris and Lyon" neither is the answer.
        gap = reply.words[end : term.at]
        if gap:
            return len(gap) <= 2 and not _JOINTS.isdisjoint(gap)
        return "、" in reply.text[reply.spans[start][0] : reply.spans[term.at][0]] or not apart
    gap = reply.words[term.at + term.length : start]
    if has_han(term.text) or not _JOINTS.isdisjoint(gap[-2:]):
        return True
    if not apart and len(gap) <= 2 and _RELATIONS.isdisjoint(gap):
        return term.text in _NARROWING  # "Sir Edmund Hillary" is "Hillary", but "West Virginia" is not "Virginia".
    # In "The dragon in the novel by Paolini is Saphira", the verb shows which is the answer.
    lead = reply.before(term.at, 5)
    if _is_named(reply, term.at) and (term.at == 0 or re.search(rf"\b(?:is|was{'|by' * apart})$", lead)):
        return True
    return not _PREDICATE.search(" ".join(gap)) and (not framed or not lead or _PREDICATE.search(lead) is not None)
