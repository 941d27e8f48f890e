"""Lambda (experimental): each instance's path, leaf first, with an API key or a key exchanged for a JWT."""

import os
from functools import partial
from pathlib import Path

from pydantic import AliasPath, Field

from gitopsgen.discovery.answers import Answer, SeenPlace
from gitopsgen.discovery.clients.service import Page, ReplyModel, by_id, connect, paged, parse, saved_pages, secret
from gitopsgen.discovery.context import Context
from gitopsgen.discovery.short_paths import completed
from gitopsgen.errors import DiscoveryError, InputError
from gitopsgen.formats.text import read_text
from gitopsgen.model.spec.sources.lambda_cloud import LambdaSource

_URL = "https://cloud.lambda.ai"
_PATH = "/api/v1/topology/instance"
_REGION_LABEL = "topology.kubernetes.io/region"
_JWT_FILE = "LAMBDA_WORKLOAD_IDENTITY_TOKEN_FILE"
# Where Lambda's webhook mounts the JWT. Its older releases name the identity in the second variable.
_USUAL_JWT_FILE = "/var/run/secrets/lambda.ai/serviceaccount/token"
_IDENTITY_VARIABLES = ("LAMBDA_IDENTITY_LRN", "LAMBDA_ROLE_LRN")
_REFUSED = (
    "Lambda gives no reason for refusing credentials. Check the identity, that it trusts the JWT's issuer and subject, "
    'and that the JWT is fresh and has the audience "lambda-workload-identity".'
)


class _Hop(ReplyModel):
    id: str | None = None


class _Nvlink(ReplyModel):
    """These names are a guess: only `null` has been seen."""

    domain_id: str | None = None
    clique_id: str | None = None


class _Instance(ReplyModel):
    id: str
    path: list[_Hop] | None = Field(None, alias="networkPath")
    nvlink: _Nvlink | None = None


class _Listing(ReplyModel):
    data: list[_Instance] | None
    page_token: str | None = None


class _Exchanged(ReplyModel):
    key: str = Field(min_length=1, validation_alias=AliasPath("data", "access_token"))


def read(options: LambdaSource, context: Context) -> Answer:
    if options.file:
        instances = [row for page in saved_pages(options, context, "page_token") for row in _rows(page)[0]]
    else:
        regions, client = _regions(options, context), _Client(options, context)
        lists = (paged(partial(client.fetch, region), f"{_PATH} for {region}") for region in regions)
        instances = [row for rows in lists for row in rows]
    where = ", ".join(options.file) or _PATH
    return Answer(completed(by_id((where, row.id, _place(row)) for row in instances if row.id)))


def _rows(page: Page) -> tuple[list[_Instance], str | None]:
    listing = parse(_Listing, page)
    if page.body.get("error"):
        raise DiscoveryError(f"{page.name}: the reply is an error, not a list. Get the list again.")
    return listing.data or [], listing.page_token


def _place(instance: _Instance) -> SeenPlace:
    link = instance.nvlink
    domain = f"{link.domain_id}.{link.clique_id}" if link and link.domain_id and link.clique_id else None
    return SeenPlace(tuple(hop.id or "" for hop in instance.path or ()), domain)


def _regions(options: LambdaSource, context: Context) -> list[str]:
    labelled = (node.labels.get(_REGION_LABEL, "") for node in context.inventory.kube_nodes.values())
    if regions := sorted(set(options.regions or filter(None, labelled))):
        return regions
    raise DiscoveryError(f'give "regions", or a kubernetes inventory whose Nodes have the label {_REGION_LABEL}.')


class _Client:
    """A run is far shorter than a key's life, so a key is exchanged again when it is refused, not by the clock."""

    def __init__(self, options: LambdaSource, context: Context) -> None:
        self._options, self._context, self._url = options, context, options.url or _URL
        has_key = os.environ.get(options.token_env, "").strip()
        injected = (os.environ.get(variable, "").strip() for variable in _IDENTITY_VARIABLES)
        self._identity = options.identity_lrn or ("" if has_key else next(filter(None, injected), ""))
        self._key = self._exchange() if self._identity else secret(options.token_env)

    def fetch(self, region: str, token: str | None) -> tuple[list[_Instance], str | None]:
        query = {"workspace_id": self._options.workspace_id or "", "region": region, "page_size": "200"}
        return _rows(self._get(query | ({"page_token": token} if token else {}), bool(self._identity)))

    def _get(self, query: dict[str, str], may_exchange: bool) -> Page:
        with connect(self._options, self._context, self._url, bearer=self._key) as service:
            response = service.api.request("GET", _PATH, query=query)
            if response.status != 401 or not may_exchange:
                return service.page(response)
        self._key = self._exchange()
        return self._get(query, may_exchange=False)

    def _exchange(self) -> str:
        jwt = self._jwt()
        with connect(self._options, self._context, self._url, secrets=[jwt]) as service:
            body = {"token": jwt, "identity_lrn": self._identity}
            response = service.api.request("POST", "/api/v1/oidc/token", body=body)
            if response.status == 401:
                raise service.api.failure(response.url, f"401 Unauthorized. {_REFUSED}")
            return parse(_Exchanged, service.page(response)).key

    def _jwt(self) -> str:
        """Read for each exchange, since the kubelet replaces the file."""
        if self._options.identity_token_env:
            return secret(self._options.identity_token_env)
        given = os.environ.get(_JWT_FILE, "").strip()
        # Messages show the variable: its value may be the JWT itself, put there by mistake.
        name = f"the file in ${_JWT_FILE}" if given else f'{_USUAL_JWT_FILE} (set ${_JWT_FILE} or "identityTokenEnv")'
        try:
            return read_text(Path(given or _USUAL_JWT_FILE), name).strip()
        except InputError as error:
            raise DiscoveryError(*error.problems) from None
