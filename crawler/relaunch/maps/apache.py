"""For a virtual host of Apache, or the `.htaccess` file at the site's root."""

from crawler.model import Report
from crawler.relaunch.maps.moves import Move, request_pattern, write_map


def render(report: Report, verbose: bool = False) -> str:
    return write_map(report, _rule, head=["RewriteEngine On"])


def _rule(move: Move) -> str:
    # The request line is the same in both places, and no earlier rule has changed it.
    condition = rf'RewriteCond %{{THE_REQUEST}} "^\S+\s{request_pattern(move)}\s"'
    target = move.target.replace("%", r"\%")
    flags = "R=301,L,NE,QSD" if move.query else "R=301,L,NE"
    return f'{condition}\nRewriteRule ^ "{target}" [{flags}]'
