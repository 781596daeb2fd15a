"""Open seats and results, for a backend that runs the games itself."""

from dataclasses import dataclass, field

from ..codec import U16, U32, U64, PlayerId
from ..messages import Change, EventBody, Match, Ticket
from .lobby import Result


@dataclass
class OfferedTeam:
    parties: list[Ticket]
    open_seats: U32 = 0


@dataclass
class Offer(Change):
    TYPE = 36
    match: U64
    revision: U64
    teams: list[OfferedTeam]
    datacenter: str = ""
    lifetime_ms: U32 = 0


@dataclass
class Backfill(EventBody):
    KIND = 3
    match: Match
    revision: U64
    open_seats: U32


@dataclass
class OfferEnded(EventBody):
    KIND = 4
    match: U64
    code: U16


@dataclass
class RatedPlayer:
    id: PlayerId
    rating: float
    has_left: bool = False
    role: str = ""


@dataclass
class RatedTeam:
    players: list[RatedPlayer]
    bots: list[float] = field(default_factory=list)
    faction: U32 | None = None


@dataclass
class RecordGame(Change):
    TYPE = 37
    match: U64
    mode: str
    teams: list[RatedTeam]
    result: Result
    is_casual: bool = False
