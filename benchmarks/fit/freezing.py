"""Freezing a case: searching its repository once, and keeping all that the search found."""

import hashlib
import inspect
from collections.abc import Mapping

import numpy as np
from msgspec import structs

from benchmarks.fit.examples import Frozen, LabelledCase
from coordinator import pipeline
from coordinator.cluster.indexer import Index
from coordinator.issue import parse_issue, read_templates
from coordinator.issue.failures import with_failures
from coordinator.retrieval.features import FeatureTable
from coordinator.settings import Question, Settings
from domain_workers.arrays import Floats
from domain_workers.channels import CHANNELS
from domain_workers.text.clues import Clues
from io_bounded.coverage import Spectrum
from io_bounded.errors import WherefixError
from io_bounded.packing import pack
from wherefix.evaluation.gold import edits_of

SETTINGS = Settings(executor="local", keep_indexes=False)


def freeze(case: LabelledCase, index: Index, spectrum: Spectrum | None = None) -> Frozen:
    """Search for a case. Its table still has the features that workers compute."""
    clues = parse_issue(case.problem_statement, read_templates(index.plan.snapshot))
    clues = with_failures(clues, spectrum) if spectrum else clues
    asked, evidence = pipeline.search(index, clues, Question(issue=case.problem_statement))
    if evidence is None:
        raise WherefixError("nothing matched")
    features = compact(evidence.features)
    gold = sorted(set(case.gold_files) & set(features.paths))
    return Frozen(
        case,
        asked.clues,
        asked.query,
        list(map(index.plan.file, features.paths)),
        features,
        names={path: [entity.name for entity in evidence.code.file(path).entities] for path in gold},
        edits={path: sorted({edit.line for edit in edits}) for path, edits in edits_of(case.patch).items()},
        steering=steering_of(asked.clues, features.file_features, features.entity_features),
    )


def compact(features: FeatureTable) -> FeatureTable:
    def narrow(columns: dict[str, Floats]) -> dict[str, Floats]:
        return {name: values.astype(np.float32) for name, values in columns.items()}

    return structs.replace(
        features, entity_features=narrow(features.entity_features), ties=narrow(features.ties)
    )


def steering_of(clues: Clues, files: Mapping[str, Floats], entities: Mapping[str, Floats]) -> str:
    """Return a digest of the channels' part in the search: their keys, and the features that lead it."""
    digest = hashlib.sha256()
    for channel in CHANNELS:
        digest.update(repr((channel.retrievals, channel.symptoms)).encode())
        digest.update(inspect.getsource(channel.references).encode() if channel.references else b"")
        digest.update(pack([prepare(clues) for prepare in channel.keys.values()]))
        digest.update(pack([files[retrieval.feature] for retrieval in channel.retrievals]))
        digest.update(pack([entities[symptom.feature] for symptom in channel.symptoms]))
    return digest.hexdigest()
