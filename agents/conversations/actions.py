"""The writes: opening, changing and ending sessions, and storing episodes."""

from collections.abc import Iterable, Sequence
from copy import copy
from datetime import datetime
from typing import Any

from agents.conversations import alignment, drafts, echoes, edits, forgotten, histories
from agents.conversations.external_ids import ExternalIds
from agents.conversations.messages import Message
from agents.conversations.models import Episode, Session
from agents.conversations.serializers import NewEpisode
from core import hooks, kinds
from core.access.actors import Actor
from core.errors import NotFound, at_item
from core.ids import new_id
from core.models import Space
from core.operations import Writer, Written, local_times, operation
from core.text import normal_name

_EDITABLE = (*NewEpisode.names(), "agent", "local_times", "own_text")


def find_session(actor: Actor, space: Space, name: str) -> Session:
    session = kinds.of(Session).rows(actor, space).filter(name=normal_name(name)).first()
    if session is None:
        raise NotFound(f"There is no session {name!r} in this space.")
    return session


def create_sessions(actor: Actor, space: Space, items: Sequence[dict[str, Any]]) -> list[Written[Session]]:
    """Open sessions. A known one takes the goal that is given, and the metadata is added to its own."""
    with operation(actor, space, "create_sessions") as op:
        return _create_sessions(op, [item | {"name": item.get("name") or str(new_id())} for item in items])


def open_sessions(op: Writer, names: Iterable[str | None]) -> dict[str | None, Session]:
    """The sessions that a write names. New ones are opened."""
    items = [{"name": name} for name in dict.fromkeys(names) if name]
    return {written.row.name: written.row for written in _create_sessions(op, items)}


def _create_sessions(op: Writer, items: Sequence[dict[str, Any]]) -> list[Written[Session]]:
    stored = kinds.of(Session).having(op.space, "name", {item["name"] for item in items})
    known = {session.name: session for session in stored}
    written = []
    for item in items:
        if created := item["name"] not in known:
            known[item["name"]] = Session(**item)
        written.append(Written(known[item["name"]], created))
    op.create_all([item.row for item in written if item.created])
    for item, one in zip(items, written, strict=True):
        if not one.created:
            metadata = one.row.metadata | item.get("metadata", {})
            op.update(one.row, goal=item.get("goal") or one.row.goal, metadata=metadata)
    return written


def change_session(actor: Actor, space: Space, id: object, fields: dict[str, Any]) -> Session:
    with operation(actor, space, "change_session") as op:
        session = kinds.of(Session).get(actor, space, id)
        op.update(session, **fields)
    return session


def end_session(
    actor: Actor,
    space: Space,
    name: str,
    summary: str | None = None,
    outcome: str | None = None,
    to: Sequence[str] | None = None,
) -> Session:
    """End a session, consolidate what the actor can see of it, and hand it over to the agents in `to`."""
    with operation(actor, space, "end_session") as op:
        session = find_session(actor, space, name)
        told = {"summary": summary or session.summary, "outcome": outcome or session.outcome}
        op.update(session, ended_at=session.ended_at or op.now, **told)
        for watcher in hooks.session_end_watchers:
            watcher(op, session)
        for hand_over in hooks.session_handers if to else ():
            hand_over(op, session, to or ())
    return session


def create_episodes(
    actor: Actor, space: Space, items: Sequence[dict[str, Any]], *, upsert: bool = False
) -> list[Written[Episode]]:
    """Store episodes, all or nothing. Only a known `external_id` keeps one from being created.

    One that was forgotten, and comes again with its `external_id` and text, is answered without that text.
    """
    with operation(actor, space, "create_episodes") as op:
        items = [op.redacted(Episode, item) for item in items]
        known = ExternalIds(op, Episode, items, upsert=upsert)
        gone = {at: id for at, id in forgotten.episodes(space, items).items() if not known.has(items[at])}
        session_of = open_sessions(
            op, (item.get("session") for at, item in enumerate(items) if at not in gone)
        )
        own_texts = echoes.own_texts(actor, space, [item["text"] for item in items])
        written = []
        changed: dict[Episode, Episode] = {}
        for index, (item, own_text) in enumerate(zip(items, own_texts, strict=True)):
            if index in gone:
                blank = Episode(
                    id=gone[index], text="", occurred_at=op.now, extraction=Episode.Extraction.DONE
                )
                written.append(Written(blank, created=False))
                continue
            values = {name: value for name, value in item.items() if value or name != "occurred_at"}
            if "session" in values:
                values["session"] = session_of.get(values["session"])
            with at_item(index):
                if old := known.find(item):
                    edited = changed.setdefault(old, copy(old))
                    for name, value in _edit(op, edited, known.changes(edited, values), own_text).items():
                        setattr(edited, name, value)
            row = old or known.add(_new_episode(op, values | {"own_text": own_text}))
            written.append(Written(row, created=old is None))
        op.create_all([item.row for item in written if item.created])
        updates = ((old, {name: getattr(new, name) for name in _EDITABLE}) for old, new in changed.items())
        if op.update_each(updates):
            _reload_extraction(op, list(changed))
    return written


def _new_episode(op: Writer, values: dict[str, Any]) -> Episode:
    return Episode(
        **{"occurred_at": op.now, "agent": op.actor.agent} | values, local_times=local_times.noted(values)
    )


def _edit(op: Writer, episode: Episode, values: dict[str, Any], own_text: str | None) -> dict[str, Any]:
    """New words, and words put in another speaker's mouth, are credited to the agent that did so."""
    reworded = values.get("text", episode.text) != episode.text
    with_words: dict[str, Any] = {"agent": op.actor.agent, "own_text": own_text} if reworded else {}
    if op.actor.agent and episode.speaker and values.get("speaker") not in (None, episode.speaker):
        with_words["agent"] = op.actor.agent
    return values | with_words | {"local_times": local_times.noted(values, episode)}


def store_messages(
    actor: Actor,
    space: Space,
    session: str,
    messages: Sequence[Message],
    *,
    occurred_at: datetime | None = None,
    is_latest: bool = True,
    **shared: Any,
) -> list[tuple[Message, Episode]]:
    """Store those turns that the session does not have yet. `shared` are fields for each of them.

    An edited turn replaces its earlier wording if the list `is_latest`, which an imported one may not be.
    """
    if not messages:
        return []
    with operation(actor, space, "store_messages") as op:
        opened = next(iter(kinds.of(Session).having(space, "name", [session])), None)
        history = histories.of(opened, messages) if opened else alignment.NO_HISTORY
        new = alignment.new_turns(messages, history)
        resent = forgotten.turns(space, session, opened, new)
        if opened is None and forgotten.is_all_known(space, session, messages, resent):
            return []
        opened = opened or op.create(Session(name=session))
        forgotten.keep_places(opened, new, resent)
        new = [turn for at, turn in enumerate(new) if at not in resent]
        if is_latest:
            new = edits.replace_earlier(op, opened, messages, history, new)
        own_texts = echoes.own_texts(actor, space, [turn.message.text for turn in new])
        fields = drafts.of(new, own_texts, occurred_at or op.now)
        episodes = op.create_all([_new_episode(op, {"session": opened, **own, **shared}) for own in fields])
    return [(turn.message, episode) for turn, episode in zip(new, episodes, strict=True)]


def change_episode(actor: Actor, space: Space, id: object, fields: dict[str, Any]) -> Episode:
    with operation(actor, space, "change_episode") as op:
        episode = kinds.of(Episode).get(actor, space, id)
        if "session" in fields:
            fields = fields | {"session": open_sessions(op, [fields["session"]]).get(fields["session"])}
        [own_text] = echoes.own_texts(actor, space, [fields.get("text", "")])
        if op.update(episode, **_edit(op, episode, fields, own_text)):
            _reload_extraction(op, [episode])
    return episode


def _reload_extraction(op: Writer, episodes: Sequence[Episode]) -> None:
    """An edit may have queued them to be read again."""
    op.flush()
    stored = Episode.objects.filter(id__in=[row.id for row in episodes]).values("id", *Episode.UNREAD)
    states = {state["id"]: state for state in stored}
    for row in episodes:
        vars(row).update(states[row.id])
