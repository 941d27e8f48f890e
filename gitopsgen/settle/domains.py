"""Names accelerator domains and sub-domains. A rack whose clique id changes at a restart keeps its name."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from gitopsgen.model.lock import Lock
from gitopsgen.model.observation import SeenDomain
from gitopsgen.settle.holds import Membership
from gitopsgen.settle.names import Candidate, NameAllocator, kept_names


def settle_domains(
    lock: Lock, membership: Membership, seen: Mapping[str, SeenDomain]
) -> dict[str, tuple[str | None, str | None]]:
    """Each node's domain and sub-domain."""
    domains = _names(
        {node: (place.domain, "") for node, place in seen.items()},
        {node: locked.domain for node, locked in lock.nodes.items() if locked.domain},
        membership,
        "domain",
        lambda _key, _name: True,
    )
    held = {node: (lock.nodes[node].domain, lock.nodes[node].sub_domain) for node in membership.keep_domain}
    held_in = {sub_domain: domain for domain, sub_domain in held.values()}
    domain_names = {seen[node].domain: name for node, name in domains.items()}
    sub_domains = _names(
        {node: (place.sub_domain, place.domain) for node, place in seen.items() if place.sub_domain},
        {node: locked.sub_domain for node, locked in lock.nodes.items() if locked.sub_domain},
        membership,
        "sub",
        # A sub-domain lies in one domain, so its name stays where its held nodes are.
        lambda key, name: name not in held_in or held_in[name] == domain_names[key[1]],
    )
    return held | {node: (domain, sub_domains.get(node)) for node, domain in domains.items()}


def without_group_domains(lock: Lock, seen: Mapping[str, SeenDomain]) -> Lock:
    """For `domains.from: tier-0`. A domain that only repeats its group follows from it again, and is never held."""
    repeats = (name for name, node in lock.nodes.items() if node.domain == node.group and not node.sub_domain)
    bare = {name: replace(lock.nodes[name], domain=None) for name in repeats if name not in seen}
    return replace(lock, nodes=lock.nodes | bare)


def _names(
    ids: Mapping[str, tuple[str, str]],
    previous: Mapping[str, str],
    membership: Membership,
    suffix: str,
    may_keep: Callable[[tuple[str, str], str], bool],
) -> dict[str, str]:
    """`ids` has each node's id from the source, with that of its parent."""
    candidates = {key: Candidate(*key, []) for key in set(ids.values())}
    for node, key in ids.items():
        if node not in membership.elastic:
            candidates[key].members.append(node)
    permanent = {node: name for node, name in previous.items() if node not in membership.elastic}
    staying = {previous[node] for node in membership.keep_domain if node in previous}
    kept = kept_names(candidates, permanent, set(previous.values()), staying)
    kept = {key: name for key, name in kept.items() if may_keep(key, name)}
    names = NameAllocator({*kept.values(), *staying}, membership.nodes).name_all(candidates, kept, suffix)
    return {node: names[key] for node, key in ids.items()}
