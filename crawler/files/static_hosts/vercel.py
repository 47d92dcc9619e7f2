"""The redirects and rewrites of `vercel.json`."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import Any, NamedTuple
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
from crawler.files.tree import FileTree, Parts
from crawler.system.files import read_text
from crawler.system.patterns import LinearPattern, glob_matcher

_GROUP = r"(?:[^()]|\([^()]*\))*"  # what stands in brackets, which may hold one more pair
# A name, a group of a regex or both, with the slash before it and how often it may stand.
_PART = re.compile(rf"(/?)(?::(\w+)(?:\(({_GROUP})\))?|\(({_GROUP})\))([*+?]?)")
# A target may repeat what follows a name in the source, which means nothing there.
_IN_A_TARGET = re.compile(rf"(:[A-Za-z]\w*)(?:\({_GROUP}\))?(?:[*+?](?!\w))?")
_IN_BRACES = re.compile(
    rf"\{{(?:(/:\w+(?:\({_GROUP}\))?)|/)\}}"
)  # which mean the same without them
_OPENS_A_GROUP = re.compile(r"(?<!\\)\((?:\?<(\w+)>|(?!\?))")
_is_one_path = re.compile(r"\^?[\w/.\\-]+\??\$?").fullmatch
_EXCEPT = re.compile(r"\(\?!([^()]*)\)")  # how a group begins that matches all but some paths


class Vercel(NamedTuple):
    """What its settings say of one folder."""

    file: RulesFile = RulesFile()
    has_clean_urls: bool | None = None
    adds_no_slash: bool = False


def read_vercel(folder: Path) -> Vercel:
    for file in files_above(folder, "vercel.json"):
        try:
            settings = json.loads(read_text(file))
            if not publishes(file, folder, settings.get("outputDirectory") or folder.resolve()):
                continue
            by_kind = rules_in_json(settings)
        except UNREADABLE:
            return Vercel(unreadable(file))
        notes = [
            note
            for kind, each in by_kind.items()
            for note in notes_on(each, f"{file}, in {kind}, number")
        ]
        is_the_root = publishes(file, folder, settings.get("outputDirectory") or ".")
        first = _before_files(settings) if is_the_root else []
        own = (rule for each in by_kind.values() for rule in each.read)
        rules = [*_respellings(settings), *first, *own]
        is_clean = settings.get("cleanUrls")
        rules = list(map(_without_html_files, rules)) if is_clean else rules
        return Vercel(
            RulesFile(file, rules, notes),
            has_clean_urls=None if is_clean is None else bool(is_clean),
            adds_no_slash=settings.get("trailingSlash") is None,
        )
    return Vercel()


def _before_files(settings: dict[str, Any]) -> list[Rule]:
    """The routes that win over a file, as far as each names one path."""
    routes = settings.get("routes", ())
    entries = takewhile(lambda entry: not (isinstance(entry, dict) and "handle" in entry), routes)
    rules = rules_from(entries, _route).read
    return [rule._replace(forced=True) for rule in rules if _is_one_path(rule.path)]


def _without_html_files(rule: Rule) -> Rule:
    """With `cleanUrls`, pages are stored without their extension, so a rewrite finds none."""
    names_one = rule.target.startswith("/") and rule.target.partition("?")[0].endswith(".html")
    return rule._replace(status=404) if rule.status == 200 and names_one else rule


def rules_in_json(settings: dict[str, Any]) -> dict[str, HostRules]:
    return {
        "redirects": rules_from(settings.get("redirects", ()), partial(_rule, is_redirect=True)),
        "rewrites": rules_from(settings.get("rewrites", ()), partial(_rule, is_redirect=False)),
        "routes": rules_from(settings.get("routes", ()), _route),
    }


def withheld(tree: FileTree) -> set[Parts]:
    """The files that are not uploaded, where the project's own folder is published."""
    file = tree.file_to_read(".vercelignore")
    if file is None:
        return set()
    is_left_out = glob_matcher(read_text(file).splitlines())
    return {parts for parts in tree.files() if is_left_out("/".join(parts))}


def _respellings(settings: dict[str, Any]) -> Iterator[Rule]:
    """The redirects of `cleanUrls` and `trailingSlash`, which come before the user's own."""

    def rule(regex: str, target: str) -> Rule:
        return Rule("", regex, LinearPattern(regex), {}, target, 308, forced=True)

    wants_a_slash = settings.get("trailingSlash")
    if settings.get("cleanUrls"):
        target = ":path/" if wants_a_slash else ":path"
        yield rule(r"/index(?:\.html)?/?", "/")
        yield rule(r"(?P<path>/.+)/index(?:\.html)?/?", target)
        # The host would add a slash to a name with a dot, and then take it off again.
        yield rule(r"(?P<path>.*/[^/]+\.\w+)\.html/?", ":path")
        yield rule(r"(?P<path>/.*)\.html/?", target)
    if wants_a_slash:
        without_a_dot = rule(r"(?P<path>.*/[^/.]+)", ":path/")
        yield without_a_dot._replace(exception=LinearPattern(r"^/\.well-known/"))
        yield rule(r"(?P<path>.*/[^/]+\.\w+)/", ":path")
    elif wants_a_slash is not None:
        yield rule(r"(?P<path>/.*)/", ":path")


def _rule(entry: dict[str, Any], *, is_redirect: bool) -> Rule | None:
    """None if it has no bearing on an audit."""
    if entry.get("has") or entry.get("missing"):
        return None  # it holds for some visitors only
    path = _IN_BRACES.sub(lambda group: group[1] or ":slash(/)", unquote(entry["source"]))
    pattern, exception, names = _patterns(path)
    target = _IN_A_TARGET.sub(r"\1", entry["destination"])
    target = re.sub(r"\$(\d)", lambda m: f":{(['', *names] + [''] * 9)[int(m[1])]}", target)
    status = int(entry.get("statusCode") or (308 if entry.get("permanent", True) else 307))
    status = status if is_redirect else 200
    return Rule("", path.replace("\\", ""), pattern, {}, target, status, is_redirect, exception)


def _route(entry: dict[str, Any]) -> Rule | None:
    """The older form, whose source is a regex.

    A file wins here, since a route may only lead into the folder that is being audited.
    """
    target = entry.get("headers", {}).get("Location") or entry.get("dest")
    if not target or any(map(entry.get, ("continue", "has", "missing"))):
        return None
    names = (f"group{number}" for number in count(1))
    regex = _OPENS_A_GROUP.sub(lambda group: f"(?P<{group[1] or next(names)}>", entry["src"])
    target = re.sub(r"\$([A-Za-z])", r":\1", re.sub(r"\$(\d)", r":group\1", target))
    target = target if target.startswith("/") or urls.is_web(target) else f"/{target}"
    status = int(entry.get("status", 200))
    return Rule("", entry["src"], LinearPattern(regex), {}, target, status, forced=False)


def _patterns(path: str) -> tuple[LinearPattern | None, LinearPattern | None, list[str]]:
    """The pattern of a path, the paths that it excepts, and the names of its placeholders."""
    if re.search(r"(?<!\\)\{", _PART.sub("", path)):
        raise BadRule("we cannot read its group in braces")
    regex, exceptions, names, end = "", list[str](), list[str](), 0
    for part in _PART.finditer(path):
        slash, name, own, unnamed, times = part.groups()
        names.append(name or f"group{len(names)}")
        inner = own or unnamed or "[^/]+?"
        regex += re.escape(path[end : part.start()].replace("\\", ""))
        if excepted := _EXCEPT.match(inner):  # RE2 has no look-ahead, so it is matched apart
            exceptions.append(f"^{regex}{slash}(?:{excepted[1]})")
            inner = inner[excepted.end() :]
        if times in ("*", "+"):
            inner = f"(?:{inner})(?:{slash}(?:{inner}))*"
        regex += f"(?:{slash}(?P<{names[-1]}>{inner})){'?' if times in ('*', '?') else ''}"
        end = part.end()
    regex += re.escape(path[end:].replace("\\", ""))
    exception = LinearPattern("|".join(exceptions)) if exceptions else None
    return LinearPattern(regex) if names else None, exception, names
