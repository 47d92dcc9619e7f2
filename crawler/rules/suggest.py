"""What a broken link probably meant.

A wrong suggestion is worse than none. So the rules are narrow, they are tried from the surest
down, and one that finds two candidates ends the search.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from itertools import zip_longest
from urllib.parse import unquote

from crawler import urls

_PAGE_EXTENSIONS = {"html", "htm", "xhtml", "md"}
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[-_.: ]+(?=\d)")
_NO_PUNCTUATION = str.maketrans("", "", "-_.: ")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_is_address = re.compile(r"[\w.+-]+@(?:[a-z0-9-]+\.)+[a-z]{2,}(?:\?.*)?", re.IGNORECASE).fullmatch
_is_host_and_path = re.compile(
    r"(?:www\.(?:[a-z0-9-]+\.)+[a-z]{2,}|(?:[a-z0-9-]+\.)+(?:com|org|net|edu|gov|io|dev))(?:[/?#].*)?",
    re.IGNORECASE,
).fullmatch
_ends_like_a_file = re.compile(r"\.(?:html?|php|pdf|png|jpe?g|gif|svg|webp|css|js|md|txt)$").search
# Numbered by a generator, so the same name on another page is another thing.
_is_generated = re.compile(r"(?:\W*[a-z]{0,9}[\W_]*\d[\d\W_]*)", re.IGNORECASE).fullmatch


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
        self._by_spelling: defaultdict[str, list[str]] = defaultdict(list)
        self._by_digits: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
        for anchor in filter(_spelling, anchors):
            self._by_spelling[_spelling(anchor)].append(anchor)
            self._by_digits[_digits(anchor)].append(anchor)
        self._spellings = sorted(self._by_spelling)

    def may_have_left(self, name: str) -> bool:
        """Whether an anchor of this name on another page can be taken for the same section."""
        return len(name) >= 4 and not _is_generated(name) and not self._has_kin(name)

    def _has_kin(self, name: str) -> bool:
        """Whether one begins as `name` does, so that the section may only have been renamed."""
        spelling = _spelling(name)
        at = bisect(self._spellings, spelling)
        following = self._spellings[at : at + 1]
        shorter = (spelling[:length] for length in range(4, len(spelling)))
        return any(s.startswith(spelling) for s in following) or any(
            s in self._by_spelling for s in shorter
        )

    def similar(self, name: str) -> list[str]:
        """Those that differ from `name` in case and punctuation, or else by one slip."""
        return self._by_spelling.get(_spelling(name)) or _slips(
            name, self._by_digits[_digits(name)]
        )


def similar_urls(
    missing: Collection[str], working: Iterable[str]
) -> Mapping[str, tuple[list[str], bool]]:
    """For each missing URL: the surest candidates, and whether they are mere namesakes."""
    keys = {url: _keys(url) for url in missing}
    indexes: list[dict[Hashable, list[str]]] = [
        {key[rule]: [] for key in keys.values()} for rule in range(3)
    ]
    # Working out keys is slow, so first rule out what shares neither a folder nor a name.
    folders, names = map(set, zip(*map(_outline, missing), strict=True))
    for url in working:
        folder, name = _outline(url)
        if folder in folders or name in names:
            for key, index in zip(_keys(url), indexes, strict=True):
                if key in index:
                    index[key].append(url)
    spelt, siblings, namesakes = indexes
    stems: dict[Hashable, dict[str, list[str]]] = {}
    found = {}
    for url, (spelling, family, stem_key) in keys.items():
        if family not in stems:
            stems[family] = defaultdict(list)
            for sibling in siblings[family]:
                stems[family][_stem(sibling)].append(sibling)
        close = spelt[spelling] or [
            sibling for stem in _slips(_stem(url), stems[family]) for sibling in stems[family][stem]
        ]
        named = namesakes[stem_key] if len(_stem(url)) >= 3 else []
        if len(named) == 1 and _edition(named[0]) != _edition(url):
            named = []
        found[url] = (close, False) if close else (named, True)
    return found


def _spelling(text: str) -> str:
    """Without letter case and punctuation, but 1.23 stays apart from 12.3."""
    return _BETWEEN_DIGITS.sub("·", text.casefold()).translate(_NO_PUNCTUATION)


def _bare_path(url: str) -> str:
    path = unquote(urls.path_of(url))
    rest, dot, extension = path.rpartition(".")
    if dot and extension.lower() in _PAGE_EXTENSIONS:
        return rest.removesuffix("/index")
    return path.removesuffix("/")


def _stem(url: str) -> str:
    return _bare_path(url).rpartition("/")[2]


def _digits(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\d+", text))


def _outline(url: str) -> tuple[str, str]:
    folder, _, name = _bare_path(url).rpartition("/")
    return folder, name.casefold().translate(_NO_PUNCTUATION)


def _keys(url: str) -> tuple[Hashable, Hashable, Hashable]:
    """What a URL shares with its other spellings, with its siblings, and with its namesakes."""
    path = _bare_path(url)
    folder, _, stem = path.rpartition("/")
    same = urls.site_of(url), urls.query_of(url)
    return (same, _spelling(path)), (same, folder, _digits(stem)), (same, stem)


def _edition(url: str) -> object:
    """The same name in another version or language is another page."""
    path = _bare_path(url)
    return _digits(path), re.findall(r"/([a-z]{2}(?:-\w\w)?)(?=/)", path)[:1]


def _slips(typed: str, names: Collection[str]) -> list[str]:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    near = process.extract(typed, list(names), scorer=OSA.distance, score_cutoff=1, limit=None)
    return [name for name, _, _ in near if _is_slip(typed, name)]


def _is_slip(typed: str, meant: str) -> bool:
    """Whether one edit is a typing error, and not what tells `getName` from `setName`."""
    if sorted(typed) == sorted(meant):
        return len(meant) >= 4
    at = next(n for n, (a, b) in enumerate(zip_longest(typed, meant)) if a != b)
    longer = max(meant, typed, key=len)
    word = next((word for word in _WORD.finditer(longer) if word.start() < at < word.end()), None)
    if word is None:
        return False
    # A letter added to a whole word tends to make another word: `javax` is not `java`.
    if len(typed) > len(meant) and at == word.end() - 1 and typed[at] not in ("s", typed[at - 1]):
        return False
    return len(word[0]) >= (6 if len(typed) == len(meant) else 5)
