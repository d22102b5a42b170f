"""Functions as tools, and objects as JSON."""

import asyncio
import datetime
import enum
import sqlite3
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

import pytest

from pytest_spokenbench.benchmarks.suite.schemas import violation
from pytest_spokenbench.world.functions import FunctionTool
from pytest_spokenbench.world.values import Unreadable, as_json


class Room(enum.Enum):
    SMALL = "small"


@dataclass
class Guest:
    name: str


def book(day: datetime.date, guests: list[Guest], room: Room, meal: Literal["fish", "none"] = "none", note=None):
    """Books a room."""
    if not guests:
        raise LookupError("nobody is coming")
    return {"weekday": day.strftime("%A"), "first": guests[0], "room": room, "price": Decimal("9.50")}


def run(function, **arguments):
    with asyncio.Runner() as runner:
        return FunctionTool(function).run(arguments, runner)


GOOD = {"day": "2027-03-02", "guests": [{"name": "Dana"}], "room": "small"}


def test_a_function_describes_itself_and_gets_its_own_types():
    tool = FunctionTool(book).tool
    assert (tool.name, tool.description, tool.parameters["required"]) == ("book", "Books a room.", list(GOOD))
    assert not violation(tool, GOOD)
    assert violation(tool, GOOD | {"guests": [{}]})
    assert run(book, **GOOD) == {"weekday": "Tuesday", "first": {"name": "Dana"}, "room": "small", "price": 9.5}


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (GOOD | {"meal": "soup"}, "meal: Invalid enum value 'soup'"),
        (GOOD | {"view": 1}, "there is no parameter view"),
        ({"day": "2027-03-02"}, "the argument guests is missing"),
        (GOOD | {"guests": []}, "LookupError: nobody is coming"),
    ],
)
def test_the_model_is_told_of_bad_arguments_and_of_a_refusal(arguments, error):
    assert run(book, **arguments)["error"].startswith(error)


def test_a_mistake_in_a_tool_is_not_hidden_from_its_author():
    def cancel():
        return undefined  # noqa: F821

    with pytest.raises(NameError):
        run(cancel)


def test_an_async_tool_is_awaited():
    async def double(number: int, /):
        await asyncio.sleep(0)
        return 2 * number

    assert run(double, number=4) == 8


def test_a_function_that_cannot_be_described_is_refused():
    def query(database: sqlite3.Connection):
        return database

    with pytest.raises(TypeError, match="query has a parameter that JSON cannot give"):
        FunctionTool(query)
    with pytest.raises(TypeError, match="cannot be a tool"):
        FunctionTool(lambda: 1)


def test_an_object_gives_its_public_attributes_properties_and_slots():
    class Account:
        __slots__ = ("_cents", "tags")
        bank = "Elm"

        def __init__(self):
            self._cents, self.tags = 250, {"b", "a"}

        @property
        def balance(self):
            return self._cents / 100

    assert as_json({7: Account()}, ()) == {"7": {"bank": "Elm", "balance": 2.5, "tags": ["a", "b"]}}


def test_what_cannot_be_compared_is_never_passed_over():
    loop = []
    loop.append(loop)
    for value, problem in ((object(), "db.x is a object"), (loop, "refers to itself"), ({1: 0, "1": 0}, "two keys")):
        with pytest.raises(Unreadable, match=problem):
            as_json({"x": value}, ("db",))
