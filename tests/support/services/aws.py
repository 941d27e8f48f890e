"""EC2's query API, as far as DescribeInstanceTopology, and the STS call that trades an OIDC token."""

import hashlib
import hmac
import os
import re
from dataclasses import dataclass
from urllib.parse import parse_qsl

from tests.support.services import SECRET, Answer, StandIn

XML = {"Content-Type": "text/xml"}


def error(status, code, message="No."):
    body = f"<Response><Errors><Error><Code>{code}</Code><Message>{message}</Message></Error></Errors></Response>"
    return Answer(body.encode(), status, XML)


def signed_region(request):
    """The region of a request whose Signature Version 4 was made with SECRET, else None."""
    pattern = r"Credential=\w+/(\S+), SignedHeaders=(\S+), Signature=(\w+)"
    scope, names, signature = re.search(pattern, request.headers["Authorization"]).groups()
    headers = "".join(f"{name}:{request.headers[name]}\n" for name in names.split(";"))
    canonical = "\n".join([request.method, request.path, "", headers, names, hashlib.sha256(request.body).hexdigest()])
    text = ["AWS4-HMAC-SHA256", request.headers["X-Amz-Date"], scope, hashlib.sha256(canonical.encode()).hexdigest()]
    key = f"AWS4{SECRET}".encode()
    for part in [*scope.split("/"), "\n".join(text)]:
        key = hmac.digest(key, part.encode(), "sha256")
    return scope.split("/")[1] if key.hex() == signature else None


@dataclass
class Aws(StandIn):
    regions: tuple = ("us-east-1",)  # The hosts are dealt out among them.

    source = "aws"

    def options(self, folder):
        return {"url": self.url, "regions": list(self.regions)}

    def environment(self, secret, folder):
        return {
            "AWS_ACCESS_KEY_ID": "DUMMYKEYID",
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_SESSION_TOKEN": "dummy-session-token",
            "AWS_ENDPOINT_URL": self.url,
            **dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"), os.devnull),
        }

    def saved(self):
        instances = [
            {"InstanceId": host.instance, "NetworkNodes": host.path[::-1], "CapacityBlockId": host.domain}
            for host in self.hosts
        ]
        return {"file": "topology.json"}, {"topology.json": {"Instances": instances}}

    def provider_id(self, host):
        return f"aws:///us-east-1a/{host.instance}"

    def answer(self, request):
        form = dict(parse_qsl(request.body.decode()))
        if form["Action"] == "AssumeRoleWithWebIdentity":
            return _role(form["WebIdentityToken"])
        if (region := signed_region(request)) is None:
            return error(401, "AuthFailure")
        if region not in self.regions:
            return error(400, "UnsupportedOperation")
        if form["Action"] != "DescribeInstanceTopology" or ("MaxResults" in form and "InstanceId.1" in form):
            return error(400, "InvalidParameterCombination")
        page = int(form.get("NextToken", 0))
        if status := self.fault(page):
            return error(503, "RequestLimitExceeded") if status == 429 else error(status, "InternalError")
        hosts, following = self.page(self.hosts[self.regions.index(region) :: len(self.regions)], page)
        body = f"<instanceSet>{''.join(map(_item, hosts))}</instanceSet><nextToken>{following or ''}</nextToken>"
        name, space = "DescribeInstanceTopologyResponse", "http://ec2.amazonaws.com/doc/2016-11-15/"
        return Answer(f'<{name} xmlns="{space}">{body}</{name}>'.encode(), headers=XML)


def _item(host):
    nodes = "".join(f"<item>{node}</item>" for node in reversed(host.path))
    block = f"<capacityBlockId>{host.domain}</capacityBlockId>" if host.domain else ""
    return f"<item><instanceId>{host.instance}</instanceId>{block}<networkNodeSet>{nodes}</networkNodeSet></item>"


def _role(token):
    if token != SECRET:
        return Answer(b"<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>", 403, XML)
    keys = f"<AccessKeyId>DUMMYKEYID</AccessKeyId><SecretAccessKey>{SECRET}</SecretAccessKey>"
    keys += "<SessionToken>dummy-session-token</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>"
    result = f"<AssumeRoleWithWebIdentityResult><Credentials>{keys}</Credentials></AssumeRoleWithWebIdentityResult>"
    return Answer(f"<Response>{result}</Response>".encode(), headers=XML)


STAND_INS = [Aws]
