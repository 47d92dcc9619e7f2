"""An SVG file. The HTML parser reads it as it would an `<svg>` element in a page."""

from crawler.parse import html
from crawler.parse.document import Body, Document, Reading
from crawler.parse.html import locate

__all__ = ["locate", "scan"]


def scan(body: Body, reading: Reading) -> Document:
    page = html.scan(body, reading)
    return Document(page.joined_links, page.anchors, as_written=page.as_written)
