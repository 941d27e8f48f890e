"""What all sources that call a service share, as a user of one of them meets it."""

import logging
import socket
import time
from contextlib import ExitStack
from urllib.parse import quote

import pytest

from gitopsgen.model.spec.sources.service import ServiceOptions
from gitopsgen.network.retry import TRIES
from tests.support.services import SECRET, Answer, declare
from tests.support.services.lambda_cloud import Lambda, LambdaExchange
from tests.support.tls import self_signed

CALL = "/api/v1/topology/instance"


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    return waits


@pytest.fixture
def start(fleet, monkeypatch, waits):
    """`first` are the answers that come before the stand-in's own."""
    with ExitStack() as stack:

        def started(*first, kind=Lambda, tls=None, secret=SECRET, **options):
            stand_in, left = stack.enter_context(kind().serving(tls)), list(first)
            stand_in.answer = lambda request: left.pop(0) if left else kind.answer(stand_in, request)
            for name, value in stand_in.environment(secret, None).items():
                monkeypatch.setenv(name, value)
            declare(fleet, stand_in, stand_in.options(None) | options)
            return stand_in

        yield started


@pytest.fixture
def tls(fleet, tmp_path):
    _, certificate, context = self_signed(tmp_path)
    fleet.put("ca.pem", certificate.read_text())
    return context


def refusal(fleet):
    result = fleet.run("reconcile", status=1)
    assert fleet.commits() == 0
    return " ".join(result.output.split())


def test_a_server_that_does_not_answer_runs_out_of_time(fleet, start, waits):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        start(url=f"http://127.0.0.1:{silent.getsockname()[1]}", timeoutSeconds=0.05)
        assert f"{CALL}: no answer: timed out" in refusal(fleet)
    assert waits == [1, 2, 4]


@pytest.mark.parametrize("status", [408, 429, 500, 502, 503, 504])
def test_a_passing_fault_is_retried_after_the_wait_that_it_asks_for(fleet, start, waits, status):
    start(Answer({}, status, {"Retry-After": "17"}), Answer({}, status))
    assert fleet.report("plan")["placed"] == 8
    assert waits == [17, 2]


def test_a_wait_of_hours_is_reported_and_not_waited_for(fleet, start, waits):
    start(Answer({}, 429, {"Retry-After": "7200"}))
    assert "Run again in 7,200 seconds" in refusal(fleet)
    assert waits == []


@pytest.mark.parametrize("end", [{}, {"page_token": None}, {"page_token": ""}])
def test_a_missing_null_or_empty_token_ends_the_list(fleet, start, end):
    stand_in = start(Answer({"data": [], "page_token": "next"}), Answer({"data": Lambda().rows(), **end}))
    assert fleet.report("plan")["placed"] == 8
    assert len(stand_in.requests) == 2


def test_tokens_that_go_round_in_a_circle_fail(fleet, start):
    start(*(Answer({"data": Lambda().rows(), "page_token": token}) for token in "aba"))
    assert "page 3 repeats" in refusal(fleet)


def test_an_unknown_certificate_is_refused_before_credentials_are_sent(fleet, start, tls):
    stand_in = start(tls=tls)
    assert "give that CA's bundle" in refusal(fleet)
    assert stand_in.requests == []


def test_a_ca_bundle_is_trusted_without_a_warning(fleet, start, tls):
    start(tls=tls, caBundle="ca.pem")
    assert "certificate" not in fleet.run("reconcile").output
    assert len(fleet.paths()) == 8


def test_skipping_verification_warns_on_every_run(fleet, start, tls):
    start(tls=tls, insecureSkipVerify=True)
    for _ in range(2):
        assert "does not check the server's certificate" in " ".join(fleet.run("reconcile").output.split())


@pytest.mark.parametrize("bundle", ["missing.pem", "nodes.json", pytest.param("x" * 300, id="too-long")])
def test_a_bundle_that_does_not_load_is_named(fleet, start, bundle):
    start(caBundle=bundle)
    assert f"{bundle}: cannot load the CA bundle" in refusal(fleet)


def test_a_reply_over_the_size_limit_is_refused(fleet, start):
    stand_in = start(Answer(b" " * ((64 << 20) + 1)))
    assert "over the limit of 67,108,864 bytes" in refusal(fleet)
    assert len(stand_in.requests) == 1


@pytest.mark.parametrize("kind", [Lambda, LambdaExchange])
def test_credentials_do_not_follow_a_redirect_to_another_server(fleet, start, kind):
    with kind().serving() as other:
        start(Answer({}, 307, {"Location": other.url + CALL}), kind=kind)
        assert "another server" in refusal(fleet)
    assert other.requests == []


def test_credentials_reach_no_log_and_no_file(fleet, start, caplog):
    caplog.set_level(logging.DEBUG)
    start(kind=LambdaExchange)
    output = fleet.run("reconcile").output
    assert CALL in caplog.text
    assert SECRET not in output + caplog.text + fleet.git("log", "--patch")
    assert not [file for file in fleet.root.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()]


@pytest.mark.parametrize("echo", ['hush/"hush', 'hush/\\"hush', 'hush\\/\\"hush', quote('hush/"hush', safe="")])
def test_a_secret_that_the_server_quotes_is_blanked_in_any_spelling(fleet, start, echo):
    start(Answer(f"bad key {echo}".encode(), 401), secret='hush/"hush')
    assert "bad key ***." in refusal(fleet)


def test_a_secret_may_end_in_a_line_break(fleet, start):
    start(secret=f"{SECRET}\r\n")
    assert fleet.report("plan")["placed"] == 8


def test_a_missing_secret_names_its_variable(fleet, start):
    stand_in = start(secret="")
    assert "LAMBDA_API_KEY is not set" in refusal(fleet)
    assert stand_in.requests == []


@pytest.mark.parametrize(
    "typed",
    [
        {"tokenEnv": "secret_hush.123"},
        {"tokenEnv": "HUSH0123456789ABCDEF"},
        {"tokenEnv": ["hush"]},
        {"tokenEnv": {"value": "hush"}},
        {"token": "hush"},
        {"url": "http://me:hush@127.0.0.1"},
        {"url": "http://127.0.0.1/?key=hush"},
    ],
    ids=str,
)
def test_a_secret_in_the_declaration_is_refused_and_not_shown(fleet, start, typed):
    start(**typed)
    said = fleet.run("validate", status=1).output
    assert next(iter(typed)) in said
    assert "hush" not in said.lower()


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer({}, 401), "wrong or have expired"),
        (Answer({}, 403), "lack a permission"),
        (Answer({}, 404), "Check the URL and the ids"),
        (Answer({}, 503), "run again later"),
        (Answer(b"<html>Sign in</html>"), "not JSON"),
        (Answer(b""), "not JSON"),
        (Answer({"error": "busy"}), "data is missing"),
    ],
)
def test_an_error_names_the_source_the_call_and_the_likely_cause(fleet, start, answer, cause):
    stand_in = start(*[answer] * TRIES)
    said = refusal(fleet)
    assert f"source lambda: {stand_in.url}{CALL}: " in said
    assert cause in said


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Warning: old API\n{}", "a message or a comment"),
        ('{"data": []}\n{"data": []}', "a file of its own"),
        ('{"data": [', "cut short"),
        (" ", "empty"),
    ],
)
def test_a_saved_reply_that_is_not_json_is_refused_with_the_cause(fleet, text, cause):
    fleet.put("topology.json", text)
    declare(fleet, Lambda(), {"file": "topology.json"})
    assert cause in refusal(fleet)


@pytest.mark.parametrize(
    ("url", "reason"),
    [("http://ufm.example.com", "uses plain HTTP"), ("http://127.0.0.1:80/a", None), ("https://example.com", None)],
)
def test_plain_http_to_another_machine_is_not_private(url, reason):
    assert ServiceOptions(source="ufm", url=url).why_not_private == reason
