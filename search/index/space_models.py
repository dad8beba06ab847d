"""Moves a space to the model that it wants: fill in beside the old vectors, switch, then clear the old away.

Nothing is queued for a model until a worker has loaded it. While it cannot be had, the space stays as it is.
"""

import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db.models import Exists, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from core import policy
from core.access.actors import Actor
from core.errors import Busy, NotFound
from core.models import Space
from core.operations import operation
from search import embedding, sql
from search.embedding import choice, registry
from search.embedding.config import ModelSpec
from search.index import backlog, hnsw
from search.models import SPACES_AMONG, Passage, SpaceIndex, Waiting

logger = logging.getLogger(__name__)

SPACES = 20  # in one turn
LOAD_SECONDS = 5.0  # for which one turn waits for a model that is loading

# `wanted` is `choice.wanted`, since the operator's options change without any operation.
# A space whose own model has work waiting is looked at too, in case that model can no longer be had.
_UNSETTLED = f"""
    SELECT s.id FROM {SPACES_AMONG},
    LATERAL (SELECT coalesce(s.settings ->> 'embedding_model', %(model)s) AS chosen,
        coalesce(s.settings ->> 'language', %(language)s) AS language) given,
    LATERAL (SELECT CASE
        WHEN chosen = ANY(%(own)s::text[]) THEN chosen
        WHEN chosen IS NOT NULL OR given.language IN ('english', 'simple') THEN ''
        WHEN given.language IS NULL AND s.detected_language IN ('', 'english') THEN ''
        ELSE %(foreign)s END AS wanted) w
    WHERE kept_models <> ARRAY[wanted] OR s.answering_model <> wanted
        OR failed_model IS NOT NULL OR clear_at <= now()
        OR wanted <> '' AND EXISTS (
            SELECT FROM search_waiting
            WHERE bulk IN (false, true) AND model = wanted AND space_id = s.id AND due_at <= now())
    ORDER BY failed_model IS NOT NULL, random() LIMIT %(most)s
"""


def advance(among: Sequence[int] | None = None) -> bool:
    """Take the next step in some spaces. Returns whether more can be done at once."""
    if not embedding.enabled():
        return False
    inherited = policy.inherited()
    unsettled = sql.rows(
        _UNSETTLED,
        model=inherited.get("embedding_model"),
        language=inherited.get("language"),
        own=choice.own_models(),
        foreign=choice.for_other_languages(),
        most=SPACES,
        among=among,
    )
    more, asked = False, {}
    for index in SpaceIndex.objects.filter(pk__in=[id for (id,) in unsettled]).select_related("space"):
        wanted = choice.wanted(index.space)
        if wanted not in asked:
            asked[wanted] = _prepare(wanted)
        with suppress(Busy, NotFound):
            more |= _step(index, wanted, *asked[wanted])
    return more


def catch_up(space: Space) -> None:
    """Take every step that one space can take now, out of turn. It is reloaded. May raise `Unavailable`."""
    while index := SpaceIndex.objects.filter(pk=space.id).select_related("space").first():
        wanted = choice.wanted(index.space)
        space.answering_model = index.space.answering_model
        if wanted == space.answering_model == choice.SERVERS:
            return
        if not _step(index, wanted, embedding.prepare(choice.source_of(wanted), LOAD_SECONDS), ""):
            return


def _prepare(name: str) -> tuple[bool, str]:
    """Whether the model works; and if it has failed, and is not merely loading, why."""
    try:
        return embedding.prepare(choice.source_of(name), LOAD_SECONDS), ""
    except embedding.Unavailable as error:
        return False, str(error)


def _step(index: SpaceIndex, wanted: str, works: bool, failure: str) -> bool:
    row, answering = SpaceIndex.objects.filter(pk=index.pk), index.space.answering_model
    if index.clear_at and index.clear_at <= timezone.now():
        row.update(clear_at=None, model_ids=[])  # so `model_change` removes what is not kept
        return True
    failed = (wanted, failure) if failure else (None, "")
    if (index.failed_model, index.model_failure) != failed:
        row.update(failed_model=failed[0], model_failure=failed[1])
        return True
    kept = {answering, wanted} if works or wanted in index.kept_models else {answering}
    if kept != set(index.kept_models):
        _keep(index.space, answering, kept)
        return True
    if works and wanted != answering and _is_complete(index, choice.source_of(wanted)):
        _keep(index.space, wanted, {wanted})
        logger.info("The space %s now answers with %s.", index.space, choice.source_of(wanted).name)
        return True
    return not (works or failure)


def _keep(space: Space, answering: str, kept: set[str]) -> None:
    """Under the space's lock, so that every write queues for the models before it or for those after it."""
    row, before = SpaceIndex.objects.filter(pk=space.id), (space.answering_model, choice.wanted(space))
    with operation(Actor.system("reindex"), space, "change_model", wait=False):
        if (space.answering_model, choice.wanted(space)) != before:
            return
        if row.exclude(kept_models__contained_by=list(kept)).exists():
            # Searches that have begun still read the old vectors.
            row.update(clear_at=Now() + timedelta(seconds=registry.GRACE.value))
        row.update(kept_models=sorted(kept))
        Space.objects.filter(id=space.id).update(answering_model=answering)
    backlog.drop_unwanted(space.id)
    registry.attend()
    if backlog.queue_missing(space.id):
        backlog.EMBEDDING.hint()


def _is_complete(index: SpaceIndex, source: ModelSpec) -> bool:
    if source == ModelSpec.configured() and embedding.in_use()[0] != source:
        return False  # the server is changing its model too
    waiting = Waiting.objects.filter(bulk__in=[False, True], model=source.name, space_id=index.pk, refusals=0)
    if waiting.filter(Q(bulk=True) | Q(due_at__lte=Now())).exists():
        return False
    return hnsw.is_filled(source.name, index.pk) and not backlog.queue_missing(index.pk)


def waiting_things(actor: Actor, space: Space) -> QuerySet[Any, Any]:
    """What the queue of passages does not show: a change that is yet to begin, or yet to end."""
    passages, index = Passage.objects.filter(space_id=space.id), SpaceIndex.objects.filter(pk=space.id)
    if not actor.sees_all:
        passages = passages.filter(Q(owner_id=None) | Q(owner_id=actor.agent_id))
    wanted, unfinished = choice.wanted(space), index.none()
    if not policy.LANGUAGE.is_set(space):
        unfinished |= index.filter(Q(language_due=True) | ~Q(language=policy.LANGUAGE.of(space)))
    if embedding.enabled() and wanted != space.answering_model:
        changing = index.exclude(failed_model=wanted)
        if changing.exclude(kept_models__contains=[wanted]).exists():
            return passages.values_list("thing_id")
        unfinished |= changing
    newest = passages.filter(Exists(unfinished)).order_by("-time").values("id")[:1]
    return Passage.objects.filter(id__in=newest).values_list("thing_id")
