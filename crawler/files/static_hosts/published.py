"""In a whole repository: which folder its host publishes."""

import contextlib
import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import filterfalse, islice

from crawler.files.project import Project, folder_of, folders_above, join
from crawler.files.settings.values import GeneratorSetting, UnreadableSettings, parse
from crawler.files.static_hosts import netlify
from crawler.files.static_hosts.wrangler import NAMES, output_of, parse_wrangler

SETTINGS = (*NAMES, "netlify.toml", "vercel.json")
SERVED_AT_THE_ROOT = ("", "public", "static", "src")  # by bundlers
_PAGES_SAMPLED = 20
_MANY_FILES = 5
_LEADS_UP = re.compile(r"""(?:href|src)=["'](\.\./[^"'#?]+)""")


class PublishedFolders:
    """Paths are from the repository's root."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._named_in = cache(lambda folder: dict(self._outputs_in(folder)))

    def builder_of(self, file: str) -> str | None:
        """The settings file by which the host publishes a build, and not the file as it is."""
        built = (name for name, output in self._above(file) if not self._project.has(output))
        return next(built, None)

    def is_served_as_it_is(self, file: str) -> bool:
        """Whether it lies in a subfolder that a host's settings name, or that has its own."""
        named = [output for _, output in self._above(file)]
        named += (each for each in folders_above(file) if self._has_rules_of_its_own(each))
        return any(file.startswith(f"{each}/") and each in self.kept_in_git for each in named)

    @cached_property
    def kept_in_git(self) -> list[str]:
        """The published folders that need no build, since the repository has them."""
        homes = {folder_of(file) for file in self._project.files if file.endswith(SETTINGS)}
        outputs = {output for home in homes for output in self._named_in(home).values()}
        with_rules = (folder_of(f) for f in self._project.files if f.endswith("/_redirects"))
        outputs.update(filter(self._is_a_plain_site, with_rules))
        kept = (output for output in outputs if output and self._project.is_folder(output))
        return sorted(filterfalse(self._is_part_of_a_larger_site, kept))

    def _has_rules_of_its_own(self, folder: str) -> bool:
        """An app keeps the `_redirects` of its build in one of the folders that it copies."""
        is_copied = folder.rpartition("/")[2] in SERVED_AT_THE_ROOT
        return not is_copied and self._project.has(join(folder, "_redirects"))

    def _is_part_of_a_larger_site(self, output: str) -> bool:
        """Whether two hosts have settings above it, and its pages use many files outside it."""
        project = self._project
        files = (join(folder, name) for folder in folders_above(output) for name in SETTINGS)
        if sum(map(project.has, files)) < 2:
            return False
        pages = (join(output, name) for name in project.under(output) if name.endswith(".html"))
        used = {
            join(folder_of(page), path)
            for page in islice(pages, _PAGES_SAMPLED)
            for path in _LEADS_UP.findall(project.text(page))
        }
        outside = (path for path in used if not path.startswith(f"{output}/"))
        return sum(map(project.has, outside)) >= _MANY_FILES

    def _above(self, file: str) -> Iterator[tuple[str, str]]:
        return (pair for folder in folders_above(file) for pair in self._named_in(folder).items())

    def _outputs_in(self, folder: str) -> Iterator[tuple[str, str]]:
        """Each host's settings file in a folder, with the folder that it publishes."""
        for name in SETTINGS:
            with contextlib.suppress(UnreadableSettings):
                text = self._project.text(file := join(folder, name))
                if output := text and _output_in(name, text):
                    yield file, join(folder, output)
                elif text and name not in NAMES and self._is_a_plain_site(folder):
                    yield file, folder
                elif text and name == "vercel.json" and self._has_only_public_pages(folder):
                    yield file, join(folder, "public")

    def _has_only_public_pages(self, folder: str) -> bool:
        """Vercel publishes a folder of that name, unless the project has a build."""
        project = self._project
        settings, package = (
            parse(project.text(join(folder, name)) or "{}", name)
            for name in ("vercel.json", "package.json")
        )
        is_built = settings["builds"] or settings["framework"] or package["scripts"]["build"]
        return self._is_a_plain_site(join(folder, "public")) and not is_built

    def _is_a_plain_site(self, folder: str) -> bool:
        names = self._project.names_in(folder)
        return "package.json" not in names and ("index.html" in names or self._sends_home(folder))

    def _sends_home(self, folder: str) -> bool:
        """Whether a rule leads from "/" to one of its pages, so that it needs no index."""
        rules = netlify.rules_in_lines(self._project.text(join(folder, "_redirects"))).read
        targets = (rule.target.lstrip("/") for rule in rules if not rule.path)
        pages = (join(folder, name) for to in targets for name in (to, f"{to}.html"))
        return any(page.endswith(".html") and self._project.has(page) for page in pages)


def _output_in(name: str, text: str) -> str:
    if name in NAMES:
        return output_of(parse_wrangler(text, name))
    own: GeneratorSetting = parse(text, name)
    if publish := own["build"]["publish"].text():
        return join(own["build"]["base"].text(), publish) or "."
    return own["outputDirectory"].text()
