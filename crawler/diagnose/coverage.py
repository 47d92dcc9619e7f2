"""What an audit looked at, which a report of its findings does not say. A baseline needs it."""

from collections.abc import Callable
from functools import cached_property

from crawler import urls
from crawler.diagnose.link_judge import LinkJudge
from crawler.diagnose.tally import Tally
from crawler.graph import LinkGraph, Node
from crawler.model import Reason, Verdict
from crawler.parse.document import Role
from crawler.rules.rulings import Ruling
from crawler.site.site import Site


class Coverage:
    """Pages are named as in a baseline: by their paths on the audited site."""

    def __init__(
        self, graph: LinkGraph, site: Site, tally: Tally, present: Callable[[str], str]
    ) -> None:
        self._graph, self._site, self._tally, self._present = graph, site, tally, present
        self._judge = LinkJudge(graph, site)

    @cached_property
    def inferred_path(self) -> str:
        """The path under which a folder was found to be published, without its last slash."""
        inferred = (mount.url for mount in self._site.scope.mounts if mount.inferred)
        return urls.path_of(next(inferred, urls.FOLDER_ORIGIN + "/"))[:-1]

    def links_on(self, page: str) -> dict[str, Verdict] | None:
        """The verdict on each link of a page, or None if it is not known what the page holds."""
        node = self._graph.by_url.get(self._address(page))
        if node is None or self._graph.is_view(node):
            return None
        if (ruling := self._judge.on_url(node)) and ruling.reason is Reason.NOT_FOUND:
            return {}
        links = self._graph.store.links(node.number)
        if links is None:
            return None
        verdicts = {}
        for number, _, name in links.to(set(links.all_targets())):
            target = self._graph.nodes[number]
            if name is None:
                verdicts[target.url] = self._verdict_on(target)
            else:
                anchor = target.fragment(name)
                verdicts[anchor.url] = self._verdict_on_anchor(anchor)
        return {self._present(url): verdict for url, verdict in verdicts.items()}

    def has_left_the_site(self, page: str) -> bool:
        """Whether a page is no content of the site any more, by an audit that would know."""
        url = self._address(page)
        node = self._graph.by_url.get(url)
        if node and (self._graph.is_view(node) or node in self._graph.redirects):
            return True
        is_unmet = node is None or not (node.roles & (Role.PAGE | Role.LISTED) or node.linked)
        return is_unmet and self._tally.saw_every_page and self._site.scope.contains(url)

    def judged_orphans(self) -> bool:
        return self._tally.saw_every_page

    def _address(self, page: str) -> str:
        for mount in self._site.scope.mounts:
            if mount.label and page.startswith(f"{mount.label}/"):
                return urls.origin_of(mount.url) + page.removeprefix(mount.label)
        return self._site.origin + page if page.startswith("/") else page

    def _verdict_on(self, node: Node) -> Verdict:
        """One that was not checked is skipped."""
        ruling = self._final_rulings.get(node.url) or self._judge.on_url(node)
        if not ruling or ruling.reason is Reason.PRIVATE_ADDRESS or not node.linked:
            return Verdict.SKIPPED
        return ruling.verdict

    def _verdict_on_anchor(self, anchor: Node) -> Verdict:
        if ruling := self._final_rulings.get(anchor.url):
            return ruling.verdict
        was_judged = self._graph.page_of(anchor) in self._tally.anchors_judged
        is_there = was_judged and not self._site.scope.is_excluded(anchor.url)
        return Verdict.OK if is_there else Verdict.SKIPPED

    @cached_property
    def _final_rulings(self) -> dict[str, Ruling]:
        reported = {node.url: judged.ruling for node, judged in self._tally.reported.items()}
        return self._tally.unreported | reported
