import asyncio
import os
import pickle
import shutil
import socket
import ssl
import subprocess
import sys
from typing import NamedTuple

import pytest
import trustme

from crawler.fetch import retry
from crawler.fetch.http import dns as name_lookups
from crawler.fetch.http.dns import PROBE_NAME
from crawler.fetch.throttle import backoff as pace
from crawler.parse import pool, worker
from tests.sites import MISSING, Site


@pytest.fixture(autouse=True)
def _hurried_and_isolated(monkeypatch, tmp_path):
    monkeypatch.setattr(retry, "FIRST_BACKOFF", 0.01)
    monkeypatch.setattr(pace, "FIRST_PAUSE", 0.02)
    monkeypatch.setattr(name_lookups, "SECOND_LOOKUP_SECONDS", 0)
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith(("CRAWLER_", "GIT", "GH_")):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def _parsed_in_a_thread(monkeypatch, request):
    """Starting parser processes is slow, so few tests have them.

    Calls and answers are still pickled, as they are on their way to a process and back.
    """
    if request.node.get_closest_marker("with_processes"):
        return
    answer_to = worker.answer_to

    def copy_of(value):
        return pickle.loads(pickle.dumps(value))

    monkeypatch.setattr(pool, "can_start_children", lambda: False)
    monkeypatch.setattr(worker, "answer_to", lambda call: copy_of(answer_to(copy_of(call))))


@pytest.fixture(autouse=True)
def dns(monkeypatch):
    """A stand-in resolver: a dict from name to address or error number. Others do not exist."""
    names = {PROBE_NAME: "127.0.0.1", "127.0.0.1": "127.0.0.1"}
    real = socket.getaddrinfo

    def getaddrinfo(host, port, *_, **__):
        host.encode("idna")
        answer = names.get(host, socket.EAI_NONAME)
        if isinstance(answer, int):
            raise socket.gaierror(answer, "stand-in")
        return real(answer, port, type=socket.SOCK_STREAM)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return names


@pytest.fixture
async def serve():
    sites = []

    async def start(pages=(), otherwise=MISSING, certificate=None):
        tls = None
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(tls)
        sites.append(Site(pages, otherwise))
        await sites[-1].start(tls)
        return sites[-1]

    yield start
    for site in sites:
        await site.stop()


@pytest.fixture
def authority(tmp_path):
    """A certificate authority, whose own certificate is in ca.pem."""
    ca = trustme.CA()
    ca.cert_pem.write_to_path(tmp_path / "ca.pem")
    return ca


@pytest.fixture
def files(tmp_path):
    def write(contents, folder="site"):
        for name, content in contents.items():
            path = tmp_path / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return folder

    return write


@pytest.fixture
def git(tmp_path, monkeypatch):
    """Runs git in the test's folder, with none of the user's settings."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")

    def run(*arguments, given=None):
        identity = ("-c", "user.name=test", "-c", "user.email=test@localhost")
        command = ["git", *identity, *arguments]
        return subprocess.run(command, input=given, capture_output=True, check=True).stdout.decode()

    return run


@pytest.fixture
def repository(files, git):
    """Makes the test's folder a repository, with these files committed."""

    def commit(contents):
        files(contents, folder=".")
        git("init", "-q")
        git("add", "-A")
        git("commit", "-qm", "A version")

    return commit


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class Command:
    """The real command, in a process of its own."""

    async def start(self, *arguments, env=(), program=("-m", "crawler"), **how):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
        return await asyncio.create_subprocess_exec(
            sys.executable,
            *program,
            *map(str, arguments),
            env=os.environ | dict(env),
            **pipes | how,
        )

    async def finish(self, process, stdin=b""):
        try:
            out, err = await asyncio.wait_for(process.communicate(stdin), 60)
        finally:
            if process.returncode is None:
                process.kill()
        assert b"Traceback" not in (err or b""), err.decode()
        return Outcome(process.returncode, (out or b"").decode(), (err or b"").decode())

    async def __call__(self, *arguments, stdin=b"", **how):
        return await self.finish(await self.start(*arguments, **how), stdin)


@pytest.fixture
def command():
    return Command()


@pytest.fixture(scope="session")
def chromium():
    """The path of a browser. Without one the test is skipped, except in CI."""
    from playwright.async_api import async_playwright

    async def own_browser():
        async with async_playwright() as driver:
            return driver.chromium.executable_path

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        names = (runner.run(own_browser()), "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("needs a browser: install Chromium, or run `playwright install chromium`")
    return path


@pytest.fixture(scope="module")
def browser_address(chromium, tmp_path_factory):
    """One browser for all tests of a file. It reaches only loopback."""
    flags = (
        *("--headless", "--no-sandbox", "--hide-scrollbars", "--disable-dev-shm-usage"),
        *("--no-startup-window", "--disable-background-networking", "--disable-extensions"),
        *("--disable-back-forward-cache", "--no-proxy-server", "--remote-debugging-port=0"),
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        f"--user-data-dir={tmp_path_factory.mktemp('browser')}",
    )
    with subprocess.Popen([chromium, *flags], stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "ws://" in line)
            process.stderr.close()  # or else it could fill up
            yield address
        finally:
            process.terminate()


@pytest.fixture
async def tab(browser_address):
    """A tab with a profile of its own. A script error or policy breach fails the test."""
    from playwright.async_api import async_playwright

    async with async_playwright() as driver:
        browser = await driver.chromium.connect_over_cdp(browser_address)
        page = await browser.new_page(permissions=["clipboard-read", "clipboard-write"])
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda m: "Content Security Policy" in m.text and errors.append(m.text))
        yield page
        await browser.close()
    assert not errors
