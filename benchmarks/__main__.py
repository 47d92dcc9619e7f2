"""Compare crawler with its rivals and with the bare loop. No request leaves this machine."""

import argparse
import contextlib
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from urllib.parse import quote

from benchmarks import features, files, servers
from benchmarks.generated import LATENCY, LINKS_A_HOST
from benchmarks.measure import Cost, Tool, compare, reports
from benchmarks.other_sites import other_sites
from benchmarks.workers import few_workers

# Debian's packages, and where each keeps its site.
DOCS = {
    "openjdk": ("openjdk-17-doc", Path("/usr/share/doc/openjdk-17-doc/api")),
    "sqlite": ("sqlite3-doc", Path("/usr/share/doc/sqlite3")),
    "postgresql": ("postgresql-doc-15", Path("/usr/share/doc/postgresql-doc-15/html")),
    "python": ("python3.11-doc", Path("/usr/share/doc/python3.11/html")),
    "django": ("python-django-doc", Path("/usr/share/doc/python-django-doc/html")),
}
DISTANCES = {"postgresql": 80, "django": 80, "openjdk": 40}  # milliseconds for a round trip
REACHABLE_SHARE = 0.98  # of a package's HTML files; the rest are linked from nowhere
LINKCHECKER_SETTINGS = """[checking]
maxrequestspersecond=1000000
maxfilesizedownload=104857600
maxfilesizeparse=104857600
"""
BARE_LOOP = Path(__file__).with_name("bare_loop.py")
HEADINGS, CHECKING = (Path(__file__).with_name(name) for name in ("headings.py", "checking.py"))
CALLS = 2000
HOSTS, CONCURRENCY = 40, 128


def html_files(root: Path) -> list[str]:
    if not root.is_dir():
        sys.exit(f"{root} is missing; docs/performance.md lists the packages to install")
    return [str(file.relative_to(root)) for file in root.rglob("*.html")]


def over_http(name: str, rounds: int, rivals: bool, distance: int = 0) -> None:
    package, root = DOCS[name]
    names = html_files(root)
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        scratch = Path(folder)
        server = servers.distant_nginx(root, scratch, distance) if distance else None
        url = stack.enter_context(server or servers.nginx(root, scratch))
        (scratch / "urls").write_text("\n".join(url + quote(name) for name in names))
        (scratch / "linkcheckerrc").write_text(LINKCHECKER_SETTINGS)

        def shortfall(_: str) -> str:
            read = len(servers.pages_served(scratch))
            return "" if read >= REACHABLE_SHARE * len(names) else f"read {read:,} pages"

        workers = "32" if distance else "16"
        commands = {
            "bare loop": [sys.executable, str(BARE_LOOP), f"{scratch}/urls", workers],
            "crawler": ["crawler", url, "--no-external"],
        }
        if name == "openjdk" and not distance:
            commands["with a JSON report"] = [*commands["crawler"], "-o", "report.json"]
        if rivals and name == "sqlite":  # they take minutes on a large site
            linkinator = ["linkinator", "--concurrency", "16", "--recurse"]
            commands["linkinator"] = [*linkinator, url, "--skip", f"^(?!{url})"]
            # LinkChecker requests outside links only with --check-extern.
            commands["LinkChecker"] = ["linkchecker", "-f", f"{scratch}/linkcheckerrc", url]
        env = {"SSL_CERT_FILE": f"{scratch}/ca.pem"} if distance else {}
        tools = [Tool(tool, command, shortfall, env=env) for tool, command in commands.items()]
        where = f"at {distance} ms" if distance else "over HTTP"
        compare(f"{package} {where}, {len(names):,} pages", tools, rounds)


def first_headings(name: str, rounds: int, rivals: bool) -> None:
    package, root = DOCS[name]
    count = len(html_files(root))
    with tempfile.TemporaryDirectory() as folder, servers.nginx(root, Path(folder)) as url:
        shortfall = reports(r"(\d+) pages", int(REACHABLE_SHARE * count))
        tools = [
            Tool(library, [sys.executable, str(HEADINGS), library, url], shortfall, time_limit=900)
            for library in (["crawler", "scrapy", "crawlee"] if rivals else ["crawler"])
        ]
        compare(f"The first heading of each of {package}'s {count:,} pages", tools, rounds)


def checker_calls(rounds: int) -> None:
    print("\n### The CPU time of one call\n")
    root = DOCS["postgresql"][1]
    with tempfile.TemporaryDirectory() as folder, servers.nginx(root, Path(folder)) as url:
        for kind in ("aiohttp", "session", "checker"):
            command = [sys.executable, str(CHECKING), kind, url, str(CALLS)]
            outputs = [subprocess.check_output(command, text=True) for _ in range(rounds)]
            assert all(output.startswith(f"{CALLS} worked") for output in outputs)
            print(f"{kind}: {median(float(output.split()[2]) for output in outputs):.2f} ms")


def with_a_cache(rounds: int) -> None:
    package, root = DOCS["openjdk"]
    pages = len(html_files(root))
    with tempfile.TemporaryDirectory() as folder, servers.nginx(root, Path(folder)) as url:
        cache = Path(folder, "cache.db")
        plain = ["crawler", url, "--no-external"]
        cached, read_all = [*plain, "--cache", str(cache)], reports(r"([\d,]+) pages", pages)
        tools = [
            Tool("no cache", plain, read_all),
            Tool("new cache", cached, read_all, prepare=lambda: cache.unlink(missing_ok=True)),
            Tool("nothing changed", cached, reports(r"([\d,]+) unchanged", pages)),
        ]
        compare(f"{package} over HTTP, with --cache", tools, rounds)


def rate_limited(rounds: int) -> None:
    limit = files.PAGES / servers.RATE
    with tempfile.TemporaryDirectory() as folder:
        root = files.write_site(Path(folder, "site"))
        with servers.nginx(root, Path(folder), limited=True) as url:
            command = ["crawler", url, "--no-external", "-f", "json"]
            tool = Tool("crawler", command, reports(r'"pages": (\d+)', files.PAGES))
            title = f"{files.PAGES} pages at {servers.RATE} a second, against a limit of {limit} s"
            compare(title, [tool], rounds, unit=limit)


def markdown(rounds: int) -> None:
    count, links = files.DOCUMENTS, files.DOCUMENTS * files.LINKS_A_DOCUMENT
    with tempfile.TemporaryDirectory() as folder:
        files.write_markdown(Path(folder))
        lychee = ["lychee", "--offline", "--include-fragments", "--no-progress", folder]
        plain, read_all = ["crawler", folder, "--no-external"], reports(r"([\d,]+) pages", count)
        tools = [
            Tool("lychee", lychee, reports(r"(\d+) OK", links)),
            Tool("crawler", plain, read_all),
            Tool("with a JSON report", [*plain, "-o", "report.json"], read_all),
        ]
        compare(f"{count:,} Markdown files with {links:,} anchored links", tools, rounds)


def as_folder(rounds: int) -> None:
    package, root = DOCS["openjdk"]
    pages, folder = len(html_files(root)), str(root.resolve())
    lychee = ["lychee", "--offline", "--include-fragments", "--no-progress", "--root-dir", folder]
    tools = [
        # The footer of these pages has a broken link, so a whole run names nearly every one.
        Tool(
            "lychee", [*lychee, f"{folder}/**/*.html"], reports(r"found in (\d+) inputs", pages - 1)
        ),
        Tool("crawler", ["crawler", folder, "--no-external"], reports(r"([\d,]+) pages", pages)),
    ]
    compare(f"{package} as a folder", tools, rounds)


def slow_hosts(rounds: int) -> None:
    links = HOSTS * LINKS_A_HOST
    limit = links / CONCURRENCY * LATENCY
    with servers.generated("slow", *servers.free_ports(HOSTS + 1)) as url:
        tool = Tool("crawler", ["crawler", url, "-f", "json"], reports(r'"ok": (\d+)', links))
        title = f"{links:,} links on {HOSTS} slow hosts, against a limit of {limit} s"
        compare(title, [tool], rounds, unit=limit)


def generated_site(pages: int, rounds: int, unit: float | None = None, *flags: str) -> Cost:
    with servers.generated("pages", *servers.free_ports(1), pages) as url:
        command = ["crawler", url, "--no-external", *flags]
        tool = Tool("crawler", command, reports(r"([\d,]+) pages", pages), time_limit=3600)
        return compare(f"A generated site of {pages:,} pages", [tool], rounds, unit)[0]


def scaling(rounds: int) -> None:
    small = generated_site(10_000, rounds)
    # A small site's pages stay in memory, so growth is measured between two large ones.
    large, huge = (generated_site(pages, rounds, small.wall) for pages in (100_000, 1_000_000))
    print(f"\nMemory for each further URL: {(huge.megabytes - large.megabytes) / 0.9:.0f} bytes")


def scaling_with_a_report(rounds: int) -> None:
    small, large = (generated_site(n, rounds, None, "-o", "report.json") for n in (10_000, 100_000))
    print(f"\nMemory for each further URL: {(large.megabytes - small.megabytes) / 0.09:.0f} bytes")


def start_up() -> None:
    print("\n### Start-up\n")
    readme = ["-m", "crawler", "README.md", "--no-external"]
    for arguments in (["-m", "crawler", "--version"], readme, ["-c", "import crawler"]):
        command = [sys.executable, "-X", "importtime", *arguments]
        imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        print(f"- `python {' '.join(arguments)}` imports aiohttp: {'aiohttp' in imports}")


def main() -> None:
    suites: dict[str, Callable[[], object]] = {
        **{name: lambda name=name: over_http(name, given.rounds, given.rivals) for name in DOCS},
        "distance": lambda: [over_http(n, given.rounds, False, ms) for n, ms in DISTANCES.items()],
        "headings-django": lambda: first_headings("django", given.rounds, given.rivals),
        "headings-openjdk": lambda: first_headings("openjdk", given.rounds, given.rivals),
        "checker": lambda: checker_calls(given.rounds),
        "workers": few_workers,
        "cache": lambda: with_a_cache(given.rounds),
        "rate-limit": lambda: rate_limited(given.rounds),
        "markdown": lambda: markdown(given.rounds),
        "folder": lambda: as_folder(given.rounds),
        "hosts": lambda: slow_hosts(given.rounds),
        "other-sites": lambda: other_sites(given.rounds),
        "features": lambda: features.each_feature(given.rounds),
        "scaling": lambda: scaling(given.rounds),
        "scaling-json": lambda: scaling_with_a_report(given.rounds),
        "start-up": start_up,
    }
    parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"of {', '.join(suites)} (default: all)")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--no-slow-rivals", dest="rivals", action="store_false")
    given = parser.parse_args()
    if unknown := set(given.suites) - suites.keys():
        parser.error(f"no such suite: {', '.join(unknown)}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for name in given.suites or suites:
        suites[name]()


if __name__ == "__main__":
    main()
