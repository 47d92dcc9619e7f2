"""What all generators have in common: files are published at routes, and links name either.

A route is a path from the root of the built site, with no leading "/". A generator's module says
in `read` what it publishes, and overrides a method where its links differ from the usual.
"""

import posixpath
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cached_property, partial
from urllib.parse import urlsplit

from crawler.files.generators.conditions import is_conditional
from crawler.files.generators.inference import WHOLESALE, PageIndex, Routes, key_of_route
from crawler.files.generators.resolution import Elsewhere, Found, Missing, Resolution, Undecidable
from crawler.files.generators.sampling import relative_routes_in, routes_in
from crawler.files.generators.slugs import SlugVote, given_id_or
from crawler.files.project import Project, folder_of, join, stem_of
from crawler.files.sources.dialects import Dialect
from crawler.files.sources.roles import SourceRole
from crawler.parse.document import Role
from crawler.rules.media import media_of_name
from crawler.urls import with_slash_of

_HOPS = 5
ids_in = re.compile(r"""\bid=["']([\w-]+)["']""").findall
_makes_anchors = re.compile(
    r"\b(?:id|name)=.?\{|<h[1-6]|(?m:^#+ )"
    r"|readFile|\.(?:Raw)?Content|RenderShortcodes|\{%-? *include|set:html|SetInnerHTML"
).search
_empty_components = re.compile(r"(?m)^[ \t]*<([A-Z]\w*+)(?:\s[^<>]{0,2000})?/>").findall


class Generator(ABC):
    """One project of a site generator. `resolve` says where a link in one of its sources leads."""

    usual_folders = "."  # of its sources, if its settings cannot be read
    address = ""  # the URL at which the site is published, if that is known
    dialect = Dialect()
    base: str | None = None  # the path at which the site is published, if that is known
    adds_base = False  # to a Markdown link that begins with "/"
    plugin = ""  # the name of one that may make pages or files at any route
    package = ""  # under which it is installed
    major_versions: Container[int] = ()  # those that its rules were written for
    # False if there are settings that we could not read, or another version's rules apply.
    is_understood = True

    def __init__(self, project: Project, settings: str) -> None:
        self.project, self.settings = project, settings
        self.home = self.root = folder_of(settings)  # `read` makes `root` that of the sources
        self.pages: dict[str, str | None] = {}  # with their routes; a template has none
        self.routes: dict[str, str] = {}  # the file that answers each, by `key_of`
        self.published: dict[str, str] = {}  # the first route of each file
        self.shown_in: dict[str, list[str]] = {}  # by part: the pages where its links start
        self.folders: list[tuple[str, str]] = []  # the routes at which whole folders are published
        self.made_by_build = ["sitemap.xml", "404.html", "robots.txt"]  # how such routes begin
        self.ids: list[str] = []  # the paths by which settings name pages, if not their files'
        self.inferred = Routes(PageIndex(()), set())
        self.redirected: list[str] = []  # how the routes begin that a rule with a wildcard takes
        self._with_such_parts: dict[str, bool] = {}  # what `shows_parts_with_anchors` has found
        self._has_neighbours = False  # other sites on its host, to which many of its links climb

    @abstractmethod
    def read(self) -> None:
        """Read the settings and publish the files. It may raise `UnreadableSettings`."""

    @property
    def name(self) -> str:
        return type(self).__name__

    @cached_property
    def any_page(self) -> str | None:
        """One from which a link from the root can be resolved, which is the same from all."""
        return next((page for page, route in self.pages.items() if route is not None), None)

    def file_with_label(self, page: str, label: str) -> Resolution:
        """For a cross-reference, as it is written. It is `Missing` only if all labels are known."""
        return Elsewhere(label)

    def dialect_of(self, page: str) -> Dialect:
        return self.dialect

    def shows_parts_with_anchors(self, page: str) -> bool:
        """Whether one of the project's own components may write headings or ids into a page."""
        if page not in self._with_such_parts:
            names = _empty_components(self.project.text(page)) if page.endswith(".mdx") else ()
            files = (file for name in set(names) for file in self._components.get(name, ()))
            self._with_such_parts[page] = any(_makes_anchors(self.project.text(f)) for f in files)
        return self._with_such_parts[page]

    @cached_property
    def _components(self) -> dict[str, list[str]]:
        """Their files, by name."""
        found = defaultdict(list)
        for file in self.project.under(self.home):
            if file.endswith((".astro", ".jsx", ".tsx", ".js", ".vue", ".svelte")):
                name = posixpath.basename(stem_of(file).removesuffix("/index"))
                found[name].append(join(self.home, file))
        return found

    def files_named(self, page: str, path: str, role: int) -> list[str]:
        """The files that a link may name, likeliest first. Empty if it can only be a route."""
        return [] if role & SourceRole.RAW or path[0] == "/" else [join(folder_of(page), path)]

    def can_name(self, file: str, role: int) -> bool:
        """Whether a link that names this file works on the built site."""
        return file in self.published or bool(role & SourceRole.BY_NAME and not role & Role.PAGE)

    def resolve(self, page: str, path: str, role: int) -> Resolution:
        """Where the path of a link leads. `path` is not empty, and has no escapes."""
        if page in self.shown_in and not role & SourceRole.BY_NAME:
            first, *others = (self.resolve(each, path, role) for each in self.shown_in[page])
            agree = all(type(each) is type(first) for each in others)
            return (
                first
                if agree
                else Undecidable(first.path, "it depends on which page includes it", False)
            )
        files = self.files_named(page, path, role)
        for file in map(self.project.real, files):
            if self.project.has(file) and self.can_name(file, role):
                return Found(file)
        route = None if role & SourceRole.BY_NAME else self.route_named(page, path, role)
        if route is not None and (answer := self.file_at(route)):
            # Only some hosts take `page/` for `page.html`.
            is_sure = not path.endswith("/") or key_of(route) in self.routes
            return (
                Found(answer)
                if is_sure
                else Undecidable(answer, "only some hosts allow its last slash", False)
            )
        is_a_file = _extension_of(path) not in ("", ".html")
        if self._has_neighbours and not is_a_file and self._leaves_the_site(page, path):
            return Elsewhere(path)
        if files and (is_a_file or route is None):
            missing = files[0]
        else:
            missing = self._path_of(page, path, route, is_a_file)
        if path[0] in "@~" and path.partition("/")[0] in missing.split("/"):
            return self._by_alias(path, missing)
        if route is not None and (redirect := self.redirect_of(route, missing)):
            return redirect
        absent, cause = self.absent(missing), self.cause_of_doubt(page, path, role, route)
        return Undecidable(missing, cause) if cause and isinstance(absent, Missing) else absent

    def _by_alias(self, path: str, missing: str) -> Resolution:
        """A bundler's settings may give a folder a name, as in `@assets/kiln.png`."""
        folder, name = posixpath.split("/" + path[1:].lstrip("/"))
        folders = sorted(f for f in self._folders_with_files if f"/{f}".endswith(folder))
        files = [join(self.home, each, name) for each in folders]
        if file := next(filter(self.project.has, files), None):
            return Found(file)
        if len(files) == 1:
            return self.absent(files[0])
        return Undecidable(missing, "a bundler may know the name with which it begins", False)

    @cached_property
    def _folders_with_files(self) -> set[str]:
        return set(map(folder_of, self.project.under(self.home)))

    def redirect_of(self, route: str, missing: str) -> Undecidable | None:
        start = next(filter(f"{route}/".startswith, self.redirected), None)
        if start is None:
            return None
        # A rule for a folder that still has pages cannot be meant for all that it matches.
        is_general = self.project.is_folder(folder_of(missing))
        return Undecidable(missing, f"a rule redirects what is under /{start}", is_general)

    def absent(self, file: str) -> Resolution:
        """For a file that the site does not have: it is missing, unless the build writes it."""
        sources = [] if _extension_of(file) else [f"{file}.md", f"{file}.mdx"]
        if self.project.has(file):
            return Missing(file)
        if any(map(self.project.is_made_later, [file, *sources])):
            return Undecidable(file, "git ignores its place, or that is a submodule", False)
        if not self.project.copied_paths.isdisjoint([file, *sources]):
            return Undecidable(file, "a script may copy a file there")
        return Missing(file)

    def route_named(self, page: str, path: str, role: int) -> str | None:
        """The route that a browser would ask for. None if that may not be on the site."""
        base, here = self.base or "/", self.pages[page]
        if path[0] != "/":
            if here is None:
                return None
            route = join(folder_of(here), path)
            if not route.startswith(".."):
                return route
            path = posixpath.normpath(base + route) if self.base else ""
        elif role & SourceRole.FROM_BASE or (self.adds_base and not role & SourceRole.RAW):
            return join(path) if self.file_at(join(path)) else join(path.removeprefix(base))
        return join(path[len(base) :]) if f"{path}/".startswith(base) and path else None

    def file_at(self, route: str) -> str | None:
        """Most hosts also serve `page.html` as `page`."""
        return self.routes.get(key_of(route)) or self.routes.get(f"{route}.html")

    def spellings(self, page: str, file: str, like: str) -> Iterator[str]:
        """Ways to link to a file, in the style of the path `like`. The caller tries each."""
        page = self.shown_in.get(page, [page])[0]
        route, here = self.published.get(file), self.pages[page]
        by_file = [_relative(file, folder_of(page))]
        if like.startswith(("/", "@")):
            mark = like[: like.find("/") + 1]
            by_file = [mark + _relative(file, top) for top in (self.root, self.home)]
        by_route = []
        if route is not None and like[0] == "/":
            base = self.base or "/"
            starts = (base, "/") if like.startswith(base) else ("/", base)
            by_route = [start + route for start in starts]
        elif route is not None and here is not None:
            by_route = [with_slash_of(_relative(route, folder_of(here)), route)]
        if _extension_of(like) not in ("", ".html"):
            yield from by_file if media_of_name(like).is_source else by_file + by_route
            return
        for each in by_route:
            bare = each.removesuffix(".html").rstrip("/") or each
            if like.endswith(".html"):
                yield each
            else:
                yield bare if bare == "/" else with_slash_of(bare, like)
        yield from map(stem_of, by_file)

    # For `read`.

    def infer(self, index: PageIndex) -> None:
        """Learn the routes and anchors that the links show, in case our rules do not fit."""
        found = ((page, route) for page in self.pages for route in routes_in(self.project, page))
        distinct = {route: page for page, route in found}
        answers = ((r, self.resolve(page, r, Role.HYPERLINK)) for r, page in distinct.items())
        failed = {key_of_route(route) for route, answer in answers if not isinstance(answer, Found)}
        self.inferred = Routes(index, failed)
        relative = ((p, path) for p in self.pages for path in relative_routes_in(self.project, p))
        outward = {path for page, path in relative if self._leaves_the_site(page, path)}
        self._has_neighbours = len(outward) >= WHOLESALE
        if not self.dialect.knows_slugs:
            self._infer_slugs()

    def _infer_slugs(self) -> None:
        vote = SlugVote(map(self.project.text, self.pages), self.dialect.slugs[0])
        if rule := vote.rule():
            self.dialect = self.dialect._replace(slugs=(partial(given_id_or, rule),))
        in_use = self.dialect.slugs[0]
        self.dialect = self.dialect._replace(
            keeps_letters=vote.keeps_letters(in_use), dropped_signs=vote.dropped_signs(in_use)
        )

    def _leaves_the_site(self, page: str, path: str) -> bool:
        """Whether a relative route climbs above the site, and not just a step too far."""
        if not path.startswith("../") or self.pages[page] is None or media_of_name(path).is_source:
            return False
        is_outside = self.route_named(page, path, Role.HYPERLINK) is None
        return is_outside and not self.file_at(join(path.replace("../", "")))

    def publish_at(self, address: str) -> None:
        """Take the site's URL, or only its path, from the settings."""
        self.address, self.base = address, base_of(address)

    def publish(self, file: str, route: str) -> None:
        file = self.project.real(file)
        self.routes.setdefault(key_of(route), file)
        self.published.setdefault(file, route.lstrip("/"))
        if media_of_name(file).is_page:
            self.pages.setdefault(file, route.lstrip("/"))

    def publish_as_they_are(self, folder: str, route: str = "") -> None:
        self.folders.append((route, folder))
        for name in self.project.under(folder):
            file = self.project.real(join(folder, name))
            self.routes.setdefault(key_of(join(route, name)), file)
            self.published.setdefault(file, join(route, name))
            if name.endswith(".html"):
                self.pages.setdefault(file, join(route, name))

    def add_route(self, route: str, file: str | None = None) -> None:
        """Give a file a further route. Without a file, the settings file stands for the page."""
        self.routes.setdefault(key_of(route), file or self.settings)

    def add_redirects(self, redirects: Iterable[tuple[str, str]]) -> None:
        for old, new in redirects:
            fixed = re.split(r"[*:\[(]", old)[0].lstrip("/")
            if fixed == old.lstrip("/"):
                if f"{key_of(old)}/" not in self.made_by_build:  # or it is known to lead nowhere
                    self.add_route(old, self.file_at(join(new)))
            elif fixed:
                self.redirected.append(fixed)

    def add_redirect_pages(self, redirects: dict[str, str]) -> None:
        """Add the redirect pages that a generator writes, even those that lead nowhere."""
        moves = {key_of(old): new for old, new in redirects.items()}
        for old, new in moves.items():
            for _ in range(_HOPS):
                new = moves.get(key_of(new), new)
            if "://" in new or new.startswith("..") or self.file_at(join(new)):
                self.add_route(old, self.file_at(join(new)))
            else:
                self.made_by_build.append(f"{old}/")

    def add_parts(self, included: Callable[[str, str], Iterable[str]]) -> None:
        """`included` gives the files that a file brings in, when it is shown within a page."""
        for page in [page for page, route in self.pages.items() if route is not None]:
            parts = [page]
            for file in parts:
                new = dict.fromkeys(map(self.project.real, included(file, page)))
                parts += [each for each in new if each not in parts and self.project.has(each)]
            for part in parts[1:]:
                if media_of_name(part).is_source and self.pages.setdefault(part, None) is None:
                    self.shown_in.setdefault(part, []).append(page)

    def add_templates(self, *folders: str) -> tuple[frozenset[str], frozenset[str]]:
        """Cover the templates in these folders.

        Returns the ids that they hold, and the paths of the templates that can make no other
        anchors.
        """
        ids, plain = set[str](), set[str]()
        for folder in (join(self.home, name) for name in folders):
            for name in self.project.under(folder):
                ids.update(ids_in(text := self.project.text(join(folder, name))))
                plain.update(() if _makes_anchors(text) else [name])
                if media_of_name(name).is_page:
                    self.pages.setdefault(join(folder, name), None)
        return frozenset(ids), frozenset(plain)

    # What nothing answers.

    def cause_of_doubt(self, page: str, path: str, role: int, route: str | None) -> str:
        """Why the build may make what a link leads to. It is empty if nothing could."""
        if self.plugin:
            return f"{self.plugin} in {self.settings} may make it"
        if self.pages[page] is None and path[0] != "/":
            return "it starts from whichever page includes this one"
        if self.pages[page] is None and is_conditional(self.project.text(page), path):
            return "its template may write it only under some setting"
        is_a_picture = role & Role.EMBEDDED and path[0] != "/"
        if is_a_picture and not self.is_understood and self.file_at(join(path)):
            return "a theme may look for it at the site's root"
        if is_a_picture and self.files_named(page, path, role):
            return ""
        if role & SourceRole.BY_NAME or media_of_name(path).is_source:
            return ""
        if route is None:
            lacks_the_base = path[0] == "/" and join(path) and self.file_at(join(path))
            return "" if lacks_the_base else f"it may lie outside the site of {self.settings}"
        if source := self._made_into(self._path_of(page, path, route, is_a_file=False)):
            return f"a tool may make it of {source}"
        start = next(filter(f"{route}/".startswith, self.made_by_build), None)
        if start is not None:
            return f"with {self.settings}, the build makes pages at /{start}"
        if role & SourceRole.COMPONENT and path[0] != "/":
            return "a component decides where it leads"
        if path[0] != "/" or self.base or self.adds_base or role & SourceRole.FROM_BASE:
            return ""
        if route.partition("/")[0] in self._top_folders:
            return ""
        return f"{self.settings} does not say under which path the site is published"

    def _made_into(self, missing: str) -> str | None:
        """A file beside it such as `18_kilns.ipynb` or `kilns.qmd.py`, for the page `kilns`."""
        folder, name = posixpath.split(missing.removesuffix(".html"))
        is_its_source = re.compile(rf"\d+[-_.]{re.escape(name)}\.\w+|{re.escape(name)}\.\w*md\.\w+")
        for source in filter(is_its_source.fullmatch, self.project.names_in(folder)):
            # If its route lacks its name, our rules have already dropped the number.
            if stem_of(source) in self.published.get(join(folder, source), source):
                return source
        return None

    def _path_of(self, page: str, path: str, route: str | None, is_a_file: bool) -> str:
        """Where a file would have to lie to answer a route. Hints and git's history start there."""
        if route is None and path[0] != "/":
            return join(folder_of(page), path)
        route = join(path) if route is None else route
        found = [
            join(folder, route[len(start) :])
            for start, folder in sorted(self.folders, key=lambda pair: -len(pair[0]))
            if f"{route}/".startswith(f"{start}/".lstrip("/"))
        ]
        # The folders of pages are published first, and those of static files last.
        found = found[::-1] if is_a_file else found
        beside_others = (each for each in found if self.project.has(folder_of(each)))
        return next(beside_others, found[0] if found else join(self.root, route))

    @cached_property
    def _top_folders(self) -> set[str]:
        return {route.partition("/")[0] for route in self.routes}


def key_of(route: str) -> str:
    """The same for `a`, `a/` and `a/index.html`."""
    return join(f"/{route}".removesuffix("/index.html"))


def base_of(url: str) -> str | None:
    """The path of a site's address, with a "/" at both ends."""
    try:
        return f"/{join(urlsplit(url).path)}/".replace("//", "/") if url else None
    except ValueError:
        return None


def _extension_of(path: str) -> str:
    return posixpath.splitext(path)[1]


def _relative(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")
