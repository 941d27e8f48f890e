"""The physical host topology of Compute Engine's instances, from the API or as gcloud saves it."""

from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import replace
from io import BytesIO
from typing import TYPE_CHECKING, Any

from pydantic import AliasPath, Field

from gitopsgen.discovery.answers import Answer, SeenPlace
from gitopsgen.discovery.clients.service import Page, ReplyModel, Rows, ca_bundle, connect, parse, saved_rows, sdk
from gitopsgen.discovery.context import Context
from gitopsgen.discovery.short_paths import completed, without_empty_top
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats.text import one_line
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.sources.gcp import GcpSource

if TYPE_CHECKING:
    from gitopsgen.discovery.clients.sdk_transport import Transport

_URL = "https://compute.googleapis.com"
_PERMISSION = "compute.instances.list"
_SAVE_AGAIN = "Save it with `gcloud compute instances list --format=json`."
_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
# A whole instance holds its start-up scripts, which are large and may hold secrets.
_INSTANCE_FIELDS = "(name,zone,resourceStatus)"
_ZONE_FIELDS = f"kind,nextPageToken,warning,items{_INSTANCE_FIELDS}"
_PROJECT_FIELDS = f"kind,nextPageToken,warning,unreachables,items/*/warning,items/*/instances{_INSTANCE_FIELDS}"


class _Host(ReplyModel):
    subblock: str | None = None
    block: str | None = None
    cluster: str | None = None


class _Status(ReplyModel):
    host: _Host | None = Field(None, alias="physicalHostTopology")


class _Instance(ReplyModel):
    name: str = Field(min_length=1)
    zone: str | None = None
    status: _Status | None = Field(None, alias="resourceStatus")


class _Scope(ReplyModel):
    instances: tuple[_Instance, ...] | None = None
    warning: str | None = Field(None, validation_alias=AliasPath("warning", "code"))


class _List(ReplyModel):
    token: str | None = Field(None, alias="nextPageToken")
    unreachables: tuple[str, ...] | None = None
    warning: str | None = Field(None, validation_alias=AliasPath("warning", "code"))


class _ZoneList(_List):
    items: tuple[_Instance, ...] | None = None


class _ProjectList(_List):
    items: dict[str, _Scope]


def read(options: GcpSource, context: Context) -> Answer:
    instances = saved_rows(options, context, _rows, _SAVE_AGAIN) if options.file else _live(options, context)
    providers = (node.provider_id or "" for node in context.inventory.kube_nodes.values())
    own_zones = {
        (name, zone) for *_, zone, name in (text.split("/") for text in providers if text.startswith("gce://"))
    }
    known = {name for name, _ in own_zones}
    paths_by_name = defaultdict[str, set[tuple[str, ...]]](set)
    for instance in instances:
        zone = (instance.zone or "").rpartition("/")[2]
        # A name is unique only in its zone.
        is_another_instance = instance.name in known and (instance.name, zone) not in own_zones
        if not zone or not (is_another_instance or (options.zones and zone not in options.zones)):
            paths_by_name[instance.name].update(filter(None, [_path(instance)]))
    answer = Answer()
    for name, paths in sorted(paths_by_name.items()):
        answer.places[name] = SeenPlace(next(iter(paths)) if len(paths) == 1 else ())
        if len(paths) > 1:
            message = one_line(f'{len(paths)} instances are named {name}, so none counts; choose with "zones"')
            answer.findings.append(Finding("ambiguous", message))
    places = completed(answer.places)
    return replace(answer, places=_with_domains(places) if options.domain == "subblock" else places)


def _with_domains(places: dict[str, SeenPlace]) -> dict[str, SeenPlace]:
    """A sub-block's id may repeat under another block."""
    paths = {seen.path for seen in places.values() if any(seen.path[:1])}
    uses = Counter(path[0] for path in paths)
    domains = {path: path[0] if uses[path[0]] == 1 else ".".join(filter(None, path)) for path in paths}
    return {name: replace(seen, domain=domains.get(seen.path)) for name, seen in places.items()}


def _path(instance: _Instance) -> tuple[str, ...]:
    host = (instance.status and instance.status.host) or _Host()
    return without_empty_top((host.subblock or "", host.block or "", host.cluster or ""))


def _rows(page: Page) -> Rows[_Instance]:
    """Takes gcloud's array, one zone's list or the project's. An empty list of the API has no `items`."""
    if not isinstance(page.body, dict):
        return parse(tuple[_Instance, ...], page), None
    is_list = str(page.body.get("kind")).endswith("List") or page.body.keys() & {"items", "nextPageToken"}
    if page.body and not is_list:
        raise DiscoveryError(f"{page.name}: this is not the reply that we expect: it is no list of instances")
    reply: _List
    if isinstance(page.body.get("items"), dict):
        reply = parse(_ProjectList, page)
        scopes = reply.items
    else:
        reply = parse(_ZoneList, page)
        scopes = {"the zone": _Scope(instances=reply.items)}
    missed = reply.unreachables or [
        name for name, scope in scopes.items() if {scope.warning, reply.warning} & {"UNREACHABLE", "PARTIAL_SUCCESS"}
    ]
    if missed:
        cause = f"Google could not reach {', '.join(missed[:5])}, so the list is incomplete"
        raise DiscoveryError(one_line(f'{page.name}: {cause}. Ask again later, or only for your own "zones".'))
    return tuple(instance for scope in scopes.values() for instance in scope.instances or ()), reply.token


def _live(options: GcpSource, context: Context) -> list[_Instance]:
    headers, token = _credentials(options, context)
    url, project = options.url or _URL, f"/compute/v1/projects/{options.project}"
    paths = [f"{project}/zones/{zone}/instances" for zone in options.zones] or [f"{project}/aggregated/instances"]
    query = {"maxResults": "500", "fields": _ZONE_FIELDS if options.zones else _PROJECT_FIELDS}
    query |= {"filter": options.filter} if options.filter else {}
    with connect(options, context, url, headers=headers, secrets=[token], permission=_PERMISSION) as service:
        return [instance for path in paths for instance in service.rows(path, query, "pageToken", _rows)]


def _credentials(options: GcpSource, context: Context) -> tuple[dict[str, str], str]:
    """The headers that Application Default Credentials give, and the token in them."""
    auth, requests = sdk("google.auth", "gcp"), sdk("requests", "gcp")
    from gitopsgen.discovery.clients.sdk_transport import Transport

    transport = Transport(options, ca_bundle(options, context), requests.ConnectionError)
    headers: dict[str, str] = {}
    with closing(requests.Session()) as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, _Adapter(transport))
        request = sdk("google.auth.transport.requests", "gcp").Request(session)
        try:
            # Given scopes, `default` would look up a project, which needs another permission.
            found, _ = auth.default(request=request)
            credentials = sdk("google.auth.credentials", "gcp").with_scopes_if_required(found, [_SCOPE])
            credentials.refresh(request)
            credentials.apply(headers)
        # The library's messages can quote a key file or a token, so only their kind is shown.
        except auth.exceptions.DefaultCredentialsError:
            raise DiscoveryError(
                "no usable Google credentials were found. Check the file in GOOGLE_APPLICATION_CREDENTIALS, or run "
                "`gcloud auth application-default login` or google-github-actions/auth first."
            ) from None
        except auth.exceptions.TransportError as error:
            raise DiscoveryError(one_line(f"cannot get a token for the credentials: {error}")) from None
        except (auth.exceptions.GoogleAuthError, OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise DiscoveryError(
                f"the credentials gave no token ({type(error).__name__}). They are wrong or have expired, or the "
                "workload identity pool does not trust this job."
            ) from None
    return headers, credentials.token


class _Adapter:
    """Puts our transport under the `requests` session that google-auth expects."""

    def __init__(self, transport: "Transport") -> None:
        self._transport = transport

    def close(self) -> None:
        self._transport.close()

    def send(self, request: Any, timeout: float | None = None, **_: object) -> Any:
        received = self._transport.send(request.method, request.url, request.headers, request.body, timeout)
        response = sdk("requests", "gcp").Response()
        response.status_code, response.url, response.raw = received.status, request.url, BytesIO(received.content)
        response.headers.update(received.headers)
        return response
