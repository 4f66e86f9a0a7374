"""What is made of the features: candidates, statements, the change set and the gate."""

from itertools import combinations, product
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from coordinator.explain.wording import words
from coordinator.ranking.change_set import MAX_CHANGES, best_expected_f1, choose_change_set
from coordinator.ranking.fusion.model import shipped_weights
from coordinator.ranking.fusion.rrf import fuse_by_rank
from coordinator.ranking.gate import decide
from domain_workers.channels.coverage import RAN
from domain_workers.channels.lines import line_order, own_lines, score_lines, suspect_lines
from domain_workers.index.analysis import analyse
from domain_workers.linear import Model
from domain_workers.protocol import EntityId
from tests.sample_project import (
    INVOICE,
    MESSAGE_ISSUE,
    STOCK,
    TAX,
    TRACE_ISSUE,
    gathered,
    locate,
)


@pytest.mark.parametrize("fusion", ["fitted", "rrf"])
def test_overwhelming_evidence_leads_to_the_file_function_and_line(sample, fusion):
    result = locate(sample, TRACE_ISSUE, fusion=fusion)
    first = result.entities[0]
    assert result.files[0].path == result.change_set[0].path == TAX
    assert (first.path, first.name, first.kind) == (TAX, "compute_tax", "function")
    assert (first.start_line, first.end_line) == (6, 8)
    (traced,) = (statement for statement in first.statements if "in the stack trace" in statement.reason)
    assert (traced.line, traced.text) == (7, "rate = RATES[region]")
    assert {"lexical", "trace"} <= set(result.gate.backing)
    assert result.files[0].story.startswith(TAX)
    assert [change.path for change in result.tests_to_update] == ["tests/test_tax.py"]
    assert result.changelog.path == "CHANGELOG.md"


def test_a_folder_of_fragments_is_the_customary_changelog(project):
    for number in range(9):
        files = {
            f"changelogs/fragments/{number}.yml": "bugfixes: []\n",
            "tests/test_new.py": f"n = {number}\n",
        }
        project.commit("Correct something", files | ({} if number else {"CHANGELOG.md": None}))
    assert locate(project, TRACE_ISSUE).changelog.path == "changelogs/fragments/"


def test_without_history_a_test_is_found_by_name_and_no_changelog_is_claimed(sample):
    result = locate(sample, MESSAGE_ISSUE, without=("history",))
    assert (result.tests_to_update[0].path, result.changelog) == ("tests/test_stock.py", None)


def test_filters_choose_the_candidates(sample):
    def candidates(**options):
        result = locate(sample, TRACE_ISSUE, top=100, **options)
        return {found.path for found in result.files + result.entities + result.change_set}

    assert "tests/test_tax.py" not in candidates()
    assert "tests/test_tax.py" in candidates(rank_tests=True)
    assert candidates(include=("docs/",)) == {"docs/billing.md"}
    assert candidates(include=("shop/billing/",), exclude=("tax.py", "__init__.py")) == {INVOICE}
    assert candidates(include=("tests/",)) == candidates(include=("nowhere/",)) == set()
    assert "tests/test_tax.py" not in candidates(exclude=("tests/",), rank_tests=True)


def test_a_class_owns_no_line_of_its_methods(sample):
    features = gathered(sample, MESSAGE_ISSUE).features
    file = features.paths.index(STOCK)
    entities = features.entity_rows[features.entity_starts[file] : features.entity_starts[file + 1]]
    source = (sample.path / STOCK).read_text().splitlines()
    assert [own_lines(source, entities, entity) for entity in range(4)] == [[], [1], [2, 3, 4, 5, 6], [8, 9]]


@pytest.mark.parametrize(
    ("issue", "path", "signal", "line", "reason"),
    [
        (TRACE_ISSUE.replace("line 7", "line 8"), TAX, "trace.line", 7, "in the stack trace"),
        (MESSAGE_ISSUE, STOCK, "lexical.message_runs", 5, "quoted in the issue"),
        (f"Typo at {TAX}:8", TAX, "symbol.line", 8, "the issue points at it"),
        ("`round_cents` is misused", TAX, "symbol.calls", 8, "calls round_cents"),
    ],
)
def test_a_statement_is_singled_out_by_its_clue(sample, issue, path, signal, line, reason):
    source = (sample.path / path).read_text().splitlines()
    found = gathered(sample, issue)
    analysis = analyse(path, (sample.path / path).read_bytes())
    scores = score_lines(path, source, analysis, list(range(2, 9)), found.query).features[signal]
    assert (2 + scores.nonzero()[0]).tolist() == [line]
    rows = found.features.rows_of(path)
    owner = EntityId(
        path, next(number for number in range(len(rows)) if line in own_lines(source, rows, number))
    )
    first = suspect_lines(source, analysis, owner, found.query, Model({signal: 1}))[0]
    assert first.number == line
    assert reason in words(*first.reasons)


def exact_expected_f1(chosen, probabilities):
    total = 0
    for truth in product((0, 1), repeat=len(probabilities)):
        likelihood = prod(p if changed else 1 - p for p, changed in zip(probabilities, truth, strict=True))
        total += likelihood * 2 * sum(truth[row] for row in chosen) / (len(chosen) + sum(truth))
    return total


@given(st.lists(st.floats(0.01, 0.99), min_size=1, max_size=5))
def test_the_change_set_is_near_the_best_that_brute_force_finds(probabilities):
    rows = range(len(probabilities))
    best = max(exact_expected_f1(s, probabilities) for size in rows for s in combinations(rows, size + 1))
    assert exact_expected_f1(best_expected_f1(np.array(probabilities)), probabilities) >= best - 0.05


def test_a_lone_line_yields_the_first_place_to_one_among_other_likely_lines():
    scores = np.log([0.3, 0.24, 0.25, 0.21])
    assert line_order(scores, [1, 40, 42, 52]).tolist() == [2, 0, 1, 3]
    assert line_order(scores, [1, 40, 80, 120]).tolist() == [0, 2, 1, 3]


def test_no_unlikely_file_is_proposed_however_weak_the_leader_is(sample):
    features = gathered(sample, TRACE_ISSUE).features
    ranking = fuse_by_rank(features)
    order, members = ranking.file_order().tolist(), np.full(len(features.paths), 0.15)
    members[order[2]] = 0.25
    assert len(best_expected_f1(members)) > 2
    assert choose_change_set(features, ranking, members) == [order[0], order[2]]


def test_the_change_set_stops_at_a_gap_and_at_its_limit():
    assert best_expected_f1(np.array([0.1, 0.8, 0.05, 0.9])).tolist() == [3, 1]
    assert len(best_expected_f1(np.full(50, 0.9))) == MAX_CHANGES


def gate_of(features, ranking, confidence, on_topic=None):
    weights = structs.replace(shipped_weights(), confidence=confidence, on_topic=on_topic)
    return decide(features, ranking, int(ranking.file_order()[0]), ranking.file_probabilities, weights)


@pytest.mark.parametrize(
    ("liking", "bias", "decision", "contradicting"),
    [
        ({"lexical": 1, "trace": 1}, 5, "agree", []),
        ({"lexical": 1, "trace": 1}, 0, "disagree", []),
        ({"lexical": 1, "history": 0.5}, 0, "disagree", []),  # a tie is no dispute
        ({"lexical": 1}, 5, "disagree", []),
        ({"lexical": 1, "trace": 1, "history": 0}, 5, "agree", []),
        ({"lexical": 1, "trace": 1, "history": 0}, -5, "disagree", ["history"]),
    ],
)
def test_the_gate_wants_two_backers_and_confidence(sample, liking, bias, decision, contradicting):
    features = gathered(sample, TRACE_ISSUE).features
    ranking = fuse_by_rank(features)
    is_leader = np.arange(len(features.paths)) == ranking.file_order()[0]
    supporting = {"lexical": "lexical.mix", "trace": "trace.depth", "history": "history.similar_100"}
    scores = {
        supporting[channel]: np.where(is_leader, liked, 1.0 - liked) for channel, liked in liking.items()
    }
    gate = gate_of(
        structs.replace(features, file_features=scores, entity_features={}), ranking, Model({}, bias)
    )
    assert (gate.decision, gate.contradicting) == (decision, contradicting)
    assert gate.confidence == round(1 / (1 + np.exp(-bias)), 3)


@pytest.mark.parametrize(("off", "confidence"), [((), 0.25), (("history",), 0.25), (("symbol",), 0.5)])
def test_doubt_about_the_repository_lowers_the_confidence_unless_its_channels_are_off(
    sample, off, confidence
):
    features, even = gathered(sample, TRACE_ISSUE).features.without(off), Model({})
    assert gate_of(features, fuse_by_rank(features), even, on_topic=even).confidence == confidence


def test_a_failing_test_leaves_no_doubt_about_the_repository(sample):
    features, even = gathered(sample, TRACE_ISSUE).features, Model({})
    features = structs.replace(
        features, file_features=features.file_features | {RAN: np.ones(len(features.paths))}
    )
    assert gate_of(features, fuse_by_rank(features), even, on_topic=even).confidence == 0.5
