"""A stand-in for the Kubernetes API server's lists, on loopback, with faults on demand."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "s3cr3t-t0ken"


def node(name, labels=None, annotations=None, **fields):
    return {"metadata": {"name": name, "labels": labels or {}, "annotations": annotations or {}}, **fields}


def saved(items):
    return {"apiVersion": "v1", "kind": "List", "items": items}


def kubeconfig(server, user=None, **cluster):
    return {
        "clusters": [{"name": "site", "cluster": {"server": server, **cluster}}],
        "users": [{"name": "reader", "user": user or {"token": TOKEN}}],
        "contexts": [{"name": "site", "context": {"cluster": "site", "user": "reader"}}],
        "current-context": "site",
    }


class ApiServer(ThreadingHTTPServer):
    """`faults` has, by a request's number, `(status, body)`, "cut" or "hang". `lists` has items by path."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lists, self.faults, self.requests = {}, {}, []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        fault = self.server.faults.get(len(self.server.requests))
        self.server.requests.append((url.path, query))
        if fault == "hang":
            self.server.closing.wait()
        elif isinstance(fault, tuple):
            self._send(*fault)
        elif self.headers["Authorization"] != f"Bearer {TOKEN}":
            self._send(401, {"message": "Unauthorized"})
        else:
            items, start = self.server.lists[url.path], int(query.get("continue", 0))
            end = start + int(query["limit"])
            page = {"metadata": {"continue": str(end) if end < len(items) else ""}, "items": items[start:end]}
            self._send(200, page, cut=fault == "cut")

    def _send(self, status, body, cut=False):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data[:20] if cut else data)

    def log_message(self, *_):
        pass
