"""From a source of any format to its links.

The links of a generator's source leave the parser process as they are written, since only the
main process has the site's routes. There `with_built_links` and `built_occurrences` finish them.
"""

from collections.abc import Iterable, Set

from crawler.parse.decode import Lines
from crawler.parse.document import Body, Document, Metadata, Occurrence, Reading, Role
from crawler.parse.links import LinkCollector, wanted_url
from crawler.parse.sources import formats
from crawler.parse.sources.github import GitHubResolver
from crawler.parse.sources.source import UNRESOLVED, Source
from crawler.parse.sources.unwanted import links_of, may_have_unwanted
from crawler.rules.dialects import GITHUB, BuiltPage


def scan(body: Body, reading: Reading) -> Document:
    source = formats.read(body, reading.dialect or GITHUB)
    anchors = source.anchors()
    document = Document(anchors=anchors, meta=Metadata(source.title()))
    references = [
        (href, role)
        for href, role in (_references(source, reading) if reading.with_links else ())
        if href[:1] != "#" or href[1:] not in anchors.ids
    ]
    if reading.dialect:
        return document._replace(references=list(dict.fromkeys(references)))
    return _with_links(
        document,
        body.url,
        reading,
        (_on_github(*each) if each[1] & Role.BY_NAME else each for each in references),
    )


def locate(body: Body, reading: Reading, wanted: Set[str] | None) -> list[Occurrence]:
    source = formats.read(body, reading.dialect or GITHUB)
    lines, resolver, found = Lines(source.text), GitHubResolver(body.url, reading), []
    for link in (each for each in links_of(source, reading) if not each.role & Role.IGNORED):
        href, role = link.href, link.role
        url = (
            href
            if reading.dialect
            else wanted_url(resolver, reading, wanted, *_on_github(href, role))
        )
        if url is not None:
            line, span = lines.line_at(link.start), link.address and lines.span(*link.address)
            found.append(Occurrence(url, href, link.element, line, link.text, role, span))
    return found


def with_built_links(document: Document, url: str, reading: Reading, page: BuiltPage) -> Document:
    references = (page.link(href, role) for href, role in document.references)
    return _with_links(document._replace(references=()), url, reading, references)


def built_occurrences(
    found: list[Occurrence], url: str, reading: Reading, wanted: Set[str] | None, page: BuiltPage
) -> list[Occurrence]:
    resolver, located = GitHubResolver(url, reading), []
    for each in found:
        href, role = page.link(each.href, each.role)
        if (target := wanted_url(resolver, reading, wanted, href, role)) is not None:
            located.append(each._replace(url=target, role=role))
    return located


def _references(source: Source, reading: Reading) -> list[tuple[str, int]]:
    if may_have_unwanted(source, reading):
        return [(link.href, link.role) for link in links_of(source, reading)]
    return source.references()


def _with_links(
    document: Document, url: str, reading: Reading, references: Iterable[tuple[str, int]]
) -> Document:
    links = LinkCollector(url, GitHubResolver(url, reading), reading)
    links.add_all(references)
    return links.added_to(document)


def _on_github(href: str, role: int) -> tuple[str, int]:
    """With no generator, a document's name means nothing, and neither does the root of a site."""
    name = href.partition("#")[0].rpartition("/")[2]
    if role & Role.BY_NAME and (href[:1] == "/" or (role & Role.PAGE and "." not in name)):
        return href, UNRESOLVED
    return href, role
