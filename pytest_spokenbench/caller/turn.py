"""Chooses the default caller's answer to one turn of the agent.

Where the turn can be read in more than one way, the caller first says something that is harmless under each reading.
When it is asked again, it commits itself, and says all that it knows.
"""

from dataclasses import replace

from pytest_spokenbench.caller import closing, patience
from pytest_spokenbench.caller.agreeing import to_yes_or_no
from pytest_spokenbench.caller.answer import Answer, clearly, sentences
from pytest_spokenbench.caller.giving import asked_for, to_choice, to_request
from pytest_spokenbench.caller.keypad import on_the_keypad
from pytest_spokenbench.caller.situation import NOT_SURE, Situation

_REQUESTS = ("ask", "recall", "lacks", "again", "spell")
_GROUPS = (_REQUESTS, ("choose",), ("polar",), ("open",), ("hold",), ("more", "over"))
_LIKELY = 0.8
_POSSIBLE = 0.12
_CONCEIVABLE = 0.02
_MOST_HOLDS = 4


async def answer_to(now: Situation) -> Answer:
    if now.is_silent:
        return await _to_silence(now)
    if pressed := await on_the_keypad(now):
        return pressed
    if not now.has_said_goal:
        return await _opening(now)
    if closing.says_goodbye(now) and now.acts.chance("more", "over", "hold") > _POSSIBLE:
        return closing.GOODBYE
    if now.is_asked_again or patience.is_last_chance(now.lines):
        return await _second_try(now)
    answer = await _first_try(now)
    # Anything but patience may undo what is done, and a no may stop an agent that is only working.
    may_harm = ("more", "over", "hold") if answer.kind in ("decline", "correct") else ("more", "over")
    if answer.kind != "wait" and not _is_closing(now) and now.acts.chance(*may_harm) > _POSSIBLE:
        return answer if now.must_commit else Answer("wait", f"{NOT_SURE} How do you mean?")
    return answer


async def _first_try(now: Situation) -> Answer:
    acts = now.acts
    group = max(_GROUPS, key=lambda group: acts.chance(*group))
    if _is_closing(now):
        return await closing.to_closing(now)
    if group == ("open",):
        is_over = now.has_reported_done and await now.unfinished() < 0.5
        return await closing.to_closing(now) if is_over else Answer("goal", now.wishes.goal)
    if group == ("hold",):
        if patience.idle_turns(now.lines) >= _MOST_HOLDS:
            return Answer("goal", now.wishes.goal)
        # An "Okay" would be taken for a yes.
        return Answer("wait", "Okay, I will wait." if acts.chance("polar") < _POSSIBLE else f"{NOT_SURE} Please go on.")
    if group == ("choose",) and (chosen := await to_choice(now)):
        return chosen
    if acts.chance("polar") > acts.chance(*_REQUESTS):
        answer = await to_yes_or_no(now)
        return _with(answer, await to_request(now)) if acts.chance("ask") > _POSSIBLE else answer
    return await to_request(now)


def _is_closing(now: Situation) -> bool:
    return all(now.acts.chance("more", "over") >= now.acts.chance(*group) for group in _GROUPS)


async def _opening(now: Situation) -> Answer:
    """The goal, after the answer to anything that the greeting plainly asks."""
    answer = Answer("goal", "")
    if now.acts.chance("polar") > _LIKELY:
        answer = await to_yes_or_no(now)
    elif now.acts.chance("ask", "spell") > _POSSIBLE:
        details = await asked_for(now, 0.5)
        answer = Answer("goal", " ".join(sentences(details)), details)
    text = answer.text if now.wishes.goal in answer.text else f"{answer.text} {now.wishes.goal}"
    return replace(answer, kind="goal", text=text.strip())


async def _second_try(now: Situation) -> Answer:
    """The first answer was of no use, so this one serves every reading of the turn that it can."""
    acts, last = now.acts, now.last
    if acts.chance("more") > _LIKELY and not patience.is_last_chance(now.lines):
        is_over = closing.is_settled(now) and await now.unfinished() < _CONCEIVABLE
        if is_over or patience.repeats(now.lines):
            return await closing.to_closing(now)
    everything = await _everything(now)
    chosen = await to_choice(now) if acts.chance("choose") > max(_POSSIBLE, acts.chance("polar")) else None
    if chosen and chosen.kind in ("choose", "decline"):
        return _with(chosen, everything)
    if acts.chance("polar") < (_POSSIBLE if acts.chance(*_REQUESTS) > _LIKELY else _CONCEIVABLE):
        return everything
    answer = await to_yes_or_no(now)
    # To say the goal after a refusal might be taken for a change of mind.
    is_plain = acts.chance("polar") > 1 - _CONCEIVABLE and last is not None and last.kind == answer.kind
    if (is_plain and answer.kind == "confirm") or (answer.kind == "decline" and answer.details):
        return answer
    return _with(replace(answer, text="No, sorry.") if answer.kind == "correct" else answer, everything)


async def _everything(now: Situation) -> Answer:
    """All the facts and the goal, with those that may be asked for spelled out."""
    wishes, spell = now.wishes, now.acts.chance("spell") > _CONCEIVABLE
    asked = await asked_for(now) if now.acts.chance(*_REQUESTS) > _POSSIBLE else []
    given = now.last.facts if now.last and now.acts.chance("polar") < _LIKELY else ()
    asked = asked or [each for each in wishes.facts if (spell and each.is_name) or each.key in given]
    said = [clearly(now, each, spell=spell) for each in asked]
    said += sentences([each for each in wishes.details if each not in asked])
    text = " ".join([*said, wishes.goal, "I don't know any more than that."])
    # Facts that nobody asked for are no progress, or an agent that talks nonsense would never be given up on.
    was_asked = asked and now.acts.chance("hold") < 0.5
    return Answer("give" if was_asked else "unknown", text, wishes.details, lifts_doubt=True)


def _with(answer: Answer, more: Answer) -> Answer:
    """The answer, and then the facts of another."""
    if not (more.details or more.lifts_doubt):
        return answer
    details = list(dict.fromkeys([*answer.details, *more.details]))
    return replace(answer, text=f"{answer.text} {more.text}", details=details, lifts_doubt=more.lifts_doubt)


async def _to_silence(now: Situation) -> Answer:
    if now.last is None:
        return Answer("goal", now.wishes.goal)
    if now.last.kind == "end":
        return closing.GOODBYE
    if now.last.kind == "wait" and now.turns:
        # What was taken for a remark may have been a question, or the agent's last word.
        if now.acts.chance("polar", "choose", *_REQUESTS) > _POSSIBLE:
            return await _second_try(now)
        if closing.is_settled(now) or await now.unfinished() < _POSSIBLE:
            return closing.GOODBYE
        return Answer("goal", f"Hello? {now.wishes.goal}")
    return Answer("repeat", f"Hello? {now.last.text.removeprefix('Hello? ')}", keys=now.last.keys)
