"""The key, its spaces, and their settings."""

import copy
from typing import Any

from django.db.models import JSONField, Value
from django.db.models.functions import Coalesce
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core import erasure, metadata_filters, policy
from core.access import keys
from core.access.actors import Actor
from core.fields import ChoiceField, Params, Strict
from core.models import Role, Space
from core.spaces import contents, quotas
from core.web.filters import MetadataFilter
from core.web.paging import Pages
from core.web.views import KeyView, SpaceView, needs, takes

_ORDERS = {"name": "name", "oldest": "id", "newest": "-id"}


def _setting_fields(**options: Any) -> dict[str, serializers.Field]:
    fields = {name: copy.deepcopy(setting.field) for name, setting in policy.declared.items()}
    for field in fields.values():
        vars(field).update(options)
    return fields


class SettingsSerializer(Strict):
    """Null brings back the server's default, except where null means "off"."""

    def get_fields(self) -> dict[str, serializers.Field]:
        return _setting_fields(required=False, allow_null=True)


class SpaceNameSerializer(serializers.Serializer):
    name = serializers.CharField()
    created_at = serializers.DateTimeField(allow_null=True, help_text="Null until the first write.")


class UsageSerializer(serializers.Serializer):
    items = serializers.IntegerField(help_text="The sum of `counts`.")
    bytes = serializers.IntegerField(help_text="Of text and JSON, without the index and the journal.")


class ListedSpaceSerializer(SpaceNameSerializer):
    metadata = serializers.DictField()
    max_items = serializers.IntegerField(allow_null=True)
    max_bytes = serializers.IntegerField(allow_null=True)
    usage = UsageSerializer(required=False, help_text="What the key may see. Only with `usage=true`.")


class SpaceListParams(Params):
    prefix = serializers.CharField(required=False, help_text="How the name starts.")
    metadata = serializers.CharField(required=False, help_text=metadata_filters.HELP)
    order = ChoiceField(list(_ORDERS), "order", default="name")
    usage = serializers.BooleanField(default=False, help_text="Also measure what each space holds.")


class SpaceSerializer(SpaceNameSerializer):
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="Things, by kind.")
    pending = serializers.IntegerField(help_text="Things that wait for embedding, linking or extraction.")

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | _setting_fields()


class MeSerializer(serializers.Serializer):
    id = serializers.UUIDField(help_text="Of the key.")
    agent = serializers.CharField(source="agent.name")
    trust = serializers.FloatField(source="agent.trust")
    role = serializers.ChoiceField(Role.values)
    spaces = serializers.ListField(child=serializers.CharField())
    read_spaces = serializers.ListField(child=serializers.CharField())
    prefix = serializers.CharField()
    created_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField(allow_null=True)


class MeView(KeyView):
    @extend_schema(responses=MeSerializer)
    def get(self, request: Request) -> Response:
        """Describe the key and its agent."""
        return Response(MeSerializer(self.key).data)


class SpacesView(KeyView, generics.GenericAPIView):
    serializer_class = ListedSpaceSerializer
    pagination_class = Pages
    ordering = "name"

    def other_params(self) -> set[str]:
        return {"limit", "cursor"}

    def get_queryset(self) -> Any:
        if not hasattr(self, "key"):
            return Space.objects.none()
        spaces = keys.readable_spaces(self.key).filter(name__startswith=self.params.get("prefix", ""))
        inherited = Value(quotas.LABELS.of(Space()), JSONField())
        labelled = spaces.alias(metadata=Coalesce("settings__metadata", inherited))
        return MetadataFilter().filter(labelled, self.params.get("metadata", ""))

    @takes(SpaceListParams)
    @extend_schema(responses=ListedSpaceSerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the spaces that the key may read."""
        self.ordering = _ORDERS[self.params["order"]]
        page = self.paginate_queryset(self.get_queryset()) or []
        shown = (quotas.LABELS, quotas.MAX_ITEMS, quotas.MAX_BYTES)
        rows = [vars(space) | {setting.name: setting.of(space) for setting in shown} for space in page]
        if rows and self.params["usage"]:
            used = quotas.usage(Actor.for_agent(self.key.agent, Role.READ), [space.id for space in page])
            rows = [row | {"usage": used[row["id"]]} for row in rows]
        return self.get_paginated_response(ListedSpaceSerializer(rows, many=True).data)


class OneSpaceView(SpaceView):
    @extend_schema(responses=SpaceSerializer)
    def get(self, request: Request, **path: str) -> Response:
        """The space's settings, and how much it holds."""
        described = {
            "name": self.space.name,
            "created_at": self.space.created_at if self.space.exists else None,
            "counts": contents.counts(self.actor, self.space),
            "pending": contents.pending(self.actor, self.space),
        }
        return Response(SpaceSerializer(described | policy.values(self.space)).data)

    @needs(Role.ADMIN)
    @extend_schema(request=SettingsSerializer, responses=SpaceSerializer)
    def patch(self, request: Request, **path: str) -> Response:
        """Change settings. This creates the space if it is new."""
        policy.change_settings(self.actor, self.space, self.validated(SettingsSerializer))
        return self.get(request)

    @needs(Role.ADMIN)
    @extend_schema(responses={204: None})
    def delete(self, request: Request, **path: str) -> Response:
        """Erase the space and all that it holds. This cannot be undone."""
        erasure.erase_space(self.actor, self.space)
        return Response(status=204)
