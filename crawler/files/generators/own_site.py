"""Full links to the project's own site, which its sources can answer before it is published."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from crawler import urls
from crawler.core.scope import path_under
from crawler.files.folder import Folder
from crawler.files.generators.generator import Generator, key_of
from crawler.files.generators.inference import is_wholesale
from crawler.files.generators.resolution import Found, Missing
from crawler.files.generators.sampling import may_be_a_route
from crawler.files.project import join
from crawler.files.sources.roles import SourceRole
from crawler.parse.document import Role

_AS_HTML = Role.HYPERLINK | SourceRole.RAW | SourceRole.FROM_BASE
_EDITIONS = 2  # folders for a version and a language, which a host may put before every route


@dataclass(frozen=True)
class OwnSite:
    """Turns an address under the site's own into that of the file which answers it."""

    address: str
    generator: Generator
    folder: Folder  # the project, which may itself stand at that address
    has_editions: bool = False  # its host puts a version or a language before the routes

    def respelt(self, url: str) -> str | None:
        """None if the sources cannot tell, and then it is a link to another site like any other."""
        rest = path_under(self.address, url)
        route = unquote(rest.partition("?")[0].partition("#")[0]) if rest else ""
        page = self.generator.any_page
        if not route.strip("/") or page is None or self.folder.find(urls.without_fragment(url)):
            return None
        match self.generator.resolve(page, f"/{route}", _AS_HTML):
            case Found(path=file) if file in self.generator.pages or not may_be_a_route(route):
                return self._url_of(file)
            case Missing(path=file) if self._is_ours(route):
                is_elsewhere = not self.generator.project.has(file) and self._url_of(file) != url
                return self._url_of(file) if is_elsewhere else None
        return None

    def fits(self, addresses: Iterable[str]) -> bool:
        """Whether the project's full links bear our rules out. If most fail, they are wrong."""
        files = {self.respelt(address) for address in addresses} - {None}
        names = (unquote(str(url).removeprefix(self.folder.base)) for url in files)
        failed = sum(not self.generator.project.has(name) for name in names)
        return not is_wholesale(failed, len(files) - failed)

    def shows_editions(self, addresses: Iterable[str]) -> bool:
        routes = list(filter(None, (path_under(self.address, address) for address in addresses)))
        return 2 * sum(map(self._is_under_an_edition, routes)) >= max(1, len(routes))

    def _is_under_an_edition(self, route: str) -> bool:
        names = join(route).split("/")
        rests = ("/".join(names[depth:]) for depth in range(1, min(_EDITIONS + 1, len(names))))
        return not self.generator.file_at(join(route)) and any(map(self.generator.file_at, rests))

    def _is_ours(self, route: str) -> bool:
        """The host may also serve other programs, old versions and short names such as `/chat`."""
        generator, names = self.generator, join(route).split("/")
        if not may_be_a_route(route) or self._is_under_an_edition(route):
            return False
        if key_of(route).lower() in map(str.lower, generator.routes):
            return False  # several hosts ignore letter case
        if len(names) > 1:
            return any(known.startswith(f"{names[0]}/") for known in generator.routes)
        if self.has_editions:
            return False
        endings = {
            _ending_of(known) for known in generator.published.values() if may_be_a_route(known)
        }
        return _ending_of(route) in endings - {""}

    def _url_of(self, file: str) -> str:
        return self.folder.url_at(tuple(file.split("/")))


def _ending_of(route: str) -> str:
    return next(filter(route.endswith, ("/", ".html")), "")
