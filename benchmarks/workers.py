"""How many requests at once a distant site gets, by the number of its workers."""

import asyncio
from statistics import median

from aiohttp import web

from benchmarks import servers
from benchmarks.generated import many_pages
from benchmarks.measure import Tool, run

PAGES, WORK_SECONDS, MILLISECONDS = 2000, 0.02, 40
CASES = ((200, []), (200, ["--host-concurrency", "16"]), (8, []), (2, []))


async def serve_an_audit(workers: int, flags: list[str]) -> tuple[float, list[int]]:
    """The wall time, and for each request how many were at the server then, with it."""
    page, free, redact, crowds = many_pages(PAGES), asyncio.Semaphore(workers), 0, []

    async def answer(request: web.Request) -> web.Response:
        nonlocal redact
        redact += 1
        crowds.append(redact)
        async with free:
            await asyncio.sleep(WORK_SECONDS)
        redact -= 1
        body = page(request.path.encode())
        headers = {"Content-Type": "text/html", "ETag": '"1"'}  # it looks static
        return web.Response(body=body, status=200 if body else 404, headers=headers)

    runner = web.ServerRunner(web.Server(answer))
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
        with servers.relay(runner.addresses[0][1], MILLISECONDS) as port:
            command = ["crawler", f"http://127.0.0.1:{port}/", "--no-external", *flags]
            cost = await asyncio.to_thread(run, Tool("crawler", command, lambda _: ""))
    finally:
        await runner.cleanup()
    return cost.wall, crowds


def few_workers() -> None:
    print(f"\n### {PAGES:,} pages of {WORK_SECONDS} s each, at {MILLISECONDS} ms\n")
    print("| Workers | Flags | Wall | Requests | At the server: median | Most |")
    print("|--:|---|--:|--:|--:|--:|")
    for workers, flags in CASES:
        wall, crowds = asyncio.run(serve_an_audit(workers, flags))
        figures = f"{wall:.1f} s | {len(crowds):,} | {median(crowds):.0f} | {max(crowds)}"
        print(f"| {workers} | {' '.join(flags)} | {figures} |", flush=True)
