"""Each feature beside a plain audit, on a small input and a large one."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import files, servers
from benchmarks.measure import Tool, compare, reports

_DEAD_LINKS = 10
_FORMATS = ("text", "html", "csv", "json", "sarif", "junit")


def each_feature(rounds: int) -> None:
    for documents in (40, files.DOCUMENTS):
        in_a_repository(documents, rounds)
    for pages in (100, 10_000):
        on_a_live_site(pages, rounds)
    for findings in (10, 10_000):
        writing_reports(findings, rounds)
    for pages in (10, 200):
        rendering(pages, rounds)


def in_a_repository(documents: int, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:

        def git(*arguments: str) -> None:
            identity = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@localhost")
            subprocess.run(["git", *identity, *arguments], cwd=folder, check=True)

        files.write_markdown(Path(folder), documents)
        git("init", "-q")
        git("add", "-A")
        git("commit", "-qm", "The first version")
        git("mv", "part-7/page-7.md", "part-7/renamed.md")
        plain, finds_it = ["crawler", folder, "--no-external"], reports(r"(\d+) broken", 1)
        tools = [
            Tool("audit", plain, finds_it),
            Tool("commit hook", [*plain, "--tracked", "--quiet"], finds_it),
            Tool("--since", [*plain, "--since", "HEAD"], finds_it),
            Tool("--diff", [*plain, "--diff"], _says("renamed.md#")),
        ]
        compare(f"{documents:,} Markdown files, of which one was renamed", tools, rounds)


def on_a_live_site(pages: int, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as of_the_old:
        root = files.write_site(Path(folder, "site"), pages, _DEAD_LINKS)
        old_root = shutil.copytree(root, Path(of_the_old, "site"))
        with (
            servers.nginx(root, Path(folder)) as url,
            servers.nginx(old_root, Path(of_the_old)) as old,
        ):
            saved, plain = f"{folder}/saved.json", ["crawler", url, "--no-external"]
            subprocess.run([*plain, "-o", saved], cwd=folder, capture_output=True)
            finds_them = reports(r"(\d+) broken,", _DEAD_LINKS)
            tools = [
                Tool("audit", plain, finds_them),
                Tool("recheck", ["crawler", saved], finds_them),
                Tool("--was", [*plain, "--was", old], finds_them),
            ]
            compare(f"A site of {pages:,} pages with {_DEAD_LINKS} dead links", tools, rounds)


def writing_reports(findings: int, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        root, saved = files.write_site(Path(folder, "site"), findings, findings), f"{folder}/a.json"
        subprocess.run(["crawler", root, "-o", saved], cwd=folder, capture_output=True)
        tools = [
            Tool(name, ["crawler", "report", saved, "-f", name], _says("dead-"))
            for name in _FORMATS
        ]
        compare(f"Writing a saved report of {findings:,} findings", tools, rounds)


def rendering(pages: int, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = files.write_site(Path(folder, "site"), pages)
        with servers.nginx(root, Path(folder)) as url:
            read_all = reports(r"([\d,]+) pages", pages)
            tool = Tool("--render", ["crawler", url, "--no-external", "--render"], read_all)
            compare(f"{pages:,} pages in a browser", [tool], rounds)


def _says(text: str) -> Callable[[str], str]:
    return lambda output: "" if text in output else f"did not print {text}"
