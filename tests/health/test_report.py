"""What holds for every rule: ids, accepted faults, old scans, and that a reconcile goes on regardless."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from gitopsgen import health
from tests.health import sweep
from tests.health.site import cut
from tests.support.fabric import fat_tree

SCANNED = datetime(2026, 1, 1).astimezone(UTC)
LINK, UPLINK, SLOW = "missing-link/gpu-010", "missing-uplink/su-02-leaf-1", "slow-link/su-01-leaf-0/1"


def sick():
    fabric = fat_tree(spines=8)
    fabric.remove("gpu-010 mlx5_2")
    cut(fabric, "su-02-leaf-1", "pod-1-spine-2")
    fabric.set_rate("gpu-001 mlx5_0", "1xSDR")
    return fabric


@pytest.mark.parametrize("at_once", [1, 3])
def test_injected_faults_are_found_and_none_is_made_up(tmp_path, at_once):
    outcomes = sweep.sweep(tmp_path, at_once, 150)
    assert outcomes["all"]["false"] == 0
    for fault in sweep.FAULTS:
        # The first or last spine of a fabric's only pod leaves no trace.
        assert outcomes[fault]["found"] > (0.8 if fault == "Dead spine" else 6) * outcomes[fault]["missed"], fault


@pytest.mark.parametrize("shape", sweep.SHAPES)
def test_the_order_of_a_scan_changes_nothing_in_a_report(site, shape):
    rng = random.Random(1)
    fabric = sweep.healthy(shape, rng)
    for fault in ("Slow uplink", "Dead uplink of a leaf", "Two rails swapped", "Cable in another unit", "Dead leaf"):
        if plan := sweep.inject(fabric, shape, fault, rng):
            plan[3]()
    first, *others = (site.report(fabric.dump(seed)) for seed in (None, 1, 2, 3))
    assert first.faults
    assert others == [first] * 3


def test_one_fabric_seen_twice_has_each_fault_once_and_another_fabric_has_its_own(site):
    assert list(site.faults(sick(), sick())) == [LINK, SLOW, UPLINK]
    storage = fat_tree(first_guid=0x0B00 << 48)
    storage.remove("gpu-010 mlx5_2")
    assert f"{LINK}/fabric-2" in site.faults(sick(), storage.dump().replace("su-", "storage-"))


@pytest.mark.parametrize(
    ("entry", "accepted"),
    [
        ({"id": LINK}, [LINK]),
        ({"kind": "missing-uplink"}, [UPLINK]),
        ({"kind": "missing-uplink", "switches": "SU-02-*"}, [UPLINK]),
        ({"kind": "missing-uplink", "switches": ["lab-*", "su-02-leaf-[0-3]"]}, [UPLINK]),
        ({"kind": "missing-uplink", "switches": "su-0[12]-*"}, [UPLINK]),
        ({"kind": "missing-uplink", "switches": "su-02-leaf-[10-12]"}, []),
        ({"kind": "missing-link", "nodes": "gpu-[008-012]"}, [LINK]),
        ({"kind": "missing-link", "nodes": "gpu-001, gpu-01?"}, [LINK]),
        ({"id": LINK, "until": "2026-01-02"}, [LINK]),
        ({"kind": "missing-link", "nodes": "gpu-010", "switches": "lab-*"}, []),
        ({"kind": "missing-uplink", "nodes": "*"}, []),
        ({"kind": "slow-link", "nodes": "gpu-[["}, []),
        ({"id": "missing-link/gpu-011"}, []),
    ],
)
def test_an_entry_accepts_what_it_names_or_is_reported(site, entry, accepted):
    report = site.report(sick(), health={"accept": [{**entry, "reason": "RMA 4411"}]})
    assert [fault.id for fault in report.faults if fault.accepted and "RMA 4411" in fault.reason] == accepted
    assert (len(report.faults), report.counts.total()) == (3, 3 - len(accepted))
    assert ["cluster.yaml:4" in note and "matches no fault" in note for note in report.notes] == [True] * (not accepted)


def test_an_entry_that_ran_out_accepts_nothing_and_says_so(site):
    report = site.report(sick(), health={"accept": [{"id": LINK, "reason": "RMA", "until": "2026-01-01"}]})
    assert report.counts.total() == 3
    assert "ran out on 2026-01-01" in report.notes[0]


def test_accepting_one_dead_cable_does_not_hide_a_second(site):
    fabric = sick()
    fabric.remove("gpu-010 mlx5_3")
    assert not site.faults(fabric, health={"accept": [{"id": LINK, "reason": "RMA"}]})[f"{LINK}/2"].accepted


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"accept": [{"id": LINK}]}, "reason"),
        ({"accept": [{"reason": "x"}]}, 'give either "id" alone'),
        ({"accept": [{"id": LINK, "nodes": "a", "reason": "x"}]}, 'give either "id" alone'),
        ({"accept": [{"kind": "missing-links", "reason": "x"}]}, "missing-link"),
        ({"accept": [{"id": LINK, "reason": "x", "until": "15/01/2027"}]}, "a date such as 2027-01-15"),
        *(({"maxAge": age}, "such as 90m, 24h or 7d") for age in ("24", "0h", "-1d", "a day", "9" * 30 + "w")),
    ],
)
def test_a_wrong_option_is_refused_with_its_line(fleet, options, said):
    fleet.declare(health=options)
    assert said in (message := fleet.run("validate", status=1).output)
    assert "cluster.yaml:" in message


@pytest.mark.parametrize(
    ("hours", "max_age", "severities"),
    [
        (167, None, []),
        (169, None, ["info"]),
        (23, "24h", []),
        (25, "24h", ["error"]),
        (2, "1h30m", ["error"]),
        (169, "30d", ["info"]),
        (169, "1w", ["error"]),
    ],
)
def test_a_saved_scan_grows_old_by_its_own_date(site, hours, max_age, severities):
    report = site.report(fat_tree(), health={"maxAge": max_age}, now=SCANNED + timedelta(hours=hours))
    assert [(fault.kind, fault.severity) for fault in report.faults] == [("old-scan", each) for each in severities]


def test_an_incomplete_scan_proves_no_link_missing(site):
    text = "ibwarn: [1] mad_rpc: timed out\n" + sick().dump()
    report = site.report(text, acceptIncomplete=True, health={"accept": [{"id": LINK, "reason": "RMA"}]})
    assert [fault.id for fault in report.faults] == [SLOW]
    assert "remove the entry" not in report.notes[0]
    assert "incomplete" in report.cannot_judge


def test_hosts_whose_names_share_no_pattern_are_not_called_healthy(site):
    text = fat_tree(units=2).dump()
    for number, word in enumerate(("ash", "elm", "fir", "oak", "yew", "box", "bay", "fig"), 1):
        text = text.replace(f"gpu-00{number}", word)
    assert "name pattern" in site.report(text).cannot_judge


@pytest.mark.bug
@pytest.mark.parametrize("part", ["Survey", "slow_links", "old_scans", "accept"])
def test_a_bug_in_health_is_reported_and_changes_nothing_in_a_reconcile(fleet, monkeypatch, part):
    fleet.declare()
    fleet.put("dump.txt", sick().dump())
    monkeypatch.setattr(health, part, lambda *arguments, **options: 1 / 0)
    assert "not all could be judged" in fleet.run("reconcile").output
    assert "ZeroDivisionError" in fleet.run("health", status=None).output
    state = fleet.state()
    monkeypatch.undo()
    fleet.run("reconcile")
    assert (fleet.commits(), fleet.state()) == (1, state)


def test_faults_change_no_file_and_the_plan_still_has_its_own_findings(fleet):
    fleet.declare(health={"maxAge": "1h", "plan": "no-such-plan.csv"})
    fleet.put("dump.txt", fat_tree(spines=8).dump())
    fleet.run("reconcile")
    state, fabric = fleet.state(), sick()
    fabric.recable("gpu-016 mlx5_0", "su-01-leaf-0")
    fleet.put("dump.txt", fabric.dump())
    assert "miscabled" in [finding["kind"] for finding in fleet.report("reconcile")["findings"]]
    assert fleet.state() == state
