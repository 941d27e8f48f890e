"""`--health-issue` against a real Gitea, with nothing given but the remote's URL and a token."""

import base64
import itertools
import uuid
from datetime import UTC, datetime

import pytest

from tests.support.gitea import gitea
from tests.support.sick_fabric import cut_uplink, name_with_markup, scan, sound

pytestmark = pytest.mark.real

DEAD, ALSO_DEAD = "gpu-001 mlx5_0", "gpu-010 mlx5_1"


@pytest.fixture(scope="module")
def server():
    with gitea() as running:
        yield running


class Site:
    def __init__(self, server, fleet, clusters):
        self.server, self.fleet, name = server, fleet, uuid.uuid4().hex
        server.call("POST", "/user/repos", name=name, private=True, default_branch="main")
        self.path = f"/repos/acme/{name}"
        sound(fleet, *clusters)
        basic = base64.b64encode(f"acme:{server.token}".encode()).decode()
        fleet.git("config", "http.extraHeader", f"Authorization: Basic {basic}")
        fleet.git("remote", "add", "origin", f"{server.url}/acme/{name}.git")
        fleet.git("push", "--quiet", "origin", "main")

    def call(self, method, path="", **fields):
        return self.server.call(method, self.path + path, **fields)

    def run(self, *flags, status=0):
        return self.fleet.run("reconcile", "--health-issue", *flags, status=status)

    def issues(self):
        pages = (self.call("GET", f"/issues?state=all&type=issues&page={page}") for page in itertools.count(1))
        return sorted(itertools.chain(*itertools.takewhile(bool, pages)), key=lambda issue: issue["number"])

    def summary(self):
        return [(issue["state"], issue["comments"]) for issue in self.issues()]


@pytest.fixture
def site(server, fleet, monkeypatch):
    monkeypatch.setenv("GITOPSGEN_TOKEN", server.token)
    return Site(server, fleet, ("demo", "other", "third"))


def test_one_issue_is_opened_edited_commented_closed_and_reopened(site, fleet):
    site.run("--pull-request")
    assert site.issues() == []
    scan(fleet, DEAD, off=["gpu-016"])
    site.run("--pull-request")
    [opened], today = site.issues(), datetime.now(UTC).date().isoformat()
    assert (opened["title"], opened["labels"][0]["name"]) == ("demo: fabric health", "fabric-health")
    assert f"**held** since {today}: `gpu-016" in opened["body"]

    aged = opened["body"].replace(today, "2020-01-02")
    site.call("PATCH", "/issues/1", body=aged)
    assert "PATCH" not in site.run("--pull-request", "-v").stderr
    scan(fleet, DEAD, edit=cut_uplink)
    site.run("--pull-request")
    assert site.summary() == [("open", 0)]
    assert "**error** since 2020-01-02" in site.issues()[0]["body"]

    scan(fleet, DEAD, ALSO_DEAD)
    site.run("--push")
    site.run()
    fleet.put("dump.txt", "")
    site.run(status=1)
    assert site.summary() == [("open", 1)]
    assert "gpu-010" in site.call("GET", "/issues/1/comments")[0]["body"]

    scan(fleet)
    site.run()
    assert site.summary() == [("closed", 1)]
    scan(fleet, DEAD)
    site.run()
    assert site.summary() == [("open", 2)]


def test_a_persons_title_text_and_closing_stand(site, fleet):
    scan(fleet, DEAD)
    site.run()
    body = f"cc the night shift\n\n{site.issues()[0]['body']}".replace("\n", "\r\n")
    site.call("PATCH", "/issues/1", title="RMA 4411", body=body, state="closed")
    assert "stays closed" in site.run().stderr
    assert site.summary() == [("closed", 0)]
    scan(fleet, DEAD, ALSO_DEAD)
    site.run()
    [issue] = site.issues()
    assert (issue["state"], issue["title"], issue["body"].splitlines()[0]) == ("open", "RMA 4411", "cc the night shift")


def test_each_cluster_has_its_own_issue_until_it_is_gone_even_if_the_label_is_made_twice(site, fleet):
    for cluster in ("demo", "other", "third"):
        scan(fleet, DEAD, cluster=cluster)
    site.run()
    site.run()
    site.call("POST", "/labels", name="fabric-health", color="#ffffff")
    fleet.git("rm", "-r", "--quiet", "clusters/other")
    fleet.git("commit", "--message", "Retire a cluster")
    fleet.git("push", "--quiet", "origin", "main")
    site.run("--pull-request", "--cluster", "demo")
    assert [issue["state"] for issue in site.issues()] == ["open", "closed", "open"]


@pytest.mark.parametrize("tracker", [None, {"external_tracker_url": "https://tracker.example.com"}])
def test_a_repository_without_issues_still_gets_its_pull_request(site, fleet, tracker):
    site.call("PATCH", has_issues=bool(tracker), external_tracker=tracker)
    scan(fleet, "gpu-020 mlx5_2", units=3)
    assert "has issues turned off" in site.run("--pull-request").stderr
    assert "missing-link/" in site.call("GET", "/pulls/1")["body"]


def test_a_member_who_may_only_read_opens_no_issue(site, fleet, monkeypatch):
    monkeypatch.setenv("GITOPSGEN_TOKEN", site.server.add_user("reader"))
    site.call("PUT", "/collaborators/reader", permission="read")
    site.call("POST", "/labels", name="fabric-health", color="#ffffff")
    scan(fleet, DEAD)
    assert "must be allowed to write issues" in site.run().stderr
    assert site.issues() == []


def test_gitea_renders_a_switchs_name_as_text(site, fleet):
    scan(fleet, edit=name_with_markup)
    site.run()
    fields = {"Text": site.issues()[0]["body"], "Mode": "comment", "Context": site.path.removeprefix("/repos/")}
    html = site.server.api.post("/markdown", json=fields).text
    assert "onerror" in html
    assert ("<img" in html, "<a " in html, "first seen" in html) == (False, False, False)
