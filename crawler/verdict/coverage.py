"""Recording what an audit looked at."""

from collections.abc import Callable, Iterator
from itertools import islice

from crawler import limits, urls
from crawler.config.values import describe
from crawler.core.graph import LinkGraph, Node, Unsearched
from crawler.core.site import Site
from crawler.coverage import Address, Coverage, link_digest
from crawler.model import Reason, Verdict
from crawler.parse.document import Role
from crawler.rules.media import Media
from crawler.rules.results import Redirect, RedirectKind, Skipped, is_real_redirect, media_of
from crawler.verdict.judge import LinkJudge
from crawler.verdict.tally import Tally

_UNCHECKED = (Verdict.SKIPPED, Verdict.UNVERIFIED)
# The settings that may keep pages out, by the count that shows whether they did.
_BOUNDS = {
    "limit": ("max_depth", "max_pages"),
    "excluded": ("exclude", "include"),
    "selector": ("ignore_selector",),
    "skipped-files": ("skip",),
}


def coverage_of(
    graph: LinkGraph, site: Site, tally: Tally, redact: Callable[[str], str]
) -> Coverage:
    def addresses(nodes: Iterator[Node]) -> tuple[Address, ...]:
        found = []
        for node in islice(nodes, limits.RECORDED_PAGES):
            about = graph.store.about(graph.end_of(node).number)
            title = redact(about.title)[: limits.LINK_TEXT_LENGTH]
            found.append(Address(redact(node.url), title, about.minhash))
        return tuple(sorted(found))

    def shown(found: Iterator[str]) -> tuple[str, ...]:
        return tuple(sorted(set(map(redact, found))))

    is_whole = tally.saw_every_page and graph.page_count <= limits.RECORDED_PAGES
    unjudged = {*site.scope.config.ignore}
    unjudged |= set() if is_whole else {Reason.ORPHAN}
    unjudged |= set() if site.last_seeds else {Reason.VANISHED, Reason.WEAK_REDIRECT}
    inferred = (mount.url for mount in site.scope.mounts if mount.inferred)
    others = [node for node in graph.linked() if _is_other(node, graph, site)]
    faulty = _pages_with_faults(tally)
    return Coverage(
        pages=addresses(node for node in graph.nodes if node.is_a_page),
        others=addresses(iter(others)),
        downloads=shown(node.url for node in others if _is_a_download(node)),
        files=shown(node.url for node in graph.nodes if _is_a_file(node, graph)),
        passed=shown(_passed(graph, site, tally, set(others), faulty)),
        linked=tuple(sorted(_linked(graph, site, faulty, redact))),
        unchecked=shown(_unchecked(graph, site, tally)),
        unjudged=tuple(sorted(map(str, unjudged))),
        whole=shown(_roots(site)) if is_whole else (),
        bounds=shown(_bounds(site, tally)),
        inferred_path=urls.path_of(next(inferred, urls.FOLDER_ORIGIN + "/"))[:-1],
        noindex=any(graph.store.about(start.number).noindex for start in graph.starts),
    )


def _is_a_file(node: Node, graph: LinkGraph) -> bool:
    is_read = node.searched or node in graph.seed_lists or graph.is_faceted(node)
    return is_read and not node.is_a_page


def _is_other(node: Node, graph: LinkGraph, site: Site) -> bool:
    if node.is_a_page or not (node.roles & Role.PAGE and node.is_web and node.result):
        return False
    media = media_of(graph.end_of(node).result)
    is_on_the_site = site.scope.contains(node.url) or urls.site_of(node.url) in site.scope.folders
    if media is None or not is_on_the_site:
        return False
    if is_real_redirect(node.result):
        hops = (hop.result for hop in graph.chain(node))
        return not any(isinstance(s, Redirect) and s.kind is RedirectKind.TEMPORARY for s in hops)
    if isinstance(node.result, Redirect) and graph.end_of(node).is_a_page:
        return media is Media.HTML  # a further spelling of a file, such as its `index.html`
    # An archive has no text of its own, yet people link to it.
    is_an_archive = graph.unsearched.get(node) is Unsearched.FACETED and not node.held_back
    is_a_file = media is Media.UNKNOWN or _is_a_download(node)
    return is_a_file or is_an_archive or bool(node.roles & Role.EXPECTED)


def _is_a_download(node: Node) -> bool:
    media = media_of(node.result)
    return media is not None and not media.is_page and media not in (Media.FOLDER, Media.UNKNOWN)


def _passed(
    graph: LinkGraph, site: Site, tally: Tally, others: set[Node], faulty: list[Node]
) -> Iterator[str]:
    faults = {n.url for n, j in tally.reported.items() if j.verdict.level.needs_attention}

    def has_passed(node: Node) -> bool:
        is_answered = node.is_web and graph.end_of(node).result is not None
        return is_answered and node.url not in faults and not site.scope.is_local(node.url)

    links = (node for node in graph.linked() if not node.searched and node not in others)
    yield from (node.url for node in islice(filter(has_passed, links), limits.RECORDED_PAGES))
    for page in faulty:
        stored = graph.store.links(page.number)
        for number, _, name in stored.to(set(stored.all_targets())) if stored else ():
            target = graph.nodes[number]
            if name and has_passed(target) and (url := f"{target.url}#{name}") not in faults:
                yield url


def _pages_with_faults(tally: Tally) -> list[Node]:
    """The first few. A link that the text of one page has counts before one in a template."""
    faults = (each for each in tally.reported.values() if each.verdict.level.needs_attention)
    rarest_first = sorted(faults, key=lambda judged: len(judged.edges))
    pages = dict.fromkeys(edge.page for judged in rarest_first for edge in judged.edges)
    return list(islice(pages, limits.PAGES_WITH_RECORDED_LINKS))


def _linked(
    graph: LinkGraph, site: Site, pages: list[Node], redact: Callable[[str], str]
) -> Iterator[tuple[str, str]]:
    for page in pages:
        if not site.scope.is_local(page.url) and (stored := graph.store.links(page.number)):
            targets = (redact(graph.nodes[number].url) for number in set(stored.all_targets()))
            yield redact(page.url), " ".join(sorted(map(link_digest, targets)))


def _unchecked(graph: LinkGraph, site: Site, tally: Tally) -> Iterator[str]:
    judge = LinkJudge(graph, site)
    verdicts = tally.unreported | {n.url: judged.verdict for n, judged in tally.reported.items()}
    for url, verdict in verdicts.items():
        if verdict.level in _UNCHECKED or verdict.reason is Reason.PRIVATE_ADDRESS:
            yield url
    for node in graph.nodes:
        if node.roles & Role.IGNORED or (
            node in graph.fragments and node not in tally.anchors_judged
        ):
            yield f"{node.url}#"
        if isinstance(node.result, Skipped):
            yield node.url
        elif node.result is None and node in graph.seed_lists:
            continue  # a sitemap is read before the crawl, so the graph has no answer for it
        elif node.result is None or not node.result.works:
            answer = judge.on_url(node)
            if answer is None or answer.level in _UNCHECKED:
                yield node.url


def _roots(site: Site) -> Iterator[str]:
    for name, folders in site.scope.folders.items():
        home = site.scope.homes.get(name, f"https://{name}/")
        yield from (urls.origin_of(home) + folder for folder in folders)
    yield from site.whole_folders()


def _bounds(site: Site, tally: Tally) -> Iterator[str]:
    config = site.scope.config
    for count, names in _BOUNDS.items():
        for name in names if tally.not_checked[count] else ():
            if (value := getattr(config, name)) not in (None, ()):
                yield f"{name}={describe(value)}"
    if not config.sitemap:
        yield "sitemap=False"
    if site.section:
        yield f"section={site.section}"
    yield from (f"target={path}" for path in site.targets)
