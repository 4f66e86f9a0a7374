import time

import pytest

import wherefix
from coordinator.issue import parse_issue
from domain_workers.channels.trace import DEPTH, trace_references
from domain_workers.languages import path_table
from partitions.manifests.workspace import Package, Workspace

PATHS = """
src/shop/__init__.py src/shop/tax.py src/shop/decorator.py src/shop/json/__init__.py src/shop/json/decoder.py
src/single.py lib/router.js app/src/main/java/org/shop/Cart.java store/disk.go
"""
TABLE = path_table(PATHS.split())


def depths(*paths):
    """Of a trace through these paths, innermost first."""
    clues = parse_issue("\n".join(f'File "{path}", line 1, in f' for path in reversed(paths)))
    return {
        reference.path: reference.weight
        for reference in trace_references(clues, TABLE)
        if reference.feature == DEPTH
    }


@pytest.mark.parametrize(
    ("printed", "path"),
    [
        ("/home/other/checkout/src/shop/tax.py", "src/shop/tax.py"),
        ("/venv/lib/python3.12/site-packages/shop/tax.py", "src/shop/tax.py"),
        ("/venv/lib/python3.12/site-packages/single.py", "src/single.py"),
        ("/usr/lib/python2.7/dist-packages/shop-1.0.egg/shop/tax.pyc", "src/shop/tax.py"),
        ("C:/Python311/Lib/site-packages/shop/tax.py", "src/shop/tax.py"),
        ("org/shop/Cart.java", "app/src/main/java/org/shop/Cart.java"),
        ("/app/node_modules/shop/lib/router.js", "lib/router.js"),
        ("/go/pkg/mod/example.org/shop@v1.2.0/store/disk.go", "store/disk.go"),
    ],
)
def test_a_frame_from_another_machine_finds_its_file(printed, path):
    assert depths(printed) == {path: 1}


@pytest.mark.parametrize(
    "printed",
    [
        "/usr/lib/python3.12/json/decoder.py",
        "C:/Python311/Lib/json/decoder.py",
        "/venv/lib/python3.12/site-packages/other/tax.py",
        "/venv/lib/python3.12/site-packages/decorator.py",
        "/venv/lib/python3.12/site-packages/json/decoder.py",
        "/app/node_modules/other/router.js",
        "/somewhere/else/tax.py",
        "<string>",
    ],
)
def test_a_library_frame_with_a_familiar_name_is_pruned(printed):
    assert depths(printed) == {}


def test_depth_counts_only_the_frames_of_this_repository():
    paths = ["/usr/lib/python3.12/os.py", "shop/tax.py", "/usr/lib/python3.12/re.py", "shop/decorator.py"]
    assert depths(*paths) == {"src/shop/tax.py": 1, "src/shop/decorator.py": 0.5}


MEMBERS = """
lib/utils.js net/http/server.go store/disk.go packages/core/src/util/glob.ts packages/core/dist/util/glob.js
packages/cli/src/util/glob.ts packages/cli/src/pack/Zip.js crates/pad/src/lib.rs crates/pad/src/wrap.rs
src/lib.rs lib/shop/cart.rb src/Cart.php apps/till/lib/till/cash_drawer.ex src/Shop.Core/Text/Slugs.cs
Library/Enumerable.cs Library/Playlist.cs src/main/java/org/shop/util/Arrays.java
src/main/kotlin/shop/Till.kt
"""
MONOREPO = path_table(
    MEMBERS.split(),
    Workspace(
        (
            Package("npm", "", "shop"),
            Package("go", "", "example.org/Shop/v2"),
            Package("cargo", "", "shop"),
            Package("ruby", "", "shop"),
            Package("composer", "", "acme/shop"),
            Package("dotnet", "Library", "Library", roots=(("Tunes", "Library"),)),
            Package("mix", "apps/till", "till"),
            Package("cargo", "crates/pad", "shop-pad"),
            Package("npm", "lib", "other", purpose="test"),
            Package("npm", "packages/cli", "@shop/cli"),
            Package("npm", "packages/core", "@shop/core"),
        )
    ),
)
SOURCES = {"glob": "splitBraces", "config": "loadConfig", "translate": "t"}
CORE_GLOB = "packages/core/src/util/glob.ts"


def placed(trace):
    references = trace_references(parse_issue(f"It fails\n{trace}"), MONOREPO)
    return [(found.path, found.line, found.weight) for found in references if found.feature == DEPTH]


@pytest.mark.parametrize(
    ("frame", "path", "line"),
    [
        ("at f (/app/node_modules/shop/lib/utils.js:3:1)", "lib/utils.js", 3),
        ("at f (/node_modules/.pnpm/x@1/node_modules/@shop/core/dist/esm/util/glob.js:3:1)", CORE_GLOB, 0),
        ("at f (https://cdn.example.org/npm/@shop/core@1.2/dist/util/glob.js:3:1)", CORE_GLOB, 0),
        ("at f (/checkout/packages/core/dist/util/glob.js:3:1)", CORE_GLOB, 0),
        ("at f (/app/node_modules/@shop/cli/pack/Zip.js:3:1)", "packages/cli/src/pack/Zip.js", 3),
        (
            "example.org/Shop/v2/store.f()\n/pkg/mod/example.org/!shop/v2@v2.1/store/disk.go:3",
            "store/disk.go",
            3,
        ),
        ("example.org/Shop/store.f()\nexample.org/Shop@v1.0.0/store/disk.go:3", "store/disk.go", 3),
        ("0: f\nat /.cargo/registry/src/x-1/shop-pad-1.0.0-rc.1/src/lib.rs:3", "crates/pad/src/lib.rs", 3),
        ("0: shop_pad::wrap::words", "crates/pad/src/wrap.rs", 0),
        ("/gems/3.2.0/gems/shop-1.0/lib/shop/cart.rb:3:in `f'", "lib/shop/cart.rb", 3),
        ("#0 /app/vendor/acme/shop/src/Cart.php(3): f()", "src/Cart.php", 3),
        ("(till 1.0.0) Till.CashDrawer.open/1", "apps/till/lib/till/cash_drawer.ex", 0),
        ("at Shop.Core.Text.Slugs.Fold(String value)", "src/Shop.Core/Text/Slugs.cs", 0),
        ("at Tunes.Playlist.Load()", "Library/Playlist.cs", 0),
        ("at shaded.org.shop.util.Arrays.f(Arrays.java:3)", "src/main/java/org/shop/util/Arrays.java", 3),
        ("at org.shop.TillKt.ring(SourceFile:3)", "src/main/kotlin/shop/Till.kt", 0),
    ],
)
def test_a_copy_or_a_build_of_the_project_leads_to_its_source(frame, path, line):
    assert placed(frame) == [(path, line, 1)]


@pytest.mark.parametrize(
    "frame",
    [
        "at f (/app/node_modules/other/lib/utils.js:3:1)",
        "at f (/app/node_modules/shop/node_modules/other/dist/util/glob.js:3:1)",
        "net/http.(*conn).serve()\n/opt/sdk/net/http/server.go:3",
        "/usr/local/go/src/net/http/server.go:3 serve\n/usr/local/go/src/net/http/server.go:9 accept",
        "example.org/other/store.f()\n/go/src/example.org/other/store/disk.go:3",
        "0: f\nat /.cargo/registry/src/x-1/other-1.0.0/src/lib.rs:3",
        "#0 /app/vendor/acme/other/src/Cart.php(3): f()",
        "(other 1.0.0) lib/till/cash_drawer.ex:3: Till.CashDrawer.open/1",
        "at System.Linq.Enumerable.First()",
        "at Other.Text.Slugs.Fold(String value)",
        "at java.util.Arrays.sort(Arrays.java:3)",
        "at org.other.util.Arrays.sort(Arrays.java:3)",
    ],
)
def test_another_package_is_not_taken_for_this_one(frame):
    assert parse_issue(f"It fails\n{frame}").frames
    assert placed(frame) == []


def test_an_idle_stack_counts_after_the_failing_one_unless_nothing_failed_here():
    idle = "goroutine 2 [select]:\nmain.wait()\n\t/shop/store/disk.go:9"
    running = "goroutine 1 [running]:\nmain.f()\n\t/shop/store/disk.go:3"
    assert placed(f"{running}\n{idle}") == [("store/disk.go", 3, 1), ("store/disk.go", 9, 0.5)]
    assert placed(idle) == [("store/disk.go", 9, 1)]


@pytest.mark.parametrize(
    "bundle",
    ["http://localhost/static/js/bundle.js", "/app/node_modules/shop/dist/chunks/dep-1a2b3c4d.js", "shop.js"],
)
def test_a_frame_in_a_bundle_is_placed_by_its_function(repo, bundle):
    files = {
        f"src/{path}.ts": f"export function {name}(a) {{\n  return a\n}}\n" for path, name in SOURCES.items()
    }
    repo.commit("Start", files | {"package.json": '{"name": "shop"}'})
    frames = [f"at {name} ({bundle}:900:1)" for name in ("throwForeign", "splitBraces", "t")]
    frames += ["at loadConfig (/checkout/src/config.ts:2:1)"]
    result = wherefix.locate("It fails\n" + "\n".join(frames), repo.path, executor="local")
    told = {f.path: e.detail for f in result.files for e in f.evidence if e.channel == "trace"}
    assert told.keys() == {"src/glob.ts", "src/config.ts"}
    assert told["src/glob.ts"] == "a stack trace leaves the searched code in `splitBraces`"
    assert told["src/config.ts"] == "a stack trace passes through `loadConfig`"
    assert result.files[0].path == "src/glob.ts"


def test_frames_do_not_visit_every_namesake():
    table = path_table(f"packages/p{number}/src/index.js" for number in range(20_000))
    clues = parse_issue("\n".join(f"at f (/shop/packages/p{n}/src/index.js:1:1)" for n in range(500)))
    start = time.process_time()
    assert len({found.path for found in trace_references(clues, table)}) == 500
    assert time.process_time() - start < 1
