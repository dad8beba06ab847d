"""Which of an archive's values a row takes that the space already has."""

from collections.abc import Mapping
from typing import Any

from core.kinds import Kind
from core.kinds.columns import Holds, Merge
from core.kinds.deltas import same
from core.models import Thing
from core.operations import Writer
from graph.transfer.archive_writer import hidden_ids, id_lists

_NEVER_UPDATED = ("agent_id", "trust", "created_at", "updated_at", "seq")


def name_column(kind: Kind[Any]) -> str | None:
    """The column by which callers address a row: its name, path or external id. An import keeps it."""
    holds = [kind.declared[column].holds for column in kind.natural_key]
    return kind.natural_key[0] if holds == [Holds.LABEL] else None


def differences(values: Mapping[str, Any], stored: Thing) -> dict[str, Any]:
    changeable = ((name, value) for name, value in values.items() if name not in _NEVER_UPDATED)
    return {name: value for name, value in changeable if not same(getattr(stored, name), value)}


def as_changed(kind: Kind[Any], stored: Thing, changes: dict[str, Any]) -> Thing:
    return kind.model(**{name: getattr(stored, name) for name in kind.fields} | changes)


def merged(kind: Kind[Any], stored: Thing, values: Mapping[str, Any]) -> dict[str, Any]:
    """Sets and maps are united, and an empty value clears nothing."""

    def one(name: str, old: Any, new: Any) -> Any:
        column = kind.declared[name]
        if new is None or (new == "" and not column.along):
            return old
        if column.holds is not Holds.OPAQUE and old is not None:
            if column.merge is Merge.SET:
                return list(dict.fromkeys([*old, *new]))
            if column.merge is Merge.MAP:
                return old | new
        return new

    return {name: one(name, getattr(stored, name), new) for name, new in values.items()}


def with_hidden_ids(op: Writer, kind: Kind[Any], stored: Thing, values: Mapping[str, Any]) -> dict[str, Any]:
    """A key's archive lacks the ids of others' private things. Importing it must not take them away."""
    whole = {}
    for name in values.keys() & id_lists(kind):
        had, given = getattr(stored, name), values[name]
        if kept := hidden_ids(op.actor, op.space, had):
            kept.update(given)
            whole[name] = list(dict.fromkeys([*(id for id in had if id in kept), *given]))
    return whole
