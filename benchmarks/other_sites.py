"""Time, requests and wrong verdicts on a mix of links to other sites."""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks.measure import SLOW_SECONDS, Tool, run
from benchmarks.mixed_web import KINDS, LINKS, MixedWeb
from tests.forge import TOKEN

Verdicts = dict[str, bool | None]  # of the links that did not pass: False, or None if undecided

# Behind a proxy, the address guard still looks names up. Here no resolver may be asked.
_CRAWLER_WITHOUT_DNS = """
import socket, crawler.cli
real = socket.getaddrinfo
socket.getaddrinfo = lambda host, *rest, **how: real("127.0.0.1", *rest, **how)
crawler.cli.main()
"""


def of_crawler(output: str) -> Verdicts:
    verdicts = {"broken": False, "unverified": None}
    findings = json.loads(output)["findings"]
    return {f["url"]: verdicts[f["verdict"]] for f in findings if f["verdict"] in verdicts}


def of_lychee(output: str) -> Verdicts:
    """It fails a build for a 403, a 429 or a timeout too, but here those count as undecided."""
    report, verdicts = json.loads(output), Verdicts()
    for key in ("error_map", "timeout_map"):
        for link in (link for links in report.get(key, {}).values() for link in links):
            is_undecided = key == "timeout_map" or link["status"].get("code") in (403, 429)
            verdicts[link["url"]] = None if is_undecided else False
    return verdicts


def other_sites(rounds: int) -> None:
    web = MixedWeb()
    with tempfile.TemporaryDirectory() as folder, web.serving(Path(folder, "ca.pem")) as proxy:
        page, ca_file = Path(folder, "links.md"), f"{folder}/ca.pem"
        page.write_text("".join(f"- <{url}>\n" for url in web.works))
        env = {"https_proxy": proxy, "no_proxy": "127.0.0.1", "SSL_CERT_FILE": ca_file}
        crawler = [sys.executable, "-c", _CRAWLER_WITHOUT_DNS, str(page), "--allow-private"]
        crawler += ["--format", "json"]
        tools = {
            "lychee": (["lychee", "--no-progress", "--format", "json", str(page)], of_lychee),
            "crawler": (crawler, of_crawler),
            "crawler, with a token": ([*crawler, "--github-token", TOKEN], of_crawler),
        }
        dead = list(web.works.values()).count(False)
        print(
            f"\n### {LINKS:,} links on {sum(KINDS.values()) + 1} hosts, of which {dead} are dead\n"
        )
        print("| Tool | Wall | Requests | Falsely broken | Falsely passed | Undecided | Runs |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        for name, (command, read) in tools.items():
            runs = [_measure(web, command, env, read)]
            while len(runs) < rounds and runs[0][0] < SLOW_SECONDS:
                runs.append(_measure(web, command, env, read))
            wall, requests, *faults = zip(*runs, strict=True)
            cells = " | ".join(str(max(counts)) for counts in faults)
            row = f"{median(wall):.1f} s | {median(requests):,.0f} | {cells} | {len(runs)}"
            print(f"| {name} | {row} |", flush=True)


def _measure(
    web: MixedWeb, command: list[str], env: dict[str, str], read: Callable[[str], Verdicts]
) -> tuple[float, int, int, int, int]:
    verdicts = Verdicts()
    tool = Tool(
        "", command, lambda output: verdicts.update(read(output)) or "", 900, web.reset, env
    )
    wall = run(tool).wall
    pairs = [(works, verdicts.get(url, True)) for url, works in web.works.items()]
    undecided = sum(verdict is None for _, verdict in pairs)
    return (
        wall,
        len(web.site.visits),
        pairs.count((True, False)),
        pairs.count((False, True)),
        undecided,
    )
