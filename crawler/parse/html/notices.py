"""What a short page may show in place of content. Its words raise a doubt, and settle nothing.

Each function takes the page without its scripts, whose texts may hold any message.
"""

import re
from http import HTTPStatus

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.parse.html.tree import MENUS
from crawler.rules.same_text import SENTENCE

LONGEST_PAGE = 2000  # characters, with those of its template
_MESSAGES = ":is(div,p)[class*=error]:not([hidden],[style*=none],[class*=hid],[class*=none],form *)"
_CRASHES = (
    *(status.phrase for status in HTTPStatus if status in (500, 502, 503, 504)),
    "something went wrong",
    "(?:unexpected )?(?:application|database|server) error",
)
_tells_of_a_crash = re.compile(
    rf"(?i)(?:oops\W+|(?:error )?5\d\d\W+)?(?:{'|'.join(_CRASHES)})(?:\W+5\d\d)?\W*"
).fullmatch
_denial = re.compile(
    r"(?:not|n[’']t) (?:have (?:access|permissions?)|allowed|permitted|authori[sz]ed)"
    r" to (?:(?:access|download|open|read|see|use|view|visit) )?this "
).search


def denies_access(shown: LexborHTMLParser) -> bool:
    return shown.body is not None and _denial(shown.body.text()) is not None


def declares_a_crash(page: LexborHTMLParser) -> bool:
    """This is the server's own word, for a status that it could no longer send."""
    return page.css_first("meta[http-equiv=status i][content^='5']") is not None


def shows_an_error(shown: LexborHTMLParser) -> bool:
    """Whether it has a sentence that its markup, its title or its heading calls an error."""
    has_a_message = any(map(_is_about_the_page, shown.css(_MESSAGES)))
    return has_a_message or any(map(_heads_an_error, shown.css("title,h1,h2")))


def has_only_menus(shown: LexborHTMLParser) -> bool:
    """React streams late content into a hidden element."""
    rest = shown.clone()
    rest.strip_tags(list(MENUS))
    is_streamed = rest.css_first("div[hidden][id]") is not None
    main = rest.css_first("main") or rest.body
    return main is not None and not (is_streamed or main.text(strip=True) or main.css_first("img"))


def _heads_an_error(heading: LexborNode) -> bool:
    if (text := heading.text(strip=True)).lower() != "error":
        return _tells_of_a_crash(text) is not None
    from crawler.rules.error_pages import sounds_missing  # slow to import, and seldom needed

    return heading.parent is not None and sounds_missing(heading.parent.text())


def _is_about_the_page(message: LexborNode) -> bool:
    is_beside_a_field = message.parent and message.parent.css_first("input,textarea,select")
    return len(message.text().split()) >= SENTENCE and not is_beside_a_field
