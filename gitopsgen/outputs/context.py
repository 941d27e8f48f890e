"""What every output is given, and the one place that turns a node's place into labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gitopsgen.model.cluster import Cluster
from gitopsgen.model.fact_queries import Question
from gitopsgen.model.spec.outputs.labels import SUB_DOMAIN_LABEL, LabelOptions
from gitopsgen.model.stack import Stack
from gitopsgen.model.topology import Topology
from gitopsgen.outputs.templates import Templates


class Mark(NamedTuple):
    """One level of a node's place: Topograph's name for the level, its label key, and the group there."""

    level: str
    key: str
    value: str
    group_key: str
    ours: bool = True
    """False for a label that the Node already has, which we must not write."""


@dataclass
class RenderContext:
    cluster: Cluster
    topology: Topology
    templates: Templates
    stack: Stack | None = None

    @cached_property
    def label_options(self) -> LabelOptions:
        return self.cluster.spec.outputs.labels

    @cached_property
    def tier_keys(self) -> tuple[str, ...]:
        """Closest first."""
        return self.label_options.tier_keys(self.topology.depth)

    @cached_property
    def marks(self) -> dict[str, tuple[Mark, ...]]:
        """For each placed node, in natural order."""
        source_key = self.label_options.accelerator_domain_source_label
        carried = self.topology.lock.values(Question("label", source_key).key) if source_key else {}
        marks: dict[str, tuple[Mark, ...]] = {}
        shared: dict[object, tuple[Mark, ...]] = {}
        for node, place in self.topology.places.items():
            # Where the inventory cannot say which Nodes carry the source label, all are taken to.
            theirs = place.domain if carried is None else carried.get(node)
            if (place, theirs) not in shared:
                found = [
                    Mark(f"fabric-tier-{tier}", key, name, f"group/{name}")
                    for tier, (key, name) in enumerate(zip(self.tier_keys, place.path, strict=False))
                ]
                if source_key and theirs:
                    found.append(Mark("accelerator-domain", source_key, theirs, f"domain/{place.domain}", ours=False))
                elif place.domain:
                    key = self.label_options.domain_key
                    found.append(Mark("accelerator-domain", key, place.domain, f"domain/{place.domain}"))
                    if name := place.sub_domain:
                        found.append(Mark("accelerator-sub-domain", SUB_DOMAIN_LABEL, name, f"subDomain/{name}"))
                shared[place, theirs] = tuple(found)
            marks[node] = shared[place, theirs]
        return marks

    def labels(self, node: str) -> dict[str, str]:
        """The labels that we put on a node."""
        return {mark.key: mark.value for mark in self.marks[node] if mark.ours}

    @cached_property
    def present(self) -> list[str]:
        """The placed nodes that get Kubernetes objects of their own."""
        absent = self.topology.absent
        return [node for node in self.topology.places if node not in absent]
