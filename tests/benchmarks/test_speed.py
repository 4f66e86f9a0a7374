"""The comparison of two installations, with scripts in their place."""

from argparse import Namespace

import pytest

from benchmarks.speed.__main__ import commit_messages, comparisons
from benchmarks.speed.installation import Installation

# Each call is logged as: installation, command or issue, executor, state of the cache, PYTHONPATH.
COMMAND = """#!/bin/sh
[ -d "$WHEREFIX_CACHE" ] && cache=filled || cache=empty
mkdir -p "$WHEREFIX_CACHE"
case "$*" in *"--executor ray"*) executor=ray;; *) executor=local;; esac
[ "$1" = index ] && asked=index || asked=$2
echo "{name} $asked $executor $cache $PYTHONPATH" >> log
echo answer
"""
LOCATOR = '#!/bin/sh\nwhile read -r issue; do echo "{name} Locator $issue" >> log; echo; done\n'


def install(folder, name, source, command=COMMAND):
    (folder / name).mkdir()
    for program, script in (("wherefix", command), ("python", LOCATOR)):
        (folder / name / program).write_text(script.format(name=name))
        (folder / name / program).chmod(0o755)
    return Installation(folder / name, source, folder, None, folder / f"{name}-cache")


def calls(folder, parts):
    this, baseline = install(folder, "new", "checkout"), install(folder, "old", None)
    list(comparisons(Namespace(parts=parts, cold_repeats=2, repeats=1), this, baseline, ["a", "b"]))
    return [line.strip() for line in (folder / "log").read_text().splitlines()]


def test_installations_take_turns_with_their_own_code_and_later_parts_reuse_the_caches(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", "inherited")
    cold = ["new a local empty checkout", "old a local empty", "new a ray empty checkout"]
    second_issue = ["new b local filled checkout", "old b local filled"]
    index = ["new index local filled checkout", "old index local filled"]
    locators = ["new Locator a", "old Locator a", "new Locator b", "old Locator b"]
    expected = cold + cold + second_issue + index + second_issue + locators
    assert calls(tmp_path, ["first", "next", "indexed", "ray"]) == expected


def test_the_next_issues_alone_follow_one_first_answer(tmp_path):
    first_issue = ["new a local empty checkout", "old a local empty"]
    assert calls(tmp_path, ["next"]) == [*first_issue, "new b local filled checkout", "old b local filled"]


def test_a_crash_is_not_timed_as_an_answer(tmp_path):
    with pytest.raises(RuntimeError, match="failed"):
        install(tmp_path, "new", None, "#!/bin/sh\nexit 1\n").locate("a")


def test_commit_messages_are_the_latest_different_ones(repo):
    for number, message in enumerate(["Open", "Round", "Tax", "Tax"]):
        repo.commit(message, {"cart.py": f"TOTAL = {number}\n"})
    assert [message.strip() for message in commit_messages(repo.path, None, 2)] == ["Tax", "Round"]
