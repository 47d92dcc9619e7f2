"""What Cloudflare's settings file, `wrangler.toml` or its like in JSON, says of a built folder."""

from pathlib import Path
from typing import NamedTuple

from crawler.files.generators.javascript import Script
from crawler.files.generators.settings import GeneratorSetting, UnreadableSettings, parse
from crawler.files.static_hosts.settings import files_above, publishes
from crawler.system.files import read_text


class Wrangler(NamedTuple):
    """The settings under which one folder is published."""

    is_pages: bool  # Cloudflare Pages, as opposed to the assets of a Worker
    has_a_worker: bool
    assets: GeneratorSetting

    @property
    def has_clean_urls(self) -> bool:
        return self.assets["html_handling"].text() != "none"

    @property
    def forces_a_slash(self) -> bool:
        return self.assets["html_handling"].text() == "force-trailing-slash"


def read_wrangler(folder: Path) -> tuple[Wrangler | None, list[str]]:
    """Its settings and notes. The settings are None if no such file publishes the folder."""
    for file in files_above(folder, "wrangler.toml", "wrangler.json", "wrangler.jsonc"):
        try:
            top = _parsed(file)
        except UnreadableSettings:
            return None, [f"{file} could not be read, so Cloudflare's rules are not applied"]
        for settings in (top, *(environment for _, environment in top["env"].items())):
            of_pages, assets = settings["pages_build_output_dir"].text(), settings["assets"]
            path = of_pages or assets["directory"].text()
            if path and "\0" not in path and publishes(file, folder, path):
                return Wrangler(bool(of_pages), bool(settings["main"] or top["main"]), assets), []
    return None, []


def _parsed(file: Path) -> GeneratorSetting:
    if file.suffix == ".toml":
        return parse(read_text(file), file.name)
    # Its JSON may have comments and last commas, as a script's objects may.
    objects = Script(read_text(file)).values
    return objects[-1] if objects else GeneratorSetting()
