"""Keeping secrets out of text, however a site spells them back.

Text and secrets are both folded to one spelling, in which escapes, letter case, slashes and
quotes make no difference. What matches there is cut out of the text as it was.
"""

import html
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from crawler.rules.tokens import without_tokens

MASK = "***"
_PIECE = 10  # this much of a secret gives it away; a shorter secret must match whole
_WHOLE_WORD_BELOW = 6  # a password this short is hidden only where it is not part of a word
_COOKIES, _VALUES_OF_A_COOKIE = 50, 8
_SEARCHED_ONE_BY_ONE = 50  # secrets
_PASSED_OVER = "\\/\"'"
_FOLDING = str.maketrans("+", " ", _PASSED_OVER)
_HEX = "%(?:25)*"
_ESCAPE = re.compile(
    rf"{_HEX}[c-f][0-9a-f](?:{_HEX}[89ab][0-9a-f]){{1,3}}|{_HEX}[0-9a-f]{{2}}"
    r"|\\u[0-9a-f]{4}|&#?\w{2,8};",
    re.IGNORECASE,
)
_ESCAPE_OR_CHARACTER = re.compile(f"{_ESCAPE.pattern}|.", re.IGNORECASE | re.DOTALL)


class Redactor:
    """Call it with a text to have the secrets in it replaced by `***`."""

    def __init__(self, public_origins: Iterable[str] = (), *, hides_tokens: bool = False) -> None:
        self._hides_tokens = hides_tokens
        self._origins = tuple(public_origins)  # typed by the user, so they give nothing away
        self._secrets: set[str] = set()
        # A middleware may make a token for each request. Such a crowd is looked up by its pieces.
        self._by_piece: dict[str, tuple[str, int]] = {}  # the secret, and the piece's offset
        self._from_site: dict[str, list[str]] = {}

    def add(self, secret: str) -> None:
        folded = _folded(secret).strip()
        if len(self._secrets) >= _SEARCHED_ONE_BY_ONE and len(folded) >= _PIECE:
            for offset in _offsets_of_pieces(folded):
                self._by_piece[folded[offset : offset + _PIECE]] = folded, offset
        elif folded:
            self._secrets.add(folded)

    def add_from_site(self, name: str, value: str) -> None:
        """Hide a cookie's value too. Some change with every answer, so only a few are kept."""
        kept = self._from_site.setdefault(name, [])
        if (folded := _folded(value)) not in self._secrets and len(self._from_site) <= _COOKIES:
            kept.append(folded)
            self._secrets.add(folded)
            if len(kept) > _VALUES_OF_A_COOKIE:
                self._secrets.discard(kept.pop(len(kept) // 2))

    def __call__(self, text: str) -> str:
        text = self.without_secrets(text)
        return without_tokens(text) if self._hides_tokens else text

    def without_secrets(self, text: str) -> str:
        """Without those that we were given, or that the site set as cookies."""
        if not (self._secrets and any(self._matches(_folded(text)))):
            return text
        tokens = list(_ESCAPE_OR_CHARACTER.finditer(text))
        owners = [token for token in tokens for _ in _folded(token[0])]
        hidden = bytearray(len(text))
        for start, end in self._matches("".join(_folded(token[0]) for token in tokens)):
            first, last = owners[start].start(), owners[end - 1].end()
            neighbours = text[first - 1 : first] + text[last : last + 1]
            if end - start >= _WHOLE_WORD_BELOW or not any(map(str.isalnum, neighbours)):
                hidden[first:last] = b"\1" * (last - first)
        for origin in self._origins:
            for match in re.finditer(re.escape(origin), text):
                hidden[match.start() : match.end()] = bytes(len(origin))
        return "".join(
            MASK if run[1] else text[run.start() : run.end()]
            for run in re.finditer(rb"(\x01+)|\0+", hidden)
        )

    def _matches(self, text: str) -> Iterator[tuple[int, int]]:
        for secret in self._secrets:
            for offset in _offsets_of_pieces(secret):
                piece, start = secret[offset : offset + _PIECE], -1
                while (start := text.find(piece, start + 1)) >= 0:
                    yield _widened(text, start, secret, offset)
        for start in range(len(text)) if self._by_piece else ():
            if found := self._by_piece.get(text[start : start + _PIECE]):
                yield _widened(text, start, *found)


def _offsets_of_pieces(secret: str) -> range:
    return range(0, max(1, len(secret) - _PIECE + 1), _PIECE)


def _widened(text: str, start: int, secret: str, offset: int) -> tuple[int, int]:
    """The span around `start` in which the text goes on as the secret does around `offset`."""
    while start and offset and text[start - 1] == secret[offset - 1]:
        start, offset = start - 1, offset - 1
    end = start
    while end < len(text) and offset < len(secret) and text[end] == secret[offset]:
        end, offset = end + 1, offset + 1
    return start, end


def _folded(text: str) -> str:
    return _ESCAPE.sub(_unescaped, text).translate(_FOLDING).casefold()


def _unescaped(match: re.Match[str]) -> str:
    escape = match[0]
    if escape[0] == "&":
        return html.unescape(escape)
    if escape[0] == "\\":
        return chr(int(escape[2:], 16))
    escape = re.sub("%(?:25)+(?=[0-9a-fA-F]{2})", "%", escape)
    decoded = unquote(escape)
    return unquote(escape, "latin-1") if "\ufffd" in decoded else decoded
