"""The command line as a process: its commands, streams and exit statuses."""

import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version

import pytest

from tests.wherefix.program import CULPRIT, ISSUE, PROGRAM, error_line, located, paths, wherefix
from wherefix.cli.locate import repeat_greedy_flags


def on_terminal(*arguments, **env):
    """The exit status and the screen of a run whose three streams are a terminal."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | env
    with subprocess.Popen(arguments, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        screen = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(ours, 4096):
                screen += chunk
    os.close(ours)
    return process.returncode, screen.decode()


def test_piped_text_is_plain_and_a_warm_query_imports_nothing_heavy(shared_shop):
    cold = wherefix("locate", "--text", ISSUE, cwd=shared_shop / "docs")
    assert (cold.returncode, cold.stderr) == (0, "")
    assert f"Open {CULPRIT}:3  apply_discount\n" in cold.stdout
    assert "\x1b" not in cold.stdout

    warm = wherefix(
        "locate", "-", stdin=ISSUE.encode(), cwd=shared_shop, env={"PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert warm.stdout == cold.stdout
    imported = {line.rpartition("|")[2].strip() for line in warm.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"ray", "rich", "pydantic", "jinja2", "mcp", "scipy", "tree_sitter_python"}


def test_a_terminal_gets_colour_and_links_unless_told_not_to(shared_shop):
    command = [*PROGRAM, "locate", "--repo", shared_shop, "--text", ISSUE]
    status, screen = on_terminal(*command)
    assert status == 0
    assert f"\x1b]8;;{(shared_shop / CULPRIT).as_uri()}" in screen
    status, screen = on_terminal(*command, NO_COLOR="1")
    assert status == 0 and CULPRIT in screen and "\x1b" not in screen


def test_a_terminal_is_not_waited_on_for_an_issue():
    status, screen = on_terminal(*PROGRAM, "locate")
    assert status == 2 and "no issue was given" in screen


def test_progress_is_for_long_work_on_a_terminal():
    script = (
        "import time; from wherefix.cli.streams import progress_line\n"
        "with progress_line() as show:\n"
        "    if show: show('early', 1, 4); time.sleep(1); show('indexing', 2, 4)"
    )
    status, screen = on_terminal(sys.executable, "-c", script)
    assert status == 0
    assert "indexing [" in screen and screen.rstrip("\r ").endswith("50%")
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr == b""


def test_nothing_matched_is_status_1(shared_shop):
    done = wherefix("locate", "--text", "zzyzx qwfpgj", "--format", "json", cwd=shared_shop)
    assert (done.returncode, json.loads(done.stdout)["files"]) == (1, [])


def test_hash_seeds_and_locales_give_the_same_bytes(shared_shop, tmp_path):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "ascii"}
    outputs = [
        wherefix(
            *("locate", "--format", "html"),
            stdin=f"Größe 割引 {ISSUE}".encode(),
            cwd=shared_shop,
            env={"PYTHONHASHSEED": seed, "WHEREFIX_CACHE": str(tmp_path / seed), **locale},
        ).stdout
        for seed, locale in [("1", {}), ("2", ascii_only)]
    ]
    assert "Größe 割引" in outputs[0]
    assert outputs[0] == outputs[1]
    assert located(shared_shop, env={"PYTHONHASHSEED": "3"}) == located(
        shared_shop, env={"PYTHONHASHSEED": "4"}
    )


def test_flags_reach_the_query(shared_shop):
    answer = located(
        shared_shop,
        *("--include", "./shop/", "--include", "tests/", "--exclude", "shop/prices.py", "--rank-tests"),
        *("--top", "2", "--without", "history", "--without", "graph", "--fusion", "rrf", "--no-routing"),
    )
    assert sorted(paths(answer)) == ["shop/cart.py", "tests/test_prices.py"]
    assert [name for name, state in answer["channels"].items() if state["status"] == "off"] == [
        "graph",
        "history",
    ]


def test_an_issue_saved_in_the_repository_is_no_candidate(shop):
    shop.write({(name := "docs/issue [7].md"): ISSUE})
    assert name in paths(located(shop.path, issue=f"{ISSUE}\nAlso on Sundays."))
    assert name not in paths(located(".", name, cwd=shop.path))
    assert name not in paths(located(shop.path, issue=ISSUE))
    assert name not in paths(located(shop.path, "--text", ISSUE.strip()))


def test_explain(shop):
    shop.write({"vendor/lib.py": "def apply_discount(): pass"})

    def explained(path, *flags):
        return wherefix("locate", "--text", ISSUE, "--explain", path, *flags, cwd=shop.path / "shop").stdout

    assert explained("prices.py").startswith(f"{CULPRIT} ranks 1,")
    second = json.loads(explained("shop/cart.py", "--format", "json", "--top", "1"))
    assert (second["rank"], second["leader"]["path"]) == (2, CULPRIT)
    assert "trace" in [evidence["channel"] for evidence in second["file"]["evidence"]]
    assert "is skipped: vendored" in explained(shop.path / "vendor/lib.py")
    assert "--rank-tests" in explained("../tests/test_prices.py")
    assert "not a candidate: it matches an --exclude" in explained(CULPRIT, "--exclude", "*.py")


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["locate", "absent\x1b[2J\n.md"], b"", "cannot read the issue 'absent\\x1b[2J\\n.md'"),
        (["locate", "docs"], b"", "Is a directory"),
        (["locate"], b"", "no issue was given"),
        (["locate", "-"], b" \n", "the issue is empty"),
        (["locate", "docs/guide.md", "--text", "cart"], b"", "two issues"),
        (["locate"], b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (["locate", "/dev/zero"], b"", "larger than 1 MiB"),
        (["locate", "--repo", "absent"], b"cart", "no such repository 'absent'"),
        (["locate", "--rev", "absent"], b"cart", "no such revision 'absent'"),
        (["locate", "--top", "0"], b"cart", "ask for 1 to"),
        (["locate", "--format", "xml"], b"cart", "--format"),
        (["locate", "--without", "magic"], b"cart", "unknown channel 'magic'"),
        (["locate", "--include", "!"], b"cart", "not a valid glob"),
        (["locate", "--explain", "absent.py"], b"cart", "no file 'absent.py'"),
        (["locate", "--weights", "absent.json"], b"cart", "absent.json"),
        (["locate", "--failing", "test_a"], b"cart", "add --coverage"),
        (["locate", "--no\x1b[2Jsuch"], b"", "see `wherefix locate --help`"),
        (["mcp", "--repo", "absent"], b"", "no such repository"),
        ([], b"", "see `wherefix --help`"),
    ],
)
def test_bad_input_gets_one_line(shared_shop, arguments, stdin, cause):
    assert cause in error_line(wherefix(*arguments, stdin=stdin, cwd=shared_shop))


def test_a_closed_pipe_is_quiet(shared_shop):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*PROGRAM, "locate", "--text", ISSUE]
    done = subprocess.run(command, cwd=shared_shop, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_program_and_what_it_started(shop, tmp_path, number):
    os.mkfifo(fifo := tmp_path / "alive")
    shop.write({"hang.py": f"import time\nf = open({str(fifo)!r}, 'w')\ntime.sleep(600)"})
    with subprocess.Popen(
        [*PROGRAM, "locate", "--text", ISSUE, "--run-tests", f"{sys.executable} hang.py"],
        cwd=shop.path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # a background job ignores SIGINT
    ) as process:
        with fifo.open() as held_by_the_script:
            process.send_signal(number)
            assert held_by_the_script.read() == ""
        assert process.communicate(timeout=60) == (b"", b"")
    assert process.returncode == 128 + number


def test_domains_index_and_cache(shop, cache_folder):
    shop.write({"wherefix.toml": '[domains]\nmoney = ["shop/prices.py", "tests/"]\n'})
    assert "      2      1      1      0      0  money\n" in wherefix("domains", cwd=shop.path).stdout
    assert not any(cache_folder.iterdir())

    assert "files indexed: 7 (7 newly analysed)" in wherefix("index", cwd=shop.path).stdout
    assert "files indexed: 7 (0 newly analysed)" in wherefix("index", cwd=shop.path).stdout
    assert wherefix("cache").stdout.startswith(f"{cache_folder}\n")
    (cache_folder / "notes.txt").write_text("not the cache's")
    assert wherefix("cache", "clear").returncode == 0
    assert [path.name for path in cache_folder.iterdir()] == ["notes.txt"]


def test_version_help_and_completion():
    assert wherefix("--version").stdout == f"wherefix {version('wherefix')}\n"
    assert "Failing tests" in wherefix("locate", "--help").stdout
    asking = {
        "_WHEREFIX_COMPLETE": "complete_bash",
        "COMP_WORDS": "wherefix locate --without h",
        "COMP_CWORD": "3",
    }
    assert wherefix(env=asking).stdout == "history\n"


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("issue --failing a b --top 3", "issue --failing a --failing b --top 3"),
        ("--coverage=a b --failing c -", "--coverage=a --coverage b --failing c -"),
        ("--failing a -- issue", "--failing a -- issue"),
        ("--include a issue", "--include a issue"),
    ],
)
def test_some_flags_take_several_values(given, meant):
    assert repeat_greedy_flags(given.split()) == meant.split()
