"""`build.sbt`: the projects of a build. It is Scala, and only what it states in literals is read."""

import re

from partitions.manifests.formats import JSON_STRING, SLASH_COMMENTS, check_brackets, without_comments
from partitions.manifests.reader import Declared, Files, Members, Reader, folder_of, places
from partitions.manifests.workspace import Package

# `project`, `crossProject(...)`, `Project("id", ...)`, or the build's own helper such as `baseProject(...)`.
_PROJECT = r"\s++`?([\w-]++)`?\s*+(?::\s*+[\w.]++\s*+)?=[\s(]*+(?:\w++\.)?\w*?[pP]roject(?:Matrix)?\b"

_FOLDER = r'(?:\bin[\s(]++|Project\([^,()]*+,\s*+(?:base\s*+=\s*+)?)file\("([^"\n]*+)"\)'
# Comments, strings and characters, whose brackets do not count. A lone apostrophe starts a symbol.
_TEXT = rf"""{SLASH_COMMENTS}|"{{3}}(?s:.*?)(?:"{{3,}}|\Z)|{JSON_STRING}|'\\?.'"""


def _read(path: str, files: Files) -> Declared:
    text, folder = files.text(path), folder_of(path)
    check_brackets(text, _TEXT)
    yield Package("sbt", folder, folder.rpartition("/")[2])
    for definition in re.split(r"\b(?:val|def)\b", without_comments(text, SLASH_COMMENTS)):
        if project := re.match(_PROJECT, definition):
            # Without a folder of its own choice, a project lies in the one that is named like its value.
            given = re.search(_FOLDER, definition)
            for place in places(folder, given[1] if given else project[1]):
                if place != folder and files.has_folder(place):
                    yield Package("sbt", place, project[1])
                    yield Members("sbt", "", [place])


SBT = (Reader("build.sbt", _read),)
