"""Compares what a recall served with what the same agent would be served now."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce

from agents.certificates import leaves, merkle
from agents.certificates.models import LoggedRecall
from core.access import sealing
from core.access.actors import Actor
from core.errors import Gone
from core.models import Change, Space
from search import earlier, hydration
from search.models import Passage
from search.query import conditions
from search.query.scopes import scopes
from search.query.types import GAP, Filters, Hit, Rival
from search.text import blobs

STATES = ("intact", "edited", "ended", "archived", "gone", "disputed")
INTACT, EDITED, ENDED, ARCHIVED, GONE, DISPUTED = STATES


@dataclass
class Item:
    kind: str
    id: UUID
    space: str
    salt: bytes
    leaf: bytes
    state: str = GONE
    text: str = ""  # as near to what was served as is still known
    subject: str = ""  # its speaker or entity, which is served with the text
    is_restored: bool = False  # its text is from the journal, and was not compared with the leaf


def seed_of(recall: LoggedRecall) -> bytes:
    if (seed := sealing.unseal(recall.seed)) is None:
        raise Gone("This recall was logged under another secret key, so it can no longer be checked.")
    return seed


def leaves_of(recall: LoggedRecall) -> tuple[list[bytes], list[bytes]]:
    """The salts and the hashes: first the query's, then each item's."""
    hashes = leaves.split(bytes(recall.leaves), merkle.HASH_BYTES)
    return leaves.salts(seed_of(recall), len(hashes)), hashes


def items_now(recall: LoggedRecall, spaces: Sequence[Space]) -> list[Item]:
    salts, hashes = leaves_of(recall)
    names = [recall.spaces[place] for place in recall.item_spaces]
    items = list(map(Item, recall.item_kinds, recall.item_ids, names, salts[1:], hashes[1:]))
    by_id, agent = {item.id: item for item in items}, Actor.for_agent(recall.agent)
    as_of = datetime.fromisoformat(recall.rule["as_of"]) if recall.rule["as_of"] else None
    for scope in scopes(agent, spaces, Filters(as_of=as_of)):
        passages = Passage.objects.filter(thing_id__in=by_id, space_id=scope.space.id)
        firsts = passages.filter(chunk=0).values_list("id", "valid_to")
        over = {id: bool(end and end <= scope.moment) for id, end in firsts}
        chunks: dict[UUID, dict[int, str]] = defaultdict(dict)
        excerpted = passages.filter(thing_id__in=list(recall.excerpts))
        for id, number, text in excerpted.values_list("thing_id", "chunk", "text"):
            chunks[id][number] = text.strip()
        # Include ended and archived things, so that they are not reported as deleted.
        seen = replace(scope, condition=conditions.visible(agent))
        hits = hydration.by_id(seen, list(over))
        then = earlier.texts(spaces, hits.values(), as_of)
        for passage, hit in hits.items():
            if former := then.get(hit.id):
                hit, chunks[hit.id] = earlier.with_text(hit, former), dict(enumerate(earlier.chunks(former)))
            item, served = by_id[hit.id], (recall.standing or {}).get(str(hit.id), {})
            rivals = [Rival(UUID(id), None) for id in served.get("disputed_by", ())]
            as_served = replace(
                hit, disputed_by=rivals, metadata={**hit.metadata, **served.get("counts", {})}
            )
            forms = _forms(as_served, chunks[hit.id], recall.excerpts.get(str(hit.id)))
            same = next((form for form in forms if leaves.is_of_item(item.leaf, item.salt, form)), None)
            item.text = blobs.marked((same or hit).text)
            item.subject = " ".join(filter(None, (hit.speaker, hit.entity)))
            if same is None:
                item.state = EDITED
            elif (over[passage] and not served.get("ended")) or (hit.upcoming and not served.get("upcoming")):
                item.state = ENDED
            elif hit.archived and not recall.rule["include_archived"]:
                item.state = ARCHIVED
            else:
                is_news = {one.id for one in hit.disputed_by} - {one.id for one in rivals}
                item.state = DISPUTED if is_news else INTACT
    return items


def _forms(hit: Hit, chunks: Mapping[int, str], spans: Sequence[Any] | None) -> Iterator[Hit]:
    """The ways in which it may have been served."""
    if spans is None:
        yield hit
    elif isinstance(spans[0], int):  # logged by 0.1.0: one span, of a chunk that is not named
        yield from (replace(hit, text=chunk[spans[0] : spans[1]]) for chunk in chunks.values())
    else:
        yield replace(hit, text=GAP.join(chunks.get(number, "")[start:end] for number, start, end in spans))


def restore_wording(recall: LoggedRecall, items: Sequence[Item]) -> None:
    """Give edited and deleted items the text that they had then, where the journal still has it."""
    altered = {item.id: item for item in items if item.state in (EDITED, GONE)}
    changes = Change.objects.filter(subject_id__in=altered, operation__created_at__gte=recall.created_at)
    changes = changes.annotate(wording=Coalesce(KT("before__text"), KT("before__fact"))).exclude(wording=None)
    earliest = changes.order_by("subject_id", "id").distinct("subject_id")
    for id, text in earliest.values_list("subject_id", "wording"):
        altered[id].text, altered[id].is_restored = text, True


def verify(
    recall: LoggedRecall, spaces: Sequence[Space], query: str | None = None, merkle_root: str | None = None
) -> dict[str, Any]:
    """`query` and `merkle_root` are the caller's copies, which are compared with the log."""
    salts, hashes = leaves_of(recall)
    changed = [
        {"kind": item.kind, "id": str(item.id), "space": item.space, "reason": item.state}
        for item in items_now(recall, spaces)
        if item.state != INTACT
    ]
    mismatched = []
    if query is not None and leaves.of_query(salts[0], query) != hashes[0]:
        mismatched.append("query")
    if merkle_root is not None and merkle.Tree(hashes).root.hex() != merkle_root.lower():
        mismatched.append("merkle_root")
    return {"valid": not (changed or mismatched), "changed": changed, "mismatched": mismatched}
