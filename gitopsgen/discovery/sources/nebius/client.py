"""Nebius's gRPC SDK, held to the limits that every source has."""

import json
import logging
import os
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import grpc
from nebius.aio.cli_config import Config, ConfigError
from nebius.aio.service_error import RequestError
from nebius.api.nebius.compute.v1 import InstanceServiceClient, ListInstancesRequest
from nebius.base.options import INSECURE
from nebius.base.resolver import Constant
from nebius.sdk import SDK

from gitopsgen.discovery.clients.service import Page, Rows, Shape, ca_bundle, likely_cause, paged
from gitopsgen.discovery.context import Context
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats.text import one_line
from gitopsgen.model.spec.sources.nebius import NebiusSource
from gitopsgen.network.http import Limits
from gitopsgen.network.request_log import logged_request
from gitopsgen.network.retry import TryAgain, with_retries

REPLY_BYTES = Limits().reply_bytes
_PORTS = {"http": 80, "https": 443}
_TOKEN = "NEBIUS_IAM_TOKEN"
_PERMISSION = "the right to list the project's instances, which the viewer role has"
_AS_HTTP = {
    "UNAUTHENTICATED": 401,
    "PERMISSION_DENIED": 403,
    "NOT_FOUND": 404,
    "INVALID_ARGUMENT": 404,
    "INTERNAL": 500,
}
_SIGN_IN = f"Set {_TOKEN} (`nebius iam get-access-token` prints one), or give the CLI a service account's profile."

# With no handler, Python would print the tracebacks that the SDK logs.
logging.getLogger("nebius").addHandler(logging.NullHandler())


class _Profile(Config):
    @property
    def asks_metadata_service(self) -> bool:
        return bool(self._profile.get("token-endpoint")) and "token-file" not in self._profile


@dataclass
class Client:
    instances: InstanceServiceClient
    seconds: float

    def list_instances(self, project: str, read: Callable[[Page], Rows[Shape]]) -> list[Shape]:
        name = f"InstanceService/List of {project}"

        def fetch(token: str | None) -> Rows[Shape]:
            request = ListInstancesRequest(parent_id=project, page_size=200, page_token=token)
            return read(with_retries(lambda: self._try(request, name)))

        return paged(fetch, name)

    def _try(self, request: ListInstancesRequest, name: str) -> Page | TryAgain[Page]:
        # Left alone, the SDK retries with no pause, and waits 15 minutes for credentials.
        limits: dict[str, Any] = dict.fromkeys(("timeout", "per_retry_timeout", "auth_timeout"), self.seconds)
        with logged_request("gRPC", name) as logged:
            try:
                call = self.instances.list(request, retries=1, **limits)
                call.wait_for_ready = False  # Or a refused connection or certificate would only show as a timeout.
                reply = call.wait()
                logged.status = "OK"
                return Page(name, json.loads(reply.to_json()))
            except RequestError as error:
                logged.status = code = error.status.code.name
                said = " ".join((error.status.message or "").split())
                if "larger than max" in said:
                    raise DiscoveryError(f"{name}: the reply is over the limit of {REPLY_BYTES:,} bytes") from None
                said = said.replace(_token(), "***") if _token() else said
                failure = DiscoveryError(one_line(f"{name}: {code}: {said[:300]}. {_advice(code)}".strip()))
                if error.status.is_retriable(deadline_retriable=True) or code == "INTERNAL":
                    return TryAgain(failure)
                raise failure from None
            except Exception as error:  # Each kind of credentials fails in its own way, and may quote a key.
                cause = f"the credentials or the reply are not usable ({type(error).__name__})"
                raise DiscoveryError(f"{name}: {cause}. {_SIGN_IN}") from None


@contextmanager
def connect(options: NebiusSource, context: Context) -> Iterator[Client]:
    url = urlsplit(options.url or "")
    channel = [("grpc.max_receive_message_length", REPLY_BYTES), (INSECURE, url.scheme == "http")]
    try:
        sdk = SDK(
            user_agent_prefix="gitopsgen",
            resolver=Constant(url.netloc if url.port else f"{url.netloc}:{_PORTS[url.scheme]}")
            if options.url
            else None,
            options=channel,
            tls_credentials=_trusted(ca_bundle(options, context)),
            **_credentials(options),
        )
    except DiscoveryError:
        raise
    except Exception as error:  # As above; only these two are known to quote no secret.
        cause = str(error).rstrip(".") if isinstance(error, ConfigError | OSError) else type(error).__name__
        raise DiscoveryError(one_line(f"cannot load the credentials: {cause}. {_SIGN_IN}")) from None
    try:
        yield Client(InstanceServiceClient(sdk), options.timeout_seconds)
    finally:
        sdk.sync_close()


def _token() -> str:
    return os.environ.get(_TOKEN, "").strip()


def _credentials(options: NebiusSource) -> dict[str, Any]:
    if _token() and not options.profile:
        return {"credentials": _token(), "domain": os.environ.get("NEBIUS_ENDPOINT") or None}
    # A workflow sets a variable that has no value to the empty string.
    name = options.profile or os.environ.get("NEBIUS_PROFILE") or None
    profile = _Profile(profile=name, no_env=True, no_parent_id=True)
    if profile.asks_metadata_service and not options.instance_credentials:
        raise DiscoveryError(
            f'the profile "{profile.profile_name}" gets its credentials from a metadata service. '
            f'To allow that, give "instanceCredentials: true"; or set {_TOKEN}.'
        )
    return {"config_reader": profile, "domain": os.environ.get("NEBIUS_ENDPOINT") or None}


def _trusted(bundle: str | None) -> Any:
    if not bundle:
        return None
    try:
        ssl.create_default_context(cafile=bundle)  # gRPC takes any bytes, and fails later without a reason.
        return grpc.ssl_channel_credentials(Path(bundle).read_bytes())
    except OSError as error:
        raise DiscoveryError(f"{bundle}: cannot load the CA bundle: {error.strerror}") from None


def _advice(code: str) -> str:
    if code == "RESOURCE_EXHAUSTED":
        return "The rate limit is used up. Run again later."
    if code in ("UNAVAILABLE", "DEADLINE_EXCEEDED"):
        return 'Check the address, the network and the credentials; for a private CA give "caBundle".'
    return likely_cause(_AS_HTTP.get(code, 0), _PERMISSION)
