"""The verdict on every link of a finished or interrupted crawl, and what was not checked."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from crawler import limits, urls
from crawler.diagnose import orphans, unchecked
from crawler.diagnose.rulings import Rulings
from crawler.graph import LinkGraph, Node, Unsearched
from crawler.graph.anchors import anchor_checks
from crawler.graph.graph import Edge
from crawler.model import Reason, Verdict
from crawler.rules.observations import media_of
from crawler.rules.traps import trap_pattern
from crawler.rules.verdict import WORKS, Ruling, skipped, warning
from crawler.site.site import Site

_BEYOND_BOUND = skipped(Reason.LIMIT, "not searched for links: beyond --max-depth or --max-pages")
_TOO_DEEP = warning(Reason.TRAP, "the end of a chain of pages that may go on for ever")
_ORPHAN = warning(Reason.ORPHAN, "no links lead here from the start page")


class Judged(NamedTuple):
    ruling: Ruling
    edges: list[Edge]  # the links that it holds for


@dataclass
class Verdicts:
    reported: dict[Node, Judged] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    not_checked: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unreported: dict[str, Ruling] = field(default_factory=dict)  # where it is not the URL's own
    anchors_judged: set[Node] = field(default_factory=set)  # links whose fragments were looked for
    saw_every_page: bool = False


def judge_links(graph: LinkGraph, site: Site, *, interrupted: bool) -> Verdicts:
    verdicts, rulings, config = Verdicts(), Rulings(graph, site), site.scope.config
    verdicts.not_checked.update(site.not_checked)
    verdicts.problems += site.problems
    found = _on_urls(graph, site, rulings, verdicts) | _on_anchors(graph, site, rulings, verdicts)
    verdicts.problems += unchecked.problems(graph, site, found)
    warnings = _on_traps(graph, site, verdicts)
    narrowed = config.include or config.ignore_selector
    verdicts.saw_every_page = not (
        interrupted or verdicts.problems or narrowed or unchecked.passed_over_pages(graph, site)
    )
    if verdicts.saw_every_page:
        pages, note = orphans.find_orphans(graph, site)
        warnings |= dict.fromkeys(pages, _ORPHAN)
        verdicts.notes += [note] if note else []
    for node, ruling in warnings.items():
        if node.linked and found.get(node, WORKS) is WORKS:
            verdicts.counts[Verdict.OK] -= node not in found
            found[node] = ruling

    def needs_edges(node: Node) -> bool:
        return config.all or rulings.depends_on_the_link(node, found[node])

    edges = graph.edges_to(list(filter(needs_edges, found)))
    for node, ruling in found.items():
        _enter(node, gravest(node, ruling, edges.get(node, []), rulings), site, verdicts)
    unchecked.count_the_rest(graph, site, verdicts.not_checked, verdicts.notes)
    return verdicts


def gravest(node: Node, ruling: Ruling, edges: list[Edge], rulings: Rulings) -> Judged:
    """A URL has one finding: that of the links for which it is worst."""
    by_ruling = defaultdict(list)
    for edge in edges:
        by_ruling[rulings.on_link(node, ruling, edge)].append(edge)
    worst = min(by_ruling, key=lambda r: (r.verdict.rank, r is ruling, r.message), default=ruling)
    return Judged(worst, by_ruling[worst])


def _enter(node: Node, judged: Judged, site: Site, verdicts: Verdicts) -> None:
    ruling, config = judged.ruling, site.scope.config
    if ruling.reason in config.ignore:
        verdicts.not_checked["ignored"] += 1
        verdicts.counts[Verdict.SKIPPED] += 1
        verdicts.unreported[node.url] = ruling._replace(verdict=Verdict.SKIPPED)
        return
    verdicts.counts[ruling.verdict] += 1
    if ruling.reason and (
        ruling.verdict is Verdict.SKIPPED or ruling.reason is Reason.PRIVATE_ADDRESS
    ):
        verdicts.not_checked[ruling.reason.value] += 1
    if config.all or ruling.verdict.needs_attention:
        verdicts.reported[node] = judged
    elif judged.edges:
        verdicts.unreported[node.url] = ruling


def _on_urls(
    graph: LinkGraph, site: Site, rulings: Rulings, verdicts: Verdicts
) -> dict[Node, Ruling]:
    """The rulings that need a closer look. The many URLs that plainly work are only counted."""
    found, config = {}, site.scope.config
    for node in graph.linked():
        ruling = rulings.on_url(node)
        if ruling in (None, WORKS) and graph.unsearched and _is_beyond_bound(node, graph, site):
            ruling = _BEYOND_BOUND
        if ruling is None:
            verdicts.not_checked["interrupted"] += 1
        elif ruling is WORKS and not (config.all or rulings.depends_on_the_link(node, ruling)):
            verdicts.counts[Verdict.OK] += 1
        else:
            found[node] = ruling
    return found


def _on_anchors(
    graph: LinkGraph, site: Site, rulings: Rulings, verdicts: Verdicts
) -> dict[Node, Ruling]:
    if not site.scope.config.fragments:
        verdicts.not_checked["fragments"] = sum(map(len, graph.fragments.values()))
        return {}
    found = {}
    for link, page, missing in anchor_checks(graph, site.scope):
        ruling = rulings.on_url(link)
        if ruling and ruling.verdict not in (Verdict.BROKEN, Verdict.UNVERIFIED):
            verdicts.anchors_judged.add(link)
            for node in map(link.fragment, missing):
                found[node] = rulings.on_missing_anchor(node, link, page)
    return found


def _on_traps(graph: LinkGraph, site: Site, verdicts: Verdicts) -> dict[Node, Ruling]:
    """One warning for each pattern, on its shortest URL."""
    pages = sorted(filter(_may_be_page, graph.unsearched), key=lambda n: (len(n.url), n.url))
    examples: dict[tuple[str, str | None], Node] = {}
    for node in (node for node in pages if graph.unsearched[node] is Unsearched.TRAP):
        verdicts.not_checked["trap"] += 1
        if node.linked and node.seen:
            examples.setdefault((urls.site_of(node.url), trap_pattern(node.url)), node)
    warnings = {
        node: warning(Reason.TRAP, f"not searched for links: {pattern}")
        for (_, pattern), node in examples.items()
    }
    bounded = [node for node in pages if graph.unsearched[node] is Unsearched.BOUND]
    too_deep = [node for node in bounded if _is_too_deep(node, site)]
    # Those that are linked are counted with their verdicts.
    counted = {graph.end_of(node) for node in graph.linked()} if bounded else set()
    verdicts.not_checked["limit"] += len(set(bounded) - counted - set(too_deep))
    if too_deep:
        verdicts.not_checked["trap"] += len(too_deep)
        example = min(too_deep, key=lambda node: (not node.linked, node.url))
        warnings[example] = _TOO_DEEP
        verdicts.problems.append(
            f"pages go on for over {limits.DEPTH:,} links, to {example.url};"
            " use --exclude if they are endless, or --max-depth if they are not"
        )
    return warnings


def _is_beyond_bound(node: Node, graph: LinkGraph, site: Site) -> bool:
    end = graph.end_of(node)
    is_held = graph.unsearched.get(end) is Unsearched.BOUND and _may_be_page(end)
    return is_held and not _is_too_deep(end, site)


def _is_too_deep(node: Node, site: Site) -> bool:
    return site.scope.config.max_depth is None and node.depth > limits.DEPTH


def _may_be_page(node: Node) -> bool:
    media = media_of(node.seen)
    return node.seen is None or (media is not None and media.is_page)
