"""Cloudflare's `_redirects`, which looks like Netlify's and has other rules.

They are those of `parseRedirects.ts` in its workers-sdk. A rule wins over a file, a last slash
must match, and a rule that Cloudflare does not support is dropped without a word.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from crawler import urls
from crawler.files.static_hosts.rules import Rule
from crawler.files.static_hosts.settings import HostRules
from crawler.files.static_hosts.wrangler import Wrangler
from crawler.files.tree import FileTree, Parts
from crawler.system.files import read_text
from crawler.system.patterns import LinearPattern, glob_matcher

MOST_STATIC_RULES, _MOST_DYNAMIC_RULES = 2000, 100
_NEVER_ON_PAGES = ("/_worker.js", "/_routes.json", "/functions", "node_modules", ".DS_Store")
_LONGEST_LINE = 2000
_STATUSES = ("200", "301", "302", "303", "307", "308")
_PLACEHOLDER = re.compile(r"(\*|:[A-Za-z]\w*)")


def other_spellings(settings: Wrangler) -> Rule:
    """Where no file has the very name, `/a/index` is taken for `/a`. Workers drop `.html` too."""
    ending = "/index" if settings.is_pages else r"(?:/index|/index\.html|\.html)"
    regex = f"(?P<path>/.+?){ending}"
    return Rule("", regex, LinearPattern(regex), {}, ":path", 200, forced=False, needs_a_file=True)


def without_html(rules: list[Rule], tree: FileTree, settings: Wrangler) -> Iterator[Rule]:
    """Cloudflare sends `/a.html` on to `/a`. That matters where a rule then takes over."""
    for rule in rules:
        ending = "index.html" if rule.path.endswith("/") else ".html"
        if not rule.pattern and tree.find(tuple((rule.path + ending).split("/")[1:])):
            clean = f"{rule.path.rstrip('/')}/" if settings.forces_a_slash else rule.path
            yield Rule("", rule.path + ending, None, {}, clean, 307, forced=True)


def withheld(tree: FileTree, settings: Wrangler) -> set[Parts]:
    """The files that are not uploaded."""
    file = tree.file_to_read(".assetsignore")
    own = read_text(file).splitlines() if file else []
    others = _NEVER_ON_PAGES if settings.is_pages else ["/.assetsignore", *own]
    is_left_out = glob_matcher(["/_redirects", "/_headers", *others])
    return {parts for parts in tree.files() if is_left_out("/".join(parts))}


def read_redirects(file: Path) -> tuple[list[Rule], list[str]]:
    """Its rules, and a note if any is dropped."""
    rules, dropped = rules_in_lines(read_text(file))
    if not dropped:
        return rules, []
    count, first = len(dropped), dropped[0]
    return rules, [f"{file}: Cloudflare ignores {count:,} of its rules, the first on line {first}"]


def rules_in_lines(text: str) -> HostRules:
    rules, static, dynamic = HostRules([], []), 0, 0
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        fields = re.split(r"(?:^|\s)#", line)[0].split()
        if not fields:
            continue
        if len(line) > _LONGEST_LINE or len(fields) not in (2, 3) or line.startswith("https://"):
            rules.unread.append(number)
            continue
        # After the first placeholder, every rule counts as a dynamic one.
        if dynamic or _PLACEHOLDER.search(fields[0]):
            dynamic += 1
            is_kept = dynamic <= _MOST_DYNAMIC_RULES
        else:
            static += 1
            is_kept = static <= MOST_STATIC_RULES
        rule = _rule(*fields) if is_kept else None
        if rule is None:
            rules.unread.append(number)
        elif not rule.is_a_catch_all:
            rules.read.append(rule)
    return rules


def _rule(source: str, target: str, status: str = "302") -> Rule | None:
    """None if Cloudflare drops it."""
    path = urls.path_of(urls.normalise(f"{urls.FOLDER_ORIGIN}/{source.removeprefix('/')}") or "")
    if status not in _STATUSES or not target.startswith(("/", "https://")):
        return None
    if urls.is_web(target):
        if status == "200":  # it is no proxy for other sites
            return None
    elif path.endswith(("/", "/*")) and target.endswith(("/index", "/index.html")):
        return None  # it fears a loop, since it takes "index.html" off every address
    names = _PLACEHOLDER.findall(path)
    if len(names) > len(set(names)):
        return None
    pattern = LinearPattern("".join(map(_regex_of, _PLACEHOLDER.split(path)))) if names else None
    return Rule(
        "",
        unquote(path),
        pattern,
        {},
        target,
        int(status),
        forced=True,
        needs_a_file=status == "200",
    )


def _regex_of(piece: str) -> str:
    if not _PLACEHOLDER.fullmatch(piece):
        return re.escape(unquote(piece))
    return "(?P<splat>.*)" if piece == "*" else f"(?P<{piece[1:]}>[^/]+)"
