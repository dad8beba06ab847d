"""Which models have vectors here. Every server process names the one it wants, and reads of the others.

Nobody overrules anybody: a model is kept while any process wants it. So hosts can change one after another.
"""

import logging
import threading
import time
from datetime import timedelta
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.db import Error, connection

from core.options import Option
from core.postgres import bulk, prepared
from search import embedding, sql
from search.embedding.config import PREVIOUS_KEY, ModelSpec
from search.models import EmbeddingModel

logger = logging.getLogger(__name__)

GRACE = Option(
    "MEMORY_EMBEDDING_GRACE", 30.0, "Seconds for which an old model is kept after a process last needed it."
)
LOOKS = 10  # in one period of grace

# With nothing to take over from, a model answers from its first vector on.
_FIRST_ANSWERS = """
    UPDATE search_embeddingmodel SET ready_at = now()
    WHERE NOT EXISTS (SELECT FROM search_embeddingmodel WHERE ready_at IS NOT NULL) AND id = (
        SELECT min(id) FROM search_embeddingmodel m
        WHERE EXISTS (SELECT FROM search_vector WHERE model = m.name OFFSET 0))
"""
_TO_RENEW = """
    wanted_at < now() - %(grace)s / 6
    OR (url, query_prefix, floor) IS DISTINCT FROM (%(url)s, %(query_prefix)s, %(floor)s)
"""
_RENEW = f"""
    UPDATE search_embeddingmodel
    SET (url, query_prefix, floor, wanted_at) = (%(url)s, %(query_prefix)s, %(floor)s, now()),
        wanted_since = CASE WHEN wanted_at < now() - %(grace)s / 2 THEN now() ELSE wanted_since END
    WHERE name = %(name)s AND ({_TO_RENEW})
"""
_ENROL = """
    INSERT INTO search_embeddingmodel
        (name, model, url, text_prefix, query_prefix, floor, pooling, wanted_since, wanted_at)
    SELECT %(name)s, %(model)s, %(url)s, %(text_prefix)s, %(query_prefix)s, %(floor)s, %(pooling)s,
        now(), now()
    WHERE NOT EXISTS (SELECT FROM search_embeddingmodel WHERE name = %(name)s)
    ON CONFLICT DO NOTHING
"""
# Only by a process that has been in touch for the whole period: after an outage every wish looks old.
# What a wanted model falls back on stays until that has answered as long, since others learn of it late.
_RETIRE = """
    WITH models AS (SELECT *, now() - %(grace)s AS lately FROM search_embeddingmodel),
    fallbacks AS (
        SELECT id FROM models
        WHERE ready_at >= (SELECT coalesce(max(ready_at), '-infinity') FROM models WHERE ready_at <= lately)
            AND EXISTS (
                SELECT FROM models
                WHERE (wanted_at >= lately OR name = %(name)s) AND (ready_at <= lately) IS NOT TRUE))
    DELETE FROM search_embeddingmodel
    WHERE wanted_at < now() - %(grace)s AND name <> %(name)s AND id NOT IN (TABLE fallbacks)
        AND EXISTS (SELECT FROM models WHERE name = %(name)s AND wanted_since <= lately)
    RETURNING name
"""
# Every process asks this every few seconds, so it hops from one choice of models to the next in the index,
# and does not read each space that has made that choice.
_MODELS = f"""
    WITH RECURSIVE choices (kept) AS (
        SELECT '{{}}'::text[]
        UNION ALL
        SELECT (SELECT kept_models FROM search_spaceindex
            WHERE NOT kept_models = '{{""}}' AND kept_models > kept ORDER BY 1 LIMIT 1)
        FROM choices WHERE kept IS NOT NULL)
    SELECT {", ".join(field.attname for field in EmbeddingModel._meta.concrete_fields)},
        ARRAY(SELECT DISTINCT unnest(kept) FROM choices), ({_TO_RENEW})
    FROM search_embeddingmodel ORDER BY id
"""


def attend() -> list[EmbeddingModel]:
    """Say which model this process wants, retire those that nobody needs, and follow those that are left."""
    wanted = ModelSpec.configured()
    wish = {
        "name": wanted.name,
        "model": wanted.model,
        "url": _without_secrets(wanted.url),
        "text_prefix": wanted.text_prefix,
        "query_prefix": wanted.query_prefix,
        "floor": wanted.floor,
        "pooling": wanted.pooling,
        "grace": timedelta(seconds=GRACE.value),
    }
    models, own_names, to_renew = _read(wish)
    is_settled = [(row.name, bool(row.ready_at)) for row in models] == [(wanted.name, True)]
    if embedding.enabled() and not is_settled:
        for (name,) in sql.rows(";".join([_RENEW, _ENROL, _FIRST_ANSWERS, _RETIRE]), wish):
            logger.warning("No process wants the model %s any more. Its vectors are removed.", name)
        models, own_names, _ = _read(wish)
    elif embedding.enabled() and to_renew:
        sql.run(_RENEW, wish)
    ready = sorted((row for row in models if row.ready_at), key=lambda row: row.ready_at or 0, reverse=True)
    previous = next((row for row in ready if row.name != wanted.name), None)
    own = [ModelSpec(name) for name in own_names if name]
    embedding.follow([_recalled(row, wanted, row is previous) for row in ready], own)
    return models


def _read(wish: dict[str, Any]) -> tuple[list[EmbeddingModel], list[str], bool]:
    """The server's models, the names of those that spaces have, and whether the first is to be renewed."""
    rows = prepared.rows(_MODELS, wish)
    own_names, to_renew = rows[0][-2:] if rows else ([], False)
    return [bulk.instance(EmbeddingModel, iter(row)) for row in rows], own_names, to_renew


def _without_secrets(url: str) -> str:
    parts = urlsplit(url)
    query = urlencode([pair for pair in parse_qsl(parts.query) if pair[0] == "api-version"])  # Azure needs it
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query, fragment="").geturl()


def _recalled(row: EmbeddingModel, wanted: ModelSpec, is_previous: bool) -> ModelSpec:
    """A key is sent only to the endpoint that it was given for."""
    url, key = row.url, ""
    if url and url == _without_secrets(wanted.url):
        url, key = wanted.url, wanted.key
    if url and is_previous:
        key = PREVIOUS_KEY.value or key
    return ModelSpec(row.model, url, key, row.text_prefix, row.query_prefix, row.floor, row.pooling)


def watch() -> None:
    """Attend now, and from now on in the background, so that no request has to ask which model answers."""

    def look() -> None:
        try:
            attend()
        except Error as error:
            logger.debug("The list of models was not read: %s", type(error).__name__)
        except Exception:
            logger.exception("The list of models was not read")
        finally:
            connection.close()
            embedding.warm_up()
            looked.set()

    def keep_looking() -> None:
        while True:
            look()
            time.sleep(max(GRACE.value / LOOKS, 0.1))

    looked = threading.Event()
    threading.Thread(target=keep_looking, name="models", daemon=True).start()
    looked.wait(5)  # a process must start without its database, too
