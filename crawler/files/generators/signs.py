"""Signs that some generator builds a project's pages, though no settings file gives it away.

On GitHub, no link works that leaves out an extension or a folder, anchors follow one rule, and no
page needs a title in its front matter.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator

from crawler.files.generators.inference import (
    WHOLESALE,
    Key,
    PageIndex,
    Routes,
    is_wholesale,
    key_of_file,
    key_of_route,
)
from crawler.files.generators.relative import RelativeRoutes
from crawler.files.generators.sampling import anchors_in, relative_routes_in, routes_in
from crawler.files.generators.slugs import SlugVote
from crawler.files.generators.unknown import Unknown, is_a_template, is_about_the_project
from crawler.files.project import Project, folder_of, join
from crawler.files.settings.values import front_matter
from crawler.rules.media import media_of_name

_PAGES_OF_A_FOLDER = 4


def may_have_a_site(project: Project, pages: Iterable[str]) -> bool:
    """A quick look at a few pages of each folder, which spares most repositories the votes."""
    by_folder = defaultdict(list)
    for page in (page for page in pages if media_of_name(page).is_source):
        by_folder[folder_of(page)].append(page)
    sample = [page for group in by_folder.values() for page in group[:_PAGES_OF_A_FOLDER]]
    return any(
        page.endswith(".mdx")
        or _has_a_title(project, page)
        or not all(map(project.has, routes_in(project, page)))
        or _routes_of_no_file(project, page)
        for page in sample
    ) or bool(SlugVote(map(project.text, sample)).dead_on_github())


def inferred_site(project: Project, pages: list[str], index: PageIndex) -> Unknown:
    """Of the `pages` that no settings file speaks for, those that some generator must build."""
    generator = Unknown(project, "")
    links = {page: {r for r in routes_in(project, page) if not project.has(r)} for page in pages}
    generator.cover(page for page in pages if page.endswith(".mdx") and links[page])
    pages = [page for page in pages if not is_about_the_project(page)]
    titled = [page for page in pages if _has_a_title(project, page)]
    generator.cover(p for p in titled if len(titled) >= WHOLESALE or p.endswith(".mdx"))
    folders = _by_routes_from_the_root(links, index)
    generator.cover(page for page in pages if _is_under(key_of_file(page), folders))
    for group in _by_top_folder(pages):
        for witnesses in _by_relative_routes(project, group, index), _by_anchors(project, group):
            generator.cover(_around(witnesses, group))
    return generator


def templates_of(project: Project) -> Unknown:
    """HTML that is only a part of some program's pages."""
    generator = Unknown(project, "")
    for file in project.files:
        if file.endswith((".html", ".htm")) and is_a_template(file):
            generator.pages[file] = None
    return generator


def _has_a_title(project: Project, page: str) -> bool:
    return bool(front_matter(project.text(page), "title")["title"])


def _by_routes_from_the_root(links: dict[str, set[str]], index: PageIndex) -> set[Key]:
    """The folders whose own pages lead into them by many such routes."""
    routes = Routes(index, {key_of_route(route) for found in links.values() for route in found})
    folders = set[Key]()
    for pair, explained in routes.explained.items():
        targets = {key for route in explained if (key := pair.applied_to(route))}
        tops = {
            key[: len(pair.folder) + 1] if key[len(pair.folder) + 1 :] else key[:-1]
            for key in targets
        }
        inside = (page for page in links if _is_under(key_of_file(page), tops))
        from_inside = {key_of_route(route) for page in inside for route in links[page]}
        if len(explained & from_inside) >= WHOLESALE:
            folders |= tops
    return folders


def _by_relative_routes(project: Project, pages: list[str], index: PageIndex) -> set[str]:
    """The pages with links that work only as routes, if those outnumber the links to files."""
    dead = {(page, path) for page in pages for path in _routes_of_no_file(project, page)}
    if len(dead) < WHOLESALE:
        return set()
    home = posixpath.commonpath(list(map(folder_of, pages)))
    routes = RelativeRoutes(project, index, home, dict.fromkeys(pages, ""))
    explained = {link for link in dead if routes.files_for(*link)[0]}
    links = {(page, path) for page in pages for path in relative_routes_in(project, page)}
    votes, against = ({path for _, path in each} for each in (explained, links - dead))
    return {page for page, _ in explained} if is_wholesale(len(votes), len(against)) else set()


def _by_anchors(project: Project, pages: list[str]) -> set[str]:
    """The pages with anchors that follow another rule than GitHub's, if most anchors do."""
    dead = SlugVote(map(project.text, pages)).dead_on_github()
    return {p for p in pages if dead and dead & set(map(str.lower, anchors_in(project.text(p))))}


def _routes_of_no_file(project: Project, page: str) -> list[str]:
    paths = (p for p in relative_routes_in(project, page) if not media_of_name(p).is_source)
    return [path for path in paths if not project.has(join(folder_of(page), path))]


def _by_top_folder(pages: list[str]) -> Iterable[list[str]]:
    """The pages at the repository's root are left out, since they are read on GitHub."""
    groups = defaultdict(list)
    for page in (page for page in pages if "/" in page):
        groups[page.partition("/")[0]].append(page)
    return groups.values()


def _around(witnesses: set[str], pages: list[str]) -> Iterator[str]:
    """The pages in the innermost folder that holds all the `witnesses`."""
    if witnesses:
        folder = posixpath.commonpath(list(map(folder_of, witnesses)))
        yield from (page for page in pages if page.startswith(f"{folder}/"))


def _is_under(key: Key, folders: set[Key]) -> bool:
    """The repository's root holds only the pages that lie directly in it."""
    return any(key[:depth] in folders for depth in range(len(key) > 1, len(key) + 1))
