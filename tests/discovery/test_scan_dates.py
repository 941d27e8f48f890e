import os
from datetime import UTC, datetime

import pytest

from tests.discovery.sources import test_lldp
from tests.support.dump_forms import link_info
from tests.support.fabric import fat_tree

DUMP = "clusters/demo/dump.txt"
COMMITTED, WRITTEN = datetime(2024, 3, 1, tzinfo=UTC), datetime(2025, 5, 1, tzinfo=UTC)


@pytest.fixture
def commit(fleet, monkeypatch):
    def commit():
        monkeypatch.setenv("GIT_COMMITTER_DATE", COMMITTED.isoformat())
        fleet.git("add", "--all")
        fleet.git("commit", "--message", "Save a scan")

    return commit


@pytest.mark.parametrize(
    ("text", "date"),
    [
        (fat_tree().dump(), datetime(2026, 1, 1).astimezone()),
        ("# scanned 2026-02-03T04:00:00+02:00\n" + fat_tree().dump(), datetime(2026, 2, 3, 2, tzinfo=UTC)),
        ("# scanned 2026-02-03T04:00:00Z\n" + link_info(fat_tree()), datetime(2026, 2, 3, 4, tzinfo=UTC)),
        (fat_tree().dump().replace("Jan  1", "Jan 99"), COMMITTED),
        (link_info(fat_tree()), COMMITTED),
    ],
    ids=["header", "comment and header", "comment", "broken header", "no date"],
)
def test_a_scan_s_own_date_goes_before_that_of_its_commit(fleet, commit, text, date):
    fleet.declare()
    fleet.put("dump.txt", text)
    commit()
    assert fleet.cabling().scanned == {DUMP: date}


@pytest.mark.parametrize("was_committed", [False, True])
def test_a_scan_that_git_does_not_have_is_as_old_as_its_file(fleet, commit, was_committed):
    fleet.declare()
    if was_committed:
        fleet.put("dump.txt", link_info(fat_tree(hosts=2)))
        commit()
    fleet.put("dump.txt", link_info(fat_tree()))
    os.utime(fleet.root / DUMP, (WRITTEN.timestamp(),) * 2)
    assert fleet.cabling().scanned == {DUMP: WRITTEN}


def test_a_pattern_of_files_is_one_scan(fleet, commit):
    test_lldp.declare(fleet, test_lldp.outputs())
    commit()
    assert fleet.cabling().scanned == {f"clusters/demo/{kind}/*.json": COMMITTED for kind in ("hosts", "switches")}


def test_a_command_s_scan_has_a_date_only_if_no_time_zone_explains_its_age(fleet):
    fleet.declare(discovery=[{"source": "infiniband", "command": ["cat", "dump.txt"]}])
    fleet.put("dump.txt", fat_tree().dump().replace("2026", "2020"))
    assert list(fleet.cabling().scanned) == ["output of cat"]
    fleet.put("dump.txt", fat_tree().dump().replace("Thu Jan  1 00:00:00 2026", datetime.now(UTC).ctime()))
    assert fleet.cabling().scanned == {}
