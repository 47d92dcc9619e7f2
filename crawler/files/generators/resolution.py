"""What a generator can say of a link in a source, without building the site."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Found:
    """The link works on the built site."""

    path: str  # of the file that answers it
    # The versions or translations that might answer instead, whose anchors may differ.
    rivals: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True, slots=True)
class Missing:
    """The link is dead on the built site."""

    path: str  # where a file would have to lie to answer it


@dataclass(frozen=True, slots=True)
class Undecidable:
    """Only a build could tell."""

    path: str
    cause: str  # the setting or the file that is the reason, as the end of a sentence
    # False if the cause is about this very path, so that it may work though its file is gone.
    is_general: bool = True


@dataclass(frozen=True, slots=True)
class Elsewhere:
    """It names something outside this repository, by the generator's own means."""

    path: str


Resolution = Found | Missing | Undecidable | Elsewhere
