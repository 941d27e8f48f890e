"""`wrong-rail`, and the cables that the grouping outvoted: `miscabled` and `uplink`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction

from gitopsgen.formats.names import natural
from gitopsgen.health.peers import FEWEST_TO_AGREE, commonest, most_reach
from gitopsgen.health.survey import Cohort, Survey, host_of
from gitopsgen.model.cabling import HostCable
from gitopsgen.model.health import Fault, fault_id

# A leaf is a rail's if this share of its cables are of one adapter: two hosts of three. Half is a leaf for two rails.
SHARE_OF_A_RAIL = Fraction(2, 3)


def outvoted_cables(survey: Survey) -> Iterator[Fault]:
    cables = survey.cables_of({host_of(cable) for cable in survey.fabric.miscabled})
    redundant = _redundant_hosts(survey)
    for cable, message in survey.fabric.miscabled.items():
        host, switch = host_of(cable), survey.names[cable.switch]
        if host in redundant or _is_last_on_its_leaf(survey, cable) or _is_other_network(survey, cable, cables[host]):
            continue
        subject = fault_id("miscabled", host, switch, cable.port)
        yield Fault(subject, "miscabled", "warning", f"{host}: {message}", (host,), (switch,))
    leaves = Counter(map(survey.pattern, survey.served if survey.fabric.stray_uplinks else ()))
    for link, message in survey.fabric.stray_uplinks.items():
        link = survey.lower_end_first(link)
        if (
            link.switch in survey.served
            and leaves[survey.pattern(link.switch)] < max(leaves.values()) > leaves.total() / 2
        ):
            continue  # A leaf that is named unlike most is for storage or management, and may well reach every pod.
        ends = survey.names[link.switch], survey.names[link.peer]
        yield Fault(fault_id("uplink", ends[0], link.port or ends[1]), "uplink", "warning", message, switches=ends)


def _redundant_hosts(survey: Survey) -> set[str]:
    """Login, manager and storage hosts split their links between groups to outlive a leaf. Most of their kind do."""
    strays = Counter(map(host_of, survey.fabric.miscabled))
    split = {host: survey.cohorts[host].pattern for host in strays if 2 * strays[host] >= survey.link_counts[host]}
    alike = Counter(split.values())
    return {host for host, pattern in split.items() if 2 * alike[pattern] >= survey.pattern_sizes[pattern]}


def _is_other_network(survey: Survey, cable: HostCable, own: list[HostCable]) -> bool:
    """Small storage leaves cut across groups. They are named unlike a host's other leaves, and serve this adapter."""
    pattern = survey.pattern(cable.switch)
    if pattern in {survey.pattern(other.switch) for other in own if other != cable}:
        return False
    ends = (end for slots in survey.slots.values() for end in slots.items() if end[0][1] == cable.adapter)
    return sum(count for (switch, _), count in ends if survey.pattern(switch) == pattern) >= FEWEST_TO_AGREE


def _is_last_on_its_leaf(survey: Survey, cable: HostCable) -> bool:
    """When all other cables of a rail are dead, the one that is left loses the vote, though it is where it belongs."""
    if survey.tier(cable.switch) is not None:
        return False
    cohort = survey.cohorts[host_of(cable)]
    rails = {adapter for switch, adapter in survey.slots[cohort] if survey.group(switch) == cohort.group}
    elsewhere = (adapter for other, slots in survey.slots.items() if other != cohort for _, adapter in slots)
    return cable.adapter not in rails and cable.adapter in elsewhere


def wrong_rails(survey: Survey) -> Iterator[Fault]:
    """One fault for each host, since a swap misplaces two of its cables."""
    rails = {cohort: found for cohort in survey.slots if (found := _rails_with_strays(survey, cohort))}
    for host, cables in survey.cables_of([host for cohort in rails for host in survey.members[cohort]]).items():
        rail_of = rails[survey.cohorts[host]]
        leaves = {rail: leaf for leaf, rail in rail_of.items()}
        cables = [cable for cable in cables if cable.switch in rail_of]
        # With one more card in a host, its adapters are numbered differently, and the names prove nothing.
        if any(cable.adapter not in leaves for cable in cables):
            continue
        wrong = sorted(
            (c for c in cables if c.adapter != rail_of[c.switch]), key=lambda c: (natural(c.adapter), c.port)
        )
        lines = [
            f"{cable.adapter} is on {survey.port(cable.switch, cable.port)}, and belongs on "
            f"{survey.names[leaves[cable.adapter]]}"
            for cable in wrong
        ]
        if wrong:
            switches = survey.named(switch for cable in wrong for switch in (cable.switch, leaves[cable.adapter]))
            subject = fault_id("wrong-rail", host, *(cable.adapter for cable in wrong))
            yield Fault(subject, "wrong-rail", "warning", f"{host}: {'; '.join(lines)}", (host,), switches)


def _rails_with_strays(survey: Survey, cohort: Cohort) -> dict[str, str]:
    """The adapter that each leaf of the group serves, if some cable differs from that."""
    slots = survey.slots[cohort]
    if len(slots) == len({switch for switch, _ in slots}):
        return {}
    adapters: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (switch, adapter), count in slots.items():
        if adapter and survey.group(switch) == cohort.group:
            adapters[switch][adapter] = count
    # Hosts with fewer links than their leaves are spread over free ports, as storage servers are, and have no rails.
    if most_reach(survey.link_counts[host] for host in survey.members[cohort]) < SHARE_OF_A_RAIL * len(adapters):
        return {}
    # Hosts may name their adapters in two ways, such as mlx5_0 and HCA-1. Each way has its own vote.
    family = commonest(
        Counter(_family(adapter) for seen in adapters.values() for adapter in seen.elements()) or {"": 1}
    )
    rails = {}
    for switch, seen in adapters.items():
        votes = Counter({adapter: count for adapter, count in seen.items() if _family(adapter) == family})
        if votes and votes[rail := commonest(votes)] >= SHARE_OF_A_RAIL * votes.total():
            rails[switch] = rail
    return rails if len(set(rails.values())) == len(rails) > 1 else {}


def _family(adapter: str) -> str:
    return adapter[:2]
