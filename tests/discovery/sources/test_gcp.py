import pytest

from tests.discovery.sources.aws_gcp_caller import Caller
from tests.support.services import HOSTS, declare
from tests.support.services.gcp import TOKEN, ZONES, Gcp, error, instance


@pytest.fixture
def caller(tmp_path, monkeypatch):
    with Gcp().serving() as stand_in:
        yield Caller(stand_in, tmp_path, monkeypatch)


def at(name, *path, zone=ZONES[0]):
    return instance(HOSTS[0]._replace(name=name, path=path), zone)


def save(fleet, reply, **options):
    fleet.put("instances.json", reply)
    fleet.declare(discovery=[{"source": "gcp", "file": "instances.json", **options}])


ONE = [at("gpu-1", "s1", "b1", "c1")]


@pytest.mark.parametrize("reply", [{"items": ONE, "nextPageToken": ""}, {"items": {"zones/a": {"instances": ONE}}}])
def test_the_apis_own_replies_can_be_saved(fleet, reply):
    save(fleet, reply)
    fleet.run("reconcile")
    assert fleet.paths() == {"gpu-1": ("s1", "b1", "c1")}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"items": ONE, "nextPageToken": "p2"}, "only part of the list"),
        ({"items": {"zones/a": {"instances": ONE}}, "unreachables": ["zones/b"]}, "could not reach zones/b"),
        ({"items": {"zones/b": {"warning": {"code": "UNREACHABLE"}}}}, "could not reach zones/b"),
        ({"error": {"code": 403}}, "no list of instances"),
        ([{"id": "1"}], "name is missing"),
    ],
)
def test_a_bad_saved_reply_is_refused(fleet, reply, cause):
    save(fleet, reply)
    assert cause in fleet.run("reconcile", status=1).stderr


def test_a_sub_block_is_known_by_its_parents(fleet):
    save(fleet, [*ONE, at("gpu-2", "s1", "b2", "c1"), at("gpu-3", "", "b2", "c1")], domain="subblock")
    fleet.run("reconcile")
    places = fleet.topology().places
    assert [place.domain for place in places.values()] == ["s1.b1.c1", "s1.b2.c1", None]
    assert len({place.path[0] for place in places.values()}) == 3
    assert places["gpu-3"].path[1:] == ("b2", "c1")


def test_a_name_in_two_zones_needs_a_zone_or_a_provider_id(fleet):
    reply = [at("gpu-1", "s9", "b9", "c9", zone=ZONES[1]), *ONE, at("gpu-2", "s1", "b1", "c1")]
    save(fleet, reply)
    assert "2 instances are named gpu-1" in fleet.run("reconcile").output
    assert list(fleet.paths()) == ["gpu-2"]
    declare(fleet, Gcp(), {"file": "instances.json"})
    fleet.run("reconcile")
    assert fleet.paths()["gpu-1"] == ("s1", "b1", "c1")
    save(fleet, reply, zones=ZONES[0])
    assert "are named" not in fleet.run("reconcile").output


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"file": None}, 'give "project"'),
        ({"zones": "us-central1"}, "is not a zone"),
        ({"project": "My Project"}, "is not a project id"),
        ({"filter": "name = gpu*"}, 'no effect on "file"'),
    ],
)
def test_bad_options_are_refused(fleet, options, cause):
    save(fleet, ONE, **options)
    assert cause in fleet.run("validate", status=1).output


def test_zones_add_up_and_one_that_fails_fails_all(caller):
    assert len(caller.read(zones=ZONES, filter='labels.pool = "gpu"').hosts) == 8
    assert caller.stand_in.requests[-1].query["filter"] == 'labels.pool = "gpu"'
    assert "zones/us-east1-b/instances: 404" in caller.refusal(zones=[ZONES[0], "us-east1-b"])


def test_an_empty_page_with_a_token_is_not_the_end(caller):
    caller.stand_in.page = lambda hosts, page: (hosts, None) if page else ([], 1)
    assert len(caller.read(zones=ZONES).hosts) == 8


@pytest.mark.parametrize(
    ("reason", "cause"),
    [("rateLimitExceeded", "rate limit is used up"), (f"forbidden {TOKEN}", "It needs compute.instances.list")],
)
def test_a_403_is_throttling_or_a_missing_permission(caller, reason, cause):
    usual = caller.stand_in.answer
    caller.stand_in.answer = lambda request: usual(request) if request.method == "POST" else error(403, reason)
    message = caller.refusal()
    assert cause in message
    assert TOKEN not in message


@pytest.mark.parametrize("content", ["", "[]", '{"type": "service_account"}', '{"type": "external_account"}'])
def test_a_broken_credential_file_is_named_as_the_cause(caller, tmp_path, content):
    (tmp_path / "google.json").write_text(content)
    assert "credentials" in caller.refusal()
