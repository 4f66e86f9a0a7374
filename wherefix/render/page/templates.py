"""Pages are single files that load nothing. Their policy lets only their own style and script run."""

import base64
import hashlib
from importlib.resources import files

import jinja2
from markupsafe import Markup

from domain_workers.index.reports import MARKER
from wherefix.render.text import clip

_TEXT_WIDTH = 2000  # a text of the issue must not swell the page


def fill(package: str, name: str, **values: object) -> str:
    """The template `name`.html of a package, in which every value stays text.

    `name`.js is its script, and `name`.css adds to the shared style.
    """
    own, shared = files(package), files(__package__)
    style = shared.joinpath("page.css").read_text("utf-8")
    style += own.joinpath(f"{name}.css").read_text("utf-8") if own.joinpath(f"{name}.css").is_file() else ""
    script = own.joinpath(f"{name}.js").read_text("utf-8") if own.joinpath(f"{name}.js").is_file() else ""
    sources = {"base": shared.joinpath("base.html"), name: own.joinpath(f"{name}.html")}
    environment = jinja2.Environment(
        loader=jinja2.DictLoader({key: source.read_text("utf-8") for key, source in sources.items()}),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["marker"] = MARKER
    environment.filters["hashed"] = lambda text: base64.b64encode(
        hashlib.sha256(text.encode()).digest()
    ).decode()
    return environment.get_template(name).render(style=Markup(style), script=Markup(script), **values)


def _shown(value: object) -> object:
    """Every value passes through here before it is escaped, so that none can be forgotten."""
    return clip(value, _TEXT_WIDTH) if isinstance(value, str) and not isinstance(value, Markup) else value
