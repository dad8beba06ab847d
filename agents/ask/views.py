"""/ask"""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from agents.ask.answers import ask
from agents.ask.serializers import Ask, AskAnswerSerializer
from core.models import Role
from core.web.views import SpaceView, needs


class AskView(SpaceView):
    @needs(Role.READ)
    @extend_schema(request=Ask, responses=AskAnswerSerializer)
    def post(self, request: Request, **path: str) -> Response:
        """Ask local memory and outside sources at once. A source's failure is reported in `sources`."""
        return Response(ask(self.actor, self.space, **self.validated(Ask)))
