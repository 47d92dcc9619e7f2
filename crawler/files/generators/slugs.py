"""Inferring how a site makes anchors of its headings, from the anchors that its links name."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from unicodedata import normalize

from crawler.files.generators.inference import WHOLESALE, is_wholesale
from crawler.files.generators.sampling import anchors_in, headings_in
from crawler.files.sources.dialects import trimmed_slug

SlugRule = Callable[[str], str]

_SIGN = re.compile(r"[^\w\s%-]")
_GIVEN_ID = re.compile(r"(?:\[#([^\]\s]+)\]|\{/\*? ?([^*/\s]+) ?\*?/\})\s*$")


def given_id_or(rule: SlugRule, heading: str) -> str:
    """Several generators take an id in the form `Title [#id]` or `Title {/*id*/}`."""
    if given := _GIVEN_ID.search(heading):
        return given[1] or given[2]
    return rule(re.sub(r"\{%[^{}]*%\}", "", heading))


def _dashed_with_capitals(heading: str) -> str:
    return re.sub(r"[\W_]+", "-", heading).strip("-")


def _dashed(heading: str) -> str:
    return _dashed_with_capitals(heading).lower()


def _dashed_without_accents(heading: str) -> str:
    return _dashed(re.sub("[\u0300-\u036f]", "", normalize("NFKD", heading)))


def _dashed_with_underscores(heading: str) -> str:
    return re.sub(r"\W+", "-", heading).strip("-").lower()


def _githubs_with_capitals(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.strip()).replace(" ", "-")


_OTHER_RULES = (
    _dashed,
    _dashed_without_accents,
    _dashed_with_underscores,
    _dashed_with_capitals,
    _githubs_with_capitals,
)


class SlugVote:
    """An anchor votes for a rule if that makes it of some heading, and the usual rule does not."""

    def __init__(self, texts: Iterable[str], usual: SlugRule = trimmed_slug) -> None:
        self._usual = usual
        self._headings, self._anchors = set[str](), set[str]()
        for text in texts:
            self._headings.update(headings_in(text))
            self._anchors.update(anchors_in(text))

    def rule(self) -> SlugRule | None:
        """The rule that most anchors bear out, unless that is the usual one."""
        return self._winner(self._anchors)[0]

    def keeps_letters(self, rule: SlugRule) -> bool:
        """Whether many anchors show that letters outside ASCII stay as they are."""
        anchors = {anchor for anchor in self._anchors if not anchor.isascii()}
        return len(anchors.intersection(map(rule, self._headings))) >= WHOLESALE

    def dropped_signs(self, rule: SlugRule) -> frozenset[str]:
        """Those that many anchors leave out of their headings, and that fewer have."""
        linked = (heading for heading in self._headings if rule(heading) in self._anchors)
        dropped = Counter(s for each in linked for s in {*_SIGN.findall(each)} - {*rule(each)})
        kept = Counter(sign for anchor in self._anchors for sign in set(anchor))
        return frozenset(sign for sign in dropped if is_wholesale(dropped[sign], kept[sign]))

    def dead_on_github(self) -> set[str]:
        """In small letters, the anchors that another rule explains, if there are so many."""
        return self._winner({anchor.lower() for anchor in self._anchors})[1]

    def _winner(self, anchors: set[str]) -> tuple[SlugRule | None, set[str]]:
        """With its votes, which must be many and outnumber those for the usual rule."""
        winner, most = None, set[str]()
        if len(anchors) < WHOLESALE:
            return winner, most
        by_usual = anchors.intersection(map(self._usual, self._headings))
        for rule in _OTHER_RULES:
            by_rule = anchors.intersection(map(rule, self._headings))
            votes = by_rule - by_usual
            if len(votes) > len(most) and is_wholesale(len(votes), len(by_usual - by_rule)):
                winner, most = rule, votes
        return winner, most
