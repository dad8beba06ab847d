# Generated from the OpenAPI document by `python -m clients.python.generator`. Do not edit.
"""`memory.import_file_as_job`"""

from typing import Literal

from memoryproject_client import types
from memoryproject_client.calls import Call, File
from memoryproject_client.connections import Resource


class ImportFileAsJobMethod(Resource):
    def import_file_as_job(
        self,
        file: File,
        *,
        dry_run: bool | None = None,
        encoding: str | None = None,
        format: str | None = None,
        strategy: Literal["add", "skip", "replace", "merge", "fail"] | None = None,
        user: str | None = None,
        idempotency_key: str | None = None,
    ) -> types.Job:
        """Import a history, a graph file or an archive, as one operation that can be undone.

        This answers at once with a job. Give it to `wait`.

        `POST /api/v1/spaces/{space}/import`, with the role write.

        Args:
            file: Its path, its bytes, or the file opened in binary mode.
            dry_run: Say what would happen, and change nothing. For a new space, this never becomes a job.
            encoding: Such as windows-1250. Detected if absent.
            format: Detected if absent.
            strategy: What happens to things that the space already has. By default 'add'.
            user: Of a mem0 export: the `user_id` whose memories are taken.
            idempotency_key: Your own, to repeat this write safely later. By default a new one.
        """
        call = Call(
            "POST",
            "/api/v1/spaces/{space}/import",
            query={
                "dry_run": dry_run,
                "encoding": encoding,
                "format": format,
                "strategy": strategy,
                "user": user,
            },
            headers={"Idempotency-Key": idempotency_key, "Prefer": "respond-async"},
            file=file,
            role="write",
        )
        return self._connection.send(call)
