"""Answers a request for facts, for a choice, or for the last answer once more."""

from pytest_spokenbench.caller import options, patience, readbacks
from pytest_spokenbench.caller.answer import Answer, clearly, doubt_about, sentences
from pytest_spokenbench.caller.situation import NOT_SURE, Situation
from pytest_spokenbench.caller.wishes import Detail
from pytest_spokenbench.caller.words import content

_MAY_BE_ASKED = 0.25
"""It is low, since one fact too many does no harm."""
_IS_ASKED = 0.6
_PLAINLY_LACKS = 0.75
_CLEAR_PICK = 0.6
_CLEAR_LEAD = 0.3


async def asked_for(now: Situation, least: float = _MAY_BE_ASKED) -> list[Detail]:
    """The facts that the turn may ask for. Less is enough for one whose whole name it has."""
    chances, words = await now.reader.asked(now.said, now.wishes.facts), content(now.said)
    return [each for each, chance in chances.items() if chance > (least / 10 if content(each.name) <= words else least)]


async def to_request(now: Situation) -> Answer:
    acts, goal = now.acts, now.wishes.goal
    if acts.chance("again", "spell") > acts.chance("ask", "recall", "lacks"):
        return await _once_more(now)
    details = await asked_for(now, _IS_ASKED if acts.chance("lacks") > acts.chance("ask") else _MAY_BE_ASKED)
    details = details or (await asked_for(now, _MAY_BE_ASKED / 10) if acts.chance("ask") > _IS_ASKED else [])
    is_in_the_goal = acts.chance("recall", "choose", "open")
    if not details and is_in_the_goal > _IS_ASKED:
        return Answer("give", goal)
    if not details:
        is_plain = acts.chance("lacks") > _PLAINLY_LACKS and not await asked_for(now, _MAY_BE_ASKED / 10)
        doubt = "" if is_plain else doubt_about(now, "had no answer to")
        text = f"{NOT_SURE} {goal}" if is_in_the_goal > acts.chance("lacks") else "I'm sorry, I don't have that."
        return Answer("unknown", text, doubt=doubt)
    doubt = "" if await asked_for(now, _IS_ASKED) else doubt_about(now, "may not have understood")
    was_given = now.last.facts if now.last else ()
    said = [clearly(now, each) if each.key in was_given else each.sentence for each in details]
    misheard = [each.detail for each in readbacks.wrong_facts(now.wishes, now.said, checked=False, given=())]
    corrected = [each for each in misheard if each and each not in details]
    said += [clearly(now, each) for each in corrected] + [goal] * (is_in_the_goal > _MAY_BE_ASKED)
    return Answer("give", " ".join(said), details + corrected, doubt=doubt)


async def _once_more(now: Situation) -> Answer:
    """The facts that the agent names, or else the last answer, once more and more clearly."""
    spell = now.acts.chance("spell") > _MAY_BE_ASKED
    last = next((move for move in reversed(now.moves) if move.kind != "wait"), None)
    given = [each for each in now.wishes.details if last and each.key in last.facts]
    details = await asked_for(now, _IS_ASKED)
    if not details and last and (spell or last.kind in ("give", "press", "repeat")):
        details = [each for each in given if each.answer is None]
    if not details and spell:
        details = [each for each in now.wishes.facts if each.is_name]
    if not details:
        return Answer("repeat", last.text.removeprefix("Hello? ") if last else now.wishes.goal, given)
    return Answer("give", " ".join(clearly(now, each, spell=spell) for each in details), details)


async def to_choice(now: Situation) -> Answer | None:
    """The option that the caller wants. None if the turn has no options."""
    wishes, listed = now.wishes, options.listed(now.proposal)
    if len(listed) < 2:
        return None
    chances = dict(zip(listed, await now.reader.picks(now.proposal, listed), strict=True))
    compared = {each: readbacks.compared(wishes, each, bare_hours=True) for each in listed}
    best, second, *_ = ranked = sorted(listed, key=lambda each: -chances[each])
    slots = [each for each in ranked if readbacks.has_a_when(each)]
    free = [each for each in slots if not readbacks.clashes(compared[each])]
    if chances[best] > _CLEAR_PICK and chances[best] - chances[second] > _CLEAR_LEAD:
        return _pick(now, best, is_sure=True)
    if len(slots) > 1 and not free:
        details = list(dict.fromkeys(each.want.detail for slot in slots for each in compared[slot] if each.want.detail))
        text = " ".join(["No, none of those will do.", wishes.goal, *sentences(details)])
        return Answer("decline", text, details, doubt=doubt_about(now, "took none of"))
    if len(slots) > 1 and all(compared[each] for each in free):  # Any of them will do.
        return _pick(now, free[0], is_sure=True)
    if details := await asked_for(now, _IS_ASKED):
        return Answer("give", " ".join(sentences(details)), details)
    if now.must_commit and (chances[best] > _CLEAR_PICK or patience.repeats(now.lines) > 1):
        return _pick(now, free[0] if len(slots) > 1 else best, is_sure=False)
    return Answer("unknown", f"{NOT_SURE} {wishes.goal}", doubt=doubt_about(now, "made no choice at"))


def _pick(now: Situation, option: str, *, is_sure: bool) -> Answer:
    doubt = "" if is_sure else doubt_about(now, "guessed an option of")
    return Answer("choose", f"I'll go with {options.shortened(option)}, please.", doubt=doubt, guessed=not is_sure)
