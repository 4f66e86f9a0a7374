"""A partition gives each file of a snapshot its role, and its domain or the reason why it is not searched.

`wherefix.toml` has the last word on a role, then `.gitattributes`, then the manifests and the conventions.
"""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from partitions.config import Config, idle_globs, matcher
from partitions.domains import divide
from partitions.globs import starting_with
from partitions.manifests.build_files import built_folders
from partitions.manifests.reader import Files, folder_of
from partitions.manifests.workspace import Workspace
from partitions.roles import FOREIGN_ROLES, Conventions, is_media, origin_of
from partitions.roles.attributes import Marks, read_attributes
from partitions.roles.folders import BUILD_LITTER, GENERATED, LIKELY_VENDORED, Folder, Role
from partitions.roles.ownership import judge_folders


class Partition(Struct, frozen=True):
    roles: dict[str, Role]  # every path that is not excluded
    domains: dict[str, list[str]]  # the paths to index; names and paths are sorted
    skipped: dict[str, str]  # every other path, with the reason
    hand_written: list[str]  # declared so, which overrules what their content suggests
    warnings: list[str]


def partition(
    files: Files,
    config: Config,
    conventions: Conventions,
    workspace: Workspace,
    submodules: Sequence[str] = (),
) -> Partition:
    """Give each file its role and its domain.

    The folders in `submodules` hold vendored code, and each is a domain.
    """
    folders = judge_folders(files, workspace, conventions, submodules)
    submodule_of = {
        path: folder for folder in submodules for path in starting_with(files.paths, f"{folder}/")
    }
    marks, warnings = read_attributes(files)
    is_excluded = matcher(config.exclude)
    role_rules = [(role, matcher(globs)) for role, globs in reversed(config.roles)]
    domain_rules = [(name, matcher(globs)) for name, globs in reversed(config.domains)]
    roles: dict[str, Role] = {}
    skipped: dict[str, str] = {}
    hand_written: list[str] = []
    undivided: list[str] = []
    domains: defaultdict[str, list[str]] = defaultdict(list)
    for path in files.paths:
        if is_excluded(path):
            skipped[path] = config.exclusion
            continue
        own_marks = marks.get(path, {})
        role, is_searched = _judge(path, folders[folder_of(path)], own_marks, conventions)
        is_declared = own_marks.get("generated") is False
        for chosen, matches in role_rules:
            if matches(path):
                role, is_searched = chosen, chosen not in FOREIGN_ROLES
                is_declared = chosen is Role.SOURCE
                break
        roles[path] = role
        if not is_searched or is_media(path):
            skipped[path] = "media or compiled file" if is_searched else role.name.lower()
            continue
        if is_declared:
            hand_written.append(path)
        name = next((name for name, matches in domain_rules if matches(path)), None) if domain_rules else None
        if submodule_of and not name and role in FOREIGN_ROLES:
            name = submodule_of.get(path)
        (domains[name] if name else undivided).append(path)

    packages, gathered = _packages(workspace, folders)
    sources = {path for path in undivided if roles[path] is Role.SOURCE}
    built, broken = built_folders(files, folders, sources, packages | gathered)
    for name, paths in divide(undivided, sources, packages | built, gathered).items():
        domains[name] += paths
    warnings = [*idle_globs(config, files.paths), *workspace.warnings, *broken, *warnings]
    in_order = {name: sorted(domains[name]) for name in sorted(domains)}
    return Partition(roles, in_order, skipped, hand_written, warnings)


def _judge(path: str, folder: Folder, marks: Marks, conventions: Conventions) -> tuple[Role, bool]:
    origin = origin_of(path, folder)
    if not marks:
        return conventions.judge(path, folder, origin)
    if origin and marks.get(origin.role.name.lower()) is False and origin != BUILD_LITTER:
        origin = None
    if origin is None:
        origin = LIKELY_VENDORED if marks.get("vendored") else GENERATED if marks.get("generated") else None
    if marks.get("documentation") and folder.role is None:
        folder = folder._replace(role=Role.DOCS)
    elif marks.get("documentation") is False and folder.role is Role.DOCS:
        folder = folder._replace(role=None, nested_docs=False)
    role, is_searched = conventions.judge(path, folder, origin)
    if role is Role.VENDORED and origin == LIKELY_VENDORED and folder.origin is None and not is_searched:
        # Projects mark their own tests and docs as vendored, to keep them out of the language statistics.
        return conventions.judge(path, folder, None)
    return role, is_searched


def _packages(workspace: Workspace, folders: dict[str, Folder]) -> tuple[set[str], set[str]]:
    """The folders of the packages that are subsystems, and all folders of examples and templates."""
    listed = set(workspace.members)
    real = [one for one in workspace.packages if one.ecosystem != "tsconfig"]
    templates = {one.folder for one in real if one.purpose == "example"} - listed
    gathered: set[str] = set()
    for path, folder in folders.items():
        if folder.example or path in templates or (path and folder_of(path) in gathered):
            gathered.add(path)
    # A package without a name or a list only sets options for its folder, as `{"type": "module"}` does.
    subsystems = {
        one.folder
        for one in real
        if (one.name or one.folder in listed) and one.folder in folders and folders[one.folder].role is None
    }
    return subsystems - gathered - {""}, gathered
