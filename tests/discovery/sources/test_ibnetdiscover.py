import re
import textwrap

import pytest

from gitopsgen.discovery.context import Reply
from gitopsgen.discovery.sources.infiniband.ibnetdiscover import parse, parse_all
from gitopsgen.errors import DiscoveryError
from tests.support.dump_forms import full, grouped, port_list
from tests.support.fabric import Device, fat_tree
from tests.support.shared import shared


def small():
    fabric = fat_tree(units=2, hosts=1, rails=1, spines=1)
    fabric.adapter("gateway", "pod-1-spine-0", kind="R")
    fabric.devices["gpu-002 mlx5_0"].description = 'gpu-002 "rear" card\'s #1'
    return fabric


def cables(scan):
    def described(port):
        return scan.switches[port.peer].description if port.peer in scan.switches else port.peer_description

    return {
        (switch.description, port.number, described(port), port.peer_port)
        for switch in scan.switches.values()
        for port in switch.ports
    }


def true_cables(fabric):
    return {
        (device.description, str(port), peer.description, str(there))
        for device in fabric.devices.values()
        if device.kind == "S"
        for port, (peer, there) in device.ports.items()
    }


def adapters_first(fabric):
    header, *records = fabric.dump().rstrip().split("\n\n")
    return "\n\n".join([header, *reversed(records)]) + "\n"


FORMS = {
    "plain": lambda fabric: fabric.dump(),
    "adapters first": adapters_first,
    "shuffled": lambda fabric: fabric.dump(seed=3),
    "-f": lambda fabric: full(fabric.dump()),
    "-g": lambda fabric: grouped(fabric.dump()),
    "-g, adapters first": lambda fabric: grouped(adapters_first(fabric)),
    "-p": port_list,
    "-p, reversed": lambda fabric: port_list(fabric, list(fabric.devices.values())[::-1]),
}
PASTES = {
    "as printed": lambda text: text,
    "prompts": lambda text: f"[root@head ~]# timeout 60 ibnetdiscover\n{text}[root@head ~]# ",
    "tabs as spaces": lambda text: text.expandtabs(),
    "tabs dropped": lambda text: text.replace("\t", ""),
    "indented in a fence": lambda text: f"```\n{textwrap.indent(text, '    ')}```\n",
    "from a web page": lambda text: text.expandtabs().replace(" ", "\xa0"),
    "double spaced": lambda text: text.replace("\n", " \n\n"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("paste", PASTES)
def test_every_form_gives_the_same_cables_however_it_was_pasted(form, paste):
    scan = parse(Reply("dump", PASTES[paste](FORMS[form](small()))))
    assert (cables(scan), scan.gaps) == (true_cables(small()), [])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("ending", ["", "\n"], ids=["as cut", "saved by an editor"])
def test_a_dump_cut_at_any_byte_is_incomplete_or_has_lost_no_cable(form, ending):
    text, truth = FORMS[form](small()), true_cables(small())
    for size in range(len(text)):
        try:
            scan = parse(Reply("dump", text[:size] + ending))
        except DiscoveryError:
            continue
        assert scan.gaps or cables(scan) == truth, text[:size]


def test_a_dump_whose_top_scrolled_away_is_incomplete():
    scan = parse(Reply("dump", small().dump().partition("enhanced port 0")[2]))
    assert re.match(r"dump:\d+: a cable leads to S-0a00000000000020, which has no record", scan.gaps[0])


def test_a_line_wrapped_inside_a_description_is_named():
    scan = parse(Reply("dump", small().dump().replace('"gpu-001 mlx5_0" lid', '"gpu-0\n01 mlx5_0" lid')))
    assert scan.gaps[0].startswith("dump:11: this line is cut or wrapped")


def test_a_switchs_line_that_lost_its_middle_is_named():
    text = re.sub(r'(\t"S-\w+"\[\d+\])\t\t# "MF0', r"\1", small().dump(), count=1)
    assert "this line is cut or wrapped" in parse(Reply("dump", text)).gaps[0]


def test_two_hosts_cabled_to_each_other_change_nothing():
    fabric = small()
    fabric.devices["peer"] = Device("H", 0x99, "peer mlx5_0")
    fabric.connect(fabric.devices["gpu-001 mlx5_0"], fabric.devices["peer"])
    scan = parse(Reply("dump", fabric.dump().replace('"[1](9a)', '"[1] (9a)')))
    assert (cables(scan), scan.gaps) == (true_cables(small()), [])


@pytest.mark.parametrize(
    "complaint",
    [
        "src/query_smp.c:195; umad (DR path slid 0; dlid 0; 0,1 Attr 0x11:0) bad status 110; Connection timed out",
        "libibnetdisc/query_smp.c:98; send failed; -5",
        "ibwarn: [77] mad_rpc: _do_madrpc failed; dport (DR path slid 0; dlid 0; 0,1)",
    ],
)
def test_a_failed_query_makes_the_scan_incomplete_on_either_stream(complaint):
    dump = small().dump()
    assert parse(Reply("dump", f"{complaint}\n{dump}")).gaps[0].startswith("dump:1: the scan is incomplete")
    assert parse(Reply("dump", dump, complaint)).gaps[0].startswith("dump: the scan is incomplete")


def test_harmless_warnings_and_odd_descriptions_are_no_failures():
    dump = 'DR path slid 0; 0,1 -> new Switch {01} "timed out"\n' + small().dump().replace("gateway", "timed out")
    assert parse(Reply("dump", dump, "ibwarn: [16] sim_connect: attached as client 0")).gaps == []


def test_a_fault_in_the_second_scan_of_a_file_has_the_files_line_number():
    dump = small().dump()
    first, second = parse_all(Reply("dump", dump + dump.replace('"gpu-001 mlx5_0" lid', '"gpu-0\n')))
    assert first.gaps == []
    assert second.gaps[0].startswith(f"dump:{len(dump.splitlines()) + 11}: ")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "it is empty"),
        ('Ca\t : 0x0a00000000000070 ports 1 devid 0x1021 vendid 0x2c9 "gpu-004 mlx5_0"\n', "without -l"),
        ("SwitchName=leaf Nodes=n1\n", "not ibnetdiscover's output"),
        ("# Topology file: generated on Monday\n" * 65, "limit of 64"),
    ],
    ids=["empty", "node list", "another file", "too many scans"],
)
def test_what_is_no_dump_is_refused_with_the_cause(text, cause):
    with pytest.raises(DiscoveryError, match=cause):
        parse_all(Reply("dump", text))


def test_a_real_port_list_has_125_adapters_on_7_switches():
    scan = parse(Reply("dump", shared("samples/infiniband/plafrim-port-list.txt").read_text()))
    adapters = {port.peer for switch in scan.switches.values() for port in switch.ports if port.peer[0] == "H"}
    leaves = [switch for switch in scan.switches.values() if any(port.peer[0] == "H" for port in switch.ports)]
    assert (len(adapters), len(leaves), scan.gaps) == (125, 7, [])


def test_a_stray_quote_in_a_peers_id_is_a_broken_line():
    text = re.sub(r'(?<=\t"H-0a)0', '"', small().dump(), count=1)
    assert "this line is cut or wrapped" in parse(Reply("dump", text)).gaps[0]


@pytest.mark.parametrize(
    "warning",
    [
        "src/query_smp.c:235; mad (DR path slid 0; dlid 0; 0,1,7 Attr 0xff90:1) bad status 0xc",
        "src/query_smp.c:228; umad (DR path slid 0; dlid 0; 0,1 Attr 0xff90:12) bad status 110; Connection timed out",
    ],
)
def test_a_refused_vendor_attribute_loses_nothing_and_hides_no_real_failure(warning):
    dump, lost = small().dump(), warning.replace("0xff90", "0x11")
    for reply in (Reply("dump", f"{warning}\n{dump}"), Reply("dump", dump, warning)):
        assert (cables(parse(reply)), parse(reply).gaps) == (true_cables(small()), [])
    assert parse(Reply("dump", f"{warning}\n{lost}\n{dump}")).gaps[0].startswith("dump:2: the scan is incomplete")
