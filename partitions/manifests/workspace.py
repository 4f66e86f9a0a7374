r"""A workspace is the map that a repository's manifests draw: its packages, their names and their folders.

Folders and files are paths from the repository's root, without a trailing slash. The root is "". Places are
given as declared, so one may not exist (`dist/index.js`). Those that leave the repository are dropped.

npm       name     `@scope/pkg`, or "" if there is none
          entries  `source`, each condition of `exports["."]`, `module`, `main`, `types`, `browser`
          roots    patterns: the other `exports`, as ("@scope/pkg/x/*", "pkg/src/x/*.ts"), then `imports`, as
                   ("#db", "pkg/db.js"). A pattern recurs for each of its conditions
          aliases  dependencies on `workspace:other@*`, `npm:other`, `link:../other` or `file:../other`
tsconfig  name     the file's, such as `tsconfig.app.json`. A folder may have several
          roots    patterns: `paths`, as ("@/*", "app/src/*"), then `baseUrl`, as ("*", "app/src/*"), both
                   after following `extends`
cargo     name     `my-crate`, or "" for a workspace's own manifest
          roots    one, if there is a library: its name in code and its folder, ("my_crate", "my-crate/src")
          entries  the library's root file, if there is a library, and then those of the binaries
          aliases  renamed dependencies, as ("name_in_code", "my-crate")
go        name     the module's path
          roots    (name, folder), then each `replace` by a folder, those of a `go.work` too
maven     name     `group:artifact`
          roots    ("", folder) for the main sources, and then for the tests
gradle    name     the project's path, `:app:core`. The root project has its `rootProject.name`
          roots    as for Maven
dotnet    name     `AssemblyName`, else the project file's stem
          roots    (`RootNamespace`, folder), with what `Directory.Build.props` sets
          purpose  "test" with `IsTestProject`, or a test SDK or runner
python    name     the distribution's, as written
          roots    ("", a folder that imports start from), or ("a.b", the folder of that package)
ruby      name     the gem's, or "" for a lone `Gemfile`
          roots    ("", folder) for each of `require_paths`
          entries  the file that `require NAME` means
composer  name     `vendor/package`
          roots    a namespace without its last backslash, and its folder: ("Acme\\Log", "src"). PSR-0 is
                   given like PSR-4. Those of `autoload-dev` come last
          entries  `autoload.files`
swiftpm   name     the target's. Each target is a package, in the folder of its sources
          roots    (name, folder)
          purpose  "test" for a test target
mix       name     the application's, `my_app`, or "" for an umbrella
          roots    (the project module's prefix, "my_app/lib"), as in `MyApp`
sbt       name     that of the project's value, or of the folder of a `build.sbt`
pub       name     the package's
nx        name     the project's, else its folder's

In a *pattern*, `*` stands for any text, slashes included, and a pattern without it is a whole specifier.
"""

from collections import defaultdict
from functools import cached_property
from typing import Literal

from msgspec import Struct

Purpose = Literal["", "test", "example", "borrowed"]  # the last is a likely copy of another project


class Package(Struct, frozen=True):
    ecosystem: str  # one of those above
    folder: str
    name: str = ""  # as dependents and installers spell it: "@scope/pkg", "my-crate", "example.com/mod/v2"
    roots: tuple[tuple[str, str], ...] = ()  # an import's prefix, and a place where what follows it lies
    entries: tuple[str, ...] = ()  # the files that importing the bare name may mean, as declared
    dependencies: tuple[str, ...] = ()  # by name
    purpose: Purpose = ""  # as its manifest says, or as the folders around it do
    aliases: tuple[tuple[str, str], ...] = ()  # what its code calls a dependency, and that package's name


class Workspace(Struct, frozen=True, dict=True):
    packages: tuple[Package, ...] = ()  # sorted by folder
    warnings: tuple[str, ...] = ()  # about the manifests that could not be read
    members: tuple[str, ...] = ()  # the folders of the packages that a workspace or a solution lists

    @cached_property
    def _by_folder(self) -> dict[str, list[Package]]:
        packages = defaultdict(list)
        for package in self.packages:
            packages[package.folder].append(package)
        return dict(packages)

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], list[Package]]:
        packages = defaultdict(list)
        for package in sorted(self.packages, key=lambda package: bool(package.purpose)):
            packages[package.ecosystem, package.name].append(package)
        return dict(packages)

    def named(self, ecosystem: str, name: str) -> list[Package]:
        """Fixtures and examples, which often borrow a name, come last."""
        return self._by_name.get((ecosystem, name), [])

    def around(self, folder: str, ecosystem: str | None = None) -> list[Package]:
        """The packages that hold a folder, innermost first."""
        found = []
        while True:
            found += [own for own in self._by_folder.get(folder, ()) if ecosystem in (None, own.ecosystem)]
            if not folder:
                return found
            folder = folder.rpartition("/")[0]
