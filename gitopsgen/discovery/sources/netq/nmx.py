"""NVLink domains from NMX, for the source `netq`."""

from collections import defaultdict

from pydantic import Field

from gitopsgen.discovery.answers import SeenPlace
from gitopsgen.discovery.clients.fabric_api import basic_credentials, until_empty
from gitopsgen.discovery.clients.service import Page, ReplyModel, connect, parse
from gitopsgen.discovery.context import Context
from gitopsgen.errors import DiscoveryError
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.sources.netq import NetqSource, Nmx


class _ComputeNode(ReplyModel):
    name: str | None = Field(None, alias="Name")
    domain: str | None = Field(None, alias="DomainUUID")


def fetch(nmx: Nmx, options: NetqSource, context: Context) -> list[Page]:
    usual = ("NMX_USERNAME", "NMX_PASSWORD") if nmx.url else (options.username_env, options.password_env)
    headers, secrets = basic_credentials(nmx.username_env or usual[0], nmx.password_env or usual[1])
    url = nmx.url or options.url
    with connect(options, context, url, headers=headers, secrets=secrets, permission="read access to NMX") as service:

        def following(pages: list[Page]) -> tuple[Page, bool]:
            offset = sum(len(page.body) for page in pages)
            page = service.get("/nmx/v1/compute-nodes", {"offset": str(offset), "limit": "100"})
            return page, bool(parse(list[_ComputeNode], page))

        return until_empty(following, "NMX, /nmx/v1/compute-nodes")


def domains(pages: list[Page], findings: list[Finding]) -> dict[str, SeenPlace]:
    claims = defaultdict[str, set[str]](set)
    for page in pages:
        for node in parse(list[_ComputeNode], page):
            # An all-zero UUID is no domain.
            if node.domain and node.domain.strip("0- "):
                claims[(node.name or "").strip()].add(node.domain.strip())
    if claims.pop("", None):
        findings.append(Finding("unnamed", "some compute nodes have no Name in NMX; set it to the host name"))
    if not claims:
        raise DiscoveryError(
            f"{pages[0].name}: NMX has no compute node with a Name and a DomainUUID. Check NMX; if the cluster has no "
            "NVLink domains, leave it out of the source."
        )
    if repeated := sorted(name for name, found in claims.items() if len(found) > 1):
        findings.append(Finding("ambiguous", "NMX has this Name in several domains, so none counts", tuple(repeated)))
    return {name: SeenPlace(domain=min(found)) for name, found in claims.items() if len(found) == 1}
