"""What a short page may show in place of content. That raises a doubt, and settles nothing.

Each function takes the page without its scripts, whose texts may hold any message.
"""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.rules.same_text import SENTENCE

LONGEST_PAGE = 2000  # characters, with those of its template
_MESSAGES = ":is(div,p)[class*=error]:not([hidden],[style*=none],[class*=hid],[class*=none],form *)"
_denial = re.compile(r"(?:not|n[’']t) have (?:access|permission) to (?:\w+ )?this ").search


def denies_access(shown: LexborHTMLParser) -> bool:
    return shown.body is not None and _denial(shown.body.text()) is not None


def shows_an_error(shown: LexborHTMLParser) -> bool:
    """Whether it has a sentence that its markup or its heading calls an error."""
    headings = (each for each in shown.css("h1,h2") if each.text(strip=True).lower() == "error")
    return any(map(_is_about_the_page, shown.css(_MESSAGES))) or any(map(_heads_a_loss, headings))


def _heads_a_loss(heading: LexborNode) -> bool:
    from crawler.rules.error_pages import sounds_missing  # slow to import, and seldom needed

    return heading.parent is not None and sounds_missing(heading.parent.text())


def _is_about_the_page(message: LexborNode) -> bool:
    is_beside_a_field = message.parent and message.parent.css_first("input,textarea,select")
    return len(message.text().split()) >= SENTENCE and not is_beside_a_field
