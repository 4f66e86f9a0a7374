"""The shortlist: the leading files with their reasons and excerpts, as one text within a budget of tokens."""

import re

from coordinator.cluster.indexer import Index
from coordinator.explain.reasons import find_reasons
from coordinator.explain.wording import evidence_of
from coordinator.ranking.decision import Decision
from coordinator.ranking.rerank.prompt import BYTES_PER_TOKEN, OPENING, QUESTION, Shortlist, tokens_in
from coordinator.records import Asked, CandidateEvidence
from domain_workers.channels import CHANNELS
from domain_workers.languages.outline import Entity
from domain_workers.protocol import SuspectLine
from io_bounded.cache.store import digest
from io_bounded.reads import preview

SHORTLIST = 15
_LEADERS, _LEADER_ROOM = 5, 2  # the first files get so many times the room of the others
_ISSUE_SHARE = 0.27  # of the budget, at most
_LEAST_ROOM = 85  # tokens for one file: its path, a reason and a signature
_TOKENS_PER_ENTITY = 90  # one more is listed for so much room
_REASON_SHARE = 0.2  # of a file's room
_SHORT_ENTITY = 12  # lines, which are shown without choosing among them


def shortlisted(order: list[int], change_set: list[int], limit: int) -> list[int]:
    """The change set's files are never left out, since they are the leaders' companions."""
    chosen = set(list(dict.fromkeys(change_set + order))[:limit])
    return [file for file in order if file in chosen]


def shortlist_of(
    index: Index, asked: Asked, evidence: CandidateEvidence, decision: Decision, tokens: int
) -> Shortlist:
    features, ranking = decision.features, decision.ranking
    room = tokens - tokens_in(OPENING + QUESTION)
    text = _within(f"\n# Issue\n\n{asked.clues.text()}", int(_ISSUE_SHARE * room)) + "\n"
    room -= tokens_in(text)
    limit = min(SHORTLIST, max(room // _LEAST_ROOM, 2))
    files = shortlisted(ranking.file_order().tolist(), decision.change_set, limit)
    paths = [features.paths[file] for file in files]
    firsts = [decision.leading_entities(file, 1)[0] for file in files]
    reasons, _, lines = find_reasons(index, asked, evidence, decision.fusion.weights.lines, paths, [], firsts)
    # A model that favours a position then shows as noise, and not as the fusion's own order.
    seed = digest(text)
    labels = {p: f"F{n}" for n, p in enumerate(sorted(paths, key=lambda path: digest(seed, path)), 1)}
    shares = [_LEADER_ROOM if rank < _LEADERS else 1 for rank in range(len(files))]
    entries, entities = {}, {}
    for rank in reversed(range(len(files))):  # what the others leave unused goes to the leaders
        path, own = paths[rank], room * shares[rank] // sum(shares[: rank + 1])
        ids = decision.leading_entities(files[rank], min(SHORTLIST, 1 + own // _TOKENS_PER_ENTITY))
        why = "; ".join(e.detail for e in evidence_of(reasons[path], dict.fromkeys(CHANNELS.names(), 1.0)))
        heading = f"\n# {labels[path]} {path}\n{_within(why, int(_REASON_SHARE * own))}\n"
        defined = evidence.code.file(path).entities
        for number, one in enumerate(sorted(ids), 1):
            entity, label = defined[one.number], f"{labels[path]}.{number}"
            entities[label] = one
            heading += (
                f"{label} {entity.name}"
                + f" ({entity.start_line}-{entity.end_line})" * bool(one.number)
                + "\n"
            )
        focus = _focus([defined[one.number] for one in ids], lines[ids[0]])
        entries[labels[path]] = _entry(heading, index.lines(path), focus, own)
        room -= tokens_in(entries[labels[path]])
    return Shortlist(
        text + "".join(map(entries.__getitem__, labels.values())),
        {label: path for path, label in labels.items()},
        entities,
        dict(zip(paths, ranking.file_probabilities[files].tolist(), strict=True)),
    )


def _focus(entities: list[Entity], suspects: list[SuspectLine]) -> list[tuple[int, int]]:
    """Return the first entity's suspect lines, or all of a short one; then more of it, and of the next."""
    spans = [(entity.start_line, entity.end_line) for entity in entities]
    if spans[0][1] - spans[0][0] < _SHORT_ENTITY:
        return spans
    lines = [suspect.number for suspect in suspects]
    near = [(line - reach, line + reach) for reach in (0, 1) for line in lines]
    return (
        near
        + [(start, min(end, start + 3)) for start, end in spans[1:2]]
        + [(n - 4, n + 4) for n in lines]
        + spans
    )


def _entry(heading: str, source: list[str], focus: list[tuple[int, int]], tokens: int) -> str:
    """A dense excerpt is chosen again at a smaller size: cutting its end could lose its best lines."""
    room = max(tokens - 2 - tokens_in(heading), 0)
    excerpt = preview(source, focus, room * BYTES_PER_TOKEN, squeezed=True).text
    if (taken := tokens_in(excerpt)) > room:
        excerpt = preview(source, focus, int(0.97 * len(excerpt) * room / taken), squeezed=True).text
    # Without a number before it, a comment could pass for a file's heading.
    return _within(heading + re.sub(r"(?m)^#(?= [FQI])", "##", excerpt), tokens - 2) + "\n"


def _within(text: str, tokens: int) -> str:
    """Cut a text to so many tokens, and defuse what a chat template would take for its own."""
    size = max(tokens, 0) * BYTES_PER_TOKEN
    plain = re.sub(
        r"<(?=[|\uff5c]|/?(?:s|think|(?:start|end)_of_turn)>)|\[(?=/?INST])", r"\g<0> ", text[:size]
    )
    plain = plain.encode(errors="replace")[:size].decode(errors="ignore")
    while plain and (taken := tokens_in(plain)) > tokens:
        plain = plain[: len(plain) * tokens // taken]
    return plain
