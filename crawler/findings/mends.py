"""What the repair phase adds to a report. An audit without files has none of it."""

from collections.abc import Callable, Mapping, Sequence, Set
from typing import NamedTuple

from crawler.core.graph import Node, Place
from crawler.model import Origin


class Mends(NamedTuple):
    """Where links are written, and what to write there instead."""

    origin_of: Callable[[Place], tuple[Origin, str] | None] = lambda _: None  # with its text there
    replacements: Mapping[tuple[Node, Place], str] = {}
    suppressed: Set[Place] = frozenset()  # by a comment at their origin
    renamed_to: Callable[[str], str | None] = lambda _: None  # a missing page, as git saw it
    unread_sources: int = 0  # that were too large
    notes: Sequence[str] = ()
