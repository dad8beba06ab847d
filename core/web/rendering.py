"""Writing the bodies of answers."""

from typing import Any

import orjson
from rest_framework import renderers
from rest_framework.utils.encoders import JSONEncoder

_OPTIONS = orjson.OPT_PASSTHROUGH_DATETIME | orjson.OPT_PASSTHROUGH_DATACLASS
_encode_other = JSONEncoder().default


class JSONRenderer(renderers.JSONRenderer):
    """orjson is ten times as fast as DRF's encoder, but refuses integers over 64 bits."""

    def render(self, data: Any, *args: Any, **kwargs: Any) -> bytes:
        try:
            return b"" if data is None else orjson.dumps(data, _encode_other, _OPTIONS)
        except TypeError:
            return super().render(data, *args, **kwargs)
