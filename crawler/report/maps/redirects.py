"""A `_redirects` file, for Netlify and Cloudflare Pages."""

from urllib.parse import quote

from crawler.model import Report
from crawler.report.maps.moves import Move, write_map


def render(report: Report, verbose: bool = False) -> str:
    return write_map(report, _rule)


def _rule(move: Move) -> str:
    path = quote(move.path, safe="/%&=+,;@~")  # and so ":" and "*", which would be placeholders
    if not move.query:
        return f"{path} {move.target} 301"
    parameters = quote(move.query, safe="/%&=+,;@~").split("&")
    if not all("=" in parameter and parameter[0] != "/" for parameter in parameters):
        return ""
    # It is forced, since the path alone may well be a file.
    return f"{path} {' '.join(parameters)} {move.target} 301!"
