"""The paths at which a host runs the project's own code, and so needs no file.

They are given as patterns, in the form of a `.gitignore`.
"""

import contextlib
import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from crawler import urls
from crawler.files.settings.javascript import Script
from crawler.files.settings.values import GeneratorSetting, UnreadableSettings
from crawler.files.static_hosts.rules import Rule
from crawler.files.static_hosts.settings import files_above
from crawler.files.static_hosts.wrangler import Wrangler
from crawler.files.tree import FileTree
from crawler.system.files import read_text

_SCRIPTS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".py", ".go", ".rb")
_exports_a_handler = re.compile(r"\bexport\b[^=(;]{0,200}\bonRequest").search
_ANY_PAGE = ["/**", "!*.*"]


def paths_of_functions(
    tree: FileTree, wrangler: Wrangler | None, catch_alls: Iterable[Rule]
) -> tuple[str, ...]:
    is_an_app = not all(_is_a_page(rule.target, tree) for rule in catch_alls)
    return (
        *(_ANY_PAGE if is_an_app else ()),
        *(_of_a_worker(wrangler.assets) if wrangler and wrangler.has_a_worker else ()),
        *_on_cloudflare_pages(tree.root),
        *_on_vercel(tree.root),
        *_on_netlify(tree.root),
    )


def _is_a_page(target: str, tree: FileTree) -> bool:
    """Anything else to which every path is rewritten is a function or another server."""
    path = "/" + target.partition("?")[0].lstrip("/")
    spellings = (f"{path}.html", f"{path}/index.html")
    has_a_file = any(tree.find(tuple(each.split("/")[1:])) for each in spellings)
    return not urls.is_web(target) and (has_a_file or path.endswith(("/", ".html", ".htm")))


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
            if _exports_a_handler(read_text(file)):
                yield path


def are_for_cloudflare_pages(folder: Path) -> bool:
    middleware = files_above(folder, "functions/_middleware.js", "functions/_middleware.ts")
    return any(middleware) or any(True for _ in _on_cloudflare_pages(folder))


def _on_vercel(folder: Path) -> Iterator[str]:
    """A rewrite may name a function by its file, too."""
    for settings in files_above(folder, "vercel.json"):
        for path, file in _scripts_in(settings.parent / "api"):
            whole = f"/api{path}/index" if file.stem == "index" else f"/api{path}"
            yield from (f"/api{path}", whole, whole + file.suffix)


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
