"""Requests that need an administrator's key."""

from dataclasses import dataclass

from ..codec import U32, PlayerId
from ..messages import Change
from .questions import Availability, Profile


@dataclass
class ReplaceRules(Change):
    TYPE = 64
    toml: str


@dataclass
class SetAvailability(Change):
    TYPE = 65
    mode: str = ""
    datacenter: str = ""
    status: Availability = Availability.OPEN
    max_matches_per_tick: U32 | None = None
    reason: str = ""


@dataclass
class SetCooldown(Change):
    TYPE = 66
    player: PlayerId
    cooldown_ms: U32
    cooldown_s: U32 = 0


@dataclass
class SetPenalties(Change):
    TYPE = 67
    is_enabled: bool


@dataclass
class SetProfile(Change):
    TYPE = 68
    player: PlayerId
    profile: Profile | None


@dataclass
class ErasePlayer(Change):
    TYPE = 69
    player: str
