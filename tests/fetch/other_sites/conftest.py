from pathlib import Path

import pytest

from crawler import Config, audit
from crawler.fetch.http.dns import NameResolver
from tests.sites import MISSING, links


class Internet:
    """Named hosts, which two servers on loopback play: one for http and one for https."""

    def __init__(self):
        self.hosts, self.servers = {}, []

    def answer(self, request):
        host = self.hosts.get(request.host, {})
        return host.get(request.raw_path, MISSING) if isinstance(host, dict) else host

    def visits(self, host=None):
        visits = (visit for server in self.servers for visit in server.visits)
        return [visit for visit in visits if host in (None, visit.headers["Host"])]

    def config(self, **options):
        return Config(**{"ca_file": "ca.pem", "allow_private": True} | options)

    async def audit(self, *hrefs, html="", **options):
        """Audit a page that has these links."""
        Path("index.html").write_text(links(*hrefs) + html)
        return await audit("index.html", self.config(**options))


@pytest.fixture
def internet(serve, authority, monkeypatch):
    """Starts the hosts in a dict from name to pages, or to one answer for all of its paths."""

    async def start(hosts):
        net = Internet()
        net.hosts = hosts
        certificates = {80: None, 443: authority.issue_cert(*hosts)}
        servers = {port: await serve({}, net.answer, each) for port, each in certificates.items()}
        net.servers = list(servers.values())

        async def look_up(self, host):
            return ["127.0.0.1"]

        monkeypatch.setattr(NameResolver, "look_up", look_up)
        monkeypatch.setattr(
            NameResolver, "resolve", lambda self, h, port, family: real(self, h, servers[port].port)
        )
        return net

    real = NameResolver.resolve
    return start
