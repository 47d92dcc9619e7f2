"""Cloudflare's `_redirects`, which looks like Netlify's and has other rules.

They are those of `parseRedirects.ts` in its workers-sdk. A rule wins over a file, a last slash
must match, and a rule that Cloudflare does not support is dropped without a word.
"""

import re
from pathlib import Path
from urllib.parse import unquote

from crawler import urls
from crawler.files.static_hosts.rules import Rule
from crawler.files.static_hosts.settings import BadRule, HostRules, RulesFile, rules_from
from crawler.files.static_hosts.wrangler import Wrangler
from crawler.files.tree import FileTree, Parts
from crawler.system.files import read_text
from crawler.system.patterns import LinearPattern, glob_matcher

MOST_STATIC_RULES, _MOST_DYNAMIC_RULES = 2000, 100
HOME_PAGE = Rule("", "/", None, {}, "/index.html", 200, forced=False, needs_a_file=True)
_NEVER_ON_PAGES = ("/_worker.js", "/_routes.json", "/functions", "node_modules", ".DS_Store")
_LONGEST_LINE = 2000
_STATUSES = ("200", "301", "302", "303", "307", "308")
_PLACEHOLDER = re.compile(r"(\*|:[A-Za-z]\w*)")


def needless_endings(settings: Wrangler) -> tuple[str, ...]:
    """Where no file has the very name, `/a/index` is taken for `/a`. Workers drop `.html` too."""
    if not settings.has_clean_urls:
        return ()
    return ("/index",) if settings.is_pages else ("/index", "/index.html", ".html")


def proper_path(html_handling: str, file: str) -> str:
    """The one path at which a file is shown. Its other spellings are redirected there."""
    if html_handling == "none" or not file.endswith(".html"):
        return file
    path = file.removesuffix(".html")
    path = path.removesuffix("index") if path.endswith("/index") else path
    if html_handling == "force-trailing-slash":
        return path.removesuffix("/") + "/"
    if html_handling == "drop-trailing-slash" and path != "/":
        return path.removesuffix("/")
    return path


def withheld(tree: FileTree, settings: Wrangler) -> set[Parts]:
    """The files that are not uploaded."""
    file = tree.file_to_read(".assetsignore")
    own = read_text(file).splitlines() if file else []
    others = _NEVER_ON_PAGES if settings.is_pages else ["/.assetsignore", *own]
    is_left_out = glob_matcher(["/_redirects", "/_headers", *others])
    return {parts for parts in tree.files() if is_left_out("/".join(parts))}


def read_redirects(file: Path, settings: Wrangler) -> RulesFile:
    rules, dropped = rules_in_lines(read_text(file), has_clean_urls=settings.has_clean_urls)
    if not dropped:
        return RulesFile(file, rules)
    line, why = min(dropped.items())
    first = f"the first on line {line}, since {why}"
    note = f"{file}: Cloudflare ignores {len(dropped):,} of its rules, {first}"
    return RulesFile(file, rules, [note])


def rules_in_lines(text: str, *, has_clean_urls: bool = True) -> HostRules:
    return rules_from(map(str.strip, text.split("\n")), _Reader(has_clean_urls).rule_in)


class _Reader:
    """It is given a file's lines in order, and counts them against Cloudflare's limits."""

    def __init__(self, has_clean_urls: bool) -> None:
        self._static = self._dynamic = 0
        self._ends_of_a_loop = ("/", "/*") if has_clean_urls else ("/*",)

    def rule_in(self, line: str) -> Rule | None:
        """None for a line that holds none."""
        fields = re.split(r"(?:^|\s)#", line)[0].split()
        if not fields:
            return None
        if len(line) > _LONGEST_LINE:
            raise BadRule(f"it is longer than {_LONGEST_LINE:,} characters")
        if len(fields) not in (2, 3):
            raise BadRule("it is not just a path, a target and perhaps a status")
        if line.startswith("https://"):
            raise BadRule("it begins with a host")
        self._count(fields[0])
        rule = _rule(*fields)
        leads_to_an_index = rule.target.endswith(("/index", "/index.html"))
        if leads_to_an_index and rule.target[0] == "/" and rule.path.endswith(self._ends_of_a_loop):
            raise BadRule("it takes index.html off every address, and so fears a loop")
        return rule

    def _count(self, source: str) -> None:
        # After the first placeholder, every rule counts as a dynamic one.
        if self._dynamic or _PLACEHOLDER.search(source):
            self._dynamic += 1
            if self._dynamic > _MOST_DYNAMIC_RULES:
                raise BadRule(f"only {_MOST_DYNAMIC_RULES} count from the first placeholder on")
        else:
            self._static += 1
            if self._static > MOST_STATIC_RULES:
                raise BadRule(f"only {MOST_STATIC_RULES:,} count")


def _rule(source: str, target: str, status: str = "302") -> Rule:
    path = urls.path_of(urls.normalise(f"{urls.FOLDER_ORIGIN}/{source.removeprefix('/')}") or "")
    if status not in _STATUSES:
        raise BadRule(f"it does not support the status {status!r}")
    if not target.startswith(("/", "https://")):
        raise BadRule(f"{target!r} begins with neither a slash nor https")
    if urls.is_web(target) and status == "200":
        raise BadRule("it is no proxy for other sites")
    names = _PLACEHOLDER.findall(path)
    if len(names) > len(set(names)):
        raise BadRule("it has one placeholder twice")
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
