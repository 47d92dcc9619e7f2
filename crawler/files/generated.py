"""What a folder's generators add to an audit: its pages' rules, its navigation and its notes."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from crawler import urls
from crawler.core.site import Seeds
from crawler.files.folder import Folder
from crawler.files.generators.discovery import Discovery
from crawler.files.generators.generator import Generator
from crawler.files.generators.navigation import SLOTS, DeadEntry
from crawler.files.generators.own_site import OwnSite
from crawler.files.generators.pages import GeneratedPage, NavigationFile, Unanswered
from crawler.files.site import FileSite
from crawler.files.sources.roles import SourceRole
from crawler.parse.decode import Lines
from crawler.parse.document import Links, Occurrence, Role

_NAMED = 5  # settings files of one generator, in the note


class Generated:
    """`pages` are the paths of those that are read."""

    def __init__(self, discovery: Discovery, folder: Folder, pages: Collection[str]) -> None:
        self._discovery, self._folder, self._pages = discovery, folder, set(pages)
        self._unanswered = unanswered = defaultdict[Generator, dict[tuple[str, int], Unanswered]](
            dict
        )
        self.by_url = {
            self._url_of(file): GeneratedPage(generator, file, folder.base, unanswered[generator])
            for file, generator in discovery.by_page.items()
        }
        used = (discovery.by_page.get(page) for page in sorted(pages))
        self._used = list(dict.fromkeys(filter(None, used)))

    def added_to(self, site: FileSite) -> FileSite:
        problems = [text for each, text in self._discovery.problems if each in self._used]
        respellings = (*site.scope.respellings, *self._own_sites(site.scope.config.base_url))
        return replace(
            site,
            scope=replace(site.scope, respellings=respellings),
            seeds=[*site.seeds, *self._navigation()],
            problems=[*site.problems, *dict.fromkeys(problems)],
            notes=[*site.notes, *self._notes()],
        )

    def _notes(self) -> Iterator[str]:
        by_name = defaultdict(list)
        for each in sorted(self._used, key=lambda generator: -len(generator.pages)):
            if each.settings or each.any_page:  # or it stands only for templates
                by_name[each.name].append(each.settings or "by its pages and links")
        named = (f"{name} ({_a_few_of(files)})" for name, files in by_name.items())
        if by_name:
            yield f"sources are read for {', '.join(named)}"

    def _own_sites(self, base_url: str | None) -> Iterator[OwnSite]:
        """Only the largest site can be the one that `--base-url` means."""
        generators = list(dict.fromkeys(self._discovery.by_page.values()))
        largest = max(self._used, key=lambda generator: len(generator.pages), default=None)
        for generator in generators:
            given = base_url if generator is largest and urls.is_web(base_url or "") else None
            address = urls.normalise(given or generator.address)
            if address and urls.is_web(address):
                site = OwnSite(address.removesuffix("/") + "/", generator, self._folder)
                links = self._full_links(generator, urls.site_of(address))
                site = replace(site, has_editions=site.shows_editions(links))
                if site.fits(links):
                    yield site

    def _full_links(self, generator: Generator, host: str) -> set[str]:
        """A rough reading, which is enough to test the rules by."""
        pattern = re.compile(rf"https?://(?:www\.)?{re.escape(host)}/[\w./%-]*[\w/]")
        texts = map(generator.project.text, self._pages)
        return {link for text in texts if host in text for link in pattern.findall(text)}

    def _navigation(self) -> Iterator[Seeds]:
        """Whoever names only some of a site's pages has not asked about its navigation."""
        by_file = defaultdict[tuple[Generator, str], list[DeadEntry]](list)
        for generator, entry in self._discovery.dead_entries:
            by_file[generator, entry.file].append(entry)
        for (generator, file), entries in by_file.items():
            if 2 * len(self._pages.intersection(generator.pages)) > len(generator.pages):
                yield self._seeds(generator, file, entries)

    def _seeds(self, generator: Generator, file: str, entries: list[DeadEntry]) -> Seeds:
        page = NavigationFile(generator, file, self._folder.base, self._unanswered[generator])
        generator.pages[file] = ""
        self.by_url[self._url_of(file)] = page
        text, by_role, occurrences = generator.project.text(file), defaultdict(list), []
        for _, written, resolution in entries:
            path = written.partition("#")[0]
            url, role = page.resolved(path, path, Role.HYPERLINK | SourceRole.BY_NAME, resolution)
            by_role[role].append(url)
            place = _place_of(written, text)
            span = Lines(text).span(*place.span(1)) if place else None
            occurrences.append(Occurrence(url, written, "a", span and span.line, "", role, span))
        return Seeds(self._url_of(file), Links(by_role), occurrences)

    def _url_of(self, file: str) -> str:
        return self._folder.url_of(tuple(file.split("/")))


def _place_of(entry: str, text: str) -> re.Match[str] | None:
    """Outside comments. One after a key such as `url` comes first, as a title may be alike."""
    line, itself = r"(?m)^(?!\s*(?:#|//)).*?", rf"(?<![\w./-])({re.escape(entry)})(?![\w./-])"
    key = rf"""\b(?i:{"|".join(filter(None, SLOTS))})["']?\s*[:=]\s*["']?"""
    return re.search(line + key + itself, text) or re.search(line + itself, text)


def _a_few_of(files: list[str]) -> str:
    more = f" and {len(files) - _NAMED:,} more" if len(files) > _NAMED else ""
    return ", ".join(files[:_NAMED]) + more
