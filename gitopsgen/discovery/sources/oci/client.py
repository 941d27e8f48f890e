"""OCI's SDK finds the credentials and the address, and signs each request.

The shared HTTP client sends it, since the SDK's own has no limit on a reply's size and follows any redirect.
"""

import os
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import httpx

from gitopsgen.discovery.clients.service import Service, connect, sdk
from gitopsgen.discovery.context import Context
from gitopsgen.errors import DiscoveryError
from gitopsgen.model.spec.sources.oci import OciSource

_VARIABLES = {
    "tenancy": "OCI_CLI_TENANCY",
    "user": "OCI_CLI_USER",
    "fingerprint": "OCI_CLI_FINGERPRINT",
    "region": "OCI_CLI_REGION",
    "key_file": "OCI_CLI_KEY_FILE",
    "key_content": "OCI_CLI_KEY_CONTENT",
    "pass_phrase": "OCI_CLI_PASSPHRASE",
}
_PERMISSION = "a policy that allows ListComputeHosts (and GetComputeHost for racks) in the compartment"
_ADVICE = (
    "Set OCI_CLI_TENANCY, OCI_CLI_USER, OCI_CLI_FINGERPRINT and OCI_CLI_KEY_CONTENT, or make a profile with "
    '`oci setup config`. On an OCI instance, "instanceCredentials: true" uses its principal.'
)


class Account(NamedTuple):
    signer: Any
    tenancy: str
    region: str


def _sign(signer: Any, request: httpx.Request) -> httpx.Request:
    """A signature holds the time and the path, so each try and each redirect gets its own."""
    path = request.url.raw_path.decode()
    copy = SimpleNamespace(method=request.method, url=str(request.url), path_url=path, headers={}, body=None)
    try:
        signer(copy)
    except Exception as error:  # An instance principal renews its token here, and can fail in any way.
        raise DiscoveryError(f"cannot sign with these credentials ({type(error).__name__})") from None
    request.headers.update(copy.headers)
    return request


def signed(account: Account, region: str, options: OciSource, context: Context) -> AbstractContextManager[Service]:
    url = options.url or sdk("oci", "oci").regions.endpoint_for(
        "compute", region, service_endpoint_template="https://iaas.{region}.{secondLevelDomain}"
    )
    url = url.replace("{region}", region).rstrip("/").removesuffix("/20160918") + "/20160918"
    sign = partial(_sign, account.signer)
    return connect(options, context, url, sign=sign, secrets=[account.signer.api_key], permission=_PERMISSION)


def sign_in(options: OciSource) -> Account:
    oci = sdk("oci", "oci")
    try:
        if options.instance_credentials:
            signer = oci.auth.signers.InstancePrincipalsSecurityTokenSigner()
            return Account(signer, signer.tenancy_id, signer.region)
        config = _config(oci, options)
        return Account(_signer(oci, config), config["tenancy"], config.get("region", ""))
    except KeyError as error:
        cause = f"they have no {error}"
    except (oci.exceptions.ConfigFileNotFound, oci.exceptions.ProfileNotFound) as error:
        cause = str(error).partition(", please")[0].partition(" For more")[0].strip()
    except Exception as error:  # The SDK's errors have no common root, and their text may quote a key.
        cause = type(error).__name__
    raise DiscoveryError(f"cannot load the credentials: {cause}. {_ADVICE}")


def _config(oci: ModuleType, options: OciSource) -> dict[str, str]:
    """As in the CLI, variables go before the file. A declared profile is used as it stands."""
    given = {key: value for key, name in _VARIABLES.items() if (value := os.environ.get(name, "").strip())}
    if "user" in given and given.keys() & {"key_file", "key_content"} and not options.profile:
        return given
    file = os.environ.get("OCI_CLI_CONFIG_FILE") or oci.config.DEFAULT_LOCATION
    profile = options.profile or os.environ.get("OCI_CLI_PROFILE") or oci.config.DEFAULT_PROFILE
    config: dict[str, str] = oci.config.from_file(file, profile)
    return config if options.profile else config | given


def _signer(oci: ModuleType, config: dict[str, str]) -> Any:
    """Made here, because the SDK would obey an `authentication_type` in the file and call the metadata service."""
    pem = config.get("key_content") or Path(config["key_file"]).expanduser().read_text()
    phrase = config.get("pass_phrase")
    if token_file := config.get("security_token_file"):
        token = Path(token_file).expanduser().read_text().strip()
        return oci.auth.signers.SecurityTokenSigner(token, oci.signer.load_private_key(pem, phrase))
    return oci.Signer(config["tenancy"], config["user"], config["fingerprint"], None, phrase, pem)
