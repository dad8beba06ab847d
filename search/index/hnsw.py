"""Moves the vectors of large spaces into an HNSW index, in the background.

An insert there costs hundreds of times a plain one. So each model's index is partial, over the vectors
flagged `indexed`, and a search reads the unflagged rest exactly.

An insert that meets a vacuum can damage the index, above all before pgvector 0.8.4. So inserts take the lock
that vacuum takes, and an index that fails all the same is condemned: it is emptied, dropped and filled anew.
"""

import hashlib
import logging
from collections.abc import Iterable, Sequence

from django.db import DataError, InternalError, OperationalError, transaction
from django.db.models import QuerySet

from core.options import Option
from search import embedding, sql
from search.embedding import choice
from search.models import SpaceIndex

logger = logging.getLogger(__name__)

EXACT_VECTORS = Option(
    "MEMORY_SEARCH_EXACT_VECTORS", 10_000, "the number of passages up to which vector search is exact"
)

BATCH = 100  # a delete may have to wait for one
UNFLAG_BATCH = 5000
# With pgvector's default of 64, a search gets stuck in a cluster of some hundred similar texts.
EF_CONSTRUCTION = 200
MOST_DIMENSIONS = 4000  # pgvector's limit for halfvec

_UNFLAGGED = "FROM search_vector WHERE space_id = %(space)s AND model = %(model)s AND NOT indexed"
_FLAG = f"""
    UPDATE search_vector SET indexed = true
    WHERE id = ANY(ARRAY(SELECT id {_UNFLAGGED} LIMIT %(batch)s FOR UPDATE SKIP LOCKED))
"""
# Reads and writes pass this lock. Waiting for a whole second would make Postgres cancel an autovacuum.
_BETWEEN_VACUUMS = "SET LOCAL lock_timeout = '500ms'; LOCK search_vector IN SHARE UPDATE EXCLUSIVE MODE"
_UNFLAG = """
    UPDATE search_vector SET indexed = false
    WHERE id = ANY(ARRAY(SELECT id FROM search_vector WHERE model = %(model)s AND indexed LIMIT %(batch)s))
"""
_CONDEMN = "SET LOCAL lock_timeout = '200ms'; COMMENT ON INDEX {name} IS 'condemned'"
_IS_CONDEMNED = "SELECT obj_description(to_regclass(%(name)s), 'pg_class') = 'condemned'"
_CREATE = "SET LOCAL lock_timeout = '1s'; SET LOCAL max_parallel_maintenance_workers = 0; {definition}"
# Searches queue behind it while it waits for the table.
_DROP = "SET LOCAL lock_timeout = '200ms'; DROP INDEX IF EXISTS {name}"
NAMES = "SELECT indexname FROM pg_indexes WHERE tablename = 'search_vector' AND indexname ~ '^vector_hnsw_'"


def fill(among: Sequence[int] | None = None) -> bool:
    """Index a batch of each large space's new vectors. Returns whether more are left."""
    more = False
    for model in (source.name for source in embedding.in_use() + embedding.of_spaces()):
        if sql.rows(_IS_CONDEMNED, name=_name(model)) == [(True,)]:
            more |= _dismantle(model)
        else:
            more |= sum(_fill(index, model) for index in _large(model, among)) > 0
    return more


def condemn(model: str) -> None:
    """Have a model's index rebuilt in the background. Until then its vectors are searched exactly."""
    if _exists(model) and _alter(_CONDEMN.format(name=_name(model))):
        logger.warning("The HNSW index of %s cannot be used. Search is exact until it is rebuilt.", model)
        _unmark(model)


def _unmark(model: str) -> None:
    for index in SpaceIndex.objects.filter(approximate_models__contains=[model]):
        _mark(index.pk, remove=[model])


def _dismantle(model: str) -> bool:
    """Unflag first: creating an index over flagged vectors would hold up every write until it is built."""
    _unmark(model)
    return sql.run(_UNFLAG, model=model, batch=UNFLAG_BATCH) > 0 or _alter(_DROP.format(name=_name(model)))


def _fill(index: SpaceIndex, model: str) -> bool:
    dimensions = _unflagged_dimensions(index, model)
    if dimensions and not _ensure_index(model, dimensions):
        return False
    try:
        if dimensions and _flag(index, model) == BATCH:
            return True
    except OperationalError:
        logger.info("The table of vectors is busy; its HNSW indexes will be filled later.")
        return False
    except (DataError, InternalError) as error:
        if str(error).startswith("expected"):  # a vector of the wrong size, which no new index would take
            raise
        condemn(model)
        return False
    if model not in index.approximate_models and _exists(model):
        _mark(index.pk, add=[model])
    return False


@transaction.atomic
def _flag(index: SpaceIndex, model: str) -> int:
    sql.run(_BETWEEN_VACUUMS)
    return sql.run(_FLAG, space=index.pk, model=model, batch=BATCH)


def is_filled(model: str, space_id: int | None = None) -> bool:
    """Whether every large space, or that one, would be searched as fast with this model as it can be."""
    large = _large(model)
    return all(
        (_unflagged_dimensions(index, model) or 0) > MOST_DIMENSIONS
        or (model in index.approximate_models and not _unflagged_dimensions(index, model, after=10 * BATCH))
        for index in (large if space_id is None else large.filter(pk=space_id))
    )


def drop_all_but(models: Sequence[str]) -> None:
    """Drop the indexes of retired models, once their vectors are gone."""
    marked = SpaceIndex.objects.exclude(approximate_models__contained_by=models)
    for index in marked.all():
        _mark(index.pk, remove=set(index.approximate_models) - set(models))
    for name in {name for (name,) in sql.rows(NAMES)} - set(map(_name, models)):
        if not marked.exists():
            _alter(_DROP.format(name=name))


def _large(model: str, among: Sequence[int] | None = None) -> QuerySet[SpaceIndex]:
    """The large spaces that keep this model's vectors."""
    is_servers = any(source.name == model for source in embedding.in_use())
    names = [model, choice.SERVERS] if is_servers else [model]
    return SpaceIndex.among(among).filter(passages__gt=EXACT_VECTORS.value, kept_models__overlap=names)


def _unflagged_dimensions(index: SpaceIndex, model: str, after: int = 0) -> int | None:
    """The size of a vector that is not in the index, if there are more of them than `after`."""
    statement = f"SELECT vector_dims(embedding) {_UNFLAGGED} OFFSET %(after)s LIMIT 1"
    return next((size for (size,) in sql.rows(statement, space=index.pk, model=model, after=after)), None)


@transaction.atomic
def _mark(space_id: int, add: Iterable[str] = (), remove: Iterable[str] = ()) -> None:
    for index in SpaceIndex.objects.filter(pk=space_id).select_for_update(skip_locked=True):
        index.approximate_models = sorted({*index.approximate_models, *add} - {*remove})
        index.save(update_fields=["approximate_models"])


def _name(model: str) -> str:
    return f"vector_hnsw_{hashlib.blake2b(model.encode(), digest_size=8).hexdigest()}"


def _exists(model: str) -> bool:
    return sql.rows("SELECT to_regclass(%(name)s)", name=_name(model)) != [(None,)]


def definition(model: str, dimensions: int) -> str:
    """The statement that creates a model's index. It takes the parameter `model`."""
    return f"""
        CREATE INDEX IF NOT EXISTS {_name(model)} ON search_vector
        USING hnsw ((embedding::halfvec({dimensions})) halfvec_ip_ops)
        WITH (ef_construction = {EF_CONSTRUCTION}) WHERE model = %(model)s AND indexed
    """


def _ensure_index(model: str, dimensions: int) -> bool:
    if dimensions > MOST_DIMENSIONS:
        return False
    return _exists(model) or _alter(_CREATE.format(definition=definition(model, dimensions)), model=model)


def _alter(statement: str, **params: str) -> bool:
    try:
        with transaction.atomic():
            sql.run(statement, params)
    except OperationalError:
        logger.info("The table of vectors is busy; its HNSW indexes will be changed later.")
        return False
    return True
