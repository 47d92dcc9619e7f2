"""Jekyll, with the plugins that GitHub Pages switches on."""

import re

from crawler.files.generators.generator import Generator, base_of
from crawler.files.generators.resolution import Found, Missing, Resolution
from crawler.files.generators.unknown import is_about_the_project
from crawler.files.generators.versions import major_version
from crawler.files.project import folder_of, join, stem_of
from crawler.files.settings.values import (
    GeneratorSetting,
    UnreadableSettings,
    front_matter,
    parse,
)
from crawler.files.sources.dialects import (
    KRAMDOWN_NOTE_IDS,
    Dialect,
    Syntax,
    github_slug,
    trimmed_slug,
    typeset_slug,
)
from crawler.files.sources.roles import SourceRole
from crawler.rules.media import media_of_name
from crawler.system.patterns import glob_matcher
from crawler.urls import with_slash_of

_SYNTAX = frozenset(
    {Syntax.LIQUID, Syntax.ATTRIBUTES, Syntax.MARKDOWN_IN_HTML, Syntax.INDENTED_BLOCKS}
)
_STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "none": "/:categories/:title:output_ext",
}
_POST = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)-(.*)")
_KEYS = "permalink|slug|redirect_from|categories|category|date"


def _kramdown_slug(heading: str) -> str:
    words = re.sub(r"[^a-zA-Z0-9 -]", "", re.sub(r"^[^a-zA-Z]+", "", heading.strip()))
    return words.replace(" ", "-").lower() or "section"


class Jekyll(Generator):
    """One site, as its `_config.yml` describes it."""

    package, major_versions = "jekyll", (3, 4)

    def read(self) -> None:
        own = self._own = parse(self.project.text(self.settings), self.settings)
        is_hexos = own["source_dir"] or major_version(self.project, self.home, "hexo")
        if is_hexos or own["execute"] or self.project.has(join(self.home, "_toc.yml")):
            raise UnreadableSettings  # Hexo's, or Jupyter Book's
        self.root = join(self.home, own["source"].needed("."))
        has_a_domain = own["baseurl"].value is not None or self.project.has(
            join(self.root, "CNAME")
        )
        self.base = base_of(own["baseurl"].text() or "/") if has_a_domain else None
        ids, plain = self.add_templates("_layouts", "_includes")
        is_gfm = own["kramdown"]["input"].text("GFM").upper() == "GFM"
        slugs = (typeset_slug, trimmed_slug) if is_gfm else (_kramdown_slug,)
        self.dialect = Dialect(
            _SYNTAX,
            slugs,
            note_ids=KRAMDOWN_NOTE_IDS,
            theme_ids=ids | {"markdown-toc"},
            plain_parts=plain,
        )
        self._posts: dict[str, str] = {}
        self._plain: set[str] = set()  # without front matter
        self.folders.append(("", self.root))
        is_excluded = glob_matcher(f"/{each.lstrip('/')}" for each in own["exclude"].texts())
        self._excluded: set[str] = set()
        for name in self.project.under(self.root):
            if is_excluded(name):
                self._excluded.add(join(self.root, name))
            elif not name.startswith((".", "node_modules/", "vendor/")):
                self._add(name)
        self.made_by_build += ["feed", "page2", "assets/css/", "assets/js/", "assets/main.css"]
        if any("archives" in name or "paginate" in name for name in own["plugins"].texts()):
            self.made_by_build += ["tag", "categor", "page", "blog/page"]
        plugins = self.project.under(folder := join(self.root, "_plugins"))
        makers = (name for name in plugins if "Generator" in self.project.text(join(folder, name)))
        self.plugin = next((f"_plugins/{name}" for name in makers), "")
        self.address = own["url"].text() and own["url"].text().rstrip("/") + (self.base or "/")
        self.is_understood = not plugins

    def dialect_of(self, page: str) -> Dialect:
        # A page without front matter is as much read on GitHub.
        if page in self._plain:
            return self.dialect._replace(is_github=True, slugs=(github_slug, *self.dialect.slugs))
        return self.dialect

    def files_named(self, page: str, path: str, role: int) -> list[str]:
        if role & SourceRole.BY_NAME:
            inside = self._own["collections_dir"].text()
            return [
                self._posts.get(path.rpartition("/")[2], join(self.root, path)),
                join(self.root, inside, path),
            ]
        if page in self._plain:
            return [
                join(start, path)
                for start in (("", self.root) if path[0] == "/" else (folder_of(page),))
            ]
        if not media_of_name(path).is_source or role & (SourceRole.RAW | SourceRole.FROM_BASE):
            return []
        return [join(self.root if path[0] == "/" else folder_of(page), path)]

    def resolve(self, page: str, path: str, role: int) -> Resolution:
        target = super().resolve(page, path, role)
        is_left_out = isinstance(target, Found) and target.path in self._excluded
        is_on_the_site = page not in self._plain and not role & SourceRole.INCLUDED
        return Missing(target.path) if is_left_out and is_on_the_site else target

    def can_name(self, file: str, role: int) -> bool:
        return True

    def _add(self, name: str) -> None:
        file, inside = (
            join(self.root, name),
            name.removeprefix(self._own["collections_dir"].text() + "/"),
        )
        is_a_page = media_of_name(name).is_page
        may_be_filled = is_a_page or name.endswith((".scss", ".sass", ".xml", ".json", ".txt"))
        meta = front_matter(self.project.text(file), _KEYS) if may_be_filled else GeneratorSetting()
        collection = inside[1:].partition("/")[0] if inside[0] == "_" else ""
        if "_posts/" in name and (post := _POST.fullmatch(stem_of(name).rpartition("/")[2])):
            self._posts[post[0]] = file
            route = self._post_route(inside, post, meta)
        elif collection in (collections := self._own["collections"].named()):
            if meta.value is not None and not collections[collection]["output"]:
                self.pages[file] = None  # other pages show its text
                return
            route = self._collection_route(collection, inside.partition("/")[2], meta)
        elif re.search(r"(?:^|/)[_.]", name) and not set(name.split("/")) & set(
            self._own["include"].texts()
        ):
            return
        elif is_a_page:
            route = self._page_route(name, meta)
        else:
            route = meta["permalink"].text(re.sub(r"\.s[ac]ss$", ".css", name))
        self.publish(file, route)
        for address in (route, *meta["redirect_from"].texts()):
            self.add_route(address, file)
            if is_a_page and not address.endswith(("/", ".html")):
                self.add_route(f"{address}.html", file)  # the file that Jekyll writes for it
        if meta.value is None and media_of_name(name).is_source:
            self._plain.add(file)
            self.add_route(name, file)  # without the plugins it is copied as it is
            if name.lower().endswith("readme.md"):
                self.add_route(folder_of(name), file)
            if is_about_the_project(file) and self.project.has(join(self.root, "_layouts")):
                del self.pages[file]

    def _page_route(self, name: str, meta: GeneratorSetting) -> str:
        folder, _, stem = stem_of(name).rpartition("/")
        is_pretty = self._style().endswith("/") and meta.value is not None
        usual = (
            "/:path/" if stem == "index" else "/:path/:basename" + ("/" if is_pretty else ".html")
        )
        return _filled(self._permalink(name, "pages", meta) or usual, path=folder, basename=stem)

    def _collection_route(self, collection: str, name: str, meta: GeneratorSetting) -> str:
        if meta.value is None:
            return join(collection, name)
        usual = "/:collection/:path" + ("/" if self._style().endswith("/") else ".html")
        rule = self._own["collections"].named()[collection]["permalink"].text(usual)
        rule = self._permalink(f"_{collection}/{name}", collection, meta) or rule
        stem = stem_of(name).rpartition("/")[2]
        title, slug = meta["slug"].text(stem), re.sub(r"[\W_]+", "-", stem).lower()
        route = _filled(
            rule,
            collection=collection,
            path=stem_of(name),
            name=slug,
            title=title,
            slug=title.lower(),
        )
        self.add_route(route.removesuffix("index/"), join(self.root, f"_{collection}", name))
        return route

    def _post_route(self, name: str, post: re.Match[str], meta: GeneratorSetting) -> str:
        dated = re.match(r"(\d{4})-(\d\d)-(\d\d)", meta["date"].text()) or post
        given = " ".join(meta["categories"].texts() + meta["category"].texts())
        categories = join(name.partition("_posts/")[0], *given.lower().split())
        rule = self._permalink(name, "posts", meta) or self._own["collections"]["posts"][
            "permalink"
        ].text(self._style())
        title = meta["slug"].text(post[4]).replace(" ", "-")
        dates = {"year": dated[1], "month": dated[2].zfill(2), "day": dated[3].zfill(2)}
        if re.search(r":(?:y_day|i_|short_|week|hour)", rule) or rule[0] not in "/:":
            self.made_by_build += [dated[1], categories or dated[1]]
        return _filled(rule, categories=categories, title=title, slug=title.lower(), **dates)

    def _permalink(self, name: str, kind: str, meta: GeneratorSetting) -> str:
        """Its own, or that of the last default that covers it."""
        rules = [
            default["values"]["permalink"].text()
            for default in self._own["defaults"]
            if name.startswith(default["scope"]["path"].text())
            and default["scope"]["type"].text(kind) == kind
        ]
        return next(filter(None, (meta["permalink"].text(), *reversed(rules))), "")

    def _style(self) -> str:
        style = self._own["permalink"].text() or "date"
        return _STYLES.get(style, style)


def _filled(rule: str, **values: str) -> str:
    values["output_ext"] = ".html"
    route = re.sub(r":([a-z_]+)", lambda key: values.get(key[1], ""), rule)
    return with_slash_of(join(route), route)
