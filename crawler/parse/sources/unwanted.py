"""The links of a source that its author's comments or the user's selectors leave out."""

from urllib.parse import unquote

from crawler.parse.document import Reading, Role
from crawler.parse.excuses import Excuses, may_excuse
from crawler.parse.sources.source import Source, SourceLink


def may_have_unwanted(source: Source, reading: Reading) -> bool:
    return bool(may_excuse(source.text) or reading.ignored_selectors)


def links_of(source: Source, reading: Reading) -> list[SourceLink]:
    """In order. Those that are left out have `Role.IGNORED` in place of their own."""
    links = sorted(source.links(), key=lambda link: link.start)
    if not may_have_unwanted(source, reading):
        return links
    excuses = Excuses(source.excused())
    selected = _selected(source, reading.ignored_selectors)

    def with_role(link: SourceLink) -> SourceLink:
        if link.start in excuses or (link.address and link.address[0] in excuses):
            return link._replace(role=Role.IGNORED | Role.EXCUSED)
        return link._replace(role=Role.IGNORED) if unquote(link.href) in selected else link

    return list(map(with_role, links))


def _selected(source: Source, selectors: tuple[str, ...]) -> set[str]:
    """The hrefs that stand only in such elements."""
    if not (selectors and (html := source.as_html())):
        return set()
    from crawler.parse.html import inline  # slow to import

    return set(map(unquote, inline.hrefs_only_in(html, selectors)))
