"""From the hrefs of a document, of whatever media type, to its links."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Set
from itertools import chain

from crawler import urls
from crawler.parse.document import Anchored, Document, Links, ParseOptions, Role
from crawler.parse.resolve import Fragments, Resolver
from crawler.rules.actions import carries_a_form_key, gives_a_command, url_acts
from crawler.rules.anchors import anchor_named, is_route, link_keys
from crawler.rules.landings import has_a_way_back, without_ways_back
from crawler.rules.parameters import without_noise

is_absolute = re.compile(r"\s*(?:[a-z][a-z0-9+.-]*:|[/\\]{2})", re.IGNORECASE).match
# Jinja and its kin, or an href that begins with a brace, |a_name|, %A_NAME% or __A_NAME__.
# It also searches hrefs joined by NUL.
has_template = re.compile(
    r"\{[{%]|\$\{|\$[\w.-]+\$|<[%?]|%s\b|(?<![^\0])(?:\{|\|\w+\||%[A-Z]+_[A-Z_]+%|__[A-Z_]+__)"
).search
_MAY_NAME_A_PART = Role.PAGE | Role.FRAGMENT


class LinkCollector:
    """Gathers the distinct links of one document."""

    def __init__(
        self,
        page: str,
        resolver: Resolver,
        options: ParseOptions,
        hidden_fields: Callable[[], Set[tuple[str, str]]] = frozenset,
    ) -> None:
        """`hidden_fields` gives those of the page's forms. Few pages have to be asked."""
        self._hidden_fields = hidden_fields
        self.by_role: defaultdict[int, list[str]] = defaultdict(list)
        self._fragments: defaultdict[int, list[Anchored]] = defaultdict(list)
        self.pages_with_a_query: list[str] = []
        self._as_written: dict[str, str] = {}
        self.base = resolver.base
        self._page = page
        self._resolver = resolver
        self._options = options

    def add_all(self, references: Iterable[tuple[str, int]]) -> None:
        hrefs: defaultdict[int, dict[str, None]] = defaultdict(dict)
        for href, role in references:
            hrefs[role][href] = None
        for role, group in hrefs.items():
            self.add(group, role)

    def add(self, hrefs: Collection[str], role: int) -> None:
        if not hrefs or role & Role.MALFORMED:
            self.by_role[role] += hrefs
            return
        if self._options.has_templates and has_template("\0".join(hrefs)):
            self.by_role[Role.TEMPLATE] += filter(has_template, hrefs)
            hrefs = [href for href in hrefs if not has_template(href)]
        if self._options.base:
            outside = {href for href in hrefs if self._leaves_base(href)}
            self._add_resolved(self._resolved(sorted(outside), role), role | Role.OUTSIDE)
            hrefs = [href for href in hrefs if href not in outside]
        self._add_resolved(self._resolved(hrefs, role), role)

    def url_of(self, href: str) -> str | None:
        url = self._resolver.split(href)[0]
        return url and without_noise(url, self._options.ignored_parameters)

    def among(self, wanted: frozenset[str]) -> frozenset[str]:
        return wanted and wanted.intersection(chain.from_iterable(self.by_role.values()))

    def added_to(self, document: Document) -> Document:
        links = Links(self.by_role, self._fragments)
        return document._replace(links=links, as_written=self._as_written)

    def _resolved(self, hrefs: Collection[str], role: int) -> Fragments:
        """Resolve hrefs to URLs, each with its anchors. One that is no URL gets another role."""
        resolved: Fragments = defaultdict(list)
        for href in self._resolver.resolve_plain(hrefs, resolved):
            if is_self_contained(href, role):
                continue
            written, fragment = self._resolver.split(href)
            if written is None:
                malformed = Role.MALFORMED | role & Role.UNFOLLOWED
                self.by_role[role if role & Role.IGNORED else malformed].append(href)
                continue
            url = without_noise(written, self._options.ignored_parameters)
            if url != written:
                self._as_written[written] = url
            if role & Role.PAGE and "?" in url:
                self.pages_with_a_query.append(url)
                if self._may_act(url, role):
                    self.by_role[Role.ACTS].append(url)
                    continue
            names = resolved[url]
            if fragment and role & _MAY_NAME_A_PART and urls.is_web(url):
                if name := anchor_named(fragment):
                    names.append(name)
                else:
                    self._add_route(url, fragment)
        return resolved

    def _add_route(self, url: str, fragment: str) -> None:
        if is_route(fragment):
            self.by_role[Role.ROUTE].append(f"{url}#{fragment}")
            if "?" in fragment:
                self.pages_with_a_query.append(url)

    def _add_resolved(self, resolved: Fragments, role: int) -> None:
        links = self.by_role
        if role & _MAY_NAME_A_PART:
            anchored = [(url, names) for url, names in resolved.items() if names]
            self._fragments[Role.FRAGMENT | role & (Role.OPTIONAL | Role.UNFOLLOWED)] += anchored
        if not role & Role.FRAGMENT:
            links[role] += resolved
        if role & Role.EMBEDDED and urls.is_secure(self._page) and not urls.is_made_up(self._page):
            links[role | Role.INSECURE] += [url for url in resolved if url.startswith("http://")]

    def _may_act(self, url: str, role: int) -> bool:
        """For a link with a query."""
        if not (urls.is_web(url) and urls.site_of(url) == urls.site_of(self._page)):
            return False
        is_a_command = gives_a_command(url)
        if not role & Role.FOLLOW and (self._options.signed_in or is_a_command):
            return True
        if (is_a_command or has_a_way_back(url)) and url_acts(without_ways_back(url)):
            return True
        return carries_a_form_key(url, self._hidden_fields())

    def _leaves_base(self, href: str) -> bool:
        url = None if is_absolute(href) else self._resolver.split(href)[0]
        if not url or not urls.is_web(url):
            return False
        path, base = urls.path_of(url), urls.path_of(self._options.base)
        # On a preview server that serves the site at another path, only "/" can leave it.
        is_judged = href.lstrip().startswith("/") or urls.path_of(self._page).startswith(base)
        return is_judged and path != "/" and not (path + "/").startswith(base)


def is_self_contained(href: str, role: int) -> bool:
    """Whether an embedded thing is inline data or a part of the same document."""
    return bool(role & Role.EMBEDDED) and href.lstrip()[:5].lower().startswith(("data:", "#"))


def wanted_url(
    resolver: Resolver, options: ParseOptions, wanted: Set[str] | None, href: str, role: int
) -> str | None:
    """The URL of an href, if it is a link and one of those `wanted`. None wants them all."""
    if is_self_contained(href, role):
        return None
    is_no_url = role & Role.MALFORMED or (options.has_templates and has_template(href))
    url = None if is_no_url else resolver.resolve(href)
    url = href if url is None else url
    if wanted is None or urls.without_fragment(url) in wanted:  # the usual case, and quick to test
        return url
    return None if wanted.isdisjoint(link_keys(url, options.ignored_parameters)) else url
