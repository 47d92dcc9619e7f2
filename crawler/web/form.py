"""The page's form: its fields as settings."""

import re
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import quote

from crawler import urls
from crawler.config import Config
from crawler.config.options import Command, options_of
from crawler.errors import UsageError
from crawler.rules.addresses import web_address
from crawler.web.words import CHANGED

# None of these is taken for a file, so the page cannot be made to read or write one.
_OPTIONS = {name for name, option in options_of(Config).items() if Command.SERVE in option.commands}
# A space may be part of an address, so it parts two only before one that plainly begins.
_BETWEEN_ADDRESSES = re.compile(r"[,;\n]|\s(?=/|https?://)")
_WHOLE_NUMBER = re.compile(r"[0-9]{1,9}|[0-9]{1,3}(?:[,.'’\s][0-9]{3}){1,3}")


class Form(NamedTuple):
    """What the user has filled in."""

    url: str
    config: Config
    fields: dict[str, Any]  # as they were sent, to fill the form in again

    def for_a_recheck(self) -> "Form":
        """The report stands for the old site, and has no password that the address had."""
        config = replace(self.config, was=None, url_logins=urls.logins_in([self.url]))
        return self._replace(config=config)

    def changed_options(self) -> list[str]:
        """A phrase for each option that is not at its default."""
        default = Config()
        return [
            phrase.format(str(self.fields[name]).strip())
            for name, phrase in CHANGED.items()
            if getattr(self.config, name) != getattr(default, name)
        ]


def read_form(fields: Any) -> Form:
    if not isinstance(fields, dict) or "url" not in fields:
        raise UsageError("expected a JSON object with a url")
    settings = {name: value for name, value in fields.items() if name != "url"}
    if unknown := settings.keys() - _OPTIONS:
        raise UsageError(f"unknown option {min(unknown)!r}")
    if isinstance(text := settings.get("exclude"), str):
        parts = map(str.strip, _BETWEEN_ADDRESSES.split(text))
        settings["exclude"] = [_containing(part) for part in parts if part]
    if isinstance(text := settings.get("max_pages"), str):
        is_number = _WHOLE_NUMBER.fullmatch(text := text.strip())
        settings["max_pages"] = int(re.sub(r"\D", "", text)) if is_number else text or None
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


def _containing(text: str) -> str:
    """A pattern for the text in either case in a URL, where a space or an accent is escaped."""

    def spellings(character: str) -> str:
        if character.isascii() and character.isalnum():
            return character
        cases = sorted({character, character.lower(), character.upper()})
        escaped = "|".join(quote(case, safe="", errors="replace") for case in cases)
        if character == " ":
            escaped += "|[+]"
        return f"(?:{re.escape(character)}|{escaped})"

    return f"(?i:{''.join(map(spellings, text))})"
