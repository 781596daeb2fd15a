"""Past matches. Players are named by their ids as text, so player 7 is "7"."""

from dataclasses import dataclass

from ..codec import U32, U64, Choice
from ..messages import Bot, Request
from .lobby import Result


@dataclass
class RelaxedLimit:
    name: str
    start: float
    value: float | None


@dataclass
class PastPlayer:
    id: str
    rating: float
    role: str
    ping_us: U32 | None
    rating_change: float | None


@dataclass
class PastTicket:
    id: U64
    players: list[PastPlayer]
    rating: float
    waited_ms: U32
    party: U64
    is_backfill: bool
    ignores_window: bool
    deviation: float
    relaxed: list[RelaxedLimit]


@dataclass
class PastTeam:
    tickets: list[PastTicket]
    rating: float
    odds: float
    bots: list[Bot]


class Ending(Choice):
    UNKNOWN = 0
    COMPLETED = 1
    SURRENDER = 2
    ABORTED = 3
    ABANDONED = 4
    TIMED_OUT = 5
    INSTANCE_LOST = 6
    NEVER_BEGAN = 7


@dataclass
class PastMatch:
    id: U64
    time_us: U64
    mode: str
    teams: list[PastTeam]
    rules_version: U64
    datacenter: str
    is_casual: bool
    ending: Ending
    ended_us: U64
    result: Result
    is_running: bool
    has_limits: bool
    relaxed: list[RelaxedLimit]


@dataclass
class GetMatch(Request[PastMatch]):
    TYPE = 23
    REPLY = PastMatch
    match: U64


@dataclass
class PastMatches:
    matches: list[PastMatch]
    next: U64


@dataclass
class FindMatches(Request[PastMatches]):
    TYPE = 24
    REPLY = PastMatches
    player: str
    before: U64 = 0
    most: U32 = 0
