"""Generators whose rules we do not have. A link that names no file is left to their build."""

import re

from crawler.files.generators.generator import Generator
from crawler.files.generators.project import Project, folder_of, join
from crawler.files.generators.resolution import Found, Resolution, Undecidable
from crawler.files.sources.dialects import Dialect, Syntax, github_slug, trimmed_slug
from crawler.rules.media import SOURCE_EXTENSIONS, media_of_name

# Their settings files, and the folders beside those that hold their sources.
_FOLDERS = {
    r"zensical\.toml|siteConfig\.js": "docs ../docs",
    r"nuxt\.config\.[jt]s|pelicanconf\.py|zola\.toml": "content",
    r"(?:gatsby-config|next\.config|svelte\.config)\.m?[jt]s": "content src pages app docs",
    r"(?:\.eleventy|eleventy\.config)\.[cm]?js|\.vuepress/config\.\w+|_sidebar\.md": ".",
    r"(?:docfx|mint)\.json|(?:myst|_bookdown|_site)\.yml|rspress\.config\.ts": ".",
    r"DESCRIPTION": "vignettes",
}
SETTINGS = "|".join(_FOLDERS)
_TEMPLATE_FOLDERS = {"templates", "_templates", "layouts", "_layouts", "_includes", "overrides"}
# At a repository's root, these are read on GitHub.
is_about_the_project = re.compile(
    r"(?:README|CONTRIBUTING|CHANGELOG|SECURITY)\.\w+|\.github/.*"
).fullmatch


class Unknown(Generator):
    """Covers the pages of any other generator."""

    is_understood = False
    dialect = Dialect(
        frozenset({Syntax.ATTRIBUTES, Syntax.INDENTED_BLOCKS}),
        (trimmed_slug, github_slug),
        knows_anchors=False,
        knows_references=False,
    )

    def read(self) -> None:
        name = self.settings.removeprefix(self.home).lstrip("/")
        self.cover(self.home, next(to for row, to in _FOLDERS.items() if re.fullmatch(row, name)))

    def cover(self, home: str, folders: str) -> None:
        self.home = self.root = home
        for folder in (join(home, name) for name in folders.split()):
            files = (join(folder, name) for name in self.project.under(folder))
            pages = (file for file in files if media_of_name(file).is_page)
            self.pages |= {page: None for page in pages if not is_about_the_project(page)}

    def resolve(self, page: str, path: str, role: int) -> Resolution:
        starts = [self.home, ""] if path[0] == "/" else [folder_of(page)]
        files = [join(start, path) for start in starts]
        stem = files[0].removesuffix(".html")
        files += (stem + end for end in SOURCE_EXTENSIONS)
        found = next(filter(self.project.has, files), None)
        return Undecidable(files[0]) if found is None else Found(found)


def templates_of(project: Project) -> Unknown:
    """HTML that is only a part of some program's pages."""
    generator = Unknown(project, "?")
    for file in project.files:
        if file.endswith((".html", ".htm")) and _TEMPLATE_FOLDERS.intersection(file.split("/")):
            generator.pages[file] = None
    return generator
