"""Where reasons become words. A channel words its own kinds; nothing reads the words again."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from coordinator.result import Evidence
from domain_workers.channels import CHANNELS
from domain_workers.reasons import Reason, channel_of

_TOLD = 2  # pieces of evidence in a story, which is one sentence
_LONG_ID = r"(?<=^[0-9a-f]{10})[0-9a-f]{30}$"  # the part of a commit's id that nobody reads
NAMED_TIES = {
    "lexical.names_it": "mentions {names}, the name of {path}",
    "lexical.same_names": "shares {names} with {path}",
    "lexical.same_focus": "shares {names} with the code in question in {path}",
    "graph.uses_it": "uses {names} of {path}",
    "graph.calls_focus": "calls {names} of {path}",
    "graph.used_by_it": "defines {names}, which {path} uses",
    "graph.used_by_focus": "defines {names}, which the code in question in {path} uses",
    "graph.same_members": "defines {names}, as {path} does",
    "graph.overrides_focus": "has its own {names}, which is in question in {path}",
    "graph.extends_it": "extends or implements {names} of {path}",
    "graph.base_of_it": "defines {names}, which {path} extends or implements",
    "graph.same_base": "extends or implements {names}, as {path} does",
    "lexical.diff_removed": "still has {names}, which the diff removes from {path}",
    "lexical.diff_added": "has {names}, which the diff adds to {path}",
    "lexical.diff_kept": "has {names}, from the lines that the diff edits in {path}",
    "lexical.diff_beside": "has {names}, beside which the diff edits {path}",
    "graph.diff_defines_removed": "defines {names}, which the diff removes from {path}",
    "graph.diff_defines_added": "defines {names}, which the diff adds to {path}",
    "graph.diff_defines_kept": "defines {names}, from the lines that the diff edits in {path}",
    "graph.diff_calls_signature": "calls {names}, whose signature the diff changes or moves in {path}",
    "graph.diff_same_signature": "has its own {names}, whose signature the diff changes or moves in {path}",
    "graph.diff_owner": "defines {names}, beside which {path} now uses a member that nothing defines",
}
PLAIN_TIES = {
    "graph.imported_by_it": "imported by {}",
    "graph.imports_it": "imports {}",
    "graph.same_imports": "has imports in common with {}",
    "prior.namesake": "named after {}",
    "prior.name_overlap": "has a name like that of {}",
    "prior.close_sibling": "in the folder of {}",
}
CHANGE = "change"  # in place of a channel, for what ties a file to others
_WORDING: dict[str, Callable[..., str]] = {
    "change.named": lambda tie, names, path: NAMED_TIES[tie].format(
        names=", ".join(map("`{}`".format, names)), path=path
    ),
    "change.plain": lambda tie, path: PLAIN_TIES[tie].format(path),
    "change.same_line": "the diff has the same line".format,
    "change.near": "near the changed files, with no single strong tie".format,
    "change.co_change": "changed in about {:.0%} of the commits to {}".format,
    "change.leader": "ranks among the leaders".format,
    "change.namesake": "named after {}".format,
    "change.matching_tests": "its tests match the issue's words".format,
    "change.entry": "add an entry, as {} of the last {} tested changes did".format,
    "change.fragment": "add a note or fragment, as {} of the last {} tested changes did".format,
    "change.typical_line": "lines of its kind and place often change".format,
    "change.reranker": "the reranker chose this file".format,
    "summary.frame_line": "{}, at line {}: `{}`".format,
    "summary.frame_function": "{}, which line {} defines".format,
    "summary.frame_number": "the issue's error or trace names this file, at the reporter's line {}".format,
    "summary.pointed": "the issue points at line {}, which now has `{}`".format,
    "summary.linked": lambda first, last, revision: (
        f"the issue links to {f'lines {first} to {last}' if last > first else f'line {first}'} of this file, "
        f"as it was at `{re.sub(_LONG_ID, '', revision)}`"
    ),
    "summary.linked_line": "the issue links to a line of this number".format,
    "summary.route": "{}, and {}".format,
    "summary.commit": '{}, and commit {}, "{}", changed this file'.format,
    "summary.cited": 'the issue cites the id or number of commit {}, "{}", which changed this file'.format,
    "summary.member": "{}, and line {} is in a member of `{}`".format,
    "summary.addition": "the title asks for `{}`, which this file does not define for `{}`".format,
    "summary.weak": "the match is weak".format,
    "commit.named": "the report names it".format,
    "commit.line": "wrote line {} of {}".format,
    "commit.lines": "wrote {} lines of {}".format,
    "commit.function": "changed {}".format,
    "commit.file": "changed {}".format,
    "commit.restyled": "only reformatted {}".format,
    "commit.message": "its message shares words with the report".format,
    "commit.added": "its code has the report's words".format,
    "commit.in_range": "lies in the range, but touches no suspect file".format,
    "commit.similar": "reads like the title, and changed {}".format,
    "advice.trace": "A stack trace would help most.".format,
    "advice.version": "The last version that worked would help most: give it with --since.".format,
    "advice.test": "A failing test would help most: give it with --run-tests or --coverage.".format,
    "advice.names": "An error message, or a name from the code, would help most.".format,
    "advice.unparsed": "wherefix does not parse .{} files, so it gives lines and no function.".format,
}


def line_words(reasons: Sequence[Reason]) -> str:
    """Return the most telling one, since it stands beside the code."""
    return words(*reasons[:1])


def sentence(reason: Reason) -> str:
    """Return a reason as a sentence. A name or a path that starts it keeps its case."""
    text = words(reason)
    first = text.partition(" ")[0]
    return f"{first.capitalize() if first.isalpha() else first}{text[len(first) :]}."


def words(*reasons: Reason) -> str:
    return "; ".join(
        (_WORDING.get(kind) or CHANNELS[channel_of(kind)].wording[kind])(*values) for kind, values in reasons
    )


def evidence_of(
    reasons: Sequence[Reason], support: Mapping[str, float], factors: Mapping[str, float] = {}
) -> list[Evidence]:
    """One for each channel, strongest first: by what it added to the score, where that is known."""
    by_channel = defaultdict(list)
    for reason in dict.fromkeys(reasons):
        by_channel[channel_of(reason.kind)].append(reason)

    def strength(name: str) -> tuple[float, float, str]:
        channel = CHANNELS[name]
        return (
            -factors.get(name, 0.0) * channel.specificity**2,
            -support.get(name, 0.0) * channel.specificity,
            name,
        )

    order = (CHANGE, *sorted(by_channel.keys() - {CHANGE}, key=strength))
    return [
        Evidence(name, words(*by_channel[name]), factors.get(name)) for name in order if name in by_channel
    ]


def story_of(subject: str, evidence: Sequence[Evidence]) -> str:
    """Its grammar comes from the channels alone, and their details follow verbatim."""
    told = [found for found in evidence if found.channel != CHANGE][:_TOLD]
    predicates = " and ".join(CHANNELS[found.channel].predicate for found in told)
    return f"{subject} {predicates}: {'; '.join(found.detail for found in told)}." if told else ""
