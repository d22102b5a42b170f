"""Checks a reply against a reference in words: a name, a phrase or an explanation."""

import re
from typing import NamedTuple

from pytest_spokenbench.judges.local.answer_check import AnswerCheck
from pytest_spokenbench.judges.local.base import TextModels
from pytest_spokenbench.judges.local.candidates import gives_only, is_named, names_another
from pytest_spokenbench.judges.local.terms import Term, asks_twice, last_sentence, places, terms, wavers
from pytest_spokenbench.text.chinese import has_han
from pytest_spokenbench.text.tokens import TokenizedText, is_number, refuses

# To the embedding model, opposites are near in meaning.
_OPPOSITE_PAIRS = """more/less more/fewer most/least increase/decrease rise/fall up/down left/right higher/lower
high/low before/after faster/slower larger/smaller bigger/smaller longer/shorter heavier/lighter hotter/colder
taller/shorter older/younger closer/farther closer/further 大/小 多/少 高/低 高/矮 长/短 重/轻 快/慢 远/近
north/south east/west odd/even positive/negative male/female man/woman inside/outside
增加/减少 上升/下降 升高/降低 变大/变小"""
OPPOSITES = [set(pair.split("/")) for pair in _OPPOSITE_PAIRS.split()]
_ASKS_TO_EXPLAIN = re.compile(
    r"\b(?:why|how (?:do|does|did|can|is|are)|explain|describe)\b|为 什 么|为 何|怎 [么样]|如 何|原 因"
)
_SHORT = 4
"""The most key terms in a reference that is a name or a phrase. One with more is an explanation."""
_SAME_MEANING = 0.8
_SAME_WITH_SHARED_WORDS = 0.45
_SAME_EXPLANATION = 0.55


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
    short = len(key) <= _SHORT and not _ASKS_TO_EXPLAIN.search(" ".join(last_sentence(question).words))
    missing = [term for term in key if term not in hits]
    if short and len(hits) * 2 <= len(key) and any(places(term, reply) for term in missing):
        return AnswerCheck(False, "It has the reference's words, but denies what the reference says.")
    if short and hits and _is_guess(reply, hits, own, reference, question):
        return AnswerCheck(False, "It offers the reference as one of several guesses.", unparsed=True)
    # With nothing else in the reply, a name may be spelt or ordered otherwise, or cut to its surname.
    bare_name = not own and all(is_named(reference, term.at) for term in key) and key[-1] in hits
    bare_name = bare_name and not (wavers(reply) or asks_twice(question) or any(places(t, question) for t in key))
    if not missing or _spelt_alike(reply, reference):
        sure = (short or _is_name(reference, key)) and (
            gives_only(reply, reference, question) or (not missing and bare_name)
        )
        return AnswerCheck(True, "It has the reference's key words.", sure)
    if refuses(reply.text) and not refuses(reference.text) and len(hits) * 2 < len(key):
        return AnswerCheck(False, "It says that it cannot answer.", unparsed=True)
    if any({lost.text, new.text} in OPPOSITES for lost in missing for new in own):
        return AnswerCheck(False, "It says the opposite of the reference.")
    if (
        not hits
        and not own
        and any(reply.words[0] == term.text[0] and len(reply.words) == 1 for term in key if term.length > 1)
    ):
        return AnswerCheck(True, "It gives a shorter form of the reference.")
    if not hits and not own:
        return AnswerCheck(False, "It adds nothing to the question's own words.", unparsed=True)
    if short and any(is_number(term.text) for term in missing):
        return AnswerCheck(False, "It lacks a number of the reference.")
    if hits and not own and (len(hits) * 3 >= len(key) or len(hits) > 1 or key[-1] in hits):
        surname = bare_name and len(key) == len(reference.words) == 2 and question.words[:1] == ["who"]
        return AnswerCheck(True, "It gives a shorter form of the reference.", surname)
    names = [term for term in key if term.at > 0 and is_named(reference, term.at)]
    if short and hits and names and not set(names) & set(hits) and any(is_named(reply, term.at) for term in own):
        return AnswerCheck(False, "It does not give the name in the reference.")
    if not _is_name(reference, key):
        return None
    if len(hits) * 2 >= len(key) and not _replaces(reply, own, hits, missing):
        return AnswerCheck(True, "It has most of the name in the reference.")
    return AnswerCheck(
        False, "It does not give the name in the reference.", not hits and names_another(reply, reference, question)
    )


async def by_meaning(
    reply: TokenizedText, reference: TokenizedText, question: TokenizedText, models: TextModels
) -> AnswerCheck:
    """Compare what each adds to the question, since whole sentences on one topic are alike even when they disagree."""
    key, hits, own = _overlap(reply, reference, question)
    share, given = len(hits) / len(key), terms(reply, question)
    missing = [term for term in key if term not in hits]
    if own and len(own) <= 2 >= len(missing) and key[-1] in missing and _replaces(reply, own, hits, missing):
        # "Plants give off nitrogen" has most of "Plants give off oxygen", and misses its point.
        key, given, needed = missing, own, _SAME_MEANING
    elif share >= 1 / 2:
        return AnswerCheck(True, f"It has {share:.0%} of the reference's key words.")
    elif share >= 1 / 3:
        needed = _SAME_WITH_SHARED_WORDS
    else:
        needed = _SAME_EXPLANATION if len(key) > _SHORT else _SAME_MEANING
    (similarity,) = await models.similarities(_joined(reply, given), _joined(reference, key))
    reason = f"It has {share:.0%} of the reference's key words, and a similarity of {similarity:.2f}."
    return AnswerCheck(similarity >= needed, reason)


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


def _is_guess(
    reply: TokenizedText, hits: list[Term], own: list[Term], reference: TokenizedText, question: TokenizedText
) -> bool:
    """Whether a short reply lists the reference beside other answers, or drops it for one."""
    if not own or {"or", "或"} & set(reference.words) or len(set(reference.clauses)) > 1:
        return False
    clauses, plural = len(set(reply.clauses)), not {"are", "were", "list", "些"}.isdisjoint(question.words)
    listed = clauses >= 4 and len(own) >= 3 and len(reply.words) <= 2 * clauses and not plural
    last = max(at + term.length for term in hits for at in places(term, reply))
    dropped = re.match(r"(?:no )?(?:wait|actually|sorry|i mean)\b|不 对", " ".join(reply.words[last : last + 3]))
    # As in "Lyon. Some people say Paris."
    second = (
        reply.sentences.count(0) <= 2 and own[0].at == 0 and reply.sentences[last - 1] > 0 and wavers(reply, last - 1)
    )
    return listed or bool(dropped) or second or (len(own) <= 2 and not {"or", "maybe", "或"}.isdisjoint(reply.words))


def _joined(text: TokenizedText, chosen: list[Term]) -> str:
    kept = sorted({at for term in chosen for at in range(term.at, term.at + term.length)})
    return "".join(word if has_han(word) else f" {word} " for word in map(text.written, kept)).lower().strip()


def _is_name(text: TokenizedText, key: list[Term]) -> bool:
    """A name or a short Chinese word, where similar is not the same: to the model, Tuesday is nearly Thursday."""
    if all(has_han(term.text) for term in key):
        return len(key) <= 2
    return all(is_named(text, term.at) or (len(term.text) <= 3 and key[0] != term != key[-1]) for term in key)


def _spelt_alike(reply: TokenizedText, reference: TokenizedText) -> bool:
    """Whether one has the other's letters split another way, as "Abid Ali" and "Abidali" do, or its initials."""
    wanted = "".join(reference.words)
    if len(wanted) > 3 and wanted.isalpha() and re.search(rf"\b{' ?'.join(wanted[:60])}\b", " ".join(reply.words)):
        return not wavers(reply)
    if len(wanted) > 2 and reference.text.isupper():
        return wanted.upper() in "".join(reply.written(term.at)[0] for term in terms(reply))
    initials = "".join(reference.written(term.at)[0] for term in terms(reference))
    return len(initials) > 1 and initials.isupper() and initials in re.findall("[A-Z]+", reply.text)


def _replaces(reply: TokenizedText, own: list[Term], hits: list[Term], missing: list[Term]) -> bool:
    """Whether another word stands just where the reference has one, as in "Emmitt Smith" for "Timmy Smith"."""
    # "Will" is not missing from "William".
    lost = {t.at for t in missing if not any(o.text.startswith(t.text) or t.text.startswith(o.text) for o in own)}
    new = {term.at for term in own}
    return any(
        term.at + step in lost and at + step in new and reply.clauses[at + step] == reply.clauses[at]
        for term in hits
        for step in (-1, 1)
        for at in places(term, reply)
    )
