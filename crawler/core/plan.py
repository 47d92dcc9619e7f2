"""What must be requested for a URL, given its links and its result so far. It is all pure."""

from crawler import limits, urls
from crawler.core.graph import Node
from crawler.core.jobs import Need
from crawler.core.scope import Scope, Use
from crawler.model import Reason
from crawler.parse.document import Role
from crawler.rules.kinds import (
    contact_is_well_formed,
    has_bad_scheme,
    is_contact,
    looks_like_download,
)
from crawler.rules.media import Media, media_of_name
from crawler.rules.placeholders import names_no_recipient
from crawler.rules.results import Failure, Fault, Reply, Result, Skipped, media_of
from crawler.rules.traps import trap_pattern

WANTED = Role.PAGE | Role.LISTED | Role.ASSET | Role.SHEET  # as opposed to only named
_AS_A_PAGE = Role.PAGE | Role.LISTED


def answer_without_request(node: Node, scope: Scope) -> Result | None:
    """What can be said of a URL that is not to be requested, or None if it is."""
    url = node.url
    if node.is_web:
        reason = scope.refusal(url, Use.EMBED if node.roles & Role.EMBEDDED else Use.CLICK)
        if reason is None and not node.roles & WANTED:
            reason = Reason.ACTION  # so say all the links to it
        return Skipped(reason) if reason else None
    if scope.is_forbidden(url):
        return Skipped(Reason.FORBIDDEN)
    if scope.is_filtered(url):
        return Skipped(Reason.EXCLUDED)
    if node.roles & Role.EMPTY:
        return Failure(Fault.EMPTY_LINK)
    if node.roles & Role.TEMPLATE:
        return Skipped(Reason.TEMPLATE)
    if node.roles & Role.MALFORMED or has_bad_scheme(url):
        return Failure(Fault.INVALID_URL, detail="" if url else "the src is empty")
    if not is_contact(url):
        return Skipped(Reason.SCHEME)
    if contact_is_well_formed(url):
        return Reply(200)
    return (
        Skipped(Reason.PLACEHOLDER) if names_no_recipient(url) else Failure(Fault.INVALID_CONTACT)
    )


def is_page_to_search(node: Node, scope: Scope) -> bool:
    """Whether it is, or may be, a page in scope. The crawl's bounds have the last word."""
    if node.result is None:
        may_be = bool(node.roles & _AS_A_PAGE) and not looks_like_download(node.url)
    else:
        media = media_of(node.result)
        is_page = media is not None and (media.is_page or media is Media.UNKNOWN)
        may_be = is_page and bool(node.roles & _AS_A_PAGE or not node.roles & Role.NO_PAGE)
    return may_be and scope.contains(node.url)


def need_of(node: Node, scope: Scope) -> Need:
    url, roles, result = node.url, node.roles, node.result
    if result is not None and not result.works:
        return Need.NOTHING
    if roles & Role.INTEGRITY:
        return Need.DIGEST
    if node.admitted:
        return Need.LINKS
    media = media_of(result) or (
        Media.CSS if roles & Role.SHEET else media_of_name(urls.name_of(url))
    )
    if _has_links_to_check(node, media, scope):
        return Need.LINKS
    if result is None:
        is_readable = media is Media.SVG or not looks_like_download(url)
    else:
        # A folder of sources has the anchors of its README, to which it then redirects.
        is_readable = media in (Media.UNKNOWN, Media.FOLDER) or Need.ANCHORS.parses(
            media, pdf=False
        )
    # Only its words tell a "not found" page that is served with status 200.
    site = urls.site_of(url)
    is_unprobed = site in scope.homes and not (scope.contains(url) or scope.config.render)
    may_be_missing = roles & _AS_A_PAGE and (site in scope.not_found or is_unprobed)
    needs_body = node.needs_anchors or may_be_missing
    return Need.ANCHORS if is_readable and needs_body else Need.STATUS


def _has_links_to_check(node: Node, media: Media, scope: Scope) -> bool:
    """Whether it is one of the site's sheets, SVG files or PDFs."""
    if media not in (Media.CSS, Media.SVG) and not (media is Media.PDF and scope.config.pdf):
        return False
    is_used = media is not Media.CSS or node.roles & Role.SHEET
    in_reach = scope.owns(node.url) if is_used else scope.contains(node.url)
    max_depth = (scope.config.max_depth or 0) + 2 * limits.DEPTH
    return in_reach and node.depth <= max_depth and not trap_pattern(node.url)
