"""The index of a shard: its files' analyses, joined and inverted into flat arrays.

A *shard* is a domain, or one part of a domain too large for one worker. Files are in path order, and
entities, lines and calls are numbered through the whole shard; each `*_starts` array marks their runs.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import msgspec
import numpy as np
from msgspec import Struct, structs

from domain_workers.arrays import Ints, Mask, find, offsets, run_starts, spans
from domain_workers.index.analysis import MAX_ENTITIES, Analysis, Column, Field
from domain_workers.languages.outline import Entity, Import
from domain_workers.query import Totals
from domain_workers.text.postings import COUNT_BITS, DOCUMENT_BITS, KEY_SHIFT, MAX_COUNT, count_postings
from domain_workers.text.tokens import Keys, term_keys
from partitions.roles import Role, is_template

MAX_SHARD_FILES = (1 << DOCUMENT_BITS) // MAX_ENTITIES

_decode_entities = msgspec.msgpack.Decoder(list[Entity]).decode
_split_entities = msgspec.msgpack.Decoder(list[msgspec.Raw]).decode
_decode_entity = msgspec.msgpack.Decoder(Entity).decode
_decode_imports = msgspec.msgpack.Decoder(list[Import]).decode


class ShardIndex(Struct, dict=True):
    names: bytes  # the paths, each followed by a NUL; most shards are opened only to be counted in
    totals: Totals
    skipped: dict[str, str]
    roles: Ints  # [file]
    is_generated: Ints  # [file]: 1 if its content says so, whatever its role
    entity_starts: Ints  # [file + 1]
    entity_rows: Ints  # [entity, Column]
    path_lengths: Ints  # [file]
    keys: Keys  # [key], sorted
    key_files: Ints  # [key, 2]: how many files hold it, and how many of those are source
    posting_starts: Ints  # [key + 1]
    posting_entities: Ints  # [posting], by key and then by entity
    posting_counts: Ints
    line_starts: Ints  # [file + 1]
    line_entities: Ints  # [line], counted within the file
    word_starts: Ints  # [line + 1]; tests have no words, since no message is traced to them
    words: Keys
    call_starts: Ints  # [file + 1]
    calls: Ints  # [call, 2]: name key and line
    outline_starts: Ints  # [2 * file + 1]: entities, then imports
    outlines: Ints  # bytes

    @cached_property
    def paths(self) -> list[str]:
        return self.names.decode().split("\0")[:-1]

    @cached_property
    def _bounds(self) -> list[str]:
        """The first path and the last."""
        first, last = self.names.find(0) + 1, self.names.rfind(0, 0, -1) + 1
        return [self.names[:first][:-1].decode(), self.names[last:-1].decode()]

    def holds(self, path: str) -> bool:
        return self._bounds[0] <= path <= self._bounds[1] and self.paths[self.number_of(path)] == path

    def number_of(self, path: str) -> int:
        """Of a file that it holds."""
        return bisect_left(self.paths, path)

    def graph(self) -> "ShardIndex":
        """All that the code graph needs: no text to score, and of the tests only their outlines."""
        files = np.arange(len(self.roles)).repeat(np.diff(self.entity_starts))
        kept = (self.roles != Role.TEST)[files][self.posting_entities]
        return structs.replace(
            self,
            posting_starts=offsets(kept)[self.posting_starts].astype(np.int32),
            posting_entities=self.posting_entities[kept],
            posting_counts=self.posting_counts[:0],
            word_starts=self.word_starts[:0],
            words=self.words[:0],
        )

    @cached_property
    def is_source(self) -> Mask:
        """[file]"""
        is_source: Mask = self.roles == Role.SOURCE
        return is_source

    @cached_property
    def has_source(self) -> bool:
        return Role.SOURCE in self.roles.tobytes()

    def count_files(self, keys: Ints) -> tuple[Ints, Ints, Ints]:
        """For each of `keys` that it holds: its place there, its place here, and its row of `key_files`."""
        present, places = find(self.keys, keys)
        return present, places, self.key_files.take(places, axis=0)

    def postings_at(self, places: Ints) -> tuple[Ints, Ints]:
        """The rows of these keys' postings, and how many each has."""
        starts = self.posting_starts.take(places)
        sizes = self.posting_starts.take(places + 1) - starts
        return spans(starts, sizes), sizes

    def lookup(self, keys: Ints) -> tuple[Ints, Ints, Ints]:
        """The postings of `keys`: for each, the place in `keys`, the entity and the count."""
        present, places = find(self.keys, keys)
        if not len(present):
            return present, self.posting_entities[:0], self.posting_counts[:0]
        rows, sizes = self.postings_at(places)
        return present.repeat(sizes), self.posting_entities.take(rows), self.posting_counts.take(rows)

    def rows_of(self, file: int) -> Ints:
        return self.entity_rows[self.entity_starts[file] : self.entity_starts[file + 1]]

    def owners_of(self, file: int) -> Ints:
        """The entity of each line, the first line at 0."""
        return self.line_entities[self.line_starts[file] : self.line_starts[file + 1]]

    def calls_of(self, file: int) -> tuple[Ints, Ints, Ints]:
        """For each call: the calling entity, the key of the callee's name, and the line."""
        calls = self.calls[self.call_starts[file] : self.call_starts[file + 1]]
        return self.owners_of(file).take(calls[:, 1] - 1, mode="clip"), calls[:, 0], calls[:, 1]

    def entities_of(self, file: int) -> list[Entity]:
        """The definitions of entities 1 and up."""
        return _decode_entities(self.outline_part(2 * file))

    def entity_of(self, file: int, entity: int) -> Entity:
        return _decode_entity(_split_entities(self.outline_part(2 * file))[entity - 1])

    def imports_of(self, file: int) -> list[Import]:
        return _decode_imports(self.outline_part(2 * file + 1))

    def outline_part(self, part: int) -> memoryview:
        return self.outlines[self.outline_starts[part] : self.outline_starts[part + 1]].data


def build_index(files: Sequence[tuple[str, Role, Analysis]]) -> ShardIndex:
    paths = [path for path, _, analysis in files if not analysis.skipped]
    roles = np.array([_role(*file) for file in files if not file[2].skipped], np.uint8)
    analyses = [analysis for _, _, analysis in files if not analysis.skipped]

    entities, entity_starts = _join([analysis.entity_rows for analysis in analyses], np.int32, len(Column))
    lines, line_starts = _join([analysis.lines for analysis in analyses], np.int32, 2)
    calls, call_starts = _join([analysis.calls for analysis in analyses], np.int32, 2)
    outlines, outline_starts = _join([p for a in analyses for p in (a.entities, a.imports)], np.uint8, 1)
    has_words: Mask = roles != Role.TEST
    words, _ = _join([a.words for a, kept in zip(analyses, has_words, strict=True) if kept], np.uint32, 1)

    path_postings, path_lengths = postings_of_paths(paths, entity_starts)
    local, file_starts = _join([analysis.postings for analysis in analyses], np.uint64, 1)
    first_entities = (entity_starts[:-1] << COUNT_BITS).astype(np.uint64)
    postings = np.concatenate([local.ravel() + first_entities.repeat(np.diff(file_starts)), path_postings])
    postings.sort()

    posting_keys = (postings >> KEY_SHIFT).astype(np.uint32)
    posting_entities = (postings >> COUNT_BITS).astype(np.int32) & ((1 << DOCUMENT_BITS) - 1)
    key_starts = run_starts(posting_keys)
    entity_files = np.arange(len(paths), dtype=np.int16).repeat(np.diff(entity_starts))
    return ShardIndex(
        names="\0".join([*paths, ""]).encode(),
        totals=Totals(
            files=len(paths),
            entities=len(entities),
            text_length=int(entities[:, Column.LENGTH].sum()),
            name_length=int(entities[:, Column.NAME_LENGTH].sum()),
            path_length=int(path_lengths.sum()),
        ),
        skipped={path: analysis.skipped for path, _, analysis in files if analysis.skipped},
        roles=roles,
        is_generated=np.array([analysis.is_generated for analysis in analyses], np.uint8),
        entity_starts=entity_starts,
        entity_rows=entities,
        path_lengths=path_lengths,
        keys=posting_keys[key_starts],
        key_files=_files_per_key(key_starts, entity_files[posting_entities], roles == Role.SOURCE),
        posting_starts=np.append(key_starts, len(postings)).astype(np.int32),
        posting_entities=posting_entities.astype(np.uint16) if len(entities) <= 1 << 16 else posting_entities,
        posting_counts=postings.astype(np.uint16) & MAX_COUNT,
        line_starts=line_starts,
        line_entities=lines[:, 1].astype(np.int16),
        word_starts=offsets(lines[:, 0] * has_words.repeat(np.diff(line_starts))).astype(np.int32),
        words=words.ravel().view(np.uint32),
        call_starts=call_starts,
        calls=calls,
        outline_starts=outline_starts,
        outlines=outlines.ravel(),
    )


def postings_of_paths(paths: Sequence[str], entity_starts: Ints) -> tuple[Ints, Ints]:
    """With the number of terms in each path."""
    keys = [[key for part in _path_parts(path) for key in term_keys(part)] for path in paths]
    lengths = np.array(list(map(len, keys)), np.int32)
    held = np.fromiter(chain.from_iterable(keys), np.uint32) ^ np.uint32(Field.PATH)
    return count_postings(held, entity_starts[:-1].repeat(lengths)), lengths


def _role(path: str, role: Role, analysis: Analysis) -> Role:
    # A generator's template holds the notice that it writes into others.
    is_generated = analysis.is_generated and role not in (Role.TEST, Role.VENDORED) and not is_template(path)
    return Role.GENERATED if is_generated else role


def _path_parts(path: str) -> list[str]:
    *folders, name = path.split("/")
    return [*folders, name.rpartition(".")[0] or name]


def _join(parts: list[bytes], dtype: type[np.integer], width: int) -> tuple[Ints, Ints]:
    """One table of `width` columns, and the row at which each part starts."""
    row_size = np.dtype(dtype).itemsize * width
    table = np.frombuffer(b"".join(parts), dtype).reshape(-1, width)
    return table, offsets([len(part) // row_size for part in parts])


def _files_per_key(key_starts: Ints, posting_files: Ints, is_source: Mask) -> Ints:
    opens_file = np.ones(len(posting_files), bool)
    opens_file[1:] = posting_files[1:] != posting_files[:-1]
    opens_file[key_starts] = True
    columns = (opens_file, opens_file & is_source[posting_files])
    return np.stack([np.add.reduceat(column, key_starts, dtype=np.int16) for column in columns], axis=1)
