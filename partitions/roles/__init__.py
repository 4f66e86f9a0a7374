"""A role says what a file is for, judged from its path alone by the conventions of common languages.

The two mistakes differ in cost: a helper taken for source is one more candidate, while source taken for
a test or for vendored code can never be the answer. So a name that could be either is source.
"""

import re
from collections.abc import Mapping, Set

from partitions.manifests.workspace import Purpose
from partitions.roles.folders import (
    BUILD_LITTER,
    GENERATED,
    VENDOR_NAMES,
    VENDORED,
    Folder,
    Origin,
    folder_at,
    holds_templates,
    words,
)
from partitions.roles.folders import Role as Role

FOREIGN_ROLES = (Role.GENERATED, Role.VENDORED)  # of files that the project's authors did not write

# Languages that have no module of their own, and so bring no conventions.
_OTHER_CODE = dict.fromkeys(words("groovy ps1 psm1 pl lua sql proto"), "")
_OTHER_PROSE = words("rdoc texi pod")
_SETTINGS = words(
    "toml yaml yml json jsonc json5 ini cfg conf properties xml gradle cmake mk bazel bzl env plist in"
)
_TEMPLATES = words("j2 jinja jinja2 tmpl tpl template mustache hbs ejs erb eex ftl fm vm tt t4 in mako gyb")
_MEDIA = words(
    "png jpg jpeg gif bmp ico icns webp avif tif tiff svg svgz psd eps pdf ttf otf woff woff2 eot pfb "
    "mp3 mp4 wav ogg flac webm mov avi zip gz tgz bz2 xz zst lzma 7z rar tar jar war whl egg deb rpm apk dmg "
    "pyc pyo pyd class o a so dylib dll exe lib rlib wasm mo npy npz pkl pickle h5 parquet onnx pt "
    "safetensors gguf sqlite sqlite3 doc docx xls xlsx ppt pptx"
)
# gettext's catalogues are among them, since the code holds their texts.
_LITTER_EXTENSIONS = words("po pot lock lockb snap ambr")
_LITTER_NAMES = words(
    "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum go.work.sum gradle.lockfile pylock.toml "
    "packages.lock.json package.resolved"
)
_LITTER_ENDINGS = (".min.js", ".min.mjs", ".min.css", "-min.js", ".js.map", ".mjs.map", ".css.map", ".ts.map")
_GENERATED_ENDINGS = (
    *(".pb.go", ".pb.gw.go", ".pb.cc", ".pb.h", ".pb.swift", ".pb.ex", "_pb2.py", "_pb2.pyi", "_pb2_grpc.py"),
    *("_pb.js", "_pb.ts", "_pb.d.ts", "_pb.rb", "_generated.go", ".gen.go", ".generated.ts", ".gen.ts"),
    *(".g.cs", ".designer.cs", ".generated.cs", ".g.dart", ".freezed.dart", ".bundle.js", ".umd.js"),
)
_BUILT_FOR_THE_WEB = (".js", ".mjs", ".cjs", ".d.ts", ".css", ".html")
_CONFIG_NAMES = words(
    "makefile gnumakefile dockerfile containerfile jenkinsfile procfile pipfile justfile codeowners "
    "go.mod go.work cmakelists.txt meson.build build.gradle.kts settings.gradle.kts configure.ac setup.py"
)
_DOCS_NAMES = words("readme license licence copying notice authors contributors contributing install")
_CHANGELOG_NAME = re.compile(
    r"(change_?log|changes|history|news|releases?|release[-_]?notes|whats[-_]?new)\b"
)
_TOOL_CONFIG_NAME = re.compile(r".+\.conf(ig)?\.[cm]?[jt]s$|(requirements|constraints).*\.txt$|dockerfile\.")
# Storybook's stories, Cypress's and other end-to-end tests, and the integration tests of the JVM.
_OTHER_TEST_NAME = re.compile(
    r"(.+)\.(?:stories|story|cy|e2e)\.(?:[cm]?[jt]sx?|vue|svelte)"
    r"|(.*[a-z0-9])IT(?:Case)?\.(?:java|kt|scala|groovy)"
)
_OTHER_TEST_MARKS = (".stor", ".cy.", ".e2e.", "IT")
_LOCALE_FOLDERS = words("locale locales lang langs i18n l10n translations")  # where `cy` is Welsh
_TEST_AFFIX = re.compile(r"^(?:unit)?test[_-]|^Test(?=[A-Z])|[_-]tests?$|(?<=[a-z0-9])(?:Tests?|Spec|IT)$")


def _extension(name: str) -> str:
    stem, _, extension = name.rpartition(".")
    return extension if stem else ""


def is_media(path: str) -> bool:
    """Images, fonts, archives and compiled files, which need not be read."""
    return _extension(path.rpartition("/")[2]).lower() in _MEDIA


def is_example(path: str) -> bool:
    """Examples, demos, benchmarks and tutorials: code that uses the project and is seldom the cause."""
    return folder_at(path.rpartition("/")[0]).example


def is_template(path: str) -> bool:
    folder, _, name = path.lower().rpartition("/")
    return _extension(name) in _TEMPLATES or holds_templates(folder)


def origin_of(path: str, folder: Folder) -> Origin | None:
    name = path.rpartition("/")[2].lower()
    if folder.origin == VENDORED:
        return VENDORED
    if _extension(name) in _LITTER_EXTENSIONS or name in _LITTER_NAMES or name.endswith(_LITTER_ENDINGS):
        return BUILD_LITTER
    is_generated = name.endswith(_GENERATED_ENDINGS) or name.startswith("zz_generated")
    is_generated = is_generated or (folder.in_dist and name.endswith(_BUILT_FOR_THE_WEB))
    return folder.origin or (GENERATED if is_generated else None)


def purpose_of(manifest: str) -> Purpose | None:
    """What the folders around a manifest say about its package. None if it is not worth reading."""
    path = manifest.rpartition("/")[0]
    folder, outer = folder_at(path), path.lower().split("/")[:-1]
    if (folder.origin and not folder.origin.is_searched) or VENDOR_NAMES.intersection(outer):
        return None
    if folder.role is Role.TEST or "test" in outer:
        return "test"
    if folder.example or holds_templates(path):
        return "example"
    return "borrowed" if folder.origin else ""


class Conventions:
    """Judges paths, given what the languages say about their files, each by its extension."""

    def __init__(self, code: Mapping[str, str], prose: Set[str], ships_test_packages: Set[str]) -> None:
        """`code` has the pattern of a test's name."""
        self._test_names = {end: re.compile(names) for end, names in (_OTHER_CODE | dict(code)).items()}
        self._prose, self._ships_test_packages = _OTHER_PROSE | prose, ships_test_packages

    @property
    def fingerprint(self) -> str:
        """Changes with what the languages say, for the keys of cached verdicts."""
        tests = sorted((end, names.pattern) for end, names in self._test_names.items())
        return repr((tests, sorted(self._prose), sorted(self._ships_test_packages)))

    def is_code(self, path: str) -> bool:
        return _extension(path.rpartition("/")[2]).lower() in self._test_names

    def test_name(self, name: str) -> re.Match[str] | None:
        pattern = self._test_names.get(_extension(name).lower())
        if pattern and (found := pattern.fullmatch(name)):
            return found
        return _OTHER_TEST_NAME.fullmatch(name) if any(map(name.__contains__, _OTHER_TEST_MARKS)) else None

    def role_of(self, path: str) -> Role:
        """For a path on its own, as in an issue or a commit. A partition knows more of its own paths."""
        folder = folder_at(path.rpartition("/")[0])
        return self.judge(path, folder, origin_of(path, folder))[0]

    def judge(self, path: str, folder: Folder, origin: Origin | None) -> tuple[Role, bool]:
        """A file's role, and whether it is searched."""
        if origin and not origin.is_searched:
            return origin.role, False
        role = self._own_role(path, folder)
        if origin is None or (origin == GENERATED and role is Role.TEST):
            return role, True
        # Another project's tests, docs and settings are never this one's fix.
        return origin.role, origin == GENERATED or role is Role.SOURCE

    def _own_role(self, path: str, folder: Folder) -> Role:
        parent, _, cased_name = path.rpartition("/")
        name = cased_name.lower()
        extension = _extension(name)
        if folder.role is not None:
            return folder.role
        if folder.in_main and extension in self._test_names:
            return Role.SOURCE
        if self.test_name(cased_name) and not (folder.name in _LOCALE_FOLDERS and ".cy." in name):
            return Role.TEST
        if folder.nested_test and extension not in self._ships_test_packages:
            return Role.TEST
        if name in _CONFIG_NAMES or _TOOL_CONFIG_NAME.match(name):
            return Role.CONFIG
        if extension in self._test_names:
            return Role.SOURCE
        if extension in self._prose or folder.nested_docs or self._is_changelog(folder, name, extension):
            return Role.DOCS
        if extension in _SETTINGS or name.startswith(".") or parent.startswith("."):
            return Role.CONFIG
        if name.removesuffix(".txt") in _DOCS_NAMES or (extension == "txt" and not parent):
            return Role.DOCS
        return Role.SOURCE

    def is_changelog(self, path: str) -> bool:
        """Change logs, release notes and news fragments."""
        parent, _, name = path.lower().rpartition("/")
        return (
            self._is_changelog(folder_at(parent), name, _extension(name)) and self.role_of(path) is Role.DOCS
        )

    def _is_changelog(self, folder: Folder, name: str, extension: str) -> bool:
        if folder.changelog:
            return extension not in self._test_names and extension not in _MEDIA
        return (extension in self._prose or extension in ("", "txt")) and bool(_CHANGELOG_NAME.match(name))

    def tested_stem(self, path: str) -> str:
        """The lower-cased stem of the file that a test is named after. Any other file gives its own stem."""
        name = path.rpartition("/")[2]
        named = self.test_name(name)
        if named and named.lastindex:
            return named[named.lastindex].lower()
        return _TEST_AFFIX.sub("", name.rpartition(".")[0] or name).lower()
