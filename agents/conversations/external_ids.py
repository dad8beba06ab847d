"""A caller's own ids make a create safe to repeat."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar

from core import kinds
from core.access import limits
from core.errors import Conflict
from core.operations import Writer

ADVICE = "Add ?upsert=true to replace it."

T = TypeVar("T", bound=Any)  # a model with `external_id`


class ExternalIds(Generic[T]):
    """The rows that a batch names by `external_id`, among those that its writer can see."""

    def __init__(
        self,
        op: Writer,
        model: type[T],
        items: Sequence[Mapping[str, Any]],
        *,
        upsert: bool,
        text: str = "text",
    ) -> None:
        """`text` names the field that holds what a row says."""
        kind, ids = kinds.of(model), {item["external_id"] for item in items if item.get("external_id")}
        named = (
            row for row in kind.having(op.space, "external_id", ids) if op.actor.may_see(kind.owner(row))
        )
        # Another agent may have shared one under the id of the writer's private one, which then wins.
        rows = sorted(named, key=lambda row: kind.owner(row) is not None)
        self._rows: dict[str | None, T] = {row.external_id: row for row in rows}
        self._upsert, self._text = upsert, text

    def has(self, item: Mapping[str, Any]) -> bool:
        """Whether a row has the item's id and text."""
        row = self._rows.get(item.get("external_id"))
        return row is not None and row.text == item["text"]

    def find(self, item: Mapping[str, Any]) -> T | None:
        row = self._rows.get(item.get("external_id"))
        if row and getattr(row, self._text) != item[self._text] and not self._upsert:
            raise _taken(row, self._text)
        return row

    def changes(self, row: T, values: Mapping[str, Any]) -> dict[str, Any]:
        """What an item that names a known row may set. Without `upsert` it can add, and never overwrite."""
        if self._upsert:
            return dict(values)
        added: dict[str, Any] = {}
        for name, value in values.items():
            stored = getattr(row, name)
            if value is None or value == stored:
                continue
            if stored is None:
                added[name] = value
            elif isinstance(stored, list):
                added[name] = list(dict.fromkeys([*stored, *value]))
            elif isinstance(stored, dict) and stored | value == value | stored:
                added[name] = stored | value
            else:
                raise _taken(row, name.removesuffix("_id"))
        limits.TAGS.check(len(added.get("tags", ())), "tags")
        return added

    def shared(self, row: T) -> T:
        """The one instance of a row that was read twice, so that no change to it overwrites another."""
        known = self._rows.get(row.external_id)
        return known if known and known.id == row.id else row

    def add(self, row: T) -> T:
        if row.external_id:
            self._rows[row.external_id] = row
        return row


def _taken(row: Any, field: str) -> Conflict:
    detail = f"The external_id {row.external_id!r} has other `{field}`. {ADVICE}"
    return Conflict(detail, code="external_id_taken", attr="external_id")
