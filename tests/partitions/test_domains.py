import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.fuzz_manifests import SAMPLES
from partitions.roles import Role
from tests.partitions.layouts import layout


def files(sizes, extension="py"):
    return [f"{folder}/f{number}.{extension}" for folder, size in sizes.items() for number in range(size)]


def names(paths):
    return list(layout(paths).domains)


LARGE_PROJECT = [
    "README.md",
    *files(
        {"lib/shop": 12, "lib/shop/cli": 11, "lib/shop/db/sql": 60, "lib/shop/web": 70, "lib/shop/tiny": 2}
    ),
    *files({"tests/unit": 400, "tests/system": 400, "examples/a": 150, "examples/b": 150}),
    *files({"docs/guide": 200, "docs/reference": 200}, "rst"),
]


def test_source_is_divided_into_subsystems_while_tests_docs_and_examples_stay_whole():
    subsystems = ["lib/shop", "lib/shop/cli", "lib/shop/db", "lib/shop/web"]
    assert names(LARGE_PROJECT) == [".", "docs", "examples", *subsystems, "tests"]
    assert "lib/shop/tiny/f0.py" in layout(LARGE_PROJECT).domains["lib/shop"]


def test_a_small_project_has_few_domains():
    assert names(files({"src/a": 12, "src/b": 12, "tests": 3})) == [".", "src"]
    assert names([]) == []


def test_a_small_project_is_divided_where_its_source_branches():
    parts = [f"src/shop/{name}" for name in ("auth", "cart", "pay", "search")]
    paths = files(dict.fromkeys(parts, 3) | {"src/shop": 2, "src/shop/tiny": 1, "tests/a": 3})
    assert names(paths) == [".", "src", *parts]
    assert names([*paths, *files({"src/shop": 20})]) == [".", "src"]


SCRIPTS = dict.fromkeys(["BUILD", "BUILD.bazel", "BUCK", "BUILD.pants"], SAMPLES["bz/BUILD.bazel"])
SCRIPTS["CMakeLists.txt"] = SAMPLES["cm/CMakeLists.txt"]
BUILT = {"libs/net": 3, "libs/net/http": 12, "libs/net/tls": 3, "libs/db": 4, "libs/tiny": 1, "apps/cli": 3}


@pytest.mark.parametrize("name", SCRIPTS)
def test_the_outermost_folders_that_build_code_are_domains(name):
    scripts = {f"{folder}/{name}": SCRIPTS[name] for folder in (*BUILT, "libs", "apps", "examples/a")}
    found = layout(files(BUILT | {"examples/a": 4}, "cc"), scripts | {name: ""})
    assert (list(found.domains), found.warnings) == ([".", "apps/cli", "libs/db", "libs/net"], [])


@pytest.mark.parametrize("name", SCRIPTS)
@pytest.mark.parametrize("damage", ["add(", ")"])
def test_a_broken_build_file_leaves_its_folder_to_the_one_around_it(name, damage):
    scripts = {f"{folder}/{name}": "" for folder in BUILT} | {f"libs/net/{name}": SCRIPTS[name] + damage}
    found = layout(files(BUILT, "cc"), scripts)
    [warning] = found.warnings
    assert warning.startswith(f"libs/net/{name} cannot be read")
    assert list(found.domains) == ["apps/cli", "libs", "libs/db"]


def test_a_great_many_built_folders_give_way_to_those_that_gather_them():
    sizes = {f"services/{service}/part{n}": 10 for service in "abc" for n in range(100)}
    found = layout(files(sizes, "go"), {f"{folder}/BUILD": "" for folder in sizes})
    assert list(found.domains) == ["services/a", "services/b", "services/c"]


def test_build_files_do_not_divide_a_package():
    texts = {f"{folder}/package.json": '{"name": "a"}' for folder in ("web", "api")}
    texts |= {"web/src/BUILD": "", "web/src/ui/BUILD": ""}
    assert list(layout(files({"web/src": 4, "web/src/ui": 4, "api": 4}), texts).domains) == ["api", "web"]


@pytest.mark.parametrize("folder", ["libs/geo", "third_party/geo"])
def test_a_submodule_is_one_domain_of_vendored_code_whatever_its_own_workspace_says(folder):
    texts = {f"{folder}/Cargo.toml": "workspace.members = ['a']", f"{folder}/a/Cargo.toml": "[package]"}
    sources = files({f"{folder}/a/src": 12}, "rs")
    found = layout([*sources, f"{folder}/tests/a.rs", "main.rs"], texts, submodules=[folder])
    assert found.domains == {".": ["main.rs"], folder: sorted(sources)}
    assert {found.roles[path] for path in sources} == {Role.VENDORED}


def test_members_of_a_workspace_are_domains_however_small_the_workspace():
    manifests = {f"crates/{name}/Cargo.toml": f"package.name = '{name}'" for name in ("cli", "core")}
    sources = files({"crates/cli/src": 3, "crates/core/src": 8}, "rs")
    assert list(layout(sources, manifests).domains) == ["crates/cli", "crates/core"]


def test_every_sizeable_member_is_a_domain_at_any_depth_and_the_small_ones_are_gathered():
    sizes = {f"libs/group{n % 3}/p{n}": 10 if n < 40 else 4 for n in range(50)}
    manifests = {f"{folder}/go.mod": f"module {folder}" for folder in sizes}
    large = [folder for folder, size in sizes.items() if size == 10]
    assert list(layout(files(sizes, "go"), manifests).domains) == sorted(["libs", *large])


def test_playgrounds_and_templates_are_gathered():
    folders = ["cli", *(f"{kind}{n}" for n in range(3) for kind in ("playground/p", "cli/template-"))]
    manifests = {f"{folder}/package.json": '{"name": "a"}' for folder in folders}
    manifests["pnpm-workspace.yaml"] = "packages: [cli, playground/*]"
    found = layout(files(dict.fromkeys(folders, 40), "js"), manifests)
    assert list(found.domains) == [".", "cli", "playground"]


def test_a_broken_manifest_leaves_the_domains_to_the_folders():
    paths = files({"crates/cli": 12, "crates/core": 12}, "rs")
    found = layout(paths, {"crates/cli/Cargo.toml": "[", "crates/core/Cargo.toml": "["})
    assert (list(found.domains), len(found.warnings)) == (["crates"], 2)


def test_a_large_flat_folder_is_divided_by_stems():
    stems = [a + b + "x" for a in "abcdefghij" for b in "klmnopqrst"]
    stems += ["geo", "geohash", "geohash_helper", "geo2", "t_set", "t_list", "t_hash", "t_zset", "timeout"]
    found = layout([f"src/{stem}.c" for stem in stems]).domains
    assert {name: len(paths) for name, paths in found.items()} == {"src": 101, "src/geo*": 4, "src/t_*": 4}


def test_the_number_of_domains_grows_slower_than_the_repository():
    def count(packages):
        return len(
            names(files({f"packages/p{n}/m{m}": 10 + n % 40 for n in range(packages) for m in range(4)}))
        )

    assert count(200) < 3 * count(20)


def test_one_more_file_moves_no_other():
    before = layout(LARGE_PROJECT).domains
    for folder in sorted({path.rpartition("/")[0] for path in LARGE_PROJECT[1:]}):
        added = f"{folder}/new.py"
        after = layout([*LARGE_PROJECT, added]).domains
        assert {name: [path for path in paths if path != added] for name, paths in after.items()} == before


def test_config_overrides_domains_roles_and_exclusions():
    config = (
        'exclude = ["old/", "!old/keep.py"]\n'
        '[domains]\nall = ["*.py"]\npayments = ["pay/", "vendor/"]\n'
        '[roles]\nsource = ["vendor/ours/"]\ngenerated = ["*.out.py"]\n'
    )
    paths = "old/a.py old/keep.py pay/a.py pay/b.out.py pay/logo.png vendor/ours/a.py vendor/b.py README"
    found = layout(paths.split(), config=config)
    assert found.domains == {
        ".": ["README"],
        "all": ["old/keep.py"],
        "payments": ["pay/a.py", "vendor/ours/a.py"],
    }
    assert found.skipped == {
        "old/a.py": "excluded by wherefix.toml",
        "pay/b.out.py": "generated",
        "pay/logo.png": "media or compiled file",
        "vendor/b.py": "vendored",
    }
    assert found.roles["vendor/ours/a.py"] is Role.SOURCE
    assert "old/a.py" not in found.roles


def test_very_deep_folders_need_no_recursion():
    deep = "/".join(["d"] * 1500)
    assert names(files({deep: 150})) == [deep]


FOLDERS = st.lists(
    st.sampled_from(["a", "a b", "a.b", "src", "tests", "vendor", "-\n"]), min_size=1, max_size=3
)


@given(st.dictionaries(FOLDERS.map("/".join), st.integers(1, 70), max_size=12))
def test_every_path_has_exactly_one_place(sizes):
    paths = files(sizes)
    found = layout(paths)
    placed = [path for members in found.domains.values() for path in members]
    assert sorted([*placed, *found.skipped]) == sorted(paths)
    for name, members in found.domains.items():
        assert members == sorted(members) != []
        assert name == "." or all(path.startswith(f"{name}/") for path in members)


def test_a_glob_may_be_spelled_as_in_a_shell_and_an_idle_one_is_reported():
    config = "exclude = ['./old/', 'older/']\n[roles]\ntest = 'src\\checks'"
    found = layout(["old/a.py", "src/old/a.py", "src/checks/a.py"], config=config)
    assert list(found.skipped) == ["old/a.py"]
    assert found.warnings == [
        "wherefix.toml: no file matches 'older/' in 'exclude': globs start at the repository's root",
        "wherefix.toml: no file matches 'src\\\\checks' in 'roles.test': separate folders with /",
    ]
