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
    path: str  # decoded
    pattern: LinearPattern | None  # with a named group for each placeholder, if the path has any
    parameters: dict[str, str]  # that the query must have, each with its value or placeholder
    target: str
    status: int
    forced: bool  # it holds even where there is a file
    exception: LinearPattern | None = None  # the paths for which it does not hold
    ignores_last_slash: bool = False  # and then its `path` has none
    needs_a_file: bool = False  # it is a rewrite, to whose target no further rule is applied

    @property
    def is_a_catch_all(self) -> bool:
        """Whether it rewrites every path to one target, which shows no missing file to work."""
        is_a_rewrite = self.status == 200 and self.has_one_target
        return is_a_rewrite and self.values_for("/no/such/page") is not None

    @property
    def has_one_target(self) -> bool:
        return _PLACEHOLDER.search(self.target) is None

    def values_for(self, path: str) -> dict[str, str] | None:
        """What its placeholders stand for in a path, or None if it does not match."""
        compared = path.rstrip("/") if self.ignores_last_slash else path
        if self.exception and self.exception.search(compared):
            return None
        if self.pattern is None:
            return {} if compared == self.path else None
        values = self.pattern.fullmatch(compared)
        if values and values.get("splat") and compared != path:
            values["splat"] += "/"
        return values


class RedirectRules:
    """A host's rules, in their order."""

    def __init__(self, rules: Iterable[Rule] = ()) -> None:
        """The first rule that matches wins."""
        self._exact: dict[str, list[tuple[int, Rule]]] = {}  # by path; large files are mostly these
        self._patterns: list[tuple[int, Rule]] = []
        for place, rule in enumerate(rules):
            if rule.pattern:
                self._patterns.append((place, rule))
            else:
                self._exact.setdefault(rule.path.rstrip("/"), []).append((place, rule))

    def __bool__(self) -> bool:
        return bool(self._exact or self._patterns)

    def first_match(self, url: str, path: str) -> Rule | None:
        """The first rule for a URL whose path on the host is `path`, with its target filled in."""
        query = dict(parameters_of(url))
        path = unquote(path)
        for _, rule in sorted([*self._exact.get(path.rstrip("/"), ()), *self._patterns]):
            values = rule.values_for(path) if rule.site in ("", urls.site_of(url)) else None
            if values is not None and _has_parameters(rule, query):
                values |= {value[1:]: query[name] for name, value in rule.parameters.items()}
                return rule._replace(target=_filled_in(rule.target, values))
        return None


def _has_parameters(rule: Rule, query: dict[str, str]) -> bool:
    return all(
        name in query and (value.startswith(":") or query[name] == value)
        for name, value in rule.parameters.items()
    )


def _filled_in(target: str, values: dict[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), target)
