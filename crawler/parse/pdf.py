"""The link annotations of a PDF. A link's line is its page number."""

import io
import logging
from collections.abc import Iterator, Set

from pypdf import PdfReader

from crawler.parse.document import Body, Document, Occurrence, ParseOptions, Role
from crawler.parse.links import LinkCollector, wanted_url
from crawler.parse.resolve import Resolver

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # this process shares the user's terminal


def scan(body: Body, options: ParseOptions) -> Document:
    links = LinkCollector(body.url, Resolver(body.url, root=options.root), options)
    links.add_all((href, Role.HYPERLINK) for href, _ in _hrefs(body))
    return links.added_to(Document())


def locate(body: Body, options: ParseOptions, wanted: Set[str] | None) -> list[Occurrence]:
    resolver = Resolver(body.url, root=options.root)
    return [
        Occurrence(url, href, "pdf", page, "", Role.HYPERLINK)
        for href, page in dict.fromkeys(_hrefs(body))
        if (url := wanted_url(resolver, options, wanted, href, Role.HYPERLINK)) is not None
    ]


def _hrefs(body: Body) -> list[tuple[str, int]]:
    content = io.BytesIO(body.read())
    try:
        return list(_annotations(PdfReader(content)))
    except (MemoryError, RecursionError):
        raise
    except Exception:  # pypdf raises nearly anything for a damaged file
        raise OSError(0, "the PDF is damaged or encrypted") from None


def _annotations(reader: PdfReader) -> Iterator[tuple[str, int]]:
    for number, page in enumerate(reader.pages, 1):
        for annotation in page.annotations or ():
            action = (annotation.get_object() or {}).get("/A")
            uri = action.get_object().get("/URI") if action else None
            if uri := uri and uri.get_object():
                href = uri.decode(errors="replace") if isinstance(uri, bytes) else str(uri)
                yield f"http://{href}" if href.startswith("www.") else href, number  # as viewers do
