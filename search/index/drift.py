"""Notices that a local model no longer gives the vectors stored under its name, and has them made again.

That happens when its files are replaced, or when a release reads them differently.
"""

import logging
from contextlib import suppress

import numpy as np

from search import embedding, sql
from search.embedding.config import MODEL, ModelSpec
from search.index import backlog, hnsw
from search.text import analysis

logger = logging.getLogger(__name__)

SAMPLE = 9
SAME = 0.99  # the cosine of two runs of one model, on any two processors, is higher

_OLDEST = """
    SELECT heading, coalesce(reading, text), embedding::real[],
        EXISTS (SELECT FROM search_waiting WHERE passage_id = p.id AND model = %(model)s)
    FROM (SELECT * FROM search_vector WHERE model = %(model)s ORDER BY id LIMIT %(sample)s) v
    JOIN search_passage p ON p.id = v.passage_id
"""
_DROP_STATEMENTS = "DELETE FROM search_statement WHERE model = %(model)s"
_QUEUE_ALL = """
    INSERT INTO search_waiting (passage_id, space_id, model, bulk, due_at)
    SELECT id, space_id, %(model)s, true, now() FROM search_passage
    WHERE id IN (SELECT passage_id FROM search_vector WHERE model = %(model)s) FOR KEY SHARE SKIP LOCKED
    ON CONFLICT DO NOTHING
"""

_checked: set[ModelSpec] = set()


def check() -> None:
    """Once in each process, for each local model but the default one."""
    if not embedding.enabled():
        return
    for source in [*embedding.in_use(), *filter(embedding.is_loaded, embedding.of_spaces())]:
        if not (source.url or source.model == MODEL.default or source in _checked):
            with suppress(embedding.Unavailable):
                _check(source)
                _checked.add(source)


def _check(source: ModelSpec) -> None:
    rows = sql.rows(_OLDEST, model=source.name, sample=SAMPLE)
    if not rows or any(waits for *_, waits in rows):  # they are being made again already
        return
    texts = [analysis.indexed_text(heading, text) for heading, text, *_ in rows]
    pairs = zip((row[2] for row in rows), embedding.embed_texts(texts, source=source), strict=True)
    cosines = [np.dot(old, new) for old, new in pairs if len(old) == len(new)]
    if cosines and np.median(cosines) >= SAME:
        return
    logger.warning("The model %s gives other vectors than those stored. They are made again.", source.name)
    # A turn gets its statements again along with its vector.
    sql.run_giving_way(f"{_DROP_STATEMENTS}; {_QUEUE_ALL}", model=source.name)
    if not cosines:  # vectors of another size cannot even stand in meanwhile
        sql.run("DELETE FROM search_vector WHERE model = %(model)s", model=source.name)
        hnsw.condemn(source.name)
    backlog.EMBEDDING.hint()
