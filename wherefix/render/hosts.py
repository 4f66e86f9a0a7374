"""Links to the code host, at the commit that was searched. They take only names from the remote's URL.

Only the user's environment can add a host. The repository cannot.
"""

import os
import re
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from coordinator.result import Place, Result
from io_bounded.errors import WherefixError
from io_bounded.snapshot.repository import Snapshot


class _Forms(NamedTuple):
    file: str
    commit: str


class _Host(NamedTuple):
    kind: str
    address: str  # of its web pages, without a slash at the end


_KINDS = {
    "github": _Forms("blob/{commit}/{path}{plain}#L{line}", "commit/{commit}"),
    "gitlab": _Forms("-/blob/{commit}/{path}{plain}#L{line}", "-/commit/{commit}"),
    "bitbucket": _Forms("src/{commit}/{path}#lines-{line}", "commits/{commit}"),
    "gitea": _Forms("src/commit/{commit}/{path}#L{line}", "commit/{commit}"),
}
_PUBLIC = {
    "github.com": "github",
    "gitlab.com": "gitlab",
    "bitbucket.org": "bitbucket",
    "codeberg.org": "gitea",
}
# GitHub Actions and GitLab CI say which server runs them.
_SERVER_VARIABLES = {"GITHUB_SERVER_URL": "github", "CI_SERVER_URL": "gitlab"}
_SETTING = "WHEREFIX_HOSTS"
_ADDRESS = r"(?P<address>https?://(?P<server>[\w.-]+)(?::\d+)?(?:/[\w.~-]+)*)/?"
_ENTRY = rf"(?P<name>[\w.-]+)=(?P<kind>{'|'.join(_KINDS)})(?::{_ADDRESS})?"
_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git|git\+ssh)://(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+)?/|(?:[^/@:]*@)?(?P<scp>[\w.-]+):/?)"
    r"(?P<project>[\w.-]+(?:/[\w.-]+?)+?)(?:\.git)?/?",
    re.ASCII,
)
_RENDERED = (".md", ".markdown", ".rst", ".adoc", ".ipynb", ".csv")  # shown without line numbers by default


def _hosts() -> dict[str, _Host]:
    """Return the known hosts, by the name that a remote's URL has for each."""
    hosts = {name: _Host(kind, f"https://{name}") for name, kind in _PUBLIC.items()}
    for variable, kind in _SERVER_VARIABLES.items():
        if found := re.fullmatch(_ADDRESS, os.environ.get(variable, ""), re.ASCII):
            hosts[found["server"].lower()] = _Host(kind, found["address"])
    for number, entry in enumerate(os.environ.get(_SETTING, "").replace(",", " ").split(), 1):
        if not (found := re.fullmatch(_ENTRY, entry, re.ASCII)):
            raise WherefixError(  # the entry may hold a password
                f"entry {number} of {_SETTING} is not HOST=KIND or HOST=KIND:URL, as in "
                f"git.example.com=gitlab; the kinds are {', '.join(_KINDS)}"
            )
        name = found["name"].lower()
        hosts[name] = _Host(found["kind"], found["address"] or f"https://{name}")
    return hosts


class Links:
    """Each method gives an address, or "" where there is none to be sure of."""

    def __init__(self, snapshot: Snapshot | None) -> None:
        self._snapshot, self._project, self._forms = snapshot, "", _Forms("", "")
        url = snapshot.repository.log.remote_url() if snapshot and snapshot.commit else ""
        if not (remote := _REMOTE.fullmatch(url)) or ".." in remote["project"].split("/"):
            return
        hosts, name = _hosts(), (remote["host"] or remote["scp"]).lower()
        if host := hosts.get(name) or hosts.get(re.sub(r"^(?:www|ssh|altssh)\.", "", name)):
            # A server below a path has that path in its web remotes too.
            folder = urlsplit(host.address).path.lstrip("/") if url.startswith("http") else ""
            project = remote["project"].removeprefix(f"{folder}/")
            self._project, self._forms = f"{host.address}/{project}/", _KINDS[host.kind]

    def commit(self, commit: str) -> str:
        return self._project and self._project + self._forms.commit.format(commit=commit)

    def place(self, place: Place) -> str:
        return self.file(place.path, place.line)

    def finding(self, result: Result, place: Place) -> str:
        """Return the link to a finding's place, or an empty string if the change edits that file.

        The commit is the one before the change, so it lacks the lines of a changed file.
        """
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
