from core.models.access import Agent, Key, KeyUse, Role
from core.models.background import Job, Schedule, Upload, UploadPart, Veto
from core.models.erasures import ErasedSpace, Erasure, FormerName, Tombstone
from core.models.journal import Change, Operation, Reply, Submission
from core.models.reviews import Review
from core.models.spaces import Authored, Source, Space, SpaceSetting, SpaceUsage, Thing

__all__ = [
    "Agent",
    "Authored",
    "Change",
    "ErasedSpace",
    "Erasure",
    "FormerName",
    "Job",
    "Key",
    "KeyUse",
    "Operation",
    "Reply",
    "Review",
    "Role",
    "Schedule",
    "Source",
    "Space",
    "SpaceSetting",
    "SpaceUsage",
    "Submission",
    "Thing",
    "Tombstone",
    "Upload",
    "UploadPart",
    "Veto",
]
