"""What users stored opens whole. The samples are frozen: a new format gets a new sample beside them."""

import gzip
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import wherefix
from tests.wherefix import program
from tests.wherefix.program import CULPRIT, ISSUE

SAMPLES = Path(__file__).with_name("samples")
PREDICTIONS = SAMPLES / "predictions-1.jsonl"
# The stages of each sample of weights that have no successor, since their inputs or their passes are gone.
RETIRED = {"weights-1.json": ["entities", "rrf_confidence"], "weights-2.json": []}
RETIRED_INPUTS = {"weights-1.json": ["prior.adjacent_chance"], "weights-2.json": []}


def ask(shop, weights=None):
    with wherefix.Locator(shop, executor="local", weights=weights) as locator:
        return locator.locate(ISSUE)


@pytest.mark.parametrize("sample_name", RETIRED)
def test_stored_weights_decide_the_ranking_and_a_warning_names_what_is_not_used(shop, sample_name):
    assert ask(shop).files[0].path == CULPRIT
    result = ask(shop, SAMPLES / sample_name)
    assert result.files[0].path == "docs/guide.md"  # the samples favour documents

    named = [name for warning in result.warnings for name in re.findall(r"'(.+?)'", warning)]
    assert named == [f"stage {stage}" for stage in RETIRED[sample_name]] + RETIRED_INPUTS[sample_name]
    assert all("python -m benchmarks.fit" in warning for warning in result.warnings)


def variants(document, retired):
    """The sample, each time with one of its numbers set to zero."""
    for stage in sorted(document.keys() - {"version", *retired}):
        model = document[stage]
        lesser = {name: model | {"weights": model["weights"] | {name: 0.0}} for name in model["weights"]}
        if model["bias"]:
            lesser["bias"] = model | {"bias": 0.0}
        for name, changed in lesser.items():
            yield f"{stage}: {name}", document | {stage: changed}


@pytest.mark.parametrize("sample_name", RETIRED)
def test_every_stored_weight_counts(shop, tmp_path, sample_name):
    """A renamed input, or a renamed stage that is optional, would lose its weights without a word."""
    coverage, weights = tmp_path / "test_free.info", tmp_path / "weights.json"
    coverage.write_text(f"TN:test_free\nSF:{CULPRIT}\nDA:2,1\nDA:3,1\nend_of_record\n")
    stored = json.loads((SAMPLES / sample_name).read_text())
    weights.write_text(json.dumps(stored))
    with wherefix.Locator(shop, executor="local", weights=weights) as locator:

        def answer(document):
            weights.write_text(json.dumps(document))
            return locator.locate(ISSUE, coverage=[coverage], failing=["test_free"])

        whole = answer(stored)
        assert answer(stored) == whole, "unless answers repeat, a difference shows nothing"
        for zeroed, document in variants(stored, RETIRED[sample_name]):
            if zeroed.partition(": ")[2] not in RETIRED_INPUTS[sample_name]:
                assert answer(document) != whole, f"{zeroed} counts for nothing"


def test_every_key_and_role_of_a_stored_configuration_counts(repo):
    kept = [f"services/billing/{name}.py" for name in ("invoice", "drill", "tour", "knobs")]
    kept += ["libs/money/coins.py", "vendor/our_fork/patched.py"]
    left_out = ["drafts/idea.py", "screen.snap", "api/client/calls.py", "borrowed/lib.py"]
    files = dict.fromkeys(kept + left_out, "def work():\n    return 1\n")
    repo.commit("Start", files | {"wherefix.toml": (SAMPLES / "wherefix-1.toml").read_bytes()})

    done = program.wherefix("domains", "--repo", repo.path, "--format", "json")
    assert (done.returncode, done.stderr) == (0, "")
    division = json.loads(done.stdout)
    sizes = {
        d["name"]: [d[role] for role in ("source", "test", "docs", "config")] for d in division["domains"]
    }
    assert (sizes["billing"], sizes["fork"]) == ([2, 1, 1, 1], [1, 0, 0, 0])
    reasons = program.skipped(division)
    assert sorted(reasons) == sorted(left_out)
    assert "generated" in reasons["api/client/calls.py"] and "vendored" in reasons["borrowed/lib.py"]


@pytest.fixture(params=["found.jsonl", "found.jsonl.gz"])
def predictions(request, tmp_path):
    path, content = tmp_path / request.param, PREDICTIONS.read_bytes()
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


def test_eval_scores_stored_predictions(shop, cases, predictions):
    options = ["--repos", shop.parent, "--executor", "local", "--no-distance", "--format", "json"]
    done = program.wherefix("eval", cases, "--predictions", predictions, *options)
    assert (done.returncode, done.stderr) == (0, "")
    scores = json.loads(done.stdout)
    assert (scores["cases"], scores["missing"]) == (3, 1)
    # Each figure rests on another field. The first case is right at once, and the third has no prediction.
    expected = {
        "file_mrr": (1 + 1 / 2) / 3,
        "function_mrr": (1 + 1 / 3) / 3,
        "line_mrr": (1 + 1 / 3) / 3,
        "set_precision": 2 / 4,
        "gate_agree_share": 1 / 3,
    }
    assert {name: scores["figures"][name]["value"] / 100 for name in expected} == pytest.approx(
        expected, abs=1e-4
    )


def test_batch_resumes_from_stored_predictions(shop, cases, predictions):
    done = program.wherefix(
        "batch", cases, "--repos", shop.parent, "--out", predictions, "--executor", "local"
    )
    assert done.returncode == 0, done.stderr
    content = predictions.read_bytes()
    lines = (gzip.decompress(content) if predictions.suffix == ".gz" else content).splitlines()
    *kept, added = map(json.loads, lines)
    for now, stored in zip(kept, map(json.loads, PREDICTIONS.read_text().splitlines()), strict=True):
        assert now.items() >= stored.items()
    assert (added["instance_id"], added["found_files"][0]) == ("shop-3", CULPRIT)


def unknown_format(path):
    path.write_bytes(b"an older format\n" * 40)


def other_tables(path):
    """A sound database, whose table has other columns."""
    path.unlink()
    with closing(sqlite3.connect(path)) as database:
        database.executescript("CREATE TABLE records (name, body); INSERT INTO records VALUES (1, 2)")


@pytest.mark.parametrize("age", [unknown_format, other_tables])
def test_a_cache_in_another_format_is_rebuilt_unasked(shop, cache_folder, monkeypatch, age):
    monkeypatch.setenv("WHEREFIX_CACHE", str(cache_folder))
    fresh = ask(shop)
    files = [path for path in cache_folder.rglob("*") if path.is_file()]
    assert files
    for path in files:
        age(path)
    aged = {path: path.read_bytes() for path in files}
    for folder in {cache_folder, *(path.parent for path in files)}:
        unknown_format(folder / "left-by-another-release.bin")

    assert ask(shop) == fresh
    assert [path.name for path in files if path.read_bytes() == aged[path]] == []
    assert ask(shop) == fresh
