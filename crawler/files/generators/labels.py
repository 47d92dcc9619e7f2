"""Labels, by which any page of a site can name a place."""

import re

_LABEL = re.compile(
    r"(?m)^[ \t>*-]*(?:\((\S+)\)=|\.\. +_`?([^`\n]+?)`?:[ \t\r]*$|:?(?:name|label): +(\S.*))"
    r"|\{#([\w:.-]+)"
)
GIVES_A_NAME = r"^uid: *(.+)|\(@id ([^)]+)\)"  # a pattern for both Python and git
_MYST_TARGET = re.compile(r"(?:\]\(|\]: |project:)#([^\s)>]+)")


def labels_in(text: str) -> list[str]:
    return [plain_label("".join(groups)) for groups in _LABEL.findall(text)]


def targets_in(text: str) -> set[str]:
    """The names in the links of the form `#name`, which in MyST may be labels."""
    return set(_MYST_TARGET.findall(text))


def plain_label(label: str) -> str:
    return " ".join(label.replace("\\", "").lower().split())


def names_given_in(text: str) -> list[str]:
    """Those of a page's `uid`, and of a heading's `(@id name)`."""
    found = re.findall(GIVES_A_NAME, text, re.MULTILINE)
    return ["".join(groups).strip("\"' \r") for groups in found]


def name_referred_to(reference: str) -> str:
    """By `xref:name` or `@ref name`."""
    return re.sub(r"^(?:xref:|@ref )|[#?].*", "", reference)
