"""Which requests to make, given what each URL needs and what is left of the bounds."""

import math

from crawler import limits, urls
from crawler.core import plan
from crawler.core.facets.detection import FacetDetector
from crawler.core.graph import LinkGraph, Node, Unsearched
from crawler.core.jobs import GET, HEAD, Attempt, Isolation, Job, Need, Purpose
from crawler.core.scope import Scope
from crawler.model import Reason
from crawler.parse.document import Role
from crawler.rules.kinds import looks_like_download, looks_like_media_or_font
from crawler.rules.media import ACCEPT_IMAGE, ACCEPT_SHEET
from crawler.rules.results import Redirect, Skipped, shared
from crawler.rules.traps import trap_pattern
from crawler.system import log

# The roles that pass from a redirect to where it leads.
_INHERITED = Role.HYPERLINK | Role.IMAGE | Role.SHEET | Role.SCRIPT | Role.INTEGRITY
_HELD_AS_ACTION = Skipped(Reason.ACTION)
_ALONE = Attempt("GET", isolation=Isolation.ALONE)


class Scheduler:
    """Turns what is needed of each node into jobs."""

    def __init__(
        self, graph: LinkGraph, scope: Scope, facets: FacetDetector, least_need: Need
    ) -> None:
        self.jobs: list[Job] = []  # not yet handed to the frontier
        self.answered = 0  # nodes with a result
        self.pages_left = scope.config.max_pages or math.inf
        self._graph, self._scope, self._facets = graph, scope, facets
        self._least_need = least_need
        self._max_depth = limits.DEPTH if scope.config.max_depth is None else scope.config.max_depth

    def advance(self, node: Node) -> None:
        """Ask for whatever is needed of a node and not yet known."""
        if node.busy:
            return  # this runs again when its answer comes
        if node.result is None or node.result == _HELD_AS_ACTION:  # another link may be plain
            known = plan.answer_without_request(node, self._scope)
            self.answered += (node.result is None) - (known is None)
            if isinstance(known, Skipped) and node.result is None:
                log.debug("skip %s: %s", self._scope.shown(node.url), known.reason)
            node.result = known and shared(known)
        if isinstance(node.result, Redirect):
            self._follow(node, self._graph.redirects[node])
        elif node.result is None or (node.result.works and node.is_web):
            self._ask_for_more(node)

    def ask_again(self, node: Node, need: Need, purpose: Purpose, spelling: str) -> None:
        """Drop an answer that is in doubt, and queue a new request for its URL."""
        if spelling and self._scope.actions and self._scope.actions.may_act(spelling):
            spelling = ""
        log.debug("retry %s, since its answer is in doubt", self._scope.shown(node.url))
        node.second_tries += 1
        doubted, node.result = node.result, None
        self.answered -= 1
        self._graph.redirects.pop(node, None)
        self._ask(node, Need(max(need, node.asked)), purpose, spelling)
        if purpose is Purpose.CATCH_ALL:
            self.jobs[-1] = self.jobs[-1]._replace(known=doubted)

    def spend_bounds(self) -> bool:
        """Admit the nearest pages that `--max-pages` or `--max-depth` held back, if they fit."""
        graph = self._graph
        held = [node for node, why in graph.unsearched.items() if why is Unsearched.BOUND]
        # Pages are not read level by level, so one may have been met first by a long way round.
        if any(node.depth > self._max_depth for node in held):
            for node, depth in graph.by_depth():
                node.depth = min(node.depth, depth)
        self.pages_left = (self._scope.config.max_pages or math.inf) - graph.page_count
        for node in sorted(held, key=lambda node: (node.depth, node.url)):
            if self.pages_left > 0:
                self.advance(node)
        return bool(self.jobs)

    def _ask_for_more(self, node: Node) -> None:
        if not node.admitted and plan.is_page_to_search(node, self._scope) and self._admit(node):
            node.asked = min(node.asked, Need.ANCHORS)  # it may have been read as something else
        elif not (node.admitted or node.roles & Role.PAGE) and node in self._graph.unsearched:
            return  # it is only listed: a bound spares a large sitemap its checks too
        need = plan.need_of(node, self._scope)
        is_beyond = self._scope.config.render and node in self._graph.unsearched
        if is_beyond and need is Need.ANCHORS and not node.needs_anchors:
            need = Need.STATUS  # it is not worth a browser to learn whether it is a soft 404
        if need > node.asked and need >= self._least_need:
            self._ask(node, need, Purpose.SECOND_TRY if node.second_tries else Purpose.LINK)

    def _admit(self, node: Node) -> bool:
        unsearched = self._graph.unsearched
        if trap_pattern(node.url) and not self._scope.mount_of(node.url):
            unsearched[node] = Unsearched.TRAP
        elif node.depth > self._max_depth or self.pages_left <= 0:
            unsearched[node] = Unsearched.BOUND
        else:
            unsearched.pop(node, None)
            node.admitted = True
            self.pages_left -= 1
        if not node.admitted:
            log.debug("skip the links of %s: %s", node.url, unsearched[node].name.lower())
        return node.admitted

    def _follow(self, source: Node, node: Node) -> None:
        before = node.roles, node.needs_anchors, node.hops
        node.roles |= source.roles & _INHERITED
        node.roles |= Role.HYPERLINK if source.roles & Role.LISTED else 0
        node.needs_anchors |= source.needs_anchors
        node.hops = min(node.hops, source.hops + 1)
        if (node.roles, node.needs_anchors, node.hops) != before:
            node.referrer = node.referrer or source.referrer
            if node.hops <= limits.REDIRECTS:
                self.advance(node)

    def _ask(self, node: Node, need: Need, purpose: Purpose, spelling: str = "") -> None:
        node.asked, node.busy = need, True
        is_status = need is Need.STATUS and purpose is Purpose.LINK
        attempt = HEAD if is_status and not self._may_be_page_elsewhere(node) else GET
        attempt = _ALONE if purpose is Purpose.FOLLOW_BACK else attempt
        is_suspect = node.admitted and self._facets.may_be_faceted(node)
        job = Job(
            node.url,
            need,
            purpose,
            attempt,
            spelling=spelling,
            with_fingerprint=is_suspect,
            is_hop=node.hops > 0,
        )
        node.sent_referer = bool(node.roles & Role.EMBEDDED)
        if node.roles & (Role.EMBEDDED | Role.NO_PAGE):
            job = job._replace(headers=_accept(node) | _referer(node))
        self.jobs.append(job)

    def _may_be_page_elsewhere(self, node: Node) -> bool:
        """Whether it may be another site's page. That needs GET, to tell it from an error page."""
        is_page = node.roles & Role.PAGE and not looks_like_download(node.url)
        return bool(is_page) and not self._scope.owns(node.url)


def _accept(node: Node) -> dict[str, str]:
    """What a browser asks for when it loads such a thing. A frame is asked for as any page is."""
    if node.roles & Role.SHEET:
        return {"Accept": ACCEPT_SHEET}
    if node.roles & Role.SCRIPT or looks_like_media_or_font(node.url):
        return {"Accept": "*/*"}
    is_frame = node.roles & Role.PAGE and not (node.roles & (Role.ASSET | Role.NO_PAGE))
    return {} if is_frame else {"Accept": ACCEPT_IMAGE}


def _referer(node: Node) -> dict[str, str]:
    """The origin of a page that embeds it, which is all that a browser would send."""
    page = node.referrer.url if node.referrer and node.roles & Role.EMBEDDED else ""
    if not page or urls.is_made_up(page) or urls.is_less_secure(node.url, page):
        return {}
    return {"Referer": urls.origin_of(urls.split_login(page)[0]) + "/"}
