"""JSON Lines files, plain or gzipped. A bad line becomes a problem that names it, and the rest are read."""

import gzip
import io
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from io_bounded.errors import WherefixError

MAX_LINE_CHARS = 64 << 20  # a file without line breaks must not fill the memory
_GZIP_MAGIC = b"\x1f\x8b"


class Row(Struct, frozen=True):
    instance_id: str

    @classmethod
    def with_defaults(cls, fields: Any) -> Any:
        """For a key that is optional only beside another."""
        return fields


R = TypeVar("R", bound=Row)


class Line(NamedTuple, Generic[R]):
    number: int
    text: str  # with its newline, unless the file ends without one
    row: R

    def where(self, path: Path) -> str:
        return f"{path}, line {self.number}: {self.row.instance_id}"


class Problem(NamedTuple):
    line: int
    cause: str
    remnant: str | None = None  # what there is of the line, if the file ends in the middle of it

    def told(self, path: Path) -> str:
        return f"{path}, line {self.line}: {self.cause}"


def read_rows(path: Path, kind: type[R]) -> tuple[list[Line[R]], list[Problem]]:
    lines: dict[str, Line[R]] = {}
    problems = []
    number = 0
    try:
        for number, text in enumerate(_unlisted(_text_lines(path)), 1):
            if not text.strip():
                continue
            try:
                row = msgspec.convert(kind.with_defaults(_with_text_id(json.loads(text))), kind)
            except msgspec.ValidationError as error:
                problems.append(Problem(number, f"{error}{_other_keys(text, kind)}"))
            except (ValueError, RecursionError) as error:
                remnant = None if text.endswith("\n") else text
                problems.append(Problem(number, f"not JSON ({str(error).partition(':')[0]})", remnant))
            else:
                first = lines.setdefault(row.instance_id, Line(number, text, row))
                if first.number != number:
                    problems.append(Problem(number, f"{row.instance_id!r} is on line {first.number} already"))
    except (EOFError, gzip.BadGzipFile):
        problems.append(Problem(number + 1, "the compressed file is cut short or damaged", remnant=""))
    except (OSError, zlib.error) as error:
        raise WherefixError(f"cannot read {str(path)!r}: {_reason(error)}; give a JSON Lines file") from error
    return list(lines.values()), problems


def encode_row(row: Row) -> str:
    return json.dumps(msgspec.to_builtins(row)) + "\n"


def require_replaceable(path: Path, kind: type[Row]) -> None:
    """Check that the folder can be written, and that a file at the path holds rows of this kind."""
    lines, problems = read_rows(path, kind) if path.is_file() else ([], [])
    if problems and not lines:
        raise WherefixError(f"{str(path)!r} holds something else: delete it, or choose another path")
    with _writing(path):
        draft = _draft_of(path.resolve())
        draft.touch()
        draft.unlink()


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Replace the file in one step, so that an interruption leaves the old one."""
    with _writing(path):
        target = path.resolve()
        draft = _draft_of(target)
        draft.write_bytes(_packed(path, "".join(lines)))
        draft.replace(target)


def append_line(path: Path, line: str) -> None:
    with _writing(path), path.open("ab") as file:
        file.write(_packed(path, line))  # a gzip file may hold many members


def _text_lines(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        content = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_MAGIC) else file
        with io.TextIOWrapper(content, json.detect_encoding(content.peek(4)), "replace") as text:
            while line := text.readline(MAX_LINE_CHARS):
                if len(line) == MAX_LINE_CHARS:
                    raise WherefixError(f"{str(path)!r} has a line over 64 MiB: give one JSON object a line")
                yield line


def _unlisted(lines: Iterator[str]) -> Iterator[str]:
    """A file that is one JSON array gives a line for each item."""
    head = list(islice(lines, 1))
    if head and head[0].lstrip().startswith("["):
        head += lines
        with suppress(ValueError, RecursionError):  # then its lines are judged one by one
            head = [f"{json.dumps(item)}\n" for item in json.loads("".join(head))] or head
    return chain(head, lines)


def _with_text_id(row: object) -> object:
    """Cases are often named by their issues' numbers."""
    if isinstance(row, dict) and type(row.get("instance_id")) is int:
        row["instance_id"] = str(row["instance_id"])
    return row


def _other_keys(text: str, kind: type[Row]) -> str:
    """When a key is missing, a misspelling of it is likely among the others."""
    row = json.loads(text)
    required = {field.name for field in msgspec.structs.fields(kind) if field.required}
    if not isinstance(row, dict) or required <= row.keys():
        return ""
    others = [repr(key[:40]) for key in row if key not in kind.__struct_fields__]
    return f"; its other keys are {', '.join(others[:12])}" if others else ""


def _draft_of(target: Path) -> Path:
    return target.with_name(f".{target.name}.draft")


def _packed(path: Path, text: str) -> bytes:
    return gzip.compress(text.encode(), mtime=0) if path.suffix == ".gz" else text.encode()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    if path.exists() and not path.is_file():
        raise WherefixError(f"cannot write {str(path)!r}: it is not a regular file; name one")
    try:
        yield
    except OSError as error:
        raise WherefixError(f"cannot write {str(path)!r}: {_reason(error)}; choose another path") from error


def _reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).lower()
