from tests.support.fabric import partition
from tests.support.services.dsx import Dsx


def nodes(*names, domain=None):
    return {"nodes": [{"node_id": name, "accelerated_network_id": domain} for name in names]}


def reconcile(fleet, switches, status=0):
    fleet.put("topology.json", {"switches": switches})
    fleet.declare(discovery=[{"source": "dsx", "file": "topology.json"}])
    return " ".join(fleet.run("reconcile", status=status).output.split())


def test_every_parent_is_a_tier_and_a_switch_may_be_listed_twice(fleet):
    above = [{f"s{tier + 1}": {"switches": [f"s{tier}"]}} for tier in range(3)]
    reconcile(fleet, [{"s0": nodes("a")}, *above, {"s0": nodes("b", "")}, {"idle": None}])
    assert fleet.paths() == dict.fromkeys("ab", ("s0", "s1", "s2", "s3"))


def test_several_parents_and_rails_become_groups(fleet):
    units = {"one": "abcd", "two": "efgh"}
    leaves = {f"{unit}-{rail}": nodes(*hosts, domain=unit) for unit, hosts in units.items() for rail in range(2)}
    reconcile(fleet, leaves | {spine: {"switches": list(leaves)} for spine in ("spine-1", "spine-2")})
    assert partition(fleet.paths()) == partition({host: (unit, "top") for unit in units for host in units[unit]})
    assert fleet.topology().places["e"].domain == "two"


def test_a_cycle_is_refused_by_name(fleet):
    said = reconcile(fleet, {"x": {"switches": ["y"], **nodes("a")}, "y": {"switches": ["x"]}}, status=1)
    assert "topology.json: switches list each other in a cycle" in said
    assert "x -> y" in said


def test_a_node_in_two_domains_gets_neither(fleet):
    assert "several domains (d1, d2)" in reconcile(fleet, [{"x": nodes("a", domain=name)} for name in ("d1", "d2")])
    assert fleet.topology().places["a"].domain is None


def test_node_ids_go_in_batches_and_a_sidecar_needs_no_token(fleet):
    with Dsx().serving() as stand_in:
        stand_in.token, stand_in.path = None, "/v1/topology/nodes"
        source = {"source": "dsx", "url": stand_in.url, "auth": "none"}
        fleet.declare(discovery=[source])
        assert 'give "vpcId" or "nodeIds"' in fleet.run("plan", status=1).stderr
        fleet.declare(discovery=[source | {"nodeIds": "gpu-[1-150]"}])
        assert fleet.report("plan")["placed"] == 8
    assert {len(request.query["node_ids"].split(",")) for request in stand_in.requests} == {100, 50}


def test_cables_and_health_invent_no_port_or_adapter(fleet):
    leaves = {f"{unit}-{rail}": nodes(*(f"n{unit}{n}" for n in range(4))) for unit in "123" for rail in "ab"}
    spines = {spine: {"switches": list(leaves)} for spine in ("spine-1", "spine-2")}
    reconcile(fleet, leaves | spines)
    table = fleet.run("cables", "demo").stdout
    assert {"n10,Host,,1-a,Switch,,,", "1-a,Switch,,spine-1,Switch,,,"} <= set(table.splitlines())

    leaves["2-b"]["nodes"].pop()
    reconcile(fleet, leaves | spines)
    (fault,) = fleet.report("health")["findings"]
    assert (fault["message"].partition("; ")[2], fault["details"]) == ("it lacks a link to 2-b", [])

    fleet.put("plan.csv", table)
    fleet.declare(discovery=[{"source": "dsx", "file": "topology.json"}], health={"plan": "plan.csv"})
    assert [fault["message"] for fault in fleet.report("health")["findings"]] == [
        "n23 is not connected; the plan has it on 2-b"
    ]
