import re

import pytest

from gitopsgen.model.cabling import LinkStatus, infiniband_rate
from tests.support.dump_forms import link_info
from tests.support.fabric import fat_tree, partition

BOTH_FORMS = pytest.mark.parametrize("lines", [False, True])
HEALTHY = "4X        53.125 Gbps Active/  LinkUp"


@BOTH_FORMS
@pytest.mark.parametrize(
    "saved_as",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: f"```\nroot@gpu-001:~# iblinkinfo\n{re.sub(' +', ' ', text)}root@gpu-001:~#\n```",
        lambda text: text.replace("LinkUp)", "LinkUp) (HOQ:16 VL_Stall:7)"),
        lambda text: text + text,
    ],
)
def test_iblinkinfo_gives_the_files_that_ibnetdiscover_gives(fleet, saved, lines, saved_as):
    fabric = fat_tree(pods=2, units=2, hosts=2, rails=2)
    fabric.adapter("Mellanox Technologies Aggregation Node", "su-01-leaf-0")
    fabric.adapter("MF0;router-1:SB7780/RT", "su-01-leaf-0", kind="R")
    saved("infiniband", {"dump.txt": fabric.dump()})
    fleet.run("reconcile")
    fleet.put("dump.txt", saved_as(link_info(fabric, lines=lines)))
    fleet.run("plan", "--exit-code")
    assert partition(fleet.paths()) == partition(fabric.truth)


@BOTH_FORMS
@pytest.mark.parametrize(
    ("link", "note", "rate", "could_be", "state"),
    [
        ("1X 106.25 Gbps Active/ LinkUp", "Could be 4X ", "1xNDR", "4xNDR", ""),
        ("4X 25.78125 Gbps Active/ LinkUp", " Could be 53.125 Gbps", "4xEDR", "4xHDR", ""),
        ("2X 2.5 Gbps Initialize/ LinkUp", "Could be 4X Could be 212.5 Gbps", "2xSDR", "4xXDR", "Initialize"),
        ("4X 10.0 Gbps (FDR10) Active/ LinkUp", " Could be 14.0625 Gbps", "4xFDR10", "4xFDR", ""),
        ("4X 10.0 Gbps Active/ LinkUp", " Could be FDR10", "4xQDR", "4xFDR10", ""),
        ("4X undefined (16) Active/ LinkUp", " ", "", "", ""),
    ],
)
def test_a_link_has_its_rate_what_it_could_do_and_its_state(fleet, saved, lines, link, note, rate, could_be, state):
    text = link_info(fat_tree(units=1, hosts=2, rails=1), lines=lines)
    saved("infiniband", {"dump.txt": text.replace(HEALTHY, link).replace('0" ( )', f'0" ({note})')})
    cabling = fleet.cabling()
    assert cabling.cables[0].status == LinkStatus(infiniband_rate(rate), infiniband_rate(could_be), state)
    down = {(cabling.switches[port.switch], port.port, port.state) for port in cabling.down_ports}
    assert ("su-01-leaf-0", "5", "Down/Polling") in down


@BOTH_FORMS
@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text[: text.index("\n", len(text) // 2)], "has no line"),
        (lambda text: text[:-20], "cut or wrapped"),
        (lambda text: text.replace("==>  ", "==>\n", 1), "cut or wrapped"),
        (lambda text: text.replace('[  ] "" ( )', '"Port not available"', 1), "did not answer"),
        (lambda text: "ibwarn: [7] mad_rpc: _do_madrpc failed; dport (DR path slid 0)\n" + text, "a query failed"),
    ],
)
def test_an_incomplete_scan_is_refused_with_its_line(fleet, saved, lines, damage, said):
    saved("infiniband", {"dump.txt": damage(link_info(fat_tree(), lines=lines))})
    assert re.search(rf"dump.txt:\d+: .*{said}", fleet.run("reconcile", status=1).stderr)


def test_nodes_with_no_lid_are_told_apart_by_name_or_else_by_guid(fleet, saved):
    fabric = fat_tree(units=2, hosts=2, rails=1)
    saved("infiniband", {"dump.txt": link_info(fabric, lids=False)})
    assert len(fleet.cabling().links) == 4
    for name in ("su-01-leaf-0", "su-02-leaf-0"):
        fabric.switch(name).description = "Quantum Mellanox Technologies"
    fabric.devices["gpu-003 mlx5_0"].description = "gpu-001 mlx5_0"
    fleet.put("dump.txt", link_info(fabric, lids=False))
    assert "Run iblinkinfo -l" in fleet.run("reconcile", status=1).stderr
    fleet.put("dump.txt", link_info(fabric, lids=False, lines=True))
    assert len(fleet.cabling().links) == 4
