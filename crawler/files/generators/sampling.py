"""A rough reading of the links that begin with "/", which is enough for a vote."""

import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from crawler.files.generators.project import Project, folder_of
from crawler.files.generators.settings import front_matter
from crawler.rules.media import media_of_name

_PAGES_OF_A_FOLDER = 4
_FENCED = re.compile(r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)")
_FROM_THE_ROOT = re.compile(r"""(?:\]\(|\]: |\b(?:href|to)=["'])(/(?!/)[^\s"'()#?<>{}]*)""")


def routes_in(project: Project, page: str) -> set[str]:
    """Those that may be a page's, as opposed to a picture's or a download's."""
    text = project.text(page)
    paths = _FROM_THE_ROOT.findall(_FENCED.sub("", text)) if _FROM_THE_ROOT.search(text) else ()
    return {path for path in map(unquote, paths) if may_be_a_route(path)}


def has_a_title(project: Project, page: str) -> bool:
    """In its front matter, where only a generator would look for one."""
    return bool(front_matter(project.text(page), "title")["title"])


def may_be_a_route(path: str) -> bool:
    has_an_extension = re.search(r"\.[A-Za-z]\w{1,4}$", path)
    return not has_an_extension or media_of_name(path).is_page


def has_routes(project: Project, pages: Iterable[str]) -> bool:
    """A quick look at a few pages of each folder, which spares most repositories the vote."""
    by_folder = defaultdict(list)
    for page in (page for page in pages if media_of_name(page).is_source):
        by_folder[folder_of(page)].append(page)
    sample = (page for group in by_folder.values() for page in group[:_PAGES_OF_A_FOLDER])
    return any(
        page.endswith(".mdx")
        or has_a_title(project, page)
        or not all(map(project.has, routes_in(project, page)))
        for page in sample
    )
