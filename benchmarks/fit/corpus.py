"""The corpus: all that a fit learns from."""

import resource
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from benchmarks.fit.columns import joined
from benchmarks.fit.examples import Columns, Example, Frozen, LabelledCase, stored
from benchmarks.fit.folders import Folders
from benchmarks.fit.gathering import OFF_TOPIC
from benchmarks.fit.omissions import Omission
from io_bounded.packing import unpack


class Corpus(NamedTuple):
    examples: list[Example]
    off_topic: list[Example]  # issues that were asked of the wrong repository
    omissions: list[Omission]

    def of(self, is_wanted: Callable[[str], bool]) -> "Corpus":
        """Return the part that is of the wanted repositories."""
        return Corpus(
            [example for example in self.examples if is_wanted(example.case.repo)],
            [example for example in self.off_topic if is_wanted(example.case.repo)],
            [omission for omission in self.omissions if is_wanted(omission.repo)],
        )


def load_corpus(
    cases: Sequence[LabelledCase],
    folders: Folders,
    without: Collection[str] = (),
    with_omissions: bool = False,
) -> Corpus:
    """Map what was gathered, `without` the features of some channels."""
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))  # every mapped file stays open

    def examples(ending: str) -> Iterator[Example]:
        for name in (case.instance_id + ending for case in cases):
            if (folders.frozen / name).exists():
                # These are read, since a map for each would pass the usual limit on open files.
                groups = [unpack((path / name).read_bytes(), Columns) for path in folders.groups.values()]
                example = joined(stored(folders.frozen / name, Frozen), groups)
                yield example._replace(features=example.features.without(without))

    repos, files = {case.repo for case in cases}, [folders.omissions / case.instance_id for case in cases]
    files += sorted(folders.omissions.glob("commit-*"))
    omissions = [
        one for file in files if with_omissions and file.exists() for one in stored(file, list[Omission])
    ]
    return Corpus(
        list(examples("")), list(examples(OFF_TOPIC)), [one for one in omissions if one.repo in repos]
    )
