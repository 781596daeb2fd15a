"""For a backend that finds the game servers itself."""

from dataclasses import dataclass

from ..codec import U16, U32, U64, Choice, PlayerId
from ..messages import Change, EventBody


@dataclass
class RosterEntry:
    player: PlayerId | None
    team: U32
    rating: float
    role: str
    payload: bytes
    ticket_payload: bytes
    traceparent: str


@dataclass
class ServerRequested(EventBody):
    KIND = 17
    match: U64
    mode: str
    build: str
    datacenter: str
    is_casual: bool
    teams: U32
    roster: list[RosterEntry]
    request: U64


@dataclass
class AssignServer(Change):
    TYPE = 38
    match: U64
    address: str = ""
    port: U16 = 0
    has_none: bool = False
    request: U64 = 0


class ReportAction(Choice):
    JOINED = 0
    LEFT = 1
    ELIMINATED = 2


@dataclass
class ReportPlayer(Change):
    TYPE = 39
    match: U64
    player: PlayerId
    action: ReportAction
