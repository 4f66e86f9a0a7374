import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from io_bounded.cache.space import clear, size_limit, size_of, trim
from io_bounded.cache.store import RECORDS_FILE, Cache, cache_root, digest, folder_name
from io_bounded.errors import WherefixError

RECORDS = {digest(str(number)): f"value {number}" for number in range(40)}


@pytest.fixture
def cache(cache_folder, tmp_path):
    return Cache(cache_folder / folder_name(tmp_path))


def test_the_environment_moves_the_cache(cache_folder):
    assert cache_root() == cache_folder


def test_records_come_back_across_batches(cache):
    records = {str(number): [number] for number in range(1200)}
    cache.store_records(records)
    assert cache.load_records([*records, "absent"], list[int]) == records
    assert cache.count_records(["1", "1199", "absent"]) == 2
    assert cache.load_records(["1"], str) == {}
    assert cache.trouble == ""


def test_an_index_comes_back_and_leaves_no_draft(cache):
    assert not cache.has_index("k")
    assert cache.load_index("k", np.ndarray) is None
    cache.store_index("k", np.arange(3))
    mapped = cache.load_index("k", np.ndarray)
    cache.store_index("k", np.arange(5))
    assert mapped.tolist() == [0, 1, 2]
    assert cache.load_index("k", np.ndarray).tolist() == [0, 1, 2, 3, 4]
    assert [path.name for path in cache.folder.iterdir()] == ["k.index"]


def test_an_index_cut_at_any_length_is_a_miss(cache):
    cache.store_index("k", np.arange(4))
    path = cache.folder / "k.index"
    whole = path.read_bytes()
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        assert cache.load_index("k", np.ndarray) is None


def damaged_copies(whole):
    """Every byte of the header and the schema in turn, then random used bytes, then random cuts."""
    chance = random.Random(5)
    used = [place for place, byte in enumerate(whole) if byte]
    first_page = [place for place in used if place < 16384]
    for place in [*range(16, 100), *first_page[::2], *chance.sample(used, 200)]:
        garbled = bytearray(whole)
        garbled[place] ^= chance.choice([1, 2, 4, 128, 255])
        yield bytes(garbled)
    for _ in range(10):
        yield whole[: chance.randrange(len(whole))]


def test_a_damaged_database_never_gives_a_wrong_record_and_heals(cache):
    cache.store_records(RECORDS)
    path = cache.folder / RECORDS_FILE
    for damaged in damaged_copies(path.read_bytes()):
        for leftover in cache.folder.iterdir():
            leftover.unlink()
        path.write_bytes(damaged)
        for _ in range(4):
            found = cache.load_records(list(RECORDS), str)
            assert found.items() <= RECORDS.items()
            cache.store_records({key: value for key, value in RECORDS.items() if key not in found})
            if found == RECORDS:
                break
        assert (found, cache.trouble) == (RECORDS, "")


def test_a_key_that_points_at_another_row_is_a_miss(cache):
    cache.store_records(RECORDS)
    path = cache.folder / RECORDS_FILE
    whole = path.read_bytes()
    key = list(RECORDS)[4]
    entry = key.encode() + b"\x05"  # in SQLite's own index: the key, then the number of its row
    assert whole.count(entry) == 1
    path.write_bytes(whole.replace(entry, key.encode() + b"\x09"))
    assert cache.load_records([key], str) == {}


def test_a_folder_that_cannot_be_made_is_noted(tmp_path):
    (tmp_path / "file").touch()
    cache = Cache(tmp_path / "file" / "cache")
    cache.store_index("k", [1])
    cache.store_records(RECORDS)
    assert cache.load_records(list(RECORDS), str) == {}
    assert cache.trouble == "Not a directory"


def test_writers_at_once_lose_nothing(cache):
    def write(key):
        own = Cache(cache.folder)
        own.store_records({key: RECORDS[key]})
        own.store_index("shared", [1, 2])
        return own.trouble, own.load_index("shared", list[int])

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(write, RECORDS)) == [("", [1, 2])] * len(RECORDS)
    assert cache.load_records(list(RECORDS), str) == RECORDS


def test_trimming_takes_the_least_recently_used_first(cache, cache_folder):
    for age, key in enumerate("abc", 1):
        cache.store_index(key, bytes(1000))
        os.utime(cache.folder / f"{key}.index", (age, age))
    cache.load_index("a", bytes)
    trim(cache_folder, size_of(cache_folder))
    assert all(map(cache.has_index, "abc"))
    trim(cache_folder, size_of(cache_folder) - 1)
    assert [key for key in "abc" if cache.has_index(key)] == ["a", "c"]


def test_reading_records_counts_as_using_them(cache, cache_folder):
    cache.store_records(RECORDS)
    cache.store_index("stale", [1])
    os.utime(cache.folder / RECORDS_FILE, (1, 1))
    os.utime(cache.folder / "stale.index", (2, 2))
    cache.load_records(list(RECORDS), str)
    trim(cache_folder, size_of(cache_folder) - 1)
    assert [path.name for path in cache.folder.iterdir()] == [RECORDS_FILE]


def test_clear_removes_our_files_and_no_others(cache, cache_folder, tmp_path):
    cache.store_records(RECORDS)
    cache.store_index("k", [1])
    (cache.folder / "interrupted.draft").touch()
    foreign = [
        cache_folder / "notes.index",
        cache_folder / "repo-tools" / "search.index",
        cache_folder / "repo-tools" / RECORDS_FILE,
        cache.folder / f"{RECORDS_FILE}.backup",
    ]
    for path in foreign:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    emptied = Cache(cache_folder / folder_name(tmp_path / "other"))
    emptied.store_index("k", [1])
    clear(cache_folder)
    assert {path for path in cache_folder.rglob("*") if path.is_file()} == set(foreign)
    assert not emptied.folder.exists()
    assert size_of(cache_folder) == 0
    clear(tmp_path / "never made")


def test_the_cap_is_a_whole_number_of_megabytes(monkeypatch):
    monkeypatch.setenv("WHEREFIX_CACHE_MB", "3")
    assert size_limit() == 3 * 2**20
    for wrong in ("-1", "1.5", "lots"):
        monkeypatch.setenv("WHEREFIX_CACHE_MB", wrong)
        with pytest.raises(WherefixError, match="whole number of megabytes"):
            size_limit()


def test_an_index_is_checked_again_after_a_restart(cache_folder, monkeypatch):
    cache = Cache(cache_folder)
    cache.store_index("key", ["whole"])
    (file,) = cache_folder.glob("key.*")
    status = file.stat()
    file.write_bytes(file.read_bytes().replace(b"whole", b"wrong"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))  # as a power cut may leave it
    monkeypatch.setattr("time.monotonic", lambda: -1.0)
    assert cache.load_index("key", list[str]) is None


def test_more_indexes_can_be_open_than_the_shell_allows_files(cache_folder):
    script = """if True:
        import pathlib, resource, sys, numpy
        from io_bounded.cache.store import Cache
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
        cache = Cache(pathlib.Path(sys.argv[1]))
        cache.store_index("key", numpy.ones(1))
        print(sum([cache.load_index("key", numpy.ndarray) for _ in range(200)]))
    """
    assert subprocess.check_output([sys.executable, "-c", script, cache_folder], text=True) == "[200.]\n"
