"""From cases to weights, on the sample project."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks.encoder_gain import cosines_of
from benchmarks.fit.corpus import load_corpus
from benchmarks.fit.examples import Columns, read_cases
from benchmarks.fit.folders import Folders
from benchmarks.fit.gathering import gather
from coordinator.ranking.fusion.fitted import fuse_fitted
from coordinator.ranking.fusion.model import load_weights, shipped_weights
from coordinator.ranking.semantic import weigh_meaning
from domain_workers.channels import CHANNELS
from domain_workers.text.encoder import identify, open_encoder
from io_bounded.errors import WherefixError
from io_bounded.packing import unpack
from tests import depot
from tests.domain_workers.channels.test_registry import FEATURE, MIRROR
from tests.sample_project import MONEY, TAX, TRACE_ISSUE, locate
from wherefix import Locator

ROUNDING = "Amounts are rounded to the wrong number of cents"
CASES = [("trace", TRACE_ISSUE, f"{TAX}:compute_tax"), ("cents", ROUNDING, f"{MONEY}:round_cents")]


@pytest.fixture
def places(sample, tmp_path):
    """The arguments that both commands share."""
    (tmp_path / "acme__shop").symlink_to(sample.path)
    return [str(tmp_path / "cases.jsonl"), "--repos", str(tmp_path), "--examples", str(tmp_path / "examples")]


def write_cases(sample, tmp_path, cases):
    shared = {"repo": "acme/shop", "base_commit": sample.git("rev-parse", "HEAD"), "patch": ""}
    rows = [
        shared
        | {"instance_id": name, "problem_statement": issue}
        | {"gold_files": [function.partition(":")[0]], "gold_functions": [function]}
        for name, issue, function in cases
    ]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, rows)))


def run(module, *arguments):
    command = [sys.executable, "-m", f"benchmarks.{module}", *arguments]
    return subprocess.run(
        command, check=True, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True
    ).stdout


def test_fitted_weights_find_their_own_cases(sample, tmp_path, places):
    write_cases(sample, tmp_path, CASES)
    run("fit", *places, "--out", tmp_path / "weights.json")
    assert locate(sample, ROUNDING, weights=tmp_path / "weights.json").entities[0].name == "round_cents"


def gathered(tmp_path):
    cases, folders = read_cases(tmp_path / "cases.jsonl"), Folders(tmp_path / "examples")
    gather(cases, tmp_path, folders, workers=1)
    return folders, load_corpus(cases, folders).examples


def test_columns_from_a_frozen_case_are_those_of_its_search(sample, tmp_path, places):
    write_cases(sample, tmp_path, CASES)
    folders, _ = gathered(tmp_path)
    searched = {path: path.read_bytes() for folder in folders.groups.values() for path in folder.iterdir()}
    frozen = {path: path.stat().st_mtime_ns for path in folders.frozen.iterdir()}
    for folder in folders.groups.values():
        shutil.rmtree(folder)
    gathered(tmp_path)
    assert {path: path.stat().st_mtime_ns for path in frozen} == frozen
    for path, content in searched.items():
        again, first = unpack(path.read_bytes(), Columns), unpack(content, Columns)
        for level in ("files", "entities"):
            np.testing.assert_equal(getattr(again, level), getattr(first, level))


def test_a_new_channel_that_retrieves_has_the_cases_searched_again(sample, tmp_path, places):
    write_cases(sample, tmp_path, [("mirror", "Total: egdab", "web/badge.ts:badge")])
    assert "web/badge.ts" not in gathered(tmp_path)[1][0].features.paths
    with CHANNELS.including(MIRROR):
        features = gathered(tmp_path)[1][0].features
    assert features.file_features[FEATURE][features.paths.index("web/badge.ts")] == 1


def test_commits_teach_what_else_must_change_and_folds_report_on_it(tmp_path):
    rows = []
    for owner in ("acme", "zenith"):
        repo = depot.build(tmp_path / f"{owner}__depot")
        shared = {"repo": f"{owner}/depot", "base_commit": repo.git("rev-parse", "HEAD"), "patch": ""}
        fixes = {
            "A rack has too many free slots": [depot.HEADER, depot.SOURCE],
            "`banner` is rude": [depot.LONER],
        }
        rows += [
            shared
            | {
                "instance_id": f"{owner}-{n}",
                "problem_statement": issue,
                "gold_files": files,
                "gold_functions": [],
            }
            for n, (issue, files) in enumerate(fixes.items())
        ]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
    arguments = [
        tmp_path / "cases.jsonl",
        "--repos",
        tmp_path,
        "--examples",
        tmp_path / "examples",
        "--commits",
        "4",
    ]
    run("fit", *arguments, "--out", tmp_path / "weights.json")
    assert load_weights(tmp_path / "weights.json")[0].joins_alone.order.weights["history.with_it/most"] > 0
    with Locator(repo.path, weights=tmp_path / "weights.json", executor="local") as locator:
        assert locator.locate(changed=depot.SCHEMA).files[0].path == depot.FORM
    saved = tmp_path / "outcomes.json"
    run("fit", *arguments[:-2], "--folds", "2", "--save", saved)
    report = run("fit", *arguments, "--folds", "2", "--against", saved)
    assert "| 4 | +0.0 (+0.0 to +0.0) |" in report
    assert "| fitted | 4 | 100.0 |" in report and "2 issues of other repositories" in report


def test_the_gain_benchmark_reads_what_a_query_reads(sample, tmp_path, places):
    try:
        encoder = open_encoder(identify("Xenova/all-MiniLM-L6-v2"))
    except WherefixError as error:
        pytest.skip(f"the hub cannot be reached: {error}")
    write_cases(sample, tmp_path, CASES[1:])
    table = run("encoder_gain", *places, "--encoder", encoder.identity.name)
    [example] = load_corpus(read_cases(tmp_path / "cases.jsonl"), Folders(tmp_path / "examples")).examples
    ranking = fuse_fitted(example.features, shipped_weights())
    _, ranking = weigh_meaning(example.features, ranking, cosines_of(example, ranking, encoder, tmp_path))
    with Locator(sample.path, encoder=encoder.identity.name, executor="local") as locator:
        leader = locator.locate(ROUNDING).files[0]
    assert ranking.file_probabilities.max() == pytest.approx(leader.score, abs=1e-4)
    assert f"| 1.0 | {100.0 * (leader.path == MONEY)} |" in table
