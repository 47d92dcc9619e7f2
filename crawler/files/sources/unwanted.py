"""The links of a source that its author's comments or the user's selectors leave out."""

from urllib.parse import unquote

from crawler.files.sources.source import SourceLink, SourceText
from crawler.parse.document import ParseOptions, Role
from crawler.parse.suppressions import Suppressions, may_suppress


def may_have_unwanted(source: SourceText, options: ParseOptions) -> bool:
    return bool(may_suppress(source.text) or options.ignored_selectors)


def links_of(source: SourceText, options: ParseOptions) -> list[SourceLink]:
    """In order. Those that are left out have `Role.IGNORED` in place of their own."""
    links = sorted(source.links(), key=lambda link: link.start)
    if not may_have_unwanted(source, options):
        return links
    suppressions = Suppressions(source.suppressed())
    selected = _selected(source, options.ignored_selectors)

    def with_role(link: SourceLink) -> SourceLink:
        if link.start in suppressions or (link.address and link.address[0] in suppressions):
            return link._replace(role=Role.IGNORED | Role.SUPPRESSED)
        return link._replace(role=Role.IGNORED) if unquote(link.href) in selected else link

    return list(map(with_role, links))


def _selected(source: SourceText, selectors: tuple[str, ...]) -> set[str]:
    """The hrefs that stand only in such elements."""
    if not (selectors and (html := source.as_html())):
        return set()
    from crawler.parse.html import inline  # slow to import

    return set(map(unquote, inline.hrefs_only_in(html, selectors)))
