"""Decides whether a reply in words has just one candidate answer, so that a rule can be sure of it."""

import re
from itertools import takewhile

from dateutil.parser import parserinfo
from rapidfuzz import fuzz

from pytest_spokenbench.judges.local.terms import Term, asks_twice, last_sentence, places, restates, terms, wavers
from pytest_spokenbench.text.chinese import has_han
from pytest_spokenbench.text.tokens import TokenizedText

_CALENDAR = {names[-1].lower() for names in (*parserinfo.WEEKDAYS, *parserinfo.MONTHS)}
_JOINTS = {"or", "and", "while", "whereas", "into", *"或和及与并而"}
_RELATIONS = {"of", "near", "with", "to", "after", "before", "like", "from", "in"}
_NARROWING = {"north", "south", "east", "west", "northern", "southern", "new", "non", "anti", "half", "vice"}
_PREDICATE = re.compile(rf"\b(?:is|was|are|were|by|called)(?: (?!(?:{'|'.join(_RELATIONS)})\b)\S+){{0,5}}$")
_CONCLUDES = re.compile(r"\b(?:so|therefore|thus|answer)\b|所 以|因 此|答 案")
_ASKS_FOR_NAME = re.compile(
    r"\b(?:who|capital|(?:which|what) (?:city|planet|day|month|language|person|man|woman))\b",
    re.I,
)
_ASKS_FOR_PLACE = re.compile(r"\b(?:where|country|nation)\b", re.IGNORECASE)


def gives_only(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> bool:
    """Whether the reply gives the reference's phrase whole, as its first answer, and never goes back on it."""
    asking = last_sentence(question)
    if not (key := terms(reference, asking)):
        return False
    phrase = reference.words[key[0].at : key[-1].at + key[-1].length]
    if len(key) == len(phrase) and not has_han(key[0].text) and not reply.find(phrase):
        spelt = (at for at in places(key[0], reply) if all(at + n in places(t, reply) for n, t in enumerate(key)))
        phrase = next((reply.words[at : at + len(key)] for at in spelt if is_named(reply, at)), phrase)
    if not (starts := reply.find(phrase)) or wavers(reference) or asks_twice(question):
        return False
    start, end = starts[0], starts[0] + len(phrase)
    runs_on = re.match("[A-Za-z0-9]", reply.text[reply.spans[end - 1][1] :]) is not None
    if runs_on or wavers(reply, start, question):
        return False
    others = [term for term in terms(reply, asking) if not places(term, reference) and not start <= term.at < end]
    if question.find(phrase):
        return not others  # The question's passage names the rivals too.
    named = is_named(reply, start)
    sentence = reply.sentences[start]
    rivals = _names(reply, others, asking) if named else others
    earlier_names = [term for term in rivals if reply.sentences[term.at] < sentence]
    # A sentence that takes up the question outranks the background given before it, unless that took it up too.
    if earlier_names and not (
        named
        and restates(reply, start, asking)
        and not any(restates(reply, t.at, asking) or t.at == 0 for t in earlier_names)
    ):
        return False
    *earlier, conclusion = _CONCLUDES.split(" ".join(reply.words[end:]))
    if earlier and " ".join(phrase) not in conclusion:
        return False
    framed = restates(reply, start, asking)
    if any(_competes(reply, term, start, end, framed) for term in rivals if reply.sentences[term.at] == sentence):
        return False
    if not (later := [term for term in rivals if term.at >= end]):
        return True
    # Other things are named afterwards, so the phrase must be put as the answer, and none of them may be.
    alone = all(reply.clauses[term.at] != reply.clauses[start] for term in others)
    put_off = [t for t in terms(asking) if (found := places(t, reply)) and reply.sentences[found[0]] > sentence]
    leads = {reply.before(t.at, 2) for t in later if not reply.after(t.at + t.length - 1, 1)}
    if any(re.search(r"\bit(?: is)?$", lead) for lead in leads):
        return False
    predicated = _PREDICATE.search(reply.before(start, 3)) is not None
    return (framed and (named or predicated or not put_off)) or (
        not put_off and (predicated or (alone and "" not in leads))
    )


def names_another(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> bool:
    """Whether the reference is a proper name, and the reply plainly gives one that is nothing like it.

    It goes by capitals, and so is never sure in Chinese, where a right name may be transcribed in other characters.
    """
    asking = last_sentence(question)
    key, own = terms(reference, asking), terms(reply, asking)
    asked = _ASKS_FOR_NAME.search(asking.text) is not None
    # Places have too many other names, as America has.
    if not key or not own or _ASKS_FOR_PLACE.search(asking.text) or wavers(reply, 0, question):
        return False
    names = [term for term in _names(reply, own, asking) if reply.sentences[term.at] == 0]
    # Any word has a capital at the start of a reply.
    if (
        not names
        or (names[-1].at == 0 and (not asked or (len(own) > 1 and not restates(reply, 0, asking))))
        or any(_may_abbreviate(reply, t.at, key) for t in names)
    ):
        return False
    # One capitalised word may be a common noun, which the reply may give in other words beside some name.
    if not asked and len(key) == 1 and sum(reply.sentences[term.at] == 0 for term in own) > len(names) + 1:
        return False
    if len(key) == len(own) == 1 and {key[0].text, own[0].text} <= _CALENDAR:
        return True
    alike = any(fuzz.ratio(one.text, other.text) >= 70 for one in key for other in names)
    return (
        not alike
        and not any(_may_abbreviate(reference, t.at, names) for t in key)
        and fuzz.partial_ratio("".join(t.text for t in key), "".join(t.text for t in names)) < 70
    )


def is_named(text: TokenizedText, at: int) -> bool:
    return text.written(at)[0].isupper()


def _may_abbreviate(text: TokenizedText, at: int, name: list[Term]) -> bool:
    return text.written(at).isupper() and any(term.text[0] in text.words[at] for term in name)


def _names(reply: TokenizedText, chosen: list[Term], asking: TokenizedText) -> list[Term]:
    """The capitalised terms, less those that fill out a name in the question, as "Greta" does for "Garbo"."""
    asked = {term.text for term in terms(asking)}

    def fills_out(at: int) -> bool:
        run = takewhile(
            lambda i: is_named(reply, i) and reply.clauses[i] == reply.clauses[at],
            range(at, min(at + 3, len(reply.words))),
        )
        return any(reply.words[i] in asked for i in run)

    def only_opens(at: int) -> bool:
        """Whether the word has its capital from opening a sentence, like "According" and "During"."""
        return not reply.before(at, 1) and reply.after(at, 1) in ("to", "the", "that", "this", "it", "question")

    return [t for t in chosen if is_named(reply, t.at) and not fills_out(t.at) and not only_opens(t.at)]


def _competes(reply: TokenizedText, term: Term, start: int, end: int, framed: bool) -> bool:
    """Whether another word of the sentence may be its answer, in place of the words from `start` to `end`."""
    apart = reply.clauses[term.at] != reply.clauses[start]
    if term.at >= end:
        # "Carbon monoxide" is not "carbon", and in "Paris and Lyon" neither is the answer.
        gap = reply.words[end : term.at]
        full_name = framed and end - start > 1 and is_named(reply, start)
        extends = not gap and not apart and not full_name and not term.text.endswith(("ing", "ed"))
        listed = "、" in reply.text[reply.spans[end - 1][1] : reply.spans[term.at][0]]
        return listed or extends or (len(gap) <= 3 and not _JOINTS.isdisjoint(gap))
    gap = reply.words[term.at + term.length : start]
    if has_han(term.text) or not _JOINTS.isdisjoint(gap[-3:]):
        return True
    if not apart and len(gap) <= 2 and _RELATIONS.isdisjoint(gap) and "'" not in reply.written(term.at):
        return term.text in _NARROWING  # "Sir Edmund Hillary" is "Hillary", but "West Virginia" is not "Virginia".
    # In "The dragon in the novel by Paolini is Saphira", the verb shows which is the answer.
    lead = reply.before(term.at, 5)
    if is_named(reply, term.at) and (term.at == 0 or re.search(rf"\b(?:is|was{'|by' * apart})$", lead)):
        return True
    if not is_named(reply, start) and len(gap) > 2 and not _PREDICATE.search(" ".join(gap)):
        return True
    return not _PREDICATE.search(" ".join(gap)) and (not framed or not lead or _PREDICATE.search(lead) is not None)
