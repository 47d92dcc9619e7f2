"""What the files in and above a built folder say of the host that will serve it."""

import contextlib
import json
import re
from collections.abc import Sequence, Set
from pathlib import Path
from typing import NamedTuple

from crawler import urls
from crawler.files.static_hosts import cloudflare, functions, netlify, vercel
from crawler.files.static_hosts.rules import RedirectRules, Rule
from crawler.files.static_hosts.settings import UNREADABLE, RulesFile, files_above
from crawler.files.static_hosts.wrangler import PAGES, Wrangler, read_wrangler
from crawler.files.tree import FileTree, Parts
from crawler.system.files import read_text

_NOT_OBEYED = (".htaccess", "firebase.json", "staticwebapp.config.json", "web.config")


class Hosting(NamedTuple):
    """How a folder will be served."""

    rules: RedirectRules = RedirectRules()
    is_known: bool = False  # its settings publish this folder
    origin: str = ""  # empty if it is not known
    has_clean_urls: bool | None = None  # None if it is not known
    ignores_last_slash: bool = False  # so that a.html answers /a/ too
    adds_no_slash: bool = False  # it shows a/index.html at /a, from where its links lead elsewhere
    ignores_case: bool = False
    needless_endings: tuple[str, ...] = ()  # it drops these from a path that no file has
    html_handling: str = ""  # on Cloudflare, which shows a page at only one of its spellings
    withheld: Set[Parts] = frozenset()  # the files that are not published
    functions: tuple[str, ...] = ()  # patterns for the paths that its programs may answer
    files: Sequence[RulesFile] = ()  # in which the rules are written
    notes: Sequence[str] = ()

    @property
    def serves_indexes(self) -> bool:
        """Whether `a/index.html` answers `/a/`."""
        return self.html_handling != "none"


ANY_HOST = Hosting()


def hosting_of(tree: FileTree) -> Hosting:
    file = tree.file_to_read("_redirects")
    on_cloudflare, notes = read_wrangler(tree.root)
    of_netlify = netlify.read_netlify_toml(tree.root)
    of_vercel, is_clean, adds_no_slash = vercel.read_vercel(tree.root)
    if not (on_cloudflare or of_netlify.path or of_vercel.path) and file:
        on_cloudflare = PAGES if functions.are_for_cloudflare_pages(tree.root) else None
    files = (_read_redirects(file, on_cloudflare), of_netlify, of_vercel)
    catch_alls = [rule for each in files for rule in each.rules if rule.is_a_catch_all]
    rules = [rule for each in files for rule in each.rules if rule not in catch_alls]
    notes += [*(note for each in files for note in each.notes), *_notes_on_other_hosts(tree)]
    hosts = {"Cloudflare": on_cloudflare, "Netlify": of_netlify.path, "Vercel": of_vercel.rules}
    if len(named := [host for host, has_settings in hosts.items() if has_settings]) > 1:
        notes.append(
            f"{tree.root} has settings for {' and '.join(named)}, and a link works if the rules of"
            " either allow it; remove those of a host that you have left"
        )
    is_on_netlify = of_netlify.path is not None and not on_cloudflare
    withheld: set[Parts] = set(netlify.OWN_FILES) if is_on_netlify else vercel.withheld(tree)
    if on_cloudflare:
        is_clean, withheld = on_cloudflare.has_clean_urls, cloudflare.withheld(tree, on_cloudflare)
        if on_cloudflare.is_a_single_page and not is_clean:
            rules.append(cloudflare.HOME_PAGE)
    elif is_clean is None and (file or of_netlify.path):
        is_clean = True
    # The hosts above let a.html answer both /a and /a/, and GitHub Pages only the first.
    origin = _origin_in_cname(tree)
    return Hosting(
        rules=RedirectRules(rules),
        is_known=bool(on_cloudflare or is_on_netlify or of_vercel.path),
        origin=origin,
        has_clean_urls=True if is_clean is None and origin else is_clean,
        ignores_last_slash=bool(is_clean),
        adds_no_slash=adds_no_slash and not (is_on_netlify or on_cloudflare),
        ignores_case=is_on_netlify,
        needless_endings=cloudflare.needless_endings(on_cloudflare) if on_cloudflare else (),
        html_handling=on_cloudflare.html_handling if on_cloudflare else "",
        withheld=withheld | _hidden_by(rules, tree),
        functions=functions.paths_of_functions(tree, on_cloudflare, catch_alls),
        files=files,
        notes=notes,
    )


def _read_redirects(file: Path | None, wrangler: Wrangler | None) -> RulesFile:
    if file is None:
        return RulesFile()
    return cloudflare.read_redirects(file, wrangler) if wrangler else netlify.read_redirects(file)


def _hidden_by(rules: list[Rule], tree: FileTree) -> set[Parts]:
    """The files that a rule keeps from visitors, as `/tools/* /404.html 404!` does."""

    def hides(rule: Rule | None) -> bool:
        return rule is not None and rule.forced and rule.status >= 400

    if not any(map(hides, rules)):
        return set()
    first_match, home = RedirectRules(rules).first_match, f"{urls.FOLDER_ORIGIN}/"
    return {parts for parts in tree.files() if hides(first_match(home, "/".join(("", *parts))))}


def _notes_on_other_hosts(tree: FileTree) -> list[str]:
    return [
        f"the redirects in {file} are not obeyed; to have them count, audit a preview of the site"
        for file in files_above(tree.root, *_NOT_OBEYED)
        if re.search("redirect|rewrite", read_text(file), re.IGNORECASE)
    ]


def rules_in(name: str, text: str) -> list[Rule]:
    """Those that can be read in any host's file, whichever folder it publishes."""
    return [rule for rule in _all_rules_in(name, text) if not rule.is_a_catch_all]


def _all_rules_in(name: str, text: str) -> list[Rule]:
    import tomllib

    with contextlib.suppress(*UNREADABLE):
        if name.endswith("netlify.toml"):
            return netlify.rules_in_toml(tomllib.loads(text)).read
        if name.endswith("vercel.json"):
            by_kind = vercel.rules_in_json(json.loads(text))
            return [rule for each in by_kind.values() for rule in each.read]
        return netlify.rules_in_lines(text).read
    return []


def _origin_in_cname(tree: FileTree) -> str:
    file = tree.file_to_read("CNAME")
    name = re.search(r"^\s*(?:https?://)?([\w.-]+\.\w+)", read_text(file)) if file else None
    url = name and urls.normalise(f"https://{name[1]}/")
    return urls.origin_of(url) if url else ""
