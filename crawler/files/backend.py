"""A folder, as the crawl sees it: a transport that reads its own documents."""

from collections.abc import Awaitable, Mapping, Set
from dataclasses import dataclass, field

from crawler.core.jobs import Job, Response
from crawler.files.apps import Apps
from crawler.files.evidence import Evidence
from crawler.files.folder import Folder
from crawler.files.generators.pages import GeneratedPage
from crawler.files.project import join
from crawler.files.sources import pages
from crawler.files.sources.dialects import BuiltPage
from crawler.parse import readers
from crawler.parse.document import Body, Document, Occurrence, ParseOptions
from crawler.parse.pool import ParserPool
from crawler.rules.media import Media


@dataclass(frozen=True)
class FolderBackend:
    """Answers the URLs of a mount from files, and reads each file as its publisher would."""

    folder: Folder
    parsers: ParserPool
    reads_pdf: bool
    has_templates: bool = False  # its hrefs may be filled in later
    is_repository: bool = False  # it is the whole of one
    site_roots: tuple[str, ...] = ()  # of sites kept inside it, for whose pages "/" means their own
    built: Mapping[str, GeneratedPage] = field(default_factory=dict)  # by URL
    evidence: Evidence | None = None  # for a folder of sources
    apps: Apps | None = None
    top: str = ""  # its path in the project, if it is a folder there that a host publishes
    may_be_stale: bool = False  # a generator above that folder may write it anew
    # By their folders, the READMEs that GitHub shows where a web host would show an index.html.
    readmes: tuple[tuple[str, str], ...] = ()

    @property
    def is_in_a_project(self) -> bool:
        """Whether it is a project's sources or a part of them, and not what a build has made."""
        return self.folder.has_sources or bool(self.top)

    def path_in(self, url: str) -> str:
        """The path in the project that a URL names, whether or not there is such a file."""
        return "/".join(filter(None, (self.top, self.folder.path_in(url))))

    def file_of(self, url: str) -> str | None:
        """The path in the project of the file that answers a URL."""
        parts = self.folder.file_of(url)
        return join(self.top, *parts) if parts else None

    async def send(self, job: Job) -> Response:
        return self.folder.fetch(job, pdf=self.reads_pdf)

    def options_for(self, url: str, media: Media, usual: ParseOptions) -> ParseOptions:
        options, base = usual._replace(has_templates=self.has_templates), self.folder.base
        if media.is_page and url in self.built:
            return options._replace(root=base)
        if media.is_source:
            return options._replace(
                root=base, above_root_is_unknown=not self.is_repository, readmes=self.readmes
            )
        return options._replace(root=next(filter(url.startswith, self.site_roots), ""))

    def scan(self, body: Body, options: ParseOptions) -> Awaitable[Document]:
        if page := self._built_page(body):
            return self._scan_built(body, options, page)
        if body.media.is_source:
            return self.parsers.call(pages.scan, body, options)
        return self.parsers.scan(body, options)

    async def locate(
        self, body: Body, options: ParseOptions, wanted: Set[str] | None
    ) -> list[Occurrence]:
        if page := self._built_page(body):
            found = await self.parsers.call(pages.locate_unresolved, body, options, page.dialect)
            return pages.built_occurrences(found, body.url, options, wanted, page)
        if body.media.is_source:
            return await self.parsers.call(pages.locate, body, options, wanted)
        return await self.parsers.locate(body, options, wanted)

    def links_in(self, body: Body, options: ParseOptions) -> list[Occurrence]:
        if page := self._built_page(body):
            found = pages.locate_unresolved(body, options, page.dialect)
            return pages.built_occurrences(found, body.url, options, None, page)
        locate = pages.locate if body.media.is_source else readers.locate
        return locate(body, options, None)

    def _built_page(self, body: Body) -> BuiltPage | None:
        return self.built.get(body.url) if body.media.is_page else None

    async def _scan_built(self, body: Body, options: ParseOptions, page: BuiltPage) -> Document:
        document, hrefs = await self.parsers.call(
            pages.scan_unresolved, body, options, page.dialect
        )
        if not hrefs:
            return document
        return pages.with_links(document, body.url, options, (page.link(*each) for each in hrefs))
