import pytest

from gitopsgen.model.spec.sources.hostnames import HostnamesSource
from tests.settle.site import findings, model, places

RACKS = {"source": "hostnames", "match": r"^(?P<domain>r\d+)n"}
FABRIC = {"source": "model", "file": "model.yaml"}


def alone(fleet, match, nodes, status=0, **spec):
    fleet.declare(inventory={"nodes": nodes}, discovery=[RACKS | {"match": match}], **spec)
    return fleet.report("reconcile", status=status)


def test_names_give_tiers_domains_and_sub_domains(fleet):
    alone(fleet, r"^(?P<tier0>(?P<subDomain>(?P<domain>(?P<tier1>[ab]))-r\d))", "a-r[1-2]n[1-2],b-r1n1")
    assert places(fleet) == {"a-r1n[1-2]": "a-r1/a@a/a-r1", "a-r2n[1-2]": "a-r2/a@a/a-r2", "b-r1n1": "b-r1/b@b/b-r1"}


def test_a_group_may_be_written_as_in_go_and_case_makes_no_second_rack(fleet):
    alone(fleet, r"(?i)^(?<tier0>r\d)n", "R1n1,r1n2")
    assert fleet.topology().tier_sizes == (1,)


def test_names_that_do_not_match_are_reported_unless_they_are_excluded(fleet):
    overrides = [{"nodes": "login-*", "exclude": True, "reason": "runs no jobs"}]
    report = alone(fleet, r"^(?P<tier0>r\d+)n", "r1n[1-2],spare-1,login-1", overrides=overrides)
    assert [nodes for nodes, _ in findings(report, "unmatched")] == [["spare-1"]]
    assert report["nodes"]["unplaced"] == ["spare-1"]


def test_a_pattern_that_fits_no_name_changes_nothing(fleet):
    assert "finds no place in names such as gpu-1" in alone(fleet, RACKS["match"], "gpu-[1-4]", status=1)["errors"][0]
    assert fleet.commits() == 0


@pytest.mark.parametrize("discovery", [[FABRIC, RACKS], [RACKS, FABRIC]])
def test_with_no_inventory_it_gives_domains_to_the_hosts_of_another_source(fleet, discovery):
    fleet.put("model.yaml", model({"r[1-2]n[1-2]": "leaf/core"}))
    fleet.declare(discovery=discovery, outputs={"slurm": {"plugin": "topology/block"}})
    fleet.run("reconcile")
    assert "BlockName=r2 Nodes=r2n[1-2]" in fleet.rendered("slurm/topology.conf")
    fleet.put("model.yaml", model({"r1n[1-2],r2n1": "leaf/core"}))
    report = fleet.report("reconcile")
    assert (report["changed"], report["nodes"]["held"]) == (False, ["r2n2"])


def test_a_node_that_drops_off_the_fabric_does_not_move_to_the_rack_in_its_name(fleet):
    fleet.put("model.yaml", model({"r1n[1-4]": "leaf"}))
    fleet.declare(inventory={"nodes": "r1n[1-4]"}, discovery=[FABRIC, RACKS | {"match": r"^(?P<tier0>r\d+)n"}])
    fleet.run("reconcile")
    fleet.put("model.yaml", model({"r1n[1-3]": "leaf"}))
    report = fleet.report("reconcile")
    assert (report["changed"], report["nodes"]["held"]) == (False, ["r1n4"])


@pytest.mark.parametrize(("discovery", "domain"), [([FABRIC, RACKS], "nvl"), ([RACKS, FABRIC], "r1")])
def test_the_first_source_wins_although_names_are_read_last(fleet, discovery, domain):
    fleet.put("model.yaml", model({"r1n[1-2]": "leaf@nvl"}))
    fleet.declare(discovery=discovery)
    fleet.run("reconcile")
    assert places(fleet) == {"r1n[1-2]": f"leaf@{domain}"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"match": r"^r\d+"}, "has no named group"),
        ({"match": r"(?P<domain>r)(?P<subdomain>\d)"}, 'did you mean "subDomain"'),
        ({"match": r"(?P<tier1>r\d)"}, "has no group tier0"),
        ({"match": r"(?P<subDomain>r\d)"}, "needs a domain"),
        ({"match": r"(?P<domain>r"}, "not a regular expression"),
        ({"file": "names.txt"}, 'remove "file"'),
        ({}, "nothing says which there are"),
    ],
)
def test_a_declaration_that_cannot_work_is_refused(fleet, options, cause):
    fleet.declare(discovery=[RACKS | options])
    assert cause in fleet.run("validate", status=1).stderr


def test_the_schema_offers_no_key_that_the_source_refuses():
    assert HostnamesSource.model_json_schema()["properties"].keys() == {"source", "match"}


def test_forgetting_a_listed_node_says_that_its_name_keeps_it_in_its_domain(fleet):
    fleet.declare(inventory={"nodes": "r1n[1-4]"}, discovery=[FABRIC, RACKS])
    fleet.put("model.yaml", model({"r1n[1-4]": "l1"}))
    fleet.run("reconcile")
    fleet.put("model.yaml", model({"r1n[2-4]": "l1"}))
    (halved, message), (seen, _) = findings(fleet.report("reconcile", "--forget", "r1*"), "forget")
    assert (halved, seen) == (["r1n1"], ["r1n2", "r1n3", "r1n4"])
    assert message.startswith("the group is forgotten, but a source still gives a domain")
    assert places(fleet) == {"r1n1": "@r1", "r1n[2-4]": "l1@r1"}
