"""Erasure: removes a thing, whatever has no other source, and all copies of their text. It has no undo."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from core import kinds
from core.access.actors import Actor
from core.erasure import plans
from core.erasure.mentions import Mentions
from core.erasure.plans import Action, Item, Plan
from core.erasure.reach import all_ids, closure, count, cut_from, gone, identify, pointing_at, visible
from core.erasure.spaces import erase_space
from core.erasure.traces import blank, blank_replies, forget_answers, rewrite
from core.erasure.wiping import carry_out, wipe
from core.errors import Conflict, Invalid, NotFound
from core.ids import parse_id
from core.models import Role, Space
from core.operations import operation

__all__ = [
    "Action",
    "Item",
    "Outcome",
    "Request",
    "blank",
    "blank_replies",
    "closure",
    "cut_from",
    "erase_items",
    "erase_space",
    "forget_answers",
    "gone",
    "identify",
    "pointing_at",
    "rewrite",
    "wipe",
]


@dataclass(frozen=True)
class Outcome:
    """What an erasure does, as far as the actor may see."""

    counts: dict[str, int]  # of what goes, by kind
    items: list[Item]
    remaining: list[Item]

    @property
    def seal(self) -> str:
        """A digest, to check that an erasure does what its preview showed."""
        lists = [
            sorted(f"{item.id} {item.action}" for item in items) for items in (self.items, self.remaining)
        ]
        return hashlib.sha256(str(lists).encode()).hexdigest()


class Request:
    """The erasure of one thing, even a deleted one.

    For an entity, making this reads all the texts of the space. So make it before taking the lock.
    """

    def __init__(self, actor: Actor, space: Space, kind_name: str, id: object) -> None:
        if kind_name not in (names := [kind.name for kind in kinds.public()]):
            raise Invalid(f"The kind must be one of: {', '.join(names)}.", code="invalid_choice", attr="kind")
        self.actor, self.space, self.kind, self.id = actor, space, kinds.registry[kind_name], parse_id(id)
        self._subject = {kind_name: {self.id}}
        self._mentions = Mentions.of(space, self._subject) if self._exists() else None

    def preview(self, **choices: Any) -> Outcome:
        """What `erase` would do with these choices."""
        return self._outcome(self._plan(**choices))

    def erase(self, *, seal: str | None = None, **choices: Any) -> Outcome:
        """Takes `include_mentions`, `keep` and `include`. `seal` is of a preview without the last two."""
        with operation(self.actor, self.space, "erase") as op:
            if self._mentions:
                self._mentions.refresh()
            plan = self._plan(**choices)
            outcome = self._outcome(plan)
            if choices.get("include_mentions") is None:
                self._refuse_if_named(outcome)
            if seal is not None and seal != self.preview(include_mentions=plan.include_mentions).seal:
                raise Conflict("What would go has changed since the preview. Nothing was erased: look again.")
            carry_out(op, plan, self._mentions)
        return outcome

    def _exists(self) -> bool:
        return bool(visible(self.actor, self.space, self.kind.name, {self.id}))

    def _plan(
        self,
        include_mentions: bool | None = None,
        keep: Collection[object] = (),
        include: Collection[object] = (),
    ) -> Plan:
        if not self._exists():
            raise NotFound(f"There is no such {self.kind.name} in this space.")
        kept = set(all_ids(identify(self.actor, self.space, keep, "keep")))
        included = identify(self.actor, self.space, include, "include")
        if both := kept & {self.id, *all_ids(included)}:
            raise Invalid(f"{min(both)} cannot be both kept and erased.", attr="keep")
        return plans.plan(
            self.space,
            self._subject,
            self._mentions,
            include_mentions=bool(include_mentions),
            keep=kept,
            include=included,
        )

    def _outcome(self, plan: Plan) -> Outcome:
        listed = [*plan.items.values(), *plan.remaining.values()]
        shown = {
            id
            for kind in kinds.public()
            for id in visible(
                self.actor, self.space, kind.name, {it.id for it in listed if it.kind == kind.name}
            )
        }
        items = [item for item in plan.items.values() if item.id in shown]
        remaining = [item for item in plan.remaining.values() if item.id in shown]
        counts = _counted(item for item in items if item.action is Action.ERASE)
        return Outcome(counts, items, sorted(remaining, key=lambda item: item.by_parts))

    def _refuse_if_named(self, outcome: Outcome) -> None:
        """An erasure that leaves their name behind must not look complete."""
        full = self._mentions.full if self._mentions else {}
        named = (
            it for it in outcome.remaining if it.id in full and (full[it.id].goes or full[it.id].columns)
        )
        if counts := _counted(named):
            listed = ", ".join(f"{name}: {number}" for name, number in counts.items())
            raise Conflict(
                f"Other items name this {self.kind.name} ({listed}). Nothing was erased. Set "
                "include_mentions to true to erase the name from those too, or to false to leave them. "
                "A dry_run with details lists them.",
                code="mentions_found",
                attr="include_mentions",
            )


def _counted(items: Iterable[Item]) -> dict[str, int]:
    names = [item.kind for item in items]
    return {name: names.count(name) for name in kinds.registry if name in names}


def erase_items(actor: Actor, space: Space, ids: Iterable[object]) -> dict[str, int]:
    """Erase things of any kinds, even deleted ones, as one operation. Counts by kind what the actor saw."""
    actor.require(Role.ADMIN)
    subjects = identify(actor, space, ids)
    mentions = Mentions.of(space, subjects)
    with operation(actor, space, "erase") as op:
        if mentions:
            mentions.refresh()
        to_erase = closure(space, subjects)
        counts = count(actor, space, to_erase)
        carry_out(op, Plan(to_erase), mentions)
    return counts
