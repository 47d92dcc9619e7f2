"""A rough reading of a source's links and headings, which is enough for a vote."""

import re
from urllib.parse import unquote

from crawler.files.project import Project
from crawler.rules.media import media_of_name

_FENCED = re.compile(r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)")
_BEFORE = r"""(?:\]\(|\]: |\b(?:href|to)=["'])"""
_PATH = r"""[^\s"'()#?<>{}]*+"""
_FROM_THE_ROOT = re.compile(rf"{_BEFORE}(/(?!/){_PATH})")
_RELATIVE = re.compile(rf"(?m)\](?:\(|: +)(?![/`]|[\w+.-]*:)({_PATH})(?:[#)]|\r?$)")
_ANCHOR = re.compile(rf"\]\((?![\w+.-]*:){_PATH}#([^\s()]++)\)")
_HEADING = re.compile(r"(?m)^#{1,6} +(.+)")
_MARKUP = re.compile(r"[`*\[]|\](?:\([^()]*\))?")


def routes_in(project: Project, page: str) -> set[str]:
    """The paths from the root that may be a page's, as opposed to a picture's or a download's."""
    return set(filter(may_be_a_route, _found(_FROM_THE_ROOT, project.text(page))))


def relative_routes_in(project: Project, page: str) -> set[str]:
    """The relative paths that may be a page's."""
    return {path for path in _found(_RELATIVE, project.text(page)) if path and may_be_a_route(path)}


def anchors_in(text: str) -> list[str]:
    """Those that its links name, on this page or on another of the site."""
    return _found(_ANCHOR, text)


def headings_in(text: str) -> list[str]:
    return [_MARKUP.sub("", heading) for heading in _HEADING.findall(text)]


def may_be_a_route(path: str) -> bool:
    has_an_extension = re.search(r"\.[A-Za-z]\w{1,4}$", path)
    return not has_an_extension or media_of_name(path).is_page


def _found(pattern: re.Pattern[str], text: str) -> list[str]:
    """The matches outside fenced code."""
    matches = pattern.findall(_FENCED.sub("", text)) if pattern.search(text) else ()
    return list(map(unquote, matches))
