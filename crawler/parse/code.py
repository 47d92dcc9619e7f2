"""Code, which has no links. Links may name its lines, or the fragments that a script handles."""

import re
from collections.abc import Iterable, Set

from crawler.parse.decode import decode
from crawler.parse.document import Body, Document, Occurrence, ParseOptions
from crawler.rules.anchors import Anchors, ScriptTrait, data_entry
from crawler.rules.media import Media

# React names every event as a `case`, and listens to none of them for it.
_reads_the_fragment = re.compile(r"""location\.hash|hashchange(?!["'`]:)""").search
_STRING = re.compile(r"""(?<=["'`])#?([\w.:-]{1,80})(?=["'`])""")
_DATA_ATTRIBUTE = re.compile(r"(?:data-|dataset\.)([\w-]{1,80})")
_DATA_VALUE = re.compile(r"""data-([\w-]{1,80})=["']?([A-Za-z][\w-]{0,80})["'\s>]""")
cancels_a_click = re.compile(r"preventDefault|return ?(?:false|!1)").search
# A class, an id or an attribute near the end of a selector, or a string that is just one name.
_HOOK = re.compile(r"""[.#\["'`]([A-Za-z][\w-]{0,80}+)(?=[\w .,:>#\]-]{0,60}+["'`])""")
_IN_SELECTOR = re.compile(r"""\[href[$^*]?=\\?["']?#([\w.:-]{1,80})""")


def scan(body: Body, options: ParseOptions) -> Document:
    if body.media is Media.TEXT:
        return Document(anchors=Anchors(line_count=len(body.read().splitlines())))
    return Document(anchors=handled_by([decode(body)[1]]))


def locate(body: Body, options: ParseOptions, wanted: Set[str] | None) -> list[Occurrence]:
    return []


def handled_by(scripts: Iterable[str]) -> Anchors:
    names, traits = set[str](), set[str]()
    for code in scripts:
        if "[href" in code:
            names.update(_IN_SELECTOR.findall(code))
        if "hash" in code and _reads_the_fragment(code):
            traits.add(ScriptTrait.READ_THE_FRAGMENT)
            names.update(_STRING.findall(code))
            names.update(data_entry(_plain(name)) for name in _DATA_ATTRIBUTE.findall(code))
        if cancels_a_click(code):
            names.update(data_entry(f".{name}") for name in _HOOK.findall(code))
    return Anchors(handled_by_script=names, scripts=traits)


def data_entries_in(markup: str) -> set[str]:
    """The words in a page's `data-` attributes, among which a script may look for the fragment."""
    return {data_entry(_plain(name), value) for name, value in set(_DATA_VALUE.findall(markup))}


def button_entries(fragment: str, hooks: Iterable[str]) -> set[str]:
    """For a link that is only a button, if a script names its id, a class or an attribute."""
    return {data_entry(f".{name}", fragment) for name in hooks}


def _plain(attribute: str) -> str:
    """`data-tab-name` in markup is `dataset.tabName` in a script."""
    return attribute.replace("-", "").lower()
