"""Extraction's first pass over every episode, by rule and in batches, for speakers and recurring names."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from uuid import UUID

from django.db.models import Count, QuerySet
from django.db.models.functions import Coalesce, Left, Now

from agents.conversations.models import Episode
from agents.extraction import extracted, name_rules
from agents.extraction.models import Sighting
from agents.extraction.policy import GUESS_ENTITIES
from core import policy
from core.errors import Busy, NotFound
from core.jobs.chores import Chore
from core.jobs.fair_queue import FairQueue, next_space_in
from core.llm import usage
from core.llm.background import LLM_WORK
from core.models import Source, Space
from core.operations import Writer, operation
from core.text import fingerprint, normal_name
from graph.models import Entity

BATCH = 500
TURN_SECONDS = 3  # after which other chores get the thread
MOST_SOURCES = 8  # of a guessed entity. With no bound, every turn of a speaker would be an operation
_RECENT = 40  # episodes whose speakers are looked at for nicknames

_queue = FairQueue()


def unread() -> QuerySet[Episode]:
    return Episode.objects.filter(extraction=Episode.Extraction.PENDING, extraction_due_at=None)


def read_waiting() -> bool:
    """A batch of each space in turn, for a while. Returns whether more may be waiting."""
    return _queue.drain(next_space_in(unread()), _serve, TURN_SECONDS)


def _serve(space_id: int) -> bool:
    """Read one batch. Returns whether it was full, so that more may wait."""
    try:
        return _read_batch(Space.objects.get(id=space_id)) == BATCH
    except (Busy, NotFound, Space.DoesNotExist):
        return False  # the next sweep finds what is left


def _read_batch(space: Space) -> int:
    waiting = unread().filter(space=space).order_by("seq")
    read = waiting.values_list(
        "id", "updated_at", Left(Coalesce("own_text", "text"), name_rules.READ_CHARACTERS)
    )[:BATCH]
    by_capitals = GUESS_ENTITIES.of(space) and policy.LANGUAGE.of(space) != "german"
    named = {
        (id, version): name_rules.proper_names(text) if by_capitals else [] for id, version, text in read
    }
    with operation(extracted.system(), space, "guess_entities") as op:
        now = waiting.filter(id__in=[id for id, _ in named]).only("updated_at", "speaker", "occurred_at")
        same = {row: named[key] for row in now if (key := (row.id, row.updated_at)) in named}
        if GUESS_ENTITIES.of(space):
            _guess(op, same)
        done = Episode.objects.filter(id__in=[row.id for row in same])
        if usage.serves(space):
            done.update(extraction_due_at=Now())
            LLM_WORK.hint()
        else:
            done.update(extraction=Episode.Extraction.DONE, extraction_error=None)
    return len(named)


def _guess(op: Writer, named: Mapping[Episode, Sequence[str]]) -> None:
    seen: dict[str, dict[UUID, datetime]] = defaultdict(dict)
    speakers = set()
    for episode, found in named.items():
        if episode.speaker and name_rules.names_a_speaker(episode.speaker):
            speakers.add(episode.speaker)
            seen[episode.speaker][episode.id] = episode.occurred_at
        for name in found:
            seen[normal_name(name)][episode.id] = episode.occurred_at
    if not seen:
        return
    known = extracted.resolve(op.space, seen)
    if unknown := [name for name in seen if name not in known]:
        accepted = _new_entity_names(op, {name: seen[name] for name in unknown}, speakers)
        items = [
            {
                "name": name,
                "type": "speaker" if name in speakers else "",
                "origin": Entity.Origin.GUESSED,
                "created_at": min(op.now, *seen[name].values()),
            }
            for name in accepted
        ]
        known.update(zip(accepted, extracted.add_entities(op, items), strict=True))
    derived = {row: list(seen[name]) for name, row in known.items() if row.origin in extracted.DERIVED}
    cited = Source.objects.filter(subject_id__in=[row.id for row in derived], source_kind="episode")
    counts = dict(cited.values_list("subject_id").annotate(Count("id")))
    extracted.add_sources(
        op, {row: ids[: max(MOST_SOURCES - counts.get(row.id, 0), 0)] for row, ids in derived.items()}
    )


def _new_entity_names(op: Writer, seen: Mapping[str, dict[UUID, datetime]], speakers: set[str]) -> list[str]:
    """The names that now become entities. Each gains its earlier sightings, and the others are noted."""
    recent = Episode.objects.filter(space=op.space).order_by("-seq").values_list("speaker", flat=True)
    voices = speakers | set(filter(None, recent[:_RECENT]))
    by_fingerprint: dict[str, str] = {}
    for name in seen:
        if name in speakers or not name_rules.is_short_for(name, voices):
            by_fingerprint.setdefault(fingerprint(name), name)
    earlier = Sighting.objects.filter(space=op.space, fingerprint__in=by_fingerprint)
    noted = set()
    for digest, id, when in earlier.values_list("fingerprint", "episode_id", "episode__occurred_at"):
        seen[by_fingerprint[digest]][id] = when
        noted.add((digest, id))
    accepted = {
        digest: name
        for digest, name in by_fingerprint.items()
        if name in speakers or len(seen[name]) >= name_rules.RECURRING
    }
    earlier.filter(fingerprint__in=accepted).delete()
    Sighting.objects.bulk_create(
        Sighting(space=op.space, episode_id=id, fingerprint=digest)
        for digest, name in by_fingerprint.items()
        for id in seen[name]
        if digest not in accepted and (digest, id) not in noted
    )
    refused = extracted.dismissed(op.space, accepted.values())
    return [name for name in accepted.values() if name not in refused]


GUESSING = Chore("guessing", read_waiting, queue=unread(), gap=1)
