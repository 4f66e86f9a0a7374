"""The project's own name, which reporters write whatever is wrong. A file that shares it is no likelier."""

import re

from msgspec import structs

from coordinator.issue.patterns import lazy
from domain_workers.text.clues import Clues
from partitions.manifests.workspace import Workspace

_WORD = lazy(r"(?<![\w./\\@-])[A-Za-z][\w-]*+(?:\.js)?(?![\w(/\\]|[.:]++\w)", re.ASCII)


def without_project_name(clues: Clues, workspace: Workspace) -> Clues:
    """A member's name still counts, since it tells which part is meant, unless it passes for a file's."""
    members = {package.name.lower() for package in workspace.packages if not package.purpose}
    roots = {package.name.rpartition("/")[2] for package in workspace.packages if not package.folder}

    def is_own(word: str) -> bool:
        if not word.endswith(".js"):
            return word in roots  # in its own case: `Flask` is a class of `flask`
        stem = word.removesuffix(".js")
        return (
            word.lower() in members or stem.lower() in roots or (stem.istitle() and stem.lower() in members)
        )

    def without(text: str) -> str:
        def kept(word: re.Match[str]) -> str:
            is_code = text.endswith("`", 0, word.start()) and not word[0].endswith(".js")
            return "" if is_own(word[0]) and not is_code else word[0]

        return _WORD.sub(kept, text)

    return structs.replace(
        clues,
        title=without(clues.title),
        prose=without(clues.prose),
        output=without(clues.output),
        paths=tuple(named for named in clues.paths if named.line or not is_own(named.path)),
        mentions=tuple(m for m in clues.mentions if m.in_code or m.called or not is_own(".".join(m.parts))),
    )
