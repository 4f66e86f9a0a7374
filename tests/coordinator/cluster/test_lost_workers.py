"""Workers that die, at every moment of a query, and a caller that is ended while it indexes."""

import json
import os
import random
import shutil
import signal
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from coordinator.cluster.shards import make_plan
from coordinator.session import Coordinator
from coordinator.settings import Question, Settings
from domain_workers.protocol import (
    AboutFiles,
    Analyse,
    Confirm,
    GetStructures,
    Inspect,
    Load,
    ReadCommits,
    Search,
    Supplied,
)
from io_bounded.errors import WherefixError
from io_bounded.packing import pack
from io_bounded.snapshot.repository import Repository
from tests.coordinator.cluster.mortals import Mortals, coordinator_of
from tests.coordinator.cluster.ray_support import (
    DOMAINS,
    ISSUE,
    WHEREFIX,
    ask,
    before_git_log,
    living,
    local_answer,
    make_shop,
    prepare,
    wait_until,
)
from tests.credentials import one_line


@pytest.fixture
def shop(tmp_path):
    return make_shop(tmp_path / "shop")


@pytest.mark.parametrize(
    ("victims", "options"),
    [({0}, {}), ({0, 1, 2}, {}), ({0, 1}, {"replaceable": False, "shares_filesystem": False})],
    ids=["a worker", "every worker", "a machine, for good"],
)
def test_a_death_at_any_request_leaves_the_answer_unchanged(shop, tmp_path, monkeypatch, victims, options):
    expected, calm = local_answer(shop), Mortals(lambda *_: (), **options)
    assert ask(coordinator_of(calm), shop) == expected
    kinds = [type(request) for _, request in calm.requests]
    moments = [n for n, kind in enumerate(kinds) if kind is Load or kind not in kinds[:n]]
    assert len(moments) > 8
    assert Inspect in kinds
    for moment in moments:
        monkeypatch.setenv("WHEREFIX_CACHE", str(tmp_path / f"cache-{moment}"))
        mortals = Mortals(lambda number, *_, moment=moment: victims if number == moment else (), **options)
        assert ask(coordinator_of(mortals), shop) == expected, kinds[moment]


@pytest.mark.parametrize("kind", [Confirm, GetStructures], ids=lambda kind: kind.__name__)
def test_a_death_at_a_request_that_few_queries_make_changes_nothing(shop, kind):
    def doom(_, __, request):
        return doomed.pop() if doomed and isinstance(request, kind) else ()

    def replies(coordinator):
        snapshot = coordinator.indexer.snapshot(shop.path, None)
        outlines = coordinator.indexer.run(snapshot, lambda index: index.pool.structures(index.pool.paths()))
        return pack(outlines), ask(coordinator, shop, Question(issue="", diff_base="HEAD~"))

    doomed = [[0, 1, 2]]
    assert replies(coordinator_of(nodes(doom))) == replies(coordinator_of(nodes()))
    assert not doomed


def test_a_domain_that_kills_every_worker_is_reported_and_the_rest_are_searched(shop):
    def doom(_, worker, request):
        return [worker] if isinstance(request, Load) and request.shard.domain == "storage" else []

    result = json.loads(ask(coordinator_of(Mortals(doom)), shop))
    assert [domain["name"] for domain in result["domains"] if domain["status"] == "lost"] == ["storage"]
    assert result["warnings"] == ["the domain storage was not searched in full: its workers kept dying"]
    assert {"path": "storage/ledger.py", "reason": "its worker was lost"} in result["skipped"]
    paths = [file["path"] for file in result["files"]]
    assert paths[0] == "billing/totals.py"
    assert not any(path.startswith("storage/") for path in paths)


def test_with_every_domain_lost_nothing_is_found_and_the_result_says_why(shop):
    mortals = Mortals(lambda _, worker, request: [worker] if isinstance(request, Load) else [])
    result = json.loads(ask(coordinator_of(mortals), shop))
    assert result["files"] == []
    assert {domain["status"] for domain in result["domains"]} == {"lost"}


def test_a_history_that_kills_every_worker_is_reported_and_not_cached(shop):
    mortals = Mortals(lambda _, worker, request: [worker] if isinstance(request, ReadCommits) else [])
    assert "were lost" in json.loads(ask(coordinator_of(mortals), shop))["channels"]["history"]["note"]
    assert ask(coordinator_of(Mortals(lambda *_: ())), shop) == local_answer(shop)


def test_a_query_that_kills_every_worker_ends_in_one_line(shop):
    mortals = Mortals(lambda _, worker, request: [worker] if isinstance(request, Search) else [])
    with pytest.raises(WherefixError, match="workers kept dying"):
        ask(coordinator_of(mortals), shop)


def test_a_worker_lost_while_outlining_ahead_of_time_leaves_nothing_undone(shop):
    def doom(_, worker, request):
        is_second = sum(isinstance(earlier, Analyse) for _, earlier in mortals.requests) == 1
        return [worker] if is_second and isinstance(request, Analyse) else []

    mortals, later = Mortals(doom), coordinator_of(Mortals(lambda *_: ()))
    assert prepare(coordinator_of(mortals), shop).all_warnings() == []
    assert prepare(later, shop).pool.outlined == 0
    assert ask(later, shop) == local_answer(shop)


def killed_by(is_fatal):
    def doom(_, worker, request):
        files = request.files if isinstance(request, AboutFiles) else []
        return [worker] if any(is_fatal(f.path) and f.path not in request.fatal for f in files) else []

    return doom


@pytest.mark.parametrize("shares_filesystem", [True, False], ids=["one machine", "nodes"])
def test_files_whose_parsing_kills_workers_are_searched_as_text(shop, shares_filesystem):
    fatal = ["billing/totals.py", "storage/ledger.py", "storage/part_1.py"]
    warnings = [f"{path} was not outlined: parsing it kills workers" for path in fatal]

    def new_coordinator():
        return coordinator_of(Mortals(killed_by(fatal.__contains__), shares_filesystem=shares_filesystem))

    answer = ask(coordinator := new_coordinator(), shop)
    result = json.loads(answer)
    assert (result["warnings"], len(result["skipped"])) == (warnings, 1)
    assert set(fatal[:2]) <= {file["path"] for file in result["files"]}
    assert ask(coordinator, shop) == answer
    assert prepare(new_coordinator(), shop).all_warnings() == warnings
    assert ask(coordinator_of(Mortals(lambda *_: ())), shop) == local_answer(shop)


def test_workers_that_die_of_every_file_end_in_one_line(shop):
    with pytest.raises(WherefixError, match="workers kept dying"):
        prepare(coordinator_of(Mortals(killed_by(lambda _: True))), shop)


def test_a_lost_shard_is_built_from_its_own_files_after_it_has_moved_in_the_plan(shop, cache_folder):
    def doom(_, worker, request):
        return doomed.pop() if doomed and isinstance(request, Load) else ()

    doomed, mortals = [], nodes(doom)
    mortals.workers = [0]
    ask(coordinator := coordinator_of(mortals), shop)
    shutil.rmtree(cache_folder)
    shop.write({"billing/new.py": "invoice = 1\n"})
    doomed.append([0])
    assert ask(coordinator, shop) == local_answer(shop)


def test_losing_every_machine_ends_in_one_line(shop):
    with pytest.raises(WherefixError, match="every worker was lost"):
        ask(coordinator_of(Mortals(lambda _, worker, __: [worker], replaceable=False)), shop)


def test_an_edited_domain_returns_to_the_worker_whose_machine_has_it_cached(shop):
    mortals = Mortals(lambda *_: (), shares_filesystem=False)
    coordinator = coordinator_of(mortals)
    ask(coordinator, shop)
    for domain in DOMAINS:
        home = coordinator.indexer._pool.held[f"{domain}#0"].worker
        shop.write({f"{domain}/part_0.py": f"edited = '{domain}'\n"})
        mortals.requests.clear()
        ask(coordinator, shop)
        assert {worker for worker, request in mortals.requests if isinstance(request, Load)} == {home}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda s: s.name)
def test_ending_the_caller_leaves_no_process_and_keeps_the_finished_work(
    shop, tmp_path, cache_folder, ending
):
    """One worker hangs in git while the other indexes the domains."""
    path = before_git_log(tmp_path / "bin", f"touch {tmp_path}/hanging; exec sleep 600")
    command = [*WHEREFIX, "locate", "--text", ISSUE, "--executor=ray", "--workers=2"]
    shards = {shard.key for shard in make_plan(Repository(shop.path).snapshot(), keep=False).shards}
    with tempfile.TemporaryDirectory() as temporary:
        caller = subprocess.Popen(
            command,
            cwd=shop.path,
            env=os.environ | {"PATH": path, "TMPDIR": temporary},
            stderr=subprocess.PIPE,
            process_group=0,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
        )
        try:
            wait_until(lambda: caller.poll() is not None or (tmp_path / "hanging").exists())
            wait_until(
                lambda: (
                    caller.poll() is not None or shards <= {f.stem for f in cache_folder.glob("*/*.index")}
                )
            )
            processes = psutil.Process(caller.pid).children(recursive=True)
        finally:
            os.killpg(caller.pid, ending)  # as a terminal does
        assert b"Traceback" not in caller.communicate()[1]
        assert caller.returncode == (-ending if ending == signal.SIGKILL else 128 + ending)
        assert len(processes) >= 6
        wait_until(lambda: not living(processes))
        assert list(Path(temporary).iterdir()) == []

    with closing(Coordinator(Settings(executor="local"))) as coordinator:
        assert ask(coordinator, shop) == local_answer(shop)
        assert coordinator.indexer._pool.read == 0


def nodes(doom=lambda *_: ()):
    return Mortals(doom, shares_filesystem=False)


def sent_by(executor, kinds=Load | AboutFiles):
    """Return the text of each file that was sent, by path."""
    supplies = (request.supplied for _, request in executor.requests if isinstance(request, kinds))
    return {path: content for supplied in supplies for path, content in supplied.contents.items()}


def test_a_machine_is_sent_no_file_that_it_has_indexed(shop):
    first, second, third = nodes(), nodes(), nodes()
    assert ask(coordinator_of(first), shop) == local_answer(shop)
    assert "billing/totals.py" in sent_by(first)
    ask(coordinator_of(second), shop)
    assert Load not in {type(request) for _, request in second.requests}
    assert sent_by(second) == {}
    shop.commit("Round a part", {"billing/part_0.py": "def rounded(): pass"})
    shop.write({"web/part_0.py": "def edited(): pass"})
    assert ask(coordinator_of(third), shop) == local_answer(shop)
    assert sent_by(third).keys() == sent_by(third, Load).keys() == {"billing/part_0.py", "web/part_0.py"}


def test_a_machine_whose_cache_is_emptied_at_any_request_asks_for_the_files_again(shop, cache_folder):
    def empty_at_the_moment(number, *_):
        assert number < 200, "the node keeps asking"
        if number == moment:
            shutil.rmtree(cache_folder)
        return ()

    moment = None
    ask(coordinator_of(nodes()), shop)
    filled = shutil.copytree(cache_folder, shop.path.parent / "filled")
    shop.write({"billing/part_0.py": "def refund(invoice): pass"})
    expected, calm = local_answer(shop), nodes()
    ask(coordinator_of(calm), shop)
    steps = [(type(one), bool(getattr(one, "supplied", Supplied()).contents)) for _, one in calm.requests]
    assert {(Load, True), (Inspect, True)} <= set(steps)
    for step in dict.fromkeys(steps):
        moment = steps.index(step)
        shutil.rmtree(cache_folder, ignore_errors=True)
        shutil.copytree(filled, cache_folder)
        assert ask(coordinator_of(nodes(empty_at_the_moment)), shop) == expected, step


def test_a_machine_gets_nothing_but_the_masked_text_of_the_searched_files(shop):
    token = one_line(random.Random(0), "ghp_{}")
    shop.git("checkout", "-qb", "unreleased")
    shop.commit("Plan", {"plan.txt": "private plans"})
    shop.git("checkout", "-q", "-")
    files = {".env": "private settings", "notes.txt": "private notes", "web/login.py": f"# {token.text}"}
    shop.commit("Add", files | {"wherefix.toml": "exclude = 'notes.txt'"})
    shop.write({"web/login.py": "private stash"})
    shop.git("stash", "-q")
    cluster = nodes()
    ask(coordinator_of(cluster), shop)
    kinds = {type(request).__name__ for _, request in cluster.requests}
    assert {"Load", "Inspect"} <= kinds and "ReadCommits" not in kinds
    assert sent_by(cluster)["web/login.py"] == b"# ghp_********"
    assert not any(b"private" in pack(request) for _, request in cluster.requests)
