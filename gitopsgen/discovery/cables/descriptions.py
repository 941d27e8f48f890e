"""What InfiniBand node descriptions say about hosts, adapters and switches."""

import re
from collections.abc import Iterable
from functools import lru_cache

from gitopsgen.formats.text import counted
from gitopsgen.model.observation import Finding

_FACTORY = re.compile(
    r"Mellanox Technologies|NVIDIA Corp|^MT\d{4,} \w|Infiniband (HCA|switch$)|Omni-?Path|Channel Adapter"
    r"|^(ConnectX|BlueField|InfiniHost|Infiniscale)(-\w{1,3}|\d)?( |$)|^(QLogic|SilverStorm|Topspin|Cornelis) "
    r"|^Voltaire .*(HCA|switch$)|^(Quantum(-?\d)?|Infiniband \w+)$",
    re.IGNORECASE,
)
_DEVICE = re.compile(r"mlx\d_\w+|HCA-\d+|hfi1_\d+|(qib|mthca)\d+|ib([BP]\d+)?p\d+s\d+(f\d+)?")
# A switch may well be called `Cisco row 4`, but a host is not called `Cisco` with an adapter `row 4`.
_VENDOR = re.compile(r"(Mellanox|NVIDIA|Intel|Cisco|HPE?|IBM|Sun|SUN|Oracle|Dell|Huawei|Bull|Atos) ")
# What an installer calls a machine that nobody has named yet.
_DEFAULT_HOSTS = frozenset({"", "localhost", "ubuntu", "debian", "fedora", "(none)", "none", "unknown", "%h"})
_MANAGED_SWITCH = re.compile(r"MF\d+;([^:]+):[^/]*(?:/([LS]\d+))?(?:/U(\d+))?")


def is_aggregation_node(description: str) -> bool:
    """SHARP's end point inside a switch, which looks like an adapter."""
    return "aggregation node" in description.lower()


def read_adapter(description: str) -> tuple[str | None, str] | None:
    """As `split_adapter`, or None for an aggregation node. Nearly all are a host and a device, so that goes first."""
    first, _, rest = description.partition(" ")
    if (host := _as_host(first)) and (device := _as_device(rest)):
        return host, device
    return None if is_aggregation_node(description) else split_adapter(description)


def split_adapter(description: str) -> tuple[str | None, str]:
    """The host, if the description names one, and the adapter."""
    first, _, adapter = description.strip().partition(" ")
    if not (host := _as_host(first)):
        return None, adapter.strip()
    # What stands before a device's name is a host, even one that is called `bluefield-1` or `mt4001`.
    if device := _as_device(adapter):
        return host, device
    if _FACTORY.search(description.strip()) or _VENDOR.match(description) or _DEVICE.fullmatch(description.strip()):
        return None, ""
    return host, adapter.strip()


# A host's name comes once for each rail, and a device's once for each host. The caches also keep one copy of each.
@lru_cache(maxsize=2**15)
def _as_host(word: str) -> str | None:
    return None if word.lower().partition(".")[0] in _DEFAULT_HOSTS else word


@lru_cache(maxsize=4096)
def _as_device(word: str) -> str | None:
    return word if _DEVICE.fullmatch(word) else None


def switch_name(description: str) -> str:
    """Empty for a factory description."""
    if managed := _MANAGED_SWITCH.match(description):
        name, board, chip = managed.groups()
        return "-".join(filter(None, (name, board, f"U{chip}" if chip not in (None, "1") else "")))
    return "" if _FACTORY.search(description.strip()) else description.strip()


def director_name(description: str) -> str | None:
    """The chassis that a line or spine board says it is in."""
    managed = _MANAGED_SWITCH.match(description)
    return managed[1] if managed and managed[2] else None


def unnamed_findings(adapters: Iterable[tuple[str, str]]) -> list[Finding]:
    """One finding for each kind of missing name. An adapter is its description, and its id with where it is."""
    kinds: dict[str, list[str]] = {}
    for description, where in adapters:
        host = description.strip().partition(" ")[0]
        default = host and not _as_host(host)
        kinds.setdefault(f'the host name "{host}"' if default else "a factory description", []).append(where)
    return [
        Finding(
            "unnamed",
            f"no host is known for {counted(len(found), 'adapter')} with {kind}: {', '.join(sorted(found)[:3])}"
            + (", ..." if len(found) > 3 else ""),
            details=tuple(sorted(found)),
        )
        for kind, found in sorted(kinds.items())
    ]
