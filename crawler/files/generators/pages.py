"""A source that a generator builds, as the readers and the repair see it."""

import re
from dataclasses import dataclass
from urllib.parse import quote, unquote

from crawler import urls
from crawler.files.generators.generator import Generator
from crawler.files.generators.resolution import Elsewhere, Found, Missing, Resolution, Undecidable
from crawler.files.project import folder_of, join
from crawler.files.sources.dialects import Dialect
from crawler.files.sources.roles import SourceRole, kind_of_link
from crawler.files.sources.source import DEAD_REFERENCE, UNRESOLVED
from crawler.parse.document import Role
from crawler.parse.links import has_template, is_absolute
from crawler.rules.media import media_of_name


@dataclass(frozen=True, slots=True)
class Unanswered:
    """A link that a generator's rules could not resolve."""

    written: str  # its path
    resolution: Resolution


@dataclass(frozen=True, slots=True)
class GeneratedPage:
    """A `BuiltPage`: it turns hrefs into paths for its generator, and the answers into hrefs."""

    generator: Generator
    file: str
    root: str  # the URL of the project
    unanswered: dict[tuple[str, int], Unanswered]  # by URL and mark, for all the generator's pages

    @property
    def dialect(self) -> Dialect:
        dialect = self.generator.dialect_of(self.file)
        if self.generator.shows_parts_with_anchors(self.file):
            dialect = dialect._replace(knows_anchors=False)
        return dialect._replace(knows_references=False) if self.is_a_part else dialect

    @property
    def is_a_part(self) -> bool:
        return self.generator.pages[self.file] is None

    @property
    def is_understood(self) -> bool:
        return self.generator.is_understood

    @property
    def text(self) -> str:
        return self.generator.project.text(self.file)

    def link(self, href: str, role: int) -> tuple[str, int]:
        address = href.strip().partition("#")[0]
        if role & SourceRole.UNRESOLVED:
            return self._cross_reference(href, role)
        if address.startswith("xref:"):
            return self._cross_reference(href, UNRESOLVED)
        if role & Role.MALFORMED or has_template(href):
            return href, role
        if address.startswith("pathname://"):  # Docusaurus leaves what follows as it is
            address, role = (
                address.removeprefix("pathname://"),
                role | SourceRole.FROM_BASE | SourceRole.RAW,
            )
        path = unquote(address.partition("?")[0])
        is_a_name = role & (SourceRole.BY_NAME | Role.EMBEDDED) and not re.match(
            r"\w*:?//|data:", path
        )
        if not path or (is_absolute(address) and not is_a_name):
            return href, role
        if path[0] == path[-1] == "`":  # a name in the code, for the plugin of an API reference
            return href, UNRESOLVED
        if join(folder_of(self.file), path).startswith("..") and self.dialect.is_github:
            return href, role  # as in `../../issues`
        return self.resolved(href, path, role, self.generator.resolve(self.file, path, role))

    def resolved(self, href: str, path: str, role: int, resolution: Resolution) -> tuple[str, int]:
        """The URL and the role of a link, given what the generator has made of its path."""
        _, mark, fragment = href.strip().partition("#")
        file = resolution.path
        is_unmade = file == self.generator.settings  # which stands for a page that no file makes
        if is_unmade and fragment:
            resolution = Undecidable(file, "the build makes or redirects its page", False)
        role |= kind_of_link(path, role)
        match resolution:
            case Elsewhere():
                return href, UNRESOLVED
            case Undecidable():
                role |= SourceRole.NEEDS_BUILD
            case Missing():
                role |= SourceRole.UNPUBLISHED
            case Found(rivals=rivals) if fragment and self._may_have(rivals, unquote(fragment)):
                return self._url_of(file), role  # it is not known which of them is meant
        if is_unmade and role & Role.MARKED:
            file = join(self.generator.root, path.replace("../", ""))
        if file.startswith(".."):
            file = join(folder_of(self.file), path.replace("../", ""))
        url = self._url_of(file)
        if role & Role.MARKED:
            self.unanswered.setdefault((url, role & Role.MARKED), Unanswered(path, resolution))
        return url + mark + fragment, role

    def _may_have(self, files: tuple[str, ...], anchor: str) -> bool:
        """Roughly, by the anchor's words. The settings stand for a page that may have any."""
        words = re.findall(r"[^\W\d_]+", anchor.lower())
        texts = (self.generator.project.text(file).lower() for file in files)
        return self.generator.settings in files or any(
            all(w in text for w in words) for text in texts
        )

    def _cross_reference(self, written: str, role: int) -> tuple[str, int]:
        match self.generator.file_with_label(self.file, written):
            case Found(path=file):
                return self._url_of(file), Role.HYPERLINK
            case Missing():
                return written, DEAD_REFERENCE
        return written, role

    def _url_of(self, file: str) -> str:
        return self.root + quote(file, urls.UNESCAPED, errors="surrogateescape")

    def spell(self, url: str, href: str, role: int) -> str | None:
        file, like = join(unquote(url.removeprefix(self.root))), unquote(href) or "./page.md"
        for path in self.generator.spellings(self.file, file, like):
            path = f"./{path}" if like.startswith("./") and path[0] not in "./" else path
            if self.generator.resolve(self.file, path, role) == Found(file):
                return quote(path, urls.UNESCAPED)
        return None


@dataclass(frozen=True, slots=True)
class NavigationFile(GeneratedPage):
    """A sidebar or a menu, whose entries are written relative to some folder of pages.

    To spell a new entry, we take that folder from the path that the dead one was resolved to.
    """

    def spell(self, url: str, href: str, role: int) -> str | None:
        dead = (each for each in self.unanswered.values() if each.written == href)
        tops = {each.resolution.path.removesuffix(href) for each in dead}
        file = unquote(url.removeprefix(self.root))
        if len(tops) != 1:
            return None
        if not media_of_name(href).is_source:
            return self._route(url, href)
        return file.removeprefix(top) if file.startswith(top := tops.pop()) else None

    def _route(self, url: str, href: str) -> str | None:
        """Only for an entry that starts from the site's root, and not from its section's."""
        page = self.generator.any_page
        if page is None or not href.startswith("/"):
            return None
        dead = {each.resolution.path for each in self.unanswered.values() if each.written == href}
        if dead != {self.generator.resolve(page, href, Role.HYPERLINK).path}:
            return None
        on_a_page = GeneratedPage(self.generator, page, self.root, self.unanswered)
        return on_a_page.spell(url, href, Role.HYPERLINK)
