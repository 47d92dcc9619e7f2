import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from crawler import Config, UsageError, audit_sites, read_site_list
from crawler.batch.tasks import tasks_for
from tests.sites import SILENCE, Reply, first_then, links

pytestmark = pytest.mark.with_processes


def reports_in(folder):
    reports = (json.loads(path.read_text()) for path in Path(folder).glob("*.json"))
    return {r["start"][0]: (r["complete"], r["summary"]["broken"]) for r in reports}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_as_people_save_it(encoding):
    text = '# clients\r\n\r\n a.test  # paid\r\n"https://a.test/"\r\nb.test/docs/,\r\n'
    Path("list").write_bytes(text.encode(encoding))
    assert read_site_list("list") == ["https://a.test/", "https://b.test/docs/"]


def test_a_bad_line_is_named():
    Path("list").write_text("a.test\nb.test c.test")
    with pytest.raises(UsageError, match="line 2"):
        read_site_list("list")


def test_file_names_are_safe_and_distinct():
    sites = [
        "http://a.test/x",
        "http://me:hunter2@a.test/X",
        "http://index/",
        "http://a.test/..%2F",
    ]
    names = [task.name for task in tasks_for(sites, Config())]
    assert len({*names, "index"}) == 5 and "hunter2" not in str(names) and "/" not in str(names)


async def test_every_site_gets_its_reports_and_the_worst_comes_first(serve, command):
    good, dead, bad = [await serve(pages) for pages in ({"/": "Fine"}, {}, {"/": links("gone")})]
    Path("list").write_text(f"{good.url}\n{dead.url}\n{bad.url}")
    assert (await command("sites", "list", "--output-dir", "out")).status == 1
    assert reports_in("out") == {good.url: (True, 0), dead.url: (False, 0), bad.url: (True, 1)}
    index = Path("out/index.html").read_text()
    assert index.index(dead.url) < index.index(bad.url) < index.index(good.url)
    assert len(list(Path("out").glob("*.html"))) == 4
    Path("list").write_text(f"{good.url}\n{dead.url}")
    assert (await command("sites", "list", "--output-dir", "out")).status == 3


async def test_any_executor_will_do_and_sites_on_one_host_take_turns(serve):
    site = await serve(dict.fromkeys(["/a/", "/b/"], Reply("Fine", delay=0.2)))
    with ThreadPoolExecutor(2) as pool:
        config = Config(cache="caches", sitemap=False)
        reports = await audit_sites([site / "a/", site / "b/"], config, executor=pool)
    assert [report.exit_status for report in reports] == [0, 0] and site.busiest == 1
    assert len(list(Path("caches").glob("*.db"))) == 2


async def test_a_site_whose_process_dies_does_not_stop_the_rest(serve):
    def kill(request):
        psutil.Process().children()[0].kill()
        return SILENCE

    fatal, good = await serve({"/": kill}), await serve({"/": "Fine"})
    assert [report.exit_status for report in await audit_sites([fatal.url, good.url])] == [3, 0]


async def test_on_a_dask_cluster_that_loses_a_worker(serve, command):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    how = {"program": ["-m", "dask"], "stderr": asyncio.subprocess.DEVNULL}
    cluster = [await command.start("scheduler", "--port", port, *local, **how)]
    cluster += [
        await command.start("worker", address, "--no-nanny", *local, **how) for _ in range(2)
    ]

    def kill_the_caller(request):
        peer = request.transport.get_extra_info("peername")
        for worker in cluster[1:]:
            if any(c.laddr == peer for c in psutil.Process(worker.pid).net_connections()):
                worker.kill()
        return SILENCE

    try:
        sites = [await serve({"/": links("gone")}) for _ in range(3)]
        sites[0].pages["/"] = first_then(kill_the_caller, links("gone"))
        urls = [sites[0].url, sites[1].url, f"http://localhost:{sites[2].port}/"]
        Path("list").write_text("\n".join(urls))
        outcome = await command("sites", "list", "--output-dir", "out", "--dask", address)
        assert [process.returncode for process in cluster].count(-9) == 1
    finally:
        for process in cluster:
            if process.returncode is None:
                process.kill()
            await process.communicate()
    assert outcome.status == 1 and reports_in("out") == dict.fromkeys(urls, (True, 1))
