"""Knows forgotten and erased turns by their tombstones, when a client sends them again.

A session remembers the turns that it lost (`histories`). This covers the rest: the session went too or lost
its name, the history goes on under another name, or the turn had come by `/episodes`.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any
from uuid import UUID, uuid5

from agents.conversations import alignment, histories, roles
from agents.conversations.alignment import DISTINCTIVE_OPENING, Key, NewTurn
from agents.conversations.messages import Message
from agents.conversations.models import DeletedTurn, Episode, Session
from core import kinds, tombstones
from core.kinds import Signature
from core.models import Space
from core.postgres import prepared
from search.text import blobs

_ANY = f"SELECT 1 FROM core_tombstone WHERE {prepared.in_space()} ORDER BY space_id, seq LIMIT 1"


def signatures(space: Space, ids: Collection[UUID]) -> Iterator[tuple[UUID, Signature]]:
    rows = tombstones.values_of(space, kinds.of(Episode), ids)
    sessions = tombstones.values_of(
        space, kinds.of(Session), {row["session_id"] for row in rows.values()} - {None}
    )
    for id, row in rows.items():
        if row["external_id"]:
            yield id, _by_external_id(row)
        if role := row.get("role") or roles.of_speaker(row["speaker"]):
            turn = Message(role, blobs.marked(row["text"]), row["speaker"])
            digest = row.get("message_digest") or Key.of(turn).digest
            yield id, ("turn", digest)
            if session := sessions.get(row["session_id"]):
                yield id, ("turn", digest, session["name"])


def _by_external_id(episode: Mapping[str, Any]) -> Signature:
    return "episode", episode["external_id"], episode["text"]


def _find(space: Space, wanted: Iterable[Signature]) -> dict[Signature, list[UUID]]:
    """Most spaces have no tombstone, which is much quicker to learn than that none matches."""
    return tombstones.find(space, wanted) if prepared.rows(_ANY, {"space": space.id}) else {}


def episodes(space: Space, items: Sequence[Mapping[str, Any]]) -> dict[int, UUID]:
    """By their place among the items, the ids of forgotten episodes with the same `external_id` and text."""
    sent = {at: _by_external_id(item) for at, item in enumerate(items) if item.get("external_id")}
    found = _find(space, sent.values()) if sent else {}
    return {at: found[signature][-1] for at, signature in sent.items() if signature in found}


def turns(space: Space, name: str, session: Session | None, new: Sequence[NewTurn]) -> dict[int, UUID]:
    """By their place in `new`, the ids of the forgotten turns that these are. Each is matched once."""
    wanted = (("turn", turn.key.digest, *where) for turn in new for where in ([], [name]))
    if not (found := _find(space, wanted)):
        return {}
    taken = _remembered(session, {id for ids in found.values() for id in ids}) if session else set()
    here = [("turn", turn.key.digest, name) in found for turn in new]
    last_of_user = max((at for at, turn in enumerate(new) if turn.message.role == roles.USER), default=-1)
    matched: dict[int, UUID] = {}
    for at, turn in enumerate(new):
        distinctive = len(turn.message.text.encode()) >= DISTINCTIVE_OPENING
        if here[at]:
            ids = found["turn", turn.key.digest, name]
            is_resent = distinctive or at - 1 in matched or any(here[at + 1 : at + 2])
        else:  # In another session, the user's last words are said anew. What comes before them is history.
            ids = found.get(("turn", turn.key.digest), [])
            is_resent = distinctive and at < last_of_user
        if is_resent and (id := next((id for id in ids if id not in taken), None)):
            matched[at] = id
            taken.add(id)
    return matched


def is_all_known(space: Space, name: str, sent: Sequence[Message], matched: Mapping[int, UUID]) -> bool:
    """Whether a list for a session that does not exist has nothing new, so that the name can stay away."""
    if len(matched) in (0, len(sent)):
        return bool(matched)
    # An erasure may have taken the name from a session that still has the other turns.
    keys = (Key.of(sent[at]) for at in matched)
    lost = tombstones.find(space, (("turn", key.digest, name) for key in keys))
    place = DeletedTurn.objects.filter(id__in=[id for ids in lost.values() for id in ids]).first()
    return place is not None and not alignment.new_turns(sent, histories.of(place.session, sent))


def _remembered(session: Session, ids: set[UUID]) -> set[UUID]:
    """Those whose place the session knows. A turn that it finds new all the same is said anew."""
    places = {uuid5(session.id, str(id)): id for id in ids} | {id: id for id in ids}
    return {
        places[id]
        for id in DeletedTurn.objects.filter(session=session, id__in=places).values_list("id", flat=True)
    }


def keep_places(session: Session, new: Sequence[NewTurn], matched: Mapping[int, UUID]) -> None:
    """From now on the session counts them as turns that it lost."""
    DeletedTurn.objects.bulk_create(
        DeletedTurn(
            id=uuid5(session.id, str(id)),
            session=session,
            role=new[at].message.role,
            message_digest=new[at].key.digest,
            message_mark=new[at].key.mark,
            message_number=new[at].number,
            message_follows=new[at].follows,
        )
        for at, id in matched.items()
    )
