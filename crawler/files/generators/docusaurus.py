"""Docusaurus: its plugins for docs, blogs and pages, with their versions and translations."""

import re

from crawler.files.generators.generator import Generator, base_of
from crawler.files.project import folder_of, join, stem_of
from crawler.files.settings.javascript import Script
from crawler.files.settings.values import (
    GeneratorSetting,
    UnreadableSettings,
    front_matter,
    parse,
)
from crawler.files.sources.dialects import Dialect, Syntax, github_slug, trimmed_slug
from crawler.files.sources.roles import SourceRole
from crawler.system.patterns import glob_matcher

_PAGES = (".md", ".mdx")
_NUMBER = re.compile(r"(?<![^/])(?!\d+[-_.]\d)\d+\s*[-_.]+\s*(?=[^-_.\s/])")
_DATE = re.compile(r"(.*?)(\d{4})[-/](\d\d?)[-/](\d\d?)[-/]?(.*)")
_makes_routes = re.compile(r"redocusaurus|typedoc-api|plugin-openapi\b(?!-)").search
_is_a_part = re.compile(r"(?:^|/)_").search


class Docusaurus(Generator):
    """One site, as its `docusaurus.config.js` describes it."""

    usual_folders = "docs ../docs blog src versioned_docs i18n"
    package, major_versions = "@docusaurus/core", (2, 3)
    adds_base = True
    dialect = Dialect(
        frozenset({Syntax.MDX}),
        (trimmed_slug, github_slug),
        theme_ids=frozenset({"__docusaurus", "__docusaurus_skipToContent_fallback"}),
    )

    def read(self) -> None:
        script = Script(self.project.text(self.settings))
        self.base = base_of(script.first("baseUrl").text())
        sites = [each["url"].text() for each in script.objects_with("baseUrl")]
        self.address = sites[-1].rstrip("/") + self.base if self.base and any(sites[-1:]) else ""
        self._has_slashes = bool(script.first("trailingSlash"))
        # Each page is `page/index.html`, unless it is `page.html` or that redirects to it.
        self._answers_html = (
            script.first("trailingSlash").is_off or "fromExtensions" in script.names
        )
        imports = [pair for pair in script.imports().items() if pair[1].startswith(".")]
        self._own_plugins = [name for name, path in imports if self._makes_headings(path)]
        self._rewritten: set[str] = set()  # pages that such a plugin may add to
        self._tops: dict[str, list[str]] = {}  # for each page, where its files are looked for
        presets = script.options_of(r"(?:@docusaurus/preset-)?classic") or [GeneratorSetting()]
        for kind, publish in ("docs", self._docs), ("blog", self._blog), ("pages", self._pages):
            plugins = script.options_of(rf"(?:@docusaurus/plugin-)?content-{kind}")
            for options in (*(preset[kind] for preset in presets), *plugins):
                if options.is_computed or presets[0].is_computed:
                    raise UnreadableSettings
                if not options.is_off:
                    publish(options)
        if not self.project.is_folder(self.root):
            raise UnreadableSettings  # it would not build, so its docs are named in some other way
        for folder in script.first("staticDirectories").texts() or ["static"]:
            self.publish_as_they_are(join(self.home, folder))
        if any(map(_makes_routes, script.packages())):
            self.made_by_build.append("")
        if "createRedirects" in script.names:
            self._add_computed_redirects(script.strings_in("createRedirects"))
        self.made_by_build += ["search/", *(f"{each}/" for each in script.first("locales").texts())]
        self.is_understood = script.is_plain_data

    def dialect_of(self, page: str) -> Dialect:
        is_open = page in self._rewritten
        return self.dialect._replace(knows_anchors=False) if is_open else self.dialect

    def files_named(self, page: str, path: str, role: int) -> list[str]:
        if path.startswith("@site/"):
            return [join(self.home, path.removeprefix("@site/"))]
        if role & (SourceRole.RAW | SourceRole.COMPONENT) or "." not in path.rpartition("/")[
            2
        ].strip("."):
            return []
        tops = self._tops.get(page, []) if path.endswith(_PAGES) else []
        if path[0] == "/":
            return [join(top, path) for top in (*tops, self.home)] if tops else []
        # A translation falls back on the original's files.
        inside = folder_of(page).removeprefix(tops[0]) if tops else ""
        others = [join(top, inside if path[0] == "." else "", path) for top in tops]
        return [join(folder_of(page), path), *others]

    def can_name(self, file: str, role: int) -> bool:
        is_bundled = not file.endswith((*_PAGES, ".html")) and not self.project.is_folder(file)
        return is_bundled or super().can_name(file, role)

    def file_at(self, route: str) -> str | None:
        bare = route.removesuffix(".html") if self._answers_html else route
        return super().file_at(route) or super().file_at(bare)

    def _add_computed_redirects(self, strings: list[str]) -> None:
        """Such a function puts an old folder in the place of one that has pages."""
        starts = (text.partition("${")[0].lstrip("/") for text in strings if text[:1] == "/")
        old = [s for s in starts if s and not any(route.startswith(s) for route in self.routes)]
        self.redirected += old or [""]

    def _docs(self, options: GeneratorSetting) -> None:
        folder = join(self.home, options["path"].needed("docs"))
        self.root = folder if self.root == self.home else self.root
        route, name = join(options["routeBasePath"].needed("docs")), options["id"].text("default")
        prefix = "" if name == "default" else f"{name}_"
        versions = self._data(join(self.home, f"{prefix}versions.json")).texts()
        last = options["lastVersion"].text(versions[0] if versions else "current")
        for version in (*versions, "current"):
            usual = "" if version == last else "next" if version == "current" else version
            start = join(route, options["versions"][version]["path"].text(usual))
            label = version if version == "current" else f"version-{version}"
            top = folder if label == version else join(self.home, f"{prefix}versioned_docs", label)
            self._version(options, top, start, [top])
            if not self.project.is_folder(top) and self.project.is_made_later(top):
                self.made_by_build.append(f"{start}/".lstrip("/"))
            plugin = "docusaurus-plugin-content-docs" + (f"-{name}" if prefix else "")
            for locale in self._locales():
                translated = join(self.home, "i18n", locale, plugin, label)
                self._version(options, translated, start, [translated, top])
            self.made_by_build += [f"{join(start, each)}/" for each in ("category", "tags")]
        sidebars = Script(
            self.project.text(join(self.home, options["sidebarPath"].text("sidebars.js")))
        )
        for index in sidebars.objects_with("slug"):
            self.add_route(join(route, index["slug"].text()))

    def _version(self, options: GeneratorSetting, top: str, start: str, tops: list[str]) -> None:
        self.folders.append((start, top))
        for name in self._sources(options, top, tops):
            meta = front_matter(self.project.text(join(top, name)), "id|slug|draft")
            # Neither a draft nor a translation without an original is built.
            if meta["draft"] or not self.project.has(join(tops[-1], name)):
                self.pages[join(top, name)] = None
                continue
            plain = name if options["numberPrefixParser"].is_off else _NUMBER.sub("", name)
            folder, _, stem = stem_of(plain).rpartition("/")
            *above, own = stem_of(name).lower().split("/")
            is_index = own in ("index", "readme", *above[-1:])
            self.ids.append(join(top, folder, meta["id"].text(stem)))
            slug = meta["slug"].text("./" if is_index else meta["id"].text(stem))
            self._publish(
                join(top, name), join(start, "" if slug[:1] == "/" else folder, slug), slug
            )
        for name in self.project.under(top):
            if "_category_." in name:
                self.add_route(join(start, self._data(join(top, name))["link"]["slug"].text()))

    def _data(self, file: str) -> GeneratorSetting:
        text = self.project.text(file)
        return parse(text, file) if text else GeneratorSetting()

    def _blog(self, options: GeneratorSetting) -> None:
        top = join(self.home, options["path"].needed("blog"))
        start = join(options["routeBasePath"].needed("blog"))
        self.folders.append((start, top))
        for name in self._sources(options, top, [top]):
            slug = stem_of(name).removesuffix("/index")
            if dated := _DATE.fullmatch(slug):
                slug = "/".join(dated.group(2, 3, 4)) + f"/{dated[1]}{dated[5]}"
            slug = front_matter(self.project.text(join(top, name)), "slug")["slug"].text(slug)
            self._publish(join(top, name), join(start, slug), slug)
            self.add_route(start)
        lists = ("tags", "page", "archive", "authors", "rss.xml", "atom.xml", "feed.json")
        self.made_by_build += [f"{join(start, each)}/" for each in lists]

    def _pages(self, options: GeneratorSetting) -> None:
        top = join(self.home, options["path"].needed("src/pages"))
        start = join(options["routeBasePath"].needed(""))
        pages = self._sources(options, top, [top])
        for name in self.project.under(top):
            slug = f"/{stem_of(name)}".removesuffix("/index")
            if name in pages:
                slug = front_matter(self.project.text(join(top, name)), "slug")["slug"].text(slug)
                self._publish(join(top, name), join(start, slug), slug)
            elif name.endswith((".js", ".jsx", ".ts", ".tsx")):
                self.add_route(join(start, slug))

    def _sources(self, options: GeneratorSetting, top: str, tops: list[str]) -> list[str]:
        """Those that are pages. Parts of pages are covered, but have no route."""
        is_excluded = glob_matcher(options["exclude"].texts())
        names = [n for n in self.project.under(top) if n.endswith(_PAGES) and not is_excluded(n)]
        files = [join(top, name) for name in names]
        self._tops |= dict.fromkeys(files, tops)
        plugins = [
            each for key, each in options.items() if key.endswith(("markPlugins", "hypePlugins"))
        ]
        if any(
            plugin[0].is_any_of(self._own_plugins) or plugin.is_any_of(self._own_plugins)
            for each in plugins
            for plugin in each
        ):
            self._rewritten.update(files)
        self.pages |= {join(top, name): None for name in names if _is_a_part(name)}
        return [name for name in names if not _is_a_part(name)]

    def _makes_headings(self, module: str) -> bool:
        stem = stem_of(join(self.home, module))
        files = [stem + end for end in (".js", ".mjs", ".ts", ".mts")]
        files += (join(stem, name) for name in self.project.under(stem))
        return any("heading" in self.project.text(file).lower() for file in files)

    def _publish(self, file: str, route: str, slug: str) -> None:
        self.publish(file, f"{route}/" if self._has_slashes or slug.endswith("/") else route)

    def _locales(self) -> set[str]:
        return {name.partition("/")[0] for name in self.project.under(join(self.home, "i18n"))}
