"""The paths at which a host runs the project's own code, and so needs no file.

They are given as patterns, in the form of a `.gitignore`.
"""

import contextlib
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from crawler.files.settings.javascript import Script
from crawler.files.settings.values import GeneratorSetting, UnreadableSettings
from crawler.files.static_hosts.settings import files_above
from crawler.files.static_hosts.wrangler import Wrangler
from crawler.files.tree import FileTree
from crawler.system.files import read_text

_SCRIPTS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".py", ".go", ".rb")
_ANY_PAGE = ["/**", "!*.*"]


def paths_of_functions(folder: Path, wrangler: Wrangler | None) -> tuple[str, ...]:
    of_a_worker = _of_a_worker(wrangler.assets) if wrangler and wrangler.has_a_worker else []
    return (*of_a_worker, *_on_cloudflare_pages(folder), *_on_vercel(folder), *_on_netlify(folder))


def _of_a_worker(assets: GeneratorSetting) -> list[str]:
    """A Worker gets the paths that it names, and all that nothing else answers."""
    first = assets["run_worker_first"]
    named = [path.replace("/*", "/**") for path in first.texts()]
    if first.value is True:
        return ["/**"]
    gets_the_rest = assets["not_found_handling"].text("none") == "none"
    return [*(_ANY_PAGE if gets_the_rest else ()), *named]


def _on_cloudflare_pages(folder: Path) -> Iterator[str]:
    """Such a project needs no settings file, so a function is known by the name that it exports."""
    for functions in files_above(folder, "functions", is_wanted=Path.is_dir):
        for path, file in _scripts_in(functions):
            if "onRequest" in read_text(file):
                yield path


def _on_vercel(folder: Path) -> Iterator[str]:
    for settings in files_above(folder, "vercel.json"):
        yield from (f"/api{path}" for path, _ in _scripts_in(settings.parent / "api"))


def _on_netlify(folder: Path) -> Iterator[str]:
    """There a function names its own paths, in an object that it exports."""
    for functions in files_above(folder, "netlify/functions", is_wanted=Path.is_dir):
        for _, file in _scripts_in(functions):
            with contextlib.suppress(UnreadableSettings):
                for config in Script(read_text(file)).objects_with("path"):
                    paths = (path for path in config["path"].texts() if path.startswith("/"))
                    yield from (re.sub(r":\w+", "*", path.replace("/*", "/**")) for path in paths)


def _scripts_in(folder: Path) -> Iterator[tuple[str, Path]]:
    """`a/[name].js` answers for any one name, and `[[path]].js` or `[...path].js` for any path."""
    tree = FileTree(folder, folder.resolve())
    for parts in tree.files() if folder.is_dir() else ():
        path, extension = posixpath.splitext("/".join(("", *parts)))
        is_a_helper = parts[-1].startswith("_") or "node_modules" in parts
        if extension in _SCRIPTS and not is_a_helper and (file := tree.file_to_read(*parts)):
            path = re.sub(r"\[(?:\[|\.\.\.)[^/]*", "**", path.removesuffix("/index"))
            yield re.sub(r"\[[^/]*\]", "*", path), file
