"""Trust is earned on cases with known fixes: by a server, or by a file of replies."""

import json
import random
import re

import numpy as np
import pytest

from coordinator.ranking.rerank.blend import confidence_of, votes
from coordinator.ranking.rerank.trust import saved_trust
from coordinator.settings import Trust
from tests.coordinator.ranking.test_rerank import FILES, TWINS, VAGUE
from tests.model_server import choosing, completion, prompt_of, serving
from tests.repos import Repo
from tests.wherefix.evaluation.shop_cases import as_lines, wherefix
from wherefix.evaluation.trust import FEWEST_CASES, Judged, fit_trust

ONE_CHANNEL = [f"--without={channel}" for channel in ("symbol", "graph", "history", "trace")]


def simulated(accuracy, count=300):
    """The fusion is calibrated, and the reader otherwise guesses."""
    draw, prior = random.Random(0), np.array([0.35, 0.2, 0.15, 0.1, 0.05, 0.05, 0.1])
    for _ in range(count):
        (gold,) = draw.choices(range(7), prior)
        pick = gold if gold < 6 and draw.random() < accuracy else draw.randrange(6)
        yield Judged(prior, votes(range(7), [pick]), (np.arange(7) == gold) & (gold < 6))


def test_trust_grows_with_a_readers_accuracy_and_a_guesser_earns_none():
    guesser, fair, able = (fit_trust(list(simulated(accuracy))) for accuracy in (0, 0.4, 0.9))
    assert 0 == guesser.weight < fair.weight < able.weight


def test_the_fitted_confidence_is_the_share_of_right_first_files():
    trust = fit_trust(cases := list(simulated(0.4)))
    leaders, is_right = np.array([case.leader(trust.weight) for case in cases]).T
    assert confidence_of(leaders, trust).mean() == pytest.approx(is_right.mean(), abs=0.01)


@pytest.fixture
def evaluate(tmp_path):
    commit = Repo(tmp_path / "acme__twins").commit("Start", FILES)
    case = {"repo": "acme/twins", "base_commit": commit, "gold_files": [TWINS[9]], "gold_functions": []}
    cases = [
        case | {"instance_id": n, "problem_statement": f"{VAGUE.issue} {n}"} for n in range(FEWEST_CASES)
    ]
    (tmp_path / "cases").write_text(as_lines(cases))
    arguments = ["eval", "cases", "--repos=.", "--executor=local", "--no-distance", *ONE_CHANNEL]
    return lambda *more: wherefix(tmp_path, *arguments, *more)


def test_prompts_go_out_and_replies_are_scored_and_earn_trust(evaluate, tmp_path):
    assert evaluate("--prompts=prompts").returncode == 0
    rows = list(map(json.loads, (tmp_path / "prompts").read_text().splitlines()))
    replies = [
        {
            "instance_id": row["instance_id"],
            "reply": choosing({"messages": [{"content": row["prompt"]}]}, TWINS[9]),
        }
        for row in rows
    ]
    (tmp_path / "replies").write_text(as_lines(replies))
    scores = json.loads(evaluate("--replies=replies", "--reranker-model=chat", "--format=json").stdout)
    assert (scores["reranker"]["fixed"], scores["figures"]["set_micro_f1"]["value"]) == (FEWEST_CASES, 100)
    assert saved_trust("chat") == Trust(**scores["reranker"]["trust"]) != Trust()


def test_a_model_that_answers_by_position_is_found_out(evaluate):
    with serving(lambda _: completion('{"files": ["F1"]}')) as server:
        done = evaluate("--reranker", server.url, "--reranker-model=parrot")
    said = " ".join(done.stdout.split())
    assert "It answers by position: 20 of 20" in said
    assert "It does not help" in said
    assert len(set(map(prompt_of, server.requests))) == len(server.requests) == FEWEST_CASES
    assert saved_trust("parrot").weight == 0


def test_the_control_tells_reading_from_remembering(evaluate):
    def answer(request):
        prompt = prompt_of(request)
        if "# Files" in prompt:
            return completion(choosing(request, TWINS[9]))
        assert "acme/twins" in prompt and "twin_" not in prompt
        is_remembered = re.search(r"rounded 1\d\b", prompt)
        return completion(json.dumps({"files": ["./twin_j.py" if is_remembered else "setup.py"]}))

    with serving(answer) as server:
        arguments = ["--reranker", server.url, "--reranker-model=reader", "--control"]
        compared = json.loads(evaluate(*arguments, "--format=json").stdout)["reranker"]
        assert "the model missed 10 cases" in evaluate(*arguments).stdout
    assert len(server.requests) == 2 * FEWEST_CASES
    assert compared["arms"]["control"]["figures"]["file_acc@1"]["value"] == 50
    gain = compared["change"]["control_missed"]
    assert (gain["value"], gain["cases"]) == (100, 10)


def test_the_controls_prompts_go_out_and_a_missing_reply_is_no_miss(evaluate, tmp_path):
    evaluate("--prompts=prompts", "--control")
    ids = [json.loads(line)["instance_id"] for line in (tmp_path / "prompts").read_text().splitlines()]
    assert ids[:2] == ["0", "0/control"] and len(ids) == 2 * FEWEST_CASES
    (tmp_path / "replies").write_text(as_lines([{"instance_id": "0/control", "reply": {"files": ["a.py"]}}]))
    compared = json.loads(evaluate("--replies=replies", "--control", "--format=json").stdout)["reranker"]
    assert (compared["control_missed"]["cases"], compared["control_missed"]["unusable"]) == (
        1,
        FEWEST_CASES - 1,
    )
    assert "--control asks a model" in evaluate("--control").stderr
