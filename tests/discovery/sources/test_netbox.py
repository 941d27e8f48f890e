import pytest

from tests.discovery.sources.known import PATHS, WIRES, without
from tests.support.services import SECRET
from tests.support.services.netbox import Netbox, devices, interfaces, listing


def files(rows=None, listed=None):
    return {"i.json": listing(rows or interfaces(WIRES)), "d.json": listing(listed or devices(WIRES))}


@pytest.mark.parametrize(
    "change",
    [
        {"mgmt_only": True},
        {"enabled": False},
        {"connected_endpoints_reachable": False},
        {"connected_endpoints_type": "circuits.providernetwork"},
        {"connected_endpoints": None},
    ],
)
def test_only_a_whole_path_between_working_interfaces_counts(fleet, saved, change):
    rows = interfaces(WIRES)
    rows[0] |= change
    if "connected" in next(iter(change)):
        rows[1] |= change
    saved("netbox", files(rows))
    fleet.run("reconcile")
    assert fleet.paths() == without("gpu-1")


@pytest.mark.parametrize("change", [{"name": None}, {"status": {"value": "planned"}}, {"site": {"slug": "dc-2"}}])
def test_a_nameless_planned_or_distant_device_is_no_node(fleet, saved, change):
    listed = devices(WIRES)
    listed[0] |= change
    saved("netbox", files(listed=listed), sites="dc-1")
    fleet.run("reconcile")
    assert fleet.paths() == without("gpu-1")


def test_two_devices_of_one_name_are_not_one_host(fleet, saved):
    saved("netbox", files(listed=[row | {"name": row["name"].replace("gpu-8", "gpu-1")} for row in devices(WIRES)]))
    assert "several devices have this name" in fleet.run("reconcile").output
    assert fleet.paths() == without("gpu-1", "gpu-8")


@pytest.mark.parametrize("options", [{}, {"hosts": "gpu-*"}])
def test_interfaces_alone_are_enough_and_a_guess_is_reported(fleet, saved, options):
    saved("netbox", {"i.json": interfaces(WIRES)}, **options)
    assert ("by their names" in fleet.run("reconcile").output) == (not options)
    assert fleet.paths() == PATHS


@pytest.mark.parametrize(
    ("given", "options", "cause"),
    [
        (files(listed=devices(WIRES)[1:]), {}, "permissions may hide"),
        ({"i.json": listing(interfaces(WIRES)) | {"count": 99}}, {}, "28 of 99 rows"),
        ({"i.json": {"count": None, "next": "?start=9", "results": interfaces(WIRES)}}, {}, "incomplete"),
        ({"c.json": listing([{"a_terminations": []}])}, {}, "patch panels"),
        (files(), {"sites": "dc1"}, 'at the site "dc1"'),
        (files(), {"switchRoles": "tor"}, "no cable joins a host to a switch"),
    ],
)
def test_a_partial_or_mistaken_list_is_refused(fleet, saved, given, options, cause):
    saved("netbox", given, **options)
    assert cause in fleet.run("reconcile", status=1).stderr


def test_a_next_page_on_another_host_is_refused(fleet, live):
    stand_in = live(Netbox())
    stand_in.next_server = stand_in.url.replace("127.0.0.1", "localhost")
    assert "another server" in fleet.run("reconcile", status=1).stderr
    assert len(stand_in.requests) == 1


def test_a_token_of_the_older_kind_works(fleet, live, monkeypatch):
    live(Netbox(), tokenEnv="OLD_TOKEN", sites="dc-1")
    monkeypatch.setenv("OLD_TOKEN", SECRET)
    fleet.run("reconcile")
    assert fleet.paths() == PATHS


def test_every_page_of_devices_is_asked_for_without_config_contexts(fleet, live):
    stand_in = live(Netbox())
    fleet.run("plan")
    asked = [request.query.get("exclude") for request in stand_in.requests if "devices" in request.path]
    assert asked == ["config_context"] * 3
