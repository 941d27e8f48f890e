"""Nscale (experimental): Radar's paths under the instance API's names, or the Reservation API's pods."""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote

from gitopsgen.discovery.answers import Answer, SeenPlace
from gitopsgen.discovery.clients.service import Page, ReplyModel, Service, by_id, connect, paged, parse, saved, secret
from gitopsgen.discovery.context import Context
from gitopsgen.errors import DiscoveryError
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.sources.nscale import NscaleSource

_RESERVATION_URL = "https://reservation.nks.europe-west4.nscale.com"


class _Instance(ReplyModel):
    instance_id: str
    network_node_path: list[str | None] | None = None
    block_id: str | None = None


class _Radar(ReplyModel):
    results: list[_Instance] | None


class _Metadata(ReplyModel):
    id: str
    name: str | None = None


class _Named(ReplyModel):
    metadata: _Metadata


class _Host(ReplyModel):
    server: _Named | None = None


class _Domain(ReplyModel):
    id: str | None = None
    hosts: list[_Host] | None = None


class _Pod(ReplyModel):
    id: str | None = None
    domains: list[_Domain] | None = None


class _Projection(ReplyModel):
    topology: list[_Pod] | None = None


class _Region(ReplyModel):
    projections: list[_Projection] | None


def read(options: NscaleSource, context: Context) -> Answer:
    call = _radar if options.api == "radar" else _reservations
    placed: list[tuple[str, str, SeenPlace]] = []
    servers: list[tuple[str, _Metadata]] = []
    has_names = False
    # Each kind of reply has its own shape, so saved files need no labels.
    for page in saved(options, context) if options.file else call(options, context):
        if not isinstance(page.body, list):
            for row in parse(_Radar, page).results or ():
                path = tuple(switch or "" for switch in reversed(row.network_node_path or ()))
                placed.append((page.name, row.instance_id, SeenPlace(path, row.block_id or None)))
            continue
        has_names = True
        if any(isinstance(item, dict) and "metadata" in item for item in page.body):
            servers += [(page.name, server.metadata) for server in parse(list[_Named], page)]
        else:
            for server, place in _reserved(parse(list[_Region], page)):
                placed.append((page.name, server.id, place))
                servers.append((page.name, server))
    places = by_id((where, instance, place) for where, instance, place in placed if instance)
    names = by_id((where, server.id, server.name) for where, server in servers if server.id and server.name)
    return _by_name(places, names, context) if has_names else Answer(places)


def _reserved(regions: list[_Region]) -> Iterator[tuple[_Metadata, SeenPlace]]:
    """A host shows in every projection that could use it, with or without its server."""
    projections = (projection for region in regions for projection in region.projections or ())
    for pod in (pod for projection in projections for pod in projection.topology or ()):
        for domain in pod.domains or ():
            for host in domain.hosts or ():
                if host.server:
                    yield host.server.metadata, SeenPlace((pod.id,) if pod.id else (), domain.id or None)


def _by_name(places: dict[str, SeenPlace], names: dict[str, str], context: Context) -> Answer:
    answer, claims = Answer(), defaultdict[str, list[str]](list)
    for instance in sorted(places):
        is_node = instance.lower() in context.inventory.instances
        claims[instance if is_node else names.get(instance, "")].append(instance)
    if unnamed := claims.pop("", None):
        message = f"instances with no server name are left out ({len(unnamed)}): {', '.join(unnamed[:5])}"
        answer.findings.append(Finding("unnamed", message))
    for name, instances in claims.items():
        if len({(places[instance].path, places[instance].domain) for instance in instances}) == 1:
            answer.places[name] = places[instances[0]]
        else:
            message = f"instances {', '.join(instances)} are all named {name}, in different places, so none counts"
            answer.findings.append(Finding("ambiguous", message))
    return answer


def _radar(options: NscaleSource, context: Context) -> Iterator[Page]:
    organization, token = options.organization or "", secret(options.token_env)
    for region in options.regions:
        headers = {"X-Organization": organization, "X-Region": region}
        with connect(options, context, options.url, bearer=token, headers=headers) as service:
            yield from _radar_pages(service)
        if options.instance_api_url:
            with connect(options, context, _above_api(options.instance_api_url), bearer=token) as service:
                yield from _name_pages(service, options, {"organizationID": organization, "regionID": region})


def _radar_pages(service: Service) -> list[Page]:
    """Only an empty page ends the list, since the server may send fewer rows than we ask for."""
    seen = set[str]()

    def fetch(offset: str | None) -> tuple[list[Page], str | None]:
        page = service.get("/v1/topology", {"limit": "100", "offset": offset or "0"})
        ids = [row.instance_id for row in parse(_Radar, page).results or ()]
        if ids and seen.issuperset(ids):
            raise DiscoveryError(f"{page.name}: offset {offset} repeats earlier instances, so the list would never end")
        seen.update(ids)
        return [page], str(int(offset or 0) + len(ids)) if ids else None

    return paged(fetch, "/v1/topology")


def _name_pages(service: Service, options: NscaleSource, query: dict[str, str]) -> Iterator[Page]:
    pages = [service.get(f"/api/v2/{options.names_from}", query)]
    if options.names_from == "placements":
        ids = [quote(placement.metadata.id, safe="") for placement in parse(list[_Named], pages[0])]
        pages = [service.get(f"/api/v2/placements/{placement}/servers") for placement in ids]
    # With no placement there are no names, which is not the same as not having asked.
    yield from pages or [Page("placements", [])]


def _reservations(options: NscaleSource, context: Context) -> list[Page]:
    path = f"/api/v2/organizations/{quote(options.organization or '', safe='')}/topology"
    url = _above_api(options.url or _RESERVATION_URL)
    with connect(options, context, url, bearer=secret(options.token_env)) as service:
        return [service.get(path, {"regionID": region}) for region in options.regions] or [service.get(path)]


def _above_api(url: str) -> str:
    """Our paths begin with /api/v2. Topograph's begin with /v2, so its address ends in /api."""
    return re.sub(r"(?<!/)/api(/v2)?/?$", "", url)
