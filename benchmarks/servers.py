"""The servers that the benchmarks start, all on loopback."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import trustme

RATE = 20  # requests a second, for a server that is limited
_NGINX = """
daemon off; master_process off; pid {scratch}/nginx.pid; error_log /dev/null;
worker_rlimit_nofile 19000; events {{ worker_connections 16000; }}
http {{
  include /etc/nginx/mime.types; default_type application/octet-stream;
  sendfile on; keepalive_requests 1000000; log_not_found off;
  client_body_temp_path {scratch}; proxy_temp_path {scratch}; fastcgi_temp_path {scratch};
  uwsgi_temp_path {scratch}; scgi_temp_path {scratch};
  log_format brief '$request_method $status $uri';
  access_log {scratch}/access.log brief buffer=256k flush=100ms;
  limit_req_zone $binary_remote_addr zone=visitors:1m rate={rate}r/s;
  # LinkChecker lifts its rate limit only for a server that sends this header.
  server {{ listen 127.0.0.1:{port} {ssl}; root {root}; add_header LinkChecker allow; {limit} }}
}}
"""


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


@contextlib.contextmanager
def nginx(
    root: Path, scratch: Path, *, limited: bool = False, secure: bool = False
) -> Iterator[str]:
    (port,) = free_ports(1)
    settings = scratch / "nginx.conf"
    limit = "limit_req zone=visitors burst=5 nodelay;" * limited  # it refuses with 503
    if secure:
        authority = trustme.CA()
        authority.cert_pem.write_to_path(scratch / "ca.pem")
        key = scratch / "server.pem"
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(key)
        limit += (
            f"ssl_certificate {key}; ssl_certificate_key {key}; ssl_protocols TLSv1.3; gzip on;"
        )
    settings.write_text(
        _NGINX.format(
            root=root, scratch=scratch, port=port, rate=RATE, limit=limit, ssl="ssl" * secure
        )
    )
    with _serving(["nginx", "-e", os.devnull, "-c", str(settings)], port) as url:
        yield url


@contextlib.contextmanager
def distant_nginx(root: Path, scratch: Path, milliseconds: int) -> Iterator[str]:
    """With TLS and gzip, and its authority in ca.pem."""
    with (
        nginx(root, scratch, secure=True) as near,
        relay(urlsplit(near).port, milliseconds) as port,
    ):
        yield f"https://127.0.0.1:{port}/"


@contextlib.contextmanager
def relay(server_port: int, milliseconds: int) -> Iterator[int]:
    (port,), script = free_ports(1), Path(__file__).with_name("relay.py")
    numbers = map(str, (port, server_port, milliseconds))
    with _serving([sys.executable, str(script), *numbers], port):
        yield port


def pages_served(scratch: Path) -> set[str]:
    """The HTML files that nginx has sent since this was last called."""
    time.sleep(0.3)  # for it to flush its log
    log = scratch / "access.log"
    lines = log.read_text().splitlines()
    log.write_text("")
    return {line[8:] for line in lines if line.startswith("GET 200 ") and line.endswith(".html")}


@contextlib.contextmanager
def generated(kind: str, port: int, *numbers: int) -> Iterator[str]:
    script = Path(__file__).with_name("generated.py")
    with _serving([sys.executable, str(script), kind, *map(str, (port, *numbers))], port) as url:
        yield url


@contextlib.contextmanager
def _serving(command: list[str], port: int) -> Iterator[str]:
    with subprocess.Popen(command) as server:
        try:
            for _ in range(100):
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            else:
                sys.exit(f"{command[0]} did not start")
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()
