"""Whether a page says just what a probe was answered, so that sharing a template is not enough."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

SENTENCE = 4  # the fewest words that make one
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class PageText:
    """The words of a page, and the address that was asked for."""

    url: str
    words: frozenset[str]
    headline: frozenset[str]  # the words of its title and main headings


def words_of(text: str) -> list[str]:
    """In small letters. Those with digits are left out, as they may be a time or a request's id."""
    return [word for word in _WORD.findall(text.lower()) if word.isalpha()]


def echoes_of(*addresses: str) -> set[str]:
    """The words of the addresses, which a "not found" page may repeat."""
    return set(words_of(" ".join(f"{each} {unquote(each)}" for each in addresses)))


def says_the_same(page: PageText, probes: Sequence[PageText]) -> bool:
    """If words differ between two probes, they change by themselves, and as many may here."""
    echoes = echoes_of(page.url, *(probe.url for probe in probes))
    if any(page.headline - echoes != probe.headline - echoes for probe in probes):
        return False
    texts = [probe.words - echoes for probe in probes]
    lasting = texts[0].intersection(*texts)
    noise = max(len(text - lasting) for text in texts)
    return len((page.words - echoes) ^ lasting) <= 2 * noise
