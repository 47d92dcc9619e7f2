"""Filling the HTML templates, which the reports and the web page share."""

import base64
import hashlib
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from crawler.report import wording
from crawler.report.headline import for_readers, headline, shortfall
from crawler.version import __version__

_LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RIGHT_TO_LEFT = re.compile(f"([{_LETTERS}](?:[{_LETTERS}0-9\u200c\u200d _-]*[{_LETTERS}0-9])?)")


def render_page(
    template: str, *, scripts: Sequence[str] = (), package: str = "crawler.report", **values: Any
) -> str:
    """One self-contained page. Its policy lets no script run but its own."""
    environment = _environment(package)
    names = ("text.js", "dom.js", *scripts) if scripts else ()
    code = "".join(environment.get_template(name).render() for name in names)
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    return environment.get_template(template).render(script=Markup(code), digest=digest, **values)


def _in_order(text: str) -> Markup:
    """Each run of Arabic or Hebrew on its own, or else the parts of a path would swap places."""
    parts = enumerate(_RIGHT_TO_LEFT.split(wording.printable(text)))
    return Markup().join(Markup("<bdi>%s</bdi>") % part if n % 2 else part for n, part in parts)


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
    environment.globals |= {
        "wording": wording,
        "headline": headline,
        "for_readers": for_readers,
        "shortfall": shortfall,
        "version": __version__,
        "right_to_left": _RIGHT_TO_LEFT.pattern,
    }
    environment.filters |= {"number": "{:,}".format, "in_order": _in_order}
    return environment
