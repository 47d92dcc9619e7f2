"""A folder that answers URLs as a static web host would, or a repository as GitHub would."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self
from urllib.parse import quote, unquote

from crawler import limits, urls
from crawler.core.jobs import Job, Need, Response
from crawler.core.scope import path_under
from crawler.files.static_hosts.hosting import ANY_HOST, Hosting
from crawler.files.static_hosts.routing import Routing
from crawler.files.tree import FileTree, Parts, TreeEntry
from crawler.parse.document import Body, InFile
from crawler.rules.media import Media, media_of_name
from crawler.rules.results import Failure, Fault, Reply, alias, reply, too_large
from crawler.system.patterns import glob_matcher

INDEXES = ("index.html", "index.htm")
_NOT_PUBLISHED = "the site's host does not publish this file"
_READMES = ("README.md", "readme.md", "Readme.md")
_LEADS_OUT = "it is a symlink that leads out of the repository"


@dataclass(frozen=True)
class Folder:
    """Maps the URLs under `base` to the files of a tree."""

    tree: FileTree
    base: str
    files: Sequence[Parts] = ()  # those that are audited, or that a link may have meant
    clean_urls: bool = False  # a.html answers /a
    clean_folders: tuple[Parts, ...] = ()  # those that have clean URLs, though the rest has none
    has_sources: bool = False  # it is shown as a forge shows a repository
    shows_html: bool = True  # or else its code, as a forge does
    host: Hosting = ANY_HOST

    def on(self, host: Hosting) -> Self:
        return replace(self, host=host, files=[p for p in self.files if p not in host.withheld])

    def fetch(self, job: Job, *, pdf: bool) -> Response:
        page = urls.without_fragment(job.url)
        entry = self.find(page)
        by_rule = self._routing.answer(page, entry) if self.host.rules else None
        if isinstance(by_rule, TreeEntry):
            entry = by_rule
        elif by_rule:
            return Response(by_rule)
        if entry is None and self.may_be_computed(page):
            return Response(Failure(Fault.OF_A_FUNCTION))
        if entry is None:
            return Response(self._why_missing(page))
        if entry.parts in self.host.withheld:
            return Response(Failure(Fault.DENIED, 404, _NOT_PUBLISHED))
        if entry.parts in self.tree.exits:
            return Response(Failure(Fault.UNREADABLE_FILE, detail=_LEADS_OUT))
        # Every spelling of a file leads to one URL, so that the file is read once.
        url = page if by_rule or page in self._entries else self.url_of(*entry)
        if self.host.adds_no_slash and url == f"{page}/" and not entry.is_folder:
            url = page
        if url != page:
            return Response(alias(url))
        if entry.is_folder:
            readme = self.readme_of(entry.parts) if job.need is Need.ANCHORS else None
            return Response(alias(readme) if readme else Reply(200, Media.FOLDER))
        return self._read(url, entry.parts, job, pdf=pdf)

    def _read(self, url: str, parts: Parts, job: Job, *, pdf: bool) -> Response:
        body = self._body(url, parts)
        result = reply(200, body.media, is_as_declared=body.media is Media.HTML)
        if job.need < Need.DIGEST and not job.need.parses(body.media, pdf=pdf):
            return Response(result)
        if parts in self.tree.absent:
            content = self.tree.stored(parts)
            is_readable = content is not None and len(content) <= limits.PAGE_BYTES
            return (
                Response(result, content=content)
                if is_readable
                else Response(reply(200, Media.OTHER))
            )
        assert isinstance(body.content, InFile)
        try:
            if os.stat(body.content.path).st_size > limits.PAGE_BYTES:
                return Response(too_large(limits.PAGE_BYTES))
        except OSError:
            return Response(Failure(Fault.UNREADABLE_FILE))
        headers = {"Content-Type": body.content_type} if body.content_type else {}
        return Response(result, content=body.content, headers=headers)

    def find(self, url: str) -> TreeEntry | None:
        """The file or folder that answers a URL."""
        if entry := self._entries.get(url) or self.look_up(url):
            return entry
        path = url.partition("?")[0]
        endings = (end for end in self.host.needless_endings if path.endswith(end))
        return next(filter(None, (self.look_up(path.removesuffix(end)) for end in endings)), None)

    def look_up(self, url: str) -> TreeEntry | None:
        """By its path alone, with no regard to the host's rules."""
        if not url.startswith(self.base) and path_under(self.base, url) is None:
            return None
        *folders, name = self._parts_in(url)
        parts = tuple(filter(None, (*folders, name)))
        entry = self._entry(parts)
        if entry and not entry.is_folder:
            # A forge passes over a slash after a file's name, and a web host does not.
            is_on_a_forge = not self.shows_html or (
                self.has_sources and media_of_name(parts[-1]).is_source
            )
            return entry if name or is_on_a_forge or entry.parts in self.tree.exits else None
        index = entry and (self._index(entry.parts) or (entry if self.has_sources else None))
        may_be_clean = name or (self.host.ignores_last_slash and parts and not index)
        is_clean = self.clean_urls or any(parts[: len(top)] == top for top in self.clean_folders)
        clean = is_clean and may_be_clean and self._file((*parts[:-1], f"{parts[-1]}.html"))
        return clean or index

    def url_of(self, parts: Parts, is_folder: bool = False) -> str:
        url = self.url_at((*parts, "") if is_folder and parts else parts)
        if not is_folder and parts[-1] in INDEXES and self._index(parts[:-1]) == (parts, False):
            short = self.url_at((*parts[:-1], ""))
            url = url if self._routing.shows_another_file(short) else short
        return self._routing.as_served(url) if url.endswith(("/", ".html")) else url

    def url_at(self, parts: Parts) -> str:
        """The path as a URL, with no regard to how the host spells it."""
        return self.base + quote("/".join(parts), urls.UNESCAPED, errors="surrogateescape")

    def has_a_rule_for(self, path: str) -> bool:
        """Whether its host redirects or rewrites a path from its root."""
        rule = self._routing.rule_for(self.base + quote(path.lstrip("/"), urls.UNESCAPED))
        return rule is not None and rule.status < 400

    def may_be_computed(self, url: str) -> bool:
        """Whether one of its host's programs may answer."""
        return bool(self.host.functions and self._is_computed(self.path_in(url) or "index"))

    def urls(self) -> Iterator[str]:
        return iter(self._entries)

    def file_of(self, url: str) -> Parts | None:
        entry = self.find(url)
        return entry.parts if entry and not entry.is_folder else None

    def body_of(self, url: str) -> Body | None:
        parts = self.file_of(url)
        return self._body(url, parts) if parts and parts not in self.tree.exits else None

    @cached_property
    def _entries(self) -> dict[str, TreeEntry]:
        return {self.url_of(parts): TreeEntry(parts, is_folder=False) for parts in self.files}

    @cached_property
    def _routing(self) -> Routing:
        return Routing(self.host, self, self.base)

    @cached_property
    def _is_computed(self) -> Callable[[str], object]:
        return glob_matcher(self.host.functions)

    def _why_missing(self, url: str) -> Reply | Failure:
        parts = tuple(filter(None, self._parts_in(url)))
        if self.tree.is_in_an_empty_submodule(parts):
            return Failure(Fault.UNREADABLE_FILE, detail="its submodule is not checked out")
        if self.tree.leads_into_a_build(parts):
            return Failure(Fault.UNREADABLE_FILE, detail="a symlink leads to what git ignores")
        return Failure(Fault.NOT_IN_GIT, 404) if self.tree.withholds(parts) else Reply(404)

    def _parts_in(self, url: str) -> Parts:
        path = urls.path_of(url)[len(urls.path_of(self.base)) :]
        return tuple(unquote(part, errors="surrogateescape") for part in path.split("/"))

    def path_in(self, url: str) -> str:
        """The path in the tree that a URL names, whether or not there is such a file."""
        return "/".join(filter(None, self._parts_in(url)))

    def readme_of(self, folder: Parts) -> str | None:
        """GitHub shows this file under a folder's listing, so it has the folder's anchors."""
        found = (self._file((*folder, name)) for name in _READMES)
        return next((self.url_of(readme.parts) for readme in found if readme), None)

    def _body(self, url: str, parts: Parts) -> Body:
        media = media_of_name(parts[-1])
        is_code = media.is_code or (media is Media.HTML and not self.shows_html)
        if self.has_sources and (is_code or not media.is_readable):
            media = Media.TEXT
        elif media.is_source and not self.has_sources:
            media = Media.OTHER
        content_type = "application/xhtml+xml" if parts[-1].lower().endswith(".xhtml") else ""
        return Body(url, media, InFile(self.tree.path_of(parts)), content_type)

    def _entry(self, parts: Parts) -> TreeEntry | None:
        entry = self.tree.find(parts)
        if entry is None and self.host.ignores_case:
            return self._in_small_letters.get("/".join(parts).lower())
        return entry

    @cached_property
    def _in_small_letters(self) -> dict[str, TreeEntry]:
        """Each file and folder by its path in small letters."""
        return {
            "/".join(parts[:end]).lower(): TreeEntry(parts[:end], is_folder=end < len(parts))
            for parts in self.files
            for end in range(1, len(parts) + 1)
        }

    def _file(self, parts: Parts) -> TreeEntry | None:
        entry = self._entry(parts)
        return entry if entry and not entry.is_folder else None

    def _index(self, folder: Parts) -> TreeEntry | None:
        names = INDEXES if self.shows_html and self.host.serves_indexes else ()
        return next(filter(None, (self._file((*folder, name)) for name in names)), None)
