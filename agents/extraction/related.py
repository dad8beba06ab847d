"""Finds the current memories that a piece of an episode may repeat or replace."""

from contextlib import suppress
from uuid import UUID

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from agents.extraction import extracted, grounding
from agents.memories.models import Memory
from core.models import Space
from search import embedding, vectors
from search.pipeline import search
from search.query.types import Filters, SearchRequest

MOST_PROBES = 8  # parts of a piece that are looked up, so that a remark in passing finds its memories too
LATEST = 20  # memories that are compared directly, since they may have no vector yet

_SHARED = "SELECT id FROM agents_memory WHERE space_id = %(of_space)s AND visibility = 'shared'"


def current(space: Space) -> QuerySet[Memory]:
    """Only shared ones: what is extracted is shared, and nothing private goes to the model."""
    shared = Memory.objects.filter(space=space, visibility=Memory.Visibility.SHARED)
    return shared.filter(Memory.active(timezone.now())).exclude(kind=Memory.Kind.WORKING)


def memories(space: Space, text: str, most: int) -> list[Memory]:
    """The nearest, however far they are: a new job has little in common with the words of the old one."""
    latest = list(current(space).order_by("-seq")[:LATEST])
    if len(latest) <= most:
        return latest[::-1]
    kinds = [kind for kind in Memory.Kind.values if kind != Memory.Kind.WORKING]
    filters = Filters(kinds=["memory"], memory_kinds=kinds, among=(_SHARED, {"of_space": space.id}))
    request = SearchRequest(text, filters, mode="keyword", limit=most, phrases_required=False)
    by_words = [hit.id for hit in search(extracted.system(), [space], request).results]
    by_meaning = [memory.id for memory in latest]
    with suppress(embedding.Unavailable), embedding.one_model(space):
        by_meaning = _nearest(space, text, filters, latest, most)
    ids = list(dict.fromkeys([*by_words[: most // 3], *by_meaning[: most // 2], *by_words, *by_meaning]))
    return list(current(space).filter(id__in=ids[:most]).order_by("seq"))


def _nearest(space: Space, text: str, filters: Filters, latest: list[Memory], most: int) -> list[UUID]:
    sentences = [sentence for sentence in grounding.SENTENCE_END.split(text) if sentence.strip()]
    step = len(sentences) // (MOST_PROBES + 1) + 1
    parts = [" ".join(sentences[at : at + step]) for at in range(0, len(sentences), step)]
    made = embedding.embed_texts([*(parts or [text]), *(memory.text for memory in latest)])
    probes, theirs = made[: -len(latest)], made[-len(latest) :]
    cosines = dict(zip((memory.id for memory in latest), np.max(theirs @ probes.T, axis=1), strict=True))
    for probe in probes:
        for hit in vectors.nearest(extracted.system(), space, probe, filters, most):
            cosines[hit.id] = max(hit.score, cosines.get(hit.id, -1))
    return sorted(cosines, key=lambda id: -cosines[id])
