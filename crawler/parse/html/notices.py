"""What a short page may show in place of content. That raises a doubt, and settles nothing.

Each function takes the page without its scripts, whose texts may hold any message.
"""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

LONGEST_PAGE = 2000  # characters, with those of its template
_SENTENCE = 4  # words
_MESSAGES = ":is(div,p)[class*=error]:not([hidden],[style*=none],[class*=hid],[class*=none],form *)"
_denial = re.compile(r"(?:not|n[’']t) have (?:access|permission) to (?:\w+ )?this ").search


def denies_access(shown: LexborHTMLParser) -> bool:
    return shown.body is not None and _denial(shown.body.text()) is not None


def shows_an_error(shown: LexborHTMLParser) -> bool:
    """Whether it has a sentence that its markup calls an error, and that is about no form."""
    return any(map(_is_about_the_page, shown.css(_MESSAGES)))


def _is_about_the_page(message: LexborNode) -> bool:
    is_beside_a_field = message.parent and message.parent.css_first("input,textarea,select")
    return len(message.text().split()) >= _SENTENCE and not is_beside_a_field
