import json
import sys
import threading
import time

import pytest

from tests.support.services import HOSTS, SECRET, declare
from tests.support.services.nebius import PROJECT, Nebius
from tests.support.tls import self_signed

PATHS = {host.name: host.path for host in HOSTS}
ITEMS = [Nebius().item(host) for host in HOSTS]


@pytest.fixture(autouse=True)
def _dummy_account(monkeypatch, tmp_path):
    sleep = time.sleep
    monkeypatch.setattr(time, "sleep", lambda seconds: sleep(min(seconds, 0.001)))
    for name, value in Nebius().environment(SECRET, tmp_path).items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def service():
    with Nebius().serving() as stand_in:
        yield stand_in


def run(fleet, service, status=0, **options):
    declare(fleet, service, service.options(None) | options)
    return fleet.run("reconcile", status=status).stderr


def profile(home, keys):
    (home / ".nebius").mkdir()
    (home / ".nebius/config.yaml").write_text(json.dumps({"default": "ci", "profiles": {"ci": keys}}))


def with_file(fleet, content, **options):
    fleet.put("saved.json", content)
    declare(fleet, Nebius(), {"file": "saved.json", **options})


def test_several_projects_make_one_fabric(fleet, service):
    service.hosts_of = {"a": HOSTS[:4], "b": HOSTS[4:]}.get
    run(fleet, service, projects=["a", "b"])
    assert fleet.paths() == PATHS


def test_one_closed_project_fails_the_source(fleet, service):
    message = run(fleet, service, 1, projects=[PROJECT, "closed"])
    assert "List of closed: PERMISSION_DENIED" in message
    assert "viewer" in message
    assert fleet.commits() == 0


def test_a_federated_profile_exchanges_its_token(fleet, service, tmp_path, monkeypatch):
    monkeypatch.delenv("NEBIUS_IAM_TOKEN")
    (tmp_path / "jwt").write_text(SECRET)
    account = {"auth-type": "service account", "service-account-id": "serviceaccount-dummy"}
    profile(tmp_path, account | {"federated-subject-credentials-file-path": str(tmp_path / "jwt")})
    run(fleet, service)
    assert fleet.paths() == PATHS


def test_a_profile_that_asks_a_metadata_service_is_refused(fleet, service, tmp_path):
    profile(tmp_path, {"token-endpoint": service.url})
    assert "instanceCredentials" in run(fleet, service, 1, profile="ci")
    assert not service.requests


def test_no_credentials_says_what_to_set(fleet, service, monkeypatch):
    monkeypatch.delenv("NEBIUS_IAM_TOKEN")
    assert "Set NEBIUS_IAM_TOKEN" in run(fleet, service, 1)


def test_a_reply_over_the_limit_is_refused_at_once(fleet, service, monkeypatch):
    monkeypatch.setattr("gitopsgen.discovery.sources.nebius.client.REPLY_BYTES", 100)
    assert "over the limit of 100 bytes" in run(fleet, service, 1)
    assert len(service.requests) == 1


def test_the_time_limit_holds(fleet, service):
    done = threading.Event()
    service.hosts_of = lambda project: done.wait(10) and HOSTS
    try:
        assert "DEADLINE_EXCEEDED" in run(fleet, service, 1, timeoutSeconds=0.05)
    finally:
        done.set()


def test_a_private_ca_is_trusted_only_with_its_bundle(fleet, tmp_path):
    key, certificate, _ = self_signed(tmp_path)
    with Nebius().serving((key.read_bytes(), certificate.read_bytes())) as service:
        assert "caBundle" in run(fleet, service, 1)
        assert "cannot load the CA bundle" in run(fleet, service, 1, caBundle=str(key))
        assert not service.requests
        run(fleet, service, caBundle=str(certificate))
    assert fleet.paths() == PATHS


def test_only_a_live_call_needs_the_sdk(fleet, service, monkeypatch):
    monkeypatch.setitem(sys.modules, "nebius", None)
    assert "pip install '.[nebius]'" in run(fleet, service, 1)
    with_file(fleet, {"items": ITEMS})
    fleet.run("reconcile")


def test_a_stranger_with_a_nodes_host_name_does_not_take_its_place(fleet):
    with_file(fleet, {"items": [*ITEMS, Nebius().item(HOSTS[7]._replace(name="gpu-1", instance="stranger"))]})
    fleet.run("reconcile")
    assert fleet.paths() == PATHS


def test_without_provider_ids_instances_go_by_host_name_unless_two_share_it(fleet):
    fleet.put("saved.json", {"items": [*ITEMS, Nebius().item(HOSTS[7]._replace(name="gpu-1", instance="twin"))]})
    inventory = {"source": "list", "nodes": "gpu-[1-8]"}
    fleet.declare(inventory=inventory, discovery=[{"source": "nebius", "file": "saved.json"}])
    assert "2 instances have the host name gpu-1" in fleet.run("reconcile").output
    assert fleet.paths() == {host.name: host.path for host in HOSTS[1:]}


def test_a_short_path_is_aligned_at_the_root(fleet):
    with_file(fleet, {"items": [*ITEMS[:7], Nebius().item(HOSTS[7]._replace(path=("spine-2", "core")))]})
    fleet.run("reconcile")
    assert fleet.paths()["gpu-8"][1:] == ("spine-2", "core")
    assert fleet.paths()["gpu-7"] == PATHS["gpu-7"]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ({"items": ITEMS, "next_page_token": "2"}, {}, "--all"),
        ({"items": ITEMS, "nextPageToken": "2"}, {}, "--all"),
        ({"instances": ITEMS}, {}, 'no "items"'),
        ({"items": [*ITEMS, ITEMS[0] | {"status": {}}]}, {}, "listed twice"),
        ({}, {"insecureSkipVerify": True}, "gRPC cannot skip"),
        ({}, {"url": "http://127.0.0.1/v1"}, "has no path"),
        ({}, {"file": [], "url": "http://127.0.0.1"}, 'give "projects"'),
    ],
)
def test_bad_input_is_refused_with_its_cause(fleet, content, options, cause):
    with_file(fleet, content, **options)
    assert cause in fleet.run("reconcile", status=1).stderr
