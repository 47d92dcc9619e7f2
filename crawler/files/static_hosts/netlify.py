"""Netlify's redirects: a `_redirects` file, and then those of `netlify.toml`."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from crawler import urls
from crawler.files.static_hosts.rules import Rule
from crawler.files.static_hosts.settings import (
    UNREADABLE,
    BadRule,
    HostRules,
    RulesFile,
    files_above,
    notes_on,
    publishes,
    rules_from,
    unreadable,
)
from crawler.system.files import read_text
from crawler.system.patterns import LinearPattern

OWN_FILES = (("_redirects",), ("_headers",))  # which it reads, and does not publish
_STATUS = re.compile(r"([2-5]\d\d)(!?)")


def read_redirects(file: Path) -> RulesFile:
    rules = rules_in_lines(read_text(file))
    return RulesFile(file, rules.read, notes_on(rules, f"{file}, line"))


def read_netlify_toml(folder: Path) -> RulesFile:
    """The one that publishes the folder."""
    import tomllib  # most folders have no file to read

    for file in files_above(folder, "netlify.toml"):
        try:
            settings = tomllib.loads(read_text(file))
            build = settings.get("build", {})
            output = build.get("publish") or folder.resolve()  # it may be set on the website
            if not any(publishes(file, folder, base, output) for base in ("", build.get("base"))):
                continue
            rules = rules_in_toml(settings)
        except UNREADABLE:
            return unreadable(file)
        return RulesFile(file, rules.read, notes_on(rules, f"{file}, in redirects, number"))
    return RulesFile()


def rules_in_lines(text: str) -> HostRules:
    return rules_from((re.split(r"(?:^|\s)#", line)[0] for line in text.splitlines()), _from_line)


def rules_in_toml(settings: dict[str, Any]) -> HostRules:
    return rules_from(settings.get("redirects", ()), _from_table)


def _from_line(line: str) -> Rule | None:
    if not line.strip():
        return None
    source, *rest = line.split()
    parameters = {}
    while rest and "=" in rest[0] and not _is_address(rest[0]):
        name, _, value = rest.pop(0).partition("=")
        parameters[unquote(name)] = unquote(value.replace("+", " "))
    if not rest:
        raise BadRule("it has no target")
    target, *rest = rest
    code = rest.pop(0) if rest and "=" not in rest[0] else "301"
    if not (status := _STATUS.fullmatch(code)):
        raise BadRule(f"{code!r} is no status")
    if not all("=" in field for field in rest):
        raise BadRule("only conditions may follow its status")
    if any(not field.startswith("Signed=") for field in rest):
        return None  # it holds for some countries, languages or roles, and not for every visitor
    return _rule(source, parameters, target, int(status[1]), is_forced=bool(status[2]))


def _from_table(table: dict[str, Any]) -> Rule | None:
    if table.get("conditions"):
        return None
    source, target = (_rooted(table[key]) for key in ("from", "to"))
    parameters = {name: str(value) for name, value in table.get("query", {}).items()}
    status = int(table.get("status", 301))
    return _rule(source, parameters, target, status, is_forced=bool(table.get("force")))


def _rule(
    source: str, parameters: dict[str, str], target: str, status: int, *, is_forced: bool
) -> Rule | None:
    """None if it has no bearing on an audit."""
    for field in (source, target):
        if not _is_address(field):
            raise BadRule(f"{field!r} begins with neither a slash nor http")
    site = ""
    if urls.is_web(source):
        whole, end = urls.normalise(source) or "", urls.normalise(target) or ""
        site, source = urls.site_of(whole), urls.path_of(whole)
        is_on_the_site = urls.is_web(end) and urls.site_of(end) == site
        if is_on_the_site and urls.path_of(end) == source.replace("*", ":splat"):
            return None  # it only adds or drops "www." or TLS
    path = source.rstrip("/")
    rule = Rule(site, unquote(path), _pattern(path), parameters, target, status, is_forced)
    return rule._replace(ignores_last_slash=True)


def _rooted(address: str) -> str:
    return address if _is_address(address) else f"/{address}"


def _is_address(field: str) -> bool:
    return field.startswith("/") or urls.is_web(field)


def _pattern(path: str) -> LinearPattern | None:
    """None for a path without placeholders."""

    def piece(text: str) -> str:
        if text in ("/*", "*"):
            return "(?:/(?P<splat>.*))?" if text == "/*" else "/?(?P<splat>.*)"
        if text.startswith(":"):  # all of its segment is the name, as in `:page.html`
            return f"(?P<{text[1:]}>[^/]+)" if text[1:].isidentifier() else "[^/]+"
        return re.escape(unquote(text))

    texts = re.split(r"(/?\*$|(?<=/):[A-Za-z][^/]*)", path)
    return LinearPattern("".join(map(piece, texts))) if len(texts) > 1 else None
