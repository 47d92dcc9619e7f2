"""The three ways a crawl begins: from start URLs, from a folder, or from a list of links."""

from collections.abc import Iterable
from pathlib import Path

from crawler import urls
from crawler.document import Document, Role
from crawler.engine.opening import Opening, StartError
from crawler.engine.parts import Parts
from crawler.engine.sitemaps import Sitemaps
from crawler.fetch.folder import FolderFetcher
from crawler.jobs import Need
from crawler.rules.anchors import anchor_named


class Seeds:
    def __init__(self, parts: Parts) -> None:
        self.problems: list[str] = []
        self.homes: list[str] = []  # where the start URLs landed
        self.opening = Opening(parts.config, parts.scope, parts.workers)
        self.sitemaps = Sitemaps(parts.scope, parts.workers, parts.parsers, parts.ledger)
        self._parts = parts

    async def sow(self) -> None:
        parts = self._parts
        if parts.folder and parts.targets.path:
            await self._from_folder(parts.folder, parts.targets.path)
        elif parts.targets.urls:
            await self._from_urls(parts.targets.shown)
        else:
            parts.ledger.add_listing(None, _listing(parts.targets.links))

    async def _from_urls(self, typed_urls: list[str]) -> None:
        parts, scope = self._parts, self._parts.scope
        for typed in typed_urls:
            scope.add_site(typed)
        for url in (*typed_urls, *parts.config.scope):
            await parts.web.http.connections.start_at(url)
        folders: dict[str, tuple[str, str]] = {}  # by site, its first home and folder
        for typed in typed_urls:
            try:
                home, folder = await self.opening.open_site(typed)
            except StartError as error:
                self.problems.append(str(error))
                continue
            parts.credentials.landed_at(home)
            self.homes.append(home)
            folders.setdefault(urls.site_of(home), (home, folder))
        if not folders:
            return
        await self._widen()
        if parts.config.base_url:
            scope.preview = parts.config.base_url, next(iter(folders.values()))[1]
        for site, (home, folder) in folders.items():
            if apology := await self.opening.probe(home, folder):
                parts.reader.apologies[site] = apology
                parts.ledger.reads_whole_site = True
        self._begin()
        if parts.config.sitemap:
            for home, _ in folders.values():
                await self.sitemaps.read_for(home)

    async def _from_folder(self, folder: FolderFetcher, path: Path) -> None:
        home = folder.base if path.is_dir() else folder.url_of((path.name,))
        await self._widen()
        answer = await self._parts.workers.ask(home, Need.LINKS)
        if answer.document:
            self.opening.answers[home] = answer
            self.homes.append(home)
        self._begin()
        pages = list(folder.pages()) if path.is_dir() else [home] * (answer.document is not None)
        if not pages:
            self.problems.append(f"found no HTML page to read in {path}")
        self.problems += [f"could not read the folder {name}" for name in folder.unreadable]
        self._parts.ledger.add_listing(None, Document({Role.LISTED: pages}))

    async def _widen(self) -> None:
        scope = self._parts.scope
        for url in self._parts.config.scope:
            scope.add_site(url)
            try:
                await self.opening.read_robots(url)
            except StartError as error:
                self.problems.append(str(error))
                continue
            folder = urls.folder_of(path := urls.path_of(url))
            scope.add_folder(url, folder if "." in urls.name_of(url) else path.rstrip("/") + "/")

    def _begin(self) -> None:
        for home in self.homes:
            page = self.opening.answers[home].document
            if page and page.barren:
                cure = "even after its scripts ran" if self._parts.config.render else "try --render"
                shown = self._parts.scope.shown(home)
                self.problems.append(
                    f"no links were found: {shown} is an empty script shell; {cure}"
                )
        self._parts.ledger.begin(self.opening.answers)


def link_key(link: str) -> tuple[str, str | None]:
    """The URL under which a listed link is checked, and the one for its anchor if it needs one."""
    url = urls.normalise(link)
    if url is None:
        return link, None
    page, _, fragment = url.partition("#")
    name = anchor_named(fragment) if urls.is_web(url) else ""
    return page, f"{page}#{name}" if name else None


def _listing(links: Iterable[str]) -> Document:
    groups: dict[int, list[str]] = {Role.PAGE: [], Role.FRAGMENT: [], Role.MALFORMED: []}
    for link in links:
        page, anchor = link_key(link)
        groups[Role.PAGE if urls.normalise(link) else Role.MALFORMED].append(page)
        if anchor:
            groups[Role.FRAGMENT].append(anchor)
    return Document(groups)
