"""What Cloudflare's settings file, `wrangler.toml` or its like in JSON, says of a built folder."""

import re
from pathlib import Path
from typing import NamedTuple

from crawler.files.settings.javascript import Script
from crawler.files.settings.values import GeneratorSetting, UnreadableSettings, parse
from crawler.files.static_hosts.settings import files_above, publishes
from crawler.files.tree import FileTree
from crawler.system.files import read_text

NAMES = ("wrangler.toml", "wrangler.json", "wrangler.jsonc")
_UPLOADED = re.compile(r"""\bpages (?:deploy|publish) ["']?([\w./$-]+)""")


class Wrangler(NamedTuple):
    """The settings under which one folder is published."""

    is_pages: bool  # Cloudflare Pages, as opposed to the assets of a Worker
    has_a_worker: bool
    assets: GeneratorSetting

    @property
    def html_handling(self) -> str:
        return self.assets["html_handling"].text("auto-trailing-slash")

    @property
    def has_clean_urls(self) -> bool:
        return self.html_handling != "none"

    @property
    def is_a_single_page(self) -> bool:
        return self.assets["not_found_handling"].text() == "single-page-application"


PAGES = Wrangler(is_pages=True, has_a_worker=False, assets=GeneratorSetting())


def read_wrangler(folder: Path) -> tuple[Wrangler | None, list[str]]:
    """Its settings and notes. The settings are None if no such file publishes the folder."""
    for file in files_above(folder, *NAMES):
        try:
            top = parse_wrangler(read_text(file), file.name)
        except UnreadableSettings:
            return None, [f"{file} could not be read, so Cloudflare's rules are not applied"]
        for settings in (top, *(environment for _, environment in top["env"].items())):
            of_pages, assets = settings["pages_build_output_dir"].text(), settings["assets"]
            path = output_of(settings)
            if path and "\0" not in path and publishes(file, folder, path):
                return Wrangler(bool(of_pages), bool(settings["main"] or top["main"]), assets), []
    has_a_worker = (folder / "_worker.js").exists()
    is_on_pages = has_a_worker or (folder / "_routes.json").exists() or _is_deployed(folder)
    return PAGES._replace(has_a_worker=has_a_worker) if is_on_pages else None, []


def _is_deployed(folder: Path) -> bool:
    """Whether a workflow uploads it to Pages, which needs no settings file.

    A workflow may compute the folder. Then its `_redirects` is for Pages, if for no other host.
    """
    for workflows in files_above(folder, ".github/workflows", is_wanted=Path.is_dir):
        tree = FileTree(workflows, workflows.resolve())
        files = filter(None, (tree.file_to_read(*parts) for parts in tree.files()))
        paths = [path for file in files for path in _UPLOADED.findall(read_text(file))]
        has_rules = (folder / "_redirects").is_file()
        if paths and has_rules and not any(files_above(folder, "netlify.toml")):
            return True
        return any(publishes(workflows.parent, folder, path) for path in paths)
    return False


def output_of(settings: GeneratorSetting) -> str:
    """The path of the folder that they publish."""
    return settings["pages_build_output_dir"].text() or settings["assets"]["directory"].text()


def parse_wrangler(text: str, name: str) -> GeneratorSetting:
    if name.endswith(".toml"):
        return parse(text, name)
    # Its JSON may have comments and last commas, as a script's objects may.
    objects = Script(text).values
    return objects[-1] if objects else GeneratorSetting()
