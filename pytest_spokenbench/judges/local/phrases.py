"""Checks a reply against a free-text reference, by its key words and then by embedding similarity."""

import re

from pytest_spokenbench.judges.local.base import AnswerCheck, TextModels
from pytest_spokenbench.judges.local.spans import MONTHS
from pytest_spokenbench.judges.local.terms import Term, places, terms
from pytest_spokenbench.text.chinese import has_han
from pytest_spokenbench.text.tokens import TokenizedText, is_number, refuses

_CALENDAR = {*MONTHS, "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
_TITLES = {"mr", "mrs", "ms", "dr", "sir", "king", "queen", "prince", "president", "senator", "general", "saint", "st"}
# To the model, opposites are near in meaning.
_OPPOSITE_PAIRS = """more/less more/fewer most/least increase/decrease rise/fall up/down left/right higher/lower
high/low before/after faster/slower larger/smaller bigger/smaller longer/shorter heavier/lighter hotter/colder
taller/shorter older/younger closer/farther closer/further 大/小 多/少 高/低 高/矮 长/短 重/轻 快/慢 远/近
north/south east/west odd/even positive/negative male/female man/woman inside/outside
增加/减少 上升/下降 升高/降低 变大/变小"""
OPPOSITES = [set(pair.split("/")) for pair in _OPPOSITE_PAIRS.split()]
_SAME_MEANING = 0.8
_SAME_WITH_SHARED_WORDS = 0.45


def by_words(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> AnswerCheck | None:
    """Compare the reply with the reference's key words. Return None if they alone do not settle it."""
    key = _key_terms(reference, question)
    if not key:
        found = any(not reply.denies(at, len(reference.words)) for at in reply.find(reference.words))
        return AnswerCheck(found, f"It {'says' if found else 'does not say'} the reference.")
    hits = [term for term in key if _asserts(reply, term, reference)]
    if any(places(term, reply) for term in key if term not in hits and len(hits) < len(key) / 2 + 0.5):
        return AnswerCheck(False, "It has the reference's words, but denies what the reference says.")
    if hits and _among_guesses(reply, hits, reference, question):
        return AnswerCheck(False, "It offers the reference as one of several guesses.", unparsed=True)
    if len(hits) == len(key) or _spelt_alike(reply, reference) or _abbreviates(reply, reference, question):
        return AnswerCheck(True, "It has the reference's key words.")
    if refuses(reply.text) and not refuses(reference.text):
        return AnswerCheck(False, "It says that it cannot answer.", unparsed=True)
    own = _own_terms(reply, reference, question)
    missing = [term for term in key if term not in hits]
    if any(is_number(term.text) for term in missing) and any(is_number(term.text) for term in own):
        return AnswerCheck(False, "It gives another number than the reference.")
    if any({lost.text, new.text} in OPPOSITES for lost in missing for new in own):
        return AnswerCheck(False, "It says the opposite of the reference.")
    if hits and _replaces(reply, own, hits, missing) and (len(hits) * 2 <= len(key) <= 4 or _is_name(reference, key)):
        return AnswerCheck(False, "It shares a word with the reference, but names something else.")
    if all(is_number(term.text) for term in key) or (not own and any(is_number(term.text) for term in missing)):
        return AnswerCheck(False, "It lacks a number of the reference.")
    if hits and not own and len(hits) * (3 if _is_name(reference, key) else 2) >= len(key):
        return AnswerCheck(True, "It gives a shorter form of the reference.")
    if not terms(reply, question) and not hits:
        return AnswerCheck(False, "It adds nothing to the question's own words.", unparsed=True)
    names = [term for term in key if term.at > 0 and reference.written(term.at)[0].isupper()]
    if (not hits and _is_name(reference, key)) or (names and not set(names) & set(hits)):
        return AnswerCheck(False, "It does not give the name in the reference.")
    sentence = _is_sentence(reference, question)
    if not own and ((names and set(names) <= set(hits)) or (sentence and key[-1] in hits)):
        return AnswerCheck(True, "It gives the point of the reference.")
    if sentence and has_han(key[-1].text) and key[-1] not in hits and _replaces(reply, own, hits, missing):
        return AnswerCheck(False, "It follows the reference, but ends in something else.")
    if _is_name(reference, key) and len(hits) * 2 >= len(key):
        return AnswerCheck(True, "It has most of the name in the reference.")
    return None


async def by_meaning(
    reply: TokenizedText, reference: TokenizedText, question: TokenizedText, models: TextModels
) -> AnswerCheck:
    """Compares what each adds to the question, since whole sentences on one topic are alike even when they disagree."""
    key = _key_terms(reference, question)
    hits = [term for term in key if _asserts(reply, term, reference)]
    share, given = len(hits) / len(key), terms(reply, question)
    if hits and key[-1] not in hits and _is_sentence(reference, question) and not has_han(key[-1].text):
        # "Plants give off nitrogen" has most of "Plants give off oxygen", and misses its point.
        key, given = [term for term in key if term not in hits], _own_terms(reply, reference, question)
        hits = []
    (similarity,) = await models.similarities(_joined(reply, given), _joined(reference, key))
    overlap = len(hits) / len(key)
    right = overlap >= 1 / 2 or similarity >= (_SAME_WITH_SHARED_WORDS if overlap >= 1 / 3 else _SAME_MEANING)
    return AnswerCheck(right, f"It has {share:.0%} of the reference's key words, and a similarity of {similarity:.2f}.")


def _key_terms(reference: TokenizedText, question: TokenizedText) -> list[Term]:
    """What the reference adds to the question. Where it is drawn from a passage, what it adds to the last sentence."""
    if (key := terms(reference, question)) or not question.words:
        return key
    last = question.spans[question.sentences.index(question.sentences[-1])][0]
    return terms(reference, TokenizedText(question.text[last:])) or terms(reference)


def _own_terms(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> list[Term]:
    return [term for term in terms(reply, question) if term.text not in _TITLES and not places(term, reference)]


def _asserts(reply: TokenizedText, term: Term, reference: TokenizedText) -> bool:
    denied = reference.denies(term.at, term.length)
    return any(reply.denies(at, term.length) == denied for at in places(term, reply))


def _joined(text: TokenizedText, chosen: list[Term]) -> str:
    kept = sorted({at for term in chosen for at in range(term.at, term.at + term.length)})
    return "".join(word if has_han(word) else f" {word} " for word in map(text.written, kept)).lower().strip()


def _is_name(reference: TokenizedText, key: list[Term]) -> bool:
    """A name or a short Chinese word, where similar is not the same: to the model, Tuesday is nearly Thursday."""
    if all(has_han(term.text) for term in key):
        return len(key) <= 2
    return all(reference.written(term.at)[0].isupper() or term.text in _CALENDAR for term in key)


def _is_sentence(reference: TokenizedText, question: TokenizedText) -> bool:
    """Whether the reference takes up the question before it answers, which tends to leave the answer last."""
    taken_up = [term for term in terms(reference) if places(term, question)]
    return len(reference.words) >= 4 and bool(taken_up) and taken_up[0].at <= 1


def _spelt_alike(reply: TokenizedText, reference: TokenizedText) -> bool:
    """The same letters split another way, as "Abid Ali" and "Abidali", or a word spelt out."""
    wanted = "".join(reference.words)
    if len(wanted) < 4 or not wanted.isalpha():
        return False
    for start in range(len(reply.words)):
        joined = ""
        for word in reply.words[start : start + len(wanted)]:
            if (joined := joined + word) == wanted and not reply.denies(start):
                return True
            if not wanted.startswith(joined):
                break
    return False


def _abbreviates(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> bool:
    """Whether one gives the initials of the other, as WHO for the World Health Organization."""

    def initials(text: TokenizedText) -> str:
        names = [at for at in range(len(text.words)) if text.written(at)[0].isupper() and not text.denies(at)]
        return "".join(text.words[at][0] for at in names if text.words[at] != "the")

    def acronyms(text: TokenizedText) -> list[str]:
        written = [text.written(at) for at in range(len(text.words)) if not text.denies(at)]
        return [
            word.lower() for word in written if re.fullmatch("[A-Z]{2,6}", word) and word.lower() not in question.words
        ]

    if len(reference.words) <= 2 and any(len(short) > 2 and short in initials(reply) for short in acronyms(reference)):
        return True
    return initials(reference) in acronyms(reply)


def _replaces(reply: TokenizedText, own: list[Term], hits: list[Term], missing: list[Term]) -> bool:
    """Whether another word stands just where the reference has one, as in "Emmitt Smith" for "Timmy Smith"."""
    # "Will" is not missing from "William".
    lost = {
        term.at
        for term in missing
        if not any(o.text.startswith(term.text) or term.text.startswith(o.text) for o in own)
    }
    new = {term.at for term in own}
    return any(
        term.at + step in lost and at + step in new and reply.clauses[at + step] == reply.clauses[at]
        for term in hits
        for step in (-1, 1)
        for at in places(term, reply)
    )


def _among_guesses(reply: TokenizedText, hits: list[Term], reference: TokenizedText, question: TokenizedText) -> bool:
    """Whether every mention is joined by "or" to something that the reference does not have."""
    either = re.compile(r"\b(?:or|maybe|perhaps|possibly)\b|或|还 是|也 可 能|也 许")
    if either.search(" ".join(reference.words)) or {"known", "called"} & set(reply.words):
        return False
    items = len(set(reply.clauses))
    wants_list = {"are", "were", "list", "些", "and"} & {*question.words, *reply.words} or len(
        set(reference.clauses)
    ) > 1
    if items >= 4 and len(reply.words) <= 2 * items and len(set(reply.words)) >= 4 + len(hits) - 1 and not wants_list:
        return not _spelt_alike(reply, reference) or bool(reply.find(reference.words))
    rivals = [term for term in terms(reply) if not places(term, reference)]
    fresh = {term.at for term in terms(reply, question)}
    rivals = [term for term in rivals if term.at in fresh or either.search(" ".join(question.words))]
    spots = sorted({at + i for term in hits for at in places(term, reply) for i in range(term.length)})
    for sentence in {reply.sentences[at] for at in spots}:
        inside = [at for at in spots if reply.sentences[at] == sentence]
        gaps = [
            " ".join(
                reply.words[inside[-1] + 1 : rival.at]
                if rival.at > inside[-1]
                else reply.words[rival.at + rival.length : inside[0]]
            )
            for rival in rivals
            if reply.sentences[rival.at] == sentence
        ]
        listed = rf"(?:\S+ ){{0,3}}(?:{either.pattern})(?: (?:the|an?|in|it|is|maybe|perhaps|者|是))*"
        if not any(re.fullmatch(listed, gap) for gap in gaps):
            return False
    return True
