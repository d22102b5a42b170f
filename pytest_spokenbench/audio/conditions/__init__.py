"""Conditions such as noise, a room or a telephone line, under which a model hears the questions."""

from pytest_spokenbench.audio.conditions.condition import Condition
from pytest_spokenbench.audio.conditions.effects import Curve, curve_of
from pytest_spokenbench.audio.conditions.parsing import parse_conditions

__all__ = ["Condition", "Curve", "curve_of", "parse_conditions"]
