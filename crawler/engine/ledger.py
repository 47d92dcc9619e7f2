"""The seen-set: every distinct URL, what is needed of it, and what was seen there.

The ledger alone owns this state. It is synchronous, so no other task sees it half updated.
"""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

from crawler import limits, urls
from crawler.config import Config
from crawler.document import Document, Role
from crawler.jobs import Answer, Fault, Job, Media, Need, Observation
from crawler.rules.kinds import contact_is_well_formed, is_contact, looks_like_download
from crawler.rules.scope import Scope
from crawler.rules.traps import trap_pattern
from crawler.store.pages import PageStore

FAR = sys.maxsize
_INHERITED = Role.PAGE | Role.ASSET | Role.SHEET | Role.ANCHORED  # by the end of a redirect
_CONTACT = Observation(200, detail="checked for form only")


@dataclass(eq=False, slots=True)
class Target:
    number: int
    url: str
    depth: int  # never less than the true depth, which a later link may lower
    referrer: "Target | None" = None
    roles: int = 0
    hops: int = FAR  # redirects since the nearest link
    asked: Need = Need.NOTHING
    busy: bool = False
    seen: Observation | None = None
    second_looks: int = 0


class Ledger:
    def __init__(
        self,
        config: Config,
        scope: Scope,
        store: PageStore,
        submit: Callable[[Job], None],
        *,
        checks: bool = True,
    ) -> None:
        self.targets: list[Target] = []  # by number
        self.by_url: dict[str, Target] = {}
        self.starts: list[Target] = []
        self.fragments: dict[Target, list[Target]] = {}  # by the URL without the fragment
        self.setbacks: list[Target] = []  # failed or redirected, in the order they were heard
        self.listings: set[Target] = set()  # sitemaps and the like: they list, but do not link
        self.held: set[Target] = set()  # not searched, because of a bound
        self.traps: dict[Target, str] = {}
        self.provisional: set[Target] = set()
        self.barren = self.pages = self.answered = 0
        self.max_depth = limits.DEPTH if config.max_depth is None else config.max_depth
        self.reads_whole_site = False  # to compare its pages with its "not found" page
        self._max_pages = self._pages_left = config.max_pages or FAR
        self._config = config
        self._scope = scope
        self._store = store
        self._submit = submit
        self._checks = checks
        self._reply = self._hear  # one bound method for all jobs

    def begin(self, answers: dict[str, Answer]) -> None:
        """Start from the start pages and the redirects that led to them."""
        self.starts = [self._target(url, 0) for url in answers]
        for start in self.starts:
            start.roles, start.hops, start.busy, start.asked = Role.PAGE, 0, True, Need.LINKS
        self._pages_left -= sum(answer.document is not None for answer in answers.values())
        for start in self.starts:
            self._record(start, answers[start.url])

    def add_listing(self, url: str | None, document: Document) -> None:
        """Take in links that stand on no page: a sitemap's, a folder's files or the user's own."""
        listing = self._target(url, FAR) if url else None
        numbers = self._link(listing, document, 1 if self._config.max_depth is None else FAR)
        if listing:
            self.listings.add(listing)
            self._store.put_links(listing.number, numbers, document)

    def adopt(self, url: str, seen: Observation) -> None:
        """Note a failure that was met outside the crawl."""
        target = self._target(url, FAR)
        target.asked, target.seen = Need.LINKS, seen

    def ask_again(self, target: Target) -> None:
        target.second_looks += 1
        target.asked, target.seen = Need.NOTHING, None
        self._advance(target)

    def release_held(self) -> None:
        """With no job outstanding, spend what is left of the bounds on the nearest held pages."""
        self._pages_left = self._max_pages - self.pages
        if self._pages_left > 0:
            for target in sorted(self.held, key=lambda target: (target.depth, target.url)):
                self._advance(target)

    def at(self, url: str) -> Target:
        """The known target that is requested for a URL, whatever its fragment."""
        return self.by_url[urls.without_fragment(url)]

    def chain(self, target: Target) -> list[Target]:
        """The target and each hop of its redirects, up to the end, a repeat or the limit."""
        chain = [target]
        while target.seen and target.seen.location and len(chain) <= limits.REDIRECTS:
            target = self.at(target.seen.location)
            chain.append(target)
            if chain.count(target) > 1:
                break
        return chain

    def linked(self) -> Iterable[Target]:
        mask = Role.LINKED | Role.FRAGMENT
        return (target for target in self.targets if target.roles & mask == Role.LINKED)

    def _target(self, url: str, depth: int) -> Target:
        target = self.by_url.get(url)
        if target is None:
            target = self.by_url[url] = Target(len(self.targets), url, depth)
            self.targets.append(target)
        elif depth < target.depth:
            target.depth = depth
        return target

    def _hear(self, job: Job, answer: Answer) -> None:
        self._record(self.by_url[job.url], answer)

    def _record(self, target: Target, answer: Answer) -> None:
        seen, document = _shared(answer.observation), answer.document
        self.answered += target.seen is None
        target.seen, target.busy = seen, False
        if not seen.works:
            self.setbacks.append(target)
        if document:
            self._store.put_anchors(target.number, document.anchors)
            if document.provisional:
                self.provisional.add(target)
            is_page = seen.media is Media.HTML
            if target.asked is Need.LINKS and (not is_page or self._scope.contains(target.url)):
                self.pages += is_page
                self.barren += document.barren
                numbers = self._link(target, document, target.depth + 1)
                self._store.put_links(target.number, numbers, document)
        self._advance(target)

    def _link(self, page: Target | None, document: Document, depth: int) -> list[int]:
        """Take in a document's links, and return their numbers. This runs for every link."""
        numbers, changed, known = [], [], self.by_url.get
        for role, links in document.links.items():
            role |= Role.LINKED
            for url in links:
                target = known(url)
                if target is None or target.roles & role != role:
                    target = self._target(url, depth)
                    target.roles |= role
                    target.hops = 0
                    target.referrer = target.referrer or page
                    changed.append(self._page_of(target) if role & Role.FRAGMENT else target)
                numbers.append(target.number)
        # Only now, so that a URL with several roles on this page is asked for once.
        for target in dict.fromkeys(changed):
            self._advance(target)
        return numbers

    def _page_of(self, fragment: Target) -> Target:
        page = self._target(urls.without_fragment(fragment.url), fragment.depth)
        self.fragments.setdefault(page, []).append(fragment)
        if self._config.fragments and not self._scope.is_excluded(fragment.url):
            page.roles |= Role.ANCHORED
        return page

    def _advance(self, target: Target) -> None:
        """Ask for whatever is needed of a target and not yet known."""
        seen = target.seen
        if target.busy:
            return  # this runs again when its answer comes
        if seen and seen.location:
            self._follow(target, seen.location)
        elif seen is None and (verdict := self._without_request(target)):
            self._record(target, Answer(verdict))
        elif target.asked < Need.LINKS and (need := self._need(target)) > target.asked:
            target.asked, target.busy = need, True
            again = target.second_looks > 0
            head = need is Need.STATUS and not again
            self._submit(Job(target.url, need, self._reply, head=head, firsthand=again))

    def _follow(self, source: Target, location: str) -> None:
        target = self._target(urls.without_fragment(location), source.depth)
        roles = target.roles | source.roles & _INHERITED
        roles |= Role.PAGE if source.roles & Role.LISTED else 0
        hops = min(target.hops, source.hops + 1)
        if (roles, hops) != (target.roles, target.hops):
            target.roles, target.hops = roles, hops
            if hops <= limits.REDIRECTS:
                self._advance(target)

    def _without_request(self, target: Target) -> Observation | None:
        url = target.url
        if urls.is_web(url) and not target.roles & Role.MALFORMED:
            fault = self._scope.refusal(url, acts=bool(target.roles & Role.ACTS))
        elif self._scope.is_filtered(url):
            fault = Fault.EXCLUDED
        elif target.roles & Role.MALFORMED:
            fault = Fault.INVALID_URL
        elif not is_contact(url):
            fault = Fault.SCHEME
        elif contact_is_well_formed(url):
            return _CONTACT
        else:
            fault = Fault.INVALID_CONTACT
        return Observation(fault=fault) if fault else None

    def _need(self, target: Target) -> Need:
        url, roles, seen = target.url, target.roles, target.seen
        if seen and not (seen.works and seen.media is not Media.OTHER):
            return Need.NOTHING
        if roles & Role.SHEET or (seen and seen.media is Media.CSS):
            in_reach = self._scope.owns(url) if roles & Role.SHEET else self._scope.contains(url)
            if in_reach and not trap_pattern(url) and target.depth <= self.max_depth + limits.DEPTH:
                return Need.LINKS
        elif seen or (roles & (Role.PAGE | Role.LISTED) and not looks_like_download(url)):
            if self._scope.contains(url) and self._may_search(target):
                return Need.LINKS
            if not roles & Role.PAGE and target in self.held:
                return Need.NOTHING  # only listed: a bound spares a large sitemap its checks too
            if roles & Role.ANCHORED or (self.reads_whole_site and self._scope.owns(url)):
                return Need.ANCHORS if self._checks else Need.NOTHING
        return Need.STATUS if self._checks else Need.NOTHING

    def _may_search(self, target: Target) -> bool:
        if not self._scope.is_mounted(target.url) and (pattern := trap_pattern(target.url)):
            self.traps[target] = pattern
            return False
        if target.depth > self.max_depth or self._pages_left <= 0:
            self.held.add(target)
            return False
        self.held.discard(target)
        self._pages_left -= 1
        return True


@lru_cache(maxsize=64)
def _shared(seen: Observation) -> Observation:
    """One object for all equal observations, since nearly every link just works."""
    return seen
