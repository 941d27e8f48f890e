"""A run's report holds every cluster's fate, and nothing that a CI runner would obey."""

import json
import re

import pytest

from gitopsgen.cli.report import markdown_report, report
from gitopsgen.errors import DiscoveryError
from gitopsgen.model.lock import Lock
from gitopsgen.model.topology import SettledTopology, Topology
from gitopsgen.plan.changes import compare
from gitopsgen.reconcile import Outcome

QUIET = compare("demo", Topology.from_lock(Lock()), SettledTopology(Topology.from_lock(Lock())), {}, {})
URL = "https://git.example.com/fleet/pulls/7"


@pytest.mark.parametrize("form", ["text", "markdown"])
@pytest.mark.parametrize("plan", [QUIET, None])
def test_a_push_and_a_pull_request_are_told(capsys, form, plan):
    report([Outcome("demo", plan, pushed=True, pull_request=URL)], form)
    assert re.search(rf"Pushed\..*Pull request: <?{URL}", capsys.readouterr().out, re.DOTALL)


def test_json_has_the_push_and_the_pull_request(capsys):
    report([Outcome("a", QUIET, pushed=True, pull_request=URL), Outcome("b", QUIET)], "json")
    entries = json.loads(capsys.readouterr().out)["clusters"]
    assert [(entry["pushed"], entry["pullRequest"]) for entry in entries] == [(True, URL), (False, None)]


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_no_line_is_a_workflow_command(capsys, form):
    said = "x\n::stop-commands::y ###[error]z"
    report([Outcome(" ::error::a", error=DiscoveryError(said)), Outcome("b", QUIET, notes=(said,))], form)
    out, err = capsys.readouterr()
    assert "stop-commands" in err
    assert not re.search(r"^\s*::|##\[", out + err, re.MULTILINE)
    if form == "json":
        assert json.loads(out)["clusters"][0]["errors"] == [said]


@pytest.mark.parametrize(("clusters", "all_fit"), [(40, True), (1100, False)])
@pytest.mark.slow
def test_a_fleet_of_failures_fits_a_job_summary(clusters, all_fit):
    error = DiscoveryError(*["é" * 1000] * (20 if all_fit else 2))
    text = markdown_report([Outcome("demo", QUIET), *(Outcome(f"c{n}", error=error) for n in range(clusters))])
    assert len(text.encode()) <= 1024**2
    assert text.startswith("### `c0`: failed")
    left_out = re.search(r"Left out: (\d+) clusters", text)
    assert (left_out is None) == all_fit
    assert text.count("### ") + (int(left_out[1]) if left_out else 0) == clusters + 1
