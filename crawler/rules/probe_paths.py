"""The address of a probe: one that cannot exist, and that the same code answers as a given page."""

import os
import re
from typing import NamedTuple

from crawler import urls

PROBE_NAME = "crawlerprobe"
_LEAST_NUMBER = 1_900_000_000  # higher than any real id, though it still fits in 32 bits
_ENDING = re.compile(r"(?:\.[A-Za-z]{2,5})?/?$")
_is_an_id = re.compile(r"\d+(?:-.*)?|(?:\D*\d){4}.*").fullmatch
# As `?tid=7` and `?do=view&uid=7` do. In `?tid=7&pid=9`, the first number names the page.
ends_in_an_id = re.compile(r"(?i)\?(?:[^&\d]*&)?(?:\w*id|[ptf])=\d+$").search
_ends_in_a_date = re.compile(r"/(?:19|20)\d\d(?:/\d\d?){1,2}/$").search


class ProbePlace(NamedTuple):
    """Where a probe is made."""

    folder: str  # a URL, which for a page that its query names ends in "?" or as `?id=` does
    numbers: tuple[bool, ...] = (False,)  # for each segment that is made up, whether it is a number

    @property
    def is_a_query(self) -> bool:
        return self.folder.endswith(("=", "?"))

    @property
    def is_a_bare_query(self) -> bool:
        """As in `?Rye`, which has no parameter that could sort or filter."""
        return self.folder.endswith("?")

    def made_up(self, ending: str = "") -> str:
        """A new address each time, since a cache must not answer it."""
        address = self.folder + "/".join(map(_made_up_name, self.numbers))
        return address if self.is_a_query else address + ending


def place_beside(url: str) -> ProbePlace:
    """Where a sibling of a page would be.

    Software finds a page by the id in its path and ignores what follows, so the ids above the page
    are made up too. A route for ids often takes only digits, so a number stands for a number.
    """
    folder, name = _folder_and_name(url)
    names = [name]
    while not _ends_in_a_date(urls.path_of(folder)):
        above, name = _folder_and_name(folder)
        if not _is_an_id(name):
            break
        folder, names = above, [name, *names]
    return ProbePlace(folder, tuple(name.isdigit() for name in names))


def place_of_query(url: str) -> ProbePlace | None:
    """Where another value would be, for a URL whose last parameter may name its page."""
    query = urls.query_of(url)
    if re.fullmatch(r"[^=&;/]+", query):  # as in `?Rye`
        return ProbePlace(url.removesuffix(query), (query.isdigit(),))
    name, is_a_pair, value = query.rpartition("&")[2].partition("=")
    if not (is_a_pair and name and value):
        return None
    return ProbePlace(url.removesuffix(value), (value.isdigit(),))


def place_in_folder_of(url: str) -> ProbePlace:
    """For a redirect, which a rule for the address's own folder may have made."""
    return ProbePlace(_folder_and_name(url)[0])


def ending_of(url: str) -> str:
    """Its extension or its last slash, on which a server's rules may depend."""
    path = _without_index(urls.path_of(url))
    return "".join(_ENDING.findall(path)[:1]) if path != "/" else ""


def _folder_and_name(url: str) -> tuple[str, str]:
    """An index is its folder's page, so it has that folder's name."""
    path = _ENDING.sub("", _without_index(urls.path_of(url)), count=1)
    folder, _, name = path.rpartition("/")
    return f"{urls.origin_of(urls.split_login(url)[0])}{folder}/", name


def _without_index(path: str) -> str:
    return re.sub(r"(?<=/)index\.\w+$", "", path)


def _made_up_name(is_a_number: bool) -> str:
    if is_a_number:
        return str(_LEAST_NUMBER + int.from_bytes(os.urandom(3)))
    return PROBE_NAME + os.urandom(6).hex()
