"""From a match to its result, on a server that runs the games."""

from dataclasses import dataclass, field

from ..codec import U16, U32, U64, Choice, PlayerId
from ..messages import Change, EventBody


class AnswerAction(Choice):
    ACCEPT = 0
    DECLINE = 1
    LEAVE = 2


@dataclass
class Answer(Change):
    TYPE = 33
    action: AnswerAction
    player: PlayerId
    match: U64 = 0
    checks_match: bool = False


class ResultKind(Choice):
    NONE = 0
    WIN = 1
    DRAW = 2
    PLACEMENTS = 3


@dataclass
class Figure:
    player: PlayerId
    name: str
    value: float


@dataclass
class Result:
    kind: ResultKind = ResultKind.NONE
    winner: U32 = 0
    places: list[U32] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)


class EndReason(Choice):
    COMPLETED = 0
    SURRENDER = 1
    ABORTED = 2
    ABANDONED = 3
    TIMED_OUT = 4
    INSTANCE_LOST = 5


@dataclass
class EndGame(Change):
    TYPE = 34
    match: U64
    reason: EndReason = EndReason.COMPLETED
    result: Result = field(default_factory=Result)


@dataclass
class Penalise(Change):
    TYPE = 35
    player: PlayerId


@dataclass
class ReadyCheck(EventBody):
    KIND = 5
    match: U64
    players: list[PlayerId]
    answer_ms: U32


@dataclass
class Assignment(EventBody):
    KIND = 6
    match: U64
    player: PlayerId
    address: str
    port: U16
    token: str = field(repr=False)
    instance: U64
    trace: U64
    traceparent: str = ""


@dataclass
class Released(EventBody):
    KIND = 7
    match: U64
    player: PlayerId
    has_played: bool


@dataclass
class MatchAborted(EventBody):
    KIND = 8
    match: U64
    code: U16


@dataclass
class TicketReturned(EventBody):
    KIND = 9
    ticket: U64
    requeued: U64
    players: list[PlayerId]


class Offence(Choice):
    DECLINED = 0
    NO_ANSWER = 1
    LEFT_PARTY = 2
    LEFT_MATCH = 3
    LEFT_GAME = 4
    BY_HOST = 5


@dataclass
class Penalised(EventBody):
    KIND = 10
    player: PlayerId
    offence: Offence
    cooldown_ms: U32


@dataclass
class BotReplaced(EventBody):
    KIND = 11
    match: U64
    player: PlayerId
    is_played_by_bot: bool


@dataclass
class GameEnded(EventBody):
    KIND = 12
    match: U64
    mode: str
    reason: EndReason
    result: Result


@dataclass
class RatingUpdate:
    player: PlayerId
    before: float
    after: float


@dataclass
class RatingsChanged(EventBody):
    KIND = 13
    match: U64
    mode: str
    updates: list[RatingUpdate]
    roles: list[str] = field(default_factory=list)


class Presence(Choice):
    ASKED = 0
    ACCEPTED = 1
    ASSIGNED = 2
    PLAYING = 3
    DISCONNECTED = 4


@dataclass
class Seat:
    player: PlayerId
    team: U32
    role: str
    presence: Presence
    is_played_by_bot: bool


@dataclass
class HeldMatch:
    id: U64
    mode: str
    instance: U64
    seats: list[Seat]
