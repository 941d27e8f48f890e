"""What users stored or wrote against a release keeps working. The fixtures here are only ever added to."""

import shutil
from pathlib import Path

import click
import pytest

from gitopsgen import errors
from gitopsgen.cli import main
from gitopsgen.reconcile import Finding, Outcome, Plan, plan, reconcile
from tests.support.small_cluster import CONF, LOCK, cable, declared

HERE = Path(__file__).parent


@pytest.fixture
def hall(fleet):
    shutil.copytree(HERE / "format-1", fleet.root / "clusters/hall")
    fleet.run("render")
    return fleet


def test_a_lock_of_format_1_loses_nothing(hall):
    """With a later format, compare the migrated lock here instead."""
    assert (hall.root / "clusters/hall/topology.lock.yaml").read_text() == (
        HERE / "format-1/topology.lock.yaml"
    ).read_text()
    hall.run("validate")


def test_a_lock_and_declaration_of_format_1_mean_what_they_meant(hall):
    assert hall.paths("hall") == {
        **dict.fromkeys(["gpu-1", "gpu-3"], ("rack-1", "spine")),
        **dict.fromkeys(["gpu-2", *(f"gpu-{number}" for number in range(5, 11))], ("leaf-2", "spine")),
        **dict.fromkeys(["gpu-11", "gpu-12", "burst-1"], ("0123", "spine")),
    }
    assert [line for line in hall.rendered("slurm/topology.conf", "hall").splitlines() if line[:1] != "#"] == [
        "BlockName=nvl-c Nodes=gpu-[11-12]",
        "BlockName=nvl-2 Nodes=gpu-[5-10]",
        "BlockName=nvl-1.a Nodes=gpu-[1-3]",
        "BlockName=nvl-1.b",
        "BlockSizes=6,12",
    ]
    second_shard = hall.objects("manifests/nodeLabels/001", "Node", "hall")
    assert [node["metadata"]["name"] for node in second_shard] == ["gpu-11", "gpu-12"]
    nodes = {node["metadata"]["name"]: node["metadata"] for node in hall.objects(kind="Node", cluster="hall")}
    assert ("gpu-7" in nodes, nodes["gpu-4"].get("labels", {})) == (False, {})


@pytest.mark.parametrize("line", (HERE / "flags.txt").read_text().splitlines(), ids=lambda line: line.split()[0])
def test_every_released_command_and_flag_is_there(line):
    verb, *flags = line.split()
    offered = set()
    for option in main.get_command(None, verb).params:
        choices = option.type.choices if isinstance(option.type, click.Choice) else ()
        offered |= {*option.opts, *(f"{flag}={choice}" for flag in option.opts for choice in choices)}
    assert set(flags) - offered == set()


def test_a_program_that_uses_the_whole_python_api_runs(fleet):
    declared(fleet, overrides=[{"nodes": "gpu-01", "group": "leaf-2", "reason": "recabled"}])
    options = {"allow_large_change": False, "forget": (), "forget_missing": False, "drop_retired": False}
    (done,) = reconcile(repo=fleet.root, clusters=["demo"], **options)
    assert (done.cluster, done.status, done.error, done.notes) == ("demo", 0, None, ())
    assert done.commit == fleet.git("rev-parse", "HEAD")

    cable(fleet, {"leaf-1": "gpu-[01-07]", "leaf-2": "gpu-[09-17]"})
    (seen,) = plan(str(fleet.root), "demo", **options)
    changes, files = seen.plan, seen.plan.files
    assert (type(seen), type(changes), type(changes.findings[0])) == (Outcome, Plan, Finding)
    assert (changes.cluster, changes.has_changes, changes.held, changes.large) == ("demo", True, ("gpu-08",), None)
    assert [changes.nodes(kind) for kind in ("added", "removed", "moved", "extended")] == [("gpu-17",), (), (), ()]
    assert (files.added, {LOCK, CONF} <= set(files.changed), files.removed) == ((), True, ())
    assert [(finding.nodes, "recabled" in finding.message, bool(finding.kind)) for finding in changes.findings] == [
        (("gpu-01",), True, True)
    ]

    with pytest.raises(errors.GitopsgenError) as caught:
        plan(fleet.root, "other")
    assert (type(caught.value), len(caught.value.problems)) == (errors.InputError, 1)
    kinds = errors.InputError, errors.DiscoveryError, errors.RenderError, errors.PublishError, errors.GuardError
    assert [kind.status for kind in kinds] == [1, 1, 1, 1, 4]
