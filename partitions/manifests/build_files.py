"""The subsystems that the build files of Bazel, Buck, Pants and CMake mark.

Nearly every folder of such a tree has a build file, so a subsystem is the outermost folder that builds
code of its own. Those above it only gather others, and those inside it are its parts.
"""

from collections import Counter
from collections.abc import Iterable, Set

from partitions.domains import MIN_MEMBER_FILES
from partitions.manifests.formats import HASH_COMMENTS, QUOTED, check_brackets
from partitions.manifests.joining import unreadable, within_limit
from partitions.manifests.reader import Files, folder_of

MAX_SUBSYSTEMS = 256  # more are single libraries, and the folders that gather them are the subsystems
_CMAKE = "CMakeLists.txt"
_ENDINGS = tuple(f"/{name}" for name in ("BUILD", "BUILD.bazel", "BUILD.pants", "BUCK", "TARGETS", _CMAKE))
# Comments and strings, whose brackets do not count.
_STARLARK_TEXT = rf"""{HASH_COMMENTS}|("{{3}}|'{{3}})(?s:\\.|(?!\1).)*+\1?|{QUOTED}"""
_CMAKE_TEXT = rf'#?\[(=*+)\[(?s:.*?)(?:\]\1\]|\Z)|{HASH_COMMENTS}|\\.|"(?s:[^"\\]|\\.)*+"?'


def built_folders(
    files: Files, folders: Iterable[str], sources: Set[str], settled: Set[str]
) -> tuple[set[str], list[str]]:
    """Return these subsystems' folders, and warnings. The root is not one.

    `folders` has every folder, parents first. Build files in or below the `settled` ones are passed over.
    """
    scripts = {folder_of(path): path for path in files.paths if path.endswith(_ENDINGS)}
    if not scripts:
        return set(), []
    found = _few_enough(_outermost(scripts.keys(), folders, sources, settled))
    warnings = []
    for folder in sorted(found & scripts.keys()):
        try:
            _check(scripts[folder], files)
        except ValueError as error:
            found.remove(folder)
            warnings.append(unreadable(scripts[folder], error))
    return found, within_limit(warnings)


def _outermost(marked: Set[str], folders: Iterable[str], sources: Set[str], settled: Set[str]) -> list[str]:
    builder = {"": ""}  # of each folder: the nearest one that is marked or settled
    for folder in filter(None, folders):
        builder[folder] = folder if folder in marked or folder in settled else builder[folder_of(folder)]
    own_sources = Counter(builder[folder_of(path)] for path in sources if not path.endswith(_ENDINGS))
    found, taken = [], set(settled)
    for folder in builder:
        if folder in taken or folder_of(folder) in taken:
            taken.add(folder)
        elif folder in marked and own_sources[folder] >= MIN_MEMBER_FILES:
            taken.add(folder)
            found.append(folder)
    return found


def _few_enough(folders: Iterable[str]) -> set[str]:
    """Replace the deepest folders by their parents, until they are within the limit."""
    found = set(folders)
    while len(found) > MAX_SUBSYSTEMS:
        deepest = max(folder.count("/") for folder in found)
        found = {folder_of(folder) if folder.count("/") == deepest else folder for folder in found}
    return found - {""}


def _check(path: str, files: Files) -> None:
    if path.endswith(_CMAKE):
        check_brackets(files.text(path), _CMAKE_TEXT, "()")
    else:
        check_brackets(files.text(path), _STARLARK_TEXT)
