"""The jobs for decay, consolidation and expiry."""

from agents.memories import decay, expiry, upgrade
from agents.memories.consolidation import job
from agents.memories.consolidation.folding import JOB_NAME
from agents.memories.consolidation.sessions import ConsolidationOptions
from core.jobs import JobType
from core.jobs.chores import Chore
from core.options import Option

DECAY_SECONDS = Option("MEMORY_DECAY_SECONDS", 3600.0, "how often faded memories are archived; 0 for never")
CONSOLIDATION_SECONDS = Option(
    "MEMORY_CONSOLIDATION_SECONDS", 3600.0, "how often memories are promoted and folded; 0 for never"
)
EXPIRY_SECONDS = Option(
    "MEMORY_EXPIRY_SECONDS", 600.0, "how often expired memories are archived; 0 for never"
)

DECAY = JobType(
    "decay",
    decay.decay,
    "Archives memories whose effective importance has fallen under the threshold.",
    decay.DecayOptions,
    every=DECAY_SECONDS,
    due=decay.due,
    vetoable=False,
    result_for=decay.shown,
    confinable=True,
)
CONSOLIDATION = JobType(
    JOB_NAME,
    job.consolidate,
    "Promotes working memories, folds rewordings, and opens reviews of likely duplicates and contradictions.",
    ConsolidationOptions,
    every=CONSOLIDATION_SECONDS,
    due=job.due,
    result_for=job.shown,
)
EXPIRY = JobType(
    "expiry",
    expiry.expire,
    "Archives memories that have expired.",
    every=EXPIRY_SECONDS,
    due=expiry.due,
    result_for=expiry.shown,
    confinable=True,
)
UPGRADE = JobType(
    "upgrade", upgrade.upgrade, "Brings what an earlier release stored up to date.", on_request=False
)
TEMPORARY_VALUES = Chore("temporary_values", expiry.end_temporary_values, queue=expiry.temporary_values())
