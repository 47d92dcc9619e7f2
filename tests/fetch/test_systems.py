"""Other systems, and the limits of a machine. Stand-ins play the systems that we lack."""

import asyncio
import errno
import os
import resource
import socket
import ssl
import sys
import tempfile
from pathlib import Path

import click
import psutil
import pytest
import trustme
import truststore

from crawler import Config, StorageError, audit, cli, limits
from crawler.fetch.http import tls
from crawler.fetch.http.connections import Connections
from crawler.parse.pool import ParserPool
from tests.sites import SILENCE, Reply, after, broken, found, links

pytestmark = pytest.mark.with_processes


def resolver(monkeypatch, answer_for_the_name):
    others = socket.getaddrinfo

    def getaddrinfo(host, port, *rest, flags=0, **how):
        if host != "name.alt":
            return others(host, port)
        if address := answer_for_the_name(flags):
            return [(0, socket.SOCK_STREAM, 0, "", (address, 0))]
        raise socket.gaierror(socket.EAI_NONAME, "stand-in")

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)


async def test_a_name_is_looked_up_twice_before_it_is_called_dead(serve, monkeypatch):
    answers = iter([None, "127.0.0.1"])
    resolver(monkeypatch, lambda flags: next(answers))
    other = await serve(otherwise="fine")
    site = await serve({"/": links(f"http://name.alt:{other.port}/")})
    assert found(await audit(site.url)) == {}


async def test_an_ipv6_only_name_on_an_ipv4_machine_is_unverified(serve, monkeypatch):
    def ipv4_only(self, address_info):
        if address_info[0] == socket.AF_INET6:
            raise OSError(errno.ENETUNREACH, "stand-in")
        return real(self, address_info)

    real = Connections._socket
    monkeypatch.setattr(Connections, "_socket", ipv4_only)
    resolver(monkeypatch, lambda flags: None if flags & socket.AI_ADDRCONFIG else "::1")
    site = await serve({"/": links("http://name.alt/")})
    assert found(await audit(site.url)) == {"http://name.alt/": "unverified network"}


async def test_an_empty_store_of_ours_is_not_blamed_on_a_certificate(
    serve, authority, monkeypatch, tmp_path
):
    certificate = authority.issue_cert("127.0.0.1")
    with_its_root = certificate.private_key_and_cert_chain_pem.bytes() + authority.cert_pem.bytes()
    certificate.private_key_and_cert_chain_pem = trustme.Blob(with_its_root)
    other = await serve(otherwise="fine", certificate=certificate)
    site = await serve({"/": links(other.url)})
    Path("empty").mkdir()
    trustme.CA().cert_pem.write_to_path("another.pem")
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path / "empty"))
    monkeypatch.setenv("SSL_CERT_FILE", "another.pem")
    assert found(await audit(site.url)) == {other.url: "broken bad-certificate"}
    monkeypatch.setenv("SSL_CERT_FILE", "no-such.pem")
    assert found(await audit(site.url)) == {other.url: "unverified network"}


async def test_macos_and_windows_verify_with_the_systems_store(serve, authority, monkeypatch):
    monkeypatch.setattr(tls, "USES_SYSTEM_VERIFIER", True)
    assert isinstance(tls.Tls(None).context(verify=True), truststore.SSLContext)
    site = await serve({"/": links("gone")}, certificate=authority.issue_cert("127.0.0.1"))
    assert broken(await audit(site.url, Config(ca_file="ca.pem"))) == {"/gone"}


@pytest.mark.parametrize("verify", [True, False])
def test_servers_without_secure_renegotiation_are_let_through(verify):
    assert tls.Tls(None).context(verify).options & getattr(ssl, "OP_LEGACY_SERVER_CONNECT", 4)


async def test_a_wildcard_covers_a_label_with_an_underscore(serve, authority, dns):
    dns |= {"my_app.host.alt": "127.0.0.1", "my_app.other.alt": "127.0.0.1"}
    other = await serve(otherwise="fine", certificate=authority.issue_cert("*.host.alt"))
    good, bad = (f"https://my_app.{name}.alt:{other.port}/" for name in ("host", "other"))
    site = await serve({"/": links(good, bad)})
    assert broken(await audit(site.url, Config(ca_file="ca.pem"))) == {bad}


def test_on_windows_arguments_are_not_expanded(monkeypatch, capsys):
    class Windows:
        name = "nt"

        def __getattr__(self, name):
            return getattr(os, name)

    monkeypatch.setattr(click.core, "os", Windows())
    monkeypatch.setattr(cli, "tune_process", lambda: None)
    monkeypatch.setattr(cli.gc, "freeze", lambda: None)
    monkeypatch.setenv("WORD", "expanded")
    monkeypatch.setattr(sys, "argv", ["crawler", "report", "pa$WORD.json"])
    with pytest.raises(SystemExit):
        cli.main()
    assert "pa$WORD.json" in capsys.readouterr().err


async def test_many_hosts_fit_in_few_open_files(serve, command):
    """Each host keeps its connection open, so we must close those that are idle."""
    hosts = [await serve(otherwise="fine") for _ in range(150)]
    site = await serve({"/": links(*(host.url for host in hosts))})

    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))

    outcome = await command(site.url, preexec_fn=few_files)
    assert "0 broken, 0 unverified" in outcome.out


async def test_a_latin_1_terminal_and_an_ascii_locale(files, command):
    folder = files({"index.html": links("café.html", "日本.html"), "café.html": "Hello"})
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    outcome = await command(folder, env=env | {"PYTHONIOENCODING": "ascii"})
    assert outcome.status == 1 and "1 broken" in outcome.out


async def test_no_writable_temporary_folder_is_one_line(files, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/no/such/folder")
    with pytest.raises(StorageError, match="TMPDIR"):
        await audit(files({"index.html": "Home"}))


async def test_cancelling_again_and_again_leaves_nothing_open(serve):
    site = await serve({"/": links("late"), "/late": SILENCE})
    task = asyncio.create_task(audit(site.url))
    await site.until_asked("/late")
    while task.cancel():
        await asyncio.sleep(0)
    ours = [c for c in psutil.Process().net_connections() if c.raddr and c.raddr[1] == site.port]
    assert not ours and not psutil.Process().children()


@pytest.mark.parametrize(("size", "free_slots"), [(0, 2), (limits.MB, 1)])
async def test_only_a_large_page_keeps_its_slot_while_parsed(serve, monkeypatch, size, free_slots):
    scan, is_parsing, busiest = ParserPool.scan, asyncio.Event(), []

    async def held_back(self, body, options):
        if body.url == site / "first":
            is_parsing.set()
            await site.until_asked("/2")
            site.busiest = 0
            await site.until_asked("/5")
            busiest.append(site.busiest)
        return await scan(self, body, options)

    monkeypatch.setattr(ParserPool, "scan", held_back)
    pages = {"/first": "<p>First" + " " * size, "/1": after(is_parsing, "<p>Second")}
    pages |= {f"/{n}": Reply(f"<p>Page {n}", delay=0.05) for n in range(2, 6)}
    site = await serve({"/": links(*pages), **pages})
    await audit(site.url, Config(host_concurrency=2))
    assert busiest == [free_slots]


async def test_the_command_trusts_the_authorities_of_its_environment(serve, authority, command):
    site = await serve({"/": "<p>Home"}, certificate=authority.issue_cert("127.0.0.1"))
    assert (await command(site.url, env={"SSL_CERT_FILE": "ca.pem"})).status == 0
    assert (await command(site.url, "--retries", 0)).status == 3
