"""What the workflows promise as files, and the steps of the pull-request check, run with bash."""

import itertools
import json
import shutil
import subprocess
import sys

import pytest

from gitopsgen.commands.init.pin import PIN
from gitopsgen.commands.init.workflows import workflow_files
from gitopsgen.outputs.templates import Templates
from tests.support.actions import INSTALL, Job, workflow
from tests.support.shared import PROJECT
from tests.support.small_cluster import CONF, THREE_RACKS, cable, commit_all, reconciled

pytestmark = pytest.mark.slow


@pytest.fixture
def new_fleet(fleet):
    fleet.run("init", "other", "--source", "model", "--gitopsgen-url", "https://git.example.com/gitopsgen.git@v1")
    return fleet


@pytest.fixture
def branch(new_fleet):
    reconciled(new_fleet)
    new_fleet.git("update-ref", "refs/remotes/origin/main", "HEAD")
    new_fleet.git("switch", "--detach")
    return new_fleet


def review(fleet, event=None):
    commit_all(fleet)
    return Job(fleet.root, "check", "review", event or {"github.base_ref": "main"})


def check(fleet):
    return Job(fleet.root, "check", "check", {"matrix.name": "demo"})


def test_our_own_workflows_follow_from_the_templates():
    for path, text in workflow_files(Templates({}), pinned=False).items():
        assert (PROJECT / path).read_text() == text, "run `python -m gitopsgen.commands.init.workflows`"


@pytest.mark.parametrize("name", ["reconcile", "check"])
def test_no_script_holds_an_expression_and_no_checkout_keeps_a_token(new_fleet, name):
    steps = [step for job in workflow(new_fleet.root, name)["jobs"].values() for step in job["steps"]]
    assert [step for step in steps if "${{" in step.get("run", "")] == []
    assert {step["with"]["persist-credentials"] for step in steps if "checkout" in step.get("uses", "")} == {False}


@pytest.mark.parametrize(("name", "first", "job"), [("reconcile", "list", "reconcile"), ("check", "review", "check")])
def test_a_matrix_is_skipped_when_empty_and_outlives_a_failed_cluster(new_fleet, name, first, job):
    definition = workflow(new_fleet.root, name)["jobs"][job]
    assert definition["if"] == f"needs.{first}.outputs.clusters != '[]'"
    assert definition["strategy"]["fail-fast"] is False


def test_the_check_has_no_secret_no_write_permission_and_no_runner_of_a_cluster(new_fleet):
    whole = workflow(new_fleet.root, "check")
    assert [word for word in ("secrets.", "github.token", '"write"') if word in json.dumps(whole)] == []
    assert {job["runs-on"] for job in whole["jobs"].values()} == {"ubuntu-latest"}
    assert (whole["on"], whole["permissions"]) == ({"pull_request": None, "merge_group": None}, {"contents": "read"})


def test_the_required_check_passes_only_if_all_that_had_to_run_passed(new_fleet):
    jobs = workflow(new_fleet.root, "check")["jobs"]
    assert (jobs["topology"]["if"], set(jobs["topology"]["needs"])) == ("always()", jobs.keys() - {"topology"})
    results, some = ("success", "failure", "cancelled", "skipped"), '[{"name": "demo"}]'
    keys = ("needs.review.result", "needs.check.result", "needs.review.outputs.clusters")
    passing = {
        case
        for case in itertools.product(results, results, ("[]", some))
        if Job(new_fleet.root, "check", "topology", zip(keys, case, strict=True)).run() is None
    }
    assert passing == {("success", "success", some), ("success", "skipped", "[]")}


@pytest.mark.parametrize(
    "pin",
    [
        None,
        Templates({}).render("init/requirements.txt.j2", pin=None),
        "gitopsgen\n",
        "gitopsgen==0.1.0\n",
        "gitopsgen @ git+ssh://git@git.example.com/gitopsgen.git\n",
    ],
    ids=["no file", "not filled in", "bare name", "version", "no commit"],
)
def test_without_a_git_pin_nothing_is_installed(new_fleet, pin):
    (new_fleet.root / PIN).unlink()
    if pin:
        new_fleet.write(PIN, pin)
    job = Job(new_fleet.root, "reconcile", "list", PIP_NO_INDEX="1")
    assert job.run(install=True) == INSTALL
    assert f"{PIN} needs the line: gitopsgen @ git+https://" in job.log
    assert not (job.temp / "gitopsgen").exists()


@pytest.mark.parametrize("fitting", ["python3", "python3.12", None])
def test_a_runners_own_python_is_used_if_it_is_new_enough(new_fleet, tmp_path, fitting):
    (folder := tmp_path / "bin").mkdir()
    for name in {"python3", fitting} - {None}:
        version = (3, 12) if name == fitting else (3, 9)
        code = f"import sys; sys.version_info = {version}; $2"
        (folder / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "{code}"\n')
        (folder / name).chmod(0o755)
    job = Job(new_fleet.root, "reconcile", "reconcile")
    _, look, download, *_ = job.definition["steps"]
    subprocess.run([shutil.which("bash"), "-ec", look["run"]], env=job.env | {"PATH": folder}, check=True)
    assert job.exported.get("OWN_PYTHON") == fitting
    assert download["if"] == "env.OWN_PYTHON == ''"


@pytest.mark.parametrize(
    "event", [{"github.base_ref": "main"}, {"github.event.merge_group.base_ref": "refs/heads/main"}]
)
def test_an_added_rack_is_summarised_and_only_its_cluster_is_checked(branch, event):
    cable(branch, THREE_RACKS)
    branch.run("reconcile", "--cluster", "demo")
    job = review(branch, event).passed()
    assert list(job.matrix) == ["demo"]
    assert "8 nodes added" in job.summary
    check(branch).passed()


def test_a_hand_edit_fails_the_check(branch):
    branch.write(CONF, (branch.root / CONF).read_text() + "# mine\n")
    assert check(branch).run() == "Check that the files are up to date"


def test_a_broken_declaration_fails_under_its_name(branch):
    branch.put("cluster.yaml", "spec: [")
    job = review(branch)
    job.run()
    assert list(job.matrix) == ["demo"]
    assert check(branch).run() == "Validate"


def test_a_deleted_cluster_gets_no_job_but_shows_in_the_summary(branch):
    branch.git("rm", "-r", "clusters/demo")
    job = review(branch).passed()
    assert job.outputs == {"clusters": "[]"}
    assert "demo" in job.summary


def test_a_missing_base_fails_instead_of_checking_nothing(branch):
    assert Job(branch.root, "check", "review", {"github.base_ref": "gone"}).run() == "List the touched clusters"


PINNED = "gitopsgen{} @ git+https://git.example.com/gitopsgen.git@v1\n-c ours.txt\n"
# Stands in for Python, pip and uv, and logs what each is asked to install.
INSTALLER = """#!/bin/bash
case "${0##*/} $*" in
  "python3 -m venv"*) mkdir -p "$4/bin"; cp "$0" "$4/bin/pip"; cp "$0" "$4/bin/uv";;
  "pip config list") echo "$SETTINGS";;
  *--requirement*) echo "${0##*/} got"; cat "${@: -1}"; [[ ${0##*/} != "$FAILING" ]];;
esac
"""


def installed(fleet, name, job, context=(), **env):
    fleet.write(PIN, PINNED.format("[aws, oci]"))
    (python := fleet.root.parent / "python3").write_text(INSTALLER)
    python.chmod(0o755)
    job = Job(fleet.root, name, job, context, OWN_PYTHON=str(python), **env)
    job.definition["steps"] = [step for step in job.definition["steps"] if step.get("name") == INSTALL]
    log = job.passed(install=True).log
    assert list(fleet.root.glob(".requirements*")) == []
    return log


@pytest.mark.parametrize(("name", "job"), [("check", "review"), ("check", "check"), ("reconcile", "list")])
def test_a_job_that_discovers_nothing_installs_no_extra(new_fleet, name, job):
    assert installed(new_fleet, name, job, {"matrix.extras": "aws"}) == "uv got\n" + PINNED.format("")


def test_a_clusters_job_installs_its_own_extras_or_if_they_are_unknown_those_of_the_pin(new_fleet):
    new_fleet.run("init", "cloud", "--source", "aws")
    new_fleet.put("cluster.yaml", "spec: [", "unknown")
    jobs = json.loads(Job(new_fleet.root, "reconcile", "list").passed().outputs["clusters"])
    logs = {
        job["name"]: installed(new_fleet, "reconcile", "reconcile", {"matrix.extras": job["extras"]}) for job in jobs
    }
    wanted = {"cloud": "[aws]", "other": "", "unknown": "[aws, oci]"}
    assert logs == {name: "uv got\n" + PINNED.format(extras) for name, extras in wanted.items()}


def test_pip_installs_where_it_has_a_mirror_and_where_uv_fails(new_fleet):
    with_pip = "Installing with pip.\npip got\n" + PINNED.format("")
    assert installed(new_fleet, "check", "check", SETTINGS="global.index-url='https://example.com'") == with_pip
    assert installed(new_fleet, "check", "check", FAILING="uv") == "uv got\n" + PINNED.format("") + with_pip
