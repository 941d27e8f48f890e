"""What OCI's instance metadata said on each node, as someone collected it. Nothing here calls that service."""

import re
from collections import defaultdict
from pathlib import PurePosixPath

from pydantic import Field

from gitopsgen.discovery.answers import SeenPlace
from gitopsgen.discovery.clients.service import Page, ReplyModel, json_page, parse
from gitopsgen.discovery.context import Reply
from gitopsgen.errors import DiscoveryError

_PREFIXED_LINE = re.compile(r"\s*([A-Za-z0-9][\w.-]*):(.*)")


class _Topology(ReplyModel):
    local_block: str | None = Field(None, alias="customerLocalBlock")
    network_block: str | None = Field(None, alias="customerNetworkBlock")
    island: str | None = Field(None, alias="customerHPCIslandId")
    fabric: str | None = Field(None, alias="customerGpuMemoryFabric")


class _Host(_Topology):
    """/opc/v2/host, or only its rdmaTopologyData."""

    topology: _Topology | None = Field(None, alias="rdmaTopologyData")
    plain_network_block: str | None = Field(None, alias="networkBlockId")


def read(reply: Reply) -> dict[str, SeenPlace]:
    """Lines of `HOST: JSON` as pdsh and clush print them, or one reply in HOST.json. Empty for any other file."""
    if _PREFIXED_LINE.match(reply.text):
        return {host: _place(page) for host, page in _by_host(reply).items()}
    page = json_page(reply)
    keys = page.body if isinstance(page.body, dict) else ()
    if any(key.startswith("customer") or key in ("rdmaTopologyData", "rackId") for key in keys):
        return {PurePosixPath(reply.name).stem: _place(page)}
    return {}


def _by_host(reply: Reply) -> dict[str, Page]:
    """The lines of several hosts may be interleaved."""
    lines: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for number, line in enumerate(reply.text.splitlines(), 1):
        if match := _PREFIXED_LINE.fullmatch(line):
            lines[match[1]][number] = match[2]
        elif line.strip():
            raise DiscoveryError(f'{reply.name}:{number}: expected "HOST: JSON". Collect the metadata again.')
    pages = {}
    for host, own in lines.items():
        where = f"{reply.name}:{min(own)}: {host}"
        try:
            pages[host] = json_page(Reply(where, "\n".join(own.values())))
        except DiscoveryError:
            raise DiscoveryError(f"{where} gave no whole JSON reply. Collect it again, or leave it out.") from None
    return pages


def _place(page: Page) -> SeenPlace:
    host = parse(_Host, page)
    seen = host.topology or host
    # Shapes outside a capacity topology know only their network block.
    path = (seen.local_block or "", seen.network_block or host.plain_network_block or "", seen.island or "")
    return SeenPlace(path if any(path) else (), seen.fabric or None)
