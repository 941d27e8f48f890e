"""SIGKILL step by step, and disks that are really full.

GITOPSGEN_EVERY_STEP=1 kills at every step. Without it, only at those that change the user's files or Git's.
"""

import copy
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.publish.faults import assert_recovers, copied, doomed, last_commit, prepare

pytestmark = pytest.mark.real

UNSHARE = ["unshare", "--map-root-user", "--mount"]
# Runs in a mount namespace of its own, and copies out what each run left on the small disk.
ON_A_SMALL_DISK = """
import json, os, shutil, subprocess, sys, tempfile
from click.testing import CliRunner
from gitopsgen.cli import main

fleet, disk, results, full, *levels = sys.argv[1:]
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk], check=True)
os.environ["TMPDIR"] = disk if full == "TMPDIR" else results
tempfile.gettempdir()
for pages in levels:
    root = shutil.copytree(fleet, f"{disk}/fleet" if full == "repository" else f"{results}/{pages}")
    room = os.statvfs(disk)
    with open(f"{disk}/filler", "wb") as filler:
        filler.write(bytes((room.f_bavail - int(pages)) * room.f_frsize))
    done = CliRunner().invoke(main, ["reconcile", "--repo", root], catch_exceptions=False)
    print(json.dumps([pages, done.exit_code, done.stderr]))
    os.remove(f"{disk}/filler")
    if full == "repository":
        shutil.move(root, f"{results}/{pages}")
"""


@pytest.mark.parametrize("run", ["first", "change"])
def test_after_a_kill_at_any_step_the_next_run_makes_the_same_commit(fleet, tmp_path, run):
    prepare(fleet, run)
    steps = doomed(undisturbed := copied(fleet, tmp_path / "undisturbed"), 0)
    assert {"inside git update-ref", "inside git reset"} <= set(steps)
    telling = ("os.rename", "os.remove /clusters", "os.remove /.git/gitopsgen-journal", "inside", "before git reset")
    points = [
        (number, victims)
        for number, name in enumerate(steps, 1)
        if os.environ.get("GITOPSGEN_EVERY_STEP") or name.startswith(telling)
        for victims in (("alone", "together") if name.startswith("inside") else ("alone",))
    ]

    def kill(point):
        doomed(victim := copied(fleet, tmp_path / f"{point[0]}-{point[1]}"), *point)
        return victim

    with ThreadPoolExecutor(2) as pool:
        for (_, victims), victim in zip(points, pool.map(kill, points), strict=True):
            assert_recovers(victim, last_commit(fleet), last_commit(undisturbed), victims == "together")


@pytest.mark.parametrize(
    ("run", "full", "levels"), [("first", "repository", 22), ("change", "repository", 26), ("change", "TMPDIR", 8)]
)
def test_a_full_disk_is_named_and_the_next_run_makes_the_same_commit(fleet, tmp_path, run, full, levels):
    if subprocess.run([*UNSHARE, "mount", "-t", "tmpfs", "tmpfs", tmp_path], capture_output=True).returncode:
        pytest.skip("this machine lets no process mount a small disk of its own")
    prepare(fleet, run)
    (undisturbed := copied(fleet, tmp_path / "undisturbed")).run("reconcile")
    (disk := tmp_path / "disk").mkdir()
    arguments = [fleet.root, disk, tmp_path, full, *map(str, range(levels))]
    command = [*UNSHARE, sys.executable, "-c", ON_A_SMALL_DISK, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert (results[0][1], results[-1][1]) == (1, 0)
    for pages, status, said in results:
        assert status == 0 or "No space left on device" in said or "Out of diskspace" in said, said
        victim = copy.copy(fleet)
        victim.root = tmp_path / pages
        assert_recovers(victim, last_commit(fleet), last_commit(undisturbed))
