"""Cuts an agent's turn into the options that it may offer, in words or as the keys of a menu."""

import re

from pytest_spokenbench.answers.mentions import read
from pytest_spokenbench.caller.values import WHEN, mentions
from pytest_spokenbench.caller.words import FUNCTION_WORDS, content, stem

_BETWEEN = re.compile(
    r",? \b(?:or|and)\b |[,;:] (?!\d{4}\b)|[?!]|(?:(?<!\b[DM]r)(?<!\bMrs)(?<!\b[ap]\.m)\.|(?<=m\.)(?= [A-Z]))(?: |$)"
)
_MOST_OPTIONS = 10
_KEY = r"\d|star|pound|hash"
_PRESS = re.compile(rf"\b(?:press|dial|push|hit|select|choose|key)(?: or say)?(?: the)?(?: number| option)? ({_KEY})\b")
_PURPOSE = re.compile(
    rf"\b({_KEY})(?: now)?,? (?:for|to|if) (.+?)(?=[.?]|,? (?:or |and )?(?:press|(?:{_KEY}) (?:for|to|if))\b|$)"
)
_KEYS = {"star": "*", "pound": "#", "hash": "#"}


def listed(said: str) -> list[str]:
    """Each stretch of words that may be an option. In "Monday at 9 or 11", the day also holds for the second time."""
    options, day = [], ""
    for part in _BETWEEN.split(said):
        if not content(words := _without_lead(part)):
            continue
        values = mentions(words, bare_hours=bool(day))
        days = [each.text for each in values if each.kind in ("weekday", "date")]
        options.append(f"{day} at {words}" if day and not days and values and values[0].kind == "time" else words)
        day = days[-1] if days else day
    return list(dict.fromkeys(options))[-_MOST_OPTIONS:]


def shortened(option: str) -> str:
    """The option from its first day or time, without the words that led up to it."""
    first = next((each for each in mentions(option) if each.kind in WHEN), None)
    return (read(option).text[len(first.before) :] if first and first.kind != "day" else option).rstrip(".")


def _without_lead(part: str) -> str:
    """The words from the first that carries meaning, as "May" and "one" do only in a date or a time."""
    words = part.split()
    while words and stem(words[0]) in FUNCTION_WORDS:
        if any(not each.before and each.kind != "number" for each in mentions(" ".join(words))):
            break
        del words[0]
    return " ".join(words)


def menu(said: str) -> dict[str, str]:
    """What each key of a menu is for."""
    text = re.sub(r"\bone\b", "1", read(said).lower)
    presses = list(_PRESS.finditer(text))
    if not presses:
        return {}
    # Either every purpose follows its key, as in "press 1 for sales", or every one goes before it.
    follows = re.match(r"(?: now)?,? (?:for|to|if)\b", text[presses[0].end() :]) and not re.search(
        r"(?:^|[.?!] )(?:for|to|if)\b[^.?!]*$", text[: presses[0].start()]
    )
    if follows:
        return {_KEYS.get(key, key): purpose for key, purpose in _PURPOSE.findall(text)}
    starts = [0, *(press.end() for press in presses)]
    return {
        _KEYS.get(press[1], press[1]): re.split(r"[.?!] (?=\w)", text[start : press.start()].strip(" ,."))[-1]
        for start, press in zip(starts, presses, strict=False)
    }
