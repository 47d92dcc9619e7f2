"""Where a link leads in a file that GitHub shows."""

import posixpath
import re
from collections.abc import Collection

from crawler import urls
from crawler.parse.document import ParseOptions
from crawler.parse.resolve import Fragments, Resolver

_ABOVE_ROOT = "https://above.folder.invalid/"
_names_a_file = re.compile(
    r"\.(?:mdx?|markdown|rst|adoc|ipynb|txt|png|jpe?g|gif|svg)$", re.IGNORECASE
).search
_is_forge_page = re.compile(
    r"/(?:-|blob|raw|tree|edit|blame|commits|wikis?|releases|actions|workflows|badges|assets)/"
).search
_is_a_template = re.compile(r"(?i)/(?:pull_request|issue)_template[./]").search
# Such a template's text is shown at /OWNER/NAME/pull/NUMBER, one step from these.
_FROM_A_PULL_REQUEST = re.compile(
    r"\.\./(?:(?:blob|tree|raw)/[^/]+/(?P<file>.*)"
    r"|(?:issues|pulls?|wiki|discussions|releases|labels|actions|compare|security)(?![\w.-]).*)"
)


class GitHubResolver(Resolver):
    """A browser would stop "../" at the root, but above a repository's root is no file of it."""

    def __init__(self, page: str, options: ParseOptions) -> None:
        super().__init__(page, root=options.root)
        self._options, self._readmes = options, dict(options.readmes)
        self._path = page.removeprefix(options.root).rpartition("/")[0] if options.root else None
        self._is_a_template = bool(options.root and _is_a_template(page))

    def split(self, href: str) -> tuple[str | None, str | None]:
        if self._is_a_template and (match := _FROM_A_PULL_REQUEST.fullmatch(href)):
            return super().split(_ABOVE_ROOT + href if match["file"] is None else f"/{match[1]}")
        if not (above := self._above_root(href)):
            url, fragment = super().split(href)
            if self._readmes and url and fragment and "index.htm" not in href:
                url = self._readmes.get(url.rstrip("/") + "/", url)
            return url, fragment
        # On GitHub, `../../issues` leaves the files for the project's other pages.
        is_a_forges = above.startswith("../../") and (
            _is_forge_page(above) or not _names_a_file(above)
        )
        if is_a_forges or self._options.above_root_is_unknown:
            return urls.normalise(above.lstrip("./"), _ABOVE_ROOT), None
        return self._options.root + above, None

    def resolve_plain(self, hrefs: Collection[str], found: Fragments) -> list[str]:
        if self._is_a_template or self._readmes:
            return list(hrefs)
        above = dict.fromkeys(filter(self._above_root, hrefs))
        return [*super().resolve_plain([h for h in hrefs if h not in above], found), *above]

    def _above_root(self, href: str) -> str:
        if self._path is not None and href.startswith("/../"):
            return href[1:].partition("#")[0]
        if self._path is None or href[:1] != "." or href.count("..") <= self._path.count("/"):
            return ""
        written = href.partition("#")[0]
        path = urls.with_slash_of(posixpath.normpath(posixpath.join(self._path, written)), written)
        return path if path.startswith("../") or path == ".." else ""
