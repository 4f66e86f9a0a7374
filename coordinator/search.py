"""The search: workers rank their files and units by a few features, and the rankings are merged."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from coordinator.crew import Crew
from coordinator.survey import Surveyed
from domain_workers.channels import channel_of
from domain_workers.channels.coverage import OCHIAI
from domain_workers.channels.lexical import MAIN, TITLE
from domain_workers.channels.trace import DEPTH
from domain_workers.messages import Ballot, Nominee, Search, Site
from domain_workers.worker import leading
from partitions.roles import Role

_SOURCE, _DOCS, _CONFIG, _TESTS = (Role.SOURCE,), (Role.DOCS,), (Role.CONFIG,), (Role.TEST,)

BEST_UNITS = Ballot(MAIN, True, _SOURCE, 40)
TEST_UNITS = Ballot(MAIN, True, _TESTS, 12)
TEST_FILES = Ballot(MAIN, False, _TESTS, 8)
TEST_PATHS = Ballot(f"{TITLE}_path", False, _TESTS, 4)
DOC_UNITS = Ballot(MAIN, True, _DOCS, 8)

# Where the issue shows itself in the code, and how much each kind of sign counts.
_SYMPTOMS = {
    Ballot(DEPTH, True, _SOURCE, 8): 1.0,
    Ballot("symbol.line", True, _SOURCE, 4): 1.0,
    Ballot("symbol.qualified", True, _SOURCE, 6): 0.8,
    Ballot("symbol.title", True, _SOURCE, 6): 0.4,
    Ballot("symbol.title_name", True, _SOURCE, 6): 0.5,
    Ballot("symbol.defined", True, _SOURCE, 10): 0.3,
    Ballot("symbol.specific", True, _SOURCE, 8): 0.5,
    Ballot("symbol.last_call", True, _SOURCE, 3): 0.3,
    Ballot("symbol.message", True, _SOURCE, 3): 0.4,
    Ballot("lexical.message_runs", True, _SOURCE, 3): 0.8,
    Ballot(OCHIAI, True, _SOURCE, 4): 0.4,
    Ballot(MAIN, True, _SOURCE, 6): 0.6,
}
_BALLOTS = [
    *_SYMPTOMS,
    BEST_UNITS,
    TEST_UNITS,
    TEST_FILES,
    TEST_PATHS,
    DOC_UNITS,
    Ballot(TITLE, True, _SOURCE, 15),
    Ballot(f"{TITLE}_name", True, _SOURCE, 8),
    Ballot(MAIN, False, _SOURCE, 40),
    Ballot(TITLE, False, _SOURCE, 15),
    Ballot(f"{MAIN}_name", False, _SOURCE, 10),
    Ballot(f"{MAIN}_path", False, _SOURCE, 15),
    Ballot(f"{TITLE}_path", False, _SOURCE, 10),
    Ballot("lexical.runs", False, _SOURCE, 8),
    Ballot("lexical.message_pairs", False, _SOURCE, 5),
    Ballot("symbol.defined", False, _SOURCE, 15),
    Ballot("symbol.like_title", False, _SOURCE, 6),
    Ballot("symbol.calls", False, _SOURCE, 8),
    Ballot(OCHIAI, False, _SOURCE, 25),
    Ballot(MAIN, False, _DOCS, 6),
    Ballot(MAIN, False, _CONFIG, 5),
    Ballot("lexical.runs", False, _DOCS + _CONFIG, 3),
    Ballot(f"{TITLE}_path", False, _DOCS + _CONFIG, 4),
]


@dataclass(frozen=True)
class Rankings:
    merged: dict[Ballot, list[Nominee]]

    def paths(self, without: Collection[str]) -> Iterable[str]:
        for ballot, nominees in self.merged.items():
            if channel_of(ballot.feature) not in without:
                yield from (nominee.site.path for nominee in nominees)

    def symptoms(self, without: Collection[str]) -> dict[Site, float]:
        strengths: dict[Site, float] = defaultdict(float)
        for ballot, weight in _SYMPTOMS.items():
            nominees = self.merged[ballot] if channel_of(ballot.feature) not in without else []
            for score, site in nominees:
                strengths[site] += weight * score / max(nominees[0].score, 1)
        return dict(strengths)


def search(crew: Crew, surveyed: Surveyed, rank_tests: bool, allowed: list[str] | None) -> Rankings:
    """Only `allowed` files, if given, can be nominated, apart from tests."""
    ballots = _BALLOTS
    if rank_tests:
        ballots = [b._replace(roles=_SOURCE + _TESTS) if b.roles == _SOURCE else b for b in _BALLOTS]
    replies = crew.ask_shards(
        surveyed.shards, lambda shards: Search(surveyed.query, shards, ballots, allowed)
    )
    return Rankings(
        {
            ballot: leading((nominee for reply in replies for nominee in reply.rankings[place]), ballot.limit)
            for place, ballot in enumerate(_BALLOTS)
        }
    )
