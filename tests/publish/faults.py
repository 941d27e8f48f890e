"""A fleet in the middle of somebody's work, real gitopsgen processes, and what must hold after a fault."""

import copy
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from tests.support.small_cluster import THREE_RACKS, cable, commit_all, declare, declared, reconciled

GITOPSGEN = [sys.executable, "-m", "gitopsgen"]
STAGED = "A  notes"
# Git runs its reference-transaction hook while it holds the branch's locks. With the index's lock it runs no hook, so
# there the shim takes that lock as Git does, and is the process that dies.
SHIM = """#!/bin/sh
[ -z "$RUN" ] && exec {git} "$@"
[ "$2" = update-ref ] && exec {git} -c core.hooksPath={folder} "$@"
(set -C; : > .git/index.lock)
kill -9 $RUN
[ $VICTIMS = together ] && kill -9 $$
sleep 0.3
rm .git/index.lock
exec {git} "$@"
"""
HOOK = """#!/bin/sh
[ "$1" = prepared ] || exit 0
kill -9 $RUN
[ $VICTIMS = together ] && kill -9 $PPID
sleep 0.3
"""


def prepare(fleet, run):
    """The next run is the `first`, or a change that adds a file, changes two and removes one."""
    if run == "first":
        declared(fleet)
    else:
        reconciled(fleet)
        declare(fleet, outputs={"graph": {}})
        cable(fleet, THREE_RACKS)
        commit_all(fleet)
    fleet.write("notes", "staged\n")
    fleet.git("add", "notes")


def copied(fleet, root):
    twin = copy.copy(fleet)
    twin.root = Path(shutil.copytree(fleet.root, root))
    return twin


def doomed(fleet, point, victims="alone", *options):
    folder = fleet.root.with_name(f"{fleet.root.name}-bin")
    folder.mkdir(exist_ok=True)
    for name, script in {"git": SHIM, "reference-transaction": HOOK}.items():
        (folder / name).write_text(script.format(git=shutil.which("git"), folder=folder))
        (folder / name).chmod(0o755)
    script = Path(__file__).with_name("doomed.py")
    command = [sys.executable, script, str(point), victims, "reconcile", *options, "--repo", fleet.root]
    environment = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == (-signal.SIGKILL if point != 0 else 0), done.stderr
    return [line.removeprefix("step: ") for line in done.stderr.splitlines() if line.startswith("step: ")]


def last_commit(fleet):
    """All but its time."""
    return fleet.git("log", "-1", "--format=%T %P %B")


def assert_recovers(fleet, old, new, git_was_killed=False):
    assert last_commit(fleet) in (old, new)
    if git_was_killed:
        remove_the_named_lock_files(fleet.run("reconcile", status=1).stderr)
    fleet.run("reconcile")
    assert last_commit(fleet) == new
    assert_tidy(fleet)


def remove_the_named_lock_files(message):
    for file in re.search(r"If none is running, remove (.*), and run again", message)[1].split(" and "):
        Path(file).unlink()


def assert_tidy(fleet):
    assert fleet.git("status", "--porcelain", "--ignored") == STAGED
    assert fleet.git("show", ":notes") == "staged"
    assert [*fleet.root.glob(".git/**/*.lock"), *fleet.root.glob(".git/gitopsgen*")] == []
