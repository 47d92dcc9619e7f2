"""Filling the HTML templates, which the reports and the web page share."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from crawler.report import wording
from crawler.report.headline import headline
from crawler.version import __version__


def render_page(
    template: str, *, scripts: Sequence[str] = (), package: str = "crawler.report", **values: Any
) -> str:
    """One self-contained page. Its policy lets no script run but its own."""
    environment = _environment(package)
    code = "".join(
        environment.get_template(name).render() for name in ("dom.js", *scripts) if scripts
    )
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    return environment.get_template(template).render(script=Markup(code), digest=digest, **values)


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("crawler.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: wording.printable(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals |= {"wording": wording, "headline": headline, "version": __version__}
    environment.filters["number"] = "{:,}".format
    return environment
