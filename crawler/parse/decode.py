"""From bytes to text, and from an offset in a text to its line and column."""

from w3lib.encoding import html_to_unicode

from crawler.parse.document import Body, Span

UTF8 = "text/plain; charset=utf-8"  # a byte order mark still wins


def decode(body: Body) -> tuple[str, str]:
    """The encoding and the text, without any byte order mark."""
    # A `<meta charset>` in a source is only quoted there.
    content_type = body.content_type or (UTF8 if body.media.is_source else "")
    return html_to_unicode(content_type, body.read())


class Lines:
    """It moves a cursor, so offsets that are asked for in order cost one pass over the text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._breaks = text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text
        self._offset, self._line, self._line_start = 0, 1, 0

    def line_at(self, offset: int) -> int:
        low, high = (self._offset, offset) if offset > self._offset else (offset, self._offset)
        if crossed := self._breaks.count("\n", low, high):
            self._line += crossed if offset > self._offset else -crossed
            self._line_start = self._breaks.rfind("\n", 0, offset) + 1
        self._offset = offset
        return self._line

    def span(self, start: int, end: int) -> Span:
        line = self.line_at(start)
        return Span(start, line, start - self._line_start + 1, self._text[start:end])
