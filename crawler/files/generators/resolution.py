"""What a generator can say of a link in a source, without building the site."""

from dataclasses import dataclass
from enum import Enum, auto


class Doubt(Enum):
    """Why the sources cannot settle a link."""

    NEEDS_BUILD = auto()  # the build may make what it leads to
    UNRESOLVED = auto()  # it names something outside this repository, by the generator's own means


@dataclass(frozen=True, slots=True)
class Found:
    """The link works on the built site."""

    path: str  # of the file that answers it


@dataclass(frozen=True, slots=True)
class Missing:
    """The link is dead on the built site."""

    path: str  # where a file would have to lie to answer it


@dataclass(frozen=True, slots=True)
class Undecidable:
    """Only a build could tell."""

    path: str
    why: Doubt = Doubt.NEEDS_BUILD


Resolution = Found | Missing | Undecidable
