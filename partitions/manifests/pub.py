"""`pubspec.yaml`: a package of Dart or Flutter, which may list the members of a workspace."""

from partitions.manifests.formats import parse_yaml, string, strings
from partitions.manifests.reader import Declared, Files, Members, Reader, folder_of
from partitions.manifests.workspace import Package


def _read(path: str, files: Files) -> Declared:
    document, folder = files.parsed(path, parse_yaml), folder_of(path)
    yield Package("pub", folder, string(document.get("name")))
    yield Members("pub", folder, strings(document.get("workspace")))


PUB = (Reader("pubspec.yaml", _read),)
