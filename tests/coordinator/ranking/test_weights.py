"""Weights files, as users keep and refit them."""

import json

import pytest

from coordinator.ranking.fusion.model import load_weights
from io_bounded.errors import WherefixError
from tests.sample_project import TAX, TRACE_ISSUE, locate
from wherefix import Locator

STAGES = ("files", "entities", "neighbours", "files_again", "lines", "change", "confidence", "rrf_confidence")


def version_1(trace_weight):
    """The least that a file of this version holds. It must open in every later release."""
    return {"version": 1} | {stage: {"weights": {"trace.opinion": trace_weight}} for stage in STAGES}


def test_a_file_that_is_fitted_again_is_read_again(sample, tmp_path):
    path, leaders = tmp_path / "weights.json", []
    for trace_weight in (30, -30):
        path.write_text(json.dumps(version_1(trace_weight)))
        leaders.append(locate(sample, TRACE_ISSUE, weights=path).files[0].path)
    assert leaders[0] == TAX != leaders[1]


def test_a_byte_order_mark_and_windows_line_ends_change_nothing(tmp_path):
    clean, saved = tmp_path / "clean.json", tmp_path / "saved.json"
    clean.write_text(json.dumps(version_1(1)))
    saved.write_text(json.dumps(version_1(1), indent=1), "utf-8-sig", newline="\r\n")
    assert load_weights(saved) == load_weights(clean)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(version_1(1))[:-1], "truncated"),
        (json.dumps({"version": 1}), "missing required field `files`"),
        (json.dumps(version_1(1) | {"version": 3}), "upgrade wherefix"),
        (json.dumps({"version": 3, "stages": []}), "upgrade wherefix"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "weights.json").write_text(text)
    with pytest.raises(WherefixError, match=cause):
        load_weights(tmp_path / "weights.json")


def test_a_misspelt_input_is_named_in_a_warning(sample, tmp_path):
    warnings = []
    empty = {stage: {"weights": {}} for stage in ("files_again", "entities", "lines", "change", "confidence")}
    for name in ("trace.opinion", "trace.opinoin"):
        document = {"version": 2, "files": {"weights": {name: 1}}, **empty}
        (tmp_path / "weights.json").write_text(json.dumps(document))
        with Locator(sample.path, weights=tmp_path / "weights.json", executor="local") as locator:
            warnings.append(locator.locate(TRACE_ISSUE).warnings)
    spelt_right, [misspelt] = warnings
    assert spelt_right == []
    assert "count for nothing: 'trace.opinoin';" in misspelt


def test_the_inputs_of_version_1_that_are_gone_are_named_and_the_others_are_kept(tmp_path):
    gone = ["graph.uses_it/tied", "history.similar_code/best", "prior.best_entity_chance"]
    second_pass = {"weights": dict.fromkeys([*gone, "prior.docs"], 1.0)}
    (tmp_path / "weights.json").write_text(json.dumps(version_1(1) | {"files_again": second_pass}))
    weights, unused = load_weights(tmp_path / "weights.json")
    assert weights.files_again.weights["prior.docs"] == 1.0 and "prior.docs" not in unused
    assert set(gone) <= set(unused)


def test_a_file_without_joins_answers_what_else_must_change_as_the_shipped_ones_do(sample, tmp_path):
    (tmp_path / "weights.json").write_text(json.dumps(version_1(1)))
    files = []
    for weights in (None, tmp_path / "weights.json"):
        with Locator(sample.path, weights=weights, executor="local") as locator:
            files.append([(f.path, f.score, f.probability) for f in locator.locate(changed=TAX).files])
    assert files[0] == files[1] != []
