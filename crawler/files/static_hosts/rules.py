"""The redirects and rewrites that a static host applies before it looks for a file."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

from crawler import urls
from crawler.rules.parameters import parameters_of
from crawler.system.patterns import LinearPattern

_PLACEHOLDER = re.compile(r":([A-Za-z]\w*)")


class Rule(NamedTuple):
    """One redirect or rewrite."""

    site: str  # empty if it holds on any host
    path: str  # decoded, and without a last slash
    pattern: LinearPattern | None  # with a named group for each placeholder, if the path has any
    parameters: dict[str, str]  # that the query must have, each with its value or placeholder
    target: str
    status: int
    forced: bool  # it holds even where there is a file
    exception: LinearPattern | None = None  # the paths for which it does not hold

    def values_for(self, path: str) -> dict[str, str] | None:
        """What its placeholders stand for in a path, or None if it does not match."""
        if self.exception and self.exception.search(path):
            return None
        if self.pattern:
            return self.pattern.fullmatch(path)
        return {} if path == self.path else None


class RedirectRules:
    """A host's rules, in their order."""

    def __init__(self, rules: Iterable[Rule] = ()) -> None:
        """The first rule that matches wins."""
        self._exact: dict[str, list[tuple[int, Rule]]] = {}  # by path; large files are mostly these
        self._patterns: list[tuple[int, Rule]] = []
        for place, rule in enumerate(rules):
            kind = self._patterns if rule.pattern else self._exact.setdefault(rule.path, [])
            kind.append((place, rule))

    def __bool__(self) -> bool:
        return bool(self._exact or self._patterns)

    def first_match(self, url: str, path: str) -> Rule | None:
        """The first rule for a URL whose path on the host is `path`, with its target filled in."""
        query = dict(parameters_of(url))
        path = unquote(path).rstrip("/")
        for _, rule in sorted([*self._exact.get(path, ()), *self._patterns]):
            values = rule.values_for(path) if rule.site in ("", urls.site_of(url)) else None
            if values is not None and _has_parameters(rule, query):
                values |= {value[1:]: query[name] for name, value in rule.parameters.items()}
                if "splat" in values and values["splat"] and urls.path_of(url).endswith("/"):
                    values["splat"] += "/"
                return rule._replace(target=_filled_in(rule.target, values))
        return None


def _has_parameters(rule: Rule, query: dict[str, str]) -> bool:
    return all(
        name in query and (value.startswith(":") or query[name] == value)
        for name, value in rule.parameters.items()
    )


def _filled_in(target: str, values: dict[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), target)
