"""For `include` in a `server` block of nginx."""

import re
from urllib.parse import unquote

from crawler.model import Report
from crawler.relaunch.maps.moves import Move, request_pattern, write_map


def render(report: Report, verbose: bool = False) -> str:
    return write_map(report, _rule)


def _rule(move: Move) -> str:
    # A location is found at once among any number, but knows only the decoded and tidied path.
    path = unquote(move.path)
    keeps_query = not move.query and "?" not in move.target
    target = f"{move.target}$is_args$args" if keeps_query else move.target
    action = f'{{ return 301 "{target}"; }}'
    if (
        move.query
        or not path.isprintable()
        or re.search(r'["\\\ufffd]|//|(?i:%2f)|/\.\.?(?:/|$)', f"{move.path} {path}")
    ):
        return f'if ($request_uri ~ "^{request_pattern(move)}$") {action}'
    return f'location = "{path}" {action}'
