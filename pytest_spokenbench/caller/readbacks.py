"""Compares the values in an agent's words with those that the caller has: codes, names, dates, times and amounts."""

import re
from collections.abc import Collection
from itertools import pairwise, product
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from pytest_spokenbench.answers.facts import fact
from pytest_spokenbench.answers.mentions import read
from pytest_spokenbench.caller.values import WHEN, Mention, days_of_the_week, mentions, parts_of_the_day
from pytest_spokenbench.caller.wishes import Detail, Want, Wishes
from pytest_spokenbench.caller.words import FUNCTION_WORDS, WORD, content, stem
from pytest_spokenbench.text.sounds import sound_alike

_ALIKE = 70
"""Two codes or words that are this similar are versions of one."""
_SAME_ADDRESS = 80
_RHYMES = ("BCDEGPTVZ3", "AJK8H", "FSX", "MN", "IY", "QU2", "O0", "59")
"""A transcriber takes the characters of each group for one another."""
_PART_OF_A_CODE = re.compile(r"\b(?:end|last|final|start|begin)\w*\b[^.]{0,30}$")
_PEOPLE = content("party people person guests passengers diners")
_LEADS = content("mrs miss under sorry dot old new")
_NAME = re.compile(r"\b[A-Z][a-z]{2,}\b")
_NAME_IN_A_SENTENCE = re.compile(rf"(?<=[\w,] ){_NAME.pattern}")
_SPELLED = re.compile(r"\b(?:[A-Z][ ,.-]{1,2}){2,}[A-Z]\b")


class Mistake(NamedTuple):
    detail: Detail | None
    """The fact that the agent got wrong, or None for the goal."""
    may_be_ours: bool = False
    """What was heard sounds so like the right value that our transcriber may have made the mistake."""


class Comparison(NamedTuple):
    """A value that the agent said, beside one of its kind that the caller has."""

    said: str
    want: Want
    matches: bool

    @property
    def mistake(self) -> Mistake:
        return Mistake(self.want.detail, _teen_for_ten(self.want.words, self.said))


def compared(wishes: Wishes, said: str, *, bare_hours: bool = False) -> list[Comparison]:
    """Each day, time, amount and count that the caller has a value for. Which of them matter is not decided here."""
    births = [each for detail in wishes.facts if detail.is_birth for each in mentions(detail.value)]
    heard, found = mentions(said, bare_hours=bare_hours), []
    is_about_birth = any(each.kind == birth.kind == "date" and birth.equals(each) for each in heard for birth in births)
    for each in heard:
        wants = [want for want in wishes.wants if want.kind == each.kind]
        is_in_a_date = any(other.kind == "date" and other.before == each.before for other in heard)
        if each.kind == "day" and is_in_a_date and any(want.kind == "date" for want in wishes.wants):
            continue
        if each.kind in ("date", "day") and is_about_birth:
            continue
        if each.kind == "day" and re.match(r" (?!of|at|in|to|is|then)[a-z]", each.after):  # As in "the 1st night".
            continue
        if each.kind == "number":
            wants = [want for want in wants if _counts_the_same(want, each)]
        if wants:
            want = next((want for want in wants if want.allows(each)), wants[-1])
            found.append(Comparison(each.text.rstrip(".") + each.counted, want, want.allows(each)))
    for name, days in days_of_the_week(wishes.text).items():
        if not any(want.kind == "weekday" for want in wishes.wants):
            want = Want("weekday", name, None, None)
            found += [
                Comparison(each.text, want, each.text.title() in days) for each in heard if each.kind == "weekday"
            ]
    times = [want for want in wishes.wants if want.kind == "time"]
    if times and not any(each.kind == "time" for each in heard):
        spans = [want.between for want in times if want.between]
        spans += [(want.mention.size, want.mention.size) for want in times if want.mention and not want.between]
        for name, (first, last) in parts_of_the_day(said).items():
            found.append(Comparison(name, times[-1], any(low <= last and first <= high for low, high in spans)))
    return found


def clashes(comparisons: list[Comparison]) -> list[Comparison]:
    """Those that do not match, and have no other of their kind that does, as an old day has beside a new one."""
    matched = {each.want.kind for each in comparisons if each.matches and each.want.kind != "number"}
    return [each for each in comparisons if not each.matches and each.want.kind not in matched]


def has_a_when(text: str) -> bool:
    return any(each.kind in WHEN for each in mentions(text))


def right_facts(wishes: Wishes, said: str) -> list[Detail]:
    """The codes, spellings, email addresses and dates of birth that the agent read back rightly."""
    exact = [each for each in wishes.facts if each.code or each.is_birth or each.is_email]
    codes = [each.value for each in mentions(said) if each.kind == "code"]
    spelled = {re.sub(r"\W", "", run) for run in _SPELLED.findall(said)}
    names = [each for each in wishes.facts if each.is_name and spelled & set(each.value.upper().split())]
    return [each for each in exact if fact(each.value).is_in(said) or each.code in codes] + names


def wrong_facts(wishes: Wishes, said: str, *, checked: bool, given: Collection[str]) -> list[Mistake]:
    """The codes, spellings, email addresses and dates of birth that the agent read back wrongly.

    With `checked`, it asks whether they are right. `given` names the facts of the caller's last move.
    """
    found = [Mistake(None) for code in _goal_codes(wishes) if _wrong_code(wishes, code, said, False)]
    right = right_facts(wishes, said)
    for detail in wishes.facts:
        is_named = bool(content(detail.name)) and content(detail.name) <= content(said)
        is_meant = checked and (is_named or detail.key in given)
        if detail in right or (detail.is_email and any(each.is_email for each in right)):
            continue
        if detail.code:
            mistake = _wrong_code(wishes, detail, said, is_meant)
        elif detail.is_birth:
            mistake = _wrong_birth(detail, said, is_meant)
        else:
            mistake = (_wrong_email if detail.is_email else _wrong_spelling)(detail, said) if checked else None
        found += [mistake] if mistake else []
    return found


def with_our_names(wishes: Wishes, said: str) -> str:
    """The words, with the caller's spelling of each name that sounds the same, since a listener cannot hear another."""
    ours = _NAME.findall(wishes.text)
    surnames = [each.value.split()[-1] for each in wishes.facts if each.is_name and " " in each.value]

    def respelled(match: re.Match[str]) -> str:
        heard = match[0]
        if heard in ours or stem(heard) in FUNCTION_WORDS:
            return heard
        alike = [name for name in ours if sound_alike(name.lower(), heard.lower(), names=True)]
        alike += [name for name in surnames if _consonants(name) == _consonants(heard) and fuzz.ratio(name, heard) > 60]
        return alike[0] if alike else heard

    return _NAME.sub(respelled, said)


def near_misses(wishes: Wishes, said: str) -> list[Mistake]:
    """The facts of which the words have a part, or something like one, but not the whole."""
    words, found = content(said), []
    for detail in wishes.facts:
        ours = content(detail.value)
        is_like = any(fuzz.ratio(one, other) >= _ALIKE for one in ours - words for other in words - ours)
        is_touched = (ours | content(detail.name)) & words - content(wishes.goal)
        if (is_like or is_touched) and not fact(detail.value).is_in(said):
            found.append(Mistake(detail, is_like))
    return found


def swaps(wishes: Wishes, said: str) -> list[tuple[str, str]]:
    """Each pair of words that has another word in the place of one of ours, as "red tulips" has, and our pair."""
    theirs, known, found = WORD.findall(read(said).text), content(wishes.text), {}
    for ours in (WORD.findall(read(text).text) for text in (wishes.goal, *(each.value for each in wishes.facts))):
        for pair, heard, side in product(pairwise(ours), pairwise(theirs), (0, 1)):
            word, other, beside = pair[side], heard[side], pair[1 - side]
            if stem(beside) != stem(heard[1 - side]) or not (_is_telling(word) and _is_telling(other)):
                continue
            are_names = word.istitle() and other.istitle()
            is_framed = are_names and (beside.istitle() or beside in ("to", "from", "with", "at", "in"))
            is_reversed = is_framed and side and beside in ("to", "from") and f"{beside} {other}" not in wishes.text
            is_new = stem(other) not in known and stem(word) not in content(said)
            if is_reversed or (is_new and (is_framed or (not side and _is_telling(beside)))):
                found[" ".join(heard)] = " ".join(pair)
    return list(found.items())


def has_another_name(wishes: Wishes, said: str) -> bool:
    """Whether the words have a proper name that the caller does not know, and lack one of its goal."""

    def names(text: str) -> set[str]:
        return {stem(each) for each in _NAME_IN_A_SENTENCE.findall(text) if _is_telling(each)}

    return bool(names(said) - content(wishes.text) and names(wishes.goal) - content(said))


def _is_telling(word: str) -> bool:
    """Whether it is a word of content that is no value."""
    return (
        word.isalpha() and len(word) > 2 and stem(word) not in FUNCTION_WORDS | _LEADS and not has_a_when(f"{word} 1")
    )


def _consonants(name: str) -> str:
    return name[0] + re.sub(r"[aeiouy]|(.)(?=\1)", "", name[1:])


def _counts_the_same(want: Want, said: Mention) -> bool:
    def counted(mention: Mention) -> set[str]:
        """In "a table for 5" and "a party of 5", no noun follows."""
        return content(mention.counted) or ({"party"} if mention.before.endswith(("for ", "party of ")) else set())

    name = content(want.detail.name) - {"number"} if want.detail and want.detail.value.isdigit() else set()
    ours, theirs = (counted(want.mention) if want.mention else set()) | name, counted(said)
    return bool(ours & theirs or (ours & _PEOPLE and theirs & _PEOPLE))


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
            if each.value not in ends and fuzz.ratio(each.value, ends[1]) >= (50 if is_meant else _ALIKE):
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
        is_named = is_meant and (re.search("birth|born", said) or fields.get("year") == right.get("year"))
        if is_near or is_named or (is_meant and len(differing) == 1 and len(WORD.findall(said)) < 10):
            return Mistake(detail, all(_teen_for_ten(str(fields[name]), str(right[name])) for name in differing))
    return None


def _wrong_email(detail: Detail, said: str) -> Mistake | None:
    if not re.search(r"\S@\S|\bat \w+(?:\.| dot )[a-z]{2}", said):
        return None
    ours, theirs = (
        re.sub(r"\b(?:at|dot|underscore|dash)\b|[\W_]", "", read(each).lower) for each in (detail.value, said)
    )
    return None if ours in theirs else Mistake(detail, fuzz.partial_ratio(ours, theirs) >= _SAME_ADDRESS)


def _wrong_spelling(detail: Detail, said: str) -> Mistake | None:
    words = WORD.findall(detail.value.upper())
    for letters in (re.sub(r"\W", "", run) for run in _SPELLED.findall(said)):
        nearest = max(words, key=lambda word: fuzz.ratio(word, letters), default="")
        if letters not in "".join(words) and fuzz.ratio(nearest, letters) >= _ALIKE - 10:
            return Mistake(detail, _sounds_like(letters, nearest))
    return None
