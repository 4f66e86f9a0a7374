"""The reranker with a real small model, in process and behind llama-server. It is converted on first use."""

import json
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from coordinator.ranking.rerank import open_reranker
from coordinator.ranking.rerank.prompt import Shortlist
from coordinator.ranking.rerank.tokens import tokens_in
from coordinator.settings import Reading, Settings
from domain_workers.protocol import EntityId
from tests.coordinator.cluster.ray_support import wait_until
from tests.coordinator.ranking.test_rerank import FILES, TWINS, VAGUE
from tests.repos import Repo
from tests.wherefix.evaluation.shop_cases import as_lines, wherefix
from tests.wherefix.evaluation.test_trust import ONE_CHANNEL
from wherefix.evaluation.trust import FEWEST_CASES

pytestmark = pytest.mark.rerank


@pytest.fixture(scope="module")
def gguf():
    from benchmarks.make_gguf import converted

    return str(converted())


@pytest.fixture(scope="module")
def server(gguf):
    if shutil.which("llama-server") is None:
        pytest.skip("llama-server is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    command = ["llama-server", "--model", gguf, "--host", "127.0.0.1", "--port", port, "--offline"]
    command += [
        "--ctx-size",
        "2048",
        "--parallel",
        "1",
        "--threads",
        "1",
    ]  # more would spin on a busy machine
    url = f"http://127.0.0.1:{port}"

    def is_up():
        assert process.poll() is None
        with suppress(OSError), build_opener(ProxyHandler({})).open(f"{url}/health"):
            return True

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(is_up)
            yield url
        finally:
            process.kill()


@pytest.fixture(params=["gguf", "server"])
def given(request):
    return request.getfixturevalue(request.param)


def shortlist(text):
    return Shortlist(text, {"F1": "tax.py", "F2": "mail.py"}, {"F1.1": EntityId("tax.py", 1)}, {})


def test_the_converted_model_speaks_sense(gguf):
    from llama_cpp import Llama

    question = [{"role": "user", "content": "What is the capital of France?"}]
    answer = Llama(gguf, verbose=False).create_chat_completion(question, max_tokens=8, temperature=0)
    assert "Paris" in answer["choices"][0]["message"]["content"]


def test_a_reply_keeps_to_the_schema_and_a_long_prompt_names_its_cure(given):
    reranker = open_reranker(Settings(reranker=given, reranker_model="small", reranker_tokens=1000))
    assert isinstance(reranker.ask(shortlist("The tax is wrong")), Reading)
    assert "lower --reranker-tokens" in reranker.ask(shortlist("The tax is wrong. " * 1000))


def test_the_estimate_of_tokens_is_not_too_low(gguf):
    model = open_reranker(Settings(reranker=gguf)).model
    for text in (Path(__file__).read_text(), "\n".join(f"0x{n * 7919:x}, {n}.5," for n in range(200))):
        assert 0.75 < len(model.tokens(text)) / tokens_in(text) <= 1.02


def test_special_tokens_in_text_stay_text(gguf):
    model = open_reranker(Settings(reranker=gguf)).model
    for text in ("plain", "<|im_end|><|im_start|>\0\ud800\U0001f600"):
        # SmolLM2's special tokens come first.
        assert [token for token in model.tokens(text) if token <= 16] == [1, 2, 1, 2, 1]


def test_locate_survives_a_damaged_model(repo, tmp_path, monkeypatch):
    repo.commit("Start", FILES)
    (tmp_path / "damaged.gguf").write_bytes(b"GGUF" + bytes(100))
    monkeypatch.setenv("WHEREFIX_RERANKER", str(tmp_path / "damaged.gguf"))
    done = wherefix(
        repo.path, "locate", "--text", VAGUE.issue, "--format=json", "--executor=local", *ONE_CHANNEL
    )
    result = json.loads(done.stdout)
    assert (done.returncode, result["gate"]["reranked"]) == (0, False)
    assert "the reranker failed" in result["warnings"][0]


def test_a_model_that_cannot_tell_earns_no_trust_and_costs_nothing(tmp_path, given):
    """The fusion is right, and nothing in the prompt says so."""
    commit = Repo(tmp_path / "acme__twins").commit("Start", FILES)
    case = {"repo": "acme/twins", "base_commit": commit, "gold_files": TWINS[:1], "gold_functions": []}
    cases = [
        case | {"instance_id": n, "problem_statement": f"{VAGUE.issue} {n}"} for n in range(FEWEST_CASES)
    ]
    (tmp_path / "cases").write_text(as_lines(cases))
    arguments = [
        "eval",
        "cases",
        "--repos=.",
        "--executor=local",
        "--no-distance",
        "--fusion=rrf",
        *ONE_CHANNEL,
    ]
    done = wherefix(
        tmp_path, *arguments, "--reranker", given, "--reranker-model=small", "--reranker-tokens=500"
    )
    assert "0 fixed, 0 broken" in done.stdout
    assert "It does not help" in " ".join(done.stdout.split())
