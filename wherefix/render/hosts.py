"""Links to the code host, at the commit that was searched. They take only names from the remote's URL."""

import re
from typing import NamedTuple
from urllib.parse import quote

from coordinator.result import Place, Result
from io_bounded.snapshot.repository import Snapshot


class _Forms(NamedTuple):
    file: str
    commit: str


_HOSTS = {
    "github.com": _Forms("blob/{commit}/{path}{plain}#L{line}", "commit/{commit}"),
    "gitlab.com": _Forms("-/blob/{commit}/{path}{plain}#L{line}", "-/commit/{commit}"),
    "bitbucket.org": _Forms("src/{commit}/{path}#lines-{line}", "commits/{commit}"),
    "codeberg.org": _Forms("src/commit/{commit}/{path}#L{line}", "commit/{commit}"),
}
_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git|git\+ssh)://(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+)?/|(?:[^/@:]*@)?(?P<scp>[\w.-]+):/?)"
    r"(?P<project>[\w.-]+(?:/[\w.-]+?)+?)(?:\.git)?/?",
    re.ASCII,
)
_RENDERED = (".md", ".markdown", ".rst", ".adoc", ".ipynb", ".csv")  # shown without line numbers by default


class Links:
    """Each method gives an address, or "" where there is none to be sure of."""

    def __init__(self, snapshot: Snapshot | None) -> None:
        self._snapshot, self._project, self._forms = snapshot, "", _Forms("", "")
        remote = (
            _REMOTE.fullmatch(snapshot.repository.log.remote_url()) if snapshot and snapshot.commit else None
        )
        host = (
            re.sub(r"^(?:www|ssh|altssh)\.", "", (remote["host"] or remote["scp"]).lower()) if remote else ""
        )
        if remote and host in _HOSTS and ".." not in remote["project"].split("/"):
            self._project, self._forms = f"https://{host}/{remote['project']}/", _HOSTS[host]

    def commit(self, commit: str) -> str:
        return self._project and self._project + self._forms.commit.format(commit=commit)

    def place(self, place: Place) -> str:
        return self.file(place.path, place.line)

    def finding(self, result: Result, place: Place) -> str:
        """The commit is the one before the change, so it lacks the lines of a changed file."""
        return "" if result.completion and place.path in result.completion.changed else self.place(place)

    def file(self, path: str, line: int = 1) -> str:
        snapshot = self._snapshot
        if not (self._project and snapshot and snapshot.commit and path in snapshot.blobs):
            return ""
        if snapshot.repository.log.blob_at(snapshot.commit, path) != snapshot.blobs[path]:
            return ""  # edited since, so the host has other lines
        plain = "?plain=1" * path.lower().endswith(_RENDERED)
        encoded = quote(path, errors="replace")
        return self._project + self._forms.file.format(
            commit=snapshot.commit, path=encoded, line=line, plain=plain
        )
