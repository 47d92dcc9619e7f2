"""A page's headings, each with its anchors and the text under it."""

from selectolax.lexbor import LexborNode

from crawler.parse.document import Body, Section
from crawler.parse.html.tree import decode_html, parse_tree

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_PERMALINK_SIGNS = "¶#§ \u200b"


def sections(body: Body) -> list[Section]:
    tree = parse_tree(decode_html(body)[1])
    tree.strip_tags(["script", "style", "nav"])
    found: list[tuple[LexborNode, list[str]]] = []
    for node in tree.body.traverse(include_text=True) if tree.body else ():
        if node.tag in HEADINGS:
            found.append((node, []))
        elif found and (text := node.text_content):
            found[-1][1].append(text)
    return [_section(heading, "".join(texts)) for heading, texts in found]


def title_of(heading: LexborNode) -> str:
    return " ".join(heading.text().split()).strip(_PERMALINK_SIGNS)


def _section(heading: LexborNode, text: str) -> Section:
    holders = [heading, *heading.css("[id],a[name]")]
    before = next((node for node in _earlier(heading) if node.is_element_node), None)
    if before is None and heading.parent and heading.parent.tag in ("section", "div"):
        holders.append(heading.parent)
    elif before and before.tag in ("a", "span") and not before.text().strip():
        holders.append(before)
    names = (node.attributes.get("id") or node.attributes.get("name") for node in holders)
    return Section(
        title_of(heading),
        HEADINGS.index(heading.tag or "") + 1,
        tuple(dict.fromkeys(filter(None, names))),
        text.removeprefix(heading.text()),
    )


def _earlier(node: LexborNode) -> list[LexborNode]:
    """The two siblings before it, of which one may be blank text."""
    first = node.prev
    return list(filter(None, (first, first and first.prev)))
