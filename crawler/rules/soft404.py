"""Recognising the "not found" page of a site that does not answer 404."""

import re
from typing import NamedTuple
from urllib.parse import unquote


class NotFoundPage(NamedTuple):
    """What a site shows for a made-up URL."""

    url: str
    words: tuple[str, ...]
    redirects_to: str = ""  # without its query, which may repeat what was asked for

    def matches(self, url: str, words: tuple[str, ...]) -> bool:
        """Whether a page says just the same, so that sharing a template is not enough.

        Such a page may repeat the address that was asked for, and show a time or a request
        number, so words of either URL and words with digits are left out on both sides.
        """
        addresses = f"{self.url} {url} {unquote(url)}".lower()
        echoes = set(re.findall(r"[^\W_]+", addresses))

        def essence(text: tuple[str, ...]) -> list[str]:
            return [word for word in text if word.isalpha() and word not in echoes]

        expected = essence(self.words)
        return bool(expected) and essence(words) == expected
