"""The page's form: its fields as settings, and our messages in terms of its fields."""

import re
from typing import Any, NamedTuple
from urllib.parse import quote

from crawler.config import Config
from crawler.config.options import Command, options_of
from crawler.errors import UsageError
from crawler.rules.addresses import web_address

# None of these is taken for a file, so the page cannot be made to read or write one.
_OPTIONS = {name for name, option in options_of(Config).items() if Command.SERVE in option.commands}
LABELS = {
    "external": "Check links to other sites",
    "fragments": "Check links to a place on a page (#anchors)",
    "robots": "Obey robots.txt",
    "render": "Run the site’s JavaScript (slower)",
    "all_variants": "Read every filter and sort order (may never end)",
    "pdf": "Check the links in PDFs",
    "insecure": "Accept any certificate from the site",
    "was": "The old site, whose addresses should still work",
    "exclude": "Skip addresses that contain",
    "ignore_param": "Ignore these address parameters",
    "max_pages": "Read at most this many pages",
}
# Advice that needs a flag, the field that does the same if there is one, and what to say instead.
_ADVICE = (
    (r"--no-robots (?:ignores|goes on without) it", "robots", "untick “{}” under Options"),
    (r"try --render", "render", "tick “{}” under Options"),
    (r"--render needs .*", "render", "“{}” needs Playwright and Chromium, which are not installed"),
    (r"--pdf needs .*", "pdf", "“{}” needs pypdf, which is not installed"),
    (r"pass --ca-file or --insecure", "insecure", "tick “{}” under Options"),
    (r"use --exclude if they are endless.*", "exclude", "fill in “{}” under Options"),
    (r"--max-depth or --max-pages", "max_pages", "the limit on pages"),
    (r"bad max-pages[^:]*", "max_pages", "“{}”"),
    (r"bad was", "was", "The old site"),
    (r"--no-fragments", "fragments", "“{}” is off"),
    (r"--render(?: runs scripts)?", "render", "see “{}”"),
    (r"--all-variants(?: reads them all)?", "all_variants", "see “{}”"),
    (r"--pdf", "pdf", "see “{}”"),
    (
        r"sign in with --login-page[^,]*, --login, --header or --cookie",
        "",
        "only the command can sign in",
    ),
    (r"; --allow-private permits that| \(--allow-private\)", "", ""),
)


class Form(NamedTuple):
    url: str
    config: Config
    fields: dict[str, Any]  # as they were sent, to fill the form in again


def read_form(fields: Any) -> Form:
    if not isinstance(fields, dict) or "url" not in fields:
        raise UsageError("expected a JSON object with a url")
    settings = {name: value for name, value in fields.items() if name != "url"}
    if unknown := settings.keys() - _OPTIONS:
        raise UsageError(f"unknown option {min(unknown)!r}")
    if isinstance(text := settings.get("exclude"), str):
        settings["exclude"] = [_containing(text.strip())] if text.strip() else []
    if isinstance(text := settings.get("ignore_param"), str):
        settings["ignore_param"] = text.replace(",", " ").split()
    shown = {"url": (url := web_address(str(fields["url"])))}
    if old := str(settings.pop("was", None) or "").strip():
        try:
            settings["was"] = shown["was"] = web_address(old)
        except UsageError as error:
            raise UsageError(f"bad was: {error}") from None
    public = {name: re.sub(r"//[^/]*@", "//", address) for name, address in shown.items()}
    return Form(url, Config(**settings), fields | public)


def reworded(message: str) -> str:
    """For people who have no terminal."""
    for pattern, field, instead in _ADVICE:
        message = re.sub(pattern, instead.format(LABELS.get(field)), message)
    return message


def complaint(message: str) -> dict[str, str]:
    """The message, and the field that can put it right."""
    fields = (field for pattern, field, _ in _ADVICE if field and re.search(pattern, message))
    return {"error": reworded(message), "field": next(fields, "url")}


def _containing(text: str) -> str:
    """A pattern for the text in a URL, where a space or an accent is escaped."""

    def spellings(character: str) -> str:
        if character.isascii() and character.isalnum():
            return character
        escaped = quote(character, safe="", errors="replace")
        return f"(?:{re.escape(character)}|(?i:{escaped}){'|[+]' * (character == ' ')})"

    return "".join(map(spellings, text))
