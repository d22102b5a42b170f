"""The templates, styles and scripts of the HTML views."""

from functools import cache
from importlib.resources import files

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from pytest_spokenbench.core.formatting import counted, interval, number, signed
from pytest_spokenbench.report import charts
from pytest_spokenbench.runs.summary import Statistic


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def assets(*names: str) -> Markup:
    """Our own styles or scripts, joined, to go inline."""
    return Markup("".join(files(__package__).joinpath("assets", name).read_text("utf-8") for name in names))


def script_json(value: object) -> Markup:
    """JSON that cannot end the script element that holds it."""
    return Markup(msgspec.json.encode(value).decode().replace("<", "\\u003c"))


def _interval(stat: Statistic) -> str:
    return interval(stat.ci95, stat.unit)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(assets=assets, charts=charts)
    environment.filters.update(
        script_json=script_json,
        number=number,
        signed=signed,
        interval=_interval,
        counted=counted,
    )
    return environment
