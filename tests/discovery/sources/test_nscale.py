import pytest

from tests.support.services import HOSTS, SECRET
from tests.support.services.nscale import NscaleRadar, NscaleReservation, server

RADAR = {"results": NscaleRadar().rows()}


def reconcile(fleet, *replies):
    files = [f"{number}.json" for number in range(len(replies))]
    for file, reply in zip(files, replies, strict=True):
        fleet.put(file, reply)
    fleet.declare(discovery=[{"source": "nscale", "file": files}])
    return " ".join(fleet.run("reconcile").output.split())


def test_without_names_instances_go_by_their_ids(fleet):
    reconcile(fleet, RADAR)
    assert fleet.paths()["i-0001"] == ("leaf-1", "spine-1", "core")


def test_an_instance_without_a_name_is_reported_and_becomes_no_node(fleet):
    assert "left out (1): i-0008" in reconcile(fleet, [*map(server, HOSTS[:7])], RADAR)
    assert sorted(fleet.paths()) == [host.name for host in HOSTS[:7]]


def test_two_servers_of_one_name_place_neither(fleet):
    names = [*map(server, [*HOSTS[:7], HOSTS[7]._replace(name="gpu-1")])]
    assert "i-0001, i-0008 are all named gpu-1" in reconcile(fleet, RADAR, names)
    assert "gpu-1" not in fleet.paths()


def test_a_host_in_two_projections_counts_once_under_ids_not_display_names(fleet):
    reconcile(fleet, NscaleReservation().regions())
    place = fleet.topology().places["gpu-1"]
    assert (place.path, place.domain) == (("leaf-1",), "nvl-1")


def test_a_live_source_names_every_missing_key(fleet):
    fleet.declare(discovery=[{"source": "nscale"}])
    assert '"organization" and "url" and "regions"' in fleet.run("validate", status=1).stderr


@pytest.mark.parametrize("ending", ["/api", "/api/", "/api/v2"])
@pytest.mark.parametrize(("kind", "key"), [(NscaleRadar, "instanceApiUrl"), (NscaleReservation, "url")])
def test_an_address_may_end_in_api_as_topographs_does(fleet, monkeypatch, kind, key, ending):
    monkeypatch.setenv("NSCALE_TOKEN", SECRET)
    with kind().serving() as stand_in:
        options = stand_in.options(None)
        fleet.declare(discovery=[{"source": "nscale", **options, key: options[key] + ending}])
        fleet.run("reconcile")
    assert sorted(fleet.paths()) == [host.name for host in HOSTS]
