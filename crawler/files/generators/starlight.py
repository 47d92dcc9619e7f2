"""Starlight. Its links are routes, which Astro leaves as they are written."""

import re

from crawler.files.generators.generator import Generator, base_of
from crawler.files.generators.versions import major_version
from crawler.files.project import folder_of, join, stem_of
from crawler.files.settings.javascript import Script
from crawler.files.settings.values import GeneratorSetting, UnreadableSettings, front_matter
from crawler.files.sources.dialects import (
    MICROMARK_NOTE_IDS,
    Dialect,
    Piece,
    Pieces,
    as_shown,
    as_typeset,
    github_slug,
)
from crawler.files.sources.roles import SourceRole
from crawler.parse.document import Role
from crawler.system.patterns import LinearPattern

_MARKDOWN = (".md", ".mdx", ".markdown")
_makes_pages = re.compile(r"(?i)typedoc|openapi|starlight-(?:versions|obsidian|changelogs)").search
_is_for_links = re.compile(r"(?i)relative.?(?:markdown.?)?links").search
_has_text_plugins = re.compile(r"(?:remark|rehype|mdast|hast)Plugins").search
_rewrites_links = re.compile(r"(?s)(?=.*\.\(?(?:\?:)?md)(?=.*\.(?:url|href)\b)").match


def _older_slug(heading: str) -> str:
    return github_slug(heading).removesuffix("-")


def _as_once_typeset(pieces: Pieces) -> str:
    """Before Astro 7, three dashes stayed as they were."""
    return as_shown(
        [
            (kind, re.sub("(?<!-)--(?!-)", "", text) if kind is Piece.PROSE else text)
            for kind, text in pieces
        ]
    )


def _pattern_of(route: str) -> str:
    """For a route with `[name]` or `[...rest]`."""
    parts = re.split(r"(\[[^\]]*\])", route)
    return "".join(
        ".*" if part.startswith("[...") else "[^/]+" if part[:1] == "[" else re.escape(part)
        for part in parts
    )


class Starlight(Generator):
    """One site, as its `astro.config.mjs` describes it."""

    usual_folders = "src"
    package, major_versions = "astro", range(4, 8)

    def read(self) -> None:
        script = Script(self.project.text(self.settings))
        packages = " ".join(script.packages())
        if "starlight" not in packages and "starlight" not in script.names:
            raise UnreadableSettings  # in other Astro sites, programs make the routes
        source, base = join(self.home, script.first("srcDir").needed("src")), script.first("base")
        self.root = join(source, "content/docs")
        self.base = base_of(base.text("" if base.is_computed else "/"))
        site = next((each["site"].text() for each in script.objects_with("site")), "")
        self.address = site.rstrip("/") + self.base if base_of(site) == "/" and self.base else ""
        if _makes_pages(packages):
            self.made_by_build.append("")
        self.dialect = self._dialect(" ".join(script.names))
        self._names_files = self._has_a_plugin_for_links(script)
        self._endpoints: list[str] = []
        is_bare = script.first("trailingSlash").text() == "never"
        self._end = (
            ".html" if script.first("build")["format"].text() == "file" else "" if is_bare else "/"
        )
        self.folders.append(("", self.root))
        for name in self.project.under(self.root):
            if name.endswith(_MARKDOWN):
                self._add_page(name)
        locales = script.first("locales")
        self._add_fallbacks(
            [name for name, _ in locales.items()], script.first("defaultLocale").text()
        )
        self._add_own_pages(join(source, "pages"))
        if "starlight-blog" in packages:
            prefixes = ["blog", *(each["prefix"].text() for each in script.objects_with("prefix"))]
            starts = ["", *(name for name, _ in locales.items())]
            self.made_by_build += [join(start, each) for start in starts for each in prefixes]
        self.publish_as_they_are(join(self.home, script.first("publicDir").needed("public")))
        self._add_moves(script.first("redirects"))
        self.made_by_build += ["sitemap-", "llms"]
        self.is_understood = script.is_plain_data
        if locales.is_computed:
            self.made_by_build += {
                f"{name.partition('/')[0]}/"
                for name in self.project.under(self.root)
                if re.match(r"\w\w(-\w+)?/", name)
            }

    def files_named(self, page: str, path: str, role: int) -> list[str]:
        is_bundled = role & SourceRole.BY_NAME or (
            role & Role.EMBEDDED and not role & SourceRole.RAW
        )
        if is_bundled and path.startswith(("~/", "@/", "/src/", "src/")):
            return [join(self.home, "src", path.lstrip("/").partition("/")[2])]
        return (
            [join(folder_of(page), path)]
            if (is_bundled or self._names_files) and path[0] != "/"
            else []
        )

    def can_name(self, file: str, role: int) -> bool:
        return bool(role & Role.EMBEDDED) or super().can_name(file, role)

    def cause_of_doubt(self, page: str, path: str, role: int, route: str | None) -> str:
        if self._names_files and path.endswith(_MARKDOWN):  # it may only cut off the extension
            stem = stem_of(join(folder_of(page), path))
            if any(stem + end in self.published for end in _MARKDOWN):
                return f"a plugin in {self.settings} rewrites it"
        if route and any(LinearPattern(each).search(route) for each in self._endpoints):
            return "an endpoint under src/pages may serve it"
        return super().cause_of_doubt(page, path, role, route)

    def _dialect(self, names: str) -> Dialect:
        """`names` are those of the keys, functions and variables in the settings."""
        version = major_version(self.project, self.home, self.package)
        slugs = [github_slug, _older_slug][: 1 if version and version >= 6 else 2]
        if version and version < 6 and "headingIdCompat" not in names:
            slugs.reverse()
        wordings = [_as_once_typeset if version and version < 7 else as_typeset]
        if re.search(r"(?i)smartypants|smartPunctuation", names):  # named to be switched off
            wordings.insert(0, as_shown)
        return Dialect(
            slugs=tuple(slugs),
            wordings=tuple(wordings),
            has_own_ids=bool(re.search(r"(?i)plugins|headingAttributes|markdoc", names)),
            note_ids=MICROMARK_NOTE_IDS,
            theme_ids=frozenset({"_top", "starlight__sidebar"}),
        )

    def _has_a_plugin_for_links(self, script: Script) -> bool:
        """One that turns `page.md` into its route: a known package, or the project's own."""
        if any(map(_is_for_links, script.packages())):
            return True
        if not any(map(_has_text_plugins, script.names)):
            return False
        own = (join(self.home, name) for name in script.packages() if name.startswith("."))
        files = (name + end for name in own for end in ("", ".ts", ".js", ".mjs"))
        is_inline = not script.names.isdisjoint(("visit", "node"))
        return is_inline or any(map(_rewrites_links, map(self.project.text, files)))

    def _add_own_pages(self, folder: str) -> None:
        for name in self.project.under(folder):
            route = f"/{stem_of(name)}".removesuffix("/index")
            if "/_" in route:
                continue
            if "[" in name and name.endswith(".astro"):
                self.made_by_build.append(name.partition("[")[0])
            elif "[" in name:
                self._endpoints.append(f"^{_pattern_of(route[1:])}$")
            elif name.endswith(_MARKDOWN):
                self.publish(join(folder, name), route + self._end)
            else:
                self.add_route(route)

    def _add_moves(self, redirects: GeneratorSetting) -> None:
        moves = {old: new.text(new["destination"].text()) for old, new in redirects.items()}
        self.add_redirects(move for move in moves.items() if "[" in move[0])
        start = self.base or "/"
        self.add_redirect_pages(
            {
                old: re.split("[#?]", new.removeprefix(start))[0] if new else ".."
                for old, new in moves.items()
                if "[" not in old
            }
        )

    def _add_page(self, name: str) -> None:
        file = join(self.root, name)
        if name.rpartition("/")[2].startswith("_"):
            self.pages[file] = None
            return
        slug = "/".join(map(github_slug, stem_of(name).split("/")))
        front = front_matter(self.project.text(file), "slug|draft")
        route = f"/{join(front['slug'].text(slug))}".removesuffix("/index") + self._end
        if front["draft"]:  # only the development server shows it
            self.pages[file] = route.lstrip("/")
        else:
            self.publish(file, route)

    def _add_fallbacks(self, locales: list[str], default: str) -> None:
        """A page that is not translated is shown in the default language."""
        start = "" if "root" in locales else f"{default}/"
        for route, file in list(self.routes.items()):
            if f"{route}/".startswith(start) and (start or route.partition("/")[0] not in locales):
                for locale in set(locales) - {"root"}:
                    self.add_route(join(locale, route[len(start) :]), file)
