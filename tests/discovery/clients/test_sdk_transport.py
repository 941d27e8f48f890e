import json
import socket
import sys

import pytest

from gitopsgen.discovery.clients import sdk_transport
from tests.discovery.sources.aws_gcp_caller import Caller
from tests.support.services import Answer
from tests.support.services.aws import Aws
from tests.support.services.gcp import Gcp
from tests.support.tls import self_signed


@pytest.fixture(params=[Aws, Gcp])
def kind(request):
    return request.param


@pytest.fixture
def caller(kind, tmp_path, monkeypatch):
    with kind().serving() as stand_in:
        yield Caller(stand_in, tmp_path, monkeypatch)


def test_a_private_ca_needs_its_bundle_or_the_opt_out(kind, tmp_path, monkeypatch):
    *_, tls = self_signed(tmp_path)
    with kind().serving(tls) as stand_in:
        caller = Caller(stand_in, tmp_path, monkeypatch)
        assert 'give "caBundle"' in caller.refusal()
        assert "cannot load the CA bundle" in caller.refusal(caBundle="missing.pem")
        assert stand_in.requests == []
        assert len(caller.read(caBundle="../../../ca.pem").hosts) == 8
        assert [finding.kind for finding in caller.read(insecureSkipVerify=True).findings] == ["insecure"]


def test_a_reply_over_the_limit_is_refused_at_once(caller, monkeypatch):
    monkeypatch.setattr(sdk_transport, "MOST_BYTES", 50)
    assert "over the limit of 50 bytes" in caller.refusal()
    assert len(caller.stand_in.requests) == 1


def test_a_silent_server_runs_out_of_time(caller, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        caller.stand_in.url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert "timed out" in Caller(caller.stand_in, tmp_path, monkeypatch).refusal(timeoutSeconds=0.02)


def test_a_redirect_is_not_followed(caller):
    caller.stand_in.answer = lambda request: Answer(b"", 307, {"Location": f"{caller.stand_in.url}/elsewhere"})
    caller.refusal()
    assert "/elsewhere" not in {request.path for request in caller.stand_in.requests}


@pytest.mark.parametrize("body", [b"", b"<html><p>Log in</html>", b"<html></html>", b"[]"])
def test_another_servers_page_is_no_answer(caller, body):
    caller.stand_in.answer = lambda request: Answer(body)
    assert "Log in" not in caller.refusal()


def test_only_a_live_call_needs_the_sdk(caller, monkeypatch):
    for module in ("boto3", "botocore", "google.auth"):
        monkeypatch.setitem(sys.modules, module, None)
    assert f"pip install '.[{caller.stand_in.source}]'" in caller.refusal()
    options, files = caller.stand_in.saved()
    for name, content in files.items():
        (caller.folder / name).write_text(json.dumps(content))
    assert len(caller.read(**options).hosts) == 8


def test_retry_after_is_waited_out(caller, monkeypatch):
    waits, answer = [], caller.stand_in.answer
    monkeypatch.setattr(sdk_transport.time, "sleep", waits.append)
    caller.stand_in.throttles = 1
    caller.stand_in.answer = lambda request: (reply := answer(request))._replace(
        headers={**reply.headers, "Retry-After": "37"}, status=429 if reply.status >= 400 else reply.status
    )
    assert len(caller.read().hosts) == 8
    assert 37 in waits
