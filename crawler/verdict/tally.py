"""Going through every link of a crawl: which to report, and how many got each verdict."""

from collections import Counter
from dataclasses import dataclass, field

from crawler import limits, urls
from crawler.core.anchors import anchor_checks
from crawler.core.graph import LinkGraph, Node, Unsearched
from crawler.core.site import Site
from crawler.core.verdicts import WORKS, Judged, LinkVerdict, skipped, warning
from crawler.model import Reason, Verdict
from crawler.rules.results import media_of
from crawler.rules.traps import trap_pattern
from crawler.verdict import orphans, unchecked
from crawler.verdict.idle_patterns import idle_patterns
from crawler.verdict.judge import LinkJudge

_BEYOND_BOUND = skipped(Reason.LIMIT, "not searched for links: beyond --max-depth or --max-pages")
_TOO_DEEP = warning(Reason.TRAP, "the end of a chain of pages that may go on for ever")
_REPEATS = "it repeats the page that links to it, as if that page answered for every dead path"
_ORPHAN = warning(Reason.ORPHAN, "no links lead here from the start page")


@dataclass
class Tally:
    """The verdicts of a whole crawl: those to report, and the counts of all."""

    reported: dict[Node, Judged] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    not_checked: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # By URL, the verdicts that are not reported and that the answer alone would not give.
    unreported: dict[str, LinkVerdict] = field(default_factory=dict)
    anchors_judged: set[Node] = field(default_factory=set)  # links whose fragments were looked for
    saw_every_page: bool = False


def tally_links(graph: LinkGraph, site: Site, *, interrupted: bool) -> Tally:
    tally, judge, config = Tally(), LinkJudge(graph, site), site.scope.config
    tally.not_checked.update(site.not_checked)
    tally.problems += site.problems
    found = _on_urls(graph, site, judge, tally) | _on_anchors(graph, site, judge, tally)
    tally.problems += unchecked.problems(graph, site, found)
    warnings = _on_traps(graph, site, tally)
    narrowed = config.ignore_selector or any(m.skipped or config.include for m in site.scope.mounts)
    tally.saw_every_page = not (
        interrupted
        or tally.problems
        or narrowed
        or site.is_partly_read
        or unchecked.passed_over_pages(graph, site)
    )
    if tally.saw_every_page:
        pages, note = orphans.find_orphans(graph, site)
        warnings |= dict.fromkeys(pages, _ORPHAN)
        tally.notes += [note] if note else []
    for node, verdict in warnings.items():
        if node.linked and found.get(node, WORKS) is WORKS:
            tally.counts[Verdict.OK] -= node not in found
            found[node] = verdict

    def needs_edges(node: Node) -> bool:
        return config.all or judge.depends_on_the_link(node, found[node])

    edges = graph.edges_to(list(filter(needs_edges, found)))
    for node, verdict in found.items():
        links = [e for e in edges.get(node, ()) if verdict is not _ORPHAN or e.page is not node]
        _enter(node, judge.on_all_links(node, verdict, links), site, tally)
    if not (site.start_pages or site.scope.mounts or tally.problems):
        tally.problems += unchecked.problems_of_a_list(tally.counts)
    tally.notes += (
        () if interrupted or tally.problems or site.revisit else idle_patterns(graph, site)
    )
    tally.notes += site.notes_on(graph)
    unchecked.count_the_rest(graph, site, tally.not_checked, tally.notes)
    return tally


def _enter(node: Node, judged: Judged, site: Site, tally: Tally) -> None:
    verdict, config = judged.verdict, site.scope.config
    if verdict.reason in config.ignore:
        tally.not_checked["ignored"] += 1
        tally.counts[Verdict.SKIPPED] += 1
        tally.unreported[node.url] = verdict._replace(level=Verdict.SKIPPED)
        return
    tally.counts[verdict.level] += 1
    if verdict.reason and (
        verdict.level is Verdict.SKIPPED or verdict.reason is Reason.PRIVATE_ADDRESS
    ):
        tally.not_checked[verdict.reason.value] += 1
    if config.all or verdict.level.needs_attention:
        tally.reported[node] = judged
    elif judged.edges:
        tally.unreported[node.url] = verdict


def _on_urls(
    graph: LinkGraph, site: Site, judge: LinkJudge, tally: Tally
) -> dict[Node, LinkVerdict]:
    """The verdicts that need a closer look. The many URLs that plainly work are only counted."""
    found, config = {}, site.scope.config
    for node in graph.linked():
        verdict = judge.on_url(node)
        if verdict in (None, WORKS) and graph.unsearched and _is_beyond_bound(node, graph, site):
            verdict = _BEYOND_BOUND
        if verdict is None:
            tally.not_checked["interrupted"] += 1
        elif verdict is WORKS and not (config.all or judge.depends_on_the_link(node, verdict)):
            tally.counts[Verdict.OK] += 1
        else:
            found[node] = verdict
    return found


def _on_anchors(
    graph: LinkGraph, site: Site, judge: LinkJudge, tally: Tally
) -> dict[Node, LinkVerdict]:
    if not site.scope.config.fragments:
        tally.not_checked["fragments"] = sum(map(len, graph.fragments.values()))
        return {}
    found, config = {}, site.scope.config
    for link, names in graph.fragments.items() if config.host else ():
        if any(n.is_web and config.for_host(n.url).fragments is False for n in graph.chain(link)):
            tally.not_checked["fragments"] += len(names)
    for link, page, missing in anchor_checks(graph, site.scope):
        verdict = judge.on_url(link)
        if verdict and verdict.level not in (Verdict.BROKEN, Verdict.UNVERIFIED):
            tally.anchors_judged.add(link)
            for node in map(link.fragment, missing):
                found[node] = judge.on_missing_anchor(node, link, page)
    return found


def _on_traps(graph: LinkGraph, site: Site, tally: Tally) -> dict[Node, LinkVerdict]:
    """One warning for each pattern, on its shortest URL."""
    pages = sorted(filter(_may_be_page, graph.unsearched), key=lambda n: (len(n.url), n.url))
    examples: dict[tuple[str, str | None], Node] = {}
    for node in (node for node in pages if graph.unsearched[node] is Unsearched.TRAP):
        tally.not_checked["trap"] += 1
        if node.linked and node.result:
            examples.setdefault((urls.site_of(node.url), trap_pattern(node.url)), node)
    warnings = {
        node: warning(Reason.TRAP, f"not searched for links: {pattern or _REPEATS}")
        for (_, pattern), node in examples.items()
    }
    bounded = [node for node in pages if graph.unsearched[node] is Unsearched.BOUND]
    too_deep = [node for node in bounded if _is_too_deep(node, site)]
    # Those that are linked are counted with their verdicts.
    counted = {graph.end_of(node) for node in graph.linked()} if bounded else set()
    tally.not_checked["limit"] += len(set(bounded) - counted - set(too_deep))
    if too_deep:
        tally.not_checked["trap"] += len(too_deep)
        example = min(too_deep, key=lambda node: (not node.linked, node.url))
        warnings[example] = _TOO_DEEP
        tally.problems.append(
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
    media = media_of(node.result)
    return node.result is None or (media is not None and media.is_page)
