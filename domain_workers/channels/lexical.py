"""The lexical channel: BM25 over files, entities, names and paths for several views of the issue; phrases."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import chain

import numpy as np

from domain_workers.arrays import Floats, find, nearby, run_starts, share_of_best, total_by
from domain_workers.channels.channel import (
    Activity,
    Channel,
    Feature,
    Lines,
    LineScores,
    Scores,
    Status,
    Symptom,
    active_if,
)
from domain_workers.channels.phrases import ERROR_PAIRS, PHRASES, phrase_starts, query_phrases, score_phrases
from domain_workers.index.analysis import Column
from domain_workers.index.fields import Field
from domain_workers.index.scope import Hits, Scope
from domain_workers.query import Query, QueryKeys, Retrieval, Totals
from domain_workers.reasons import Reason
from domain_workers.text.bm25 import idf, saturation
from domain_workers.text.clues import Clues
from domain_workers.text.tokens import (
    hyphenated_words,
    key_of,
    loosely,
    parts_of,
    spellings_of,
    term_keys,
    terms_of_word,
    tokenize,
    words_of,
)
from partitions.roles import FOREIGN_ROLES, Role

TERMS = "terms"
MAX_TERMS = 600  # bounds the cost of an issue with a long log
MAIN = "lexical.mix"
TITLE = "lexical.title"
_COMPOUND = "lexical.compound"
SUB_ISSUE = "sub_issue."  # followed by its number
_SHORT_FIELD_VIEWS = (MAIN, TITLE)
_ENDINGS = {Field.TEXT: "", Field.NAME: "_name", Field.PATH: "_path"}  # of their features
_SCARCE = "lexical.scarce"
_LATE_SATURATION = 15  # repeats, at which a term has half its weight; chosen on `dev`
_MAX_WORDS = 20_000  # of each part of the issue, which bounds the time to count them
_DOCS, _CONFIG = (Role.DOCS,), (Role.CONFIG,)
BEST_FILES = Retrieval(MAIN, 40)
QUOTING_FILES = Retrieval("lexical.message_runs", 3)
PRINTING_FILES = Retrieval(ERROR_PAIRS, 5)


def query_terms(clues: Clues) -> QueryKeys:
    labels: dict[int, str] = {}
    compounds: set[int] = set()

    @cache
    def keys_of(word: str) -> list[int]:
        terms = terms_of_word(word)
        keys = list(map(key_of, terms))
        for term, key in zip(terms, keys, strict=True):
            is_whole = len(terms) == 1 or term == loosely(word)
            if is_whole and len(terms) > 1:
                compounds.add(key)
            if key not in labels:
                spellings = (part for part in parts_of(word) if terms_of_word(part) == [term])
                labels[key] = word if is_whole else next(spellings, term)
        return keys

    def count(text: str) -> Counter[int]:
        return Counter(chain.from_iterable(map(keys_of, words_of(text)[:_MAX_WORDS])))

    # An option is typed with dashes and defined with underscores.
    options = count(" ".join(option.replace("-", "_") for option in clues.options))
    typed = {option.replace("-", "_"): option for option in clues.options}
    labels.update({key: typed[label] for key, label in labels.items() if label in typed})
    title, prose, code, output = map(count, (clues.title, clues.prose, clues.code, clues.output))
    prose |= options
    everything = title + prose + code + output
    shares = ((title, 2.0), (prose, 1.0), (code, 0.5), (output, 0.3))
    mix: dict[int, float] = {}
    for counts, share in shares:
        for key, weight in _damped(counts).items():
            mix[key] = mix.get(key, 0.0) + share * weight
    views = {
        MAIN: mix,
        TITLE: dict.fromkeys(title, 1.0),
        "lexical.all": _damped(everything),
        "lexical.prose": _damped(title + prose),
        "lexical.code": _damped(code),
        _COMPOUND: {key: weight for key, weight in mix.items() if key in compounds},
        "lexical.message": _damped(count(" ".join(clues.messages))),
        "lexical.opening": _damped(title + count(clues.prose[:300])),
    }
    views |= {f"{SUB_ISSUE}{number}": _damped(count(text)) for number, text in enumerate(clues.sub_issues)}
    kept = sorted(mix, key=lambda key: (-mix[key] * (1 + (key in compounds)), key))[:MAX_TERMS]
    asked = {key: labels[key] for key in kept}
    # Another spelling weighs as much as the lightest of the word's own terms.
    spoken = f"{clues.title}\n{clues.prose}"
    for word in list(dict.fromkeys(hyphenated_words(spoken) + words_of(spoken)))[:MAX_TERMS]:
        own = [key for part in words_of(word) for key in keys_of(part)]
        for key in map(key_of, spellings_of(word)) if own and own[-1] in asked else ():
            asked.setdefault(key, word)
            for name, view in views.items():
                if weight := name != _COMPOUND and min(view.get(term, 0.0) for term in own):
                    view.setdefault(key, weight)
    return QueryKeys.of(asked, views)


def vocabulary(query: Query, clues: Clues) -> dict[str, float]:
    """Return the share of the issue's terms that the repository holds, and the best possible score."""
    terms = query.keys[TERMS]
    rare, known = idf(terms.files[:, 0], query.totals.files), set(terms.keys.tolist())
    facts = {f"{view}_limit": float(terms.views[view] @ rare) for view in _SHORT_FIELD_VIEWS}
    for name, text in (("title", clues.title), ("prose", clues.prose)):
        asked = {key for word in words_of(text)[:MAX_TERMS] for key in term_keys(word)}
        facts[f"lexical.{name}_known"] = len(asked & known) / (len(asked) + 1)
    return facts


def _damped(counts: Counter[int]) -> dict[int, float]:
    return {key: 1 + math.log(count) for key, count in counts.items()}


def _mean_length(totals: Totals, field: Field, of_entities: bool) -> float:
    if field is Field.PATH:
        return totals.path_length / totals.files
    if field is Field.TEXT and not (of_entities and totals.source_length):
        return totals.text_length / totals.files
    length = totals.source_length if field is Field.TEXT else totals.name_length
    return length / max(totals.source_files + totals.definitions * of_entities, 1)


def _score(scope: Scope, query: Query) -> Scores:
    if scope.wants_only_reasons:  # the coordinator quotes them from the texts
        return Scores({}, {})
    terms, totals = query.keys[TERMS], query.totals
    rare = idf(terms.files[:, 0], totals.files)
    weights = {view: weight * rare for view, weight in terms.views.items()}
    files, entities, _ = score_phrases(scope, query)
    rows = scope.entity_rows

    def bm25(hits: Hits, of_entities: bool, field: Field, views: Iterable[str]) -> dict[str, Floats]:
        ending = _ENDINGS[field]
        if not (views := [view for view in views if scope.wants(view + ending, of_entities)]):
            return {}
        if field is Field.PATH:
            lengths = scope.path_lengths
        else:
            column = Column.LENGTH if field is Field.TEXT else Column.NAME_LENGTH
            lengths = rows[:, column] if of_entities else scope.file_sums(column)
        earned = saturation(hits.counts, hits.places, lengths, _mean_length(totals, field, of_entities))
        return {
            view + ending: total_by(hits.places, earned * weights[view].take(hits.key_ids), len(lengths))
            for view in views
        }

    text, names = scope.lookup(terms.keys), scope.lookup(terms.keys ^ np.uint32(Field.NAME))
    file_text, paths = scope.by_file(text), scope.lookup_files(terms.keys ^ np.uint32(Field.PATH))
    short_views = [view for view in _SHORT_FIELD_VIEWS if view in weights]
    entities |= bm25(text, True, Field.TEXT, weights) | bm25(names, True, Field.NAME, short_views)
    files |= bm25(file_text, False, Field.TEXT, (view for view in weights if not view.startswith(SUB_ISSUE)))
    files |= bm25(scope.by_file(names), False, Field.NAME, short_views)
    files |= bm25(paths, False, Field.PATH, short_views)
    for view in short_views:
        # Presence alone: one place that holds all the issue's terms beats many repeats of a few.
        share = weights[view] / (weights[view].sum() or 1)
        if scope.wants(f"{view}_covered", False):
            files[f"{view}_covered"] = file_text.total(share, scope.size)
        if scope.wants(f"{view}_often", False):
            # Repeats saturate late here, which tells what a file is about from what it mentions.
            often = file_text.counts / (file_text.counts + _LATE_SATURATION)
            earned = often * weights[view][file_text.key_ids]
            files[f"{view}_often"] = total_by(file_text.places, earned, scope.size)
        if scope.wants(f"{view}_covered", True):
            entities[f"{view}_covered"] = text.total(share, len(rows))
            matched = names.total((weights[view] > 0).astype(float), len(rows))
            entities[f"{view}_name_share"] = matched / np.maximum(rows[:, Column.NAME_LENGTH], 1)
    scarce = terms.views[MAIN] / np.maximum(terms.files[:, 1], 1)
    if scope.wants(_SCARCE, False):
        files[_SCARCE] = file_text.total(scarce, scope.size)
    if scope.wants(_SCARCE, True):
        entities[_SCARCE] = text.total(scarce, len(rows))
        for ending, hits in (("_local", text), ("_name_local", names)):
            telling = _within_file(scope, hits) * np.sqrt(rare).take(hits.key_ids)
            for view in short_views:
                scores = telling * terms.views[view].take(hits.key_ids)
                entities[view + ending] = total_by(hits.places, scores, len(rows))

    return Scores(files, entities)


def _within_file(scope: Scope, hits: Hits) -> Floats:
    """Weigh each hit by how few entities of its file hold the term, which tells them apart."""
    files = scope.entity_files[hits.places]
    frequencies = np.diff(run_starts(hits.key_ids, files), append=len(files))
    local = np.log((np.diff(scope.entity_starts)[files] + 1) / (frequencies.repeat(frequencies) + 0.5))
    earned: Floats = local * hits.counts / (hits.counts + 1.0)
    return earned


def _score_lines(lines: Lines, query: Query) -> LineScores:
    terms, phrases, count = query.keys[TERMS], query.keys[PHRASES], len(lines.texts)
    tokens = tokenize("\n".join(lines.texts).encode())
    present, key_ids = find(terms.keys, tokens.terms)
    pairs = np.sort(tokens.term_lines[present] * len(terms.keys) + key_ids)
    rows, key_ids = np.divmod(pairs[run_starts(pairs)], len(terms.keys) or 1)
    # A term on every line of the entity singles none of them out.
    rare = idf(terms.files[:, 0], query.totals.files)[key_ids] / np.sqrt(np.bincount(key_ids)[key_ids])
    weights = rare * terms.views[MAIN][key_ids]
    matched = total_by(rows, weights, count)
    starts, quoted = phrase_starts(phrases.keys, tokens.words)

    features: dict[str, Floats] = {
        name: np.log1p(total_by(tokens.word_lines[starts], view[quoted], count))
        for name, view in phrases.views.items()
    }
    features |= {
        "lexical.terms": share_of_best(matched),
        "lexical.code_terms": share_of_best(matched * lines.is_statement),
        "lexical.title_terms": share_of_best(total_by(rows, rare * terms.views[TITLE][key_ids], count)),
        "lexical.terms_nearby": share_of_best(nearby(matched * lines.is_statement)),
    }
    return LineScores(features, {"lexical.runs": (3, lambda _: Reason("lexical.quoted"))})


def _status(activity: Activity) -> Status:
    terms = len(activity.query.keys[TERMS].keys)
    return active_if(terms, "terms of the issue occur here", "no term of the issue occurs here")


CHANNEL = Channel(
    "lexical",
    _status,
    wording={
        "lexical.line": "{}, and line {} has `{}`".format,
        "lexical.remark": "{}, and a comment on line {} has `{}`".format,
        "lexical.same_text": "{}, and so does line {}".format,
        "lexical.file_name": "{}, and this file is `{}`".format,
        "lexical.quoted": "quoted in the issue".format,
    },
    predicate="has words of the issue",
    specificity=1.0,
    support=(MAIN, TITLE, f"{MAIN}_name"),
    keys={TERMS: query_terms, PHRASES: query_phrases},
    forms=(),
    features=(
        Feature(MAIN, forms=("rank", "file", "owner")),
        Feature(TITLE, forms=("rank", "file")),
        Feature(ERROR_PAIRS, "none"),
        Feature("lexical.all", forms=("rank", "file")),
        Feature(f"{TITLE}_name", forms=("owner",)),
    ),
    symptoms=(Symptom("lexical.message_runs", 3, 0.8), Symptom(MAIN, 6, 0.6)),
    retrievals=(
        QUOTING_FILES,
        PRINTING_FILES,
        BEST_FILES,
        Retrieval(TITLE, 18),
        Retrieval(f"{MAIN}_often", 20),
        Retrieval(f"{TITLE}_often", 10),
        Retrieval(_SCARCE, 10),
        Retrieval(f"{MAIN}_name", 15),
        Retrieval(f"{TITLE}_name", 10),
        Retrieval(f"{MAIN}_path", 15),
        Retrieval(f"{TITLE}_path", 10),
        Retrieval("lexical.runs", 8),
        Retrieval("lexical.message_pairs", 5),
        Retrieval(MAIN, 6, roles=_DOCS),
        Retrieval(MAIN, 5, roles=_CONFIG),
        Retrieval("lexical.runs", 3, roles=_DOCS + _CONFIG),
        Retrieval(f"{TITLE}_path", 4, roles=_DOCS + _CONFIG),
        Retrieval(MAIN, 4, roles=FOREIGN_ROLES),
        Retrieval("lexical.runs", 2, roles=FOREIGN_ROLES),
    ),
    score=_score,
    score_lines=_score_lines,
)
