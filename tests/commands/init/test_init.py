"""`init`."""

import os

import pytest
from click.testing import CliRunner

from gitopsgen.cli import main
from gitopsgen.model.spec.sources import SOURCES
from tests.support.fabric import fat_tree

# For each source: a reply that places 8 nodes, and the program that prints it.
REPLIES = {
    "infiniband": (fat_tree(units=2).dump(), "ibnetdiscover"),
    "model": ("switches: {top: {switches: [a]}}\nblocks: [{switch: a, nodes: ['gpu-[1-8]']}]\n", None),
    "slurm": ("SwitchName=top Switches=a\nSwitchName=a Nodes=gpu-[1-8]\n", "scontrol"),
}


def works_as_written(fleet):
    assert fleet.report("reconcile")["placed"] == 8
    fleet.run("validate")


@pytest.mark.parametrize("source", REPLIES)
def test_a_declaration_with_a_file_works_as_written(fleet, tmp_path, source):
    saved = tmp_path / "scan #1: it's.txt"
    saved.write_text(REPLIES[source][0], encoding="utf-8-sig", newline="\r\n")
    fleet.run("init", "demo", "--source", source, "--file", saved)
    saved.unlink()
    works_as_written(fleet)


@pytest.mark.parametrize("source", REPLIES)
def test_a_declaration_without_a_file_works_as_written(fleet, tmp_path, monkeypatch, source):
    reply, program = REPLIES[source]
    if program:
        (tmp_path / program).write_text(f"#!/bin/sh\ncat <<'END'\n{reply}END\n")
        (tmp_path / program).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    fleet.run("init", "demo", "--source", source)
    works_as_written(fleet)


@pytest.mark.parametrize("source", sorted(SOURCES.keys() - REPLIES.keys() - {"hostnames"}))
@pytest.mark.parametrize("saved", [False, True])
def test_every_other_source_gets_a_declaration_that_loads(fleet, tmp_path, source, saved):
    (tmp_path / "reply.json").write_text("{}")
    fleet.run("init", "demo", "--source", source, *(["--file", tmp_path / "reply.json"] if saved else []))
    assert "not been discovered yet" in fleet.run("validate").stdout


@pytest.mark.parametrize("nodes", [None, "gpu-[11-12]-[01-04].example.com", "dgx-r[1-2]c[1-4]"])
def test_a_declaration_that_reads_host_names_works_as_written(fleet, nodes):
    said = fleet.run("init", "demo", "--source", "hostnames", *(["--nodes", nodes] if nodes else [])).stderr
    assert ("are an example" in said) == (nodes is None)
    works_as_written(fleet)
    assert fleet.topology().tier_sizes == (2,)


def test_host_names_come_from_no_file(fleet):
    assert "--nodes" in fleet.run("init", "demo", "--source", "hostnames", "--file", "names.txt", status=1).stderr


BLOCKS = "BlockName=rackb Nodes=kite[1-4]\nBlockName=racka Nodes=kite[5-8]\nBlockSizes=2,8\n"
BLOCKS_AS_YAML = """\
- {topology: rest, cluster_default: true, flat: true}
- topology: racks
  block:
    block_sizes: [2, 8]
    blocks: [{block: rackb, nodes: "kite[1-4]"}, {block: racka, nodes: "kite[5-8]"}]
"""


@pytest.mark.parametrize("text", [BLOCKS, BLOCKS_AS_YAML], ids=["conf", "yaml"])
def test_a_slurm_file_of_blocks_is_rendered_as_those_blocks(fleet, tmp_path, text):
    (tmp_path / "site").write_text(text)
    fleet.run("init", "demo", "--source", "slurm", "--file", tmp_path / "site")
    works_as_written(fleet)
    assert fleet.rendered("slurm/topology.conf").endswith(BLOCKS)


def test_only_a_source_with_no_switches_is_declared_with_blocks(fleet, tmp_path):
    (tmp_path / "blocks").write_text(BLOCKS)
    (tmp_path / "tree").write_text("SwitchName=a Nodes=kite[1-8]\n")
    fleet.run("init", "both", "--source", "slurm", "--file", tmp_path / "blocks", "--file", tmp_path / "tree")
    fleet.run("init", "nvlink", "--source", "nvidiaSmi")
    assert "slurm: {plugin: topology/tree}" in (fleet.root / "clusters/both/cluster.yaml").read_text()
    assert "slurm: {plugin: topology/block}" in (fleet.root / "clusters/nvlink/cluster.yaml").read_text()


def scontrol_says(monkeypatch, folder, script):
    (folder / "scontrol").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "scontrol").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


@pytest.mark.parametrize(("printed", "version"), [("slurm 24.11.5", "24.11"), ("slurm-wlm 22.05.8", "22.05")])
def test_the_version_of_the_scontrol_on_path_is_declared(fleet, tmp_path, monkeypatch, printed, version):
    scontrol_says(monkeypatch, tmp_path, f"echo {printed}")
    assert f"is Slurm {version}" in fleet.run("init", "demo", "--source", "model").stderr
    assert fleet.run("query", "demo", "spec.outputs.slurm.version").stdout == f"{version}\n"
    works_as_written(fleet)


@pytest.mark.parametrize("script", ["echo 'fatal: no configuration' >&2; exit 1", "echo hello"])
def test_without_an_answer_from_scontrol_the_assumed_version_is_named(fleet, tmp_path, monkeypatch, script):
    scontrol_says(monkeypatch, tmp_path, script)
    assert "Slurm 26.05 is assumed" in fleet.run("init", "demo", "--source", "model").stderr
    assert "version:" not in (fleet.root / "clusters/demo/cluster.yaml").read_text()


def test_a_slurm_too_old_for_the_sources_blocks_is_named(fleet, tmp_path, monkeypatch):
    scontrol_says(monkeypatch, tmp_path, "echo slurm 23.02.7")
    assert "need Slurm 24.05" in fleet.run("init", "demo", "--source", "nvidiaSmi").stderr


@pytest.mark.parametrize("caution", ["denyNodeFeatureLabels", "may wait an hour", "Never apply it to the real"])
def test_the_declaration_warns_of_its_outputs_pitfalls(fleet, caution):
    fleet.run("init", "demo", "--source", "model")
    assert caution in (fleet.root / "clusters/demo/cluster.yaml").read_text()


def test_the_slinky_that_the_declaration_offers_has_dynamic_nodes(fleet):
    fleet.run("init", "demo", "--source", "model")
    fleet.put("cluster.yaml", (fleet.root / "clusters/demo/cluster.yaml").read_text().replace("# slinky:", "slinky:"))
    works_as_written(fleet)
    nodes = fleet.objects("manifests", "Node")
    assert ["topology.slinky.slurm.net/spec" in node["metadata"]["annotations"] for node in nodes] == [True] * 8


def test_a_name_that_looks_like_a_number_stays_a_name(fleet):
    fleet.run("init", "0123", "--source", "model", "--nodes", "gpu-[01-04]")
    assert (fleet.report("reconcile")["name"], len(fleet.paths("0123"))) == ("0123", 4)


def test_only_a_new_fleet_gets_the_bootstrap_application(fleet):
    assert "wrote bootstrap.yaml" in fleet.run("init", "one", "--source", "model").stdout
    (fleet.root / "bootstrap.yaml").rename(fleet.root / "moved.yaml")
    assert "bootstrap" not in fleet.run("init", "two", "--source", "model").output


def test_the_url_comes_from_origin_without_its_password(fleet):
    fleet.git("remote", "add", "origin", "https://user:hidden@git.example.com/ours.git")
    assert "Set repoURL" not in fleet.run("init", "demo", "--source", "model").stderr
    for path in ("bootstrap.yaml", "clusters/demo/cluster.yaml"):
        assert "https://git.example.com/ours.git" in (fleet.root / path).read_text()


def test_a_declaration_is_never_overwritten(fleet):
    fleet.put("cluster.yaml", "ours\n")
    assert "exists already" in fleet.run("init", "demo", "--source", "model", status=1).stderr
    assert (fleet.root / "clusters/demo/cluster.yaml").read_text() == "ours\n"


def test_a_new_folder_becomes_a_repository(fleet, tmp_path):
    fleet.root = tmp_path / "new/fleet"
    assert "Set repoURL" in fleet.run("init", "demo", "--source", "model").stderr
    works_as_written(fleet)


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ("../up --source model", 1, "is not a cluster name"),
        ("demo --source infinband", 1, 'did you mean "infiniband"'),
        ("demo --source model --file missing.yaml", 1, "missing.yaml: cannot read it"),
        ("demo --source model --nodes gpu-[1", 2, "--nodes"),
    ],
)
def test_a_refused_init_leaves_not_even_a_folder(tmp_path, arguments, status, said):
    result = CliRunner().invoke(main, ["init", *arguments.split(), "--repo", str(tmp_path / "new")])
    assert (result.exit_code, list(tmp_path.iterdir())) == (status, [])
    assert said in result.stderr
