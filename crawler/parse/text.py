"""Any other file of a repository. It has no links, and its anchors are its lines."""

from collections.abc import Set

from crawler.parse.document import Body, Document, Occurrence, Reading
from crawler.rules.anchors import LINE_COUNT


def scan(body: Body, reading: Reading) -> Document:
    return Document(anchors=f"{LINE_COUNT}{len(body.read().splitlines())}")


def locate(body: Body, reading: Reading, wanted: Set[str] | None) -> list[Occurrence]:
    return []
