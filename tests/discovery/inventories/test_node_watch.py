import json

import pytest

from gitopsgen.discovery.clients import kube_api
from gitopsgen.discovery.inventories.node_watch import NodeWatch
from gitopsgen.model.spec.inventories import KubernetesInventory
from tests.support import api_server
from tests.support.api_server import TOKEN, ApiServer, kubeconfig, node

GPU = {"pool": "gpu"}
FORBIDDEN = (403, {"message": "forbidden"})


def listing(version, *names):
    return 200, {"metadata": {"resourceVersion": version}, "items": [node(name, GPU) for name in names]}


def event(kind, item, version="2"):
    item["metadata"]["resourceVersion"] = version
    return json.dumps({"type": kind, "object": item}) + "\n"


def stream(*lines):
    return 200, "".join(lines)


class Followed:
    """A watch that gets these replies in turn. `asked` has "list", or the version that a watch started from."""

    def __init__(self, folder, *replies):
        self.changes, self.said, self.pauses = 0, [], []
        options = {"kubeconfig": "kubeconfig", "nodeSelector": GPU, "excludeSimulated": True}
        with ApiServer() as server:
            server.faults = dict(enumerate(replies))
            (folder / "kubeconfig").write_text(json.dumps(kubeconfig(server.url)))
            watch = NodeWatch(KubernetesInventory(source="kubernetes", **options), folder, self._ring, self.said.append)
            watch.follow(lambda seconds: self.pauses.append(seconds) or len(server.requests) >= len(replies))
        self.asked = [query["resourceVersion"] if "watch" in query else "list" for _, query in server.requests]

    def _ring(self):
        self.changes += 1


@pytest.mark.parametrize(
    ("kind", "item", "counts"),
    [
        ("ADDED", node("n2", GPU), True),
        ("DELETED", node("n1", GPU), True),
        ("MODIFIED", node("n1"), True),
        ("MODIFIED", node("n2", GPU), True),
        ("MODIFIED", node("n1", GPU, spec={"providerID": "aws:///a/i-1"}), True),
        ("MODIFIED", node("n1", GPU, status={"conditions": [{"type": "Ready", "status": "False"}]}), False),
        ("MODIFIED", node("n1", GPU | {"fabric.topograph.run/tier-0": "leaf"}), False),
        ("ADDED", {"metadata": {"name": "n1", "labels": GPU, "uid": "another"}}, True),
        ("ADDED", node("cpu-1"), False),
        ("DELETED", node("cpu-1"), False),
        ("ADDED", node("n2", GPU, {"kwok.x-k8s.io/node": "fake"}), False),
        ("BOOKMARK", {"metadata": {}}, False),
    ],
)
def test_only_coming_into_the_inventory_or_leaving_it_counts(tmp_path, kind, item, counts):
    followed = Followed(tmp_path, listing("1", "n1"), stream(event(kind, item)))
    assert (followed.changes, followed.said) == (1 + counts, [])


def test_a_dropped_connection_resumes_after_the_last_whole_event(tmp_path, monkeypatch):
    def send_without_last_chunk(self, status, body):
        if not isinstance(body, str):
            return send(self, status, body)
        chunk = f"{len(body):x}\r\n{body}\r\n" if body else ""
        return self.wfile.write(f"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n{chunk}".encode())

    send = api_server._Handler._send
    monkeypatch.setattr(api_server._Handler, "_send", send_without_last_chunk)
    added = event("ADDED", node("n2", GPU), "8")
    bookmark = event("BOOKMARK", {"metadata": {}}, "7")
    followed = Followed(tmp_path, listing("1", "n1"), stream(bookmark, added[:30]), stream(), stream(added), stream())
    assert (followed.asked, followed.changes, followed.said) == (["list", "1", "7", "7", "8"], 2, [])


@pytest.mark.parametrize("gone", [(410, {}), stream('{"type": "ERROR", "object": {"code": 410}}\n')])
@pytest.mark.parametrize(("names", "changes"), [(["n1"], 1), (["n1", "n2"], 2)])
def test_an_expired_version_lists_again_and_counts_only_what_was_missed(tmp_path, gone, names, changes):
    followed = Followed(tmp_path, listing("1", "n1"), gone, listing("9", *names), stream())
    assert (followed.asked, followed.changes, followed.said) == (["list", "1", "list", "9"], changes, [])


def test_a_user_who_may_only_list_is_told_once_and_polls(tmp_path):
    lists = (listing("1", "n1"), listing("2", "n1"), listing("3", "n1", "n2"))
    followed = Followed(tmp_path, *(reply for each in lists for reply in (each, FORBIDDEN)))
    assert (followed.changes, followed.pauses) == (2, [60, 60, 60])
    assert ["the verb `watch`" in line for line in followed.said] == [True]


def test_an_outage_is_told_once_and_tried_ever_more_slowly(tmp_path, monkeypatch):
    monkeypatch.setattr(kube_api, "TRIES", 1)
    followed = Followed(tmp_path, *[(503, {"message": TOKEN})] * 7, listing("1", "n1"), stream())
    assert (followed.pauses, followed.changes) == ([2, 4, 8, 16, 32, 60, 60, 1], 1)
    assert [("HTTP 503" in line, TOKEN in line) for line in followed.said] == [(True, False)]


@pytest.mark.parametrize(
    "line", ["<html>", "[]", '{"type": "ADDED", "object": {"metadata": {"resourceVersion": "2"}}}']
)
def test_a_stream_of_something_else_is_reported_and_survived(tmp_path, line):
    followed = Followed(tmp_path, listing("1", "n1"), stream(line, "\n"), listing("2", "n1"), stream())
    assert (followed.asked, followed.changes, len(followed.said)) == (["list", "1", "list", "2"], 1, 1)
