"""What each source says of a link's ports, rate and state."""

import pytest

from tests.discovery.sources import test_lldp
from tests.discovery.sources.known import PATHS, WIRES
from tests.support import dump_forms
from tests.support.fabric import fat_tree
from tests.support.services import netbox, ufm


def rates(cabling):
    return {cable.status.rate and cable.status.rate.name for cable in (*cabling.cables, *cabling.links)}


def first_cable(cabling):
    return next(cable for cable in cabling.cables if (cable.host, cable.adapter) == WIRES[0][:2])


@pytest.mark.parametrize("form", [str, dump_forms.full, dump_forms.grouped, lambda dump: dump.replace("\t", " ")])
def test_every_form_of_ibnetdiscover_has_rates(fleet, saved, form):
    saved("infiniband", {"dump.txt": form(fat_tree().dump())})
    assert rates(fleet.cabling()) == {"4xHDR"}


def test_the_port_list_has_rates_and_the_ports_with_no_link(fleet, saved):
    saved("infiniband", {"dump.txt": dump_forms.port_list(fat_tree())})
    cabling = fleet.cabling()
    assert rates(cabling) == {"4xHDR"}
    assert {port[:2] for port in cabling.down_ports} == {(switch, "64") for switch in cabling.switches}


def test_ufm_s_ports_give_rates_states_and_down_ports(fleet, saved):
    host, _, leaf, _, _ = WIRES[0]
    ports, can = ufm.ports(WIRES), {"supported_speed": ["HDR", "NDR"], "supported_width": ["1x", "4x"]}
    ports[0] |= {"active_width": "1x", "logical_state": "Armed", **can}
    ports.append({"name": f"{ufm.guid(host)}_1", **can})
    down = {"logical_state": "Down", "physical_state": "Polling", "active_speed": None, "supported_speed": []}
    ports.append({"guid": ufm.guid(leaf), "number": 52, **down})
    saved("ufm", {"ports.json": ports, "links.json": ufm.links(WIRES)})
    cabling = fleet.cabling()
    rate, could_be, state = first_cable(cabling).status
    assert (rate.name, could_be.name, state) == ("1xNDR", "4xNDR", "Armed/Link Up")
    assert rates(cabling) == {"1xNDR", "4xNDR"}
    assert cabling.down_ports == [(f"S-{ufm.guid(leaf)}", "52", "Down/Polling")]


def test_ufm_s_links_alone_give_widths(fleet, saved):
    saved("ufm", {"links.json": [link | {"width": "4x"} for link in ufm.links(WIRES)]})
    assert rates(fleet.cabling()) == {"4x"}


def test_a_reconcile_goes_on_when_ufm_refuses_its_ports(fleet, live):
    server = live(ufm.Ufm())
    assert rates(fleet.cabling()) == {"4xNDR"}
    server.has_ports = False
    fleet.run("reconcile")
    assert fleet.paths() == PATHS
    assert "403" in fleet.cabling().cannot_judge


@pytest.mark.parametrize(
    ("current", "rate"),
    [
        ("100GbaseCR4 - 100GBASE-R PCS/PMA over 4 lane shielded copper balanced cable", "100G"),
        ("10GigBaseSR - R fiber over 850 nm optics", "10G"),
        ("1000BaseTFD - Four-pair Category 5 UTP, full duplex mode", "1G"),
        ("unknown", None),
    ],
)
def test_lldp_gives_the_rate_that_the_neighbour_announces(fleet, current, rate):
    devices = test_lldp.outputs()
    devices[WIRES[0][0]]["lldp"][0]["interface"][0]["port"][0]["auto-negotiation"] = [{"current": [{"value": current}]}]
    test_lldp.declare(fleet, devices)
    assert rates(fleet.cabling()) == {rate, None}


@pytest.mark.parametrize(
    ("fields", "rate"),
    [
        ({"speed": 100_000_000}, "100G"),
        ({"type": {"value": "200gbase-x-qsfp56"}}, "200G"),
        ({"type": {"value": "infiniband-edr"}}, "100G"),
        ({"type": "odd", "speed": "fast"}, "400G"),
    ],
)
def test_netbox_gives_the_intended_rate_of_the_slower_end(fleet, saved, fields, rate):
    rows = [row | {"type": {"value": "400gbase-x-osfp"}} for row in netbox.interfaces(WIRES)]
    rows[0] |= fields
    saved("netbox", {"interfaces.json": rows, "devices.json": netbox.devices(WIRES)})
    cabling = fleet.cabling()
    assert (first_cable(cabling).status.rate.name, cabling.intended) == (rate, True)
