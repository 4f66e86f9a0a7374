"""Settles the folders whose names can mean two things, from the manifests and from what the folders hold.

`vendor` may be a copy of other projects or a marketplace's feature, and `test` may be tests or a command.
"""

import re
from collections.abc import Sequence
from contextlib import suppress

from partitions.globs import starting_with
from partitions.manifests.reader import Files, folder_of
from partitions.manifests.workspace import Workspace
from partitions.roles import Conventions
from partitions.roles.folders import (
    DEPENDENCY_NAMES,
    FIXTURE_NAMES,
    LIKELY_VENDORED,
    TOP_FOLDER,
    VENDOR_NAMES,
    VENDORED,
    Folder,
    Origin,
    Role,
    words,
)

_SAMPLED_FILES = 4  # of one folder: its files are much alike, and each costs a read
_SAMPLED_CHARACTERS = 20_000  # bounds the time to read one file
_SEEN_NAMES = 2000  # of one folder, so that nested doubtful folders cost no more than their files
# What comes along when a project is copied, or what the tool that copies it leaves.
_TRACES_OF_A_COPY = (
    r"(?im)^(?:.*[.-])?licen[cs]e(?:[.-](?:txt|md|rst|mit|bsd|apache))?$|^copying|[.-]min\.(?:js|css)$"
    r"|^(?:modules\.txt|vendor\.txt|autoload\.php|\.cargo-checksum\.json)$"
)
_MANIFESTS = words("package.json composer.json go.mod Cargo.toml setup.py pyproject.toml CMakeLists.txt")
# A library is copied to the side of these. A feature lies among features.
_PARENTS_OF_COPIES = words("src lib libs js javascript javascripts scripts css include")
_PARENTS_OF_MEMBERS = words("packages crates libs modules commands")
_PACKAGED_BY_NAMESPACE = (".cs", ".java", ".kt", ".scala")  # their libraries come as binaries, not as copies
_FILES_OF_A_WEB_APP = words("models.py views.py apps.py")
_TEST_CODE = (
    r"""\b(?:describe|it|test|suite|context)(?:\.\w++)?[ (]++["'`]|\b[Aa]ssert|\bexpect ?[({]|\.should\b"""
    r"|\b(?:EXPECT|ASSERT|XCT|REQUIRE|TEST)|@Test|#\[test|\[(?:Fact|Test)|\btesting\.[TB]\b|\b(?:jest|vi)\."
)


class _Judge:
    def __init__(
        self, files: Files, workspace: Workspace, conventions: Conventions, submodules: Sequence[str]
    ) -> None:
        self._files, self._conventions, self._submodules = files, conventions, set(submodules)
        packages = [package for package in workspace.packages if package.ecosystem != "tsconfig"]
        self._packages = {"", *(package.folder for package in packages)}
        # A submodule's code is vendored whatever a workspace lists, its own included.
        borrowed = tuple(f"{folder}/" for folder in submodules)
        self._members = {folder for folder in workspace.members if not f"{folder}/".startswith(borrowed)}
        # A folder may hold a test project beside the project that it tests.
        others = {"", *(package.folder for package in packages if package.purpose != "test")}
        self._test_projects = self._packages - others

    def settle(self, path: str, parent: Folder, folder: Folder) -> Folder:
        name = folder.name
        if path in self._submodules:
            return folder._replace(origin=LIKELY_VENDORED)
        if parent.in_main or (parent.origin and not parent.origin.is_searched):
            return folder
        if name in VENDOR_NAMES and not parent.origin:
            return folder._replace(origin=self._vendor_origin(path, parent, folder))
        if name in DEPENDENCY_NAMES and not folder.origin and self._holds_copies(path):
            return folder._replace(origin=LIKELY_VENDORED)
        if path in self._members and folder.origin == LIKELY_VENDORED and not self._holds_copies(path):
            folder = folder._replace(origin=None)
        if folder.role is not None:
            return folder
        if name == "test" and not parent.nested_test and self._is_feature_named_test(path, parent):
            return folder._replace(nested_test=False)
        is_beside_code = folder_of(path) in self._packages or parent.name == "resources"
        if is_beside_code and (name == "spec" or name in FIXTURE_NAMES) and self._is_for_tests(path, name):
            return folder._replace(role=Role.TEST)
        return folder._replace(role=Role.TEST) if path in self._test_projects else folder

    def _inside(self, path: str) -> list[str]:
        """Relative to the folder."""
        return [file[len(path) + 1 :] for file in starting_with(self._files.paths, f"{path}/")[:_SEEN_NAMES]]

    def _samples(self, path: str) -> list[str]:
        """The openings of a few files of code, the shallowest first."""
        code = [name for name in self._inside(path) if self._conventions.is_code(name)]
        code = [name for name in code if not self._conventions.test_name(name.rpartition("/")[2])]
        samples = []
        for name in sorted(code, key=lambda name: name.count("/"))[:_SAMPLED_FILES]:
            with suppress(ValueError):  # indexing reports a file that cannot be read
                samples.append(self._files.text(f"{path}/{name}")[:_SAMPLED_CHARACTERS])
        return samples

    def _holds_copies(self, path: str) -> bool:
        inside = self._inside(path)
        names = [name.rpartition("/")[2] for name in inside]
        has_projects = any("/" in name and name.rpartition("/")[2] in _MANIFESTS for name in inside)
        if path in self._members:  # its own licence shows nothing, but one in a folder of dependencies does
            return folder_of(path).rpartition("/")[2].lower() in DEPENDENCY_NAMES and _has_traces(names)
        return has_projects or _has_traces(names)

    def _vendor_origin(self, path: str, parent: Folder, folder: Folder) -> Origin | None:
        inside = self._inside(path)
        if path in self._members:
            return None
        if self._holds_copies(path):
            return VENDORED
        if folder.origin:  # at the top, or among a site's assets
            return None if len(_FILES_OF_A_WEB_APP.intersection(inside)) > 1 else folder.origin
        stem = folder.name[:5]  # `vendor_payout.py`, `ThirdPartyLogin.cs`
        if any(stem in name.lower() or name.endswith(_PACKAGED_BY_NAMESPACE) for name in inside):
            return None
        if self._uses_the_project(path):
            return None
        if folder_of(path) in self._packages:
            return LIKELY_VENDORED if any("/" not in name for name in inside) else VENDORED
        is_likely = parent.name in _PARENTS_OF_COPIES or folder.name not in ("vendor", "vendors")
        return LIKELY_VENDORED if is_likely else None

    def _uses_the_project(self, path: str) -> bool:
        """A copy of another project imports nothing from around it."""
        if all("/" in name for name in self._inside(path)):
            return False  # `../` would only lead from one of its folders to another
        outward = r"""(?:from|require\(|import) ?["'](?:\.\./|[@~]/)|\bfrom \.\.|\buse crate::"""
        return any(re.search(outward, sample) for sample in self._samples(path))

    def _is_feature_named_test(self, path: str, parent: Folder) -> bool:
        if folder_of(path) in self._packages or not (parent.in_code or parent.name in _PARENTS_OF_MEMBERS):
            return False
        # Helpers and fixtures lie among the tests that use them. A feature has at most a test for each file.
        names = [name for name in self._inside(path) if "/" not in name and self._conventions.is_code(name)]
        tests = {self._conventions.tested_stem(name) for name in names if self._conventions.test_name(name)}
        others = {self._conventions.tested_stem(n) for n in names if not self._conventions.test_name(n)}
        if not (others or path in self._members) or tests - others:
            return False
        return not any(re.search(_TEST_CODE, sample) for sample in self._samples(path))

    def _is_for_tests(self, path: str, name: str) -> bool:
        inside = self._inside(path)
        if name == "spec":  # or else it is a specification
            return any(self._conventions.test_name(file.rpartition("/")[2]) for file in inside)
        return "__init__.py" not in inside and path not in self._members


def _has_traces(names: Sequence[str]) -> bool:
    return bool(re.search(_TRACES_OF_A_COPY, "\n".join(names)))


def judge_folders(
    files: Files, workspace: Workspace, conventions: Conventions, submodules: Sequence[str]
) -> dict[str, Folder]:
    """Every folder by its path, parents first."""
    judge = _Judge(files, workspace, conventions, submodules)
    folders = {"": TOP_FOLDER}
    for path in dict.fromkeys(map(folder_of, files.paths)):
        unseen = []
        while path not in folders:
            unseen.append(path)
            path = folder_of(path)
        for path in reversed(unseen):
            above, _, name = path.rpartition("/")
            folders[path] = judge.settle(path, folders[above], folders[above].below(name))
    return folders
