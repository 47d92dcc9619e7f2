"""Telling the sources of a site generator from Markdown that is read as it is."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from crawler.errors import UsageError
from crawler.rules.media import Media, media_of_name
from crawler.system.files import read_text
from crawler.system.tree import FileTree, Parts

# A generator's settings file, and the folders beside it that hold its sources. "." is its own.
_SOURCE_FOLDERS = {
    "mkdocs.yml mkdocs.yaml zensical.toml": "docs",
    "hugo.toml hugo.yaml hugo.json config.toml config.yaml config nuxt.config.ts pelicanconf.py": (
        "content"
    ),
    "docusaurus.config.js docusaurus.config.ts docusaurus.config.mjs": (
        "docs blog src versioned_docs i18n"
    ),
    "book.toml astro.config.mjs astro.config.ts astro.config.js": "src",
    "gatsby-config.js gatsby-config.ts next.config.js next.config.mjs": "content src pages",
    "_config.yml _quarto.yml conf.py .vitepress .vuepress _sidebar.md docfx.json": ".",
    ".eleventy.js eleventy.config.js eleventy.config.mjs eleventy.config.cjs": ".",
}
_TEMPLATE_FOLDERS = {"templates", "_templates", "layouts", "_layouts", "_includes", "overrides"}
_NAMED_FOLDER = re.compile(
    r"""^(?:docs_dir|contentDir|src)\s*[:=]\s*["']?([\w./-]+)""", re.MULTILINE
)
# Beside the settings file at a repository's root, these are read on GitHub.
_is_about_the_project = re.compile(r"(?:README|CONTRIBUTING|CHANGELOG|SECURITY)\.\w+").fullmatch


def generator_sources(tree: FileTree, pages: list[Parts]) -> Iterator[Parts]:
    @cache
    def source_folders(folder: Parts) -> frozenset[Parts]:
        """Those that the settings files in this folder and above it name."""
        above = source_folders(folder[:-1]) if folder else frozenset()
        return above.union((*folder, *Path(name).parts) for name in _named_in(tree, folder))

    for parts in pages:
        if len(parts) == 1 and _is_about_the_project(parts[0]):
            continue
        is_template = media_of_name(parts[-1]) is Media.HTML and _TEMPLATE_FOLDERS & set(parts)
        folders = source_folders(parts[:-1])
        if is_template or any(parts[: len(folder)] == folder for folder in folders):
            yield parts


def has_a_generator(files: Iterable[Parts]) -> bool:
    """Whether any is a generator's settings, whose site may be made of files from anywhere."""
    stems = {name.rpartition(".")[0] for names in _SOURCE_FOLDERS for name in names.split()}
    return not (stems - {"", "config", "conf"}).isdisjoint(p[-1].rpartition(".")[0] for p in files)


def _named_in(tree: FileTree, folder: Parts) -> Iterator[str]:
    for names, usual in _SOURCE_FOLDERS.items():
        found = (tree.find((*folder, name)) for name in names.split())
        for entry in (entry for entry in found if entry and entry.parts not in tree.exits):
            try:
                named = _NAMED_FOLDER.findall(read_text(Path(tree.path_of(entry.parts))))
            except UsageError:  # it is a folder, or cannot be read
                named = []
            yield from named or usual.split()
