import pytest

from tests.support.racks import model, rack, reconciled, refusal
from tests.support.slurm_files import blocks, lines, sizes

LARGE = "--allow-large-change"


def racks(**counts):
    """`a=4` is domain a with nodes a1 to a4; `a_x=4` is its sub-domain x with x1 to x4."""
    found = []
    for key, count in counts.items():
        domain, _, sub_domain = key.partition("_")
        found.append(rack("leaf", f"{sub_domain or domain}[1-{count}]", domain, sub_domain))
    return model(*found)


def settle(fleet, seen, *flags, **options):
    return reconciled(fleet, blocks(**options), seen, LARGE, "--forget-missing", *flags)


def test_a_new_one_node_domain_changes_no_other_block_and_not_the_base_size(fleet):
    settle(fleet, racks(b=4, c=4))
    settle(fleet, racks(a=1, b=4, c=4))
    assert fleet.rendered("slurm/topology.conf").splitlines()[1:] == [
        "BlockName=b Nodes=b[1-4]",
        "BlockName=c Nodes=c[1-4]",
        "BlockName=a Nodes=a1",
        "BlockSizes=4,8",
    ]


def test_the_base_is_the_commonest_size_and_stays_when_another_becomes_commoner(fleet):
    settle(fleet, racks(a=1, b=4, c=4, d=5))
    assert sizes(fleet) == (4, 8, 16)
    settle(fleet, racks(a=2, b=2, c=2, d=5))
    assert sizes(fleet) == (4, 8, 16)


def test_a_lost_domain_leaves_its_empty_slot_and_returns_to_it(fleet):
    settle(fleet, racks(a=2, b=2, c=2))
    settle(fleet, racks(a=2, c=2, d=2))
    assert lines(fleet) == ["a=a[1-2]", "b", "c=c[1-2]", "d=d[1-2]"]
    settle(fleet, racks(a=2, b=2, c=2, d=2))
    assert lines(fleet)[1] == "b=b[1-2]"


def test_an_unseen_domain_changes_no_file(fleet):
    reconciled(fleet, blocks(), racks(a=2, b=2, c=2))
    reconciled(fleet, blocks(), racks(a=2, c=2))
    assert fleet.commits() == 1


def test_dropping_retired_blocks_leaves_padding_that_a_new_domain_takes(fleet):
    settle(fleet, racks(a=2, b=2, c=2, d=2))
    settle(fleet, racks(a=2, c=2))
    fleet.run("render", "--drop-retired")
    assert lines(fleet) == ["a=a[1-2]", "padding-2", "c=c[1-2]"]
    settle(fleet, racks(a=2, c=2, e=2))
    assert lines(fleet) == ["a=a[1-2]", "e=e[1-2]", "c=c[1-2]"]


def test_declared_sizes_pad_to_a_whole_aggregate(fleet):
    settle(fleet, racks(a=2, b=2, c=2), blockSizes=[2, 8])
    assert (lines(fleet)[3:], sizes(fleet)) == (["padding-4"], (2, 8))


def test_blocks_near_in_the_fabric_stand_side_by_side(fleet):
    seen = [rack(f"leaf-{name}", f"{name}[1-2]", name) for name in "abcd"]
    settle(fleet, model(*seen, core=["s2", "s10"], s2=["leaf-b", "leaf-d"], s10=["leaf-a", "leaf-c"]))
    assert [line[0] for line in lines(fleet)] == ["b", "d", "a", "c"]


def test_a_large_domain_is_split_over_one_aligned_run(fleet):
    settle(fleet, racks(a=2, b=4), blockSizes=[2, 4])
    assert lines(fleet) == ["a=a[1-2]", "padding-2", "b=b[1-2]", "b-2=b[3-4]"]


@pytest.mark.parametrize(
    ("count", "expected"),
    [
        (13, ["a=a[1-13]", "padding-2"]),
        (15, ["a=a[1-9]", "a-2=a[10-15]"]),
        (20, ["a=a[1-9]", "a-2=a[10-20]"]),
        (24, ["a=a[1-9]", "a-2=a[10-18]", "a-3=a[19-24]", "padding-4"]),
    ],
)
def test_a_large_domain_fills_its_base_blocks_in_order(fleet, count, expected):
    settle(fleet, racks(a=count), blockSizes=[9, 18])
    assert lines(fleet) == expected


def test_an_even_split_in_the_lock_stays_and_new_nodes_complete_its_first_block(fleet):
    settle(fleet, racks(a=15), blockSizes=[9, 18])
    lock = fleet.root / "clusters/demo/topology.lock.yaml"
    lock.write_text(lock.read_text().replace("a[1-9]", "a[1-8]").replace("a[10-15]", "a[9-15]"))
    settle(fleet, racks(a=15), blockSizes=[9, 18])
    assert lines(fleet) == ["a=a[1-8]", "a-2=a[9-15]"]
    settle(fleet, racks(a=16), blockSizes=[9, 18])
    assert lines(fleet) == ["a=a[1-8,16]", "a-2=a[9-15]"]


def test_a_domain_that_grows_into_a_second_block_keeps_its_first_nodes_together(fleet):
    other = rack("leaf", "y[1-8]", "b", "y")
    settle(fleet, model(rack("leaf", "x[5-8]", "a", "x"), other), blockSizes=[4, 8])
    settle(fleet, model(rack("leaf", "x[2-8]", "a", "x"), other), blockSizes=[4, 8])
    assert lines(fleet)[:2] == ["x=x[5-8]", "x-2=x[2-4]"]


def test_a_node_stays_in_its_part_of_a_split_domain(fleet):
    settle(fleet, racks(a=8), blockSizes=[4, 8])
    settle(fleet, model(rack("leaf", "a[3-8]", "a")), blockSizes=[4, 8])
    assert lines(fleet) == ["a=a[3-4]", "a-2=a[5-8]"]


def test_with_one_size_no_domain_is_split(fleet):
    settle(fleet, racks(a=2, b=8), blockSizes=[2])
    assert lines(fleet) == ["a=a[1-2]", "b=b[1-8]"]


def test_going_down_to_one_size_joins_a_split_domain(fleet):
    settle(fleet, racks(a=4, b=2), blockSizes=[2, 4])
    settle(fleet, racks(a=4, b=2), blockSizes=[2])
    assert lines(fleet) == ["a=a[1-4]", "a-2", "b=b[1-2]"]
    fleet.run("render", "--drop-retired")
    assert lines(fleet) == ["a=a[1-4]", "padding-2", "b=b[1-2]"]


def test_a_domain_with_no_room_to_grow_stays_one_block(fleet):
    settle(fleet, racks(a=2, b=2))
    settle(fleet, racks(a=4, b=2))
    assert lines(fleet) == ["a=a[1-4]", "b=b[1-2]"]


def test_each_domain_of_sub_domains_has_a_run_that_it_grows_into(fleet):
    settle(fleet, racks(a_w=2, b_x=2, b_y=2))
    assert (lines(fleet), sizes(fleet)) == (["w=w[1-2]", "padding-2", "x=x[1-2]", "y=y[1-2]"], (2, 4))
    settle(fleet, racks(a_w=2, b_x=2, b_y=2, c_v=2))
    settle(fleet, racks(a_w=4, a_z=2, b_x=2, b_y=2, c_v=2))
    assert lines(fleet) == ["w=w[1-4]", "z=z[1-2]", "x=x[1-2]", "y=y[1-2]", "v=v[1-2]", "padding-6"]


def test_a_renamed_domain_keeps_its_slot(fleet):
    settle(fleet, racks(a=2, b=2))
    reconciled(fleet, blocks(), racks(a=2, b=2), overrides=[{"domain": "a", "rename": "z", "reason": "the label"}])
    assert lines(fleet) == ["z=a[1-2]", "b=b[1-2]"]


def test_a_block_keeps_its_name_when_a_plainer_one_becomes_free(fleet):
    settle(fleet, racks(a_x=2, b_y=2, c_z=2), blockSizes=[2])
    settle(fleet, racks(b_x=2, b_y=2, c_z=2), blockSizes=[2])
    settle(fleet, racks(b_x=2, b_y=2, c_z=2), "--drop-retired", blockSizes=[2])
    assert lines(fleet) == ["padding-1", "y=y[1-2]", "z=z[1-2]", "b-x=x[1-2]"]


def test_nodes_with_no_domain_are_in_no_block_and_reported(fleet):
    result = settle(fleet, model(rack("leaf", "a[1-2]", "a"), rack("leaf", "cpu[1-2]")))
    assert lines(fleet) == ["a=a[1-2]"]
    assert any("cpu[1-2]" in line and "in no block" in line for line in result.output.splitlines())


def test_a_cluster_with_no_domain_is_refused(fleet):
    assert "topology/block needs accelerator domains" in refusal(fleet, blocks(), model(rack("leaf", "n[1-2]")))


def test_an_elastic_pool_at_zero_keeps_a_block_and_its_sizes(fleet):
    elastic = {"inventory": {"elastic": True}}
    reconciled(fleet, blocks(), racks(a=2, b=2), **elastic)
    for _ in range(2):
        reconciled(fleet, blocks(), model(), **elastic)
        assert (lines(fleet), sizes(fleet)) == (["padding-1"], (2, 4))
    reconciled(fleet, blocks(), racks(c=2), **elastic)
    assert lines(fleet) == ["c=c[1-2]"]


SITE = """\
BlockName=z Nodes=z[1-2]
BlockName=spare
BlockName=a Nodes=a[1-4]
BlockName=c
BlockSizes=2,8
"""


def test_adopt_keeps_order_padding_and_sizes_and_new_domains_take_the_padding(fleet, tmp_path):
    (tmp_path / "site.conf").write_text(SITE)
    fleet.put("model.yaml", racks(a=4, z=2))
    fleet.declare(discovery=[{"source": "model", "file": "model.yaml"}], outputs=blocks())
    fleet.run("adopt", "demo", tmp_path / "site.conf")
    assert fleet.rendered("slurm/topology.conf").partition("\n")[2] == SITE
    settle(fleet, racks(a=4, z=2))
    assert fleet.rendered("slurm/topology.conf").partition("\n")[2] == SITE
    settle(fleet, racks(a=4, c=2, d=2, z=2))
    assert lines(fleet) == ["z=z[1-2]", "d=d[1-2]", "a=a[1-4]", "c=c[1-2]"]


NUMBERED = model(rack("leaf", "r01n[1-2]", "x"), rack("leaf", "r02n[1-2]", "y"))


@pytest.mark.parametrize(
    ("pattern", "form"),
    [(r"^r(\d+)", "rack${1}"), (r"(\d+)n", "rack$1"), (r"^r(?P<rack>[0-9]{2})", "rack${rack}")],
)
def test_a_pattern_names_blocks_and_a_lost_one_keeps_its_name(fleet, pattern, form):
    rule = {"nodeNameRegexp": pattern, "format": form}
    settle(fleet, NUMBERED, blockName=rule)
    settle(fleet, model(rack("leaf", "r02n[1-2]", "y")), blockName=rule)
    assert lines(fleet) == ["rack01", "rack02=r02n[1-2]"]


@pytest.mark.parametrize(
    ("pattern", "form", "cause"),
    [
        ("^r(01)", "b${1}", "is not found in r02n"),
        (r"n(\d)", "b${1}", "r01n1 gives b1 and r01n2 gives b2"),
        ("^(r)", "b${1}", "gives br to the blocks of r01n1 and r02n1"),
        (r"^r(\d+)", "b Nodes=${1}", "which Slurm cannot use"),
        (r"^r(\d+)", "b${2}", "${2} is not a group"),
        ("(", "b", "is not a regular expression"),
    ],
)
def test_a_pattern_that_gives_no_one_usable_name_is_refused(fleet, pattern, form, cause):
    message = refusal(fleet, blocks(blockName={"nodeNameRegexp": pattern, "format": form}), NUMBERED)
    assert "cluster.yaml:" in message
    assert cause in message
