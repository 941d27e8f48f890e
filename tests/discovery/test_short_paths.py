"""Hosts whose paths differ in length."""

import pytest

from gitopsgen.discovery.answers import SeenPlace
from gitopsgen.discovery.short_paths import completed

LAYER = "topology.k8s.aws/network-node-layer-{}"


def aws(paths):
    return {"source": "aws"}, {"Instances": [{"InstanceId": n, "NetworkNodes": path} for n, path in paths.items()]}


def nebius(paths):
    items = [
        {"metadata": {"id": name}, "status": {"infiniband_topology_path": {"path": path}}}
        for name, path in paths.items()
    ]
    return {"source": "nebius"}, {"items": items}


def eks(paths):
    items = [
        {"metadata": {"name": name, "labels": {LAYER.format(tier): step for tier, step in enumerate(path, 1)}}}
        for name, path in paths.items()
    ]
    return {"source": "nodeLabels", "preset": "eks"}, {"items": items}


@pytest.mark.parametrize("source", [aws, nebius, eks])
def test_a_deeper_host_outside_the_inventory_adds_no_tier(fleet, source):
    options, reply = source({"ours": ["core", "spine", "leaf"], "theirs": ["core", "spine", "other", "rack"]})
    fleet.put("reply.json", reply)
    fleet.declare(inventory={"nodes": "ours"}, discovery=[options | {"file": "reply.json"}])
    fleet.run("reconcile")
    assert fleet.paths() == {"ours": ("leaf", "spine", "core")}


@pytest.mark.parametrize(
    ("path", "whole"),
    [
        (("a",), ("a", "x", "top")),
        (("a", "", "top"), ("a", "x", "top")),
        (("", "x", ""), ("", "x", "top")),
        (("b", "", ""), ("b",)),
        (("", ""), ()),
    ],
)
def test_a_path_goes_on_only_where_its_neighbours_agree(path, whole):
    paths = [path, ("a", "x", "top"), ("b", "x", "top"), ("b", "y", "top")]
    assert completed({str(index): SeenPlace(path) for index, path in enumerate(paths)})["0"].path == whole


def test_a_google_instance_with_no_cluster_stays_in_its_rack_and_domain(fleet):
    hosts = {"g0": {"subblock": "s", "block": "b"}, "g1": {"subblock": "s", "block": "b", "cluster": "c"}}
    fleet.put("reply.json", [{"name": n, "resourceStatus": {"physicalHostTopology": at}} for n, at in hosts.items()])
    fleet.declare(discovery=[{"source": "gcp", "file": "reply.json", "domain": "subblock"}])
    fleet.run("reconcile")
    assert {(place.path, place.domain) for place in fleet.topology().places.values()} == {(("s", "b", "c"), "s")}


def test_an_error_from_lambda_is_no_empty_page(fleet):
    fleet.put("1.json", {"data": [{"id": "a", "networkPath": [{"id": "leaf"}]}], "page_token": "2"})
    fleet.put("2.json", {"data": None, "error": {"code": "internal"}})
    fleet.declare(discovery=[{"source": "lambda", "file": ["1.json", "2.json"]}])
    assert "2.json: the reply is an error" in fleet.run("reconcile", status=1).stderr
