"""Applies a staged history, through the actions that requests use. What the space has is left alone."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from rapidfuzz.distance import Indel

from agents.conversations.actions import create_episodes, store_messages
from agents.conversations.models import Episode, Session
from agents.histories import users
from agents.histories.records import Json
from agents.histories.staging import Stage, Turns, weight
from agents.memories.actions import create_memories
from agents.memories.agent_files import without_forgotten
from agents.memories.models import Memory
from core import kinds
from core.access.spaces import find_space
from core.errors import Conflict
from core.fields import parse_time
from core.operations import Writer
from graph.transfer.formats.context import Warnings, quote
from graph.transfer.importer import Prepared
from graph.transfer.outcome import BATCH, Outcome, Progress, Strategy, batches

PART_WEIGHT = 1000  # at most 200 turns, so that other writers wait for less than a second
_SAME_NOTE = 0.3  # the share of words from which a note from another folder is that note, moved and edited
_REWRITTEN = "The note {} has a wholly new text, which replaces the stored one. An undo brings that back."
_NAMESAKE = "The note {} is stored beside another of that name, which came from elsewhere."


@dataclass
class HistoryImport:
    stage: Stage
    strategy: Strategy
    outcome: Outcome
    user: str | None  # of mem0

    @property
    def is_long(self) -> bool:
        return self.stage.rows > BATCH

    def parts(self) -> list["HistoryImport"]:
        """The strategy `fail` promises that nothing is imported, and a wrong `user` is refused as a whole."""
        if self.strategy == Strategy.FAIL or self.user:
            return [self]
        return [replace(self, stage=stage) for stage in self.stage.parts(PART_WEIGHT)]

    def apply(self, op: Writer, progress: Progress) -> None:
        stage = self.stage
        self.sessions, self.episodes, self.memories = (
            self.outcome.counts[kind] for kind in ("session", "episode", "memory")
        )
        memories = users.chosen(op, stage.memories, self.user, self.outcome.warnings)
        self._seen: dict[str, bool] = {}  # for each session, whether it is left as it is
        self._digests = self._stored_notes(op) if stage.notes else set()
        conversations = [place for places in stage.conversations.values() for place in places]
        total, done = len(conversations) + len(stage.notes) + len(memories), 0
        for places, store in (
            (conversations, self._store_conversations),
            (stage.notes, self._store_notes),
            (memories, self._store_memories),
        ):
            for batch in batches(map(stage.get, places), weight):
                store(op, batch)
                op.flush()
                progress((done := done + len(batch)) / total)

    def _leaves(self, what: str, name: str) -> bool:
        """Whether the strategy leaves something that is already there as it is."""
        if self.strategy == Strategy.FAIL:
            detail = (
                f"The {what} {quote(name)} already exists, and the strategy is fail. Nothing was imported."
            )
            raise Conflict(detail, code="already_exists")
        return self.strategy == Strategy.SKIP

    def _store_conversations(self, op: Writer, batch: list[Turns]) -> None:
        sessions = kinds.of(Session).stored(op.space)
        known = set(sessions.filter(name__in=[one.session for one in batch]).values_list("name", flat=True))
        for one in batch:
            is_first_part, is_known = one.session not in self._seen, one.session in known
            if is_first_part:
                self._seen[one.session] = is_known and self._leaves("session", one.session)
            messages = [] if self._seen[one.session] else one.messages
            stored = store_messages(
                op.actor, op.space, one.session, messages, occurred_at=one.started, is_latest=False
            )
            self.episodes.created += len(stored)
            self.episodes.skipped += len(one.messages) - len(stored)
            if stored and (session := stored[0][1].session):
                op.update(session, goal=session.goal or one.title, metadata=one.metadata | session.metadata)
            if is_first_part:
                self.sessions.created += bool(stored) and not is_known
                self.sessions.updated += bool(stored) and is_known
                self.sessions.skipped += not stored

    def _stored_notes(self, op: Writer) -> set[Any]:
        """The digests of the files, which stay when a note is edited here or a name is erased from it."""
        notes = kinds.of(Episode).rows(op.actor, op.space).filter(source=Episode.Source.MARKDOWN)
        return set(map(str, notes.values_list("metadata__digest", flat=True)))

    def _store_notes(self, op: Writer, batch: list[Json]) -> None:
        ids = [id for note in batch for id in (note["external_id"], _beside(note))]
        stored = kinds.of(Episode).rows(op.actor, op.space).filter(external_id__in=ids)
        known = {row.external_id: row for row in stored}
        items: dict[str, Json] = {}
        for note in batch:
            id, digest = note["external_id"], note["metadata"]["digest"]
            if _beside(note) in known:
                id = _beside(note)
            old = known.get(id)
            is_alike = old is not None and _is_edit(old, note["text"])
            is_edit = old is not None and id not in items and (is_alike or _is_same_file(old, note))
            if ((is_edit or digest in self._digests) and self._leaves("note", id)) or digest in self._digests:
                self.episodes.skipped += 1
                continue
            if not is_edit and (old or id in items):  # another note of that name, such as a second README
                id = _beside(note) if _beside(note) not in items else f"{id} {digest[:8]}"
                self.outcome.warnings.add("namesakes", _NAMESAKE.format(quote(note["external_id"])))
            elif is_edit and not is_alike:
                self.outcome.warnings.add("rewritten notes", _REWRITTEN.format(quote(note["external_id"])))
            self._digests.add(digest)
            items[id] = note | {"external_id": id}
        written = create_episodes(op.actor, op.space, list(items.values()), upsert=True)
        for id, one in zip(items, written, strict=True):
            self.episodes.created += one.created
            self.episodes.updated += not one.created and id in known
            self.episodes.skipped += not one.created and id not in known

    def _store_memories(self, op: Writer, batch: list[Json]) -> None:
        """mem0 rewrites a memory in place, and notes when it did."""
        latest = {item["external_id"]: op.redacted(Memory, item) for item in batch}
        stored = kinds.of(Memory).rows(op.actor, op.space).filter(external_id__in=latest)
        for old in stored:
            id = str(old.external_id)
            is_newer = _updated(latest[id]["metadata"]) > _updated(old.metadata)
            if self._leaves("memory", id) or not is_newer or latest[id]["text"] == old.text:
                del latest[id]
        items = without_forgotten(op, list(latest.values()))
        written = create_memories(op.actor, op.space, items, upsert=True)
        created = sum(one.created for one in written)
        self.memories.created += created
        self.memories.updated += len(written) - created
        self.memories.skipped += len(batch) - len(written)


def for_each_user(prepared: Prepared) -> Iterator[Prepared]:
    """The import as it is or, if it has several users of mem0, one import into a space for each."""
    work, space = prepared.work, prepared.space
    if not (
        isinstance(work, HistoryImport) and users.must_be_split(work.stage.memories, space.name, work.user)
    ):
        yield prepared
        return
    warnings = work.outcome.warnings
    for user in dict.fromkeys([None, *sorted(filter(None, work.stage.memories))]):
        if (stage := work.stage.of_user(user)).rows:
            outcome, warnings = Outcome(warnings), Warnings()
            own = find_space(users.space_of(user, space.name))
            yield Prepared(
                own, HistoryImport(stage, work.strategy, outcome, None), outcome, prepared.progress
            )


def _beside(note: Json) -> str:
    """The id of a note whose path is taken by one from another folder."""
    return f"{note['external_id']} {(note['metadata']['folder_digest'] or note['metadata']['digest'])[:8]}"


def _is_same_file(old: Episode, note: Json) -> bool:
    """Whether both came from one folder. A note that came without a file's name has none."""
    folder = note["metadata"]["folder_digest"]
    return folder is not None and folder == old.metadata.get("folder_digest")


def _is_edit(old: Episode, text: str) -> bool:
    """Whether much of the shorter text is in the longer one, in order."""
    before, after = old.text.split()[:5000], text.split()[:5000]
    shared = Indel.similarity(before, after) / 2
    return "digest" in old.metadata and shared >= _SAME_NOTE * min(len(before), len(after))


def _updated(metadata: Json) -> datetime:
    with suppress(ValueError, TypeError, LookupError, AttributeError):
        return parse_time(metadata["mem0"]["updated_at"], UTC)
    return datetime.min.replace(tzinfo=UTC)
