import json
import sys

import pytest

from gitopsgen.discovery.clients import kube_api
from tests.support.api_server import TOKEN, ApiServer, kubeconfig, node
from tests.support.racks import declare, model, rack

NODES = [f"n{number}" for number in range(1, 6)]


@pytest.fixture
def server(fleet, monkeypatch):
    monkeypatch.setattr(kube_api, "PAGE_SIZE", 2)
    monkeypatch.setattr(kube_api, "TRIES", 3)
    monkeypatch.setattr(kube_api, "FIRST_WAIT", 0)
    with ApiServer() as server:
        server.lists["/api/v1/nodes"] = [node(name) for name in NODES]
        fleet.put("kubeconfig", kubeconfig(server.url))
        connect(fleet)
        yield server


def connect(fleet, outputs=None, **options):
    inventory = {"source": "kubernetes", "kubeconfig": "kubeconfig", **options}
    declare(fleet, outputs or {"slurm": {}}, model(rack("leaf", "n[1-5]")), inventory=inventory)


def refusal(fleet):
    result = fleet.run("reconcile", status=1)
    assert fleet.commits() == 0
    assert TOKEN not in result.output
    return result.stderr


@pytest.mark.parametrize(
    ("faults", "pages"),
    [
        ({}, [None, "2", "4"]),
        ({1: (410, {})}, [None, "2", None, "2", "4"]),
        ({1: (503, "busy"), 2: (429, {})}, [None, "2", "2", "2", "4"]),
        ({2: "cut"}, [None, "2", "4", "4"]),
    ],
)
def test_every_page_is_read_through_passing_faults(fleet, server, faults, pages):
    server.faults = faults
    fleet.run("reconcile")
    assert list(fleet.paths()) == NODES
    assert [query.get("continue") for _, query in server.requests] == pages


def test_pages_of_an_expired_list_do_not_count(fleet, server):
    server.faults = {0: (200, {"metadata": {"continue": "2"}, "items": [node("deleted")]}), 1: (410, {})}
    fleet.run("reconcile")
    assert list(fleet.topology().lock.nodes) == NODES


@pytest.mark.parametrize(
    ("fault", "requests", "cause"),
    [
        ((401, {"message": f"bad token {TOKEN}"}), 2, "have expired"),
        ((403, {"message": "nodes is forbidden"}), 2, "(nodes is forbidden). Give this user the verb `list`"),
        ((500, "oops"), 4, "HTTP 500"),
        ((410, {}), 4, "expired between pages"),
        ((200, "<html>Log in</html>"), 2, "no Kubernetes list"),
        ((200, {"metadata": {"continue": "2"}, "items": []}), 2, "same page came twice"),
        ("cut", 4, "connection broke"),
    ],
)
def test_a_lasting_fault_after_the_first_page_writes_nothing(fleet, server, fault, requests, cause):
    server.faults = dict.fromkeys(range(1, 9), fault)
    message = refusal(fleet)
    assert f"cannot list nodes at {server.url}" in message
    assert cause in message
    assert len(server.requests) == requests


def test_a_silent_server_meets_the_time_limit(fleet, server):
    server.faults = {0: "hang"}
    connect(fleet, timeoutSeconds=0.2)
    assert "timed out after 0.2 s" in refusal(fleet)


def test_a_server_without_tls_is_named_as_a_tls_fault(fleet, server):
    fleet.put("kubeconfig", kubeconfig(server.url.replace("http", "https")))
    assert "TLS failed" in refusal(fleet)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"context": "sight"}, 'no context "sight"; did you mean "site"?'), ({"kubeconfig": "gone"}, "no kubeconfig at")],
)
def test_a_wrong_name_never_falls_back_to_another_cluster(fleet, server, options, cause):
    connect(fleet, **options)
    assert cause in refusal(fleet)
    assert server.requests == []


def test_the_context_and_the_environment_choose_the_cluster(fleet, server, monkeypatch):
    fleet.put("kubeconfig", kubeconfig(server.url) | {"current-context": ""})
    monkeypatch.setenv("KUBECONFIG", str(fleet.root / "clusters/demo/kubeconfig"))
    connect(fleet, kubeconfig=None)
    assert "no current context" in refusal(fleet)
    connect(fleet, kubeconfig=None, context="site")
    assert fleet.report("plan")["placed"] == 5


def test_no_broken_credential_is_shown(fleet, server, caplog):
    plugin = {"apiVersion": "v1", "command": sys.executable, "args": ["-c", f"raise SystemExit('{TOKEN}')"]}
    for config, cause in [
        (f'users:\n- user: {{token: "{TOKEN}}}\n', "it is malformed"),
        (kubeconfig(server.url, {"token": f"{TOKEN}\nmore"}), "token is malformed"),
        (kubeconfig(server.url, {"exec": plugin}), "credential plugin"),
    ]:
        fleet.put("kubeconfig", config)
        assert cause in refusal(fleet)
    assert TOKEN not in caplog.text
    assert server.requests == []


def test_a_credential_plugin_gives_the_token(fleet, server):
    answer = json.dumps({"apiVersion": "v1", "kind": "ExecCredential", "status": {"token": TOKEN}})
    fleet.put("kubeconfig", kubeconfig(server.url, {"exec": {"apiVersion": "v1", "command": "echo", "args": [answer]}}))
    assert fleet.report("plan")["placed"] == 5


def test_pods_are_listed_by_namespace_and_selector(fleet, server):
    path = "/api/v1/namespaces/slurm/pods"
    server.lists[path] = [node("pod", {"app": "slurmd"}, spec={"nodeName": "n1", "hostname": "gpu-0"})]
    connect(fleet, {"slinky": {"podSelector": {"matchLabels": {"app": "slurmd"}}}})
    fleet.run("reconcile")
    assert server.requests[-1] == (path, {"limit": "2", "labelSelector": "app=slurmd"})
    assert fleet.topology().lock.facts == {"podSelector:slurm:app=slurmd": {"n1": "gpu-0"}}


def test_render_asks_the_cluster_nothing(fleet, server):
    fleet.run("reconcile")
    server.requests.clear()
    fleet.run("render", "--check")
    assert server.requests == []


def test_a_reply_over_the_limit_is_refused(fleet, server, monkeypatch):
    monkeypatch.setattr(kube_api, "MOST_BYTES", 50)
    assert "over the limit of 50 bytes" in refusal(fleet)


def test_verify_reaches_the_cluster_that_a_label_source_names(fleet, server):
    server.lists["/api/v1/nodes"] = [node(name, {"example.com/rack": "a"}) for name in NODES]
    source = {"source": "nodeLabels", "tiers": ["example.com/rack"], "kubeconfig": "kubeconfig"}
    fleet.declare(discovery=[source], outputs={"nfd": {}})
    fleet.run("reconcile")
    assert "fabric.topograph.run/tier-0" in fleet.run("verify", status=3).stdout
