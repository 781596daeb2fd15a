"""Requests that need an administrator's key."""

from dataclasses import dataclass

from ..codec import U32, Choice, PlayerId
from ..messages import Change
from .questions import Profile


@dataclass
class ReplaceRules(Change):
    TYPE = 64
    toml: str


class Availability(Choice):
    OPEN = 0
    PAUSED = 1
    CLOSED = 2


@dataclass
class SetAvailability(Change):
    TYPE = 65
    mode: str = ""
    datacenter: str = ""
    status: Availability = Availability.OPEN
    max_matches_per_tick: U32 | None = None


@dataclass
class SetCooldown(Change):
    TYPE = 66
    player: PlayerId
    cooldown_ms: U32


@dataclass
class SetPenalties(Change):
    TYPE = 67
    is_enabled: bool


@dataclass
class SetProfile(Change):
    TYPE = 68
    player: PlayerId
    profile: Profile | None
