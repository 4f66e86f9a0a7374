"""`wherefix bench`, with real Ray workers."""

import json

import msgspec
import pytest

from coordinator.session import Coordinator
from coordinator.settings import Settings
from tests.wherefix.evaluation.shop_cases import FILES, ISSUES, as_lines, make_shop
from tests.wherefix.program import error_line, wherefix
from wherefix.bench import comparison
from wherefix.bench.comparison import Report
from wherefix.bench.forms import report_page, report_text, tables
from wherefix.bench.timing import Cost, index_cost, median_cost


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
    assert there.first_answer > there.start_up and there.outlining is None
    assert there.first_answer_speed_up == pytest.approx(here.first_answer / there.first_answer)
    assert here.workers_share == pytest.approx(1 - here.warm.stages["coordinator"] / here.warm.seconds)
    assert (here.cold.outlined, here.warm.outlined) == (len(FILES), 0)
    assert "first answer, with start-up" in report_text(report)
    assert "needs outlines" not in report_text(report)
    sentence = f"On Ray, 2 workers, the index was built at {with_start_up:.2f} times"
    first_line = report_text(report).partition("\n")[0]
    assert sentence in first_line and f"Both count a start-up of {there.start_up:.1f} s" in first_line
    page = report_page(report, "<script>")
    assert "<script>" not in page and page.count('role="img"') == 4 and sentence in page


@pytest.mark.parametrize(("times", "middle"), [([4], 4), ([6, 2], 4), ([90, 1, 4], 4), ([5, 1, 90, 3], 4)])
def test_a_median_is_one_of_the_stages_too(times, middle):
    cost = median_cost([Cost(time, {"a": time / 4, "b": 3 * time / 4}, time, 5, 0) for time in times])
    assert cost == Cost(middle, {"a": 1, "b": 3}, middle, 5, 0)


def test_the_index_includes_what_early_queries_spent_on_outlines():
    def cost(in_requests, outlined):
        return Cost(in_requests + 1, {"Ask": in_requests, "coordinator": 1}, 0, 1, 0, outlined)

    early, warm = [cost(5, 30), cost(9, 0)], [cost(2, 0), cost(2, 0)]
    whole = index_cost(cost(10, 0), cost(20, 70), early, warm)
    assert whole == Cost(35, {"workers": 33, "coordinator": 2}, 0, 2, 0, 100)


def test_only_later_queries_that_parsed_files_count_as_needing_outlines(tmp_path, monkeypatch):
    repo, _ = make_shop(tmp_path)
    locate, parsed = Coordinator.locate, iter([50, 0, 7])

    def locate_and_parse(coordinator, path, question):
        pool = coordinator.indexer.run(coordinator.indexer.snapshot(path, None), lambda index: index.pool)
        before, answer = pool.outlined, locate(coordinator, path, question)
        pool.outlined = before + next(parsed, 0)
        return answer

    monkeypatch.setattr(Coordinator, "locate", locate_and_parse)
    arms = [Settings(executor="local")]
    report = comparison.compare(arms, repo.path, None, list(ISSUES.values()), 1, lambda *_: None)
    assert report.rows[0].outlining.outlined == 7
    assert ["query that needs outlines", "ms", "files outlined"] in [table[0] for table in tables(report)]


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
