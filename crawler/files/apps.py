"""The HTML and CSS of an application, whose links its bundler resolves."""

import contextlib
import posixpath
import re
from collections.abc import Iterator
from functools import cache

from crawler.files.page_parts import is_a_whole_page
from crawler.files.project import Project, folder_of, folders_above, join, stem_of
from crawler.files.settings.values import UnreadableSettings, parse
from crawler.files.static_hosts.published import SERVED_AT_THE_ROOT, PublishedFolders

_BUNDLERS = {
    *("vite", "webpack", "parcel", "rollup", "esbuild", "react-scripts", "next", "nuxt", "astro"),
    *("@angular/core", "@rsbuild/core", "@rspack/core", "@vue/cli-service", "@docusaurus/core"),
}
_SETTINGS = [f"{name}.config.{end}" for name in ("vite", "webpack") for end in ("js", "mjs", "ts")]
_COMPILED_FROM = {".js": (".ts", ".tsx", ".jsx"), ".css": (".scss", ".sass", ".less")}
_describes_a_build = re.compile(
    r"package\.json|pubspec\.yaml|Cargo\.toml|elm\.json|mix\.exs|pom\.xml|Makefile"
    r"|build\.(?:gradle|gradle\.kts|sbt)|.*\.(?:csproj|fsproj|edn)"
).fullmatch
_has_an_expression = re.compile(r"\{\{[^{}\n]+\}\}|[{<]%[^%\n]+%[}>]|<\?php").search


class Apps:
    """A file belongs to the app of the nearest `package.json`, if that has a bundler.

    Without one, a bundler's own settings file stands for it, or that of a host which publishes
    a build.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self.published = PublishedFolders(project)
        self._packages = cache(self._packages_in)

    def manifest_for(self, file: str) -> str | None:
        """In a workspace, the bundler may be in a manifest further up."""
        if self.published.is_served_as_it_is(file):
            return None
        if self.has_a_bundler(file):
            return self._manifests_above(file)[0]
        settings = (join(folder, name) for folder in folders_above(file) for name in _SETTINGS)
        return next(filter(self._project.has, settings), None) or self.published.builder_of(file)

    def has_a_bundler(self, file: str) -> bool:
        manifests = self._manifests_above(file)
        return any(not _BUNDLERS.isdisjoint(self._packages(each)) for each in manifests)

    def is_a_template(self, file: str) -> bool:
        """Whether some program fills it in or shows it in a page, and so decides on its routes."""
        text = self._project.text(file)
        is_a_part = not (is_a_whole_page(text) or stem_of(f"/{file}").endswith("/index"))
        return is_a_part or self.has_blanks(file)

    def has_blanks(self, file: str) -> bool:
        return _has_an_expression(self._project.text(file)) is not None

    def may_be_built(self, missing: str) -> bool:
        """For a script or a sheet: whether git ignores its place, or a source has its name."""
        beside = self._project.names_in(folder_of(missing))
        has_a_source = posixpath.basename(stem_of(missing)) in map(stem_of, beside)
        return has_a_source or self._project.is_made_later(missing)

    def is_an_output(self, missing: str) -> bool:
        return self.has_a_build(missing) and self._project.is_made_later(missing)

    def has_a_source(self, missing: str) -> bool:
        """Whether a compiler makes it of a file that lies beside it."""
        endings = _COMPILED_FROM.get(posixpath.splitext(missing)[1], ())
        return any(self._project.has(stem_of(missing) + ending) for ending in endings)

    def may_be_copied(self, missing: str) -> bool:
        """A build may take a file of that name from anywhere."""
        return self._project.has_a_namesake(missing)

    def keeps_none_like(self, missing: str) -> bool:
        """Whether its folder has no file of its type, so that those are not kept in git there."""
        extension = posixpath.splitext(missing)[1]
        return not any(
            name.endswith(extension) for name in self._project.names_in(folder_of(missing))
        )

    def has_a_build(self, file: str) -> bool:
        names = (name for folder in folders_above(file) for name in self._project.names_in(folder))
        return any(map(_describes_a_build, names))

    def answers(self, file: str, missing: str, manifest: str) -> bool:
        """Whether a link of `file`, which leads to `missing`, names a package or a public file."""
        manifests = self._manifests_above(file)
        packages = tuple(f"{name}/" for each in manifests for name in self._packages(each))
        if any(f"{path}/".startswith(packages) for path in _as_written(file, missing)):
            return True
        return any(map(self._project.has, public_places(file, missing, manifest)))

    def _manifests_above(self, file: str) -> list[str]:
        manifests = (join(folder, "package.json") for folder in folders_above(file))
        return list(filter(self._project.has, manifests))

    def _packages_in(self, manifest: str) -> set[str]:
        with contextlib.suppress(UnreadableSettings):
            own = parse(self._project.text(manifest), manifest)
            kinds = ("dependencies", "devDependencies", "peerDependencies")
            return {name for kind in kinds for name, _ in own[kind].items()}
        return set()


def public_places(file: str, missing: str, manifest: str) -> list[str]:
    """Where a bundler would look for the target of a link."""
    homes = {folder_of(manifest), folder_of(file)}
    folders = [join(home, top) for home in homes for top in SERVED_AT_THE_ROOT]
    return [join(folder, path) for path in _as_written(file, missing) for folder in folders]


def _as_written(file: str, missing: str) -> Iterator[str]:
    """The graph does not keep how a link was written, so each folder above may be its start."""
    for start in folders_above(file):
        if missing.startswith(f"{start}/".lstrip("/")):
            yield posixpath.relpath(missing, start or ".").lstrip("~").removeprefix("node_modules/")
