"""Finding a project's generators, and reading what their settings and data files say."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module
from typing import NamedTuple

from crawler.files.generators import signs, unknown
from crawler.files.generators.data import data_files, redirects_in
from crawler.files.generators.generator import Generator
from crawler.files.generators.inference import PageIndex
from crawler.files.generators.navigation import DeadEntry, dead_entries
from crawler.files.generators.versions import major_version
from crawler.files.project import Project, join
from crawler.files.settings.values import DamagedSettings, UnreadableSettings
from crawler.files.static_hosts.hosting import rules_in
from crawler.files.test_data import is_test_data
from crawler.parse.pool import ParserPool, TooComplexError
from crawler.rules.media import media_of_name
from crawler.system.tasks import in_thread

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
    "unknown.Unknown": unknown.SETTINGS,
}
_SETTINGS = re.compile(rf"(?:^|/)(?:{'|'.join(f'({name})' for name in _GENERATORS.values())})$")
_EXPRESSION = re.compile(r"\{\{[^{}]*\}\}")
_JOINED_BY_A_SIGN = re.compile(r"(?m)^(/[^\s=?]*)=(?=/|https?:)")  # for a project's own script
_FILES_IN_ONE_LIMIT = 5000  # a generator reads every page's front matter, so more need longer


class Discovery(NamedTuple):
    """What is known of a project's generators. Its pages that none of them builds are GitHub's."""

    by_page: dict[str, Generator]
    dead_entries: list[tuple[Generator, DeadEntry]]  # of their navigation
    problems: list[tuple[Generator, str]]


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
        generator.home = generator.root = self.home
        generator.cover_folders(self.generator(project).usual_folders)
        return generator


async def discover(project: Project, pages: Sequence[str], parsers: ParserPool) -> Discovery:
    """`pages` are those that will be read.

    A stranger may have written the settings, so they are read in a process that can be stopped.
    """
    found = _settings_in(project)
    has_a_site = bool(found) or await in_thread(signs.may_have_a_site, project, pages)
    if not has_a_site:
        return Discovery(_by_page([], project), [], [])
    removed = await in_thread(project.just_removed)
    try:
        allowance = 1 + len(project.files) // _FILES_IN_ONE_LIMIT
        return await parsers.long_call(partial(_read_all, found, project, removed), allowance)
    except TooComplexError:
        generators = [each.stand_in(project) for each in found]
        names = ", ".join(each.settings for each in found[:5])
        problem = f"the generators' settings take too much time or memory to read: {names}"
        return Discovery(_by_page(generators, project), [], [(g, problem) for g in generators])


def _settings_in(project: Project) -> list[_Found]:
    """The innermost come first."""
    found, generators = [], list(_GENERATORS)
    for path in project.with_neighbours():
        if (match := _SETTINGS.search(path)) and match.lastindex:
            found.append(_Found(generators[match.lastindex - 1], path, path[: match.start()]))
    return sorted(found, key=lambda each: (-len(each.home), generators.index(each.name)))


def _read_all(found: list[_Found], project: Project, removed: list[str]) -> Discovery:
    generators, problems = list[Generator](), list[tuple[Generator, str]]()
    for each in found:
        try:
            generators.append(_read(each, project))
        except UnreadableSettings as error:
            generators.append(each.stand_in(project))
            if isinstance(error, DamagedSettings):
                problems.append((generators[-1], f"the settings in {error} are damaged"))
    index = PageIndex(project.files, removed, project.by_symlinks())
    taken = _by_page(generators, project)
    sources = (file for file in project.files if media_of_name(file).is_source)
    others = [page for page in sources if page not in taken and not is_test_data(page)]
    generators.append(signs.inferred_site(project, others, index))
    by_page = _by_page(generators, project)

    dead, claimed = list[tuple[Generator, DeadEntry]](), set[str]()
    for generator in filter(set(by_page.values()).__contains__, generators):
        generator.infer(index)
        generator.add_redirects(_redirects_of_the_host(generator))
        files = [pair for pair in data_files(generator) if pair[0] not in claimed]
        claimed.update(file for file, _ in files)
        for file, values in files:
            generator.add_redirects(redirects_in(file, values))
        for file, values in files:
            dead += ((generator, each) for each in dead_entries(file, values, generator, index))
    return Discovery(by_page, dead, problems)


def _read(found: _Found, project: Project) -> Generator:
    if not project.can_read(found.settings):
        raise UnreadableSettings
    generator = found.generator(project)
    generator.read()
    version = major_version(project, found.home, generator.package) if generator.package else None
    if version is not None and version not in generator.major_versions:
        generator.is_understood = False
        generator.dialect = generator.dialect._replace(knows_slugs=False)
    if generator.plugin:
        generator.is_understood = False
    return generator


def _by_page(generators: list[Generator], project: Project) -> dict[str, Generator]:
    """The innermost builds a page, but a known one comes before any that is unknown."""
    ordered = sorted(generators, key=lambda generator: isinstance(generator, unknown.Unknown))
    by_page: dict[str, Generator] = {}
    for generator in (*ordered, signs.templates_of(project)):
        by_page = dict.fromkeys(generator.pages, generator) | by_page
    return by_page


def _redirects_of_the_host(generator: Generator) -> Iterator[tuple[str, str]]:
    home = generator.home
    files = [generator.routes.get("_redirects")]
    files.append(join(posixpath.dirname(generator.settings), "redirects"))  # as some plugins have
    for folder in dict.fromkeys([home, posixpath.dirname(home), ""]):
        files += (join(folder, name) for name in ("_redirects", "netlify.toml", "vercel.json"))
    texts = {file: generator.project.text(file) for file in filter(None, files)}
    for name in generator.project.under(layouts := join(home, "layouts")):
        if name.endswith(".redirects"):
            texts[join(layouts, name, "_redirects")] = _filled_in(join(layouts, name), generator)
    for file, text in texts.items():
        rules = rules_in(file, _JOINED_BY_A_SIGN.sub(r"\1 ", text))
        yield from ((r.path, r.target) for r in rules if r.status < 400 and not r.site)


def _filled_in(template: str, generator: Generator) -> str:
    """The rules that a template writes. If it computes an old address, that may be any."""
    lines = _EXPRESSION.sub("\0", generator.project.text(template)).splitlines()
    rules = [words for words in map(str.split, lines) if len(words) > 1 and "/" in words[1]]
    if any("\0" in old for old, *_ in rules):
        generator.made_by_build.append("")
    return "\n".join(" ".join(words) for words in rules if "\0" not in words[0]).replace("\0", "x")
