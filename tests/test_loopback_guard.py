"""The guard that keeps tests on loopback. It wraps recorders here, so even a broken guard reaches nothing."""

import inspect
import socket

import pytest

from tests import conftest

CALLS = {
    "connect": lambda host: socket.socket.connect(None, (host, 443)),
    "resolve": lambda host: socket.getaddrinfo(host, 443),
}


@pytest.fixture
def passed(monkeypatch):
    passed = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: passed.append(address[0]))
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, _: passed.append(host))
    inspect.unwrap(conftest._loopback_only)(monkeypatch)
    return passed


@pytest.mark.parametrize("call", CALLS)
def test_only_loopback_gets_past_the_guard(passed, call):
    for host in ("192.0.2.1", "2001:db8::1", "service.invalid", "localhost.invalid"):
        with pytest.raises(pytest.fail.Exception, match="loopback only"):
            CALLS[call](host)
    for host in ("127.0.0.1", "::1", "localhost"):
        CALLS[call](host)
    assert passed == ["127.0.0.1", "::1", "localhost"]


def test_every_test_has_the_guard(request):
    assert "_loopback_only" in request.fixturenames
