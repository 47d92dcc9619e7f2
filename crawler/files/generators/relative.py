"""Inferring where a site's relative links start, for a generator whose rules we do not have.

Most generators start from the page's folder. Some start from the site's top folder, as docsify
does, and some find a page by its bare name in any folder, as wikis do.
"""

import posixpath
from collections.abc import Iterable, Mapping

from crawler.files.generators.inference import (
    Key,
    PageIndex,
    is_wholesale,
    key_of_file,
    key_of_route,
    locale_of,
    shared_start,
)
from crawler.files.generators.sampling import may_be_a_route, relative_routes_in
from crawler.files.project import Project, folder_of, folders_above, join, stem_of
from crawler.rules.media import media_of_name

_RARELY = 5  # links from a folder above are mistakes if fewer than one in so many is written so


class RelativeRoutes:
    """For one site, whose top folder is `home`. A page whose route is None is only a part."""

    def __init__(
        self,
        project: Project,
        index: PageIndex,
        home: str,
        pages: Mapping[str, str | None],
        *,
        is_built: bool = False,
    ) -> None:
        """`is_built` says that a generator is known to build the pages."""
        self._is_built = is_built
        self._project, self._index, self._home, self._pages = project, index, home, pages
        self._starts_at_the_top = self._may_start_above = self._finds_any_name = False
        links = [(page, path) for page in pages for path in relative_routes_in(project, page)]
        plain = [(page, path) for page, path in links if not path.startswith(".")]
        self._starts_at_the_top = self._most_start_at_the_top(plain)
        self._may_start_above = not self._most_start_at_their_page(plain)
        self._finds_any_name = self._most_lie_elsewhere(links)

    def files_for(self, page: str, path: str) -> tuple[list[str], str]:
        """The files that may answer a link, and where one would lie."""
        is_aliased = path[0] in "@~"  # as in `@/a.md` or `@snippets/a.sh`
        starts = [*self._starts(page, path), *(folders_above(page) if is_aliased else ())]
        if is_aliased and not (self._is_beside(page, path) or self._namesakes(page, path)):
            path = path[1:].lstrip("/")
        places = [join(start, path) for start in starts]
        if files := next(filter(None, map(self.files_named, places)), []):
            return files, ""
        if self._finds_any_name and (keys := self._namesakes(page, path)):
            return self._index.files.get(keys[0], []), "/".join(keys[0])
        removed = (place for place in places if self._index.has_just_lost(key_of_route(place)))
        in_a_folder = (place for place in places if self._project.is_folder(folder_of(place)))
        return [], next(removed, None) or next(in_a_folder, places[0])

    def files_named(self, path: str) -> list[str]:
        if self._project.has(path) and not self._project.is_folder(path):
            return [path]
        is_a_translation = media_of_name(path).is_source and locale_of(path)
        is_a_route = may_be_a_route(path) and not is_a_translation  # for which no other answers
        return self._index.files.get(key_of_route(path), []) if is_a_route else []

    def _starts(self, page: str, path: str) -> list[str]:
        starts = [folder_of(page), stem_of(page)]  # a page may be published as a folder
        if key_of_file(page) == key_of_route(folder_of(page)):  # or an index without its slash
            starts.append(folder_of(folder_of(page)))
        if (self._may_start_above and not path.startswith(".")) or self._pages.get(page) is None:
            starts += folders_above(page)
        is_from_the_top = self._starts_at_the_top and not path.startswith(".")
        return [self._home, *starts] if is_from_the_top else starts

    def _namesakes(self, page: str, path: str) -> list[Key]:
        """The site's pages of a bare name, nearest first. One may have just been removed."""
        name, here = key_of_route(posixpath.normpath(path)), key_of_file(page)
        if len(name) != 1 or not may_be_a_route(path):
            return []
        top = key_of_route(self._home)
        keys = (key for key in self._index.named(name) if key[: len(top)] == top)
        return sorted(keys, key=lambda key: -shared_start(here, key))

    def _most_start_at_the_top(self, links: Iterable[tuple[str, str]]) -> bool:
        only_from_the_top, only_from_the_page = set[str](), set[str]()
        for page, path in links:
            from_the_top = self.files_named(join(self._home, path))
            from_the_page = self.files_named(join(folder_of(page), path))
            if from_the_top and not from_the_page:
                only_from_the_top.add(path)
            elif from_the_page and not from_the_top:
                only_from_the_page.add(path)
        return is_wholesale(len(only_from_the_top), len(only_from_the_page))

    def _most_start_at_their_page(self, links: Iterable[tuple[str, str]]) -> bool:
        """If they do, one that works only from a folder above is more likely a mistake."""
        from_the_page, from_above = set[str](), set[str]()
        for page, path in (link for link in links if folder_of(link[0]) != self._home):
            if self._is_beside(page, path):
                from_the_page.add(path)
            elif any(self.files_named(join(folder, path)) for folder in folders_above(page)):
                from_above.add(path)
        return is_wholesale(len(from_the_page), _RARELY * len(from_above))

    def _is_beside(self, page: str, path: str) -> bool:
        return bool(self.files_named(join(folder_of(page), path)))

    def _most_lie_elsewhere(self, links: Iterable[tuple[str, str]]) -> bool:
        """Whether links to other folders mostly give a bare name, and not a path.

        Pages that were moved leave such links too. So a page that was there until just now has no
        vote. Nor has a source's name where no generator is known, as it may be meant for GitHub.
        """
        by_name, against = set[str](), set[str]()
        for page, path in links:
            is_bare = "/" not in posixpath.normpath(path)
            files, missing = self.files_for(page, path)
            if files and not is_bare:
                against.add(path)
            elif is_bare and not files and (self._is_built or not media_of_name(path).is_source):
                keys = self._namesakes(page, path)
                is_a_vote = keys and key_of_route(missing) not in keys
                (by_name if is_a_vote else against).add(path)
        return is_wholesale(len(by_name), len(against))
