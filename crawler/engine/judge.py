"""The verdict on every link of a finished or interrupted crawl."""

from collections import Counter
from functools import cached_property

from crawler import urls
from crawler.config import Config
from crawler.document import Role
from crawler.engine.anchors import anchor_checks
from crawler.engine.graph import by_depth
from crawler.engine.ledger import Ledger, Target
from crawler.jobs import Media
from crawler.model import Finding, Reason, Verdict
from crawler.rules.kinds import looks_like_download
from crawler.rules.scope import Scope
from crawler.rules.verdict import WORKS, Hop, Ruling, broken, judge, new_address, skipped, warning
from crawler.store.pages import PageStore

_FAILURES = (Verdict.BROKEN, Verdict.UNVERIFIED)
_BEYOND_BOUND = skipped(Reason.LIMIT, "not searched for links: beyond --max-depth or --max-pages")
_TOO_DEEP = warning(Reason.TRAP, "the end of a chain of pages that may go on for ever")
_MIXED = warning(Reason.MIXED_CONTENT, "loaded over http by an https page")
_ORPHAN = warning(Reason.ORPHAN, "no links lead here from the start page")
_NO_ANCHOR = broken(Reason.MISSING_ANCHOR, "the page has no such anchor")
_NO_ANCHOR_SEEN = warning(Reason.MISSING_ANCHOR, "no such anchor, unless a script makes it")


class Judge:
    """`ruling` may be called at any time; the rest only after the crawl."""

    def __init__(self, config: Config, scope: Scope, ledger: Ledger, store: PageStore) -> None:
        self.rulings: dict[Target, Ruling] = {}  # those to report
        self.verdicts: Counter[str] = Counter()
        self.not_checked: Counter[str] = Counter()
        self.problems: list[str] = []
        self._anchors_judged: set[Target] = set()  # links whose fragments were looked for
        self.saw_everything = False
        self._config = config
        self._accepted = config.accepted_statuses
        self._scope = scope
        self._ledger = ledger
        self._store = store

    def ruling(self, target: Target) -> Ruling | None:
        """What the answers say of a link, or None while some are awaited."""
        if target.seen and target.seen.works:
            return WORKS
        hops = self._hops(target)
        return judge(hops, self._accepted) if hops else None

    def finding(self, target: Target, ruling: Ruling) -> Finding:
        """A finding that as yet has no sources."""
        is_web = urls.is_web(target.url) and not target.roles & Role.MALFORMED
        link = self._ledger.at(target.url) if is_web else target
        hops = self._hops(link)
        return Finding(
            url=target.url,
            verdict=ruling.verdict,
            reason=ruling.reason,
            message=ruling.message,
            status=(hops[-1].seen.status or None) if hops and is_web else None,
            internal=is_web and self._scope.owns(target.url),
            redirects=tuple(h.seen.location for h in hops if h.seen.location and not h.seen.alias),
            suggestion=new_address(hops) if ruling.reason is Reason.MOVED else None,
        )

    def judge_all(self, *, cut_short: bool) -> None:
        unread = 0
        for target in self._ledger.linked():
            ruling = self._final_ruling(target)
            if ruling is None:
                self.not_checked["interrupted"] += 1
                continue
            if ruling.verdict is Verdict.UNVERIFIED:
                unread += self._is_unread_page(target, ruling)
            self._enter(target, ruling)
        if unread:
            pages = "1 page" if unread == 1 else f"{unread:,} pages"
            self.problems.append(f"{pages} of the site could not be read, so links were missed")
        self._judge_anchors()
        self._judge_unsearched()
        narrowed = self._config.include or self._config.ignore_selector or self._unsearched
        self.saw_everything = not (cut_short or unread or narrowed)
        if self.saw_everything and self._ledger.starts and not self._ledger.barren:
            self._judge_orphans()

    def verdict_on(self, link: Target) -> Verdict:
        """The verdict on any link, reported or not. One that was not checked is skipped."""
        ruling = self.rulings.get(link) or self.ruling(link)
        if ruling is None and link.roles & Role.FRAGMENT:
            judged = self._ledger.at(link.url) in self._anchors_judged
            ruling = WORKS if judged and not self._scope.is_excluded(link.url) else None
        if ruling is None or ruling.reason is Reason.PRIVATE_ADDRESS:
            return Verdict.SKIPPED
        return ruling.verdict

    def would_have_met(self, url: str) -> bool:
        passed_over = self.not_checked.keys() & {"excluded", "robots", "action"}
        return self.saw_everything and not passed_over and self._scope.contains(url)

    def _final_ruling(self, target: Target) -> Ruling | None:
        ruling = self.ruling(target)
        if ruling in (None, WORKS) and self._unsearched:
            too_deep = self._config.max_depth is None and target.depth > self._ledger.max_depth
            if self._ledger.chain(target)[-1] in self._unsearched and not too_deep:
                return _BEYOND_BOUND
        if ruling and ruling is not WORKS and ruling.reason:
            if ruling.verdict is Verdict.SKIPPED or ruling.reason is Reason.PRIVATE_ADDRESS:
                self.not_checked[ruling.reason.value] += 1
            if ruling.reason is Reason.EXCLUDED or ruling.verdict in _FAILURES:
                return ruling
        if ruling and target.roles & Role.INSECURE:
            return _MIXED
        return ruling

    def _enter(self, target: Target, ruling: Ruling) -> None:
        self.verdicts[ruling.verdict] += 1
        if self._config.all or ruling.verdict.needs_attention:
            self.rulings[target] = ruling

    def _warn_of(self, target: Target, ruling: Ruling) -> None:
        """Turn a link that was counted as working into a warning."""
        if target.roles & Role.LINKED and self.rulings.get(target, WORKS) is WORKS:
            self.verdicts[Verdict.OK] -= 1
            self._enter(target, ruling)

    def _judge_anchors(self) -> None:
        if not self._config.fragments:
            self.not_checked["fragments"] = sum(map(len, self._ledger.fragments.values()))
            return
        for link, page, missing in anchor_checks(self._ledger, self._store, self._scope):
            if (ruling := self.ruling(link)) is None or ruling.verdict is Verdict.UNVERIFIED:
                continue
            self._anchors_judged.add(link)
            for fragment in missing:
                if self._scope.is_excluded(fragment.url):
                    self._enter(fragment, skipped(Reason.EXCLUDED, "excluded"))
                    self.not_checked["excluded"] += 1
                elif self._scope.owns(page.url) and page not in self._ledger.provisional:
                    self._enter(fragment, _NO_ANCHOR)
                else:
                    self._enter(fragment, _NO_ANCHOR_SEEN)

    def _judge_unsearched(self) -> None:
        ledger = self._ledger
        self.not_checked["scripts"] = ledger.barren
        examples: dict[tuple[str, str], Target] = {}
        for target in sorted(filter(_may_be_page, ledger.traps), key=lambda t: (len(t.url), t.url)):
            self.not_checked["trap"] += 1
            if target.roles & Role.LINKED and target.seen:
                examples.setdefault((urls.site_of(target.url), ledger.traps[target]), target)
        for (_, pattern), target in examples.items():
            self._warn_of(target, warning(Reason.TRAP, f"not searched for links: {pattern}"))

        bounded = self._config.max_depth is not None
        too_deep = [t for t in self._unsearched if not bounded and t.depth > ledger.max_depth]
        self.not_checked["limit"] = len(self._unsearched) - len(too_deep)
        if too_deep:
            self.not_checked["trap"] += len(too_deep)
            example = min(too_deep, key=lambda target: (not target.roles & Role.LINKED, target.url))
            self._warn_of(example, _TOO_DEEP)
            self.problems.append(
                f"pages go on for over {ledger.max_depth:,} links, to {example.url};"
                " use --exclude if they are endless, or --max-depth if they are not"
            )

    def _judge_orphans(self) -> None:
        listed = {t for t in self._ledger.targets if t.roles & Role.LISTED and _may_be_page(t)}
        if not listed:
            return
        reached = [target for target, _ in by_depth(self._ledger, self._store)]
        if listed := listed.difference(reached):
            names = {_page_name(t.url) for t in reached if t.seen and t.seen.media is Media.HTML}
            listed = {target for target in listed if _page_name(target.url) not in names}
        for target in listed:
            if target.seen and not urls.name_of(target.url).startswith("404."):  # hosts serve that
                self._warn_of(target, _ORPHAN)

    @cached_property
    def _unsearched(self) -> set[Target]:
        return set(filter(_may_be_page, self._ledger.held))

    def _is_unread_page(self, target: Target, ruling: Ruling) -> bool:
        if not target.roles & (Role.PAGE | Role.LISTED) or looks_like_download(target.url):
            return False
        if ruling.reason is Reason.LOGIN_REQUIRED:
            return self._scope.signed_in and self._scope.contains(target.url)
        return self._scope.contains(self._ledger.chain(target)[-1].url)

    def _hops(self, target: Target) -> list[Hop]:
        hops = []
        for hop in self._ledger.chain(target):
            if hop.seen is None:
                return []
            is_web = urls.is_web(hop.url) and not hop.roles & Role.MALFORMED
            hops.append(Hop(hop.url, hop.seen, is_web and self._scope.owns(hop.url)))
        return hops


def _page_name(url: str) -> tuple[str, str]:
    """The same for the spellings of one page, since a sitemap may use another than the links."""
    return urls.site_of(url), urls.rest_of(url).removesuffix("index.html").removesuffix("/")


def _may_be_page(target: Target) -> bool:
    return target.seen is None or (target.seen.works and target.seen.media is Media.HTML)
