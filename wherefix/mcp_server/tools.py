"""The tools. Their docstrings and annotations are what an agent is told about them.

Each takes a fresh snapshot, so it sees edits, and reads nothing that the snapshot does not hold.
"""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Literal

from msgspec import structs
from pydantic import Field

from coordinator.browse.entities import find_entities
from coordinator.browse.neighbours import neighbourhoods
from coordinator.browse.text import Occurrences, find_text, find_uses
from coordinator.cluster.indexer import Index
from coordinator.ranking.rerank.tokens import BYTES_PER_TOKEN
from coordinator.settings import DEFAULT_TOKENS, DEFAULT_TOP, MAX_TOP, MIN_TOKENS
from domain_workers.graph.links import CALLED_BY, CALLS, Link
from domain_workers.index.analysis import MODULE_NAME
from io_bounded.errors import WherefixError
from io_bounded.listing import compact_listing
from io_bounded.reads import read_lines
from io_bounded.snapshot.repository import Snapshot
from partitions.config import matcher
from wherefix.mcp_server import replies
from wherefix.mcp_server.replies import DEFAULT_CHARS, bounded
from wherefix.questions import checked_globs, include_warnings, make_check, make_question, strings
from wherefix.render.text import inert_lines
from wherefix.session import Session

EdgeType = Literal["HasMember", "ImportedBy", "UsedBy", "ExtendedBy", "ImplementedBy"]
Direction = Literal["both", "callers", "callees", "out", "in"]
Budget = Annotated[
    int, Field(ge=replies.MIN_CHARS, le=replies.MAX_CHARS, description="The reply's budget in characters.")
]
Several = tuple[str, ...] | str | None  # agents write all three
Globs = Annotated[Several, Field(description="Globs in gitignore syntax, such as src/ or *.py.")]
RepoPath = Annotated[str, Field(description="From the repository's root.")]

_MAX_LINES = 500


class Tools:
    def __init__(self, session: Session, rev: str | None) -> None:
        self._session, self._rev = session, rev

    def by_name(self) -> dict[str, Callable[..., str]]:
        return {
            "locate": self.locate,
            "search_vertex": self.search_vertex,
            "search_edge": self.search_edge,
            "read": self.read,
            "list": self.list_files,
            "shortlist": self.shortlist,
            "search_text": self.search_text,
            "check": self.check,
        }

    def locate(
        self,
        issue: Annotated[
            str, Field(description="The issue verbatim: title, body, logs and stack traces.")
        ] = "",
        top: Annotated[int, Field(ge=1, le=MAX_TOP)] = DEFAULT_TOP,
        include: Globs = (),
        exclude: Globs = (),
        rank_tests: Annotated[bool, Field(description="Let test files be candidates too.")] = False,
        max_chars: Budget = DEFAULT_CHARS,
        changed: Annotated[Several, Field(description="Files that are known to change.")] = (),
        diff: Annotated[str | None, Field(description="The change so far, as a unified diff.")] = None,
        diff_base: Annotated[
            str | None, Field(description="Take the change from git: HEAD for the uncommitted edits.")
        ] = None,
        since: Annotated[
            str | None, Field(description="For a regression: the last good tag or commit.")
        ] = None,
    ) -> str:
        """Rank the files, functions and lines that an issue needs changed, with the evidence for each.

        With changed, diff or diff_base, rank what that change has missed, after the findings of check.
        The issue is then optional.
        """
        question = make_question(
            issue,
            rev=self._rev,
            top=top,
            include=include or (),
            exclude=exclude or (),
            rank_tests=rank_tests,
            changed=changed or (),
            diff=diff,
            diff_base=diff_base,
            since=since,
        )
        lines = list(replies.result_lines(self._session.locate(question).result))
        return bounded(lines, max_chars, lambda _: "lower top or raise max_chars")

    def check(
        self,
        base: Annotated[
            str | None, Field(description="By default the default branch. HEAD for the uncommitted edits.")
        ] = None,
        diff: Annotated[str | None, Field(description="A unified diff, in place of the branch.")] = None,
        issue: Annotated[str | None, Field(description="The issue that the change is for, if any.")] = None,
        max_chars: Budget = DEFAULT_CHARS,
    ) -> str:
        """List what the branch and the uncommitted edits have broken or forgotten. Call it before you submit.

        Each finding is `path:line: level: message [kind]`. Nothing is compiled or run, so no finding does not
        mean that the change is complete.
        """
        question = make_check(issue or "", rev=self._rev, base=base, diff=diff)
        lines = list(replies.check_lines(self._session.check(question).result))
        return bounded(lines, max_chars, lambda shown: f"{len(lines) - shown} lines more; raise max_chars")

    def shortlist(
        self,
        issue: Annotated[str, Field(description="The issue verbatim.")],
        include: Globs = (),
        exclude: Globs = (),
        max_chars: Budget = DEFAULT_TOKENS * BYTES_PER_TOKEN,
    ) -> str:
        """Show a map of the candidate files, with excerpts, and a question for you to answer by reading.

        Use it when locate is unsure: reading the code tells apart files that share the same words.
        """
        question = make_question(
            issue, rev=self._rev, top=1, include=include or (), exclude=exclude or (), rank_tests=False
        )
        tokens = max(max_chars // BYTES_PER_TOKEN, MIN_TOKENS)
        answer = self._session.locate(structs.replace(question, shortlist_tokens=tokens))
        if answer.shortlist:
            text = inert_lines(answer.shortlist.prompt)
        else:
            text = "\n".join(replies.result_lines(answer.result))
        return bounded(text.split("\n"), max_chars, lambda _: "raise max_chars")

    def search_text(
        self,
        text: Annotated[str, Field(description="Exact, with its case: a field, a key, a table, a message.")],
        include: Globs = (),
        limit: Annotated[int, Field(ge=1, le=_MAX_LINES)] = 50,
        max_chars: Budget = DEFAULT_CHARS,
    ) -> str:
        """Count and list the lines that hold a text: in code, in tests, in comments, and in other files.

        Each is `path:line in entity: text`. The text must start and end where a word, or a part of a name,
        does.
        """
        found = self._session.with_index(
            self._rev, lambda index: find_text(index, text, _filter(include, index), limit)
        )
        return _listed(found, max_chars, "narrow with include, or raise limit and max_chars")

    def search_vertex(
        self,
        name: Annotated[str, Field(description="Such as total, Cart.total, cart.py or *Cart*.")],
        include: Globs = (),
        limit: Annotated[int, Field(ge=1, le=_MAX_LINES)] = 20,
        max_chars: Budget = DEFAULT_CHARS,
    ) -> str:
        """Find classes, functions, methods, doc sections and files by name or wildcard (* and ?).

        If nothing has the name, near matches are given. Each line is `path:first-last kind name`.
        """
        matches = self._session.with_index(
            self._rev, lambda index: find_entities(index, name, _filter(include, index), limit)
        )
        return bounded(
            replies.match_lines(matches),
            max_chars,
            lambda shown: (
                f"{shown - 1} of {matches.total} shown; narrow the name, or raise limit and max_chars"
            ),
            cut=len(matches.nodes) < matches.total,
        )

    def search_edge(
        self,
        path: RepoPath,
        name: Annotated[
            str, Field(description="A class, function, constant or field of that file; by default the file.")
        ] = MODULE_NAME,
        edge_types: Annotated[tuple[EdgeType, ...] | EdgeType, Field(description="By default all.")] = (),
        direction: Direction = "both",
        max_chars: Budget = DEFAULT_CHARS,
    ) -> str:
        """List what uses a name, and what it uses. For calls alone, set direction to `callers` or `callees`.

        `out` gives the members (HasMember), importers (ImportedBy), callers (UsedBy), subclasses (ExtendedBy)
        and implementers (ImplementedBy). `in` gives the owner, imports, callees, base classes and interfaces.
        Only files have import edges. Edges are resolved by name, without types, and "possibly" marks a user
        that may mean a namesake. Users in tests are left out. A constant or a field gets the lines that spell
        its name.
        """
        file = _inside(path, self._session.root)
        wanted = _links(strings(edge_types), direction)

        def search(index: Index) -> str:
            if found := neighbourhoods(index, file, name, wanted.__contains__):
                lines = list(replies.neighbour_lines(found, wanted))
                cure = "lines more; ask for one edge type or direction, or raise max_chars"
                return bounded(lines, max_chars, lambda shown: f"{len(lines) - shown} {cure}")
            note = "That is no class or function. These lines spell its name, and some may mean a namesake."
            uses = find_uses(index, file, name, _MAX_LINES)
            return _listed(uses, max_chars, "raise max_chars, or call search_text with include", note)

        return self._session.with_index(self._rev, search)

    def read(
        self,
        path: RepoPath,
        start_line: Annotated[int, Field(ge=1)] = 1,
        end_line: Annotated[int | None, Field(ge=1, description="Included; by default the last.")] = None,
        max_chars: Budget = DEFAULT_CHARS,
    ) -> str:
        """Read numbered lines of a text file, with any credential masked by asterisks.

        Links, files of credentials, and files that git ignores or wherefix.toml excludes cannot be read.
        """
        file = _inside(path, self._session.root)
        source = self._session.lines_of(self._rev, file)
        text, cut = read_lines(source, file, start_line, end_line or max(start_line, len(source)), max_chars)
        lines = (text or "the file is empty").split("\n")
        return bounded(lines, max_chars, lambda shown: f"go on with start_line {start_line + shown}", cut)

    def list_files(self, path: RepoPath = ".", max_chars: Budget = DEFAULT_CHARS) -> str:
        """List the files under a folder. Each folder has one line with its files, indented under its parent.

        [+12] counts the files under a folder that the budget left out: list that folder to see them.
        """
        paths = self._session.with_snapshot(self._rev, lambda snapshot: _paths_under(path, snapshot))
        text, cut = compact_listing(paths, max_chars - replies.NOTE_CHARS)
        return bounded(text.split("\n"), max_chars, lambda _: "list a subfolder or raise max_chars", cut)


def _links(edge_types: Sequence[str], direction: Direction) -> list[Link]:
    if direction in ("callers", "callees"):
        return [CALLED_BY if direction == "callers" else CALLS]
    return [
        link
        for link in replies.RELATIVES
        if direction in ("both", "out" if link.forward else "in")
        if not edge_types or link.kind in edge_types
    ]


def _listed(found: Occurrences, max_chars: int, cure: str, *notes: str) -> str:
    lines = [*notes, *replies.occurrence_lines(found)]
    return bounded(lines, max_chars, lambda _: cure, cut=len(found.first) < found.counts.total())


def _filter(include: Several, index: Index) -> Callable[[str], bool]:
    """Globs that match no file are an error, or the agent would take what it seeks to be absent."""
    if not include:
        return lambda _: True
    globs = checked_globs(include)
    if warnings := include_warnings(globs, index.plan.table.paths):
        raise WherefixError(warnings[0])
    return matcher(globs)


def _inside(given: str, root: Path) -> str:
    path = Path(os.path.relpath(root / given, root))
    if path.parts[:1] == ("..",):
        raise WherefixError(f"{given!r} is outside the repository: give a path from its root")
    return path.as_posix()


def _paths_under(given: str, snapshot: Snapshot) -> list[str]:
    folder = _inside(given, snapshot.repository.root)
    prefix = "" if folder == "." else f"{folder}/"
    paths = [path for path in (*snapshot.blobs, *snapshot.skipped) if f"{path}/".startswith(prefix)]
    if not paths:
        raise WherefixError(f"no file is under {given!r}: check the path, and that git does not ignore it")
    return paths
