"""The server back end against a server on loopback: each failure, and each server's own trap."""

import asyncio
import json
import os
import socket
import ssl
import subprocess
import sys
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from coordinator.ranking.rerank import open_reranker, server
from coordinator.ranking.rerank.prompt import Shortlist
from coordinator.settings import Settings
from io_bounded.errors import WherefixError
from tests.model_server import completion, proxying, serving

KEY = "sk-very-secret"
SHORTLIST = Shortlist("word " * 3500, {"F1": "a.py", "F2": "b.py"}, {}, {})
REPLY = '{"files": ["F2"]}'
FAR_HOST = "model.invalid"  # stands for another machine, and is resolved to loopback
OPTIONAL = {"temperature", "reasoning_effort", "chat_template_kwargs", "response_format"}


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """No name is looked up, no other address is reached, and this machine's own proxy is not known."""
    look_up, connect, strayed = socket.getaddrinfo, socket.socket.connect, []

    def check(host, allowed):
        if host not in allowed:
            strayed.append(host)
            raise OSError("tests stay on loopback")

    def look_up_here(host, *arguments, **options):
        check(os.fsdecode(host), ("127.0.0.1", "localhost", FAR_HOST))
        return look_up("127.0.0.1", *arguments, **options)

    def connect_here(self, address):
        check(address[0], ["127.0.0.1"])
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", look_up_here)
    monkeypatch.setattr(socket.socket, "connect", connect_here)
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("SSL_CERT_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("NO_PROXY", "unused.invalid")  # with no variable at all, the system's settings apply
    yield
    assert not strayed


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setenv("WHEREFIX_RERANKER_KEY", f"{KEY}\n")
    monkeypatch.setattr(server, "PAUSES", (0, 0))


def reranker_at(url):
    return open_reranker(Settings(reranker=url, reranker_model="reader"))


def ask(url):
    return reranker_at(url).ask(SHORTLIST)


def by_ollama(tokens):
    return completion(REPLY, usage={"prompt_tokens": tokens}, system_fingerprint="fp_ollama")


def in_turn(*answers):
    waiting = list(answers)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_the_request_suits_every_server(path, cache_folder):
    with serving(in_turn(completion(f"{KEY} {REPLY}"))) as own:
        assert ask(own.url + path).files == ("b.py",)
    (request,) = own.requests
    assert (request["path"], request["key"], request["model"]) == (
        "/v1/chat/completions",
        f"Bearer {KEY}",
        "reader",
    )
    assert (request["reasoning_effort"], request["chat_template_kwargs"]) == (
        "none",
        {"enable_thinking": False},
    )
    assert request.keys() - {"path", "key", "headers"} == {"model", "messages", *OPTIONAL}
    assert "api-key" not in request["headers"]
    assert request["response_format"]["json_schema"]["schema"] == SHORTLIST.schema
    assert not any(KEY.encode() in file.read_bytes() for file in cache_folder.glob("*/*"))


@pytest.mark.parametrize(
    "answers",
    [
        [(503, {"error": {"message": "Loading model"}}), (429, {}), completion(REPLY)],
        [None, completion(REPLY)],
        [
            (400, {"message": "reasoning_effort: unknown"}),
            (422, [b"chat_template_kwargs?"]),
            completion(REPLY),
        ],
        [completion(REPLY, field="reasoning_content")],
        [completion([{"type": "thinking", "thinking": []}, {"type": "text", "text": REPLY}])],
        [(500, {}), (529, {"error": {"message": "Overloaded"}}), completion(REPLY)],
        [(200, {"error": {"code": 502, "message": "The provider is down"}}), completion(REPLY)],
    ],
    ids=["busy", "hung up", "unknown options", "among the thoughts", "in parts", "overloaded", "gateway"],
)
def test_what_may_pass_is_answered(answers):
    with serving(in_turn(*answers)) as own:
        assert ask(own.url).files == ("b.py",)
    assert len(own.requests) == len(answers)


@pytest.mark.parametrize(
    ("answer", "calls", "cure"),
    [
        ((400, {"error": {"message": "exceeds the available context size"}}), 1, "lower --reranker-tokens"),
        ((200, {"error": "Trying to keep 6000 tokens in a context of 4096"}), 1, "lower --reranker-tokens"),
        (by_ollama(4096), 1, "read only 4096 tokens"),
        (by_ollama(4095), 1, "read only 4095 tokens"),
        (by_ollama(2050), 1, "read only 2050 tokens"),
        (completion(REPLY, usage={"prompt_tokens": 2500}), 1, "read only 2500 tokens"),
        (completion("Hmm, so", finish_reason="length"), 1, "thinking"),
        (completion("It is b.py"), 1, "obeys a JSON schema"),
        (completion(None), 1, "obeys a JSON schema"),
        ((200, [b"<html>"]), 1, "no chat completion"),
        ((200, {"choices": []}), 1, "no chat completion"),
        ((401, {"error": f"bad key {KEY[:9]}..."}), 1, "set WHEREFIX_RERANKER_KEY"),
        ((404, {"error": "model 'reader' not found"}), 1, "check --reranker-model"),
        ((500, {"error": f"cannot log {KEY}"}), 3, "the server's log"),
        ((500, {"error": "context deadline exceeded"}), 3, "the server's log"),
        ((400, [b'[{"error": {"message": "No such region"}}]']), 6, "says 'No such region' (400)"),
        ((429, {"error": "Too many tokens"}, ("Retry-After", "3600")), 1, "try again later"),
        ((307, {}), 1, "not followed"),
        ((503, {}), 3, "try again later"),
        (None, 3, "start the server"),
    ],
)
def test_a_failure_is_one_warning_with_its_cure_and_is_not_cached(answer, calls, cure):
    with serving(in_turn(answer)) as own:
        warning = ask(own.url)
        assert len(own.requests) == calls
        own.answer = in_turn(completion(REPLY))
        assert ask(own.url).files == ("b.py",)
    assert cure in warning
    assert "\n" not in warning
    assert KEY[:9] not in warning


def schema_of(request):
    return json.dumps(request.get("response_format", ""))


@pytest.mark.parametrize(
    ("refused", "status", "complaint", "lost"),
    [
        ("temperature", 400, {"message": "Only the default (1).", "param": "temperature"}, {"temperature"}),
        ("reasoning_effort", 400, "Reasoning is mandatory, and cannot be disabled.", {"reasoning_effort"}),
        ("reasoning_effort", 400, "This model only works in thinking mode.", {"reasoning_effort"}),
        ("chat_template_kwargs", 422, [{"loc": ["body", "chat_template_kwargs"]}], {"chat_template_kwargs"}),
        ("maxItems", 400, "response_format.json_schema: 'maxItems' is not supported", set()),
        ("maxItems", 400, "The schema has too many states.", set()),
        ("json_schema", 400, "This response_format type is unavailable now", {"response_format"}),
        ("json_schema", 500, "Failed to compile the grammar", {"response_format"}),
        ("json_schema", 200, "Structured output is not available", {"response_format"}),
        ("chat_template_kwargs", 400, "Bad request", {"chat_template_kwargs"}),
        ("json_schema", 400, "Bad request", OPTIONAL),
    ],
)
def test_what_a_server_refuses_is_dropped_and_not_sent_again(refused, status, complaint, lost):
    answered = []

    def answer(request):
        if f'"{refused}"' in json.dumps(request):
            return status, {"error": complaint}
        answered.append(request)
        return completion(REPLY)

    with serving(answer) as own:
        model = reranker_at(own.url).model
        assert model.reply("Where?", SHORTLIST.schema) == REPLY
        own.requests.clear()
        assert model.reply("And now?", SHORTLIST.schema) == REPLY
    assert (len(answered), len(own.requests)) == (2, 1)
    assert OPTIONAL - answered[0].keys() == lost
    assert ("F2" in schema_of(answered[0])) == ("response_format" not in lost)


def test_a_model_that_refuses_every_setting_and_thinks_at_length_answers_once():
    answered = []

    def answer(request):
        for name in ("max_tokens", "temperature", "seed", "reasoning_effort", "chat_template_kwargs"):
            if name in request:
                return 400, {"error": {"message": f"Unsupported parameter: '{name}'"}}
        answered.append(request)
        if request.get("max_completion_tokens", 1e9) < 20_000:
            return completion("", finish_reason="length")
        return completion(f'<think>Perhaps {{"files": ["F1"]}}. {"Hmm. " * 20_000}</think>{REPLY}')

    with serving(answer) as own:
        assert ask(own.url).files == ("b.py",)
    assert len(answered) == 1 and "maxItems" in schema_of(answered[0])


def test_a_refusal_of_one_prompt_takes_nothing_from_the_next_request():
    with serving(in_turn((400, {"error": "The prompt was filtered"}))) as own:
        reranker = reranker_at(own.url)
        assert "filtered" in reranker.ask(SHORTLIST)
        own.answer = in_turn(completion(REPLY))
        assert reranker.ask(SHORTLIST).files == ("b.py",)
    assert own.requests[-1].keys() >= OPTIONAL


def test_a_server_that_says_when_to_come_back_is_waited_for(monkeypatch):
    pauses = []
    monkeypatch.setattr(server, "time", SimpleNamespace(monotonic=time.monotonic, sleep=pauses.append))
    told = ["soon", "7", "1.5", formatdate(time.time() + 100, usegmt=True), formatdate(0, usegmt=True)]
    with serving(in_turn(*((429, {}, ("Retry-After", when)) for when in told), completion(REPLY))) as own:
        assert ask(own.url).files == ("b.py",)
    assert pauses == [0, 7, 1.5, pytest.approx(70, abs=30), 0]


def test_a_query_is_sent_and_never_shown():
    path, query = "/openai/deployments/reader", "?api-version=2025-01-01&team=private"
    with serving(in_turn((404, {"error": f"no route {path}{query}"}), None)) as own:
        warnings = [ask(own.url + path + query), ask(f"{own.url}{path}/chat/completions{query}")]
    assert {request["path"] for request in own.requests} == {f"{path}/chat/completions{query}"}
    assert own.requests[0]["headers"]["api-key"] == KEY
    assert all(path in warning and "private" not in warning for warning in warnings)


@pytest.mark.parametrize("tokens", [4092, 4095, 4096, 4098, 4700, 5120])
def test_a_prompt_that_was_read_whole_is_not_taken_for_a_cut_one(tokens):
    with serving(in_turn(completion(REPLY, usage={"prompt_tokens": tokens}))) as own:
        assert ask(own.url).files == ("b.py",)


@pytest.mark.parametrize(
    ("prompt", "tokens"), [(SHORTLIST.prompt, 4100), (SHORTLIST.prompt, 5120), ("ошибка " * 1500, 1600)]
)
def test_nor_is_one_that_ollama_read_whole(prompt, tokens):
    with serving(in_turn(by_ollama(tokens))) as own:
        assert reranker_at(own.url).model.reply(prompt, SHORTLIST.schema) == REPLY


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    """A server's context, and the file of its certificate, which it signed itself."""
    folder = tmp_path_factory.mktemp("tls")
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    command += ["-addext", f"subjectAltName=DNS:{FAR_HOST},IP:127.0.0.1", "-keyout", "key", "-out", "cert"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert", folder / "key")
    return context, str(folder / "cert")


@pytest.mark.parametrize(
    ("host", "variables", "is_proxied"),
    [
        (FAR_HOST, {"HTTPS_PROXY": "http://{}"}, True),
        (FAR_HOST, {"https_proxy": "{}", "ALL_PROXY": "socks5://{}"}, True),
        (FAR_HOST, {"ALL_PROXY": "http://me:word@{}"}, True),
        (FAR_HOST, {"HTTPS_PROXY": "http://{}", "NO_PROXY": ".invalid"}, False),
        (FAR_HOST, {"HTTP_PROXY": "http://{}"}, False),
        ("127.0.0.1", {"HTTPS_PROXY": "http://{}"}, False),
    ],
)
def test_a_proxy_carries_https_to_other_hosts_and_never_sees_the_key(
    monkeypatch, tls, host, variables, is_proxied
):
    with proxying() as proxy, serving(in_turn(completion(REPLY)), tls[0]) as own:
        for name, value in (variables | {"SSL_CERT_FILE": tls[1]}).items():
            monkeypatch.setenv(name, value.format(f"127.0.0.1:{proxy.server_port}"))
        assert ask(f"https://{host}:{own.server_port}").files == ("b.py",)
    assert [request["path"] for request in proxy.requests] == [f"{host}:{own.server_port}"] * is_proxied
    assert not any(KEY in str(request["headers"]) for request in proxy.requests)


def test_plain_http_takes_the_proxy_unless_it_is_for_this_machine(monkeypatch):
    with proxying(in_turn(completion(REPLY))) as proxy, serving(in_turn(completion(REPLY))) as own:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        for host in (FAR_HOST, "localhost"):
            assert ask(f"http://{host}:{own.server_port}").files == ("b.py",)
    assert [FAR_HOST in request["path"] for request in proxy.requests + own.requests] == [True, False]


def test_a_certificate_that_nobody_vouches_for_gets_no_request(monkeypatch, tls, tmp_path):
    with serving(in_turn(completion(REPLY)), tls[0]) as own:
        assert "name it in SSL_CERT_FILE" in ask(own.url)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
        assert "check SSL_CERT_FILE" in ask(own.url)
    assert not own.requests


@pytest.mark.parametrize("scheme", ["http", "ftp"])
def test_a_proxy_that_fails_is_blamed_without_its_password(monkeypatch, scheme):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://me:hunter2@127.0.0.1:{closed.getsockname()[1]}")
        warning = ask(f"https://{FAR_HOST}:{closed.getsockname()[1]}")
    assert "proxy" in warning and "hunter2" not in warning


def test_a_caller_may_be_running_an_event_loop():
    async def caller(url):
        return ask(url)

    with serving(in_turn(completion(REPLY))) as own:
        assert asyncio.run(caller(own.url)).files == ("b.py",)


def test_the_client_is_imported_only_for_a_call():
    script = "import sys, wherefix.session; assert not {'httpx2', 'anyio'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_reply_without_end_is_cut_off():
    with serving(lambda _: (200, iter(lambda: b" " * 65536, None))) as own:
        assert "no chat completion" in ask(own.url)


def test_a_reply_that_trickles_is_given_up(monkeypatch):
    def trickle():
        while True:
            time.sleep(0.02)
            yield b" "

    monkeypatch.setattr(server, "SECONDS", 0.3)
    with serving(lambda _: (200, trickle())) as own:
        assert "no reply within" in ask(own.url)


def test_a_server_that_is_down_is_a_warning():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "start the server" in ask(f"http://127.0.0.1:{closed.getsockname()[1]}")


@pytest.mark.parametrize(
    "url",
    [
        *(
            "localhost:11434",
            "127.0.0.1:1/v1",
            "ftp://127.0.0.1",
            "http:/127.0.0.1",
            "http://",
            "http://[::1",
        ),
        *("http://127.0.0.1:x", f"http://me:{KEY}@127.0.0.1:1", f"http://127.0.0.1:1/v1?key={KEY}"),
    ],
)
def test_a_wrong_url_is_an_error_that_does_not_repeat_it(url):
    with pytest.raises(WherefixError, match="URL") as raised:
        open_reranker(Settings(reranker=url, reranker_model="reader"))
    assert KEY not in json.dumps(str(raised.value))
    assert "GGUF" not in str(raised.value)


def test_a_server_needs_a_models_name():
    with pytest.raises(WherefixError, match="--reranker-model"):
        open_reranker(Settings(reranker="http://127.0.0.1:1"))
