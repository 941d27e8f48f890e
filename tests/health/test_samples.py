"""Every fault in the real dumps. The counts of links come from the dumps' own lines, and not from our parser."""

import re
from collections import Counter

import pytest

from tests.support.shared import shared


def sample(name):
    return shared(f"samples/infiniband/{name}")


def short_of(name, lower, upper, usual):
    """The switches whose names start with `lower`, and that have fewer lines to an `upper` than usual."""
    records = re.findall(r"^Switch.*?;([^:]+):.*\n((?:\[.*\n)*)", sample(name).read_text(), re.MULTILINE)
    return {switch for switch, ports in records if re.match(lower, switch) and ports.count(upper) < usual}


def switches(faults, kind):
    return {switch for fault in faults.values() if fault.kind == kind for switch in fault.switches}


@pytest.mark.parametrize("nodes", [None, ["luna-[0001-0560]"]])
@pytest.mark.parametrize(
    ("name", "leaves", "spines", "counts"),
    [
        ("selene-compute.txt", ("LG", "CSPINE", 20), ("CSPINE", "CCORE", 14), (13, 15)),
        ("selene-storage.txt", ("SLG", "SSPINE", 16), ("SSPINE", "SCORE", 16), (4, 3)),
    ],
)
def test_selene_lacks_some_uplinks_and_nothing_else(site, name, leaves, spines, counts, nodes):
    leaves, spines = short_of(name, *leaves), short_of(name, *spines)
    faults = site.faults(sample(name), nodes=nodes)
    assert (len(leaves), len(spines)) == counts
    assert (switches(faults, "missing-uplink"), len(faults)) == (leaves | spines, sum(counts))


def test_gb200_lacks_a_leaf_and_uplinks_and_has_two_rails_swapped(site):
    faults = site.faults(sample("gb200.txt"))
    assert Counter(fault.kind for fault in faults.values()) == {
        "missing-switch": 1,
        "missing-uplink": 12,
        "wrong-rail": 1,
    }
    assert switches(faults, "missing-uplink") == short_of("gb200.txt", ".*IBLEAF", "IBSPINE", 18)
    hosts = set(re.findall(r"a05-p1-dgx-01-c\d+", sample("gb200.txt").read_text()))
    assert set(faults["missing-switch/A09-P1-IBLEAF-03-01"].nodes) == hosts
    assert "wrong-rail/b08-p1-dgx-08-c01/HCA-5/HCA-6" in faults


def test_the_older_hosts_of_x5_are_no_fault(site):
    assert not site.faults(sample("x5.txt"), nameMap=sample("x5.map"))


@pytest.mark.parametrize(
    ("name", "messages"),
    [
        ("two-switch-lab.txt", []),
        ("hosts-on-spine.txt", ["ib1 has 7 of the 8 uplinks"]),
        ("plafrim-port-list.txt", ["8524 port 7 to Voltaire 4036 # 4036-8500 port 7 runs at 4xSDR", "8528 has 17 of"]),
    ],
)
def test_the_small_samples_have_just_these_faults(site, name, messages):
    faults = site.faults(sample(name)).values()
    assert all(message in fault.message for message, fault in zip(messages, faults, strict=True))


@pytest.mark.parametrize(
    ("name", "dead"),
    [
        ("gb200.txt", "B09-P1-IBLEAF-02-05"),
        ("gb200.txt", "A10-P1-IBSPINE-03"),
        ("selene-compute.txt", "CSPINE1-80"),
        ("selene-storage.txt", "SLG02-03"),
        ("selene-storage.txt", "SCORE2-002"),
    ],
)
def test_a_switch_taken_out_of_a_real_dump_is_one_more_fault(site, name, dead):
    text = sample(name).read_text()
    switch = re.search(rf'Switch\s+\d+ "(S-\w+)".*;{dead}:', text)[1]
    records = [
        record
        for record in text.split("\n\n")
        if not (switch in record and re.search(rf"\nCa|;{dead}:.* port 0", record))
    ]
    rest = "\n".join(line for line in "\n\n".join(records).split("\n") if switch not in line)
    before = site.faults(text)
    assert [fault.kind for key, fault in site.faults(rest).items() if key not in before] == ["missing-switch"]
