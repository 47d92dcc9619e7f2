"""What the audit did not check, beside the links that it skipped one by one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from crawler import urls
from crawler.core.graph import LinkGraph, Node, Unsearched
from crawler.core.site import Site
from crawler.core.verdicts import LinkVerdict
from crawler.model import Finding, Reason, Source, Verdict
from crawler.parse.document import Role
from crawler.rules.actions import is_sign_out
from crawler.rules.kinds import looks_like_download
from crawler.rules.media import Media
from crawler.rules.parameters import is_variant, without_parameters
from crawler.rules.results import MAY_BE_REAL, Failure, Fault, Skipped, fault_of, media_of
from crawler.rules.tokens import is_random, is_token
from crawler.rules.url_patterns import names_of, section_of
from crawler.verdict import certificates

_NAMED = 5  # parameters
_TRAPS = 3


def problems(graph: LinkGraph, site: Site, verdicts: Mapping[Node, LinkVerdict]) -> Iterator[str]:
    """Why links may have been missed."""
    for start in graph.starts:
        mount = site.scope.mount_of(start.url)
        # A shell such as docsify's only shows the sources beside it, which have been read.
        has_sources = mount and len(mount.searched or ()) > 1
        if start in graph.empty_shells and not has_sources:
            cure = "even after its scripts ran" if site.scope.config.render else "try --render"
            shown = site.scope.shown(start.url)
            yield f"no links were found: {shown} is an empty script shell; {cure}"
    pages = [answer.document for answer in site.start_pages.values() if answer.document]
    if graph.page_count == len(pages) == 1 and pages[0].meta.is_blank and not graph.empty_shells:
        yield "the site's only page is empty"
    if graph.page_count <= len(pages) and (held := _held_back(graph, site)):
        links = "1 link" if held == 1 else f"{held:,} links"
        yield f"only the start page was read, since {links} that may act had to be held back"
    if site.lists and any(
        node.result == Skipped(Reason.PRIVATE_ADDRESS) for node in graph.linked()
    ):
        yield "the list names private addresses, which only --allow-private lets us request"
    if site.session and site.session.problem:
        yield site.session.problem
    elif unread := _unread_pages(graph, site, verdicts):
        count = "1 page" if len(unread) == 1 else f"{len(unread):,} pages"
        first = min(site.file_of(page.url) or site.scope.shown(page.url) for page in unread)
        example = first if len(unread) == 1 else f"such as {first}"
        yield f"{count} of the site could not be read, so links were missed: {example}"


def problems_of_a_list(counts: Counter[str]) -> Iterator[str]:
    has_a_verdict = any(counts[each] for each in (Verdict.OK, Verdict.BROKEN, Verdict.WARNING))
    if counts[Verdict.UNVERIFIED] and not has_a_verdict:
        yield "none of the listed addresses could be verified"


def passed_over_pages(graph: LinkGraph, site: Site) -> bool:
    """Whether a page in scope was not requested, or not searched because of a bound."""
    return Unsearched.BOUND in graph.unsearched.values() or any(
        isinstance(node.result, Skipped)
        and node.roles & (Role.PAGE | Role.LISTED)
        and node.is_web
        and site.scope.contains(node.url)
        and not looks_like_download(node.url)
        for node in graph.nodes
    )


def count_the_rest(graph: LinkGraph, site: Site, counts: Counter[str], notes: list[str]) -> None:
    scope, refused, is_offline = site.scope, Counter[str](), False
    has_unknown_root, routes, disallowed = False, set[str](), list[str]()
    counts["scripts"] = len(graph.empty_shells)
    counts["listed"] = _listed_and_unsearched(graph, site)
    for node in graph.nodes:
        result, roles = node.result, node.roles
        if roles & Role.SUPPRESSED:
            counts["ignored"] += 1
        if not node.linked:
            counts["selector"] += roles & (Role.IGNORED | Role.SUPPRESSED) == Role.IGNORED
            if roles & Role.ROUTE and not result and scope.contains(node.url):
                routes.add(node.url.partition("#")[2])
            counts["variants"] += node.held_back
        if result is None or (result.works and media_of(result) is not Media.PDF):
            continue
        if result.works:
            counts["pdf"] += not scope.config.pdf and scope.owns(node.url)
        elif scope.actions and result == Skipped(Reason.ACTION) and scope.owns(node.url):
            names = set(scope.actions.refused_names(node.url))
            has_a_token = any(is_token(name) or is_random(name) for name in names)
            refused.update(() if has_a_token else names)  # no flag allows a token
        elif roles & Role.EMBEDDED and result == Skipped(Reason.ROBOTS):
            disallowed.append(node.url)
        is_offline |= fault_of(result) is Fault.OFFLINE
        has_unknown_root |= isinstance(result, Failure) and bool(result.root)
    counts["routes"] += len(routes)
    if disallowed:
        notes.append(
            f"robots.txt disallows {len(disallowed):,} of the files that the pages load, such as"
            f" {urls.rest_of(min(disallowed))}; --no-robots checks them, and opens every link too"
        )
    if refused:
        commonest = sorted(refused, key=lambda name: (-refused[name], name))[:_NAMED]
        listed = ", ".join(f"{name[:40]} ({refused[name]:,})" for name in commonest)
        notes.append(
            f"links with these parameters were held back, since they may act: {listed};"
            " if one only reads, allow it with --safe-param NAME"
        )
    if has_unknown_root and certificates.intercepting_roots(graph, scope):
        notes.append(certificates.NOTE)
    if site.session and site.session.may_have_no_effect:
        notes.append(
            "the start page is the same without the login, so the login may have no effect"
        )
    if graph.is_cloaked:
        notes.append(
            "the site shows browsers more than it shows robots; to check those links too,"
            " give a browser's name with --user-agent"
        )
    if unseen := next((url for url in site.scripted_links if url not in graph.by_url), None):
        notes.append(
            f"the start page's scripts write links, such as {urls.path_of(unseen)};"
            " only --render follows those"
        )
    if _has_only_a_bare_start(graph, site):
        notes.append("the start page has no links, so it may be an error or a notice")
    if is_offline:
        notes.append("this machine has no network, so other sites could not be checked")


def _has_only_a_bare_start(graph: LinkGraph, site: Site) -> bool:
    is_a_live_page = graph.page_count == 1 and site.probes and not graph.empty_shells
    return bool(is_a_live_page) and len(graph.nodes) == len(graph.starts) and not site.revisit


def _listed_and_unsearched(graph: LinkGraph, site: Site) -> int:
    """The pages of a list or a sitemap that work, and that lie outside any crawl."""
    listed = (graph.targets_of(each, Role.PAGE | Role.LISTED) for each in graph.seed_lists)
    pages = {graph.end_of(node) for nodes in listed for node in nodes if not node.admitted}
    html = (page for page in pages if media_of(page.result) is Media.HTML)
    return sum(not site.scope.contains(page.url) for page in html)


def facets_left_out(graph: LinkGraph) -> list[Finding]:
    """A warning for each of the few paths that have the most unread faceted URLs."""
    by_place = defaultdict(list)
    for node in graph.nodes:
        if node.held_back and not node.linked:
            by_place[_place_of(node.url)].append(node.url)
    findings = []
    with_facets = {_place_of(node.url) for node in graph.unsearched if graph.is_faceted(node)}
    paths = sorted(by_place.keys() & with_facets or by_place, key=lambda p: (-len(by_place[p]), p))
    for path in paths[:_TRAPS]:
        if path != paths[0] and 4 * len(by_place[path]) < len(by_place[paths[0]]):
            break
        names = Counter(name for url in by_place[path] for name in names_of(url))
        commonest = sorted(sorted(names, key=lambda name: (-names[name], name))[: 2 * _NAMED])
        varying = ", ".join(name[:40] for name in commonest if not is_random(name)) or "their path"
        message = (
            f"its views were only sampled; they vary by {varying} (--all-variants reads them all)"
        )
        findings.append(
            Finding(
                url=path,
                verdict=Verdict.WARNING,
                reason=Reason.TRAP,
                message=message,
                internal=True,
                sources=(Source(urls.without_fragment(path)),),
            )
        )
    return findings


def _place_of(url: str) -> str:
    return without_parameters(url) if is_variant(url) else section_of(url)


def _held_back(graph: LinkGraph, site: Site) -> int:
    """The links that may lead to pages. One to sign out is held back on every site."""
    held = (node.url for node in graph.linked() if node.result == Skipped(Reason.ACTION))
    return sum(site.scope.contains(url) and not is_sign_out(url) for url in held)


def _unread_pages(graph: LinkGraph, site: Site, verdicts: Mapping[Node, LinkVerdict]) -> set[Node]:
    unread = {node for node, verdict in verdicts.items() if _is_unread(node, verdict, graph, site)}
    doubtful = graph.edges_to([node for node in unread if node.roles & Role.UNFOLLOWED])
    for node, edges in doubtful.items():
        if all(edge.role & Role.UNFOLLOWED for edge in edges):
            unread.remove(node)
    return {node for node in unread if graph.end_of(node).url not in site.excused}


def _is_unread(node: Node, verdict: LinkVerdict, graph: LinkGraph, site: Site) -> bool:
    scope, end = site.scope, graph.end_of(node)
    if verdict.level is not Verdict.UNVERIFIED or not node.roles & (Role.PAGE | Role.LISTED):
        return False
    if looks_like_download(node.url) or fault_of(end.result) in MAY_BE_REAL:
        return False
    if fault_of(end.result) is Fault.OF_A_FUNCTION:  # it is no page of the folder
        return False
    if verdict.reason is Reason.LOGIN_REQUIRED:
        is_for_us = not (node.held_back or node.url in scope.read_anonymously)
        return scope.actions is not None and is_for_us and scope.contains(node.url)
    # One port speaks one scheme, so under the other there is no page to miss.
    home = scope.homes.get(urls.site_of(end.url), end.url)
    has_other_scheme = urls.port_of(home) and urls.is_secure(home) != urls.is_secure(end.url)
    return scope.contains(end.url) and not has_other_scheme
