"""From cases to courses and to weights, on the sample project."""

import json
import shutil
import subprocess
import sys

import pytest

from benchmarks.semantic import courses, prepare
from benchmarks.semantic.issue_course import is_taught
from benchmarks.semantic.taught import TAUGHT
from domain_workers.channels.semantic import files
from tests.sample_project import MONEY, STOCK, TAX, TRACE_ISSUE, locate

ROUNDING = "Amounts are rounded to the wrong number of cents"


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


def test_the_encoder_is_taught_a_part_of_the_real_issues(sample, tmp_path, places):
    names = [f"case-{number}" for number in range(9)]
    write_cases(sample, tmp_path, [(name, ROUNDING, f"{MONEY}:round_cents") for name in names])
    prepare.main([*places, "--pairs", str(tmp_path), "--out", str(tmp_path / "out")])
    taught = (tmp_path / "out" / courses.CASE_IDS).read_text().split()
    course = courses.read_course(tmp_path / "out" / courses.ISSUES)
    assert 0 < len(taught) == len(course.lessons) < len(names)
    assert all(map(is_taught, taught))
    changed, siblings, rivals = ([course.passages[n] for n in group] for group in course.lessons[0][1:])
    assert changed == ["shop core money : round cents : amount quantum decimal quantize"]
    assert "shop core money : format price : amount currency" in siblings
    assert rivals
    assert not any(rival.startswith("shop core money") for rival in rivals)


def test_a_fit_leaves_out_what_the_encoder_saw(sample, tmp_path, places):
    encoder = shutil.copytree(files.SHIPPED, tmp_path / "encoder")
    (encoder / TAUGHT).write_text("seen\n")
    cases = [
        ("trace", TRACE_ISSUE, f"{TAX}:compute_tax"),
        ("cents", ROUNDING, f"{MONEY}:round_cents"),
        ("seen", ROUNDING, f"{STOCK}:restock"),
    ]
    write_cases(sample, tmp_path, cases)
    out = tmp_path / "weights.json"
    command = [sys.executable, "-m", "benchmarks.fit", *places, "--encoder", encoder, "--out", out]
    subprocess.run(command, check=True, cwd=files.SHIPPED.parents[3])
    assert sorted(path.name for path in (tmp_path / "examples").iterdir()) == ["cents", "trace"]
    assert locate(sample, ROUNDING, weights=out).entities[0].name == "round_cents"


def test_commits_teach_the_ranking(sample, tmp_path, places):
    write_cases(sample, tmp_path, [(f"commit-{n}", TRACE_ISSUE, f"{STOCK}:restock") for n in range(40)])
    commits = (tmp_path / "cases.jsonl").rename(tmp_path / "commits.jsonl")
    write_cases(sample, tmp_path, [("trace", TRACE_ISSUE, f"{TAX}:compute_tax")])
    leaders = []
    for name, more in (("plain.json", []), ("taught.json", ["--commits", commits])):
        command = [sys.executable, "-m", "benchmarks.fit", *places, "--out", tmp_path / name, *more]
        subprocess.run(command, check=True, cwd=files.SHIPPED.parents[3])
        result = locate(sample, TRACE_ISSUE, weights=tmp_path / name, without=("semantic",))
        leaders.append(result.files[0].path)
    assert leaders == [TAX, STOCK]
