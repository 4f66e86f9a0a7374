"""The analysis of one commit: its terms, its files and, for recent commits, the functions it changed."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct, structs

from domain_workers.history.batches import Batch, compared_extensions, edited, is_move, read_batch
from domain_workers.history.lines import written_lines
from domain_workers.history.merges import merge_title, pull_request_of
from domain_workers.history.renames import blobs_to_compare, with_renames
from domain_workers.languages import conventions, diff_drivers
from domain_workers.text.tokens import key_of, packed_terms
from io_bounded.cache.store import Cache
from io_bounded.errors import WherefixError
from io_bounded.git.blobs import Edit, blob_sizes, read_hunks
from io_bounded.git.command import GitFolders
from io_bounded.git.history import Commit, subject_of
from io_bounded.snapshot.repository import Repository
from partitions.roles import Role

# Raise this with any change to what a record or the history's index holds.
HISTORY_VERSION = 6
# Where the path says "generated" or "vendored". It may be wrong, and a small file costs little.
_MAX_FOREIGN_BYTES = 32 * 1024

MAX_SUBJECT = 100  # characters, so that a reason fits on a line
_MAX_ADDED_BYTES = 3000  # of one file, so that a long addition does not match every issue
TRAILER = r"(?im)^(?:[\w-]+-by|git-svn-id|change-id):.*\n?"
_ADDED_LINE = re.compile(rb"\n\+([^\n]*)")
_HUNK_START = re.compile(rb"\n@@ [^@\n]*@@")
_KEYWORD_NAME = (
    rb"def(?:p|macrop?|guardp?)? (?:\w++\.)?(\w++(?:[?!]|=(?=\())?)|function\*? &?(?:\w++::)*+([\w-]++)"
    rb"|(?:class|module|fn|struct|interface|enum|trait) (?!func |var )(?:\w++::)*+(\w+)"
    rb"|(?:func|type) (?:\([^)\n]*\) )?(\w+)"
    rb"|fun (?:<[^>\n]{1,80}+> )?(?:[\w.<>?, ]{1,80}\.)?(\w++)(?=\()"  # Kotlin's, after its receiver
)
_SELECTOR = rb"[-+] ?\((?:[^()\n]|\([^()\n]*+\))*+\) ?(\w++)"  # its first word
_MODIFIERS = rb"(?:(?:override|open|suspend|inline|fileprivate|mutating|implicit|class) )*+(?=func? |def )"
_ACCESS = rb"public|protected|private|internal"
_TYPE_PARAMETERS = rb"<(?:[^()<>\n]|<[^()<>\n]*+>)*+>"
_SHELL_FUNCTION = rb"(?:\w++::)*+([\w-]++) ?\(\)"
# The next two are compiled on first use, by `re`'s own cache.
# Git shows the last line above a hunk that opens a definition. The name is what precedes its parameters.
_NAME_IN_HEADER = (
    rb"^ (?:%b|%b|(init|deinit)(?= \{|[?!]))|\b(?:%b)"
    rb"|\b(?!(?:function|async|static|%b)\b)(\w+) ?(?:=|:(?!:)|(?:%b)?\()"
    % (_SELECTOR, _SHELL_FUNCTION, _KEYWORD_NAME, _ACCESS, _TYPE_PARAMETERS)
)
_CHANGED_DEFINITION = (
    rb"\n[-+](?:[ \t]*+(?:(?:export|default|async|pub|static|final|abstract|sealed|partial|%b) )*+"
    rb"(?:%b)?(?:%b)"
    rb"|[ \t]*+(?:%b)(?: [^=;(\n]{1,200}?)? (\w++)(?:%b)?\(|%b ?\{|%b)"
    % (_ACCESS, _MODIFIERS, _KEYWORD_NAME, _ACCESS, _TYPE_PARAMETERS, _SHELL_FUNCTION, _SELECTOR)
)
_LEAD_IN = re.compile(
    rb"(?:\n[-+][ \t]*(?:(?:@|//|/?\*|#)[^\n]*|\r)?(?=\n))*"
)  # blanks, decorators, comments


class CommitRecord(Struct, array_like=True, gc=False):
    time: int
    subject: str  # of a merge: its title, if it has one
    terms: bytes  # uint32 keys of the message
    paths: list[str]  # none for a bulk commit
    moves: list[tuple[str, str]]
    has_trees: bool = True
    packs: str = ""  # if objects were missing: the `packs_key` for which this is all that can be known
    pull_request: int = 0


class PatchRecord(Struct, array_like=True, gc=False):
    terms: bytes  # uint32 keys of the code and tests that it added
    functions: list[tuple[str, int]]  # a path, and the key of a changed function's last name
    written: dict[str, bytes]  # uint32 keys of the new lines, for each file that changed in more than layout
    reformatted: list[str]  # the other files that were compared
    packs: str = ""  # like a commit's


class CommitRecords(Struct):
    commits: dict[str, CommitRecord]
    patches: dict[str, PatchRecord]
    error: str = ""  # why git could not read the commits

    def current(self, packs: str) -> "CommitRecords":
        """Return the records that no fetch can have overtaken."""
        return CommitRecords(
            {commit: record for commit, record in self.commits.items() if record.packs in ("", packs)},
            {commit: record for commit, record in self.patches.items() if record.packs in ("", packs)},
        )


class _FilePatch(NamedTuple):
    added: bytes
    functions: list[bytes]
    written: bytes | None


def cached_records(cache: Cache, ids: Sequence[str], patch_ids: Sequence[str]) -> CommitRecords:
    commits = cache.load_records([_key(commit, "commit") for commit in ids], CommitRecord)
    patches = cache.load_records([_key(commit, "patch") for commit in patch_ids], PatchRecord)
    return CommitRecords({k[:40]: v for k, v in commits.items()}, {k[:40]: v for k, v in patches.items()})


def read_commit_records(
    repository: Repository, cache: Cache, ids: Sequence[str], with_patches: bool
) -> CommitRecords:
    try:
        records = _analyse_batch(repository, read_batch(repository, ids, with_patches))
    except WherefixError as error:
        return CommitRecords({}, {}, error=str(error))
    _store_commit_records(cache, records)
    return records


def read_patches_to(
    repository: Repository, ids: Sequence[str], paths: Collection[str]
) -> dict[str, PatchRecord]:
    """Return what commits of any size did to a few files. These patches are not cached."""
    try:
        batch = read_batch(repository, ids, with_patches=False)
    except WherefixError:
        return {}
    touching = [commit for commit in batch.commits if any(c.new_path in paths for c in commit.changes)]
    narrowed = [
        commit._replace(changes=[change for change in commit.changes if change.new_path in paths])
        for commit in with_renames(repository, touching, set(batch.readable()))
    ]
    blobs = (blob for commit in narrowed for c in commit.changes for blob in (c.old_blob, c.new_blob) if blob)
    return _patch_records(repository, narrowed, structs.replace(batch, sizes=blob_sizes(repository, blobs)))


def _analyse_batch(objects: GitFolders, batch: Batch) -> CommitRecords:
    compared = {commit.id: blobs_to_compare(commit) for commit in batch.commits}
    commits = with_renames(objects, batch.commits, set(batch.readable()))
    records = CommitRecords(
        {commit.id: _commit_record(commit) for commit in commits},
        _patch_records(objects, commits, batch) if batch.with_patches else {},
    )
    for commit, record in records.commits.items():
        record.has_trees = commit not in batch.treeless
        if not (record.has_trees and all(blob in batch.sizes for blob in compared[commit])):
            record.packs = batch.packs
            if batch.with_patches:
                records.patches[commit].packs = batch.packs
    return records


def _store_commit_records(cache: Cache, records: CommitRecords) -> None:
    cache.store_records(
        {_key(commit, "commit"): record for commit, record in records.commits.items()}
        | {_key(commit, "patch"): record for commit, record in records.patches.items()}
    )


def _key(commit: str, kind: str) -> str:
    return f"{commit}.{kind}.{HISTORY_VERSION}"


def _commit_record(commit: Commit) -> CommitRecord:
    message = re.sub(TRAILER.encode(), b"", commit.message)
    if commit.is_merge:
        message = merge_title(message)
    return CommitRecord(
        commit.time,
        subject_of(message if commit.is_merge else commit.message)[:MAX_SUBJECT],
        packed_terms(message),
        [change.new_path or change.old_path for change in edited(commit)],
        [(change.old_path, change.new_path) for change in commit.changes if is_move(change)],
        pull_request=pull_request_of(commit.message),
    )


def _patch_records(objects: GitFolders, commits: Sequence[Commit], batch: Batch) -> dict[str, PatchRecord]:
    extensions = compared_extensions()
    edits = {commit.id: dict(_code_edits(commit, extensions)) for commit in commits}
    sizes, readable = {"": 0} | batch.sizes, {"", *batch.readable()}
    wanted = {
        (path, edit): edit
        for by_path in edits.values()
        for path, edit in by_path.items()
        if edit.old in readable and edit.new in readable
        if sizes[edit.new] <= _MAX_FOREIGN_BYTES or not _is_foreign(path)
    }
    read = read_hunks(objects, wanted.values(), sizes, diff_drivers())
    files = {edit: _file_patch(hunks) for edit, hunks in read}
    records = {}
    for commit, by_path in edits.items():
        asked = {path: edit for path, edit in by_path.items() if (path, edit) in wanted}
        found = {path: files[edit] for path, edit in asked.items() if edit in files}
        records[commit] = _patch_record(found)
        if len(found) < len(asked) or not all(e.old in sizes and e.new in sizes for e in by_path.values()):
            records[commit].packs = batch.packs
    return records


def _is_foreign(path: str) -> bool:
    return conventions().role_of(path) in (Role.GENERATED, Role.VENDORED)


def _code_edits(commit: Commit, extensions: Collection[str]) -> Iterator[tuple[str, Edit]]:
    for _, path, old, new in edited(commit):
        _, dot, extension = path.rpartition(".")
        if dot and extension in extensions and new not in ("", old):
            yield path, Edit(old, new, extension)


def _file_patch(hunks: bytes) -> _FilePatch:
    added = b" ".join(_ADDED_LINE.findall(hunks, 0, 2 * _MAX_ADDED_BYTES))[:_MAX_ADDED_BYTES]
    names = (name for hunk in _HUNK_START.split(hunks)[1:] for name in _changed_names(hunk))
    return _FilePatch(added, list(dict.fromkeys(names)), written_lines(hunks))


def _patch_record(files: Mapping[str, _FilePatch]) -> PatchRecord:
    added = b" ".join(text for file in files.values() for text in (file.added, *file.functions))
    functions = [(path, key_of(name.decode())) for path, file in files.items() for name in file.functions]
    return PatchRecord(
        packed_terms(added[: 3 * _MAX_ADDED_BYTES]),
        list(dict.fromkeys(functions)),
        {path: file.written for path, file in files.items() if file.written is not None},
        [path for path, file in files.items() if file.written is None],
    )


def _changed_names(hunk: bytes) -> list[bytes]:
    """Return the definitions that a hunk opens, and the one above it unless the hunk starts with its own."""
    header = hunk.partition(b"\n")[0]
    matches = list(re.compile(_CHANGED_DEFINITION).finditer(hunk, len(header)))
    lead_in = _LEAD_IN.match(hunk, len(header))
    opens_its_own = matches and lead_in and matches[0].start() <= lead_in.end()
    if not opens_its_own and (above := re.compile(_NAME_IN_HEADER).search(header)):
        matches.append(above)
    return [match[match.lastindex or 0] for match in matches]
