"""Named paths, printed errors and profiles, from the issue's text to the answer."""

import pytest

import wherefix

OTHERS = {
    "bakery/orders.py": "def take_order(loaves):\n    return [loaf for loaf in loaves if loaf.is_fresh]\n",
    "bakery/shelf.py": "def restock(shelf, loaves):\n    shelf.extend(loaves)\n",
}
TIMER = """
def minutes(weight):
    base = weight // 20
    return base - 5


def ring(bell):
    bell.strike(times=3)
"""
ADDED = "def preheat(oven):\n    oven.turn_on()\n\n\ndef vent(oven):\n    oven.open_flap()\n\n"


def locate(repo, files, issue):
    repo.write({**OTHERS, **files})
    return wherefix.locate(issue, repo=repo.path, executor="local")


def told(result, path):
    return " | ".join(one.detail for file in result.files if file.path == path for one in file.evidence)


@pytest.mark.parametrize(
    ("path", "written"),
    [
        ("views/menu.html.erb", "views/menu.html.erb:2"),
        ("scenes/baker.gd", "res://scenes/baker.gd:2"),
        ("infra/oven.hcl", "line 2 of `oven.hcl`"),
        ("tools/BUILD", "tools/BUILD:2"),
    ],
)
def test_any_path_of_the_repository_is_a_path(repo, path, written):
    result = locate(repo, {path: "one\ntwo\n"}, f"It breaks\n\nSee {written} and os.path, and/or nothing")
    assert "the issue points at line 2" in told(result, path)


@pytest.mark.parametrize(("package", "is_named"), [("bakery", True), ("mill", False)])
def test_an_installed_copy_stands_for_its_source_only_in_the_own_package(repo, package, is_named):
    files = {"package.json": '{"name": "bakery"}', "src/heat/fan.ts": "export const speed = 3;\n"}
    result = locate(repo, files, f"Too loud\n\nI edited node_modules/{package}/dist/heat/fan.js:40 by hand")
    assert ("refers to the file `src/heat/fan.ts`" in told(result, "src/heat/fan.ts")) == is_named


@pytest.mark.parametrize(
    ("later", "path", "line"),
    [
        ({"bakery/timer.py": ADDED + TIMER}, "bakery/timer.py", 11),
        ({"bakery/timer.py": ADDED + TIMER.replace("- 5", "- 7")}, "bakery/timer.py", 11),
        ({"bakery/timer.py": None, "kitchen/clock.py": ADDED + TIMER}, "kitchen/clock.py", 11),
        ({"bakery/timer.py": ADDED, "kitchen/clock.py": TIMER}, "kitchen/clock.py", 3),
    ],
    ids=["moved", "edited", "renamed", "split"],
)
@pytest.mark.parametrize("by_tag", [False, True])
def test_a_link_to_an_old_commit_leads_to_the_same_code(repo, later, path, line, by_tag):
    old = repo.commit("Start", {**OTHERS, "bakery/timer.py": TIMER})
    repo.git("tag", "v1.0")
    repo.commit("Rearrange", later)
    link = f"https://github.com/a/b/blob/{'v1.0' if by_tag else old}/bakery/timer.py#L3"
    assert f"the issue points at line {line}" in told(locate(repo, {}, f"Too short\n\n{link}"), path)


def test_a_link_to_deleted_code_names_only_the_file_and_an_unknown_commit_changes_nothing(repo):
    old = repo.commit("Start", {**OTHERS, "bakery/timer.py": TIMER})
    repo.commit("Rewrite", {"bakery/timer.py": ADDED})
    for commit, expected in ((old, "refers to the file `bakery/timer.py`"), ("1" * 40, "points at line 3")):
        result = locate(repo, {}, f"Too short\n\nhttps://github.com/a/b/blob/{commit}/bakery/timer.py#L3")
        assert expected in told(result, "bakery/timer.py")


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("flour.go", 'return fmt.Errorf("no such grain %q", name)'),
        ("flour.rs", 'bail!("no such grain \\"{name}\\"")'),
        ("flour.js", 'throw new Error(`no such grain "${name}"`);'),
        ("flour.rb", 'raise "no such grain #{name.inspect}"'),
        ("Flour.java", 'throw new Unknown("no such grain " + quoted(name));'),
    ],
)
def test_a_short_message_finds_its_format_string(repo, path, line):
    files = {
        path: f"{line}\n",
        "notes.py": '# no such grain is sold here\nWHY = "we have no such grain in June"\n',
    }
    result = locate(repo, files, 'It stops\n\n```\nError: no such grain "teff"\n```')
    assert "the issue's message matches" in told(result, path)
    assert 'matches "' not in told(result, "notes.py")


WRAPPERS = {
    "boot.go": 'log.Error().Err(err).Msg("could not open the shop for orders")\n',
    "oven.go": 'return fmt.Errorf("failed to heat the oven %q for the morning batch: %w", name, err)\n',
    "fuse.go": 'return fmt.Errorf("fuse %d has blown: %w", number, err)\n',
}
CHAIN = 'failed to heat the oven "left" for the morning batch: fuse 3 has blown: input/output error'


def test_the_last_cause_that_the_repository_prints_leads(repo):
    record = f"03:04:05 ERR boot.go:1 > could not open the shop for orders: {CHAIN}"
    result = locate(repo, WRAPPERS, f"Nothing is baked\n\n```\n{record}\n```")
    assert "a part of the issue's error matches" in told(result, "fuse.go")
    assert 'matches "' not in told(result, "oven.go") and "points at" not in told(result, "boot.go")
    assert result.files[0].path == "fuse.go"


def test_a_logging_calls_own_words_do_not_make_it_the_printer(repo):
    record = "03:04:05 ERR boot.go:1 > could not open the shop for orders"
    reasons = told(locate(repo, WRAPPERS, f"Nothing is baked\n\n```\n{record}\n```"), "boot.go")
    assert "a line of the issue's log names this file" in reasons and 'matches "' not in reasons


def test_the_line_that_the_reporter_points_at_leads(repo):
    result = locate(repo, {"bakery/timer.py": TIMER}, "Loaves come out raw\n\nbakery/timer.py:3 is the cause")
    assert (result.entities[0].path, result.entities[0].name) == ("bakery/timer.py", "minutes")


@pytest.mark.parametrize(
    "table",
    [
        "ncalls tottime percall cumtime percall filename:lineno(function)\n"
        "1 0.01 0.01 9.00 9.00 orders.py:1(take_order)\n40 8.90 0.22 8.90 0.22 timer.py:1(minutes)",
        "flat flat% sum% cum cum%\n10ms 0.1% 0.1% 9s 100% main.take_order\n"
        "8.9s 99% 99% 8.9s 99% main.minutes",
    ],
)
def test_the_function_with_the_most_own_time_leads(repo, table):
    result = locate(repo, {"bakery/timer.py": TIMER}, f"Taking an order is slow\n\n```\n{table}\n```")
    assert "the profile gives `minutes` more time of its own" in told(result, "bakery/timer.py")
    assert (result.entities[0].path, result.entities[0].name) == ("bakery/timer.py", "minutes")
