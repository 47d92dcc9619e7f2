"""Whether we know the rules by which a source is published.

A link that looks dead by the wrong rules is not dead, and a name that looks like it proves nothing.
The signs here can only withhold an edit, so it does no harm if one is seen too often.
"""

import contextlib
import posixpath
import re
from enum import Enum, auto

from crawler import urls
from crawler.files.folder import Folder
from crawler.files.site import FileSite
from crawler.files.tree import Parts
from crawler.files.written import names_a_source, split_written
from crawler.fix.layout import Layout
from crawler.rules.error_pages import is_a_shell
from crawler.rules.media import Media, media_of_name
from crawler.system.files import decoded

# Services such as GitBook and Mintlify publish the folder that holds one of these.
_MARKS = (".gitbook", "SUMMARY.md", "book.json", "docs.json")
_BYTES_READ = 16_000
_GITBOOK_SETTINGS = (".gitbook.yaml", ".gitbook.yml")


class RuleKnowledge(Enum):
    """How much we know of the rules that a file's links follow."""

    KNOWN = auto()
    # It has front matter or is MDX, so some generator builds it that we have not found. All of
    # them want a file's name spelt right, but their routes and anchors differ.
    ONLY_NAMES = auto()
    UNKNOWN = auto()

    def allow(self, old: str, new: str) -> bool:
        """Whether likeness is enough to change a link, as it is written, in this way."""
        if self is not RuleKnowledge.ONLY_NAMES:
            return self is RuleKnowledge.KNOWN
        before, after = split_written(old), split_written(new)
        extension, other = (posixpath.splitext(each.path)[1].lower() for each in (before, after))
        return bool(extension) and extension == other and before.fragment == after.fragment


def leaves_its_app(page: str, address: str, site: FileSite) -> bool:
    """Whether the new address lies outside the site of an HTML page in a repository.

    If the page has no generator, its folder counts as its site. A program often serves such a page,
    and may still serve the moved file at its old address, so an edit could break the link.
    """
    backend, folder = site.backend_of(page), site.folder_of(page)
    body = folder.body_of(page) if folder and folder.has_sources else None
    if not (
        backend and folder and body and body.media is Media.HTML and address.startswith(folder.base)
    ):
        return False
    file = folder.file_of(address)
    if file is None or names_a_source(file[-1]):  # only a forge shows folders and sources as pages
        return True
    if folder.file_of(folder.base):  # the whole repository is one site
        return False
    root = next(filter(page.startswith, backend.site_roots), urls.folder_of(page))
    return not address.startswith(root)


def rules_of(page: str, layout: Layout, site: FileSite) -> RuleKnowledge:
    if built := site.built_page(page):
        return RuleKnowledge.KNOWN if built.is_understood else RuleKnowledge.UNKNOWN
    folder = site.folder_of(page)
    parts = folder.file_of(page) if folder and folder.has_sources else None
    if not (folder and parts and (media := media_of_name(parts[-1])).is_source):
        return RuleKnowledge.KNOWN
    if any(_publishes(folder, parts[:depth], parts) for depth in range(len(parts))):
        return RuleKnowledge.UNKNOWN
    has_front_matter = layout.has_front_matter and parts[0] != ".github"
    return (
        RuleKnowledge.ONLY_NAMES
        if has_front_matter or media in (Media.MDX, Media.QUARTO)
        else RuleKnowledge.KNOWN
    )


def _publishes(folder: Folder, above: Parts, file: Parts) -> bool:
    for name in _GITBOOK_SETTINGS:
        if settings := _start_of(folder, (*above, name)):
            root = re.search(r"(?m)^root: *[\"'./]*([\w-]+)", settings)
            return root is None or file[len(above)] == root[1]
    if any(folder.tree.find((*above, name)) for name in (*_MARKS, *_GITBOOK_SETTINGS)):
        return True
    page = _start_of(folder, (*above, "index.html"))  # a script there may show the Markdown
    return is_a_shell(page) or "docsify" in page


def _start_of(folder: Folder, parts: Parts) -> str:
    with contextlib.suppress(OSError):
        if path := folder.tree.file_to_read(*parts):
            with path.open("rb") as file:
                return decoded(file.read(_BYTES_READ))
    return ""
