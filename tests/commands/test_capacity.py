import json

import pytest

from gitopsgen.reconcile import plan
from tests.support.racks import declare, model, rack, reconciled
from tests.support.slurm_files import blocks
from tests.support.small_cluster import commit_all

SLURM = {"slurm": {}}
LOSS = "Jobs of 18 nodes that fit in one domain or one tier-0 group: 2, now 0"


def racks(*sizes):
    return model(*(rack(f"leaf-{n}", f"r{n}n[01-{size:02}]", f"nvl-{n}") for n, size in enumerate(sizes, 1)))


def capacity(fleet, *flags):
    return json.loads(fleet.run("capacity", "demo", "--format=json", *flags).stdout)


def jobs(fleet, *flags):
    return {level["level"]: level["jobs"] for level in capacity(fleet, *flags)["levels"]}


def test_each_group_holds_its_members_divided_by_the_size(fleet):
    reconciled(fleet, SLURM, racks(18, 18, 17, 7))
    assert capacity(fleet, "--job-nodes=18", "--job-nodes=8", "--job-nodes=8")["levels"] == [
        {"level": "domain", "largestJob": 18, "jobs": {"8": 6, "18": 2}},
        {"level": "tier-0", "largestJob": 18, "jobs": {"8": 6, "18": 2}},
        {"level": "tier-1", "largestJob": 60, "jobs": {"8": 7, "18": 3}},
        {"level": "tier-2", "largestJob": 60, "jobs": {"8": 7, "18": 3}},
    ]


def test_sizes_come_from_the_flag_then_the_declaration_then_groups_and_blocks(fleet):
    reconciled(fleet, blocks(blockSizes=[4, 8]), racks(3, 3, 4))
    assert jobs(fleet)["domain"] == {"3": 3, "4": 1, "8": 0, "10": 0}
    declare(fleet, SLURM, jobSizes=[2])
    assert jobs(fleet)["domain"] == {"2": 4}
    assert jobs(fleet, "--job-nodes=1")["domain"] == {"1": 10}


@pytest.mark.parametrize("sizes", [[0], [-1], ["many"], [2.5], list(range(1, 66))])
def test_a_bad_job_size_is_refused_with_its_line(fleet, sizes):
    declare(fleet, SLURM, jobSizes=sizes)
    assert "cluster.yaml:" in fleet.run("validate", status=1).stderr


def test_without_takes_hostlists_and_patterns_and_keeps_the_sizes_of_the_whole(fleet):
    reconciled(fleet, SLURM, racks(18, 18, 18))
    before = fleet.state()
    assert jobs(fleet, "--without=r[1-2]n01", "--without=r3*")["domain"] == {"18": 0, "54": 0}
    text = fleet.run("capacity", "demo", "--without=r1n01,r2n0[1-2]").stdout
    assert "Jobs of 18 nodes that fit in one domain or one tier-0 group: 3, would be 1;" in text
    assert text.endswith("1 node short of a job of 18: domain nvl-1\n2 nodes short of a job of 18: domain nvl-2\n")
    assert {level["largestJob"] for level in capacity(fleet, "--without=*")["levels"]} == {0}
    assert fleet.state() == before


@pytest.mark.parametrize(
    ("flag", "status", "said"),
    [
        ("--without=r1n1", 1, 'has no node r1n1; did you mean "r1n01"?'),
        ("--without=login-*", 1, 'no node of demo matches "login-*"'),
        ("--without=r[1", 2, "brackets"),
        ("--job-nodes=0", 2, "--job-nodes"),
    ],
)
def test_a_slip_is_not_taken_for_a_question(fleet, flag, status, said):
    reconciled(fleet, SLURM, racks(2))
    assert said in fleet.run("capacity", "demo", flag, status=status).stderr


def test_only_racks_that_nearly_hold_another_job_are_short(fleet):
    reconciled(fleet, SLURM, racks(18, 17, 15, 35))
    short = capacity(fleet, "--job-nodes=18", "--job-nodes=4")["short"]
    assert {(item["name"], item["jobNodes"], item["missing"]) for item in short} == {
        ("nvl-2", 18, 1),
        ("nvl-3", 4, 1),
        ("nvl-4", 4, 1),
        ("nvl-4", 18, 1),
    }


def test_excluded_and_unplaced_nodes_hold_no_job(fleet):
    overrides = [{"nodes": "r1n01", "exclude": True, "reason": "RMA"}]
    reconciled(fleet, SLURM, racks(4), overrides=overrides, inventory={"nodes": ["r1n[01-05]"]})
    assert jobs(fleet, "--job-nodes=1")["domain"] == {"1": 3}
    assert "Not counted, for lack of a place: r1n05" in fleet.run("capacity", "demo").stdout


@pytest.mark.parametrize(
    ("outputs", "spec", "labels", "gpus"),
    [
        (SLURM, {}, "", None),
        (SLURM, {"gpusPerNode": 4}, "88", 4),
        (SLURM, {}, "88", 8),
        ({"kwok": {"profile": "gb200"}}, {}, "", 4),
        ({"kwok": {"profile": "gb200"}}, {}, "4", None),
        ({"kwok": {"pools": [{"nodes": "r1*", "profile": "gb200"}]}}, {}, "", None),
        ({"kwok": {"pools": [{"nodes": "r*", "profile": "gb200"}, {"extraNodes": "s1", "profile": "cpu"}]}}, {}, "", 4),
        ({"kwok": {"profile": "cpu"}}, {}, "", None),
        ({"kwok": {}}, {}, "", None),
    ],
)
def test_gpus_are_shown_only_where_the_count_is_known(fleet, outputs, spec, labels, gpus):
    seen = racks(2, 2)
    for block, count in zip(seen["blocks"], labels, strict=False):
        block["labels"] = {"nvidia.com/gpu.count": count}
    reconciled(fleet, outputs, seen, **spec)
    assert capacity(fleet)["gpusPerNode"] == gpus
    first = fleet.run("capacity", "demo").stdout.splitlines()[0]
    assert first == (f"demo: 4 nodes ({4 * gpus} GPUs)" if gpus else "demo: 4 nodes")


@pytest.mark.parametrize("by_label", [False, True])
def test_gpus_are_added_up_where_nodes_differ(fleet, by_label):
    seen = racks(3, 2)
    for block, count in zip(seen["blocks"], "48" if by_label else "", strict=False):
        block["labels"] = {"nvidia.com/gpu.count": count}
    twin = {"kwok": {"profile": "h100", "pools": [{"nodes": "r1*", "profile": "gb200"}]}}
    reconciled(fleet, SLURM if by_label else twin, seen)
    assert (capacity(fleet)["gpus"], capacity(fleet)["gpusPerNode"]) == (28, None)
    for flags, header, in_a_domain in [([], "5 nodes (28 GPUs)", "16"), (["--without=r2n01"], "(20 GPUs)", "12")]:
        lines = fleet.run("capacity", "demo", *flags).stdout.splitlines()
        assert header in lines[0]
        assert next(line for line in lines if line.startswith("Largest job, in GPUs")).split()[4] == in_a_domain


def test_a_change_cannot_hide_by_changing_the_commonest_size(fleet):
    reconciled(fleet, SLURM, racks(18, 18))
    commit_all(fleet)
    declare(fleet, SLURM, racks(17, 17), inventory={"nodes": ["r[1-2]n[01-17]"]})
    change = {"level": "domain", "jobNodes": 18, "before": 2, "after": 0}
    assert change in fleet.report("plan")["capacity"]
    assert plan(fleet.root)[0].plan.capacity_falls
    assert LOSS in fleet.run("plan", "--format=markdown").stdout
    assert LOSS in fleet.run("reconcile").stdout
    assert LOSS in fleet.git("log", "-1", "--format=%b")
    assert LOSS in fleet.run("diff", "HEAD~1").stdout
    assert change in fleet.report("diff", "HEAD~1")["capacity"]
    assert fleet.report("plan")["capacity"] == []


def test_growth_is_no_fall(fleet):
    reconciled(fleet, SLURM, racks(18, 17))
    declare(fleet, SLURM, racks(18, 18, 5))
    planned = plan(fleet.root)[0].plan
    assert ("domain", 18, 1, 2) in planned.capacity
    assert not planned.capacity_falls


def test_declared_sizes_hold_in_diff_and_in_the_commit_of_a_rendered_lock(fleet):
    reconciled(fleet, SLURM, racks(8), jobSizes=[4])
    declare(fleet, SLURM, racks(8), jobSizes=[4], overrides=[{"nodes": "r1n01", "exclude": True, "reason": "RMA"}])
    fleet.git("add", "clusters/demo/cluster.yaml")
    fleet.git("commit", "-m", "Exclude")
    fleet.run("render")
    fleet.run("reconcile")
    assert "Jobs of 4 nodes that fit in one domain or one group at tier 0, 1 or 2: 2, now 1." in fleet.git(
        "log", "-1", "--format=%b"
    )
    assert {change["jobNodes"] for change in fleet.report("diff", "HEAD~1")["capacity"]} == {4}


def test_many_sizes_leave_the_largest_loss_in_a_rack_in_sight(fleet):
    sizes = [1, 2, 3, 6, 9, 18, 36]
    reconciled(fleet, SLURM, racks(18, 18), jobSizes=sizes)
    declare(fleet, SLURM, racks(18, 18), jobSizes=sizes, inventory={"nodes": ["r[1-2]n[01-17]"]})
    lines = [line.strip() for line in fleet.run("plan").stdout.splitlines() if "Jobs of" in line]
    assert lines[0].startswith(LOSS)
    assert lines[-1].endswith("See `--format json` for 3 more sizes.")


def test_held_nodes_count_and_are_shown_apart_but_not_in_the_commit(fleet):
    reconciled(fleet, SLURM, racks(18, 18))
    declare(fleet, SLURM, racks(18, 17))
    report = fleet.report("plan")
    assert report["capacity"] == []
    assert {"level": "domain", "jobNodes": 18, "before": 2, "after": 1} in report["capacityWithoutHeld"]
    said = reconciled(fleet, SLURM, racks(18, 17, 18)).stdout
    assert "Without the held node, jobs of 18 nodes that fit in one domain or one group at tier 0, 1 or 2" in said
    assert "or 2: 3, would be 2." in said
    assert "held" not in fleet.git("log", "-1", "--format=%B")


def test_the_counts_are_metrics_and_a_size_that_is_dropped_goes(fleet, tmp_path):
    file = tmp_path / "metrics.prom"
    reconciled(fleet, SLURM, racks(4, 4), "--metrics-file", file, jobSizes=[2])
    reconciled(fleet, SLURM, racks(4, 3), "--metrics-file", file, jobSizes=[4])
    expected = [
        'gitopsgen_jobs_that_fit{cluster="demo",level="domain",job_nodes="4"} 2',
        'gitopsgen_jobs_that_fit_without_held{cluster="demo",level="domain",job_nodes="4"} 1',
        'gitopsgen_largest_job_nodes{cluster="demo",level="domain"} 4',
    ]
    assert [line for line in file.read_text().splitlines() if "domain" in line] == expected
    fleet.put("model.yaml", "blocks: [")
    fleet.run("reconcile", "--metrics-file", file, status=1)
    assert [line for line in file.read_text().splitlines() if "domain" in line] == expected


def test_a_count_of_gpus_that_is_only_the_twins_says_so(fleet):
    reconciled(fleet, {"kwok": {"profile": "gb200"}}, racks(2, 2))
    assert "counted from the KWOK profile" in fleet.run("capacity", "demo").stdout


def test_a_cluster_from_init_claims_no_count_of_gpus(fleet):
    fleet.run("init", "demo", "--source", "model")
    fleet.run("reconcile")
    assert "GPU" not in fleet.run("capacity", "demo").stdout
