"""Tickets and their endings, as in docs/protocol.md. The order of fields is that on the wire."""

import os
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Self, TypeVar

from .codec import I32, U16, U32, U64, Key, PlayerId
from .errors import Refused

VERSION = 1
NO_KEY = bytes(16)

Reply = TypeVar("Reply")


def new_key() -> bytes:
    return os.urandom(16)


class Request(Generic[Reply]):
    TYPE: ClassVar[int]
    REPLY: type[Reply]


@dataclass
class Keyed:
    """Gets its key when it is made, so sending the same object again is a safe retry."""

    key: Key = field(default_factory=new_key, kw_only=True)


@dataclass
class Outcome:
    code: U16 = 0
    id: U64 = 0
    retry_ms: U32 = 0
    message: str = ""
    address: str = ""

    def refusal(self) -> Refused:
        return Refused(self.code, self.message, self.retry_ms, self.id)

    def check(self) -> Self:
        if self.code:
            raise self.refusal()
        return self


@dataclass
class Change(Keyed, Request[Outcome]):
    REPLY = Outcome


@dataclass
class Outcomes:
    outcomes: list[Outcome]


@dataclass
class Welcome:
    version: U16
    epoch: U64
    is_admin: bool
    runs_games: bool
    first_epoch: U64 = 0
    has_text_ids: bool = False


@dataclass
class Hello(Request[Welcome]):
    TYPE = 1
    REPLY = Welcome
    version: U16 = VERSION
    access_key: str = field(default="", repr=False)
    shard: str = ""
    has_text_ids: bool = False


@dataclass
class Attribute:
    name: str
    value: str


@dataclass
class Ping:
    datacenter: str
    microseconds: U32


@dataclass
class Wish:
    mode: str = ""
    attributes: list[Attribute] = field(default_factory=list)
    payload: bytes = b""
    is_casual: bool = False
    ignore_window: bool = False
    no_fill: bool = False
    traceparent: str = ""


@dataclass
class Player:
    """What is None comes from the player's profile."""

    id: PlayerId
    rating: float | None = None
    payload: bytes = b""
    roles: list[str] = field(default_factory=list)
    pings: list[Ping] = field(default_factory=list)
    attributes: list[Attribute] = field(default_factory=list)
    blocked: list[PlayerId] = field(default_factory=list)
    recent: list[PlayerId] | None = None
    streak: I32 | None = None


@dataclass
class Ticket(Keyed):
    wish: Wish
    players: list[Player]
    trace: U64 = 0
    waited_ms: U32 = 0


@dataclass
class EnqueueBatch(Request[Outcomes]):
    TYPE = 2
    REPLY = Outcomes
    tickets: list[Ticket]


@dataclass
class Cancel(Keyed):
    player: PlayerId
    ticket: U64 = 0


@dataclass
class CancelBatch(Request[Outcomes]):
    TYPE = 3
    REPLY = Outcomes
    cancels: list[Cancel]


@dataclass
class Update(Change):
    """Changes one player's part of a waiting ticket. What is None stays as it is."""

    TYPE = 8
    player: PlayerId
    ticket: U64 = 0
    roles: list[str] | None = None
    pings: list[Ping] | None = None
    attributes: list[Attribute] = field(default_factory=list)
    ticket_attributes: list[Attribute] = field(default_factory=list)


@dataclass
class PlayerInfo:
    id: PlayerId
    rating: float
    role: str = ""
    payload: bytes = b""


@dataclass
class TicketInfo:
    id: U64
    players: list[PlayerInfo]
    waited_ms: U32
    trace: U64
    party: U64 = 0
    payload: bytes = b""
    mode: str = ""
    traceparent: str = ""


@dataclass
class Bot:
    rating: float
    role: str


@dataclass
class Team:
    tickets: list[TicketInfo]
    rating: float
    faction: U32
    bots: list[Bot]
    odds: float = 0


class EventBody:
    KIND: ClassVar[int]


@dataclass
class Match(EventBody):
    KIND = 1
    id: U64
    mode: str
    teams: list[Team]
    is_casual: bool
    rules_version: U64
    datacenter: str
    attributes: list[Attribute]


@dataclass
class TicketEnded(EventBody):
    KIND = 2
    ticket: TicketInfo
    code: U16
    reason: str
