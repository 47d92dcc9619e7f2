"""Starlight. Its links are routes, which Astro leaves as they are written."""

import re

from crawler.parse.document import Role
from crawler.rules.dialects import Dialect, github_slug, trimmed_slug, typeset_slug
from crawler.site.renderers.javascript import Script
from crawler.site.renderers.project import folder_of, join, stem_of
from crawler.site.renderers.renderer import Renderer, base_of
from crawler.site.renderers.settings import UnreadableSettings, front_matter

_makes_pages = re.compile(
    r"(?i)typedoc|openapi|starlight-(?:blog|versions|obsidian|changelogs)"
).search


def _older_slug(heading: str) -> str:
    return github_slug(heading).removesuffix("-")


class Starlight(Renderer):
    usual_folders = "src"
    dialect = Dialect(
        slugs=(trimmed_slug, github_slug, typeset_slug, _older_slug), theme_ids=frozenset({"_top"})
    )

    def read(self) -> None:
        text = self.project.text(self.settings)
        if "starlight" not in text:
            raise UnreadableSettings  # in other Astro sites, programs make the routes
        script = Script(text)
        source, base = join(self.home, script.first("srcDir").needed("src")), script.first("base")
        self.root = join(source, "content/docs")
        self.base = base_of(base.text("" if base.is_computed else "/"))
        self.made_by_build += [""] * bool(_makes_pages(text))
        self._names_files = bool(re.search(r"(?i)relative.?(?:markdown.?)?links", text))
        is_bare = script.first("trailingSlash").text() == "never"
        self._end = (
            ".html" if script.first("build")["format"].text() == "file" else "" if is_bare else "/"
        )
        self.folders.append(("", self.root))
        for name in self.project.under(self.root):
            if name.endswith((".md", ".mdx", ".markdown")):
                self._add_page(name)
        locales = script.first("locales")
        self._add_fallbacks(
            [name for name, _ in locales.items()], script.first("defaultLocale").text()
        )
        for name in self.project.under(join(source, "pages")):
            if "[" in name and name.endswith(".astro"):
                self.made_by_build.append(name.partition("[")[0])
            else:
                self.add_route(f"/{stem_of(name)}".removesuffix("/index"))
        self.publish_as_they_are(join(self.home, script.first("publicDir").needed("public")))
        self.add_redirects((old, new.text()) for old, new in script.first("redirects").items())
        self.made_by_build += ["sitemap-", "llms"]
        if locales.is_computed:
            self.made_by_build += {
                f"{name.partition('/')[0]}/"
                for name in self.project.under(self.root)
                if re.match(r"\w\w(-\w+)?/", name)
            }

    def files_named(self, page: str, path: str, role: int) -> list[str]:
        is_bundled = role & Role.BY_NAME or (role & Role.EMBEDDED and not role & Role.RAW)
        if is_bundled and path.startswith(("~/", "@/", "/src/", "src/")):
            return [join(self.home, "src", path.lstrip("/").partition("/")[2])]
        return (
            [join(folder_of(page), path)]
            if (is_bundled or self._names_files) and path[0] != "/"
            else []
        )

    def can_name(self, file: str, role: int) -> bool:
        return bool(role & Role.EMBEDDED) or super().can_name(file, role)

    def _add_page(self, name: str) -> None:
        file = join(self.root, name)
        if name.rpartition("/")[2].startswith("_"):
            self.pages[file] = None
            return
        slug = "/".join(map(github_slug, stem_of(name).split("/")))
        slug = front_matter(self.project.text(file), "slug")["slug"].text(slug)
        self.publish(file, f"/{join(slug)}".removesuffix("/index") + self._end)

    def _add_fallbacks(self, locales: list[str], default: str) -> None:
        """A page that is not translated is shown in the default language."""
        start = "" if "root" in locales else f"{default}/"
        for route, file in list(self.routes.items()):
            if f"{route}/".startswith(start) and (start or route.partition("/")[0] not in locales):
                for locale in set(locales) - {"root"}:
                    self.add_route(join(locale, route[len(start) :]), file)
