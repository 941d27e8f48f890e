import json

import pytest

from gitopsgen.formats import hostlist
from tests.support.api_server import node, saved
from tests.support.racks import declare, model, node_labels, rack
from tests.support.shared import shared

GPU = {"gpu": "true"}
FOUR = [node(f"n{number}", GPU) for number in range(1, 5)]
UNHEARD = {"conditions": [{"type": "Ready", "status": "Unknown", "reason": "NodeStatusNeverUpdated"}]}


def run(fleet, nodes, hosts="n[1-4]", status=0, outputs=None, **options):
    fleet.put("nodes.json", saved(nodes) if isinstance(nodes, list) else nodes)
    inventory = {"source": "kubernetes", "file": "nodes.json", **options}
    declare(fleet, outputs or {"nodeLabels": {}}, model(rack("leaf", hosts)), inventory=inventory)
    return fleet.report("reconcile", status=status)


def findings(report):
    return {finding["kind"]: finding["nodes"] for finding in report["findings"]}


def test_a_deleted_node_is_held_without_an_object_and_a_deselected_one_keeps_its_own(fleet):
    run(fleet, [*FOUR, node("control")], nodeSelector=GPU)
    assert list(fleet.topology().lock.nodes) == ["n1", "n2", "n3", "n4"]
    report = run(fleet, [*FOUR[:2], node("n3")], nodeSelector=GPU)
    assert report["nodes"]["held"] == ["n3", "n4"]
    assert list(node_labels(fleet)) == ["n1", "n2", "n3"]
    fleet.run("render", "--check")
    run(fleet, FOUR, nodeSelector=GPU)
    assert list(node_labels(fleet)) == ["n1", "n2", "n3", "n4"]


def test_a_selector_that_matches_nothing_fails(fleet):
    assert "lists no node" in run(fleet, FOUR, nodeSelector={"gpu": "yes"}, status=1)["errors"][0]


def test_elastic_nodes_leave_without_a_hold(fleet):
    run(fleet, [FOUR[0], *(node(f"n{n}", {"pool": "spot"}) for n in (2, 3, 4))], elastic={"pool": "spot"})
    report = run(fleet, FOUR[:1], elastic={"pool": "spot"})
    assert (report["nodes"]["removed"], report["nodes"]["held"]) == (["n2", "n3", "n4"], [])


@pytest.mark.parametrize(
    ("provider", "instance"),
    [
        ("aws:///us-east-1a/i-0abc", "i-0abc"),
        ("aws:////i-0abc", "i-0abc"),
        ("gce://project/zone/vm-1", "vm-1"),
        ("gce://project/zone/vm-1", "8123"),
        ("ocid1.instance.oc1.ABC", "ocid1.instance.oc1.abc"),
        ("oci://ocid1.instance.oc1.abc", "ocid1.instance.oc1.abc"),
        ("nebius://computeinstance-e00", "computeinstance-e00"),
    ],
)
def test_a_source_may_name_a_node_by_its_instance(fleet, provider, instance):
    run(
        fleet,
        [node("n1", {}, {"container.googleapis.com/instance_id": "8123"}, spec={"providerID": provider})],
        instance,
    )
    assert list(fleet.paths()) == ["n1"]


def test_an_instance_that_two_nodes_claim_places_neither(fleet):
    twins = [node(name, spec={"providerID": "aws:///a/i-1"}) for name in ("old", "new")]
    run(fleet, [FOUR[0], *twins], "n1,i-1")
    assert list(fleet.paths()) == ["n1"]


def test_a_real_clusters_nodes_join_by_provider_id(fleet):
    instances = json.loads(shared("samples/aws/topology-16.json").read_text())["Instances"]
    hosts = hostlist.fold(instance["InstanceId"] for instance in instances)
    assert run(fleet, shared("samples/aws/nodes-16.json").read_text(), hosts)["placed"] == 16


def test_a_ghost_counts_as_absent_and_a_node_that_is_down_does_not(fleet):
    run(fleet, FOUR)
    ours = {"gitopsgen/partial": "true"}
    down = node("n3", {}, ours, status={"conditions": [{"reason": "NodeStatusUnknown"}]})
    assert findings(run(fleet, [*FOUR[:2], down, node("n4", {}, ours, status=UNHEARD)])) == {"ghost": ["n4"]}
    assert list(node_labels(fleet)) == ["n1", "n2", "n3"]


def test_simulated_nodes_among_real_ones_are_reported_and_can_be_left_out(fleet):
    nodes = [*FOUR[:3], node("n4", {}, {"kwok.x-k8s.io/node": "fake"})]
    assert run(fleet, nodes, excludeSimulated=True)["placed"] == 3
    assert findings(run(fleet, nodes)) == {"simulated": ["n4"]}


@pytest.mark.parametrize(("output", "expected"), [("nodeLabels", {"last-applied": ["n1"]}), ("nfd", {})])
def test_client_side_apply_is_a_finding_only_where_nodes_are_written(fleet, output, expected):
    nodes = [node("n1", {}, {"kubectl.kubernetes.io/last-applied-configuration": "{}"})]
    assert findings(run(fleet, nodes, outputs={output: {}})) == expected


@pytest.mark.parametrize(
    "text",
    [
        '{"kind": "Node", "metadata": {"name": "n1"}}',
        '[{"metadata": {"name": "n1", "labels": null}, "spec": null}]',
        '\ufeffops@admin:~$ kubectl get nodes -o json\r\n{"items": [{"metadata": {"name": "n1"}}]}\r\nops@admin:~$ ',
    ],
)
def test_a_list_as_people_save_it_loads(fleet, text):
    assert run(fleet, text)["placed"] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "nodes.json:1: it is empty"),
        ('{"items": [\n{"metadata"', "nodes.json:2: not valid JSON: it is cut short"),
        ("NAME STATUS\nn1 Ready", "not valid JSON"),
        ('{"metadata": {"continue": "x"}, "items": []}', "one page of a longer list"),
        ('{"items": [{"kind": "Pod"}]}', 'has the kind "Pod", not Node'),
        ('{"items": [{"metadata": {}}]}', "items[0].metadata.name"),
        ('{"items": [{"metadata": {"name": "a b"}}]}', "not an object's name"),
        ('{"kind": "Status"}', 'no list of "items"'),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(fleet, text, cause):
    assert cause in run(fleet, text, status=1)["errors"][0]
