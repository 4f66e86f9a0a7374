"""In a copied repository git reads every file, so it is asked only about those that were touched."""

import shutil

from io_bounded.snapshot import work_tree
from io_bounded.snapshot.repository import Repository
from tests.io_bounded.snapshot.test_folder_watch import seen, settle
from tests.repos import Repo

TRACKED = {
    ".gitattributes": "*.bat text eol=crlf\n",
    "a.py": "a",
    "[ab].py": "b",
    "pkg/c.py": "c",
    "d.py": "d",
}


def test_each_command_asks_git_about_touched_files_alone_and_sees_every_edit(tmp_path, monkeypatch):
    model = Repo(tmp_path / "model")
    (model.path / "link").symlink_to("a.py")
    model.commit("first", TRACKED | {"run.bat": "rem\r\n"})
    model.write({"d.py": "D"})
    repo = Repo(shutil.copytree(model.path, tmp_path / "copy", symlinks=True))
    asked, run_git = [], work_tree.run_git

    def spy(repository, arguments, **limits):
        if "--modified" in arguments:
            asked.append([word.removeprefix(":(literal)") for word in arguments[arguments.index("--") + 1 :]])
        return run_git(repository, arguments, **limits)

    def command():
        expected = seen(Repository(repo.path))
        asked.clear()
        assert seen(Repository(repo.path, keeps_listings=True)) == expected
        return expected[1], asked

    monkeypatch.setattr(work_tree, "FEWEST_FILES", 0)
    monkeypatch.setattr(work_tree, "run_git", spy)
    settle()
    assert command() == command() == ({"d.py"}, [[]])
    assert command() == ({"d.py"}, [])

    (repo.path / "link").unlink()
    repo.write({"[ab].py": "B", "d.py": "d", "pkg/c.py": None, "link": "text", "run.bat": "rem\r\n"})
    assert command() == ({"[ab].py", "link"}, [["[ab].py", "d.py", "pkg/c.py", "run.bat", "link"]])
    settle()
    command()
    assert command() == ({"[ab].py", "link"}, [])

    repo.write({".gitattributes": ""})
    assert command() == ({".gitattributes", "[ab].py", "link", "run.bat"}, [[]])
