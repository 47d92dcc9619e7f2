"""From a source of any format to its links.

The links of a generator's source leave the parser process as they are written, since only the
main process has the site's routes. There `with_built_links` and `built_occurrences` finish them.
"""

from collections.abc import Iterable, Set

from crawler.files.sources import formats
from crawler.files.sources.dialects import GITHUB, BuiltPage
from crawler.files.sources.github import GitHubResolver
from crawler.files.sources.source import UNRESOLVED, Source
from crawler.files.sources.unwanted import links_of, may_have_unwanted
from crawler.parse.decode import Lines
from crawler.parse.document import Body, Document, Metadata, Occurrence, ParseOptions, Role
from crawler.parse.links import LinkCollector, wanted_url


def scan(body: Body, options: ParseOptions) -> Document:
    source = formats.read(body, options.dialect or GITHUB)
    anchors = source.anchors()
    document = Document(anchors=anchors, meta=Metadata(source.title()))
    references = [
        (href, role)
        for href, role in (_references(source, options) if options.with_links else ())
        if href[:1] != "#" or href[1:] not in anchors.ids
    ]
    if options.dialect:
        return document._replace(references=list(dict.fromkeys(references)))
    return _with_links(
        document,
        body.url,
        options,
        (_on_github(*each) if each[1] & Role.BY_NAME else each for each in references),
    )


def locate(body: Body, options: ParseOptions, wanted: Set[str] | None) -> list[Occurrence]:
    source = formats.read(body, options.dialect or GITHUB)
    lines, resolver, found = Lines(source.text), GitHubResolver(body.url, options), []
    for link in (each for each in links_of(source, options) if not each.role & Role.IGNORED):
        href, role = link.href, link.role
        url = (
            href
            if options.dialect
            else wanted_url(resolver, options, wanted, *_on_github(href, role))
        )
        if url is not None:
            line, span = lines.line_at(link.start), link.address and lines.span(*link.address)
            found.append(Occurrence(url, href, link.element, line, link.text, role, span))
    return found


def with_built_links(
    document: Document, url: str, options: ParseOptions, page: BuiltPage
) -> Document:
    references = (page.link(href, role) for href, role in document.references)
    return _with_links(document._replace(references=()), url, options, references)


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


def _references(source: Source, options: ParseOptions) -> list[tuple[str, int]]:
    if may_have_unwanted(source, options):
        return [(link.href, link.role) for link in links_of(source, options)]
    return source.references()


def _with_links(
    document: Document, url: str, options: ParseOptions, references: Iterable[tuple[str, int]]
) -> Document:
    links = LinkCollector(url, GitHubResolver(url, options), options)
    links.add_all(references)
    return links.added_to(document)


def _on_github(href: str, role: int) -> tuple[str, int]:
    """With no generator, a document's name means nothing, and neither does the root of a site."""
    name = href.partition("#")[0].rpartition("/")[2]
    if role & Role.BY_NAME and (href[:1] == "/" or (role & Role.PAGE and "." not in name)):
        return href, UNRESOLVED
    return href, role
