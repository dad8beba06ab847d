"""The route of the change feed."""

import re
from datetime import timedelta

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.errors import Gone, Invalid
from core.fields import Params
from core.operations import feed, journal
from core.web.views import KeyView, takes

MOST_IDS = 1000
_GRACE = timedelta(hours=1)  # for the next page, when a reader is among the oldest operations


class FeedParams(Params):
    after = serializers.CharField(required=False, help_text="A `cursor`. Without it, from the oldest.")
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=100)


class FeedEntrySerializer(serializers.Serializer):
    id = serializers.UUIDField(help_text="The operation.")
    space = serializers.CharField()
    name = serializers.CharField(help_text="`erase_space` means that all that the space held is gone.")
    agent = serializers.CharField(allow_null=True, help_text="Null for an operator or a job.")
    time = serializers.DateTimeField()
    ids = serializers.ListField(
        child=serializers.UUIDField(), help_text=f"The things that it touched, at most {MOST_IDS:,}."
    )
    truncated = serializers.BooleanField(help_text="It touched more. The operation's `/changes` has all.")


class FeedSerializer(serializers.Serializer):
    results = FeedEntrySerializer(many=True)
    cursor = serializers.CharField(help_text="Send it as `after` to go on from here.")


def _position(cursor: str) -> int:
    """A cursor is a position, and a time in seconds before which its reader has missed nothing."""
    if not (parts := re.fullmatch(r"([0-9]{1,18})-([0-9]{1,12})", cursor)):
        raise Invalid("This is not a `cursor` from an earlier answer.", attr="after")
    if int(parts[2]) < feed.kept_since().timestamp():
        days = journal.KEPT_DAYS.value
        detail = f"This cursor is older than the {days} days that are kept. Start again without `after`."
        raise Gone(detail, code="cursor_expired", attr="after")
    return int(parts[1])


class ChangesView(KeyView):
    @takes(FeedParams)
    @extend_schema(responses=FeedSerializer)
    def get(self, request: Request) -> Response:
        """The operations that the key may see in all its spaces, oldest first, with no text."""
        now, limit = timezone.now(), self.params["limit"]
        after = _position(self.params["after"]) if "after" in self.params else 0
        found = feed.read(self.key, after, limit)
        # A reader that has not caught up must come back before what follows its page is pruned.
        reached = max(found[-1].time, feed.kept_since() + _GRACE) if len(found) == limit else now
        cursor = f"{found[-1].position if found else after}-{int(reached.timestamp())}"
        results = [
            vars(entry) | {"ids": entry.ids[:MOST_IDS], "truncated": len(entry.ids) > MOST_IDS}
            for entry in found
        ]
        return Response(FeedSerializer({"results": results, "cursor": cursor}).data)
