"""How `up` last ran on the data folder, so that a restart serves the same data to the same readers."""

import json
import os
from dataclasses import asdict, dataclass, field

from memoryproject import instance
from memoryproject.failure import Failure
from memoryproject.ops.files import write_private

FILE = "last-run.json"

SERVICES = ("DATABASE_URL", "REDIS_URL")
# A start that forgot one of these would hide, lose or share data. So every command keeps them.
LASTING = (
    *SERVICES,
    "MEMORY_SECRET_KEY",
    "MEMORY_SPACE_DEFAULTS",
    "MEMORY_JOURNAL_DAYS",
    "MEMORY_RECALL_LOG_DAYS",
    "MEMORY_RECALL_LOG_SIZE",
    "MEMORY_UPGRADE_BACKUP_DAYS",
    "MEMORY_IDEMPOTENCY_HOURS",
    # Of the jobs that remove, archive or merge data, which an operator may have turned off.
    "MEMORY_RETENTION_SECONDS",
    "MEMORY_PRUNE_SECONDS",
    "MEMORY_PRUNING_SECONDS",
    "MEMORY_DECAY_SECONDS",
    "MEMORY_EXPIRY_SECONDS",
    "MEMORY_CONSOLIDATION_SECONDS",
    "MEMORY_DUPLICATES_SECONDS",
    "MEMORY_EMBEDDING_MULTILINGUAL_MODEL",
    "MEMORY_EMBEDDING_OTHER_MODELS",
)
_MODEL = ("MEMORY_EMBEDDING_MODEL", "MEMORY_EMBEDDING_URL")
# A start that forgot the model would replace every vector with the default model's. These last together,
# and only until another model is named, so that no key goes to an endpoint that it was not meant for.
_WITH_MODEL = (
    *_MODEL,
    "MEMORY_EMBEDDING_KEY",
    "MEMORY_EMBEDDING_POOLING",
    "MEMORY_EMBEDDING_QUERY_PREFIX",
    "MEMORY_EMBEDDING_TEXT_PREFIX",
    "MEMORY_EMBEDDING_FLOOR",
)
# Those of clients, the folder's own place, and switches that are unsafe to leave on.
_NOT_SAVED = {
    "MEMORY_KEY",
    "MEMORY_SPACE",
    "MEMORY_URL",
    "MEMORY_DATA_DIR",
    "MEMORY_LOG_UNSAFE",
    "MEMORY_BACKUP_BEFORE_MIGRATING",
}


@dataclass
class Run:
    host: str = "127.0.0.1"
    port: int = instance.USUAL_PORT
    variables: dict[str, str] = field(default_factory=dict)


def variables() -> dict[str, str]:
    """Those in this process's environment that configure the server."""
    return {
        name: value
        for name, value in os.environ.items()
        if value and (name in (*SERVICES, "FORWARDED_ALLOW_IPS") or name.startswith("MEMORY_"))
    }


def load() -> Run | None:
    path = instance.data_dir() / FILE
    try:
        return Run(**json.loads(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, TypeError):
        raise Failure(f"{path} is damaged. Delete it, and give `up` all its variables again.") from None


def save(run: Run) -> None:
    saved = {name: value for name, value in run.variables.items() if name not in _NOT_SAVED}
    write_private(instance.data_dir() / FILE, json.dumps(asdict(run) | {"variables": saved}, indent=2))


def amend(name: str, value: str) -> None:
    """Set a variable for the next start."""
    services = {service: url for service, url in variables().items() if service in SERVICES}
    run = load() or Run(variables=services)
    run.variables[name] = value
    save(run)


def keep_lasting() -> list[str]:
    """Take each lasting variable that the environment does not set, even to "". Returns their names."""
    saved = (load() or Run()).variables
    same_model = all(os.environ[name] == saved.get(name, "") for name in _MODEL if name in os.environ)
    lasting = (*LASTING, *_WITH_MODEL) if same_model else LASTING
    kept = {name: saved[name] for name in lasting if name in saved and name not in os.environ}
    os.environ.update(kept)
    return list(kept)
