"""What a report claims about versions: in which of them all was well, and in which it was not.

A word before a version that is no known connective is taken for the name of whatever has that version.
So an unforeseen wording loses a claim, and does not give the project a dependency's.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

# "works" may speak of another use of the same version, while "good" speaks of the past.
# "changed" is the first bad one or the last good one: reporters mean either by "worked until".
Verdict = Literal["good", "works", "bad", "first bad", "changed", "upgraded to", "in use"]

# Sentences with a version, the characters of one, and its versions. They bound the work for a pasted log.
_MAX_SENTENCES, _MAX_SENTENCE, _MAX_VERSIONS = 300, 400, 10
_DOTTED = r"\d\.\d|\bv\d"
_VERSION = (
    r"(?:(?<![\w.#/$])(?:v(?=\d)|(?=\d++\.[\dx]))|(?<=[a-z]/)v(?=\d++\.)|(?<=\bgo)(?=\d\.))"
    r"(?P<number>\d{1,8}+(?:\.\d{1,8}+){0,3}+)(?:\.[x*])?"
    r"(?P<pre>[-.]?(?:alpha|beta|rc|dev|pre|a|b|m)(?:[-.]?\d++)?+)?(?:\.final|\.ga)?(?![\w/%]|\.\d| ?m?s\b)"
)
_CONNECTIVE_TEXT = """
a affected after against an and around as at back bad before between both broke broken but by current e.g eg
fails failing fine first for from good i.e in including is it known last later latest least like new newer
not of ok old older on only or previous previously regression release released since stable than that the
through till to under until upto use used using versus vs was were when where whereas while with worked
working works yes
"""
_CONNECTIVES = frozenset(_CONNECTIVE_TEXT.split())
_FILLER = r"(?:\W|\b(?:versions?|releases?|ver|tag|v)\b)*$"
_MOVE = r"upgrad|updat|bump|migrat|switch|mov(?:e|ing)|going|downgrad|revert|pinn|roll\w* back"
_MOVED_NAME = (
    rf"\b(?:{_MOVE})\w* (?:(?:of|my|our|the) )*(?P<object>[\w@/.-]+)"
    r"(?: (?:version|package|back|up))* (?:from|to)$"
    r"|(?P<subject>[\w@/.-]+) (?:version |was |got )?(?:up|down)(?:grad|dat)ed? (?:from|to)$"
)
_CONTRAST = r"\b(?:but|while|whereas|however|al?though|yet)\b|;"
_CLAUSE_END = (
    rf"{_CONTRAST}|(?<!\d),|,(?! ?(?:and |or )?v?\d)| and (?!v?\d)| - "
    r"|\((?=(?:it |this )?(?:work|fail|ok|fine|regress|last))"
)
_NOT = r"(?:\bnot|n't|\bno|\bnever|\bwithout|\bcannot|\bdoesnt|\bdidnt)\b"
_STOPPED = rf"(?:{_NOT}|\bstop\w*)(?: \w+){{0,2}} (?:work|pass|compil|build|able|possible)"
_SPARED = (
    rf"{_NOT}(?: \w+){{0,3}} "
    r"(?:happen|occur|present|reproduc|fail|crash|issue|problem|error|rais|case|affect|bug)"
)
_WORKED = r"\b(?:worked|used to|was (?:\w+ )?(?:fine|ok|working|correct)|passed|succeeded|ran (?:fine|ok))\b"
_LAST_GOOD = r"\b(?:last|previous)(?: known)? (?:good|working)|\b(?:downgrad|revert|roll\w* back|going back)"
_WORKS = r"\b(?:works|working|work fine|fine|ok|passes|succeeds|correctly|as expected)\b"
_FAILS = (
    r"\b(?:fail|broke|break|crash|regress|hang|error|exception|rais|throw|wrong|bug\b|slow|no longer|anymore"
    r"|panic|leak|incorrect|problem|issue\b|happen|occur|reproduc|first bad|segfault|started)"
)
_WISHED = r"\b(?:should|would|will|could|may|might|if|deprecat\w+|remove|drop|support)\b"
_BEGAN = (
    r"\b(?:since|as of|(?:starting|beginning) (?:with|from|in|at)"
    r"|(?:introduced|regression|regressed|broke|started|stopped working|appeared|changed) (?:in|with|on|at))$"
)
_UPGRADED = r"\b(?:after|since|when|once)\b.*\b(?:upgrad|updat|migrat|switch|bump)\w* (?:\S+ )?to$"
_SPAN = r"^\W*(?:to|and|-+>|=>|→)\W*$"
_VERSION_LABEL = (
    r"^\W*(?:(?:current|affected|installed|which|what) )?(?:[\w@/.-]+ )?versions?(?: [a-z ]+)?\W*$"
)


class Claim(NamedTuple):
    name: str  # of what has this version, in lower case; empty if none is given
    version: str  # as written
    numbers: tuple[int, ...]
    verdict: Verdict


def read_claims(report: str) -> list[Claim]:
    sentences = islice(_sentences(report.lower().replace("\u2019", "'")), _MAX_SENTENCES)
    return [claim for sentence in sentences for claim in _claims_in(sentence)]


def _sentences(report: str) -> Iterator[str]:
    """Those with a version. A template's answer is joined to its heading."""
    label = ""
    for line in report.split("\n"):
        line = re.sub(r"[`*_](?!\d)|`|\[[ x]\]|<!--[^<>]*+>", "", line[:4000]) if line[:3] != "```" else ""
        if not (line := " ".join(line.split())):
            continue
        if re.search(_DOTTED, line):
            is_answer = re.match(rf"\W*(?:yes\W+)?(?:[\w@/.-]+[ @])?{_VERSION}", line) and len(line) < 40
            line = f"{label}: {line}" if is_answer and label else line
            sentences = re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.) +(?=\D)", line)
            yield from (one for one in sentences if len(one) <= _MAX_SENTENCE and re.search(_DOTTED, one))
            label = ""
        else:
            label = line.strip("#:? ") if len(line) < 120 and not line.endswith(".") else ""


def _claims_in(sentence: str) -> Iterator[Claim]:
    versions = list(islice(re.finditer(_VERSION, sentence), _MAX_VERSIONS))
    if not versions:
        return
    name, start, leads, names = "", 0, [], []
    for found in versions:
        lead, own = _lead_and_name(sentence[start : found.start()])
        after = re.match(r" of (?:the )?([\w@/.-]*\w)", sentence[found.end() :])
        name = own or (after[1] if after else name)
        leads.append(lead)
        names.append(name)
        start = found.end()
    verdicts = [_verdict(sentence, found.start(), lead) for found, lead in zip(versions, leads, strict=True)]
    numbers = [tuple(map(int, found["number"].split("."))) for found in versions]
    for place in range(1, len(versions)):
        if _is_span(sentence, leads[place - 1], leads[place]):
            rises = numbers[place - 1][: len(numbers[place])] <= numbers[place]
            verdicts[place - 1 : place + 1] = ("good", "bad") if rises else ("bad", "good")
    for name, found, own_numbers, verdict in zip(names, versions, numbers, verdicts, strict=True):
        if verdict:
            yield Claim(name, found[0], own_numbers, verdict)


def _lead_and_name(before: str) -> tuple[str, str]:
    """The words that lead up to a version, and the name among them."""
    lead = re.sub(_FILLER, "", before[-120:])
    if not lead:
        return before, ""
    word = re.split(r"[^\w@/.'-]", lead)[-1]
    if word.strip(".-") not in _CONNECTIVES:
        return re.sub(_FILLER, "", lead.removesuffix(word)), word
    moved = re.search(_MOVED_NAME, lead)
    name = moved and (moved["object"] or moved["subject"])
    is_named = name and name not in _CONNECTIVES and name not in ("i", "we", "up", "version", "just", "have")
    return lead, name if name and is_named and not name.endswith("ly") else ""


def _is_span(sentence: str, first_lead: str, second_lead: str) -> bool:
    if not re.search(_SPAN, second_lead) or re.search(_WISHED, first_lead):
        return False
    if "and" in second_lead:
        return first_lead.endswith("between") and bool(re.search(r"chang|regress|broke|introduc", sentence))
    return bool(re.search(rf"\b(?:{_MOVE}|regress|chang|broke)", sentence))


def _verdict(sentence: str, place: int, lead: str) -> Verdict | None:
    if re.match(_VERSION_LABEL, sentence[:place]) and not re.search(rf"{_WORKED}|good|work|regress", lead):
        return "in use"
    clause, state = _state_at(sentence, place)
    if re.search(r"\bregression (?:from|compared \w+|vs)$", lead):
        return "good"
    if re.search(_UPGRADED, lead):
        return "upgraded to"
    if lead.endswith("regression") or re.match(r"\S+ regression\b", sentence[place:]):
        return "first bad"
    if re.search(_WISHED, clause):
        return None
    if re.search(_BEGAN, lead):
        if state != "bad":
            return None
        return "changed" if lead.endswith("regression since") else "first bad"
    if re.search(r"\b(?:before|prior to|older than)$", lead) or sentence[:place].rstrip(" ").endswith("<"):
        return "first bad" if state in ("good", "works") else None
    if re.search(r"\b(?:until|till|up to)$", lead):
        return "changed" if state in ("good", "works") else None
    return state


def _state_at(sentence: str, place: int) -> tuple[str, Verdict | None]:
    """The clause around a place, and what it says of the versions in it."""
    ends = [found.end() for found in re.finditer(_CLAUSE_END, sentence)]
    clauses = [sentence[start:end] for start, end in zip([0, *ends], [*ends, len(sentence)], strict=True)]
    number = sum(end <= place for end in ends)
    clause, state = clauses[number], _state(clauses[number])
    if state is None and number and re.search(_NOT, clause):  # "works in 2.2, but not in 3.0"
        earlier = next(filter(None, map(_state, reversed(clauses[:number]))), None)
        return clause, earlier and ("good" if earlier == "bad" else "bad")
    if state is None and clause.endswith(",") and len(clause.split()) <= 5:  # "In 2.2, this worked"
        return clause, _state(clauses[number + 1])
    # A symptom can be worded in any way, but what stands against "works" is one: "gives a 404 in 2.7, but".
    if state is None and re.search(_CONTRAST, sentence):
        others = {_state(other) for other in clauses if re.search(_DOTTED, other)}
        return clause, "bad" if others & {"good", "works"} else None
    return clause, state


def _state(clause: str) -> Verdict | None:
    patterns: tuple[tuple[str, Verdict], ...] = (
        (_STOPPED, "bad"),
        (_LAST_GOOD, "good"),
        (_SPARED, "works"),
        (_WORKED, "good"),
        (_WORKS, "works"),
        (_FAILS, "bad"),
    )
    return next((verdict for pattern, verdict in patterns if re.search(pattern, clause)), None)
