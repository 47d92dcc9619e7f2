"""Sphinx, with MyST for its Markdown."""

import ast
import contextlib
import re
import warnings
from functools import cached_property

from crawler.files.generators.generator import Generator, base_of
from crawler.files.generators.project import folder_of, join, stem_of
from crawler.files.generators.resolution import Doubt, Found, Resolution, Undecidable
from crawler.files.generators.settings import GeneratorSetting, UnreadableSettings
from crawler.files.sources.dialects import Dialect, Syntax, docutils_slug, trimmed_slug
from crawler.files.sources.roles import SourceRole
from crawler.parse.document import Role
from crawler.system.patterns import glob_matcher

_SOURCES = (".rst", ".md", ".ipynb", ".txt")
_MADE = ("genindex", "modindex", "py-modindex", "search")
_makes_pages = re.compile(r"apidoc|autoapi|autodoc2|gallery|exhale|:toctree:").search
_names_a_file = re.compile(r"/|\.(?:md|rst|ipynb|html|txt|pdf|png|jpe?g|svg|zip)$").search
_LABEL = re.compile(r"(?m)^[ \t]*(?:\((\S+)\)=|\.\. _([^:\n]+):[ \t\r]*$)")


class Sphinx(Generator):
    """One project, as its `conf.py` describes it. That file is read, and never run."""

    package, major_versions = "sphinx", range(4, 10)
    dialect = Dialect(
        frozenset({Syntax.MYST, Syntax.ATTRIBUTES, Syntax.INDENTED_BLOCKS}),
        (trimmed_slug, docutils_slug),
    )

    def read(self) -> None:
        text = self.project.text(self.settings)
        if not re.search(r"(?m)^(?:project|extensions|html_theme|master_doc)\b|sphinx|\A\Z", text):
            return  # another program's
        own = _assignments(text)
        self.base, self.has_plugins = base_of(own["html_baseurl"].text()), bool(_makes_pages(text))
        self.is_understood = not re.search(r"\bimport \*|\bexec\(", text)  # of further settings
        self.add_templates(*own["templates_path"].texts())
        ends = [".rst", *(end for end in (".txt",) if end in str(own["source_suffix"].value))]
        if re.search("myst|recommonmark|m2r", text):
            ends.append(".md")
        if re.search("nbsphinx|myst.nb", text):
            ends.append(".ipynb")
        is_excluded = glob_matcher(own["exclude_patterns"].texts())
        self.folders.append(("", self.root))
        for name in self.project.under(self.root):
            if name.endswith(tuple(ends)) and not is_excluded(name):
                self.publish(file := join(self.root, name), f"{stem_of(name)}.html")
                self.add_route(stem_of(name), file)  # as the builder `dirhtml` has it
            elif not name.endswith(_SOURCES):
                self.add_route(f"_images/{name.rpartition('/')[2]}", join(self.root, name))
        for folder in own["html_extra_path"].texts():
            self.publish_as_they_are(join(self.root, folder))
        for folder in own["html_static_path"].texts():
            self.publish_as_they_are(join(self.root, folder), "_static")
        for name in _MADE:
            self.add_route(f"{name}.html")
        self.made_by_build += ["_modules/", "_sources/", "_downloads/", "objects.inv"]

    def resolve(self, page: str, path: str, role: int) -> Resolution:
        if role & SourceRole.BY_NAME and role & Role.PAGE and path.lstrip("/") in _MADE:
            return Found(self.settings)
        if role & SourceRole.BY_NAME and ":" in path:
            return Undecidable(path, Doubt.UNRESOLVED)  # in another project, by intersphinx
        if role & Role.EMBEDDED and path.endswith(".*"):  # the builder picks the format
            ends = (".svg", ".png", ".jpg", ".gif")
            targets = [self.resolve(page, path[:-2] + end, role) for end in ends]
            return next((each for each in targets if isinstance(each, Found)), targets[1])
        target = super().resolve(page, path, role)
        is_a_name = page.endswith(".md") and not role & (
            SourceRole.BY_NAME | Role.EMBEDDED | SourceRole.RAW
        )
        if isinstance(target, Found) or not is_a_name:
            return target
        if labelled := self._labels.get(path.lower()):
            return Found(labelled)
        # It may be a documented object.
        return target if _names_a_file(path) else Undecidable(target.path)

    def files_named(self, page: str, path: str, role: int) -> list[str]:
        is_a_route = role & SourceRole.RAW or (
            page.endswith(".rst") and not role & (SourceRole.BY_NAME | Role.EMBEDDED)
        )
        if is_a_route or (path.endswith(".html") and not role & SourceRole.BY_NAME):
            return []
        file = join(self.root if path[0] == "/" else folder_of(page), path)
        if not role & Role.PAGE or path.endswith(_SOURCES):
            return [file]
        documents = [file + end for end in (page[page.rfind(".") :], *_SOURCES)]
        return documents if role & SourceRole.BY_NAME else [file, *documents]

    def can_name(self, file: str, role: int) -> bool:
        """Any file that is named is copied."""
        return not self.project.is_folder(file)

    @cached_property
    def _labels(self) -> dict[str, str]:
        texts = ((page, self.project.text(page)) for page in self.pages)
        return {(a or b).lower(): page for page, text in texts for a, b in _LABEL.findall(text)}


def _assignments(program: str) -> GeneratorSetting:
    """Those of constants, at the top level."""
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(program).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise UnreadableSettings from None
    values = {}
    for statement in statements:
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            with contextlib.suppress(ValueError, TypeError):
                values[statement.targets[0].id] = ast.literal_eval(statement.value)
    return GeneratorSetting(values)
