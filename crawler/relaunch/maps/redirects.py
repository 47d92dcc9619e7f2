"""A `_redirects` file, for Netlify and Cloudflare Pages."""

from urllib.parse import quote

from crawler.model import Report
from crawler.relaunch.maps.moves import Move, comment, moves_in, write_map
from crawler.report.wording import count

# Cloudflare's limits, from `parseRedirects.ts` of its workers-sdk.
_MOST_RULES = 2000
_LONGEST_RULE = 2000


def render(report: Report, verbose: bool = False) -> str:
    return write_map(report, _rule, head=map(comment, notes(report)))


def notes(report: Report) -> list[str]:
    """On the rules that a host would drop without a word."""
    moves = [move for move in moves_in(report) if move.target and _rule(move)]
    plain, found = [move for move in moves if not move.query], []
    if len(plain) > _MOST_RULES:
        found.append(
            f"Cloudflare Pages keeps only the first {_MOST_RULES:,} of these {len(plain):,} rules"
        )
    if queries := len(moves) - len(plain):
        found.append(f"Cloudflare Pages ignores the {count(queries, 'rule')} with a query")
    if long := sum(len(_rule(move)) > _LONGEST_RULE for move in plain):
        rules = count(long, "rule")
        found.append(f"Cloudflare Pages ignores the {rules} of over {_LONGEST_RULE:,} characters")
    return found


def _rule(move: Move) -> str:
    path = quote(move.path, safe="/%&=+,;@~")  # and so ":" and "*", which would be placeholders
    if not move.query:
        return f"{path} {move.target} 301"
    parameters = quote(move.query, safe="/%&=+,;@~").split("&")
    if not all("=" in parameter and parameter[0] != "/" for parameter in parameters):
        return ""
    # It is forced, since the path alone may well be a file.
    return f"{path} {' '.join(parameters)} {move.target} 301!"
