"""What shows a link to be dead under any generator: git's history, or the plain name of a file."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from crawler.files.generators.inference import (
    Key,
    is_a_page,
    key_of_file,
    key_of_route,
    locale_of,
)
from crawler.files.git.repository import Repository
from crawler.files.project import Project, folder_of, folders_above, join, stem_of
from crawler.files.test_data import is_test_data
from crawler.rules.media import Media, media_of_name, names_an_image

_RECENT = 100  # commits
_is_a_script = re.compile(
    r"\.(?:py|sh|rb|pl|[cm]?[jt]s|go|rs|R|jl|exs|cmake|gradle)$|(?:^|/)(?:Makefile|[Jj]ustfile|tox\.ini)$"
    r"|(?:^|/)(?:package\.json|\.readthedocs\.ya?ml)$|^\.github/workflows/"
).search
_is_navigation = re.compile(r"(?i)(?:sidebar|nav|menu|_meta|\.vitepress/|\.vuepress/)").search
_MAPPING = re.compile(r"""["'][.*?^]{0,9}(/[\w/-]+)([^"'\s]*)["']\s*:\s*["'](?:/|https?:)""")
_MAPPED_ANCHOR = re.compile(r"""#([\w-]+)["']\s*:\s*["']""")
_HEADING = re.compile(r"""(?:["'`]|\\n)#{2,6} ([\w ]+)""")
_DIRECTIVE = re.compile(r"(?m)^[ \t]*\{[^\w\s{]{1,2} *([\w./-]+\.md)")  # as in `{!a.md!}`
_BEFORE_THE_LETTERS = re.compile(r"^\W*\d+\W+(?=[^\W\d])")
_FILE_NAME = re.compile(r"(?<![\w-])[\w-]++(?:\.[\w-]++)++")


class Evidence:
    """For the paths of one project that no file has."""

    def __init__(self, project: Project, repository: Repository | None) -> None:
        self._project, self._repository = project, repository
        self._included: set[str] | None = None

    def was_removed(self, path: str, *, only_lately: bool = False) -> bool:
        """Whether a file once answered there, and nothing suggests that a build now makes it.

        Use `only_lately` if some setting may explain why its links have stayed for so long.
        """
        if self._repository is None or self.has_a_twin(path):
            return False
        if key_of_route(path)[:-1] in self._with_any_name:
            return False
        if self._is_named_by_a_script(path) and media_of_name(path) is Media.HTML:
            removed = self._removed_pages.get(key_of_route(path), ())
            if removed and path not in removed:
                return False  # the script may now write the page that a source used to make
        history = self._repository.history
        for file in (path, *self._removed_at(key_of_route(path))):
            age = history.last_seen(file)
            if age is None or self._project.has(file) or self._project.is_made_later(file):
                continue
            # A whole folder that went long ago, while its links stayed, is now made by the build.
            is_beside_others = self._project.is_folder(folder_of(file))
            # Many generators also make a page for a folder that has lost its index.
            may_be_made = self._is_named_by_a_script(file) or self._project.is_folder(path)
            if age <= _RECENT or (is_beside_others and not (may_be_made or only_lately)):
                return True
        return False

    def is_mapped_elsewhere(self, route: str) -> bool:
        """Whether a script pairs it, or a pattern for it, with another address."""
        route = "/" + route.lstrip("./").removesuffix(".md")
        return any(_may_match(route, *pattern) for pattern in self._mapped_by_scripts)

    def is_a_mapped_anchor(self, name: str) -> bool:
        """Whether a script pairs it with another address."""
        return name in self._mapped_anchors

    def is_a_scripted_heading(self, anchor: str) -> bool:
        """Whether a script holds a Markdown heading of these words, which it may add to a page."""
        return anchor.replace("-", " ").lower() in self._scripted_headings

    def may_be_included(self, part: str, pages: Iterable[str]) -> bool:
        """Whether one of the `pages`, which are the same at each call, names it in a directive."""
        if self._included is None:
            self._included = self._found_in(pages, _DIRECTIVE)
        return any(f"/{part}".endswith("/" + path.lstrip("./")) for path in self._included)

    def is_on_another_branch(self, path: str) -> bool:
        """On GitHub, `../assets/a.png` climbs from the root into the branch `assets`."""
        branch, _, name = path.removeprefix("../").partition("/")
        return bool(self._repository and name and self._repository.branch_has(branch, name))

    def may_be_on_another_branch(self, path: str) -> bool:
        """Whether it names one of the project's files, if its first name is taken for a branch."""
        branch, _, name = path.removeprefix("../").partition("/")
        is_a_name = branch != ".." and not self._project.has(branch)
        return bool(name) and is_a_name and self._project.has(name)

    def lies_beside(self, page: str, path: str) -> bool:
        return bool(path) and self._project.has(join(folder_of(page), path))

    def names_no_file(self, path: str) -> bool:
        """For a relative path: whether it plainly means a source or a picture that is not there."""
        if names_an_image(path):
            is_plain = not self._project.has_a_namesake(path)  # or it may be found elsewhere
        else:
            is_plain = media_of_name(path).is_source and not self.has_a_twin(path)
        if not (is_plain and self._project.is_folder(folder_of(path))) or self._project.has(path):
            return False
        return not (self._project.is_made_later(path) or self._is_named_by_a_script(path))

    def lies_above(self, page: str, path: str) -> bool:
        """Whether the path names a file if it starts from one of the folders that hold the page."""
        files = (join(folder, path) for folder in folders_above(page))
        return any(self._project.has(file) and not self._project.is_folder(file) for file in files)

    def is_a_route_above(self, page: str, route: str) -> bool:
        """Whether a route names a page if it starts from a folder between this page and the top."""
        keys = (key_of_route(join(folder, route)) for folder in folders_above(page) if folder)
        is_a_route = join(route) != "" and not media_of_name(route).is_source
        return is_a_route and not self._pages.isdisjoint(keys)

    def may_be_copied(self, page: str) -> bool:
        return page in self._project.copied_paths

    def is_written_by_a_script(self, path: str) -> bool:
        """A script names it, or a neighbour of which it may be made, as `a-full.md` of `a.md`."""
        name, extension = posixpath.splitext(posixpath.basename(path))
        beside = self._project.names_in(folder_of(path))
        sources = (n for n in beside if n.endswith(extension) and name.startswith(stem_of(n)))
        is_named = any(map(self._is_named_by_a_script, (path, *sources)))
        return is_named and not self._project.has(path) and not self.was_removed(path)

    def _removed_at(self, route: Key) -> list[str]:
        """A permalink may reorder the folders, as `/en/topics/a` does for `_topics/en/a.md`."""
        return self._removed_pages.get(route) or self._removed_by_names.get(_names_in(route), [])

    @cached_property
    def _removed_by_names(self) -> dict[Key, list[str]]:
        return {_names_in(key): files for key, files in self._removed_pages.items()}

    def has_a_twin(self, path: str) -> bool:
        """Whether the page is there with another extension, as an index, or with a number first."""
        return key_of_route(path) in self._originals and not locale_of(path)

    def _is_named_by_a_script(self, path: str) -> bool:
        return posixpath.basename(path) in self._named_by_scripts

    @cached_property
    def _pages(self) -> set[Key]:
        return set(map(key_of_file, filter(is_a_page, self._project.files)))

    @cached_property
    def _originals(self) -> set[Key]:
        """The pages that are there under a name without a locale."""
        keys = {key_of_file(f) for f in self._project.files if is_a_page(f) and not locale_of(f)}
        return keys | {tuple(_BEFORE_THE_LETTERS.sub("", name) for name in key) for key in keys}

    @cached_property
    def _with_any_name(self) -> set[Key]:
        """The folders in which a page such as `[name].tsx` answers for every name."""
        return {key[:-1] for key in self._pages if key and re.fullmatch(r"\[[\w-]+\]", key[-1])}

    @cached_property
    def _removed_pages(self) -> dict[Key, list[str]]:
        assert self._repository
        found = defaultdict(list)
        for file in filter(is_a_page, self._repository.history.removed_files()):
            found[key_of_file(file)].append(file)
        return found

    @cached_property
    def _named_by_scripts(self) -> set[str]:
        return self._found_in(filter(_is_a_script, self._project.files), _FILE_NAME)

    @cached_property
    def _mapped_by_scripts(self) -> set[tuple[str, str]]:
        files = (f for f in self._project.files if _is_a_script(f) or f.endswith("index.html"))
        return self._found_in(files, _MAPPING)

    @cached_property
    def _mapped_anchors(self) -> set[str]:
        scripts = (file for file in self._project.files if file.endswith((".js", ".ts")))
        return self._found_in(scripts, _MAPPED_ANCHOR)

    @cached_property
    def _scripted_headings(self) -> set[str]:
        files = (f for f in self._project.files if _is_a_script(f) and not is_test_data(f))
        found = (_HEADING.findall(self._project.text(file)) for file in files)
        return {heading.strip().lower() for headings in found for heading in headings}

    def _found_in(self, files: Iterable[str], pattern: re.Pattern[str]) -> set[Any]:
        read = (file for file in files if not (_is_navigation(file) or is_test_data(file)))
        return {found for file in read for found in pattern.findall(self._project.text(file))}


def _may_match(route: str, start: str, rest: str) -> bool:
    """`rest` is what follows the plain `start` of a pattern. Only its plain end is compared."""
    if not rest:
        return route.rstrip("/") == start.rstrip("/")
    end = re.split(r"[^\w/-]", rest.removesuffix(".md"))[-1]
    return route.startswith(start) and (not end.startswith("/") or route.endswith(end.rstrip("/")))


def _names_in(key: Key) -> Key:
    return (*sorted(folder.lstrip("-") for folder in key[:-1]), *key[-1:])
