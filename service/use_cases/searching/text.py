"""The text of a request, and what speaks for it in each field."""

import logging
from functools import lru_cache

import numpy as np
from sqlalchemy import Engine

from catalog.arrays import Floats, Ints
from catalog.errors import InvalidInput, Unavailable, one_of
from catalog.vocabulary import Space
from indexer.concepts.encoder import Encoder
from indexer.concepts.reference import embed_lexicon
from retrieval.contents import Contents
from retrieval.query.feedback import Marks
from retrieval.query.names import Stems, stems_of, titled_videos
from retrieval.query.query import Query, Reason
from retrieval.query.questions import least_likeness
from retrieval.query.text import (
    ByText,
    Description,
    Evidence,
    answer_closeness,
    concept_evidence,
    description_vector,
    threshold_for,
    title_evidence,
    word_weights,
)
from retrieval.scope import Scope
from retrieval.selection import Selection
from retrieval.words.keywords import Keywords
from retrieval.words.nearest import Near
from service.use_cases.models import Models
from service.use_cases.searching.embeddings import embedding_of
from service.use_cases.searching.examples import Examples
from service.use_cases.searching.keywords import find_words
from service.use_cases.searching.meaning import Meanings, has_meaning
from service.use_cases.searching.request import Search

MAX_TEXT = 1000  # characters

_FIELDS = ("picture", "concept", "words", "meaning", "title")
_QUOTABLE = ("words", "title")  # a picture may look like a phrase, but cannot hold it
_PULL_ON_TEXT = 0.4  # pictures differ more in likeness to a picture than to a text

_log = logging.getLogger(__name__)


def text_query(
    engine: Engine,
    meanings: Meanings,
    scope: Scope,
    user: str,
    examples: Examples,
    request: Search,
    selection: Selection,
    marks: Marks | None,
) -> Query:
    text = request.text or ""
    if (space := examples.space) is not Space.SEMANTIC:
        raise InvalidInput(f"text is compared in the semantic space, not the {space} one")
    if not text.strip() or len(text) > MAX_TEXT:
        raise InvalidInput(f"the text must have from 1 to {MAX_TEXT} characters")
    keywords = Keywords.parse(text)
    is_verbatim = keywords.quotes and not (request.loose or request.right)
    usual = _QUOTABLE if is_verbatim else _FIELDS
    fields = {one_of("field", _FIELDS, field) for field in dict.fromkeys(request.fields or usual)}
    if not (stems := stems_of(text)):
        return ByText(selection, None, [])

    def gather() -> list[Evidence]:
        evidence = _evidence(engine, scope, selection, keywords, stems, fields)
        if "meaning" in fields and has_meaning(keywords):
            answers = _answers(meanings, scope, user, selection, request)
            words = evidence[0] if "words" in fields else None
            evidence.insert(0, _meaning_evidence(meanings, answers, words, text, stems))
        return evidence

    if "picture" not in fields:
        return ByText(selection, None, gather())

    encoder = examples.encoder("text")
    embedding = embedding_of(text, encoder.embed_text, user)  # while the words are looked for
    evidence = gather()
    vector = description_vector(embedding.result(), _mean_reference(encoder))
    description = Description(examples.example(vector), threshold_for(text, stems))
    query = ByText(selection, description, evidence, loose=request.loose)
    if not marks:
        return query
    if not len(marks.right):  # a shot marked wrong is no reason to bring in new ones
        selection = selection.only(query.matching())
    moved = description.example._replace(vector=marks.moved(space, vector, _PULL_ON_TEXT))
    description = description._replace(example=moved, is_marked=True)
    return ByText(selection, description, evidence, loose=True)


def warm_up_texts(models: Models, contents: Contents) -> None:
    """Load the text model and index the titles, so that the first search does not."""
    encoder = models.encoder_of(contents)
    embedding_of("a", encoder.embed_text).result()
    _mean_reference(encoder)
    titled_videos(contents, stems_of("a"))


def _evidence(
    engine: Engine,
    scope: Scope,
    selection: Selection,
    keywords: Keywords,
    stems: Stems,
    fields: set[str],
) -> list[Evidence]:
    evidence: list[Evidence] = []
    if "words" in fields:
        evidence.append(_word_evidence(engine, scope, selection, keywords, stems))
    if "title" in fields:
        evidence += title_evidence(selection, stems, keywords)
    if "concept" in fields:
        evidence += concept_evidence(selection, stems)
    return evidence


def _word_evidence(
    engine: Engine, scope: Scope, selection: Selection, keywords: Keywords, stems: Stems
) -> Evidence:
    found = find_words(engine, scope, selection.mask, keywords)

    def reasons(indices: Ints) -> list[Reason]:
        told = zip(found.snippets(indices.tolist()), found.moments[indices].tolist(), strict=True)
        return [Reason("words", s.text, at, s.kind, tuple(s.marks), s.said) for s, at in told]

    tenths = np.round(found.scores.astype(float), 1)
    return Evidence(found.rows, word_weights(tenths, stems), reasons)


def _answers(
    meanings: Meanings, scope: Scope, user: str, selection: Selection, request: Search
) -> list[Near]:
    """A library that has no way to its model is still searched in the other fields."""
    try:
        return meanings.answers(scope, user, selection, request.text or "", exact=request.exact)
    except Unavailable as error:
        if request.fields:
            raise
        _log.warning("a search left out meaning: %s", error)
        return []


def _meaning_evidence(
    meanings: Meanings, answers: list[Near], words: Evidence | None, text: str, stems: Stems
) -> Evidence:
    """Words and meaning tell of the same thing, so a shot gets the greater of their weights."""
    rows = np.array([answer.row for answer in answers], np.intp)
    margins = np.array([answer.likeness for answer in answers]) - least_likeness(text)
    weights = word_weights(answer_closeness(margins), stems)
    if words:
        _, ours, theirs = np.intersect1d(rows, words.rows, assume_unique=True, return_indices=True)
        weights[ours] -= np.asarray(words.weights)[theirs]
    kept = np.flatnonzero(weights > 0)

    def reasons(indices: Ints) -> list[Reason]:
        return meanings.reasons([answers[index] for index in kept[indices]])

    return Evidence(rows[kept], weights[kept], reasons)


@lru_cache(1)
def _mean_reference(encoder: Encoder) -> Floats:
    mean: Floats = embed_lexicon(encoder).mean(axis=0)
    return mean
