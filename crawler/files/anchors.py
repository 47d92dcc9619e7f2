"""The verdict on an anchor that a source lacks. An include, GitHub or the build may supply it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache
from unicodedata import normalize
from urllib.parse import unquote

from crawler.core.graph import LinkGraph, Node
from crawler.core.verdicts import WORKS, LinkVerdict, unverified
from crawler.files.generators.inference import WHOLESALE, is_wholesale, locale_of
from crawler.files.includes import Includes
from crawler.files.project import stem_of
from crawler.files.sources.dialects import BuiltPage, Dialect
from crawler.model import Reason
from crawler.rules.anchors import Anchors
from crawler.rules.results import is_source

_LONGEST_PREFIX = 100  # characters, such as those of the headings above
_ESCAPES = re.compile("amp|lt|gt|quot|39")  # what is left of `&amp;` and the like in some slugs
_SIGNS_IN_WORDS = re.compile("usd|less-than|greater-than")
_HEADING = re.compile(r"(?m)^#{2,6} ([^<\n]+)")
_ITEM = re.compile(r"(?m)^[ \t]*[-*] (?!.*\]\(#)(.{1,200})")  # but not of a table of contents
_OTHER_SLUG = unverified(Reason.NEEDS_BUILD, "another rule for anchors may make this of a heading")
_MADE = unverified(
    Reason.NEEDS_BUILD, "no heading has it, but an include, a component or a plugin may make it"
)
_ON_ANY_PAGE = unverified(
    Reason.NEEDS_BUILD, "like most anchors here, it names a heading that the build may look for"
)


class MissingAnchors:
    """`built_page` gives the page at a URL, if a generator builds it."""

    def __init__(
        self, graph: LinkGraph, includes: Includes, built_page: Callable[[str], BuiltPage | None]
    ) -> None:
        self._graph, self._includes, self._built_page = graph, includes, built_page
        self._anchors_of = cache(lambda page: graph.store.anchors(page.number))

    def verdict(self, link: Node, linking_page: Node) -> LinkVerdict | None:
        """None leaves it broken."""
        linked, name = self._graph.page_of(link), unquote(link.url.partition("#")[2])
        page = self._graph.end_of(linked)
        built, is_included = self._built_page(page.url), self._includes.is_included(page)
        if not (built or is_source(page.result) or is_included):
            return None
        anchors: Anchors = self._anchors_of(page) or Anchors()
        if not self._built_page(linking_page.url) and name.lower() in anchors.on_github:
            return WORKS  # whoever follows this link stays on GitHub
        family = [self._anchors_of(each) for each in self._includes.family_of(page)]
        if any(each and name in each.ids for each in family):
            return WORKS
        first, _, number = name.rpartition("-")  # a heading that several files have is numbered
        if number.isdecimal() and sum(first in each.ids for each in family if each) > int(number):
            return WORKS
        if name in self._ids_of(self._translation_of(page, linking_page)):
            return WORKS
        is_open = any(each is None or each.made_by_build or name in each.perhaps for each in family)
        # An included file was read in its own dialect, which may spell slugs otherwise.
        relatives = (each for each in family if each and each is not anchors)
        is_open = is_open or any(_letters(name) in map(_letters, each.ids) for each in relatives)
        is_a_part = built and built.is_a_part and not is_included  # of what page?
        if is_open or is_a_part:
            return _MADE
        if _spells_signs_out(name, anchors.ids):
            return _OTHER_SLUG
        if built is None:
            return None
        names = (known for each in family if each for known in (*each.ids, *each.perhaps))
        is_left_over = name in self._ids_of_namesakes(page)
        dialect = built.dialect._replace(keeps_letters=True) if is_left_over else built.dialect
        if any(_may_be_made_of(name, known, dialect) for known in names):
            return _OTHER_SLUG
        if built.is_understood:
            return None
        unseen = {*map(_letters, _HEADING.findall(built.text))} - {*map(_letters, anchors.ids)}
        if _letters(name) in unseen:
            return _MADE  # its parser may end a block of code sooner than ours
        # Two such pages show that the generator makes headings, by some syntax of its own.
        if not anchors.ids or linked in self._filled_in or len(self._filled_in) > 1:
            return _MADE
        if _prefix_of(name) in self._made_prefixes or (linked, name) in self._made_of_items:
            return _MADE
        return _ON_ANY_PAGE if _letters(name) in self._sought_on_any_page else None

    def _translation_of(self, page: Node, linking_page: Node) -> Node | None:
        """A link to `kilns.md` on the page `a.de.md` leads to `kilns.de.md`, if there is one."""
        locale = locale_of(linking_page.url)
        stem, _, extension = page.url.rpartition(".")
        return self._graph.by_url.get(f"{stem}{locale}.{extension}") if locale else None

    def _ids_of(self, page: Node | None) -> set[str]:
        anchors = page and self._anchors_of(self._graph.end_of(page))
        return set(anchors.ids) if anchors else set()

    def _missing_on(self, page: Node) -> set[str]:
        """Those that nothing explains."""
        linked = set(map(unquote, self._graph.fragments[page]))
        return linked - self._ids_of(page) - self._ids_of_namesakes(page)

    def _ids_of_namesakes(self, page: Node) -> set[str]:
        """A translation often keeps the original's links, though its headings have changed."""
        return self._ids_by_name.get(_name_of(page), set())

    @cached_property
    def _ids_by_name(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for page in self._pages:
            found[_name_of(page)].update(self._ids_of(page))
        return found

    @cached_property
    def _pages(self) -> list[Node]:
        return [node for node in self._graph.nodes if node.is_web and self._built_page(node.url)]

    @cached_property
    def _filled_in(self) -> set[Node]:
        """The pages that lack more anchors than they have, with nothing in them to explain it."""
        found = set()
        for page in filter(self._graph.fragments.__contains__, self._pages):
            anchors = self._anchors_of(page)
            if anchors and not anchors.made_by_build:
                lacking = set(map(_letters, self._missing_on(page))) - {*map(_letters, anchors.ids)}
                if is_wholesale(len(lacking), len(anchors.ids)):
                    found.add(page)
        return found

    @cached_property
    def _made_prefixes(self) -> set[str]:
        """The first words of many missing anchors, with which no heading of the site begins."""
        linked = filter(self._graph.fragments.__contains__, self._pages)
        missing = Counter(map(_prefix_of, {n for page in linked for n in self._missing_on(page)}))
        of_headings = {_prefix_of(name) for page in self._pages for name in self._ids_of(page)}
        return {each for each, count in missing.items() if count >= WHOLESALE} - of_headings

    @cached_property
    def _made_of_items(self) -> set[tuple[Node, str]]:
        """The missing anchors that spell the first words of a list's item, if most of them do."""
        found, others = set[tuple[Node, str]](), 0
        for page in filter(self._graph.fragments.__contains__, self._pages):
            built, missing = self._built_page(page.url), self._missing_on(page)
            items = list(map(_letters, _ITEM.findall(built.text))) if built and missing else []
            made = {n for n in missing if any(item.startswith(_letters(n)) for item in items)}
            found.update((page, name) for name in made)
            others += len(missing - made)
        return found if is_wholesale(len(found), others) else set()

    @cached_property
    def _sought_on_any_page(self) -> set[str]:
        """The letters of the missing anchors that spell a heading somewhere, if most anchors do."""
        headings = {_letters(name) for page in self._pages for name in self._ids_of(page)}
        missing, working = set[str](), 0
        for page in filter(self._graph.fragments.__contains__, self._pages):
            missing.update(map(_letters, lacking := self._missing_on(page)))
            working += len(self._graph.fragments[page]) - len(lacking)
        found = missing & headings
        return found if is_wholesale(len(found), working) else set()


def _name_of(page: Node) -> str:
    """Without its locale. An index has the name of its folder."""
    *_, folder, name = stem_of(page.url).removesuffix(locale_of(page.url)).split("/")
    return folder if name.lower() in ("index", "_index", "readme", "page") else name


def _prefix_of(anchor: str) -> str:
    return anchor.partition("-")[0]


@lru_cache(maxsize=4096)
def _letters(slug: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKD", slug.casefold())))


def _spells_signs_out(anchor: str, slugs: Iterable[str]) -> bool:
    """Services such as GitBook do that, and they publish files that look like GitHub's."""
    plain = _SIGNS_IN_WORDS.sub("", anchor)
    return plain != anchor and _letters(plain) in map(_letters, slugs)


def _may_be_made_of(anchor: str, slug: str, dialect: Dialect) -> bool:
    """Whether the site's rule may make `anchor` of the heading of which ours has made `slug`."""
    if dialect.knows_slugs or not dialect.dropped_signs.isdisjoint(anchor):
        return False
    if not (dialect.keeps_letters or slug.isascii()) and anchor.isascii():
        return True  # its letters may have been spelt out in ASCII
    pairs = zip(anchor, slug, strict=False)
    if len(anchor) == len(slug) and all(_may_stand_for(*pair) for pair in pairs):
        return True  # or only some of them
    wanted, there = (_letters(re.sub(r"[-_]\d+$", "", each)) for each in (anchor, slug))
    words = {*map(_letters, re.split(r"[\W_]+", anchor))} - {""}
    ends = (anchor[dash.end() :] for dash in re.finditer("-", anchor[:_LONGEST_PREFIX]))
    has_a_prefix = there != "" and there in map(_letters, ends)
    is_the_same = _ESCAPES.sub("", wanted) == _ESCAPES.sub("", there)
    is_the_same = is_the_same or _letters(anchor) == _letters(slug)  # the number is the heading's
    return is_the_same or has_a_prefix or words <= {*map(_letters, re.split(r"[\W_]+", slug))}


def _may_stand_for(letter: str, other: str) -> bool:
    return letter == other or (letter.isascii() and not other.isascii())
