"""Sphinx, with MyST for its Markdown."""

import posixpath
import re
from functools import cached_property

from crawler.files.generators.generator import Generator
from crawler.files.generators.labels import labels_in, plain_label, targets_in
from crawler.files.generators.resolution import Elsewhere, Found, Missing, Resolution, Undecidable
from crawler.files.project import folder_of, join, stem_of
from crawler.files.settings.python import PythonScript
from crawler.files.sources.dialects import Dialect, Syntax, docutils_slug, trimmed_slug
from crawler.files.sources.roles import SourceRole
from crawler.parse.document import Role
from crawler.system.patterns import glob_matcher

_SOURCES = (".rst", ".md", ".ipynb", ".txt")
_MADE = ("genindex", "modindex", "py-modindex", "search")
_USUAL_SETTINGS = ("project", "extensions", "html_theme", "master_doc", "root_doc", "sphinx", "*")
_makes_pages = re.compile(
    r"(?:[\w.]*[._])?(?:apidoc|autoapi|autodoc2|gen_gallery|exhale)(?:\.\w+)?"
).fullmatch
# Any other extension may define labels that stand in no source.
_defines_no_label = re.compile(
    r"sphinx\.ext\.\w+|myst_parser|\w+_theme|notfound\.extension|sphinxext\.(?:opengraph|rediraffe)"
    r"|sphinx_(?:copybutton|design|inline_tabs|tabs\.tabs|sitemap|reredirects|autodoc_typehints)"
).fullmatch
_REFERENCE = re.compile(r"(?s)[:{](?:std:)?(?:num)?ref[:}]`(?:.*<([^<>]+)>|([^!].*))`")
_names_a_file = re.compile(r"/|\.(?:md|rst|ipynb|html|txt|pdf|png|jpe?g|svg|zip)$").search
_DEFINITION = re.compile(r"(?m)^[ \t]*(?:(?:class|(?:async )?def) +(\w+)|(?:self\.)?(\w+) *[:=])")
_TITLE = re.compile(r"(?m)^#+ +(.+)|^[ \t]*(\S.*)\n[!-/:-@\[-`{-~]{2,}[ \t\r]*$")


class Sphinx(Generator):
    """One project, as its `conf.py` describes it. That file is read, and never run."""

    package, major_versions = "sphinx", range(4, 10)
    dialect = Dialect(
        frozenset({Syntax.MYST, Syntax.ATTRIBUTES, Syntax.INDENTED_BLOCKS}),
        (trimmed_slug, docutils_slug),
    )

    def read(self) -> None:
        script = PythonScript(self.project.text(self.settings), self.settings)
        has_a_first_page = any(self.project.has(join(self.root, f"index{end}")) for end in _SOURCES)
        if script.names and script.names.isdisjoint(_USUAL_SETTINGS) and not has_a_first_page:
            return  # another program's
        own, extensions = script.assignments(), script.strings_given_to("extensions")
        self.publish_at(own["html_baseurl"].text())
        self.is_understood = script.names.isdisjoint(("*", "exec", "globals"))  # further settings
        makers = sorted(filter(_makes_pages, extensions | script.names))
        makers += ["autosummary"] if "sphinx.ext.autosummary" in extensions else []
        self.plugin = "".join(makers[:1]) if self.is_understood else "what it imports"
        is_plain = all(map(_defines_no_label, extensions)) and "setup" not in script.names
        self._knows_labels = is_plain and not (self.plugin or own["intersphinx_mapping"].value)
        # By default, intersphinx looks in other projects for everything but documents.
        barred = own["intersphinx_disabled_reftypes"]
        self._borrows_documents = barred.value is not None and not re.search(
            r"\*|std:doc", " ".join(barred.texts())
        )
        self._has_docstrings = "sphinx.ext.autodoc" in extensions
        self._other_projects = {name.lower() for name, _ in own["intersphinx_mapping"].items()}
        self._labels_sections = "sphinx.ext.autosectionlabel" in extensions
        self._preamble = own["rst_prolog"].text() + "\n" + own["rst_epilog"].text()
        has_a_preamble = not script.names.isdisjoint(("rst_prolog", "rst_epilog"))
        self.dialect = self.dialect._replace(knows_references=not (has_a_preamble or self.plugin))
        self.add_templates(*own["templates_path"].texts())
        ends = [".rst", *(end for end in (".txt",) if end in str(own["source_suffix"].value))]
        parsers = " ".join([*extensions, *script.names])
        if re.search("myst|recommonmark|m2r", parsers) or not self.is_understood:
            ends.append(".md")
        if re.search("nbsphinx|myst.nb", parsers):
            ends.append(".ipynb")
        static = (*own["html_static_path"].texts(), *own["html_extra_path"].texts())
        copied = (f"/{join(folder)}/" for folder in static if join(folder))
        is_excluded = glob_matcher([*own["exclude_patterns"].texts(), *copied])
        self.folders.append(("", self.root))
        self._excluded = {
            join(self.root, n) for n in self.project.under(self.root) if is_excluded(n)
        }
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

    def dialect_of(self, page: str) -> Dialect:
        """In MyST, `#name` may also name a label or a documented object on any other page."""
        if not page.endswith(".md"):
            return self.dialect
        names = targets_in(self.project.text(page))
        shared = {n for n in names if n.lower() in self._labels or self._is_in_the_code(n)}
        has_objects = self._has_docstrings or not self._knows_labels
        may_name_one = has_objects and any("." in name for name in names - shared)
        return self.dialect._replace(shared_ids=frozenset(shared), knows_anchors=not may_name_one)

    def resolve(self, page: str, path: str, role: int) -> Resolution:
        if role & SourceRole.IN_CONTENTS and path.lstrip("/") in _MADE:
            return Found(self.settings)
        if role & SourceRole.BY_NAME and ":" in path:
            return Elsewhere(path)  # in another project, by intersphinx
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
        if _names_a_file(path):
            return target
        return Undecidable(target.path, "it may name a documented object")

    def cause_of_doubt(self, page: str, path: str, role: int, route: str | None) -> str:
        is_a_reference = role & SourceRole.BY_NAME and not role & SourceRole.IN_CONTENTS
        if self._borrows_documents and is_a_reference and role & Role.PAGE:
            return "intersphinx may find it in another project"
        return super().cause_of_doubt(page, path, role, route)

    def file_with_label(self, page: str, label: str) -> Resolution:
        written = _REFERENCE.fullmatch(label)
        name = plain_label(written[1] or written[2]) if written else ""
        if file := self._labels.get(name):
            return Found(file)
        is_known = self._knows_labels or self._names_a_section(name)
        is_ours = name and (is_known or name in self._earlier_labels)
        if not is_ours or name in _MADE or self._may_be_defined(name):
            return Elsewhere(label)
        return Missing(label)

    def files_named(self, page: str, path: str, role: int) -> list[str]:
        is_a_route = role & SourceRole.RAW or (
            page.endswith(".rst") and not role & (SourceRole.BY_NAME | Role.EMBEDDED)
        )
        if is_a_route or (path.endswith(".html") and not role & SourceRole.BY_NAME):
            return []
        file = join(self.root if path[0] == "/" else folder_of(page), path)
        is_a_documents_name = role & SourceRole.BY_NAME and role & Role.PAGE
        if is_a_documents_name and page.startswith(self.root):
            # As in a URL, ".." leads no higher than the top.
            here = "/" + folder_of(page).removeprefix(self.root).lstrip("/")
            file = join(self.root, posixpath.normpath(posixpath.join(here, path)))
        may_have_an_extension = not is_a_documents_name or role & SourceRole.IN_CONTENTS
        if not role & Role.PAGE or (path.endswith(_SOURCES) and may_have_an_extension):
            return [file]
        documents = [file + end for end in (page[page.rfind(".") :], *_SOURCES)]
        return documents if role & SourceRole.BY_NAME else [file, *documents]

    def can_name(self, file: str, role: int) -> bool:
        """Any file that is named is copied, but an excluded document is no document."""
        is_a_documents_name = role & SourceRole.BY_NAME and role & Role.PAGE
        return not (
            self.project.is_folder(file) or (is_a_documents_name and file in self._excluded)
        )

    def _is_in_the_code(self, name: str) -> bool:
        """Whether autodoc may describe an object of this name. A heading's slug has no capital."""
        may_be_one = self._has_docstrings and ("." in name or not name.islower())
        return may_be_one and name.rpartition(".")[2] in self._objects

    @cached_property
    def _objects(self) -> set[str]:
        files = [file for file in self.project.files if file.endswith((".py", ".pyi", ".pyx"))]
        found = (a or b for file in files for a, b in _DEFINITION.findall(self.project.text(file)))
        return {*found, *(name for file in files for name in stem_of(file).split("/"))}

    def _names_a_section(self, name: str) -> bool:
        """As `usage:Firing` does, for a heading of the project's own document `usage`."""
        document = name.partition(":")[0] if self._labels_sections and ":" in name else ""
        is_ours = document and document not in self._other_projects and self.is_understood
        return bool(is_ours and self.file_at(document))

    def _may_be_defined(self, name: str) -> bool:
        """By a heading, a docstring, or a file that a page includes."""
        if self._labels_sections and name.rpartition(":")[2] in self._titles:
            return True
        return name in self._labels_elsewhere

    @cached_property
    def _labels(self) -> dict[str, str]:
        return {name: page for page in self.pages for name in labels_in(self.project.text(page))}

    @cached_property
    def _earlier_labels(self) -> set[str]:
        """A label that the project itself has just had is not another project's."""
        return set(labels_in(self.project.recent_lines(self.root, r"^ *(\.\. _|\(.*\)=)")))

    @cached_property
    def _labels_elsewhere(self) -> set[str]:
        ends = (*_SOURCES, ".inc", *((".py", ".pyx", ".pyi") if self._has_docstrings else ()))
        files = (f for f in self.project.files if f.endswith(ends) and f not in self.pages)
        texts = (self._preamble, *map(self.project.text, files))
        return {name for text in texts for name in labels_in(text)}

    @cached_property
    def _titles(self) -> set[str]:
        files = (file for file in self.project.files if file.endswith(_SOURCES))
        found = (a or b for file in files for a, b in _TITLE.findall(self.project.text(file)))
        return {plain_label(re.sub(r"[`*]", "", title)).rpartition(":")[2] for title in found}
