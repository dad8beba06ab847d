"""JSON Schema for a serializer, kept lean because a model reads it in every prompt."""

from collections.abc import Collection
from typing import Any

from rest_framework import serializers

_NO_REAL_BOUND = 1_000_000  # a model gains nothing from being told of one this high
_TYPES: list[tuple[Any, str]] = [
    (serializers.BooleanField, "boolean"),
    (serializers.IntegerField, "integer"),
    (serializers.FloatField, "number"),
    (serializers.DictField, "object"),
]


def object_schema(serializer: serializers.Serializer, only: Collection[str] = ()) -> dict[str, Any]:
    fields = {name: field for name, field in serializer.get_fields().items() if not only or name in only}
    schema = {"type": "object", "properties": {name: _schema(field) for name, field in fields.items()}}
    required = [name for name, field in fields.items() if field.required]
    return schema | ({"required": required} if required else {})


def _schema(field: Any) -> dict[str, Any]:
    if isinstance(field, serializers.ListField | serializers.ListSerializer):
        schema = {"type": "array", "items": _schema(field.child)}
    elif isinstance(field, serializers.Serializer):
        schema = object_schema(field)
    else:
        # Some clients skip a tool that has an untyped parameter, so "any value" is offered as its text.
        schema = {"type": next((name for kind, name in _TYPES if isinstance(field, kind)), "string")}
    most = getattr(field, "max_value", None)
    extras = {
        "enum": list(field.choices) if isinstance(field, serializers.ChoiceField) else None,
        "minimum": getattr(field, "min_value", None),
        "maximum": most if most is None or most < _NO_REAL_BOUND else None,
        "description": field.help_text,
    }
    return schema | {name: value for name, value in extras.items() if value is not None}
