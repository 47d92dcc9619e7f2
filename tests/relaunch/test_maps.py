"""The maps of redirects, as real servers read them."""

import asyncio
import os
import shutil
import socket
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import aiohttp
import pytest
from yarl import URL

from crawler import Config, Finding, Reason, Report, Verdict, audit, format_report, write_report
from tests.sites import broken, links

MOVES = {
    "/c%2B%2B%26d.html": "/c/",
    "/plain.html": "/new/",
    "/?p=7": "/seven/",
    "/folder/": "/new/",
    "/caf%c3%a9": "/new/",
    "/caf%C3%A9": "/new/",
    "/a%2Db": "/new/",
    "/a-b": "/new/",
    "/item.php?id=7&name=a+b%26c": "/item/?colour=red",
    "/caf%C3%A9%20au%20lait": "/caf%C3%A9/100%25",
    "/a$b;c{d}(e)*:f'": "/$host/$1",
    "/say%22hi%22%5C%0Areturn": "/quoted",
}
TOO_LONG = {"/" + "%E7%81%AF" * 1500: "/new/", "/" + "a" * 9000: None}
UNTOUCHED = ["/", "/?p=70", "/plainxhtml", "/item.php?id=7", "/dropped"]
REPORT = Report(
    start=("https://lamps.test/",),
    findings=tuple(
        Finding(
            url=f"https://lamps.test{old}",
            verdict=Verdict.BROKEN,
            reason=Reason.VANISHED,
            message="",
            suggestion=new and f"https://lamps.test{new}",
        )
        for old, new in {**TOO_LONG, "/dropped": None, **MOVES}.items()
    ),
)
NGINX = """daemon off; master_process off; pid pid; error_log stderr; events {{}}
http {{ access_log off; server {{ listen 127.0.0.1:{port}; include {here}/map; }} }}"""
APACHE = """ServerName localhost\nListen 127.0.0.1:{port}\nPidFile pid\nErrorLog /dev/stderr
LoadModule mpm_event_module /usr/lib/apache2/modules/mod_mpm_event.so
LoadModule authz_core_module /usr/lib/apache2/modules/mod_authz_core.so
LoadModule rewrite_module /usr/lib/apache2/modules/mod_rewrite.so
DocumentRoot {here}\nInclude {here}/map"""
SERVERS = {
    "nginx": (NGINX, "nginx -p {here} -c {here}/conf"),
    "apache": (APACHE, "apache2 -X -d {here} -f {here}/conf"),
}


@pytest.fixture(params=SERVERS)
async def origin(request):
    """That of a server which has loaded the map."""
    settings, line = SERVERS[request.param]
    program, *arguments = (word.format(here=Path.cwd()) for word in line.split())
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {program}")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    Path("map").write_text(format_report(REPORT, request.param))
    Path("conf").write_text(settings.format(here=Path.cwd(), port=port))
    server = await asyncio.create_subprocess_exec(program, *arguments)
    while server.returncode is None and not os.path.exists("pid"):
        await asyncio.sleep(0.02)
    yield f"http://127.0.0.1:{port}"
    server.kill()
    await server.wait()


async def test_a_server_redirects_just_the_matched_addresses(origin):
    async with aiohttp.ClientSession() as session:

        async def target_of(address):
            url = URL(origin + address, encoded=True)
            async with session.get(url, allow_redirects=False) as response:
                location = response.headers.get("Location", "").removeprefix(origin)
                return unquote(location) if response.status == 301 else None

        for old, new in MOVES.items():
            assert await target_of(old) == unquote(new)
        assert await target_of("/c++&d.html") == await target_of("/c%2B%2B%26d.html") == "/c/"
        for address in UNTOUCHED:
            assert await target_of(address) is None
        assert await target_of("/?p=7&utm_source=x&fbclid=1") == "/seven/"
        assert await target_of("/plain.html?utm_source=x") == "/new/?utm_source=x"


async def test_a_folder_obeys_its_own_map(files):
    ends = {unquote(new.partition("?")[0]).strip("/") for new in MOVES.values()}
    pages = {f"{end}/index.html": "New" for end in ends}
    pages["index.html"] = links(*MOVES, "/dropped", "/a$b;c{d}(e)x:f'")
    folder = files(pages | {"_redirects": format_report(REPORT, "redirects")})
    assert len(broken(await audit(folder, Config(external=False)))) == 2


def test_nginx_gets_a_regex_only_where_a_location_will_not_do():
    assert 'location = "/folder/"' in format_report(REPORT, "nginx")


async def test_a_map_says_which_rules_a_host_would_drop(command):
    moves = (replace(REPORT.findings[-1], url=f"https://lamps.test/{n}") for n in range(2000))
    report = replace(REPORT, findings=(*REPORT.findings, *moves))
    write_report(report, "report.json")
    outcome = await command("report", "report.json", "--format", "redirects")
    for text in (outcome.out, outcome.err):
        assert "Cloudflare Pages keeps only the first 2,000" in text
        assert "Cloudflare Pages ignores the 2 rules with a query" in text


def test_what_has_no_match_is_a_comment():
    assert format_report(REPORT, "nginx").endswith("\n# /dropped\n")
