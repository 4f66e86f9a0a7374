"""Whatever happens to the cache, the answer is the same."""

import random
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from msgspec import structs

from coordinator.result import Result
from io_bounded.cache.space import size_of
from io_bounded.cache.store import RECORDS_FILE, Cache
from tests.sample_project import TRACE_ISSUE, locate

UNWRITABLE = "the cache cannot be written"
# For each line of input, asks once with that folder as the cache.
_ASK = """
import os, pathlib, sys, types, msgspec
from tests.sample_project import TRACE_ISSUE, locate
print("ready", flush=True)
for folder in sys.stdin:
    os.environ["WHEREFIX_CACHE"] = folder.strip()
    result = locate(types.SimpleNamespace(path=pathlib.Path(sys.argv[1])), TRACE_ISSUE)
    print(msgspec.json.encode(result).decode(), flush=True)
"""


def asker(sample, *wrapper):
    command = [*wrapper, sys.executable, "-c", _ASK, str(sample.path)]
    root = Path(__file__).parents[3]
    return subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def answer_of(process):
    return msgspec.json.decode(process.stdout.readline(), type=Result)


@pytest.fixture
def expected(sample):
    """Also fills the cache."""
    return locate(sample, TRACE_ISSUE)


def cut(content, probability):
    return content[: probability.randrange(len(content))]


def garble(content, probability):
    garbled = bytearray(content)
    for place in probability.sample(
        [place for place, byte in enumerate(content) if byte], probability.choice([1, 20])
    ):
        garbled[place] ^= probability.randrange(1, 256)
    return garbled


@pytest.mark.parametrize("damage", [cut, garble])
def test_damaged_files_are_rebuilt(sample, expected, cache_folder, damage):
    whole = {path: path.read_bytes() for path in sorted(cache_folder.glob("*/*"), key=lambda path: path.name)}
    for seed in range(5):
        probability = random.Random(seed)
        for path, content in whole.items():
            path.write_bytes(damage(content, probability))
        assert locate(sample, TRACE_ISSUE) == expected
        assert all(path.read_bytes() == whole[path] for path in whole if path.name != RECORDS_FILE)


def test_a_cache_that_cannot_be_made_gives_one_warning(sample, expected, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("WHEREFIX_CACHE", str(tmp_path / "file"))
    warning = f"{UNWRITABLE} (Not a directory): set WHEREFIX_CACHE"
    assert locate(sample, TRACE_ISSUE) == structs.replace(expected, warnings=[warning])


def test_full_and_read_only_folders_give_the_answer(sample, expected, cache_folder, tmp_path):
    in_namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mounts = """set -e; here=$PWD; cd "$1"; mkdir -p full small empty warm
        mount -t tmpfs -o size=4k none full; head -c 4096 /dev/zero > full/ballast
        mount -t tmpfs -o size=96k none small
        mount -t tmpfs -o ro none empty
        mount --bind "$2" warm; mount -o remount,ro,bind warm
        cd "$here"; shift 2; exec "$@"
    """
    wrapper = [*in_namespace, mounts, "sh", str(tmp_path), str(cache_folder)]
    if not shutil.which("unshare") or subprocess.run([*wrapper, "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    with asker(sample, *wrapper) as process:
        assert process.stdout.readline() == "ready\n"
        for folder, warnings in (("full", 1), ("small", 1), ("empty", 1), ("warm", 0)):
            print(tmp_path / folder, file=process.stdin, flush=True)
            result = answer_of(process)
            assert structs.replace(result, warnings=[]) == expected
            assert [line.partition(" (")[0] for line in result.warnings] == [UNWRITABLE] * warnings


def test_outlines_that_cannot_be_cached_give_the_warning(sample, expected, monkeypatch):
    def refuse(cache, records):
        cache.trouble = "disk full"

    monkeypatch.setattr(Cache, "load_records", lambda *_: {})
    monkeypatch.setattr(Cache, "store_records", refuse)
    warning = f"{UNWRITABLE} (disk full): set WHEREFIX_CACHE"
    assert locate(sample, TRACE_ISSUE, without=("history",)).warnings == [warning]


def test_any_one_file_may_be_trimmed(sample, expected, cache_folder):
    for path in sorted(cache_folder.glob("*/*")):
        path.unlink()
        assert locate(sample, TRACE_ISSUE) == expected, path.name


def test_two_processes_index_one_repository_at_once(sample, expected, tmp_path):
    with asker(sample) as first, asker(sample) as second:
        assert first.stdout.readline() == second.stdout.readline() == "ready\n"
        for attempt in range(3):
            for process in (first, second):
                print(tmp_path / str(attempt), file=process.stdin, flush=True)
            assert answer_of(first) == answer_of(second) == expected
    assert not list(tmp_path.rglob("*.draft"))


def test_the_cap_holds_even_when_nothing_fits(sample, expected, tmp_path, monkeypatch):
    monkeypatch.setenv("WHEREFIX_CACHE", str(tmp_path))
    monkeypatch.setenv("WHEREFIX_CACHE_MB", "0")
    assert locate(sample, TRACE_ISSUE) == expected
    assert size_of(tmp_path) == 0
