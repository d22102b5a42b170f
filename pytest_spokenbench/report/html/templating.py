"""The templates, styles and scripts of the HTML views."""

from importlib.resources import files

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from pytest_spokenbench.core.formatting import counted, interval, number, signed
from pytest_spokenbench.report import charts
from pytest_spokenbench.report.overview import with_unit

SAMPLE_SCRIPTS = ("players.js", "timeline.js", "correct.js", "sample.js")
"""What both pages need to draw a sample."""


def assets(*names: str) -> Markup:
    """Our own styles or scripts, joined, to go inline."""
    return Markup("".join(files(__package__).joinpath("assets", name).read_text("utf-8") for name in names))


def script_json(value: object) -> Markup:
    """JSON that cannot end the script element that holds it."""
    return Markup(msgspec.json.encode(value).decode().replace("<", "\\u003c"))


_ENVIRONMENT = Environment(
    loader=PackageLoader(__package__, "assets"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.globals.update(assets=assets, sample_scripts=SAMPLE_SCRIPTS, charts=charts)
_ENVIRONMENT.filters.update(script_json=script_json, number=number, signed=signed, counted=counted, with_unit=with_unit)
_ENVIRONMENT.filters["interval"] = lambda stat: interval(stat.ci95, stat.unit)


def render(template: str, **values: object) -> str:
    return _ENVIRONMENT.get_template(template).render(values)
