import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coordinator.result import EntityCandidate, FileCandidate, Gate, Result
from coordinator.settings import Settings
from io_bounded.errors import WherefixError
from tests.wherefix.evaluation.shop_cases import as_lines, make_shop, wherefix
from wherefix.evaluation import Reporter
from wherefix.evaluation.batch import run_batch
from wherefix.evaluation.cases import Case
from wherefix.evaluation.json_lines import append_line, encode_row, read_rows, write_lines
from wherefix.evaluation.predictions import Prediction, prediction_of

QUIET = Reporter(lambda *_: None, print, print)
CASE = {"instance_id": "a", "repo": "o/n", "base_commit": "c", "problem_statement": "caf\u00e9\u2028crash"}


@pytest.fixture
def cases(tmp_path):
    rows = make_shop(tmp_path / "repos")[1]
    (tmp_path / "cases.jsonl").write_text(as_lines(rows))
    return rows


def batch(folder, out="out.jsonl", *, cases="cases.jsonl", repos="repos", executor="local"):
    return wherefix(folder, "batch", cases, "--repos", repos, "--out", out, "--executor", executor)


def rows_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_predictions_come_in_case_order_and_ignore_labels(tmp_path, cases):
    done = batch(tmp_path)
    assert (done.returncode, done.stdout) == (0, "")
    rows = rows_in(tmp_path / "out.jsonl")
    assert [(row["instance_id"], row["found_files"][0]) for row in rows] == [
        ("cart", "shop/cart.py"),
        ("mail", "shop/mail.py"),
        ("stock", "shop/stock.py"),
    ]
    assert "shop/mail.py:send_receipt" in rows[1]["found_entities"]

    labelled = [case | {"gold_files": ["shop/tax.py"], "patch": 7, "colour": "red"} for case in cases]
    (tmp_path / "labelled.gz").write_bytes(gzip.compress(as_lines(labelled).encode()))
    done = batch(tmp_path, "out.jsonl.gz", cases="labelled.gz")
    assert "ignoring unknown keys: 'colour'\n" in done.stderr
    assert gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()) == (tmp_path / "out.jsonl").read_bytes()


def test_ray_writes_the_same_bytes(tmp_path, cases):
    assert batch(tmp_path, "local.gz").returncode == batch(tmp_path, "ray.gz", executor="ray").returncode == 0
    assert (tmp_path / "local.gz").read_bytes() == (tmp_path / "ray.gz").read_bytes()


def test_resumes_after_a_torn_line_and_keeps_what_was_there(tmp_path, cases):
    earlier = [{"instance_id": name, "found_files": ["kept.py"]} for name in ("other", "stock")]
    (tmp_path / "out.jsonl").write_text(as_lines(earlier) + '{"instance_id": "mail", "found_fi')
    done = batch(tmp_path)
    assert done.returncode == 0
    assert "already holds 1 of the 3 cases" in done.stderr
    assert [(row["instance_id"], row["found_files"][0]) for row in rows_in(tmp_path / "out.jsonl")] == [
        ("cart", "shop/cart.py"),
        ("mail", "shop/mail.py"),
        ("stock", "kept.py"),
        ("other", "kept.py"),
    ]


def test_a_case_that_was_edited_or_whose_branch_moved_is_done_again(tmp_path):
    repo, cases = make_shop(tmp_path / "repos")
    cases[2]["base_commit"] = "main"
    (tmp_path / "cases.jsonl").write_text(as_lines(cases))
    batch(tmp_path)
    assert "already holds 3 of the 3" in batch(tmp_path).stderr
    cases[0]["problem_statement"] = cases[1]["problem_statement"]
    cases[1]["gold_files"] = ["shop/tax.py"]
    (tmp_path / "cases.jsonl").write_text(as_lines(cases))
    repo.git("mv", "shop/stock.py", "shop/store.py")
    repo.commit("Rename", {})
    assert "already holds 1 of the 3" in batch(tmp_path).stderr
    firsts = [row["found_files"][0] for row in rows_in(tmp_path / "out.jsonl")]
    assert firsts == ["shop/mail.py", "shop/mail.py", "shop/store.py"]


@pytest.mark.parametrize(
    "content",
    [
        b'{"note": "my only copy",}',
        b'{"instance_id": "a", "problem_statement": "my only copy",}',
        b"{ my only copy",
        gzip.compress(b"my only copy", mtime=0)[:-12],
    ],
)
def test_another_file_is_never_taken_for_a_torn_prediction(tmp_path, cases, content):
    (tmp_path / "notes").write_bytes(content)
    with pytest.raises(WherefixError, match="cannot resume from"):
        run_batch(tmp_path / "cases.jsonl", tmp_path / "repos", tmp_path / "notes", Settings(), QUIET)
    assert (tmp_path / "notes").read_bytes() == content


@pytest.mark.parametrize("flag", ["--out", "--prompts"])
def test_eval_replaces_only_its_own_kind_of_file(tmp_path, flag):
    (tmp_path / "notes").write_text("my only copy\n")
    done = wherefix(tmp_path, "eval", "cases.jsonl", "--repos", "repos", flag, "notes")
    assert (done.returncode, "holds something else" in done.stderr) == (2, True)
    assert (tmp_path / "notes").read_text() == "my only copy\n"


def test_bad_lines_and_cases_are_named_and_the_rest_go_on(tmp_path, cases):
    cart, mail, stock = cases
    bad = [
        cart | {"base_commit": "f" * 40},
        mail | {"repo": "acme/absent"},
        mail | {"instance_id": "empty", "problem_statement": " "},
        mail | {"instance_id": "above", "repo": ".."},
        {"instance_id": "typo", "repo": "acme/shop", "base_commit": "main", "problem": "x"},
        stock,
        stock,
    ]
    (tmp_path / "cases.jsonl").write_text("{oops\n\n" + as_lines(bad))
    done = batch(tmp_path)
    assert done.returncode == 2
    for complaint in (
        "line 1: not JSON",
        "line 3: cart: no such revision",
        "line 4: mail: no such repository",
        "line 5: empty: ",
        "line 6: Expected `str` matching",
        "line 7: Object missing required field `problem_statement`; its other keys are 'problem'",
        "line 9: 'stock' is on line 8 already",
    ):
        assert f"cases.jsonl, {complaint}" in done.stderr
    assert [row["instance_id"] for row in rows_in(tmp_path / "out.jsonl")] == ["stock"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"out": "cases.jsonl"}, "cannot resume from cases.jsonl, line 1"),
        ({"out": "absent/out.jsonl"}, "cannot write"),
        ({"out": "repos"}, "not a regular file"),
        ({"cases": "absent.jsonl"}, "no such file"),
        ({"cases": "repos/acme__shop/shop/tax.py"}, "no case in"),
        ({"repos": "absent"}, "no such folder"),
    ],
)
def test_refusals_are_one_line_and_harm_nothing(tmp_path, cases, arguments, cause):
    done = batch(tmp_path, **arguments)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr
    assert rows_in(tmp_path / "cases.jsonl") == cases


@pytest.mark.parametrize("flag", ["--encoder", "--weights"])
def test_a_bad_model_is_refused_before_anything_is_written(tmp_path, cases, flag):
    arguments = ("cases.jsonl", "--repos", "repos", "--out", "out.jsonl", "--executor", "ray")
    done = wherefix(tmp_path, "batch", *arguments, flag, "cases.jsonl")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert f"the {flag.removeprefix('--')}" in done.stderr
    assert not (tmp_path / "out.jsonl").exists()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_case_files_are_read_in_any_usual_encoding(tmp_path, encoding, pack):
    text = f"\r\n{json.dumps(CASE, ensure_ascii=False)}\r\n  \r\n"
    (tmp_path / "cases").write_bytes(pack(text.encode(encoding)))
    lines, problems = read_rows(tmp_path / "cases", Case)
    assert ([(line.number, line.row) for line in lines], problems) == ([(2, Case(**CASE))], [])


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.gz"])
def test_a_journal_cut_at_any_byte_keeps_its_whole_lines(tmp_path, name):
    path, rows = tmp_path / name, [Prediction("a", ["x.py"]), Prediction("b", ["y.py"])]
    write_lines(path, [encode_row(rows[0])])
    first = path.stat().st_size
    append_line(path, encode_row(rows[1]))
    content = path.read_bytes()
    for size in range(first, len(content) + 1):
        path.write_bytes(content[:size])
        lines, problems = read_rows(path, Prediction)
        assert [line.row for line in lines] in (rows[:1], rows)
        assert all(problem.remnant is not None for problem in problems)
    assert len(lines) == 2


@given(st.binary(max_size=60) | st.text('{}[]":,\n1a\\', max_size=60).map(str.encode))
def test_any_bytes_give_problems_or_one_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any-bytes"
    path.write_bytes(content)
    try:
        assert read_rows(path, Case)[0] == []
    except WherefixError as error:
        assert "\n" not in str(error)


def test_a_prediction_lists_code_entities_once():
    entities = [
        EntityCandidate(path, name, kind, 1, 99, score, lines, [])
        for path, name, kind, score, lines in [
            ("a.py", "C.__init__", "method", 0.4, [7, 5]),
            ("a.py", "<module>", "module", 0.3, [1]),
            ("a.py", "C", "class", 0.1, [3]),
            ("b.md", "Usage", "section", 0.1, []),
            ("a.py", "D", "class", 0.05, []),
            ("a.py", "D.__init__", "method", 0.03, []),
            ("a.py", "C.run", "method", 0.02, []),
        ]
    ]
    result = Result(
        title="",
        files=[FileCandidate("a.py", "", 1, [])],
        entities=entities,
        change_set=[],
        gate=Gate("disagree", 0.25),
        channels={},
        skipped=[],
    )
    row = json.loads(encode_row(prediction_of("x", result)))
    assert row["found_entities"] == ["a.py:C.__init__", "a.py:D", "a.py:C.run"]
    assert row["found_modules"] == ["a.py:C", "a.py:D"]
    assert row["found_edit_locs"]["a.py"][:3] == [
        "function: C.__init__\nline: 7\nline: 5",
        "line: 1",
        "class: C\nline: 3",
    ]
    assert row["found_lines"] == ["a.py:7", "a.py:1", "a.py:5", "a.py:3"]
    assert (row["change_set"], row["gate"], row["confidence"]) == ([], "disagree", 0.25)
