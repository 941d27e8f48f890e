"""One table of cases over every source that calls a service, each through its real client or SDK."""

import logging
import re
import sys
import time
from contextlib import ExitStack

import pytest

from gitopsgen.model.spec.sources import SOURCES, options_of
from gitopsgen.model.spec.sources.service import ServiceOptions
from tests.support.fabric import partition
from tests.support.services import HOSTS, SECRET, WRONG_SECRET, declare, stand_ins

EVERY = stand_ins()
SDKS = {"aws": "boto3", "gcp": "google.auth", "oci": "oci", "nebius": "nebius"}
every_service = pytest.mark.parametrize("kind", EVERY, ids=lambda kind: kind.__name__)


@pytest.fixture
def start(fleet, kind, monkeypatch):
    """Starts the stand-in, and declares a cluster that calls it. Waits between tries take no time."""
    sleep, folder = time.sleep, fleet.root / "clusters/demo"
    monkeypatch.setattr(time, "sleep", lambda seconds: sleep(min(seconds, 0.001)))
    folder.mkdir(parents=True)
    with ExitStack() as stack:

        def started(secret=SECRET, **scenario):
            stand_in = stack.enter_context(kind(**scenario).serving())
            for name, value in stand_in.environment(secret, folder).items():
                monkeypatch.setenv(name, value)
            declare(fleet, stand_in, stand_in.options(folder))
            return stand_in

        yield started


def assert_the_fabric(fleet, kind, hosts=HOSTS):
    places = fleet.topology().places
    assert partition({node: place.path for node, place in places.items()}) == partition(
        {host.name: host.path[: kind.tiers] for host in hosts}
    )
    assert partition({node: [place.domain] for node, place in places.items() if place.domain}) == partition(
        {host.name: [host.domain] for host in hosts if kind.has_domains}
    )


def refusal(fleet, kind):
    before = fleet.state()
    result = fleet.run("reconcile", status=1)
    assert fleet.state() == before
    assert f"source {kind.source}" in result.stderr
    assert SECRET not in result.output
    assert WRONG_SECRET not in result.output
    return result.stderr


def test_every_source_that_calls_a_service_is_in_the_table():
    services = {name for name in SOURCES if issubclass(options_of(name), ServiceOptions)}
    assert {kind.source for kind in EVERY} == services | {"nodeLabels"}


@every_service
def test_all_pages_give_the_fabric_in_the_right_tier_order(fleet, kind, start):
    stand_in = start()
    output = fleet.run("reconcile").output
    assert_the_fabric(fleet, kind)
    assert stand_in.pages_served >= (3 if kind.has_tokens else 1)
    assert SECRET not in output + fleet.git("log", "--patch")


@every_service
def test_a_saved_reply_gives_the_same_fabric(fleet, kind):
    options, files = kind().saved()
    for name, content in files.items():
        fleet.put(name, content)
    declare(fleet, kind(), options)
    fleet.run("reconcile")
    assert_the_fabric(fleet, kind)


@every_service
def test_throttling_is_waited_out(fleet, kind, start):
    stand_in = start(throttles=2)
    fleet.run("reconcile")
    assert stand_in.throttles == 0
    assert_the_fabric(fleet, kind)


@every_service
def test_a_failure_on_page_two_writes_nothing(fleet, kind, start):
    start(fails_on_page_two=True)
    refusal(fleet, kind)


@pytest.mark.parametrize("kind", [kind for kind in EVERY if kind.has_tokens], ids=lambda kind: kind.__name__)
def test_a_repeated_page_token_fails(fleet, kind, start):
    start(repeats_token=True)
    assert "repeat" in refusal(fleet, kind)


@every_service
def test_an_empty_reply_removes_nothing(fleet, kind, start):
    stand_in = start()
    fleet.run("reconcile")
    stand_in.hosts = []
    refusal(fleet, kind)


@every_service
def test_a_node_with_no_topology_is_reported_and_not_placed(fleet, kind, start):
    start(hosts=[*HOSTS[:7], HOSTS[7]._replace(path=(), domain=None)])
    assert fleet.report("reconcile")["nodes"]["unplaced"] == ["gpu-8"]
    assert_the_fabric(fleet, kind, HOSTS[:7])


@every_service
def test_wrong_credentials_are_named_as_the_cause(fleet, kind, start):
    start(WRONG_SECRET)
    assert "credential" in refusal(fleet, kind)


@pytest.mark.parametrize("kind", [kind for kind in EVERY if kind.source in SDKS], ids=lambda kind: kind.__name__)
def test_a_missing_sdk_gives_the_install_command(fleet, kind, start, monkeypatch):
    start()
    sdk = SDKS[kind.source]
    for module in [sdk, *(name for name in sys.modules if name.startswith(f"{sdk}."))]:
        monkeypatch.setitem(sys.modules, module, None)
    assert f"pip install '.[{options_of(kind.source).extra}]'" in refusal(fleet, kind)


@every_service
@pytest.mark.parametrize("secret", [SECRET, WRONG_SECRET])
def test_requests_and_retries_are_logged_without_a_secret(fleet, kind, start, caplog, secret):
    caplog.set_level(logging.DEBUG, "gitopsgen")
    stand_in = start(secret, throttles=1)
    fleet.run("plan", status=0 if secret == SECRET else 1)
    requests = [record for record in caplog.records if record.name == "gitopsgen.network.request_log"]
    assert len(requests) >= max(1, len(stand_in.requests))
    assert secret != SECRET or "trying again in" in caplog.text
    # Also the tokens and signatures that the secret was traded for.
    sent = [
        value.split()[-1]
        for request in stand_in.requests
        for name, value in getattr(request, "headers", {}).items()
        if re.search("auth|token|key|cookie", name, re.IGNORECASE)
    ]
    assert [value for value in (secret, *sent) if value in caplog.text] == []
