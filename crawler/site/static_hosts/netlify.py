"""A `_redirects` file, as Netlify and Cloudflare Pages read it."""

import re
from urllib.parse import unquote

from crawler import urls
from crawler.client.redirect_rules import RedirectRules, Rule
from crawler.system.files import read_text
from crawler.system.tree import FileTree

_STATUS = re.compile(r"([2-5]\d\d)(!?)")


def read_redirects(tree: FileTree) -> tuple[RedirectRules, list[str]]:
    """The folder's rules, and a note on each line that could not be read."""
    file, rules, notes = tree.file_to_read("_redirects"), [], []
    for number, line in enumerate(read_text(file).splitlines() if file else (), 1):
        fields = re.split(r"(?:^|\s)#", line)[0].split()
        try:
            if fields and (rule := _rule(number, fields)):
                rules.append(rule)
        except (ValueError, IndexError, re.error):
            notes.append(f"{file}, line {number}: this rule could not be read")
    return RedirectRules(rules), notes


def _rule(line: int, fields: list[str]) -> Rule | None:
    """None if it has no bearing on an audit."""
    source, *rest = fields
    parameters = {}
    while "=" in rest[0] and not _is_address(rest[0]):
        name, _, parameters[name] = rest.pop(0).partition("=")
    target, *rest = rest
    status = _STATUS.fullmatch(rest.pop(0) if rest and "=" not in rest[0] else "301")
    if not (status and _is_address(source) and _is_address(target)):
        raise ValueError
    if not all("=" in field for field in rest):
        raise ValueError
    if any(not field.startswith("Signed=") for field in rest):
        return None  # it holds for some countries, languages or roles, and not for every visitor
    site = ""
    if urls.is_web(source):
        whole = urls.normalise(source) or ""
        site, source = urls.site_of(whole), urls.path_of(whole)
        if urls.is_web(target) and urls.site_of(urls.normalise(target) or whole) == site:
            return None  # it only adds or drops "www." or TLS
    if source == "/*" and status[1] == "200" and ":splat" not in target:
        return None  # a catch-all makes no missing file work
    path, is_forced = unquote(source).rstrip("/"), bool(status[2])
    return Rule(line, site, path, _pattern(path), parameters, target, int(status[1]), is_forced)


def _is_address(field: str) -> bool:
    return field.startswith("/") or urls.is_web(field)


def _pattern(path: str) -> re.Pattern[str]:
    escaped = re.sub(r"(?<=/):([A-Za-z]\w*)", r"(?P<\1>[^/]+)", re.escape(path))
    escaped = re.sub(r"/\\\*$", "(?:/(?P<splat>.*))?", escaped)
    return re.compile(escaped.replace(r"\*", "(?P<splat>.*)"))
