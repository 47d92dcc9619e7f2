"""The redirects and rewrites of `vercel.json`."""

import json
import re
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from crawler.files.static_hosts.rules import Rule
from crawler.files.static_hosts.settings import (
    UNREADABLE,
    HostRules,
    files_above,
    publishes,
    rules_from,
)
from crawler.system.files import read_text
from crawler.system.patterns import LinearPattern

# A name, a group of a regex or both, with the slash before it and how often it may stand.
_PART = re.compile(
    r"(/?)(?::(\w+)(?:\((GROUP)\))?|\((GROUP)\))([*+?]?)".replace("GROUP", r"(?:[^()]|\([^()]*\))*")
)
_EXCEPT = re.compile(r"\(\?!([^()]*)\)")  # how a group begins that matches all but some paths


def read_vercel(folder: Path) -> tuple[list[Rule], bool | None, list[str]]:
    """The rules, whether URLs are clean, and a note on all that could not be read."""
    for file in files_above(folder, "vercel.json"):
        try:
            settings = json.loads(read_text(file))
            if not publishes(file, folder, settings.get("outputDirectory") or folder.resolve()):
                continue
            by_kind = rules_in_json(settings)
        except UNREADABLE:
            return [], None, [f"{file} could not be read, so its redirects are not obeyed"]
        notes = [
            f"{file}: number {number} of its {kind} could not be read"
            for kind, each in by_kind.items()
            for number in each.unread
        ]
        if "routes" in settings:
            notes.append(f"{file}: its routes are not obeyed")
        rules = [rule for each in by_kind.values() for rule in each.read]
        return rules, bool(settings.get("cleanUrls")) or None, notes
    return [], None, []


def rules_in_json(settings: dict[str, Any]) -> dict[str, HostRules]:
    return {
        kind: rules_from(settings.get(kind, ()), partial(_rule, is_redirect=kind == "redirects"))
        for kind in ("redirects", "rewrites")
    }


def _rule(entry: dict[str, Any], *, is_redirect: bool) -> Rule | None:
    """None if it has no bearing on an audit."""
    if entry.get("has") or entry.get("missing"):
        return None  # it holds for some visitors only
    path = unquote(entry["source"]).rstrip("/")
    pattern, exception, names = _patterns(path)
    target = re.sub(r"(:[A-Za-z]\w*)[*+]", r"\1", entry["destination"])
    target = re.sub(r"\$(\d)", lambda m: f":{(['', *names] + [''] * 9)[int(m[1])]}", target)
    has_one_target = not any(f":{name}" in target for name in names)
    status = int(entry.get("statusCode") or (308 if entry.get("permanent", True) else 307))
    status = status if is_redirect else 200
    rule = Rule("", path.replace("\\", ""), pattern, {}, target, status, is_redirect, exception)
    if not is_redirect and has_one_target and rule.values_for("/no/such/page") is not None:
        return None  # a catch-all makes no missing file work
    return rule


def _patterns(path: str) -> tuple[LinearPattern | None, LinearPattern | None, list[str]]:
    """The pattern of a path, the paths that it excepts, and the names of its placeholders."""
    regex, exceptions, names, end = "", list[str](), list[str](), 0
    for part in _PART.finditer(path):
        slash, name, own, unnamed, times = part.groups()
        names.append(name or f"group{len(names)}")
        inner = own or unnamed or (".*" if times == "*" else ".+" if times == "+" else "[^/]+")
        # Paths are matched without their last slash, so one that ends in an empty group has none.
        is_optional = times in ("*", "?") or (part.end() == len(path) and inner == ".*")
        regex += re.escape(path[end : part.start()].replace("\\", ""))
        if excepted := _EXCEPT.match(inner):  # RE2 has no look-ahead, so it is matched apart
            exceptions.append(f"^{regex}{slash}(?:{excepted[1]})")
            inner = inner[excepted.end() :]
        regex += f"(?:{slash}(?P<{names[-1]}>{inner})){'?' if is_optional else ''}"
        end = part.end()
    regex += re.escape(path[end:].replace("\\", ""))
    exception = LinearPattern("|".join(exceptions)) if exceptions else None
    return LinearPattern(regex) if names else None, exception, names
