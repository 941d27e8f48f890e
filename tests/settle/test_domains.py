import pytest

from tests.settle.site import findings, places, reconcile

SITE = {"a[1-4]": "l1/core", "b[1-4]": "l2/core"}
BLOCKS = {"domains": {"from": "tier-0"}, "outputs": {"slurm": {"plugin": "topology/block"}}}
NVL72 = {"a[1-19]": "l1@r1", "b[1-18]": "l1@r2"}


def test_a_fabric_alone_gives_slurm_blocks_and_a_domain_follows_its_group(fleet):
    reconcile(fleet, SITE, **BLOCKS)
    assert "BlockName=l2 Nodes=b[1-4]" in fleet.rendered("slurm/topology.conf")
    report = reconcile(fleet, {"a[1-2]": "l1/core", "a4,b[1-4]": "l2/core"}, **BLOCKS)
    assert places(fleet) == {"a[1-3]": "l1/core@l1", "a4,b[1-4]": "l2/core@l2"}
    assert (report["nodes"]["held"], findings(report, "domain-held")) == (["a3"], [])
    fleet.run("render", "--check")


def test_render_makes_the_domains_with_no_source_and_they_follow_pins_and_renames(fleet):
    reconcile(fleet, SITE)
    overrides = [{"group": "l2", "rename": "west", "reason": "x"}, {"nodes": "a1", "group": "west", "reason": "x"}]
    fleet.declare(overrides=overrides, **BLOCKS)
    fleet.run("render")
    assert places(fleet) == {"a1,b[1-4]": "west/core@west", "a[2-4]": "l1/core@l1"}
    fleet.run("render", "--check")


def test_a_sources_domain_beats_the_group_and_is_still_held(fleet):
    reconcile(fleet, SITE | {"b[1-4]": "l2/core@nvl"}, **BLOCKS)
    assert not reconcile(fleet, SITE, **BLOCKS)["changed"]
    assert places(fleet) == {"a[1-4]": "l1/core@l1", "b[1-4]": "l2/core@nvl"}


@pytest.mark.parametrize(
    ("site", "spec", "warning"),
    [
        (NVL72, {}, "domain r1 has 19 nodes, but an NVL72 rack holds 18"),
        ({"a[1-19]": "l1@r1"}, {"outputs": {"kwok": {"profile": "gb200"}}}, "domain r1 has 19 nodes"),
        ({"a[1-19]": "l1@d/r1", "b[1-18]": "l1@d/r2"}, {}, "sub-domain r1 has 19 nodes"),
        (SITE, {"domains": {"from": "tier-0", "maxNodes": 3}}, "domain l1 has 4 nodes, but domains.maxNodes allows 3"),
        (NVL72, {"domains": {"maxNodes": 0}}, None),
        (NVL72, {"domains": {"maxNodes": 19}}, None),
        ({"a[1-19]": "l1@r1", "b[1-18]": "l1@r2", "c[1-17]": "l1@r3", "d[1-11]": "l1@r4"}, {}, "domain r1 has 19"),
        ({"a[1-32]": "l1@r1", "b[1-18]": "l1@r2", "c[1-8]": "l1@r3"}, {}, None),
        ({"a[1-20]": "l1@r1", "b[1-20]": "l1@r2", "c[1-18]": "l1@r3"}, {}, None),
        ({"a[1-32]": "l1@r1", "b[1-31]": "l1@r2"}, {}, None),
    ],
)
def test_a_domain_that_is_larger_than_its_hardware_is_reported(fleet, site, spec, warning):
    found = findings(reconcile(fleet, site, **spec), "domain-size")
    assert found[0][1].startswith(warning) if warning else not found


def test_a_replaced_tray_that_is_still_held_is_named_as_the_cause(fleet):
    reconcile(fleet, NVL72 | {"a[1-19]": "l1@r1"})
    [(nodes, message)] = findings(reconcile(fleet, {"a[2-19]": "l1@r1", "b[1-18]": "l1@r2"}), "domain-size")
    assert (nodes, "--forget" in message) == (["a1"], True)
