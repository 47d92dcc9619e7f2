"""What the names in a query say of a page: whether it is content, or a view of other content."""

import re

from crawler import urls
from crawler.rules.parameters import is_variant, parameters_of, without_parameters

_names_a_thing = re.compile(
    r"(?:\w*[_-])?id|(?:cat|item|page|article|product|news|topic|post|doc|user)id|p|t|f|m|title|name"
    r"|slug|article|post|product|item|topic|thread|node|doc|cat|category|tag|author|post_type",
    re.IGNORECASE,
).fullmatch
# These say which part of a thing is meant, or which part of the software shows it.
_names_a_part = re.compile(
    r"c?paged?|pg|page_?(?:no|num|number)|seite|pagina|(?:limit)?start|offset|_?next|cursor|after"
    r"|lang|language|locale|hl",
    re.IGNORECASE,
).fullmatch
_names_a_component = re.compile(r"option|view|itemid|route|controller", re.IGNORECASE).fullmatch
_names_a_revision = re.compile(r"oldid|diff|rev|revision(?:_?id)?", re.IGNORECASE).fullmatch
_shows_a_tool = re.compile(
    r"(?:action|do)=(?:diff|history|revisions|annotate|blame|edit|source|raw|export\w*)",
    re.IGNORECASE,
).fullmatch
_names_a_view = re.compile(
    r".*(?:sort|order|filter|facet|print|reply).*|dir|format|tmpl|layout|action|do|s|search|query"
    r"|year|month|week|day|date|limit|per_?page",
    re.IGNORECASE,
).fullmatch
_MOST_THINGS = 2  # more are filters that combine


def names_of(url: str) -> list[str]:
    return [name for name, _ in parameters_of(url)]


def names_content(url: str) -> bool:
    """Whether every parameter is one that commonly selects a page."""
    names = names_of(url)
    others = [name for name in names if not _names_a_component(name)]
    things = [name for name in others if not _names_a_part(name)]
    return (
        bool(others)
        and "#" not in url  # in a route, `?id=` often names a heading
        and len(set(names)) == len(names)
        and len(things) <= _MOST_THINGS
        and all(_names_a_thing(name) and not _names_a_revision(name) for name in things)
    )


def is_never_content(url: str) -> bool:
    """Whether it shows a page's history or source, whose text may well be new."""
    pairs = parameters_of(url)
    return any(_names_a_revision(name) or _shows_a_tool(f"{name}={value}") for name, value in pairs)


def names_a_view(url: str) -> bool:
    return any(map(_names_a_view, names_of(url)))


def family_of(url: str) -> str:
    """The same for URLs that one part of the software makes, as a wiki's special pages are."""
    if not is_variant(url):
        *folders, name = urls.rest_of(url).split("/")
        # What follows a folder such as `Special:Links/` is that tool's argument, whatever it is.
        tool = next((n for n, folder in enumerate(folders, 1) if ":" in folder), None)
        path = [*folders[:tool], "" if tool else _namespace(name)]
        return urls.origin_of(url) + "/".join(path)
    pairs = sorted(f"{name}={_namespace(value)}" for name, value in parameters_of(url))
    return f"{without_parameters(url)}?{'&'.join(pairs)}"


def _namespace(name: str) -> str:
    return name[: name.find(":") + 1]
