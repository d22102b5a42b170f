"""Presses keys: the digits of a fact, or the key of a menu that fits the goal."""

import re

from pytest_spokenbench.answers.mentions import read
from pytest_spokenbench.caller import options, requests
from pytest_spokenbench.caller.acts import Clause
from pytest_spokenbench.caller.answer import Answer, doubt_about
from pytest_spokenbench.caller.consent import consent
from pytest_spokenbench.caller.corrections import correction
from pytest_spokenbench.caller.situation import Situation

_PRESS = re.compile(r"\b(?:press|dial|push|hit|select)(?: or say)?(?: the)?(?: number)? (\d|star|pound|hash|one)\b")
_ENTER = re.compile(r"\b(?:enter|type|key in|punch in|dial|keypad|key pad|touch.?tone)\b", re.IGNORECASE)
_KEYS = {"star": "*", "pound": "#", "hash": "#", "one": "1"}
_MAY_BE_SAID = re.compile(r"\b(?:what|which|say)\b", re.IGNORECASE)
_CLOSING_KEY = re.compile(r"\b(?:pound|hash)\b|#", re.IGNORECASE)
_FOR_YES = re.compile(r"\b(?:yes|confirm|correct|right|accept)\b")
_FOR_THE_REST = re.compile(r"\b(?:else|other|agent|operator|representative)")


async def on_the_keypad(now: Situation) -> Answer | None:
    """The keys to press, if the agent asks for any that the caller has."""
    turn = " ".join(clause.text for clause in now.clauses)
    for clause in now.clauses:
        if _ENTER.search(clause.text) and not _MAY_BE_SAID.search(clause.text):
            request = await requests.requested(now.listener, now.wishes, clause.text)
            candidates = request.details or ([] if request.unknown or request.of_the_goal else now.unsaid)
            if detail := next((each for each in candidates if each.code.isdigit()), None):
                keys = f"{detail.code}#" if _CLOSING_KEY.search(turn) else detail.code
                return Answer("press", detail.sentence, [detail], keys=keys)
    menu, doubt = _menu(turn), ""
    if not menu:
        return None
    if any(map(_FOR_YES.search, menu.values())) and now.moves:
        scope = [*(each for each in now.unanswered + now.clauses if not _menu(each.text)), Clause("Right?", "check", 1)]
        agrees = not correction(now, scope) and consent(now.wishes, scope).given
        key = next((key for key, purpose in menu.items() if bool(_FOR_YES.search(purpose)) == agrees), "")
    elif best := await options.preferred(now.listener, now.wishes, list(menu.values())):
        key = list(menu)[best[0]]
    elif len(menu) > 1:
        key = next((key for key, purpose in menu.items() if _FOR_THE_REST.search(purpose)), next(iter(menu)))
        doubt = doubt_about(now, "guessed a key at", now.clauses[-1])
    else:
        key = ""
    return Answer("press", f"Number {key}, please.", keys=key, doubt=doubt) if key else None


def _menu(turn: str) -> dict[str, str]:
    """What each key of a menu is for."""
    text = read(turn).lower
    presses = list(_PRESS.finditer(text))
    if not presses:
        return {}
    # Either every purpose follows its key, as in "press 1 for sales", or every one goes before it.
    follows = re.match(r",? (?:for|to|if)\b", text[presses[0].end() :]) and not re.search(
        r"\b(?:for|to|if)\b[^.?!]*$", text[: presses[0].start()]
    )
    if follows:
        listed = re.findall(r"\b(\d|star|pound|hash|one),? (?:for|to|if) (.+?)(?=[,.?]|\bor\b|\bpress\b|$)", text)
        return {_KEYS.get(key, key): purpose for key, purpose in listed}
    starts = [0, *(press.end() for press in presses)]
    return {
        _KEYS.get(press[1], press[1]): re.split(r"[.?!] (?=\w)", text[start : press.start()].strip(" ,."))[-1]
        for start, press in zip(starts, presses, strict=False)
    }
