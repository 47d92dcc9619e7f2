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
from crawler.parse.document import Role
from crawler.parse.links import has_template, is_absolute
from crawler.parse.pool import ParserPool, TooComplexError
from crawler.parse.sources.source import UNRESOLVED
from crawler.rules.dialects import Dialect
from crawler.site.renderers import unknown
from crawler.site.renderers.project import Project, folder_of, join
from crawler.site.renderers.renderer import Answer, Renderer
from crawler.site.renderers.settings import UnreadableSettings
from crawler.site.renderers.versions import major_version
from crawler.site.static_hosts.hosting import rules_in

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
_ROLES = {Answer.FOUND: 0, Answer.MISSING: Role.UNPUBLISHED, Answer.NEEDS_BUILD: Role.NEEDS_BUILD}


@dataclass(frozen=True, slots=True)
class Page:
    """A `BuiltPage`: it turns hrefs into paths for its renderer, and the answers into hrefs."""

    renderer: Renderer
    file: str
    root: str  # the URL of the project

    @property
    def dialect(self) -> Dialect:
        dialect = self.renderer.dialect_of(self.file)
        return dialect._replace(knows_references=False) if self.is_a_part else dialect

    @property
    def is_a_part(self) -> bool:
        return self.renderer.pages[self.file] is None

    @property
    def is_understood(self) -> bool:
        return self.renderer.is_understood

    def link(self, href: str, role: int) -> tuple[str, int]:
        address, mark, fragment = href.strip().partition("#")
        if role & Role.MALFORMED or has_template(href):
            return href, role
        if address.startswith("pathname://"):  # Docusaurus leaves what follows as it is
            address, role = address.removeprefix("pathname://"), role | Role.FROM_BASE | Role.RAW
        path = unquote(address.partition("?")[0])
        is_a_name = role & (Role.BY_NAME | Role.EMBEDDED) and not re.match(r"\w*:?//|data:", path)
        if not path or (is_absolute(address) and not is_a_name):
            return href, role
        if join(folder_of(self.file), path).startswith("..") and self.dialect.is_github:
            return href, role  # as in `../../issues`
        file, answer = self.renderer.resolve(self.file, path, role)
        if answer is Answer.UNRESOLVED:
            return href, UNRESOLVED
        if fragment and answer is Answer.FOUND and file == self.renderer.settings:
            answer = Answer.NEEDS_BUILD  # the page is known, but not what stands on it
        if answer is not Answer.FOUND and file == self.renderer.settings:
            file = join(self.renderer.root, path.replace("../", ""))
        if file.startswith(".."):
            file = join(folder_of(self.file), path.replace("../", ""))
        url = self.root + quote(file, urls.UNESCAPED, errors="surrogateescape")
        return url + mark + fragment, role | _ROLES[answer]

    def spell(self, url: str, href: str, role: int) -> str | None:
        file, like = join(unquote(url.removeprefix(self.root))), unquote(href) or "./page.md"
        for path in self.renderer.spellings(self.file, file, like):
            path = f"./{path}" if like.startswith("./") and path[0] not in "./" else path
            if self.renderer.resolve(self.file, path, role) == (file, Answer.FOUND):
                return quote(path, urls.UNESCAPED)
        return None


class _Found(NamedTuple):
    """A generator's settings file."""

    generator: str  # its key in `_GENERATORS`
    settings: str
    home: str  # the folder of its project

    def renderer(self, project: Project) -> Renderer:
        module, _, name = self.generator.partition(".")
        kind = getattr(import_module(f"{__package__}.{module}"), name)
        renderer: Renderer = kind(project, self.settings)
        renderer.home = renderer.root = self.home
        return renderer

    def stand_in(self, project: Project) -> Renderer:
        """For settings that cannot be read."""
        renderer = unknown.Unknown(project, self.settings)
        renderer.cover(self.home, self.renderer(project).usual_folders)
        return renderer


async def built_pages(
    project: Project, root: str, parsers: ParserPool
) -> tuple[dict[str, Page], list[str]]:
    """The pages by their paths, and any problem. `root` is the project's URL.

    A stranger may have written the settings, so they are read in a process that can be stopped.
    """
    found, renderers, problems = _settings_in(project), list[Renderer](), []
    try:
        if found:
            allowance = 1 + len(project.files) // _FILES_IN_ONE_LIMIT
            renderers = await parsers.long_call(partial(_read_all, found, project), allowance)
    except TooComplexError:
        renderers = [each.stand_in(project) for each in found]
        names = ", ".join(each.settings for each in found[:5])
        problems.append(f"the generators' settings take too much time or memory to read: {names}")
    renderers.sort(key=lambda renderer: isinstance(renderer, unknown.Unknown))
    pages: dict[str, Page] = {}
    for renderer in (*renderers, unknown.templates_of(project)):
        for file in renderer.pages.keys() - pages.keys():
            pages[file] = Page(renderer, file, root)
    return pages, problems


def _settings_in(project: Project) -> list[_Found]:
    """The innermost come first."""
    found, generators = [], list(_GENERATORS)
    for path in project.with_neighbours():
        if (match := _SETTINGS.search(path)) and match.lastindex:
            found.append(_Found(generators[match.lastindex - 1], path, path[: match.start()]))
    return sorted(found, key=lambda each: (-len(each.home), generators.index(each.generator)))


def _read_all(found: list[_Found], project: Project) -> list[Renderer]:
    return [_read(each, project) for each in found]


def _read(found: _Found, project: Project) -> Renderer:
    if not project.can_read(found.settings):
        return found.stand_in(project)
    renderer = found.renderer(project)
    try:
        renderer.read()
    except UnreadableSettings:
        return found.stand_in(project)
    version = major_version(project, found.home, renderer.package) if renderer.package else None
    if renderer.has_plugins or (version is not None and version not in renderer.major_versions):
        renderer.is_understood = False
    if renderer.published:
        renderer.add_redirects(_redirects_of_the_host(renderer))
    return renderer


def _redirects_of_the_host(renderer: Renderer) -> Iterator[tuple[str, str]]:
    home = renderer.home
    files = [renderer.routes.get("_redirects"), join(home, "_redirects")]
    for folder in dict.fromkeys([home, posixpath.dirname(home), ""]):
        files += join(folder, "netlify.toml"), join(folder, "vercel.json")
    for file in filter(None, files):
        rules = rules_in(file, renderer.project.text(file))
        yield from ((r.path, r.target) for r in rules if r.status < 400 and not r.site)
