import gzip
import time
from email.utils import formatdate
from unittest.mock import patch

import pytest

from gitopsgen.errors import DiscoveryError
from gitopsgen.network.http import Api, Limits
from tests.support.github import Loopback
from tests.support.tls import self_signed

OK = (200, {"fine": True}, {})


def ask(*answers, waits=None, limits=None, **options):
    left, waits = list(answers), [] if waits is None else waits
    with (
        Loopback(lambda request: left.pop(0)) as server,
        Api(server.url, DiscoveryError, secrets=["hush"], limits=limits) as api,
        patch("gitopsgen.network.retry.pause", waits.append),
    ):
        return api.json(api.request("POST", "/items", **options))


def test_temporary_faults_are_retried_with_growing_waits():
    waits = []
    assert ask((502, b"", {}), None, (503, b"", {"Retry-After": "soon"}), OK, waits=waits) == {"fine": True}
    assert waits == [1, 2, 4]


def test_a_rate_limit_is_waited_for_however_it_is_stated():
    waits, then = [], int(time.time()) + 100
    reset = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": then}
    dated = {"Retry-After": formatdate(then, usegmt=True)}
    ask((429, b"", {"Retry-After": 7}), (403, b"", reset), (429, b"", dated), OK, waits=waits, repeatable=False)
    assert waits == [7, pytest.approx(100, abs=50), pytest.approx(100, abs=50)]


@pytest.mark.parametrize(
    ("answers", "options", "message"),
    [
        ([(429, b"", {"Retry-After": 3600})], {}, "Run again in 3,600 seconds"),
        ([(500, b"", {})] * 4, {}, "500 Internal Server Error"),
        ([(403, b"hush is\n\x1bwrong", {}), OK], {}, r"403 Forbidden: \*\*\* is [^\x1b]*wrong"),
        ([(502, b"", {}), OK], {"repeatable": False}, "502 Bad Gateway"),
        ([None, OK], {"repeatable": False}, "no answer"),
        ([(200, b"{", {"Content-Length": 9})] * 4, {}, "no answer"),
        ([(200, b"<html>", {})], {}, "not JSON"),
        ([(307, b"", {"Location": "/items"})] * 5, {}, "in a circle"),
        ([(200, gzip.compress(bytes(2000)), {"Content-Encoding": "gzip"})], {"limits": Limits(reply_bytes=99)}, "over"),
    ],
)
def test_a_failure_says_its_cause(answers, options, message):
    with pytest.raises(DiscoveryError, match=message):
        ask(*answers, **options)


def test_a_server_that_never_answers_runs_out_of_time():
    silent = Loopback(None)
    limits = Limits(seconds=0.05, tries=1)
    with Api(silent.url, DiscoveryError, limits=limits) as api, pytest.raises(DiscoveryError, match="timed out"):
        api.request("GET", "/")
    silent.server_close()


def test_a_redirect_to_another_server_is_not_followed():
    with Loopback(lambda request: OK) as other, pytest.raises(DiscoveryError, match="another server"):
        ask((301, [], {"Location": other.url}))
    assert other.requests == []


def test_the_next_page_is_asked_of_the_same_server_whatever_the_link_calls_it():
    with Loopback(lambda request: OK) as other:
        link = {"Link": f'<{other.url}/git/items?page=2&state=open>; rel="next"'}
        with (
            Loopback(lambda request: (200, [], {} if "page" in request.query else link)) as server,
            Api(server.url, DiscoveryError) as api,
        ):
            list(api.pages("/items", {"state": "open"}))
    assert [request.path for request in server.requests] == ["/items?state=open", "/items?page=2&state=open"]
    assert other.requests == []


def test_an_endless_list_is_refused():
    with (
        Loopback(lambda request: (200, [], {"Link": '</items>; rel="next"'})) as server,
        Api(server.url, DiscoveryError, limits=Limits(pages=3)) as api,
        pytest.raises(DiscoveryError, match="over 3 pages"),
    ):
        list(api.pages("/items"))


@pytest.mark.parametrize(
    ("url", "options"),
    [
        ("localhost/api", {}),
        ("https://me:hush@localhost", {}),
        ("https://localhost:port", {}),
        ("https://localhost", {"headers": {"Authorization": "hush\n"}}),
        ("https://localhost", {"ca_bundle": "missing.pem"}),
    ],
)
def test_bad_settings_are_refused_without_showing_a_secret(url, options):
    with pytest.raises(DiscoveryError) as caught:
        Api(url, DiscoveryError, **options)
    assert "hush" not in str(caught.value)


def test_a_private_ca_is_trusted_only_with_its_bundle(tmp_path):
    _, certificate, context = self_signed(tmp_path)
    server = Loopback(lambda request: OK)
    server.socket, url = context.wrap_socket(server.socket, server_side=True), server.url.replace("http", "https")
    with server:
        with Api(url, DiscoveryError) as api, pytest.raises(DiscoveryError, match="private CA"):
            api.request("GET", "/")
        with Api(url, DiscoveryError, ca_bundle=str(certificate)) as api:
            assert api.request("GET", "/").ok
