"""The files beside a site's pages that hold its navigation and its redirects, as plain data."""

import contextlib
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from crawler.files.generators.generator import Generator
from crawler.files.project import join
from crawler.files.settings.javascript import Script
from crawler.files.settings.values import Computed, UnreadableSettings, parse
from crawler.files.test_data import is_test_data
from crawler.rules.media import media_of_name

_DATA, _SCRIPTS = (".yml", ".yaml", ".json", ".toml"), (".js", ".mjs", ".cjs", ".ts", ".mts")
OTHER_PROGRAMS = (".jl", ".exs")  # in whose languages a comment begins with "#"
_TOKEN = re.compile(r'"((?:[^"\\\n]|\\.)*+)"|#=(?s:.*?)(?:=#|\Z)|#.*|[\[\]]')
_LONGEST = 500_000  # characters; a longer file is an API's description or the like
# A name only picks the files that are worth reading. What they hold decides.
_is_worth_reading = re.compile(
    r"(?i)(?:sidebar|nav|menu|toc(?![a-z])|redirect|rewrite|(?<![a-z])(?:meta|config)\.)[^/]*$"
    r"|(?:^|/)(?:_?data|config|nav(?:igation|bar)?|sidebars?|menus?|\.vitepress(?:/config)?)/[^/]+$"
).search
_is_of_a_tool = re.compile(r"(?:^|/)(?:node_modules|themes?|vendor|\.github)/").search


def data_files(generator: Generator) -> Iterator[tuple[str, list[Any]]]:
    """Each file, with its outermost values."""
    project, home = generator.project, generator.home
    names = (n for n in project.under(home) if n.endswith((*_DATA, *_SCRIPTS)))
    wanted = (n for n in names if _is_worth_reading(n) and not _is_of_a_tool(n))
    files = [generator.settings, *(join(home, n) for n in wanted if not is_test_data(n))]
    for file in dict.fromkeys(filter(None, files)):
        text = project.text(file)
        with contextlib.suppress(UnreadableSettings):
            if len(text) < _LONGEST and file.endswith(_DATA):
                yield file, [parse(text, file).value]
            elif len(text) < _LONGEST and file.endswith(_SCRIPTS):
                yield file, _outermost([each.value for each in Script(text).values])
            elif len(text) < _LONGEST and file.endswith(OTHER_PROGRAMS):
                yield file, [_sources_named_in(text)]


def _sources_named_in(program: str) -> list[str]:
    """The strings in its lists that name sources, as one list. Its comments are passed over."""
    found, depth = [], 0
    for token in _TOKEN.finditer(program):
        depth += {"[": 1, "]": -1}.get(token[0], 0)
        if depth > 0 and token[1] and media_of_name(token[1]).is_source:
            found.append(token[1])
    return found


def children_of(value: object) -> list[tuple[str, Any]]:
    """Each with its key, which is empty in a list."""
    if isinstance(value, dict):
        return [(str(key), child) for key, child in value.items()]
    if isinstance(value, Computed):
        return [("", part) for part in value.parts if not isinstance(part, str)]
    return [("", child) for child in value] if isinstance(value, list) else []


def _outermost(values: list[Any]) -> list[Any]:
    inner = {id(child) for value in values for _, child in children_of(value)}
    return [value for value in values if id(value) not in inner]


_says_redirect = re.compile(r"(?i)redirect|rewrite|alias").search
_OLD, _NEW = ("source", "from", "old", "src"), ("destination", "to", "new", "dest", "redirect")


def redirects_in(file: str, values: list[Any]) -> Iterator[tuple[str, str]]:
    """The old and the new path of each rule."""
    is_named = _says_redirect(posixpath.basename(file)) is not None
    waiting, met = [(value, is_named) for value in values], set[int]()
    while waiting:
        value, is_about_them = waiting.pop()
        if id(value) in met or isinstance(value, str):
            continue
        met.add(id(value))
        children = children_of(value)
        yield from _rules_in(dict(children), is_about_them) if isinstance(value, dict) else ()
        waiting += ((child, is_about_them or bool(_says_redirect(key))) for key, child in children)


def _rules_in(table: dict[str, Any], is_about_them: bool) -> Iterator[tuple[str, str]]:
    new = next((table[key] for key in _NEW if key in table), None)
    old = next((table[key] for key in _OLD if key in table), None)
    for path in old if isinstance(old, list) else [old]:
        if isinstance(path, str) and path[:1] == "/" and new is not None:
            yield path, new if isinstance(new, str) else ""
    for path, target in table.items():
        is_a_rule = is_about_them or (isinstance(target, dict) and "redirect" in target)
        if path[:1] == "/" and is_a_rule:
            yield path, target if isinstance(target, str) else ""
