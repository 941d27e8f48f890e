"""Stand-ins for the services that sources call. Each speaks its wire contract on loopback, and serves one known fabric.

A module in this package lists its stand-ins in `STAND_INS`.
tests/discovery/sources/test_contract.py runs every case over all.
"""

import json
import pkgutil
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

SECRET = "right-dummy-secret"
WRONG_SECRET = "wrong-dummy-secret"


class Host(NamedTuple):
    name: str
    instance: str
    path: tuple  # Closest first; empty for a host with no topology.
    domain: str | None


HOSTS = [
    Host(f"gpu-{n + 1}", f"i-{n + 1:04}", (f"leaf-{n // 2 + 1}", f"spine-{n // 4 + 1}", "core"), f"nvl-{n // 4 + 1}")
    for n in range(8)
]


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    headers: object
    body: bytes


class Answer(NamedTuple):
    """Anything but bytes is sent as JSON."""

    body: object
    status: int = 200
    headers: dict = {}


@dataclass
class StandIn:
    """A subclass gives `options`, `environment`, `saved` and `answer`, and calls `fault` before each page of data."""

    hosts: list = field(default_factory=lambda: list(HOSTS))
    throttles: int = 0
    fails_on_page_two: bool = False
    repeats_token: bool = False
    requests: list = field(default_factory=list)
    pages_served: int = 0
    url: str = ""

    source = ""
    tiers = 3  # How many tiers the contract carries.
    has_domains = True
    has_tokens = True  # Whether it pages, and so can repeat a token or a page.
    page_size = 3

    def options(self, folder):
        """The source's keys in a declaration, other than `source`. `folder` is the cluster's."""
        raise NotImplementedError

    def environment(self, secret, folder):
        """The variables that hold credentials. Only those made from SECRET are accepted."""
        raise NotImplementedError

    def saved(self):
        """The source's keys and the files that they name, as the vendor's usual command would save them."""
        raise NotImplementedError

    def provider_id(self, host):
        return ""

    def answer(self, request):
        raise NotImplementedError

    def fault(self, page):
        """The status with which to refuse this page (from 0), or None. A service that does not page passes 1."""
        if self.throttles:
            self.throttles -= 1
            return 429
        if self.fails_on_page_two and page >= 1:
            return 500
        self.pages_served += 1
        return None

    def page(self, items, page):
        """Some items, and the number of the next page or None."""
        end = (page + 1) * self.page_size
        following = 1 if self.repeats_token else page + 1 if end < len(items) else None
        return items[page * self.page_size : end], following

    @contextmanager
    def serving(self, tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield self
        finally:
            server.shutdown()
            server.server_close()
            thread.join()


def _handler(stand_in):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
            stand_in.requests.append(Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body))
            answer = stand_in.answer(stand_in.requests[-1])
            content = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
            self.send_response(answer.status)
            for name, value in {"Content-Type": "application/json", **answer.headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def do_POST(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    return Handler


def stand_ins():
    modules = (import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return [kind for module in modules for kind in getattr(module, "STAND_INS", ())]


def declare(fleet, stand_in, options):
    """A cluster whose Nodes are the fabric's hosts, with their provider ids."""
    nodes = [
        {"kind": "Node", "metadata": {"name": host.name}, "spec": {"providerID": stand_in.provider_id(host)}}
        for host in HOSTS
    ]
    fleet.put("nodes.json", {"kind": "List", "items": nodes})
    source = {"source": stand_in.source, **options}
    fleet.declare(inventory={"source": "kubernetes", "file": "nodes.json"}, discovery=[source])
