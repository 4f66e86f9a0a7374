"""The coverage channel: Ochiai's score for each line, lifted to entities and files."""

from collections.abc import Mapping

import numpy as np

from domain_workers.arrays import Floats, find, share_of_best
from domain_workers.channels.channel import (
    Activity,
    Channel,
    Feature,
    Lines,
    LineScores,
    Scores,
    Status,
    Symptom,
)
from domain_workers.index.scope import Scope
from domain_workers.query import Query, Retrieval
from domain_workers.reasons import Reason
from io_bounded.coverage import FileSpectrum
from io_bounded.credentials.masking import masked_text

OCHIAI = "coverage.ochiai"
RAN = "coverage.ran"
_SUSPICION = "coverage.suspicion"
_IMPORT_TIME_SHARE = 0.1  # whichever test imports a module first runs all its top-level lines


def ochiai(spectrum: FileSpectrum, failing: int) -> Floats:
    """Return, for each line, the cosine between "this test ran the line" and "this test failed"."""
    failed = np.array(spectrum.failed, float)
    norm = np.sqrt(failing * (failed + spectrum.passed))
    scores: Floats = np.divide(failed, norm, out=np.zeros_like(failed), where=norm > 0)
    return scores


def _line_suspicion(spectrum: FileSpectrum, failing: int) -> Floats:
    return ochiai(spectrum, failing) * np.where(spectrum.at_import, _IMPORT_TIME_SHARE, 1.0)


def _score(scope: Scope, query: Query) -> Scores:
    suspicion, ran = np.zeros(len(scope.entity_rows)), np.zeros(len(scope.entity_rows))
    worst_lines: dict[int, tuple[FileSpectrum, int]] = {}
    for path, spectrum in query.spectra.items():
        if (file := scope.number_of(path)) is None or not spectrum.lines:
            continue
        lines = np.array(spectrum.lines)
        owners = scope.analyses[file].owners_of(lines) if scope.is_outlined else np.zeros_like(lines)
        entities = scope.span(file).start + owners.astype(np.int64)
        scores = _line_suspicion(spectrum, query.failing_tests)
        np.maximum.at(suspicion, entities, scores)
        in_test = ~np.array(spectrum.at_import)
        np.maximum.at(ran, entities, in_test * np.array(spectrum.failed) / query.failing_tests)
        for row in np.flatnonzero(scores == suspicion[entities])[::-1].tolist():
            worst_lines[int(entities[row])] = spectrum, row

    def reasons(span: slice) -> list[Reason]:
        entity = span.start + int(suspicion[span].argmax())
        if not ran[entity]:
            return []
        spectrum, row = worst_lines[entity]
        counts = spectrum.failed[row], query.failing_tests, spectrum.passed[row]
        return [Reason(RAN, (spectrum.lines[row], *counts, float(suspicion[entity])))]

    features: dict[str, Floats] = {OCHIAI: suspicion, RAN: ran}
    starts = scope.entity_starts[:-1]
    by_file = {
        name: np.maximum.reduceat(own, starts) if worst_lines else np.zeros(scope.size)
        for name, own in features.items()
        if scope.wants(name, False)
    }
    return Scores(by_file, features, reasons)


def _derive(features: Mapping[str, Floats]) -> dict[str, Floats]:
    """Return one input for both: with so few cases, Ochiai's score alone could get a negative weight."""
    return {_SUSPICION: (share_of_best(features[OCHIAI]) + features[RAN]) / 2}


def _score_lines(lines: Lines, query: Query) -> LineScores:
    covered = np.zeros(len(lines.texts))
    if spectrum := query.spectra.get(lines.path):
        ran, rows = find(np.array(spectrum.lines), lines.numbers)
        covered[ran] = _line_suspicion(spectrum, query.failing_tests)[rows]
    reasons = {OCHIAI: (4, lambda row: Reason(OCHIAI, (float(covered[row]),)))}
    return LineScores({OCHIAI: share_of_best(covered)}, reasons)


def _status(activity: Activity) -> Status:
    if (spectrum := activity.clues.spectrum) is None:
        return "idle", "no failing test was given"
    notes = list(map(masked_text, spectrum.notes))  # a test's id holds its parameters
    if not spectrum.failing:
        return "idle", "; ".join(notes)
    counts = f"{len(spectrum.failing)} failing and {spectrum.passing} passing tests"
    return "active", "; ".join([counts, *notes])


CHANNEL = Channel(
    "coverage",
    _status,
    wording={
        RAN: "line {} ran in {} of {} failing tests and in {} passing (Ochiai {:.2f})".format,
        OCHIAI: "ran in a failing test (Ochiai {:.2f})".format,
    },
    predicate="ran in a failing test",
    specificity=1.3,
    support=(OCHIAI,),
    transform="none",
    # The priors of files and entities were fitted on real bugs; a line counts about as a traced one does.
    features=(
        Feature(_SUSPICION, "raw", file_prior=0.68, entity_prior=1.3),
        Feature(OCHIAI, line_prior=1.0),
        Feature(RAN, points_at_place=True),
    ),
    derive=_derive,
    retrievals=(Retrieval(OCHIAI, 25),),
    symptoms=(Symptom(OCHIAI, 4, 0.4),),
    score=_score,
    score_lines=_score_lines,
)
