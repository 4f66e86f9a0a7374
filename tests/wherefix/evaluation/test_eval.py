import json
import textwrap

import pytest

from coordinator.batch import Outcome
from coordinator.ranking.rerank.prompt import Shortlist
from coordinator.result import FileCandidate, Gate, Result
from io_bounded.snapshot.repository import Repository
from tests.wherefix.evaluation.shop_cases import CART, FILES, as_lines, make_shop, wherefix
from wherefix.evaluation.cases import Case, LabelledCase
from wherefix.evaluation.comparison import compare
from wherefix.evaluation.figures import Figure, Share, figure_of
from wherefix.evaluation.gold import Gold, edits_of, gold_of
from wherefix.evaluation.own_fixes import trials_from_history
from wherefix.evaluation.trials import Trial

TRACE = 'Crash\n\nTraceback (most recent call last):\n  File "a.py", line 3, in f\n    g()\nKeyError: 1\n'


def scores_of(folder, *arguments, status=0):
    done = wherefix(folder, "eval", *arguments, "--format", "json", "--executor", "local")
    assert done.returncode == status, done.stderr
    scores = json.loads(done.stdout)
    return scores | {"values": values_in(scores), "stderr": done.stderr}


def values_in(group):
    return {name: figure["value"] for name, figure in group["figures"].items()}


def patch_for(repo, files):
    repo.write(files)
    repo.git("add", "-A")
    patch = repo.git("diff", "--cached") + "\n"
    repo.git("reset", "-q", "--hard")
    return patch


def test_figures_of_four_cases_worked_out_by_hand(tmp_path):
    def case(name, repo, issue, files, functions):
        labels = {"gold_files": files, "gold_functions": functions}
        return {"instance_id": name, "repo": repo, "base_commit": "c", "problem_statement": issue} | labels

    cases = [
        case("1", "o/x", TRACE, ["a"], ["a:C.__init__"]),
        case("2", "o/x", "Slow", ["a", "b"], ["a:f", "b:g"]),
        case("3", "o/y", "`test_sum` fails", ["c"], []),
        case("4", "o/y\x1b[2J", "Odd", ["d"], ["d:h"]),
    ]
    fields = ("instance_id", "found_files", "found_entities", "change_set", "gate")
    predictions = [
        ("1", ["a", "z"], ["a:C"], ["a"], "agree"),
        ("2", ["z", "a", "y", "b"], ["a:f", "z:z"], ["z", "a"], "agree"),
        ("3", ["c"], [], ["c", "y", "z"], "disagree"),
    ]
    (tmp_path / "cases").write_text(as_lines(cases))
    (tmp_path / "found").write_text(as_lines(dict(zip(fields, row, strict=True)) for row in predictions))
    scores = scores_of(tmp_path, "cases", "--predictions", "found")
    assert (scores["cases"], scores["missing"]) == (4, 1)
    expected = {
        "file_acc@1": 50,
        "file_acc@3": 50,
        "file_acc@5": 75,
        "file_recall@3": 62.5,
        "file_mrr": 62.5,
        "function_acc@1": 66.67,
        "function_acc@3": 33.33,
        "function_recall@1": 50,
        "set_precision": 50,
        "set_recall": 60,
        "set_micro_f1": 54.55,
        "set_all_gold": 50,
        "gate_agree_share": 50,
        "file_acc@1_agree": 50,
        "file_acc@1_disagree": 50,
    }
    assert {name: scores["values"][name] for name in expected} == expected
    assert {
        title: [(group["name"], group["cases"], values_in(group)["file_acc@1"]) for group in groups]
        for title, groups in scores["breakdowns"].items()
    } == {
        "repository": [("o/x", 2, 50), ("o/y", 1, 100), ("o/y\x1b[2J", 1, 0)],
        "language": [("text", 4, 50)],
        "fix": [("multi-file", 1, 0), ("single-file", 3, 66.67)],
        "issue": [("neither", 2, 0), ("trace or failing test", 2, 100)],
        "gate": [("agree", 2, 50), ("disagree", 2, 50)],
    }
    assert wherefix(tmp_path, "eval", "cases", "--predictions", "found").stdout.splitlines() == [
        "Cases: 4, 1 with no prediction (counted as misses). For all figures, add --verbose.",
        "acc@1      50% of the cases have a right file first (95% interval: 15% to 85%).",
        "recall@5   75% of a fix's files are among the first 5, on average.",
        "any@15     75% of the cases have a right file among the first 15.",
    ]
    text = wherefix(tmp_path, "eval", "cases", "--predictions", "found", "--verbose").stdout
    assert "acc@5      75.0 [30.1, 95.4]" in text
    assert "so acc@1 can be the higher" in " ".join(text.split())
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("gold", "written"),
    [
        ("src/a.py", "./src/a.py"),
        ("src/a.py", ".\\src\\a.py"),
        ("src/a.py", " src//b/../a.py"),
        ("odd\\name.py", "odd\\name.py"),
    ],
)
def test_a_prediction_may_spell_a_path_in_another_way(tmp_path, gold, written):
    case = dict.fromkeys(("instance_id", "repo", "base_commit", "problem_statement"), "x")
    patch = f"--- {json.dumps(f'a/{gold}')}\n+++ {json.dumps(f'b/{gold}')}\n@@ -3 +3 @@\n-old\n+new\n"
    (tmp_path / "cases").write_text(as_lines([case | {"patch": patch, "gold_functions": [f"{gold}:C.m"]}]))
    found = {"instance_id": "x", "found_files": [written], "change_set": [written]}
    found["found_entities"] = [f"{written}::C::m"]
    for lines in ({"found_lines": [f"{written}:3"]}, {"found_edit_locs": {written: ["line: 3"]}}):
        (tmp_path / "found").write_text(as_lines([found | lines]))
        assert set(scores_of(tmp_path, "cases", "--predictions", "found")["values"].values()) == {100}


def test_json_scores_escape_what_could_steer_a_terminal(tmp_path):
    name = "o/\x9b2J\u202e"
    case = dict.fromkeys(("instance_id", "repo", "base_commit", "problem_statement"), "x") | {
        "repo": name,
        "gold_files": ["a"],
    }
    (tmp_path / "cases").write_text(as_lines([case]))
    (tmp_path / "found").write_text(as_lines([{"instance_id": "x", "found_files": ["a"]}]))
    text = wherefix(tmp_path, "eval", "cases", "--predictions", "found", "--format", "json").stdout
    assert text.isascii()
    assert json.loads(text)["breakdowns"]["repository"][0]["name"] == name


def test_scoring_leaves_the_reranker_of_the_environment_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("WHEREFIX_RERANKER", "absent.gguf")
    case = dict.fromkeys(("instance_id", "repo", "base_commit", "problem_statement"), "x") | {
        "gold_files": ["a"]
    }
    (tmp_path / "cases").write_text(as_lines([case]))
    for flags in ([], ["--reranker", ""]):
        done = wherefix(tmp_path, "eval", "cases", "--oracle", *flags)
        assert (done.returncode, json.loads(done.stdout)["found_files"]) == (0, ["a"])


def test_intervals():
    assert figure_of([Share(True)] * 8 + [Share(False)] * 2) == Figure(80, 49.02, 94.33, 10)
    assert figure_of([Share(False)] * 10) == Figure(0, 0, 27.75, 10)
    shares = [Share(0.0), Share(1.0)] * 200  # the standard error is 2.5 points
    figure = figure_of(shares)
    assert (figure.low, figure.high) == (pytest.approx(45.1, abs=0.7), pytest.approx(54.9, abs=0.7))
    assert figure == figure_of(sorted(shares))


@pytest.mark.parametrize(
    ("old", "new", "entities", "lines"),
    [
        ("sum(self.items)", "sum(self.items, 0)", ["Cart.grand_total"], [9]),
        ("= []\n", "= []\n        self.open = True\n", ["Cart.__init__"], [6]),
        ("= []\n", "= []\n\n    def clear(self):\n        pass\n", [], [7]),
        ("cart.grand_total()\n", "cart.grand_total()\n\n\ndef refund():\n    pass\n", [], [14]),
        ("from shop", "import os\nfrom shop", [], [1]),
    ],
)
def test_gold_comes_from_the_patch(tmp_path, old, new, entities, lines):
    repo, cases = make_shop(tmp_path)
    repo.commit("Test it", {"tests/test_cart.py": "pass\n"})
    edited = textwrap.dedent(CART).replace(old, new)
    patch = patch_for(repo, {"shop/cart.py": edited, "shop/new.py": "x = 1\n", "tests/test_cart.py": "1\n"})
    gold = gold_of(LabelledCase(**cases[0], patch=patch), Repository(repo.path).snapshot("HEAD"))
    assert gold.files == ["shop/cart.py"]
    assert gold.entities == [f"shop/cart.py:{name}" for name in entities]
    assert gold.lines() == [f"shop/cart.py:{line}" for line in lines]


def test_an_import_above_the_first_function_is_no_edit_of_it(tmp_path):
    repo, cases = make_shop(tmp_path)
    patch = patch_for(repo, {"shop/tax.py": "import os\n" + FILES["shop/tax.py"]})
    gold = gold_of(LabelledCase(**cases[0], patch=patch), Repository(repo.path).snapshot("HEAD"))
    assert (gold.entities, gold.lines()) == ([], ["shop/tax.py:1"])


def test_patches_with_odd_names_and_no_final_newline(repo):
    repo.commit("Add", {"caf\u00e9.py": b"a\nb", "two words.py": "a\n", "gone.py": "a\nb\n"})
    patch = patch_for(repo, {"caf\u00e9.py": b"a\nc", "two words.py": "b\n", "gone.py": None})
    lines = {path: [edit.line for edit in edits] for path, edits in edits_of(patch).items()}
    assert lines == {"caf\u00e9.py": [2], "two words.py": [1], "gone.py": [1, 2]}


def test_localizes_saves_and_scores_despite_bad_patches(tmp_path):
    repo, (cart, mail, stock) = make_shop(tmp_path / "repos")
    cases = [
        mail | {"patch": patch_for(repo, {"shop/mail.py": "def send_receipt(address):\n    return 1\n"})},
        cart | {"patch": "--- a/x\n+++ b/x\n@@ -1,5 +1,5 @@\n-a\n"},
        stock | {"patch": "not a patch", "gold_files": ["shop/tax.py"]},
        stock | {"instance_id": "unlabelled"},
    ]
    (tmp_path / "cases").write_text(as_lines(cases))
    scores = scores_of(tmp_path, "cases", "--repos", "repos", "--out", "found", status=2)
    assert (scores["cases"], scores["values"]["file_acc@1"]) == (2, 50)
    assert scores["values"]["function_acc@10"] == 100
    assert "line 2: cart: the patch is malformed" in scores["stderr"]
    assert "line 3: stock: the patch is malformed: it names no file; scored by its labels" in scores["stderr"]
    assert "line 4: unlabelled: nothing to find" in scores["stderr"]
    again = scores_of(tmp_path, "cases", "--repos", "repos", "--predictions", "found", status=2)
    assert again["figures"] == scores["figures"]


def test_the_oracle_is_perfect(tmp_path):
    repo, cases = make_shop(tmp_path / "repos")
    patch = patch_for(repo, {"shop/cart.py": CART.replace("net *", "2 *"), "shop/tax.py": None})
    (tmp_path / "cases").write_text(as_lines([cases[0] | {"patch": patch}]))
    oracle = wherefix(tmp_path, "eval", "cases", "--repos", "repos", "--oracle").stdout
    assert json.loads(oracle)["found_edit_locs"] == {
        "shop/cart.py": ["function: Cart.grand_total\nline: 10"],
        "shop/tax.py": ["function: vat_rate\nline: 1\nline: 2"],
    }
    (tmp_path / "oracle").write_text(oracle)
    values = scores_of(tmp_path, "cases", "--repos", "repos", "--predictions", "oracle")["values"]
    assert {value for name, value in values.items() if "acc" in name or "set" in name} == {100}
    assert (values["line_recall@1"], values["graph_distance"]) == (33.33, 0)


def test_graph_distance_counts_edges(tmp_path):
    _, (case, *_) = make_shop(tmp_path / "repos")
    gold = {"gold_files": ["shop/tax.py"], "gold_functions": ["shop/tax.py:vat_rate"]}
    found = ["tax.py:vat_rate", "cart.py:Cart.grand_total", "cart.py:checkout", "mail.py:send_receipt"]
    (tmp_path / "cases").write_text(as_lines(case | gold | {"instance_id": name} for name in found))
    (tmp_path / "found").write_text(
        as_lines({"instance_id": n, "found_files": [], "found_entities": [f"shop/{n}"]} for n in found)
    )
    arguments = ("cases", "--repos", "repos", "--predictions", "found")
    values = scores_of(tmp_path, *arguments)["values"]
    assert [values[f"graph_within@{hops}"] for hops in range(4)] == [25, 50, 75, 75]
    assert values["graph_distance"] == (0 + 1 + 2 + 5) / 4
    assert "graph_distance" not in scores_of(tmp_path, *arguments, "--no-distance")["values"]


def test_cases_from_history(tmp_path):
    repo, _ = make_shop(tmp_path)

    def edit(message, path, **more):
        return repo.commit(message, {path: FILES[path] + f"    assert {repo.commits}\n", **more})

    oldest = edit("Fix count_pallets on an empty shelf", "shop/stock.py")
    attempt = edit("Handle the upper case address in send_receipt", "shop/mail.py")
    same_ticket = edit("Prepare for #12", "shop/tax.py")
    fix = edit("Fix the upper case address in send_receipt\n\nFixes #12", "shop/mail.py", CHANGELOG="x\n")
    edit("Fix a typo in the rate", "shop/tax.py")
    repo.commit("Fix the broken links of the manual", {"README.md": "x\n"})
    edit("Add a faster pallet counter", "shop/stock.py")

    notes = []
    trials = trials_from_history(repo.path, None, 5, notes.append)
    assert [(trial.case.instance_id, trial.gold.entities, trial.hidden_commits) for trial in trials] == [
        (fix, ["shop/mail.py:send_receipt"], (same_ticket, attempt)),
        (oldest, ["shop/stock.py:count_pallets"], ()),
    ]
    assert trials[0].job().question.rev == same_ticket
    assert notes == ["found 2 of the 5 fixes asked for, in 7 commits"]

    scores = scores_of(repo.path, "--from-history", 1)
    assert (scores["cases"], scores["values"]["file_acc@1"]) == (1, 100)
    assert scores["breakdowns"]["repository"][0]["history_depth"] == 3
    assert "easier than issues" in scores["notes"][0]


def test_the_paired_comparison_and_its_ceiling():
    def outcomes(seconds, *orders):
        fields = {"title": "", "entities": [], "change_set": [], "channels": {}, "skipped": []}
        files = [[FileCandidate(path, "", 0, []) for path in order] for order in orders]
        shown = [Shortlist("", dict(enumerate(order[:15])), {}, {}) for order in orders]
        return [
            Outcome(Result(files=f, gate=Gate("disagree", 0, True), **fields), "", seconds, shortlist)
            for f, shortlist in zip(files, shown, strict=True)
        ]

    trials = [Trial("", Case("", "", "", ""), Gold(["g"], [], []), None)] * 4
    plain = outcomes(1, "gabcde", "agbcde", "abcdge", "abcdefhijklmnopg")
    comparison = compare("m", 10, trials, plain, outcomes(3, "agbcde", "gabcde", "gabcde", "abcdeg"))
    assert (comparison.fixed, comparison.broken, comparison.reranked) == (2, 1, 4)
    assert {
        name: (arm.figures["file_acc@1"].value, arm.seconds) for name, arm in comparison.arms.items()
    } == {
        "none": (25, 1),
        "model": (50, 3),
        "perfect": (75, None),
    }
    assert (comparison.change["disagreements"].value, comparison.change["all"].value) == (25, 10)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "either a case file or --from-history"),
        ("cases", "add --repos DIR"),
        ("cases --oracle --out cases", "would replace the case file"),
        ("cases --repos . --out .", "not a regular file"),
        ("cases --repos . --out absent/found", "cannot write 'absent/found'"),
        ("cases --predictions found", "no prediction in 'found'"),
        ("cases --repos . --reranker absent.gguf", "reranker"),
        ("cases --oracle --reranker absent.gguf", "--reranker is compared by localizing"),
        ("--from-history 3", "has no commits"),
    ],
)
def test_refusals_are_one_line(tmp_path, arguments, cause):
    case = dict.fromkeys(("instance_id", "repo", "base_commit", "problem_statement"), "x") | {
        "gold_files": ["a"],
        "gold_functions": [],
    }
    (tmp_path / "cases").write_text(as_lines([case]))
    (tmp_path / "found").write_text(as_lines([{"instance_id": "other", "found_files": []}]))
    done = wherefix(tmp_path, "eval", *arguments.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


def test_hunks_calibration_and_languages_worked_out_by_hand(tmp_path):
    def hunk(line):
        return f"@@ -{line},2 +{line},2 @@\n kept\n-old\n+new\n"  # its lines are the next two

    rows = [  # the gold file, the first file, its lines, and the confidence
        ("a.go", "a.go", [32, 111], 0.9),
        ("a.go", "a.go", [33, 11], 0.6),
        ("b.rs", "z.rs", [21], 0.3),
        ("b.rs", "b.rs", [], 0.8),
        ("b.rs", "z.rs", [], 0.1),
    ]
    shared = {"repo": "o/x", "base_commit": "c", "problem_statement": "Odd"}
    cases = [
        shared | {"instance_id": n, "patch": f"--- a/{gold}\n+++ b/{gold}\n{hunk(20)}{hunk(100)}"}
        for n, (gold, *_) in enumerate(rows)
    ]
    predictions = [
        {"instance_id": n, "found_files": [first, "b.rs"][: 1 + (n == 2)], "confidence": confidence}
        | {"found_lines": [f"{first}:{line}" for line in lines]}
        for n, (_, first, lines, confidence) in enumerate(rows)
    ]
    (tmp_path / "cases").write_text(as_lines(cases))
    (tmp_path / "found").write_text(as_lines(predictions))
    scores = scores_of(tmp_path, "cases", "--predictions", "found")
    expected = {"hunk_first": 20, "hunk_recall@10": 30, "file_any@15": 80, "calibration_error": 22}
    assert {name: scores["values"][name] for name in expected} == expected
    languages = {group["name"]: values_in(group)["file_acc@1"] for group in scores["breakdowns"]["language"]}
    assert languages == {"go": 100, "rust": 33.33}
