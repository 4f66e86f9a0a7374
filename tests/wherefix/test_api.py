import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

import wherefix
from tests.wherefix.program import CULPRIT, ISSUE, located, paths


def test_the_api_and_the_command_give_the_same_answer(shared_shop):
    result = wherefix.locate(ISSUE, shared_shop)
    assert isinstance(result, wherefix.Result)
    assert result.files[0].path == CULPRIT
    assert json.loads(msgspec.json.encode(result)) == located(shared_shop)


def test_a_locator_sees_edits_and_revisions_from_wherever_the_program_goes(shop, monkeypatch):
    monkeypatch.chdir(shop.path / "docs")
    with wherefix.Locator() as locator:
        monkeypatch.chdir(shop.path.parent)
        assert locator.locate(ISSUE).files[0].path == CULPRIT
        shop.write({"shop/tax.py": "def levy_tax():\n    return 0\n"})
        assert locator.locate("`levy_tax` is wrong").files[0].path == "shop/tax.py"
        assert "shop/tax.py" not in [f.path for f in locator.locate("`levy_tax` is wrong", rev="HEAD").files]
        assert [file.path for file in locator.locate(ISSUE, include="cart.py").files] == ["shop/cart.py"]


def test_globs_may_be_spelled_as_a_shell_completes_them(shared_shop):
    with wherefix.Locator(shared_shop) as locator:
        assert (
            locator.locate(ISSUE, include=".") == locator.locate(ISSUE, include="./") == locator.locate(ISSUE)
        )
        spared = locator.locate(ISSUE, exclude=["*.py", "*.md", "!./shop/cart.py"])
    assert [file.path for file in spared.files] == ["shop/cart.py"]


def test_an_answer_that_a_glob_emptied_says_so(shared_shop):
    with wherefix.Locator(shared_shop) as locator:
        assert locator.locate(ISSUE, include="src/").warnings == [
            "no file matches the globs to include ('src/'): they start at the repository's root"
        ]
        assert locator.locate("zzyzx qwfpgj", include="shop/").warnings == []


def test_threads_share_a_locator(shared_shop):
    issues = [ISSUE, "`postage` is negative", "`GiftCart.wrap` has no bow"] * 4
    with wherefix.Locator(shared_shop) as locator, ThreadPoolExecutor(4) as threads:
        together = list(threads.map(locator.locate, issues))
        assert together == [locator.locate(issue) for issue in issues]
    assert [result.files[0].path for result in together[:3]] == [CULPRIT, "shop/shipping.py", "shop/cart.py"]


def test_a_closed_locator_says_so(shared_shop):
    with wherefix.Locator(shared_shop) as locator:
        pass
    locator.close()
    with pytest.raises(wherefix.WherefixError, match="closed"):
        locator.locate(ISSUE)


def test_wrong_arguments_fail_with_their_cause(shared_shop):
    with pytest.raises(wherefix.WherefixError, match="no such repository"):
        wherefix.Locator(shared_shop / "absent")
    with pytest.raises(wherefix.WherefixError, match="unknown channel 'magic'"):
        wherefix.Locator(shared_shop, without="magic")
    with pytest.raises(TypeError, match="its text"):
        wherefix.locate(shared_shop / "issue.md", shared_shop)


def test_the_public_names():
    assert dir(wherefix) == ["Locator", "Result", "WherefixError", "__version__", "check", "locate"]
    assert all(getattr(wherefix, name) for name in wherefix.__all__)
    assert not hasattr(wherefix, "Session")


def test_importing_loads_nothing_else():
    script = "import sys; before = {*sys.modules}; import wherefix; print(*({*sys.modules} - before))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "wherefix\n"


def test_the_folder_that_the_program_runs_in_is_not_imported(shop):
    names = ["numpy/__init__.py", "coordinator/__init__.py", "typer.py", "signal.py", "json.py"]
    shop.write(dict.fromkeys(names, "raise SystemExit('the repository was imported')"))
    assert paths(located(".", cwd=shop.path))[0] == CULPRIT
