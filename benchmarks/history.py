"""Times `gitopsgen history` on 1,000 commits of a 12,288-node lock, in each of which one node moves.

python -m benchmarks.history [--runs N]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.run import measure, row

NODES, COMMITS, PER_LEAF, LEAVES_PER_POD = 12_288, 1000, 32, 8
LEAVES = NODES // PER_LEAF
NODE, MOVES_EVERY = "gpu-12288", 100  # The last node takes the longest to find.
GITOPSGEN = (sys.executable, "-m", "gitopsgen")


def node_line(number: int, leaf: int) -> str:
    return f'  "gpu-{number:05}.example.com": {{"group": "leaf-{leaf % LEAVES}", "shard": 0}}\n'


def write_history(root: Path) -> None:
    groups = ['  "core": {"tier": 2}\n']
    groups += [f'  "leaf-{n}": {{"tier": 0, "parent": "pod-{n // LEAVES_PER_POD}"}}\n' for n in range(LEAVES)]
    groups += [f'  "pod-{n}": {{"tier": 1, "parent": "core"}}\n' for n in range(LEAVES // LEAVES_PER_POD)]
    nodes = [node_line(index + 1, index // PER_LEAF) for index in range(NODES)]
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", root], check=True)
    with subprocess.Popen(["git", "-C", root, "fast-import", "--quiet"], stdin=subprocess.PIPE, text=True) as git:
        assert git.stdin
        for commit in range(COMMITS):
            number = commit * 11 if commit % MOVES_EVERY else NODES
            nodes[number - 1] = node_line(number, commit)
            lock = "".join(["formatVersion: 1\ngroups:\n", *groups, "nodes:\n", *nodes, "shards: 1\n"])
            git.stdin.write(
                f"commit refs/heads/main\ncommitter A <a@example.com> {1_700_000_000 + commit * 3600} +0000\n"
                f"data 4\nMove\nM 100644 inline clusters/large/topology.lock.yaml\ndata {len(lock)}\n{lock}\n"
            )
    # As a clone has it.
    subprocess.run(["git", "-C", root, "repack", "-adfq", "--threads=1"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="the fastest of this many counts")
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as scratch:
        write_history(Path(scratch))
        for title, node in (("full", f"{NODE}.example.com"), ("short", NODE)):
            command = (*GITOPSGEN, "history", "large", node, "--repo", scratch, "--format=json")
            if len(json.loads(subprocess.check_output(command))["events"]) != COMMITS // MOVES_EVERY:
                sys.exit("the history lacks some of the node's moves")
            row(f"History, {COMMITS:,} commits, by {title} name", min(measure(*command) for _ in range(runs)))


if __name__ == "__main__":
    main()
