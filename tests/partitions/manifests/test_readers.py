import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.fuzz_manifests import SAMPLES, check, draw, survey
from partitions.manifests.formats import parse_jsonc
from partitions.manifests.workspace import Package


def read(texts):
    return survey({path: text.encode() for path, text in texts.items()})


PACKAGES = [
    Package(
        "npm",
        "web/ui",
        "@shop/ui",
        roots=(("@shop/ui/icons/*", "web/ui/src/icons/*.ts"), ("#db", "web/ui/src/db.ts")),
        entries=("web/ui/src/index.ts", "web/ui/dist/index.js"),
        dependencies=("base", "money"),
        aliases=(("money", "@shop/cents"), ("base", "@shop/base")),
    ),
    Package("tsconfig", "web/ui", "tsconfig.json", (("@/*", "web/ui/src/*"), ("@/*", "web/base/lib/*"))),
    Package(
        "cargo",
        "rs/cart",
        "shop-cart",
        roots=(("shop_cart", "rs/cart/src"),),
        entries=("rs/cart/src/cart.rs", "rs/cart/cli.rs"),
        dependencies=("cents",),
        aliases=(("coin_s", "cents"),),
    ),
    Package(
        "go",
        "go/api",
        "example.com/api/v2",
        roots=(("example.com/api/v2", "go/api"), ("example.com/db", "go/db")),
        dependencies=("example.com/db",),
    ),
    Package(
        "maven",
        "mvn/core",
        "org.shop:core",
        roots=(("", "mvn/core/src/main/java"), ("", "mvn/core/src/test/java")),
        dependencies=("org.shop:db",),
    ),
    Package("gradle", "jvm", "shop"),
    Package("gradle", "jvm/app", ":app", (("", "jvm/app/src/main/kotlin"),), dependencies=(":db",)),
    Package("gradle", "jvm/libs/db", ":db"),
    Package("dotnet", "net/Shop", "Shop", (("Acme.Shop", "net/Shop"),)),
    Package(
        "dotnet",
        "net/Checks",
        "Checks",
        roots=(("Acme.Checks", "net/Checks"),),
        dependencies=("Microsoft.NET.Test.Sdk", "Shop"),
        purpose="test",
    ),
    Package("python", "py", "shop-py", (("", "py/src"),), dependencies=("attrs",)),
    Package("python", "py/cfg", "cfg", (("", "py/cfg/lib"),), dependencies=("six",)),
    Package("python", "py/old", "old", (("old.x", "py/old/x"),), dependencies=("a", "c")),
    Package("ruby", "rb", dependencies=("shop-cart",)),
    Package(
        "ruby",
        "rb/cart",
        "shop-cart",
        roots=(("", "rb/cart/lib"), ("", "rb/cart/ext")),
        entries=("rb/cart/lib/shop/cart.rb",),
        dependencies=("rack",),
    ),
    Package(
        "composer",
        "php",
        "acme/shop",
        roots=(("Acme\\Shop", "php/src"), ("Old", "php/lib/Old"), ("", "php/t")),
        entries=("php/f.php",),
    ),
    Package("swiftpm", "ios/Sources/Cart", "Cart", (("Cart", "ios/Sources/Cart"),), (), ("Db", "Log", "Tax")),
    Package("swiftpm", "ios/Checks", "CartChecks", (("CartChecks", "ios/Checks"),), purpose="test"),
    Package("mix", "ex/apps/web", "shop_web", (("ShopWeb", "ex/apps/web/lib"),), dependencies=("shop",)),
    Package("sbt", "sc/modules/store", "db"),
    Package("pub", "da/cart", "shop_cart"),
    Package("nx", "nx/pay", "shop-pay"),
]


@pytest.fixture(scope="module")
def workspace():
    return read(SAMPLES)


@pytest.mark.parametrize("package", PACKAGES, ids=lambda package: f"{package.ecosystem} {package.folder}")
def test_each_manifest_gives_its_package(workspace, package):
    assert workspace.around(package.folder, package.ecosystem)[0] == package


def test_each_kind_of_workspace_lists_its_members(workspace):
    assert workspace.warnings == ()
    assert " ".join(workspace.members) == (
        "da/cart ex/apps/web go/api ios/Checks ios/Sources/Cart jvm/app jvm/libs/db mvn/core net/Shop py/cfg "
        "rb/cart rs/cart sc/modules/store web/base web/ui"
    )


def test_a_star_stays_in_its_folder_and_an_exclusion_wins():
    manifests = {f"{folder}/package.json": "{}" for folder in ("web/a", "web/a/inner", "web/old")}
    assert read(manifests | {"package.json": SAMPLES["package.json"]}).members == ("web/a",)


def test_the_manifests_of_one_package_are_joined():
    setup = "import setuptools\nsetuptools.setup(package_dir={'': 'lib'})"
    found = read({"pyproject.toml": "project.name = 'shop'", "setup.py": setup}).packages
    assert [(package.name, ("", "lib") in package.roots) for package in found] == [("shop", True)]


def test_a_fixture_that_borrows_a_name_comes_last_and_installed_packages_are_not_read():
    folders = ("a/tests/copy", "node_modules/ui", "web/ui", "web/vendor/ui")
    found = read({f"{folder}/package.json": '{"name": "ui"}' for folder in folders}).named("npm", "ui")
    assert [(package.folder, package.purpose) for package in found] == [("web/ui", ""), (folders[0], "test")]


def test_paths_start_at_the_base_url_of_another_file_and_a_circle_of_extends_ends():
    own = '{"extends": "../base", "compilerOptions": {"paths": {"~": ["x", "../../out"]}}}'
    base = '{"extends": "./a/tsconfig.json", "compilerOptions": {"baseUrl": "src", "paths": {"no": ["y"]}}}'
    [package] = read({"a/tsconfig.json": own, "base.json": base}).packages
    assert package.roots == (("~", "src/x"), ("*", "src/*"))


def test_toml_may_have_inline_tables_over_several_lines_with_trailing_commas():
    text = """[package]
name = "cart"
[dependencies]
money = {
    package = "cents",  # renamed
    version = "1",
}
"""
    found = read({"cart/Cargo.toml": text})
    assert found.packages == (
        Package("cargo", "cart", "cart", (), (), ("cents",), "", (("money", "cents"),)),
    )


@pytest.mark.parametrize(
    "definition",
    [
        'lazy val db = (project in file("store"))',
        'val db: Project = Project("id", file("./store"))',
        'lazy val db = Project(id = "id", base = file("store"))',
        'lazy val db =\n  crossProject(JVMPlatform, JSPlatform)\n  .in(file("store"))',
        'lazy val store = project.settings(target := file("other"))',
        'lazy val `store` = baseProject("store")\nlazy val other = "a project"',
    ],
)
def test_each_way_to_declare_an_sbt_project(definition):
    assert read({"build.sbt": definition, "store/A.scala": "", "other/A.scala": ""}).members == ("store",)


def test_a_project_file_counts_only_in_an_nx_workspace():
    assert read({"pay/project.json": "{}"}).packages == ()
    assert read({"pay/project.json": "{}", "nx.json": "{}"}).packages == (Package("nx", "pay", "pay"),)


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("package.json", '{"name": ', "line 1"),
        ("package.json", '{"name": "\\ud800"}', "surrogate"),
        pytest.param("composer.json", "[" * 100_000, "nested too deeply", id="deep"),
        ("Cargo.toml", "<<<<<<< HEAD\n", "line 1"),
        ("pnpm-workspace.yaml", "packages: [a", "expected"),
        ("go.mod", "module a\nrequire (\n", "not closed"),
        ("Package.swift", '.target(name: "A"', "not closed"),
        ("setup.cfg", "name = a", "section"),
        ("pom.xml", f'<!DOCTYPE p [<!ENTITY e0 "ha">{LAUGHS}]><project>&e9;</project>', "DOCTYPE"),
        ("A.csproj", "<Project>", "line 1"),
        ("pubspec.yaml", "name: [a", "expected"),
        ("build.sbt", 'lazy val a = project.in(file("a")', "')' is missing"),
    ],
)
def test_a_broken_manifest_gives_a_warning_unless_it_is_a_fixture_or_a_template(name, text, problem):
    found = read({f"{folder}/{name}": text for folder in ("core", "core/fixtures/a", "cli/template-a")})
    [warning] = found.warnings
    assert warning.startswith(f"core/{name} cannot be read") and problem in warning
    assert found.packages == ()


@given(st.randoms(use_true_random=True))
def test_any_mutation_is_read_or_reported_and_stays_in_the_repository(rng):
    for _ in range(3):
        check(draw(rng))


KEYS = st.sampled_from(
    ["name", "exports", ".", "./a", "imports", "workspaces", "dependencies", "autoload", "psr-4", "extends"]
)
VALUES = st.recursive(
    st.none() | st.integers() | st.text('./*,]"\\a', max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(KEYS, VALUES, max_size=4))
def test_values_of_any_type_are_passed_over(document):
    names = ("package.json", "composer.json", "tsconfig.json")
    found = read(dict.fromkeys(names, json.dumps(document)))
    assert (len(found.packages), found.warnings) == (len(names), ())


@given(st.dictionaries(KEYS, VALUES, min_size=1, max_size=4))
def test_comments_and_trailing_commas_change_nothing(document):
    text = json.dumps(document, indent=1).removesuffix("\n}") + ",\n}"
    assert parse_jsonc(text.replace("\n", " /* \"a */ // it's ]\n")) == document
