"""The tools. Each module here is one group, and each tool a thin call into the apps."""

import pkgutil
from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import Enum
from functools import cache, cached_property
from importlib import import_module
from typing import Any, TypeVar

from rest_framework import serializers

from core.access.actors import Actor
from core.errors import Invalid
from core.models import Key, Role, Space
from memoryproject.mcp.schemas import object_schema

DEFAULT_GROUPS = ("memory", "graph")


class Effect(Enum):
    READS = "reads"
    NOTES = "notes"  # it records something, but a reader may; doing it twice is the same as once
    ADDS = "adds"
    DESTROYS = "destroys"  # doing it twice is the same as once
    AMENDS = "amends"  # it may add or destroy, and again each time


@dataclass(frozen=True)
class Call:
    key: Key
    actor: Actor
    space: Space
    arguments: dict[str, Any]  # validated


@dataclass(frozen=True)
class Result:
    """`data` is for programs. A model reads `text`, which is `data` as JSON unless given."""

    data: dict[str, Any]
    text: str | None = None


@dataclass(frozen=True)
class Tool:
    run: Callable[[Call], Result]
    serializer: type[serializers.Serializer]
    effect: Effect
    offered: Collection[str]
    output: type[serializers.Serializer] | None
    reaches_outside: bool

    @property
    def role(self) -> Role:
        return Role.READ if self.effect in (Effect.READS, Effect.NOTES) else Role.WRITE

    @cached_property
    def form(self) -> serializers.Serializer:
        """Its fields, with no data."""
        return self.serializer()

    @cached_property
    def description(self) -> dict[str, Any]:
        """As `tools/list` gives it."""
        described = {
            "name": self.run.__name__,
            "description": " ".join((self.run.__doc__ or "").split()),
            "inputSchema": object_schema(self.form, self.offered),
            "annotations": {
                "readOnlyHint": self.effect is Effect.READS,
                "destructiveHint": self.effect in (Effect.DESTROYS, Effect.AMENDS),
                "idempotentHint": self.effect not in (Effect.ADDS, Effect.AMENDS),
                "openWorldHint": self.reaches_outside,
            },
        }
        return described | ({"outputSchema": object_schema(self.output())} if self.output else {})


F = TypeVar("F", bound=Callable[[Call], Result])

_declared: dict[str, dict[str, Tool]] = {}


def tool(
    serializer: type[serializers.Serializer],
    effect: Effect,
    *,
    offered: str = "",
    output: type[serializers.Serializer] | None = None,
    reaches_outside: bool = False,
    group: str = "",
) -> Callable[[F], F]:
    """Declare a tool, named and described as its function is.

    `offered` names the fields that a model is told of, where that is not all: the rest work all the same.
    `group` is by default the name of its module.
    """

    def declare(run: F) -> F:
        members = _declared.setdefault(group or run.__module__.rpartition(".")[2], {})
        members[run.__name__] = Tool(run, serializer, effect, offered.split(), output, reaches_outside)
        return run

    return declare


@cache
def groups() -> dict[str, dict[str, Tool]]:
    for found in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{found.name}")
    return _declared


def chosen(wishes: str) -> dict[str, Tool]:
    """The default groups, with those added that a list names, and without those that it names after `-`."""
    names = dict.fromkeys(DEFAULT_GROUPS)
    for wish in wishes.replace(",", " ").split():
        if (name := wish.removeprefix("-")) not in groups():
            raise Invalid(f"There is no group {name!r}. Known: {', '.join(sorted(groups()))}.", attr="tools")
        names.pop(name, None) if wish.startswith("-") else names.setdefault(name)
    return {name: found for group in names for name, found in groups()[group].items()}
