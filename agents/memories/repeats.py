"""Whether a write only repeats a stored memory: the same words, about the same things, for the same time."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import F, Q

from agents.conversations.external_ids import ExternalIds
from agents.memories import rules, sameness
from agents.memories.drafts import Item
from agents.memories.models import Memory
from agents.memories.policy import CONFLICT_STRATEGY
from agents.memories.rewordings import parse
from core import kinds, policy
from core.operations import Writer
from core.text import fingerprint

_BACKDATED = timedelta(days=1)


class Repeats:
    """The memories that the items of a batch could repeat: stored ones, and those that the batch adds."""

    def __init__(
        self, op: Writer, items: Sequence[Item], known: ExternalIds[Memory], cited_since: datetime
    ) -> None:
        """`cited_since` is the time of the earliest evidence, from which an undated item takes its start."""
        self.op = op
        self.visible = kinds.of(Memory).rows(op.actor, op.space)
        self.alike: dict[tuple[str, frozenset[str]], list[Memory]] = defaultdict(list)
        in_use = ~Memory.in_status(Memory.Status.ARCHIVED, op.now) | Memory.faded(op.now)
        wordings = Q(fingerprint__in=[fingerprint(item["text"]) for item in items if "text" in item])
        since = min([op.now, cited_since, *(item["valid_from"] for item in items if "valid_from" in item)])
        repeatable = Memory.lasting_until(since)
        if CONFLICT_STRATEGY.of(op.space) != "most_recent":
            repeatable |= Q(ends_at=F("valid_from"))  # see `_still_contends`
        for memory in self.visible.filter(wordings, in_use, repeatable).order_by("seq"):
            self.alike[_statement(memory)].append(known.shared(memory))
        # Each external id's last text in the batch. An item must not count as a repeat of text that
        # the batch goes on to replace.
        self.last_wordings = {item["external_id"]: item["text"] for item in items if item.get("external_id")}
        self.new_by_key: dict[str | None, list[Memory]] = defaultdict(list)

    def add(self, draft: Memory) -> None:
        self.new_by_key[draft.normal_key].append(draft)
        self.alike[_statement(draft)].append(draft)

    def original(self, draft: Memory, item: Item) -> Memory | None:
        alike, dated = self.alike[_statement(draft)], "valid_from" in item
        if dated:
            alike = [memory for memory in alike if memory.valid_from == draft.valid_from]
        elif draft.key is not None:
            alike = [memory for memory in alike if not self._followed_in_batch(memory, draft)]
        for memory in alike:
            if self._agrees(memory, draft) and (dated or self._holds(memory, draft)):
                return memory
        return None

    def _agrees(self, memory: Memory, draft: Memory) -> bool:
        agreeing = ["normal_key", "kind", "visibility", "valid_to"]
        if draft.kind == Memory.Kind.WORKING:
            agreeing.append("session_id")
        if draft.method and memory.method:
            agreeing.append("method")
        # Two external ids are two things to the caller, who will ask for each.
        agreeing += [name for name in ("external_id", "supersedes_id") if getattr(draft, name)]
        if self.last_wordings.get(memory.external_id, memory.text) != memory.text:
            return False
        if {*(memory.to or ())} != {*(draft.to or ())} or memory.acknowledged_by:
            return False  # said again after it was acknowledged, it is a new hand-over
        if memory.pending and not draft.pending:
            return False  # a memory that needs no approval must not be merged into a pending one
        if memory.agent_id != draft.agent_id and parse(draft.text).keys & sameness.SPEAKERS:
            return False
        return (
            all(getattr(memory, name) == getattr(draft, name) for name in agreeing)
            and not rules.differing(memory, {"metadata": memory.metadata | draft.metadata})
            and not sameness.indentation_differs(memory.text, draft.text)
            and not sameness.case_differs(memory.text, draft.text, strict=draft.key is not None)
        )

    def _holds(self, memory: Memory, draft: Memory) -> bool:
        """Whether an undated repeat confirms this memory, and is no new event nor an old value come back."""
        said_at = draft.valid_from
        event = draft.kind == Memory.Kind.EPISODIC
        if not sameness.same_occasion(
            memory.valid_from, said_at, policy.zone(self.op.space), event=event
        ) and (event or parse(draft.text).dated_by_speech):
            return False
        if draft.key is None:
            return memory.valid_from <= self.op.now and not (memory.ends_at and memory.ends_at <= said_at)
        if said_at < memory.valid_from:
            return False
        if self._still_contends(memory, draft):
            return True
        # Repeating a backdated value makes a new memory, since another value may yet be loaded between the
        # two.
        loaded = memory.valid_from < (memory.created_at or self.op.now) - _BACKDATED
        if loaded and said_at - memory.valid_from > _BACKDATED:
            return False
        return memory.ends_at is None or memory.ends_at > said_at

    def _followed_in_batch(self, memory: Memory, draft: Memory) -> bool:
        """Ends are derived only once the batch is written, so its own values are looked through here."""
        arrived_later = True
        for other in reversed(self.new_by_key[draft.normal_key]):
            arrived_later = arrived_later and other is not memory
            follows = other.valid_from > memory.valid_from or (
                arrived_later and other.valid_from == memory.valid_from
            )
            if follows and other.valid_from <= draft.valid_from:
                return True
        return False

    def _still_contends(self, memory: Memory, draft: Memory) -> bool:
        """It lost to another agent's value that still holds, and a repeat is a vote for it."""
        strategy = CONFLICT_STRATEGY.of(self.op.space)
        if memory.ends_at != memory.valid_from or memory.superseded_by is None or strategy == "most_recent":
            return False
        if strategy != "most_confirmations" and memory.agent_id != draft.agent_id:
            return False
        winner = self.visible.filter(Memory.active(self.op.now), id=memory.superseded_by)
        return winner.exclude(agent=memory.agent_id).exclude(agent=draft.agent_id).exists()


def _statement(memory: Memory) -> tuple[str, frozenset[str]]:
    return memory.fingerprint, sameness.unnamed(memory.entities, memory.text)
