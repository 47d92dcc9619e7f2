"""Where a repository is published, as the address of a git remote says."""

import re
from typing import NamedTuple

_ADDRESS = re.compile(
    r"(?:[a-z+]+://(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+)?/|(?:[^/@]*@)?(?P<scp_host>[\w.-]{2,}):/?)"
    r"(?P<owner>[^/].*)/(?P<name>[^/]+?)(?:\.git)?/*"
)


class Remote(NamedTuple):
    host: str  # in small letters, with no port and no login
    owner: str  # on GitLab it may be a path of groups
    name: str

    def holds(self, host: str, path: str) -> bool:
        """Whether a web address leads into the repository. Forges ignore its name's case."""
        root = f"/{self.owner}/{self.name}".lower()
        is_inside = f"{path.lower()}/".startswith((f"{root}/", f"{root}.git/"))
        return is_inside and host.removeprefix("www.") == self.host


def remote_at(address: str) -> Remote | None:
    """None for a path on this machine."""
    match = _ADDRESS.fullmatch(address.strip())
    if match is None:
        return None
    host = re.sub(r"^(?:www|ssh|altssh)\.", "", (match["host"] or match["scp_host"]).lower())
    return Remote(host, match["owner"], match["name"])
