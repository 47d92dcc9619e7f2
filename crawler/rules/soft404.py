"""Recognising the "not found" page of a site that does not answer 404."""

from typing import NamedTuple

from crawler.rules.same_text import echoes_of


class NotFoundPage(NamedTuple):
    """What a site shows for a made-up URL."""

    url: str
    words: tuple[str, ...]
    redirects_to: str = ""  # without its query, which may repeat what was asked for

    def matches(self, url: str, words: tuple[str, ...]) -> bool:
        """Whether a page has just the same words in the same order, but for the addresses' own.

        Every page of the site is asked this, so the same words in another order are not enough.
        """
        echoes = echoes_of(url, self.url)

        def essence(text: tuple[str, ...]) -> list[str]:
            return [word for word in text if word.isalpha() and word not in echoes]

        expected = essence(self.words)
        return bool(expected) and essence(words) == expected
