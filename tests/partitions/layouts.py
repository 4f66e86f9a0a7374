from domain_workers.languages import conventions, manifest_readers
from partitions.config import parse_config
from partitions.manifests.joining import read_workspace
from partitions.manifests.reader import Files
from partitions.partition import partition
from partitions.roles import purpose_of


def layout(paths=(), texts=None, config="", submodules=()):
    """The partition of empty files at `paths`, and of the files in `texts`."""
    texts = texts or {}
    files = Files(sorted({*paths, *texts}), lambda path: texts.get(path, "").encode())
    workspace = read_workspace(files, manifest_readers(), purpose_of)
    return partition(files, parse_config(config.encode()), conventions(), workspace, submodules)


def verdicts(paths=(), texts=None):
    """Each path's role, or `skipped`."""
    found = layout(paths, texts)
    return {
        path: "skipped" if path in found.skipped else found.roles[path].name.lower() for path in found.roles
    }
