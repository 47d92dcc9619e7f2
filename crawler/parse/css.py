"""The URLs in a stylesheet, a `<style>` block or a `style` attribute."""

import re
from collections.abc import Iterator
from typing import Any

from crawler.document import Role

_IMAGE = Role.ASSET | Role.EMBEDDED
_IMPORT = Role.SHEET | Role.EMBEDDED
_may_hold_url = re.compile(r"url\(|@import|image-set\(", re.IGNORECASE).search
_BASE64 = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]+")  # often most of a sheet, and slow to tokenise
# The URLs in these rules name things, or test for them, and are never fetched.
_NAMING_RULES = {"namespace", "supports", "document", "-moz-document"}


def css_references(css: str) -> Iterator[tuple[str, int, int]]:
    """Each href with its role and line."""
    if _may_hold_url(css):
        import tinycss2

        tokens = tinycss2.parse_component_value_list(_BASE64.sub("", css), skip_comments=True)
        for token, role in _urls(tokens):
            if token.value.strip():
                yield token.value, role, token.source_line


def _urls(tokens: list[Any], strings_are_urls: bool = False) -> Iterator[tuple[Any, int]]:
    rule = ""
    for token in tokens:
        role = _IMPORT if rule == "import" else _IMAGE
        if token.type == "at-keyword":
            rule = token.lower_value
        elif token == ";":
            rule = ""
        elif token.type == "{} block":
            rule = ""
            yield from _urls(token.content)
        elif rule in _NAMING_RULES:
            continue
        elif token.type == "url" or (
            token.type == "string" and (strings_are_urls or rule == "import")
        ):
            yield token, role
        elif token.type == "function" and token.lower_name == "url":
            yield from ((part, role) for part in token.arguments if part.type == "string")
        elif token.type == "function" and rule != "import":
            yield from _urls(token.arguments, token.lower_name.endswith("image-set"))
