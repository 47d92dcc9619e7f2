"""The bits that sources add to a link's `Role`. The crawl carries them along, and reads none."""

import posixpath

from crawler.parse.document import Role


class SourceRole:
    """Plain ints, as in `Role`."""

    # How a link is written, which decides what its generator makes of it.
    RAW = 1 << 30  # as HTML
    COMPONENT = 1 << 31  # as a property of a component
    BY_NAME = 1 << 32  # in the generator's own way to name a file, such as `ref` or `:doc:`
    FROM_BASE = 1 << 33  # after an expression for the site's path
    INCLUDED = 1 << 34  # the target's text becomes part of the page
    ADRIFT = 1 << 35  # a file that the page includes may set the folder from which it starts
    IN_CONTENTS = 1 << 44  # as an entry of a table of contents
    # What the generator made of it. These two are `Role.MARKED`.
    UNPUBLISHED = 1 << 36  # it is dead on the built site, even if the repository has such a file
    NEEDS_BUILD = 1 << 37
    # What it is, if it has `Role.MALFORMED` and so is no URL.
    UNDEFINED = 1 << 38  # a label that has no definition
    UNRESOLVED = 1 << 39  # a cross-reference that is only counted
    DEAD = 1 << 40  # a cross-reference to a name that nothing defines
    # Its kind. A generator's rules are tested on each kind by itself.
    FILE_NAME = 1 << 41
    ROOT_ROUTE = 1 << 42
    RELATIVE_ROUTE = 1 << 43
    KINDS = Role.SPELLING  # all three


def kind_of_link(path: str, role: int) -> int:
    if path.startswith("/") and not role & SourceRole.BY_NAME:
        return SourceRole.ROOT_ROUTE
    is_a_route = posixpath.splitext(path)[1] in ("", ".html") and not role & SourceRole.BY_NAME
    return SourceRole.RELATIVE_ROUTE if is_a_route else SourceRole.FILE_NAME
