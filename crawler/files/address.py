"""Inferring where a built folder will be published, from evidence that agrees with its files."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from crawler import limits, urls
from crawler.config import Config
from crawler.files.folder import Folder
from crawler.files.sitemaps import sitemaps_in
from crawler.files.static_hosts.hosting import Hosting
from crawler.files.tree import Parts
from crawler.parse.document import Document, InFile, ParseOptions, Role
from crawler.parse.pool import ParserPool, TooComplexError
from crawler.parse.sitemap import sample_sitemap

_PAGES_SAMPLED = 40
_ENTRIES_SAMPLED = 300
_SITEMAPS_READ = 6
_ELSEWHERE = "https://root.invalid/"  # what "/" means while sampling, to tell such links apart


class InferredAddress(NamedTuple):
    """Where a built folder seems to be published, and what shows that."""

    url: str = "/"  # a URL, or only a path
    evidence: str = ""
    clean_urls: bool = False
    inferred_clean_urls: bool = False

    def notes(self, root: Path) -> list[str]:
        facts = []
        if self.evidence:
            facts.append(f"published at {self.url} (from {self.evidence}; --base-url overrides)")
        if self.inferred_clean_urls:
            facts.append("served with clean URLs (from its links; --no-clean-urls overrides)")
        return [f"{root} is taken to be {' and '.join(facts)}"] if facts else []


async def infer_address(
    folder: Folder, pages: list[Parts], hosting: Hosting, config: Config, parsers: ParserPool
) -> InferredAddress:
    """`folder` is mounted at the root of its origin."""
    if config.base_url and config.clean_urls is not None:
        return InferredAddress(config.base_url, clean_urls=config.clean_urls)
    # Only a few URLs are looked up, so it does without an index of all the files.
    lenient = replace(folder, files=(), clean_urls=True, has_sources=False)
    sample, entries = await asyncio.gather(
        _read_sample(lenient, pages, parsers), _sitemap_entries(folder, parsers)
    )
    address = (
        InferredAddress(config.base_url) if config.base_url else _address(lenient, sample, entries)
    )
    if hosting.origin and not config.base_url:
        address = _on_its_host(address, hosting.origin)
    for is_clean in (config.clean_urls, hosting.has_clean_urls):
        if is_clean is not None:
            return address._replace(clean_urls=is_clean)
    is_clean = _has_clean_urls(lenient, address.url, sample, entries)
    return address._replace(clean_urls=is_clean, inferred_clean_urls=is_clean)


def _address(folder: Folder, sample: dict[str, Document], entries: list[str]) -> InferredAddress:
    rooted = {url for url in _links(sample, Role.EMBEDDED) if url.startswith(_ELSEWHERE)}
    prefixes = Counter(urls.path_of(prefix) for url in rooted for prefix in _prefixes(folder, url))
    asset_path = _majority(prefixes, prefixes.total())
    for evidence, public in (
        ("its sitemap", _by_sitemap(folder, entries)),
        ("its canonical links", _by_canonicals(folder, sample)),
        ("its links to itself", _by_absolute_links(folder, sample)),
    ):
        # A copy of the site may be built for one path and name another as the original.
        is_contradicted = public and asset_path and prefixes[asset_path] > 1
        if public and not (is_contradicted and not prefixes[urls.path_of(public)]):
            return InferredAddress(public, evidence)
    # One link with a wrong prefix must not become the site's path, so hyperlinks have a say too.
    rooted |= {url for url in _links(sample, Role.PAGE) if url.startswith(_ELSEWHERE)}
    under = {url for url in rooted if asset_path and urls.path_of(url).startswith(asset_path)}
    working = [url for url in under if _ELSEWHERE[:-1] + str(asset_path) in _prefixes(folder, url)]
    at_root = [url for url in rooted - under - {_ELSEWHERE} if _ELSEWHERE in _prefixes(folder, url)]
    if asset_path and asset_path != "/" and len(working) > max(1, len(at_root)):
        return InferredAddress(asset_path, "the links to its assets")
    return InferredAddress()


def _on_its_host(address: InferredAddress, origin: str) -> InferredAddress:
    """What the pages themselves say stands, if they name a host."""
    return (
        address
        if urls.is_web(address.url)
        else InferredAddress(origin + address.url, "its CNAME file")
    )


def _by_sitemap(folder: Folder, entries: list[str]) -> str | None:
    votes = Counter(prefix for url in entries for prefix in _prefixes(folder, url))
    return _majority(votes, len(entries))


def _by_canonicals(folder: Folder, sample: dict[str, Document]) -> str | None:
    named = {
        page: document.meta.canonical
        for page, document in sample.items()
        if urls.is_web(document.meta.canonical)
        and not document.meta.canonical.startswith((_ELSEWHERE, folder.base))
    }
    votes = Counter(
        prefix
        for page, canonical in named.items()
        for prefix in _prefixes(folder, canonical)
        if folder.find(folder.base + canonical.removeprefix(prefix)) == folder.find(page)
    )
    winner = _majority(votes, len(set(named.values())))
    return winner if winner and (votes[winner] > 1 or folder.base in named) else None


def _by_absolute_links(folder: Folder, sample: dict[str, Document]) -> str | None:
    """Some generators write every link in full. A few such links may only name another copy."""
    links = _links(sample, Role.PAGE | Role.EMBEDDED)
    relative = {url for url in links if url.startswith((_ELSEWHERE, folder.base))}
    votes = Counter(
        prefix for url in links - relative for prefix in _prefixes(folder, url) if prefix != url
    )
    winner = _majority(votes, votes.total() + len(relative))
    return winner if winner and votes[winner] > 2 else None


def _has_clean_urls(
    folder: Folder, address: str, sample: dict[str, Document], entries: list[str]
) -> bool:
    """Whether the pages that could be named with or without `.html` are mostly named without."""
    path = urls.path_of(address) if urls.is_web(address) else address
    bases: tuple[str, ...] = (folder.base, _ELSEWHERE[:-1] + path)
    if urls.is_web(address):
        bases += (address,)
    strict = replace(folder, clean_urls=False)

    def spellings(found: Iterable[str]) -> Iterator[tuple[Parts, bool]]:
        for url in found:
            base = next((base for base in bases if url.startswith(base)), None)
            local = folder.base + url.removeprefix(base or "")
            entry = folder.find(local) if base else None
            if entry and entry.parts[-1].endswith(".html") and entry.parts[-1] != "index.html":
                yield entry.parts, strict.find(local) is None

    declared = {*spellings([*entries, *(document.meta.canonical for document in sample.values())])}
    styles = Counter(is_clean for _, is_clean in declared | {*spellings(_links(sample, Role.PAGE))})
    is_a_rule = styles[True] > 1 or any(is_clean for _, is_clean in declared)
    return is_a_rule and styles[True] > styles[False]


def _prefixes(folder: Folder, url: str) -> list[str]:
    """Each folder URL under which `url` would name one of the files."""
    start, path = len(urls.origin_of(url)), urls.path_of(url)
    cuts = (at + 1 for at, character in enumerate(path) if character == "/")
    return [url[: start + cut] for cut in cuts if folder.find(folder.base + path[cut:])]


def _majority(votes: Counter[str], voters: int) -> str | None:
    winner = min(votes, key=lambda prefix: (-votes[prefix], len(prefix), prefix), default=None)
    return winner if winner and 2 * votes[winner] > voters else None


def _links(sample: dict[str, Document], role: int) -> set[str]:
    links = (link for document in sample.values() for link in document.links)
    return {url for url, roles in links if roles & role and urls.is_web(url)}


async def _read_sample(
    folder: Folder, pages: list[Parts], parsers: ParserPool
) -> dict[str, Document]:
    sample: dict[str, Document] = {}

    async def read(url: str) -> None:
        with contextlib.suppress(TooComplexError, OSError):  # the crawl will say so
            body = folder.body_of(url)
            if body and isinstance(body.content, InFile) and _is_small(body.content.path):
                sample[url] = await parsers.scan(body, ParseOptions(root=_ELSEWHERE))

    # The "not found" page is served at any depth, so it often has the only links from the root.
    telling = [parts for parts in pages if parts in (("index.html",), ("404.html",))]
    await asyncio.gather(
        *map(read, map(folder.url_of, {*telling, *_spread(pages, _PAGES_SAMPLED)}))
    )
    return sample


async def _sitemap_entries(folder: Folder, parsers: ParserPool) -> list[str]:
    entries: set[str] = set()
    for _, file in islice(sitemaps_in(folder), _SITEMAPS_READ):
        with contextlib.suppress(TooComplexError, OSError):
            entries.update(await parsers.call(sample_sitemap, file, _ENTRIES_SAMPLED))
    return sorted(entries)


def _is_small(path: str) -> bool:
    return Path(path).stat().st_size <= limits.MB


def _spread(items: list[Parts], count: int) -> list[Parts]:
    return items[:: len(items) // count + 1]
