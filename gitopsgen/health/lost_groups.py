"""`missing-switch` for a leaf that took all of its hosts with it. Only the lock still knows of those."""

from collections import defaultdict
from collections.abc import Iterator

from gitopsgen.formats import hostlist
from gitopsgen.formats.names import group_name, natural
from gitopsgen.health.peers import FEWEST_TO_AGREE
from gitopsgen.health.survey import Survey
from gitopsgen.model.health import Fault, fault_id
from gitopsgen.model.lock import Lock
from gitopsgen.model.observation import Observation


def lost_groups(survey: Survey, observed: Observation, lock: Lock, *, has_inventory: bool) -> Iterator[Fault]:
    """Hosts that are only switched off leave their leaf in the scan, and are no fault."""
    unseen = lock.nodes.keys() - observed.paths.keys() - survey.link_counts.keys()
    if not unseen:
        return
    members = defaultdict(list)
    for node, locked in lock.nodes.items():
        members[locked.group].append(node)
    paths, listed = lock.paths(), set(observed.listed)
    roots = {paths[group][-1] for group, nodes in members.items() if group and survey.link_counts.keys() & nodes}
    # A group is named after its leaf, or after what its leaves' names start with.
    names = [group_name(name) for name in survey.names.values()]
    # The lock keeps a name when its switch is renamed or replaced, so any leaf with no hosts may be the one.
    idle = {survey.pattern(switch) for switch in survey.fabric.peers if survey.is_idle(switch)}
    leaf_patterns = {survey.pattern(switch) for switch in survey.served}
    for group, nodes in members.items():
        if not group or paths[group][-1] not in roots or not unseen.issuperset(nodes):
            continue
        nodes = sorted((node for node in nodes if node in listed or not has_inventory), key=natural)
        is_there = any(name == group or (name.startswith(group) and name[len(group)] in "-_.") for name in names)
        if len(nodes) >= FEWEST_TO_AGREE and not is_there and idle.isdisjoint(leaf_patterns):
            message = f"{group} is missing, and {hostlist.brief(nodes)} are unseen with it"
            yield Fault(fault_id("missing-switch", group), "missing-switch", "error", message, tuple(nodes), (group,))
