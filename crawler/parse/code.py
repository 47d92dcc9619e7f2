"""Code, which has no links. Links may name its lines, or the fragments that a script handles."""

import re
from collections.abc import Set

from crawler.parse.decode import decode
from crawler.parse.document import Body, Document, Occurrence, ParseOptions
from crawler.rules.anchors import Anchors
from crawler.rules.media import Media

_reads_the_fragment = re.compile(r"location\.hash|hashchange").search
_STRING = re.compile(r"""(?<=["'`])#?([\w.:-]{1,80})(?=["'`])""")
_IN_SELECTOR = re.compile(r"""\[href[$^*]?=\\?["']?#([\w.:-]{1,80})""")


def scan(body: Body, options: ParseOptions) -> Document:
    if body.media is Media.TEXT:
        return Document(anchors=Anchors(line_count=len(body.read().splitlines())))
    return Document(anchors=Anchors(handled_by_script=fragments_named(decode(body)[1])))


def locate(body: Body, options: ParseOptions, wanted: Set[str] | None) -> list[Occurrence]:
    return []


def fragments_named(code: str) -> set[str]:
    names = _IN_SELECTOR.findall(code) if "[href" in code else []
    if "hash" in code and _reads_the_fragment(code):
        names += _STRING.findall(code)
    return set(names)
