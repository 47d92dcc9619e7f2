"""A `_redirects` file, as Netlify and Cloudflare Pages read it."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from crawler import urls
from crawler.rules.parameters import parameters_of

_STATUS = re.compile(r"([2-5]\d\d)(!?)")
_PLACEHOLDER = re.compile(r":([A-Za-z]\w*)")


class Rule(NamedTuple):
    line: int
    site: str  # empty if it holds on any host
    pattern: re.Pattern[str]
    parameters: dict[str, str]  # that the query must have, each with its value or placeholder
    target: str
    status: int
    forced: bool  # it holds even where there is a file


class RedirectRules:
    def __init__(self, text: str = "") -> None:
        self.unreadable: list[int] = []  # line numbers
        self._exact: dict[str, list[Rule]] = {}  # by path; large files are mostly these
        self._patterns: list[Rule] = []
        for number, line in enumerate(text.splitlines(), 1):
            fields = re.split(r"(?:^|\s)#", line)[0].split()
            try:
                if fields:
                    self._add(number, fields)
            except (ValueError, IndexError, re.error):
                self.unreadable.append(number)

    def __bool__(self) -> bool:
        return bool(self._exact or self._patterns)

    def first_match(self, url: str, path: str) -> Rule | None:
        """The first rule for a URL whose path on the host is `path`, with its target filled in."""
        query = dict(parameters_of(url))
        path = unquote(path).rstrip("/")
        for rule in sorted([*self._exact.get(path, ()), *self._patterns], key=lambda r: r.line):
            match = rule.pattern.fullmatch(path)
            if match and rule.site in ("", urls.site_of(url)) and _has_parameters(rule, query):
                values = match.groupdict("")
                values |= {value[1:]: query[name] for name, value in rule.parameters.items()}
                if "splat" in values and values["splat"] and urls.path_of(url).endswith("/"):
                    values["splat"] += "/"
                return rule._replace(target=_filled_in(rule.target, values))
        return None

    def _add(self, line: int, fields: list[str]) -> None:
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
            return  # it holds for some countries, languages or roles, and not for every visitor
        site = ""
        if urls.is_web(source):
            whole = urls.normalise(source) or ""
            site, source = urls.site_of(whole), urls.path_of(whole)
            if urls.is_web(target) and urls.site_of(urls.normalise(target) or whole) == site:
                return  # it only adds or drops "www." or TLS
        if source == "/*" and status[1] == "200" and ":splat" not in target:
            return  # a catch-all makes no missing file work
        path = unquote(source).rstrip("/")
        rule = Rule(line, site, _pattern(path), parameters, target, int(status[1]), bool(status[2]))
        if rule.pattern.groups:
            self._patterns.append(rule)
        else:
            self._exact.setdefault(path, []).append(rule)


def _is_address(field: str) -> bool:
    return field.startswith("/") or urls.is_web(field)


def _pattern(path: str) -> re.Pattern[str]:
    escaped = re.sub(r"(?<=/):([A-Za-z]\w*)", r"(?P<\1>[^/]+)", re.escape(path))
    escaped = re.sub(r"/\\\*$", "(?:/(?P<splat>.*))?", escaped)
    return re.compile(escaped.replace(r"\*", "(?P<splat>.*)"))


def _has_parameters(rule: Rule, query: dict[str, str]) -> bool:
    return all(
        name in query and (value.startswith(":") or query[name] == value)
        for name, value in rule.parameters.items()
    )


def _filled_in(target: str, values: dict[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), target)
