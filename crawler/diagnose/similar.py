"""What a broken link probably meant, judged by names alone.

A wrong suggestion is worse than none. So the rules are narrow, they are tried from the surest
down, and one that finds two candidates ends the search.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple
from urllib.parse import unquote

from crawler import urls

_PAGE_EXTENSIONS = {"html", "htm", "xhtml", "md"}
_LONGEST_NAME = 100  # in which a slip is looked for
_BETWEEN_DIGITS = re.compile(r"[-_.: ](?<=\d.)[-_.: ]*(?=\d)")  # a sign first is quick to find
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_is_address = re.compile(r"[\w.+-]+@(?:[a-z0-9-]+\.)+[a-z]{2,}(?:\?.*)?", re.IGNORECASE).fullmatch
_is_host_and_path = re.compile(
    r"(?:www\.(?:[a-z0-9-]+\.)+[a-z]{2,}|(?:[a-z0-9-]+\.)+(?:com|org|net|edu|gov|io|dev))(?:[/?#].*)?",
    re.IGNORECASE,
).fullmatch
_ends_like_a_file = re.compile(r"\.(?:html?|php|pdf|png|jpe?g|gif|svg|webp|css|js|md|txt)$").search
# Numbered by a generator, so the same name on another page is another thing.
_is_generated = re.compile(r"(?:\W*[a-z]{0,9}[\W_]*\d[\d\W_]*)", re.IGNORECASE).fullmatch


class Candidates(NamedTuple):
    urls: list[str]
    are_namesakes: bool  # they have only the file name in common with what is missing


def with_missing_scheme(href: str) -> str | None:
    href = href.strip()
    if _ends_like_a_file(re.split("[/?#]", href)[0]):  # logo@2x.png
        return None
    if _is_address(href):
        return f"mailto:{href}"
    return urls.normalise(f"https://{href}") if _is_host_and_path(href) else None


class AnchorIndex:
    """The anchors of one page."""

    def __init__(self, anchors: Iterable[str]) -> None:
        self._anchors: list[str] = []
        self._by_spelling: defaultdict[str, list[str]] = defaultdict(list)
        for anchor in anchors:
            if anchor[:1] >= " " and (spelling := _spelling(anchor)):
                self._anchors.append(anchor)
                self._by_spelling[spelling].append(anchor)
        self._spellings = sorted(self._by_spelling)

    def may_have_left(self, name: str) -> bool:
        """Whether an anchor of this name on another page can be taken for the same section."""
        return len(name) >= 4 and not _is_generated(name) and not self._has_one_like(name)

    def similar(self, names: Collection[str]) -> dict[str, list[str]]:
        """For each name, those that differ in case and punctuation, or else by one slip."""
        slips = _slips(names, self._anchors)
        return {name: self._by_spelling.get(_spelling(name)) or slips[name] for name in names}

    def _has_one_like(self, name: str) -> bool:
        """Whether one begins as `name` does, so that the section may only have been renamed."""
        spelling = _spelling(name)
        at = bisect(self._spellings, spelling)
        following = self._spellings[at : at + 1]
        shorter = (spelling[:length] for length in range(4, len(spelling)))
        return any(s.startswith(spelling) for s in following) or any(
            s in self._by_spelling for s in shorter
        )


def similar_urls(missing: Collection[str], working: Iterable[str]) -> Mapping[str, Candidates]:
    """The surest candidates for each missing URL. They have its query, or else none."""
    spelt: defaultdict[Hashable, list[str]] = defaultdict(list)
    namesakes: defaultdict[Hashable, list[str]] = defaultdict(list)
    siblings: defaultdict[Hashable, defaultdict[str, list[str]]] = defaultdict(
        lambda: defaultdict(list)
    )
    # Indexing is slow, so first rule out what shares neither a folder nor a name.
    folders, names = map(set, zip(*map(_outline, missing), strict=True))
    for url in working:
        folder, name = _outline(url)
        if folder in folders or name in names:
            site = urls.site_of(url)
            spelt[site, _spelling(_bare_path(url))].append(url)
            namesakes[site, _stem(url)].append(url)
            siblings[site, folder][_stem(url)].append(url)
    by_folder = defaultdict(list)
    for url in missing:
        by_folder[urls.site_of(url), _outline(url)[0]].append(url)
    found = {}
    for (site, folder), group in by_folder.items():
        stems = siblings[site, folder]
        slips = _slips(set(map(_stem, group)), stems)
        for url in group:
            close = _fitting(url, spelt[site, _spelling(_bare_path(url))]) or _fitting(
                url, [sibling for stem in slips[_stem(url)] for sibling in stems[stem]]
            )
            named = _fitting(url, namesakes[site, _stem(url)]) if len(_stem(url)) >= 3 else []
            if len(named) == 1 and _edition(named[0]) != _edition(url):
                named = []
            found[url] = Candidates(close or named, are_namesakes=not close)
    return found


def _fitting(missing: str, candidates: list[str]) -> list[str]:
    """Those with its query or else with none, and among them those with its extension."""
    if len(candidates) > _LONGEST_NAME:  # far from one
        return candidates
    others = [url for url in candidates if urls.path_of(url) != urls.path_of(missing)]
    for query in (urls.query_of(missing), ""):
        if fitting := [url for url in others if urls.query_of(url) == query]:
            return [url for url in fitting if _extension(url) == _extension(missing)] or fitting
    return []


def _extension(url: str) -> str:
    return urls.name_of(url).rpartition(".")[2] if "." in urls.name_of(url) else ""


def _spelling(text: str) -> str:
    """Without letter case and punctuation, but 1.23 stays apart from 12.3."""
    return _without_punctuation(_BETWEEN_DIGITS.sub("·", text.casefold()))


def _without_punctuation(text: str) -> str:
    for sign in "-_.: ":  # `translate` takes several times as long
        text = text.replace(sign, "")
    return text


@lru_cache(maxsize=1024)
def _bare_path(url: str) -> str:
    path = unquote(urls.path_of(url))
    rest, dot, extension = path.rpartition(".")
    if dot and extension.lower() in _PAGE_EXTENSIONS:
        return rest.removesuffix("/index")
    return path.removesuffix("/")


def _stem(url: str) -> str:
    return _bare_path(url).rpartition("/")[2]


def _digits(text: str) -> tuple[str, ...]:
    return tuple(_NUMBER.findall(text))


def _outline(url: str) -> tuple[str, str]:
    folder, _, name = _bare_path(url).rpartition("/")
    return folder, _without_punctuation(name.casefold())


def _edition(url: str) -> object:
    """The same name in another version or language is another page."""
    path = _bare_path(url)
    return _digits(path), re.findall(r"/([a-z]{2}(?:-\w\w)?)(?=/)", path)[:1]


def _slips(typed: Collection[str], names: Iterable[str]) -> dict[str, list[str]]:
    """For each typed name, those that it is one slip away from, in time linear in both.

    Two names that are one edit apart become equal when at most one letter is dropped from each.
    """
    index = defaultdict(list)
    for name in typed:
        digits = _digits(name)
        for shorter in _one_dropped(name):
            index[digits, shorter].append(name)
    lengths = {len(name) + more for name in typed for more in (-1, 0, 1)}
    numbers = set(map(_digits, typed))
    found: dict[str, list[str]] = {name: [] for name in typed}
    for meant in names:
        if len(meant) in lengths and (digits := _digits(meant)) in numbers:
            near = {
                name for short in _one_dropped(meant) for name in index.get((digits, short), ())
            }
            for name in near:
                if _is_slip(name, meant):
                    found[name].append(meant)
    return found


def _one_dropped(name: str) -> Iterator[str]:
    if len(name) <= _LONGEST_NAME:
        yield from (name[:at] + name[at + 1 :] for at in range(len(name) + 1))


def _is_slip(typed: str, meant: str) -> bool:
    """Whether they differ by one typing error, and not by what tells `getName` from `setName`."""
    at = next((n for n, (a, b) in enumerate(zip_longest(typed, meant)) if a != b), None)
    if at is None:
        return False
    if len(typed) == len(meant) and typed[at + 1 :] != meant[at + 1 :]:
        is_swap = (
            typed[at : at + 2] == meant[at : at + 2][::-1] and typed[at + 2 :] == meant[at + 2 :]
        )
        return is_swap and len(meant) >= 4
    longer = max(meant, typed, key=len)
    word = next((word for word in _WORD.finditer(longer) if word.start() < at < word.end()), None)
    if word is None:
        return False
    # A letter added to a whole word tends to make another word: `javax` is not `java`.
    if len(typed) > len(meant) and at == word.end() - 1 and typed[at] not in ("s", typed[at - 1]):
        return False
    return len(word[0]) >= (6 if len(typed) == len(meant) else 5)
