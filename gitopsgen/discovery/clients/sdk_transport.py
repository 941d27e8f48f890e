"""Carries the requests that boto3 and google-auth make, since neither limits a reply's size or its whole time."""

import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import httpx

from gitopsgen.errors import DiscoveryError
from gitopsgen.model.spec.sources.service import ServiceOptions
from gitopsgen.network.http import Limits, asked_wait, new_client, read_within
from gitopsgen.network.request_log import logged_request
from gitopsgen.network.retry import LONGEST_WAIT, pause

MOST_BYTES = Limits.reply_bytes
# The body is decoded already, and a redirect would take credentials to another host.
_WITHHELD = ("content-encoding", "content-length", "location")


class Received(NamedTuple):
    status: int
    headers: dict[str, str]
    content: bytes


class Transport:
    def __init__(self, options: ServiceOptions, ca_bundle: str | None, no_answer: Callable[[str], Exception]) -> None:
        """`no_answer` makes the SDK's own error for a temporary fault, after which the request may be repeated."""
        self._seconds, self._insecure = options.timeout_seconds, options.insecure_skip_verify
        self._ca_bundle, self._no_answer = ca_bundle, no_answer
        self._clients: dict[str, httpx.Client] = {}

    def close(self) -> None:
        for client in self._clients.values():
            client.close()

    def send(self, method: str, url: str, headers: Mapping[str, Any], body: Any, seconds: float | None) -> Received:
        """One try. `seconds` is the SDK's own limit, which is short where it only probes."""
        seconds, where = min(seconds or self._seconds, self._seconds), url.partition("?")[0]
        deadline = time.monotonic() + seconds
        try:
            with (
                logged_request(method, url) as logged,
                self._client(url).stream(method, url, headers=dict(headers), content=body, timeout=seconds) as reply,
            ):
                logged.status = reply.status_code
                content = read_within(reply, MOST_BYTES, deadline, lambda cause: DiscoveryError(f"{where}: {cause}"))
        except (httpx.LocalProtocolError, UnicodeError):
            # These errors quote the header.
            raise DiscoveryError("the credentials hold a line break or a character that is not ASCII") from None
        except (httpx.HTTPError, httpx.InvalidURL) as cause:
            if "CERTIFICATE_VERIFY_FAILED" in str(cause):
                raise DiscoveryError(f'{where}: {cause}. If a private CA signed it, give "caBundle".') from None
            raise self._no_answer(f"{where}: no answer: {str(cause).rstrip('.') or type(cause).__name__}") from None
        # The SDKs repeat their requests for credentials by themselves, but do not look at Retry-After.
        if reply.status_code in (429, 503) and (wait := asked_wait(reply.headers)):
            if wait > LONGEST_WAIT:
                raise DiscoveryError(f"{where}: the rate limit is used up. Run again in {wait:,.0f} seconds.")
            pause(wait)
        kept = {name: value for name, value in reply.headers.items() if name not in _WITHHELD}
        return Received(reply.status_code, kept, content)

    def _client(self, url: str) -> httpx.Client:
        scheme = url.partition(":")[0].lower()
        if scheme not in self._clients:
            self._clients[scheme] = new_client(scheme, self._ca_bundle, self._insecure, DiscoveryError)
        return self._clients[scheme]
