"""A host's redirects that lead to nothing. Old links on other sites still end there."""

import re
from collections.abc import Container, Iterator, Mapping
from pathlib import Path

from crawler import urls
from crawler.core.scope import Scope, Use
from crawler.core.site import Seeds
from crawler.core.verdicts import WORKS, Case, LinkVerdict, as_a_warning
from crawler.files.folder import Folder
from crawler.files.generators.inference import is_wholesale
from crawler.model import Verdict
from crawler.parse.document import Links, Occurrence, Role
from crawler.system.files import read_text

_PATH = re.compile(r"""(?<![^\s"'])/[^\s"']*""")  # as a word of its own, or in quotes


def dead_rules(folder: Folder, scope: Scope) -> Iterator[tuple[Path, Seeds]]:
    """Each file that has some, with their targets as its links.

    If most targets have no file, a program or another build makes those pages.
    """
    for file, rules, _ in folder.host.files:
        targets = {rule.target for rule in rules if rule.has_one_target and rule.status < 400}
        own = {each: url for each in sorted(targets) if (url := _url_of(each, folder))}
        missing = {each: url for each, url in own.items() if _is_missing(url, folder, scope)}
        if file and missing and not is_wholesale(len(missing), len(own) - len(missing)):
            links = Links({Role.LISTED: [*missing.values()]})
            yield file, Seeds(folder.url_at((file.name,)), links, [*_places_in(file, missing)])


def only_in_a_rule(files: Container[str], case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
    """A verdict rule. `files` are the URLs of the seeds above."""
    if case.page.url not in files:
        return None
    is_dead = verdict.level is Verdict.BROKEN
    return as_a_warning(verdict, "a rule of the site's host leads there") if is_dead else WORKS


def _url_of(target: str, folder: Folder) -> str | None:
    url = urls.normalise(re.split("[?#]", target)[0], folder.base) if target[:1] == "/" else None
    return url if url and url.startswith(folder.base) else None


def _is_missing(url: str, folder: Folder, scope: Scope) -> bool:
    is_answered = folder.find(url) or folder.may_be_computed(url) or scope.refusal(url, Use.CLICK)
    return not (is_answered or folder.has_a_rule_for(url.removeprefix(folder.base)))


def _places_in(file: Path, targets: Mapping[str, str]) -> Iterator[Occurrence]:
    for number, line in enumerate(read_text(file).splitlines(), 1):
        for path in filter(targets.__contains__, _PATH.findall(line)):
            yield Occurrence(targets[path], path, "a", number, role=Role.LISTED)
