import pytest

from tests.discovery.sources.known import PATHS, WIRES
from tests.support.services import Answer
from tests.support.services.netq import LOGIN_TOKEN, PREMISES_TOKEN, Netq, graph
from tests.support.shared import shared

SAMPLE = {f"dgx-0{n}": (f"net-unit-l{1 if n <= 4 else 2}", "net-unit-s1") for n in range(1, 9)}


def sample(name):
    return {name: shared(f"samples/netq/{name}").read_text()}


def domains(fleet):
    return {node: place.domain for node, place in fleet.topology().places.items() if place.domain}


def test_the_sample_graph_is_two_leaves_under_one_spine(fleet, saved):
    saved("netq", sample("topology-graph.json"))
    fleet.run("reconcile")
    assert fleet.paths() == SAMPLE


def test_the_sample_compute_nodes_share_one_domain(fleet):
    fleet.put("nodes.json", shared("samples/netq/compute-nodes.json").read_text())
    fleet.declare(discovery=[{"source": "netq", "file": "nodes.json"}], outputs={"slurm": {"plugin": "topology/block"}})
    fleet.run("reconcile")
    assert domains(fleet) == dict.fromkeys(["node1", "node2"], "3fbfc98b-7f95-4749-ab11-bd351a2aab3e")


def test_an_nmx_label_that_is_no_host_makes_no_node(fleet, saved):
    saved("netq", sample("topology-graph.json") | sample("compute-nodes.json"))
    assert "NMX names node[1-2]" in fleet.run("reconcile").output
    assert fleet.paths() == SAMPLE


def test_a_zero_uuid_and_a_repeated_name_give_no_domain(fleet, saved):
    rows = [("gpu-1", "a"), ("gpu-2", "00000000-0000-0000-0000-000000000000"), ("gpu-3", "a"), ("gpu-3", "b")]
    saved("netq", {"g.json": graph(WIRES), "n.json": [{"Name": name, "DomainUUID": uuid} for name, uuid in rows]})
    assert "several domains" in fleet.run("reconcile").output
    assert domains(fleet) == {"gpu-1": "a"}


def test_a_link_within_a_tier_joins_nothing(fleet, saved):
    saved("netq", {"g.json": graph([*WIRES[:2], ("gpu-3", "a", "leaf-2", "1", 1), ("leaf-2", "9", "leaf-1", "9", 1)])})
    fleet.run("reconcile")
    assert not {*fleet.paths()["gpu-1"]} & {*fleet.paths()["gpu-3"]}


def test_a_link_to_an_unknown_device_is_reported(fleet, saved):
    reply = graph(WIRES)
    reply[0]["links"].append({"id": "node0-*-node99"})
    saved("netq", {"g.json": reply})
    assert "node0-*-node99" in fleet.run("reconcile").output
    assert fleet.paths() == PATHS


def test_a_host_with_an_installers_name_is_no_node(fleet, saved):
    saved("netq", {"g.json": graph([*WIRES, ("localhost.localdomain", "eth0", "leaf-1", "40", 1)])})
    assert "leaf-1 port 40" in fleet.run("reconcile").output
    assert fleet.paths() == PATHS


def test_the_ids_of_two_premises_do_not_mix(fleet, saved):
    saved("netq", {f"{n}.json": graph([(f"gpu-{n}", "a", f"leaf-{n}", "1", 1)]) for n in (1, 2)})
    fleet.run("reconcile")
    assert fleet.paths() == {"gpu-1": ("leaf-1",), "gpu-2": ("leaf-2",)}


@pytest.mark.parametrize(
    ("part", "value", "cause"),
    [
        ("graph", lambda: Answer(b""), "not JSON"),
        ("graph", lambda: Answer(graph(WIRES) * 2), "not the reply that we expect"),
        ("graph", lambda: Answer([LOGIN_TOKEN, PREMISES_TOKEN], 400), '["***", "***"]'),
        ("compute_nodes", list, "NMX has no compute node"),
        ("nmx_account", "other:account", "compute-nodes: 401"),
    ],
)
def test_a_bad_reply_from_either_service_fails_the_source(fleet, live, part, value, cause):
    setattr(live(Netq()), part, value)
    assert cause in fleet.run("reconcile", status=1).stderr
    assert fleet.commits() == 0


def test_nmx_at_another_address_gets_only_its_own_account(fleet, live, monkeypatch):
    with Netq().serving() as nmx:
        nmx.nmx_account = "ro-user:other"
        live(Netq(), nmx={"url": nmx.url})
        assert "NMX_USERNAME is not set" in fleet.run("reconcile", status=1).stderr
        assert nmx.requests == []
        monkeypatch.setenv("NMX_USERNAME", "ro-user")
        monkeypatch.setenv("NMX_PASSWORD", "other")
        fleet.run("reconcile")
    assert len(domains(fleet)) == 8


def test_an_unknown_premises_is_refused_with_the_known_ones(fleet, live):
    live(Netq(), premises="hal")
    assert "it has hall" in fleet.run("reconcile", status=1).stderr
