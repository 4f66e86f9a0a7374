"""The server back end against a server on loopback: each failure, and each server's own trap."""

import json
import socket
import time

import pytest

from coordinator.ranking.rerank import open_reranker, server
from coordinator.ranking.rerank.prompt import Shortlist
from coordinator.settings import Settings
from io_bounded.errors import WherefixError
from tests.model_server import completion, serving

KEY = "sk-very-secret"
SHORTLIST = Shortlist("word " * 3500, {"F1": "a.py", "F2": "b.py"}, {}, {})
REPLY = '{"files": ["F2"]}'


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setenv("WHEREFIX_RERANKER_KEY", f"{KEY}\n")
    monkeypatch.setattr(server, "PAUSES", (0, 0))


def ask(url):
    return open_reranker(Settings(reranker=url, reranker_model="reader")).ask(SHORTLIST)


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
    assert request["max_tokens"] > 0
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
        [completion(REPLY, usage={"prompt_tokens": 4700})],
    ],
    ids=["busy", "hung up", "unknown options", "among the thoughts", "read whole"],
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
        (completion(REPLY, usage={"prompt_tokens": 4096}), 1, "read only 4096 tokens"),
        (completion(REPLY, usage={"prompt_tokens": 2500}), 1, "read only 2500 tokens"),
        (completion("Hmm, so", finish_reason="length"), 1, "thinking"),
        (completion("It is b.py"), 1, "obeys a JSON schema"),
        (completion(None), 1, "obeys a JSON schema"),
        ((200, [b"<html>"]), 1, "no chat completion"),
        ((200, {"choices": []}), 1, "no chat completion"),
        ((401, {"error": f"bad key {KEY[:9]}..."}), 1, "set WHEREFIX_RERANKER_KEY"),
        ((404, {"error": "model 'reader' not found"}), 1, "check --reranker-model"),
        ((500, {"error": f"cannot log {KEY}"}), 1, "the server's log"),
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
