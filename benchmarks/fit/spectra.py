"""Fits coverage's weights on a third of some real bugs, and reports on the other two thirds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
from msgspec import structs

from benchmarks.fit.examples import SETTINGS, Example, LabelledCase, example_of
from benchmarks.fit.figures import levels, outcome
from benchmarks.fit.labels import file_labels, unit_labels
from benchmarks.fit.regression import Listing, fit_softmax
from benchmarks.tables import markdown_table
from coordinator.fusion.fitted import fuse_fitted
from coordinator.fusion.inputs import coverage_inputs
from coordinator.fusion.model import Model, Weights
from coordinator.workspace import Workspace
from domain_workers.channels.coverage import OCHIAI
from io_bounded.spectrum import Spectrum
from wherefix.evaluation.cases import repository_of

_FIT_EVERY = 3
_PENALTY = 0.3
_COLUMNS = {"file@1": "file_acc@1", "function@1": "function_acc@1", "function@5": "function_acc@5"}
_VARIANTS = ("no coverage", "the spectrum alone", "with the tests' tracebacks")


def _examples(cases: Sequence[LabelledCase], repos: Path, spectra: Path) -> list[list[Example]]:
    """For each bug, one example for each variant."""
    workspace, bugs = Workspace(SETTINGS), []
    for case in sorted(cases, key=lambda case: case.instance_id):
        if (path := spectra / f"{case.instance_id}.json").exists():
            spectrum = msgspec.json.decode(path.read_bytes(), type=Spectrum)
            snapshot = workspace.snapshot(repository_of(case, repos), case.base_commit)
            variants = (None, structs.replace(spectrum, tracebacks=""), spectrum)
            bugs.append([workspace.run(snapshot, partial(example_of, case, given)) for given in variants])
    return bugs


def _fit(examples: Sequence[Example], weights: Weights) -> Weights:
    files, entities = [], []
    for example in examples:
        findings = example.findings
        fused = fuse_fitted(findings, weights)
        listing = Listing.of(coverage_inputs(findings.files, len(findings.paths)), file_labels(example), 1.0)
        files.append(replace(listing, shifts=np.log(fused.files)))
        inputs = coverage_inputs({n: s[fused.units] for n, s in findings.entities.items()}, len(fused.units))
        listing = Listing.of(inputs, unit_labels(example)[fused.units], 1.0)
        entities.append(replace(listing, shifts=np.log(fused.entities)))
    return with_coverage(weights, fit_softmax(files, _PENALTY), fit_softmax(entities, _PENALTY))


def with_coverage(weights: Weights, files: Model, entities: Model) -> Weights:
    # There are too few bugs to fit on lines; Ochiai's favourite counts as much as a traced line.
    lines = Model(weights.lines.weights | {OCHIAI: weights.lines.weights.get("trace.line", 1.0)})
    return structs.replace(weights, covered_files=files, covered_entities=entities, lines=lines)


def fit_coverage(
    cases: Sequence[LabelledCase], repos: Path, spectra: Path, weights: Weights
) -> tuple[Weights, str]:
    bugs = _examples(cases, repos, spectra)
    weights = _fit([variants[1] for variants in bugs[::_FIT_EVERY]], weights)
    reported = [variants for number, variants in enumerate(bugs) if number % _FIT_EVERY]
    repositories = len({variants[0].case.repo for variants in reported})
    rows = [[f"{len(reported)} bugs in {repositories} repositories", *_COLUMNS]]
    for label, examples in zip(_VARIANTS, zip(*reported, strict=True), strict=True):
        outcomes = [outcome(example, fuse_fitted(example.findings, weights), weights) for example in examples]
        rows.append([label, *levels(outcomes, _COLUMNS)])
    return weights, markdown_table(rows)
