import pytest

from tests.discovery.sources.aws_gcp_caller import Caller
from tests.support.services import SECRET, WRONG_SECRET
from tests.support.services.aws import Aws, error
from tests.support.shared import shared


@pytest.fixture
def caller(tmp_path, monkeypatch):
    with Aws(regions=("us-east-1", "us-west-2")).serving() as stand_in:
        yield Caller(stand_in, tmp_path, monkeypatch)


def instance(name, *nodes, **fields):
    return {"InstanceId": name, "NetworkNodes": nodes or None, **fields}


def save(fleet, *instances, nodes=None, **options):
    fleet.put("topology.json", {"Instances": instances})
    inventory = {"source": "list", "nodes": nodes} if nodes else None
    fleet.declare(inventory=inventory, discovery=[{"source": "aws", "file": "topology.json", **options}])


def test_a_real_reply_joins_by_provider_id(fleet):
    for name in ("topology-16.json", "nodes-16.json"):
        fleet.put(name, shared(f"samples/aws/{name}").read_bytes())
    source = {"source": "aws", "file": "topology-16.json"}
    fleet.declare(inventory={"source": "kubernetes", "file": "nodes-16.json"}, discovery=[source])
    fleet.run("reconcile")
    paths = fleet.paths()
    assert len(paths) == 16
    assert [len(set(tier)) for tier in zip(*paths.values(), strict=True)] == [4, 2, 1]


def test_a_real_empty_reply_is_an_error(fleet):
    save(fleet)
    fleet.put("topology.json", shared("samples/aws/empty-answer.json").read_bytes())
    assert "names no host at all" in fleet.run("reconcile", status=1).stderr


def test_mixed_depths_align_at_the_root(fleet):
    save(fleet, instance("i-1", "top", "mid-a", "low-a"), instance("i-2", "top", "mid-b", "low-b", "fourth"))
    fleet.run("reconcile")
    assert fleet.paths() == {"i-1": ("low-a-t0", "low-a", "mid-a", "top"), "i-2": ("fourth", "low-b", "mid-b", "top")}


def test_another_clusters_deeper_instance_changes_no_depth(fleet):
    save(fleet, instance("i-1", "top", "mid", "low"), instance("i-2", "top", "mid", "low", "fourth"), nodes=["i-1"])
    fleet.run("reconcile")
    assert fleet.paths() == {"i-1": ("low", "mid", "top")}


@pytest.mark.parametrize(("domain", "expected"), [("capacityBlock", "cr-1"), ("none", None)])
def test_the_capacity_block_is_the_domain_unless_turned_off(fleet, domain, expected):
    save(
        fleet, instance("i-1", "top", CapacityBlockId="cr-1"), instance("i-2", "top", CapacityBlockId=""), domain=domain
    )
    fleet.run("reconcile")
    assert [place.domain for place in fleet.topology().places.values()] == [expected, None]


@pytest.mark.parametrize(
    "choice", [{"zones": "us-east-1a"}, {"zones": "use1-az6"}, {"instanceTypes": "p5*"}, {"placementGroups": ["gpu"]}]
)
def test_filters_choose_instances(fleet, choice):
    fields = {"AvailabilityZone": "us-east-1a", "ZoneId": "use1-az6", "InstanceType": "p5.48xlarge", "GroupName": "gpu"}
    save(fleet, instance("i-1", "top", **fields), instance("i-2", "top", **dict.fromkeys(fields, "other")), **choice)
    fleet.run("reconcile")
    assert list(fleet.paths()) == ["i-1"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"Instances": [instance("i-1", "top")], "NextToken": "p2"}, "only part of the list"),
        ({"Instances": [instance("i-1", "top"), instance("i-1", "other")]}, "i-1 is listed twice"),
        ({"Instances": [instance("", "top")]}, "InstanceId has an unexpected form"),
        ({"Reservations": []}, "Instances is missing"),
    ],
)
def test_a_bad_saved_reply_is_refused(fleet, reply, cause):
    save(fleet)
    fleet.put("topology.json", reply)
    assert cause in fleet.run("reconcile", status=1).stderr


def test_a_zone_is_no_region(fleet):
    save(fleet, regions="us-east-1a")
    assert 'zones go in "zones"' in fleet.run("reconcile", status=1).stderr


def test_regions_add_up_and_one_that_fails_fails_all(caller):
    assert len(caller.read().hosts) == 8
    assert "in eu-west-1: UnsupportedOperation" in caller.refusal(regions=["us-east-1", "eu-west-1"])


def test_the_region_can_come_from_the_environment(caller, monkeypatch):
    assert "no region is known" in caller.refusal(regions=[])
    monkeypatch.setenv("AWS_REGION", "us-west-2")
    assert caller.read(regions=[]).hosts == {"i-0002", "i-0004", "i-0006", "i-0008"}


def test_an_oidc_token_is_traded_for_credentials(caller, monkeypatch, tmp_path):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
        monkeypatch.delenv(name)
    assert "no AWS credentials were found" in caller.refusal()
    monkeypatch.setenv("AWS_ROLE_ARN", "arn:aws:iam::123456789012:role/topology")
    monkeypatch.setenv("AWS_WEB_IDENTITY_TOKEN_FILE", str(tmp_path / "token"))
    assert "No such file" in caller.refusal()
    (tmp_path / "token").write_text(WRONG_SECRET)
    assert "AssumeRoleWithWebIdentity gave no credentials (AccessDenied)" in caller.refusal()
    (tmp_path / "token").write_text(SECRET)
    assert len(caller.read().hosts) == 8


def test_a_pasted_key_may_end_in_a_line_break(caller, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", f"{SECRET}\n")
    assert len(caller.read().hosts) == 8


def test_a_refusal_names_the_permission_and_no_secret(caller):
    caller.stand_in.answer = lambda request: error(
        403, "UnauthorizedOperation", request.headers["X-Amz-Security-Token"]
    )
    message = caller.refusal()
    assert "It needs ec2:DescribeInstanceTopology" in message
    assert "dummy-session-token" not in message
