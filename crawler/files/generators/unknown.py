"""Generators whose rules we do not have. Their routes are inferred from the links."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, partial

from crawler.files.generators.generator import Generator, ids_in, key_of
from crawler.files.generators.inference import (
    Key,
    PageIndex,
    Routes,
    key_of_file,
    key_of_route,
    locale_of,
)
from crawler.files.generators.labels import (
    GIVES_A_NAME,
    labels_in,
    name_referred_to,
    names_given_in,
    targets_in,
)
from crawler.files.generators.relative import RelativeRoutes
from crawler.files.generators.resolution import Elsewhere, Found, Missing, Resolution, Undecidable
from crawler.files.generators.sampling import may_be_a_route, routes_in
from crawler.files.generators.slugs import given_id_or
from crawler.files.project import Project, folder_of, folders_above, join, stem_of
from crawler.files.settings.values import front_matter, parse
from crawler.files.sources.dialects import (
    MICROMARK_NOTE_IDS,
    Dialect,
    Syntax,
    github_slug,
    trimmed_slug,
)
from crawler.files.sources.markdown.headings import headings_in_html
from crawler.rules.media import media_of_name
from crawler.urls import with_slash_of

_OF_AN_APP = r"(?:gatsby-config|next\.config|svelte\.config)\.m?[jt]s"
# Their settings files, and the folders beside those that hold their sources.
_FOLDERS = {
    r"zensical\.toml|mkdocs[-_.][\w.-]+\.ya?ml": "docs ../docs",
    r"siteConfig\.js": "docs ../docs static",
    r"nuxt\.config\.[jt]s|pelicanconf\.py": "content",
    r"zola\.toml": "content static",
    _OF_AN_APP: "content src pages app docs",
    r"(?:\.eleventy|eleventy\.config)\.[cm]?js|\.vuepress/config\.\w+|_sidebar\.md": ".",
    r"(?:docfx|docs|mint)\.json|(?:myst|retype|_bookdown|_site)\.yml|rspress\.config\.ts": ".",
    r"\.nojekyll": ".",
    r"DESCRIPTION": "vignettes",
    r"make\.jl": "src",
    r"mix\.exs": "guides documentation docs pages",
}
SETTINGS = "|".join(_FOLDERS)
_is_a_part = re.compile(
    r"(?:^|/)(?:_(?!index|posts|sidebar|navbar)|(?:snippet|partial|include)s/)"
).search
is_a_template = re.compile(r"(?:^|/)(?:_?(?:templates|layouts)|_includes|overrides)/").search
_ADDRESSES = "id|permalink|url|slug|path|aliases|redirect_from|redirects?"
# At a repository's root, these are read on GitHub.
is_about_the_project = re.compile(
    r"(?:README|CONTRIBUTING|CHANGELOG|SECURITY)\.\w+|\.github/.*"
).fullmatch


_names_a_symbol = re.compile(r"@\w+").fullmatch  # as the generators of API references allow
_has_a_myst_label = re.compile(r"(?m)^\(\S+\)=[ \t\r]*$").search
_NOTE_IDS = ("fn:{label}", "fn-{label}", "fn:{number}", "fn{number}", *MICROMARK_NOTE_IDS)


class Unknown(Generator):
    """Covers the pages of any other generator."""

    name = "an unknown generator"
    is_understood = False
    dialect = Dialect(
        frozenset({Syntax.ATTRIBUTES, Syntax.INDENTED_BLOCKS}),
        (partial(given_id_or, trimmed_slug), github_slug),
        note_ids=_NOTE_IDS,
        knows_slugs=False,
        knows_references=False,
    )

    def __init__(self, project: Project, settings: str) -> None:
        super().__init__(project, settings)
        self._index = PageIndex(())
        self._relative = RelativeRoutes(project, self._index, "", {})
        self._dialects: dict[str, Dialect] = {}
        self._labels: set[str] = set()

    def read(self) -> None:
        name = self.settings.removeprefix(self.home).lstrip("/")
        if name == "docs.json" and not parse(self.project.text(self.settings), name)["navigation"]:
            return  # many programs have a file of this name
        if name == ".nojekyll":
            self.cover(self._sources_shown_by_a_script())
            return
        for folder in next(to for row, to in _FOLDERS.items() if re.fullmatch(row, name)).split():
            pages = self._pages_under(join(self.home, folder))
            # An app may have a folder of plain documents, which GitHub shows.
            if not re.fullmatch(_OF_AN_APP, name) or any(map(self._is_for_a_generator, pages)):
                self.cover(pages)

    def cover_folders(self, folders: str) -> None:
        for folder in folders.split():
            self.cover(self._pages_under(join(self.home, folder)))

    def cover(self, pages: Iterable[str]) -> None:
        for page in pages:
            is_a_part = _is_a_part(page.removeprefix(self.home)) or page.endswith(".html")
            self.pages[page] = None if is_a_part else ""

    def infer(self, index: PageIndex) -> None:
        """Learn the rules from the links, and from the addresses that pages give themselves."""
        routes = {route for page in self.pages for route in routes_in(self.project, page)}
        self._index, self.inferred = index, Routes(index, set(map(key_of_route, routes)))
        for page in self.pages:
            for key, value in front_matter(self.project.text(page), _ADDRESSES).items():
                for address in (text for text in value.texts() if "{" not in text):
                    self._add_address(page, key, address)
        self._relative = RelativeRoutes(
            self.project, index, self.home, self.pages, is_built=bool(self.settings)
        )
        self._infer_slugs()
        if self.settings:
            self.dialect = self.dialect._replace(theme_ids=self._ids_in_templates())
        if any(map(_has_a_myst_label, map(self.project.text, self.pages))):
            self.dialect = self.dialect._replace(syntax=self.dialect.syntax | {Syntax.MYST})
            self._labels = {n for page in self.pages for n in labels_in(self.project.text(page))}

    def dialect_of(self, page: str) -> Dialect:
        if page not in self._dialects:
            text = self.project.text(page)
            names = targets_in(text) if self._labels else ()
            self._dialects[page] = self.dialect._replace(
                knows_anchors=not _may_make_headings(text),
                shared_ids=frozenset(name for name in names if name.lower() in self._labels),
            )
        return self._dialects[page]

    def file_with_label(self, page: str, label: str) -> Resolution:
        """Most such references name something in the code, so only history shows one to be dead."""
        name = name_referred_to(label)
        if file := self._pages_by_name.get(name):
            return Found(file)
        return Missing(label) if name in self._removed_names else Elsewhere(label)

    def resolve(self, page: str, path: str, role: int) -> Resolution:
        if _names_a_symbol(path) and not self._index.named(key_of_route(path)):
            return Elsewhere(path)
        if path[0] == "/":
            files, missing = self._from_the_root(page, path)
        else:
            files, missing = self._relative.files_for(page, path)
        if files and (original := self._lost_original(page, files)):
            files, missing = [], original
        if files:
            best = min(files, key=lambda file: locale_of(file) != locale_of(page))
            if path == "/":  # a theme may fill the home page from its settings
                return Found(best, rivals=(self.settings,))
            if path[0] == "/":
                files = files + self.inferred.files_at(key_of_route(path), self.inferred.explained)
            return Found(best, rivals=tuple(file for file in files if file != best))
        if moved := path[0] != "/" and self.routes.get(key_of(missing.removeprefix(self.home))):
            return Found(moved)
        if path[0] == "/" and (redirect := self.redirect_of(join(path), missing)):
            return redirect
        if not isinstance(absent := self.absent(missing), Missing):
            return absent
        named = f"the generator of {self.settings}" if self.settings else "its generator"
        return Undecidable(missing, f"we do not have the rules of {named}")

    def spellings(self, page: str, file: str, like: str) -> Iterator[str]:
        """A route is written only if nothing of the file's name has to be changed for it."""
        if not may_be_a_route(like) or media_of_name(like).is_source:
            yield from super().spellings(page, file, like) if like[0] not in "/@~" else ()
            return
        # Another pair might lead there too, but under a version or a locale that the link lacks.
        pair = self.inferred.likeliest_pair(key_of_route(like), self.inferred.pairs_on(page))
        if pair is None or like[0] != "/" or like.endswith(".html"):
            return
        key, depth = key_of_file(file), len(pair.folder)
        rest = "/".join(key[depth:])
        is_plain = stem_of(file).endswith(rest) and re.fullmatch(r"[\w./-]*", rest)
        if key[:depth] == pair.folder and is_plain:
            start = like.split("/")[1 : 1 + len(pair.prefix)]
            yield with_slash_of("/".join(["", *start, *key[depth:]]), like)

    def _lost_original(self, page: str, files: list[str]) -> str | None:
        """If only translations are left, they do not answer for a page that is no translation."""
        lost = self._index.removed.get(key_of_file(files[0]))
        is_needed = lost and not (locale_of(lost) or locale_of(page)) and all(map(locale_of, files))
        return lost if is_needed else None

    def _from_the_root(self, page: str, path: str) -> tuple[list[str], str]:
        """The files that may answer, and where one would lie."""
        route, pairs = key_of_route(path), self.inferred.pairs_on(page)
        if may_be_a_route(path) and (files := self.inferred.files_at(route, pairs)):
            return files, ""
        if own := self.routes.get(key_of(path)):
            return [own], ""
        starts = [self.home, *folders_above(page)]
        files = [f for start in starts for f in self._relative.files_named(join(start, path))]
        if not (may_be_a_route(path) and pairs):
            files = files or self._ending_in(path)
        pair = self.inferred.likeliest_pair(route, pairs) if may_be_a_route(path) else None
        key = pair.applied_to(route) if pair else self._lost_ending_in(route)
        return files, "/".join(key) if key else join(self.home, path)

    def _lost_ending_in(self, route: Key) -> Key | None:
        keys = (pair.applied_to(route) for pair in self._index.pairs_for(route) if not pair.prefix)
        lost = (key for key in keys if key and self._index.has_just_lost(key))
        return next((key for key in lost if self._index.removed[key].startswith(self.home)), None)

    def _ending_in(self, path: str) -> list[str]:
        """For a site that has too few links for a vote, and for a folder such as `public`."""
        if may_be_a_route(path):
            pairs = [p for p in self._index.pairs_for(key_of_route(path)) if not p.prefix]
            files = self.inferred.files_at(key_of_route(path), pairs)
        else:
            files = [f for f in self._by_name[posixpath.basename(path)] if f.endswith(path)]
        return [file for file in files if file.startswith(self.home)]

    def _add_address(self, page: str, key: str, address: str) -> None:
        if key == "id":  # by which only the settings name it
            self.ids.append(join(folder_of(page), address))
            return
        self.add_route(address, page)
        if key == "slug" and address[0] != "/":
            self._index.files[key_of_file(page)[:-1] + key_of_route(address)].append(page)

    def _ids_in_templates(self) -> frozenset[str]:
        templates = filter(is_a_template, self.project.under(self.home))
        text = "".join(self.project.text(join(self.home, name)) for name in templates)
        slugs = (self.dialect.slugs[0](heading.text) for heading in headings_in_html(text))
        return frozenset((*ids_in(text), *slugs))

    def _pages_under(self, folder: str) -> list[str]:
        files = (join(folder, name) for name in self.project.under(folder))
        return [f for f in files if media_of_name(f).is_page and not is_about_the_project(f)]

    def _sources_shown_by_a_script(self) -> list[str]:
        """The folder is published as it is, so a home page with no link must load its sources."""
        home = self.project.text(join(self.home, "index.html"))
        is_a_shell = "<script" in home and "<a " not in home
        if not is_a_shell or self.project.has(join(self.home, "_sidebar.md")):  # a row of its own
            return []
        return [page for page in self._pages_under(self.home) if media_of_name(page).is_source]

    def _is_for_a_generator(self, page: str) -> bool:
        return page.endswith(".mdx") or self.project.text(page).startswith(("---", "+++"))

    @cached_property
    def _pages_by_name(self) -> dict[str, str]:
        return {n: page for page in self.pages for n in names_given_in(self.project.text(page))}

    @cached_property
    def _removed_names(self) -> set[str]:
        """The names that recent commits had, and that no file gives now, not even a script."""
        before = set(names_given_in(self.project.recent_lines(self.home, GIVES_A_NAME)))
        return before and before.difference(names_given_in(self.project.lines("", GIVES_A_NAME)))

    @cached_property
    def _by_name(self) -> defaultdict[str, list[str]]:
        files = defaultdict(list)
        for file in self.project.files:
            files[posixpath.basename(file)].append(file)
        return files


# A line that means nothing in Markdown, such as a component with no content, a template's tag or a
# directive, or a page that is made from an API's description.
_may_make_headings = re.compile(
    r"(?m)^[ \t]*(?:<include\b|<\w+ src=.[^<>]{1,200}\.md\b"
    r"|<[A-Z][\w.]*+(?:\s[^<>]{0,2000})?/>|\{[%{]|::?[a-z][\w-]*+[{\s])"
    r"|^(?:openapi:|::: \w+\.\w|\[\[\w+\]\] |```@docs|[^\w\s]{1,9} ?(?i:include)\b.*\.\w)"
).search
