"""Random histories of one cluster. Whatever happens to it, the rules of the topology hold after every run."""

import json
import random

import pytest

from gitopsgen.errors import InputError
from gitopsgen.formats.names import is_group_name
from gitopsgen.formats.yaml import handwritten, located
from gitopsgen.model.cluster import Cluster, Declaration
from gitopsgen.model.lock import Lock
from gitopsgen.model.lock_file import dump_lock, parse_lock
from gitopsgen.model.observation import Observation, SeenDomain, SeenPath
from gitopsgen.model.topology import Topology
from gitopsgen.settle import Forget, settle

NODES = [f"n{number}" for number in range(12)]
# Few names, so that they meet: namesakes, hosts' names, invalid ones, and ones like those that we make up.
NAMES = ["a", "b", "c", "d", "A", "a b", "a-b", "a-t1", "b-t0", "N1", "no-topology", "s" + "1" * 20, "x" * 70]


class History:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.has_list = self.random.random() < 0.5
        self.elastic = self.random.choice([[], [], NODES[:4], NODES])
        self.listed, self.off, self.overrides = set(NODES), set(), []
        self.paths, self.domains = {}, {}
        self.topology = Topology.from_lock(Lock())
        for _ in range(6):
            self.recable()
            self.change_domain()

    def some(self):
        start = self.random.randrange(len(NODES))
        return NODES[start : start + self.random.randint(1, 5)]

    def recable(self):
        near = self.random.choice([*self.paths.values(), SeenPath(0, ()), SeenPath(1, ())])
        above = near.groups[self.random.randint(0, 2) :]
        below = self.random.choices([*NAMES, ""] if above else NAMES, k=self.random.randint(0 if above else 1, 2))
        self.paths |= dict.fromkeys(self.some(), SeenPath(near.source, (*below, *above)[-4:]))

    def rename_switch(self):
        old, new = self.random.sample(NAMES, 2)
        for node, path in self.paths.items():
            self.paths[node] = path._replace(groups=tuple(new if name == old else name for name in path.groups))

    def change_domain(self):
        domain = SeenDomain(self.random.choice(NAMES), self.random.choice([None, "a", "b", "a b"]))
        self.domains |= dict.fromkeys(self.some(), self.random.choice([domain, domain, None]))

    def power_off(self):
        self.off.update(self.some())

    def power_on(self):
        self.off.difference_update(self.some())

    def edit_list(self):
        if self.has_list:
            self.listed ^= {self.random.choice(NODES[1:])}

    def add_override(self):
        groups = sorted(self.topology.lock.groups) or ["a"]
        group, new, nodes = self.random.choice(groups), f"mine-{self.random.randrange(4)}", self.some()[:2]
        choices = [
            {"nodes": nodes, "group": group},
            {"nodes": nodes, "path": [new, group]},
            {"nodes": nodes, "path": [new]},
            {"nodes": nodes, "domain": new, "subDomain": "a"},
            {"nodes": nodes, "exclude": True},
            {"group": group, "rename": new},
        ]
        self.overrides.append(self.random.choice(choices) | {"reason": "a test"})

    def drop_override(self):
        self.overrides = self.overrides[1:]

    def cluster(self):
        inventory = {"elastic": self.elastic == NODES or self.elastic}
        inventory |= {"nodes": sorted(self.listed)} if self.has_list else {}
        spec = {"inventory": inventory, "overrides": self.overrides, "outputs": {"nodeLabels": {}}}
        spec["discovery"] = [{"source": "model", "file": "unused"}]
        text = json.dumps({"apiVersion": "gitopsgen/v1", "kind": "Cluster", "metadata": {"name": "c"}, "spec": spec})
        document = handwritten.load(text, "cluster.yaml")
        return Cluster("c", located.parse(Declaration, document).spec, document)

    def observation(self):
        on = self.listed - self.off
        paths = {node: path for node, path in self.paths.items() if node in on}
        domains = {node: domain for node, domain in self.domains.items() if domain and node in on}
        return Observation(paths, domains, listed=tuple(sorted(self.listed if self.has_list else {*paths, *domains})))

    def step(self):
        events = [self.recable, self.rename_switch, self.change_domain, self.power_off, self.power_on]
        for event in self.random.choices([*events, self.edit_list, self.add_override, self.drop_override], k=2):
            event()
        forget = self.random.choice([*[Forget()] * 6, Forget(frozenset(self.some())), Forget(missing=True)])
        before, seen = self.topology, self.observation()
        while True:
            cluster = self.cluster()
            try:
                settled = settle(cluster, before, seen, forget)
                break
            except InputError as error:
                # With every override taken back, the one refusal left is a new host that has a kept group's name.
                if not self.overrides:
                    assert "N1 has the name of a node" in str(error)
                    assert "n1" not in before.lock.nodes
                    return
                self.overrides.pop()

        text = dump_lock(settled.topology.lock)
        after = self.topology = Topology.from_lock(parse_lock(text, "lock"))
        assert dump_lock(settle(cluster, after, seen, Forget()).topology.lock) == text
        assert dump_lock(settle(cluster, after, None, Forget()).topology.lock) == text
        check_forest(after)
        check_names(after)
        assert seen.paths.keys() - after.excluded <= after.places.keys()
        for node in () if forget.missing else self.listed - forget.nodes - set(self.elastic):
            if old := before.lock.nodes.get(node):
                new = after.lock.nodes.get(node)
                assert not old.group or node in seen.paths or new.group == old.group
                assert not old.domain or node in seen.domains or new.domain == old.domain


def check_forest(topology):
    paths = {place.path for place in topology.places.values() if place.path}
    assert len({len(path) for path in paths}) <= 1
    lineages = {path[tier:] for path in paths for tier in range(len(path))}
    assert len(lineages) == len({lineage[0] for lineage in lineages})
    sub_domains = {(place.sub_domain, place.domain) for place in topology.places.values() if place.sub_domain}
    assert len(sub_domains) == len(dict(sub_domains))


def check_names(topology):
    for group in topology.every_group:
        assert is_group_name(group.name)
        assert group.name.lower() not in topology.lock.nodes


@pytest.mark.parametrize("seed", range(25))
def test_the_rules_hold_through_any_history(seed):
    history = History(seed)
    for _ in range(12):
        history.step()
