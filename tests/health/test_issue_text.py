from dataclasses import replace
from datetime import date, timedelta

import pytest

from gitopsgen.health.issue_text import Sighting, cluster_of, next_edit
from gitopsgen.model.health import Fault, HealthReport


def fault(name, severity="error", **more):
    return Fault(f"slow-link/{name}", "slow-link", severity, f"{name} is slow", **more)


A, B, MILD, OLD = fault("a"), fault("b"), fault("mild", "warning"), fault("old", "info")


class Issue:
    """An issue as a forge would keep it. Each run is a day later than the last, from 1 March."""

    def __init__(self):
        self.body, self.is_open, self.comments, self.today = "", False, {}, date(2026, 2, 28)

    def run(self, *faults, held=(), finished=True, cannot_judge=None, days=1):
        self.today += timedelta(days)
        report = HealthReport(faults, cannot_judge, links=100)
        if edit := next_edit(Sighting("demo", report, held, finished, self.today), self.body, self.is_open):
            if edit.comment and self.body:
                self.comments.setdefault(edit.comment_mark, edit.comment)
            self.body, self.is_open = edit.body, edit.is_open
        return self.body


@pytest.fixture
def issue():
    return Issue()


@pytest.mark.parametrize("faults", [(), (OLD,), (replace(A, accepted=True, reason="RMA"),)])
def test_nothing_opens_without_an_error_a_warning_or_a_held_node(issue, faults):
    assert issue.run(*faults) == ""


def test_each_fault_and_held_node_keeps_the_day_it_was_first_seen(issue):
    first = issue.run(MILD, held=["gpu-1"])
    assert issue.run(MILD, held=["gpu-1"]) == first
    body = issue.run(A, MILD, held=["gpu-1", "gpu-2"])
    assert "**error** since 2026-03-03: `a is slow`" in body
    assert "**warning** since 2026-03-01: `mild is slow`" in body
    assert "**held** since 2026-03-01: `gpu-1:" in body
    assert "**held** since 2026-03-03: `gpu-2:" in body


def test_only_a_new_error_gets_a_comment(issue):
    issue.run(A)
    issue.run(A, MILD, held=["gpu-1"])
    assert issue.comments == {}
    issue.run(A, B, MILD)
    issue.run(A, B, replace(MILD, severity="error"))
    first, second = issue.comments.values()
    assert ("b is slow" in first, "a is slow" in first, "mild is slow" in second) == (True, False, True)
    assert "**error** since 2026-03-01: `mild is slow`" not in issue.body
    assert "**error** since 2026-03-02: `mild is slow`" in issue.body


def test_a_flapping_link_gets_one_comment_a_day(issue):
    for _ in range(3):
        issue.run(A, days=0)
        issue.run(A, B, days=0)
    assert len(issue.comments) == 1


@pytest.mark.parametrize("doubt", [{"finished": False}, {"cannot_judge": "the plan cannot be read"}])
def test_a_run_in_doubt_adds_faults_and_clears_none(issue, doubt):
    first = issue.run(A)
    assert (issue.run(**doubt), issue.is_open) == (first, True)
    assert "could not check 1 more" in issue.run(B, **doubt)
    assert "since 2026-03-01: `a is slow`" in issue.run(A, B)
    assert len(issue.comments) == 1


def test_a_cluster_that_is_never_judged_in_full_still_sees_its_faults_go(issue):
    issue.run(A, cannot_judge="too few peers")
    issue.run(cannot_judge="too few peers; no speeds")
    assert issue.is_open
    assert "All is well" not in issue.run(cannot_judge="too few peers")
    assert not issue.is_open


def test_a_gap_that_came_after_a_fault_never_clears_it(issue):
    issue.run(A)
    for faults in ((B,), (B,), (), ()):
        issue.run(*faults, cannot_judge="no speeds")
    assert issue.is_open


def test_a_cluster_with_no_cables_has_an_issue_while_nodes_are_held(issue):
    issue.run(held=["gpu-1"], cannot_judge="no cables")
    assert issue.is_open
    assert "All is well" not in issue.run(cannot_judge="no cables")
    assert not issue.is_open


def test_what_a_person_closed_stays_closed_until_something_is_new(issue):
    issue.run(A, B)
    issue.is_open = False
    issue.run(A, B)
    issue.run(A, OLD)
    assert not issue.is_open
    issue.run(A, B)
    assert issue.is_open


def test_what_a_person_reopened_stays_open(issue):
    issue.run(A)
    issue.run()
    assert not issue.is_open
    issue.is_open = True
    issue.run()
    assert issue.is_open


def test_a_persons_text_stays_around_the_report(issue):
    issue.body = f"cc @oncall\n\n{issue.run(A).replace('a is slow', 'scribble')}\n\nRMA 4411"
    for faults in ((A, B), (), (B,)):
        body = issue.run(*faults)
        assert body.startswith("cc @oncall\n\n<!--")
        assert body.endswith("-->\n\nRMA 4411")
        assert "scribble" not in body


@pytest.mark.parametrize("kept", [slice(0, 0), slice(1, None), slice(0, -1)], ids=["none", "no start", "no end"])
def test_a_damaged_body_is_mended_once_and_loses_no_text(issue, kept):
    issue.body = damaged = "\n".join([*issue.run(A).splitlines()[kept], "mine"])
    mended = issue.run(A)
    assert mended.startswith(damaged)
    assert issue.run(A) == mended


def test_a_wiped_body_is_not_closed_by_a_run_that_cannot_judge(issue):
    issue.body, issue.is_open = "mine", True
    assert (issue.run(cannot_judge="no cables"), issue.is_open) == ("mine", True)


def test_a_fabrics_text_cannot_pass_for_our_marks(issue):
    odd = replace(A, message="x\n<!-- gitopsgen first seen:  -->\n<!-- gitopsgen health: other -->")
    first = issue.run(odd)
    assert issue.run(odd) == first
    assert cluster_of("renamed", first) == "demo"


@pytest.mark.slow
def test_thousands_of_faults_fit_beside_a_persons_text_and_are_new_only_once(issue):
    faults = [fault(f"{'é' * 40}-{number}", details=("x" * 200,) * 20) for number in range(5000)]
    held = [f"{number * 7919:x}-node" for number in range(3000)]
    issue.body = issue.run(MILD) + "\n\n" + "mine " * 4000 + "."
    first = issue.run(*faults, held=held)
    assert len(first.encode()) < 65_536
    assert "5,000 errors, 3,000 held nodes" in first
    assert "more; see `gitopsgen health --format json`" in first
    assert issue.run(*faults, held=held) == first
    [comment] = issue.comments.values()
    assert len(comment.encode()) < 65_536
