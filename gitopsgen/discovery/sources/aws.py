"""EC2's DescribeInstanceTopology, through boto3 or as the AWS CLI saves it."""

import os
import re
from contextlib import closing
from fnmatch import fnmatchcase
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_pascal

from gitopsgen.discovery.answers import Answer, SeenPlace
from gitopsgen.discovery.clients.service import (
    Page,
    ReplyModel,
    by_id,
    ca_bundle,
    likely_cause,
    paged,
    parse,
    saved_rows,
    sdk,
)
from gitopsgen.discovery.context import Context
from gitopsgen.discovery.short_paths import aligned_at_root
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats.text import one_line
from gitopsgen.model.spec.sources.aws import AwsSource
from gitopsgen.network.retry import TryAgain, with_retries

if TYPE_CHECKING:
    from gitopsgen.discovery.clients.sdk_transport import Transport

_CALL = "DescribeInstanceTopology"
_SAVE_AGAIN = "Save it again without --max-items, --max-results and --no-paginate."
_CAUSES = {
    "RequestLimitExceeded": "The rate limit is used up; run again later.",
    "UnsupportedOperation": 'This region lacks the API; check "regions".',
    "AuthFailure": "The credentials are wrong or have expired, or the account has not enabled this region.",
    "RequestExpired": "The credentials have expired, or this machine's clock is wrong.",
    **dict.fromkeys(("ExpiredToken", "InvalidClientTokenId", "SignatureDoesNotMatch"), likely_cause(401)),
}


class _Instance(ReplyModel):
    model_config = ConfigDict(alias_generator=to_pascal)

    instance_id: str = Field(min_length=1)
    network_nodes: tuple[str, ...] | None = None
    capacity_block_id: str | None = None
    instance_type: str | None = None
    group_name: str | None = None
    availability_zone: str | None = None
    zone_id: str | None = None


class _Reply(ReplyModel):
    model_config = ConfigDict(alias_generator=to_pascal)

    instances: tuple[_Instance, ...]
    next_token: str | None = None


def read(options: AwsSource, context: Context) -> Answer:
    instances = saved_rows(options, context, _rows, _SAVE_AGAIN) if options.file else _live(options, context)
    where = ", ".join(options.file) or _CALL
    wanted = (instance for instance in instances if _is_wanted(instance, options))
    places = by_id((where, instance.instance_id, _place(instance, options)) for instance in wanted)
    # An instance type with a fourth layer has it at the bottom.
    return aligned_at_root(Answer(places))


def _place(instance: _Instance, options: AwsSource) -> SeenPlace:
    domain = instance.capacity_block_id if options.domain == "capacityBlock" else None
    return SeenPlace(tuple(reversed(instance.network_nodes or ())), domain or None)


def _is_wanted(instance: _Instance, options: AwsSource) -> bool:
    tests = (
        (options.zones, (instance.availability_zone, instance.zone_id)),
        (options.instance_types, (instance.instance_type,)),
        (options.placement_groups, (instance.group_name,)),
    )
    return all(
        not patterns or any(fnmatchcase(value, pattern) for value in values if value for pattern in patterns)
        for patterns, values in tests
    )


def _rows(page: Page) -> tuple[tuple[_Instance, ...], str | None]:
    reply = parse(_Reply, page)
    return reply.instances, reply.next_token


def _live(options: AwsSource, context: Context) -> list[_Instance]:
    boto3 = sdk("boto3", "aws")
    from botocore.exceptions import BotoCoreError, HTTPClientError
    from botocore.session import Session

    from gitopsgen.discovery.clients.sdk_transport import Transport

    try:
        core = Session()
        bundle = ca_bundle(options, context) or core.get_config_variable("ca_bundle")
        with closing(Transport(options, bundle, lambda cause: HTTPClientError(error=cause))) as transport:
            # On the session, so that it also carries the calls that trade an OIDC token or assume a role.
            core.register("before-send", partial(_send, transport))
            session = boto3.Session(botocore_session=core)
            # The CLI reads AWS_REGION, and boto3 does not.
            regions = options.regions or (os.environ.get("AWS_REGION") or session.region_name,)
            if not all(regions):
                raise DiscoveryError('no region is known. Give "regions", or set AWS_REGION.')
            return [instance for region in regions for instance in _region(session, region, options)]
    except BotoCoreError as error:
        raise DiscoveryError(one_line(f"cannot use the AWS settings or credentials: {error}")) from None


def _region(session: Any, region: str, options: AwsSource) -> list[_Instance]:
    from botocore.config import Config
    from botocore.exceptions import ClientError, HTTPClientError
    from botocore.parsers import ResponseParserError

    where, keys = f"{_CALL} in {region}", dict[str, str]()

    def attempt(token: str | None) -> Any:
        try:
            # No ids: one that EC2 has forgotten can fail its whole batch, and ids cannot go with MaxResults.
            return client.describe_instance_topology(MaxResults=100, **({"NextToken": token} if token else {}))
        except (ClientError, HTTPClientError) as error:
            if isinstance(error, HTTPClientError) or _is_temporary(error.response):
                return TryAgain(error)
            raise

    try:
        keys = _keys(session)
        config = Config(retries={"mode": "standard", "total_max_attempts": 1})
        with closing(session.client("ec2", region, endpoint_url=options.url, config=config, **keys)) as client:
            return paged(lambda token: _rows(Page(where, with_retries(partial(attempt, token)))), where)
    except ClientError as error:
        cause = _refusal(error, keys)
    except HTTPClientError as error:
        cause = f"{error.kwargs['error']}. Check the region and the network, and run again."
    except ResponseParserError:
        cause = "the reply is not EC2's XML. Check the URL."
    except (OSError, ValueError) as error:
        cause = f"cannot use the URL or the credentials: {error}"
    raise DiscoveryError(one_line(f"{where}: {cause}"))


def _is_temporary(refusal: Any) -> bool:
    """Throttling can come with status 400, so its code counts too."""
    code, status = refusal.get("Error", {}).get("Code") or "", refusal["ResponseMetadata"]["HTTPStatusCode"]
    return status in (408, 429, 500, 502, 503, 504) or bool(re.search("Throttl|RequestLimit|RequestTimeout", code))


def _keys(session: Any) -> dict[str, str]:
    """Stripped, since a secret that was pasted often ends in a line break."""
    if (credentials := session.get_credentials()) is None:
        raise DiscoveryError(
            "no AWS credentials were found. Log in, set AWS_PROFILE, or run aws-actions/configure-aws-credentials "
            'first; or give a saved reply in "file".'
        )
    frozen = credentials.get_frozen_credentials()
    keys = {"access_key_id": frozen.access_key, "secret_access_key": frozen.secret_key, "session_token": frozen.token}
    return {f"aws_{name}": key.strip() for name, key in keys.items() if key}


def _refusal(error: Any, keys: dict[str, str]) -> str:
    said, status = error.response.get("Error", {}), error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
    code, message = said.get("Code") or status, said.get("Message") or "refused"
    if error.operation_name != _CALL:
        return f"{error.operation_name} gave no credentials ({code}). Check the role, its trust policy and the token."
    # A message about a wrong signature quotes the request, with its session token.
    for key in filter(None, keys.values()):
        message = message.replace(key, "***")
    cause = _CAUSES.get(code) or likely_cause(403 if code == "UnauthorizedOperation" else status, f"ec2:{_CALL}")
    return f"{code}: {' '.join(message.split())[:200].rstrip('.')}. {cause}".strip()


def _send(transport: "Transport", request: Any, **_: object) -> Any:
    from botocore.awsrequest import AWSResponse

    status, headers, content = transport.send(request.method, request.url, request.headers, request.body, None)
    return AWSResponse(request.url, status, headers, SimpleNamespace(stream=lambda: [content]))
