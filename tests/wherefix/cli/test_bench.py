"""`wherefix bench`, with real Ray workers."""

import json

import msgspec
import pytest

from coordinator.settings import Settings
from tests.wherefix.evaluation.shop_cases import FILES, ISSUES, as_lines, make_shop
from tests.wherefix.program import error_line, wherefix
from wherefix.bench import comparison
from wherefix.bench.comparison import Report
from wherefix.bench.forms import report_page, report_text
from wherefix.bench.timing import Cost, median_cost


def test_own_fixes_are_timed_in_process_and_on_workers_without_the_users_cache(tmp_path, cache_folder):
    repo, _ = make_shop(tmp_path)
    edits = {path: FILES[path] + "# mended\n" for path in ("shop/mail.py", "shop/stock.py")}
    repo.commit("Fix send_receipt and count_pallets for empty shelves", edits)
    done = wherefix("bench", "--workers", 2, "--repeats", 1, "--format", "json", cwd=repo.path)
    assert done.returncode == 0, done.stderr
    assert not list(cache_folder.iterdir())
    report = msgspec.convert(json.loads(done.stdout), Report)
    here, there = report.rows
    assert [(row.executor, row.identical) for row in report.rows] == [
        ("in process", True),
        ("Ray, 2 workers", True),
    ]
    assert (report.files, report.issues, here.warm.bytes_moved) == (len(FILES), 1, 0)
    assert there.warm.bytes_moved > 0 and there.warm.requests > 0
    assert there.efficiency == pytest.approx(here.cold.seconds / there.cold.seconds / 2)
    with_start_up = (here.start_up + here.cold.seconds) / (there.start_up + there.cold.seconds)
    assert there.speed_up_with_start_up == pytest.approx(with_start_up)
    assert sum(there.warm.stages.values()) == pytest.approx(there.warm.seconds)
    sentence = (
        f"start-up of {there.start_up:.1f} s, Ray, 2 workers built the index at {with_start_up:.2f} times"
    )
    assert sentence in report_text(report).partition("\n")[0]
    page = report_page(report, "<script>")
    assert "<script>" not in page and page.count('role="img"') == 4 and sentence in page


@pytest.mark.parametrize(("times", "middle"), [([4], 4), ([6, 2], 4), ([90, 1, 4], 4), ([5, 1, 90, 3], 4)])
def test_a_median_is_one_of_the_stages_too(times, middle):
    cost = median_cost([Cost(time, {"a": time / 4, "b": 3 * time / 4}, time, 5, 0) for time in times])
    assert cost == Cost(middle, {"a": 1, "b": 3}, middle, 5, 0)


def test_answers_that_differ_are_noticed(tmp_path):
    repo, _ = make_shop(tmp_path)
    arms = [Settings(executor="local", without=without) for without in ((), (), ("symbol",))]
    report = comparison.compare(arms, repo.path, None, [ISSUES["mail"]], 1, lambda *_: None)
    assert [row.identical for row in report.rows] == [True, True, False]


def test_explorers_read_a_small_repository_whole(tmp_path):
    from wherefix.bench.exploration import compare_explorers
    from wherefix.evaluation.own_fixes import trials_from_history

    repo, _ = make_shop(tmp_path)
    repo.commit(
        "Fix send_receipt and count_pallets for empty shelves", {"shop/mail.py": "", "shop/stock.py": ""}
    )
    first = compare_explorers(trials_from_history(repo.path, None, 1, print), None, lambda *_: None)[0]
    assert (first.budget, first.linear_recall, first.linear_f1) == (8, 100, 80)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("issue --cases cases", "only one of"),
        ("issue --explore", "needs to know the fixes"),
        ("absent", "cannot read the issue 'absent'"),
        ("--cases cases", "no case in 'cases' has its base commit"),
    ],
)
def test_refusals_come_before_any_work(tmp_path, arguments, cause):
    repo, cases = make_shop(tmp_path)
    (tmp_path / "cases").write_text(as_lines([cases[0] | {"base_commit": "f" * 40, "gold_files": ["a"]}]))
    assert cause in error_line(wherefix("bench", "--repo", repo.path, *arguments.split(), cwd=tmp_path))
