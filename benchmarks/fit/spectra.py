"""What coverage adds on some real bugs. Its weights are declared priors, which no fit has cases to move."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import msgspec
from msgspec import structs

from benchmarks.fit.examples import Example, LabelledCase
from benchmarks.fit.figures import outcome
from benchmarks.fit.freezing import SETTINGS, freeze
from benchmarks.tables import levels, markdown_table
from coordinator.cluster.indexer import Indexer
from coordinator.ranking.fusion.methods import Fusion
from coordinator.ranking.fusion.model import Weights
from io_bounded.coverage import Spectrum
from wherefix.evaluation.cases import repository_of
from wherefix.evaluation.figures import Shares

_PRIORS_EVERY = 3  # the priors were fitted on every third bug, so those are not reported
_COLUMNS = {"file@1": "file_acc@1", "function@1": "function_acc@1", "function@5": "function_acc@5"}
_VARIANTS = ("no coverage", "the spectrum alone", "with the tests' tracebacks")


def coverage_table(cases: Sequence[LabelledCase], repos: Path, spectra: Path, weights: Weights) -> str:
    files = {case.instance_id: spectra / f"{case.instance_id}.json" for case in cases}
    bugs = sorted(
        (case for case in cases if files[case.instance_id].exists()), key=lambda case: case.instance_id
    )
    reported = [case for number, case in enumerate(bugs) if number % _PRIORS_EVERY]
    indexer, fusion = Indexer(SETTINGS), Fusion("fitted", weights)
    outcomes: dict[str, list[Shares]] = {variant: [] for variant in _VARIANTS}
    for case in reported:
        spectrum = msgspec.json.decode(files[case.instance_id].read_bytes(), type=Spectrum)
        snapshot = indexer.snapshot(repository_of(case, repos), case.base_commit)
        for variant, given in zip(
            _VARIANTS, (None, structs.replace(spectrum, tracebacks=""), spectrum), strict=True
        ):
            frozen = indexer.run(snapshot, partial(freeze, case, spectrum=given))
            outcomes[variant].append(
                outcome(Example(frozen, frozen.features, []), fusion.rank(frozen.features), fusion)
            )
    heading = [f"{len(reported)} bugs in {len({case.repo for case in reported})} repositories", *_COLUMNS]
    return markdown_table([heading, *([name, *levels(found, _COLUMNS)] for name, found in outcomes.items())])
