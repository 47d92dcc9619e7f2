"""What the start of another site's page says, and whether that sounds like "nothing is here".

Words only raise the question. It is settled by whether a made-up path says the same.
"""

import html
import re
from dataclasses import dataclass
from urllib.parse import unquote

from crawler import urls
from crawler.rules.same_text import PageText, words_of

_FEW_WORDS = 80  # on a page this short, any of them may be its message
_UNSEEN = re.compile(
    r"<!--.*?(?:-->|$)|<(script|style|noscript|template|svg)\b.*?(?:</\1\s*>|$)"
    r"|<div\b[^<>]{0,200}display: ?none.*?(?:</div\s*>|$)",
    re.I | re.S,
)
_HEADING = re.compile(r"<(title|h[12])\b[^<>]{0,500}>(.{0,500}?)</\1", re.I | re.S)
_TAG = re.compile(r"<[^<>]*>")
_WORD = re.compile(r"[^\W_]+")
_says_not_found = re.compile(
    r"(?:^|[|:–—-] ?|error |http )(?:404|410)(?: ?[|:–—!.-]| error| page|$)|not found|no such page"
    r"|(?:not|n[’']t|no longer) (?:be found|exist|(?:seem to )?find (?:th\w+ )?(?:\w+ )?page)"
    r"|page (?:is |was |has been )?(?:missing|removed|deleted|gone|no longer available)"
    r"|nothing (?:was )?(?:found|here)|nicht gefunden|existiert nicht|introuvable|non trouvée?"
    r"|n[’']existe (?:pas|plus)|n[ão]o? encontrad|no existe|non trovata|niet gevonden|hittades inte"
    r"|nie znaleziono|nenalezena|bulunamad|не найден|не знайден"
    r"|見つかりません|不存在|未找到|找不到|찾을 수 없",
    re.MULTILINE,
).search
_says_parked = re.compile(
    r"(?:domain(?: name| registration)?|website|\w\.[a-z]{2,12}) "
    r"(?:is |may be |might be |is now )?"
    r"(?:available )?(?:for sale|for purchase|parked|has expired|expired)"
    r"|(?:buy|get|purchase|about) this domain|parked (?:domain|free|by|page)|domain parking"
    r"|account (?:has been |is )?suspended|domain .{0,40}(?:zum verkauf|kaufen)"
    r"|domaine .{0,40}(?:à vendre|en vente)|dominio .{0,40}(?:en venta|in vendita)"
).search
_may_be_private = re.compile(r"(?:not|n[’']t) have (?:access|permission)").search
_forwards = re.compile(r"""(?i)equiv=["']?refresh|\blocation\b[^<]{0,200}\.replace\(""").search
_goes_to_a_lander = re.compile(r"""location\.href ?= ?["']/lander\b""").search


@dataclass(frozen=True)
class ErrorPageSignature(PageText):
    """The text of a page that sounds like an error page."""

    may_be_an_app: bool  # whose scripts show that message only for the routes that it lacks
    may_be_private: bool


def error_page_signature(url: str, markup: str) -> ErrorPageSignature | None:
    """None for a page that sounds like neither a "not found" page nor a parked domain."""
    shown = _UNSEEN.sub(" ", markup)
    headline = "\n".join(_text(match[2]) for match in _HEADING.finditer(shown))
    text = _text(shown)
    message = f"{headline}\n{text}" if text.count(" ") < _FEW_WORDS else headline
    is_parked = _says_parked(message) or (not text and _goes_to_a_lander(markup))
    if not (is_parked or _says_not_found(message)):
        return None
    may_be_an_app = not is_parked and "<script" in markup.lower()
    return ErrorPageSignature(
        url, _words(text), _words(headline), may_be_an_app, bool(_may_be_private(message))
    )


def sounds_missing(title: str) -> bool:
    return _says_not_found(title.lower()) is not None


def is_a_shell(markup: str) -> bool:
    """Whether it shows nothing until a script has run or it has forwarded."""
    shown = re.sub(r"(?is)<title\b.*?(?:</title|$)", "", _UNSEEN.sub(" ", markup))
    return not _WORD.search(_text(shown)) and ("<script" in markup.lower() or forwards(markup))


def forwards(markup: str) -> bool:
    return _forwards(markup) is not None


def is_about(probe: ErrorPageSignature, url: str) -> bool:
    """Whether a probe is answered with the link's own page, whose name is in its headline."""
    name = _words(unquote(urls.path_of(url)).rstrip("/").rpartition("/")[2].lower())
    return len(name) > 1 and name <= probe.headline


def _text(markup: str) -> str:
    return " ".join(html.unescape(_TAG.sub(" ", markup)).lower().split())


def _words(text: str) -> frozenset[str]:
    return frozenset(words_of(text))
