"""Requests that change nothing."""

from dataclasses import dataclass, field

from ..codec import I32, U32, U64, Choice, PlayerId
from ..codes import Code
from ..messages import Request
from .lobby import Assignment


@dataclass
class ModeCount:
    mode: str
    tickets: U64
    players: U64


@dataclass
class Metric:
    name: str
    value: float


@dataclass
class Outage:
    mode: str
    datacenter: str


class Availability(Choice):
    OPEN = 0
    PAUSED = 1
    CLOSED = 2


@dataclass
class Restriction:
    mode: str
    datacenter: str
    status: Availability
    max_matches_per_tick: U32 | None
    reason: str
    since_us: U64


@dataclass
class ServerStatus:
    queued: U64
    queued_players: U64
    is_draining: bool
    rules_version: U64
    modes: list[ModeCount]
    metrics: list[Metric]
    outages: list[Outage] = field(default_factory=list)
    restrictions: list[Restriction] = field(default_factory=list)
    are_penalties_off: bool = False


@dataclass
class Status(Request[ServerStatus]):
    TYPE = 16
    REPLY = ServerStatus


@dataclass
class Removal:
    rule: str
    tickets: U64


@dataclass
class Explanation:
    summary: str
    pool: str
    waited_ms: U32
    window: float | None
    ping_limit_us: U32 | None
    removed: list[Removal]
    candidates: U64
    unexamined: U64
    matches_in_ms: U32 | None


@dataclass
class Explain(Request[Explanation]):
    TYPE = 17
    REPLY = Explanation
    player: PlayerId


@dataclass
class WaitEstimate:
    samples: U64
    median_ms: U32
    p90_ms: U32


@dataclass
class Estimate(Request[WaitEstimate]):
    TYPE = 18
    REPLY = WaitEstimate
    mode: str
    rating: float
    party_size: U32 = 0
    role: str = ""


class Place(Choice):
    IDLE = 0
    QUEUED = 1
    READY_CHECK = 2
    ASSIGNED = 3
    PLAYING = 4
    COOLDOWN = 5


@dataclass
class LastTicket:
    code: Code
    mode: str
    waited_ms: U32
    ago_s: U32
    match: U64
    reason: str


@dataclass
class Location:
    place: Place
    ticket: U64 = 0
    match: U64 = 0
    party: U64 = 0
    must_answer: bool = False
    cooldown_ms: U32 = 0
    assignment: Assignment | None = None
    cooldown_s: U32 = field(default=0, compare=False)
    has_profile: bool = field(default=False, compare=False)
    last_ticket: LastTicket | None = None


@dataclass
class Locate(Request[Location]):
    TYPE = 19
    REPLY = Location
    player: PlayerId
    with_last_ticket: bool = False


@dataclass
class Standing:
    mode: str
    rating: float
    games: U64 = 0
    streak: I32 = 0
    deviation: float = 0
    volatility: float = 0


@dataclass
class Profile:
    standings: list[Standing] = field(default_factory=list)
    recent_opponents: list[PlayerId] = field(default_factory=list)


@dataclass
class GetProfile(Request[Profile]):
    TYPE = 20
    REPLY = Profile
    player: PlayerId


@dataclass
class Identities:
    numbers: list[U64]
    ids: list[str]


@dataclass
class Identify(Request[Identities]):
    TYPE = 21
    REPLY = Identities
    ids: list[str] = field(default_factory=list)
    numbers: list[U64] = field(default_factory=list)
    takes_hash: bool = False
    only_asks: bool = False


@dataclass
class RulesText:
    version: U64
    toml: str


@dataclass
class GetRules(Request[RulesText]):
    TYPE = 22
    REPLY = RulesText
    version: U64 = 0
