"""Issues from GitHub or GitLab, through the user's own `gh` or `glab`, which hold the credentials.

The programs run in the repository and choose its remote themselves. They take only a remote on a host that
the user has set them up for, so a repository cannot send them, or a token, to a server of its choice.
"""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from itertools import count
from pathlib import Path

from io_bounded.credentials.masking import masked_text
from io_bounded.errors import WherefixError
from io_bounded.snapshot.repository import Repository

_SECONDS = 900  # twenty thousand issues take minutes, and a dead connection must not hang a job
_GITLAB_PAGE = 100  # the most issues that its API gives at once
_NUMBER = re.compile(r"#?([0-9]+)")
# A `Path` leaves one slash after the scheme. The query and the fragment only point into the page.
_ADDRESS = re.compile(
    r"(?P<scheme>https?)://?(?P<rest>[\w.-]+(?::\d+)?(?:/[\w.-]+){2,}/(?:issues|work_items)/[0-9]+)/?(?:[?#].*)?",
    re.ASCII,
)
_FORCING_COLOUR = ("GH_FORCE_TTY", "CLICOLOR_FORCE")
# No question, no colour, and no traffic but to the tracker.
_PLAIN = {
    "NO_COLOR": "1",
    "GH_PROMPT_DISABLED": "1",
    "GH_NO_UPDATE_NOTIFIER": "1",
    "GH_TELEMETRY": "false",
    "GLAB_CHECK_UPDATE": "false",
    "GLAB_SEND_TELEMETRY": "false",
}
_NOT_LOGGED_IN = re.compile(r"auth login|\b401\b")


def issue_reference(argument: str) -> str | None:
    """Return the number or the address that an argument gives, if it is one."""
    if number := _NUMBER.fullmatch(argument):
        return number[1]
    address = _ADDRESS.fullmatch(argument)
    return f"{address['scheme']}://{address['rest']}" if address else None


def fetch_issue(reference: str, repo: Path) -> bytes:
    """Return the issue with its comments, as the tracker's JSON. `reference` is from `issue_reference`."""

    def view(program: str, root: Path) -> bytes:
        flags = ["--json", "title,body,comments"] if program == "gh" else ["--comments", "--output", "json"]
        return _run(program, ["issue", "view", reference, *flags], root)

    return _ask(view, f"issue {reference}", repo, "" if reference.isdecimal() else reference)


def fetch_open_issues(repo: Path, limit: int) -> bytes:
    """Return the open issues as pages of JSON. Listing stops once there are `limit` of them."""

    def list_open(program: str, root: Path) -> bytes:
        if program == "gh":
            flags = ["--limit", str(limit), "--json", "number,title,body,url,createdAt"]
            return _run(program, ["issue", "list", *flags], root)
        pages = []
        for number in count(1):
            flags = ["--per-page", str(_GITLAB_PAGE), "--page", str(number), "--output", "json"]
            pages.append(_run(program, ["issue", "list", *flags], root))
            if len(json.loads(pages[-1])) < _GITLAB_PAGE or number * _GITLAB_PAGE >= limit:
                break
        return b"".join(pages)

    return _ask(list_open, "the open issues", repo, "")


def _ask(request: Callable[[str, Path], bytes], wanted: str, repo: Path, address: str) -> bytes:
    repository = Repository(repo)
    causes = []
    for program in _programs_for(address, repository.log.remote_url()):
        try:
            return request(program, repository.root)
        except WherefixError as error:
            causes.append(str(error))
    raise WherefixError(f"cannot get {wanted}: {'; and '.join(causes)}")


def _programs_for(address: str, remote: str) -> list[str]:
    """Return the programs to try. The name of a company's own host may not tell which one it needs."""
    found = re.match(r"(?:[\w+]+://)?(?:[^/@]*@)?([^/:]*)", address or remote)
    host = found[1].lower() if found else ""
    if "/-/" in address or "gitlab" in host:
        return ["glab"]
    return ["gh"] if address or "github" in host else ["gh", "glab"]


def _run(program: str, arguments: list[str], root: Path) -> bytes:
    """Return the JSON that the program prints."""
    path = shutil.which(program)
    if path is None:
        raise WherefixError(f"`{program}` is not installed (install it, or save the text and name that file)")
    environment = {name: value for name, value in os.environ.items() if name not in _FORCING_COLOUR}
    try:
        done = subprocess.run(
            [Path(path).absolute(), *arguments],
            cwd=root,
            env=environment | _PLAIN,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise WherefixError(f"`{program}` could not be run ({error})") from error
    if done.returncode:
        said = " ".join(masked_text(done.stderr.decode(errors="replace")).split())
        if _NOT_LOGGED_IN.search(said):
            raise WherefixError(
                f"`{program}` is not logged in there (run `{program} auth login`). It says: {said}"
            )
        raise WherefixError(f"`{program}` says: {said or f'exit status {done.returncode}'}")
    try:
        json.loads(done.stdout)
    except ValueError as error:
        raise WherefixError(f"`{program}` printed no JSON (update it)") from error
    return done.stdout
