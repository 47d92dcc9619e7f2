"""Antora, whose links name a resource as `version@component:module:family$path`."""

import re
from collections.abc import Iterator
from functools import cached_property

from crawler.files.generators.generator import Generator
from crawler.files.generators.resolution import Elsewhere, Found, Resolution, Undecidable
from crawler.files.project import folder_of, join, stem_of
from crawler.files.settings.values import GeneratorSetting, parse
from crawler.files.sources.dialects import Dialect
from crawler.files.sources.roles import SourceRole
from crawler.parse.document import Role

_RESOURCE = re.compile(
    r"(?:(?P<version>[^@:$]+)@)?(?:(?:(?P<component>[^:$]+):)?(?P<module>[^:$]*):)?"
    r"(?:(?P<family>\w+)\$)?(?P<path>.*)",
    re.DOTALL,
)
_PLACE = re.compile(r"([^/]+)/(?:assets/)?(page|partial|example|image|attachment)s/(.+)")
_ALIASES = re.compile(r"(?m)^:page-aliases: *(.*)")


class Antora(Generator):
    """One component, as its `antora.yml` describes it."""

    usual_folders = "modules"
    package, major_versions = "@antora/cli", (3,)

    def read(self) -> None:
        own = parse(self.project.text(self.settings), self.settings)
        self.root, self._name = join(self.home, "modules"), own["name"].text()
        self.plugin = "a collector" if own["ext"] else ""
        given = self._playbooks_attributes() | _attributes_in(own)
        self.dialect = Dialect(attributes=tuple(given.items()))
        self._aliases: dict[str, str] = {}
        for name in self.project.under(self.root):
            file, place = join(self.root, name), _PLACE.fullmatch(name)
            module = name.partition("/")[0].replace("ROOT", "")
            if place and place[2] == "page" and not re.search(r"(?:^|/)_", place[3]):
                self.publish(file, join(module, f"{stem_of(place[3])}.html"))
                for alias in ",".join(_ALIASES.findall(self.project.text(file))).split(","):
                    self._aliases[stem_of(self._file_of(file, alias.strip(), "page"))] = file
            elif place and place[2] in ("image", "attachment"):
                self.publish(file, join(module, f"_{place[2]}s", place[3]))
            elif name.endswith(".adoc"):
                self.pages[file] = None

    def resolve(self, page: str, path: str, role: int) -> Resolution:
        if not role & (SourceRole.BY_NAME | Role.EMBEDDED):
            return super().resolve(page, path, role)
        resource, place = _parts(path), _PLACE.fullmatch(page.removeprefix(f"{self.root}/"))
        if resource["version"] or resource["component"] not in (None, self._name):
            return Elsewhere(path)
        if role & Role.EMBEDDED or role & Role.PAGE:
            file = self._file_of(page, path, "image" if role & Role.EMBEDDED else "page")
        elif resource["family"] or resource["module"] is not None:
            file = self._file_of(page, path, place[2] if place else "page")
        else:
            file = join(folder_of(page), path)
        is_hidden = role & Role.PAGE and file not in self.published and "/pages/" in file
        if (self.project.has(file) and not is_hidden) or (
            file := self._aliases.get(stem_of(file), file)
        ) in self.published:
            return Found(self.project.real(file))
        # A part's links start from the page that includes it, and a module may lie elsewhere.
        module = join(self.root, file.removeprefix(f"{self.root}/").partition("/")[0])
        is_a_part = place and place[2] in ("partial", "example") and resource["module"] is None
        if is_a_part:
            return Undecidable(file, "it starts from whichever page includes this one", False)
        if self.plugin or not self.project.has(module):
            source = self.plugin or "another repository"
            is_general = file in self._just_removed  # then git's history calls it broken
            return Undecidable(file, f"{source} may add it to {self.settings}", is_general)
        return self.absent(file)

    @cached_property
    def _just_removed(self) -> set[str]:
        return set(self.project.just_removed())

    def files_named(self, page: str, path: str, role: int) -> list[str]:
        return []

    def spellings(self, page: str, file: str, like: str) -> Iterator[str]:
        if place := _PLACE.fullmatch(file.removeprefix(f"{self.root}/")):
            path = f"{place[2]}${place[3]}" if "$" in like else place[3]
            if ":" not in like:
                yield path
            yield f"{place[1]}:{path}"
        yield from super().spellings(page, file, like)

    def _playbooks_attributes(self) -> dict[str, str]:
        """A playbook often lies in another repository. Then the style of ids is not known."""
        for folder in (self.home, folder_of(self.home), ""):
            if text := self.project.text(join(folder, "antora-playbook.yml")):
                return {"idprefix": "_", "idseparator": "_"} | _attributes_in(
                    parse(text, join(folder, "antora-playbook.yml"))
                )
        return {}

    def _file_of(self, page: str, reference: str, family: str) -> str:
        resource, here = _parts(reference), page.removeprefix(f"{self.root}/")
        module = resource["module"] or ("ROOT" if resource["component"] else here.partition("/")[0])
        path, place = resource["path"] or "", _PLACE.fullmatch(here)
        if path.startswith("./") and place:
            path = join(folder_of(place[3]), path)
        folder = f"{resource['family'] or family}s"
        older = join(self.root, module, "assets", folder)
        return join(older if self.project.has(older) else join(self.root, module, folder), path)


def _attributes_in(settings: GeneratorSetting) -> dict[str, str]:
    given = settings["asciidoc"]["attributes"].items()
    return {name: value.text().removesuffix("@") for name, value in given}


def _parts(reference: str) -> dict[str, str | None]:
    match = _RESOURCE.fullmatch(reference)
    assert match
    return match.groupdict()
