"""Hosts whose names an output cannot write."""

import pytest

from tests.support.racks import model, node_labels, rack, reconciled, refusal, slurm_paths

KITES = model(rack("leaf1", "kite_01,kite02"))
EXCLUDED = [{"nodes": "kite_01", "exclude": True, "reason": "not in Kubernetes"}]


@pytest.mark.parametrize(
    ("output", "options", "host", "rule"),
    [
        ("nfd", {}, "kite_01", "a Node's name has only"),
        ("nfd", {"mode": "rules"}, "kite-", "a Node's name has only"),
        ("nfd", {}, "k" * 64, "at most 63 characters"),
        ("nodeLabels", {}, "kite..a", "a Node's name has only"),
        ("slinky", {"useDynamicNodes": True}, "kite_01", "a Node's name has only"),
        ("slurm", {}, "k" + "1" * 20, "more digits than Slurm can read"),
    ],
)
def test_the_error_names_the_host_and_the_ways_out(fleet, output, options, host, rule):
    message = refusal(fleet, {output: options}, model(rack("leaf1", f"{host},kite02")))
    assert f"{output} cannot name {host}: " in message
    assert all(text in message for text in ("cluster.yaml:", rule, "Remove the output", "exclude: true", "rewrite"))
    assert "rendered/" not in message


def test_outputs_that_name_no_real_node_take_the_host(fleet):
    reconciled(fleet, {"slurm": {}, "kwok": {}, "graph": {}}, KITES)
    assert slurm_paths(fleet).keys() == {"kite_01", "kite02"}


def test_excluding_the_host_works_even_when_the_lock_has_it(fleet):
    reconciled(fleet, {"slurm": {}}, KITES)
    reconciled(fleet, {"nfd": {}, "nodeLabels": {}}, KITES, overrides=EXCLUDED)
    assert node_labels(fleet).keys() == {"kite02"}


def test_rewriting_the_host_works_even_when_the_lock_has_it(fleet):
    reconciled(fleet, {"slurm": {}}, KITES)
    source = {"source": "model", "file": "model.yaml", "rewrite": {"match": "_", "replace": "-"}}
    fleet.declare(discovery=[source], outputs={"nodeLabels": {}})
    fleet.run("reconcile", "--forget", "kite_01")
    assert node_labels(fleet).keys() == {"kite-01", "kite02"}
