import json

import pytest

from tests.support.services import HOSTS, SECRET, declare
from tests.support.services.lambda_cloud import IDENTITY, Lambda, LambdaExchange


@pytest.fixture(autouse=True)
def _credentials(monkeypatch):
    monkeypatch.setenv("LAMBDA_API_KEY", SECRET)
    monkeypatch.setenv("LAMBDA_JWT", SECRET)


def save(fleet, rows, token=None):
    fleet.put("topology.json", {"data": rows, "page_token": token})
    declare(fleet, Lambda(), {"file": "topology.json"})


@pytest.mark.parametrize("short", [("leaf-1",), ("leaf-1", "spine-1"), ("leaf-1", "", "")])
def test_a_short_path_stays_with_its_neighbours(fleet, short):
    save(fleet, Lambda(hosts=[HOSTS[0]._replace(path=short), *HOSTS[1:]]).rows())
    fleet.run("reconcile")
    assert fleet.paths() == {host.name: host.path for host in HOSTS}


def test_a_domain_needs_both_ids_and_clique_zero_is_one(fleet):
    rows = Lambda().rows()
    rows[0]["nvlink"]["clique_id"], rows[1]["nvlink"] = "", None
    save(fleet, rows)
    fleet.run("reconcile")
    assert [fleet.topology().places[f"gpu-{n}"].domain for n in (1, 2, 3)] == [None, None, "nvl-1.0"]


def test_a_saved_first_page_is_not_taken_for_the_whole(fleet):
    save(fleet, Lambda().rows()[:6], "more")
    assert "topology.json: its page_token says that more pages follow" in fleet.run("reconcile", status=1).stderr


def test_regions_come_from_the_nodes_labels(fleet):
    with Lambda().serving() as stand_in:
        declare(fleet, stand_in, stand_in.options(None) | {"regions": []})
        assert 'give "regions"' in fleet.run("plan", status=1).stderr
        nodes = json.loads((fleet.root / "clusters/demo/nodes.json").read_text())
        for node, region in zip(nodes["items"], ["us-east-1", "eu-1"], strict=False):
            node["metadata"]["labels"] = {"topology.kubernetes.io/region": region}
        fleet.put("nodes.json", nodes)
        assert fleet.report("plan")["placed"] == 8
    assert {request.query["region"] for request in stand_in.requests} == {"us-east-1", "eu-1"}


@pytest.mark.parametrize(("calls_a_key", "status", "exchanges"), [(3, 0, 1), (2, 0, 2), (0, 1, 2)])
def test_a_refused_key_is_exchanged_once_more(fleet, calls_a_key, status, exchanges):
    with LambdaExchange(calls_a_key=calls_a_key).serving() as stand_in:
        declare(fleet, stand_in, stand_in.options(None))
        fleet.run("plan", status=status)
    assert stand_in.exchanges == exchanges


def test_a_pod_with_an_injected_identity_needs_no_key(fleet, monkeypatch, tmp_path):
    monkeypatch.delenv("LAMBDA_API_KEY")
    monkeypatch.setenv("LAMBDA_IDENTITY_LRN", IDENTITY)
    monkeypatch.setenv("LAMBDA_WORKLOAD_IDENTITY_TOKEN_FILE", str(tmp_path / "jwt"))
    with LambdaExchange().serving() as stand_in:
        declare(fleet, stand_in, Lambda.options(stand_in, None))
        assert "source lambda: the file in $LAMBDA_WORKLOAD" in fleet.run("plan", status=1).stderr
        (tmp_path / "jwt").write_text(f"{SECRET}\n")
        assert fleet.report("plan")["placed"] == 8


@pytest.mark.parametrize(("current", "older"), [("", IDENTITY), (IDENTITY, "lrn:iam:identity:another")])
def test_an_older_webhooks_variable_and_the_usual_token_file_are_enough(fleet, monkeypatch, tmp_path, current, older):
    monkeypatch.delenv("LAMBDA_API_KEY")
    monkeypatch.delenv("LAMBDA_WORKLOAD_IDENTITY_TOKEN_FILE", raising=False)
    monkeypatch.setenv("LAMBDA_IDENTITY_LRN", current)
    monkeypatch.setenv("LAMBDA_ROLE_LRN", older)
    monkeypatch.setattr("gitopsgen.discovery.sources.lambda_cloud._USUAL_JWT_FILE", str(tmp_path / "token"))
    with LambdaExchange().serving() as stand_in:
        declare(fleet, stand_in, Lambda.options(stand_in, None))
        assert "token (set $LAMBDA_WORKLOAD" in fleet.run("plan", status=1).stderr
        (tmp_path / "token").write_text(SECRET)
        assert fleet.report("plan")["placed"] == 8
