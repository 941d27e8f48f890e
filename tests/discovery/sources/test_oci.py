import json
import os
import sys
import time

import pytest

from tests.support.services import HOSTS, SECRET, WRONG_SECRET, Answer, declare
from tests.support.services.oci import TENANCY, Oci, kebab, pem

PATHS = {host.name: host.path for host in HOSTS}
KEYS = ("customerLocalBlock", "customerNetworkBlock", "customerHPCIslandId", "customerGpuMemoryFabric")
ITEMS = [Oci().item(host) for host in HOSTS]


@pytest.fixture(autouse=True)
def _no_real_account(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("OCI_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
def service():
    with Oci().serving() as stand_in:
        yield stand_in


@pytest.fixture
def signed_in(service, monkeypatch, tmp_path):
    for name, value in service.environment(SECRET, tmp_path).items():
        monkeypatch.setenv(name, value)
    return service


def profile(home, name, key, **keys):
    (home / ".oci").mkdir()
    (home / "key.pem").write_text(key)
    lines = (f"{k}={v}" for k, v in {"tenancy": TENANCY, "region": "iad", "key_file": home / "key.pem", **keys}.items())
    (home / ".oci/config").write_text("\n".join([f"[{name}]", *lines]))


def with_files(fleet, files, **options):
    for name, content in files.items():
        fleet.put(name, content)
    declare(fleet, Oci(), {"file": list(files), **options})


def metadata(host):
    return dict(zip(KEYS, (*host.path, host.domain), strict=True))


def sub_domains(fleet):
    return {node: place.sub_domain for node, place in fleet.topology().places.items()}


RACKS = {host.name: f"{host.domain}.rack{host.path[0][-1]}" for host in HOSTS}


def test_we_send_what_the_sdks_own_client_sends(fleet, signed_in):
    import oci

    declare(fleet, signed_in, {"url": signed_in.url})
    fleet.run("reconcile")
    config = {
        key: os.environ[f"OCI_CLI_{key.upper()}"] for key in ("tenancy", "user", "fingerprint", "region", "key_content")
    }
    client = oci.core.ComputeClient(config, service_endpoint=signed_in.url)
    with client.base_client.session:
        reply = client.list_compute_hosts(TENANCY, compute_host_in_subtree="true", limit=100)
    assert signed_in.requests[0][:3] == signed_in.requests[-1][:3]
    first = reply.data.items[0]
    assert (first.local_block_id, first.network_block_id, first.hpc_island_id) == fleet.paths()["gpu-1"]
    assert reply.next_page == signed_in.requests[1].query["page"]


@pytest.mark.parametrize("racks", [True, False])
def test_racks_are_asked_for_only_when_declared_and_only_for_our_nodes(fleet, signed_in, racks):
    signed_in.hosts.append(HOSTS[0]._replace(name="stranger", instance="i-9999"))
    declare(fleet, signed_in, {"url": signed_in.url, "racks": racks})
    fleet.run("reconcile")
    assert sub_domains(fleet) == (RACKS if racks else dict.fromkeys(RACKS))
    assert sum("/computeHosts/" in request.path for request in signed_in.requests) == (8 if racks else 0)


def test_one_failed_rack_fails_the_source(fleet, signed_in):
    answer = signed_in.answer
    signed_in.answer = lambda request: Answer({}, 404) if request.path.endswith("gpu-5") else answer(request)
    declare(fleet, signed_in, {"url": signed_in.url, "racks": True})
    assert "GetComputeHost" in fleet.run("reconcile", status=1).stderr
    assert fleet.commits() == 0


def test_every_region_and_compartment_is_listed(fleet, signed_in):
    compartments = ["ocid1.compartment.a", "ocid1.compartment.b"]
    declare(
        fleet, signed_in, {"url": signed_in.url + "/{region}", "regions": ["r1", "r2"], "compartments": compartments}
    )
    fleet.run("reconcile")
    asked = {(request.path.split("/")[1], request.query["compartmentId"]) for request in signed_in.requests}
    assert asked == {(region, compartment) for region in ("r1", "r2") for compartment in compartments}


def test_the_time_limit_holds(fleet, signed_in, monkeypatch):
    sleep, answer = time.sleep, signed_in.answer
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    signed_in.answer = lambda request: sleep(0.1) or answer(request)
    declare(fleet, signed_in, {"url": signed_in.url, "timeoutSeconds": 0.01})
    assert "timed out" in fleet.run("reconcile", status=1).stderr


def test_a_declared_profile_with_a_session_token_goes_before_the_variables(fleet, service, tmp_path, monkeypatch):
    monkeypatch.setenv("OCI_CLI_USER", "ocid1.user.other")
    monkeypatch.setenv("OCI_CLI_KEY_CONTENT", pem(WRONG_SECRET))
    (tmp_path / "token").write_text("dummy-token\n")
    profile(tmp_path, "ci", pem(SECRET), security_token_file=tmp_path / "token")
    declare(fleet, service, {"url": service.url, "profile": "ci"})
    fleet.run("reconcile")
    assert 'keyId="ST$dummy-token"' in service.requests[0].headers["Authorization"]


@pytest.mark.parametrize("key", [None, "hush, not a key"])
def test_missing_or_broken_credentials_say_what_to_set(fleet, service, tmp_path, key):
    if key:
        profile(tmp_path, "DEFAULT", key, user="u", fingerprint="f")
    declare(fleet, service, {"url": service.url})
    message = fleet.run("reconcile", status=1).stderr
    assert "OCI_CLI_KEY_CONTENT" in message
    assert "hush" not in message
    assert not service.requests


def test_only_a_live_call_needs_the_sdk(fleet, service, monkeypatch):
    monkeypatch.setitem(sys.modules, "oci", None)
    declare(fleet, service, {"url": service.url})
    assert "pip install '.[oci]'" in fleet.run("reconcile", status=1).stderr
    with_files(fleet, service.saved()[1])
    fleet.run("reconcile")


def interleaved():
    texts = [[f"{host.name}: {line}" for line in json.dumps(metadata(host), indent=1).splitlines()] for host in HOSTS]
    return "\r\n".join(line for lines in zip(*texts, strict=True) for line in lines)


@pytest.mark.parametrize(
    "files",
    [
        {"api.json": {"items": ITEMS}},
        {"cli.json": {"data": [*map(kebab, ITEMS)]}},
        {"all.txt": "".join(f"{h.name}: {json.dumps({'rdmaTopologyData': metadata(h)})}\n" for h in HOSTS)},
        {"pretty.txt": interleaved()},
        {f"metadata/{host.name}.json": metadata(host) for host in HOSTS},
    ],
    ids=lambda files: next(iter(files)),
)
def test_every_saved_form_gives_the_fabric(fleet, files):
    with_files(fleet, files)
    fleet.run("reconcile")
    assert fleet.paths() == PATHS
    assert fleet.topology().places["gpu-8"].domain == "nvl-2"


def test_init_works_as_written_with_ocids_of_real_length(fleet, tmp_path):
    hosts = [host._replace(instance=host.instance.rjust(60, "a")) for host in HOSTS]
    (tmp_path / "hosts.json").write_text(json.dumps(Oci(hosts).saved()[1]["hosts.json"]))
    fleet.run("init", "demo", "--source", "oci", "--file", tmp_path / "hosts.json")
    assert "declare the kubernetes inventory" in " ".join(fleet.run("reconcile").output.split())
    assert fleet.paths() == {f"oci-{host.instance[-24:]}": host.path for host in hosts}


def test_saved_details_give_racks(fleet):
    with_files(fleet, {"hosts.json": [{"data": kebab(Oci().details(host))} for host in HOSTS]}, racks=True)
    fleet.run("reconcile")
    assert sub_domains(fleet) == RACKS


def test_a_host_that_knows_only_its_network_block_joins_that_block(fleet):
    files = {f"{host.name}.json": metadata(host) for host in HOSTS[:7]}
    with_files(fleet, files | {"gpu-8.json": {"networkBlockId": "spine-2", "rackId": "r"}})
    fleet.run("reconcile")
    paths = fleet.paths()
    assert paths.pop("gpu-8")[1:] == ("spine-2", "core")
    assert paths == {host.name: host.path for host in HOSTS[:7]}


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ({"data": {"items": ITEMS}, "opc-next-page": "2"}, {}, "--all"),
        ({"data": {"items": ITEMS}}, {"racks": True}, "has no racks"),
        ({"items": [*ITEMS, ITEMS[0] | {"localBlockId": "other"}]}, {}, "listed twice"),
        ({"data": [{"id": "ocid1.instance.a", "shape": "x"}]}, {}, "nothing here has a local block"),
        ("gpu-1: {}\ngpu-2: <html>404</html>\n", {}, "saved:2: gpu-2 gave no whole JSON"),
        ("gpu-1: {}\npdsh@head: gpu-2: ssh exited\n", {}, 'saved:2: expected "HOST: JSON"'),
        ({}, {"regions": "example.com"}, "is not a region"),
        ({}, {"regions": ["a", "b"], "url": "http://127.0.0.1"}, "serves one region"),
    ],
)
def test_bad_input_is_refused_with_its_cause(fleet, content, options, cause):
    with_files(fleet, {"saved": content}, **options)
    assert cause in fleet.run("reconcile", status=1).stderr
