"""Checks what a language model would say as the caller: that it invents no fact, and holds none back."""

import re
from collections.abc import Sequence

from pytest_spokenbench.answers.facts import fact
from pytest_spokenbench.answers.mentions import read
from pytest_spokenbench.caller import patience, readbacks
from pytest_spokenbench.caller.base import Brief, Heard, Line, MoveKind
from pytest_spokenbench.caller.speech import EMAIL
from pytest_spokenbench.caller.values import Mention, mentions
from pytest_spokenbench.caller.wishes import Wishes
from pytest_spokenbench.caller.words import FUNCTION_WORDS, content, stem, stems

_LONGEST = 600
_NAME = re.compile(r"(?<![.?!:\"] )(?<!as in )(?<!like )(?<!\b[A-Z] for )(?<= )[A-Z][a-z]+\b")
"""A capitalised word that opens no sentence, and is no example of a letter."""


def objection(brief: Brief, lines: Sequence[Line], kind: MoveKind, say: str, keys: str) -> str:
    """Why the caller may not make this move, or "" if it may."""
    wishes = Wishes(brief)
    heard = [line.transcript for line in lines if isinstance(line, Heard)]
    own = [brief.goal, *(f"{name}: {value}" for name, value in brief.knows.items())]
    if not any(map(str.isalnum, say)) or len(say) > _LONGEST:
        return "it says nothing, or far too much"
    if kind == "end" and not patience.moves_of(lines):
        return "it hangs up before it has said its goal"
    if kind == "press" and not _are_known_keys(keys, own + heard[-1:]):
        return f"the keys {keys!r} are neither offered nor known"
    if value := invented(say, own + heard, names=brief.language == "en"):
        return f'"{value}" is not in the goal, in what the caller knows or in what the agent said'
    last = heard[-1] if heard else ""
    wrong = readbacks.wrong_facts(wishes, last, checked=False, given=())
    if kind == "confirm" and (sure := [each.detail.name for each in wrong if each.detail and not each.may_be_ours]):
        return f"it agrees to a wrong {sure[0]}"
    question = content(re.split(r"[.?!] ", last)[-1]) if kind == "unknown" else set()
    asked = [each for each in wishes.facts if content(each.name) and content(each.name) <= question]
    if asked and not any(fact(each.value).is_in(say) for each in asked):
        return f"the caller does know its {asked[0].name}"
    return ""


def invented(say: str, sources: Sequence[str], *, names: bool) -> str:
    """The first value in `say` that no source has. With `names`, a capitalised word counts as one."""
    everything = "\n".join(sources)
    for address in EMAIL.findall(say):
        if not fact(address).is_in(everything):
            return str(address)
    say = EMAIL.sub("", say)
    known = [each for source in sources for hours in (False, True) for each in mentions(source, bare_hours=hours)]
    characters = [re.sub(r"[\W_]", "", read(source).text.upper()) for source in sources]
    said = mentions(say)
    codes = [each for each in said if each.kind == "code" and any(each.value in source for source in characters)]
    for each in said:
        if each not in codes and not _is_known(each, known) and not any(_is_inside(each, code) for code in codes):
            return each.text
    words = {*stems(everything), *FUNCTION_WORDS}
    unknown = (name for name in _NAME.findall(say) if stem(name) not in words and not mentions(f"{name} 1st"))
    return next(unknown, "") if names else ""


def _is_known(said: Mention, known: list[Mention]) -> bool:
    if said.kind == "date":  # A year that the source lacks is made up too.
        fields = said.value.readings[0].items()
        return any(each.kind == "date" and any(fields <= r.items() for r in each.value.readings) for each in known)
    if said.kind == "number":  # "One moment" counts nothing, and "the 3rd" or "$3" may be said as "3".
        return said.value == 1 or any(str(said.value) in re.findall(r"[1-9]\d*", each.text) for each in known)
    if said.kind == "day":
        return any(each.kind in ("day", "number") and each.value == said.value for each in known)
    return any(each.kind == said.kind and each.equals(said) for each in known)


def _is_inside(part: Mention, whole: Mention) -> bool:
    return len(whole.before) <= len(part.before) and len(whole.after) <= len(part.after)


def _are_known_keys(keys: str, sources: Sequence[str]) -> bool:
    digits = keys.strip("#*")
    is_known = any(digits in re.sub(r"\D", "", read(source).text) for source in sources)
    return bool(re.fullmatch(r"[\d#*]+", keys, re.ASCII)) and is_known
