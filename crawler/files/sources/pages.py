"""From a source of any format to its links.

The links of a generator's source leave the parser process as they are written, since only the
main process has the site's routes. The `_unresolved` functions give them so.
"""

import re
from collections.abc import Callable, Iterable, Set

from crawler.files.sources import formats
from crawler.files.sources.dialects import GITHUB, BuiltPage, Dialect
from crawler.files.sources.github import GitHubResolver
from crawler.files.sources.roles import SourceRole, kind_of_link
from crawler.files.sources.source import UNRESOLVED, SourceText
from crawler.files.sources.unwanted import links_of, may_have_unwanted
from crawler.parse.decode import Lines
from crawler.parse.document import Body, Document, Metadata, Occurrence, ParseOptions, Role, Section
from crawler.parse.links import LinkCollector, is_absolute, wanted_url

Reference = tuple[str, int]  # an href and its role


def scan(body: Body, options: ParseOptions) -> Document:
    """For a source that GitHub shows."""
    document, references = scan_unresolved(body, options, GITHUB)
    return with_links(document, body.url, options, (_on_github(*each) for each in references))


def locate(body: Body, options: ParseOptions, wanted: Set[str] | None) -> list[Occurrence]:
    """For a source that GitHub shows."""
    resolver = GitHubResolver(body.url, options)

    def url_of(href: str, role: int) -> str | None:
        return wanted_url(resolver, options, wanted, *_on_github(href, role))

    found = _occurrences(formats.read(body, GITHUB), options, url_of)
    return [each._replace(role=_on_github(each.href, each.role)[1]) for each in found]


def scan_unresolved(
    body: Body, options: ParseOptions, dialect: Dialect
) -> tuple[Document, list[Reference]]:
    """A document without its links, and those links as they are written."""
    source = formats.read(body, dialect)
    anchors = source.anchors()
    references = [
        (href, role)
        for href, role in (_references(source, options) if options.with_links else ())
        if href[:1] != "#" or href[1:] not in anchors.ids
    ]
    return Document(anchors=anchors, meta=Metadata(source.title())), [*dict.fromkeys(references)]


def locate_unresolved(body: Body, options: ParseOptions, dialect: Dialect) -> list[Occurrence]:
    """Every link, with its href in place of a URL."""
    return _occurrences(formats.read(body, dialect), options, lambda href, _: href)


def sections(body: Body, dialect: Dialect) -> list[Section]:
    """The headings of a source or of an HTML page, which are read only to mend a link."""
    if body.media.is_source:
        return formats.read(body, dialect).sections()
    from crawler.parse import html

    return html.sections(body)


def _occurrences(
    source: SourceText, options: ParseOptions, url_of: Callable[[str, int], str | None]
) -> list[Occurrence]:
    lines, found = Lines(source.text), []
    for link in (each for each in links_of(source, options) if not each.role & Role.IGNORED):
        if (url := url_of(link.href, link.role)) is not None:
            line, span = lines.line_at(link.start), link.address and lines.span(*link.address)
            found.append(Occurrence(url, link.href, link.element, line, link.text, link.role, span))
    return found


def built_occurrences(
    found: list[Occurrence],
    url: str,
    options: ParseOptions,
    wanted: Set[str] | None,
    page: BuiltPage,
) -> list[Occurrence]:
    resolver, located = GitHubResolver(url, options), []
    for each in found:
        href, role = page.link(each.href, each.role)
        if (target := wanted_url(resolver, options, wanted, href, role)) is not None:
            located.append(each._replace(url=target, role=role))
    return located


def _references(source: SourceText, options: ParseOptions) -> list[tuple[str, int]]:
    if may_have_unwanted(source, options):
        return [(link.href, link.role) for link in links_of(source, options)]
    return source.references()


def with_links(
    document: Document, url: str, options: ParseOptions, references: Iterable[tuple[str, int]]
) -> Document:
    links = LinkCollector(url, GitHubResolver(url, options), options)
    links.add_all(references)
    return links.added_to(document)


def _on_github(href: str, role: int) -> tuple[str, int]:
    """With no generator, a document's name means nothing, and neither does the root of a site."""
    if role & SourceRole.BY_NAME:
        has_an_extension = re.search(r"\.[A-Za-z]\w{1,7}$", href.partition("#")[0])
        is_a_name = not has_an_extension or role & SourceRole.IN_CONTENTS
        if href[:1] == "/" or (role & Role.PAGE and is_a_name):
            return href, UNRESOLVED
    path = href.partition("#")[0]
    if not path or role & Role.MALFORMED or is_absolute(path):
        return href, role
    return href, role | kind_of_link(path, role)
