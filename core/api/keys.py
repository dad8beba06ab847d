"""Making, listing and revoking keys."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.access import delegation, keys
from core.access.actors import Actor
from core.errors import NotFound
from core.fields import ChoiceField, ListField, NameField, Params, Strict, TimeField
from core.ids import SPACE_CHARACTERS, parse_id
from core.models import Key, Role, Space
from core.validation import validate
from core.web.paging import Pages
from core.web.views import KeyView, takes


def _globs(help_text: str) -> ListField:
    message = "Give a space's name, in which * may stand for any characters and ? for one."
    glob = serializers.RegexField(
        f"^[*?{SPACE_CHARACTERS}]+$", max_length=200, error_messages={"invalid": message}
    )
    return ListField(child=glob, required=False, help_text=help_text)


class NewKeySerializer(Strict):
    agent = NameField(max_length=200, help_text="A new agent, or one that the caller's agent made.")
    role = ChoiceField(Role.values, "role", default=Role.WRITE.value)
    spaces = _globs("Globs of the spaces in which it has its role. With neither list, the caller's.")
    read_spaces = _globs("Globs of further spaces that it may only read.")
    expires_at = TimeField(required=False, allow_null=True, help_text="By default, when the caller's does.")

    def validate_expires_at(self, time: datetime | None) -> datetime | None:
        if time and time <= timezone.now():
            raise serializers.ValidationError("This time has passed, so the key would never work.")
        return time


class KeySerializer(serializers.Serializer):
    id = serializers.UUIDField()
    agent = serializers.CharField(source="agent.name")
    role = serializers.ChoiceField(Role.values)
    spaces = serializers.ListField(child=serializers.CharField())
    read_spaces = serializers.ListField(child=serializers.CharField())
    prefix = serializers.CharField(help_text="How the key starts.")
    made_by = serializers.UUIDField(
        source="made_by_id", allow_null=True, help_text="The key that made it. Null if an operator did."
    )
    created_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField(allow_null=True)
    revoked_at = serializers.DateTimeField(allow_null=True)
    last_used_at = serializers.DateTimeField(source="use.last_used_at", allow_null=True)


class IssuedKeySerializer(KeySerializer):
    key = serializers.CharField(help_text="The secret. It is never shown again.")


class KeyParams(Params):
    agent = NameField(required=False, help_text="Only the keys of this agent.")
    made_by = serializers.UUIDField(required=False, help_text="Only the keys that the key with this id made.")


class RevokeParams(Params):
    cascade = serializers.BooleanField(
        default=False, help_text="Also revoke the keys that it made, and theirs. Use it if the key leaked."
    )


class _AdminView(KeyView):
    def role_for(self, method: str) -> Role:
        return Role.ADMIN

    def admit(self, role: Role, found: Space | None) -> None:
        Actor.for_agent(self.key.agent, Role(self.key.role)).require(role)


class KeysView(_AdminView, generics.GenericAPIView):
    serializer_class = KeySerializer
    pagination_class = Pages
    ordering = "id"

    def other_params(self) -> set[str]:
        return {"limit", "cursor"} if self.request.method != "POST" else set()

    def get_queryset(self) -> QuerySet[Key]:
        if not hasattr(self, "key"):
            return Key.objects.none()
        found = delegation.managed_keys(self.key).select_related("agent", "use")
        lookups = {"agent": "agent__name", "made_by": "made_by"}
        return found.filter(**{lookups[name]: value for name, value in self.params.items()})

    @takes(KeyParams)
    @extend_schema(responses=KeySerializer(many=True))
    def get(self, request: Request) -> Response:
        """List the keys of the agents that the caller's agent made, revoked ones too."""
        page = self.paginate_queryset(self.get_queryset())
        return self.get_paginated_response(KeySerializer(page, many=True).data)

    @extend_schema(request=NewKeySerializer, responses={201: IssuedKeySerializer})
    def post(self, request: Request) -> Response:
        """Make a key that gives no more than the caller has."""
        key, secret = delegation.make_key(self.key, **validate(NewKeySerializer, request.data, Space()))
        shown: dict[str, Any] = {**KeySerializer(key).data, "key": secret}
        return Response(shown, 201, headers={"Cache-Control": "no-store"})


class OneKeyView(_AdminView):
    @takes(RevokeParams)
    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        """Revoke a key. It stops working at once."""
        found = delegation.managed_keys(self.key).filter(id=parse_id(id))
        if not found.exists():
            raise NotFound("There is no such key among those that this key manages.")
        revoke = delegation.revoke_with_descendants if self.params["cascade"] else keys.revoke
        revoke(found)
        return Response(status=204)
