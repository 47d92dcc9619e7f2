"""Grouping findings by cause, so that one thing to mend is one entry."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from urllib.parse import quote, unquote

from crawler import urls
from crawler.model import TEMPLATE_PAGES, Finding, Reason, Region, Report, Source, Verdict
from crawler.parse.links import is_absolute
from crawler.report.wording import count, short
from crawler.rules.kinds import looks_like_download
from crawler.verdict.responses import INTERCEPTED, OFFLINE

_ID = re.compile(r"(?<![%\w])[0-9a-f-]*\d[0-9a-f-]*\b|(?<=[a-z])\d+")
_FILE_NAME = re.compile(r"(?<![\w.-])[\w-][\w.-]*\.[A-Za-z]\w{1,4}(?![\w.-])")
_MESSAGES = 3
_HOST_FAULTS = {Reason.NO_SUCH_HOST, Reason.CONNECTION_REFUSED, Reason.BAD_CERTIFICATE}


@dataclass(frozen=True)
class Cause:
    """Findings that one change would mend."""

    subject: str
    summary: str
    findings: list[Finding]

    @property
    def verdict(self) -> Verdict:
        return self.findings[0].verdict


@dataclass(frozen=True)
class _Rule:
    """Findings with the same subject are one cause, if there are at least `least` of them."""

    subject: Callable[[Finding], str | None]
    least: int
    summary: Callable[[list[Finding]], str]


def _offline(finding: Finding) -> str | None:
    return "Other sites" if finding.message in (OFFLINE.message, INTERCEPTED.message) else None


def _unbuilt(finding: Finding) -> str | None:
    if finding.reason is not Reason.NEEDS_BUILD:
        return None
    page, mark, _ = finding.url.partition("#")
    return f"{page}#…" if mark else page.rstrip("/").rpartition("/")[0] + "/…"


def _host(finding: Finding) -> str | None:
    of_host = finding.reason in _HOST_FAULTS or finding.verdict is Verdict.UNVERIFIED
    of_host = of_host and finding.reason is not Reason.NEEDS_BUILD
    end = finding.redirects[-1] if finding.redirects else finding.url
    if not of_host or not urls.is_web(end) or "/" not in end[8:]:
        return None
    return urls.origin_of(end).partition("://")[2]


def _folder(finding: Finding) -> str | None:
    return finding.missing_folder and f"{finding.missing_folder}…"


def _parent(finding: Finding) -> str | None:
    if not finding.is_missing_file or finding.page_count >= TEMPLATE_PAGES:
        return None
    return urls.folder_of(finding.url.partition("?")[0]) + "…"


def _anchor_of_a_template(finding: Finding) -> str | None:
    """A theme's "skip to the search" link lacks its anchor on every page that has no search."""
    is_anchor = finding.reason is Reason.MISSING_ANCHOR
    return f"…#{finding.url.partition('#')[2]}" if is_anchor else None


def _anchors_page(finding: Finding) -> str | None:
    is_anchor = finding.reason is Reason.MISSING_ANCHOR
    return f"{urls.without_fragment(finding.url)}#…" if is_anchor else None


def _own_address(finding: Finding) -> str | None:
    """A template may put each page's own address into a link that is then wrong on all of them."""
    if finding.page_count != 1:
        return None
    (page,) = finding.pages
    path = urls.rest_of(page) if urls.is_web(page) else page
    stem = re.sub(r"(?:/index)?\.\w+$|/$", "", path.partition("?")[0]).lstrip("/")
    for spelling in (quote(page, safe=""), quote(path, safe=""), path[1:], stem):
        before, found, after = finding.url.rpartition(spelling or "\0")
        if found and not before[-1:].isalnum() and not after[:1].isalnum():
            return f"{before}…{after}"
    return None


def _relative_link(finding: Finding) -> str | None:
    """It is written once, in a post or a menu, and leads elsewhere from each page that has it."""
    hrefs = {source.href if _may_be_repeated(source) else None for source in finding.sources}
    href = hrefs.pop() if len(hrefs) == 1 else None
    if href and href[0] == "#":
        return href if all(source.passage for source in finding.sources) else None
    return href if href and href[0] not in "/?" and not is_absolute(href) else None


def _may_be_repeated(source: Source) -> bool:
    return bool(source.passage) or (source.region not in (None, Region.BODY) and not source.file)


def _with_any_id(finding: Finding) -> str | None:
    origin = urls.origin_of(finding.url) if re.match(r"https?://.+/", finding.url) else ""
    rest, ids = _ID.subn("…", finding.url.removeprefix(origin))
    return origin + rest if ids else None


def _links(group: list[Finding]) -> str:
    """What is true of them all. Details in brackets or after a semicolon are left for `-v`."""
    messages = Counter(re.split(r" \(|; ", finding.message)[0] for finding in group)
    if len(messages) == 1:
        return f"{count(len(group), 'link')}: {min((f.message for f in group), key=len)}"
    commonest = [f"{message} ({number:,})" for message, number in messages.most_common(_MESSAGES)]
    others = ", and others" if len(messages) > _MESSAGES else ""
    return f"{count(len(group), 'link')}: {', '.join(commonest)}{others}"


def _missing(group: list[Finding]) -> str:
    are_files = any("." in each.url.partition("?")[0].rpartition("/")[2] for each in group)
    return count(len(group), "missing file" if are_files else "missing page")


_RULES = (
    _Rule(_offline, 1, _links),
    _Rule(_unbuilt, 2, _links),
    _Rule(_host, 2, _links),
    _Rule(_relative_link, 3, _links),
    _Rule(_folder, 3, _missing),
    _Rule(_parent, 20, _missing),
    _Rule(_anchor_of_a_template, TEMPLATE_PAGES, _links),
    _Rule(_anchors_page, 3, lambda group: count(len(group), "missing anchor")),
    _Rule(_own_address, 3, _links),
    _Rule(_with_any_id, 3, _links),
)


def causes_of(findings: Iterable[Finding], report: Report) -> list[Cause]:
    """Gravest first, and within a verdict those that touch the most links first."""
    causes, left = [], list(findings)
    for rule in _RULES:
        groups = defaultdict(list)
        for finding in left:
            groups[rule.subject(finding), finding.verdict, finding.reason].append(finding)
        left = []
        for (subject, *_), group in groups.items():
            if subject and len(group) >= rule.least:
                summary = rule.summary(group) + _linked_from(group, report)
                name = short(subject, report)
                causes.append(Cause(name, _shared_file(group, name) + summary, group))
            else:
                left += group
    causes += [Cause(short(f.url, report), f.message + _spread(f), [f]) for f in left]
    return sorted(causes, key=lambda c: (c.verdict.rank, -_weight(c), c.subject))


def _shared_file(group: list[Finding], subject: str) -> str:
    """An image's sizes differ in a number, and its own name may have been taken for one too."""
    first, *others = (
        _FILE_NAME.findall(unquote(f.url).partition("//")[2].partition("/")[2]) for f in group
    )
    files = (name for name in first if looks_like_download(f"{urls.FOLDER_ORIGIN}/{name}"))
    shared = [name for name in files if name not in subject and all(name in o for o in others)]
    return f"{shared[-1]}, " if shared and others else ""


def _weight(cause: Cause) -> int:
    return sum(finding.page_count for finding in cause.findings)


def _linked_from(group: list[Finding], report: Report) -> str:
    if all(finding.pages == [finding.url] for finding in group):
        return ""  # they are about these addresses themselves, and about no link
    pages = {
        (source.origin and source.origin.file) or source.file or source.page
        for finding in group
        for source in finding.sources
    }
    if len(pages) == 1:
        return f", all linked from {short(pages.pop(), report)}"
    return f", linked from {count(len(pages), 'page')}"


def _spread(finding: Finding) -> str:
    pages = finding.page_count
    if pages < TEMPLATE_PAGES:
        return ""
    # Places in as many files show that people wrote each link.
    files = {source.origin.file for source in finding.sources if source.origin}
    is_in_a_post = all(source.passage for source in finding.sources)  # which many lists may repeat
    is_one_template = len(files) < TEMPLATE_PAGES and not is_in_a_post
    return f", on {pages:,} pages" + (", probably one template" if is_one_template else "")
