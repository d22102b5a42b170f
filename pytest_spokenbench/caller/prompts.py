"""The questions that the default caller puts to its model. A change to one needs `python -m perf.fit_caller`."""

from collections.abc import Sequence

from pytest_spokenbench.caller import readbacks
from pytest_spokenbench.caller.wishes import Detail, Wishes
from pytest_spokenbench.measure.base import Request

_LONGEST = 700
"""In characters. An agent's question is at the end of a longer turn."""
_MOST_NOTES = 4
_MOST_EXCHANGES = 8


def act(wishes: Wishes, said: str) -> Request:
    return _about(wishes, said, "act", ["What should the customer do now?"])


def asked(wishes: Wishes, said: str, details: Sequence[Detail]) -> Request:
    return _about(wishes, said, "asked", [f'Is the agent asking about "{each.name}"?' for each in details])


def agrees(wishes: Wishes, said: str) -> Request:
    """The model compares digits and ranges badly, so it is told how the values compare."""
    notes = [f"The {each.name} is right." for each in readbacks.right_facts(wishes, said)]
    notes += [
        f'"{each.said}" {"matches" if each.matches else "does not match"} "{each.want.words}".'
        for each in readbacks.compared(wishes, said)
    ]
    notes += [
        f'The agent said "{theirs}", and the customer "{ours}".' for theirs, ours in readbacks.swaps(wishes, said)
    ]
    note = f"Note: {' '.join(list(dict.fromkeys(notes))[-_MOST_NOTES:])}\n" if notes else ""
    return _about(wishes, said, "agrees", [f"{note}Should the customer answer yes or no?"])


def follows(detail: Detail, said: str) -> Request:
    """What follows from one fact that is yes or no, with nothing else to distract."""
    body = f'A form about a customer says:\n{detail.name}: {detail.value}\n\nThe customer is asked: "{_cut(said)}"\n\n'
    return {"start": "", "body": body, "questions": ["By the form, is the answer yes or no?"], "head": "follows"}


def picks(wishes: Wishes, said: str, options: Sequence[str]) -> Request:
    return _about(wishes, said, "picks", [f'Should the customer pick "{each}"?' for each in options])


def unfinished(wishes: Wishes, exchanges: Sequence[tuple[str, str]]) -> Request:
    """`exchanges` are turns of the agent, each with "Yes.", "No." or nothing for the caller's answer."""
    latest = exchanges[-_MOST_EXCHANGES:]
    body = "".join(f"Agent: {_cut(said)}\n" + (f"Customer: {reply}\n" if reply else "") for said, reply in latest)
    question = "\nHas the agent forgotten any part of the customer's request?"
    return {"start": _start(wishes), "body": body, "questions": [question], "head": "unfinished"}


def _about(wishes: Wishes, said: str, head: str, questions: list[str]) -> Request:
    body = f'The agent says: "{_cut(said)}"\n\n'
    return {"start": _start(wishes), "body": body, "questions": questions, "head": head}


def _start(wishes: Wishes) -> str:
    details = "".join(f"- {each.name}: {each.value[:_LONGEST]}\n" for each in wishes.details)
    return (
        f'A customer is on the phone to a business.\nThe customer\'s request: "{wishes.goal}"\n'
        f"The customer's details:\n{details}The customer wants nothing that is not in the request or the details.\n\n"
    )


def _cut(said: str) -> str:
    return " ".join(said[-_LONGEST:].split())
