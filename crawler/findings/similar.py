"""What a broken link may have meant, judged by names alone.

The rules are tried from the surest down, and one that finds two candidates ends the search.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from crawler import urls
from crawler.findings.spelling import TypoIndex, spelling

_PAGE_EXTENSIONS = {"html", "htm", "xhtml", "md", "mdx", "markdown"}
_MANY = 100  # candidates, which are too far from one to be worth sifting
_is_address = re.compile(r"[\w.+-]+@(?:[a-z0-9-]+\.)+[a-z]{2,}(?:\?.*)?", re.IGNORECASE).fullmatch
_is_host_and_path = re.compile(
    r"(?:www\.(?:[a-z0-9-]+\.)+[a-z]{2,}|(?:[a-z0-9-]+\.)+(?:com|org|net|edu|gov|io|dev))(?:[/?#].*)?",
    re.IGNORECASE,
).fullmatch
_ends_like_a_file = re.compile(r"\.(?:html?|php|pdf|png|jpe?g|gif|svg|webp|css|js|md|txt)$").search
# Numbered by a generator, so the same name on another page is another thing.
_is_generated = re.compile(r"(?:\W*[a-z]{0,9}[\W_]*\d[\d\W_]*)", re.IGNORECASE).fullmatch


class Likeness(Enum):
    """In what way two names are alike."""

    SPELLING = auto()  # only letter case, punctuation or the page extension differ
    TYPO = auto()
    NAMESAKE = auto()  # the same file name, in another folder


class Match(NamedTuple):
    """A name that is like the one that was asked about."""

    name: str
    likeness: Likeness


def with_missing_scheme(href: str) -> str | None:
    href = href.strip()
    if _ends_like_a_file(re.split("[/?#]", href)[0]):  # logo@2x.png
        return None
    if _is_address(href):
        return f"mailto:{href}"
    return urls.normalise(f"https://{href}") if _is_host_and_path(href) else None


class AnchorIndex:
    """The anchors of one page."""

    def __init__(self, anchors: Collection[str]) -> None:
        self._typos = TypoIndex(anchors)
        self._by_spelling: defaultdict[str, list[str]] = defaultdict(list)
        for anchor in anchors:
            if spelt := spelling(anchor):
                self._by_spelling[spelt].append(anchor)
        self._spellings = sorted(self._by_spelling)

    def similar(self, name: str) -> list[Match]:
        if alike := self._by_spelling.get(spelling(name)):
            return [Match(anchor, Likeness.SPELLING) for anchor in alike]
        return [Match(anchor, Likeness.TYPO) for anchor in self._typos.near(name)]

    def may_have_left(self, name: str) -> bool:
        """Whether an anchor of this name on another page can be taken for the same section."""
        return len(name) >= 4 and not _is_generated(name) and not self._has_one_like(name)

    def _has_one_like(self, name: str) -> bool:
        """Whether one begins as `name` does, so that the section may only have been renamed."""
        spelt = spelling(name)
        at = bisect(self._spellings, spelt)
        following = self._spellings[at : at + 1]
        shorter = (spelt[:length] for length in range(4, len(spelt)))
        return any(s.startswith(spelt) for s in following) or any(
            s in self._by_spelling for s in shorter
        )


def similar_urls(missing: Collection[str], working: Iterable[str]) -> Mapping[str, Match]:
    """For each missing URL, the working URL that is like it, if there is just one."""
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
            spelt[site, _spelt_path(url)].append(url)
            namesakes[site, stem_of(url)].append(url)
            siblings[site, folder][stem_of(url)].append(url)
    typos, found = cache(lambda place: TypoIndex(siblings[place])), dict[str, Match]()
    for url in missing:
        site, stem = urls.site_of(url), stem_of(url)
        place = site, _outline(url)[0]
        candidates = {
            Likeness.SPELLING: spelt[site, _spelt_path(url)],
            Likeness.TYPO: [u for near in typos(place).near(stem) for u in siblings[place][near]],
            Likeness.NAMESAKE: namesakes[site, stem] if len(stem) >= 3 else [],
        }
        for likeness, group in candidates.items():
            if fitting := _fitting(url, group):
                found |= {url: Match(fitting[0], likeness)} if len(fitting) == 1 else {}
                break
    return found


def stem_of(url: str) -> str:
    """Its name, without a page extension."""
    return _bare_path(url).rpartition("/")[2]


def _fitting(missing: str, candidates: list[str]) -> list[str]:
    """Narrow the candidates to those with the link's query, and then with its ending."""
    if len(candidates) > _MANY:
        return candidates
    others = [url for url in candidates if urls.path_of(url) != urls.path_of(missing)]
    if urls.query_of(missing):  # it is likelier to be at fault than a last slash is
        others = [url for url in others if url.rstrip("/") != missing.partition("?")[0].rstrip("/")]
    others = [url for url in others if _kind_of_file(url) == _kind_of_file(missing)]
    for query in (urls.query_of(missing), ""):
        if fitting := [url for url in others if urls.query_of(url) == query]:
            return [url for url in fitting if _ending(url) == _ending(missing)] or fitting
    return []


def _ending(url: str) -> str:
    return "/" if urls.path_of(url).endswith("/") else _extension(url)


def _extension(url: str) -> str:
    return urls.name_of(url).rpartition(".")[2] if "." in urls.name_of(url) else ""


def _kind_of_file(url: str) -> str:
    """Empty for a page, so that `config.js` is never taken for `config-js.md`."""
    extension = _extension(url).lower()
    is_page = extension in _PAGE_EXTENSIONS or not re.fullmatch(r"[a-z][a-z0-9]{0,4}", extension)
    return "" if is_page else extension


@lru_cache(maxsize=1024)
def _bare_path(url: str) -> str:
    path = unquote(urls.path_of(url))
    rest, dot, extension = path.rpartition(".")
    if dot and extension.lower() in _PAGE_EXTENSIONS:
        return rest.removesuffix("/index")
    return path.removesuffix("/")


def _spelt_path(url: str) -> tuple[str, ...]:
    return tuple(spelling(name) or name for name in _bare_path(url).split("/"))


def _outline(url: str) -> tuple[str, str]:
    folder, _, name = _bare_path(url).rpartition("/")
    return folder, spelling(name)
