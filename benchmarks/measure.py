"""Timing commands in turn, and printing the medians."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from statistics import median
from typing import NamedTuple

import psutil

_SAMPLE_SECONDS = 0.1
SLOW_SECONDS = 30  # a tool that takes longer is run only once


class Tool(NamedTuple):
    name: str
    command: list[str]
    shortfall: Callable[[str], str]  # given its output, what it left undone; empty if nothing
    time_limit: float = 300
    prepare: Callable[[], object] = lambda: None  # before each run, and not timed
    env: Mapping[str, str] = {}


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # of all its processes together
    shortfall: str


def reports(pattern: str, least: int) -> Callable[[str], str]:
    """A check that the number which `pattern` finds in a tool's output is at least `least`."""

    def shortfall(output: str) -> str:
        match = re.search(pattern, output)
        number = int(match[1].replace(",", "")) if match else 0
        return "" if number >= least else f"did {number:,} of {least:,}"

    return shortfall


def compare(title: str, tools: list[Tool], rounds: int, unit: float | None = None) -> list[Cost]:
    """Print each tool's medians, and its wall time in `unit`s or else over the first tool's."""
    runs: dict[str, list[Cost]] = {tool.name: [] for tool in tools}
    for _ in range(rounds):
        for tool in tools:
            if all(cost.wall < SLOW_SECONDS for cost in runs[tool.name]):
                runs[tool.name].append(run(tool))
    medians = [
        Cost(
            *(median(cost[n] for cost in costs) for n in range(3)), max(c.shortfall for c in costs)
        )
        for costs in runs.values()
    ]
    print(
        f"\n### {title}\n\n| Tool | Wall | CPU | Memory | Ratio | Runs |\n|---|--:|--:|--:|--:|--:|"
    )
    for (name, costs), (wall, cpu, megabytes, shortfall) in zip(runs.items(), medians, strict=True):
        name += f" ({shortfall})" if shortfall else ""
        ratio = wall / (unit or medians[0].wall)
        cells = f"{wall:.2f} s | {cpu:.2f} s | {megabytes:.0f} MB | {ratio:.2f} | {len(costs)}"
        print(f"| {name} | {cells} |", flush=True)
    return medians


def run(tool: Tool) -> Cost:
    unwanted = ("_proxy", "_token")
    environment = {k: v for k, v in os.environ.items() if not k.lower().endswith(unwanted)}
    peak, ended, stopped = 0, threading.Event(), False
    tool.prepare()

    def watch(root: psutil.Process) -> None:
        nonlocal peak, stopped
        while not ended.wait(_SAMPLE_SECONDS):
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in (root, *root.children(True))))
            if time.perf_counter() - began > tool.time_limit:
                stopped = True
                os.killpg(root.pid, signal.SIGKILL)
                return

    with (
        tempfile.TemporaryDirectory() as empty,  # where no tool finds settings
        tempfile.TemporaryFile("w+", errors="replace") as output,
    ):
        began = time.perf_counter()
        process = subprocess.Popen(
            tool.command,
            stdout=output,
            stderr=subprocess.DEVNULL,
            cwd=empty,
            env={**environment, **tool.env},
            start_new_session=True,
        )
        watcher = threading.Thread(target=watch, args=(psutil.Process(process.pid),))
        watcher.start()
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
        ended.set()
        watcher.join()
        output.seek(0)
        shortfall = tool.shortfall(output.read())
    if stopped:
        shortfall = f"stopped at the time limit; {shortfall}"
    return Cost(wall, usage.ru_utime + usage.ru_stime, peak / 1e6, shortfall)
