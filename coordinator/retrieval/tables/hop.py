"""The hop from a table's row to the code: the users of a text's key, or what a route or a code names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import structs

from coordinator.cluster.indexer import Index
from coordinator.retrieval.search import Tops
from coordinator.retrieval.tables.rows import Row, code_rows, route_rows, text_rows
from domain_workers.channels import symbol
from domain_workers.channels.graph import MAX_USES
from domain_workers.channels.lexical import QUOTING_FILES
from domain_workers.channels.phrases import PHRASES
from domain_workers.index.analysis import owner_of
from domain_workers.index.fields import Field, mention_key
from domain_workers.query import Query, Reference
from domain_workers.reasons import Reason
from domain_workers.text.clues import Clues
from domain_workers.text.tokens import loosely, term_keys, words_of

_MAX_ROWS = 3  # that fit one literal equally well; more say that it is no key
_MAX_TARGETS = 6  # files for one row; a text that more of them use is a common one

_Placed = tuple[str, Row]  # with its table's path


def follow_tables(index: Index, query: Query, clues: Clues, tops: Tops) -> Query:
    """The query, with references to the rows and to where they lead."""
    if symbol.CHANNEL.name in query.without:
        return query
    pairs, catalogues = query.keys[PHRASES].keys, [found.path for found in tops[symbol.TEXT_TABLES]]
    texts = [(path, row) for path in catalogues for row in text_rows(index.lines(path), pairs)]
    quoting = [
        (one.path, row) for one in tops[QUOTING_FILES] for row in text_rows(index.lines(one.path), pairs)
    ]
    # In code, a table is made of constants. A text that a function holds is where it is used.
    structures = index.pool.structures(path for path, _ in quoting)
    for path, row in quoting:
        if structures[path].entities[owner_of(structures[path].rows, row.line)].kind in ("module", "class"):
            texts.append((path, row))
    references = [found for placed in _best(texts) for found in _users(index, *placed)]

    tables = {found.path: index.lines(found.path) for found in tops[symbol.LITERAL_TABLES]}
    listed = [[(p, row) for p in tables for row in route_rows(tables[p], route)] for route in clues.routes]
    listed += [[(p, row) for p in tables for row in code_rows(tables[p], name)] for name in clues.codes]
    for rows in map(_best, listed):
        references += [found for placed in rows for found in _named(index, *placed, 1 / len(rows))]
    return structs.replace(query, references=query.references + references)


def _best(rows: Iterable[_Placed]) -> list[_Placed]:
    """Translations repeat a key, so each key counts once."""
    by_fit: dict[float, dict[tuple[str, ...], _Placed]] = defaultdict(dict)
    for path, row in rows:
        by_fit[row.fit].setdefault(tuple(row.names) or (path, str(row.line)), (path, row))
    best = list(by_fit[max(by_fit)].values()) if by_fit else []
    return best if len(best) <= _MAX_ROWS else []


def _users(index: Index, table: str, row: Row) -> Iterator[Reference]:
    """Code may spell only a key's end, under a namespace that it sets elsewhere."""
    ending = row.literal.rpartition(".")[2]
    words = [word for word in words_of(row.literal) if term_keys(word)]
    holding = list(filter(None, index.pool.source_holders(list(map(mention_key, words)), MAX_USES)))
    paths = set.intersection(*map(set, holding)) if holding else set()
    if len(paths) > _MAX_TARGETS:
        return
    own = {(table, row.line), (table, row.line - 1)}  # a key may stand on the line above its text
    uses = [
        (path, number)
        for path in sorted(paths)
        for number, line in enumerate(index.lines(path), 1)
        if ending in line and (path, number) not in own and not _declares(line, ending)
    ]
    whole = [(path, number) for path, number in uses if row.literal in index.lines(path)[number - 1]]
    if uses := whole or uses:
        yield Reference(symbol.ROW, 1.0, Reason("symbol.row", (row.literal,)), table, row.line)
        weight, reason = 1 / len(dict(uses)), Reason("symbol.text_key", (row.literal, table))
        yield from (Reference(symbol.TABLE, weight, reason, *use) for use in uses[:_MAX_TARGETS])


def _declares(line: str, key: str) -> bool:
    """A class of constants mirrors the catalogue, one field for each key."""
    return line.rstrip().endswith(f" {key};") and "return " not in line and "=" not in line


def _named(index: Index, table: str, row: Row, weight: float) -> Iterator[Reference]:
    """The row's other names choose among namesakes: `seats#destroy`, `star.check`."""
    definers = index.pool.source_holders(list(map(Field.DEFINES.key, row.names)), MAX_USES)
    for name, found in zip(row.names, definers, strict=True):
        others = [loosely(other) for other in row.names if other != name]
        likeness = {
            path: sum(other in loosely(path) for other in others) + (path == table) / 2 for path in found
        }
        paths = [path for path, score in likeness.items() if score == max(likeness.values())]
        if 0 < len(paths) <= _MAX_ROWS:
            yield Reference(symbol.ROW, weight, Reason("symbol.row", (row.literal,)), table, row.line)
            reason = Reason("symbol.listed", (row.literal, table))
            yield from (Reference(symbol.TABLE, weight / len(paths), reason, p, function=name) for p in paths)
            return
    yield Reference(symbol.TABLE, weight, Reason("symbol.row", (row.literal,)), table, row.line)
