"""Recognising the "not found" page of a site that does not answer 404."""

from typing import NamedTuple

from crawler.rules.same_text import PageText, echoes_of, says_the_same


class NotFoundPage(NamedTuple):
    """What a site shows for a made-up URL."""

    url: str
    words: tuple[str, ...]
    redirects_to: str = ""  # without its query, which may repeat what was asked for

    def matches(self, url: str, words: tuple[str, ...]) -> bool:
        """Whether a page says just the same. One with no words of its own matches nothing."""
        page, probe = PageText.of(url, words), PageText.of(self.url, self.words)
        return bool(probe.words - echoes_of(page, probe)) and says_the_same(page, [probe])
