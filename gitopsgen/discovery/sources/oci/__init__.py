"""Oracle Cloud: each compute host's local block, network block, HPC island and GPU memory fabric."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any
from urllib.parse import quote

from pydantic import AliasChoices, AliasGenerator, ConfigDict
from pydantic.alias_generators import to_camel

from gitopsgen.discovery.answers import Answer, SeenPlace
from gitopsgen.discovery.clients.service import Page, ReplyModel, Service, by_id, json_page, paged, parse
from gitopsgen.discovery.context import Context
from gitopsgen.discovery.short_paths import completed
from gitopsgen.discovery.sources.oci import metadata
from gitopsgen.errors import DiscoveryError
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.sources.oci import OciSource

_REQUESTS_AT_ONCE = 4
_OCID_TAIL = 24


class _Model(ReplyModel):
    """The API writes camelCase, and the CLI saves kebab-case."""

    model_config = ConfigDict(
        alias_generator=AliasGenerator(
            validation_alias=lambda name: AliasChoices(to_camel(name), name.replace("_", "-"), name)
        )
    )


class _Location(_Model):
    rack: str | None = None


class _Details(_Model):
    location_details: _Location | None = None


class _Host(_Model):
    id: str | None = None
    instance_id: str | None = None
    local_block_id: str | None = None
    network_block_id: str | None = None
    hpc_island_id: str | None = None
    gpu_memory_fabric_id: str | None = None
    additional_data: _Details | None = None

    @property
    def rack(self) -> str | None:
        location = self.additional_data and self.additional_data.location_details
        return location.rack if location else None


class _Hosts(_Model):
    items: list[_Host]


def read(options: OciSource, context: Context) -> Answer:
    found = _saved(options, context) if options.file else _places(_live(options, context), options, "computeHosts")
    places = completed(by_id(found))
    return _under_short_names(places) if context.inventory.nodes is None and not options.rewrite else Answer(places)


def _under_short_names(places: dict[str, SeenPlace]) -> Answer:
    """With no inventory an instance's id becomes its node's name, and an OCID is too long for that."""
    names = {name: f"oci-{name[-_OCID_TAIL:]}" for name in places if name.startswith("ocid1.")}
    message = (
        "OCI gives no host names, so these nodes are named after the ends of their OCIDs, which no scheduler knows; "
        'declare the kubernetes inventory or one with "instancesFrom", or use saved instance metadata'
    )
    findings = [Finding("unnamed", message, tuple(sorted(names.values())))] if names else []
    return Answer({names.get(name, name): seen for name, seen in places.items()}, findings=findings)


def _places(hosts: Iterable[_Host], options: OciSource, where: str) -> Iterator[tuple[str, str, SeenPlace]]:
    for host in hosts:
        if host.instance_id:  # The others are spare, or in repair.
            path = (host.local_block_id or "", host.network_block_id or "", host.hpc_island_id or "")
            fabric = host.gpu_memory_fabric_id or None
            rack = f"{fabric}.{host.rack}" if options.racks and fabric and host.rack else None
            yield where, host.instance_id, SeenPlace(path if any(path) else (), fabric, rack)


def _saved(options: OciSource, context: Context) -> Iterator[tuple[str, str, SeenPlace]]:
    for reply in map(context.read, options.file):
        if collected := metadata.read(reply):
            if options.racks:
                raise DiscoveryError(f'{reply.name}: "racks" needs the API\'s hosts, and this is instance metadata')
            yield from ((reply.name, host, seen) for host, seen in collected.items())
            continue
        hosts = _saved_hosts(json_page(reply))
        in_fabrics = [host for host in hosts if host.instance_id and host.gpu_memory_fabric_id]
        if options.racks and any("additional_data" not in host.model_fields_set for host in in_fabrics):
            raise DiscoveryError(
                f"{reply.name}: a list of hosts has no racks. "
                'Save `oci compute compute-host get` for each, or drop "racks".'
            )
        yield from _places(hosts, options, reply.name)


def _saved_hosts(page: Page) -> list[_Host]:
    """A list, one host as `get` prints it, or several of either that `jq --slurp` has joined."""
    items: list[Any] = []
    for body in page.body if isinstance(page.body, list) else [page.body]:
        if not isinstance(body, dict):
            raise DiscoveryError(f"{page.name}: this is not what `oci compute compute-host list` prints")
        if body.get("opc-next-page"):
            raise DiscoveryError(f"{page.name}: this is only one page of the list. Save it again with --all.")
        data = body.get("data", body)
        data = data.get("items", data) if isinstance(data, dict) else data
        items += data if isinstance(data, list) else [data]
    hosts = parse(_Hosts, Page(page.name, {"items": items})).items
    if hosts and not any(host.model_fields_set - {"id", "instance_id"} for host in hosts):
        raise DiscoveryError(
            f"{page.name}: nothing here has a local block, a network block or an island. "
            "Save `oci compute compute-host list --all`."
        )
    return hosts


def _live(options: OciSource, context: Context) -> Iterator[_Host]:
    from gitopsgen.discovery.sources.oci.client import sign_in, signed

    account = sign_in(options)
    if not options.regions and not account.region:
        raise DiscoveryError('the credentials name no region. Give "regions".')
    for region in options.regions or (account.region,):
        with signed(account, region, options, context) as service:
            for compartment in options.compartments or (account.tenancy,):
                hosts = paged(partial(_list, service, compartment), f"ListComputeHosts of {compartment} in {region}")
                yield from _with_racks(service, hosts, context) if options.racks else hosts


def _list(service: Service, compartment: str, token: str | None) -> tuple[list[_Host], str | None]:
    # Without computeHostInSubtree the hosts of child compartments are left out, silently.
    query = {"compartmentId": compartment, "computeHostInSubtree": "true", "limit": "100"}
    response = service.api.request("GET", "/computeHosts", query=query | ({"page": token} if token else {}))
    return parse(_Hosts, service.page(response)).items, response.headers.get("opc-next-page")


def _with_racks(service: Service, hosts: list[_Host], context: Context) -> list[_Host]:
    """A tenancy may hold many clusters, so where the Nodes name their instances only those are asked for."""
    ours = {instance for instance in context.inventory.instances if instance.startswith("ocid1.")}

    def with_rack(host: _Host) -> _Host:
        if not (host.id and host.instance_id and host.gpu_memory_fabric_id):
            return host
        if ours and host.instance_id.lower() not in ours:
            return host
        details = parse(_Host, service.get(f"/computeHosts/{quote(host.id, safe='')}"))
        return host.model_copy(update={"additional_data": details.additional_data})

    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
        return list(pool.map(with_rack, hosts))
