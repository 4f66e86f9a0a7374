"""`project.json`: a project of an Nx workspace, in any language."""

from partitions.manifests.formats import parse_jsonc, string
from partitions.manifests.reader import Declared, Files, Reader, folder_of
from partitions.manifests.workspace import Package


def _read(path: str, files: Files) -> Declared:
    folder = folder_of(path)
    if any(files.above(folder, "nx.json")):  # many other tools have a file of this name
        name = string(files.parsed(path, parse_jsonc).get("name"))
        yield Package("nx", folder, name or folder.rpartition("/")[2])


NX = (Reader("project.json", _read),)
