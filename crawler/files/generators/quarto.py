"""Quarto's websites and books."""

import contextlib
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from urllib.parse import unquote

from crawler.files.generators.generator import Generator
from crawler.files.generators.resolution import Elsewhere, Found, Missing, Resolution
from crawler.files.generators.unknown import is_about_the_project
from crawler.files.project import folder_of, join, stem_of
from crawler.files.settings.values import (
    GeneratorSetting,
    UnreadableSettings,
    front_matter,
    parse,
)
from crawler.files.sources.dialects import Dialect, Syntax, as_pandoc_reads, pandoc_slug
from crawler.files.sources.formats import reader_of
from crawler.files.sources.roles import SourceRole
from crawler.parse.document import Role
from crawler.rules.media import media_of_name
from crawler.system.patterns import glob_matcher

_SOURCES = (".qmd", ".md", ".ipynb", ".Rmd")
_MAKE_ANCHORS = ("listing", "filters", "template", "template-partials", "reference-section-title")
_KEYS = "|".join(("aliases", "output-file", "format", *_MAKE_ANCHORS))
_SECTION = re.compile(r"#(sec-(?:[\w:.-]*\w))")
_INCLUDE = re.compile(r"(?<!\{)\{\{< *include +([^\s>]+) *>\}\}")
_is_passed_over = re.compile(r"(?:^|/)(?:\.|README\.[Rq]?md$|(?:CLAUDE|AGENTS)\.md$)").search
_EXTENSIONS = {"typst": "pdf", "beamer": "pdf", "latex": "tex", "gfm": "md", "commonmark": "md"}
_THEME_IDS = "TOC toc-title title-block-header quarto-content quarto-document-content title-slide"


def _names_in(chapters: GeneratorSetting, depth: int = 3) -> Iterator[str]:
    """A chapter is a name, or has one, or is a part with chapters of its own."""
    for each in chapters:
        yield from map(join, (each.text(), *(each[key].text() for key in ("href", "file", "part"))))
        if depth:
            yield from _names_in(each["chapters"], depth - 1)


def _matcher(globs: list[str]) -> Callable[[str], bool]:
    """A test for a list of globs, in which those with "!" win whatever their order."""
    is_left_out = glob_matcher(glob[1:] for glob in globs if glob[0] == "!")
    is_wanted = glob_matcher([glob.removeprefix("./") for glob in globs if glob[0] != "!"] or ["*"])
    return lambda name: is_wanted(name) and not is_left_out(name)


def _extension_of(kind: str) -> str:
    """A format may follow the name of an extension, and have options after a "+"."""
    kind = kind.partition("+")[0].rpartition("-")[2]
    return _EXTENSIONS.get(kind, kind)


class Quarto(Generator):
    """One project, as its `_quarto.yml` describes it."""

    adds_base = True
    dialect = Dialect(
        frozenset({Syntax.ATTRIBUTES, Syntax.CHUNKS, Syntax.PANDOC}),
        (pandoc_slug,),
        (as_pandoc_reads,),
        note_ids=("fn{number}", "fnref{number}", "footnotes"),
        knows_references=False,
        theme_ids=frozenset(_THEME_IDS.split()),
    )

    def read(self) -> None:
        own = parse(self.project.text(self.settings), self.settings)
        self.address = own["website"]["site-url"].text(own["book"]["site-url"].text())
        self.folders.append(("", self.root))
        self._is_a_book = own["project"]["type"].text() == "book"
        self._open: set[str] = set()  # pages to which a filter or a template may add anchors
        self._dialects: dict[str, Dialect] = {}
        book, names = own["book"], self.project.under(self.root)
        has_profiles = any(name.startswith("_quarto-") for name in names)
        self.is_understood = not (has_profiles or own["metadata-files"])
        chapters = {*_names_in(book["chapters"]), *_names_in(book["appendices"])}
        is_wanted = _matcher(own["project"]["render"].texts())
        for name in names:
            file = join(self.root, name)
            if not name.endswith(_SOURCES):
                self.publish(file, name)
            elif name.startswith("_") or "/_" in name:
                self.pages[file] = None  # it is included in others
            elif name in chapters or not _is_passed_over(name):
                is_built = name in chapters if any(chapters) else is_wanted(name)
                self._add_page(name, is_built=is_built)
        for name in (name for name in names if re.search(r"(?:^|/)_metadata\.ya?ml$", name)):
            if any(map(self._settings_in(join(self.root, name)).__getitem__, _MAKE_ANCHORS)):
                folder = join(self.root, folder_of(name))
                self._open.update(join(folder, each) for each in self.project.under(folder))
        self.add_parts(self._included)
        for route in ("search.json", "listings.json"):
            self.add_route(route)
        self.made_by_build += ["site_libs/", "llms.txt"]
        self._ids_of_the_book = self._heading_ids() if self._is_a_book else {}

    def dialect_of(self, page: str) -> Dialect:
        if page not in self._dialects:
            dialect = self.dialect._replace(knows_anchors=page not in self._open)
            if self._is_a_book:
                named = map(unquote, re.findall(r"#([\w%:.-]+)", self.project.text(page)))
                is_a_chapter = page in self.published
                dialect = dialect._replace(
                    syntax=dialect.syntax | {Syntax.CHAPTER} if is_a_chapter else dialect.syntax,
                    shared_ids=frozenset(named) & self._ids_of_the_book[is_a_chapter],
                )
            self._dialects[page] = dialect
        return self._dialects[page]

    def files_named(self, page: str, path: str, role: int) -> list[str]:
        starts = [*self.shown_in.get(page, ()), page]  # even of what a part includes in turn
        files = [join(self.root if path[0] == "/" else folder_of(each), path) for each in starts]
        is_bare = role & Role.EMBEDDED and not role & SourceRole.RAW and stem_of(path) == path
        return [*files, f"{files[0]}.png"] if is_bare else files

    def file_with_label(self, page: str, label: str) -> Resolution:
        if not label.startswith("@sec-"):
            return Elsewhere(label)
        if file := self._sections.get(label[1:].lower()):
            return Found(file)
        return Missing(label) if self.is_understood and not self._open else Elsewhere(label)

    @cached_property
    def _sections(self) -> dict[str, str]:
        """The file that has each section's label."""
        files = (join(self.root, name) for name in self.project.under(self.root))
        texts = ((file, self.project.text(file)) for file in files if file.endswith(_SOURCES))
        return {name.lower(): file for file, text in texts for name in _SECTION.findall(text)}

    def can_name(self, file: str, role: int) -> bool:
        return not self.project.is_folder(file)

    def _add_page(self, name: str, *, is_built: bool) -> None:
        file, folder = join(self.root, name), folder_of(name)
        front = self._front_matter(file)
        given = front["format"]["html"]["output-file"].text(front["output-file"].text())
        stem = join(folder, given.removesuffix(".html")) if given else stem_of(name)
        if not is_built:  # a profile or a script may build it
            self.made_by_build.append(f"{stem}.html")
        if is_about_the_project(name):
            if is_built:
                self.add_route(f"{stem}.html", file)
            return
        if is_built:
            self.publish(file, f"{stem}.html")
        else:
            self.pages[file] = f"{stem}.html"
        for alias in front["aliases"].texts():
            route = join("" if alias[0] == "/" else folder, alias)
            self.add_route(re.sub(r"^(?:\.\./)+", "", route), file)
        for kind, options in front["format"].named().items():
            made = options["output-file"].text()
            self.add_route(join(folder, made) if made else f"{stem}.{_extension_of(kind)}")
        if any(listing["feed"] for listing in front["listing"]):
            self.add_route(f"{stem}.xml")
        if any(front[key] for key in _MAKE_ANCHORS):
            self._open.add(file)

    def _front_matter(self, file: str) -> GeneratorSetting:
        text = self.project.text(file)
        if file.endswith(".ipynb"):
            text = "".join(self._settings_in(file, ".json")["cells"][0]["source"].texts())
        return front_matter(text, _KEYS)

    def _settings_in(self, file: str, kind: str = ".yml") -> GeneratorSetting:
        """Read a file of further settings. If it is damaged, the usual routes are still known."""
        try:
            return parse(self.project.text(file), kind)
        except UnreadableSettings:
            return GeneratorSetting()

    def _included(self, file: str, page: str) -> list[str]:
        names = _INCLUDE.findall(self.project.text(file))
        return [join(self.root if name[0] == "/" else folder_of(page), name) for name in names]

    def _heading_ids(self) -> dict[bool, set[str]]:
        """Those of the chapters' headings, and under False those of all sources."""
        ids = {True: set[str](), False: set[str]()}
        dialect = self.dialect._replace(syntax=self.dialect.syntax | {Syntax.CHAPTER})
        for page in (page for page in self.pages if page.endswith(_SOURCES)):
            with contextlib.suppress(OSError):
                source = reader_of(media_of_name(page))(self.project.text(page), dialect)
                found = {name for heading in source.headings() for name in heading.anchors}
                ids[False] |= found
                ids[page in self.published or page in self.shown_in] |= found
        return ids
