"""Links that may change something when a signed-in user follows them.

A query is refused unless each of its parameters is known to read. Paths and link texts cannot be
treated so, since nearly all are harmless, and there the rule is a guess from their words.
"""

import re
from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple, Self
from urllib.parse import unquote

from crawler import urls
from crawler.rules.parameters import is_tracking, matches_any, parameters_of, without_parameters
from crawler.rules.tokens import is_random, is_token

_LEAVING = (
    r"(?:log|sign)[-_ ]?(?:out|off)|abmelden|ausloggen|d[eé]connexion|uitloggen"
    r"|cerrar[-_ ]sesi[oó]n"
)
_VERB = (
    rf"(?:{_LEAVING}|(?:un)?delete|destroy|remove|erase|purge|(?:un)?trash|(?:un)?subscribe|revoke"
    r"|(?:de|re)?activate|(?:un)?publish|(?:un|dis)?approve|reject|enable|disable|toggle|uninstall"
    r"|roll[-_ ]?back|revert|(?:un)?suspend|un(?:ban|block|lock|follow|watch|archive|spam)|resend"
    r"|impersonate|masquerade|(?:up|down)vote"
    r"|mark[-_ ](?:all[-_ ])?(?:as[-_ ])?(?:un)?(?:read|spam)"
    r"|add[-_ ]to[-_ ](?:cart|basket)|(?:clear|flush|empty)[-_ ](?:cache|cart|trash)"
    r"|l(?:ö|oe)schen|entfernen|supprimer|eliminar|borrar|excluir|verwijderen)"
)
# These are nouns and page names too, so they count only beside an id or at the end of a path.
_WEAK_VERB = (
    r"(?:un|re)?(?:accept|ban|block|cancel|claim|clear|clone|close|complete|confirm|decline|deny"
    r"|discard|dismiss|duplicate|flag|flush|follow|hide|leave|like|lock|merge|mute|pin|promote"
    r"|refund|reopen|reset|restore|retry|send|spam|star|start|stop|vote|watch)"
)
# Titles begin with these too, so a link's words count only if its path agrees.
_COMMAND = (
    r"add|apply|assign|buy|change|choose|copy|create|give|invite|join|make|mark|move|order|put"
    r"|renew|reorder|save|select|set|share|switch|take|turn|update|use"
)
_ID = r"[^/]*\d[^/]*"
# These long patterns are compiled on first use, since most audits never sign in.
_SAYS_IT_ACTS = rf"(?i)\W*(?:{_VERB}(?: \w+){{0,2}}|{_WEAK_VERB})\W*"
# `delete`, `delete-account` and `user_logout.php` act; `how-to-delete-files` is an article.
_NAMES_AN_ACTION = rf"(?i)(?:[a-z0-9]+[-_.])?{_VERB}(?:[-_.][a-z0-9]+){{0,2}}|(?:{_LEAVING}).*"
_ACTS_ON_A_THING = (
    rf"(?i)/{_WEAK_VERB}/{_ID}/?$|/[^/]+/[^/]+/{_WEAK_VERB}/?$"
    rf"|/\d+/(?:{_WEAK_VERB}|archive|copy)/?$|/(?:cart|basket)/(?:add|clear|empty)\b"
)
_HAS_A_VERB = rf"(?i)(?:^|_)(?:{_VERB}|{_WEAK_VERB}|del|rm|add)_id$"  # as `delete_id` has

_ADMINISTRATION = re.compile(
    r"/(?:(?:wp|site|php(?:my|pg))?[-_]?admin(?:istrator|istration|cp)?|adm|backend|backoffice)"
    r"(?=\.\w+$|/|$)",
    re.IGNORECASE,
)
_is_reading = re.compile(
    r"_?(?:\w*_)?id|p|t|f|m|s|q|v|ver|page|paged|cpage|pg|start|offset|_?next|cursor|after|before"
    r"|limit|per_?page|title|name|slug|article|post|topic|product|item|cat|catid|itemid|category"
    r"|tag|author|post_type|option|view|tab|section|search|query|keywords?|lang|language|locale|hl"
    r"|_?sort(?:_?(?:by|desc))?|order(?:_?by)?|year|month|day|date|format|feed|oldid",
    re.IGNORECASE,
).fullmatch
_NAME_OF_A_COMMAND = "action|do|mode|op|task"
_READING = "view|show|read|list|display"
_names_a_command = re.compile(_NAME_OF_A_COMMAND, re.IGNORECASE).fullmatch
_is_reading_command = re.compile(
    rf"(?:{_NAME_OF_A_COMMAND})=(?:{_READING})", re.IGNORECASE
).fullmatch
# A visitor may give these too. Whoever is signed in might have them recorded or mailed.
_FOR_A_VISITOR = "atom|browse|diff|download|feed|get|history|index|print|raw|rss|search"
_names_a_form_key = re.compile(r"(?i)(?<!an)nonce|[cx]srf|sesskey|sectok|form_?key").search
_is_search = re.compile(r"s|search|query|keywords?").fullmatch
_is_an_id = re.compile(r"(?:[A-Z]+-)?\d+|[0-9a-fA-F-]*\d[0-9a-fA-F-]*").fullmatch
_ACTING_ATTRIBUTES = re.compile(r"(?:data-)?(?:[\w-]*confirm|hx-(?:post|put|patch|delete))")


class ActionRule(NamedTuple):
    """Which links to the audited site plainly read."""

    safe_names: tuple[str, ...]  # globs
    typed_parameters: frozenset[tuple[str, str | None]]  # None stands for any id
    entered_areas: tuple[str, ...]

    @classmethod
    def for_start(cls, typed_urls: Iterable[str], safe_names: Iterable[str]) -> Self:
        """The rule for an audit. Its start URLs are trusted, as is an admin area around them."""
        typed = list(typed_urls)
        pairs = frozenset(_as_typed(*pair) for url in typed for pair in parameters_of(url))
        return cls(tuple(safe_names), pairs, tuple(filter(None, map(_area_of, typed))))

    def may_act(self, url: str) -> bool:
        area = _area_of(url)
        return bool(
            (area and area not in self.entered_areas) or url_acts(url) or self.refused_names(url)
        )

    def refused_names(self, url: str) -> list[str]:
        return [
            name
            for name, value in parameters_of(urls.without_fragment(url))
            if is_token(name) or not self._reads(name, value)
        ]

    def _reads(self, name: str, value: str) -> bool:
        if is_tracking(name) or matches_any(name, self.safe_names):
            return True
        if _as_typed(name, value) in self.typed_parameters:
            return True
        known = _is_reading(name) or _is_reading_command(f"{name}={value}")
        return bool(known) and not re.search(_HAS_A_VERB, name)


def url_acts(url: str) -> bool:
    """Whether a verb in the path or in a parameter's value says that it changes something."""
    path = unquote(urls.rest_of(without_parameters(url))).replace("#", "/")  # with its route
    values = (value for name, value in parameters_of(url) if not _is_search(name))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", "/".join([path, *values]))
    names_an_action = (re.fullmatch(_NAMES_AN_ACTION, part) for part in re.split("[/:]", spaced))
    return bool(re.search(_ACTS_ON_A_THING, path)) or any(names_an_action)


def split_command(url: str) -> tuple[list[str], list[tuple[str, str]]]:
    """The commands in its query, and its other parameters. Some wikis join them with "?"."""
    path, mark, query = url.partition("?")
    pairs = parameters_of(path + mark + query.replace("?", "&"))
    commands = [value for name, value in pairs if _names_a_command(name)]
    return commands, [pair for pair in pairs if not _names_a_command(pair[0])]


def is_a_refused_command(url: str, status: int) -> bool:
    """A wiki may forbid robots its commands, such as `?action=print`, and give them to people."""
    commands = split_command(url)[0] if status == 403 else ()
    return any(not re.fullmatch(_READING, each, re.IGNORECASE) for each in commands)


def gives_a_command(url: str) -> bool:
    """Whether its query tells a program to do something that is not known only to read."""
    known = f"{_READING}|{_FOR_A_VISITOR}"
    return any(not re.fullmatch(known, each, re.IGNORECASE) for each in split_command(url)[0])


def carries_a_form_key(url: str, hidden_fields: Container[tuple[str, str]]) -> bool:
    """A program guards what changes something with such a key, in its forms and in its links."""
    pairs = parameters_of(url)
    posted = (pair for pair in pairs if pair in hidden_fields and not _is_reading(pair[0]))
    is_named_so = any(_names_a_form_key(name) for name, _ in pairs)
    return is_named_so or any(is_random(value) for _, value in posted)


def is_sign_out(url: str) -> bool:
    return re.search(_LEAVING, url, re.IGNORECASE) is not None


def element_acts(attributes: Mapping[str, str | None], text: str) -> bool:
    for name, value in attributes.items():
        if name in ("data-method", "data-turbo-method") and (value or "get").lower() != "get":
            return True
        if _ACTING_ATTRIBUTES.fullmatch(name) or (name == "onclick" and "confirm" in (value or "")):
            return True
    labels = (text, attributes.get("title") or "", attributes.get("aria-label") or "")
    path = (attributes.get("href") or "").partition("?")[0]
    return any(
        re.fullmatch(_SAYS_IT_ACTS, " ".join(label.split())) or _is_a_command(label, path)
        for label in labels
    )


def _is_a_command(label: str, path: str) -> bool:
    """Whether it begins with a verb, and leads to an operation and not to a page of that title."""
    verb, *others = re.findall(r"[^\W_]+", label.lower()) or [""]
    if not re.fullmatch(f"{_COMMAND}|{_VERB}|{_WEAK_VERB}", verb):
        return False
    *folders, last = segments = path.lower().strip("/").split("/")
    is_the_title = len(others) > 0 and last.startswith(f"{verb}-{others[0]}")
    is_on_a_thing = bool(folders) and folders[-1].isdigit() and not re.search(r"\d", last)
    return verb in segments or (is_on_a_thing and not is_the_title)


def _as_typed(name: str, value: str) -> tuple[str, str | None]:
    """A parameter as it is compared with the start URL's: any id is alike, but no other word."""
    return name, None if _is_an_id(value) or is_random(value) else value


def _area_of(url: str) -> str:
    path = unquote(urls.path_of(url))
    match = _ADMINISTRATION.search(path)
    return urls.site_of(url) + path[: match.end()] if match else ""
