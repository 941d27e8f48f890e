"""Lambda (experimental): each instance's path, leaf first, with an API key or a key exchanged for a JWT."""

import os
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

from pydantic import Field

from gitopsgen.discovery.answers import Answer, Sighting
from gitopsgen.discovery.context import Context
from gitopsgen.discovery.service import Page, Wire, connect, paged, parse, saved_pages, secret
from gitopsgen.errors import DiscoveryError, InputError
from gitopsgen.formats.text import read_text
from gitopsgen.model.experimental_sources import LambdaSource

_URL = "https://cloud.lambda.ai"
_REGION_LABEL = "topology.kubernetes.io/region"
_JWT_FILE = "LAMBDA_WORKLOAD_IDENTITY_TOKEN_FILE"
_REFUSED = (
    "Lambda gives no reason for refusing credentials. Check the identity, that it trusts the JWT's issuer and subject, "
    'and that the JWT is fresh and has the audience "lambda-workload-identity".'
)


class _Hop(Wire):
    id: str | None = None


class _Nvlink(Wire):
    """These names are a guess: only `null` has been seen."""

    domain_id: str | None = None
    clique_id: str | None = None


class _Instance(Wire):
    id: str
    path: list[_Hop] | None = Field(None, alias="networkPath")
    nvlink: _Nvlink | None = None


class _Listing(Wire):
    data: list[_Instance] | None
    page_token: str | None = None


class _Key(Wire):
    access_token: str = Field(min_length=1)


class _Exchanged(Wire):
    data: _Key


def read(options: LambdaSource, context: Context) -> Answer:
    if options.file:
        listings = [parse(_Listing, page) for page in saved_pages(options, context, "page_token")]
    else:
        regions, client = _regions(options, context), _Client(options, context)
        listings = [listing for region in regions for listing in paged(partial(client.fetch, region))]
    return Answer(_completed({row.id: _sighting(row) for listing in listings for row in listing.data or () if row.id}))


def _sighting(instance: _Instance) -> Sighting:
    link = instance.nvlink
    domain = f"{link.domain_id}.{link.clique_id}" if link and link.domain_id and link.clique_id else None
    return Sighting(tuple(hop.id or "" for hop in instance.path or ()), domain)


def _completed(sightings: dict[str, Sighting]) -> dict[str, Sighting]:
    """A short path goes on as its neighbours' do, or one switch would become two groups in separate trees."""
    paths, above = {sighting.path for sighting in sightings.values()}, defaultdict(set)
    for path in paths:
        for tier, switch in enumerate(path[:-1]):
            if switch and path[tier + 1]:
                above[tier, switch].add(path[tier + 1])

    def whole(path: tuple[str, ...]) -> tuple[str, ...]:
        while path and not path[-1]:
            path = path[:-1]
        while path and len(parents := above[len(path) - 1, path[-1]]) == 1:
            path = (*path, *parents)
        return path

    return {instance: replace(sighting, path=whole(sighting.path)) for instance, sighting in sightings.items()}


def _regions(options: LambdaSource, context: Context) -> list[str]:
    labelled = (node.labels.get(_REGION_LABEL, "") for node in context.inventory.kube_nodes.values())
    if regions := sorted(set(options.regions or filter(None, labelled))):
        return regions
    raise DiscoveryError(f'give "regions", or a kubernetes inventory whose Nodes have the label {_REGION_LABEL}.')


class _Client:
    """A run is far shorter than a key's life, so a key is exchanged again when it is refused, not by the clock."""

    def __init__(self, options: LambdaSource, context: Context) -> None:
        self._options, self._context = options, context
        has_key = os.environ.get(options.token_env, "").strip()
        self._identity = options.identity_lrn or ("" if has_key else os.environ.get("LAMBDA_IDENTITY_LRN", "").strip())
        self._key = self._exchange() if self._identity else secret(options.token_env)

    def fetch(self, region: str, token: str | None) -> tuple[_Listing, str | None]:
        query = {"workspace_id": self._options.workspace_id or "", "region": region, "page_size": "200"}
        listing = parse(_Listing, self._get(query | ({"page_token": token} if token else {}), bool(self._identity)))
        return listing, listing.page_token

    def _get(self, query: dict[str, str], may_exchange: bool) -> Page:
        headers = {"Authorization": f"Bearer {self._key}"}
        with connect(self._options, self._context, _URL, headers=headers, secrets=[self._key]) as service:
            response = service.api.request("GET", "/api/v1/topology/instance", query=query)
            if response.status != 401 or not may_exchange:
                return service.page(response)
        self._key = self._exchange()
        return self._get(query, may_exchange=False)

    def _exchange(self) -> str:
        jwt = self._jwt()
        with connect(self._options, self._context, _URL, secrets=[jwt]) as service:
            body = {"token": jwt, "identity_lrn": self._identity}
            response = service.api.request("POST", "/api/v1/oidc/token", body=body)
            if response.status == 401:
                raise service.api.failure(response.url, f"401 Unauthorized. {_REFUSED}")
            return parse(_Exchanged, service.page(response)).data.access_token

    def _jwt(self) -> str:
        """Read for each exchange, since the kubelet replaces the file."""
        if self._options.identity_token_env:
            return secret(self._options.identity_token_env)
        try:
            # Messages show the variable: its value may be the JWT itself, put there by mistake.
            return read_text(Path(secret(_JWT_FILE)), f"the file in ${_JWT_FILE}").strip()
        except InputError as error:
            raise DiscoveryError(*error.problems) from None
