"""What the log shows of requests, retries, Git commands and files, and that it shows no secret."""

import logging
import re
import time

import pytest

from gitopsgen.errors import DiscoveryError
from gitopsgen.network.http import Api
from tests.support import api_server, github
from tests.support.racks import declare, model, rack
from tests.support.remotes import seed
from tests.support.small_cluster import THREE_RACKS, cable


@pytest.fixture
def log(caplog, monkeypatch):
    sleep = time.sleep
    monkeypatch.setattr(time, "sleep", lambda seconds: sleep(min(seconds, 0.001)))
    caplog.set_level(logging.DEBUG, "gitopsgen")
    return lambda: re.sub(r" in \d+\.\d\d s$", " in TIME", "\n".join(caplog.messages), flags=re.MULTILINE)


def test_each_try_and_wait_is_logged_without_a_token_that_a_redirect_adds(log):
    moved = (307, b"", {"Location": "/hush/items?page=2&signature=private&private#private"})
    answers = [None, (429, b"", {"Retry-After": 7}), moved, (200, {}, {})]
    with github.Loopback(lambda _: answers.pop(0)) as server, Api(server.url, DiscoveryError, secrets=["hush"]) as api:
        api.request("GET", "/items")
    assert log().replace(server.url, "").splitlines() == [
        "GET /items: no answer in TIME",
        "trying again in 1.0 s",
        "GET /items: 429 in TIME",
        "trying again in 7.0 s",
        "GET /items: 307 in TIME",
        "GET /***/items?page=2&signature=***: 200 in TIME",
    ]


def test_a_kubeconfigs_token_and_password_are_not_logged(fleet, log):
    with api_server.ApiServer() as server:
        server.lists["/api/v1/nodes"] = [api_server.node("n1")]
        server.faults = {0: (503, {"message": api_server.TOKEN})}
        fleet.put("kubeconfig", api_server.kubeconfig(server.url.replace("://", "://me:hush@")))
        inventory = {"source": "kubernetes", "kubeconfig": "kubeconfig"}
        declare(fleet, {"slurm": {}}, model(rack("leaf", "n1")), inventory=inventory)
        fleet.run("plan")
    assert f"GET {server.url}/api/v1/nodes?limit=500: 503 in TIME\ntrying again in 0.5 s" in log()
    assert "reading the kubeconfig " in log()
    assert api_server.TOKEN not in log()
    assert "hush" not in log()


@pytest.mark.parametrize("is_token_right", [True, False])
def test_a_forge_token_and_a_remotes_password_are_not_logged(fleet, tmp_path, monkeypatch, log, is_token_right):
    token = github.TOKEN if is_token_right else "wrong-dummy-token"
    with github.GitHub(tmp_path) as server:
        seed(fleet, server.bare)
        fleet.git("remote", "set-url", "origin", server.url.replace("://", "://me:hush@") + "/acme/fleet.git")
        monkeypatch.setenv("GITOPSGEN_TOKEN", token)
        cable(fleet, THREE_RACKS)
        for delivery in (["--pull-request", "--api-url", server.api], ["--push"]):
            fleet.run("reconcile", *delivery, status=0 if is_token_right else 1)
    assert f"GET {server.api}/repos/acme/fleet/pulls?state=open" in log()
    assert re.search(r"^git fetch .* origin .*: status \d+ in TIME$", log(), re.MULTILINE)
    assert [secret for secret in (token, github.BASIC.split()[-1], "hush") if secret in log()] == []


def test_the_files_that_a_run_reads_are_logged(fleet, log):
    declare(fleet, {"slurm": {}}, model(rack("leaf", "n1")))
    fleet.run("reconcile")
    fleet.run("render", "--check")
    assert "reading clusters/demo/topology.lock.yaml" in log()
    assert "reading clusters/demo/rendered/slurm/topology.conf" in log()
