"""What must hold on every forge: our stand-ins for GitHub and GitLab, and a real Gitea."""

from datetime import UTC, datetime

import pytest

from tests.support.gitea import gitea
from tests.support.github_reviews import ReviewingGitHub
from tests.support.gitlab import GitLab
from tests.support.remotes import BRANCH, before_pushes, tip
from tests.support.sick_fabric import cut_uplink, scan, sound
from tests.support.sites import GiteaSite, GitHubSite, GitLabSite
from tests.support.small_cluster import CONF, THREE_RACKS, TWO_RACKS, cable, commit_all, declare

pytestmark = pytest.mark.slow

FOUR_RACKS = THREE_RACKS | {"leaf-4": "gpu-[25-32]"}
DEAD, ALSO_DEAD = "gpu-001 mlx5_0", "gpu-010 mlx5_1"


@pytest.fixture(scope="module")
def real_gitea():
    with gitea() as running:
        running.add_user("ana")
        running.add_user("ben")
        yield running


@pytest.fixture(params=["github", "gitlab", pytest.param("gitea", marks=pytest.mark.real)])
def empty_site(request, tmp_path, monkeypatch):
    if request.param == "gitea":
        site = GiteaSite(request.getfixturevalue("real_gitea"))
    else:
        kind, stand_in = (GitHubSite, ReviewingGitHub) if request.param == "github" else (GitLabSite, GitLab)
        site = kind(stand_in(tmp_path).__enter__())
        request.addfinalizer(site.server.__exit__)
    monkeypatch.setenv("GITOPSGEN_TOKEN", site.token)
    return site


@pytest.fixture
def site(empty_site, fleet, tmp_path):
    """A cluster of two racks, whose scan is no part of the repository."""
    fleet.write(".gitignore", "model.yaml\n")
    declare(fleet)
    cable(fleet, TWO_RACKS)
    commit_all(fleet)
    fleet.run("reconcile")
    empty_site.host(fleet, tmp_path)
    return empty_site


@pytest.fixture
def cabled_site(empty_site, fleet, tmp_path):
    """A cluster whose cables are known, and sound."""
    sound(fleet)
    empty_site.host(fleet, tmp_path)
    return empty_site


def keep_issues(fleet, *flags, status=0):
    return fleet.run("reconcile", "--health-issue", *flags, status=status)


def issue_summary(site):
    return [(issue.state, len(site.comments("issues", number))) for number, issue in enumerate(site.issues(), 1)]


def test_a_pull_request_is_opened_left_alone_updated_and_merged(site):
    assert site.link in site.propose(THREE_RACKS).stdout
    first, [opened] = site.tip(), site.pulls()
    assert opened.title == "demo: 8 nodes added"

    site.propose(None, status=1)
    assert (site.tip(), site.pulls()) == (first, [opened])

    site.propose(FOUR_RACKS)
    assert site.tip() != first
    assert [pull.title for pull in site.pulls()] == ["demo: 16 nodes added"]

    site.merge(1)
    assert "no change" in site.propose(FOUR_RACKS).stdout
    assert site.states() == ["merged"]
    site.person.switch_to("main")
    site.person.run("render", "--check")
    assert "gpu-[25-32]" in (site.person.root / CONF).read_text()


def test_an_unchanged_rerun_only_reads(site, fleet):
    site.propose(THREE_RACKS)
    first = site.tip()
    cable(fleet, THREE_RACKS)
    log = fleet.run("reconcile", "--pull-request", "-v").stderr
    assert [method for method in ("GET", "POST", "PUT", "PATCH") if f"{method} http" in log] == ["GET"]
    assert site.tip() == first


def test_a_persons_commit_stops_the_bot_until_it_is_merged(site):
    site.propose(THREE_RACKS)
    site.person.switch_to(BRANCH)
    site.person.write("NOTES.md", "Rack 3 is on loan.\n")
    site.person.publish(BRANCH)
    theirs = site.tip()
    site.propose(FOUR_RACKS)
    site.propose(TWO_RACKS)
    assert (site.tip(), site.states()) == (theirs, ["open"])
    [comment] = site.comments("pulls", 1)
    assert theirs in comment

    site.merge(1, squash=True)
    site.propose(FOUR_RACKS)
    assert site.states() == ["merged", "open"]


def test_who_closed_a_pull_request_decides_whether_it_comes_back(site):
    site.propose(THREE_RACKS)
    first = site.tip()
    site.propose(TWO_RACKS)
    assert (site.states(), site.tip()) == (["closed"], first)
    site.propose(THREE_RACKS)
    site.settle()
    assert site.states() == ["closed", "open"]

    site.edit("pulls", 2, state="closed")
    site.delete_branch()
    assert "was closed" in site.propose(THREE_RACKS).stderr
    assert (site.states(), site.tip()) == (["closed", "closed"], "")
    site.propose(FOUR_RACKS)
    assert site.states() == ["closed", "closed", "open"]


def test_a_merged_change_that_was_reverted_is_proposed_again(site):
    before = tip(site.person)
    site.propose(THREE_RACKS)
    site.merge(1)
    site.person.switch_to("main")
    site.person.git("checkout", before, "--", "clusters")
    site.person.publish()
    site.propose(THREE_RACKS)
    assert site.states() == ["merged", "open"]
    site.person.switch_to(BRANCH)
    assert site.person.git("rev-parse", "HEAD^") == tip(site.person)


def test_what_a_person_puts_in_front_of_the_title_stays(site):
    site.propose(THREE_RACKS)
    for theirs, racks, title in [
        ("demo: 8 nodes added", FOUR_RACKS, "demo: 16 nodes added"),
        ("Not before Monday", THREE_RACKS, "Not before Monday - demo: 8 nodes added"),
    ]:
        site.edit("pulls", 1, title=site.draft_prefix + theirs)
        site.propose(racks)
        assert [pull.title for pull in site.pulls()] == [site.draft_prefix + title]


def test_the_pull_request_of_a_deleted_cluster_is_found_on_a_later_page_and_closed(site):
    site.propose(THREE_RACKS)
    for branch in ("one", "two"):
        site.person.write("NOTES.md", branch)
        site.person.publish(branch)
        site.open_pull_request(branch)
    site.person.switch_to("main")
    site.person.git("rm", "-r", "--quiet", "clusters")
    site.person.publish()
    assert "the cluster is gone" in site.propose(None).output
    assert (site.states(), site.tip()) == (["closed", "open", "open"], "")


def test_a_wrong_token_is_explained_and_not_repeated(site, monkeypatch):
    monkeypatch.setenv("GITOPSGEN_TOKEN", "expired-token")
    said = site.propose(THREE_RACKS, status=1).stderr
    assert ("wrong or has expired" in said, "expired-token" in said, site.tip()) == (True, False, "")


def test_labels_and_reviewers_add_up_and_one_that_fails_costs_only_a_note(site):
    for label, reviewer in [("topology", "ana"), ("ring: canary", "ben"), ("topology", "nobody")]:
        declare(site.person, pullRequest={"labels": [label], "reviewers": [reviewer]})
        site.person.publish()
        said = site.propose(THREE_RACKS).stderr
    assert "cannot ask nobody for a review" in said
    assert (sorted(site.pulls()[0].labels), site.reviewers()) == (["ring: canary", "topology"], ["ana", "ben"])


def test_auto_merge_needs_a_required_check_and_ends_before_a_larger_change_is_pushed(site, monkeypatch):
    declare(site.person, pullRequest={"autoMerge": {"added": 8}})
    site.person.publish()
    assert "main requires no check" in site.propose(THREE_RACKS).output
    assert not site.will_merge()
    site.require_check()
    site.settle()
    site.propose(THREE_RACKS)
    assert site.will_merge()

    at_the_push = []
    before_pushes(monkeypatch, lambda: at_the_push.append(site.will_merge()))
    site.propose(FOUR_RACKS)
    assert (at_the_push, site.will_merge(), site.states()) == ([False], False, ["open"])


@pytest.fixture
def merging_site(site):
    """Its pull request adds a rack, and has auto-merge on."""
    declare(site.person, pullRequest={"autoMerge": {"added": 8}})
    site.person.publish()
    site.require_check()
    site.propose(THREE_RACKS)
    assert site.will_merge()
    return site


def test_auto_merge_ends_with_a_failed_run_returns_with_a_good_one_and_ends_with_the_rule(merging_site):
    site = merging_site
    site.propose(None, status=1)
    assert not site.will_merge()
    site.propose(THREE_RACKS)
    assert site.will_merge()
    declare(site.person)
    site.person.publish()
    site.propose(THREE_RACKS)
    assert not site.will_merge()
    assert "no autoMerge rule" in site.pulls()[0].body


def test_auto_merge_that_a_person_cancelled_stays_off_also_for_a_new_commit(merging_site):
    merging_site.cancel_auto_merge()
    for racks in (THREE_RACKS, TWO_RACKS | {"leaf-3": "gpu-17"}):
        assert "turned it off" in merging_site.propose(racks).stdout
        assert not merging_site.will_merge()


def test_auto_merge_ends_when_a_person_commits_on_the_branch(merging_site):
    person = merging_site.person
    person.switch_to(BRANCH)
    person.write("NOTES.md", "On loan\n")
    person.publish(BRANCH)
    merging_site.propose(THREE_RACKS)
    assert not merging_site.will_merge()


def test_auto_merge_ends_when_the_pull_request_is_withdrawn(merging_site):
    merging_site.propose(TWO_RACKS)
    assert (merging_site.states(), merging_site.will_merge()) == (["closed"], False)


def test_one_issue_is_opened_edited_commented_closed_and_reopened(cabled_site, fleet):
    site = cabled_site
    keep_issues(fleet, "--pull-request")
    assert site.issues() == []
    scan(fleet, DEAD, off=["gpu-016"])
    keep_issues(fleet, "--pull-request")
    [opened], today = site.issues(), datetime.now(UTC).date().isoformat()
    assert (opened.title, opened.labels) == ("demo: fabric health", ["fabric-health"])
    assert f"**held** since {today}: `gpu-016" in opened.body

    site.edit("issues", 1, body=opened.body.replace(today, "2020-01-02"))
    log = keep_issues(fleet, "--pull-request", "-v").stderr
    assert ("PATCH" in log, "PUT" in log) == (False, False)
    scan(fleet, DEAD, edit=cut_uplink)
    keep_issues(fleet, "--pull-request")
    assert issue_summary(site) == [("open", 0)]
    assert "**error** since 2020-01-02" in site.issues()[0].body

    scan(fleet, DEAD, ALSO_DEAD)
    keep_issues(fleet, "--push")
    keep_issues(fleet)
    assert issue_summary(site) == [("open", 1)]
    assert "gpu-010" in site.comments("issues", 1)[0]

    scan(fleet)
    keep_issues(fleet)
    assert issue_summary(site) == [("closed", 1)]
    scan(fleet, DEAD)
    keep_issues(fleet)
    assert issue_summary(site) == [("open", 2)]


def test_a_persons_title_text_and_closing_of_an_issue_stand(cabled_site, fleet):
    site = cabled_site
    scan(fleet, DEAD)
    keep_issues(fleet)
    body = f"cc the night shift\n\n{site.issues()[0].body}".replace("\n", "\r\n")
    site.edit("issues", 1, title="RMA 4411", body=body, state="closed")
    assert "stays closed" in keep_issues(fleet).stderr
    assert issue_summary(site) == [("closed", 0)]
    scan(fleet, DEAD, ALSO_DEAD)
    keep_issues(fleet)
    [issue] = site.issues()
    assert (issue.state, issue.title, issue.body.splitlines()[0]) == ("open", "RMA 4411", "cc the night shift")


def test_each_cluster_has_its_own_issue_until_it_is_gone(empty_site, fleet, tmp_path):
    sound(fleet, "demo", "other", "third")
    empty_site.host(fleet, tmp_path)
    for cluster in ("demo", "other", "third"):
        scan(fleet, DEAD, cluster=cluster)
    keep_issues(fleet)
    fleet.git("rm", "-r", "--quiet", "clusters/other")
    fleet.git("commit", "--message", "Retire a cluster")
    fleet.git("push", "--quiet", "origin", "main")
    keep_issues(fleet, "--pull-request", "--cluster", "demo")
    assert [issue.state for issue in empty_site.issues()] == ["open", "closed", "open"]


def test_a_repository_without_issues_still_gets_its_pull_request(cabled_site, fleet):
    cabled_site.turn_off_issues()
    scan(fleet, "gpu-020 mlx5_2", units=3)
    assert "has issues turned off" in keep_issues(fleet, "--pull-request").stderr
    assert "missing-link/" in cabled_site.pulls()[0].body
