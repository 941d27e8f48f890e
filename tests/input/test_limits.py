"""Input past a limit is refused by a real process that has little memory and time."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from gitopsgen.discovery.ibnetdiscover import MAX_SCANS
from gitopsgen.formats import cpu_limit, hostlist, text, trees, yaml_events, yaml_input
from gitopsgen.outputs import sandbox, templates
from tests.input.samples import FABRIC, declaration
from tests.support.racks import model, rack, refusal

CONF_TEMPLATE = "../../templates/slurm/tree.conf.j2"
MANY = [f"r{rack}x[1-8]n[1-60000]" for rack in range(100)]
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
CHAIN = {f"s{n + 1}": [f"s{n}"] for n in range(5000)}
CHAIN_CONF = "SwitchName=s0 Nodes=n1\n" + "".join(f"SwitchName={up} Switches={down}\n" for up, (down,) in CHAIN.items())


def reading(source, content):
    return {"cluster.yaml": declaration(discovery=[{"source": source, "file": "input"}]), "input": content}


def listing(*nodes):
    return {"cluster.yaml": declaration(inventory={"nodes": nodes}, discovery=[{"source": "model", "file": "input"}])}


def templated(template):
    return reading("model", model(rack("leaf", "n1"))) | {CONF_TEMPLATE: template}


# A number stands for a sparse file of that size.
CASES = {
    "dump size": (reading("infiniband", 20 * 1024**3), "limit of 512 MiB"),
    "declaration size": ({"cluster.yaml": 400 * 1024**2}, "limit of 32 MiB"),
    "model size": (reading("model", 400 * 1024**2), "limit of 32 MiB"),
    "scans": (reading("infiniband", FABRIC.dump() * 65), "limit of 64"),
    "one range": (listing("n[1-9999999999]"), "limit of 500,000"),
    "ranges multiplied": (listing("a[1-9999]b[1-9999]c[1-9999]"), "limit of 500,000"),
    "a declaration's hostlists": (listing(*MANY), "limit of"),
    "a model's hostlists": (reading("model", model(*(rack("leaf", nodes) for nodes in MANY))), "limit of"),
    "Slurm's hostlists": (reading("slurm", "".join(f"SwitchName={n[:4]} Nodes={n}\n" for n in MANY)), "limit of"),
    "YAML nesting": ({"cluster.yaml": "a: " + "[" * 1_000_000}, "limit of 64"),
    "YAML aliases": ({"cluster.yaml": ALIASES}, "limit of 200,000"),
    "JSON nesting": (reading("aws", '{"Instances": ' + "[" * 1_000_000), "deep"),
    "a model's depth": (reading("model", model(rack("s0", "n1"), **CHAIN)), "limit of 15"),
    "Slurm's depth": (reading("slurm", CHAIN_CONF), "limit of 15"),
    "a template's product": (templated("{{ 'x' * 10**12 }}"), "limit of 1,000,000"),
    "a template's output": (templated("{% for _ in range(99999) %}{{ 'x' * 99999 }}{% endfor %}"), "limit of 64 MiB"),
}


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (600 * 1024**2,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@pytest.mark.parametrize(("files", "said"), CASES.values(), ids=CASES)
def test_input_past_a_limit_is_refused_within_600_mib_and_10_cpu_seconds(fleet, files, said):
    for name, content in files.items():
        fleet.put(name, "" if isinstance(content, int) else content)
        if isinstance(content, int):
            os.truncate(fleet.root / "clusters/demo" / name, content)
    command = [sys.executable, "-m", "gitopsgen", "reconcile"]
    done = subprocess.run(command, cwd=fleet.root, preexec_fn=capped, capture_output=True, text=True)
    assert (done.returncode, said in done.stderr, "Traceback" in done.stderr) == (1, True, False), done.stderr[-900:]
    assert len(done.stderr) < 20_000
    assert fleet.state() == ("", {})


def test_an_endless_template_is_stopped(fleet, monkeypatch):
    monkeypatch.setattr(cpu_limit, "MAX_CPU_SECONDS", 0.1)
    fleet.put(CONF_TEMPLATE, "\n{% for _ in range(99999) %}{% for _ in range(99999) %}{% endfor %}{% endfor %}")
    assert "templates/slurm/tree.conf.j2:2: it ran longer than the limit" in refusal(fleet, {"slurm": {}})


def test_a_slow_template_is_stopped_though_each_rendering_ends(fleet, monkeypatch):
    monkeypatch.setattr(templates, "MAX_CPU_SECONDS_A_CLUSTER", 0.05)
    fleet.write("templates/kwok/node.yaml.j2", "{% for _ in range(99999) %}{% endfor %}kind: Node")
    assert "CPU seconds in all" in refusal(fleet, {"kwok": {}}, model(rack("leaf", "n[1-2000]")))


@pytest.mark.parametrize("pattern", [r"^(\w+)+$", r"^(a|aa|\w)*!"])
def test_an_endless_block_name_pattern_is_stopped(fleet, monkeypatch, pattern):
    monkeypatch.setattr(cpu_limit, "MAX_CPU_SECONDS", 0.1)
    slurm = {"plugin": "topology/block", "blockName": {"nodeNameRegexp": pattern, "format": "${1}"}}
    said = refusal(fleet, {"slurm": slurm}, model(rack("leaf", "a" * 60 + "-1", "nvl")))
    assert "clusters/demo/cluster.yaml:" in said
    assert "repeats a repetition" in said or "ran longer than the limit" in said


def test_the_manual_states_the_limits_that_the_code_has():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text()
    sizes = text.MAX_FILE_BYTES, yaml_input.MAX_BYTES, templates.MAX_RENDERED
    counts = (
        *(hostlist.MAX_HOSTS, hostlist.MAX_HOSTS_A_FILE, yaml_input.MAX_VALUES, yaml_input.MAX_ALIASED_VALUES),
        *(yaml_events.MAX_DEPTH, trees.MAX_TIERS, MAX_SCANS, sandbox.MAX_PRODUCT, cpu_limit.MAX_CPU_SECONDS),
        templates.MAX_CPU_SECONDS_A_CLUSTER,
    )
    stated = [*(f"| {size // 1024**2} MiB " for size in sizes), *(f"| {count:,} " for count in counts)]
    assert [limit for limit in stated if limit not in page] == []
