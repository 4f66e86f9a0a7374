"""Fuzzes the manifest readers and `.gitattributes`: one mutated file at a time, in a small workspace.

python -m benchmarks.fuzz_manifests --seconds 600 --out FOLDER
"""

import random
import sys

import msgspec

from benchmarks.fuzzing import fuzz, mutated
from domain_workers.languages import conventions, manifest_readers
from io_bounded.snapshot.inventory import MAX_FILE_BYTES
from partitions.config import Config
from partitions.manifests.joining import read_workspace
from partitions.manifests.reader import Files
from partitions.manifests.workspace import Workspace
from partitions.partition import partition
from partitions.roles import purpose_of

SAMPLES = {
    ".gitattributes": '[attr]made linguist-generated -diff\n*.rs made\n"web/**/a b" -linguist-vendored\n'
    "/py/s[q-s]c/* linguist-documentation=true\nr\\[s/** !linguist-generated # note\n",
    "package.json": '{"workspaces": {"packages": ["web/*", "!web/old"]}}',
    "pnpm-workspace.yaml": "packages:\n  - 'web/**' # all\n  - &a \"!**/test/**\"\ncatalog: {a: *a}\n",
    "web/ui/package.json": '{"name": "@shop/ui", "main": "dist/index.js", "imports": {"#db": "./src/db.ts"}, '
    '"exports": {".": {"source": "./src/index.ts"}, "./icons/*": ["./src/icons/*.ts"], "./no": null}, '
    '"dependencies": {"money": "workspace:@shop/cents@^1", "base": "link:../base"}}',
    "web/base/package.json": '{"name": "@shop/base"}',
    "web/base/tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["${configDir}/src/*", "lib/*"]}}}',
    "web/ui/tsconfig.json": '{ // ours\n"extends": ["@shop/base"], /* "x": "//", */ "include": ["**/*",],}',
    "rs/Cargo.toml": '[workspace]\nmembers = ["*"]\n[workspace.dependencies]\ncoin-s = {package = "cents"}\n',
    "rs/cart/Cargo.toml": '[package]\nname = "shop-cart"\n[lib]\npath = "src/cart.rs"\n[[bin]]\n'
    "path = 'cli.rs'\n[target.'cfg(unix)'.dependencies]\ncoin-s.workspace = true\n",
    "go/go.work": "go 1.22\nuse (\n\t./api // the server\n)\n",
    "go/api/go.mod": 'module "example.com/api/v2"\nrequire (\n\texample.com/db v1.0.0 // indirect\n)\n'
    "replace example.com/db v1.0.0 => ../db\n",
    "mvn/pom.xml": '<?xml version="1.0"?><project xmlns="urn:pom"><groupId>org.shop</groupId>'
    "<artifactId>all</artifactId><name>Bj&oslash;rn</name><modules><module>core</module></modules></project>",
    "mvn/core/pom.xml": "<project><parent><groupId>org.shop</groupId></parent><artifactId>${n}</artifactId>"
    "<properties><n>core</n></properties><dependencies><dependency><groupId>${project.groupId}</groupId>"
    "<artifactId>db</artifactId></dependency></dependencies><!-- c --></project>",
    "jvm/settings.gradle.kts": 'rootProject.name = "shop"\ninclude(":app",\n "db") // include(":old")\n'
    'project(":db").projectDir = file("$rootDir/libs/db")\n',
    "jvm/app/build.gradle": "/* app */ dependencies { api project(path: ':db') }\n",
    "net/Shop.sln": 'Project("{FAE0}") = "Shop", "Shop\\Shop.csproj", "{1}"\nEndProject\n',
    "net/Directory.Build.props": "<Project><PropertyGroup><RootNamespace>Acme.$(MSBuildProjectName)"
    '</RootNamespace></PropertyGroup><ItemGroup Condition="$(T)"><PackageReference Include="TUnit"/>'
    "</ItemGroup></Project>",
    "net/Shop/Shop.csproj": '<Project Sdk="Microsoft.NET.Sdk"></Project>',
    "net/Checks/Checks.fsproj": '<Project><ItemGroup><PackageReference Include="Microsoft.NET.Test.Sdk"/>'
    '<ProjectReference Include="..\\Shop\\Shop.csproj"/></ItemGroup></Project>',
    "py/pyproject.toml": '[project]\nname = "shop-py"\ndependencies = ["attrs>=1"]\n'
    '[tool.uv.workspace]\nmembers = ["cfg"]\n',
    "py/cfg/setup.cfg": "[metadata]\nname = cfg\n[options]\npackage_dir =\n    =lib\ninstall_requires=six\n",
    "py/old/setup.py": 'from setuptools import setup\nNAME = "old"  # name="no"\nprint "two"\n'
    'setup(name=NAME, package_dir={"old.x": "x"}, install_requires=["a[b]", "c"])\n',
    "rb/Gemfile": 'source "x"\ngem "shop-cart", path: "cart"\n# gem "no"\n',
    "rb/cart/cart.gemspec": "Gem::Specification.new do |s|\n  s.name = %q{shop-cart}\n"
    '  s.require_paths = %w[lib ext]\n  s.add_dependency("rack", "~> 3")\nend\n',
    "php/composer.json": '{"name": "acme/shop", "autoload": {"psr-4": {"Acme\\\\Shop\\\\": "src/"}, '
    '"psr-0": {"Old_": ["lib"]}, "files": ["f.php"]}, "autoload-dev": {"psr-4": {"": "t"}}}',
    "ios/Package.swift": 'let package = Package(name: "P", targets: [\n.target(name: "Cart", dependencies: '
    '["Db", .product(name: "Log", package: "log"), .target(name: "Tax")]), // .target(name: "No")\n'
    '.testTarget(name: "CartChecks", path: "Checks")])\n',
    "ex/mix.exs": 'defmodule All.MixProject do\n  def project, do: [apps_path: "apps"]\nend\n',
    "ex/apps/web/mix.exs": "defmodule ShopWeb.MixProject do\n  @app :shop_web\n"
    "  def project, do: [app: @app, deps: [{:shop, in_umbrella: true}]]\nend\n",
    "sc/build.sbt": 'lazy val root = (project in file(".")).aggregate(db) // val no = project\n'
    "lazy val db = project\n  .in(file(\"modules/store\"))\n  .settings(mark := '(')\n",
    "da/pubspec.yaml": "name: all\nworkspace:\n  - cart\n",
    "da/cart/pubspec.yaml": "name: shop_cart # the basket\nenvironment: {sdk: ^3.6.0}\n",
    "nx/nx.json": "{}",
    "nx/pay/project.json": '{"name": "shop-pay", // ours\n"targets": {}}',
    "bz/BUILD.bazel": '"""Don\'t ("""\ncc_library(name = "a]", srcs = glob([\'*.cc\']))  # :)\n',
    "cm/CMakeLists.txt": '#[[ (\n]]\nadd_library(a "b\n)" [=[ ( ]=] \\( it\'s) # :)\n',
}
SOURCES = (
    *("jvm/app/src/main/kotlin/A.kt", "jvm/libs/db/Db.java", "py/src/shop/a.py", "net/Checks/A.fs"),
    *("rb/cart/lib/shop/cart.rb", "ios/Sources/Cart/A.swift", "ios/Checks/A.swift", "rs/cart/src/cart.rs"),
    *("sc/modules/store/A.scala", "bz/a.cc", "bz/b.cc", "bz/c.cc", "cm/a.c", "cm/b.c", "cm/c.c"),
)


def survey(texts: dict[str, bytes]) -> Workspace:
    files = Files(sorted({*texts, *SOURCES}), lambda path: texts.get(path, b""))
    workspace = read_workspace(files, manifest_readers(), purpose_of)
    msgspec.msgpack.encode((workspace, partition(files, Config(), conventions(), workspace)))
    return workspace


def draw(rng: random.Random) -> bytes:
    """A path on the first line, and then that file."""
    path = rng.choice(list(SAMPLES))
    return f"{path}\n".encode() + mutated(rng, [SAMPLES[path]], MAX_FILE_BYTES)


def check(data: bytes) -> None:
    name, _, content = data.partition(b"\n")
    path = name.decode()
    # Manifests inherit only within their ecosystem, which has a folder to itself here.
    near = {other: text.encode() for other, text in SAMPLES.items() if other[:2] == path[:2]}
    workspace = survey(near | {path: content})
    assert all(warning.startswith(path) and "\n" not in warning for warning in workspace.warnings)
    for package in workspace.packages:
        for place in (package.folder, *package.entries, *(place for _, place in package.roots)):
            assert ".." not in place.split("/") and not place.startswith("/") and not place.endswith("/")


if __name__ == "__main__":
    sys.exit(fuzz(__doc__, draw, check))
