"""An example is a frozen case together with the columns of each group of features."""

from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec import Struct

from coordinator.retrieval.features import FeatureTable
from domain_workers.arrays import Floats
from domain_workers.protocol import File
from domain_workers.query import Query
from domain_workers.text.clues import Clues
from io_bounded.packing import pack, unpack
from wherefix.evaluation import cases as case_files
from wherefix.evaluation.cases import Case

T = TypeVar("T")


class LabelledCase(Case, frozen=True):
    """Unlike an evaluation, a fit needs every label."""

    patch: str
    gold_files: list[str]
    gold_functions: list[str]


class Frozen(Struct):
    """All that took the whole repository to find: the statistics, the candidates and what links them."""

    case: LabelledCase
    clues: Clues
    query: Query
    files: list[File]  # the candidates
    features: FeatureTable  # without the features that workers compute
    names: dict[str, list[str]]  # of every entity of the gold files among the candidates
    edits: dict[str, list[int]]  # the lines that the fix edited, by path
    steering: str  # a digest of what the channels did that chose the candidates


class EditedEntity(Struct):
    """The lines of one entity that the fix edited."""

    inputs: dict[str, Floats]
    labels: Floats
    path: str
    entity: int
    numbers: list[int]


class Columns(Struct):
    """What one group of features says of one case."""

    files: dict[str, Floats] = {}
    entities: dict[str, Floats] = {}
    lines: list[EditedEntity] = []


class Example(NamedTuple):
    frozen: Frozen
    features: FeatureTable  # with every group's columns
    lines: list[EditedEntity]

    @property
    def case(self) -> LabelledCase:
        return self.frozen.case


def read_cases(path: Path) -> list[LabelledCase]:
    return [line.row for line in case_files.read_cases(path, LabelledCase, print)]


def store(path: Path, value: object) -> None:
    """Write the whole file or none of it, so that an interrupted run can resume."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (draft := path.with_name(f"{path.name}.part")).write_bytes(pack(value))
    draft.rename(path)


def stored(path: Path, kind: type[T]) -> T:
    """Map a file, since all examples together take gigabytes."""
    with path.open("rb") as file:
        return unpack(mmap(file.fileno(), 0, access=ACCESS_READ), kind, checked=True)
