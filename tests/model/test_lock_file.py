from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitopsgen.errors import InputError
from gitopsgen.model.lock import Lock, LockedGroup, LockedNode, Pin
from gitopsgen.model.lock_file import dump_lock, parse_lock

# Stored data: every release must go on reading this text.
FORMAT_1 = """\
# The approved topology, written by gitopsgen. It cannot be made again: neither edit nor delete it.
formatVersion: 1
groups:
  "0123": {"tier": 0, "parent": "on"}
  "on": {"tier": 1}
nodes:
  "n2": {"group": "0123", "domain": "1e3", "subDomain": "y", "shard": 0, "labels": {"a": "1", "b": "2"}}
  "n3": {}
  "n10": {"group": "0123", "shard": 1, "elastic": true}
pins:
  "n2": {"path": ["new", "top"]}
  "n3": {"exclude": true}
renames:
  "group/on": "top"
released:
  "n4": 1
groupShards:
  "group/0123": 1
facts:
  "absent":
    - "n3"
  "label:pool":
    "n2": "no"
shards: 2
"""
LOCK = Lock(
    groups={"on": LockedGroup(1), "0123": LockedGroup(0, "on")},
    nodes={
        "n10": LockedNode("0123", shard=1, elastic=True),
        "n3": LockedNode(),
        "n2": LockedNode("0123", "1e3", "y", 0, labels={"b": "2", "a": "1"}),
    },
    pins={"n3": Pin(exclude=True), "n2": Pin(("new", "top"))},
    renames={"group/on": "top"},
    released={"n4": 1},
    shards=2,
    group_shards={"group/0123": 1},
    facts={"label:pool": {"n2": "no"}, "absent": ("n3",)},
)
PATH = "clusters/demo/topology.lock.yaml"
texts = st.text(max_size=12)


def test_a_lock_is_written_sorted_with_one_fact_a_line():
    assert dump_lock(LOCK) == FORMAT_1


def test_format_1_reads_back():
    assert parse_lock(FORMAT_1, PATH) == LOCK
    assert parse_lock(dump_lock(Lock()), PATH) == Lock()


@given(
    st.dictionaries(
        texts, st.lists(texts, max_size=3).map(tuple) | st.dictionaries(texts, texts, max_size=3), max_size=3
    )
)
def test_any_facts_survive_and_an_empty_answer_stays_an_answer(facts):
    lock = replace(LOCK, facts=facts)
    assert parse_lock(dump_lock(lock), PATH) == lock


def test_a_lock_cut_at_any_character_is_refused():
    for end in range(len(FORMAT_1) - 1):
        with pytest.raises(InputError, match="Restore it from Git"):
            parse_lock(FORMAT_1[:end], PATH)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("formatVersion: 1", "formatVersion: true", "1: this is not a whole lock"),
        ('"parent": "on"', '"parent": "gone"', "4: groups.0123: its parent is missing"),
        ('"parent": "on"', '"parent": ""', "4: groups.0123: its parent is missing"),
        (', "parent": "on"', "", "4: groups.0123: its parent is missing"),
        ('"parent": "on"', '"parent": "0123"', "4: groups.0123: its parent is not one tier above"),
        ('"tier": 1', '"tier": 99', "5: groups.on: its name or its tier is not valid"),
        ('"domain": "1e3", ', "", "7: nodes.n2: it has a sub-domain but no domain"),
        ('"1e3"', '"a b"', "7: nodes.n2: the name of its domain is not valid"),
        ('"n3": {}', '"n3": {"group": "on"}', "8: nodes.n3: on is not a tier-0 group"),
        ('"n3": {}', '"n3": {"rack": 1}', "8: nodes.n3.rack: a lock of this format has no such key"),
        ('"n3": {}', '"n2": {}', '8: key "n2" is set twice'),
        ('"n10"', '"../n"', "9: nodes.../n: not a host name"),
        ('"shard": 1', '"shard": 2', "9: nodes.n10: its shard does not exist"),
        ('"n3": {"exclude"', '"n9": {"exclude"', "12: pins.n9: there is no such node"),
        (': "top"', ': "a b"', "14: renames.group/on: the new name is not valid"),
        ('"n4": 1', '"n4": 2', "16: released.n4: its shard does not exist"),
        ('"n4"', '"n 4"', "16: released.n 4: not a host name"),
        ("shards: 2", "shards: 0", "24: shards: must be between"),
    ],
)
def test_a_broken_invariant_is_refused_with_its_line(old, new, message):
    with pytest.raises(InputError) as caught:
        parse_lock(FORMAT_1.replace(old, new), PATH)
    assert f"{PATH}:{message}" in str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FORMAT_1.replace("nodes:", "<<<<<<< HEAD\nnodes:"), ":6: this is a Git merge marker"),
        (FORMAT_1.replace("formatVersion: 1", "formatVersion: 2\nnews: {}"), "Upgrade gitopsgen"),
        (FORMAT_1.partition("pins:")[0], "not a whole lock"),
        ("", "not a whole lock"),
    ],
    ids=["conflict", "newer", "cut short", "empty"],
)
def test_a_lock_that_cannot_be_read_is_never_overwritten(fleet, text, message):
    fleet.declare(discovery=[{"source": "model", "file": "model.yaml"}])
    fleet.put("model.yaml", "switches: {leaf: {}}\nblocks: [{switch: leaf, nodes: [n1]}]")
    fleet.write(PATH, text)
    before = fleet.state()
    for command in (["reconcile", "--allow-large-change"], ["render"]):
        assert message in fleet.run(*command, status=1).stderr
    assert fleet.state() == before
