"""AsciiDoc, as Asciidoctor reads it."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from crawler.files.sources.asciidoc_blocks import Hidden, is_underlined
from crawler.files.sources.dialects import Dialect
from crawler.files.sources.roles import SourceRole
from crawler.files.sources.source import (
    ATTACHMENT,
    DOCUMENT,
    INCLUSION,
    PICTURE,
    Heading,
    SourceLink,
    SourceText,
    Stretch,
    blanked,
    numbered,
    without_punctuation,
)
from crawler.parse.document import Role
from crawler.rules.anchors import Anchors

_LONGEST_VALUE = 2000  # of an attribute, since each may repeat the one before
_IN_A_PARAGRAPH = r"(?:.|\n(?! *\n))"
_PASSTHROUGH = re.compile(
    rf"pass:(?P<substitutions>[\w,]*)\[(?P<macro>{_IN_A_PARAGRAPH}{{0,5000}}?)(?<!\\)\]"
    rf"|(?<!link:)(?<!\+)(?:\+\+\+(?P<raw>{_IN_A_PARAGRAPH}{{1,5000}}?)\+\+\+|\+\+(?=\S).+?\+\+)"
    r"|(?<![\w+:])\+(?=[^\s+]).*?(?<=\S)\+(?!\w)"
)
_escapes_html = re.compile(r"\b(?:[cnv]|special\w+|normal|verbatim)\b").search
_ATTRIBUTE = re.compile(r"(?m)^(?:(ifn?(?:def|eval)::.*?\[))?:(\w[\w-]*):(?: +(.*?))?(?(1)\]) *$")
_CONDITION = re.compile(r"(?m)^(?:ifeval::|endif::|ifn?def::[^\[\n]*\[\] *$)")
_HEADING = re.compile(
    r"(?m)^(?P<above>(?:\[.*\] *\n(?: *\n)*){0,4})"
    r"(?:(?P<signs>={1,6}|#{1,6}) +(?P<title>\S.*)|(?P<old>\w.*)\n(?P<under>[-=~^+]{2,}) *$)"
)
_ID = re.compile(
    r"\[\[\[?([^\W\d][\w:.-]*)(?:,[^\]\n]*)?\]\]|\[[\w.%-]*#([\w:-]+)[^\]\n]*\]|anchor:([\w:.-]+)\["
    r"|[\[,] ?id=[\"']?([\w:.-]+)"
)
_LINK = re.compile(
    r"(?<!\\)(?P<macro>link|xref|image|include):(?P<block>:)?(?:\+\+|\$\$)?"
    r"(?P<target>[^\s:\[][^\[\n]{0,999}?)(?:\+\+|\$\$)?\[(?P<text>[^\]]{0,999})\]"
    r"|(?<!\\)<<(?P<id>[\w#/.:{][^,>\n]{0,999})(?:,\s*(?P<label>[^>]{0,999}))?>>"
    r"|(?<![^\s<>(\[\];*_`|])(?P<url>(?:https?://|\{[\w-]+\})[^\s\[\]<>`|]*)"
    r"(?:\[(?P<caption>[^\]]{0,999})\])?"
)
_NAMED_VALUE = re.compile(r"""\s*(?:([\w-]+) *= *)?(?:"([^"]*)"|'([^']*)'|([^,]*))[^,]*,?""")
_BLOCK_ATTRIBUTES = re.compile(r"(?m)^\[(.*)\] *\n(?=(?:[.\[].*\n){0,4}image::)")
_INCLUDE = re.compile(r"(?m)^include::([^\s\[][^\[\n]*)\[")
_REFERENCE = re.compile(r"\{([\w-]+)\}")
_IS_TEXT = (".adoc", ".asciidoc", ".asc", ".ad", ".txt")


class AsciiDoc(SourceText):
    """An `.adoc` file."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        super().__init__(text, dialect)
        self._lines = text.replace("\r\n", " \n").replace("\r", "\n")
        hidden = Hidden(self._lines)
        self._comments, self._literals, self._html = hidden.comments, hidden.literals, hidden.html
        self._blocks = blanked(self._lines, self._comments + self._literals)
        self._values: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        for name, value in dialect.attributes:
            self._values[name].append((-1, value))
        entries = list(_ATTRIBUTE.finditer(self._blocks))
        for entry in entries:
            # What a condition sets stays a blank to fill in, since we cannot tell if it holds.
            is_sure = not entry[1] and not self._is_conditional(entry.start())
            value = self._filled(entry[3] or "", entry.start()) if is_sure else f"{{{entry[2]}}}"
            self._values[entry[2]].append((entry.start(), value[:_LONGEST_VALUE]))
        text = blanked(self._blocks, [each.span() for each in entries])
        for match in _PASSTHROUGH.finditer(text):
            self._literals.append(match.span())
            is_escaped = text[match.start() - 1 : match.start()] == "\\"
            if match.lastgroup and not (is_escaped or _escapes_html(match["substitutions"] or "")):
                self._html.append(match.span(match.lastgroup))
        self._prose = blanked(text, self._literals)

    def links(self) -> list[SourceLink]:
        found = (link for match in _LINK.finditer(self._prose) for link in self._links_of(match))
        in_code = [
            self._link(self._filled(match[1], match.start()), ATTACHMENT, match.span(1))
            for stretch in self._literals
            for match in _INCLUDE.finditer(self._lines, *stretch)
        ]
        around_images = (
            link
            for match in _BLOCK_ATTRIBUTES.finditer(self._prose)
            for link in self._link_around_an_image(*match.span(1))
        )
        return [*found, *in_code, *around_images, *self._links_in_html()]

    def headings(self) -> list[Heading]:
        return self._headings

    def anchors(self) -> Anchors:
        ids = {"".join(groups) for groups in _ID.findall(self._prose)}
        ids.update(re.findall(r"""<\w+ [^<>]*\b(?:id|name)=["']([^"']+)""", self._lines))
        ids.update(*(heading.anchors for heading in self._headings), self.dialect.theme_ids)
        is_in_doubt = any("{" in heading.title for heading in self._headings)
        if self.dialect.is_github:
            lines = self._lines.count("\n") + 1
            return Anchors(ids | {"readme"}, line_count=lines, made_by_build=is_in_doubt)
        # With `page-location`, an extension of Antora sends visitors on to another page.
        is_in_doubt |= not self.dialect.knows_anchors or "page-location" in self._values
        return Anchors(ids, made_by_build=is_in_doubt, on_github={"readme"})

    def comments(self) -> list[Stretch]:
        return self._comments

    def literals(self) -> list[Stretch]:
        return self._literals

    @cached_property
    def _headings(self) -> list[Heading]:
        found = [
            match
            for match in _HEADING.finditer(self._blocks)
            if match["title"] or is_underlined(match["old"], match["under"])
        ]
        titles = [self._filled(m["title"] or m["old"], m.start()).rstrip("= ") for m in found]
        chosen = [_ID.findall(m["above"] + title) for m, title in zip(found, titles, strict=True)]
        titles = [
            re.sub(r"\S+:\S*\[(.*?)\]", r"\1", _ID.sub("", title)).strip() for title in titles
        ]
        spellings = []
        for prefix, separator in self._styles_of_id():
            pairs = zip(titles, chosen, strict=True)
            slugs = [_slug(title, prefix, separator) for title, own in pairs if not own]
            spellings.append(numbered(slugs, separator, first=2))
        headings = []
        for match, title, own in zip(found, titles, chosen, strict=True):
            level = len(match["signs"]) if match["signs"] else "=-~^+".index(match["under"][0]) + 1
            anchors = map("".join, own) if own else (next(slugs) for slugs in spellings)
            headings.append(Heading(*match.span(), level, title, tuple(dict.fromkeys(anchors))))
        return headings

    @cached_property
    def _includes_settings(self) -> bool:
        """Whether it includes a file before its text begins."""
        lines = (line for line in self._prose.split("\n") if line.strip() and line[0] not in "=[")
        first = next((line for line in lines if not re.match(r"(?:ifn?def|endif)::", line)), "")
        return self.dialect.is_github and first.startswith("include::")

    def _styles_of_id(self) -> list[tuple[str, str]]:
        """Each prefix and separator that may be in force. GitHub has its own, as most sites do."""
        usual = [("", "-"), ("_", "_")] if self.dialect.is_github else [("_", "_"), ("", "-")]
        given = [self._value(name, len(self.text)) for name in ("idprefix", "idseparator")]
        prefix, separator = (None if "{" in (value or "") else value for value in given)
        styles = (
            (p if prefix is None else prefix, s if separator is None else separator)
            for p, s in usual
        )
        return list(dict.fromkeys(styles))

    def _links_of(self, match: re.Match[str]) -> Iterator[SourceLink]:
        group = "target" if match["macro"] else "id" if match["id"] else "url"
        (start, end), macro = match.span(group), match["macro"]
        text = match["text"] or match["label"] or match["caption"] or ""
        if group == "url" and match["caption"] is None:
            end = start + len(without_punctuation(match["url"]))
        href = self._filled(self._prose[start:end], start).strip()
        for caption in ("text", "caption"):
            if macro != "image" and "image:" in (match[caption] or ""):
                inner = _LINK.search(self._prose, match.start(caption), match.end())
                yield from self._links_of(inner) if inner and inner["macro"] == "image" else ()
        if group == "url":
            if re.match(r"https?://\w", href) or (href[:1] == "{" and match["caption"]):
                yield self._link(href, Role.HYPERLINK, (start, end), text)
        elif macro == "link":
            if " " not in match["target"]:
                yield self._link(href, Role.HYPERLINK, (start, end), text)
        elif macro == "include":
            if not _INCLUDE.match(self._prose, match.start()):
                return  # it counts only at the start of a line
            yield self._link(
                href, INCLUSION if href.endswith(_IS_TEXT) else ATTACHMENT, (start, end)
            )
        elif macro == "image":
            folder = self._value("imagesdir", start)
            is_in_folder = folder and not re.match(r"/|\w+:", href)
            role = PICTURE | (
                SourceRole.ADRIFT if folder is None and self._includes_settings else 0
            )
            yield self._link(f"{folder}/{href}" if is_in_folder else href, role, (start, end))
            yield from self._link_around_an_image(*match.span("text"))
        else:
            yield from self._cross_reference(href, macro is not None, (start, end), text)

    def _link_around_an_image(self, start: int, end: int) -> Iterator[SourceLink]:
        for match in _NAMED_VALUE.finditer(self._prose, start, end):
            if match[1] == "link" and match.lastindex:
                href = self._filled(match[match.lastindex], start).strip()
                if href not in ("", "self"):
                    yield self._link(href, Role.HYPERLINK, match.span(match.lastindex))

    def _links_in_html(self) -> Iterator[SourceLink]:
        for start, end in self._html:
            if "<" in (html := self._lines[start:end]):
                from crawler.files.sources.template import links_in_html  # slow to import

                for link in links_in_html(html):
                    address = link.address and (start + link.address[0], start + link.address[1])
                    role = _role_of(link.href, link.role)
                    yield link._replace(role=role, start=start + link.start, address=address)

    @cached_property
    def _titles(self) -> set[str]:
        return {heading.title for heading in self._headings}

    def _cross_reference(
        self, target: str, is_macro: bool, address: Stretch, text: str
    ) -> Iterator[SourceLink]:
        path, mark, name = target.partition("#")
        if path and (mark or (is_macro and re.search(r"\.\w+$", path)) or path.endswith(".adoc")):
            path += "" if "." in path.rpartition("/")[2] else ".adoc"
            yield self._link(path + (name and f"#{name}"), DOCUMENT, address, text)
        elif target not in self._titles:
            yield self._link(f"#{name or path}", Role.HYPERLINK, address, text)

    def _link(self, href: str, role: int, address: Stretch, text: str = "") -> SourceLink:
        text = " ".join(text.rstrip("^").split())
        return SourceLink(href, _role_of(href, role), address[0], address, text)

    def _filled(self, text: str, offset: int) -> str:
        """With the values that its attributes have there."""

        def value(match: re.Match[str]) -> str:
            found = self._value(match[1], offset)
            return match[0] if found is None else found

        return _REFERENCE.sub(value, text) if "{" in text else text

    def _value(self, name: str, offset: int) -> str | None:
        values = self._values.get(name, [])
        before = bisect(values, (offset, ""))
        return values[before - 1][1] if before else None

    def _is_conditional(self, offset: int) -> bool:
        before = bisect(self._conditions, (offset, ""))
        return bool(before) and self._conditions[before - 1][1] != "endif"

    @cached_property
    def _conditions(self) -> list[tuple[int, str]]:
        """Where conditional blocks begin and end. A condition with its text in brackets is none."""
        return [
            (each.start(), each[0].partition(":")[0]) for each in _CONDITION.finditer(self._blocks)
        ]


def _role_of(href: str, role: int) -> int:
    return Role.MALFORMED | Role.TEMPLATE if _REFERENCE.search(href) else role


def _slug(title: str, prefix: str, separator: str) -> str:
    plain = re.sub(r"(?<!\w)(_{1,2})(\S.*?)\1(?!\w)", r"\2", title.lower())
    plain = re.sub(r"\((?:c|r|tm)\)|\.\.\.| -- |(?<=\w)--(?=\w)|[-=]>|<[-=]", "", plain)
    slug = prefix + re.sub(r"[^\w .-]", "", plain)
    if not separator:
        return slug.replace(" ", "")
    slug = re.sub(f"[ .{re.escape(separator)}-]+", lambda _: separator, slug).removesuffix(
        separator
    )
    return slug if prefix else slug.removeprefix(separator)
