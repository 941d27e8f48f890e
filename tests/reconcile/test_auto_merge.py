"""Auto-merge, labels and reviewers through a pull request's life, against the stand-in for GitHub."""

import time
from types import SimpleNamespace

import pytest

from gitopsgen.network import retry
from tests.support.defaults import fleet_file
from tests.support.github import TOKEN
from tests.support.github_reviews import ReviewingGitHub
from tests.support.remotes import BRANCH, Clone, before_pushes, seed, tip
from tests.support.small_cluster import THREE_RACKS, TWO_RACKS, cable, commit_all, declare

pytestmark = pytest.mark.slow

ONE_MORE = TWO_RACKS | {"leaf-3": "gpu-17"}
FOUR_RACKS = THREE_RACKS | {"leaf-4": "gpu-[25-32]"}
BY_HAND = {"enabled_by": "ana"}


@pytest.fixture
def github(fleet, tmp_path, monkeypatch):
    monkeypatch.setattr(retry, "time", SimpleNamespace(sleep=lambda _: None, monotonic=time.monotonic))
    with ReviewingGitHub(tmp_path) as server:
        seed(fleet, server.bare)
        monkeypatch.setenv("GITOPSGEN_TOKEN", TOKEN)
        monkeypatch.setenv("GITHUB_API_URL", server.api)
        yield server


@pytest.fixture
def pull(fleet, github):
    """One that adds a rack, with auto-merge on."""
    configure(fleet, autoMerge={"added": 8})
    assert propose(fleet, THREE_RACKS)["autoMerge"] == {"on": True, "refused": False, "reasons": []}
    return github.pulls[0]


def configure(fleet, **options):
    declare(fleet, pullRequest=options)
    publish(fleet)


def publish(fleet):
    commit_all(fleet)
    fleet.git("push", "--quiet", "origin", "main")


def propose(fleet, racks, status=0):
    cable(fleet, racks)
    return fleet.report("reconcile", "--pull-request", status=status)


def why_off(report):
    assert report["autoMerge"]["on"] is False
    return "\n".join(report["autoMerge"]["reasons"])


def test_an_allowed_change_is_left_to_the_forge_at_its_commit_and_a_rerun_edits_nothing(fleet, github, pull):
    assert (pull["auto_merge"]["commit"], pull["auto_merge"]["method"]) == (tip(fleet, BRANCH), "SQUASH")
    assert pull["body"].startswith("**Auto-merge is on.** This merges on its own")
    github.requests.clear()
    assert "  Auto-merge is on." in fleet.run("reconcile", "--pull-request").stdout
    assert not [request for request in github.requests if request.command == "PATCH" or b"mutation" in request.content]


def test_a_fleet_without_options_asks_the_forge_only_about_pull_requests(fleet, github):
    propose(fleet, THREE_RACKS)
    assert propose(fleet, FOUR_RACKS)["autoMerge"] is None
    assert "uto-merge" not in github.pulls[0]["body"]
    propose(fleet, TWO_RACKS)
    assert {request.route.split("/")[6] for request in github.requests} == {"pulls"}


def test_a_rule_in_the_checkout_alone_does_not_count(fleet, github):
    declare(fleet, pullRequest={"autoMerge": {"added": 8}})
    commit_all(fleet)
    assert propose(fleet, THREE_RACKS)["autoMerge"] is None
    assert not github.pulls[0]["auto_merge"]


def test_the_fleets_rule_counts_until_the_cluster_turns_it_off(fleet, github):
    fleet.write("gitopsgen.yaml", fleet_file("spec: {pullRequest: {autoMerge: {added: 8}}}"))
    publish(fleet)
    assert propose(fleet, THREE_RACKS)["autoMerge"]["on"]
    configure(fleet, autoMerge=False)
    assert "no autoMerge rule" in why_off(propose(fleet, THREE_RACKS))
    assert not github.pulls[0]["auto_merge"]


@pytest.mark.parametrize("queued", [False, True])
def test_a_pull_request_that_grows_loses_auto_merge_before_the_push(fleet, pull, monkeypatch, queued):
    if queued:
        pull |= {"auto_merge": None, "queued": True}
    at_push = []
    before_pushes(monkeypatch, lambda: at_push.append((pull["auto_merge"], pull["queued"])))
    reason = "16 nodes are added, and autoMerge.added is 8"
    assert why_off(propose(fleet, FOUR_RACKS)) == reason
    assert at_push == [(None, False)]
    assert not pull["auto_merge"]
    assert pull["body"].startswith("**Auto-merge is off.**")
    assert reason in pull["body"]
    assert f"  - {reason}" in fleet.run("reconcile", "--pull-request").stdout
    assert propose(fleet, ONE_MORE)["autoMerge"]["on"]
    assert pull["auto_merge"]["commit"] == tip(fleet, BRANCH)


def test_nothing_is_pushed_while_auto_merge_cannot_be_turned_off(fleet, github, pull):
    first = tip(fleet, BRANCH)
    github.refusals["disablePullRequestAutoMerge"] = "Resource not accessible by integration"
    [error] = propose(fleet, FOUR_RACKS, status=1)["errors"]
    assert error.startswith("nothing was pushed: cannot turn off")
    assert "not accessible" in error
    assert tip(fleet, BRANCH) == first
    github.refusals.clear()
    assert propose(fleet, FOUR_RACKS)["pushed"]
    assert not pull["auto_merge"]


def test_nothing_is_pushed_to_a_pull_request_that_merged_during_the_run(fleet, pull):
    first = tip(fleet, BRANCH)
    pull |= {"merged_at": "now", "auto_merge": None}
    assert "merged during this run" in propose(fleet, FOUR_RACKS, status=1)["errors"][0]
    assert tip(fleet, BRANCH) == first


def _narrow_rule(fleet, github):
    configure(fleet, autoMerge={"added": 7})


def _remove_rule(fleet, github):
    configure(fleet)


def _unprotect(fleet, github):
    github.required = {"enforcement_level": "off", "contexts": []}


def _draft(fleet, github):
    github.pulls[0]["draft"] = True


def _commit_on_branch(fleet, github):
    person = Clone(github.bare, fleet.root.parent / "person")
    person.switch_to(BRANCH)
    person.write("NOTES.md", "On loan\n")
    person.publish(BRANCH)


@pytest.mark.parametrize(
    ("event", "reason"),
    [
        (_narrow_rule, "autoMerge.added is 7"),
        (_remove_rule, "no autoMerge rule"),
        (_unprotect, "main requires no check"),
        (_draft, "it is a draft"),
        (_commit_on_branch, "a person's commit"),
    ],
)
def test_auto_merge_ends_when_its_grounds_do(fleet, github, pull, event, reason):
    event(fleet, github)
    assert reason in why_off(propose(fleet, THREE_RACKS))
    assert not pull["auto_merge"]
    assert reason in pull["body"]


def test_a_draft_that_is_ready_again_gets_auto_merge_back(fleet, pull):
    pull |= {"draft": True, "auto_merge": None}
    propose(fleet, THREE_RACKS)
    pull["draft"] = False
    assert propose(fleet, THREE_RACKS)["autoMerge"]["on"]


def test_a_failed_run_turns_auto_merge_off_until_one_succeeds(fleet, pull):
    assert "the last run failed" in why_off(propose(fleet, {"leaf-1": "gpu-01"}, status=1))
    assert not pull["auto_merge"]
    assert not propose(fleet, THREE_RACKS)["pushed"]
    assert pull["auto_merge"]


def test_a_withdrawn_pull_request_is_judged_anew_when_it_is_reopened(fleet, pull):
    propose(fleet, TWO_RACKS)
    assert (pull["state"], pull["auto_merge"]) == ("closed", None)
    pull["state"] = "open"
    assert "16 nodes" in why_off(propose(fleet, FOUR_RACKS))
    assert pull["body"].count("Auto-merge") == 1


@pytest.mark.parametrize("next_seen", [THREE_RACKS, ONE_MORE])
def test_auto_merge_that_a_person_turned_off_stays_off(fleet, pull, next_seen):
    pull["auto_merge"] = None
    for racks in (next_seen, FOUR_RACKS, THREE_RACKS):
        assert "turned it off" in why_off(propose(fleet, racks))
        assert not pull["auto_merge"]


def test_auto_merge_that_a_person_turned_on_holds_for_that_commit_alone(fleet, github):
    configure(fleet, autoMerge={"added": 1})
    propose(fleet, THREE_RACKS)
    [pull] = github.pulls
    pull["auto_merge"] = BY_HAND
    assert propose(fleet, THREE_RACKS)["autoMerge"]["on"]
    assert pull["auto_merge"] == BY_HAND
    assert "A person turned it on" in pull["body"]
    assert why_off(propose(fleet, FOUR_RACKS))
    assert not pull["auto_merge"]


def test_without_a_rule_the_teams_own_auto_merge_is_left_alone(fleet, github):
    propose(fleet, ONE_MORE)
    [pull] = github.pulls
    pull["auto_merge"] = BY_HAND
    assert propose(fleet, THREE_RACKS)["pushed"]
    assert pull["auto_merge"] == BY_HAND


def test_our_auto_merge_ends_before_the_push_although_the_rule_is_gone(fleet, pull, monkeypatch):
    configure(fleet)
    at_push = []
    before_pushes(monkeypatch, lambda: at_push.append(pull["auto_merge"]))
    propose(fleet, FOUR_RACKS)
    assert (at_push, pull["auto_merge"]) == ([None], None)


def test_a_fleet_file_that_does_not_load_ends_auto_merge_but_a_mistyped_cluster_does_not(fleet, pull):
    fleet.run("reconcile", "--pull-request", "--cluster", "dmeo", status=1)
    assert pull["auto_merge"]
    fleet.write("gitopsgen.yaml", fleet_file("spec: {pullRequest: {autoMerge: false"))
    publish(fleet)
    assert "not valid YAML" in fleet.run("reconcile", "--pull-request", status=1).stderr
    assert not pull["auto_merge"]


@pytest.mark.parametrize("is_open", [False, True])
def test_a_run_that_overlaps_another_leaves_no_auto_merge_on_its_larger_change(fleet, github, monkeypatch, is_open):
    """The other run, which saw less, turns auto-merge on between this one's last look and its push."""
    configure(fleet, autoMerge={"added": 8})
    propose(fleet, THREE_RACKS)
    [pull] = github.pulls
    theirs = dict(pull)
    if not is_open:
        github.pulls.clear()

    def other_run():
        github.pulls[:] = [pull]
        pull.update(theirs)

    before_pushes(monkeypatch, other_run)
    assert "16 nodes" in why_off(propose(fleet, FOUR_RACKS))
    assert not pull["auto_merge"]


def _ruleset(kind, **parameters):
    return {"type": kind, "parameters": parameters}


CHECKED = _ruleset("required_status_checks", required_status_checks=[{"context": "check"}])


@pytest.mark.parametrize(
    ("required", "rules", "is_on"),
    [
        ({"enforcement_level": "everyone", "contexts": ["check"]}, None, True),
        ({"enforcement_level": "everyone", "contexts": []}, None, False),
        ({"enforcement_level": "off", "contexts": ["check"]}, [], False),
        (None, [{"type": "deletion"}, {"type": "non_fast_forward"}, CHECKED], True),
        (None, [_ruleset("required_status_checks", required_status_checks=[])], False),
        (None, [_ruleset("pull_request", required_approving_review_count=1)], False),
    ],
)
def test_auto_merge_needs_a_check_that_protection_or_a_ruleset_requires(fleet, github, required, rules, is_on):
    github.required, github.rules = required, rules
    configure(fleet, autoMerge={"added": 8})
    report = propose(fleet, THREE_RACKS)
    [pull] = github.pulls
    assert (report["autoMerge"]["on"], bool(pull["auto_merge"])) == (is_on, is_on)
    assert is_on or "main requires no check" in pull["body"]


def test_a_refusal_shows_in_the_json_on_standard_error_and_at_the_top_of_the_pull_request(fleet, github):
    github.required = {}
    configure(fleet, autoMerge={"added": 8})
    assert propose(fleet, THREE_RACKS)["autoMerge"]["refused"]
    [pull] = github.pulls
    assert pull["body"].startswith("**Auto-merge is refused.**")
    said = fleet.run("reconcile", "--pull-request", "--format", "json").stderr
    assert f"demo: auto-merge is refused for {pull['html_url']}: main requires no check" in said
    assert not propose(fleet, FOUR_RACKS)["autoMerge"]["refused"]


def test_the_merge_method_is_one_that_the_repository_and_its_rulesets_allow(fleet, github):
    github.settings["mergeCommitAllowed"] = False
    github.rules = [_ruleset("pull_request", allowed_merge_methods=["merge", "rebase"])]
    configure(fleet, autoMerge={"added": 8})
    propose(fleet, THREE_RACKS)
    assert github.pulls[0]["auto_merge"]["method"] == "REBASE"


def test_a_refusal_is_explained_and_the_next_run_asks_again(fleet, github):
    configure(fleet, autoMerge={"added": 8})
    github.settings["autoMergeAllowed"] = False
    assert 'Turn on "Allow auto-merge"' in why_off(propose(fleet, THREE_RACKS))
    github.settings["autoMergeAllowed"] = True
    github.refusals["enablePullRequestAutoMerge"] = "Pull request Pull request is in clean status"
    assert "have passed already" in why_off(propose(fleet, THREE_RACKS))
    github.requests.clear()
    propose(fleet, THREE_RACKS)
    assert "PATCH" not in github.writes()
    github.refusals.clear()
    github.author = "github-actions"
    report = propose(fleet, THREE_RACKS)
    assert report["autoMerge"]["on"]
    assert "no workflow checks it unattended" in report["notes"][0]


def test_labels_and_reviewers_are_set_once_and_a_persons_changes_stay(fleet, github):
    configure(fleet, labels=["topology", "a --> b"], reviewers=["@ana", "acme/network"])
    assert propose(fleet, THREE_RACKS)["notes"] == []
    [pull] = github.pulls
    assert pull["labels"] == [{"name": "topology"}, {"name": "a --> b"}]
    pull["labels"][1:] = [{"name": "urgent"}]
    configure(fleet, labels=["topology", "a --> b"], reviewers=["ana", "acme/network", "ben"])
    propose(fleet, FOUR_RACKS)
    assert pull["labels"] == [{"name": "topology"}, {"name": "urgent"}]
    assert github.review_requests == ["ana", "network", "ben"]


def test_a_reviewer_who_cannot_be_asked_costs_only_a_note(fleet, github):
    wrong = ["bot", "nobody", "acme/nobody", "other/network"]
    configure(fleet, reviewers=[*wrong, "ana"], autoMerge={"added": 8})
    report = propose(fleet, THREE_RACKS)
    assert [note.partition(":")[0] for note in report["notes"]] == [f"cannot ask {name} for a review" for name in wrong]
    assert github.review_requests == ["ana"]
    assert report["autoMerge"]["on"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"autoMerge": True}, "name what may merge on its own"),
        ({"autoMerge": ["added"]}, "name what may merge on its own"),
        ({"autoMerge": {"add": 1}}, 'did you mean "added"'),
        ({"autoMerge": {"added": True}}, "whole number"),
        ({"autoMerge": {"added": -1}}, "autoMerge.added"),
        ({"labels": "a,b"}, "is not a label"),
        ({"labels": list(map(str, range(21)))}, "over the limit of 20"),
        ({"reviewers": "ana, ben"}, "is not a user's name"),
    ],
)
def test_a_mistake_in_the_options_is_named(fleet, options, message):
    declare(fleet, pullRequest=options)
    assert message in fleet.run("validate", status=1).stderr
