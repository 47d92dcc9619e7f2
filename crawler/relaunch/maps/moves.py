"""What every map of redirects holds, whatever its syntax."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from crawler import urls
from crawler.model import Report
from crawler.report.wording import printable

_LONGEST_LINE = 4000  # that nginx reads
# These mean something else when they are escaped.
_STRUCTURE_OF_A_PATH, _STRUCTURE_OF_A_QUERY = b"/?%", b"/?&=+;%"
_TRACKING = r"(?:&(?:utm_\w+|\w+clid)=[^&\s]*)*"  # which newsletters and networks append


class Move(NamedTuple):
    """Both addresses are percent-encoded, and begin with a slash."""

    path: str
    query: str
    target: str  # empty if no page is known to have taken its place

    @property
    def address(self) -> str:
        return f"{self.path}?{self.query}" if self.query else self.path


def write_map(report: Report, rule: Callable[[Move], str], head: Iterable[str] = ()) -> str:
    rules, unmatched = [], []
    for move in moves_in(report):
        text = rule(move) if move.target else ""
        if text and len(text.encode()) <= _LONGEST_LINE:
            rules.append(text)
        else:
            why = f" belongs at {move.target}, but no rule here can say so" if move.target else ""
            unmatched.append(comment(move.address + why))
    lines = [*(comment(f"Incomplete: {problem}") for problem in report.problems), *head, *rules]
    if unmatched:
        lines += ["", comment("These are for you to decide:"), *unmatched]
    return "\n".join([*lines, ""]) if lines else comment("No address has vanished.") + "\n"


def moves_in(report: Report) -> list[Move]:
    """One for each lost address, however many spellings it has."""
    moves: dict[object, Move] = {}
    for finding in (each for each in report.findings if each.needs_a_redirect):
        path, _, query = _rest(finding.url).partition("?")
        target = quote(_rest(finding.suggestion or ""), safe="/%?&=+,;@~")
        key = tuple(map(unquote_to_bytes, path.split("/"))), unquote_to_bytes(query)
        if key not in moves or (target and not moves[key].target):
            moves[key] = Move(path, query, target)
    # The first rule that fits wins, and one without a query fits every query.
    return sorted(moves.values(), key=lambda move: not move.query)


def request_pattern(move: Move) -> str:
    """A regex for the address as it is sent, however the browser escapes it."""
    pattern = _pattern(move.path, _STRUCTURE_OF_A_PATH)
    if not move.query:
        return rf"{pattern}(?:\?\S*)?"
    return rf"{pattern}\?{_pattern(move.query, _STRUCTURE_OF_A_QUERY)}{_TRACKING}"


def _pattern(text: str, structure: bytes) -> str:
    def spellings(match: re.Match[str]) -> str:
        byte = unquote_to_bytes(match[0])[0]
        if byte > 127:  # which every browser escapes
            return f"(?i:{match[0]})"
        raw, escaped = rf"\x{byte:02x}", f"(?i:%{byte:02x})"
        if byte in structure:
            return raw if len(match[0]) == 1 else escaped
        return rf"\{match[0]}" if match[0] == "." else f"(?:{raw}|{escaped})"

    encoded = quote(text, safe="/%?&=+;")
    return re.sub(
        r"(?:%[89A-Fa-f][0-9A-Fa-f])+|%[0-9A-Fa-f]{2}|[^A-Za-z0-9/_-]", spellings, encoded
    )


def _rest(url: str) -> str:
    # Two slashes would make a target name another host.
    return re.sub(r"^/+", "/", urls.rest_of(url) if urls.is_web(url) else url)


def comment(text: str) -> str:
    """Apache joins the next line to one that ends in a backslash, and nginx refuses a long one."""
    line = "# " + printable(text).replace("\\", "%5C")
    return line.encode()[:_LONGEST_LINE].decode(errors="ignore")
