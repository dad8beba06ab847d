"""Indexes by themselves the sentences that a person says to an assistant.

What people tell of themselves is often one sentence inside a request about something else, and is lost in the
vector of the whole turn. So each such sentence gets a vector of its own, and the chances that it is a
statement. It points into its passage, holds no text, and goes when the passage goes.

Turns between named people get none: there they would treble the index and find nothing more.
"""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from search import embedding, sql
from search.embedding import classifiers
from search.embedding.config import ModelSpec
from search.models import Statement
from search.text import sentences
from search.text.english import requests
from search.text.english.traits import Trait

CHANCES = Statement.CHANCES
EDGE = 2  # chunks at either end of a long turn. What lies between them was pasted
PASTED_SHARE = 0.5  # of its chances that a sentence keeps if it seems pasted: too little for the profile
REACH = 2 * EDGE  # passages within which an assistant's turn shows that a person was talking to it

_NEARBY = f"""
    SELECT * FROM search_passage n WHERE n.thread = p.thread AND n.space_id + 0 = p.space_id
        AND n.position BETWEEN p.position - {REACH} AND p.position + {REACH}
"""
# A named person's turn may have been embedded before the reply came that shows whom it was said to.
_WANTED = f"""
    WITH given AS (SELECT * FROM search_passage WHERE id = ANY(%(ids)s) AND role IS NOT NULL)
    SELECT id, text FROM (
        SELECT id, text, chunk, chunks FROM given p WHERE role = 'user' AND (
            traits & {Trait.TO_ASSISTANT.value} > 0 OR EXISTS ({_NEARBY} AND n.role = 'assistant'))
        UNION
        SELECT n.id, n.text, n.chunk, n.chunks FROM given p, LATERAL ({_NEARBY} AND n.role = 'user') n
        WHERE p.role = 'assistant' AND p.chunk = 0 AND n.traits & {Trait.TO_ASSISTANT.value} = 0) turn
    WHERE (chunk < {EDGE} OR chunk >= chunks - {EDGE})
        AND NOT EXISTS (SELECT FROM search_statement WHERE passage_id = turn.id AND model = %(model)s)
"""
_STORE = f"""
    WITH alive AS (SELECT id, space_id FROM search_passage WHERE id = ANY(%(ids)s) FOR KEY SHARE SKIP LOCKED)
    INSERT INTO search_statement (space_id, passage_id, model, start, "end", {", ".join(CHANCES)}, embedding)
    SELECT space_id, id, %(model)s, start, "end", {", ".join(CHANCES)}, vector::halfvec
    FROM json_to_recordset(%(records)s) AS r (
        id bigint, start integer, "end" integer, {" real, ".join(CHANCES)} real, vector text)
    JOIN alive USING (id) ORDER BY id, start
    ON CONFLICT DO NOTHING
"""


def add(texts: Mapping[int, str], vectors: np.ndarray, source: ModelSpec, *, in_request: bool) -> None:
    """Index the sentences of those among these passages that need it. May raise `Unavailable`.

    `texts` are what was embedded of each passage, by id: a turn of one sentence shares its vector.
    """
    found = [
        ({"id": id, "start": start, "end": end}, text[start:end], requests.is_pasted(text, (start, end)))
        for id, text in sql.rows(_WANTED, ids=sql.integers(texts), model=source.name)
        for start, end in requests.clauses(text)
        if sentences.is_prose(text[start:end])
    ]
    if not found:
        return
    said = [sentence for _, sentence, _ in found]
    known = dict(zip(map(str.strip, texts.values()), vectors, strict=True))
    with suppress(embedding.Rejected):  # the turn is still found as a whole
        if new := [sentence for sentence in dict.fromkeys(said) if sentence not in known]:
            made = embedding.embed_texts(new, in_request=in_request, source=source)
            known.update(zip(new, made, strict=True))
        own = np.array([known[sentence] for sentence in said])
        chances = classifiers.STATEMENTS.chances(said, own, source, wait=not in_request)
        chances["personal"] = 1 - chances["none"]
        shares = [
            embedding.readable(sentence, source=source) * (PASTED_SHARE if is_pasted else 1)
            for _, sentence, is_pasted in found
        ]
        records = [
            place
            | {name: float(chances[name][at]) * shares[at] for name in CHANCES}
            | {"vector": sql.vector(own[at])}
            for at, (place, _, _) in enumerate(found)
        ]
        ids = sql.integers({place["id"] for place, _, _ in found})
        sql.run_giving_way(_STORE, ids=ids, model=source.name, records=sql.json(records))
