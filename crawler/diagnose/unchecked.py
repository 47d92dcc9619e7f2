"""What the audit did not check, beside the links that it skipped one by one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from crawler import urls
from crawler.diagnose import certificates
from crawler.graph import LinkGraph, Node, Unsearched
from crawler.model import Finding, Reason, Source, Verdict
from crawler.parse.document import Role
from crawler.rules.kinds import looks_like_download
from crawler.rules.media import Media
from crawler.rules.observations import Failure, Fault, Skipped, fault_of, media_of
from crawler.rules.parameters import is_variant, without_parameters
from crawler.rules.rulings import Ruling
from crawler.rules.tokens import is_random, is_token
from crawler.rules.variants import names_of
from crawler.site.site import Site

_NAMED = 5  # parameters
_TRAPS = 3


def problems(graph: LinkGraph, site: Site, rulings: Mapping[Node, Ruling]) -> Iterator[str]:
    """Why links may have been missed."""
    for start in graph.starts:
        if start in graph.empty_shells:
            cure = "even after its scripts ran" if site.scope.config.render else "try --render"
            shown = site.scope.shown(start.url)
            yield f"no links were found: {shown} is an empty script shell; {cure}"
    if site.session and site.session.problem:
        yield site.session.problem
    elif unread := sum(
        _is_unread_page(node, ruling, graph, site) for node, ruling in rulings.items()
    ):
        pages = "1 page" if unread == 1 else f"{unread:,} pages"
        yield f"{pages} of the site could not be read, so links were missed"


def passed_over_pages(graph: LinkGraph, site: Site) -> bool:
    """Whether a page in scope was not requested, or not searched because of a bound."""
    return Unsearched.BOUND in graph.unsearched.values() or any(
        isinstance(node.seen, Skipped)
        and node.roles & (Role.PAGE | Role.LISTED)
        and node.is_web
        and site.scope.contains(node.url)
        and not looks_like_download(node.url)
        for node in graph.nodes
    )


def count_the_rest(graph: LinkGraph, site: Site, counts: Counter[str], notes: list[str]) -> None:
    scope, refused, is_offline = site.scope, Counter[str](), False
    has_unknown_root = False
    counts["scripts"] = len(graph.empty_shells)
    for node in graph.nodes:
        seen, roles = node.seen, node.roles
        if not node.linked:
            counts["selector"] += bool(roles & Role.IGNORED)
            counts["routes"] += bool(roles & Role.ROUTE and not seen and scope.contains(node.url))
            counts["variants"] += node.on_view and not (seen and seen.works)
        if seen is None or (seen.works and media_of(seen) is not Media.PDF):
            continue
        if seen.works:
            counts["pdf"] += not scope.config.pdf and scope.owns(node.url)
        elif scope.actions and seen == Skipped(Reason.ACTION) and scope.owns(node.url):
            names = set(scope.actions.refused_names(node.url))
            refused.update(
                () if any(is_token(n) or is_random(n) for n in names) else names
            )  # no flag allows those
        is_offline |= fault_of(seen) is Fault.OFFLINE
        has_unknown_root |= isinstance(seen, Failure) and bool(seen.root)
    if refused:
        commonest = sorted(refused, key=lambda name: (-refused[name], name))[:_NAMED]
        listed = ", ".join(f"{name[:40]} ({refused[name]:,})" for name in commonest)
        notes.append(
            f"links with these parameters were held back, since they may act: {listed};"
            " if one only reads, allow it with --safe-param NAME"
        )
    if has_unknown_root and certificates.intercepting_roots(graph, scope):
        notes.append(certificates.NOTE)
    if is_offline:
        notes.append("this machine has no network, so other sites could not be checked")


def views_left_out(graph: LinkGraph) -> list[Finding]:
    """A warning for each of the few paths that have the most unread views."""
    by_path = defaultdict(list)
    for node in graph.nodes:
        if node.held_back and node.seen is None and is_variant(node.url):
            by_path[without_parameters(node.url)].append(node.url)
    findings = []
    with_views = {without_parameters(node.url) for node in graph.unsearched if graph.is_view(node)}
    paths = sorted(by_path.keys() & with_views, key=lambda path: (-len(by_path[path]), path))
    for path in paths[:_TRAPS]:
        if path != paths[0] and 4 * len(by_path[path]) < len(by_path[paths[0]]):
            break
        names = Counter(name for url in by_path[path] for name in set(names_of(url)))
        commonest = sorted(sorted(names, key=lambda name: (-names[name], name))[: 2 * _NAMED])
        message = (
            f"its views were only sampled; they vary by {', '.join(n[:40] for n in commonest)}"
            " (--all-variants reads them all)"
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


def _is_unread_page(node: Node, ruling: Ruling, graph: LinkGraph, site: Site) -> bool:
    if ruling.verdict is not Verdict.UNVERIFIED or not node.roles & (Role.PAGE | Role.LISTED):
        return False
    if looks_like_download(node.url):
        return False
    if ruling.reason is Reason.LOGIN_REQUIRED:
        return site.scope.actions is not None and site.scope.contains(node.url)
    return site.scope.contains(graph.end_of(node).url)
