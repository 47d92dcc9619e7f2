"""MkDocs, with Python-Markdown and the extensions that Material uses."""

import re
import unicodedata
from functools import partial

from crawler.files.generators.generator import Generator
from crawler.files.generators.resolution import Resolution, Undecidable
from crawler.files.project import folder_of, join, stem_of
from crawler.files.settings.python import PythonScript
from crawler.files.settings.values import GeneratorSetting, UnreadableSettings, parse
from crawler.files.sources.dialects import KRAMDOWN_NOTE_IDS, Dialect, Syntax
from crawler.files.sources.roles import SourceRole
from crawler.rules.media import media_of_name
from crawler.system.patterns import glob_matcher

_OF_THE_THEMES = ("img/favicon.ico", "assets/images/favicon.png")
_SYNTAX = {Syntax.INDENTED_BLOCKS, Syntax.ATTRIBUTES, Syntax.MARKDOWN_IN_HTML, Syntax.SNIPPETS}
# These make no page at a route that the settings do not tell.
_is_plain_plugin = re.compile(
    r"search|redirects|mkdocstrings|autorefs|macros|blog|tags|social|minify.*|git-.*|glightbox|meta"
    r"|offline|privacy|optimize|typeset|awesome-.*|section-index|literate-nav|include-markdown|mike"
    r"|mermaid2|.*jupyter|exclude.*|htmlproofer|table-reader|markdownextradata|markdown-exec|rss|"
).fullmatch
_RUNS_TEMPLATES = {"macros", "include-markdown", "markdownextradata", "markdown_include.include"}


def _slug(heading: str, *, keeps_letters: bool = False) -> str:
    text = re.sub(r":[a-z][\w+-]*:", "", heading)  # an emoji or an icon
    if not keeps_letters:
        text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", text).strip().lower())


def _pymdownx_slug(heading: str, *, is_lower: bool) -> str:
    text = unicodedata.normalize("NFC", re.sub(r":[a-z][\w+-]*:", "", heading)).strip()
    return re.sub(r"[^\w\- ]", "", text.lower() if is_lower else text).replace(" ", "-")


class MkDocs(Generator):
    """One site, as its `mkdocs.yml` describes it."""

    usual_folders = "docs"
    package, major_versions = "mkdocs", (1,)

    def read(self) -> None:
        own = parse(self.project.text(self.settings), self.settings)
        if parent := own["INHERIT"].text():
            inherited = self.project.text(join(self.home, parent))
            base = parse(inherited, join(self.home, parent))
            self.is_understood = bool(inherited) and not base["INHERIT"]
            own = GeneratorSetting({key: each.value for key, each in base.items() + own.items()})
        self.root = join(self.home, own["docs_dir"].needed("docs"))
        if not self.project.is_folder(self.root):
            raise UnreadableSettings
        plugins = {name.removeprefix("material/"): v for name, v in own["plugins"].named().items()}
        extensions = own["markdown_extensions"].named()
        self.publish_at(own["site_url"].text())
        if own["extra"]["version"]["provider"]:
            self.base = None  # each version is published in a folder of its own
        hooks = (self.project.text(join(self.home, hook)) for hook in own["hooks"].texts())
        self._events = {name for hook in hooks for name in PythonScript.leniently(hook).names}
        unknown = [f"the plugin {name}" for name in plugins if not _is_plain_plugin(name)]
        self.plugin = "a hook" if "on_files" in self._events else "".join(unknown[:1])
        self._has_folders = not own["use_directory_urls"].is_off
        self._has_root_links = (
            own["validation"]["links"]["absolute_links"].text() == "relative_to_docs"
        )
        self._has_root_links |= own["validation"]["absolute_links"].text() == "relative_to_docs"
        self._snippets = extensions.get("pymdownx.snippets", GeneratorSetting())[
            "base_path"
        ].texts()
        self._publish_sources(own["exclude_docs"].text())
        overrides = own["theme"]["custom_dir"].text("overrides")
        theme_ids = self.add_templates(overrides)[0]
        self.publish_as_they_are(join(self.home, overrides))
        self.dialect = self._dialect(plugins, extensions, own)._replace(theme_ids=theme_ids)
        for old, new in plugins.get("redirects", GeneratorSetting())["redirect_maps"].items():
            self.add_route(self._route_of(old), self.file_at(self._route_of(new.text())))
        self.made_by_build += ["assets/javascripts/", "assets/stylesheets/", "search/", "feed_"]
        if "blog" in plugins:  # its posts are published under their dates and titles
            folder = join(plugins["blog"]["blog_dir"].text("blog"))
            self.made_by_build.append(f"{folder}/".lstrip("/"))

    def files_named(self, page: str, path: str, role: int) -> list[str]:
        if role & SourceRole.BY_NAME:  # a snippet
            return [join(self.home, base, path) for base in (*self._snippets, ".", self.root)]
        if path[0] == "/" and self._has_root_links and not role & SourceRole.RAW:
            return [join(self.root, path)]
        return super().files_named(page, path, role)

    def absent(self, file: str) -> Resolution:
        if file in (join(self.root, name) for name in _OF_THE_THEMES):
            return Undecidable(file, "the theme may have it", False)
        return super().absent(file)

    def _publish_sources(self, excluded: str) -> None:
        self.folders.append(("", self.root))
        is_excluded = glob_matcher([".*", "/templates/", *excluded.splitlines()])
        for name in sorted(self.project.under(self.root), key=lambda name: "README" in name):
            if not is_excluded(name):
                is_a_page = name.endswith((".md", ".markdown", ".mdown", ".mkd", ".ipynb"))
                if is_a_page or not media_of_name(name).is_source:
                    self.publish(join(self.root, name), self._route_of(name) if is_a_page else name)
                else:
                    self.published[join(self.root, name)] = name

    def _route_of(self, name: str) -> str:
        if stem_of(name).rpartition("/")[2] in ("index", "README"):
            return f"{folder_of(name)}/".lstrip("/")
        return stem_of(name) + ("/" if self._has_folders else ".html")

    def _dialect(
        self,
        plugins: dict[str, GeneratorSetting],
        extensions: dict[str, GeneratorSetting],
        own: GeneratorSetting,
    ) -> Dialect:
        names, toc = plugins.keys() | extensions.keys(), extensions.get("toc", GeneratorSetting())
        syntax = (
            _SYNTAX | {Syntax.API_BLOCKS} | ({Syntax.MACROS} if names & _RUNS_TEMPLATES else set())
        )
        if "on_page_markdown" in self._events:
            syntax |= {Syntax.HOOKS, Syntax.MACROS}
        function = toc["slugify"].text(toc["slugify"]["python"].text())
        slug, is_known = (
            partial(_slug, keeps_letters="unicode" in function),
            "markdown." in function,
        )
        if function.startswith("pymdownx."):
            is_lower = bool(toc["slugify"]["kwds"]["case"]) or function.endswith("uslugify")
            slug, is_known = partial(_pymdownx_slug, is_lower=is_lower), True
        is_usual = (is_known or not function) and toc["separator"].text("-") == "-"
        appends = extensions.get("pymdownx.snippets", GeneratorSetting())["auto_append"]
        return Dialect(
            frozenset(syntax),
            (slug, _slug),
            note_ids=KRAMDOWN_NOTE_IDS,
            before_number="_",
            numbers_empty_slugs=True,
            knows_slugs=is_usual,
            knows_references=not (names & {"mkdocstrings", "autorefs"} or appends or own["hooks"]),
        )
