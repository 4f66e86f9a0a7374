"""Profilers' tables. Each row becomes a frame with the time that was spent in the function itself.

Call trees and flame graphs are no tables, and are read as plain text.
"""

import re

from coordinator.issue.lines import HEAD, Kind, Line
from coordinator.issue.patterns import lazy
from coordinator.issue.stacktraces import go, rust
from coordinator.issue.stacktraces.format import PrintedFrame, dotted
from coordinator.issue.stacktraces.symbols import function_of
from coordinator.issue.stacktraces.traces import frame_at
from domain_workers.languages import extensions
from domain_workers.text.clues import Frame

# The words of the tables' headers, by the column that they name. Of own time, the surest come first.
_OWN = ("tottime", "tsub", "flat", "self", "own", "excl", "exclusive", "overhead", "samples", "ticks", "ir")
_TOTAL = ("total", "cumtime", "cum", "cumulative", "incl", "inclusive", "children", "ttot")
_COUNT = ("ncalls", "ncall", "calls", "count", "hits")
_OTHER_TEXT = """
accum activity call child command cpu file filename frame function functions line lineno location method
module ms name nonlib ns object owntime parent pct percall percent rank s seconds shared sum symbol tavg time
top totaltime trace ts us wait wall
"""
_HEADER_WORDS = frozenset((*_OWN, *_TOTAL, *_COUNT, *_OTHER_TEXT.split()))
_NUMBER = lazy(
    r"(?<![^\s|(])(?P<value>\d[\d,]{0,15}+(?:\.\d{1,9}+)?)(?:/\d++)?"
    r"(?: ?(?P<unit>%|[mnuµ]?s|[kMG]?B))?(?![^\s|)])"
)
_SECONDS = {"ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}
_PLACE = lazy(
    r"(?<![\w./\\@+-])(?:file://)?(?P<path>(?:[A-Za-z]:)?[\w./\\@+-]*\w\.(?P<extension>[a-z]{1,5}+))"
    r"(?::(?P<line>\d{1,9}+)(?::\d++)?|(?=[:)]))"
)
# perf's command and binary, V8's kind of code, a row's rank, and what else stands around a name.
_AROUND_NAME = lazy(
    r"^.*\[[.k]\] |\b(?:JS|LazyCompile|Function|Script): [*~^+]?"
    r"|^\d++\. |\(inline\)|\( *\)|[|`]"
)
_MOST_ROWS = 20  # with the most own time; the rest of a table is noise


def read_profiles(lines: list[Line]) -> list[list[Frame]]:
    """Return the rows of each table, the costliest first. Marks the lines that hold them."""
    tables: list[list[tuple[float, str]]] = []
    header: list[str] = []
    heading = Line("")
    for line in lines:
        text = line.text[:HEAD].strip()
        if not text.strip("#.|:- "):
            continue
        if words := _header_words(text):
            header, heading = words, line
            tables.append([])
        elif header and (row := _row(text, header)):
            heading.kind, line.kind = Kind.BOILERPLATE, Kind.TRACE
            tables[-1].append(row)
        elif "% " in text and " [.] " in text and (row := _row(text, ["overhead"])):
            header, line.kind = ["overhead"], Kind.TRACE  # perf's rows are often pasted without their header
            tables.append([row])
        elif not text.startswith(("|", "--")):  # perf draws a function's callers below it
            header = []
    ranked = (sorted(table, key=lambda row: -row[0])[:_MOST_ROWS] for table in tables)
    return [[_frame(name, time, rank) for rank, (time, name) in enumerate(rows) if time] for rows in ranked]


def _header_words(text: str) -> list[str]:
    if text.lstrip("#%| ").partition(" ")[0].partition("\t")[0].lower() not in _HEADER_WORDS or "=" in text:
        return []
    words = re.findall(r"[a-z]+", text.lower())
    is_header = len(words) > 2 and _HEADER_WORDS.issuperset(words)
    # gprof's header has two lines, and its rows start with the share of own time.
    return words if is_header and any(word in _OWN or word == "seconds" for word in words) else []


def _row(text: str, header: list[str]) -> tuple[float, str] | None:
    """Return a row's own time, in any unit that its table keeps to, and the text that names its function."""
    numbers = list(_NUMBER.finditer(text))
    shares = [number for number in numbers if number["unit"] == "%"]
    starts_next_table = " function calls " in text  # cProfile's
    if starts_next_table or (len(numbers) < 2 and not shares):
        return None
    own = next((header.index(word) for word in _OWN if word in header), 0)
    column = sum(word in (_TOTAL if shares else _TOTAL + _COUNT) for word in header[:own])
    cell = (shares or numbers)[min(column, len(shares or numbers) - 1)]
    time = float(cell["value"].replace(",", "")) * _SECONDS.get(cell["unit"], 1)
    # V8's bottom-up table repeats the functions, with shares of their callees' time.
    return 0 if "parent" in header else time, _AROUND_NAME.sub(" ", _NUMBER.sub("", text)).strip()


def _frame(name: str, own_time: float, rank: int) -> Frame:
    place = _PLACE.search(name)
    if place and place["extension"] in extensions():
        words = re.findall(r"[\w.$<>#]++(?:::[\w<>]++)*+", name.replace(place[0], " "))
        function = dotted(re.sub(r"::|#", ".", words[-1])) if words else ""
        printed = PrintedFrame(place["path"], int(place["line"] or 0), ".".join(function.split(".")[-2:]))
        return frame_at(printed, rank, own_time)
    if name.startswith(("{", "<built-in", "<frozen")):
        return frame_at(PrintedFrame("", 0, "", origin="runtime"), rank, own_time)
    if rust.is_symbol(name):
        printed = rust.frame_of(name)
    else:
        printed = go.profiled(name) or PrintedFrame("", 0, function_of(name.replace("#", ".")))
    # A table does not say which language it is of, so only the function's name can find it.
    if printed.origin != "runtime":
        printed = PrintedFrame("", 0, printed.function, origin="bundle")
    return frame_at(printed, rank, own_time)
