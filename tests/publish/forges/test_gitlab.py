"""What is particular to GitLab, against our stand-in for it and with real Git."""

import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from gitopsgen.errors import PublishError
from gitopsgen.network import retry
from gitopsgen.publish.forges.gitlab import GitLab as Client
from tests.support import github
from tests.support.gitlab import DEVELOPER, GUEST, JOB_TOKEN, TOKEN, GitLab
from tests.support.remotes import BRANCH, Clone, seed
from tests.support.sick_fabric import scan, sound
from tests.support.small_cluster import THREE_RACKS, TWO_RACKS, cable

pytestmark = pytest.mark.slow

FOUR_RACKS = THREE_RACKS | {"leaf-4": "gpu-[25-32]"}
DEAD = "gpu-001 mlx5_0"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(retry, "time", SimpleNamespace(sleep=waited.append, monotonic=time.monotonic))
    return waited


@pytest.fixture
def empty_gitlab(request, tmp_path, monkeypatch):
    with GitLab(tmp_path, root=getattr(request, "param", "")) as server:
        monkeypatch.setenv("GITLAB_TOKEN", TOKEN)
        yield server


@pytest.fixture
def gitlab(empty_gitlab, fleet):
    seed(fleet, empty_gitlab.bare)
    fleet.git("remote", "set-url", "origin", empty_gitlab.remote)
    return empty_gitlab


@pytest.fixture
def cabled_gitlab(empty_gitlab, fleet):
    sound(fleet)
    fleet.git("push", "--quiet", str(empty_gitlab.bare), "main")
    fleet.git("remote", "add", "origin", empty_gitlab.remote)
    return empty_gitlab


def propose(fleet, racks=THREE_RACKS, *flags, status=0):
    cable(fleet, racks)
    return fleet.run("reconcile", "--pull-request", *flags, status=status)


def states(gitlab):
    return [pull["state"] for pull in gitlab.pulls]


@pytest.mark.parametrize("empty_gitlab", ["", "/tools/git"], indirect=True)
@pytest.mark.parametrize("suffix", [".git", "", "/"])
def test_a_self_managed_host_is_found_from_the_remotes_url_and_sees_only_its_own_token(
    fleet, gitlab, monkeypatch, suffix
):
    monkeypatch.setenv("GH_TOKEN", "for-github")
    fleet.git("remote", "set-url", "origin", gitlab.remote.removesuffix(".git") + suffix)
    assert f"Merge request: {gitlab.site}/acme/infra/gpu/fleet/-/merge_requests/1" in propose(fleet).stdout
    assert gitlab.tokens_seen() == {TOKEN}


@pytest.mark.parametrize("empty_gitlab", ["/acme"], indirect=True)
def test_over_ssh_the_path_has_no_folder_even_if_a_group_is_named_like_it(fleet, gitlab, monkeypatch):
    # Git runs this in place of ssh. Its last argument is the command for the server.
    fleet.write("../ssh", f'#!/bin/sh\nfor last; do :; done\ncd "{gitlab.folder}" && exec sh -c "$last"\n')
    monkeypatch.setenv("GIT_SSH_COMMAND", f"sh {fleet.root}/../ssh")
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    fleet.git("remote", "set-url", "origin", f"git@localhost:{gitlab.path}.git")
    propose(fleet, THREE_RACKS, "--api-url", gitlab.api)
    assert states(gitlab) == ["opened"]


def test_gitlabs_token_goes_to_no_other_forge(fleet, tmp_path, monkeypatch):
    monkeypatch.setenv("GITLAB_TOKEN", TOKEN)
    with github.GitHub(tmp_path) as server:
        seed(fleet, server.bare)
        fleet.git("remote", "set-url", "origin", f"{server.url}/acme/fleet.git")
        assert "need a token" in propose(fleet, status=1).stderr
        fleet.run("reconcile", "--push", status=1)
    assert {request.headers["Authorization"] for request in server.requests} == {None}


@pytest.fixture
def job(gitlab, tmp_path, monkeypatch):
    """A checkout and variables as GitLab's runner leaves them."""
    url = gitlab.remote.replace("://", f"://gitlab-ci-token:{JOB_TOKEN}@")
    runner = Clone(url, tmp_path / "runner", "--depth=1")
    runner.git("checkout", "--quiet", "--detach")
    variables = {"SERVER_URL": gitlab.site, "API_V4_URL": gitlab.api, "JOB_TOKEN": JOB_TOKEN, "COMMIT_BRANCH": "main"}
    for name, value in variables.items():
        monkeypatch.setenv(f"CI_{name}", value)
    gitlab.requests.clear()
    return runner


@pytest.mark.parametrize("empty_gitlab", ["", "/git"], indirect=True)
def test_a_job_pushes_with_our_token_and_not_with_the_one_in_its_remotes_url(job, gitlab):
    said = propose(job, THREE_RACKS, "-vv").output
    assert (states(gitlab), gitlab.tokens_seen()) == (["opened"], {TOKEN})
    assert (TOKEN in said, JOB_TOKEN in said, "/version" in said) == (False, False, False)
    job.run("reconcile", "--push", "--token-env", "GITLAB_TOKEN")
    assert gitlab.git("log", "-1", "--format=%s", "main") == "demo: 8 nodes added"


@pytest.mark.parametrize("variable", [None, "GITOPSGEN_TOKEN", "GITHUB_TOKEN", "GH_TOKEN", "GITEA_TOKEN"])
def test_a_push_keeps_its_released_credentials_beside_another_tools_gitlab_token(job, gitlab, monkeypatch, variable):
    monkeypatch.setenv("GITLAB_TOKEN", "read-only")
    if variable:
        monkeypatch.setenv(variable, TOKEN)
    else:
        job.git("remote", "set-url", "origin", gitlab.remote.replace("://", f"://bot:{TOKEN}@"))
    cable(job, THREE_RACKS)
    assert job.report("reconcile", "--push")["pushed"]
    assert gitlab.tokens_seen() == {TOKEN}


@pytest.mark.parametrize("flags", [(), ("--token-env", "CI_JOB_TOKEN")])
def test_the_job_token_is_refused_with_the_reason(job, gitlab, monkeypatch, flags):
    monkeypatch.delenv("GITLAB_TOKEN")
    said = propose(job, THREE_RACKS, *flags, status=1).stderr
    assert (
        "merge requests need a token for origin. Set one of GITOPSGEN_TOKEN, GITLAB_TOKEN. CI_JOB_TOKEN cannot" in said
    )
    assert gitlab.requests == []


def test_a_merge_requests_pipeline_has_no_base_branch(job, monkeypatch):
    monkeypatch.delenv("CI_COMMIT_BRANCH")
    monkeypatch.setenv("CI_DEFAULT_BRANCH", "main")
    assert "Name the base branch with --base" in propose(job, status=1).stderr


@pytest.mark.parametrize("source_project", [78, None])
def test_a_merge_request_from_a_fork_or_a_deleted_one_is_not_ours(fleet, gitlab, source_project):
    theirs = dict(gitlab.add(BRANCH, source_project=source_project))
    propose(fleet)
    propose(fleet, TWO_RACKS)
    assert (gitlab.pulls[0], states(gitlab)) == (theirs, ["opened", "closed"])


def test_a_merge_request_that_is_being_merged_gets_no_twin(fleet, gitlab):
    propose(fleet)
    gitlab.pulls[0]["state"] = "locked"
    propose(fleet)
    assert states(gitlab) == ["locked"]


def test_each_kind_of_rate_limit_is_waited_for_and_a_lost_answer_makes_no_second_merge_request(fleet, gitlab, waits):
    spent = {"RateLimit-Remaining": 0, "RateLimit-Reset": int(time.time()) + 100}
    gitlab.faults["GET"] = [(429, b"Retry later\n", spent)]
    gitlab.faults["POST"] = [(429, b"Retry later\n", {"Retry-After": 30}), (429, {"message": "Too many"}, {}), "lost"]
    assert "/merge_requests/1" in propose(fleet).stdout
    assert (states(gitlab), 60 < waits[0] <= 100, waits[1:]) == (["opened"], True, [30, 60, 4])


def test_a_protected_branch_and_a_low_role_are_explained(fleet, gitlab):
    gitlab.faults["POST"] = [(403, {"message": "403 Forbidden"}, {})]
    assert "the scope `api` and the role Developer" in propose(fleet, status=1).stderr
    gitlab.protect("*")
    assert "not allowed to push code to protected branches" in propose(fleet, FOUR_RACKS, status=1).stderr
    assert "use --pull-request" in fleet.run("reconcile", "--push", "--token-env", "GITLAB_TOKEN", status=1).stderr


@pytest.mark.parametrize("reply", [b"<html>", {"items": []}, [{"id": 1}]])
def test_a_reply_that_is_not_gitlabs_gets_no_push(fleet, gitlab, reply):
    gitlab.faults["GET"] = [(200, reply, {})]
    assert "Check" in propose(fleet, status=1).stderr
    assert gitlab.git("branch", "--list", BRANCH) == ""


def test_a_long_title_is_cut_and_a_long_description_still_closes(fleet, gitlab):
    propose(fleet)
    gitlab.pulls[0]["title"] = "Draft: " + "x" * 248
    propose(fleet, FOUR_RACKS)
    assert "16 nodes added" in gitlab.pulls[0]["description"]
    gitlab.pulls[0]["description"] = "\N{GRINNING FACE}" * (1 << 18)
    propose(fleet, TWO_RACKS)
    assert states(gitlab) == ["closed"]


def test_a_guest_opens_no_issue_and_an_existing_label_is_used(fleet, cabled_gitlab):
    cabled_gitlab.labels, cabled_gitlab.role = ["fabric-health"], GUEST
    scan(fleet, DEAD)
    assert "the role Reporter" in fleet.run("reconcile", "--health-issue").stderr
    assert cabled_gitlab.issues == []
    cabled_gitlab.role = DEVELOPER
    cabled_gitlab.add("other")
    assert "/-/issues/1" in fleet.run("reconcile", "--health-issue").stdout


def test_no_text_becomes_a_quick_action(fleet, cabled_gitlab):
    scan(fleet, DEAD)
    fleet.run("reconcile", "--health-issue")
    [issue] = cabled_gitlab.issues
    issue["description"] = f"Ask first:\n/close\n/dev/infiniband is empty\n\n{issue['description']}"
    scan(fleet, DEAD, "gpu-010 mlx5_1")
    fleet.run("reconcile", "--health-issue")
    assert issue["description"].startswith("Ask first:\n /close\n/dev/infiniband is empty\n")
    assert cabled_gitlab.quick_actions == []


@pytest.fixture
def client(fleet, gitlab):
    propose(fleet)
    with closing(Client(gitlab.api, gitlab.path, TOKEN, None)) as connected:
        yield connected


@pytest.fixture
def pull(client):
    return client.find_pull_request(BRANCH)


@pytest.mark.parametrize(
    ("must_succeed", "skipped_counts", "required"), [(True, None, True), (True, True, False), (False, False, False)]
)
def test_a_check_is_required_only_if_a_pipeline_must_run_and_succeed(
    client, gitlab, must_succeed, skipped_counts, required
):
    gitlab.project["only_allow_merge_if_pipeline_succeeds"] = must_succeed
    gitlab.project["allow_merge_on_skipped_pipeline"] = skipped_counts
    assert client.requires_check("main") is required


@pytest.mark.parametrize("old", [None, {"sha": "0" * 40, "ref": "refs/merge-requests/1/head", "status": "success"}])
def test_auto_merge_waits_until_the_commit_has_its_own_pipeline(client, pull, gitlab, waits, old):
    gitlab.pipeline_delay, gitlab.pulls[0]["head_pipeline"] = 3, old
    client.enable_auto_merge(pull, pull.head_commit)
    assert (states(gitlab), client.auto_merge_is_on(pull), waits) == (["opened"], True, [1, 2, 4])


def test_with_no_pipeline_after_a_minute_auto_merge_stays_off(client, pull, gitlab, waits):
    gitlab.pipeline_delay = 100
    with pytest.raises(PublishError, match="has started no pipeline"):
        client.enable_auto_merge(pull, pull.head_commit)
    assert (gitlab.writes(), sum(waits)) == (["POST"], 63)


@pytest.mark.parametrize(("delay", "state"), [(2, "opened"), (100, "merged")])
def test_a_branch_pipeline_counts_only_if_none_for_the_merge_request_follows(client, pull, gitlab, delay, state):
    gitlab.pipeline_delay = delay
    gitlab.pulls[0]["head_pipeline"] = {"sha": pull.head_commit, "ref": BRANCH, "status": "success"}
    note = client.enable_auto_merge(pull, pull.head_commit)
    assert (states(gitlab), bool(note)) == ([state], state == "merged")


def test_a_merged_results_pipeline_counts_for_the_commit_that_it_merges(client, pull, gitlab, waits):
    identity = ("-c", "user.name=GitLab", "-c", "user.email=gitlab@example.com")
    result = gitlab.git(*identity, "commit-tree", "-pmain", f"-p{BRANCH}", "-mMerge", f"{BRANCH}^{{tree}}")
    gitlab.pipeline_delay = 100
    gitlab.pulls[0]["head_pipeline"] = {"sha": result, "ref": "refs/merge-requests/1/merge", "status": "running"}
    client.enable_auto_merge(pull, pull.head_commit)
    assert (client.auto_merge_is_on(pull), waits) == (True, [])


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda gitlab: setattr(gitlab, "role", DEVELOPER), "must be allowed to merge"),
        (lambda gitlab: gitlab.pulls[0].update(sha="1" * 40), "Somebody pushed"),
        (lambda gitlab: gitlab.finish_pipeline(gitlab.pulls[0], "failed"), "pipeline has failed"),
        (lambda gitlab: gitlab.faults.update(PUT=[(200, {}, {})]), "did not turn it on"),
    ],
)
def test_a_refused_auto_merge_is_explained(client, pull, gitlab, spoil, said):
    gitlab.finish_pipeline(gitlab.pulls[0], "running")
    gitlab.pipeline_delay = 100
    spoil(gitlab)
    with pytest.raises(PublishError, match=said):
        client.enable_auto_merge(pull, pull.head_commit)
    assert (states(gitlab), client.auto_merge_is_on(pull)) == (["opened"], False)


def test_auto_merge_counts_as_off_only_when_gitlab_shows_it_so(client, pull, gitlab):
    client.enable_auto_merge(pull, pull.head_commit)
    gitlab.faults["POST"] = [(201, {"status": "error", "http_status": 406}, {}), "lost"]
    with pytest.raises(PublishError, match="did not turn it off"):
        client.disable_auto_merge(pull)
    assert (client.disable_auto_merge(pull), client.disable_auto_merge(pull)) == (True, False)
    gitlab.pulls[0]["state"] = "locked"
    with pytest.raises(PublishError, match="merged during this run"):
        client.disable_auto_merge(pull)


@pytest.mark.parametrize(
    ("reviewer", "most", "said"),
    [("ben", 1, "takes only one"), ("outsider", 9, "must see"), ("eve", 9, "no user"), ("acme/gpu", 9, "only a user")],
)
def test_a_reviewer_that_gitlab_drops_is_reported_and_the_others_stay(client, pull, gitlab, reviewer, most, said):
    gitlab.most_reviewers = most
    client.request_review(pull, "Ana")
    with pytest.raises(PublishError, match=said):
        client.request_review(pull, reviewer)
    assert [user["username"] for user in gitlab.pulls[0]["reviewers"]] == ["ana"]


def test_a_label_that_gitlab_would_split_or_drop_is_reported(client, pull, gitlab):
    with pytest.raises(PublishError, match="no comma"):
        client.add_label(pull, "gpu, network")
    gitlab.role = GUEST
    with pytest.raises(PublishError, match="dropped the label"):
        client.add_label(pull, "topology")
    assert gitlab.pulls[0]["labels"] == []
