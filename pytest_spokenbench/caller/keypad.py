"""Presses keys: the digits of a fact, or the key of a menu that fits the goal."""

import re

from pytest_spokenbench.caller import options
from pytest_spokenbench.caller.agreeing import to_yes_or_no
from pytest_spokenbench.caller.answer import Answer, doubt_about
from pytest_spokenbench.caller.giving import asked_for
from pytest_spokenbench.caller.situation import Situation

_ENTER = re.compile(
    r"\b(?:enter|(?:type|key|punch|tap) in|type (?:your|the)|dial|key ?pad|keys|touch.?tone)\b", re.IGNORECASE
)
_CLOSING_KEY = re.compile(r"\b(?:pound|hash)\b|#", re.IGNORECASE)
_FOR_YES = re.compile(r"\b(?:yes|confirm|(?<!not )(?:correct|right)|accept|agree|continue|proceed)\b")
_FOR_THE_REST = re.compile(r"\b(?:else|other|agent|operator|representative|advis)")
_FITS = 0.5
_MAY_FIT = 0.1


async def on_the_keypad(now: Situation) -> Answer | None:
    """The keys to press, if the agent asks for any that the caller has."""
    menu = options.menu(now.said)
    is_entry = _ENTER.search(now.said) and not any(map(str.isdigit, menu))
    if is_entry and (detail := next((each for each in await asked_for(now) if each.code.isdigit()), None)):
        keys = f"{detail.code}#" if _CLOSING_KEY.search(now.said) else detail.code
        return Answer("press", detail.sentence, [detail], keys=keys)
    if not menu:
        return None
    if any(map(_FOR_YES.search, menu.values())) and now.moves and len(menu) < 3:
        answer = await to_yes_or_no(now)
        agrees = answer.kind == "confirm"
        key = next((key for key, purpose in menu.items() if bool(_FOR_YES.search(purpose)) == agrees), "")
        return _press(key, answer.doubt, guessed=answer.guessed) if key and answer.kind != "unknown" else answer
    chances = dict(zip(menu, await now.reader.picks(now.said, list(menu.values())), strict=True))
    best = max(menu, key=chances.__getitem__)
    if chances[best] > _FITS:
        return _press(best)
    if len(menu) == 1 and not now.is_asked_again:
        return None
    rest = [key for key, purpose in menu.items() if _FOR_THE_REST.search(purpose) and chances[best] < _MAY_FIT]
    return _press(rest[0] if rest else best, doubt_about(now, "guessed a key at"))


def _press(key: str, doubt: str = "", *, guessed: bool = False) -> Answer:
    return Answer("press", f"Number {key}, please.", keys=key, doubt=doubt, guessed=guessed)
