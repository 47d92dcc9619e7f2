"""Which generator builds each page. The rest are GitHub's."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import NamedTuple
from urllib.parse import quote, unquote

from crawler import urls
from crawler.files.generators import unknown
from crawler.files.generators.generator import Generator
from crawler.files.generators.project import Project, folder_of, join
from crawler.files.generators.resolution import Doubt, Found, Missing, Undecidable
from crawler.files.generators.settings import UnreadableSettings
from crawler.files.generators.versions import major_version
from crawler.files.sources.dialects import Dialect
from crawler.files.sources.roles import SourceRole
from crawler.files.sources.source import UNRESOLVED
from crawler.files.static_hosts.hosting import rules_in
from crawler.parse.document import Role
from crawler.parse.links import has_template, is_absolute
from crawler.parse.pool import ParserPool, TooComplexError

_SCRIPT = r"\.[cm]?[jt]s"
# Each generator's module and class, and its settings file. Of two in one folder, the first wins.
_GENERATORS = {
    "mkdocs.MkDocs": r"(?:mkdocs|properdocs)\.ya?ml",
    "docusaurus.Docusaurus": rf"docusaurus\.config{_SCRIPT}",
    "vitepress.VitePress": rf"\.vitepress/config(?:/index)?{_SCRIPT}",
    "starlight.Starlight": rf"astro\.config{_SCRIPT}",
    "mdbook.MdBook": r"book\.toml",
    "hugo.Hugo": r"(?:config/_default/)?(?:hugo|config)\.(?:toml|ya?ml|json)",
    "sphinx.Sphinx": r"conf\.py",
    "antora.Antora": r"antora\.yml",
    "quarto.Quarto": r"_quarto\.ya?ml",
    "jekyll.Jekyll": r"_config\.ya?ml",
    "vite.Vite": rf"vite\.config{_SCRIPT}",
    "unknown.Unknown": unknown.SETTINGS,
}
_SETTINGS = re.compile(rf"(?:^|/)(?:{'|'.join(f'({name})' for name in _GENERATORS.values())})$")
_FILES_IN_ONE_LIMIT = 5000  # a generator reads every page's front matter, so more need longer


@dataclass(frozen=True, slots=True)
class GeneratedPage:
    """A `BuiltPage`: it turns hrefs into paths for its generator, and the answers into hrefs."""

    generator: Generator
    file: str
    root: str  # the URL of the project

    @property
    def dialect(self) -> Dialect:
        dialect = self.generator.dialect_of(self.file)
        return dialect._replace(knows_references=False) if self.is_a_part else dialect

    @property
    def is_a_part(self) -> bool:
        return self.generator.pages[self.file] is None

    @property
    def is_understood(self) -> bool:
        return self.generator.is_understood

    def link(self, href: str, role: int) -> tuple[str, int]:
        address, mark, fragment = href.strip().partition("#")
        if role & Role.MALFORMED or has_template(href):
            return href, role
        if address.startswith("pathname://"):  # Docusaurus leaves what follows as it is
            address, role = (
                address.removeprefix("pathname://"),
                role | SourceRole.FROM_BASE | SourceRole.RAW,
            )
        path = unquote(address.partition("?")[0])
        is_a_name = role & (SourceRole.BY_NAME | Role.EMBEDDED) and not re.match(
            r"\w*:?//|data:", path
        )
        if not path or (is_absolute(address) and not is_a_name):
            return href, role
        if join(folder_of(self.file), path).startswith("..") and self.dialect.is_github:
            return href, role  # as in `../../issues`
        resolution = self.generator.resolve(self.file, path, role)
        file = resolution.path
        is_unmade = file == self.generator.settings  # which stands for a page that no file makes
        match resolution:
            case Undecidable(why=Doubt.UNRESOLVED):
                return href, UNRESOLVED
            case Undecidable():
                role |= SourceRole.NEEDS_BUILD
            case Missing():
                role |= SourceRole.UNPUBLISHED
            case Found() if fragment and is_unmade:  # the page is known, but not its anchors
                role |= SourceRole.NEEDS_BUILD
        if is_unmade and role & Role.MARKED:
            file = join(self.generator.root, path.replace("../", ""))
        if file.startswith(".."):
            file = join(folder_of(self.file), path.replace("../", ""))
        url = self.root + quote(file, urls.UNESCAPED, errors="surrogateescape")
        return url + mark + fragment, role

    def spell(self, url: str, href: str, role: int) -> str | None:
        file, like = join(unquote(url.removeprefix(self.root))), unquote(href) or "./page.md"
        for path in self.generator.spellings(self.file, file, like):
            path = f"./{path}" if like.startswith("./") and path[0] not in "./" else path
            if self.generator.resolve(self.file, path, role) == Found(file):
                return quote(path, urls.UNESCAPED)
        return None


class _Found(NamedTuple):
    """A generator's settings file."""

    name: str  # its key in `_GENERATORS`
    settings: str
    home: str  # the folder of its project

    def generator(self, project: Project) -> Generator:
        module, _, name = self.name.partition(".")
        kind = getattr(import_module(f"{__package__}.{module}"), name)
        generator: Generator = kind(project, self.settings)
        generator.home = generator.root = self.home
        return generator

    def stand_in(self, project: Project) -> Generator:
        """For settings that cannot be read."""
        generator = unknown.Unknown(project, self.settings)
        generator.cover(self.home, self.generator(project).usual_folders)
        return generator


async def built_pages(
    project: Project, root: str, parsers: ParserPool
) -> tuple[dict[str, GeneratedPage], list[str]]:
    """The pages by their paths, and any problem. `root` is the project's URL.

    A stranger may have written the settings, so they are read in a process that can be stopped.
    """
    found, generators, problems = _settings_in(project), list[Generator](), []
    try:
        if found:
            allowance = 1 + len(project.files) // _FILES_IN_ONE_LIMIT
            generators = await parsers.long_call(partial(_read_all, found, project), allowance)
    except TooComplexError:
        generators = [each.stand_in(project) for each in found]
        names = ", ".join(each.settings for each in found[:5])
        problems.append(f"the generators' settings take too much time or memory to read: {names}")
    generators.sort(key=lambda generator: isinstance(generator, unknown.Unknown))
    pages: dict[str, GeneratedPage] = {}
    for generator in (*generators, unknown.templates_of(project)):
        for file in generator.pages.keys() - pages.keys():
            pages[file] = GeneratedPage(generator, file, root)
    return pages, problems


def _settings_in(project: Project) -> list[_Found]:
    """The innermost come first."""
    found, generators = [], list(_GENERATORS)
    for path in project.with_neighbours():
        if (match := _SETTINGS.search(path)) and match.lastindex:
            found.append(_Found(generators[match.lastindex - 1], path, path[: match.start()]))
    return sorted(found, key=lambda each: (-len(each.home), generators.index(each.name)))


def _read_all(found: list[_Found], project: Project) -> list[Generator]:
    return [_read(each, project) for each in found]


def _read(found: _Found, project: Project) -> Generator:
    if not project.can_read(found.settings):
        return found.stand_in(project)
    generator = found.generator(project)
    try:
        generator.read()
    except UnreadableSettings:
        return found.stand_in(project)
    version = major_version(project, found.home, generator.package) if generator.package else None
    if generator.has_plugins or (version is not None and version not in generator.major_versions):
        generator.is_understood = False
    if generator.published:
        generator.add_redirects(_redirects_of_the_host(generator))
    return generator


def _redirects_of_the_host(generator: Generator) -> Iterator[tuple[str, str]]:
    home = generator.home
    files = [generator.routes.get("_redirects"), join(home, "_redirects")]
    for folder in dict.fromkeys([home, posixpath.dirname(home), ""]):
        files += join(folder, "netlify.toml"), join(folder, "vercel.json")
    for file in filter(None, files):
        rules = rules_in(file, generator.project.text(file))
        yield from ((r.path, r.target) for r in rules if r.status < 400 and not r.site)
