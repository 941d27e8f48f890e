"""The order of a reply never decides between two rows of one id."""

import pytest

from tests.discovery.sources.known import WIRES
from tests.support.services import HOSTS, netbox, netq, ufm
from tests.support.services.lambda_cloud import Lambda
from tests.support.services.nscale import NscaleRadar, NscaleReservation, server

MOVED = [HOSTS[0]._replace(path=HOSTS[-1].path)]
DEVICES, INTERFACES, SYSTEMS = netbox.devices(WIRES), netbox.interfaces(WIRES), ufm.systems(WIRES)
RADAR = {"results": NscaleRadar().rows()}

# A reply, one that contradicts it, and whatever else the source needs.
CASES = {
    "lambda": [{"data": Lambda().rows()}, {"data": Lambda(hosts=MOVED).rows()}],
    "nscale radar": [RADAR, {"results": NscaleRadar(hosts=MOVED).rows()}],
    "nscale names": [[*map(server, HOSTS)], [server(HOSTS[0]._replace(name="other"))], RADAR],
    "nscale reservation": [NscaleReservation().regions(), NscaleReservation(hosts=MOVED).regions()],
    "netbox devices": [DEVICES, [DEVICES[0] | {"name": "other"}], INTERFACES],
    "netbox interfaces": [INTERFACES, [INTERFACES[0] | {"enabled": False}], DEVICES],
    "ufm": [SYSTEMS, [SYSTEMS[0] | {"type": "switch"}], ufm.links(WIRES)],
}


def declare(fleet, case, *replies):
    files = [f"{number}.json" for number in range(len(replies))]
    for file, reply in zip(files, replies, strict=True):
        fleet.put(file, reply)
    fleet.declare(discovery=[{"source": case.split()[0], "file": files}])


@pytest.mark.parametrize("case", CASES)
def test_a_row_may_repeat_but_two_that_differ_are_refused_in_either_order(fleet, case):
    reply, other, *rest = CASES[case]
    declare(fleet, case, reply, *rest)
    once = fleet.report("plan")
    declare(fleet, case, reply, reply, *rest)
    assert fleet.report("plan") == once
    for pair in ((reply, other), (other, reply)):
        declare(fleet, case, *pair, *rest)
        assert "is listed twice, and the two differ" in fleet.run("plan", status=1).stderr


def test_a_netq_graph_with_two_devices_of_one_id_is_refused(fleet):
    reply = netq.graph(WIRES)
    devices = reply[0]["nodes"][0]["compounded_nodes"]
    devices.append(devices[0] | {"name": "other"})
    declare(fleet, "netq", reply)
    assert "0.json: node0 is listed twice" in fleet.run("plan", status=1).stderr
