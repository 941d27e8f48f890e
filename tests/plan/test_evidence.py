"""A move names the switches and ports where its nodes are now."""

import json

from tests.support.sick_fabric import MARKUP, moving, scan, sound

PORTS = ", ".join(f"su-02-leaf-{rail} port 17" for rail in range(4))


def evidence(fleet):
    return json.loads(fleet.run("plan", "--format", "json").stdout)["clusters"][0]["evidence"]


def test_every_view_of_a_move_names_its_ports(fleet):
    sound(fleet)
    scan(fleet, edit=moving("gpu-001"))
    cables = [{"switch": f"su-02-leaf-{rail}", "port": "17", "adapter": f"mlx5_{rail}"} for rail in range(4)]
    assert evidence(fleet) == {"gpu-001": cables}
    views = [fleet.run("plan", "--format", form).stdout for form in ("text", "markdown")]
    fleet.run("reconcile")
    for text in (*views, fleet.git("log", "-1", "--format=%B")):
        assert f"  gpu-001  now on {PORTS}\n" in text


def test_many_nodes_that_move_together_share_a_row(fleet):
    sound(fleet, guards={"maxChangedNodes": 7})
    scan(fleet, edit=moving(*(f"gpu-00{number}" for number in range(1, 8))))
    [row] = [line for line in fleet.run("plan").stdout.splitlines() if "now on" in line]
    assert "now on su-02-leaf-0 ports [17-23], su-02-leaf-1 ports [17-23]" in row
    assert len(evidence(fleet)) == 7


def test_a_move_that_an_override_makes_has_no_evidence(fleet):
    sound(fleet)
    fleet.declare(overrides=[{"nodes": "gpu-001", "group": "su-02-leaf", "reason": "to be recabled"}])
    assert "1 node moved" in fleet.run("plan").stdout
    assert evidence(fleet) == {}


def test_a_switchs_name_neither_mentions_nor_closes_anything(fleet):
    def edit(fabric):
        moving("gpu-001")(fabric)
        fabric.devices["su-02-leaf-0"].description = MARKUP

    sound(fleet)
    scan(fleet, edit=edit)
    fleet.run("reconcile")
    assert "@ acme # 1" in fleet.git("log", "-1", "--format=%B")
