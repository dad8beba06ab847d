"""Creating and changing entities."""

from collections.abc import Sequence
from copy import copy
from typing import Any

from core import kinds
from core.access import limits
from core.access.actors import Actor
from core.errors import Conflict, at_item
from core.models import Space
from core.operations import Writer, Written, operation
from core.postgres import bulk
from graph import names
from graph.entities import additions, observations
from graph.hierarchy import trees
from graph.models import Entity, Observation

Item = dict[str, Any]

_EDITABLE = ("name", "type", "tags", "importance", "aliases", "metadata")
_COLUMNS = (*_EDITABLE, "archived", "origin", "created_at", "updated_at")


def create_entities(actor: Actor, space: Space, items: Sequence[Item]) -> list[Written[Entity]]:
    """Create entities, all or nothing. A known name gains what is new, and keeps what it has."""
    with operation(actor, space, "create_entities") as op:
        return add_entities(op, items)


def add_entities(op: Writer, items: Sequence[Item]) -> list[Written[Entity]]:
    """Create entities in bulk, with their observations. Repeats within the batch are united.

    Besides the fields of `NewEntity`, an item may hold `archived`, `origin`, `created_at` and
    `updated_at`. A parent must exist, or be in the batch.
    """
    mentioned = (name for item in items for name in (item["name"], item.get("parent")) if name)
    known = names.resolve(op.space, mentioned, placeholders=True)
    drafts: dict[Entity, Entity] = {}  # by the row that each becomes: itself, or one that it takes over
    written = []
    restated: list[tuple[int, Entity]] = []  # the items whose entity was there before
    for index, item in enumerate(items):
        row, created = known.get(item["name"]), False
        if row is None or (row not in drafts and _gives_way(row, item)):
            draft, created = _draft(op, item), True
            row = row or draft
            drafts[row] = draft
        elif row in drafts:
            with at_item(index):
                _unite(drafts[row], item)
        else:
            restated.append((index, row))
        for name in (item["name"], *item.get("aliases", ())):
            if name not in known or (known[name].placeholder and known[name] not in drafts):
                known[name] = row
        written.append(Written(row, created))

    for draft, seq in zip(drafts.values(), bulk.next_arrivals(len(drafts)) if drafts else (), strict=True):
        draft.seq = seq
    taken_over = {row: draft for row, draft in drafts.items() if row is not draft}
    if new := [row for row, draft in drafts.items() if row is draft]:
        op.restore_all(new)
    _take_over(op, taken_over)
    _gain(op, [(index, row, items[index]) for index, row in restated])
    if heirs := {alias: one.row for one in written for alias in one.row.aliases}:
        names.absorb_placeholders(op, heirs)

    parents: dict[Entity, Entity] = {}
    texts = []
    for index, (item, outcome) in enumerate(zip(items, written, strict=True)):
        row = outcome.row
        time = row.created_at if row in drafts else op.now
        texts += [
            bulk.draft(
                Observation, entity=row, agent=op.actor.agent, text=text, created_at=time, updated_at=time
            )
            for text in item.get("observations", ())
        ]
        if item.get("parent"):
            with at_item(index):
                parent = names.existing(known, item["parent"], "parent")
            if parent.id != (row.parent_id or parents.setdefault(row, parent).id):
                op.update(row, metadata=additions.with_other_value(row.metadata, "parent", parent.name))
    trees.set_parents(op, parents.items(), touch=False)
    stored = observations.add_observations(op, texts, fresh=not (taken_over or restated))
    grown = {*parents, *(one.row.entity for one in stored if one.created)}
    observations.touch(op, grown - drafts.keys())
    return written


def _gives_way(row: Entity, item: Item) -> bool:
    guessed = Entity.Origin.GUESSED
    return row.placeholder or (row.origin == guessed and item.get("origin") != guessed)


def _draft(op: Writer, item: Item) -> Entity:
    given = {name: item[name] for name in _COLUMNS if item.get(name) is not None}
    given.setdefault("created_at", min(op.now, given.get("updated_at", op.now)))
    given.setdefault("updated_at", given["created_at"])
    draft = bulk.draft(Entity, **given, agent=op.actor.agent)
    draft.aliases = _other_names(draft.name, draft.aliases)
    return draft


def _other_names(name: str, aliases: Sequence[str]) -> list[str]:
    return [alias for alias in dict.fromkeys(aliases) if alias != name]


def _unite(draft: Entity, item: Item) -> None:
    for name, value in additions.gains(draft, item).items():
        setattr(draft, name, value)
    limits.TAGS.check(len(draft.tags), "tags")


def _gain(op: Writer, restated: Sequence[tuple[int, Entity, Item]]) -> None:
    gained: dict[Entity, Entity] = {}
    for index, row, item in restated:
        with at_item(index):
            _unite(gained.setdefault(row, copy(row)), item)
    op.update_each((row, {name: getattr(new, name) for name in _EDITABLE}) for row, new in gained.items())


def _take_over(op: Writer, drafts: dict[Entity, Entity]) -> None:
    """The row keeps its id, and so its relations, but arrives only now."""
    changes = []
    for row, draft in drafts.items():
        values = {name: getattr(draft, name) for name in _COLUMNS}
        values["aliases"] = _other_names(draft.name, [*draft.aliases, *row.aliases, row.name])
        if not row.placeholder:
            values["created_at"] = min(row.created_at, draft.created_at)
            values["type"] = draft.type or row.type
            values["importance"] = row.importance if draft.importance is None else draft.importance
            values["tags"] = list(dict.fromkeys([*draft.tags, *row.tags]))
            values["metadata"] = row.metadata | draft.metadata
        changes.append((row, values | {"placeholder": False, "seq": draft.seq, "agent": draft.agent}))
    op.update_each(changes)


def change_entity(actor: Actor, space: Space, id: object, fields: Item) -> Entity:
    """Edit, rename or move an entity."""
    with operation(actor, space, "change_entity") as op:
        entity = kinds.of(Entity).get(actor, space, id)
        values = {name: fields[name] for name in _EDITABLE if name in fields}
        name = values.get("name", entity.name)
        values["aliases"] = _other_names(name, values.get("aliases", entity.aliases))
        if new_names := {name, *values["aliases"]} - {entity.name, *entity.aliases}:
            _free_names(op, entity, new_names, name)
        if "parent" in fields:
            parent = fields["parent"]
            values["parent"] = parent and names.existing(names.resolve(space, [parent]), parent, "parent")
        old_name = entity.name
        op.update(entity, **values)
        if "observations" in fields:
            observations.touch(op, observations.replace_observations(op, {entity: fields["observations"]}))
        if name != old_name:
            repoint(op, {old_name: name})
    return entity


def _free_names(op: Writer, entity: Entity, wanted: set[str], own: str) -> None:
    for name, holder in names.resolve(op.space, wanted).items():
        detail = f"{name!r} already names the entity {holder.name!r}. Merge the two, or choose another name."
        raise Conflict(detail, code="name_taken", attr="name" if name == own else "aliases")
    names.absorb_placeholders(op, dict.fromkeys(wanted, entity))


def repoint(op: Writer, renamed: dict[str, str]) -> None:
    """Have every kind that holds entities' names follow a rename or a merge."""
    for kind in kinds.registry.values():
        kind.repoint(op, renamed)


def set_archived(actor: Actor, space: Space, id: object, archived: bool) -> Entity:
    """An archived entity, with its observations and relations, shows only where that is asked for."""
    with operation(actor, space, "archive_entity" if archived else "restore_entity") as op:
        entity = kinds.of(Entity).get(actor, space, id)
        op.update(entity, archived=archived)
    return entity
