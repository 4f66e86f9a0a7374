"""The records that pass from the search to the ranking, and on to the answer. None holds a live handle."""

from typing import NamedTuple

from coordinator.completion.shared_names import SharedNames
from coordinator.retrieval.bridges import Bridges
from coordinator.retrieval.code_graph import CodeGraph
from coordinator.retrieval.features import FeatureTable
from coordinator.settings import Question
from domain_workers.channels.graph import Expansion
from domain_workers.channels.history import PastCommits
from domain_workers.query import Query
from domain_workers.text.clues import Clues


class Asked(NamedTuple):
    """A question as the workers and the history were asked it."""

    question: Question
    clues: Clues
    query: Query
    past: PastCommits | None


class CandidateEvidence(NamedTuple):
    """The candidates with their features, and how they were reached, which their reasons draw on."""

    features: FeatureTable
    code: CodeGraph
    expansion: Expansion
    bridges: Bridges
    shared_names: SharedNames | None = None  # with the changed files, if the question has any
