"""Which version of a generator a project asks for."""

import re

from crawler.files.project import Project, folder_of, join

_MANIFESTS = (
    *("package.json", "pnpm-workspace.yaml", "Gemfile", "pyproject.toml"),
    *("requirements.txt", "requirements-docs.txt", "docs/requirements.txt"),
)
# How npm, pip, Poetry and Bundler pin a major version. A bound such as `>=1` pins none.
_PIN = r"""["']? *(?:[:=] *["']?[\^~=v]?|[=~]= *|, *["']~> *)(\d{1,4})\b"""


def major_version(project: Project, home: str, package: str) -> int | None:
    """By the nearest manifest that pins the package, in the folder `home` or above it."""
    pin = re.compile(rf"(?<![\w@/.-]){re.escape(package)}{_PIN}", re.IGNORECASE)
    folders = [home.rstrip("/")]
    while folders[-1]:
        folders.append(folder_of(folders[-1]))
    for folder in folders:
        for name in _MANIFESTS:
            if found := pin.search(project.text(join(folder, name))):
                return int(found[1])
    return None
