import numpy as np
import pytest

from domain_workers.history.batches import MAX_COMPARED_BYTES
from domain_workers.history.commits import read_commit_records
from domain_workers.text.tokens import key_of
from io_bounded.cache.store import Cache
from io_bounded.snapshot.repository import Repository

PYTHON = "def first():\n    return 1\n\n\ndef target(a):\n    return 2\n"
CPP = "void first() {\n  a();\n}\n\nstd::string Server::target(int a) {\n  b();\n}\n"
CSHARP = "class A\n{\n    public Task<int>? Target<T>(\n        T a)\n    {\n        return F(1);\n    }\n}\n"
RUBY = "module A::B\n  X = 1\n  def self.valid?\n    2\n  end\nend\n"
PHP = "<?php\nclass A {\n  public static function target() {\n    return 1;\n  }\n}\n"
SHELL = "log::first() {\n  echo 1\n}\n\nthe-target() {\n  echo 2\n}\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "changed"),
    [
        ("a.py", PYTHON, PYTHON.replace("return 2", "return 3"), ["target"]),
        ("a.py", PYTHON, PYTHON.replace("target(a)", "target(a, b)"), ["target"]),
        ("a.py", PYTHON, PYTHON + "\n\n@cached\ndef added():\n    pass\n", ["added"]),
        ("a.py", PYTHON, PYTHON + "    done()\n\ndef added():\n    pass\n", ["added", "target"]),
        ("a.cc", CPP, CPP.replace("b()", "c()"), ["target"]),
        ("a.cs", CSHARP, CSHARP.replace("F(1)", "F(2)"), ["Target"]),
        ("a.cs", CSHARP, CSHARP[:-2] + "\n    private static int Added(int a) => a;\n}\n", ["Added"]),
        ("a.rb", RUBY, RUBY.replace("2", "3"), ["valid?"]),
        ("a.rb", RUBY, RUBY.replace("1", "3"), ["B"]),
        ("a.php", PHP, PHP.replace("1", "2"), ["target"]),
        ("a.php", PHP, PHP[:-2] + "\n  final protected function added() {}\n}\n", ["added"]),
        ("a.sh", SHELL, SHELL.replace("1", "3").replace("2", "4"), ["first", "the-target"]),
        ("a.sh", SHELL, SHELL + "\nadded() {\n  :\n}\n", ["added"]),
    ],
)
def test_a_hunk_is_credited_to_the_functions_that_it_changes(
    repo, cache_folder, path, before, after, changed
):
    repo.commit("Start", {path: before})
    commit = repo.commit("Change", {path: after})
    records = read_commit_records(Repository(repo.path), Cache(cache_folder), [commit], with_patches=True)
    assert records.patches[commit].functions == [(path, key_of(name)) for name in changed]


def records_of(repo, cache_folder, *ids):
    return read_commit_records(Repository(repo.path), Cache(cache_folder), ids, with_patches=True)


def added_in(patch):
    return set(np.frombuffer(patch.terms, np.uint32).tolist())


def loose_file(repo, name):
    blob = repo.git("rev-parse", name)
    return repo.path / ".git" / "objects" / blob[:2] / blob[2:]


def test_patches_hold_code_only_and_stay_with_their_commits(repo, cache_folder):
    repo.commit("root", {"a.py": "zero\n"})
    code = repo.commit("code", {"a.py": "apricot\n", 'deep/"b".go': "melon\n", "notes.md": "plum\n"})
    prose = repo.commit("prose", {"notes.md": "more plum\n"})
    patches = records_of(repo, cache_folder, prose, code).patches
    assert added_in(patches[code]) == {key_of("apricot"), key_of("melon")}
    assert added_in(patches[prose]) == set()


def test_a_bundle_counts_as_changed_but_is_not_compared(repo, cache_folder):
    repo.commit("root", {"a.js": "zero\n"})
    bundles = {
        "all.js": "plum;" * (MAX_COMPARED_BYTES // 4),
        "b.min.js": "pear;" * (MAX_COMPARED_BYTES // 40),
    }
    commit = repo.commit("Build", {"a.js": "melon\n"} | bundles)
    records = records_of(repo, cache_folder, commit)
    assert records.commits[commit].paths == ["a.js", "all.js", "b.min.js"]
    assert added_in(records.patches[commit]) == {key_of("melon")}


@pytest.mark.parametrize("damage", [lambda _: None, lambda content: content[:-30]])
def test_a_missing_or_damaged_blob_costs_only_its_own_file(repo, cache_folder, damage):
    repo.commit("root", {"gone.py": "zero\n"})
    long = "".join(f"plum{number}\n" for number in range(500))
    commit = repo.commit("Add", {"a.py": "apricot\n", "b.py": long, "c.py": "melon\n", "gone.py": None})
    file = loose_file(repo, "HEAD:b.py")
    content = damage(file.read_bytes())
    file.unlink()
    if content:
        file.write_bytes(content)
    records = records_of(repo, cache_folder, commit)
    assert records.commits[commit].paths == ["a.py", "b.py", "c.py", "gone.py"]
    assert added_in(records.patches[commit]) == {key_of("apricot"), key_of("melon")}


def test_a_file_renamed_with_an_edit_is_one_change_to_one_function(repo, cache_folder):
    repo.commit("root", {"old.py": PYTHON, "a/index.js": "open(door)\n"})
    files = {"old.py": None, "new.py": PYTHON.replace("return 2", "return 3")}
    commit = repo.commit("Rename", files | {"a/index.js": None, "b/index.js": "close(window)\n"})
    records = records_of(repo, cache_folder, commit)
    assert records.commits[commit].moves == [("old.py", "new.py")]
    assert records.commits[commit].paths == ["a/index.js", "b/index.js", "new.py"]
    assert records.patches[commit].functions == [("new.py", key_of("target"))]


def test_a_huge_move_is_followed_by_the_names(repo, cache_folder):
    names = [f"part{number}/mod.rs" for number in range(101)]
    repo.commit("root", {f"src/{name}": f"use old::{name}" for name in names})
    moved = {f"crates/core/{name}": f"use new::{name}" for name in names}
    commit = repo.commit("Move", {f"src/{name}": None for name in names} | moved)
    record = records_of(repo, cache_folder, commit).commits[commit]
    assert sorted(record.moves) == sorted((f"src/{name}", f"crates/core/{name}") for name in names)


@pytest.mark.parametrize(
    ("path", "function"),
    [
        ("a.m", "- (id<Row>)NAME:(int)a with:(id)b\n{\n  [self go:1];\n  BODY;\n}\n"),
        ("a.kt", "  override suspend fun <T : Any> List<T>.NAME(a: Int) {\n    go()\n    BODY\n  }\n"),
        ("a.swift", "  public class func NAME<T>(_ a: T) {\n    var b = go()\n    BODY\n  }\n"),
        ("a.scala", "  override def NAME[T](a: T) = {\n    go()\n    BODY\n  }\n"),
        ("a.ex", "  defp NAME(a) do\n    default = go()\n    BODY\n  end\n"),
    ],
)
def test_our_own_drivers_name_a_changed_function_and_an_added_one(repo, cache_folder, path, function):
    first, second = function.replace("NAME", "first"), function.replace("NAME", "second")
    repo.commit("Start", {path: first})
    changed = repo.commit("Change", {path: first.replace("BODY", "other")})
    added = repo.commit("Add", {path: f"{first.replace('BODY', 'other')}\n{second}"})
    patches = records_of(repo, cache_folder, added, changed).patches
    assert patches[changed].functions == [(path, key_of("first"))]
    assert patches[added].functions == [(path, key_of("second"))]
