"""The URLs in a stylesheet, a `<style>` block or a `style` attribute."""

import re
from collections.abc import Iterator, Set
from typing import Any, NamedTuple

from crawler.parse.decode import Lines, decode
from crawler.parse.document import Body, Document, Occurrence, ParseOptions, Role
from crawler.parse.links import LinkCollector, wanted_url
from crawler.parse.resolve import Resolver

_may_hold_url = re.compile(r"url\(|@import|image-set\(", re.IGNORECASE).search
_BASE64 = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]+")  # often most of a sheet, and slow to tokenise
# The URLs in these rules name things, or test for them, and are never fetched.
_NAMING_RULES = {"namespace", "supports", "document", "-moz-document"}
# Only old versions of Internet Explorer ask for these.
_is_obsolete_file = re.compile(r"[^?#]*\.(?:eot|htc)\b", re.IGNORECASE).match


class CssReference(NamedTuple):
    """One `url()` or `@import`."""

    href: str
    role: int
    line: int


def scan(body: Body, options: ParseOptions) -> Document:
    encoding, text = decode(body)
    links = LinkCollector(body.url, Resolver(body.url, encoding, options.root), options)
    links.add_all(reference[:2] for reference in css_references(text))
    return links.added_to(Document())


def locate(body: Body, options: ParseOptions, wanted: Set[str] | None) -> list[Occurrence]:
    encoding, text = decode(body)
    resolver, lines, end = Resolver(body.url, encoding, options.root), Lines(text), 0
    occurrences = []
    for href, role, line in css_references(text):
        span = None
        while (start := text.find(href, end)) >= 0 and lines.line_at(start) <= line and not span:
            end = start + len(href)
            span = lines.span(start, end) if lines.line_at(start) == line else None
        if (url := wanted_url(resolver, options, wanted, href, role)) is not None:
            occurrences.append(Occurrence(url, href, "css", line, "", role, span))
    return occurrences


def css_references(css: str) -> Iterator[CssReference]:
    if _may_hold_url(css):
        import tinycss2  # slow to import, and many sites never need it

        tokens = tinycss2.parse_component_value_list(_BASE64.sub("", css), skip_comments=True)
        for token, role in _urls(tokens, Role.IMAGE):
            if token.value.strip():
                yield CssReference(token.value, role, token.source_line)


def _urls(
    tokens: list[Any], role: int, strings_are_urls: bool = False
) -> Iterator[tuple[Any, int]]:
    rule = name = ""  # of the at-rule or the declaration that a token is in
    has_a_font = False  # a browser loads only the first source of a font that it can use
    for at, token in enumerate(tokens):
        here = Role.STYLESHEET if rule == "import" else role
        # A custom property's URL is resolved against the sheet that uses it, which may be another.
        here |= Role.OPTIONAL if name.startswith("--") else 0
        here |= Role.OPTIONAL if name == "src" and has_a_font else 0
        if token.type == "at-keyword":
            rule = token.lower_value
        elif token.type == "ident":
            name = name or token.value
        elif token == ";":
            rule, name, has_a_font = "", "", False
        elif token.type == "{} block":
            rule = name = ""
            yield from _urls(token.content, role)
        elif rule in _NAMING_RULES:
            continue
        elif address := _address_in(token, strings_are_urls or rule == "import"):
            is_obsolete = _is_obsolete_file(address.value) or _is_obsolete(tokens[at + 1 : at + 3])
            has_a_font |= not is_obsolete
            yield address, here | (Role.OPTIONAL if is_obsolete else 0)
        elif token.type == "function" and rule != "import":
            yield from _urls(token.arguments, here, token.lower_name.endswith("image-set"))


def _address_in(token: Any, strings_are_urls: bool) -> Any:
    """The token whose value is a URL, or None."""
    if token.type == "function" and token.lower_name == "url":
        return next((part for part in token.arguments if part.type == "string"), None)
    return token if token.type == "url" or (token.type == "string" and strings_are_urls) else None


def _is_obsolete(following: list[Any]) -> bool:
    """Whether a font's `format()` is one that no current browser takes."""
    hints = (t.serialize() for t in following if t.type == "function" and t.lower_name == "format")
    return any("svg" in hint or "embedded" in hint for hint in hints)
