"""The bodies of requests and answers about documents."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from core.access import limits
from core.access.limits import Limit
from core.errors import Invalid, Problem
from core.fields import NameField, Strict, TextField, TimeField, storable_json, within
from core.text import normal_name, storable
from core.web.serializers import AuthoredSerializer

DOCUMENT_BYTES = Limit("MEMORY_MAX_DOCUMENT_BYTES", limits.MIB, "bytes in a document")

MODES = ("append", "set", "merge", "remove")
SUFFIXES = (".yaml", ".yml")
_SUFFIX = re.compile(r"(?:\.ya?ml)+$", re.IGNORECASE)
_STEP = re.compile(r"""\.([^.\[\]]+)|\.?\[(?:(?P<position>-?[0-9]{1,9})|'([^']*)'|"([^"]*)")\]""")


@dataclass(frozen=True)
class Selector:
    """A JSONPath that is more than a row of keys and positions."""

    query: str


Key = Sequence[str | int] | Selector


def clean_path(given: str) -> str:
    """The one spelling of a path: NFC, without `.yaml` or `.yml`."""
    path = normal_name(given)
    limits.NAME_LENGTH.check(len(path), "path")
    path = _SUFFIX.sub("", path)
    for segment in path.split("/"):
        if fault := _fault(segment):
            raise Invalid(f"The path {path!r} has {fault}.", code="invalid_path", attr="path")
    return path


def _fault(segment: str) -> str | None:
    if not segment:
        return "an empty segment: give names between single slashes, such as state/current_work"
    if segment in (".", ".."):
        return f"the segment {segment!r}, which is not a name"
    if segment != segment.strip():
        return "a segment that starts or ends with a blank"
    if "\\" in segment:
        return "a backslash: separate segments with /"
    if any(letter == "\ufffd" or unicodedata.category(letter) in ("Cc", "Zl", "Zp") for letter in segment):
        return "a control character, or bytes that are not UTF-8"
    return None


class PathField(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        try:
            return clean_path(super().to_internal_value(data))
        except Problem as problem:
            raise serializers.ValidationError(problem.detail, problem.code) from None


@extend_schema_field(OpenApiTypes.ANY)
class ValueField(serializers.Field):
    """Any JSON value, null too."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(allow_null=True, **kwargs)

    def to_internal_value(self, data: Any) -> Any:
        return storable_json(data)

    def to_representation(self, value: Any) -> Any:
        return value


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]})
class KeyField(serializers.Field):
    """A place in a document: keys between dots and positions in brackets, a list of keys, or a JSONPath."""

    def __init__(self, *, allow_empty: bool = True, **kwargs: Any) -> None:
        self.allow_empty = allow_empty
        super().__init__(**kwargs)

    def to_internal_value(self, data: Any) -> Key:
        listed = isinstance(data, list) and all(isinstance(step, str) for step in data)
        steps = _steps(data) if isinstance(data, str) else data if listed else None
        if isinstance(data, str) and steps is None:
            within(limits.TEXT_BYTES, len(query := storable(data)))
            return Selector(query)
        if steps is None or not (steps or self.allow_empty):
            raise serializers.ValidationError("Give a dotted key, such as tasks.open, or a list of keys.")
        limits.NESTING.check(len(steps), "key")
        return [storable(step) if isinstance(step, str) else step for step in steps]


def _steps(key: str) -> list[str | int] | None:
    """`tasks[0].status` gives "tasks", 0 and "status". A leading `$` is allowed. None for other JSONPath."""
    rest = key[1:] if key[:2] in ("$", "$.", "$[") else key if key[:1] in ("", "[") else f".{key}"
    steps: list[str | int] = []
    at = 0
    while at < len(rest):
        if (step := _STEP.match(rest, at)) is None or step[1] == "*":
            return None
        steps.append(int(step["position"]) if step["position"] else step[step.lastindex or 0])
        at = step.end()
    return steps


def check_value(given: dict[str, Any]) -> dict[str, Any]:
    """Every mode but remove needs a value."""
    if given["mode"] != "remove" and "value" not in given:
        raise serializers.ValidationError({"value": "This field is required."}, "required")
    if given["mode"] == "remove" and given.get("value") is not None:
        raise serializers.ValidationError(
            {"value": "The mode remove takes no value. The path says what goes."}
        )
    return given


class Earlier(Strict):
    """Which version of a document to read. By default, the present one."""

    version = serializers.IntegerField(min_value=1, required=False, help_text="Read this earlier version.")
    as_of = TimeField(required=False, help_text="Read what it held at this moment.")

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if "version" in given and "as_of" in given:
            raise serializers.ValidationError({"as_of": "Give `version` or `as_of`, not both."})
        return given


class Addition(Strict):
    """A change at one place in a document, or at all that a JSONPath selects."""

    key = KeyField(
        required=False,
        allow_null=True,
        help_text="Such as `tasks.open`, or a JSONPath such as `tasks[?@.id == 7]`; by default the root.",
    )
    value = ValueField(required=False, help_text="One item for a list, or the entries for a map.")
    mode = serializers.ChoiceField(
        MODES,
        default="append",
        help_text="`set` replaces what is there, `merge` updates a map at any depth, `remove` deletes.",
    )
    match_key = NameField(
        required=False,
        allow_null=True,
        help_text="In a list, replace the item that has the same value under this key, if there is one.",
    )

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        return check_value(given)


class DocumentWrite(Strict):
    path = PathField(help_text="Such as `state/current_work`. `.yaml` at its end is ignored.")
    content = TextField(DOCUMENT_BYTES, allow_blank=True, help_text="The whole document, as YAML or JSON.")


class ListedDocumentSerializer(AuthoredSerializer):
    path = serializers.CharField()
    version = serializers.IntegerField(help_text="It rises with every change, and is the `ETag`.")


class DocumentSerializer(ListedDocumentSerializer):
    data = ValueField()  # type: ignore[assignment]


class WrittenDocumentSerializer(DocumentSerializer):
    created = serializers.BooleanField()


class MatchesSerializer(serializers.Serializer):
    matches = serializers.ListField(child=ValueField())
