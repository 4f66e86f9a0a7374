"""Repositories as they really are, through the real program: each works, or is reported with its reason."""

import os

import pytest

from tests.repos import Repo
from tests.wherefix.program import CULPRIT, ISSUE, SHOP, error_line, located, paths, skipped, wherefix


def clone(origin, target, *flags):
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.git("clone", "-q", *flags, origin.path.as_uri(), str(target))
    return target


def test_a_plain_folder(tmp_path, repo):
    repo.path = tmp_path / "plain"
    repo.write(SHOP)
    answer = located(repo.path)
    assert (paths(answer)[0], answer["channels"]["history"]["status"]) == (CULPRIT, "idle")


def test_no_commits_yet(repo):
    assert wherefix("locate", "--text", ISSUE, cwd=repo.path).returncode == 1
    repo.write(SHOP)
    assert paths(located(repo.path))[0] == CULPRIT


def test_a_bare_repository_and_a_linked_worktree(shop, tmp_path):
    shop.git("worktree", "add", "-q", str(tmp_path / "linked"))
    bare = clone(shop, tmp_path / "bare.git", "--bare")
    shop.commit("Close", {CULPRIT: None})
    assert paths(located(bare))[0] == CULPRIT
    assert paths(located(tmp_path / "linked"))[0] == CULPRIT


def test_a_submodule(shop, tmp_path):
    library = Repo(tmp_path / "library")
    library.commit("Start", {"prices.py": SHOP[CULPRIT]})
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.path), "library")
    answer = located(shop.path)
    assert (paths(answer)[0], skipped(answer)) == (CULPRIT, {})
    assert "library/prices.py" in paths(answer)
    shop.git("submodule", "-q", "deinit", "--all", "--force")
    answer = located(shop.path)
    assert (paths(answer)[0], skipped(answer)) == (CULPRIT, {"library": "submodule"})


def test_a_shallow_clone(shop, tmp_path):
    shop.commit("Greet", {"README.md": "Hello"})
    answer = located(clone(shop, tmp_path / "shallow", "--depth=1"))
    assert paths(answer)[0] == CULPRIT
    assert "--unshallow" in answer["channels"]["history"]["note"]


def test_a_partial_clone_fetches_nothing(shop, tmp_path):
    shop.commit("Reword", {"docs/guide.md": "# Manual"})
    partial = clone(shop, tmp_path / "partial", "--filter=blob:none")
    objects = sorted((partial / ".git/objects").rglob("*"))
    answer = located(partial, "--rev", "HEAD~")
    assert paths(answer)[0] == CULPRIT
    assert skipped(answer) == {"docs/guide.md": "missing from the object store"}
    assert sorted((partial / ".git/objects").rglob("*")) == objects


def test_a_sparse_checkout(shop):
    shop.git("sparse-checkout", "set", "shop")
    answer = located(shop.path, issue=f"{ISSUE}\nSee docs/guide.md")
    assert paths(answer)[0] == CULPRIT
    assert "docs/guide.md" in [*paths(answer), *skipped(answer)]


def test_a_merge_in_progress(shop):
    shop.git("checkout", "-qb", "other")
    shop.commit("Theirs", {CULPRIT: SHOP[CULPRIT].replace(".2f", ".3f")})
    shop.git("checkout", "-q", "main")
    shop.commit("Ours", {CULPRIT: SHOP[CULPRIT].replace(".2f", ".1f")})
    assert "CONFLICT" in shop.git("merge", "other", check=False)
    assert paths(located(shop.path))[0] == CULPRIT


@pytest.mark.parametrize("flags", [[], ["--rev", "HEAD"]], ids=["working tree", "revision"])
def test_awkward_files(shop, tmp_path, flags):
    (tmp_path / "outside.py").write_text("def apply_discount(): pass")
    (shop.path / "outside.py").symlink_to(tmp_path / "outside.py")
    (shop.path / "loop").symlink_to("loop")
    (shop.path / "up").symlink_to("..")
    mention = b"# discount\ndef apply_discount_too(): pass\n"
    searchable = {
        "with space.py": mention,
        "with\nnewline.py": mention,
        "-dash.py": mention,
        "latin.py": b"# caf\xe9\n" + mention,
        "nested.py": mention + b"x = " + b"[" * 20_000 + b"]" * 20_000,
        "folder/" * 100 + "deep.py": mention,
    }
    unsearchable = {
        os.fsdecode(b"caf\xe9.py"): mention,
        "pointer.py": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
        "huge.py": mention * 50_000,
        "binary.py": b"\0\1\2",
    }
    shop.commit("Add oddities", searchable | unsearchable | {"packed.js": b"function discount(){};" * 9000})
    answer = located(shop.path, "--top", "30", *flags)

    assert paths(answer)[0] == CULPRIT
    assert {*searchable, "packed.js"} <= {*paths(answer), *skipped(answer)}
    assert {"with space.py", "with\nnewline.py", "-dash.py", "latin.py"} <= set(paths(answer))
    assert (
        skipped(answer).items()
        >= {
            **dict.fromkeys(["outside.py", "loop", "up"], "symbolic link"),
            "caf\\xe9.py": "name is not UTF-8",
            "pointer.py": "Git LFS pointer",
            "huge.py": "larger than 1.5 MiB",
            "binary.py": "binary",
        }.items()
    )


def test_a_sha256_repository(tmp_path):
    repo = Repo(tmp_path / "repo", "--object-format=sha256")
    repo.commit("Open the shop", SHOP)
    assert "SHA-256" in error_line(wherefix("locate", "--text", ISSUE, cwd=repo.path))


def test_a_reftable_that_git_cannot_read(shop):
    # Declared by hand, so it has no tables.
    shop.git("config", "core.repositoryFormatVersion", "1")
    shop.git("config", "extensions.refStorage", "reftable")
    assert "reftable" in error_line(wherefix("locate", "--text", ISSUE, cwd=shop.path))


def test_the_git_configuration_runs_nothing(shop, tmp_path):
    marker, script = tmp_path / "ran", tmp_path / "hooks" / "post-index-change"
    script.parent.mkdir()
    script.write_text(f"#!/bin/sh\ntouch {marker}\n")
    script.chmod(0o755)
    shop.commit("Declare filters", {".gitattributes": "* filter=own diff=own"})
    shop.git("config", "core.hooksPath", str(script.parent))
    for key in ("core.fsmonitor", "core.pager", "diff.external", "diff.own.textconv", "filter.own.clean"):
        shop.git("config", key, str(script))
    shop.write({"shop/shipping.py": SHOP["shop/shipping.py"].replace("500", "400")})

    assert paths(located(shop.path))[0] == CULPRIT
    assert not marker.exists()
    shop.git("status")
    assert marker.exists(), "git itself does run it"


@pytest.mark.parametrize("key", ["run_tests", "reranker", "ray_address"])
def test_wherefix_toml_cannot_name_a_command_a_model_or_a_cluster(shop, key):
    shop.write({"wherefix.toml": f'{key} = "absent"'})
    assert f"unknown key '{key}'" in error_line(wherefix("locate", "--text", ISSUE, cwd=shop.path))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_wherefix_toml_as_windows_saves_it(shop, encoding):
    shop.write({"wherefix.toml": 'exclude = ["docs/"]\r\n'.encode(encoding)})
    assert skipped(located(shop.path))["docs/guide.md"] == "excluded by wherefix.toml"


def test_a_treeless_clone_says_what_brings_its_history(shop, tmp_path):
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("config", "uploadpack.allowAnySHA1InWant", "true")
    shop.commit("Note", {"notes.md": "a note"})
    treeless = clone(shop, tmp_path / "treeless", "--filter=tree:0")
    cure = located(treeless)["channels"]["history"]["note"].split("`")[1]
    shop.git("-C", str(treeless), *cure.split()[1:])
    assert "unknown" not in located(treeless)["channels"]["history"]["note"]


def test_an_ignored_folder_is_searched_with_a_warning(shop):
    shop.commit("Ignore", {".gitignore": "copy/", "copy/only.py": SHOP[CULPRIT]})
    answer = located(shop.path / "copy")
    assert paths(answer) == ["only.py"]
    assert "ignores" in answer["warnings"][0]
