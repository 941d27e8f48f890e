import json
from collections import defaultdict
from itertools import zip_longest

import pytest

from tests.discovery.sources.known import PATHS, WIRES, without


def json0(seen):
    interfaces = [
        {
            "name": port,
            "chassis": [{"id": [{"value": f"id-{far}"}], "name": [{"value": far}], "capability": [capability(far)]}],
            "port": [{"id": [{"type": "ifname", "value": f"port{far_port}"}]}],
        }
        for port, far, far_port in seen
    ]
    return {"lldp": [{"interface": interfaces} if interfaces else {}]}


def collapsed(seen):
    interfaces = [
        {
            port: {
                "chassis": {far: {"id": {"value": f"id-{far}"}, "capability": capability(far)}},
                "port": {"id": {"type": "mac", "value": "02:00:00:00:00:01"}, "descr": far_port},
            }
        }
        for port, far, far_port in seen
    ]
    return {"lldp": {"interface": interfaces[0] if len(interfaces) == 1 else interfaces} if interfaces else {}}


def capability(name):
    return {"type": "Station" if name.startswith("gpu") else "Bridge", "enabled": True}


def outputs(form=json0, wires=WIRES):
    seen = defaultdict(list)
    for lower, port, upper, far, _ in wires:
        seen[lower].append((port, upper, far))
        seen[upper].append((far, lower, port))
    return {name: form(neighbours) for name, neighbours in seen.items()}


def declare(fleet, devices, **options):
    for name, output in devices.items():
        fleet.put(f"{'hosts' if name.startswith('gpu') else 'switches'}/{name}.json", output)
    source = {"source": "lldp", "file": "hosts/*.json", "switchFile": "switches/*.json", **options}
    fleet.declare(discovery=[source])


def replaced(devices, old, new):
    return json.loads(json.dumps(devices).replace(old, new))


@pytest.mark.parametrize("form", [json0, collapsed])
@pytest.mark.parametrize(("options", "tiers"), [({}, 3), ({"file": None}, 3), ({"switchFile": None}, 1)])
def test_hosts_give_the_leaves_and_switches_the_rest(fleet, form, options, tiers):
    declare(fleet, outputs(form), **options)
    fleet.run("reconcile")
    assert fleet.paths() == {node: path[:tiers] for node, path in PATHS.items()}


def test_a_cable_that_both_ends_list_counts_once(fleet):
    extra = [("gpu-1", "mlx5_1", "leaf-1", "41", 1), ("gpu-1", "mlx5_2", "leaf-3", "42", 1)]
    declare(fleet, outputs(wires=WIRES + extra))
    assert "its other 2 cables go to leaf-1" in " ".join(fleet.run("reconcile").output.split())


def test_full_names_match_the_files_short_ones(fleet):
    declare(fleet, replaced(outputs(), '"value": "leaf-1"', '"value": "LEAF-1.example.com"'))
    fleet.run("reconcile")
    assert fleet.paths() == PATHS


def test_the_management_ports_of_switches_join_nothing(fleet):
    wires = [wire for wire in WIRES if wire[4] == 1] + [(f"leaf-{n}", "eth0", "oob", str(n), 2) for n in (1, 2, 3, 4)]
    declare(fleet, {name: output for name, output in outputs(wires=wires).items() if name != "oob"})
    fleet.run("reconcile")
    assert fleet.paths() == {node: path[:1] for node, path in PATHS.items()}


def test_switches_with_one_name_or_none_are_told_apart_by_chassis(fleet):
    devices = replaced(replaced(outputs(), '"value": "leaf-1"', '"value": "sw"'), '"value": "leaf-2"', '"value": "sw"')
    for host in ("gpu-5", "gpu-6"):
        devices[host] = {"lldp": {"interface": {"eth0": {"chassis": {"id": {"value": "id-leaf-3"}}}}}}
    declare(fleet, devices, switchFile=None)
    fleet.run("reconcile")
    assert [fleet.paths()[f"gpu-{n}"] for n in (1, 3, 5)] == [("id-leaf-1",), ("id-leaf-2",), ("id-leaf-3",)]


def test_hosts_that_route_are_hosts_when_a_pattern_says_so(fleet):
    declare(fleet, replaced(outputs(), "Station", "Router"), file=None, hosts="gpu-*")
    fleet.run("reconcile")
    assert fleet.paths() == PATHS


@pytest.mark.parametrize("form", [json0, collapsed])
def test_a_host_with_no_neighbour_is_reported(fleet, form):
    declare(fleet, outputs(form, WIRES[1:]) | {"gpu-1": form([])})
    assert "no LLDP neighbour" in fleet.run("reconcile").output
    assert fleet.paths() == without("gpu-1")


def test_commands_may_interleave_labelled_lines_as_pdsh_does(fleet):
    for file, of_hosts in (("hosts.txt", True), ("switches.txt", False)):
        texts = [
            [f"{name}: {line}\n" for line in json.dumps(output, indent=2).splitlines()]
            for name, output in outputs().items()
            if name.startswith("gpu") == of_hosts
        ]
        fleet.put(file, "".join(line for lines in zip_longest(*texts, fillvalue="") for line in lines))
    commands = {"command": ["cat", "hosts.txt"], "switchCommand": ["cat", "switches.txt"]}
    fleet.declare(discovery=[{"source": "lldp", **commands}])
    fleet.run("reconcile")
    assert fleet.paths() == PATHS


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({"gpu-1": ""}, {}, "gpu-1.json:1: it is empty"),
        ({"gpu-1": {"lldp": {"interface": 3}}}, {}, "gpu-1.json: this is not the output of"),
        ({"gpu-1": "-----\nLLDP neighbors:\n-----\nInterface:    eth0, via: LLDP\n"}, {}, "not the output of"),
        ({}, {"file": "host/*.json"}, 'no file matches "host/*.json"'),
        ({}, {"file": None, "command": ["cat", "hosts/gpu-1.json"]}, "to say whose it is"),
    ],
)
def test_bad_input_is_refused_with_its_cause(fleet, change, options, cause):
    declare(fleet, outputs() | change, **options)
    assert cause in fleet.run("reconcile", status=1).stderr


def test_a_management_switch_that_every_host_sees_scatters_none(fleet):
    hosts = sorted(PATHS)
    wires = [*WIRES, *((host, "eno1", "oob-1", str(port), None) for port, host in enumerate(hosts, 1))]
    declare(fleet, outputs(wires=wires))
    assert "oob-1" in fleet.run("reconcile").output
    assert fleet.paths() == PATHS


def test_a_switch_command_written_as_a_shell_line_gets_the_same_advice_as_a_command(fleet):
    fleet.declare(discovery=[{"source": "lldp", "switchCommand": "pdsh -g leaves lldpctl"}])
    assert "no shell" in fleet.run("validate", status=1).stderr.lower()
