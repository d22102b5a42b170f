"""Finds where an agent's words disagree with what the caller knows or wants."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from pytest_spokenbench.answers.facts import fact
from pytest_spokenbench.answers.mentions import WEEKDAYS, read
from pytest_spokenbench.caller.acts import Clause
from pytest_spokenbench.caller.lexicon import (
    CONTRASTS,
    FUNCTION_WORDS,
    TOPICS,
    WORD,
    WORDS,
    content,
    named,
    stem,
    stems,
)
from pytest_spokenbench.caller.values import WHEN, Mention, mentions
from pytest_spokenbench.caller.wishes import Detail, Want, Wishes

_ALIKE = 70
"""Two codes or names that are this similar are versions of one."""
_SAME_ADDRESS = 80
_RHYMES = ("BCDEGPTVZ3", "AJK8H", "FSX", "MN", "IY", "QU2", "O0", "59")
"""A transcriber takes the characters of each group for one another."""
_PART_OF_A_CODE = re.compile(r"\b(?:end|last|final|start|begin)\w*\b[^.]{0,30}$")
_TOWARDS = re.compile(r"\b(?:to|for)(?: (?:the|next|this|\w+day,?))* $")
_AWAY_FROM = re.compile(r"\b(?:from|instead of|rather than|your|replace|not)\b(?:(?!\b(?:to|with|for|is)\b).)*$")
_WORD_OR_STOP = re.compile(rf"{WORD.pattern}|(?<!\b[DM][rs])(?<!\bMrs)[.?!]")
_INCIDENTAL = ("today", "existing", "double", "good")
"""These are more often a manner of speaking than a choice."""
_PEOPLE = {stem(word) for word in ("people", "person", "guests", "adults", "diners", "passengers")}
_PARTY = re.compile(r"\b(?:table|reservation|booking|room|party|group) (?:for|of) $")


class Mistake(NamedTuple):
    detail: Detail | None
    """The fact that the agent got wrong, or None for the goal."""
    may_be_ours: bool = False
    """What was heard sounds so like the right value that our transcriber may have made the mistake."""


def wrong_facts(wishes: Wishes, said: str, *, checked: bool, given: Collection[str], exact: bool) -> list[Mistake]:
    """The codes, addresses, names and dates of birth that the agent read back wrongly.

    With `checked`, it asks whether they are right. `given` names the facts of the caller's last move. With `exact`, the
    words are the agent's own text, in which even a name's spelling counts.
    """
    found = []
    for detail in wishes.details:
        if detail.answer is not None or fact(detail.value).is_in(said):
            continue
        is_named = detail.words.are_in(said) or (detail.topic in TOPICS and TOPICS[detail.topic].words.are_in(said))
        is_meant = checked and (is_named or detail.key in given)
        if detail.code:
            mistake = _wrong_code(wishes, detail, said, is_meant)
        elif detail.topic == "birth":
            mistake = _wrong_birth(detail, said, is_meant)
        elif detail.topic == "email":
            mistake = _wrong_email(detail, said, exact) if checked else None
        else:
            is_wrong = checked and _has_other_word(wishes, detail.value, said, detail.topic, exact)
            is_wrong = is_wrong or (is_meant and detail.topic == "name" and _is_another_name(detail.value, said))
            mistake = Mistake(detail, may_be_ours=True) if is_wrong else None
        if mistake:
            found.append(mistake)
    return found


def wrong_wishes(wishes: Wishes, scope: Sequence[Clause]) -> list[Mistake]:
    """What the last clause, with those that lead up to it, proposes against the caller's wishes."""
    found = []
    for kind in (*WHEN, "money", "number"):
        wants = [want for want in wishes.wants if want.kind == kind]
        for clause in reversed(scope):
            if proposed := [each for each in proposals(wishes, clause, scope[-1]) if each.kind == kind]:
                found += _unmet(wants, proposed)
                break
    said = " ".join(clause.text for clause in scope if not (wishes.changes and _is_standing(clause, scope[-1])))
    sources = [(wishes.goal, None), *((each.value, each) for each in wishes.details if each.topic != "reason")]
    for contrast in CONTRASTS:
        ours, theirs = named(wishes.text, contrast), named(said, contrast)
        if (
            ours
            and theirs
            and ours.keys().isdisjoint(theirs)
            and not all(each.startswith(_INCIDENTAL) for each in theirs)
        ):
            found += [Mistake(detail) for text, detail in sources if named(text, contrast)][:1]
    if _is_reversed(wishes.goal, said):
        found.append(Mistake(None))
    elif _has_other_word(wishes, wishes.goal, said, "", False):
        found.append(Mistake(None, may_be_ours=True))
    found += [Mistake(None) for code in _goal_codes(wishes) if _wrong_code(wishes, code, said, False)]
    return found


def proposals(wishes: Wishes, clause: Clause, question: Clause) -> Iterator[Mention]:
    """The values that the clause puts forward, without those that say how things stand or are beside the point."""
    births = [each for detail in wishes.details if detail.topic == "birth" for each in mentions(detail.value)]
    if TOPICS["birth"].words.are_in(clause.text) or any(fact(each.text).is_in(clause.text) for each in births[:1]):
        return
    known = [want for want in wishes.wants for each in mentions(clause.text) if want.allows(each)]
    is_standing = _is_standing(clause, question) or (bool(known) and all(want.is_old for want in known))
    for each in mentions(clause.text):
        is_wanted = any(want.allows(each) and not want.is_old for want in wishes.wants)
        if is_wanted and wishes.changes and each.before.endswith("from ") and "from" not in stems(wishes.goal):
            continue
        near = " ".join([*each.before.split()[-5:], *each.after.split()[:2]])
        is_aside = WORDS["aside"].are_in(near) and not WORDS["aside"].are_in(wishes.goal)
        is_charge = each.kind == "money" and WORDS["charge"].are_in(near) and "pay" not in wishes.actions
        is_fee = each.kind == "money" and "fee" in stems(near)
        is_old = _AWAY_FROM.search(each.before) or (is_standing and not _TOWARDS.search(each.before))
        if is_wanted or not (is_aside or is_charge or is_fee or (wishes.changes and (is_old or clause.act == "found"))):
            yield each


def _is_standing(clause: Clause, question: Clause) -> bool:
    return clause.act == "found" or WORDS["standing"].are_in(clause.text) or "the one" in question.text.lower()


def _unmet(wants: list[Want], proposed: list[Mention]) -> list[Mistake]:
    """A mistake if the caller wants a value of this kind, and none of those proposed is one."""
    wanted = [want for want in wants if not want.is_old]
    if proposed[0].kind == "number":
        rivals = [(want, [each for each in proposed if _counts_the_same(want, each)]) for want in wanted]
        return [Mistake(want.detail) for want, said in rivals if said and not any(map(want.allows, proposed))]
    if any(want.allows(each) for want in wanted for each in proposed):
        return []
    # To name the old value is no mistake, but to move something to it is.
    others = [each for each in proposed if _TOWARDS.search(each.before) or not any(w.allows(each) for w in wants)]
    if not wanted or not others:
        return []
    mention = wanted[0].mention
    return [Mistake(wanted[0].detail, mention is not None and _teen_for_ten(mention.text, others[0].text))]


def _counts_the_same(want: Want, said: Mention) -> bool:
    def counted(mention: Mention, name: str = "") -> set[str]:
        following = {stem(word) for word in re.findall(r"^[ -]([a-z]+)", mention.after)} - FUNCTION_WORDS
        nouns = following | content(name) - {"number"}
        return nouns | {"people"} if nouns & {*_PEOPLE, "party"} or _PARTY.search(mention.before) else nouns

    name = want.detail.name if want.detail and want.detail.value.isdigit() else ""
    return want.mention is not None and not counted(want.mention, name).isdisjoint(counted(said))


def _teen_for_ten(ours: str, theirs: str) -> bool:
    """Whether the two differ as "fifteen" and "fifty" do."""
    one, other = (re.sub(r"1([3-9])", r"\g<1>0", re.sub(r"\D", "", each)) for each in (ours, theirs))
    return bool(one) and one == other


def _goal_codes(wishes: Wishes) -> list[Detail]:
    return [Detail("code", each.text) for each in mentions(wishes.goal) if each.kind == "code" and len(each.value) > 3]


def _wrong_code(wishes: Wishes, detail: Detail, said: str, is_meant: bool) -> Mistake | None:
    if not detail.code or fact(detail.value).is_in(said):
        return None
    known = re.sub(r"[^\w.]", "", read(wishes.text).text.upper())
    heard = [each for each in mentions(said) if each.kind == "code"]
    if any(detail.code in each.value and len(each.value) > len(detail.code) + 1 for each in heard):
        return None  # It runs into the next value.
    for each in heard:
        if each.value == detail.code or (each.value in known and each.value not in detail.code):
            continue
        if _PART_OF_A_CODE.search(each.before) and len(each.value) < len(detail.code):
            ends = (detail.code[: len(each.value)], detail.code[-len(each.value) :])
            if each.value not in ends and is_meant and fuzz.ratio(each.value, ends[1]) >= 50:
                return Mistake(detail, _sounds_like(each.value, ends[1]))
        elif fuzz.ratio(each.value, detail.code) >= _ALIKE or (is_meant and _same_shape(each.value, detail.code)):
            return Mistake(detail, _sounds_like(each.value, detail.code))
    return None


def _same_shape(one: str, other: str) -> bool:
    return [each.isdigit() for each in one] == [each.isdigit() for each in other]


def _sounds_like(heard: str, code: str) -> bool:
    """Whether a transcriber could write the one for the other: it drops or adds a character, or takes a rhyme."""
    if len(heard) != len(code):
        return Levenshtein.distance(heard, code) <= 2
    pairs = [{one, other} for one, other in zip(heard, code, strict=True) if one != other]
    return _teen_for_ten(heard, code) or all(any(pair <= set(group) for group in _RHYMES) for pair in pairs)


def _wrong_birth(detail: Detail, said: str, is_meant: bool) -> Mistake | None:
    ours = next((each for each in mentions(detail.value) if each.kind == "date"), None)
    heard = [each for each in mentions(said) if each.kind == "date"]
    if ours is None or any(map(ours.equals, heard)):
        return None
    right = ours.value.readings[0]
    for each in heard:
        fields = each.value.readings[0]
        differing = [name for name in fields if fields[name] != right.get(name, fields[name])]
        is_near = len(fields) - len(differing) > 1 and abs(fields.get("year", 0) - right.get("year", 0)) < 100
        is_named = is_meant and (TOPICS["birth"].words.are_in(said) or fields.get("year") == right.get("year"))
        if is_near or is_named or (is_meant and len(differing) == 1 and len(WORD.findall(said)) < 10):
            return Mistake(detail, all(_teen_for_ten(str(fields[name]), str(right[name])) for name in differing))
    return None


def _wrong_email(detail: Detail, said: str, exact: bool) -> Mistake | None:
    if not re.search(r"\S@\S|\bat \w+(?:\.| dot )[a-z]{2}", said):
        return None
    ours, theirs = (
        re.sub(r"\b(?:at|dot|underscore|dash)\b|[\W_]", "", read(each).lower) for each in (detail.value, said)
    )
    if ours in theirs or (not exact and fuzz.partial_ratio(ours, theirs) >= _SAME_ADDRESS):
        return None
    return Mistake(detail, may_be_ours=True)


def _is_another_name(name: str, said: str) -> bool:
    """Whether the words are little but a first name and a surname, and no part of them is like this name."""
    words = WORD.findall(said)
    has_a_name = any(all(each.istitle() and _is_telling(each) for each in pair) for pair in pairwise(words))
    is_like = any(_may_be_heard_as(part, each) for part in name.split() for each in words)
    return has_a_name and not is_like and len(content(said)) <= 3


def _is_reversed(goal: str, said: str) -> bool:
    """Whether what the goal takes from is taken to, as in "from savings to checking"."""

    def ends(text: str, word: str) -> set[str]:
        return set(re.findall(rf"\b{word} (?:(?:my|your|the) )?(\w+)", read(text).lower)) - FUNCTION_WORDS

    return bool(ends(goal, "from") & ends(said, "(?:in)?to") and ends(goal, "(?:in)?to") & ends(said, "from"))


def _has_other_word(wishes: Wishes, ours: str, said: str, topic: str, exact: bool) -> bool:
    """Whether another word stands in the place of one of ours, as in "12 Elm Street" or "to Boston"."""
    wanted, heard = (["", *_WORD_OR_STOP.findall(read(text).text), ""] for text in (ours, said))
    is_goal = ours == wishes.goal
    for at, word in enumerate(wanted[1:-1], 1):
        if not _is_telling(word) or fact(word).is_in(said):
            continue
        if not exact and any(_may_be_heard_as(word, each) for each in heard):
            continue
        is_name = word[0].isupper() and not (is_goal and at == 1)
        for place, other in enumerate(heard[1:-1], 1):
            if not _is_telling(other) or stem(other) in wishes.words:
                continue
            same = [wanted[at + step] for step in (-1, 1) if stem(wanted[at + step]) == stem(heard[place + step]) != ""]
            if len(same) == 2 and "." not in same and FUNCTION_WORDS.isdisjoint(map(stem, same)):
                return True
            is_led = topic in TOPICS and TOPICS[topic].after.end(" ".join(heard[:place]))
            is_framed = any(each[0].isupper() or each in ("to", "from") for each in same)
            is_first = at == 1 and not any(_may_be_heard_as(ours, theirs) for ours in wanted[2:-1] for theirs in heard)
            is_framed = is_framed or (is_goal and heard[place - 1] == "to" and "to" in wanted[max(0, at - 3) : at])
            opens = heard[place - 1] in ("", ".", "?", "!")
            if is_name and other.istitle() and not opens and (is_framed or (is_led and is_first)):
                return True
    return False


def _may_be_heard_as(word: str, other: str) -> bool:
    """Whether a transcriber may write the other for this name, as it writes "Rays" for "Reyes"."""
    least = _ALIKE - (30 if word[0] == other[:1] else 10)
    return other.istitle() and _is_telling(other) and fuzz.ratio(word.lower(), other.lower()) >= least


def _is_telling(word: str) -> bool:
    """Whether it is a word of content that no reader of values takes care of."""
    is_value = word in WEEKDAYS or any(each.kind == "date" for each in mentions(f"{word} 1"))
    is_title = word.lower() in ("dr", "doctor", "mr", "mrs", "ms", "st", "street", "rd", "road", "ave", "avenue")
    return word.isalpha() and len(word) > 1 and stem(word) not in FUNCTION_WORDS and not is_value and not is_title
