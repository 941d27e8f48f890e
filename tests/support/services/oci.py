"""OCI's computeHosts. It checks each request's RSA signature, as the service does."""

import base64
import re
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlencode

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from tests.support.services import SECRET, Answer, StandIn

TENANCY = "ocid1.tenancy.oc1..dummy"


@cache
def key(secret):
    return rsa.generate_private_key(65537, 2048)


def pem(secret):
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key(secret).private_bytes(*form).decode()


def kebab(item):
    return {re.sub("[A-Z]", lambda match: f"-{match[0].lower()}", name): value for name, value in item.items()}


@dataclass
class Oci(StandIn):
    source = "oci"

    def options(self, folder):
        return {"url": self.url}

    def environment(self, secret, folder):
        return {
            "HOME": str(folder),
            "OCI_CLI_TENANCY": TENANCY,
            "OCI_CLI_USER": "ocid1.user.oc1..dummy",
            "OCI_CLI_FINGERPRINT": ":".join(["00"] * 16),
            "OCI_CLI_REGION": "us-ashburn-1",
            "OCI_CLI_KEY_CONTENT": pem(secret),
        }

    def provider_id(self, host):
        return f"ocid1.instance.oc1.iad.{host.instance}"

    def item(self, host):
        return dict(zip(("localBlockId", "networkBlockId", "hpcIslandId"), host.path or [None] * 3, strict=True)) | {
            "id": f"ocid1.computebaremetalhost.oc1.iad.{host.name}",
            "instanceId": self.provider_id(host),
            "gpuMemoryFabricId": host.domain,
        }

    def details(self, host):
        return self.item(host) | {"additionalData": {"locationDetails": {"rack": f"rack{host.path[0][-1]}"}}}

    def saved(self):
        return {"file": "hosts.json"}, {"hosts.json": {"data": {"items": [kebab(self.item(h)) for h in self.hosts]}}}

    def answer(self, request):
        if not _is_signed(request):
            return Answer({"code": "NotAuthenticated", "message": "The information was not provided."}, 401)
        for host in self.hosts:
            if request.path.endswith(f"/20160918/computeHosts/{self.item(host)['id']}"):
                return Answer(self.details(host))
        if not request.path.endswith("/20160918/computeHosts") or "ocid1." not in request.query["compartmentId"]:
            return Answer({"code": "NotAuthorizedOrNotFound", "message": "Not found."}, 404)
        page = int(request.query.get("page", 0))
        if status := self.fault(page):
            return Answer({"code": "TooManyRequests" if status == 429 else "InternalServerError"}, status)
        # The hosts are in a child compartment.
        hosts, following = self.page(self.hosts if request.query.get("computeHostInSubtree") == "true" else [], page)
        spare = {"id": "spare", "instanceId": None, "localBlockId": "leaf-9"}
        headers = {"opc-next-page": str(following)} if following else {}
        return Answer({"items": [*map(self.item, hosts), spare]}, 200, headers)


def _is_signed(request):
    fields = dict(re.findall(r'(\w+)="([^"]*)"', request.headers.get("Authorization", "")))
    names = fields.get("headers", "").split()
    if not {"date", "(request-target)", "host"} <= {*names}:
        return False
    target = f"get {request.path}?{urlencode(request.query)}".rstrip("?")
    text = "\n".join(f"{name}: {target if name == '(request-target)' else request.headers[name]}" for name in names)
    try:
        signature = base64.b64decode(fields["signature"])
        key(SECRET).public_key().verify(signature, text.encode(), padding.PKCS1v15(), hashes.SHA256())
    except InvalidSignature:
        return False
    return True


STAND_INS = [Oci]
