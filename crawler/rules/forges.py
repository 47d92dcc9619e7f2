"""The addresses under which GitHub and GitLab show the files of a repository's default branch."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

shows_files = re.compile(r"/(?:blob|tree|raw)/[^/]+/|//raw\.githubusercontent\.com/").search


class Remote(NamedTuple):
    """A repository on a forge."""

    host: str  # in small letters, with no port and no login
    owner: str  # on GitLab it may be a path of groups
    name: str

    def holds(self, host: str, path: str) -> bool:
        """Whether a web address leads into the repository. Forges ignore its name's case."""
        root = f"/{self.owner}/{self.name}".lower()
        is_inside = f"{path.lower()}/".startswith((f"{root}/", f"{root}.git/"))
        return is_inside and host.removeprefix("www.") == self.host


class OwnFiles(NamedTuple):
    """The addresses of the audited repository's files on its forge."""

    base: str  # the one spelling under which they are answered
    spellings: re.Pattern[str]

    @classmethod
    def of(cls, remotes: Sequence[Remote], branches: Sequence[str]) -> Self:
        roots = []
        for host, owner, name in remotes:
            path = re.escape(f"/{owner}/{name}/")
            roots.append(rf"(?:www\.)?{re.escape(host)}{path}(?:-/)?(?:blob|tree|raw|edit|blame)/")
            if host == "github.com":
                roots.append(rf"raw\.githubusercontent\.com{path}")
        refs = "|".join(map(re.escape, [*branches, "HEAD"]))
        pattern = rf"https?://(?i:{'|'.join(roots)})(?:refs/heads/)?(?:{refs})(?:/|$|(?=\?))"
        host, owner, name = remotes[0]
        view = "-/blob" if "gitlab" in host else "blob"
        base = f"https://{host}/{owner}/{name}/{view}/{[*branches, 'HEAD'][0]}/"
        return cls(base, re.compile(pattern))

    def respelt(self, url: str) -> str | None:
        """The URL under `base` for the same file. None if it is that already, or no such file."""
        match = None if url.startswith(self.base) else self.spellings.match(url)
        return self.base + url[match.end() :] if match else None
